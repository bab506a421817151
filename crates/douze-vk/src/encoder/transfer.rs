//! Transfer commands. A run of copies between the same two objects becomes one Vulkan command.

use ash::vk;
use douze_map::{Dependency, Transfer};
use smallvec::SmallVec;

use super::{CommandEncoder, TRANSFER_WRITE};
use crate::BufferRange;

/// Enough to spread the cost of the command; validation layers compare every pair.
const MAX_REGIONS: usize = 128;

/// The Vulkan objects at one end of a transfer; those of the other kind are null.
#[derive(Clone, Copy, Default)]
pub(crate) struct Handles {
    pub buffer: vk::Buffer,
    pub image: vk::Image,
    pub layout: vk::ImageLayout,
}

impl From<vk::Buffer> for Handles {
    fn from(buffer: vk::Buffer) -> Self {
        Self { buffer, ..Self::default() }
    }
}

impl Handles {
    pub fn image(image: vk::Image, layout: vk::ImageLayout) -> Self {
        Self { image, layout, ..Self::default() }
    }
}

#[derive(Default)]
pub(super) struct PendingCopies {
    /// Set if further copies may join.
    run: Option<[usize; 2]>,
    /// The source and the destination.
    buffers: [vk::Buffer; 2],
    regions: Vec<vk::BufferCopy>,
    /// Or else the copies from one buffer to one image, such as those of its mips.
    upload: (vk::Buffer, vk::Image, vk::ImageLayout),
    texels: Vec<vk::BufferImageCopy>,
}

impl PendingCopies {
    pub fn clear(&mut self) {
        self.run = None;
        self.regions.clear();
        self.texels.clear();
    }
}

