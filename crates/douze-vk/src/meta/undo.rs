//! Predicates the commands that Vulkan cannot: copies, resolves and clears of unordered access views.
//!
//! Such a command always runs. Whatever it will write is saved first, and
//! afterwards a shader picks the old bytes or the new ones to put back. That is slow, but it holds
//! for every route that a command can take, and costs nothing while no predicate is set.

use ash::vk::{self, ImageLayout};
use douze_map::Dependency;
use douze_types::{Format, FormatKind, QUERY_RESULT_SIZE, SubresourceRange};

use super::shaders::{UNDO_IF_SKIPPED, groups_for};
use crate::encoder::meta_pass::Binding;
use crate::encoder::{COMPUTE, Handles, ImagePart, TRANSFER};
use crate::{BufferRange, CommandEncoder, ImageRef, Result};

const ELEMENT_SIZE: u64 = 16;
/// What one dispatch covers, within every device's limits.
const PIECE_SIZE: u64 = 32 << 20;
/// A multiple of every block size, 12 included, and of any device's storage buffer alignment.
const ALIGNMENT: u64 = 3 * 256;

/// Makes the commands between [`begin`](Self::begin) and [`end`](Self::end) have no effect if the
/// predicate skips them. It serves one recording of one encoder.
#[derive(Default)]
pub struct Undo {
    /// The predicate's word, between `begin` and `end`.
    word: Option<BufferRange>,
    saved: Vec<(SavedRegion, Snapshots)>,
    /// Memory that earlier commands of the recording are done with.
    spare: Vec<Snapshots>,
}

#[derive(Clone, Copy)]
enum SavedRegion {
    Bytes(BufferRange, u64),
    /// Slices of one mip of one plane, and their layout. The region lacks its buffer offset.
    Level(ImagePart, ImageLayout, vk::BufferImageCopy, u64),
}

/// Room for the bytes before a command and, `size` further on, for those after it.
#[derive(Clone, Copy)]
struct Snapshots {
    before: BufferRange,
    size: u64,
}

#[derive(Clone, Copy)]
enum Direction {
    Out,
    In,
}

impl SavedRegion {
    fn size(&self) -> u64 {
        let (Self::Bytes(_, size) | Self::Level(.., size)) = *self;
        size
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bytes(a, a_size), Self::Bytes(b, b_size)) => (a, a_size) == (b, b_size),
            (Self::Level(a, ..), Self::Level(b, ..)) => (a.image, a.range) == (b.image, b.range),
            _ => false,
        }
    }
}

impl Undo {
    /// Takes the encoder's predicate, if it has one, until `end`.
    #[inline]
    pub fn begin(&mut self, encoder: &mut CommandEncoder) {
        self.word = encoder.predicate.word.take();
    }

