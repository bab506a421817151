//! Which Vulkan format holds each DXGI format.
//!
//! A format that has no row cannot be created: most video formats, `R1_UNORM` and
//! `R10G10B10_XR_BIAS_A2_UNORM`.

use ash::vk::{self, ComponentSwizzle as S, Format as Vk, FormatFeatureFlags2 as Can};
use douze_types::{Format, Format::*};

use crate::{Capabilities, Features};

/// The Vulkan component that a shader must read for each of red, green, blue and alpha.
pub type Swizzle = [vk::ComponentSwizzle; 4];

const IN_ORDER: Swizzle = [S::R, S::G, S::B, S::A];
const OPAQUE: Swizzle = [S::R, S::G, S::B, S::ONE];

/// A Vulkan format standing for a DXGI format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct VulkanFormat {
    /// The format.
    pub format: vk::Format,
    /// What makes it read like the DXGI format.
    pub swizzle: Swizzle,
}

impl VulkanFormat {
    const fn new(format: vk::Format) -> Self {
        Self { format, swizzle: IN_ORDER }
    }

    /// Whether it reads like the DXGI format with no swizzle, as buffers and UAVs need.
    pub fn is_in_order(&self) -> bool {
        self.swizzle == IN_ORDER
    }

    /// Whether its alpha bits are padding, which reads and blends as 1.
    pub fn has_padding_alpha(&self) -> bool {
        self.swizzle == OPAQUE
    }

    /// What it can do in an image for the DXGI format: Vulkan swizzles reads, never writes.
    #[inline]
    pub fn image_features(&self, capabilities: &Capabilities) -> vk::FormatFeatureFlags2 {
        let features = capabilities.formats.get(self.format).image;
        match self.swizzle {
            IN_ORDER => features,
            OPAQUE => features & !Can::STORAGE_IMAGE,
            _ => features & !(Can::STORAGE_IMAGE | Can::COLOR_ATTACHMENT),
        }
    }

    /// What it can do in a buffer for the DXGI format: Vulkan has no swizzle there. Every buffer
    /// has storage usage, which a view inherits unless maintenance5 lets it name its own.
    pub fn buffer_features(&self, capabilities: &Capabilities) -> vk::FormatFeatureFlags2 {
        let features = capabilities.formats.get(self.format).buffer;
        let has_views = features.contains(Can::STORAGE_TEXEL_BUFFER)
            || capabilities.features.contains(Features::MAINTENANCE_5);
        match (self.is_in_order(), has_views) {
            (false, _) => Can::empty(),
            (true, false) => features & !Can::UNIFORM_TEXEL_BUFFER,
            (true, true) => features,
        }
    }
}

