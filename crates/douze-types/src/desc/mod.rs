//! Resource descriptions, as a caller writes them.

mod checked;
mod error;
mod format_rules;
mod layout_rules;
mod rules;

pub use checked::CheckedDesc;
pub use error::DescError;

use crate::Format;

d3d12_enum! {
    /// Whether a resource is a buffer, or which kind of texture.
    #[doc(alias = "D3D12_RESOURCE_DIMENSION")]
    pub enum ResourceDimension, prefix "D3D12_RESOURCE_DIMENSION_" {
        /// Describes no resource.
        Unknown = 0 => "UNKNOWN",
        Buffer = 1 => "BUFFER",
        Texture1d = 2 => "TEXTURE1D",
        Texture2d = 3 => "TEXTURE2D",
        Texture3d = 4 => "TEXTURE3D",
    }
}

d3d12_enum! {
    /// How texels are arranged in memory.
    #[doc(alias = "D3D12_TEXTURE_LAYOUT")]
    pub enum TextureLayout, prefix "D3D12_TEXTURE_LAYOUT_" {
        /// The driver's choice, and the normal one for textures.
        Unknown = 0 => "UNKNOWN",
        /// Row after row: buffers and cross-adapter textures.
        RowMajor = 1 => "ROW_MAJOR",
        /// 64 KiB tiles of the standard shape: reserved textures.
        UndefinedSwizzle64Kb = 2 => "64KB_UNDEFINED_SWIZZLE",
        /// 64 KiB tiles with a standard order of texels inside each.
        StandardSwizzle64Kb = 3 => "64KB_STANDARD_SWIZZLE",
    }
}

impl TextureLayout {
    /// Whether this is one of the two layouts made of 64 KiB tiles.
    #[inline]
    pub const fn is_tiled(self) -> bool {
        matches!(self, Self::UndefinedSwizzle64Kb | Self::StandardSwizzle64Kb)
    }
}

d3d12_flags! {
    /// The uses that a resource allows or denies.
    #[doc(alias = "D3D12_RESOURCE_FLAGS")]
    pub struct ResourceFlags, prefix "D3D12_RESOURCE_FLAG_", empty NONE {
        /// Render target views and the RENDER_TARGET state.
        const ALLOW_RENDER_TARGET = 0x1;
        /// Depth-stencil views and the depth states.
        const ALLOW_DEPTH_STENCIL = 0x2;
        /// Unordered access views and the UNORDERED_ACCESS state.
        const ALLOW_UNORDERED_ACCESS = 0x4;
        /// No shader resource views or states.
        const DENY_SHADER_RESOURCE = 0x8;
        /// Lives in a heap with `SHARED_CROSS_ADAPTER`; implies simultaneous access.
        const ALLOW_CROSS_ADAPTER = 0x10;
        /// One writer alongside many readers, on any queues, as long as their texels differ.
        const ALLOW_SIMULTANEOUS_ACCESS = 0x20;
        /// Used only as a reference frame in video decoding.
        const VIDEO_DECODE_REFERENCE_ONLY = 0x40;
        /// Used only as a reference frame in video encoding.
        const VIDEO_ENCODE_REFERENCE_ONLY = 0x80;
        /// A buffer that holds acceleration structures.
        const RAYTRACING_ACCELERATION_STRUCTURE = 0x100;
        /// Lets the driver choose an alignment below the default.
        const USE_TIGHT_ALIGNMENT = 0x400;
    }
}

impl ResourceFlags {
    /// The two flags that make a texture a target.
    pub(crate) const TARGET: Self = Self::ALLOW_RENDER_TARGET.union(Self::ALLOW_DEPTH_STENCIL);

    /// Whether these flags ask for simultaneous access, or imply it (FLAG-6).
    #[inline]
    pub const fn is_simultaneous_access(self) -> bool {
        self.intersects(Self::ALLOW_SIMULTANEOUS_ACCESS.union(Self::ALLOW_CROSS_ADAPTER))
    }
}

/// How many samples each texel has, and in which pattern.
#[doc(alias = "DXGI_SAMPLE_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SampleDesc {
    /// Samples per texel.
    pub count: u32,
    /// The pattern: 0 or [`STANDARD_PATTERN`](Self::STANDARD_PATTERN), which are the same here.
    pub quality: u32,
}

impl SampleDesc {
    /// No multisampling.
    pub const SINGLE: Self = Self::new(1);

    /// The quality that asks for D3D's standard sample positions.
    #[doc(alias = "DXGI_STANDARD_MULTISAMPLE_QUALITY_PATTERN")]
    pub const STANDARD_PATTERN: u32 = u32::MAX;

    /// `count` samples at quality 0.
    pub const fn new(count: u32) -> Self {
        Self { count, quality: 0 }
    }
}

impl std::fmt::Display for SampleDesc {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x at quality {}", self.count, self.quality)
    }
}

impl Default for SampleDesc {
    fn default() -> Self {
        Self::SINGLE
    }
}

/// The texels of a tracked texture that one texel of its feedback map stands for.
#[doc(alias = "D3D12_MIP_REGION")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct MipRegion {
    /// Texels along x.
    pub width: u32,
    /// Texels along y.
    pub height: u32,
    /// 0 or 1.
    pub depth: u32,
}

impl MipRegion {
    /// What every resource but a feedback map has.
    pub const NONE: Self = Self { width: 0, height: 0, depth: 0 };
}

impl std::fmt::Display for MipRegion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        crate::Extent::new(self.width, self.height, self.depth).fmt(f)
    }
}

