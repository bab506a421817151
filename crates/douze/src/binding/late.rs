//! What a list's bindings leave to the moment when it is submitted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use douze_map::descriptor_type;
use douze_shader::ResourceKind;
use douze_vk::DescriptorWrites;
use rustc_hash::FxHashMap;

use super::layout::{BindingSet, Sampler};
use super::report::{LoggedSlot, amend};
use super::resolve::{register_at, sampler_info, settle, view_info};
use super::{BindingError, Descriptor, DescriptorHeap};
use crate::debug::Entry;
use crate::device::DeviceShared;
use crate::{Resource, Result};

/// A volatile descriptor that a list has captured in a set.
pub(super) struct Volatile {
    /// What the heap held when the set was last written.
    stored: Descriptor,
    set: vk::DescriptorSet,
    index: u32,
    /// Its place among the set's descriptors that are in tables.
    position: u32,
    /// An index into [`LateBindings::sources`].
    source: u32,
    /// Whether `stored` did not suit the shader, so that the set holds a placeholder.
    is_unsettled: bool,
}

impl Volatile {
    #[inline(always)]
    pub fn new(
        source: u32,
        set: vk::DescriptorSet,
        index: u32,
        position: usize,
        stored: Descriptor,
    ) -> Self {
        Self { stored, set, index, position: position as u32, source, is_unsettled: false }
    }

    pub fn unsettled(self) -> Self {
        Self { is_unsettled: true, ..self }
    }
}

/// The addresses of a heap and of a set's layout.
type Source = [usize; 2];

#[derive(Default)]
pub(crate) struct LateBindings {
    volatile: Vec<Volatile>,
    /// The length of `volatile` when each of the list's command buffers was begun.
    segment_starts: Vec<usize>,
    /// The volatile descriptors in the debug layer's log.
    pub(super) logged: Vec<LoggedSlot>,
    /// Where volatile descriptors come from and go to.
    sources: Vec<(DescriptorHeap, Arc<BindingSet>)>,
    source_numbers: FxHashMap<Source, u32>,
    latest_source: (Source, u32),
    /// The heaps that bindless shaders index.
    indexed: Vec<DescriptorHeap>,
    /// What each rewritten descriptor refers to, by its place in `volatile`.
    held: FxHashMap<usize, (Option<Resource>, Option<Sampler>)>,
    /// Tells the cache that owns the sets that it no longer knows what they hold.
    is_rewritten: Option<Arc<AtomicBool>>,
}

impl LateBindings {
    /// Lets go of everything, and keeps the collections' room.
    pub fn clear(&mut self) {
        self.volatile.clear();
        self.segment_starts.clear();
        self.logged.clear();
        self.sources.clear();
        self.source_numbers.clear();
        self.latest_source = Default::default();
        self.indexed.clear();
        self.held.clear();
    }

    /// Starts a recording whose sets come from `cache`.
    pub fn start(&mut self, cache: &mut super::SetCache) {
        cache.start_list();
        self.is_rewritten = Some(cache.is_rewritten.clone());
    }

    /// Notes that later draws are in another command buffer.
    pub fn start_segment(&mut self) {
        self.segment_starts.push(self.volatile.len());
    }

    /// The number under which descriptors that go from `heap` to a `set` are watched.
    #[inline(always)]
    pub(super) fn source(&mut self, heap: &DescriptorHeap, set: &Arc<BindingSet>) -> u32 {
        let key = [Arc::as_ptr(&heap.0).addr(), Arc::as_ptr(set).addr()];
        if self.latest_source.0 != key {
            self.latest_source = (key, self.source_number(key, heap, set));
        }
        self.latest_source.1
    }

    #[inline(always)]
    pub(super) fn watch(&mut self, volatile: Volatile) {
        self.volatile.push(volatile);
    }

    #[inline(never)]
    fn source_number(&mut self, key: Source, heap: &DescriptorHeap, set: &Arc<BindingSet>) -> u32 {
        *self.source_numbers.entry(key).or_insert_with(|| {
            self.sources.push((heap.clone(), set.clone()));
            self.sources.len() as u32 - 1
        })
    }

    pub(super) fn index(&mut self, heap: &DescriptorHeap) {
        if !self.indexed.contains(heap) {
            self.indexed.push(heap.clone());
        }
    }

    /// Brings the list's sets up to date with its heaps.
    ///
    /// # Safety
    ///
    /// The list is not pending, and its allocator has not been reset since it was recorded.
    pub unsafe fn settle(&mut self, shared: &DeviceShared) -> Result<()> {
        for heap in &self.indexed {
            heap.0.update_mirror()?;
        }
        for position in 0..self.volatile.len() {
            let volatile = &self.volatile[position];
            let heap = &self.sources[volatile.source as usize].0;
            let slot = &heap.0.all_slots()[volatile.index as usize];
            if !slot.holds(&volatile.stored) || volatile.is_unsettled {
                let stored = slot.get();
                // SAFETY: the caller's contract.
                unsafe { self.rewrite(shared, position, stored) }?;
            }
        }
        Ok(())
    }

    /// The textures that rewritten descriptors name, of those that leave UNDEFINED at their first use.
    /// Each comes with the number of segments that follow the one that reaches it.
    pub fn first_uses(&self) -> impl Iterator<Item = (usize, &Resource)> {
        self.held.iter().filter_map(|(&position, held)| {
            let resource = held.0.as_ref()?;
            resource.texture().ok()?.first_use.as_ref()?;
            let begun = self.segment_starts.partition_point(|&start| start <= position);
            Some((self.segment_starts.len() - begun, resource))
        })
    }

    /// The list's `log`, if volatile descriptors have changed what it uses.
    pub fn amended_log(&self, shared: &DeviceShared, log: &[Entry]) -> Option<Arc<[Entry]>> {
        amend(shared, log, &self.logged)
    }

    #[cold]
    unsafe fn rewrite(
        &mut self,
        shared: &DeviceShared,
        position: usize,
        stored: Descriptor,
    ) -> Result<()> {
        let volatile = &mut self.volatile[position];
        let set = &self.sources[volatile.source as usize].1;
        let (index, [number, element]) = (volatile.index, set.place_of(volatile.position));
        let binding = &set.plan.bindings()[number as usize];
        if !binding.update_after_bind {
            let register = register_at(binding, element);
            return Err(BindingError::ChangedAfterRecording { register, index }.into());
        }
        let mut resource = None;
        let descriptor = settle(stored, binding, [element, index], |key| {
            resource = shared.bindings.registry.get(key);
            Ok(resource.is_some())
        })??;
        let is_sampler = binding.kind == ResourceKind::Sampler;
        let sampler = is_sampler.then(|| shared.sampler(descriptor)).transpose()?;
        let viewed = resource.as_ref().and_then(|resource| view_info(resource, descriptor));
        let info = match (&sampler, viewed) {
            (Some(sampler), _) => sampler_info(sampler.raw()),
            (None, Some((info, _))) => info,
            (None, None) => set.null_info(number),
        };
        self.is_rewritten.iter().for_each(|flag| flag.store(true, Ordering::Release));
        let mut writes = DescriptorWrites::default();
        writes.add(number, element, descriptor_type(binding.kind), info);
        // SAFETY: the binding is update-after-bind, the set is alive and serves only this list,
        // which is not pending, and `held` keeps what the write names.
        unsafe { writes.update(&shared.vk, volatile.set) };
        self.held.insert(position, (resource, sampler));
        (volatile.stored, volatile.is_unsettled) = (stored, false);
        Ok(())
    }
}
