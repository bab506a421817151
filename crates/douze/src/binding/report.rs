//! Tells the debug layer what a draw or a dispatch reaches through its root arguments.

use std::sync::Arc;

use douze_map::{BindingPlan, SetPlan};
use douze_shader::ResourceKind;
use douze_types::{DescriptorRangeType, RootSource};

use super::layout::BindingSet;
use super::registry::ResourceKey;
use super::resolve::{settle, states_of, view_info};
use super::tables::{Span, Tables};
use super::{Binder, Demand, Descriptor, DescriptorHeap};
use crate::command::{HeldBuffer, Recorder};
use crate::debug::{Coverage, Entry, Event, ObjectKey, access_of};
use crate::device::DeviceShared;
use crate::resource::Part;
use crate::{Resource, Result};

/// A shader may stop anywhere in a constant buffer, but it is bound to be read from its start.
const FIRST_CONSTANT: Coverage = Coverage::Start(16);

/// A volatile descriptor in a list's log, whose heap may hold another by the time that it runs.
pub(super) struct LoggedSlot {
    /// Its entry in the log.
    position: usize,
    heap: DescriptorHeap,
    index: u32,
    stored: Descriptor,
    set: Arc<BindingSet>,
    binding: usize,
}

impl Binder {
    /// Logs the uses of the next command. A run of draws logs each read once: only the `changed`
    /// parameters are new, unless the log has grown since the last draw.
    pub(super) fn report(
        &self,
        recorder: &mut Recorder,
        demand: Demand<'_>,
        changed: u64,
    ) -> Result<()> {
        let arguments = &self.arguments[demand.point as usize];
        let mut has_unordered = false;
        for set in &demand.layout.sets {
            if matches!(set.plan, SetPlan::Heap(_)) && changed != 0 {
                recorder.log.add(|| Event::Unseen);
            }
            for (number, binding) in set.plan.bindings().iter().enumerate() {
                let class = binding.kind.class();
                let is_new = binding.source.parameter().is_some_and(|bit| changed >> bit & 1 != 0);
                if class == DescriptorRangeType::Uav {
                    if !std::mem::replace(&mut has_unordered, true) {
                        recorder.log.add(|| Event::UnorderedCommand);
                    }
                } else if !is_new || class == DescriptorRangeType::Sampler {
                    continue;
                }
                match binding.source {
                    RootSource::Descriptor { parameter } => {
                        let buffer = arguments.buffer(parameter);
                        if let Some(&HeldBuffer { key, bytes, .. }) = buffer {
                            recorder.log.add(|| use_of(key, Part::Bytes(bytes), binding));
                        }
                    }
                    RootSource::Table { volatile, .. } => {
                        let span = Tables { heaps: &self.heaps, arguments }.span(binding)?;
                        let Some(Span { heap, first, slots }) = span else { continue };
                        for (index, stored) in (first..).zip(slots.iter().map(|slot| slot.get())) {
                            if volatile {
                                let (heap, set) = (heap.clone(), set.clone());
                                let position = recorder.log.len();
                                let slot = LoggedSlot {
                                    position,
                                    heap,
                                    index,
                                    stored,
                                    set,
                                    binding: number,
                                };
                                recorder.recording.late.get_mut().logged.push(slot);
                            }
                            let event =
                                use_through(stored, binding, |key| recorder.reached.get(key));
                            recorder.log.add(|| event);
                        }
                    }
                    RootSource::Constants { .. } | RootSource::StaticSampler(_) => {}
                }
            }
        }
        Ok(())
    }
}

/// `log` as it would be if recorded now, or `None` if none of its volatile descriptors has changed.
pub(super) fn amend(
    shared: &DeviceShared,
    log: &[Entry],
    slots: &[LoggedSlot],
) -> Option<Arc<[Entry]>> {
    let mut amended = None;
    for slot in slots {
        let stored = slot.heap.0.all_slots()[slot.index as usize].get();
        if stored != slot.stored {
            let binding = &slot.set.plan.bindings()[slot.binding];
            let event = use_through(stored, binding, |key| shared.bindings.registry.get(key));
            amended.get_or_insert_with(|| log.to_vec())[slot.position].event = event;
        }
    }
    amended.map(Arc::from)
}

fn use_through<R: std::borrow::Borrow<Resource>>(
    stored: Descriptor,
    binding: &BindingPlan,
    find: impl FnOnce(ResourceKey) -> Option<R>,
) -> Event {
    let used = || {
        let descriptor = settle(stored, binding, [0, 0], |_| Ok(true)).ok()?.ok()?;
        let resource = find(descriptor.resource()?)?;
        let (_, part) = view_info(resource.borrow(), descriptor)?;
        Some(use_of(resource.borrow().debug_key(), part, binding))
    };
    used().unwrap_or(Event::NullDescriptor)
}

fn use_of(key: ObjectKey, part: Part, binding: &BindingPlan) -> Event {
    let access = access_of(part, states_of(binding));
    match binding.source {
        // D3D12 asks nothing of the volatile descriptors that a shader does not index.
        RootSource::Table { volatile: true, .. } if binding.count > 1 => {
            Event::PossibleUse(key, access)
        }
        _ if binding.kind == ResourceKind::ConstantBuffer => {
            Event::Use(key, access.covering(FIRST_CONSTANT))
        }
        _ => Event::Use(key, access),
    }
}