/// Each row's DXGI formats have the bits of its Vulkan format. A typeless format takes the member
/// of its family that can do the most.
const COUNTERPARTS: &[(&[Format], vk::Format)] = &[
    (&[R32G32B32A32Float, R32G32B32A32Typeless], Vk::R32G32B32A32_SFLOAT),
    (&[R32G32B32A32Uint], Vk::R32G32B32A32_UINT),
    (&[R32G32B32A32Sint], Vk::R32G32B32A32_SINT),
    (&[R32G32B32Float, R32G32B32Typeless], Vk::R32G32B32_SFLOAT),
    (&[R32G32B32Uint], Vk::R32G32B32_UINT),
    (&[R32G32B32Sint], Vk::R32G32B32_SINT),
    (&[R32G32Float, R32G32Typeless], Vk::R32G32_SFLOAT),
    (&[R32G32Uint], Vk::R32G32_UINT),
    (&[R32G32Sint], Vk::R32G32_SINT),
    (&[R32Float, R32Typeless], Vk::R32_SFLOAT),
    (&[R32Uint], Vk::R32_UINT),
    (&[R32Sint], Vk::R32_SINT),
    (&[R16G16B16A16Float, R16G16B16A16Typeless], Vk::R16G16B16A16_SFLOAT),
    (&[R16G16B16A16Unorm], Vk::R16G16B16A16_UNORM),
    (&[R16G16B16A16Snorm], Vk::R16G16B16A16_SNORM),
    (&[R16G16B16A16Uint], Vk::R16G16B16A16_UINT),
    (&[R16G16B16A16Sint], Vk::R16G16B16A16_SINT),
    (&[R16G16Float, R16G16Typeless], Vk::R16G16_SFLOAT),
    (&[R16G16Unorm], Vk::R16G16_UNORM),
    (&[R16G16Snorm], Vk::R16G16_SNORM),
    (&[R16G16Uint], Vk::R16G16_UINT),
    (&[R16G16Sint], Vk::R16G16_SINT),
    (&[R16Float, R16Typeless], Vk::R16_SFLOAT),
    (&[R16Unorm], Vk::R16_UNORM),
    (&[R16Snorm], Vk::R16_SNORM),
    (&[R16Uint], Vk::R16_UINT),
    (&[R16Sint], Vk::R16_SINT),
    // An image holds each pair as two texels: see `copy/pairs.rs`.
    (&[R8G8B8A8Unorm, R8G8B8A8Typeless, R8G8B8G8Unorm, G8R8G8B8Unorm], Vk::R8G8B8A8_UNORM),
    (&[R8G8B8A8UnormSrgb], Vk::R8G8B8A8_SRGB),
    (&[R8G8B8A8Snorm], Vk::R8G8B8A8_SNORM),
    (&[R8G8B8A8Uint], Vk::R8G8B8A8_UINT),
    (&[R8G8B8A8Sint], Vk::R8G8B8A8_SINT),
    (&[R8G8Unorm, R8G8Typeless], Vk::R8G8_UNORM),
    (&[R8G8Snorm], Vk::R8G8_SNORM),
    (&[R8G8Uint], Vk::R8G8_UINT),
    (&[R8G8Sint], Vk::R8G8_SINT),
    (&[R8Unorm, R8Typeless], Vk::R8_UNORM),
    (&[R8Snorm], Vk::R8_SNORM),
    (&[R8Uint], Vk::R8_UINT),
    (&[R8Sint], Vk::R8_SINT),
    (&[A8Unorm], Vk::A8_UNORM_KHR),
    (&[B8G8R8A8Unorm, B8G8R8A8Typeless, B8G8R8X8Unorm, B8G8R8X8Typeless], Vk::B8G8R8A8_UNORM),
    (&[B8G8R8A8UnormSrgb, B8G8R8X8UnormSrgb], Vk::B8G8R8A8_SRGB),
    // DXGI names a packed format from its low bits up, Vulkan from its high bits down.
    (&[R10G10B10A2Unorm, R10G10B10A2Typeless], Vk::A2B10G10R10_UNORM_PACK32),
    (&[R10G10B10A2Uint], Vk::A2B10G10R10_UINT_PACK32),
    (&[R11G11B10Float], Vk::B10G11R11_UFLOAT_PACK32),
    (&[R9G9B9E5SharedExp], Vk::E5B9G9R9_UFLOAT_PACK32),
    (&[B5G6R5Unorm], Vk::R5G6B5_UNORM_PACK16),
    (&[B5G5R5A1Unorm], Vk::A1R5G5B5_UNORM_PACK16),
    (&[B4G4R4A4Unorm], Vk::A4R4G4B4_UNORM_PACK16),
    (&[A4B4G4R4Unorm], Vk::R4G4B4A4_UNORM_PACK16),
    (&[Bc1Unorm, Bc1Typeless], Vk::BC1_RGBA_UNORM_BLOCK),
    (&[Bc1UnormSrgb], Vk::BC1_RGBA_SRGB_BLOCK),
    (&[Bc2Unorm, Bc2Typeless], Vk::BC2_UNORM_BLOCK),
    (&[Bc2UnormSrgb], Vk::BC2_SRGB_BLOCK),
    (&[Bc3Unorm, Bc3Typeless], Vk::BC3_UNORM_BLOCK),
    (&[Bc3UnormSrgb], Vk::BC3_SRGB_BLOCK),
    (&[Bc4Unorm, Bc4Typeless], Vk::BC4_UNORM_BLOCK),
    (&[Bc4Snorm], Vk::BC4_SNORM_BLOCK),
    (&[Bc5Unorm, Bc5Typeless], Vk::BC5_UNORM_BLOCK),
    (&[Bc5Snorm], Vk::BC5_SNORM_BLOCK),
    (&[Bc6hUf16, Bc6hTypeless], Vk::BC6H_UFLOAT_BLOCK),
    (&[Bc6hSf16], Vk::BC6H_SFLOAT_BLOCK),
    (&[Bc7Unorm, Bc7Typeless], Vk::BC7_UNORM_BLOCK),
    (&[Bc7UnormSrgb], Vk::BC7_SRGB_BLOCK),
    (&[D16Unorm], Vk::D16_UNORM),
    (&[D32Float], Vk::D32_SFLOAT),
    (
        &[D24UnormS8Uint, R24G8Typeless, R24UnormX8Typeless, X24TypelessG8Uint],
        Vk::D24_UNORM_S8_UINT,
    ),
    (
        &[D32FloatS8X24Uint, R32G8X24Typeless, R32FloatX8X24Typeless, X32TypelessG8X24Uint],
        Vk::D32_SFLOAT_S8_UINT,
    ),
    (&[Nv12], Vk::G8_B8R8_2PLANE_420_UNORM),
    // P010 is P016 in which the low bits happen to be zeros.
    (&[P016, P010], Vk::G16_B16R16_2PLANE_420_UNORM),
    // One texel a region, one bit a mip.
    (&[SamplerFeedbackMinMipOpaque, SamplerFeedbackMipRegionUsedOpaque], Vk::R32_UINT),
];

