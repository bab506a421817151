//! The input assembler: topology, vertex buffers and the index buffer.

use ash::vk;
use douze_map::{GraphicsPlan, PassFormats, Variant, VertexSlot};
use douze_types::{
    Format, MAX_VERTEX_BUFFERS, MAX_VERTEX_STRIDE, PrimitiveTopology, ResourceStates, StripCutValue,
};
use douze_vk::BufferRange;

use super::{Changed, HeldBuffer};
use crate::DrawError;
use crate::command::Recorder;
use crate::debug::Part;
use crate::debug::{CommandLog, Coverage, Event, access_of};
use crate::pipeline::BindPoint;
use crate::{CommandList, Features, Resource, Result};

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

/// Part of a buffer that holds indices.
#[doc(alias = "D3D12_INDEX_BUFFER_VIEW")]
#[derive(Debug, Clone, Copy)]
pub struct IndexBufferView<'a> {
    /// The buffer.
    pub buffer: &'a Resource,
    /// Where the first index starts.
    pub offset: u64,
    /// The size of the part.
    pub size_in_bytes: u32,
    /// `R16Uint` or `R32Uint`.
    pub format: Format,
}

impl<'a> IndexBufferView<'a> {
    /// All of `buffer`, or its first 4 GiB.
    pub fn new(buffer: &'a Resource, format: Format) -> Self {
        Self { buffer, offset: 0, size_in_bytes: whole(buffer), format }
    }
}

fn whole(buffer: &Resource) -> u32 {
    buffer.desc().width.try_into().unwrap_or(u32::MAX)
}

/// What a draw takes from its vertex and index buffers.
#[derive(Clone, Copy)]
pub(crate) struct Fetch {
    pub is_indexed: bool,
    /// False if it may have no vertices.
    pub is_certain: bool,
}

#[derive(Default)]
pub(crate) struct Input {
    topology: PrimitiveTopology,
    /// By input slot; `None` where it reads zeros.
    vertices: [Option<HeldBuffer>; MAX_VERTEX_BUFFERS],
    strides: [u32; MAX_VERTEX_BUFFERS],
    /// One bit for each slot that is set.
    is_set: u32,
    indices: Option<HeldBuffer>,
    index_count: u32,
}

impl CommandList {
    /// Sets how vertices form primitives.
    #[doc(alias = "IASetPrimitiveTopology")]
    #[inline]
    #[track_caller]
    pub fn ia_set_primitive_topology(&mut self, topology: PrimitiveTopology) {
        self.record_with(|recorder, state| {
            if std::mem::replace(&mut state.input.topology, topology) != topology {
                state.changed |= Changed::TOPOLOGY;
            }
            Ok(recorder.require_list_for(BindPoint::Graphics)?)
        });
    }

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
            slots.try_for_each(|(slot, view)| state.input.set_vertices(recorder, slot, view))
        });
    }

    /// Sets the index buffer, which is in INDEX_BUFFER, or unsets it.
    #[doc(alias = "IASetIndexBuffer")]
    #[inline]
    #[track_caller]
    pub fn ia_set_index_buffer<'a>(&mut self, view: impl Into<Option<IndexBufferView<'a>>>) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Graphics)?;
            state.changed |= Changed::INDICES;
            state.input.set_indices(recorder, view.into())
        });
    }
}

impl Input {
    pub fn clear(&mut self) {
        let used = (u32::BITS - self.is_set.leading_zeros()) as usize;
        self.vertices[..used].fill(None);
        (self.topology, self.is_set, self.indices) = Default::default();
    }

    #[inline]
    pub(super) fn set_vertices(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        view: &VertexBufferView<'_>,
    ) -> Result<()> {
        let size = u64::from(view.size_in_bytes);
        let (at, size, stride) = if let Some(buffer) = view.buffer.filter(|_| size > 0) {
            let at = buffer.buffer_range(view.offset, size)?;
            recorder.hold(&mut self.vertices[slot], buffer, at, [view.offset, size])?;
            (at, size, view.stride_in_bytes)
        } else {
            self.vertices[slot] = None;
            let (at, size) = null_vertices(recorder)?;
            (at, size, 0)
        };
        recorder.encoder.set_vertex_buffer(slot, at, size, stride.into());
        self.strides[slot] = stride;
        self.is_set |= 1 << slot;
        Ok(())
    }

