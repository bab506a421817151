//! Turns a list's root arguments into bound descriptor sets and push constants.
//!
//! It works in two steps, because announcing a resource can start a new command buffer:
//! [`resolve`](Binder::resolve) finds the sets and records nothing, and [`emit`](Binder::emit)
//! records and cannot fail.

use std::sync::Arc;

use ash::vk;
use douze_map::{SetPlan, descriptor_type};
use douze_types::{DescriptorHeapType, DescriptorRangeType, Register, RootSource};
use douze_vk::{DescriptorInfo, DescriptorWrites, PreparedCommand};

use super::arguments::Arguments;
use super::layout::BindingSet;
use super::resolve::null_info;
use super::tables::Tables;
use super::{BindingError, BindingLayout, DescriptorHeap, RootSignature};
use crate::Result;
use crate::command::Recorder;

/// Draws or dispatches, which have separate root signatures and arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BindPoint {
    Graphics,
    Compute,
}

impl BindPoint {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Graphics => "graphics",
            Self::Compute => "compute",
        }
    }

    pub const fn raw(self) -> vk::PipelineBindPoint {
        match self {
            Self::Graphics => vk::PipelineBindPoint::GRAPHICS,
            Self::Compute => vk::PipelineBindPoint::COMPUTE,
        }
    }
}

/// What the current pipeline asks of the root arguments.
#[derive(Clone, Copy)]
pub(crate) struct Demand<'a> {
    pub point: BindPoint,
    pub signature: &'a RootSignature,
    pub layout: &'a BindingLayout,
}

#[derive(Default)]
pub(crate) struct Binder {
    /// By [`DescriptorHeapType`].
    pub(super) heaps: [Option<DescriptorHeap>; 2],
    /// By [`BindPoint`].
    pub(super) arguments: [Arguments; 2],
    /// Whether `sets` was resolved for the current layout, signature and heaps.
    is_resolved: bool,
    sets: Vec<vk::DescriptorSet>,
    /// One bit for each of `sets` that the command buffer does not have yet.
    unbound: u64,
    writes: DescriptorWrites,
    root_writes: DescriptorWrites,
}

impl Binder {
    /// Lets go of everything, and keeps the collections' room.
    pub fn clear(&mut self) {
        (self.heaps, self.arguments) = Default::default();
        self.invalidate();
    }

    /// Makes the next draw or dispatch resolve and bind everything.
    #[inline]
    pub fn invalidate(&mut self) {
        self.is_resolved = false;
    }

    /// Makes the next `emit` record everything that was resolved, for a blank command buffer.
    fn emit_all_again(&mut self, point: BindPoint) {
        self.arguments[point as usize].changed = u64::MAX;
        self.unbound = (1 << self.sets.len()) - 1;
    }

    #[inline(always)]
    pub fn resolve(&mut self, recorder: &mut Recorder, demand: Demand<'_>) -> Result<()> {
        let is_all_new = !self.is_resolved;
        if is_all_new {
            self.start_again(demand)?;
        }
        let changed = self.arguments[demand.point as usize].changed;
        for (number, set) in demand.layout.sets.iter().enumerate() {
            if is_all_new || set.parameters & changed != 0 {
                let raw = match set.plan {
                    SetPlan::Tables(_) => {
                        let arguments = &self.arguments[demand.point as usize];
                        let tables = Tables { heaps: &self.heaps, arguments };
                        tables.set(recorder, set, &mut self.writes)?
                    }
                    SetPlan::Root { .. } => self.root_set(recorder, demand.point, set)?,
                    SetPlan::Heap(heap_type) => self.mirror_set(recorder, heap_type)?,
                };
                let is_pushed = raw == vk::DescriptorSet::null();
                if std::mem::replace(&mut self.sets[number], raw) != raw || is_pushed {
                    self.unbound |= 1 << number;
                }
            }
        }
        if recorder.log.is_on() {
            let changed = if recorder.log.follows_draw() { changed } else { u64::MAX };
            self.report(recorder, demand, changed)?;
        }
        Ok(())
    }

    /// Forgets the sets of another layout, signature or heap.
    #[inline(never)]
    fn start_again(&mut self, demand: Demand<'_>) -> Result<(), BindingError> {
        check_arguments(&self.arguments[demand.point as usize], demand)?;
        self.sets.resize(demand.layout.sets.len(), vk::DescriptorSet::null());
        self.emit_all_again(demand.point);
        self.is_resolved = true;
        Ok(())
    }