    /// Whether `begin` found a predicate, so that what the commands write must be saved first.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.word.is_some()
    }

    /// Saves `size` bytes that the next commands write.
    ///
    /// # Safety
    ///
    /// The bytes are held and in bounds.
    pub unsafe fn save_bytes(
        &mut self,
        encoder: &mut CommandEncoder,
        at: BufferRange,
        size: u64,
    ) -> Result<()> {
        self.save(encoder, SavedRegion::Bytes(at, size))
    }

    /// Saves subresources that the next commands write. `layout_of` gives each plane's layout.
    ///
    /// # Safety
    ///
    /// The image is held, has `range` and one sample, and holds `format`. The family can copy its
    /// aspects.
    pub unsafe fn save_texels(
        &mut self,
        encoder: &mut CommandEncoder,
        image: ImageRef<'_>,
        format: Format,
        range: SubresourceRange,
        layout_of: impl Fn(u32) -> ImageLayout,
    ) -> Result<()> {
        for (first_plane, first_mip) in
            range.planes().flat_map(|plane| range.mips().map(move |mip| (plane, mip)))
        {
            let level =
                SubresourceRange { first_plane, plane_count: 1, first_mip, mip_count: 1, ..range };
            let region = level_copy(image.plan, &level);
            let vk::Extent3D { width, height, depth } = region.image_extent;
            let format = match format.kind() {
                // Their images have a word for each texel.
                FormatKind::Feedback | FormatKind::Packed => Format::R32Uint,
                _ => format.plane_format(first_plane),
            };
            let across =
                [width.div_ceil(format.block_width()), height.div_ceil(format.block_height())];
            let blocks: u64 =
                across.into_iter().chain([depth, range.slice_count]).map(u64::from).product();
            let size = blocks * u64::from(format.block_bytes());
            self.save(
                encoder,
                SavedRegion::Level(image.part(level), layout_of(first_plane), region, size),
            )?;
        }
        Ok(())
    }

    /// Gives the predicate back, and restores what was saved if it says to skip.
    #[inline]
    pub fn end(&mut self, encoder: &mut CommandEncoder) -> Result<()> {
        self.word.take().map_or(Ok(()), |word| self.restore(encoder, word))
    }

    fn save(&mut self, encoder: &mut CommandEncoder, place: SavedRegion) -> Result<()> {
        if place.size() == 0 || self.saved.iter().any(|(earlier, _)| earlier.is_same(&place)) {
            return Ok(());
        }
        let size = place.size().next_multiple_of(ALIGNMENT);
        let snapshots = match self.spare.iter().position(|spare| spare.size >= size) {
            Some(index) => self.spare.swap_remove(index),
            None => {
                let start = encoder.transient_buffer(2 * size + ALIGNMENT)?;
                let offset = start.offset.next_multiple_of(ALIGNMENT);
                Snapshots { before: BufferRange { offset, ..start }, size }
            }
        };
        move_bytes(encoder, &place, snapshots.before, Direction::Out);
        self.saved.push((place, snapshots));
        Ok(())
    }

    /// Works from the last save to the first, since a later one may hold an earlier one's writes.
    #[cold]
    fn restore(&mut self, encoder: &mut CommandEncoder, word: BufferRange) -> Result<()> {
        encoder.predicate.word = Some(word);
        while let Some((place, snapshots)) = self.saved.pop() {
            let (before, after) = (snapshots.before, snapshots.before.skip(snapshots.size));
            move_bytes(encoder, &place, after, Direction::Out);
            for start in (0..place.size()).step_by(PIECE_SIZE as usize) {
                // Binding the whole buffer lets commands of different sizes share a descriptor set.
                let room = PIECE_SIZE.min(snapshots.size - start);
                let bindings = [
                    Binding::StorageBuffer(word, QUERY_RESULT_SIZE),
                    Binding::StorageBuffer(before.skip(start), room),
                    Binding::StorageBuffer(after.skip(start), room),
                ];
                let count = room.min(place.size() - start).div_ceil(ELEMENT_SIZE) as u32;
                // SAFETY: a family that has evaluated a predicate can compute; the shader declares
                // these three, which are aligned and held; and a piece takes at most 32768 groups.
                unsafe {
                    encoder.meta_dispatch(&UNDO_IF_SKIPPED, &bindings, &[count], groups_for(count))
                }?;
                encoder.then(COMPUTE, COMPUTE | TRANSFER);
            }
            move_bytes(encoder, &place, after, Direction::In);
            self.spare.push(snapshots);
        }
        Ok(())
    }
}

impl Direction {
    /// The source and the destination.
    fn arrange<T>(self, place: T, snapshot: T) -> (T, T) {
        match self {
            Self::Out => (place, snapshot),
            Self::In => (snapshot, place),
        }
    }
}

/// Copies `place` as Vulkan stores it, with no conversion that could lose a bit. The barriers so
/// far need not allow transfers, so full ones surround this one.
fn move_bytes(
    encoder: &mut CommandEncoder,
    place: &SavedRegion,
    snapshot: BufferRange,
    direction: Direction,
) {
    match *place {
        SavedRegion::Bytes(bytes, size) => {
            let (from, to) = direction.arrange(bytes, snapshot);
            encoder.barrier(Dependency::FULL);
            // SAFETY: both are held, in different allocations with room for the bytes.
            unsafe { encoder.copy_bytes(to, from, size) };
            encoder.barrier(Dependency::FULL);
        }
        SavedRegion::Level(part, layout, region, _) => {
            let image = Handles::image(part.image, ImageLayout::GENERAL);
            let (from, to) = direction.arrange(image, snapshot.buffer.into());
            let region = [region.buffer_offset(snapshot.offset)];
            // SAFETY: `save_texels`'s caller vouches for the image, and the snapshot is aligned,
            // with room for the whole level.
            unsafe {
                encoder.in_general(&[(part, layout)], |it| it.copy_texels(from, to, &region))
            };
        }
    }
}

/// All of `level`, which is one mip of one plane, packed.
fn level_copy(plan: &douze_map::ImagePlan, level: &SubresourceRange) -> vk::BufferImageCopy {
    let range = plan.subresource_range(level);
    let mip_level = range.base_mip_level;
    vk::BufferImageCopy {
        image_subresource: vk::ImageSubresourceLayers {
            aspect_mask: range.aspect_mask,
            mip_level,
            base_array_layer: range.base_array_layer,
            layer_count: range.layer_count,
        },
        image_extent: plan.level_extent(mip_level, level.first_plane),
        ..Default::default()
    }
}