    #[inline]
    pub(super) fn set_indices(
        &mut self,
        recorder: &mut Recorder,
        view: Option<IndexBufferView<'_>>,
    ) -> Result<()> {
        let Some(IndexBufferView { buffer, offset, size_in_bytes: size, format }) =
            view.filter(|view| view.size_in_bytes > 0)
        else {
            self.indices = None;
            return Ok(());
        };
        let (index_type, count) = match format {
            Format::R16Uint => (vk::IndexType::UINT16, size / 2),
            Format::R32Uint => (vk::IndexType::UINT32, size / 4),
            _ => return Err(DrawError::IndexFormat { format }.into()),
        };
        let at = buffer.buffer_range(offset, size.into())?;
        if !offset.is_multiple_of(format.block_bytes().into()) {
            return Err(DrawError::IndexAlignment { offset, format }.into());
        }
        recorder.hold(&mut self.indices, buffer, at, [offset, size.into()])?;
        recorder.encoder.set_index_buffer(at, index_type);
        self.index_count = count;
        Ok(())
    }

    #[inline]
    pub fn require_indices(&self) -> Result<(), DrawError> {
        if self.indices.is_some() { Ok(()) } else { Err(DrawError::IndexBufferNotSet) }
    }

    /// Vulkan binds indices with no size, in a buffer that other resources may share.
    #[inline]
    pub fn check_indices(&self, first: u32, count: u32) -> Result<(), DrawError> {
        match first.checked_add(count) {
            Some(end) if end <= self.index_count => Ok(()),
            _ => Err(DrawError::TooFewIndices { first, count, length: self.index_count }),
        }
    }

    /// Checks the topology against the pipeline, and hands it to the encoder.
    #[inline]
    pub fn apply_topology(
        &self,
        recorder: &mut Recorder,
        plan: &GraphicsPlan,
    ) -> Result<(), DrawError> {
        let (topology, needed) = (self.topology, plan.topology_type);
        let most_points = recorder.shared.vk.capabilities().limits.max_tessellation_patch_size;
        let is_too_large =
            matches!(topology, PrimitiveTopology::PatchList(n) if u32::from(n) > most_points);
        if topology.topology_type() != needed || is_too_large {
            return Err(DrawError::Topology { topology, needed });
        }
        if let Some(taken) = plan.geometry_input.filter(|&taken| taken != topology.as_list()) {
            return Err(DrawError::Adjacency { topology, taken });
        }
        recorder.encoder.set_topology(douze_map::topology(topology));
        Ok(())
    }

    #[inline]
    pub fn check_vertices(&self, plan: &GraphicsPlan) -> Result<(), DrawError> {
        plan.vertex_slots.iter().try_for_each(|slot| self.check_slot(slot))
    }

    #[inline]
    fn check_slot(
        &self,
        &VertexSlot { slot, extent, alignment, .. }: &VertexSlot,
    ) -> Result<(), DrawError> {
        let stride = self.strides[slot as usize];
        let offset = self.vertices[slot as usize].as_ref().map_or(0, |held| held.bytes[0]);
        if self.is_set >> slot & 1 == 0 {
            Err(DrawError::VertexBufferNotSet { slot })
        } else if stride != 0 && !(extent..=MAX_VERTEX_STRIDE).contains(&stride) {
            Err(DrawError::VertexStride { slot, stride, least: extent })
        } else if (offset as u32 | stride) & (alignment - 1) != 0 {
            Err(DrawError::VertexAlignment { slot, offset, stride, alignment })
        } else {
            Ok(())
        }
    }

    pub fn variant(&self, plan: &GraphicsPlan, cut: StripCutValue, pass: &PassFormats) -> Variant {
        plan.variant(self.topology, cut, pass, |slot| self.strides[slot as usize])
    }

    /// Logs the buffers that a draw reads.
    pub fn log(
        &self,
        log: &mut CommandLog,
        plan: &GraphicsPlan,
        Fetch { is_indexed, is_certain }: Fetch,
    ) {
        let coverage = if is_certain { Coverage::Somewhere } else { Coverage::Unknown };
        let vertices = plan.vertex_slots.iter().map(|slot| &self.vertices[slot.slot as usize]);
        let vertices = vertices.map(|held| (held, ResourceStates::VERTEX_AND_CONSTANT_BUFFER));
        let indices = is_indexed.then_some((&self.indices, ResourceStates::INDEX_BUFFER));
        for (held, state) in vertices.chain(indices) {
            if let Some(HeldBuffer { key, bytes, .. }) = *held {
                log.add(|| {
                    Event::Use(key, access_of(Part::Bytes(bytes), state).covering(coverage))
                });
            }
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
