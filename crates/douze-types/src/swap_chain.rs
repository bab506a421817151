//! Descriptions of swap chains.

use crate::Format;
use crate::ensure::ensure;

/// The textures that a window shows in turn.
#[doc(alias = "DXGI_SWAP_CHAIN_DESC1")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SwapChainDesc {
    /// The back buffers' width; 0 takes the window's.
    pub width: u32,
    /// The back buffers' height; 0 takes the window's.
    pub height: u32,
    /// One of [`FORMATS`](Self::FORMATS).
    pub format: Format,
    /// How many back buffers there are, from 2 to 16.
    pub buffer_count: u32,
}

/// When a presented frame reaches the screen. A choice that the window system lacks gives way to
/// the one above it.
#[doc(alias = "SyncInterval")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Vsync {
    /// Each frame is shown at a vertical blank, which paces the renderer.
    #[default]
    On,
    /// The newest frame is shown at each vertical blank, and the renderer runs freely.
    Off,
    /// Each frame is shown at once, and may tear.
    #[doc(alias = "DXGI_PRESENT_ALLOW_TEARING")]
    Tearing,
}

d3d12_enum! {
    /// What the values in a back buffer mean to the display.
    ///
    /// `Srgb` suits every display. `ScRgb` is linear light with sRGB's primaries, in which 1 is 80
    /// nits and brighter values are allowed. `Hdr10` is the ST 2084 curve with BT.2020's primaries.
    #[doc(alias = "DXGI_COLOR_SPACE_TYPE")]
    pub enum ColorSpace, prefix "DXGI_COLOR_SPACE_" {
        Srgb = 0 => "RGB_FULL_G22_NONE_P709",
        ScRgb = 1 => "RGB_FULL_G10_NONE_P709",
        Hdr10 = 12 => "RGB_FULL_G2084_NONE_P2020",
    }
}

rule_errors! {
    /// Why a swap chain cannot exist, or cannot do what it was asked.
    pub enum SwapChainError {
        BufferCount { count: u32 } => "SWAP-1",
            "a swap chain has 2 to 16 back buffers, not {count}; 2 or 3 suit most renderers";
        Format { format: Format } => "SWAP-2",
            "back buffers cannot be {format}; use R8G8B8A8_UNORM or B8G8R8A8_UNORM, with an _SRGB \
             view if you need one, or R10G10B10A2_UNORM or R16G16B16A16_FLOAT";
        NoSuchBuffer { index: u32, count: u32 } => "SWAP-3",
            "there is no back buffer {index} among {count}; count from 0";
        UnknownSize => "SWAP-4",
            "there is no window, or it takes its size from the swap chain as on Wayland; give a \
             width and a height that are not 0";
        ColorSpace { space: ColorSpace } => "SWAP-5",
            "this window cannot show {space}; ask `check_color_space_support` first";
        FrameLatency { frames: u32 } => "SWAP-6",
            "the frame latency is 1 to 16 frames, not {frames}; 1 or 2 suit most renderers";
        SourceSize { size: [u32; 2], buffers: [u32; 2] } => "SWAP-7",
            "{size:?} pixels cannot be shown from back buffers of {buffers:?}; give a size that \
             fits and is not empty";
    }
}

impl SwapChainDesc {
    /// The formats of DXGI's flip model.
    pub const FORMATS: [Format; 4] = [
        Format::R8G8B8A8Unorm,
        Format::B8G8R8A8Unorm,
        Format::R10G10B10A2Unorm,
        Format::R16G16B16A16Float,
    ];

    /// The most back buffers.
    #[doc(alias = "DXGI_MAX_SWAP_CHAIN_BUFFERS")]
    pub const MAX_BUFFERS: u32 = 16;

    /// Two back buffers.
    pub const fn new(format: Format, width: u32, height: u32) -> Self {
        Self { width, height, format, buffer_count: 2 }
    }

    /// With another number of back buffers.
    #[must_use]
    pub const fn with_buffer_count(self, buffer_count: u32) -> Self {
        Self { buffer_count, ..self }
    }

    /// Applies DXGI's rules. The size is checked as that of any texture.
    pub fn check(&self) -> Result<(), SwapChainError> {
        let Self { format, buffer_count: count, .. } = *self;
        ensure!((2..=Self::MAX_BUFFERS).contains(&count), SwapChainError::BufferCount { count });
        ensure!(Self::FORMATS.contains(&format), SwapChainError::Format { format });
        Ok(())
    }
}
