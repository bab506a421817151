//! The input assembler: topology, vertex buffers and the index buffer.

use ash::vk;
use douze_map::{GraphicsPlan, PassFormats, Variant, VertexSlot};
use douze_types::{
    Format, MAX_VERTEX_BUFFERS, MAX_VERTEX_STRIDE, PrimitiveTopology, ResourceStates,
};

use super::{Changed, DrawError};
use crate::binding::BindPoint;
use crate::debug::Coverage;
use crate::list::{HeldBuffer, Recorder};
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
pub(super) struct Input {
    topology: PrimitiveTopology,
    /// These five are by input slot, in the form that Vulkan takes.
    vertices: [Option<HeldBuffer>; MAX_VERTEX_BUFFERS],
    buffers: [vk::Buffer; MAX_VERTEX_BUFFERS],
    offsets: [u64; MAX_VERTEX_BUFFERS],
    sizes: [u64; MAX_VERTEX_BUFFERS],
    strides: [u64; MAX_VERTEX_BUFFERS],
    /// One bit for each slot that is set, and for each that the command buffer does not have yet.
    is_set: u32,
    is_unbound: u32,
    indices: Option<HeldBuffer>,
    index_type: vk::IndexType,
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
    #[inline]
    fn set_vertices(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        view: &VertexBufferView<'_>,
    ) -> Result<()> {
        let (size, stride) = (u64::from(view.size_in_bytes), u64::from(view.stride_in_bytes));
        (self.buffers[slot], self.offsets[slot], self.sizes[slot], self.strides[slot]) =
            if let Some(buffer) = view.buffer.filter(|_| size > 0) {
                let at = buffer.buffer_range(view.offset, size)?;
                recorder.hold(&mut self.vertices[slot], buffer, at, [view.offset, size])?;
                (at.buffer, at.offset, size, stride)
            } else if recorder.shared.has(Features::NULL_DESCRIPTOR) {
                self.vertices[slot] = None;
                (vk::Buffer::null(), 0, 0, 0)
            } else {
                self.vertices[slot] = None;
                let (shared, cache) = recorder.set_cache()?;
                let zeros = cache.upload(shared, &[], MAX_VERTEX_STRIDE)?;
                (zeros.buffer, zeros.offset, zeros.range, 0)
            };
        self.is_set |= 1 << slot;
        self.is_unbound |= 1 << slot;
        Ok(())
    }

    #[inline]
    fn set_indices(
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
        (self.index_type, self.index_count) = match format {
            Format::R16Uint => (vk::IndexType::UINT16, size / 2),
            Format::R32Uint => (vk::IndexType::UINT32, size / 4),
            _ => return Err(DrawError::IndexFormat { format }.into()),
        };
        let at = buffer.buffer_range(offset, size.into())?;
        if !offset.is_multiple_of(format.block_bytes().into()) {
            return Err(DrawError::IndexAlignment { offset, format }.into());
        }
        recorder.hold(&mut self.indices, buffer, at, [offset, size.into()])
    }

    #[inline]
    pub fn require_indices(&self) -> Result<(), DrawError> {
        if self.indices.is_some() { Ok(()) } else { Err(DrawError::IndexBufferNotSet) }
    }

    /// The Vulkan buffer of the indices, their type, and how many would fit before the first.
    pub fn index_base(&self) -> Result<(vk::Buffer, vk::IndexType, u32), DrawError> {
        let at = self.indices.as_ref().ok_or(DrawError::IndexBufferNotSet)?.at;
        let size = if self.index_type == vk::IndexType::UINT16 { 2 } else { 4 };
        Ok((at.buffer, self.index_type, (at.offset / size) as u32))
    }

    /// Vulkan binds indices with no size, in a buffer that other resources may share.
    #[inline]
    pub fn check_indices(&self, first: u32, count: u32) -> Result<(), DrawError> {
        match first.checked_add(count) {
            Some(end) if end <= self.index_count => Ok(()),
            _ => Err(DrawError::TooFewIndices { first, count, length: self.index_count }),
        }
    }

