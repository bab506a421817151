//! Places in buffers, which ray tracing takes where D3D12 has GPU addresses.

use std::ops::RangeInclusive;
use std::sync::Arc;

use douze_map::MemoryNeed;
use douze_types::{ACCELERATION_STRUCTURE_ALIGNMENT, RaytracingError, RaytracingTier};
use douze_vk::{BufferRange, Structure};

use crate::device::DeviceShared;
use crate::{Resource, Result, UsageError};

/// A byte of a buffer, or none. A buffer converts into its first, and a pair into any other.
#[doc(alias = "D3D12_GPU_VIRTUAL_ADDRESS")]
#[derive(Debug, Clone, Copy, Default)]
pub struct BufferLocation<'a> {
    /// The buffer.
    pub buffer: Option<&'a Resource>,
    /// The offset in it.
    pub offset: u64,
}

impl<'a> From<&'a Resource> for BufferLocation<'a> {
    fn from(buffer: &'a Resource) -> Self {
        (buffer, 0).into()
    }
}

impl<'a> From<(&'a Resource, u64)> for BufferLocation<'a> {
    fn from((buffer, offset): (&'a Resource, u64)) -> Self {
        Self { buffer: Some(buffer), offset }
    }
}

/// A location that has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Located<'a> {
    pub buffer: &'a Resource,
    pub offset: u64,
    pub address: u64,
    pub at: BufferRange,
    /// The bytes from here to the end of the buffer.
    pub room: u64,
}

impl<'a> BufferLocation<'a> {
    /// The null address.
    pub const NULL: Self = Self { buffer: None, offset: 0 };

    /// Checks that it is in a buffer of this device, and meets `need`.
    #[inline]
    pub(crate) fn locate(self, shared: &DeviceShared, need: MemoryNeed) -> Result<Located<'a>> {
        let (MemoryNeed { what, size, alignment }, offset) = (need, self.offset);
        let buffer = self.buffer.ok_or(RaytracingError::Null { what })?;
        shared.check_owns(buffer.0.device_id, "resource")?;
        let start = buffer.buffer_range(0, 0)?;
        let Some(room) = buffer.desc().width.checked_sub(offset).filter(|&room| room >= size)
        else {
            let available = buffer.desc().width.saturating_sub(offset);
            return Err(RaytracingError::TooShort { what, needed: size, available }.into());
        };
        let (address, at) = (buffer.0.address + offset, start.skip(offset));
        if (address | at.offset) & (alignment - 1) != 0 {
            return Err(RaytracingError::Misaligned { what, address, alignment }.into());
        }
        Ok(Located { buffer, offset, address, at, room })
    }

    /// The same for an acceleration structure, or scratch memory, of at least `size` bytes.
    #[inline]
    pub(crate) fn locate_structure(
        self,
        shared: &DeviceShared,
        what: &'static str,
        size: u64,
    ) -> Result<Located<'a>> {
        shared.require_raytracing()?;
        let (size, alignment) = (size.max(1), ACCELERATION_STRUCTURE_ALIGNMENT);
        self.locate(shared, MemoryNeed { what, size, alignment })
    }
}

impl Located<'_> {
    /// The same place, with no room from `other` on.
    #[inline]
    pub fn stopping_at(self, other: &Self) -> Self {
        let distance = other.address.checked_sub(self.address).filter(|&distance| distance > 0);
        Self { room: self.room.min(distance.unwrap_or(u64::MAX)), ..self }
    }

    /// A handle, of one of these `sizes`, for the structure here.
    ///
    /// # Safety
    ///
    /// It comes from [`BufferLocation::locate_structure`], and has room for the sizes, which are not
    /// 0. Whoever uses the handle retains the buffer.
    pub unsafe fn structure(&self, sizes: RangeInclusive<u64>) -> Result<Arc<Structure>> {
        // SAFETY: the caller's contract, and these handles are this buffer's own.
        let structure =
            unsafe { self.buffer.extras().structures.get(self.buffer.vk(), self.at, sizes) }?;
        if structure.address() != self.address {
            let feature = "acceleration structures that have the address of their bytes";
            return Err(UsageError::Unsupported { feature }.into());
        }
        Ok(structure)
    }
}

impl DeviceShared {
    #[inline]
    pub fn require_raytracing(&self) -> Result<(), UsageError> {
        match self.profile.raytracing_tier {
            RaytracingTier::NotSupported => Err(UsageError::Unsupported { feature: "ray tracing" }),
            _ => Ok(()),
        }
    }
}
