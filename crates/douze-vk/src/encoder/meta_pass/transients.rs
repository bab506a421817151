//! The objects that one recording makes for its meta passes and classic descriptor sets.
//!
//! A list may repeat an emulated command tens of thousands of times, and some drivers allow only so
//! many descriptor sets, pushed ones included. So equal views and equal sets are made once.

use std::sync::Arc;

use arrayvec::ArrayVec;
use ash::vk;
use douze_map::ImageViewPlan;
use rustc_hash::FxHashMap;

use super::{Binding, MAX_BINDINGS};
use crate::descriptor::SetArena;
use crate::generated::PreprocessArena;
use crate::{
    Allocation, BufferRange, DescriptorWrites, Device, Memory, MemoryKind, Owned, Result, SetLayout,
};

const MIN_SCRATCH_SIZE: u64 = 64 << 10;

type SetKey = (vk::DescriptorSetLayout, ArrayVec<Binding, MAX_BINDINGS>);

/// Memory, views and descriptor sets that must live as long as the commands that name them can be
/// submitted. It holds nothing until a pass needs something.
#[derive(Default)]
pub struct Transients {
    /// In order of size. Only the last is handed out.
    scratch: Vec<Allocation>,
    buffers: Vec<Allocation>,
    image_views: FxHashMap<(vk::Image, ImageViewPlan), Owned<vk::ImageView>>,
    sets: FxHashMap<SetKey, vk::DescriptorSet>,
    pub(crate) arena: SetArena,
    pub(crate) preprocess: PreprocessArena,
    /// Where the counters of captures are clamped. A draw's arguments may be in scratch memory then.
    pub(crate) counter_room: Option<BufferRange>,
}

impl Transients {
    /// At least `size` bytes of video memory. Each call may give the same bytes.
    pub(super) fn scratch(&mut self, memory: &Memory, size: u64) -> Result<&Allocation> {
        let held = self.scratch.last().map(Allocation::size);
        if held.is_none_or(|held| held < size) {
            // Doubling keeps the outgrown buffers smaller, together, than the last.
            let size = size.max(held.map_or(MIN_SCRATCH_SIZE, |held| 2 * held));
            self.scratch.push(memory.allocate_buffer(size, MemoryKind::Video, false)?);
        }
        Ok(&self.scratch[self.scratch.len() - 1])
    }

    /// Whether [`scratch`](Self::scratch) has given any memory yet.
    pub(super) fn has_scratch(&self) -> bool {
        !self.scratch.is_empty()
    }

    /// `size` fresh bytes of video memory.
    pub(super) fn buffer(&mut self, memory: &Memory, size: u64) -> Result<BufferRange> {
        let allocation = memory.allocate_buffer(size, MemoryKind::Video, false)?;
        let start = allocation.buffer();
        self.buffers.push(allocation);
        Ok(start)
    }

    /// # Safety
    ///
    /// `plan` is a valid view of `image`, which is `device`'s and lives as long as this is used.
    pub(super) unsafe fn image_view(
        &mut self,
        device: &Arc<Device>,
        image: vk::Image,
        plan: &ImageViewPlan,
    ) -> Result<vk::ImageView> {
        if let Some(view) = self.image_views.get(&(image, *plan)) {
            return Ok(view.raw());
        }
        // SAFETY: the caller's contract.
        let view = unsafe { device.create_image_view(image, plan) }?;
        Ok(self.image_views.entry((image, *plan)).or_insert(view).raw())
    }

    /// A set that holds `bindings`.
    ///
    /// # Safety
    ///
    /// `layout` declares `bindings`, which are valid descriptors of objects that
    /// live as long as this is used. Every call has the same device.
    pub(super) unsafe fn descriptor_set(
        &mut self,
        layout: &SetLayout,
        bindings: &[Binding],
    ) -> Result<vk::DescriptorSet> {
        let key = (layout.raw(), bindings.iter().copied().collect());
        if let Some(&set) = self.sets.get(&key) {
            return Ok(set);
        }
        let mut writes = DescriptorWrites::default();
        for (binding, number) in bindings.iter().zip(0..) {
            writes.add(number, 0, binding.descriptor_type(), binding.info());
        }
        // SAFETY: the caller's contract.
        let set = unsafe { self.arena.allocate(layout, &writes) }?;
        self.sets.insert(key, set);
        Ok(set)
    }
}
