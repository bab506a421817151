//! Device-wide limits other than memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Device, Error, Result};

/// A limit that all of a device's objects share.
#[derive(Debug, Clone, Copy)]
pub enum Quota {
    /// The bytes of sparse resources (09383).
    AddressSpace,
    /// Samplers (04110).
    Samplers,
    /// Samplers with a custom border colour (04012).
    CustomBorders,
    /// Descriptor sets.
    DescriptorSets,
}

/// How much of each [`Quota`] is in use.
pub(crate) type Used = [AtomicU64; 4];

/// Part of a [`Quota`]. Drop it after its object: the quota is returned when that object is
/// destroyed.
pub struct Share {
    device: Arc<Device>,
    quota: Quota,
    amount: u64,
    is_buried: bool,
}

impl Share {
    /// The device.
    #[inline]
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.is_buried || self.device.is_idle() {
            self.device.used[self.quota as usize].fetch_sub(self.amount, Ordering::Relaxed);
        } else {
            self.device.bury(Box::new(Self {
                device: self.device.clone(),
                is_buried: true,
                ..*self
            }));
        }
    }
}

impl Device {
    /// Sets `amount` of `quota` aside for one object.
    pub fn take(self: &Arc<Self>, quota: Quota, amount: u64) -> Result<Share> {
        let capabilities = self.capabilities();
        let limit = match quota {
            Quota::AddressSpace => capabilities.limits.sparse_address_space_size,
            Quota::Samplers => capabilities.limits.max_sampler_allocation_count.into(),
            Quota::CustomBorders => capabilities.later_limits.max_custom_border_samplers.into(),
            Quota::DescriptorSets => {
                capabilities.workarounds.max_descriptor_sets.map_or(u64::MAX, u64::from)
            }
        };
        let add = |used: u64| used.checked_add(amount).filter(|&total| total <= limit);
        let take =
            || self.used[quota as usize].fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        if take().is_err() {
            // Dropped objects may only be waiting for their last work. Only resources take address
            // space, and only their callers are sure to hold no lock.
            self.finish_and_destroy(matches!(quota, Quota::AddressSpace))?;
            take().map_err(|used| match quota {
                Quota::AddressSpace => Error::NoAddressSpace { size: amount, free: limit - used },
                Quota::Samplers => Error::TooManySamplers { what: "samplers", limit },
                Quota::CustomBorders => Error::TooManySamplers { what: "custom borders", limit },
                Quota::DescriptorSets => Error::TooManyDescriptorSets { limit },
            })?;
        }
        Ok(Share { device: self.clone(), quota, amount, is_buried: false })
    }
}
