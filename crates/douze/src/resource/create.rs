//! Creates committed and placed resources.
//!
//! Every kind of resource starts as a [`Draft`], which has passed the checks of its description and
//! its initial state. Only then do the kinds differ, in where their memory comes from.
//!
//! A buffer is usually a range of the one Vulkan buffer that spans its block of memory, so creating
//! it makes no Vulkan call. A texture needs an image. The caller places that by the size and
//! alignment that allocation info gave, so the image is fitted into that room, and gets memory of
//! its own if the heap's does not suit it.

use std::sync::{Arc, OnceLock};

use ash::vk;
use douze_map::{Binding, Features, ImageOptions, ImagePlan, LayoutRule, plan_image};
use douze_types::{
    AllocationInfo, BarrierLayout, CheckedDesc, FormatKind, HeapFlags, HeapProperties,
    ResourceDesc, StateRules, check_committed, check_placement,
};
use douze_vk::{
    Allocation, BufferRange, Contents, ImageRequirements, ImageStart, MemoryKind, Owned, Request,
    Sharing, Zeroing,
};
use parking_lot::Mutex;

use super::{Backing, Extras, FirstUse, Resource, ResourceInner, ResourceOptions, Texture};
use crate::device::{DeviceShared, ImageMemoryInfo};
use crate::{Device, Heap, Result};

impl Device {
    /// Creates a resource with memory of its own, which reads as zeros unless `heap_flags` has
    /// `CREATE_NOT_ZEROED`.
    ///
    /// ```
    /// use douze::{Device, Format, HeapFlags, HeapType, ResourceDesc, ResourceStates};
    ///
    /// let device = Device::new()?;
    /// let desc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 256, 256).with_mips(0);
    /// let state = ResourceStates::COPY_DEST;
    /// let texture = device.create_committed_resource(HeapType::Default, HeapFlags::NONE, &desc, state)?;
    /// assert_eq!(texture.get_desc().mip_levels, 9);
    /// # Ok::<(), douze::Error>(())
    /// ```
    #[doc(alias = "CreateCommittedResource", alias = "CreateCommittedResource3")]
    #[inline]
    #[track_caller]
    pub fn create_committed_resource<'a>(
        &self,
        heap: impl Into<HeapProperties>,
        heap_flags: HeapFlags,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<Resource> {
        self.shared().create_committed(&heap.into(), heap_flags, desc, &options.into())
    }

    /// The usual [committed resource](Self::create_committed_resource): in a DEFAULT heap, and zeroed.
    #[inline]
    #[track_caller]
    pub fn create_resource<'a>(
        &self,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<Resource> {
        self.create_committed_resource(
            douze_types::HeapType::Default,
            HeapFlags::NONE,
            desc,
            options,
        )
    }

    /// Checks the arguments of [`create_committed_resource`](Self::create_committed_resource), and
    /// allocates nothing.
    pub fn check_committed_resource<'a>(
        &self,
        heap: impl Into<HeapProperties>,
        heap_flags: HeapFlags,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<()> {
        let (shared, options) = (self.shared(), options.into());
        let desc = &*shared.without_own_alignment(desc, options.castable_formats);
        let checked = desc.check_castable(options.castable_formats, &shared.profile)?;
        let draft = Draft::committed(shared, &heap.into(), heap_flags, desc, &checked, &options)?;
        if !desc.is_buffer() {
            draft.plan()?;
        }
        Ok(())
    }

    /// Creates a resource at `offset` in `heap`, and touches no memory.
    ///
    /// [`allocation_info`](Self::allocation_info) gives the size and the alignment. A render or
    /// depth target must be cleared, discarded or copied to whole before any other use.
    #[doc(alias = "CreatePlacedResource", alias = "CreatePlacedResource2")]
    #[inline]
    #[track_caller]
    pub fn create_placed_resource<'a>(
        &self,
        heap: &Heap,
        offset: u64,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<Resource> {
        self.shared().create_placed(heap, offset, desc, &options.into())
    }
}

/// The Vulkan objects of a new resource.
pub(crate) struct Storage {
    bytes: BufferRange,
    address: u64,
    texture: Option<Box<Texture>>,
    extras: OnceLock<Box<Extras>>,
}

