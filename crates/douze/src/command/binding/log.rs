//! Tells the debug layer what a draw or a dispatch reaches through its root arguments.

use std::sync::Arc;

use ash::vk;
use douze_map::BindingPlan;
use douze_shader::ResourceKind;
use douze_shader::abi::HeapEntry;
use douze_types::{CheckedView, DescriptorRangeType, ResourceStates, RootSource};

use super::Binder;
use super::tables::TableSlot;
use crate::command::Recorder;
use crate::debug::{Coverage, Entry, Event, Logged, ObjectKey, Part, access_of};
use crate::device::DeviceShared;
use crate::pipeline::Pipeline;

/// A shader may stop anywhere in a constant buffer, but it is bound to be read from its start.
const FIRST_CONSTANT: Coverage = Coverage::Start(16);

/// A descriptor in a list's log, whose heap may hold another by the time that the list runs.
pub(super) struct LoggedSlot {
    /// Its entry in the log.
    position: usize,
    slot: TableSlot,
    logged: HeapEntry,
}

impl Binder {
    /// Logs the uses of the next command. A run of draws logs each read once, so only the `unseen`
    /// parameters count, but every write is new.
    pub(super) fn log(&self, recorder: &mut Recorder, pipeline: &Pipeline, unseen: u64) {
        let (point, plan) = (pipeline.point(), &pipeline.bindings.plan);
        if plan.indexed_heaps.contains(&true) && unseen != 0 {
            recorder.log.add(|| Event::Unseen);
        }
        if plan.bindings.iter().any(|binding| binding.kind.class() == DescriptorRangeType::Uav) {
            recorder.log.add(|| Event::UnorderedCommand);
        }
        for binding in &plan.bindings {
            let is_unseen = binding.source.parameter().is_some_and(|bit| unseen >> bit & 1 != 0);
            match binding.kind.class() {
                DescriptorRangeType::Sampler => continue,
                DescriptorRangeType::Uav => {}
                _ if !is_unseen => continue,
                _ => {}
            }
            if let RootSource::Descriptor { parameter } = binding.source
                && let Some(held) = self.arguments[point as usize].buffer(parameter)
            {
                recorder.log.add(|| use_of(held.key, Part::Bytes(held.bytes), binding));
            }
            for slot in self.slots(point, binding) {
                let (position, logged) = (recorder.log.len(), slot.entry());
                recorder.log.add(|| use_through(&recorder.shared, logged, binding));
                if recorder.shared.descriptors.is_on_gpu() {
                    recorder.recording.reads.logged.push(LoggedSlot { position, slot, logged });
                }
            }
        }
    }
}

/// `log` as it would be if recorded now, or `None` if none of its descriptors has changed.
pub(super) fn amend(
    shared: &DeviceShared,
    log: &[Entry],
    slots: &[LoggedSlot],
) -> Option<Arc<[Entry]>> {
    let mut amended = None;
    for LoggedSlot { position, slot, logged } in slots {
        let entry = slot.entry();
        if entry != *logged {
            let log = amended.get_or_insert_with(|| log.to_vec());
            log[*position].event = use_through(shared, entry, &slot.binding);
        }
    }
    amended.map(Arc::from)
}

fn use_through(shared: &DeviceShared, entry: HeapEntry, binding: &BindingPlan) -> Event {
    let Some(named) = shared.named(entry) else { return Event::NullDescriptor };
    let part = match named.checked {
        CheckedView::Texture(view) => Part::Subresources(view.range),
        CheckedView::Buffer(view) => Part::Bytes([view.offset, view.size]),
    };
    use_of(named.resource.debug_key(), part, binding)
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

/// The states that a binding needs of its resources.
fn states_of(binding: &BindingPlan) -> ResourceStates {
    let pixel = vk::ShaderStageFlags::FRAGMENT;
    match binding.kind.class() {
        DescriptorRangeType::Cbv => ResourceStates::VERTEX_AND_CONSTANT_BUFFER,
        DescriptorRangeType::Uav => ResourceStates::UNORDERED_ACCESS,
        _ if binding.stages == pixel => ResourceStates::PIXEL_SHADER_RESOURCE,
        _ if binding.stages.contains(pixel) => ResourceStates::ALL_SHADER_RESOURCE,
        _ => ResourceStates::NON_PIXEL_SHADER_RESOURCE,
    }
}