/// What stands in for a format that the device lacks. Colour substitutes have the same bits.
const SUBSTITUTES: &[(vk::Format, vk::Format, Swizzle)] = &[
    (Vk::D24_UNORM_S8_UINT, Vk::D32_SFLOAT_S8_UINT, IN_ORDER),
    (Vk::A8_UNORM_KHR, Vk::R8_UNORM, [S::ZERO, S::ZERO, S::ZERO, S::R]),
    (Vk::A4R4G4B4_UNORM_PACK16, Vk::B4G4R4A4_UNORM_PACK16, [S::G, S::R, S::A, S::B]),
    (Vk::R4G4B4A4_UNORM_PACK16, Vk::B4G4R4A4_UNORM_PACK16, [S::B, S::G, S::R, S::A]),
];

/// The formats that a device may be asked about only once a feature is enabled.
const GATED: &[(vk::Format, Features)] = &[
    (Vk::A8_UNORM_KHR, Features::MAINTENANCE_5),
    (Vk::A4R4G4B4_UNORM_PACK16, Features::FORMATS_4444),
];

#[derive(Clone, Copy)]
struct FormatChoice {
    first: VulkanFormat,
    substitute: Option<VulkanFormat>,
}

/// The tables above, indexed by DXGI value.
static CHOICES: [Option<FormatChoice>; Format::VALUE_COUNT] = {
    let mut choices = [None; Format::VALUE_COUNT];
    let mut row = 0;
    while row < COUNTERPARTS.len() {
        let (formats, counterpart) = COUNTERPARTS[row];
        let mut member = 0;
        while member < formats.len() {
            choices[formats[member] as usize] = Some(choice(formats[member], counterpart));
            member += 1;
        }
        row += 1;
    }
    choices
};

const fn choice(format: Format, counterpart: vk::Format) -> FormatChoice {
    let mut choice = FormatChoice { first: VulkanFormat::new(counterpart), substitute: None };
    choice.first.swizzle = match format {
        B8G8R8X8Typeless | B8G8R8X8Unorm | B8G8R8X8UnormSrgb | R8G8B8G8Unorm => OPAQUE,
        G8R8G8B8Unorm => [S::G, S::R, S::A, S::ONE],
        _ => IN_ORDER,
    };
    let mut row = 0;
    while row < SUBSTITUTES.len() {
        let (absent, format, swizzle) = SUBSTITUTES[row];
        if absent.as_raw() == counterpart.as_raw() {
            choice.substitute = Some(VulkanFormat { format, swizzle });
        }
        row += 1;
    }
    choice
}

