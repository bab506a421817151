//! Resources: buffers and textures, however they get their memory.

mod attached;
mod create;
mod debug;
mod first_use;
mod heap;
mod heap_buffer;
mod location;
mod mapping;
mod options;

mod reserved;
mod residency;
mod shared;
mod view;
mod weak;

use std::any::Any;

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use ash::vk;
use douze_map::{Dependency, Features, ImagePlan, LayoutRule};
use douze_types::{
    CheckedDesc, Format, HeapFlags, HeapProperties, HeapType, ResourceDesc, StateRules,
    SubresourceRange,
};
use douze_vk::{Allocation, BufferRange, Deferred, ImageRef, Owned};
use parking_lot::Mutex;

pub(crate) use create::Draft;
pub(crate) use first_use::{AliasGroups, FirstUse};
pub use heap::Heap;
pub use location::BufferLocation;
pub(crate) use location::Located;
pub use options::*;
pub use residency::{Pageable, ResidencyPriority};
pub use view::{DepthStencilView, RenderTargetView, ShaderResourceView, UnorderedAccessView};
pub(crate) use view::{Named, Target, TargetDesc};
pub use weak::WeakResource;

use self::reserved::Reservation;
use crate::debug::Registration;
use crate::{Result, UsageError};

/// A buffer or a texture. Clones are the same resource.
///
/// It may be dropped at any time: its memory is reused only after the work that was queued until
/// then.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let queue = device.create_command_queue(CommandListType::Direct);
/// let desc = ResourceDesc::texture_2d(Format::R8Unorm, 2, 2);
/// let (heap, state) = (HeapType::Default, ResourceStates::COMMON);
/// let texture = device.create_committed_resource(heap, HeapFlags::NONE, &desc, state)?;
/// texture.set_name("mask");
///
/// queue.upload_texture(&texture, state, &[1, 2, 3, 4])?;
/// assert_eq!(queue.read_texture(&texture, state)?, [1, 2, 3, 4]);
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12Resource")]
#[derive(Clone)]
pub struct Resource(pub(crate) ManuallyDrop<Arc<ResourceInner>>);

impl Drop for Resource {
    /// The last owner hands the whole resource on if a draw could still reach it.
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let Some(mut inner) = Arc::into_inner(unsafe { ManuallyDrop::take(&mut self.0) }) else {
            return;
        };
        let records = inner.extras.get_mut().and_then(|extras| {
            extras.debug.take();
            extras.views.records()
        });
        let buffer = Some(*inner.set_key.get_mut()).filter(|&key| key != 0);
        if records.is_some() || buffer.is_some() || inner.vk().has_unbounded_readers() {
            inner.vk().clone().retire(Box::new(inner), records, buffer);
        }
    }
}

/// A program may hold a million buffers, so what few of them need goes in [`Extras`], and what
/// only textures need in [`Texture`].
pub(crate) struct ResourceInner {
    pub device_id: usize,
    /// Where a buffer's bytes are; null for a texture.
    pub bytes: BufferRange,
    /// The device address of a buffer, on a device that has addresses; otherwise 0.
    pub address: u64,
    /// What lists know it by, once one has set it as vertices, indices or a root descriptor; or 0.
    set_key: AtomicU32,
    pub desc: CheckedDesc,

    pub rules: StateRules,
    pub layouts: LayoutRule,
    /// Dropped before `texture`, which takes the image out of the initialisation batch in time.
    pub backing: Backing,
    pub texture: Option<Box<Texture>>,
    extras: OnceLock<Box<Extras>>,
    cpu_access: Mutex<()>,
}

/// Where a resource's memory comes from.
pub(crate) enum Backing {
    Committed {
        memory: Allocation,
        properties: HeapProperties,
        flags: HeapFlags,
    },
    Placed {
        heap: Heap,
        offset: u64,
    },
    Reserved(Box<Reservation>),
    /// The caller's image, and what owns it.
    Foreign(Deferred<Box<dyn Any + Send + Sync>>),
}

pub(crate) struct Texture {
    /// The memory of a placed texture that its heap's memory does not suit.
    _own_memory: Option<Allocation>,
    pub image: Owned<vk::Image>,
    pub plan: ImagePlan,
    /// The alignment that was chosen for it.
    alignment: u64,
    pub castable_formats: Box<[Format]>,
    /// Set if the image leaves UNDEFINED at its first use, not in the initialisation batch.
    pub first_use: Option<Arc<FirstUse>>,
}

