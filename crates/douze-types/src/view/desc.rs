//! The descriptions of views. Where one is optional, its absence means the whole resource (mip 0
//! for anything but a shader resource view) in the resource's own format.

use super::{
    BufferElements, ComponentMapping, DsvDimension, ElementLayout, RtvDimension, Span,
    SrvDimension, UavDimension,
};
use crate::Format;

/// A view that shaders read.
#[doc(alias = "D3D12_SHADER_RESOURCE_VIEW_DESC")]
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShaderResourceViewDesc {
    /// The format in which texels are read. For a texture, `Unknown` means its own.
    pub format: Format,
    /// What the view covers.
    pub dimension: SrvDimension,
    /// Where each component comes from. Buffers take only the default.
    pub component_mapping: ComponentMapping,
    /// The most detailed mip that may be read, counted from the texture's mip 0.
    #[doc(alias = "ResourceMinLODClamp")]
    pub min_lod_clamp: f32,
}

impl ShaderResourceViewDesc {
    /// A view of `dimension`, with the default mapping and no clamp.
    pub const fn new(format: Format, dimension: SrvDimension) -> Self {
        Self { format, dimension, component_mapping: ComponentMapping::DEFAULT, min_lod_clamp: 0.0 }
    }

    /// Every mip of a 2D texture's first slice, on the plane that `format` reads.
    pub const fn texture_2d(format: Format) -> Self {
        Self::new(format, SrvDimension::Texture2d { mips: Span::ALL, plane: format.viewed_plane() })
    }

    /// Every mip of the cube in a texture's first six slices.
    pub const fn texture_cube(format: Format) -> Self {
        Self::new(format, SrvDimension::TextureCube { mips: Span::ALL })
    }

    /// The same view with another component mapping.
    pub const fn with_component_mapping(self, component_mapping: ComponentMapping) -> Self {
        Self { component_mapping, ..self }
    }

    /// The same view, reading no mip more detailed than `min_lod_clamp`.
    pub const fn with_min_lod_clamp(self, min_lod_clamp: f32) -> Self {
        Self { min_lod_clamp, ..self }
    }
}

/// A view that shaders read and write.
#[doc(alias = "D3D12_UNORDERED_ACCESS_VIEW_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct UnorderedAccessViewDesc {
    /// The format in which texels are accessed. For a texture, `Unknown` means its own.
    pub format: Format,
    /// What the view covers.
    pub dimension: UavDimension,
    /// Where a structured view's counter lies in the counter resource; 0 if there is none.
    #[doc(alias = "CounterOffsetInBytes")]
    pub counter_offset: u64,
}

impl UnorderedAccessViewDesc {
    /// A view of `dimension`.
    pub const fn new(format: Format, dimension: UavDimension) -> Self {
        Self { format, dimension, counter_offset: 0 }
    }

    /// One mip of a 2D texture's first slice.
    pub const fn texture_2d(format: Format, mip: u32) -> Self {
        Self::new(format, UavDimension::Texture2d { mip })
    }

    /// The same view with its counter at another offset.
    pub const fn with_counter_offset(self, counter_offset: u64) -> Self {
        Self { counter_offset, ..self }
    }
}

macro_rules! buffer_constructors {
    ($desc:ident, $dimension:ident) => {
        impl $desc {
            /// `count` texels of a buffer, from texel `first` on.
            pub const fn typed_buffer(format: Format, first: u64, count: u32) -> Self {
                Self::buffer(format, first, count, ElementLayout::Typed)
            }

            /// `count` 32-bit words of a buffer, from word `first` on.
            pub const fn raw_buffer(first: u64, count: u32) -> Self {
                Self::buffer(Format::R32Typeless, first, count, ElementLayout::Raw)
            }

            /// `count` structures of `stride` bytes, from structure `first` on.
            pub const fn structured_buffer(first: u64, count: u32, stride: u32) -> Self {
                Self::buffer(Format::Unknown, first, count, ElementLayout::Structured { stride })
            }

            const fn buffer(format: Format, first: u64, count: u32, layout: ElementLayout) -> Self {
                Self::new(format, $dimension::Buffer(BufferElements { first, count, layout }))
            }
        }
    };
}

buffer_constructors!(ShaderResourceViewDesc, SrvDimension);
buffer_constructors!(UnorderedAccessViewDesc, UavDimension);

/// A view that is drawn to.
#[doc(alias = "D3D12_RENDER_TARGET_VIEW_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RenderTargetViewDesc {
    /// The format in which texels are written; `Unknown` means the texture's own.
    pub format: Format,
    /// What the view covers.
    pub dimension: RtvDimension,
}

impl RenderTargetViewDesc {
    /// A view of `dimension`.
    pub const fn new(format: Format, dimension: RtvDimension) -> Self {
        Self { format, dimension }
    }

    /// One mip of a 2D texture's first slice.
    pub const fn texture_2d(format: Format, mip: u32) -> Self {
        Self::new(format, RtvDimension::Texture2d { mip })
    }

    /// `count` texels of a buffer, from texel `first` on.
    pub const fn buffer(format: Format, first: u64, count: u32) -> Self {
        Self::new(format, RtvDimension::Buffer { first, count })
    }
}

d3d12_flags! {
    /// The planes that a depth-stencil view only reads.
    #[doc(alias = "D3D12_DSV_FLAGS")]
    pub struct DsvFlags, prefix "D3D12_DSV_FLAG_", empty NONE {
        /// Depth is tested and never written, so it may be sampled in the same draw.
        const READ_ONLY_DEPTH = 0x1;
        /// The same for stencil.
        const READ_ONLY_STENCIL = 0x2;
    }
}

/// A view for depth and stencil tests.
#[doc(alias = "D3D12_DEPTH_STENCIL_VIEW_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DepthStencilViewDesc {
    /// A depth format; `Unknown` means the texture's own.
    pub format: Format,
    /// What the view covers.
    pub dimension: DsvDimension,
    /// The planes that are only read.
    pub flags: DsvFlags,
}

impl DepthStencilViewDesc {
    /// A writable view of `dimension`.
    pub const fn new(format: Format, dimension: DsvDimension) -> Self {
        Self { format, dimension, flags: DsvFlags::NONE }
    }

    /// One mip of a 2D texture's first slice.
    pub const fn texture_2d(format: Format, mip: u32) -> Self {
        Self::new(format, DsvDimension::Texture2d { mip })
    }

    /// The same view with other flags.
    pub const fn with_flags(self, flags: DsvFlags) -> Self {
        Self { flags, ..self }
    }
}

/// A range of a buffer that shaders read as constants.
#[doc(alias = "D3D12_CONSTANT_BUFFER_VIEW_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConstantBufferViewDesc {
    /// Where the constants start in the buffer: a multiple of [`Self::ALIGNMENT`].
    pub offset: u64,
    /// Their size: a multiple of [`Self::ALIGNMENT`], up to [`Self::MAX_SIZE`].
    pub size_in_bytes: u32,
}

impl ConstantBufferViewDesc {
    /// What offsets and sizes are multiples of.
    #[doc(alias = "D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT")]
    pub const ALIGNMENT: u32 = 256;
    /// The size of 4096 four-component constants.
    pub const MAX_SIZE: u32 = 65536;

    /// `size_in_bytes` bytes from `offset` on.
    pub const fn new(offset: u64, size_in_bytes: u32) -> Self {
        Self { offset, size_in_bytes }
    }
}
