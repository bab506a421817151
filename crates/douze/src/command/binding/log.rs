//! Tells the debug layer what a draw or a dispatch reaches through its root arguments.

use std::sync::Arc;

use ash::vk;
use douze_map::BindingPlan;
use douze_shader::abi::HeapEntry;
use douze_shader::{Expectation, ResourceKind};
use douze_types::{CheckedView, DescriptorRangeType, ResourceStates, RootSource};

use super::Binder;
use super::mistakes::{UsedBinding, check_constants};
use super::tables::TableSlot;
use crate::command::Recorder;
use crate::debug::{Access, Coverage, Entry, Event, Logged, ObjectKey, Part, access_of};
use crate::device::DeviceShared;
use crate::pipeline::Pipeline;
use crate::resource::Named;

/// A descriptor in a list's log, whose heap may hold another by the time that the list runs.
pub(super) struct LoggedSlot {
    /// Its entry in the log.
    position: usize,
    slot: TableSlot,
    expected: Expectation,
    logged: HeapEntry,
}

impl Binder {
    /// Logs the uses of the next command. A run of draws logs each read once, so only the `unseen`
    /// parameters count, but every write is new.
    pub(super) fn log(&self, recorder: &mut Recorder, pipeline: &Pipeline, unseen: u64) {
        let (point, plan) = (pipeline.point(), &pipeline.bindings.plan);
        let Recorder { shared, log, recording, .. } = recorder;
        let (Some(debug), Some(checks)) = (&shared.debug, &pipeline.bindings.checks) else {
            return;
        };
        for (index, finding) in checks.findings.iter().enumerate().filter(|_| unseen == u64::MAX) {
            checks.warn(debug, log.site, index, finding.clone());
        }
        recording.reads.access_logs.command_count += 1;
        if pipeline.bindings.logs_accesses {
            log.add(|| Event::LoggedCommand);
        }
        if (plan.indexed_heaps.contains(&true) || pipeline.bindings.uses_addresses) && unseen != 0 {
            let writes = checks.indexes_uavs || pipeline.bindings.uses_addresses;
            log.add(|| if writes { Event::Unseen } else { Event::UnseenReads });
        }
        let is_unordered = |kind: ResourceKind| {
            kind.class() == DescriptorRangeType::Uav || kind == ResourceKind::AccelerationStructure
        };
        if plan.bindings.iter().any(|binding| is_unordered(binding.kind)) {
            log.add(|| Event::UnorderedCommand);
        }
        for (index, (binding, used)) in plan.bindings.iter().zip(&checks.bindings).enumerate() {
            let (class, expected) = (binding.kind.class(), used.expected);
            let is_unseen = binding.source.parameter().is_some_and(|bit| unseen >> bit & 1 != 0);
            if !is_unseen && class != DescriptorRangeType::Uav {
                continue;
            }
            if let RootSource::Descriptor { parameter } = binding.source
                && let Some(held) = self.arguments[point as usize].buffer(parameter)
            {
                log.add(|| use_of(held.key, Part::Bytes(held.bytes), binding, expected));
                let finding = check_constants(used, held.bytes[1], || used.describe(0));
                finding.into_iter().for_each(|it| checks.warn(debug, log.site, index, it));
            }
            let first = self.slots(point, binding).next().filter(|_| is_unseen);
            if let Some(first) =
                first.filter(|first| expected.is_always_used || !first.is_volatile())
            {
                let pipeline = checks.clone();
                recording.reads.used.push(UsedBinding {
                    site: log.site,
                    pipeline,
                    binding: index,
                    first,
                });
            }
            for slot in
                self.slots(point, binding).take_while(|_| class != DescriptorRangeType::Sampler)
            {
                let (position, logged) = (log.len(), slot.entry());
                log.add(|| use_through(shared, logged, binding, expected));
                if shared.descriptors.is_on_gpu() {
                    recording.reads.logged.push(LoggedSlot { position, slot, expected, logged });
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
    for LoggedSlot { position, slot, expected, logged } in slots {
        let entry = slot.entry();
        if entry != *logged {
            let log = amended.get_or_insert_with(|| log.to_vec());
            log[*position].event = use_through(shared, entry, &slot.binding, *expected);
        }
    }
    amended.map(Arc::from)
}

fn use_through(
    shared: &DeviceShared,
    entry: HeapEntry,
    binding: &BindingPlan,
    expected: Expectation,
) -> Event {
    let Some(named) = shared.named(entry) else { return Event::NullDescriptor };
    use_of(named.resource.debug_key(), part_of(&named), binding, expected)
}

pub(super) fn part_of(named: &Named) -> Part {
    match named.checked {
        CheckedView::Texture(view) => Part::Subresources(view.range),
        CheckedView::Buffer(view) => Part::Bytes([view.offset, view.size]),
    }
}

fn use_of(key: ObjectKey, part: Part, binding: &BindingPlan, expected: Expectation) -> Event {
    let access = access_through(binding.kind, binding.kind.class(), binding.stages, part);
    // D3D12 asks nothing of the volatile and root descriptors that a shader does not reach.
    let is_volatile = !matches!(binding.source, RootSource::Table { volatile: false, .. });
    match part {
        _ if is_volatile && (binding.count > 1 || !expected.is_always_used) => {
            Event::PossibleUse(key, access)
        }
        _ if binding.kind == ResourceKind::ConstantBuffer => {
            Event::Use(key, access.covering(Coverage::Start(expected.bytes_read.into())))
        }
        Part::Subresources(range) if range.mip_count > 1 || range.slice_count > 1 => {
            Event::PartialUse(key, access)
        }
        _ => Event::Use(key, access),
    }
}

/// The use that `stages` make of `part` through a descriptor of `class`, which they take as `kind`.
pub(super) fn access_through(
    kind: ResourceKind,
    class: DescriptorRangeType,
    stages: vk::ShaderStageFlags,
    part: Part,
) -> Access {
    let pixel = vk::ShaderStageFlags::FRAGMENT;
    let states = match class {
        _ if kind == ResourceKind::AccelerationStructure => {
            ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE
        }
        DescriptorRangeType::Cbv => ResourceStates::VERTEX_AND_CONSTANT_BUFFER,
        DescriptorRangeType::Uav => ResourceStates::UNORDERED_ACCESS,
        _ if stages == pixel => ResourceStates::PIXEL_SHADER_RESOURCE,
        _ if stages.contains(pixel) => ResourceStates::ALL_SHADER_RESOURCE,
        _ => ResourceStates::NON_PIXEL_SHADER_RESOURCE,
    };
    Access { writes: class == DescriptorRangeType::Uav, ..access_of(part, states) }
}