impl Storage {
    /// A buffer that has a Vulkan buffer to itself.
    pub fn own_buffer(buffer: Owned<vk::Buffer>, address: u64) -> Self {
        let bytes = BufferRange { buffer: buffer.raw(), offset: 0 };
        let extras = Box::new(Extras { own_buffer: Some(buffer), ..Extras::default() });
        Self { bytes, address, texture: None, extras: extras.into() }
    }
}

impl From<Box<Texture>> for Storage {
    fn from(texture: Box<Texture>) -> Self {
        let (bytes, extras) = Default::default();
        Self { bytes, address: 0, texture: Some(texture), extras }
    }
}

/// A resource that has passed the checks which do not depend on how it gets its memory.
pub(crate) struct Draft<'a> {
    pub shared: &'a DeviceShared,
    pub desc: &'a CheckedDesc,
    pub rules: StateRules,
    pub layouts: LayoutRule,
    pub image: ImageOptions<'a>,
    initial_layout: Option<BarrierLayout>,
    /// The bytes of its heap that a placed resource spans.
    pub(super) span: u64,
}

impl<'a> Draft<'a> {
    #[inline]
    pub fn new(
        shared: &'a DeviceShared,
        desc: &'a CheckedDesc,
        heap: &HeapProperties,
        binding: Binding,
        options: &ResourceOptions<'a>,
    ) -> Result<Self> {
        let ResourceOptions { state, layout, castable_formats, .. } = *options;
        if let Some(clear_value) = &options.clear_value {
            clear_value.check(desc)?;
        }
        Ok(Self {
            shared,
            rules: match layout {
                Some(layout) => StateRules::with_initial_layout(desc, heap, layout)?,
                None => StateRules::new(desc, heap, state.states)?,
            },
            initial_layout: layout,
            span: 0,
            layouts: LayoutRule::new(
                shared.policy,
                desc,
                binding != Binding::Committed,
                state.preserve,
            ),
            image: ImageOptions {
                binding,
                preserve: state.preserve,
                castable_formats,
                is_shared: false,
            },
            desc,
        })
    }

    #[inline]
    pub(super) fn committed(
        shared: &'a DeviceShared,
        heap: &HeapProperties,
        flags: HeapFlags,
        given: &ResourceDesc,
        desc: &'a CheckedDesc,
        options: &ResourceOptions<'a>,
    ) -> Result<Self> {
        check_committed(given, desc, heap, flags, &shared.profile)?;
        Self::new(shared, desc, heap, Binding::Committed, options)
    }

    /// The image, with no memory yet.
    pub fn create_texture(&self) -> Result<Box<Texture>> {
        let plan = self.plan()?;
        // SAFETY: the plan has just been made for this device.
        Ok(self.texture(unsafe { self.shared.vk.create_image(&plan) }?, plan))
    }

    pub fn plan(&self) -> Result<ImagePlan> {
        self.shared.supported_plan(self.desc, &self.image)
    }

    #[inline]
    pub fn texture(&self, image: Owned<vk::Image>, plan: ImagePlan) -> Box<Texture> {
        // Make every call before the struct literal, so that the compiler builds it in place.
        let castable_formats = self.image.castable_formats.into();
        let (room, alignment) = (Box::new_uninit(), self.desc.alignment);
        let (_own_memory, first_use) = (None, None);
        Box::write(
            room,
            Texture { _own_memory, image, plan, alignment, castable_formats, first_use },
        )
    }

    /// The resource, whose `backing` is built in place. `storage` is a texture, or says where a
    /// buffer is.
    #[inline]
    #[track_caller]
    pub fn finish(
        &self,
        backing: impl FnOnce() -> Backing,
        Storage { bytes, address, texture, extras }: Storage,
    ) -> Resource {
        let resource = Resource::new(Arc::new(ResourceInner {
            set_key: 0.into(),
            device_id: self.shared.id(),
            rules: self.rules,
            layouts: self.layouts,
            desc: *self.desc,
            bytes,
            address,
            backing: backing(),
            texture,
            extras,
            cpu_access: Mutex::new(()),
        }));
        if let Some(debug) = &self.shared.debug {
            resource.register(debug, self.initial_layout, self.span);
        }
        resource
    }

