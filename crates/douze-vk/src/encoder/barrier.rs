//! Barriers wait here until the next command, and then go out as one Vulkan barrier.
//!
//! All of them share one pair of scopes, the union of theirs. That is what lets A to B and B to C
//! share a call, although Vulkan does not order the barriers within one.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};
use douze_map::{Dependency, Scope};
use douze_types::SubresourceRange;

use super::{CommandEncoder, ImagePart, ImageRef};

/// A transfer command's reads and writes.
pub(crate) const TRANSFER: Scope =
    Scope::new(Stage::ALL_TRANSFER, either(Access::TRANSFER_READ, Access::TRANSFER_WRITE));

/// A meta compute shader's reads and writes.
pub(crate) const COMPUTE: Scope =
    Scope::new(Stage::COMPUTE_SHADER, either(Access::SHADER_READ, Access::SHADER_WRITE));

const fn either(a: Access, b: Access) -> Access {
    Access::from_raw(a.as_raw() | b.as_raw())
}

/// Finding a subresource that changes layout twice takes a scan, so batches stay short.
const MAX_LAYOUT_CHANGES: usize = 64;

/// One `vkCmdPipelineBarrier2` that a list recorded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EmittedBarrier {
    /// Its stages and accesses, which cover all memory.
    pub dependency: Dependency,
    /// The layouts that it changes.
    pub layout_changes: Vec<EmittedLayoutChange>,
}

/// One image barrier of an [`EmittedBarrier`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EmittedLayoutChange {
    /// The image.
    pub image: vk::Image,
    /// The subresources.
    pub range: SubresourceRange,
    /// The layout before.
    pub old: vk::ImageLayout,
    /// The layout after.
    pub new: vk::ImageLayout,
}

#[derive(Default)]
pub(super) struct BarrierBatch {
    is_pending: bool,
    dependency: Dependency,
    changes: Vec<EmittedLayoutChange>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
    trace: Option<Vec<EmittedBarrier>>,
}

impl BarrierBatch {
    /// Forgets the barriers of the last recording.
    pub fn restart(&mut self) {
        self.clear();
        self.trace.iter_mut().for_each(Vec::clear);
    }

    #[inline]
    pub fn is_pending(&self) -> bool {
        self.is_pending
    }

    /// Whether a transfer must come after the pending barriers.
    #[inline]
    pub fn precedes_transfers(&self) -> bool {
        self.dependency.destination.stages.intersects(Stage::ALL_TRANSFER | Stage::ALL_COMMANDS)
    }

    #[inline]
    pub fn add(&mut self, dependency: Dependency) {
        self.is_pending = true;
        self.dependency.source |= dependency.source;
        self.dependency.destination |= dependency.destination;
    }

    fn has_room_for(&self, part: &ImagePart) -> bool {
        let overlaps = |other: &EmittedLayoutChange| {
            other.image == part.image && other.range.overlaps(&part.range)
        };
        self.changes.len() < MAX_LAYOUT_CHANGES && !self.changes.iter().any(overlaps)
    }

    fn clear(&mut self) {
        (self.is_pending, self.dependency) = Default::default();
        self.changes.clear();
        self.images.clear();
    }

    /// # Safety
    ///
    /// `buffer` is open and outside a render pass, and the batch is valid for it.
    unsafe fn emit(&mut self, device: &ash::Device, buffer: vk::CommandBuffer) {
        let dependency @ Dependency { source, destination } = self.dependency;
        // A read among the source accesses asks nothing of a driver. Older validation layers need
        // one to link a layout change to the earlier barrier that made the last write visible.
        let source_access = source.access | Access::MEMORY_READ;
        for image in &mut self.images {
            (image.src_stage_mask, image.src_access_mask) = (source.stages, source_access);
            (image.dst_stage_mask, image.dst_access_mask) =
                (destination.stages, destination.access);
        }
        let memory = [dependency.memory_barrier()];
        let info = vk::DependencyInfo::default()
            .memory_barriers(&memory)
            .image_memory_barriers(&self.images);
        // SAFETY: the caller's contract, and `has_room_for` keeps a subresource from being named twice.
        unsafe { device.cmd_pipeline_barrier2(buffer, &info) };
        if let Some(trace) = &mut self.trace {
            trace.push(EmittedBarrier { dependency, layout_changes: self.changes.clone() });
        }
        self.clear();
    }
}

