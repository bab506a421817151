//! Resources in memory that other processes can reach.
//!
//! A device cannot see which state another has left a texture in, so a shared texture is in the
//! layout `GENERAL` for life, and is never taken out of `UNDEFINED` once others may have written it.

use ash::vk;
use douze_map::{Binding, Features, LayoutRule};
use douze_types::{HeapFlags, HeapProperties, ResourceDesc, check_placement};
use douze_vk::{Allocation, Contents, Request, Sharing};

use super::create::fit;
use super::{Backing, Draft, Resource, ResourceOptions, Texture};
use crate::device::{DeviceShared, ImageMemoryInfo};
use crate::{Heap, Result, SharingError, UsageError};

impl DeviceShared {
    pub(crate) fn require_sharing(&self) -> Result<(), UsageError> {
        let unsupported = UsageError::Unsupported { feature: "VK_KHR_external_memory_fd" };
        self.has(Features::EXTERNAL_MEMORY).then_some(()).ok_or(unsupported)
    }

    /// Memory of its own for `request`, which the CPU cannot see (HEAP-9).
    pub(super) fn allocate_shared(&self, request: Request, sharing: Sharing) -> Result<Allocation> {
        self.require_sharing()?;
        let zeroed = request.zeroed && matches!(sharing, Sharing::Export);
        // SAFETY: the feature is there. An import comes from a handle whose identity has been
        // checked, and the request follows from the description in that handle.
        Ok(unsafe { self.memory.allocate_shared(&Request { zeroed, ..request }, sharing) }?)
    }

    /// Creates or opens a committed resource with the heap flag `SHARED`.
    #[cold]
    #[track_caller]
    pub(crate) fn create_shared(
        &self,
        properties: &HeapProperties,
        flags: HeapFlags,
        given: &ResourceDesc,
        options: &ResourceOptions<'_>,
        sharing: Sharing,
    ) -> Result<Resource> {
        let given = &*self.without_own_alignment(given, options.castable_formats);
        let desc = given.check_castable(options.castable_formats, &self.profile)?;
        let mut draft = Draft::committed(self, properties, flags, given, &desc, options)?;
        let request = Request {
            size: desc.width,
            alignment: 1,
            type_bits: self.memory.buffer_type_bits(),
            kind: self.memory_kind(properties),
            contents: Contents::Buffer,
            zeroed: !flags.contains(HeapFlags::CREATE_NOT_ZEROED),
            dedicated_to: vk::Image::null(),
        };
        let (memory, storage) = if desc.is_buffer() {
            let memory = self.allocate_shared(request, sharing)?;
            let storage = draft.locate(&memory, 0)?;
            (memory, storage)
        } else {
            let mut texture = draft.create_shared_texture()?;
            (draft.give_shared_memory(&mut texture, request, sharing)?, texture.into())
        };
        let is_cross_adapter = flags.contains(HeapFlags::SHARED_CROSS_ADAPTER);
        let flags = if is_cross_adapter { flags } else { flags | desc.category().only_flags() };
        Ok(draft.finish(|| Backing::Committed { memory, properties: *properties, flags }, storage))
    }
}

impl Draft<'_> {
    fn create_shared_texture(&mut self) -> Result<Box<Texture>> {
        self.image.is_shared = true;
        self.layouts = LayoutRule::new(self.shared.policy, self.desc, true, self.image.preserve);
        let is_dedicated = self.image.binding == Binding::Committed;
        self.shared.require_sharing()?;
        if !self.shared.vk.shares_image(&self.plan()?, is_dedicated)? {
            return Err(SharingError::UnsupportedTexture { format: self.desc.format }.into());
        }
        self.create_texture()
    }

    /// Binds `texture` to memory that is dedicated to it, of the kind in `request`.
    fn give_shared_memory(
        &self,
        texture: &mut Texture,
        request: Request,
        sharing: Sharing,
    ) -> Result<Allocation> {
        let (shared, image) = (self.shared, texture.image.raw());
        let needs = shared.vk.exact_image_requirements(&texture.image);
        let info = ImageMemoryInfo::new(self.desc, needs).info;
        texture.alignment = self.desc.reported(info.committed()).alignment;
        let is_new = matches!(sharing, Sharing::Export);
        let for_image = Request {
            size: needs.size,
            type_bits: needs.type_bits,
            contents: Contents::Image,
            dedicated_to: image,
            ..request
        };
        let mut memory = shared.allocate_shared(for_image, sharing)?;
        // SAFETY: the image is new, and the memory is dedicated to it.
        unsafe { memory.bind_image(&texture.image, 0) }?;
        if is_new {
            // SAFETY: the image is bound there, and a resource drops its backing first.
            unsafe { shared.memory.start_image(&mut memory, self.start(texture, request.zeroed)) }?;
        } else {
            // SAFETY: the image has just been bound.
            unsafe { shared.memory.acquire_image(image, &texture.plan) }?;
        }
        Ok(memory)
    }

    /// Places a texture in a shared heap, where another process may already have filled it.
    #[cold]
    #[track_caller]
    pub(super) fn place_shared_texture(
        mut self,
        heap: &Heap,
        offset: u64,
        given: &ResourceDesc,
    ) -> Result<Resource> {
        let (shared, memory) = (self.shared, &heap.0.memory);
        let info = shared.placed_memory_info(given, self.image.castable_formats)?.info;
        check_placement(&heap.0.desc, offset, self.desc, info)?;
        let mut texture = self.create_shared_texture()?;
        (self.span, texture.alignment) = (info.size_in_bytes, self.desc.reported(info).alignment);
        let start = fit(memory, offset, info, shared.vk.image_requirements(&texture.image))
            .ok_or(SharingError::UnsupportedTexture { format: self.desc.format })?;
        // SAFETY: the image is new, and `fit` has checked its requirements there.
        unsafe { memory.bind_image(&texture.image, start) }?;
        // SAFETY: the image has just been bound.
        unsafe { shared.memory.acquire_image(texture.image.raw(), &texture.plan) }?;
        Ok(self.finish(|| Backing::Placed { heap: heap.clone(), offset }, texture.into()))
    }
}
