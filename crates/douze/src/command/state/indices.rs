//! The index buffer, and the zeros that D3D12 reads past its end.

use ash::vk;
use douze_types::Format;
use douze_vk::PreparedCommand;

use super::input::whole;
use super::{Changed, DrawState, Fetch, HeldBuffer};
use crate::command::Recorder;
use crate::pipeline::BindPoint;
use crate::{CommandList, DrawError, Resource, Result};

/// The most zeros that one draw reads past its indices. They only repeat one vertex, and a count
/// that has wrapped around would otherwise take gigabytes.
const MAX_PADDING: u32 = 1 << 20;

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

#[derive(Default)]
pub(crate) struct Indices {
    pub(super) held: Option<HeldBuffer>,
    /// How many the view has. It means nothing while there is no view.
    count: u32,
}

impl CommandList {
    /// Sets the index buffer, which is in INDEX_BUFFER, or unsets it.
    #[doc(alias = "IASetIndexBuffer")]
    #[inline]
    #[track_caller]
    pub fn ia_set_index_buffer<'a>(&mut self, view: impl Into<Option<IndexBufferView<'a>>>) {
        self.record_with(|recorder, state| {
            recorder.require_list_for(BindPoint::Graphics)?;
            state.changed |= Changed::INDICES;
            state.input.indices.set(recorder, view.into())
        });
    }
}

impl Indices {
    #[inline(always)]
    pub(super) fn set(
        &mut self,
        recorder: &mut Recorder,
        view: Option<IndexBufferView<'_>>,
    ) -> Result<()> {
        let Some(IndexBufferView { buffer, mut offset, size_in_bytes, format }) =
            view.filter(|view| view.size_in_bytes > 0)
        else {
            self.held = None;
            return Ok(());
        };
        let (index_type, shift) = match format {
            Format::R16Uint => (vk::IndexType::UINT16, 1),
            Format::R32Uint => (vk::IndexType::UINT32, 2),
            _ => {
                self.held = None;
                return Err(DrawError::IndexFormat { format }.into());
            }
        };
        if offset >> shift << shift != offset {
            recorder.tolerate(DrawError::IndexAlignment { offset, format });
            offset = offset >> shift << shift;
        }
        let size = recorder.bytes_inside(buffer, offset, size_in_bytes.into())?;
        self.count = (size >> shift) as u32;
        if self.count == 0 {
            self.held = None;
            return Ok(());
        }
        let at = buffer.buffer_range(offset, size)?;
        recorder.hold(&mut self.held, buffer, at, [offset, size])?;
        recorder.encoder.set_index_buffer(at, index_type);
        Ok(())
    }

    /// An indirect draw needs a view, because only the GPU knows how many zeros it would read.
    #[inline]
    pub fn require(&self) -> Result<(), DrawError> {
        if self.held.is_some() { Ok(()) } else { Err(DrawError::IndexBufferNotSet) }
    }

    /// Whether the view has `count` indices from `first`. Vulkan binds indices with no size, in a
    /// buffer that other resources may share.
    #[inline]
    pub fn has(&self, first: u32, count: u32) -> bool {
        self.held.is_some() && u64::from(first) + u64::from(count) <= self.count.into()
    }
}

impl DrawState {
    /// Has `draw` record a draw whose indices are not all in the view, from a copy of those that
    /// are, followed by zeros. It is given the first index and the count in that copy.
    #[cold]
    pub(in crate::command) fn draw_past_indices(
        &mut self,
        recorder: &mut Recorder,
        fetch: Fetch,
        [first, count]: [u32; 2],
        draw: impl FnOnce(PreparedCommand<'_>, u32, u32) -> douze_vk::Result<()>,
    ) -> Result<()> {
        recorder.require_list_for(BindPoint::Graphics)?;
        if count == 0 {
            return Ok(());
        }
        let length = self.input.indices.held.map(|_| self.input.indices.count);
        recorder.tolerate(match length {
            Some(length) => DrawError::TooFewIndices { first, count, length },
            None => DrawError::IndexBufferNotSet,
        });
        let inside = length.unwrap_or(0).saturating_sub(first);
        let count = count.min(inside.saturating_add(MAX_PADDING));
        // SAFETY: the list is DIRECT, and the view that the encoder has is retained and holds
        // `inside` indices from `first`.
        let view = unsafe { recorder.encoder.pad_indices(first, inside, count) }?;
        let prepared = self.prepare_draw(recorder, Fetch { is_indexed: inside > 0, ..fetch });
        let result = prepared.and_then(|prepared| Ok(draw(prepared, 0, count)?));
        if length.is_some() {
            recorder.encoder.set_index_buffer(view.0, view.1);
        }
        result
    }
}
