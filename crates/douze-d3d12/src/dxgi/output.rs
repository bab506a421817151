//! `IDXGIOutput6`, as far as engines need it at start-up.
//!
//! Only a monitor's sizes are known. Its place, its refresh rate and its colours are nominal. A
//! machine with no monitor has one all the same, since engines expect an output.

use douze::Format;

use super::adapter::{DxgiAdapter, ListedAdapter};
use super::{as_dxgi, wide};
use crate::com::{Body, Found, Interface, Object, Out, optional_slice_mut};
use crate::error::{Result, ensure};
use crate::sys::*;

const NOMINAL_SIZES: [[u32; 2]; 2] = [[1920, 1080], [1280, 720]];
const NOMINAL_RATE: DXGI_RATIONAL = DXGI_RATIONAL { Numerator: 60, Denominator: 1 };

/// The chromaticities of red, green and blue.
const BT_709: [[f32; 2]; 3] = [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06]];
const BT_2020: [[f32; 2]; 3] = [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046]];
const D65: [f32; 2] = [0.3127, 0.329];

pub type DxgiOutput = Object<Output>;

pub struct Output {
    adapter: Found<ListedAdapter>,
    index: u32,
    /// Its own first.
    sizes: Vec<[u32; 2]>,
    /// Where it starts on a desktop that has the monitors side by side.
    left: u32,
    /// Only a surface says so, so this is set only on the output that contains a swap chain.
    pub is_hdr: bool,
}

impl Body for Output {}

impl Output {
    pub fn number(adapter: &DxgiAdapter, index: u32) -> Option<Self> {
        let mut monitors = Vec::from_iter(douze::monitors().into_iter().map(|it| it.sizes));
        if monitors.is_empty() {
            monitors.push(NOMINAL_SIZES.into());
        }
        let sizes = monitors.get(index as usize)?.clone();
        let left = monitors[..index as usize].iter().map(|sizes| sizes[0][0]).sum();
        Some(Self { adapter: Found::of(adapter), index, sizes, left, is_hdr: false })
    }
}

/// Either version of a mode's description.
pub trait Mode {
    fn new(size: [u32; 2], format: u32) -> Self;
    fn size_and_format(&self) -> ([u32; 2], u32);
}

macro_rules! modes {
    ($($type:ident),+) => {$(
        impl Mode for $type {
            fn new([Width, Height]: [u32; 2], Format: u32) -> Self {
                let ScanlineOrdering = DXGI_MODE_SCANLINE_ORDER_PROGRESSIVE;
                let RefreshRate = NOMINAL_RATE;
                Self { Width, Height, RefreshRate, Format, ScanlineOrdering, ..Self::default() }
            }

            fn size_and_format(&self) -> ([u32; 2], u32) {
                ([self.Width, self.Height], self.Format)
            }
        }
    )+};
}

modes!(DXGI_MODE_DESC, DXGI_MODE_DESC1);

impl DxgiOutput {
    pub fn get_parent(&self, out: Out<'_>) -> Result<HRESULT> {
        out.share(&self.body.adapter)
    }

    pub fn get_desc(&self, desc: &mut DXGI_OUTPUT_DESC) -> HRESULT {
        let (number, left) = (self.body.index as usize + 1, self.body.left as i32);
        let [width, height] = self.body.sizes[0].map(|side| side as i32);
        *desc = DXGI_OUTPUT_DESC {
            DeviceName: wide(&format!(r"\\.\DISPLAY{number}")),
            DesktopCoordinates: RECT { left, top: 0, right: left + width, bottom: height },
            AttachedToDesktop: true.into(),
            Rotation: DXGI_MODE_ROTATION_IDENTITY,
            Monitor: std::ptr::without_provenance_mut(number),
        };
        S_OK
    }

    pub fn get_desc1(&self, desc: &mut DXGI_OUTPUT_DESC1) -> HRESULT {
        let mut first = DXGI_OUTPUT_DESC::default();
        self.get_desc(&mut first);
        let (BitsPerColor, space, [RedPrimary, GreenPrimary, BluePrimary], nits) =
            match self.body.is_hdr {
                true => (10, douze::ColorSpace::Hdr10, BT_2020, 1000.0),
                false => (8, douze::ColorSpace::Srgb, BT_709, 270.0),
            };
        *desc = DXGI_OUTPUT_DESC1 {
            DeviceName: first.DeviceName,
            DesktopCoordinates: first.DesktopCoordinates,
            AttachedToDesktop: first.AttachedToDesktop,
            Rotation: first.Rotation,
            Monitor: first.Monitor,
            BitsPerColor,
            ColorSpace: space as u32,
            RedPrimary,
            GreenPrimary,
            BluePrimary,
            WhitePoint: D65,
            MinLuminance: 0.0,
            MaxLuminance: nits,
            MaxFullFrameLuminance: nits,
        };
        S_OK
    }

    /// Smallest first, as DXGI lists them.
    pub unsafe fn get_display_mode_list<M: Mode>(
        &self,
        format: u32,
        _flags: u32,
        count: &mut u32,
        modes: *mut M,
    ) -> Result<HRESULT> {
        let is_shown = Format::from_raw(format).is_some_and(Format::is_displayable);
        let mut sizes = if is_shown { self.body.sizes.clone() } else { Vec::new() };
        sizes.sort();
        // SAFETY: an array and its count, by the caller's contract.
        if let Some(modes) = unsafe { optional_slice_mut("pDesc", modes, *count as usize) }? {
            modes.iter_mut().zip(&sizes).for_each(|(mode, &size)| *mode = M::new(size, format));
            if modes.len() < sizes.len() {
                return Ok(DXGI_ERROR_MORE_DATA);
            }
        }
        *count = sizes.len() as u32;
        Ok(S_OK)
    }

    /// What is left unspecified is the desktop's.
    pub fn find_closest_matching_mode<M: Mode>(
        &self,
        wanted: &M,
        closest: &mut M,
        device: Interface,
    ) -> Result<()> {
        let ((size, format), sizes) = (wanted.size_and_format(), &self.body.sizes);
        let is_known = format != 0 || !device.is_null();
        as_dxgi(|| ensure(is_known, "the mode has no format; give one, or `pConcernedDevice`"))?;
        let size = if size == [0; 2] { sizes[0] } else { size };
        let distance = |other: &&[u32; 2]| {
            u64::from(other[0].abs_diff(size[0])) + u64::from(other[1].abs_diff(size[1]))
        };
        let format = if format == 0 { Format::R8G8B8A8Unorm as u32 } else { format };
        *closest = M::new(*sizes.iter().min_by_key(distance).unwrap_or(&size), format);
        Ok(())
    }

    // There are no overlays.

    pub fn supports_overlays(&self) -> u32 {
        false.into()
    }

    pub fn check_overlay_support(&self, _format: u32, _: Interface, flags: &mut u32) -> HRESULT {
        self.check_hardware_composition_support(flags)
    }

    pub fn check_overlay_color_space_support(
        &self,
        _format: u32,
        _space: u32,
        _device: Interface,
        flags: &mut u32,
    ) -> HRESULT {
        self.check_hardware_composition_support(flags)
    }

    pub fn check_hardware_composition_support(&self, flags: &mut u32) -> HRESULT {
        *flags = 0;
        S_OK
    }
}
