//! The device-wide arrays of views and samplers, which every pipeline has as set 0.

use std::sync::Arc;

use ash::vk::{self, DescriptorBindingFlags as Flags};
use douze_map::{SetBinding, array_length, array_type};
use douze_shader::abi::{NULL_SLOTS, ViewArray};
use parking_lot::Mutex;

use super::sets::SetPool;
use super::{DescriptorInfo, DescriptorWrites, SetLayout};
use crate::{Device, Error, Result};

pub(super) struct ViewArrays {
    pub layout: SetLayout,
    pub set: vk::DescriptorSet,
    _pool: SetPool,
    /// By [`ViewArray`]. Its lock also makes the writer of the set the only one.
    slots: Mutex<[IndexPool; ViewArray::ALL.len()]>,
}

/// Hands out the numbers of a range, and takes them back.
pub(super) struct IndexPool {
    next: u32,
    end: u32,
    free: Vec<u32>,
}

impl IndexPool {
    pub fn new(range: std::ops::Range<u32>) -> Self {
        Self { next: range.start, end: range.end, free: Vec::new() }
    }

    /// `what` names the things that are numbered, for the error.
    pub fn take(&mut self, what: &'static str) -> Result<u32> {
        match self.free.pop() {
            Some(index) => Ok(index),
            None if self.next < self.end => {
                self.next += 1;
                Ok(self.next - 1)
            }
            None => Err(Error::TooManyViews { what, limit: self.end }),
        }
    }

    pub fn give_back(&mut self, index: u32) {
        self.free.push(index);
    }

    pub fn is_half_empty(&self) -> bool {
        self.next - (self.free.len() as u32) < self.end / 2
    }
}

impl ViewArrays {
    /// # Safety
    ///
    /// The device has descriptor arrays.
    pub unsafe fn new(device: &Arc<Device>) -> Result<Self> {
        let length = |array| array_length(array, device.capabilities());
        let bindings = ViewArray::ALL.map(|array| SetBinding {
            descriptor_type: array_type(array),
            count: length(array),
            stages: vk::ShaderStageFlags::ALL,
        });
        let flags =
            Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING | Flags::PARTIALLY_BOUND;
        // SAFETY: the caller's contract gives the flags' features, and the lengths are within the
        // device's limits.
        let layout = unsafe { SetLayout::new(device, &bindings, flags, |_| None) }?;
        let (_pool, set) = layout.allocate_one()?;
        let slots = ViewArray::ALL.map(|array| IndexPool::new(NULL_SLOTS..length(array)));
        Ok(Self { layout, set, _pool, slots: Mutex::new(slots) })
    }

    pub fn take_slot(&self, array: ViewArray) -> Result<u32> {
        self.slots.lock()[array as usize].take(match array {
            ViewArray::SampledImage => "texture SRVs",
            ViewArray::StorageImage => "texture UAVs",
            ViewArray::UniformTexelBuffer => "typed buffer SRVs",
            ViewArray::StorageTexelBuffer => "typed buffer UAVs",
            ViewArray::Sampler => "samplers",
        })
    }

    /// Call once no work can read the slot.
    pub fn free_slot(&self, array: ViewArray, slot: u32) {
        self.slots.lock()[array as usize].give_back(slot);
    }

    pub fn are_half_empty(&self) -> bool {
        self.slots.lock().iter().all(IndexPool::is_half_empty)
    }

    /// # Safety
    ///
    /// `slot` is within `array`, and no work can read it yet. `info` is a valid descriptor of the
    /// array's type.
    pub unsafe fn write(&self, array: ViewArray, slot: u32, info: DescriptorInfo) {
        let mut writes = DescriptorWrites::default();
        writes.add(array as u32, slot, array_type(array), info);
        let _only_writer = self.slots.lock();
        // SAFETY: the caller's contract; the binding may be updated while others are in use.
        unsafe { writes.update(self.layout.device(), self.set) };
    }
}
