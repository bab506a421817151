//! Creates reserved resources.

use ash::vk;
use douze_map::{Binding, SparseLayout, TileTable};
use douze_types::{HeapType, ResourceDesc, ResourceTiling, TILE_BYTES, TileError};
use douze_vk::{QueueKind, Quota, Share, SyncPoint};
use parking_lot::Mutex;

use super::Reservation;
use crate::resource::create::Storage;
use crate::resource::{Backing, Draft, FirstUse};
use crate::{Device, Resource, ResourceOptions, Result};

impl Device {
    /// Creates a resource with no memory. [`CommandQueue::update_tile_mappings`] gives it some.
    ///
    /// A texture has the layout `64KB_UNDEFINED_SWIZZLE`. The device's `tiled_tier` and each
    /// format's `TILED` support say what can be reserved.
    ///
    /// [`CommandQueue::update_tile_mappings`]: crate::CommandQueue::update_tile_mappings
    #[doc(alias = "CreateReservedResource", alias = "CreateReservedResource2")]
    #[track_caller]
    pub fn create_reserved_resource<'a>(
        &self,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<Resource> {
        let (shared, options) = (self.shared(), options.into());
        let desc = desc.check_castable(options.castable_formats, &shared.profile)?;
        desc.check_reserved(&shared.profile)?;
        let draft =
            Draft::new(shared, &desc, &HeapType::Default.into(), Binding::Reserved, &options)?;
        if desc.is_buffer() { reserve_buffer(draft) } else { reserve_texture(draft) }
    }
}

#[track_caller]
fn reserve_buffer(draft: Draft<'_>) -> Result<Resource> {
    let vk = &draft.shared.vk;
    let size = draft.desc.width.next_multiple_of(TILE_BYTES);
    let limit = vk.capabilities().later_limits.max_buffer_size;
    if size > limit {
        return Err(TileError::TooLarge { bytes: size, limit }.into());
    }
    let address_space = vk.take(Quota::AddressSpace, size)?;
    let flags = vk::BufferCreateFlags::SPARSE_BINDING
        | vk::BufferCreateFlags::SPARSE_RESIDENCY
        | vk::BufferCreateFlags::SPARSE_ALIASED;
    // SAFETY: the size is within the limit, and a tiled tier implies the features of the flags.
    let buffer = unsafe { vk.create_buffer(size, flags) }?;
    let memory = buffer.sparse_requirements();
    let layout = SparseLayout::new(draft.desc, &memory, &[])?;

    // SAFETY: this device has just made the buffer, which is sparse.
    let address = unsafe { vk.buffer_address(buffer.raw()) };
    let backing = || backing(address_space, layout, &memory, SyncPoint::START);
    Ok(draft.finish(backing, Storage::own_buffer(buffer, address)))
}

#[track_caller]
fn reserve_texture(draft: Draft<'_>) -> Result<Resource> {
    let (shared, vk) = (draft.shared, &draft.shared.vk);
    // Packing only ever saves tiles.
    let tiles = ResourceTiling::new(draft.desc, None)?.total_tiles();
    let address_space = vk.take(Quota::AddressSpace, u64::from(tiles) * TILE_BYTES)?;
    let mut texture = draft.create_texture()?;
    let (memory, aspects) = texture.image.sparse_requirements();
    let layout = SparseLayout::new(draft.desc, &memory, &aspects)?;

    // Leaving UNDEFINED may scramble mapped tiles, which could hold another texture's texels
    // (PLACE-7). So it happens now, while there are none.
    let barriers = [texture.leave_undefined()];
    // SAFETY: any family can run the barrier, and a sparse image needs no memory for one.
    let created =
        unsafe { shared.one_shots(QueueKind::Copy).lock().submit_transitions(&barriers) }?;
    let first_use = texture.first_use.insert(FirstUse::new());
    first_use.done.get_or_init(|| created);

    let backing = || backing(address_space, layout, &memory, created);
    Ok(draft.finish(backing, texture.into()))
}

fn backing(
    address_space: Share,
    layout: SparseLayout,
    memory: &vk::MemoryRequirements,
    created: SyncPoint,
) -> Backing {
    Backing::Reserved(Box::new(Reservation {
        address_space,
        table: Mutex::new(TileTable::new(layout.tiling().total_tiles())),
        layout,
        suitable_types: memory.memory_type_bits,
        offered_types: 0.into(),
        created,
    }))
}
