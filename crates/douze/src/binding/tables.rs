//! From the descriptor tables of a draw or a dispatch to a descriptor set.
//!
//! Each step is skipped if it can be. Every use compares the heap's words with those of the cached
//! set. A list's first use also holds their resources and watches the volatile ones. Only words
//! that are new to the set are checked against the shaders and written.

use std::sync::Arc;

use ash::vk;
use douze_map::{BindingPlan, descriptor_type};
use douze_shader::ResourceKind;
use douze_types::{DescriptorHeapType, RootSource};
use douze_vk::DescriptorWrites;

use super::arguments::Arguments;
use super::heap::Slot;
use super::late::{LateBindings, Volatile};
use super::layout::BindingSet;
use super::resolve::{register_at, sampler_info, settle, view_info};
use super::set_cache::EntryId;
use super::{BindingError, Descriptor, DescriptorHeap};
use crate::command::Recorder;
use crate::{Error, Result};

/// The heaps that are set, by type, and the arguments that point into them.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    pub heaps: &'a [Option<DescriptorHeap>; 2],
    pub arguments: &'a Arguments,
}

/// Neighbouring descriptors of one table that a set holds, in the form that a draw reads fastest.
#[derive(Clone, Copy)]
pub(super) struct TableRange {
    parameter: u8,
    /// Also its index among the heaps that are set.
    has_samplers: bool,
    pub is_volatile: bool,
    offset: u32,
    pub count: u32,
}

impl TableRange {
    /// `None` if the binding is in no table.
    pub fn of(binding: &BindingPlan) -> Option<Self> {
        let RootSource::Table { parameter, offset, volatile } = binding.source else { return None };
        Some(Self {
            parameter: parameter as u8,
            has_samplers: binding.register.class.heap_type() == DescriptorHeapType::Sampler,
            is_volatile: volatile,
            offset,
            count: binding.count,
        })
    }

    /// The ranges of `bindings` in their order, with neighbours joined.
    pub fn joined(bindings: &[BindingPlan]) -> Box<[Self]> {
        let mut ranges: Vec<_> = bindings.iter().filter_map(Self::of).collect();
        ranges.dedup_by(|next, kept| {
            let joins = (kept.parameter, kept.is_volatile) == (next.parameter, next.is_volatile)
                && kept.offset.checked_add(kept.count) == Some(next.offset);
            kept.count += if joins { next.count } else { 0 };
            joins
        });
        ranges.into()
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
    #[inline(always)]
    pub fn set(
        self,
        recorder: &mut Recorder,
        layout: &Arc<BindingSet>,
        writes: &mut DescriptorWrites,
    ) -> Result<vk::DescriptorSet> {
        // A descriptor that is written later may name the texture that took the memory over.
        if recorder.first_uses.has_aliased_blindly() && layout.has_volatile {
            recorder.split()?;
        }
        let (cache, reached, late) = recorder.binding_parts()?;
        let entry = cache.entry(layout, self.starts(layout))?;
        let mut cached = cache.open(entry);
        if self.hold(layout, cached.contents) {
            if let Some(raw) = cached.used_by_this_list() {
                return Ok(raw);
            }
            if cached.contents.iter().all(|stored| reached.surely_covers(stored))
                && let Some(raw) = cached.reuse(layout, 0)
            {
                if layout.has_volatile {
                    self.watch(late, layout, cached.contents, raw);
                }
                return Ok(raw);
            }
        }
        self.claim(recorder, layout, entry, writes)
    }

    /// Whether the tables are within their heaps, and hold `contents`.
    #[inline(always)]
    fn hold(self, layout: &BindingSet, mut contents: &[Descriptor]) -> bool {
        for range in &layout.ranges {
            let Some(slots) = self.slots(range) else { return false };
            let Some(known) = contents.split_off(..slots.len()) else { return false };
            if !slots.iter().zip(known).all(|(slot, known)| slot.holds(known)) {
                return false;
            }
        }
        true
    }

    /// A use of an entry whose resources or descriptors may be new.
    #[inline(never)]
    fn claim(
        self,
        recorder: &mut Recorder,
        layout: &Arc<BindingSet>,
        entry: EntryId,
        writes: &mut DescriptorWrites,
    ) -> Result<vk::DescriptorSet> {
        let (mut cached, mut position) = (recorder.store()?.sets.open(entry), 0);
        for range in &layout.ranges {
            let Some(slots) = self.slots(range) else { return Err(self.blame(layout)) };
            cached.refresh(position, slots);
            position += slots.len();
        }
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
        self.watch(late, layout, cache.contents(entry), raw);
        if reused.is_none() && self.write(recorder, layout, entry, raw, writes)? {
            recorder.store()?.sets.note_written(entry, dropped);
        }
        Ok(raw)
    }

    /// A hash of where the layout's tables start.
    #[inline(always)]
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

    /// Where a range starts in its heap.
    #[inline(always)]
    fn first(self, range: &TableRange) -> usize {
        self.arguments.table(range.parameter.into()).index() as usize + range.offset as usize
    }

    #[inline(always)]
    fn slots(self, range: &TableRange) -> Option<&'a [Slot]> {
        let (heap, first) =
            (self.heaps[usize::from(range.has_samplers)].as_ref()?, self.first(range));
        heap.0.all_slots().get(first..first + range.count as usize)
    }

