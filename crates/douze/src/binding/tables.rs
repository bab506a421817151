//! From the descriptor tables of a draw or a dispatch to a descriptor set.
//!
//! Each step is skipped if it can be. Every use compares the heap's words with those of the cached
//! set. A list's first use also holds their resources and watches the volatile ones. Only words
//! that are new to the set are checked against the shaders and written.

use std::sync::Arc;

use ash::vk;
use douze_map::{BindingPlan, descriptor_type};
use douze_shader::ResourceKind;
use douze_types::{DescriptorHeapType, Register, RootSource};
use douze_vk::DescriptorWrites;

use super::arguments::Arguments;
use super::heap::Slot;
use super::late::{LateBindings, Volatile};
use super::layout::BindingSet;
use super::resolve::{sampler_info, settle, view_info};
use super::set_cache::EntryId;
use super::{BindingError, Descriptor, DescriptorHeap};
use crate::Result;
use crate::list::Recorder;

/// The heaps that are set, by type, and the arguments that point into them.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    pub heaps: &'a [Option<DescriptorHeap>; 2],
    pub arguments: &'a Arguments,
}

/// Where a binding lies in its table, in the form that a draw reads fastest.
#[derive(Clone, Copy)]
pub(super) struct TableRange {
    binding: u32,
    parameter: u8,
    heap_type: DescriptorHeapType,
    is_volatile: bool,
    offset: u32,
    pub count: u32,
    register: Register,
}

impl TableRange {
    /// `None` if binding `number` is in no table.
    pub fn of(number: u32, binding: &BindingPlan) -> Option<Self> {
        let RootSource::Table { parameter, offset, volatile } = binding.source else { return None };
        Some(Self {
            binding: number,
            parameter: parameter as u8,
            heap_type: binding.register.class.heap_type(),
            is_volatile: volatile,
            offset,
            count: binding.count,
            register: binding.register,
        })
    }
}

/// The descriptors of one binding.
pub(super) struct Span<'a> {
    pub heap: &'a DescriptorHeap,
    /// The index of the first in the heap.
    pub first: u32,
    pub slots: &'a [Slot],
}

impl<'a> Tables<'a> {
    /// The set of this layout that has what the tables hold now.
    #[inline]
    pub fn set(
        self,
        recorder: &mut Recorder,
        layout: &Arc<BindingSet>,
        writes: &mut DescriptorWrites,
    ) -> Result<vk::DescriptorSet> {
        // A descriptor that is written later may name the texture that took the memory over.
        if recorder.has_aliased_blindly && layout.ranges.iter().any(|range| range.is_volatile) {
            recorder.split()?;
        }
        let (cache, reached, late) = recorder.binding_parts()?;
        let entry = cache.entry(layout, self.starts(layout))?;
        let (mut cached, mut position) = (cache.open(entry), 0);
        for range in &layout.ranges {
            cached.refresh(position, self.span(range)?.slots);
            position += range.count as usize;
        }
        if let Some(raw) = cached.used_by_this_list() {
            return Ok(raw);
        }
        if cached.contents.iter().all(|stored| reached.surely_covers(stored))
            && let Some(raw) = cached.reuse(layout, 0)
        {
            self.watch(late, layout, cached.contents, raw)?;
            return Ok(raw);
        }
        self.claim(recorder, layout, entry, writes)
    }

    /// A list's first use of an entry whose resources or descriptors may be new.
    #[inline(never)]
    fn claim(
        self,
        recorder: &mut Recorder,
        layout: &Arc<BindingSet>,
        entry: EntryId,
        writes: &mut DescriptorWrites,
    ) -> Result<vk::DescriptorSet> {
        let mut dropped = 0;
        for position in 0..recorder.store()?.sets.contents(entry).len() {
            let stored = recorder.store()?.sets.contents(entry)[position];
            for key in stored.keys() {
                dropped += u32::from(!recorder.reach(key)?);
            }
        }
        let (cache, _, late) = recorder.binding_parts()?;
        let reused = cache.open(entry).reuse(layout, dropped);
        let raw = reused.map_or_else(|| cache.blank(entry, layout), Ok)?;
        self.watch(late, layout, cache.contents(entry), raw)?;
        if reused.is_none() && self.write(recorder, layout, entry, raw, writes)? {
            recorder.store()?.sets.note_written(entry, dropped);
        }
        Ok(raw)
    }