    /// Records what the last `resolve` found to have changed.
    #[inline(always)]
    pub fn emit(&mut self, command: &mut PreparedCommand<'_>, demand: Demand<'_>) {
        if command.take_lost_bindings() {
            self.emit_all_again(demand.point);
        }
        let (device, commands) = (command.device(), command.buffer());
        let (layout, point) = (demand.layout, demand.point.raw());
        let arguments = &mut self.arguments[demand.point as usize];
        let changed = std::mem::take(&mut arguments.changed);
        for push in layout.plan.pushes.iter().filter(|push| changed >> push.parameter & 1 != 0) {
            let (words, stages) = (arguments.words(push.parameter), layout.plan.push_stages);
            // SAFETY: the buffer is open, and these words are within the layout's one range.
            unsafe {
                (device.raw().fp_v1_0().cmd_push_constants)(
                    commands,
                    layout.raw.raw(),
                    stages,
                    push.offset,
                    4 * words.len() as u32,
                    words.as_ptr().cast(),
                );
            }
        }
        let (mut unbound, layout) = (std::mem::take(&mut self.unbound), layout.raw.raw());
        while unbound != 0 {
            let first = unbound.trailing_zeros();
            let mut sets = &self.sets[first as usize..=first as usize];
            unbound &= unbound - 1;
            if sets[0] == vk::DescriptorSet::null() {
                // SAFETY: only a pushed set resolves to null, and its writes were gathered with it.
                unsafe { self.root_writes.push(device, commands, (point, layout), first) };
                continue;
            }
            // Neighbours share a call.
            while unbound >> first >> sets.len() & 1 != 0
                && self.sets[first as usize + sets.len()] != vk::DescriptorSet::null()
            {
                sets = &self.sets[first as usize..=first as usize + sets.len()];
                unbound &= unbound - 1;
            }
            // SAFETY: each set has its place's layout, is written, and outlives the list's work.
            unsafe {
                device.raw().cmd_bind_descriptor_sets(commands, point, layout, first, sets, &[])
            };
        }
    }

    /// Null if the set is to be pushed.
    #[inline(never)]
    fn root_set(
        &mut self,
        recorder: &mut Recorder,
        point: BindPoint,
        set: &Arc<BindingSet>,
    ) -> Result<vk::DescriptorSet> {
        let (arguments, (shared, cache)) = (&self.arguments[point as usize], recorder.set_cache()?);
        self.root_writes.clear();
        for (number, binding) in (0..).zip(set.plan.bindings()) {
            let buffer = match binding.source {
                RootSource::Constants { parameter } => {
                    Some(cache.upload(shared, arguments.words(parameter), binding.spilled_size)?)
                }
                RootSource::Descriptor { parameter } => {
                    arguments.buffer(parameter).map(|held| vk::DescriptorBufferInfo {
                        buffer: held.at.buffer,
                        offset: held.at.offset,
                        range: held.bytes[1],
                    })
                }
                _ => None,
            };
            let info = buffer.map_or_else(|| set.null_info(number), DescriptorInfo::Buffer);
            self.root_writes.add(number, 0, descriptor_type(binding.kind), info);
        }
        if let SetPlan::Root { pushed: true, .. } = set.plan {
            return Ok(vk::DescriptorSet::null());
        }
        let raw = cache.transient(set)?;
        // SAFETY: a transient set is in no list yet, and the list holds each buffer.
        unsafe { self.root_writes.update(&shared.vk, raw) };
        Ok(raw)
    }

    #[inline(never)]
    fn mirror_set(
        &self,
        recorder: &mut Recorder,
        heap_type: DescriptorHeapType,
    ) -> Result<vk::DescriptorSet> {
        let heap = self.heaps[heap_type as usize]
            .as_ref()
            .ok_or(BindingError::HeapNotSet { heap_type })?;
        recorder.recording.late.get_mut().index(heap);
        heap.0.mirror_set()
    }
}

impl BindingSet {
    pub(super) fn null_info(&self, binding: u32) -> DescriptorInfo {
        match &self.stand_ins[binding as usize] {
            Some(stand_in) => stand_in.info,
            None => null_info(self.plan.bindings()[binding as usize].kind),
        }
    }
}

fn check_arguments(arguments: &Arguments, demand: Demand<'_>) -> Result<(), BindingError> {
    let (point, layout) = (demand.point.name(), demand.layout);
    match &arguments.signature {
        None => return Err(BindingError::NoRootSignature { point }),
        Some(set) if set != demand.signature => {
            return Err(BindingError::OtherRootSignature { point });
        }
        Some(_) => {}
    }
    match layout.parameters & arguments.unset {
        0 => Ok(()),
        missing => {
            let parameter = missing.trailing_zeros();
            Err(BindingError::ParameterNotSet {
                point,
                parameter,
                register: register_fed_by(parameter, demand),
            })
        }
    }
}

/// A register that the shaders read through a parameter.
#[cold]
fn register_fed_by(parameter: u32, demand: Demand<'_>) -> Register {
    let in_sets = demand.layout.sets.iter().flat_map(|set| set.plan.bindings());
    let read = in_sets.map(|binding| (binding.source, binding.register));
    let declared = demand.signature.desc().bindings().iter().map(|it| (it.source, it.first));
    let found = read.chain(declared).find(|(source, _)| source.parameter() == Some(parameter));
    found.map_or(Register { class: DescriptorRangeType::Cbv, space: 0, index: 0 }, |it| it.1)
}