impl Texture {
    /// Its image, as the encoder takes it.
    #[inline]
    pub fn image_ref(&self) -> ImageRef<'_> {
        ImageRef { raw: self.image.raw(), plan: &self.plan }
    }

    /// The barrier of its [first use](FirstUse).
    pub fn leave_undefined(&self) -> vk::ImageMemoryBarrier2<'static> {
        let (old, new) = (vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
        Dependency::FULL.image_barrier(self.image.raw(), self.plan.full_range(), old, new)
    }

    /// Changes the layout of `range` after all earlier work and before all later work.
    pub fn full_barrier(
        &self,
        range: &SubresourceRange,
        old: vk::ImageLayout,
        new: vk::ImageLayout,
    ) -> vk::ImageMemoryBarrier2<'static> {
        Dependency::FULL.image_barrier(
            self.image.raw(),
            self.plan.subresource_range(range),
            old,
            new,
        )
    }
}

#[derive(Default)]
pub(crate) struct Extras {
    name: Mutex<String>,
    pub residency: residency::Residency,
    pub views: view::Views,
    structures: douze_vk::Structures,
    pub debug: OnceLock<Registration>,
    /// The handle that an opened resource came from. Vulkan cannot export what it has imported.
    pub opened_from: OnceLock<std::fs::File>,
    /// A Vulkan buffer that spans just this resource.
    own_buffer: Option<Owned<vk::Buffer>>,
    /// Dropped after all else of the resource.
    attached: attached::Attached,
}

impl ResourceInner {
    #[inline]
    fn vk(&self) -> &Arc<douze_vk::Device> {
        match &self.backing {
            Backing::Committed { memory, .. } => memory.device(),
            Backing::Placed { heap, .. } => heap.0.memory.device(),
            Backing::Reserved(reservation) => reservation.address_space.device(),
            Backing::Foreign(owner) => owner.device(),
        }
    }
}

impl Resource {
    #[inline]
    fn new(inner: Arc<ResourceInner>) -> Self {
        Self(ManuallyDrop::new(inner))
    }

    /// The description, with its mip count and alignment resolved.
    #[doc(alias = "GetDesc", alias = "GetDesc1")]
    pub fn get_desc(&self) -> ResourceDesc {
        let desc = &self.0.desc;
        match (desc.buffer_allocation_info(), &self.0.texture) {
            (Some(info), _) if self.is_committed() => desc.reported(info.committed()),
            (Some(info), _) => desc.reported(info),
            (None, texture) => desc.with_alignment(texture.as_ref().map_or(0, |it| it.alignment)),
        }
    }

    /// The description as it was checked, which knows the subresources and their footprints.
    #[inline]
    pub fn desc(&self) -> &CheckedDesc {
        &self.0.desc
    }

    /// The state that it started in, and those that it can be in.
    #[inline]
    pub fn state_rules(&self) -> &StateRules {
        &self.0.rules
    }

    /// The properties and flags of its heap, real or implied. A reserved resource has none.
    #[doc(alias = "GetHeapProperties")]
    pub fn get_heap_properties(&self) -> Option<(HeapProperties, HeapFlags)> {
        match &self.0.backing {
            Backing::Committed { properties, flags, .. } => Some((*properties, flags.reported())),
            Backing::Placed { heap, .. } => Some((heap.0.desc.properties, heap.get_desc().flags)),
            Backing::Reserved(_) => None,
            Backing::Foreign(_) => Some((HeapType::Default.into(), HeapFlags::NONE)),
        }
    }

    /// The heap and the offset of a placed resource.
    pub fn placement(&self) -> Option<(&Heap, u64)> {
        match &self.0.backing {
            Backing::Placed { heap, offset } => Some((heap, *offset)),
            _ => None,
        }
    }

    /// The formats that it was created to be viewed in, besides those of its own family.
    pub fn castable_formats(&self) -> &[Format] {
        self.0.texture.as_ref().map_or(&[], |texture| &texture.castable_formats)
    }