    /// The descriptors of `binding`, if it is in a table.
    pub fn span(self, binding: &BindingPlan) -> Result<Option<Span<'a>>, BindingError> {
        let Some(range) = TableRange::of(binding) else { return Ok(None) };
        let Some(heap) = &self.heaps[usize::from(range.has_samplers)] else {
            return Err(BindingError::HeapNotSet { heap_type: binding.register.class.heap_type() });
        };
        let first = self.first(&range);
        match self.slots(&range) {
            Some(slots) => Ok(Some(Span { heap, first: first as u32, slots })),
            None => Err(runs_off_heap(binding, range.parameter, first as u64, heap.0.desc.count)),
        }
    }

    /// The error of the first binding that is not within its heap.
    #[cold]
    fn blame(self, layout: &BindingSet) -> Error {
        let mut errors = layout.plan.bindings().iter().filter_map(|it| self.span(it).err());
        errors.next().expect("a range is made of bindings").into()
    }

    /// Has each submission compare the volatile descriptors with the `contents` of `raw`. The
    /// tables are within their heaps.
    #[inline(always)]
    fn watch(
        self,
        late: &mut LateBindings,
        layout: &Arc<BindingSet>,
        contents: &[Descriptor],
        raw: vk::DescriptorSet,
    ) {
        let mut position = 0;
        for range in &layout.ranges {
            let end = position + range.count as usize;
            if range.is_volatile
                && let Some(heap) = &self.heaps[usize::from(range.has_samplers)]
            {
                let source = late.source(heap, layout);
                for (index, position) in (self.first(range) as u32..).zip(position..end) {
                    late.watch(Volatile::new(source, raw, index, position, contents[position]));
                }
            }
            position = end;
        }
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
            let Some(Span { heap, first, .. }) = self.span(binding)? else {
                let (shared, cache) = recorder.set_cache()?;
                let sampler = cache.sampler(shared, layout.static_samplers[number as usize])?;
                writes.add(number, 0, kind, sampler_info(sampler));
                continue;
            };
            for (element, index) in (0..binding.count).zip(first..) {
                let stored = recorder.store()?.sets.contents(entry)[position];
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
                    let late = recorder.recording.late.get_mut();
                    let source = late.source(heap, layout);
                    late.watch(Volatile::new(source, raw, index, position, stored).unsettled());
                    is_settled = false;
                }
                position += 1;
            }
        }
        // SAFETY: a blank set is in no list that can still run, each descriptor is of its binding's
        // kind, and the list holds the resources and the cache the samplers.
        unsafe { writes.update(&recorder.shared.vk, raw) };
        Ok(is_settled)
    }
}

#[cold]
fn runs_off_heap(binding: &BindingPlan, parameter: u8, first: u64, length: u32) -> BindingError {
    let element = u64::from(length).saturating_sub(first) as u32;
    let (register, index) = (register_at(binding, element), first + u64::from(element));
    BindingError::TableRunsOffHeap { parameter: parameter.into(), register, index, length }
}
