//! Which memory the driver should page out first.
//!
//! Vulkan pages whole allocations, by priority, and only with `VK_EXT_pageable_device_local_memory`.
//! So all of this is advice about heaps and resources that have an allocation to themselves, and
//! evicted memory keeps its contents and stays usable.

use douze_types::HeapFlags;
use douze_vk::Allocation;
use parking_lot::Mutex;

use crate::resource::Backing;
use crate::{Device, Heap, Resource, Result, UsageError};

/// How much something deserves video memory. Any value between the named ones will do.
#[doc(alias = "D3D12_RESIDENCY_PRIORITY")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResidencyPriority(pub u32);

impl ResidencyPriority {
    /// Paged out first.
    pub const MINIMUM: Self = Self(0x2800_0000);
    /// Paged out early.
    pub const LOW: Self = Self(0x5000_0000);
    /// The priority of a new heap or resource.
    pub const NORMAL: Self = Self(0x7800_0000);
    /// Paged out late.
    pub const HIGH: Self = Self(0xA001_0000);
    /// Paged out last.
    pub const MAXIMUM: Self = Self(0xC800_0000);

    /// Vulkan's priority, whose default of one half is NORMAL. Only eviction gives 0.
    fn to_vulkan(self) -> f32 {
        (self.0 as f32 / (2.0 * Self::NORMAL.0 as f32)).clamp(0.01, 1.0)
    }
}

impl Default for ResidencyPriority {
    fn default() -> Self {
        Self::NORMAL
    }
}

/// A heap or a resource whose residency can be set.
#[doc(alias = "ID3D12Pageable")]
#[derive(Debug, Clone, Copy)]
pub enum Pageable<'a> {
    /// A heap.
    Heap(&'a Heap),
    /// A committed resource.
    Resource(&'a Resource),
}

impl<'a> From<&'a Heap> for Pageable<'a> {
    fn from(heap: &'a Heap) -> Self {
        Self::Heap(heap)
    }
}

impl<'a> From<&'a Resource> for Pageable<'a> {
    fn from(resource: &'a Resource) -> Self {
        Self::Resource(resource)
    }
}

/// The state of a pageable, from the first call that names it.
#[derive(Default)]
pub(crate) struct Residency(Mutex<Option<State>>);

#[derive(Clone, Copy)]
struct State {
    /// Calls to `make_resident` that no `evict` has matched, creation included.
    count: u32,
    priority: ResidencyPriority,
}

struct Target<'a> {
    residency: &'a Residency,
    memory: &'a Allocation,
    flags: HeapFlags,
}

impl Target<'_> {
    /// Changes the state, tells the driver, and returns the new state.
    fn update(&self, change: impl Fn(&mut State)) -> State {
        let mut state = self.residency.0.lock();
        let count = u32::from(!self.flags.contains(HeapFlags::CREATE_NOT_RESIDENT));
        let state = state.get_or_insert(State { count, priority: ResidencyPriority::NORMAL });
        change(state);
        self.memory.set_priority(if state.count == 0 { 0.0 } else { state.priority.to_vulkan() });
        *state
    }
}

impl Device {
    /// Undoes one [`evict`](Self::evict) of each of `objects`.
    #[doc(alias = "MakeResident")]
    pub fn make_resident(&self, objects: &[Pageable<'_>]) -> Result<()> {
        self.update_residency(objects, |state| state.count = state.count.saturating_add(1))
    }

    /// Lets the driver page `objects` out before anything else, once each has been evicted as often
    /// as it was made resident. They keep their contents.
    #[doc(alias = "Evict")]
    pub fn evict(&self, objects: &[Pageable<'_>]) -> Result<()> {
        self.update_residency(objects, |state| state.count = state.count.saturating_sub(1))
    }

    /// Sets the priority that `objects` have while they are resident.
    #[doc(alias = "SetResidencyPriority")]
    pub fn set_residency_priority(
        &self,
        objects: &[Pageable<'_>],
        priority: ResidencyPriority,
    ) -> Result<()> {
        self.update_residency(objects, |state| state.priority = priority)
    }

    /// The priority of `object`; `None` while it is evicted.
    pub fn residency(&self, object: Pageable<'_>) -> Result<Option<ResidencyPriority>> {
        let state = self.target(object)?.update(|_| {});
        Ok((state.count > 0).then_some(state.priority))
    }

    /// After an error, none of `objects` has changed.
    fn update_residency(
        &self,
        objects: &[Pageable<'_>],
        change: impl Fn(&mut State),
    ) -> Result<()> {
        let targets: Vec<_> =
            objects.iter().map(|&object| self.target(object)).collect::<Result<_>>()?;
        targets.iter().for_each(|target| _ = target.update(&change));
        Ok(())
    }

    fn target<'a>(&self, object: Pageable<'a>) -> Result<Target<'a>> {
        match object {
            Pageable::Heap(Heap(heap)) => {
                self.shared().check_owns(heap.device_id, "heap")?;
                Ok(Target {
                    residency: &heap.residency,
                    memory: &heap.memory,
                    flags: heap.desc.flags,
                })
            }
            Pageable::Resource(resource) => {
                self.shared().check_owns(resource.0.device_id, "resource")?;
                let Backing::Committed { ref memory, flags, .. } = resource.0.backing else {
                    return Err(UsageError::NotPageable.into());
                };
                Ok(Target { residency: &resource.extras().residency, memory, flags })
            }
        }
    }
}
