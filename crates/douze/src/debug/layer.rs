//! Connects the model to a device's objects, and its reports to the user.

use std::hash::Hash;
use std::io::{Write, stderr};
use std::sync::Arc;

use douze_types::CommandListType;
use parking_lot::Mutex;

use super::event::{Access, Entry, ObjectKey};
use super::finding::Finding;
use super::live::{LiveObject, LiveObjects};
use super::model::{Model, NewResource};
use super::report::{CauseKind, Report, Site};
use super::reporter::DebugStyle;
use super::submission::Step;

/// Receives the debug layer's advice and warnings, and the faults that no call is there to return.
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

impl DebugLayer {
    /// A layer that hands its reports to `callback`, or else to `log`.
    pub fn new(callback: Option<ReportCallback>, style: DebugStyle) -> Arc<Self> {
        let mut model = Model::default();
        model.outbox.style = style;
        Arc::new(Self { model: Mutex::new(model), callback })
    }

    /// Posts a finding that involves no earlier call, once for each `site` and `occasion`.
    /// `subject` says what it is about.
    #[cold]
    pub fn warn(
        &self,
        site: Site,
        occasion: impl Hash,
        subject: impl FnOnce() -> String,
        finding: Finding,
    ) {
        if self.model.lock().outbox.is_new(&finding, site, occasion) {
            let cause = CauseKind::None.at(site);
            self.post(Report {
                finding,
                resource: subject(),
                subresource: None,
                location: site,
                cause,
            });
        }
    }

    /// Reports a tolerated mistake at once. No lock may be held.
    pub fn report_tolerated(
        &self,
        rule: &'static str,
        kind: &'static str,
        message: String,
        site: Site,
    ) {
        let finding = Finding::Tolerated { rule, kind, message };
        self.warn(site, kind, || "a call".to_owned(), finding);
        self.deliver();
    }

    /// Keeps `report` until the next [delivery](Self::deliver).
    pub fn post(&self, report: Report) {
        self.model.lock().outbox.pending.push(report);
    }

    /// The stride of a view of these `bytes` of a buffer, if none has elements of `needed` bytes.
    pub fn wrong_stride(&self, buffer: ObjectKey, bytes: [u64; 2], needed: u32) -> Option<u32> {
        self.model.lock().strides(buffer)?.mismatch(bytes, needed)
    }

    /// Checks a use that the GPU has logged against the states at the step of its `command`.
    pub fn check_logged_access(
        &self,
        used: (ObjectKey, Access),
        command: (Step, Site),
        describe: impl FnOnce() -> String,
    ) {
        self.model.lock().check_logged_access(used, command, describe);
    }

    /// The access logs of the commands at these steps have been read.
    pub fn forget_logged(&self, commands: &[Step]) {
        self.model.lock().journal.forget(commands);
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

    pub fn register_resource(
        self: &Arc<Self>,
        object: LiveObject,
        new: NewResource,
    ) -> Registration {
        self.add(object, |model, key| model.track_resource(key, new))
    }

    pub fn live_objects(&self) -> LiveObjects {
        self.model.lock().live_objects()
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

    /// Stops checking the resources that `log` names, because douze cannot know when it will run.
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
        let reports = std::mem::take(&mut self.model.lock().outbox.pending);
        for report in &reports {
            match &self.callback {
                Some(callback) => callback(report),
                // Without this, a program that has no logger would never see the report.
                None if log::max_level() == log::LevelFilter::Off => {
                    _ = writeln!(stderr(), "douze: {report}")
                }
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

    pub fn set_handle(&self, handle: usize) {
        self.layer.model.lock().set_handle(self.key, handle);
    }

    /// This buffer has a raw or structured view of `bytes`.
    pub fn add_stride(&self, bytes: [u64; 2], stride: u32) {
        self.layer.model.lock().strides(self.key).into_iter().for_each(|it| it.add(bytes, stride));
    }

    /// Checks the logs of one submission to this queue, and then has `submit` make it. The tracked
    /// states change only if that says that some of it reached Vulkan. The result has the step of each
    /// command that logs its accesses.
    ///
    /// The scheduler's lock keeps other submissions away meanwhile.
    pub fn submit<'e>(
        &self,
        entries: impl Iterator<Item = &'e Entry> + Clone,
        site: Site,
        submit: impl FnOnce() -> bool,
    ) -> Result<Vec<Step>, Box<Report>> {
        let undo = self.layer.model.lock().replay(self.key, entries.clone(), site)?;
        if submit() {
            self.layer.model.lock().accept(self.key, entries);
            return Ok(undo.logged);
        }
        self.layer.model.lock().undo(undo);
        Ok(Vec::new())
    }

    /// Checks that the CPU may make `access` to this resource now.
    pub fn check_cpu_access(&self, access: Access, site: Site) -> Result<(), Box<Report>> {
        let (verdict, has_reports) = {
            let mut model = self.layer.model.lock();
            (model.check_cpu_access(self.key, access, site), !model.outbox.pending.is_empty())
        };
        if has_reports {
            self.layer.deliver();
        }
        verdict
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
