//! The batch that zeroes new memory and gives new images their first layout.
//!
//! It runs ahead of the next submission on any queue. "At first use" would not do, because a
//! bindless use cannot be seen.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use arrayvec::ArrayVec;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};
use douze_map::{Dependency, Scope};
use rustc_hash::FxHashSet;
use slab::Slab;

use super::arena::ARENAS;
use super::{Allocation, BufferRange, Memory, MemoryKind};
use crate::{Device, OneShots, QueueKind, Result, SyncPoint};

/// Sixteen rows of the widest block-compressed texture.
const ZEROS_SIZE: u64 = 1 << 20;
const TRANSFER: Scope = Scope::new(
    Stage::ALL_TRANSFER,
    Access::from_raw(Access::TRANSFER_READ.as_raw() | Access::TRANSFER_WRITE.as_raw()),
);

/// How a new image becomes zeros.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zeroing {
    /// It need not.
    None,
    /// By a clear.
    Clear,
    /// By copies, since a format with blocks cannot be cleared.
    Blocks {
        /// The texels in a block.
        block: vk::Extent2D,
        /// The bytes in a block.
        bytes: u32,
    },
    /// By copies to the two planes of video, which cannot be cleared either.
    Planes {
        /// The bytes in a texel of luma. One of chroma has twice as many.
        bytes: u32,
    },
}

/// What a new image needs before its first use.
#[derive(Debug, Clone, Copy)]
pub struct ImageStart {
    /// The image.
    pub image: vk::Image,
    /// All of it.
    pub range: vk::ImageSubresourceRange,
    /// The size of mip 0.
    pub extent: vk::Extent3D,
    /// How it becomes zeros.
    pub zeroing: Zeroing,
    /// Its first layout. The stencil aspect gets the second.
    pub layouts: [ImageLayout; 2],
}

/// Bytes that are to become zeros: their buffer, offset and number.
pub(super) type Fill = (vk::Buffer, u64, u64);

/// What waits in one arena for the next batch. Fills are many and small, so they lie apart.
#[derive(Default)]
pub(super) struct Waiting {
    fills: Slab<Fill>,
    images: Slab<ImageStart>,
    /// How many batches have emptied it.
    batches: u64,
}

/// Finds an entry among the pending initialisations. It expires when their batch is submitted.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(super) struct InitTicket {
    batches: u64,
    index: u32,
    is_image: bool,
}

impl InitTicket {
    pub const NONE: Self = Self { batches: u64::MAX, index: 0, is_image: false };
}

impl Waiting {
    #[inline]
    pub fn add_fill(&mut self, fill: Fill) -> InitTicket {
        InitTicket { batches: self.batches, index: self.fills.insert(fill) as u32, is_image: false }
    }

    #[inline]
    pub fn add_image(&mut self, start: ImageStart) -> InitTicket {
        InitTicket {
            batches: self.batches,
            index: self.images.insert(start) as u32,
            is_image: true,
        }
    }

    #[inline]
    pub fn remove(&mut self, InitTicket { batches, index, is_image }: InitTicket) {
        match is_image {
            _ if batches != self.batches => {}
            true => _ = self.images.try_remove(index as usize),
            false => _ = self.fills.try_remove(index as usize),
        }
    }

    fn is_empty(&self) -> bool {
        self.fills.is_empty() && self.images.is_empty()
    }

    fn clear(&mut self) {
        *self = Self { batches: self.batches + 1, ..Self::default() };
    }
}

pub(super) struct Initializer {
    batches: OneShots,
    /// The end of the latest batch.
    end: SyncPoint,
    /// Whether a batch has filled the zeros. They do not wait in an arena, since a batch could then
    /// take an image from one arena and miss its zeros in another.
    has_zeros: bool,
}

impl Initializer {
    pub fn new(device: &Arc<Device>) -> Self {
        Self {
            batches: OneShots::new(device, QueueKind::Direct),
            end: SyncPoint::START,
            has_zeros: false,
        }
    }
}

impl Memory {
    /// Puts the image that is bound to `allocation` into the next batch.
    ///
    /// # Safety
    ///
    /// `start` describes that image, which can be a transfer's destination and is dropped after
    /// `allocation`.
    #[inline]
    pub unsafe fn start_image(&self, allocation: &mut Allocation, start: ImageStart) -> Result<()> {
        if matches!(start.zeroing, Zeroing::Blocks { .. } | Zeroing::Planes { .. })
            && self.zeros.get().is_none()
        {
            let zeros = self.allocate_buffer(ZEROS_SIZE, MemoryKind::Video, false)?;
            self.zeros.get_or_init(|| zeros);
        }
        // SAFETY: the caller's contract.
        unsafe { allocation.schedule(start) };
        Ok(())
    }

