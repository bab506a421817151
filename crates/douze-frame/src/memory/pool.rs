//! Pools: resources that are placed in heaps for you.

use std::sync::Arc;

use douze::{
    BudgetWatch, Device, HeapCategory, HeapProperties, MemoryPool, MemorySegmentGroup, Resource,
    ResourceDesc, ResourceFlags, ResourceOptions, ResourceStates, VideoMemoryInfo,
};
use parking_lot::Mutex;

use super::MovableResource;
use super::defragment::{Movable, Moves};
use super::heaps::{Heaps, Reservation, SpaceNeeded};
use crate::Result;

/// What memory a [`ResourcePool`] takes, and how much. A `HeapType` converts into it.
#[doc(alias = "POOL_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PoolDesc {
    /// The kind of memory.
    pub properties: HeapProperties,
    /// The size that heaps grow to: 64 MiB. A resource of more than a quarter of this gets a heap
    /// to itself.
    pub heap_size: u64,
    /// The most bytes that all heaps may hold together. There is no limit by default.
    pub limit: u64,
    /// Whether the pool refuses to grow past the process's memory budget, as it does by default.
    pub within_budget: bool,
}

impl PoolDesc {
    /// A pool that may grow to the memory budget.
    pub fn new(properties: impl Into<HeapProperties>) -> Self {
        let properties = properties.into();
        Self { properties, heap_size: 64 << 20, limit: u64::MAX, within_budget: true }
    }

    /// With heaps of up to this many bytes.
    #[must_use]
    pub const fn with_heap_size(self, heap_size: u64) -> Self {
        Self { heap_size, ..self }
    }

    /// With at most this many bytes in all.
    #[must_use]
    pub const fn with_limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// Allowed past the memory budget, where the driver may page or use system memory.
    #[must_use]
    pub const fn beyond_budget(self) -> Self {
        Self { within_budget: false, ..self }
    }
}

impl<T: Into<HeapProperties>> From<T> for PoolDesc {
    fn from(properties: T) -> Self {
        Self::new(properties)
    }
}

/// Places buffers and textures in heaps, as tightly as the driver allows. Any thread may use it.
///
/// To free a resource, drop it. Its range is reused once no list holds it and the GPU is done with
/// it. Resources outlive the pool.
///
/// ```
/// use douze::{Device, Format, HeapType, ResourceDesc, ResourceStates};
/// use douze_frame::ResourcePool;
///
/// let device = Device::new()?;
/// let pool = ResourcePool::new(&device, HeapType::Default);
/// let icon = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 32, 32);
/// let texture = pool.create_resource(&icon, ResourceStates::COMMON)?;
/// assert_eq!(pool.statistics().resources, 1);
///
/// drop(texture);
/// pool.trim();
/// assert_eq!(pool.statistics().held, 0);
/// # Ok::<(), douze_frame::Error>(())
/// ```
#[doc(alias = "D3D12MA", alias = "Allocator")]
pub struct ResourcePool {
    pub(super) device: Device,
    desc: PoolDesc,
    /// Locked before `heaps`, for a whole step of defragmentation.
    pub(super) moves: Mutex<Moves>,
    pub(super) heaps: Mutex<Heaps>,
}

impl ResourcePool {
    /// A pool that holds no memory yet.
    pub fn new(device: &Device, desc: impl Into<PoolDesc>) -> Self {
        let desc = desc.into();
        let heaps = Heaps::new(device, desc, segment_of(device, &desc.properties));
        Self { device: device.clone(), desc, moves: Mutex::default(), heaps: Mutex::new(heaps) }
    }

    /// Creates a resource that stays where it is.
    ///
    /// As with any placed resource, its contents are undefined, and a render or depth target must
    /// be cleared, discarded or copied to whole before any other use. Unless `desc` asks for an
    /// alignment, it gets `USE_TIGHT_ALIGNMENT`. After an error, the pool works as before.
    #[doc(alias = "CreateResource")]
    #[track_caller]
    pub fn create_resource<'a>(
        &self,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<Resource> {
        let options = options.into();
        let (desc, need) = self.measure(desc, &options, false)?;
        let reservation = self.heaps.lock().reserve(&need)?;
        self.place(reservation, &desc, options)
    }

