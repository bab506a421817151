//! A textured, lit cube in a window.

mod renderer;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use douze::{Device, Presented, SwapChain, SwapChainDesc};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use renderer::{BACK_BUFFER, Renderer};

struct App {
    device: Device,
    renderer: Renderer,
    start: Instant,
    output: Option<(Arc<Window>, SwapChain)>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let window = Arc::new(events.create_window(Window::default_attributes())?);
        let desc = SwapChainDesc::new(BACK_BUFFER, 0, 0); // 0 takes the window's size.
        self.output = Some((window.clone(), self.device.create_swap_chain(window, &desc)?));
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let Some((window, swap_chain)) = &mut self.output else { return Ok(()) };
        match event {
            WindowEvent::Resized(size) => {
                swap_chain.resize_buffers(&SwapChainDesc::new(
                    BACK_BUFFER,
                    size.width,
                    size.height,
                ))?;
            }
            WindowEvent::RedrawRequested => {
                let presented =
                    self.renderer.draw(swap_chain, self.start.elapsed().as_secs_f32())?;
                // A hidden window asks for a frame when it shows again.
                if presented == Presented::Queued {
                    window.request_redraw();
                }
            }
            WindowEvent::CloseRequested => {
                self.output = None; // The swap chain must go before the event loop does.
                events.exit();
            }
            _ => {}
        }
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.open(events).expect("cannot open a window");
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.handle(events, event).expect("cannot draw");
    }
}

fn main() -> Result<()> {
    let device = Device::new()?;
    let renderer = Renderer::new(&device)?;
    let mut app = App { device, renderer, start: Instant::now(), output: None };
    Ok(EventLoop::new()?.run_app(&mut app)?)
}