    /// Where a buffer at `offset` in `memory` is. That is in the memory's own Vulkan buffer if the
    /// driver can bound vertex and indexed fetches by a binding's size, and otherwise in a new one.
    #[inline]
    pub(super) fn locate(&self, memory: &Allocation, offset: u64) -> Result<Storage> {
        if self.shared.has(Features::ROBUST_BUFFER_ACCESS_2 | Features::EXTENDED_DYNAMIC_STATE) {
            let whole = memory.buffer();
            let bytes = BufferRange { offset: whole.offset + offset, ..whole };
            let address = Some(memory.address())
                .filter(|&start| start != 0)
                .map_or(0, |start| start + offset);
            return Ok(Storage { bytes, address, texture: None, extras: OnceLock::new() });
        }
        // SAFETY: the range was checked against the heap or allocated for this buffer.
        let own = unsafe { memory.own_buffer(offset, self.desc.width) }?;
        // SAFETY: the buffer has just been bound.
        let address = unsafe { self.shared.vk.buffer_address(own.raw()) };
        Ok(Storage::own_buffer(own, address))
    }

    /// Like [`create_texture`](Self::create_texture), with the image's memory requirements. Those
    /// come from the cache if the description has been seen before.
    #[inline]
    fn create_measured(&self, given: &ResourceDesc) -> Result<(Box<Texture>, ImageMemoryInfo)> {
        let (vk, mut first) = (&self.shared.vk, None);
        let memory_info = self.shared.image_memory_info(given, &self.image, || {
            let texture = first.insert(self.create_texture()?);
            Ok(ImageMemoryInfo::new(self.desc, vk.image_requirements(&texture.image)))
        })?;
        if let Some(texture) = first {
            return Ok((texture, memory_info));
        }
        let plan = plan_image(self.desc, &self.image, vk.capabilities())?;
        // SAFETY: the plan has just been made for this device, which has had one like it.
        Ok((self.texture(unsafe { vk.create_image(&plan) }?, plan), memory_info))
    }

    /// Allocates memory for `texture` alone, and binds it.
    #[inline]
    fn give_memory(
        &self,
        texture: &Texture,
        needs: ImageRequirements,
        kind: MemoryKind,
    ) -> Result<Allocation> {
        let memory = self.shared.memory.allocate(&Request {
            size: needs.size,
            alignment: needs.alignment,
            type_bits: needs.type_bits,
            // The CPU never sees optimally tiled texels, so no texture needs mappable memory.
            kind: if kind == MemoryKind::System { kind } else { MemoryKind::Video },
            contents: Contents::Image,
            zeroed: false,
            dedicated_to: if needs.prefers_dedicated {
                texture.image.raw()
            } else {
                vk::Image::null()
            },
        })?;
        // SAFETY: the image is new, and the memory was allocated to its requirements.
        unsafe { memory.bind_image(&texture.image, 0) }?;
        Ok(memory)
    }

    /// The Vulkan layout that `plane` starts in. It is never `UNDEFINED`, which could lose the zeros.
    #[inline]
    pub fn initial_layout(&self, plane: u32) -> vk::ImageLayout {
        match self.initial_layout {
            None | Some(BarrierLayout::Undefined) => {
                self.layouts.layout(self.rules.initial_state(), plane)
            }
            Some(layout) => self.layouts.enhanced_layout(layout, plane),
        }
    }

    /// What the initialisation batch does to a committed texture.
    #[inline]
    pub(super) fn start(&self, texture: &Texture, zeroed: bool) -> ImageStart {
        let format = self.desc.format;
        let block = vk::Extent2D { width: format.block_width(), height: format.block_height() };
        ImageStart {
            image: texture.image.raw(),
            range: texture.plan.full_range(),
            extent: texture.plan.extent,
            zeroing: match format.kind() {
                _ if !zeroed => Zeroing::None,
                FormatKind::BlockCompressed => {
                    Zeroing::Blocks { block, bytes: format.block_bytes() }
                }
                FormatKind::VideoPlanar => Zeroing::Planes { bytes: format.block_bytes() },
                _ => Zeroing::Clear,
            },
            layouts: [0, 1].map(|plane| self.initial_layout(plane)),
        }
    }
}

