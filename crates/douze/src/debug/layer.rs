//! Connects the model to a device's objects, and its reports to the user.

use std::panic::Location;
use std::sync::Arc;

use douze_types::{BarrierLayout, CommandListType, ResourceStates};
use parking_lot::Mutex;

use super::event::{Entry, ObjectKey};
use super::live::{LiveObject, LiveObjects};
use super::log::access_of;
use super::model::{Model, NewResource};
use super::report::{Report, Site};
use crate::resource::Part;
use crate::{Device, DeviceOptions, Resource, Result, UsageError};

/// The environment variable that switches the debug layer where
/// [`DeviceOptions::debug_layer`] does not.
pub const DEBUG_VARIABLE: &str = "DOUZE_DEBUG";

/// Receives the debug layer's advice, and the faults that no call is there to return.
pub type ReportCallback = Arc<dyn Fn(&Report) + Send + Sync>;

/// The debug layer of one device. It holds none of the device's objects, and runs no code of the
/// user's under its lock.
pub(crate) struct DebugLayer {
    model: Mutex<Model>,
    callback: Option<ReportCallback>,
}

/// An object's place in the debug layer, which it gives up when dropped.
pub(crate) struct Registration {
    layer: Arc<DebugLayer>,
    pub key: ObjectKey,
}

/// Whether `text` means on or off. Nothing at all means neither.
fn parse_switch(text: &str) -> Result<Option<bool>, UsageError> {
    match text.trim().to_lowercase().as_str() {
        "" => Ok(None),
        "1" | "on" | "true" | "yes" => Ok(Some(true)),
        "0" | "off" | "false" | "no" => Ok(Some(false)),
        _ => Err(UsageError::BadSwitch { variable: DEBUG_VARIABLE, value: text.to_owned() }),
    }
}

impl DebugLayer {
    /// The layer, if the options, the environment or the build ask for it, in that order.
    pub fn new(options: &DeviceOptions) -> Result<Option<Arc<Self>>> {
        let variable = std::env::var_os(DEBUG_VARIABLE).unwrap_or_default();
        let wanted = match options.debug_layer {
            None => parse_switch(&variable.to_string_lossy())?,
            chosen => chosen,
        };
        let layer = || Self { model: Mutex::default(), callback: options.on_report.clone() };
        Ok(wanted.unwrap_or(cfg!(debug_assertions)).then(|| Arc::new(layer())))
    }

    pub fn register_heap(self: &Arc<Self>, bytes: u64, site: Site) -> Registration {
        self.add(LiveObject::new("heap", bytes, site), Model::track_heap)
    }

    pub fn register_queue(
        self: &Arc<Self>,
        queue_type: CommandListType,
        site: Site,
    ) -> Registration {
        self.add(LiveObject::new("command queue", 0, site), |model, key| {
            model.track_queue(key, queue_type)
        })
    }

    pub fn register_fence(self: &Arc<Self>, value: u64, site: Site) -> Registration {
        self.add(LiveObject::new("fence", 0, site), |model, key| model.track_fence(key, value))
    }

    /// Starts tracking a new resource, which spans `span` bytes of its heap if it is placed.
    #[cold]
    #[track_caller]
    pub fn register_resource(
        self: &Arc<Self>,
        resource: &Resource,
        layout: Option<BarrierLayout>,
        span: u64,
    ) {
        let (desc, rules) = (*resource.desc(), *resource.state_rules());
        let placement = resource
            .placement()
            .and_then(|(heap, offset)| Some((heap.0.debug.as_ref()?.key, offset)));
        let [buffer, texture] = match (resource.is_committed(), placement) {
            (true, _) => ["committed buffer", "committed texture"],
            (_, Some(_)) => ["placed buffer", "placed texture"],
            _ => ["reserved buffer", "reserved texture"],
        };
        let own_memory = resource.memory().filter(|_| resource.is_committed());
        let bytes = own_memory.map_or(span, |(memory, _)| memory.size());
        let object = LiveObject::new(
            if desc.is_buffer() { buffer } else { texture },
            bytes,
            Location::caller(),
        );
        let object = LiveObject { owns_memory: resource.is_committed(), ..object };
        let new = NewResource { desc, rules, layouts: resource.0.layouts, layout, placement };
        resource
            .extras()
            .debug
            .get_or_init(|| self.add(object, |model, key| model.track_resource(key, new)));
        self.deliver();
    }