/// The Vulkan format that holds `format` on this device, if Vulkan has one at all. Whether the
/// device can use it is a matter for [`VulkanFormat::image_features`].
#[inline]
pub fn vulkan_format(format: Format, capabilities: &Capabilities) -> Option<VulkanFormat> {
    let FormatChoice { first, substitute } = CHOICES[format as usize]?;
    let is_usable = || {
        let features = capabilities.formats.get(first.format).image;
        let is_depth = format_aspects(first.format) != vk::ImageAspectFlags::COLOR;
        features.contains(Can::SAMPLED_IMAGE)
            && (!is_depth || features.contains(Can::DEPTH_STENCIL_ATTACHMENT))
    };
    Some(substitute.filter(|_| !is_usable()).unwrap_or(first))
}

/// How `format` is viewed in an image whose own format is `image`, if it can be. Vulkan's A8 is
/// compatible with no other format (06722), so in any other image its substitute serves.
pub(crate) fn format_in_image(
    format: Format,
    image: vk::Format,
    capabilities: &Capabilities,
) -> Option<VulkanFormat> {
    let held = vulkan_format(format, capabilities)?;
    match [held.format, image].map(|it| it == Vk::A8_UNORM_KHR) {
        [true, false] => CHOICES[format as usize]?.substitute,
        [false, true] => None,
        _ => Some(held),
    }
}

/// The typed DXGI format with the same channels as a colour format.
pub(crate) fn dxgi_format(format: vk::Format) -> Option<Format> {
    COUNTERPARTS.iter().find(|row| row.1 == format).map(|row| row.0[0])
}

/// The Vulkan formats that may hold `format`, whatever the device.
pub(crate) fn candidates(format: Format) -> impl Iterator<Item = vk::Format> {
    let choices = CHOICES[format as usize].into_iter();
    choices
        .flat_map(|choice| [Some(choice.first), choice.substitute])
        .flatten()
        .map(|held| held.format)
}

/// Every Vulkan format that douze may use, once each, with the features that must be enabled
/// before the driver is asked about it. [`Capabilities::formats`] is filled from these.
pub fn queried_formats() -> impl Iterator<Item = (vk::Format, Features)> {
    let counterparts = COUNTERPARTS.iter().map(|&(_, format)| format);
    let mut formats: Vec<_> = counterparts.chain(SUBSTITUTES.iter().map(|row| row.1)).collect();
    formats.sort_unstable();
    formats.dedup();
    formats.into_iter().map(|format| {
        let gate = GATED.iter().find(|(gated, _)| *gated == format);
        (format, gate.map_or(Features::empty(), |&(_, features)| features))
    })
}

/// Whether one of the [`queried_formats`] is video in two planes, the second with a quarter of the
/// texels. Views and copies name a plane's aspect. Barriers name `COLOR`, and so cover both.
#[inline]
pub fn is_planar(format: vk::Format) -> bool {
    matches!(format, Vk::G8_B8R8_2PLANE_420_UNORM | Vk::G16_B16R16_2PLANE_420_UNORM)
}

/// The create flags of a [planar](is_planar) image, whose planes are viewed in plain formats. Those
/// can do more than the image's own.
pub const PLANAR_FLAGS: vk::ImageCreateFlags = vk::ImageCreateFlags::from_raw(
    vk::ImageCreateFlags::MUTABLE_FORMAT.as_raw() | vk::ImageCreateFlags::EXTENDED_USAGE.as_raw(),
);

/// The aspect that holds a D3D12 plane of an image in `format`, which has `aspects`.
#[inline]
pub(crate) fn plane_aspect(
    format: vk::Format,
    aspects: vk::ImageAspectFlags,
    plane: u32,
) -> vk::ImageAspectFlags {
    use vk::ImageAspectFlags as Aspect;
    match (is_planar(format), plane) {
        (false, 0) => aspects & !Aspect::STENCIL,
        (false, _) => aspects & Aspect::STENCIL,
        (true, 0) => Aspect::PLANE_0,
        (true, _) => Aspect::PLANE_1,
    }
}

/// The aspects of one of the [`queried_formats`].
#[inline]
pub fn format_aspects(format: vk::Format) -> vk::ImageAspectFlags {
    use vk::ImageAspectFlags as Aspect;
    match format {
        Vk::D16_UNORM | Vk::D32_SFLOAT => Aspect::DEPTH,
        Vk::D24_UNORM_S8_UINT | Vk::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
        _ => Aspect::COLOR,
    }
}
