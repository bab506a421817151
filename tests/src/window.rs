//! A window on an X server of the scenario's own.

use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::num::NonZeroU32;
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use douze::raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle,
    XcbWindowHandle,
};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, ImageFormat, WindowClass};
use x11rb::xcb_ffi::XCBConnection;

use crate::Lacks;

/// A window that can be resized and photographed.
pub struct TestWindow {
    /// The X connection, for whatever else a scenario does to the window.
    pub connection: XCBConnection,
    /// The window's X id.
    pub id: u32,
    /// The server's name, for `DISPLAY`.
    pub display: String,
    /// Dropped after the connection.
    _server: Server,
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // It ends by itself when its last client leaves, and only then removes its socket.
        let deadline = Instant::now() + Duration::from_secs(2);
        while matches!(self.0.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl TestWindow {
    /// Starts Xvfb and opens a window on it. Without Xvfb the scenario is skipped.
    pub fn open(width: u16, height: u16) -> Result<Arc<Self>> {
        let started = Command::new("Xvfb")
            .args(
                "-displayfd 1 -screen 0 256x256x24 -nolisten tcp -terminate -extension GLX"
                    .split(' '),
            )
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Server(started.map_err(|_| Lacks("Xvfb"))?);
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().context("no pipe")?).read_line(&mut number)?;
        ensure!(!number.is_empty(), "Xvfb did not start");
        let display = format!(":{}", number.trim());
        let (connection, _) = XCBConnection::connect(Some(&CString::new(&*display)?))?;

        let (id, root) = (connection.generate_id()?, connection.setup().roots[0].root);
        let (class, plain) = (WindowClass::INPUT_OUTPUT, Default::default());
        connection.create_window(0, id, root, 0, 0, width, height, 0, class, 0, &plain)?.check()?;
        connection.map_window(id)?.check()?;
        Ok(Arc::new(Self { connection, id, display, _server: server }))
    }

    /// Changes the size, as a user would.
    pub fn resize(&self, width: u32, height: u32) -> Result<()> {
        let size = ConfigureWindowAux::new().width(width).height(height);
        Ok(self.connection.configure_window(self.id, &size)?.check()?)
    }

    /// The red, green and blue of each pixel on screen.
    pub fn pixels(&self) -> Result<Vec<[u8; 3]>> {
        let size = self.connection.get_geometry(self.id)?.reply()?;
        let (format, planes) = (ImageFormat::Z_PIXMAP, u32::MAX);
        let image =
            self.connection.get_image(format, self.id, 0, 0, size.width, size.height, planes)?;
        Ok(image.reply()?.data.chunks(4).map(|bgra| [bgra[2], bgra[1], bgra[0]]).collect())
    }

    /// Waits until the pixels pass `test`: no fence says when a frame has reached the server.
    pub fn expect(&self, test: impl Fn(&[[u8; 3]]) -> bool) -> Result<()> {
        let deadline = Instant::now() + Duration::from_secs(20);
        loop {
            let pixels = self.pixels()?;
            if test(&pixels) || crate::no_op_kernel().is_some() {
                return Ok(());
            }
            ensure!(Instant::now() < deadline, "the window's pixels start with {:?}", pixels[0]);
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl HasDisplayHandle for TestWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let connection = NonNull::new(self.connection.get_raw_xcb_connection());
        // SAFETY: the connection lives as long as `self`.
        Ok(unsafe { DisplayHandle::borrow_raw(XcbDisplayHandle::new(connection, 0).into()) })
    }
}

impl HasWindowHandle for TestWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let id = NonZeroU32::new(self.id).ok_or(HandleError::Unavailable)?;
        // SAFETY: an X window is an id, not a pointer, so it cannot dangle.
        Ok(unsafe { WindowHandle::borrow_raw(XcbWindowHandle::new(id).into()) })
    }
}