impl BufferRange {
    /// The place `bytes` further on.
    #[inline]
    #[must_use]
    pub const fn skip(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

impl CommandEncoder {
    /// Copies `size` bytes, after any earlier write to them. Neighbouring copies with the same
    /// `run`, such as the identities of their two resources, share a command.
    ///
    /// # Safety
    ///
    /// Both ranges are held and have `size` bytes, which is not 0, in different memory. Copies with
    /// the same `run` have the same two buffers, and none reads what another writes (00117).
    #[inline]
    pub unsafe fn copy_buffer(
        &mut self,
        to: BufferRange,
        from: BufferRange,
        size: u64,
        run: Option<[usize; 2]>,
    ) {
        self.order_buffer_write(to, size, TRANSFER_WRITE);
        let joins =
            run.is_some() && self.copies.run == run && self.copies.regions.len() < MAX_REGIONS;
        if !joins || self.barriers.precedes_transfers() {
            self.flush_for_transfer();
            (self.copies.run, self.copies.buffers) = (run, [from.buffer, to.buffer]);
        }
        self.copies.regions.push(vk::BufferCopy {
            src_offset: from.offset,
            dst_offset: to.offset,
            size,
        });
    }

    /// Copies from a buffer to an image, in one command with neighbouring copies between the two.
    ///
    /// # Safety
    ///
    /// Both are held, the region is valid for the current family, and its write has been announced.
    #[inline]
    pub(crate) unsafe fn upload_texels(
        &mut self,
        from: Handles,
        to: Handles,
        region: vk::BufferImageCopy,
    ) {
        let ends = (from.buffer, to.image, to.layout);
        let joins =
            (1..MAX_REGIONS).contains(&self.copies.texels.len()) && self.copies.upload == ends;
        if !joins || self.barriers.precedes_transfers() {
            self.flush_for_transfer();
            self.copies.upload = ends;
        }
        self.copies.texels.push(region);
    }

    /// Writes one word, after any earlier write to it, and if `after_all` after all earlier work.
    ///
    /// # Safety
    ///
    /// The word is held, in bounds and aligned.
    pub unsafe fn write_word(&mut self, at: BufferRange, value: u32, after_all: bool) {
        const SIZE: u64 = size_of::<u32>() as u64;
        self.order_buffer_write(at, SIZE, TRANSFER_WRITE);
        if after_all {
            self.barrier(Dependency::FULL);
        }
        // SAFETY: the caller's contract.
        unsafe { self.fill_buffer(at, SIZE, value) };
    }

    #[inline]
    pub(super) fn flush_copies(&mut self) {
        let PendingCopies {
            buffers: [source, destination],
            ref regions,
            ref texels,
            upload: (from, image, layout),
            ..
        } = self.copies;
        if !regions.is_empty() {
            // SAFETY: no pass has begun since `copy_buffer` ended it; its callers vouch for the
            // regions, and a write that overlaps another has a barrier before it.
            unsafe { self.device.raw().cmd_copy_buffer(self.buffer, source, destination, regions) };
            self.copies.clear();
        } else if !texels.is_empty() {
            // SAFETY: likewise for `upload_texels`.
            unsafe {
                self.device.raw().cmd_copy_buffer_to_image(self.buffer, from, image, layout, texels)
            };
            self.copies.clear();
        }
    }
}

/// Single commands, which are not ordered after earlier writes and which no predicate skips.
///
/// # Safety
///
/// For each, the handles are held, and the arguments are valid for the Vulkan command on the
/// current family.
impl CommandEncoder {
    pub(crate) unsafe fn copy_bytes(&mut self, to: BufferRange, from: BufferRange, size: u64) {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size };
        // SAFETY: the caller's contract.
        unsafe { self.copy_regions(from.buffer, to.buffer, &[region]) };
    }

    pub(crate) unsafe fn copy_regions(
        &mut self,
        from: vk::Buffer,
        to: vk::Buffer,
        regions: &[vk::BufferCopy],
    ) {
        let buffer = self.flush();
        for regions in regions.chunks(MAX_REGIONS) {
            // SAFETY: no pass is open, and the caller vouches for the rest.
            unsafe { self.device.raw().cmd_copy_buffer(buffer, from, to, regions) };
        }
    }

    /// Copies from a buffer to an image or from an image to a buffer, whichever the ends are.
    pub(crate) unsafe fn copy_texels(
        &mut self,
        from: Handles,
        to: Handles,
        regions: &[vk::BufferImageCopy],
    ) {
        let (buffer, raw) = (self.flush(), self.device.raw());
        if from.image == vk::Image::null() {
            // SAFETY: no pass is open, and the caller vouches for the rest.
            unsafe {
                raw.cmd_copy_buffer_to_image(buffer, from.buffer, to.image, to.layout, regions)
            };
        } else {
            // SAFETY: likewise.
            unsafe {
                raw.cmd_copy_image_to_buffer(buffer, from.image, from.layout, to.buffer, regions)
            };
        }
    }

    #[inline]
    pub(crate) unsafe fn transfer(&mut self, transfer: &Transfer, from: Handles, to: Handles) {
        match *transfer {
            Transfer::ImageToImage(region) => {
                let (buffer, raw) = (self.flush(), self.device.raw());
                // SAFETY: no pass is open, and the caller vouches for the rest.
                unsafe {
                    raw.cmd_copy_image(
                        buffer,
                        from.image,
                        from.layout,
                        to.image,
                        to.layout,
                        &[region],
                    )
                };
            }
            // SAFETY: the caller's contract.
            Transfer::BufferToImage(region) | Transfer::ImageToBuffer(region) => unsafe {
                self.copy_texels(from, to, &[region]);
            },
            Transfer::BufferToBuffer(rows) => {
                let regions: SmallVec<[_; 16]> = rows.regions().collect();
                // SAFETY: the caller's contract.
                unsafe { self.copy_regions(from.buffer, to.buffer, &regions) };
            }
        }
    }

    pub(crate) unsafe fn fill_buffer(&mut self, at: BufferRange, size: u64, word: u32) {
        let buffer = self.flush();
        // SAFETY: no pass is open, and the caller vouches for the rest.
        unsafe { self.device.raw().cmd_fill_buffer(buffer, at.buffer, at.offset, size, word) };
    }

    pub(crate) unsafe fn clear_color_image(
        &mut self,
        to: Handles,
        value: &vk::ClearColorValue,
        range: vk::ImageSubresourceRange,
    ) {
        let buffer = self.flush();
        // SAFETY: no pass is open, and the caller vouches for the rest.
        unsafe {
            self.device.raw().cmd_clear_color_image(buffer, to.image, to.layout, value, &[range])
        };
    }

    pub(crate) unsafe fn resolve_image(
        &mut self,
        from: Handles,
        to: Handles,
        region: vk::ImageResolve,
    ) {
        let (buffer, raw) = (self.flush(), self.device.raw());
        // SAFETY: no pass is open, and the caller vouches for the rest.
        unsafe {
            raw.cmd_resolve_image(buffer, from.image, from.layout, to.image, to.layout, &[region])
        };
    }
}
