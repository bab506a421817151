//! Reserved resources: address space whose 64 KiB tiles are mapped to heaps one by one.

mod create;

use std::sync::atomic::{AtomicU32, Ordering};

use douze_map::{SparseLayout, TileTable};
use douze_types::{ResourceTiling, TileError};
use douze_vk::{Share, SyncPoint};
use parking_lot::Mutex;

use crate::resource::Backing;
use crate::{Device, Heap, Resource, Result};

/// What a reserved resource has in place of memory.
pub(crate) struct Reservation {
    pub address_space: Share,
    pub layout: SparseLayout,
    /// The mappings as of the operations that the queues have reached. It keeps their heaps alive.
    pub table: Mutex<TileTable<Heap>>,
    /// The memory types that can back it, one bit each.
    pub suitable_types: u32,
    /// The memory types of every heap that a call has mapped it to. A copy of its mappings must be
    /// checked when it is queued, before the table is known.
    pub offered_types: AtomicU32,
    /// What its first bind comes after.
    pub created: SyncPoint,
}

impl Reservation {
    pub fn tiling(&self) -> &ResourceTiling {
        self.layout.tiling()
    }

    /// Notes that its tiles may be mapped to memory of these types, if they all suit it.
    pub fn offer(&self, types: u32) -> Result<(), TileError> {
        match types & !self.suitable_types {
            0 => _ = self.offered_types.fetch_or(types, Ordering::Relaxed),
            bad => return Err(TileError::UnsuitableMemory { memory_type: bad.trailing_zeros() }),
        }
        Ok(())
    }
}

impl Resource {
    /// Whether it was made by [`Device::create_reserved_resource`].
    pub fn is_reserved(&self) -> bool {
        self.reservation().is_ok()
    }

    /// Whether tile mappings can give the two the same memory. A list cannot tell whether they do,
    /// since they may change after it is closed.
    #[inline]
    pub(crate) fn may_share_tiles(&self, other: &Self) -> bool {
        let can_back = |heap: &Heap, it: &Self| heap.0.desc.check_holds(it.desc()).is_ok();
        match (&self.0.backing, &other.0.backing) {
            (Backing::Reserved(_), Backing::Reserved(_)) => true,
            (Backing::Reserved(_), Backing::Placed { heap, .. }) => can_back(heap, self),
            (Backing::Placed { heap, .. }, Backing::Reserved(_)) => can_back(heap, other),
            _ => false,
        }
    }

    pub(crate) fn reservation(&self) -> Result<&Reservation, TileError> {
        match &self.0.backing {
            Backing::Reserved(reservation) => Ok(reservation),
            _ => Err(TileError::NotReserved),
        }
    }
}

impl Device {
    /// How a reserved resource divides into tiles, and which of its mips are packed.
    #[doc(alias = "GetResourceTiling")]
    pub fn get_resource_tiling<'a>(&self, resource: &'a Resource) -> Result<&'a ResourceTiling> {
        Ok(self.reservation(resource)?.tiling())
    }

    pub(crate) fn reservation<'a>(&self, resource: &'a Resource) -> Result<&'a Reservation> {
        self.shared().check_owns(resource.0.device_id, "resource")?;
        Ok(resource.reservation()?)
    }
}
