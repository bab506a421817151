//! Vertex and index buffer views that hold their buffers, so that a mesh can store them.

use douze_types::Format;

use super::{IndexBufferView, VertexBufferView};
use crate::Resource;

/// A [`VertexBufferView`] that keeps its buffer alive, and so borrows nothing.
///
/// ```
/// # use douze::*;
/// struct Mesh {
///     vertices: OwnedVertexBufferView,
///     indices: OwnedIndexBufferView,
/// }
///
/// # let device = Device::new()?;
/// # let allocator = device.create_command_allocator(CommandListType::Direct);
/// # let mut list = device.create_command_list(&allocator)?;
/// let corners = device.create_upload_buffer(&[[0.0f32, 1.0], [1.0, 0.0], [0.0, 0.0]])?;
/// let order = device.create_upload_buffer(&[0u16, 1, 2])?;
/// let mesh = Mesh {
///     vertices: VertexBufferView::new(&corners, 8).into(),
///     indices: IndexBufferView::new(&order, Format::R16Uint).into(),
/// };
/// list.ia_set_vertex_buffers(0, &[mesh.vertices.view()]);
/// list.ia_set_index_buffer(mesh.indices.view());
/// # list.close()?;
/// # Ok::<(), douze::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct OwnedVertexBufferView {
    buffer: Option<Resource>,
    offset: u64,
    size_in_bytes: u32,
    stride_in_bytes: u32,
}

impl From<VertexBufferView<'_>> for OwnedVertexBufferView {
    fn from(view: VertexBufferView<'_>) -> Self {
        let VertexBufferView { buffer, offset, size_in_bytes, stride_in_bytes } = view;
        Self { buffer: buffer.cloned(), offset, size_in_bytes, stride_in_bytes }
    }
}

impl OwnedVertexBufferView {
    /// The view, as a list takes it.
    #[inline]
    pub fn view(&self) -> VertexBufferView<'_> {
        let Self { ref buffer, offset, size_in_bytes, stride_in_bytes } = *self;
        VertexBufferView { buffer: buffer.as_ref(), offset, size_in_bytes, stride_in_bytes }
    }
}

/// An [`IndexBufferView`] that keeps its buffer alive, and so borrows nothing.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct OwnedIndexBufferView {
    buffer: Resource,
    offset: u64,
    size_in_bytes: u32,
    format: Format,
}

impl From<IndexBufferView<'_>> for OwnedIndexBufferView {
    fn from(
        IndexBufferView { buffer, offset, size_in_bytes, format }: IndexBufferView<'_>,
    ) -> Self {
        Self { buffer: buffer.clone(), offset, size_in_bytes, format }
    }
}

impl OwnedIndexBufferView {
    /// The view, as a list takes it.
    #[inline]
    pub fn view(&self) -> IndexBufferView<'_> {
        let Self { ref buffer, offset, size_in_bytes, format } = *self;
        IndexBufferView { buffer, offset, size_in_bytes, format }
    }

    /// The number of indices in it.
    pub fn count(&self) -> u32 {
        self.size_in_bytes / if self.format == Format::R16Uint { 2 } else { 4 }
    }
}
