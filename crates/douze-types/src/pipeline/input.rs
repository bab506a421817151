//! How vertices are fetched and joined into primitives.

use std::borrow::Cow;

use crate::Format;

d3d12_enum! {
    /// The kind of primitive that a pipeline takes.
    #[doc(alias = "D3D12_PRIMITIVE_TOPOLOGY_TYPE")]
    pub enum PrimitiveTopologyType, prefix "D3D12_PRIMITIVE_TOPOLOGY_TYPE_" {
        Undefined = 0 => "UNDEFINED",
        Point = 1 => "POINT",
        Line = 2 => "LINE",
        Triangle = 3 => "TRIANGLE",
        Patch = 4 => "PATCH",
    }
}

d3d12_enum! {
    /// The index that ends one strip and starts the next.
    #[doc(alias = "D3D12_INDEX_BUFFER_STRIP_CUT_VALUE")]
    pub enum StripCutValue, prefix "D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_" {
        Disabled = 0 => "DISABLED",
        MaxU16 = 1 => "0xFFFF",
        MaxU32 = 2 => "0xFFFFFFFF",
    }
}

/// How consecutive vertices form primitives.
#[doc(alias = "D3D_PRIMITIVE_TOPOLOGY")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum PrimitiveTopology {
    /// Not set.
    #[default]
    Undefined,
    /// One point per vertex.
    PointList,
    /// One line per two vertices.
    LineList,
    /// A line from each vertex to the next.
    LineStrip,
    /// One triangle per three vertices.
    TriangleList,
    /// A triangle from each vertex and the two before it.
    TriangleStrip,
    /// A triangle from each vertex, the one before it and the first.
    TriangleFan,
    /// Lines, each with two neighbouring vertices for the geometry shader.
    LineListAdj,
    /// A line strip, with a neighbouring vertex at each end.
    LineStripAdj,
    /// Triangles, each with three neighbouring vertices for the geometry shader.
    TriangleListAdj,
    /// A triangle strip, with a neighbour after each vertex.
    TriangleStripAdj,
    /// Patches of this many control points, from 1 to 32.
    PatchList(u8),
}

impl PrimitiveTopology {
    const NUMBERS: [(u32, Self); 11] = [
        (0, Self::Undefined),
        (1, Self::PointList),
        (2, Self::LineList),
        (3, Self::LineStrip),
        (4, Self::TriangleList),
        (5, Self::TriangleStrip),
        (6, Self::TriangleFan),
        (10, Self::LineListAdj),
        (11, Self::LineStripAdj),
        (12, Self::TriangleListAdj),
        (13, Self::TriangleStripAdj),
    ];

    /// The value with this number in the D3D12 headers, if there is one.
    pub fn from_raw(raw: u32) -> Option<Self> {
        match raw {
            33..=64 => Some(Self::PatchList(raw as u8 - 32)),
            _ => Self::NUMBERS.iter().find(|row| row.0 == raw).map(|row| row.1),
        }
    }

    /// The kind of pipeline that can draw this topology; `Undefined` if none can.
    pub const fn topology_type(self) -> PrimitiveTopologyType {
        use PrimitiveTopology::*;
        match self {
            PointList => PrimitiveTopologyType::Point,
            LineList | LineStrip | LineListAdj | LineStripAdj => PrimitiveTopologyType::Line,
            TriangleList | TriangleStrip | TriangleFan | TriangleListAdj | TriangleStripAdj => {
                PrimitiveTopologyType::Triangle
            }
            PatchList(1..=32) => PrimitiveTopologyType::Patch,
            Undefined | PatchList(_) => PrimitiveTopologyType::Undefined,
        }
    }

    /// The list of the same primitives.
    pub const fn as_list(self) -> Self {
        match self {
            Self::LineStrip => Self::LineList,
            Self::TriangleStrip | Self::TriangleFan => Self::TriangleList,
            Self::LineStripAdj => Self::LineListAdj,
            Self::TriangleStripAdj => Self::TriangleListAdj,
            list => list,
        }
    }

    /// Whether a [`StripCutValue`] applies.
    pub const fn is_strip(self) -> bool {
        use PrimitiveTopology::*;
        matches!(self, LineStrip | TriangleStrip | TriangleFan | LineStripAdj | TriangleStripAdj)
    }
}