/// A buffer or a texture. [`check`](Self::check) says whether a device can create it.
///
/// ```
/// use douze_types::{FeatureLevel, Format, Profile, ResourceDesc};
///
/// let desc = ResourceDesc::texture_2d(Format::Bc7Unorm, 1024, 512).with_mips(0);
/// let checked = desc.check(&Profile::reference(FeatureLevel::Level12_0))?;
/// assert_eq!((checked.mip_levels, checked.alignment), (11, 65536));
/// # Ok::<(), douze_types::DescError>(())
/// ```
#[doc(alias = "D3D12_RESOURCE_DESC", alias = "D3D12_RESOURCE_DESC1")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResourceDesc {
    /// Buffer, or which kind of texture.
    pub dimension: ResourceDimension,
    /// The alignment of its place in a heap, in bytes; 0 for the default.
    pub alignment: u64,
    /// A buffer's bytes, or a texture's texels along x.
    pub width: u64,
    /// Texels along y.
    pub height: u32,
    /// The depth of a 3D texture, or the array size of another.
    pub depth_or_array_size: u16,
    /// The number of mips; 0 for the full chain.
    pub mip_levels: u16,
    /// The format of the texels; `Unknown` for a buffer.
    pub format: Format,
    /// Multisampling.
    pub sample_desc: SampleDesc,
    /// The arrangement in memory.
    pub layout: TextureLayout,
    /// The uses allowed or denied.
    pub flags: ResourceFlags,
    /// For a sampler feedback map, the area that each of its texels stands for.
    pub sampler_feedback_mip_region: MipRegion,
}

impl ResourceDesc {
    /// A buffer of `size` bytes.
    pub const fn buffer(size: u64) -> Self {
        Self {
            dimension: ResourceDimension::Buffer,
            width: size,
            layout: TextureLayout::RowMajor,
            ..Self::texture_1d(Format::Unknown, 1)
        }
    }

    /// A 1D texture with one mip.
    pub const fn texture_1d(format: Format, width: u32) -> Self {
        Self { dimension: ResourceDimension::Texture1d, ..Self::texture_2d(format, width, 1) }
    }

    /// A 2D texture with one mip.
    pub const fn texture_2d(format: Format, width: u32, height: u32) -> Self {
        Self {
            dimension: ResourceDimension::Texture2d,
            ..Self::texture_3d(format, width, height, 1)
        }
    }

    /// A 3D texture with one mip.
    pub const fn texture_3d(format: Format, width: u32, height: u32, depth: u16) -> Self {
        Self {
            dimension: ResourceDimension::Texture3d,
            alignment: 0,
            width: width as u64,
            height,
            depth_or_array_size: depth,
            mip_levels: 1,
            format,
            sample_desc: SampleDesc::SINGLE,
            layout: TextureLayout::Unknown,
            flags: ResourceFlags::NONE,
            sampler_feedback_mip_region: MipRegion::NONE,
        }
    }

    /// With this many mips; 0 for the full chain.
    #[must_use]
    pub const fn with_mips(self, mip_levels: u16) -> Self {
        Self { mip_levels, ..self }
    }

    /// With this many array slices.
    #[must_use]
    pub const fn with_array_size(self, array_size: u16) -> Self {
        Self { depth_or_array_size: array_size, ..self }
    }

    /// With these flags added to those it has.
    #[must_use]
    pub const fn with_flags(self, flags: ResourceFlags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    /// With this many samples per texel, at quality 0.
    #[must_use]
    pub const fn with_samples(self, count: u32) -> Self {
        Self { sample_desc: SampleDesc::new(count), ..self }
    }

    /// With this alignment in bytes; 0 for the default.
    #[must_use]
    pub const fn with_alignment(self, alignment: u64) -> Self {
        Self { alignment, ..self }
    }

    /// With this arrangement in memory.
    #[must_use]
    pub const fn with_layout(self, layout: TextureLayout) -> Self {
        Self { layout, ..self }
    }

    /// With each feedback texel standing for `width` x `height` texels of the tracked texture.
    #[must_use]
    pub const fn with_mip_region(self, width: u32, height: u32) -> Self {
        Self { sampler_feedback_mip_region: MipRegion { width, height, depth: 1 }, ..self }
    }

    /// Whether this is a buffer.
    #[inline]
    pub const fn is_buffer(&self) -> bool {
        matches!(self.dimension, ResourceDimension::Buffer)
    }

    /// Whether a texel has several samples.
    #[inline]
    pub const fn is_multisampled(&self) -> bool {
        self.sample_desc.count > 1
    }

    /// Whether this is a texture with `ALLOW_RENDER_TARGET` or `ALLOW_DEPTH_STENCIL`.
    #[inline]
    pub const fn is_target(&self) -> bool {
        !self.is_buffer() && self.flags.intersects(ResourceFlags::TARGET)
    }

    /// Whether queues may use it at once: true of every buffer and cross-adapter texture too.
    #[inline]
    pub const fn is_simultaneous_access(&self) -> bool {
        self.is_buffer() || self.flags.is_simultaneous_access()
    }

    /// The depth of a 3D texture; otherwise 1.
    #[inline]
    pub const fn depth(&self) -> u32 {
        match self.dimension {
            ResourceDimension::Texture3d => self.depth_or_array_size as u32,
            _ => 1,
        }
    }

    /// The number of array slices; 1 for a 3D texture.
    #[inline]
    pub const fn array_size(&self) -> u32 {
        match self.dimension {
            ResourceDimension::Texture3d => 1,
            _ => self.depth_or_array_size as u32,
        }
    }

    /// The number of mips from this size down to one texel (DESC-18).
    #[inline]
    pub const fn full_mip_chain(&self) -> u16 {
        let all_sizes = self.width | self.height as u64 | self.depth() as u64;
        (u64::BITS - all_sizes.leading_zeros()) as u16
    }
}