    #[inline]
    pub fn check(
        &self,
        recorder: &Recorder,
        plan: &GraphicsPlan,
        changed: Changed,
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
        if changed.intersects(Changed::PIPELINE | Changed::VERTICES) {
            plan.vertex_slots.iter().try_for_each(|slot| self.check_slot(slot))?;
        }
        Ok(())
    }

    #[inline]
    fn check_slot(
        &self,
        &VertexSlot { slot, extent, alignment, .. }: &VertexSlot,
    ) -> Result<(), DrawError> {
        let stride = self.strides[slot as usize] as u32;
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

    pub fn variant(&self, plan: &GraphicsPlan, pass: &PassFormats) -> Variant {
        plan.variant(self.topology, pass, |slot| self.strides[slot as usize] as u32)
    }

    /// Tells the debug layer about the buffers that a draw reads.
    pub fn report(
        &self,
        recorder: &mut Recorder,
        plan: &GraphicsPlan,
        Fetch { is_indexed, is_certain }: Fetch,
    ) -> Result<()> {
        let is_certain = is_certain && !recorder.is_predicated();
        let coverage = if is_certain { Coverage::Somewhere } else { Coverage::Unknown };
        let vertices = plan.vertex_slots.iter().map(|slot| &self.vertices[slot.slot as usize]);
        let vertices = vertices.map(|held| (held, ResourceStates::VERTEX_AND_CONSTANT_BUFFER));
        let indices = is_indexed.then_some((&self.indices, ResourceStates::INDEX_BUFFER));
        vertices.chain(indices).try_for_each(|(held, state)| {
            if let Some((buffer, part)) = held.as_ref().and_then(HeldBuffer::logged) {
                recorder.access(buffer, part, state)?;
                recorder.log_coverage(|| coverage);
            }
            Ok(())
        })
    }

    pub fn emit_all_again(&mut self) {
        self.is_unbound = self.is_set;
    }

    /// Records what has changed and has passed [`check`](Self::check).
    #[inline]
    pub fn emit(
        &mut self,
        recorder: &Recorder,
        commands: vk::CommandBuffer,
        plan: &GraphicsPlan,
        changed: Changed,
    ) {
        let raw = recorder.raw();
        if changed.contains(Changed::TOPOLOGY) && plan.has_dynamic_input {
            // SAFETY: the buffer is open, and the device has extended dynamic state.
            unsafe { raw.cmd_set_primitive_topology(commands, douze_map::topology(self.topology)) };
        }
        if let (true, Some(HeldBuffer { at, .. })) =
            (changed.contains(Changed::INDICES), &self.indices)
        {
            // SAFETY: the list holds the buffer, and the offset is aligned and within it.
            unsafe { raw.cmd_bind_index_buffer(commands, at.buffer, at.offset, self.index_type) };
        }
        if plan.vertex_slots.is_empty() {
            // Binding such a pipeline makes Vulkan forget the strides.
            return self.emit_all_again();
        }
        let read = plan.vertex_slots.iter().fold(0_u64, |read, slot| read | 1 << slot.slot);
        let mut wanted = read & u64::from(self.is_unbound);
        self.is_unbound &= !read as u32;
        while wanted != 0 {
            let first = wanted.trailing_zeros();
            let end = first + (wanted >> first).trailing_ones();
            wanted &= u64::MAX << end;
            let run = first as usize..end as usize;
            let (buffers, offsets) = (&self.buffers[run.clone()], &self.offsets[run.clone()]);
            if plan.has_dynamic_input {
                let (sizes, strides) = (Some(&self.sizes[run.clone()]), Some(&self.strides[run]));
                // SAFETY: the list holds the buffers, and the ranges and strides have been checked.
                unsafe {
                    raw.cmd_bind_vertex_buffers2(commands, first, buffers, offsets, sizes, strides)
                };
            } else {
                // SAFETY: the list holds the buffers, and the offsets are within them.
                unsafe { raw.cmd_bind_vertex_buffers(commands, first, buffers, offsets) };
            }
        }
    }
}