/// The most vertex buffers that can be set.
#[doc(alias = "D3D12_IA_VERTEX_INPUT_RESOURCE_SLOT_COUNT")]
pub const MAX_VERTEX_BUFFERS: usize = 32;

/// When a vertex buffer moves on to its next element.
#[doc(alias = "D3D12_INPUT_CLASSIFICATION")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum InputRate {
    /// With each vertex.
    #[default]
    PerVertex,
    /// After this many instances, or never if 0.
    #[doc(alias = "InstanceDataStepRate")]
    PerInstance(u32),
}

/// One input of the vertex shader, and where it lies in a vertex buffer.
#[doc(alias = "D3D12_INPUT_ELEMENT_DESC")]
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct InputElementDesc {
    /// The HLSL semantic without its number, in any letter case.
    pub semantic_name: Cow<'static, str>,
    /// The number that ends the semantic.
    pub semantic_index: u32,
    /// How the bytes are read.
    pub format: Format,
    /// The vertex buffer.
    pub input_slot: u32,
    /// Bytes from the start of the vertex, or [`Self::APPEND`].
    pub offset: u32,
    /// When the buffer moves on.
    pub rate: InputRate,
}

impl InputElementDesc {
    /// The `offset` of an element that follows the previous one of its slot.
    #[doc(alias = "D3D12_APPEND_ALIGNED_ELEMENT")]
    pub const APPEND: u32 = u32::MAX;

    /// A per-vertex element of slot 0 that follows the previous one.
    pub const fn new(semantic_name: &'static str, semantic_index: u32, format: Format) -> Self {
        Self {
            semantic_name: Cow::Borrowed(semantic_name),
            semantic_index,
            format,
            input_slot: 0,
            offset: Self::APPEND,
            rate: InputRate::PerVertex,
        }
    }

    /// Like [`new`](Self::new), for the input at `location` of a shader that records no semantics,
    /// such as Slang's. Inputs count from 0 in the order of declaration, one for each matrix row.
    pub const fn at_location(location: u32, format: Format) -> Self {
        Self::new(Semantic::LOCATION, location, format)
    }

    /// The same element in another vertex buffer.
    pub fn with_slot(self, input_slot: u32, rate: InputRate) -> Self {
        Self { input_slot, rate, ..self }
    }

    /// The same element, `offset` bytes from the start of the vertex.
    pub fn with_offset(self, offset: u32) -> Self {
        Self { offset, ..self }
    }

    /// What the element's address must be a multiple of.
    pub fn alignment(&self) -> u32 {
        self.format.block_bytes().clamp(1, 4)
    }

    /// The semantic that the element feeds.
    pub fn semantic(&self) -> Semantic {
        Semantic::new(&self.semantic_name, self.semantic_index)
    }
}

/// An HLSL semantic, such as `TEXCOORD1`. Letter case does not matter.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Semantic {
    name: String,
    index: u32,
}

impl Semantic {
    /// The name whose index is a SPIR-V location.
    pub const LOCATION: &'static str = "LOCATION";

    /// The semantic `name` followed by `index`.
    pub fn new(name: &str, index: u32) -> Self {
        Self { name: name.to_ascii_uppercase(), index }
    }

    /// Reads a semantic as HLSL spells it, where no number means 0.
    pub fn parse(text: &str) -> Self {
        let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
        Self::new(name, text[name.len()..].parse().unwrap_or(0))
    }

    /// The number of `LOCATIONn`, which names a variable of a shader that records no semantics.
    pub fn location(&self) -> Option<u32> {
        (self.name == Self::LOCATION).then_some(self.index)
    }

    /// How many rows this one comes after `first`, if it has that name and is no earlier.
    pub fn rows_after(&self, first: &Self) -> Option<u32> {
        self.index.checked_sub(first.index).filter(|_| self.name == first.name)
    }

    /// The semantic of a row of a matrix, or an element of an array, that has this one.
    pub fn row(&self, row: u32) -> Self {
        Self { name: self.name.clone(), index: self.index.saturating_add(row) }
    }
}

impl std::fmt::Display for Semantic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.name, self.index)
    }
}