    /// A hash of where the layout's tables start.
    #[inline]
    fn starts(self, layout: &BindingSet) -> u64 {
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let (mut hash, mut parameters) = (0, layout.parameters);
        while parameters != 0 {
            hash = mix(hash, self.arguments.table(parameters.trailing_zeros()).to_raw());
            parameters &= parameters - 1;
        }
        hash
    }

    #[inline(always)]
    pub fn span(self, range: &TableRange) -> Result<Span<'a>, BindingError> {
        let Some(heap) = &self.heaps[range.heap_type as usize] else {
            return Err(BindingError::HeapNotSet { heap_type: range.heap_type });
        };
        let start = self.arguments.table(range.parameter.into()).index();
        let first = start as usize + range.offset as usize;
        match heap.0.all_slots().get(first..first + range.count as usize) {
            Some(slots) => Ok(Span { heap, first: first as u32, slots }),
            None => Err(runs_off_heap(range, start, heap.0.desc.count)),
        }
    }

    /// Has each submission compare the volatile descriptors with the `contents` of `raw`.
    #[inline(always)]
    fn watch(
        self,
        late: &mut LateBindings,
        layout: &Arc<BindingSet>,
        contents: &[Descriptor],
        raw: vk::DescriptorSet,
    ) -> Result<(), BindingError> {
        let mut position = 0;
        for range in &layout.ranges {
            if range.is_volatile {
                let Span { heap, first, .. } = self.span(range)?;
                for element in 0..range.count {
                    let (place, stored) =
                        ([range.binding, element], contents[position + element as usize]);
                    late.watch(heap, layout, Volatile::new(raw, first + element, place, stored));
                }
            }
            position += range.count as usize;
        }
        Ok(())
    }

    /// Writes the entry's contents to the blank set `raw`. Says whether all suited the shaders.
    fn write(
        self,
        recorder: &mut Recorder,
        layout: &Arc<BindingSet>,
        entry: EntryId,
        raw: vk::DescriptorSet,
        writes: &mut DescriptorWrites,
    ) -> Result<bool> {
        let (mut position, mut is_settled) = (0, true);
        writes.clear();
        for (number, binding) in (0..).zip(layout.plan.bindings()) {
            let kind = descriptor_type(binding.kind);
            let Some(range) = TableRange::of(number, binding) else {
                let (shared, cache) = recorder.set_cache()?;
                let sampler = cache.sampler(shared, layout.static_samplers[number as usize])?;
                writes.add(number, 0, kind, sampler_info(sampler));
                continue;
            };
            let Span { heap, first, .. } = self.span(&range)?;
            for (element, index) in (0..binding.count).zip(first..) {
                let stored = recorder.store()?.sets.contents(entry)[position];
                position += 1;
                let mut resource = None;
                let settled = settle(stored, binding, [element, index], |key| {
                    resource = recorder.reached.get(key);
                    Ok(resource.is_some())
                })?;
                // A volatile descriptor need not be right until the list is submitted.
                let is_deferred = settled.is_err() && binding.update_after_bind;
                let descriptor = if is_deferred { Descriptor::EMPTY } else { settled? };
                let info = if binding.kind == ResourceKind::Sampler {
                    let (shared, cache) = recorder.set_cache()?;
                    sampler_info(cache.sampler(shared, descriptor)?)
                } else {
                    let found = resource.and_then(|resource| view_info(resource, descriptor));
                    found.map_or_else(|| layout.null_info(number), |(info, _)| info)
                };
                writes.add(number, element, kind, info);
                if is_deferred {
                    let volatile = Volatile::new(raw, index, [number, element], stored).unsettled();
                    recorder.recording.late.get_mut().watch(heap, layout, volatile);
                    is_settled = false;
                }
            }
        }
        // SAFETY: a blank set is in no list that can still run, each descriptor is of its binding's
        // kind, and the list holds the resources and the cache the samplers.
        unsafe { writes.update(&recorder.shared.vk, raw) };
        Ok(is_settled)
    }
}

#[cold]
fn runs_off_heap(range: &TableRange, start: u32, length: u32) -> BindingError {
    let first = u64::from(start) + u64::from(range.offset);
    let element = u64::from(length).saturating_sub(first) as u32;
    let register =
        Register { index: range.register.index.saturating_add(element), ..range.register };
    let (parameter, index) = (range.parameter.into(), first + u64::from(element));
    BindingError::TableRunsOffHeap { parameter, register, index, length }
}