impl CommandEncoder {
    /// Adds a barrier for all memory.
    #[inline]
    pub fn barrier(&mut self, dependency: Dependency) {
        self.flush_clears();
        self.barriers.add(dependency);
    }

    /// Adds a barrier that concerns one image, or a buffer if `image` is null. It may overtake the
    /// pending clears of other images, which keeps them for the next pass.
    #[inline]
    pub fn resource_barrier(&mut self, image: vk::Image, dependency: Dependency) {
        if self.clears.iter().any(|clear| clear.write.image == image) {
            self.flush_clears();
        }
        self.barriers.add(dependency);
    }

    /// Adds a barrier that takes each plane of `range` between the two layouts that `of_plane`
    /// gives for it. It may overtake the pending clears of other subresources.
    ///
    /// # Safety
    ///
    /// The image is held, has `range`, and may have those layouts.
    pub unsafe fn image_barrier(
        &mut self,
        image: ImageRef<'_>,
        range: SubresourceRange,
        of_plane: impl Fn(u32) -> [ImageLayout; 2],
        dependency: Dependency,
    ) {
        self.flush_clears_of(image.raw, &range);
        let of_first = of_plane(range.first_plane);
        // The planes of a discard change together, which no separate layouts are needed for.
        if of_first[0] == ImageLayout::UNDEFINED
            && range.planes().all(|it| of_plane(it) == of_first)
        {
            self.change_layout(image.part(range), of_first);
        } else {
            for first_plane in range.planes() {
                let plane = SubresourceRange { first_plane, plane_count: 1, ..range };
                self.change_layout(image.part(plane), of_plane(first_plane));
            }
        }
        self.barriers.add(dependency);
    }

    /// Changes a layout within the scopes that are added next. Add them afterwards, because this
    /// may first record the barriers so far.
    fn change_layout(&mut self, part: ImagePart, [old, new]: [ImageLayout; 2]) {
        if old == new {
            return;
        }
        if !self.barriers.has_room_for(&part) {
            // The flushed transition must finish before this one, whatever state lies between.
            self.barriers.add(Dependency { source: Scope::NONE, destination: Scope::ALL });
            self.end_pass_and_copies();
            self.flush_barriers();
            self.barriers.add(Dependency { source: Scope::ALL.writes(), destination: Scope::NONE });
        }
        let ImagePart { image, range, raw_range } = part;
        self.barriers.changes.push(EmittedLayoutChange { image, range, old, new });
        self.barriers.images.push(Dependency::FULL.image_barrier(image, raw_range, old, new));
    }

    /// Orders the next step of an emulated command after the last one.
    pub(crate) fn then(&mut self, earlier: Scope, later: Scope) {
        self.barrier(Dependency { source: earlier.writes(), destination: later });
    }

    /// Records `call` between full barriers, with each of `parts` moved from its layout to GENERAL.
    /// Only `LayoutPolicy::PerState` has transfer layouts, which no shader can use.
    ///
    /// # Safety
    ///
    /// The images are held, and in those layouts.
    pub(crate) unsafe fn in_general<T>(
        &mut self,
        parts: &[(ImagePart, ImageLayout)],
        call: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.flush_clears();
        for &(part, layout) in parts {
            self.change_layout(part, [layout, ImageLayout::GENERAL]);
        }
        self.barriers.add(Dependency::FULL);
        let result = call(self);
        for &(part, layout) in parts {
            self.change_layout(part, [ImageLayout::GENERAL, layout]);
        }
        self.barriers.add(Dependency::FULL);
        result
    }

    /// Keeps the barriers of this and every later recording for
    /// [`emitted_barriers`](Self::emitted_barriers).
    pub fn trace_barriers(&mut self) {
        self.barriers.trace.get_or_insert_default();
    }

    /// The barriers of the latest recording, if they are [traced](Self::trace_barriers).
    pub fn emitted_barriers(&self) -> &[EmittedBarrier] {
        self.barriers.trace.as_deref().unwrap_or_default()
    }

    /// No pass is open.
    #[inline]
    pub(super) fn flush_barriers(&mut self) {
        if self.barriers.is_pending {
            // SAFETY: the buffer is open, the scopes are of its family, and the images are held.
            unsafe { self.barriers.emit(self.device.raw(), self.buffer) };
        }
    }
}
