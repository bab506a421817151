//! Which Vulkan swapchain shows a back buffer.

use ash::vk::{self, CompositeAlphaFlagsKHR as Alpha, PresentModeKHR as Mode};
use douze_types::{ColorSpace, Vsync};

/// A frame that is to be shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PresentRequest {
    /// The back buffer's format.
    pub format: vk::Format,
    /// What its values mean.
    pub color_space: ColorSpace,
    /// The size of the part that is shown, from its top left corner.
    pub extent: vk::Extent2D,
    /// When it reaches the screen.
    pub vsync: Vsync,
}

/// What a surface offers, apart from what changes with its window's size.
#[derive(Debug, Clone, Default)]
pub struct SurfaceSupport {
    /// Its formats.
    pub formats: Vec<vk::SurfaceFormatKHR>,
    /// Its present modes.
    pub modes: Vec<Mode>,
}

/// The parameters of a Vulkan swapchain whose images are blitted to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SwapchainPlan {
    /// The images' format and colour space.
    pub format: vk::SurfaceFormatKHR,
    /// The images' size, which is empty while the window is minimised.
    pub extent: vk::Extent2D,
    /// The fewest images.
    pub image_count: u32,
    /// The present mode.
    pub mode: Mode,
    /// The transform that the images are said to have had.
    pub transform: vk::SurfaceTransformFlagsKHR,
    /// How the window system treats alpha.
    pub alpha: Alpha,
}

/// A window's size, unless it takes that from its swapchain.
pub fn window_extent(window: &vk::SurfaceCapabilitiesKHR) -> Option<vk::Extent2D> {
    Some(window.current_extent).filter(|extent| extent.width != u32::MAX)
}

