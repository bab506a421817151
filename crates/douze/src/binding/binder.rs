//! Turns a list's root arguments into bound descriptor sets and push constants.
//!
//! It works in two steps, because announcing a resource can start a new command buffer:
//! [`resolve`](Binder::resolve) finds the sets and records nothing, and [`emit`](Binder::emit)
//! records and cannot fail.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use douze_map::{BindingPlan, SetPlan, descriptor_type};
use douze_shader::ResourceKind;
use douze_types::{DescriptorHeapType, DescriptorRangeType, Register, RootSource};
use douze_vk::{DescriptorInfo, DescriptorWrites};
use rustc_hash::FxHashMap;

use super::arguments::Arguments;
use super::heap::Slot;
use super::late::Volatile;
use super::layout::BindingSet;
use super::registry::ResourceKey;
use super::resolve::{null_info, register_at, sampler_info, settle, view_info};
use super::set_cache::Found;
use super::{BindingError, BindingLayout, Descriptor, DescriptorHeap, RootSignature};
use crate::list::Recorder;
use crate::{Resource, Result};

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
    /// The resources that the list has reached through descriptors.
    pub(super) reached: FxHashMap<ResourceKey, Resource>,
    /// The descriptors of the set that is being resolved, as its shaders will see them.
    contents: Vec<Descriptor>,
    writes: DescriptorWrites,
    root_writes: DescriptorWrites,
}

impl Binder {
    /// Lets go of everything, and keeps the collections' room.
    pub fn clear(&mut self) {
        (self.heaps, self.arguments) = Default::default();
        self.reached.clear();
        self.invalidate();
    }

    /// Makes the next draw or dispatch resolve and bind everything.
    #[inline]
    pub fn invalidate(&mut self) {
        self.is_resolved = false;
    }

    /// Makes the next `emit` record everything that was resolved, for a blank command buffer.
    pub fn emit_all_again(&mut self, point: BindPoint) {
        self.arguments[point as usize].changed = u64::MAX;
        self.unbound = (1 << self.sets.len()) - 1;
    }

    #[inline]
    pub fn resolve(&mut self, recorder: &mut Recorder, demand: Demand<'_>) -> Result<()> {
        let (arguments, layout) = (&mut self.arguments[demand.point as usize], demand.layout);
        let is_all_new = !self.is_resolved;
        if is_all_new {
            check_arguments(arguments, demand)?;
            arguments.changed = u64::MAX;
            self.unbound = 0;
            self.sets.resize(layout.sets.len(), vk::DescriptorSet::null());
            self.is_resolved = true;
        }
        let changed = arguments.changed;
        for (number, set) in layout.sets.iter().enumerate() {
            if is_all_new || set.parameters & changed != 0 {
                self.sets[number] = match &set.plan {
                    SetPlan::Tables(bindings) => {
                        self.table_set(recorder, demand.point, set, bindings)?
                    }
                    SetPlan::Root { .. } => self.root_set(recorder, demand.point, set)?,
                    &SetPlan::Heap(heap_type) => self.mirror_set(recorder, heap_type)?,
                };
                self.unbound |= 1 << number;
            }
        }
        if recorder.is_logged {
            self.report(
                recorder,
                demand,
                if recorder.follows_draw() { changed } else { u64::MAX },
            )?;
        }
        Ok(())
    }

    /// Records what the last `resolve` found to have changed.
    #[inline]
    pub fn emit(&mut self, recorder: &Recorder, commands: vk::CommandBuffer, demand: Demand<'_>) {
        let (device, layout, point) = (&recorder.shared.vk, demand.layout, demand.point.raw());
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
        while self.unbound != 0 {
            let number = self.unbound.trailing_zeros();
            self.unbound &= self.unbound - 1;
            let (set, layout) = (self.sets[number as usize], layout.raw.raw());
            if set == vk::DescriptorSet::null() {
                // SAFETY: only a pushed set resolves to null, and its writes were gathered with it.
                unsafe { self.root_writes.push(device, commands, (point, layout), number) };
            } else {
                // SAFETY: the set has that place's layout, is written, and outlives the list's work.
                unsafe {
                    device.raw().cmd_bind_descriptor_sets(
                        commands,
                        point,
                        layout,
                        number,
                        &[set],
                        &[],
                    )
                };
            }
        }
    }