    /// Like [`create_resource`](Self::create_resource), for a resource that
    /// [`defragment`](Self::defragment) may move.
    ///
    /// Some never move, because a copy could not replace them: those that the CPU can map,
    /// acceleration structures, and those that start in a layout of enhanced barriers.
    #[track_caller]
    pub fn create_movable_resource<'a>(
        &self,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<MovableResource> {
        let options = options.into();
        let can_move = !self.desc.properties.is_cpu_visible()
            && options.layout.is_none()
            && options.state.states != ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE
            && !desc.flags.contains(ResourceFlags::RAYTRACING_ACCELERATION_STRUCTURE);
        let (desc, need) = self.measure(desc, &options, can_move)?;
        let reservation = self.heaps.lock().reserve(&need)?;
        let id = reservation.lease.id;
        let resource = self.place(reservation, &desc, options)?;
        let movable = Arc::new(Movable::new(resource, desc, need, &options));
        self.heaps.lock().set_owner(id, Arc::downgrade(&movable));
        Ok(MovableResource(movable))
    }

    /// Gives back to the driver the heaps that are empty.
    pub fn trim(&self) {
        let mut heaps = self.heaps.lock();
        heaps.collect();
        heaps.release_empty();
    }

    /// The budget and use of the kind of memory that the pool takes, by the whole process.
    #[doc(alias = "GetBudget")]
    pub fn budget(&self) -> VideoMemoryInfo {
        self.device.query_video_memory_info(self.heaps.lock().segment)
    }

    /// Calls `changed` with the [budget](Self::budget), on a thread of its own: once at the start,
    /// and then whenever a budget has moved by a thirty-second, until the watch is dropped.
    ///
    /// Fails only if the thread cannot start.
    pub fn watch_budget(
        &self,
        mut changed: impl FnMut(VideoMemoryInfo) + Send + 'static,
    ) -> std::io::Result<BudgetWatch> {
        let (device, segment) = (self.device.clone(), self.heaps.lock().segment);
        let report = move || changed(device.query_video_memory_info(segment));
        BudgetWatch::new(self.device.adapter(), report)
    }

    /// The description to place, and the room that it takes.
    fn measure(
        &self,
        desc: &ResourceDesc,
        options: &ResourceOptions<'_>,
        is_movable: bool,
    ) -> Result<(ResourceDesc, SpaceNeeded)> {
        let may_be_tight = self.device.profile().tight_alignment && !desc.layout.is_tiled();
        let desc = match desc.alignment {
            0 if may_be_tight => desc.with_flags(ResourceFlags::USE_TIGHT_ALIGNMENT),
            _ => *desc,
        };
        let info = self.device.allocation_info_castable(&desc, options.castable_formats)?;
        let category = match desc {
            _ if desc.is_buffer() => HeapCategory::Buffers,
            _ if desc.is_target() => HeapCategory::Targets,
            _ => HeapCategory::OtherTextures,
        };
        Ok((desc, SpaceNeeded::new(&self.desc, category, info, is_movable)))
    }

    #[track_caller]
    pub(super) fn place(
        &self,
        Reservation { heap, offset, lease }: Reservation,
        desc: &ResourceDesc,
        options: ResourceOptions<'_>,
    ) -> Result<Resource> {
        let resource = self.device.create_placed_resource(&heap, offset, desc, options)?;
        resource.keep_until_destroyed(lease);
        Ok(resource)
    }
}

/// The budget that such heaps count against. A device with one kind of memory calls it local.
fn segment_of(device: &Device, properties: &HeapProperties) -> MemorySegmentGroup {
    let (profile, system) = (device.profile(), MemorySegmentGroup::NonLocal);
    let is_system = !profile.uma
        && properties.custom_equivalent(profile).memory_pool_preference == MemoryPool::L0
        && device.query_video_memory_info(system).budget > 0;
    if is_system { system } else { MemorySegmentGroup::Local }
}

impl std::fmt::Debug for ResourcePool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ResourcePool").field(&self.desc).finish()
    }
}
