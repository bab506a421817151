//! The numbers that stand for windows. DirectX-Headers' `HWND` has 32 bits, so it cannot hold a
//! display and a window itself.

use std::collections::BTreeMap;
use std::ffi::c_ulong;
use std::num::NonZeroU32;
use std::ptr::NonNull;

use douze::raw_window_handle::*;
use parking_lot::Mutex;

use crate::error::{AbiError, Result};
use crate::sys::*;

/// One of the program's windows.
#[derive(Clone, Copy, PartialEq)]
pub struct NativeWindow(RawDisplayHandle, RawWindowHandle);

// SAFETY: XCB's and Wayland's connections may be used from any thread, and `dxgi.h` asks the same
// of Xlib's.
unsafe impl Send for NativeWindow {}
// SAFETY: as for `Send`.
unsafe impl Sync for NativeWindow {}

struct Windows {
    by_number: BTreeMap<HWND, NativeWindow>,
    /// Numbers count up, so that a forgotten one never names another window.
    last: HWND,
}

static WINDOWS: Mutex<Windows> = Mutex::new(Windows { by_number: BTreeMap::new(), last: 0 });

impl NativeWindow {
    /// 0 is no window.
    pub fn find(window: HWND) -> Result<Option<Self>> {
        match WINDOWS.lock().by_number.get(&window) {
            None if window != 0 => Err(AbiError::NoSuchWindow { window }.into()),
            found => Ok(found.copied()),
        }
    }
}

fn number(
    display: Option<impl Into<RawDisplayHandle>>,
    window: Option<impl Into<RawWindowHandle>>,
) -> HWND {
    let (Some(display), Some(window)) = (display, window) else { return 0 };
    let window = NativeWindow(display.into(), window.into());
    let Windows { by_number, last } = &mut *WINDOWS.lock();
    let known = by_number.iter().find(|(_, known)| **known == window).map(|(&number, _)| number);
    known.unwrap_or_else(|| {
        *last = *last % HWND::MAX + 1;
        by_number.insert(*last, window);
        *last
    })
}

type Pointer = Option<NonNull<c_void>>;

#[unsafe(no_mangle)]
extern "C" fn DouzeWindowFromXlib(display: Pointer, window: c_ulong) -> HWND {
    let window = (window != 0).then(|| XlibWindowHandle::new(window));
    number(display.map(|_| XlibDisplayHandle::new(display, 0)), window)
}

#[unsafe(no_mangle)]
extern "C" fn DouzeWindowFromXcb(connection: Pointer, window: Option<NonZeroU32>) -> HWND {
    let display = connection.map(|_| XcbDisplayHandle::new(connection, 0));
    number(display, window.map(XcbWindowHandle::new))
}

#[unsafe(no_mangle)]
extern "C" fn DouzeWindowFromWayland(display: Pointer, surface: Pointer) -> HWND {
    number(display.map(WaylandDisplayHandle::new), surface.map(WaylandWindowHandle::new))
}

#[unsafe(no_mangle)]
extern "C" fn DouzeForgetWindow(window: HWND) {
    WINDOWS.lock().by_number.remove(&window);
}

impl HasDisplayHandle for NativeWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the display outlives its swap chains, as `dxgi.h` asks.
        Ok(unsafe { DisplayHandle::borrow_raw(self.0) })
    }
}

impl HasWindowHandle for NativeWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: an X window is only an id, and a Wayland surface outlives its swap chains.
        Ok(unsafe { WindowHandle::borrow_raw(self.1) })
    }
}