    /// Submits a batch for everything created since the last. Returns the point that any work
    /// which may use those objects must come after. After a failure they are still waiting.
    pub fn initialize(&self) -> Result<SyncPoint> {
        // SAFETY: no image is left out.
        unsafe { self.initialize_except(&FxHashSet::default()) }
    }

    /// Like [`initialize`](Self::initialize), but gives the `overwritten` images only their layouts.
    ///
    /// # Safety
    ///
    /// The caller's next submission writes every texel of those before any can be read.
    pub unsafe fn initialize_except(
        &self,
        overwritten: &FxHashSet<vk::Image>,
    ) -> Result<SyncPoint> {
        let mut initializer = self.initializer.lock();
        // Whatever the caller's work can use was created before this call, so the flags show it.
        let flagged = self.arenas.iter().filter(|arena| arena.has_waiting.load(Ordering::Relaxed));
        let mut arenas = ArrayVec::<_, ARENAS>::new();
        for arena in flagged {
            let state = arena.state.lock();
            match state.pending.is_empty() {
                true => arena.has_waiting.store(false, Ordering::Relaxed),
                false => arenas.push(state),
            }
        }
        if !arenas.is_empty() {
            let fills = arenas.iter().flat_map(|arena| &arena.pending.fills).map(|(_, fill)| *fill);
            let images = arenas.iter().flat_map(|arena| &arena.pending.images).map(|(_, it)| it);
            let zeros = self.zeros.get().map(Allocation::buffer);
            let unfilled = zeros.filter(|_| !initializer.has_zeros);
            let fill = unfilled.map(|range| (range.buffer, range.offset, ZEROS_SIZE));
            let (raw, zeros) = (self.device.raw(), zeros.unwrap_or_default());
            let (fills, images) = (fills.chain(fill).collect(), Vec::from_iter(images));
            let record =
                |buffer| InitBatch { raw, buffer, zeros, overwritten }.record(fills, &images);
            // SAFETY: a drop first takes its object out of its arena, and those are locked.
            initializer.end = unsafe { initializer.batches.submit(SyncPoint::START, record) }?;
            initializer.has_zeros |= fill.is_some();
            arenas.iter_mut().for_each(|arena| arena.pending.clear());
        }
        Ok(initializer.end)
    }

    /// Submits `commands` to the graphics queue, ahead of all later work on any queue.
    ///
    /// # Safety
    ///
    /// The commands are valid, and what they use is alive during the call.
    pub unsafe fn submit_ahead(&self, commands: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let mut initializer = self.initializer.lock();
        // SAFETY: the caller's contract.
        initializer.end = unsafe { initializer.batches.submit(SyncPoint::START, commands) }?;
        Ok(())
    }
}

/// An open command buffer of the graphics family, in which only live objects are named.
struct InitBatch<'a> {
    raw: &'a ash::Device,
    buffer: vk::CommandBuffer,
    zeros: BufferRange,
    overwritten: &'a FxHashSet<vk::Image>,
}