    #[inline]
    fn table_set(
        &mut self,
        recorder: &mut Recorder,
        point: BindPoint,
        set: &Arc<BindingSet>,
        bindings: &[BindingPlan],
    ) -> Result<vk::DescriptorSet> {
        let first_volatile = recorder.recording.late.get_mut().volatile.len();
        let mut starts = 0_u64;
        self.contents.clear();
        for (number, binding) in bindings.iter().enumerate() {
            let RootSource::Table { volatile, .. } = binding.source else {
                self.contents.push(set.static_samplers[number]);
                continue;
            };
            let (heap, first, slots) =
                table_slots(&self.heaps, &self.arguments[point as usize], binding)?;
            let start = heap.cpu(first).to_raw();
            starts = (starts.rotate_left(23) ^ start).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            for (element, slot) in (0..).zip(slots) {
                let (stored, index) = (slot.get(), first + element);
                let reach = |key| Ok(reach(&mut self.reached, recorder, key)?.is_some());
                let settled = settle(stored, binding, [element, index], reach)?;
                // A volatile descriptor need not be right until the list is submitted.
                let is_deferred = settled.is_err() && binding.update_after_bind;
                self.contents.push(if is_deferred { Descriptor::EMPTY } else { settled? });
                if volatile {
                    let place = [number as u32, element];
                    let late = recorder.recording.late.get_mut();
                    late.watch(heap, set, Volatile::new(index, place, stored, is_deferred));
                }
            }
        }
        let (raw, found) = recorder.store()?.sets.find(set, starts, &self.contents)?;
        let watched = &mut recorder.recording.late.get_mut().volatile;
        match found {
            Found::Again => watched.truncate(first_volatile),
            _ => watched[first_volatile..].iter_mut().for_each(|volatile| volatile.set = raw),
        }
        if found == Found::Blank {
            self.write_tables(recorder, set, raw)?;
            recorder.store()?.sets.remember(set, starts, &self.contents);
        }
        Ok(raw)
    }

    fn write_tables(
        &mut self,
        recorder: &mut Recorder,
        set: &BindingSet,
        raw: vk::DescriptorSet,
    ) -> Result<()> {
        let (shared, cache) = recorder.set_cache()?;
        let mut contents = self.contents.iter();
        self.writes.clear();
        for (number, binding) in (0..).zip(set.plan.bindings()) {
            for (element, &descriptor) in (0..binding.count).zip(&mut contents) {
                let info = if binding.kind == ResourceKind::Sampler {
                    sampler_info(cache.sampler(shared, descriptor)?)
                } else {
                    let resource = descriptor.resource().and_then(|key| self.reached.get(&key));
                    let found = resource.and_then(|resource| view_info(resource, descriptor));
                    found.map_or_else(|| set.null_info(number), |(info, _)| info)
                };
                self.writes.add(number, element, descriptor_type(binding.kind), info);
            }
        }
        // SAFETY: a blank set is in no list that can still run, each descriptor is of its binding's
        // kind, and the list holds the resources and the cache the samplers.
        unsafe { self.writes.update(&shared.vk, raw) };
        Ok(())
    }

    /// Null if the set is to be pushed.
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
                    arguments.buffer(parameter).map(|it| it.info)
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

/// The resource behind a key, which the list then holds; `None` if it has been dropped.
#[inline]
fn reach<'a>(
    reached: &'a mut FxHashMap<ResourceKey, Resource>,
    recorder: &mut Recorder,
    key: ResourceKey,
) -> Result<Option<&'a Resource>> {
    Ok(match reached.entry(key) {
        Entry::Occupied(entry) => Some(entry.into_mut()),
        Entry::Vacant(entry) => match recorder.shared.bindings.registry.get(key) {
            Some(resource) => {
                recorder.retain_resource(&resource)?;
                Some(entry.insert(resource))
            }
            None => None,
        },
    })
}

/// The heap of a binding in a table, the index of its first descriptor, and its descriptors.
#[inline]
pub(super) fn table_slots<'a>(
    heaps: &'a [Option<DescriptorHeap>; 2],
    arguments: &Arguments,
    binding: &BindingPlan,
) -> Result<(&'a DescriptorHeap, u32, &'a [Slot]), BindingError> {
    let heap_type = binding.register.class.heap_type();
    let (RootSource::Table { parameter, offset, .. }, Some(heap)) =
        (binding.source, &heaps[heap_type as usize])
    else {
        return Err(BindingError::HeapNotSet { heap_type });
    };
    let start = arguments.words(parameter)[0];
    let first = start.saturating_add(offset);
    let slots = heap.0.slots(first, binding.count).map_err(|_| {
        let (length, element) = (heap.0.desc.count, heap.0.desc.count.saturating_sub(first));
        let index = u64::from(start) + u64::from(offset) + u64::from(element);
        BindingError::TableRunsOffHeap {
            parameter,
            register: register_at(binding, element),
            index,
            length,
        }
    })?;
    Ok((heap, first, slots))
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
    match layout.parameters & !arguments.is_set {
        0 => Ok(()),
        missing => {
            let parameter = missing.trailing_zeros();
            Err(BindingError::ParameterNotSet {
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
