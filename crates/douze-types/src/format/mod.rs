//! DXGI formats: what each one is, whatever the device.

mod support;
mod table;
mod texel;

pub use support::*;
pub use table::Format;
use table::{FORMAT_INFO, FormatInfo};
pub use texel::*;

/// The groups of formats that the rules tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FormatKind {
    /// No format: what buffers have.
    Unknown,
    /// One uncompressed colour per texel.
    Color,
    /// Depth alone.
    Depth,
    /// The two families with a depth plane and a stencil plane, view formats included.
    DepthStencil,
    /// BC1 to BC7.
    BlockCompressed,
    /// Several texels in one element: `R1_UNORM` and the two RGB pair formats.
    Packed,
    /// Video in one plane.
    Video,
    /// Video with luma and chroma in separate planes.
    VideoPlanar,
    /// Video in a layout that only the driver knows.
    VideoOpaque,
    /// A sampler feedback map.
    Feedback,
}

/// How a format's bits are read. For a depth-stencil format, this describes the depth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ComponentType {
    /// A view decides, or the bits are opaque.
    Typeless,
    /// Floating point.
    Float,
    /// Fixed point from 0 to 1.
    Unorm,
    /// Fixed point from 0 to 1, with colour on the sRGB curve.
    Srgb,
    /// Fixed point from -1 to 1.
    Snorm,
    /// Unsigned integers.
    Uint,
    /// Signed integers.
    Sint,
}

impl ComponentType {
    /// Whether shaders see integers, which can be neither filtered nor blended.
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::Uint | Self::Sint)
    }
}

#[expect(clippy::derivable_impls, reason = "the table macro cannot mark one row")]
impl Default for Format {
    fn default() -> Self {
        Self::Unknown
    }
}

impl Format {
    /// One more than the largest value: the length of a table indexed by `format as usize`.
    pub const VALUE_COUNT: usize = Self::A4B4G4R4Unorm as usize + 1;