impl SurfaceSupport {
    /// The swapchain for `request` in a window as it is now; `None` if the surface has no format
    /// that a blit fills with the right colours.
    pub fn plan(
        &self,
        window: &vk::SurfaceCapabilitiesKHR,
        request: &PresentRequest,
    ) -> Option<SwapchainPlan> {
        let (least, most) = (window.min_image_extent, window.max_image_extent);
        let extent = window_extent(window).unwrap_or(vk::Extent2D {
            width: request.extent.width.max(least.width).min(most.width),
            height: request.extent.height.max(least.height).min(most.height),
        });
        let modes: &[_] = match request.vsync {
            Vsync::On => &[],
            Vsync::Off => &[Mode::MAILBOX],
            Vsync::Tearing => &[Mode::IMMEDIATE, Mode::MAILBOX],
        };
        let mode = modes.iter().copied().find(|mode| self.modes.contains(mode));
        let identity = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let can_stay_upright = window.supported_transforms.contains(identity);
        let alphas = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED, Alpha::POST_MULTIPLIED];
        let most_images = Some(window.max_image_count).filter(|&count| count != 0);
        Some(SwapchainPlan {
            format: self.format_for(request.format, request.color_space)?,
            extent,
            image_count: (window.min_image_count + 1).min(most_images.unwrap_or(u32::MAX)),
            mode: mode.unwrap_or(Mode::FIFO),
            transform: if can_stay_upright { identity } else { window.current_transform },
            alpha: alphas.into_iter().find(|&it| window.supported_composite_alpha.contains(it))?,
        })
    }

    /// Whether the surface can show `space`.
    pub fn has_color_space(&self, space: ColorSpace) -> bool {
        self.format_for(vk::Format::R8G8B8A8_UNORM, space).is_some()
    }

    /// A back buffer's values are already encoded for their colour space, and must pass through
    /// unchanged. Only floats that are shown as sRGB are not: they are linear light, which a blit
    /// to an sRGB format encodes.
    fn format_for(&self, source: vk::Format, space: ColorSpace) -> Option<vk::SurfaceFormatKHR> {
        use vk::{ColorSpaceKHR as Space, Format as F};
        let (color_space, choices): (_, &[_]) = match space {
            ColorSpace::Srgb if source == F::R16G16B16A16_SFLOAT => {
                (Space::SRGB_NONLINEAR, &[F::B8G8R8A8_SRGB, F::R8G8B8A8_SRGB])
            }
            ColorSpace::Srgb => {
                (Space::SRGB_NONLINEAR, &[source, F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM])
            }
            ColorSpace::ScRgb => (Space::EXTENDED_SRGB_LINEAR_EXT, &[F::R16G16B16A16_SFLOAT]),
            ColorSpace::Hdr10 => (
                Space::HDR10_ST2084_EXT,
                &[F::A2B10G10R10_UNORM_PACK32, F::A2R10G10B10_UNORM_PACK32],
            ),
        };
        let mut choices =
            choices.iter().map(|&format| vk::SurfaceFormatKHR { format, color_space });
        choices.find(|choice| self.formats.contains(choice))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extent(width: u32, height: u32) -> vk::Extent2D {
        vk::Extent2D { width, height }
    }

    fn plan(current_extent: vk::Extent2D, format: vk::Format, vsync: Vsync) -> SwapchainPlan {
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let formats = [vk::Format::B8G8R8A8_SRGB, vk::Format::B8G8R8A8_UNORM]
            .map(|format| vk::SurfaceFormatKHR { format, color_space });
        let support =
            SurfaceSupport { formats: formats.into(), modes: vec![Mode::FIFO, Mode::MAILBOX] };
        let window = vk::SurfaceCapabilitiesKHR {
            current_extent,
            min_image_extent: extent(1, 1),
            max_image_extent: extent(4096, 4096),
            supported_composite_alpha: Alpha::OPAQUE,
            ..Default::default()
        };
        let request = PresentRequest {
            format,
            color_space: ColorSpace::Srgb,
            extent: extent(5000, 600),
            vsync,
        };
        support.plan(&window, &request).unwrap()
    }

    #[test]
    fn images_have_the_size_of_the_window_unless_it_has_none() {
        let planned = |window| plan(window, vk::Format::R8G8B8A8_UNORM, Vsync::On).extent;
        assert_eq!(planned(extent(640, 480)), extent(640, 480));
        assert_eq!(planned(extent(0, 0)), extent(0, 0));
        assert_eq!(planned(extent(u32::MAX, u32::MAX)), extent(4096, 600));
    }

    #[test]
    fn only_linear_light_is_encoded_on_its_way_to_the_screen() {
        let planned = |format| plan(extent(8, 8), format, Vsync::On).format.format;
        assert_eq!(planned(vk::Format::R8G8B8A8_UNORM), vk::Format::B8G8R8A8_UNORM);
        assert_eq!(planned(vk::Format::R16G16B16A16_SFLOAT), vk::Format::B8G8R8A8_SRGB);
    }

    #[test]
    fn hdr_is_shown_only_in_a_format_and_a_colour_space_that_the_surface_pairs() {
        use vk::{ColorSpaceKHR as Space, Format as F};
        let pair = |format, color_space| vk::SurfaceFormatKHR { format, color_space };
        let hdr10 = pair(F::A2R10G10B10_UNORM_PACK32, Space::HDR10_ST2084_EXT);
        let formats = vec![pair(F::R16G16B16A16_SFLOAT, Space::SRGB_NONLINEAR), hdr10];
        let mut support = SurfaceSupport { formats, modes: Vec::new() };
        assert_eq!(support.format_for(F::A2B10G10R10_UNORM_PACK32, ColorSpace::Hdr10), Some(hdr10));
        assert!(!support.has_color_space(ColorSpace::ScRgb));

        let linear = pair(F::R16G16B16A16_SFLOAT, Space::EXTENDED_SRGB_LINEAR_EXT);
        support.formats.push(linear);
        assert_eq!(support.format_for(F::R16G16B16A16_SFLOAT, ColorSpace::ScRgb), Some(linear));
    }

    #[test]
    fn a_missing_present_mode_gives_way_to_a_calmer_one() {
        let modes = [Vsync::On, Vsync::Off, Vsync::Tearing]
            .map(|vsync| plan(extent(8, 8), vk::Format::R8G8B8A8_UNORM, vsync).mode);
        assert_eq!(modes, [Mode::FIFO, Mode::MAILBOX, Mode::MAILBOX]);
    }
}
