//! Which part of a resource a view covers, and how a shader addresses it.
//!
//! Each kind of view has its own enum, as in D3D12. All of them lower to a [`Selection`], so the
//! rules are written once.

/// A run of mips or slices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first one.
    pub first: u32,
    /// How many, or [`Span::REST`].
    pub count: u32,
}

impl Span {
    /// The count that means "all from `first` on"; -1 in D3D12.
    pub const REST: u32 = u32::MAX;
    /// All there are.
    pub const ALL: Self = Self::new(0, Self::REST);

    /// `count` of them, from `first` on.
    pub const fn new(first: u32, count: u32) -> Self {
        Self { first, count }
    }

    /// Only this one.
    pub const fn one(index: u32) -> Self {
        Self::new(index, 1)
    }

    /// The span with its count resolved, if it is not empty and lies within `0..total`.
    pub(super) fn within(self, total: u32) -> Option<Self> {
        let rest = total.checked_sub(self.first)?;
        let count = if self.count == Self::REST { rest } else { self.count };
        (1..=rest).contains(&count).then_some(Self::new(self.first, count))
    }
}

impl From<std::ops::Range<u32>> for Span {
    fn from(range: std::ops::Range<u32>) -> Self {
        Self::new(range.start, range.end.saturating_sub(range.start))
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.count {
            Self::REST => write!(f, "{}..", self.first),
            count => write!(f, "{}..{}", self.first, u64::from(self.first) + u64::from(count)),
        }
    }
}

/// The elements of a buffer that a view covers.
#[doc(alias = "D3D12_BUFFER_SRV", alias = "D3D12_BUFFER_UAV")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BufferElements {
    /// The index of the first element.
    pub first: u64,
    /// The number of elements.
    pub count: u32,
    /// What an element is.
    pub layout: ElementLayout,
}

/// What an element of a buffer view is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ElementLayout {
    /// A texel of the view's format: `Buffer<T>`.
    Typed,
    /// A 32-bit word, under the format `R32_TYPELESS`: `ByteAddressBuffer`.
    Raw,
    /// A structure, under the format `UNKNOWN`: `StructuredBuffer<T>`.
    Structured {
        /// The size of the structure in bytes.
        stride: u32,
    },
}

/// How a shader addresses a texture view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant is the HLSL type of the same name")]
pub enum ViewShape {
    Texture1d,
    Texture1dArray,
    Texture2d,
    Texture2dArray,
    Texture2dMs,
    Texture2dMsArray,
    Texture3d,
    TextureCube,
    TextureCubeArray,
}

/// What a shader resource view covers.
///
/// `plane` is 1 for stencil and for chroma, and otherwise 0. The `faces` of a cube array are array
/// slices, six to a cube.
#[doc(alias = "D3D12_SRV_DIMENSION")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant is the HLSL type of the same name")]
pub enum SrvDimension {
    Buffer(BufferElements),
    Texture1d { mips: Span },
    Texture1dArray { mips: Span, slices: Span },
    Texture2d { mips: Span, plane: u32 },
    Texture2dArray { mips: Span, slices: Span, plane: u32 },
    Texture2dMs,
    Texture2dMsArray { slices: Span },
    Texture3d { mips: Span },
    TextureCube { mips: Span },
    TextureCubeArray { mips: Span, faces: Span },
}

/// What an unordered access view covers. The `slices` of a 3D texture run along its depth.
#[doc(alias = "D3D12_UAV_DIMENSION")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant is the HLSL type of the same name")]
pub enum UavDimension {
    Buffer(BufferElements),
    Texture1d { mip: u32 },
    Texture1dArray { mip: u32, slices: Span },
    Texture2d { mip: u32 },
    Texture2dArray { mip: u32, slices: Span },
    Texture3d { mip: u32, slices: Span },
}

/// What a render target view covers. The `slices` of a 3D texture run along its depth, and `count`
/// texels of a buffer are drawn to as one row.
#[doc(alias = "D3D12_RTV_DIMENSION")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant is the HLSL type of the same name")]
pub enum RtvDimension {
    Buffer { first: u64, count: u32 },
    Texture1d { mip: u32 },
    Texture1dArray { mip: u32, slices: Span },
    Texture2d { mip: u32 },
    Texture2dArray { mip: u32, slices: Span },
    Texture2dMs,
    Texture2dMsArray { slices: Span },
    Texture3d { mip: u32, slices: Span },
}

/// What a depth-stencil view covers.
#[doc(alias = "D3D12_DSV_DIMENSION")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant is the HLSL type of the same name")]
pub enum DsvDimension {
    Texture1d { mip: u32 },
    Texture1dArray { mip: u32, slices: Span },
    Texture2d { mip: u32 },
    Texture2dArray { mip: u32, slices: Span },
    Texture2dMs,
    Texture2dMsArray { slices: Span },
}