impl InitBatch<'_> {
    fn record(&self, fills: Vec<Fill>, images: &[&ImageStart]) {
        self.fill(fills);
        if images.is_empty() {
            return;
        }
        // This barrier also shows the filled buffer of zeros to the copies.
        self.barrier(
            TRANSFER,
            images.iter().map(|start| {
                transition(
                    start,
                    start.range.aspect_mask,
                    ImageLayout::UNDEFINED,
                    ImageLayout::GENERAL,
                )
            }),
        );
        let unwritten = images.iter().filter(|start| !self.overwritten.contains(&start.image));
        unwritten.for_each(|start| self.zero(start));
        let stencil = vk::ImageAspectFlags::STENCIL;
        let planes = images.iter().flat_map(|start| {
            let aspects = [start.range.aspect_mask & !stencil, start.range.aspect_mask & stencil];
            let planes = aspects.into_iter().zip(start.layouts);
            let moved =
                planes.filter(|plane| !plane.0.is_empty() && plane.1 != ImageLayout::GENERAL);
            moved.map(|(aspect, layout)| transition(start, aspect, ImageLayout::GENERAL, layout))
        });
        self.barrier(Scope::ALL, planes);
    }

    /// Fills each range, and neighbours with one command.
    fn fill(&self, mut fills: Vec<Fill>) {
        fills.sort_unstable();
        fills.dedup_by(|next, kept| {
            let touches = next.0 == kept.0 && next.1 == kept.1 + kept.2;
            kept.2 += if touches { next.2 } else { 0 };
            touches
        });
        for (buffer, offset, size) in fills {
            // SAFETY: the range is within its allocation, and both ends are multiples of four.
            unsafe { self.raw.cmd_fill_buffer(self.buffer, buffer, offset, size, 0) };
        }
    }

    fn barrier(
        &self,
        destination: Scope,
        images: impl Iterator<Item = vk::ImageMemoryBarrier2<'static>>,
    ) {
        let memory = [Dependency { source: TRANSFER.writes(), destination }.memory_barrier()];
        let scoped = |barrier: vk::ImageMemoryBarrier2<'static>| {
            barrier
                .src_stage_mask(TRANSFER.stages)
                .src_access_mask(Access::TRANSFER_WRITE)
                .dst_stage_mask(destination.stages)
                .dst_access_mask(destination.access)
        };
        let images: Vec<_> = images.map(scoped).collect();
        let info =
            vk::DependencyInfo::default().memory_barriers(&memory).image_memory_barriers(&images);
        // SAFETY: each image is bound, and no subresource is named twice.
        unsafe { self.raw.cmd_pipeline_barrier2(self.buffer, &info) };
    }

    fn zero(&self, start: &ImageStart) {
        let (raw, image, layout, all) =
            (self.raw, start.image, ImageLayout::GENERAL, &[start.range]);
        match start.zeroing {
            Zeroing::None => {}
            // SAFETY: the image is in GENERAL, and is a colour image without blocks.
            Zeroing::Clear if start.range.aspect_mask == vk::ImageAspectFlags::COLOR => unsafe {
                raw.cmd_clear_color_image(self.buffer, image, layout, &Default::default(), all)
            },
            // SAFETY: the image is in GENERAL, and is a depth image.
            Zeroing::Clear => unsafe {
                raw.cmd_clear_depth_stencil_image(
                    self.buffer,
                    image,
                    layout,
                    &Default::default(),
                    all,
                )
            },
            Zeroing::Planes { bytes } => {
                let block = vk::Extent2D { width: 1, height: 1 };
                let planes = [vk::ImageAspectFlags::PLANE_0, vk::ImageAspectFlags::PLANE_1];
                for (plane, aspect_mask) in (0..).zip(planes) {
                    let mut part = *start;
                    part.range.aspect_mask = aspect_mask;
                    part.extent.width >>= plane;
                    part.extent.height >>= plane;
                    part.zeroing = Zeroing::Blocks { block, bytes: bytes << plane };
                    self.zero(&part);
                }
            }
            Zeroing::Blocks { block, bytes } => {
                let regions = self.zero_regions(start, block, bytes);
                // SAFETY: each region is whole blocks or ends at the edge, and fits the zeros.
                unsafe {
                    raw.cmd_copy_buffer_to_image(
                        self.buffer,
                        self.zeros.buffer,
                        image,
                        layout,
                        &regions,
                    )
                };
            }
        }
    }

    /// Covers the image with bands of rows, each small enough to come from the zeros at once.
    fn zero_regions(
        &self,
        start: &ImageStart,
        block: vk::Extent2D,
        bytes: u32,
    ) -> Vec<vk::BufferImageCopy> {
        let mut regions = Vec::new();
        for mip in 0..start.range.level_count {
            let vk::Extent3D { width, height, depth } = start.extent;
            let [width, height, depth] = [width, height, depth].map(|size| (size >> mip).max(1));
            let row_bytes = width.div_ceil(block.width) * bytes;
            let band = ZEROS_SIZE as u32 / row_bytes * block.height;
            let slices = (0..start.range.layer_count).flat_map(|l| (0..depth).map(move |z| (l, z)));
            for (layer, z) in slices {
                regions.extend((0..height).step_by(band as usize).map(|y| vk::BufferImageCopy {
                    buffer_offset: self.zeros.offset,
                    image_subresource: vk::ImageSubresourceLayers {
                        aspect_mask: start.range.aspect_mask,
                        mip_level: mip,
                        base_array_layer: layer,
                        layer_count: 1,
                    },
                    image_offset: vk::Offset3D { x: 0, y: y as i32, z: z as i32 },
                    image_extent: vk::Extent3D { width, height: band.min(height - y), depth: 1 },
                    ..Default::default()
                }));
            }
        }
        regions
    }
}

fn transition(
    start: &ImageStart,
    aspect_mask: vk::ImageAspectFlags,
    old: ImageLayout,
    new: ImageLayout,
) -> vk::ImageMemoryBarrier2<'static> {
    let range = vk::ImageSubresourceRange { aspect_mask, ..start.range };
    Dependency::default().image_barrier(start.image, range, old, new)
}
