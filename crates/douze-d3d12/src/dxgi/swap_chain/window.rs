//! A swap chain's window and output. douze never moves, resizes or rotates a window.

use douze::ColorSpace;

use super::DxgiSwapChain;
use crate::com::{Found, Interface, put};
use crate::dxgi::adapter::ListedAdapter;
use crate::dxgi::output::Output;
use crate::dxgi::{DxgiOutput, enumerate, typed};
use crate::error::{Result, decline, refuse_if};
use crate::sys::*;

fn leave_to_window_system(method: &str) -> HRESULT {
    let reason = format!("{method}: change the window through its window system");
    decline(DXGI_ERROR_NOT_CURRENTLY_AVAILABLE, reason)
}

impl DxgiSwapChain {
    pub fn get_hwnd(&self, window: &mut HWND) -> HRESULT {
        *window = self.body.window;
        S_OK
    }

    /// It is the first output, with the colours that this window can show.
    pub fn get_containing_output(&self, output: &mut Interface) -> Result<HRESULT> {
        let adapter = ListedAdapter::new(&self.body.factory, self.device().adapter());
        let mut first = Output::number(&Found::<ListedAdapter>::new(None, adapter), 0);
        if let Some(first) = &mut first {
            first.is_hdr =
                self.body.chain.lock().douze.check_color_space_support(ColorSpace::Hdr10);
        }
        enumerate(first, typed(output))
    }

    pub fn get_restrict_to_output(&self, output: &mut Interface) -> HRESULT {
        *output = Interface::NULL;
        S_OK
    }

    pub fn set_fullscreen_state(&self, is_full: bool, _output: Option<&DxgiOutput>) -> HRESULT {
        if is_full { leave_to_window_system("SetFullscreenState") } else { S_OK }
    }

    pub fn get_fullscreen_state(
        &self,
        is_full: Option<&mut u32>,
        output: Option<&mut Interface>,
    ) -> HRESULT {
        put(is_full, false.into());
        put(output, Interface::NULL);
        S_OK
    }

    pub fn get_fullscreen_desc(&self, desc: &mut DXGI_SWAP_CHAIN_FULLSCREEN_DESC) -> HRESULT {
        *desc = self.body.fullscreen;
        S_OK
    }

    pub fn resize_target(&self, _mode: &DXGI_MODE_DESC) -> HRESULT {
        leave_to_window_system("ResizeTarget")
    }

    /// Back buffers are stretched over the whole window, so the colour never shows.
    pub fn set_background_color(&self, color: &DXGI_RGBA) -> HRESULT {
        self.body.chain.lock().background = *color;
        S_OK
    }

    pub fn get_background_color(&self, color: &mut DXGI_RGBA) -> HRESULT {
        *color = self.body.chain.lock().background;
        S_OK
    }

    pub fn set_rotation(&self, rotation: u32) -> Result<()> {
        refuse_if(rotation != DXGI_MODE_ROTATION_IDENTITY, "rotated swap chains")
    }

    pub fn get_rotation(&self, rotation: &mut u32) -> HRESULT {
        *rotation = DXGI_MODE_ROTATION_IDENTITY;
        S_OK
    }

    pub fn is_temporary_mono_supported(&self) -> u32 {
        false.into()
    }
}