/// The part of a texture that a dimension names, not yet compared with the texture.
#[derive(Debug, Clone, Copy)]
pub(super) struct Selection {
    pub shape: ViewShape,
    pub mips: Span,
    pub slices: Span,
    /// The plane, where the dimension has a field for it.
    pub plane: Option<u32>,
}

impl Selection {
    pub const fn new(shape: ViewShape, mips: Span, slices: Span) -> Self {
        Self { shape, mips, slices, plane: None }
    }

    const fn of_mip(shape: ViewShape, mip: u32, slices: Span) -> Self {
        Self::new(shape, Span::one(mip), slices)
    }

    const fn on_plane(self, plane: u32) -> Self {
        Self { plane: Some(plane), ..self }
    }
}

/// What a dimension names.
pub(super) enum Coverage {
    Buffer(BufferElements),
    Texture(Selection),
}

/// The array slices that one cube takes.
pub const CUBE_FACES: u32 = 6;
const FIRST: Span = Span::one(0);

impl SrvDimension {
    #[inline]
    pub(super) const fn coverage(self) -> Coverage {
        use {Selection as S, ViewShape::*};
        Coverage::Texture(match self {
            Self::Buffer(elements) => return Coverage::Buffer(elements),
            Self::Texture1d { mips } => S::new(Texture1d, mips, FIRST),
            Self::Texture1dArray { mips, slices } => S::new(Texture1dArray, mips, slices),
            Self::Texture2d { mips, plane } => S::new(Texture2d, mips, FIRST).on_plane(plane),
            Self::Texture2dArray { mips, slices, plane } => {
                S::new(Texture2dArray, mips, slices).on_plane(plane)
            }
            Self::Texture2dMs => S::new(Texture2dMs, FIRST, FIRST),
            Self::Texture2dMsArray { slices } => S::new(Texture2dMsArray, FIRST, slices),
            Self::Texture3d { mips } => S::new(Texture3d, mips, Span::ALL),
            Self::TextureCube { mips } => S::new(TextureCube, mips, Span::new(0, CUBE_FACES)),
            Self::TextureCubeArray { mips, faces } => S::new(TextureCubeArray, mips, faces),
        })
    }
}

impl UavDimension {
    #[inline]
    pub(super) const fn coverage(self) -> Coverage {
        use {Selection as S, ViewShape::*};
        Coverage::Texture(match self {
            Self::Buffer(elements) => return Coverage::Buffer(elements),
            Self::Texture1d { mip } => S::of_mip(Texture1d, mip, FIRST),
            Self::Texture1dArray { mip, slices } => S::of_mip(Texture1dArray, mip, slices),
            Self::Texture2d { mip } => S::of_mip(Texture2d, mip, FIRST),
            Self::Texture2dArray { mip, slices } => S::of_mip(Texture2dArray, mip, slices),
            Self::Texture3d { mip, slices } => S::of_mip(Texture3d, mip, slices),
        })
    }
}

impl RtvDimension {
    pub(super) const fn coverage(self) -> Coverage {
        use {Selection as S, ViewShape::*};
        Coverage::Texture(match self {
            Self::Buffer { first, count } => {
                return Coverage::Buffer(BufferElements {
                    first,
                    count,
                    layout: ElementLayout::Typed,
                });
            }
            Self::Texture1d { mip } => S::of_mip(Texture1d, mip, FIRST),
            Self::Texture1dArray { mip, slices } => S::of_mip(Texture1dArray, mip, slices),
            Self::Texture2d { mip } => S::of_mip(Texture2d, mip, FIRST),
            Self::Texture2dArray { mip, slices } => S::of_mip(Texture2dArray, mip, slices),
            Self::Texture2dMs => S::new(Texture2dMs, FIRST, FIRST),
            Self::Texture2dMsArray { slices } => S::new(Texture2dMsArray, FIRST, slices),
            Self::Texture3d { mip, slices } => S::of_mip(Texture3d, mip, slices),
        })
    }
}

impl DsvDimension {
    pub(super) const fn selection(self) -> Selection {
        use {Selection as S, ViewShape::*};
        match self {
            Self::Texture1d { mip } => S::of_mip(Texture1d, mip, FIRST),
            Self::Texture1dArray { mip, slices } => S::of_mip(Texture1dArray, mip, slices),
            Self::Texture2d { mip } => S::of_mip(Texture2d, mip, FIRST),
            Self::Texture2dArray { mip, slices } => S::of_mip(Texture2dArray, mip, slices),
            Self::Texture2dMs => S::new(Texture2dMs, FIRST, FIRST),
            Self::Texture2dMsArray { slices } => S::new(Texture2dMsArray, FIRST, slices),
        }
    }
}