impl DeviceShared {
    #[track_caller]
    pub(crate) fn create_committed(
        &self,
        properties: &HeapProperties,
        flags: HeapFlags,
        given: &ResourceDesc,
        options: &ResourceOptions<'_>,
    ) -> Result<Resource> {
        if flags.contains(HeapFlags::SHARED) {
            return self.create_shared(properties, flags, given, options, Sharing::Export);
        }
        let given = &*self.without_own_alignment(given, options.castable_formats);
        let desc = given.check_castable(options.castable_formats, &self.profile)?;
        let draft = Draft::committed(self, properties, flags, given, &desc, options)?;
        let (kind, zeroed) =
            (self.memory_kind(properties), !flags.contains(HeapFlags::CREATE_NOT_ZEROED));
        let flags = flags | desc.category().only_flags();

        if desc.is_buffer() {
            let memory = self.memory.allocate_buffer(desc.width, kind, zeroed)?;
            let storage = draft.locate(&memory, 0)?;
            let backing = || Backing::Committed { memory, properties: *properties, flags };
            return Ok(draft.finish(backing, storage));
        }
        let (mut texture, ImageMemoryInfo { requirements, info }) = draft.create_measured(given)?;
        texture.alignment = desc.reported(info.committed()).alignment;
        let mut memory = draft.give_memory(&texture, requirements, kind)?;
        // SAFETY: the image is bound there, and a resource drops its backing first.
        unsafe { self.memory.start_image(&mut memory, draft.start(&texture, zeroed)) }?;
        let backing = || Backing::Committed { memory, properties: *properties, flags };
        Ok(draft.finish(backing, texture.into()))
    }

    #[track_caller]
    fn create_placed(
        &self,
        heap: &Heap,
        offset: u64,
        given: &ResourceDesc,
        options: &ResourceOptions<'_>,
    ) -> Result<Resource> {
        self.check_owns(heap.0.device_id, "heap")?;
        let given = &*self.without_own_alignment(given, options.castable_formats);
        let desc = given.check_castable(options.castable_formats, &self.profile)?;
        let mut draft = Draft::new(self, &desc, &heap.0.desc.properties, Binding::Placed, options)?;
        let backing = || Backing::Placed { heap: heap.clone(), offset };

        if let Some(info) = desc.buffer_allocation_info() {
            check_placement(&heap.0.desc, offset, &desc, info)?;
            draft.span = info.size_in_bytes.min(heap.0.desc.size_in_bytes - offset);
            let storage = draft.locate(&heap.0.memory, offset)?;
            return Ok(draft.finish(backing, storage));
        }
        if heap.0.memory.is_shared() {
            return draft.place_shared_texture(heap, offset, given);
        }
        let (mut texture, memory_info) = draft.create_measured(given)?;
        // Allocation info is never told the Xbox flags, and its answer is what the caller placed by.
        let info = match options.state.preserve.is_empty() {
            true => memory_info.info,
            false => self.placed_memory_info(given, options.castable_formats)?.info,
        };
        check_placement(&heap.0.desc, offset, &desc, info)?;
        (draft.span, texture.alignment) = (info.size_in_bytes, desc.reported(info).alignment);
        if let Some(start) = fit(&heap.0.memory, offset, info, memory_info.requirements) {
            // SAFETY: the image is new, and `fit` has checked its requirements there.
            unsafe { heap.0.memory.bind_image(&texture.image, start) }?;
            texture.first_use = Some(heap.0.alias_groups.first_use(offset, &texture.plan));
        } else {
            let memory =
                draft.give_memory(&texture, memory_info.requirements, MemoryKind::Video)?;
            texture._own_memory = Some(memory);
            texture.first_use = Some(FirstUse::new());
        }
        Ok(draft.finish(backing, texture.into()))
    }
}

/// Where in `heap` an image starts if it stays within the `room` at `offset`. The driver's
/// alignment counts from the start of the `VkDeviceMemory`, not from that of the heap.
pub(super) fn fit(
    heap: &Allocation,
    offset: u64,
    room: AllocationInfo,
    needs: ImageRequirements,
) -> Option<u64> {
    let start =
        ((heap.offset() + offset + needs.alignment - 1) & !(needs.alignment - 1)) - heap.offset();
    let suits = needs.type_bits & (1 << heap.memory_type()) != 0;
    (suits && start + needs.size <= offset + room.size_in_bytes).then_some(start)
}
