//! Vertex buffers.
//!
//! Each view goes to the encoder as it is set. Vulkan asks more of it than D3D12 does, but what it
//! asks depends on the pipeline, so a draw corrects the few views that fall short.

use douze_map::{GraphicsPlan, VertexSlot};
use douze_types::{MAX_VERTEX_BUFFERS, MAX_VERTEX_STRIDE};
use douze_vk::BufferRange;

use super::input::whole;
use super::{Changed, HeldBuffer};
use crate::command::Recorder;
use crate::pipeline::BindPoint;
use crate::{CommandList, DrawError, Features, Resource, Result};

/// Part of a buffer that holds vertices.
#[doc(alias = "D3D12_VERTEX_BUFFER_VIEW")]
#[derive(Debug, Clone, Copy)]
pub struct VertexBufferView<'a> {
    /// The buffer, or `None` to read zeros.
    pub buffer: Option<&'a Resource>,
    /// Where the first vertex starts.
    pub offset: u64,
    /// The size of the part.
    pub size_in_bytes: u32,
    /// The distance between vertices.
    pub stride_in_bytes: u32,
}

impl<'a> VertexBufferView<'a> {
    /// A view that reads zeros.
    pub const NULL: Self = Self { buffer: None, offset: 0, size_in_bytes: 0, stride_in_bytes: 0 };

    /// All of `buffer`, or its first 4 GiB.
    pub fn new(buffer: &'a Resource, stride_in_bytes: u32) -> Self {
        Self { buffer: Some(buffer), offset: 0, size_in_bytes: whole(buffer), stride_in_bytes }
    }
}

#[derive(Default)]
pub(super) struct Vertices {
    /// By input slot; `None` where it reads zeros.
    pub held: [Option<HeldBuffer>; MAX_VERTEX_BUFFERS],
    strides: [u32; MAX_VERTEX_BUFFERS],
    /// One bit for each slot that is set.
    is_set: u32,
    /// One bit for each slot that the last draw had to correct.
    corrected: u32,
}

impl CommandList {
    /// Sets the vertex buffers from `start_slot` on. They are in VERTEX_AND_CONSTANT_BUFFER.
    #[doc(alias = "IASetVertexBuffers")]
    #[inline]
    #[track_caller]
    pub fn ia_set_vertex_buffers(&mut self, start_slot: u32, views: &[VertexBufferView<'_>]) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Graphics)?;
            if start_slot as usize + views.len() > MAX_VERTEX_BUFFERS {
                return Err(DrawError::VertexSlots { first: start_slot, count: views.len() }.into());
            }
            state.changed |= Changed::VERTICES;
            let mut slots = (start_slot as usize..).zip(views);
            slots.try_for_each(|(slot, view)| state.input.vertices.set(recorder, slot, view))
        });
    }
}

impl Vertices {
    pub fn clear(&mut self) {
        let used = (u32::BITS - self.is_set.leading_zeros()) as usize;
        self.held[..used].fill(None);
        (self.is_set, self.corrected) = (0, 0);
    }

    #[inline(always)]
    pub(super) fn set(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        view: &VertexBufferView<'_>,
    ) -> Result<()> {
        let size = match view.buffer.filter(|_| view.size_in_bytes > 0) {
            Some(buffer) => {
                recorder.bytes_inside(buffer, view.offset, view.size_in_bytes.into())?
            }
            None => 0,
        };
        let (at, size, stride) = if let Some(buffer) = view.buffer.filter(|_| size > 0) {
            let at = buffer.buffer_range(view.offset, size)?;
            recorder.hold(&mut self.held[slot], buffer, at, [view.offset, size])?;
            (at, size, view.stride_in_bytes)
        } else {
            self.held[slot] = None;
            let (at, size) = null_vertices(recorder)?;
            (at, size, 0)
        };
        recorder.encoder.set_vertex_buffer(slot, at, size, stride.into());
        self.strides[slot] = stride;
        self.is_set |= 1 << slot;
        Ok(())
    }

    pub fn is_corrected(&self) -> bool {
        self.corrected != 0
    }

