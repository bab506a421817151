//! `--window`: the scene, live.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use douze::{Presented, SwapChain, SwapChainDesc, Vsync};
use glam::{UVec2, uvec2};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use super::MAX_SIDE;
use super::frame::Renderer;
use super::graph::Settings;
use super::pipelines::DISPLAY;
use super::scene::Scene;

/// The connection to the desktop.
pub struct Desktop(EventLoop<()>);

impl Desktop {
    pub fn connect() -> Result<Self> {
        // winit's own message is a path into its sources.
        let events = EventLoop::new().ok();
        events.map(Self).context("--window found no display; on Linux it needs X11 or XWayland")
    }

    /// Shows the scene until the window is closed.
    pub fn show(
        self,
        renderer: Renderer,
        scene: Scene,
        settings: Settings,
        size: UVec2,
    ) -> Result<()> {
        let start = Instant::now();
        let mut viewer =
            Viewer { renderer, scene, settings, size, start, output: None, outcome: Ok(()) };
        self.0.run_app(&mut viewer)?;
        viewer.outcome
    }
}

struct Viewer {
    renderer: Renderer,
    scene: Scene,
    settings: Settings,
    size: UVec2,
    start: Instant,
    output: Option<(Arc<Window>, SwapChain)>,
    outcome: Result<()>,
}

impl Viewer {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let UVec2 { x: width, y: height } = self.size;
        let attributes = Window::default_attributes()
            .with_title("douze demo")
            .with_inner_size(PhysicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes)?);
        let desc = SwapChainDesc::new(DISPLAY, width, height);
        let chain = self.renderer.device().create_swap_chain(window.clone(), &desc)?;
        self.output = Some((window, chain));
        Ok(())
    }

    fn resize(&mut self, size: UVec2) -> Result<()> {
        let Some((_, chain)) = &mut self.output else { return Ok(()) };
        // Presenting stretches a frame over a larger window.
        let size = size / size.max_element().div_ceil(MAX_SIDE).max(1);
        Ok(chain.resize_buffers(&SwapChainDesc::new(DISPLAY, size.x, size.y))?)
    }

    fn draw(&mut self) -> Result<()> {
        let Some((window, chain)) = &mut self.output else { return Ok(()) };
        self.scene.seconds = self.start.elapsed().as_secs_f32();
        self.renderer.render(&self.scene, self.settings, chain.current_back_buffer())?;
        // A hidden window is asked to draw when it shows again.
        if chain.present(&self.renderer.direct, Vsync::On)? == Presented::Queued {
            window.request_redraw();
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.stop_on_error(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = match event {
            WindowEvent::Resized(size) => self.resize(uvec2(size.width, size.height)),
            WindowEvent::RedrawRequested if !events.exiting() => self.draw(),
            WindowEvent::CloseRequested
            | WindowEvent::Destroyed
            | WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. },
                ..
            } => return events.exit(),
            _ => return,
        };
        self.stop_on_error(events, outcome);
    }

    /// The swap chain must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.output = None;
    }
}
