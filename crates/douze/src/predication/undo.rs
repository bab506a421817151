//! Predicates the commands that Vulkan cannot: copies, resolves and clears of unordered access views.
//!
//! Such a command always runs. Whatever it announces that it will write is saved first, and
//! afterwards a shader picks the old bytes or the new ones to put back. That is slow, but it holds
//! for every route that a command can take, and costs nothing while no predicate is set.

use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use douze_map::Dependency;
use douze_types::{QUERY_RESULT_SIZE, QueryError, ResourceStates, SubresourceRange};
use douze_vk::{Allocation, Binding, BufferRange, InternalShader};

use crate::list::{COMPUTE, Part, Recorder, TRANSFER};
use crate::{CommandList, Resource, Result};

static UNDO_IF_SKIPPED: InternalShader =
    InternalShader::new("undo if skipped", include_bytes!("../../shaders/undo_if_skipped.spv"));
const GROUP_SIZE: u32 = 64;
const ELEMENT_SIZE: u64 = 16;
/// What one dispatch covers, within every device's limits.
const PIECE_SIZE: u64 = 32 << 20;
/// A multiple of every block size, 12 included, and of any device's storage buffer alignment.
const ALIGNMENT: u64 = 3 * 256;

#[derive(Default)]
pub(super) struct Undo {
    /// Whether a command that may be undone is being recorded.
    is_saving: bool,
    saved: Vec<Saved>,
    /// Memory that earlier commands of the list are done with.
    spare: Vec<Arc<Allocation>>,
}

/// Bytes of a buffer, or slices of one mip of one plane.
#[derive(PartialEq)]
struct Place {
    resource: Resource,
    part: Part,
    states: ResourceStates,
}

struct Saved {
    place: Place,
    size: u64,
    memory: Arc<Allocation>,
    before: BufferRange,
}

#[derive(Clone, Copy)]
enum Direction {
    Out,
    In,
}

impl CommandList {
    /// Like [`record`](Self::record), for a transfer that D3D12 predicates.
    #[inline]
    #[track_caller]
    pub(crate) fn record_predicated(&mut self, call: impl FnOnce(&mut Recorder) -> Result<()>) {
        self.record(|recorder| recorder.undo_if_skipped(call));
    }
}

impl Recorder {
    /// Records `call`, which sees no predicate, so that it has no effect if the predicate skips it.
    #[inline]
    pub fn undo_if_skipped(&mut self, call: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let word = self.predication.word;
        if word.is_some() {
            (self.predication.word, self.predication.undo.is_saving) = (None, true);
        }
        call(self)?;
        word.map_or(Ok(()), |word| self.undo_saved(word))
    }

    /// Saves what the next command writes, if that command may be undone.
    #[inline]
    pub fn save_for_undo(
        &mut self,
        resource: &Resource,
        part: Part,
        states: ResourceStates,
    ) -> Result<()> {
        match self.predication.undo.is_saving && states.is_write() {
            true => self.save_part(resource, part, states),
            false => Ok(()),
        }
    }

    #[cold]
    fn save_part(&mut self, resource: &Resource, part: Part, states: ResourceStates) -> Result<()> {
        self.name_transitioned()?;
        self.retain_resource(resource)?;
        let place = |part| Place { resource: resource.clone(), part, states };
        let range = match part {
            Part::Bytes([_, size]) => return self.save(place(part), size),
            Part::Subresources(range) => range,
        };
        let (plan, format) = (&resource.texture()?.plan, resource.desc().format);
        if plan.samples != vk::SampleCountFlags::TYPE_1 {
            let what = "a copy to a multisampled texture, or the clear of all of a placed one";
            return Err(QueryError::CannotPredicate { what }.into());
        }
        if plan.aspects != vk::ImageAspectFlags::COLOR {
            self.require(vk::QueueFlags::GRAPHICS)?;
        }
        for (first_plane, first_mip) in
            range.planes().flat_map(|plane| range.mips().map(move |mip| (plane, mip)))
        {
            let level =
                SubresourceRange { first_plane, plane_count: 1, first_mip, mip_count: 1, ..range };
            let vk::Extent3D { width, height, depth } = level_copy(plan, &level, 0).image_extent;
            let across =
                [width.div_ceil(format.block_width()), height.div_ceil(format.block_height())];
            let blocks: u64 =
                across.into_iter().chain([depth, range.slice_count]).map(u64::from).product();
            // Enough for either plane of any depth format, and for a feedback map's words.
            let block_bytes = if format.is_feedback() { 4 } else { format.block_bytes() };
            self.save(place(Part::Subresources(level)), blocks * u64::from(block_bytes))?;
        }
        Ok(())
    }