    /// The address of a buffer's first byte, for shaders.
    #[doc(alias = "GetGPUVirtualAddress")]
    pub fn get_gpu_virtual_address(&self) -> Result<u64> {
        self.buffer_range(0, 0)?;
        if !self.vk().capabilities().features.contains(Features::BUFFER_ADDRESS) {
            return Err(UsageError::Unsupported { feature: "bufferDeviceAddress" }.into());
        }
        Ok(self.0.address)
    }

    /// Names the resource in errors and reports, and in debuggers if it has a Vulkan object to
    /// itself: any texture, and a buffer of 32 MiB or more.
    #[doc(alias = "SetName")]
    pub fn set_name(&self, name: &str) {
        name.clone_into(&mut self.extras().name.lock());
        self.debug().inspect(|debug| debug.rename(name));
        if let Some(texture) = &self.0.texture {
            texture.image.set_name(name);
        }
        if let Some(buffer) = self.own_buffer() {
            buffer.set_name(name);
        }
        if let Backing::Committed { memory, .. } = &self.0.backing {
            memory.set_name(name);
        }
    }

    /// The name that was last set; empty if none was.
    pub fn name(&self) -> String {
        self.0.extras.get().map(|extras| extras.name.lock().clone()).unwrap_or_default()
    }

    /// Identifies the resource among those that are alive.
    #[inline]
    pub(crate) fn id(&self) -> usize {
        std::ptr::from_ref::<ResourceInner>(&self.0).addr()
    }

    /// The key by which a list that sets it knows it. Its drop will then look for such lists.
    #[inline]
    pub(crate) fn set_key(&self) -> u32 {
        match self.0.set_key.load(Ordering::Relaxed) {
            0 => self.assign_set_key(),
            key => key,
        }
    }

    /// An address would not do, since the next buffer may get it while a list still has the key.
    /// Keys repeat after four billion, which at worst keeps a buffer for longer.
    #[cold]
    fn assign_set_key(&self) -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let new = NEXT.fetch_add(1, Ordering::Relaxed).max(1);
        let earlier = self.0.set_key.compare_exchange(0, new, Ordering::Relaxed, Ordering::Relaxed);
        earlier.err().unwrap_or(new)
    }

    #[inline]
    pub(crate) fn is_committed(&self) -> bool {
        matches!(self.0.backing, Backing::Committed { .. } | Backing::Foreign(_))
    }

    /// The backend device.
    #[inline]
    pub(crate) fn vk(&self) -> &Arc<douze_vk::Device> {
        self.0.vk()
    }

    /// The allocation that holds it, and its offset in that.
    #[inline]
    pub(crate) fn memory(&self) -> Option<(&Allocation, u64)> {
        match &self.0.backing {
            Backing::Committed { memory, .. } => Some((memory, 0)),
            Backing::Placed { heap, offset } => Some((&heap.0.memory, *offset)),
            Backing::Reserved(_) | Backing::Foreign(_) => None,
        }
    }

    /// Its image, unless it is a buffer.
    #[inline]
    pub(crate) fn texture(&self) -> Result<&Texture, UsageError> {
        self.0.texture.as_deref().ok_or(UsageError::NotATexture)
    }

    /// Where `size` bytes at `offset` are, if it is a buffer that has them.
    #[inline]
    pub(crate) fn buffer_range(&self, offset: u64, size: u64) -> Result<BufferRange, UsageError> {
        let ResourceDesc { dimension, width: buffer_size, .. } = *self.0.desc;
        if !self.0.desc.is_buffer() {
            return Err(UsageError::NotABuffer { dimension });
        }
        if offset.saturating_add(size) > buffer_size {
            return Err(UsageError::OutOfBounds { offset, size, buffer_size });
        }
        Ok(BufferRange { offset: self.0.bytes.offset + offset, ..self.0.bytes })
    }

    #[inline]
    pub(crate) fn extras(&self) -> &Extras {
        self.0.extras.get_or_init(Box::default)
    }

    /// Its place in the debug layer, if that is on.
    #[inline]
    pub(crate) fn debug(&self) -> Option<&Registration> {
        self.0.extras.get()?.debug.get()
    }

    fn own_buffer(&self) -> Option<&Owned<vk::Buffer>> {
        self.0.extras.get()?.own_buffer.as_ref()
    }
}

impl PartialEq for Resource {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Resource {}

impl std::hash::Hash for Resource {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl std::fmt::Debug for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Resource").field("name", &self.name()).field("desc", &*self.0.desc).finish()
    }
}