    /// The stride that Vulkan gets for `slot`.
    pub fn stride(&self, slot: &VertexSlot) -> u32 {
        self.strides[slot.slot as usize] & !(slot.alignment - 1)
    }

    /// Readies the views that `plan` reads. Says whether the strides may call for another variant
    /// of a pipeline with dynamic input.
    #[inline]
    pub fn apply(&mut self, recorder: &mut Recorder, plan: &GraphicsPlan) -> Result<bool> {
        if self.corrected == 0 && plan.vertex_slots.iter().all(|slot| self.is_plain(slot)) {
            return Ok(false);
        }
        self.correct(recorder, plan).map(|()| true)
    }

    /// Whether Vulkan takes the view as it was set, with its stride as dynamic state.
    #[inline]
    fn is_plain(&self, &VertexSlot { slot, extent, alignment, .. }: &VertexSlot) -> bool {
        let stride = self.strides[slot as usize];
        let offset = self.held[slot as usize].as_ref().map_or(0, |held| held.bytes[0]);
        self.is_set >> slot & 1 != 0
            && (stride == 0 || (extent..=MAX_VERTEX_STRIDE).contains(&stride))
            && (offset as u32 | stride) & (alignment - 1) == 0
    }

    #[cold]
    fn correct(&mut self, recorder: &mut Recorder, plan: &GraphicsPlan) -> Result<()> {
        for slot in (0..MAX_VERTEX_BUFFERS).filter(|slot| self.corrected >> slot & 1 != 0) {
            self.bind_aligned(recorder, slot, 1);
        }
        let mut corrected = 0;
        for read in plan.vertex_slots.iter() {
            if self.is_plain(read) {
                continue;
            }
            let VertexSlot { slot, alignment, .. } = *read;
            if self.is_set >> slot & 1 == 0 {
                recorder.tolerate(DrawError::VertexBufferNotSet { slot });
                self.set(recorder, slot as usize, &VertexBufferView::NULL)?;
                continue;
            }
            let stride = self.strides[slot as usize];
            let offset = self.held[slot as usize].as_ref().map_or(0, |held| held.bytes[0]);
            if stride > MAX_VERTEX_STRIDE {
                return Err(DrawError::VertexStride { slot, stride }.into());
            }
            if (offset as u32 | stride) & (alignment - 1) != 0 {
                let fault = DrawError::VertexAlignment { slot, offset, stride, alignment };
                // Such a device asks more than D3D12, so rounding could spoil a correct draw.
                if recorder.shared.vk.capabilities().later_limits.vertex_stride_alignment > 1 {
                    return Err(fault.into());
                }
                recorder.tolerate(fault);
            }
            self.bind_aligned(recorder, slot as usize, alignment);
            corrected |= 1 << slot;
            self.corrected |= corrected;
        }
        self.corrected = corrected;
        Ok(())
    }

    /// Hands the encoder a slot's view, with its offset and stride rounded down to `alignment`.
    fn bind_aligned(&self, recorder: &mut Recorder, slot: usize, alignment: u32) {
        if let Some(HeldBuffer { at, bytes: [offset, size], .. }) = self.held[slot] {
            let (extra, stride) = (offset % u64::from(alignment), self.strides[slot]);
            let at = BufferRange { offset: at.offset - extra, ..at };
            let stride = stride - stride % alignment;
            recorder.encoder.set_vertex_buffer(slot, at, size + extra, stride.into());
        }
    }
}

/// A vertex buffer that reads zeros at a stride of 0, and its size.
#[cold]
fn null_vertices(recorder: &mut Recorder) -> Result<(BufferRange, u64)> {
    /// That of the largest element.
    const ALIGNMENT: u64 = 16;
    if recorder.shared.has(Features::NULL_DESCRIPTOR) {
        return Ok((BufferRange::default(), 0));
    }
    let size = MAX_VERTEX_STRIDE.into();
    let mut zeros = recorder.encoder.upload(size, ALIGNMENT)?;
    zeros.write(&[]);
    Ok((zeros.range, size))
}
