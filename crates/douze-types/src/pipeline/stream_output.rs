//! Which outputs of the last geometry stage are written to buffers.

use std::borrow::Cow;

use crate::Semantic;

/// The most stream-output buffers that can be set.
#[doc(alias = "D3D12_SO_BUFFER_SLOT_COUNT")]
pub const MAX_STREAM_OUTPUT_BUFFERS: usize = 4;

/// Components of one output that follow the previous entry in a buffer.
#[doc(alias = "D3D12_SO_DECLARATION_ENTRY")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct StreamOutputEntry {
    /// The geometry shader's stream.
    pub stream: u32,
    /// The HLSL semantic without its number, or `None` to leave a gap.
    pub semantic_name: Option<Cow<'static, str>>,
    /// The number that ends the semantic.
    pub semantic_index: u32,
    /// The first component that is written.
    pub start_component: u8,
    /// How many 32-bit components are written or skipped.
    pub component_count: u8,
    /// The buffer.
    pub output_slot: u8,
}

impl StreamOutputEntry {
    /// The first `component_count` components of an output, written to buffer 0.
    pub const fn new(name: &'static str, semantic_index: u32, component_count: u8) -> Self {
        Self {
            stream: 0,
            semantic_name: Some(Cow::Borrowed(name)),
            semantic_index,
            start_component: 0,
            component_count,
            output_slot: 0,
        }
    }

    /// `component_count` components of buffer 0 that are left as they are.
    pub fn gap(component_count: u8) -> Self {
        Self { semantic_name: None, ..Self::new("", 0, component_count) }
    }

    /// The output that is written, unless this is a gap.
    pub fn semantic(&self) -> Option<Semantic> {
        self.semantic_name.as_ref().map(|name| Semantic::new(name, self.semantic_index))
    }
}

/// Which outputs are written to buffers.
#[doc(alias = "D3D12_STREAM_OUTPUT_DESC")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct StreamOutputDesc {
    /// What is written, in order. With no entries there is no stream output.
    pub entries: Vec<StreamOutputEntry>,
    /// The bytes between vertices in each buffer. A buffer that is left out is tightly packed.
    pub strides: Vec<u32>,
    /// The stream that is also rasterised, if any.
    #[doc(alias = "D3D12_SO_NO_RASTERIZED_STREAM")]
    pub rasterized_stream: Option<u32>,
}

impl Default for StreamOutputDesc {
    fn default() -> Self {
        Self { entries: Vec::new(), strides: Vec::new(), rasterized_stream: Some(0) }
    }
}

impl StreamOutputDesc {
    /// Each entry with the byte at which it starts within its buffer's vertex.
    pub fn placed_entries(&self) -> impl Iterator<Item = (&StreamOutputEntry, u32)> {
        self.entries.iter().scan([0u32; 256], |ends, entry| {
            let end = &mut ends[usize::from(entry.output_slot)];
            let offset = *end;
            *end = end.saturating_add(4 * u32::from(entry.component_count));
            Some((entry, offset))
        })
    }

    /// The bytes that the entries of one buffer take in each vertex.
    pub fn packed_size(&self, slot: u8) -> u32 {
        let entries = self.entries.iter().filter(|entry| entry.output_slot == slot);
        entries.fold(0, |size, entry| size.saturating_add(4 * u32::from(entry.component_count)))
    }

    /// The bytes between vertices in one buffer.
    pub fn stride(&self, slot: u8) -> u32 {
        self.strides.get(usize::from(slot)).copied().unwrap_or_else(|| self.packed_size(slot))
    }
}