    #[inline]
    const fn info(self) -> &'static FormatInfo {
        &FORMAT_INFO[self as usize]
    }

    /// The group that the format belongs to.
    #[inline]
    pub const fn kind(self) -> FormatKind {
        self.info().kind
    }

    /// How the bits are read.
    #[inline]
    pub const fn component_type(self) -> ComponentType {
        self.info().component
    }

    /// The bytes in one block, which for most formats is one texel.
    ///
    /// For planar and opaque video this is one texel of plane 0, and for depth with stencil the
    /// nominal size of both. Copies of those use [`plane_format`](Self::plane_format).
    #[inline]
    pub const fn block_bytes(self) -> u32 {
        self.info().bytes as u32
    }

    /// The width of a block in texels; for planar video, the horizontal chroma subsampling.
    #[inline]
    pub const fn block_width(self) -> u32 {
        self.info().block.0 as u32
    }

    /// The height of a block in texels; for planar video, the vertical chroma subsampling.
    #[inline]
    pub const fn block_height(self) -> u32 {
        self.info().block.1 as u32
    }

    /// The number of planes, each of which has its own subresources.
    #[doc(alias = "D3D12GetFormatPlaneCount")]
    #[inline]
    pub const fn plane_count(self) -> u32 {
        match (self, self.kind()) {
            (Self::V208 | Self::V408, _) => 3,
            (_, FormatKind::DepthStencil | FormatKind::VideoPlanar) => 2,
            _ => 1,
        }
    }

    /// The format in which `plane` is copied (FOOT-4): the format itself if it has one plane,
    /// and `Unknown` for a plane that it lacks.
    #[inline]
    pub const fn plane_format(self, plane: u32) -> Self {
        match (self, plane) {
            _ if plane >= self.plane_count() => Self::Unknown,
            _ if self.plane_count() == 1 => self,
            (_, 0) if self.has_stencil() => Self::R32Typeless,
            (Self::P010 | Self::P016, 0) => Self::R16Typeless,
            (Self::P010 | Self::P016, _) => Self::R16G16Typeless,
            (Self::Nv12 | Self::Nv11 | Self::P208, 1) => Self::R8G8Typeless,
            _ => Self::R8Typeless,
        }
    }

    /// The typeless format that heads this format's family, if it has a family.
    #[inline]
    pub const fn typeless_family(self) -> Option<Self> {
        match self.info().family {
            Self::Unknown => None,
            family => Some(family),
        }
    }

    /// Every format of this one's family, the typeless one first; or just this one.
    #[inline]
    pub const fn family_members(self) -> &'static [Self] {
        let (members, count) = &FAMILIES[self as usize];
        members.split_at(*count).0
    }

    /// Whether the two formats are equal or of one typeless family.
    #[inline]
    pub const fn is_in_family_of(self, other: Self) -> bool {
        self.family_head() as u32 == other.family_head() as u32
    }

    const fn family_head(self) -> Self {
        match self.typeless_family() {
            Some(family) => family,
            None => self,
        }
    }

    /// Whether this heads a family. View formats such as `R24_UNORM_X8_TYPELESS` do not.
    #[inline]
    pub const fn is_typeless(self) -> bool {
        matches!(self.typeless_family(), Some(family) if family as u32 == self as u32)
    }

    /// Whether this is one of BC1 to BC7.
    #[inline]
    pub const fn is_block_compressed(self) -> bool {
        matches!(self.kind(), FormatKind::BlockCompressed)
    }

    /// Whether a texture of this format has a stencil plane.
    #[inline]
    pub const fn has_stencil(self) -> bool {
        matches!(self.kind(), FormatKind::DepthStencil)
    }

    /// Whether this is one of the four formats that a depth-stencil view can have.
    #[inline]
    pub const fn is_depth(self) -> bool {
        matches!(
            self,
            Self::D16Unorm | Self::D32Float | Self::D24UnormS8Uint | Self::D32FloatS8X24Uint
        )
    }

    /// Whether this is a video format of any kind.
    #[inline]
    pub const fn is_video(self) -> bool {
        matches!(self.kind(), FormatKind::Video | FormatKind::VideoPlanar | FormatKind::VideoOpaque)
    }

    /// Whether this is video with its luma and its chroma in planes of their own.
    #[inline]
    pub const fn is_planar_video(self) -> bool {
        matches!(self.kind(), FormatKind::VideoPlanar)
    }

    /// Whether this is one of the two sampler feedback formats.
    #[inline]
    pub const fn is_feedback(self) -> bool {
        matches!(self.kind(), FormatKind::Feedback)
    }

    /// Whether a display can scan this format out.
    pub const fn is_displayable(self) -> bool {
        matches!(
            self,
            Self::R16G16B16A16Float
                | Self::R10G10B10A2Unorm
                | Self::R10G10B10XrBiasA2Unorm
                | Self::R8G8B8A8Unorm
                | Self::R8G8B8A8UnormSrgb
                | Self::B8G8R8A8Unorm
                | Self::B8G8R8A8UnormSrgb
        )
    }

    /// Whether D3D12 lets a texture of this format be made of 64 KiB tiles (TILE-3).
    pub const fn is_tileable(self) -> bool {
        matches!(self.kind(), FormatKind::Color | FormatKind::Depth | FormatKind::BlockCompressed)
            && self.block_bytes().is_power_of_two()
    }
}

const LARGEST_FAMILY: usize = 7;

/// The members of each format's family and their number, gathered from the table at compile time.
static FAMILIES: [([Format; LARGEST_FAMILY], usize); Format::VALUE_COUNT] = {
    let mut families = [([Format::Unknown; LARGEST_FAMILY], 1); Format::VALUE_COUNT];
    let mut row = 0;
    while row < Format::ALL.len() {
        let format = Format::ALL[row];
        let (members, count) = &mut families[format as usize];
        members[0] = format.family_head();
        let mut other_row = 0;
        while other_row < Format::ALL.len() {
            let other = Format::ALL[other_row];
            if other.is_in_family_of(format) && other as u32 != members[0] as u32 {
                members[*count] = other;
                *count += 1;
            }
            other_row += 1;
        }
        row += 1;
    }
    families
};
