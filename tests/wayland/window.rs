//! A window on a headless Wayland compositor of the scenario's own.

use std::fs;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use douze::raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WaylandDisplayHandle,
    WaylandWindowHandle, WindowHandle,
};
use douze_tests::Lacks;
use image::{DynamicImage, RgbImage, RgbaImage};
use tempfile::TempDir;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_compositor::WlCompositor;
use wayland_client::protocol::wl_registry::WlRegistry;
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop};
use wayland_protocols::xdg::shell::client::xdg_surface::{self, XdgSurface};
use wayland_protocols::xdg::shell::client::xdg_toplevel::XdgToplevel;
use wayland_protocols::xdg::shell::client::xdg_wm_base::XdgWmBase;

const SOCKET: &str = "wayland";
const PATIENCE: Duration = Duration::from_secs(30);

/// The only window on a small desktop. On Wayland it is as large as what it last showed.
pub struct WaylandWindow {
    surface: WlSurface,
    connection: Connection,
    /// Dropped after the connection.
    weston: Weston,
}

struct Weston {
    process: Child,
    /// Holds its socket and its screenshots.
    folder: TempDir,
}

impl Drop for Weston {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Weston {
    fn start() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        // `--debug` lets a client take screenshots. Weston 10's kiosk shell never shows the window.
        let options = "--backend=headless-backend.so --use-pixman --shell=desktop-shell.so \
                       --width=200 --height=200 --no-config --idle-time=0 --debug";
        let process = Command::new("weston")
            .args(options.split(' '))
            .arg(format!("--socket={SOCKET}"))
            .env("XDG_RUNTIME_DIR", folder.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        Ok(Self { process: process.map_err(|_| Lacks("Weston"))?, folder })
    }

    fn connect(&mut self) -> Result<Connection> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Ok(stream) = UnixStream::connect(self.folder.path().join(SOCKET)) {
                return Ok(Connection::from_socket(stream)?);
            }
            let is_starting = self.process.try_wait()?.is_none() && Instant::now() < deadline;
            ensure!(is_starting, "Weston did not start");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn screenshot(&self) -> Result<RgbImage> {
        let pictures = tempfile::tempdir_in(&self.folder)?;
        let output = Command::new("weston-screenshooter")
            .env("WAYLAND_DISPLAY", self.folder.path().join(SOCKET))
            .envs(["XDG_RUNTIME_DIR", "XDG_PICTURES_DIR"].map(|name| (name, pictures.path())))
            .output()?;
        let file = fs::read_dir(&pictures)?.next();
        Ok(image::open(file.with_context(|| format!("no screenshot: {output:?}"))??.path())?.into())
    }
}

/// Answers the one event that a window must answer before it may show anything.
struct Events;

impl Dispatch<XdgSurface, ()> for Events {
    fn event(
        _: &mut Self,
        surface: &XdgSurface,
        event: xdg_surface::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let xdg_surface::Event::Configure { serial } = event {
            surface.ack_configure(serial);
        }
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Events {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Events: ignore WlCompositor);
delegate_noop!(Events: ignore WlSurface);
delegate_noop!(Events: ignore XdgWmBase);
delegate_noop!(Events: ignore XdgToplevel);

impl WaylandWindow {
    /// Starts Weston and opens a window on it. Without Weston the scenario is skipped.
    pub fn open() -> Result<Arc<Self>> {
        let mut weston = Weston::start()?;
        let connection = weston.connect()?;
        let (globals, mut events) = registry_queue_init::<Events>(&connection)?;
        let queue = &events.handle();
        let surface =
            globals.bind::<WlCompositor, _, _>(queue, 4..=4, ())?.create_surface(queue, ());
        let shell: XdgWmBase = globals.bind(queue, 1..=1, ())?;
        shell.get_xdg_surface(&surface, queue, ()).get_toplevel(queue, ());
        surface.commit();
        // The configuration may follow the answer to the first round trip.
        for _ in 0..3 {
            events.roundtrip(&mut Events)?;
        }
        Ok(Arc::new(Self { surface, connection, weston }))
    }

    /// Waits until some part of the screen shows these rows of RGBA texels, whatever their alpha.
    pub fn expect(&self, [width, height]: [u32; 2], texels: &[u8]) -> Result<()> {
        let picture =
            RgbaImage::from_raw(width, height, texels.into()).context("too few texels")?;
        let picture = DynamicImage::from(picture).into_rgb8();
        let deadline = Instant::now() + PATIENCE;
        loop {
            let screen = self.weston.screenshot()?;
            let is_at = |left, top| {
                let mut pixels = picture.enumerate_pixels();
                pixels
                    .all(|(x, y, pixel)| screen.get_pixel_checked(left + x, top + y) == Some(pixel))
            };
            if screen.enumerate_pixels().any(|(left, top, _)| is_at(left, top)) {
                return Ok(());
            }
            let middle = screen.get_pixel(screen.width() / 2, screen.height() / 2);
            ensure!(Instant::now() < deadline, "the middle of the screen is {middle:?}");
        }
    }
}

impl HasDisplayHandle for WaylandWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let display = NonNull::new(self.connection.backend().display_ptr().cast());
        let handle = WaylandDisplayHandle::new(display.ok_or(HandleError::Unavailable)?);
        // SAFETY: the connection lives as long as `self`.
        Ok(unsafe { DisplayHandle::borrow_raw(handle.into()) })
    }
}

impl HasWindowHandle for WaylandWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let surface = NonNull::new(self.surface.id().as_ptr().cast());
        let handle = WaylandWindowHandle::new(surface.ok_or(HandleError::Unavailable)?);
        // SAFETY: the surface lives as long as `self`.
        Ok(unsafe { WindowHandle::borrow_raw(handle.into()) })
    }
}