    fn save(&mut self, place: Place, size: u64) -> Result<()> {
        let Undo { saved, spare, .. } = &mut self.predication.undo;
        if size == 0 || saved.iter().any(|earlier| earlier.place == place) {
            return Ok(());
        }
        let needed = 2 * size.next_multiple_of(ALIGNMENT) + ALIGNMENT;
        let memory = match spare.iter().position(|memory| memory.size() >= needed) {
            Some(index) => spare.swap_remove(index),
            None => self.retained_memory(needed)?,
        };
        let start = memory.buffer();
        let before = BufferRange { offset: start.offset.next_multiple_of(ALIGNMENT), ..start };
        self.move_bytes(&place, before, Direction::Out)?;
        self.predication.undo.saved.push(Saved { place, size, memory, before });
        Ok(())
    }

    /// Works from the last save to the first, since a later one may hold an earlier one's writes.
    #[cold]
    fn undo_saved(&mut self, word: BufferRange) -> Result<()> {
        (self.predication.word, self.predication.undo.is_saving) = (Some(word), false);
        while let Some(Saved { place, size, memory, before }) = self.predication.undo.saved.pop() {
            let size = size.next_multiple_of(ALIGNMENT);
            let at = |offset| BufferRange { offset: before.offset + offset, ..before };
            self.move_bytes(&place, at(size), Direction::Out)?;
            for start in (0..size).step_by(PIECE_SIZE as usize) {
                let piece = PIECE_SIZE.min(size - start);
                let bindings = [
                    Binding::StorageBuffer(word, QUERY_RESULT_SIZE),
                    Binding::StorageBuffer(at(start), piece),
                    Binding::StorageBuffer(at(size + start), piece),
                ];
                let count = (piece / ELEMENT_SIZE) as u32;
                let groups = [count.div_ceil(GROUP_SIZE), 1, 1];
                // SAFETY: a list with a predicate can compute; the shader declares these three,
                // which are aligned and retained; and a piece takes at most 32768 groups.
                unsafe {
                    self.internal_pass().dispatch(&UNDO_IF_SKIPPED, &bindings, &[count], groups)
                }?;
                self.then(COMPUTE, COMPUTE | TRANSFER);
            }
            self.move_bytes(&place, at(size), Direction::In)?;
            self.predication.undo.spare.push(memory);
        }
        Ok(())
    }

    /// Copies `place` as Vulkan stores it, with no conversion that could lose a bit. The state
    /// need not allow transfers, so full barriers surround this one.
    fn move_bytes(
        &mut self,
        place: &Place,
        memory: BufferRange,
        direction: Direction,
    ) -> Result<()> {
        let Place { resource, part, states } = place;
        self.order(Dependency::FULL);
        match *part {
            Part::Bytes([offset, size]) => {
                let bytes = resource.buffer_range(offset, size)?;
                let (to, from) = match direction {
                    Direction::Out => (memory, bytes),
                    Direction::In => (bytes, memory),
                };
                // SAFETY: the list holds both, in different allocations with room for the bytes.
                unsafe { self.copy_bytes(to, from, size) };
            }
            Part::Subresources(level) => {
                let (texture, general) = (resource.texture()?, ImageLayout::GENERAL);
                let (image, region) =
                    (texture.image.raw(), [level_copy(&texture.plan, &level, memory.offset)]);
                let layout = resource.0.layouts.layout(*states, level.first_plane);
                self.in_general(&[(resource, level, layout)], |recorder| {
                    let (commands, raw) = (recorder.commands(), recorder.raw());
                    // SAFETY: the image is retained, has one sample and is in `GENERAL`; the family
                    // can copy its aspect; and the memory is aligned, with room for the whole level.
                    unsafe {
                        match direction {
                            Direction::Out => raw.cmd_copy_image_to_buffer(
                                commands,
                                image,
                                general,
                                memory.buffer,
                                &region,
                            ),
                            Direction::In => raw.cmd_copy_buffer_to_image(
                                commands,
                                memory.buffer,
                                image,
                                general,
                                &region,
                            ),
                        }
                    }
                    Ok(())
                })?;
            }
        }
        self.order(Dependency::FULL);
        Ok(())
    }
}

/// All of `level`, which is one mip of one plane, packed at `buffer_offset`.
fn level_copy(
    plan: &douze_map::ImagePlan,
    level: &SubresourceRange,
    buffer_offset: u64,
) -> vk::BufferImageCopy {
    let range = plan.subresource_range(level);
    let (mip_level, vk::Extent3D { width, height, depth }) = (range.base_mip_level, plan.extent);
    let [width, height, depth] = [width, height, depth].map(|size| (size >> mip_level).max(1));
    vk::BufferImageCopy {
        buffer_offset,
        image_subresource: vk::ImageSubresourceLayers {
            aspect_mask: range.aspect_mask,
            mip_level,
            base_array_layer: range.base_array_layer,
            layer_count: range.layer_count,
        },
        image_extent: vk::Extent3D { width, height, depth },
        ..Default::default()
    }
}