    fn add(
        self: &Arc<Self>,
        object: LiveObject,
        track: impl FnOnce(&mut Model, ObjectKey),
    ) -> Registration {
        let mut model = self.model.lock();
        let key = model.add(object);
        track(&mut model, key);
        Registration { layer: self.clone(), key }
    }

    /// Gives up on the resources that `log` names, because nobody knows when it will run.
    pub fn stop_checking(&self, log: &[Entry]) {
        let mut model = self.model.lock();
        log.iter()
            .filter_map(|entry| entry.event.subject())
            .for_each(|key| model.stop_checking(key));
    }

    /// The CPU has waited for every queue.
    pub fn observe_idle(&self) {
        self.model.lock().observe_idle();
        self.deliver();
    }

    /// Hands over the reports that are waiting. No lock may be held.
    pub fn deliver(&self) {
        let reports = std::mem::take(&mut self.model.lock().advice.pending);
        for report in &reports {
            match &self.callback {
                Some(callback) => callback(report),
                None if report.finding.is_advice() => log::warn!("{report}"),
                None => log::error!("{report}"),
            }
        }
    }
}

impl Drop for DebugLayer {
    fn drop(&mut self) {
        self.deliver();
    }
}

impl Registration {
    pub fn rename(&self, name: &str) {
        self.layer.model.lock().rename(self.key, name);
    }

    /// Checks the logs of one submission to this queue, and then has `submit` make it. The tracked
    /// states change only if that says that some of it reached Vulkan.
    ///
    /// The scheduler's lock keeps other submissions away meanwhile.
    pub fn submit<'e>(
        &self,
        entries: impl Iterator<Item = &'e Entry> + Clone,
        site: Site,
        submit: impl FnOnce() -> bool,
    ) -> Result<()> {
        let undo = self.layer.model.lock().replay(self.key, entries.clone(), site)?;
        match submit() {
            true => self.layer.model.lock().accept(self.key, entries),
            false => self.layer.model.lock().undo(undo),
        }
        Ok(())
    }

    /// This queue's parked work was faulty. The call that queued it has long returned.
    pub fn refuse_parked(&self, report: &Report) {
        let mut model = self.layer.model.lock();
        model.advice.pending.push(report.clone());
        model.refusal(self.key).get_or_insert_with(|| report.clone().into());
    }

    /// The fault for which this queue's parked work was refused, if no call has returned it yet.
    pub fn take_refusal(&self) -> Result<()> {
        self.layer.model.lock().refusal(self.key).take().map_or(Ok(()), |report| Err(report.into()))
    }

    /// This fence is signalled by `queue`, or with none by the CPU.
    pub fn signal(&self, queue: Option<&Self>, value: u64) {
        self.layer.model.lock().signal(queue.map(|queue| queue.key), self.key, value);
    }

    /// `queue` waits for this fence to reach `value`; or with none, the CPU has seen that happen.
    pub fn wait(&self, queue: Option<&Self>, value: u64) {
        self.layer.model.lock().wait(queue.map(|queue| queue.key), self.key, value);
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.layer.model.lock().remove(self.key);
    }
}

impl Resource {
    /// Checks that the CPU may read `part` now, or if `writes`, write it.
    #[inline]
    #[track_caller]
    pub(crate) fn check_cpu_access(&self, part: Part, writes: bool) -> Result<()> {
        let Some(Registration { layer, key }) = self.debug() else { return Ok(()) };
        let as_copy = if writes { ResourceStates::COPY_DEST } else { ResourceStates::COPY_SOURCE };
        Ok(layer.model.lock().check_cpu_access(
            *key,
            access_of(part, as_copy),
            Location::caller(),
        )?)
    }
}

impl Device {
    /// Whether the debug layer is on.
    pub fn has_debug_layer(&self) -> bool {
        self.shared().debug.is_some()
    }

    /// The resources, heaps, queues and fences that are alive, with their names and their memory.
    /// It needs the debug layer.
    #[doc(alias = "ReportLiveDeviceObjects")]
    pub fn report_live_objects(&self) -> Result<LiveObjects> {
        let layer = self.shared().debug.as_ref().ok_or(UsageError::DebugLayerOff)?;
        Ok(layer.model.lock().live_objects())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_switch_is_read_as_people_type_it() {
        for (text, on) in [("1", true), (" On ", true), ("TRUE", true), ("0", false), ("No", false)]
        {
            assert_eq!(parse_switch(text), Ok(Some(on)));
        }
        assert_eq!(parse_switch(""), Ok(None));
        assert!(matches!(parse_switch("maybe"), Err(UsageError::BadSwitch { .. })));
    }
}
