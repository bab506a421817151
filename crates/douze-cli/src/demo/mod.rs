//! `douze demo`: a deferred renderer that shows the user's picture in a lit scene.

mod assets;
mod frame;
mod generated;
mod graph;
mod output;
mod picture;
mod pipelines;
mod scene;
mod window;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use douze::ash::vk;
use douze::{CommandListType, Device, ResourceDesc, ResourceStates};
use glam::UVec2;

use crate::report::Report;
use crate::typed;
use assets::Assets;
use frame::Renderer;
use graph::Settings;
use output::Files;
use picture::Picture;
use scene::Scene;
use window::Desktop;

/// Supersampled, a square of this side still fits the smallest limit on one allocation, 2 GiB.
const MAX_SIDE: u32 = 4096;

#[derive(Args)]
pub struct Demo {
    /// A PNG, JPEG or DDS file [default: a generated picture]
    image: Option<PathBuf>,
    /// The PNG file to write
    #[arg(short, long, value_name = "FILE", default_value = "demo.png")]
    output: PathBuf,
    /// The SVG file for the memory plan [default: the output's name, ending in -plan.svg]
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// The frame's width and height
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    /// Give each transient memory of its own
    #[arg(long)]
    no_aliasing: bool,
    /// List the Vulkan barriers that each command list became
    #[arg(long)]
    barriers: bool,
    /// Then show the scene live, until Escape is pressed or the window is closed
    #[arg(long)]
    window: bool,
}

impl Demo {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        let files = Files::new(&self.output, self.plan.as_deref(), self.image.as_deref())?;
        let desktop = self.window.then(Desktop::connect).transpose()?;
        let device = Device::new()?;
        let picture = match &self.image {
            Some(path) => Picture::load(path, &device)?,
            None => Picture::new(generated::landscape()),
        };
        report.section(format!("Device: {}", device.adapter().info().name));
        report.row("picture", &picture);

        let scene = Scene { aspect: picture.size.x as f32 / picture.size.y as f32, seconds: 0.0 };
        let direct = device.create_command_queue(CommandListType::Direct);
        let assets = Assets::upload(&direct, picture.texture, report)?;
        let mut renderer = Renderer::new(direct, assets)?;

        let desc = ResourceDesc::texture_2d(pipelines::DISPLAY, self.size.x, self.size.y);
        let target = device.create_resource(&desc, ResourceStates::COMMON)?;
        let settings = Settings { supersampling: 2, aliasing: !self.no_aliasing };
        let rendered = renderer.render(&scene, settings, &target)?;
        let pixels = renderer.direct.read_texture(&target, ResourceStates::COMMON)?;
        output::summarise(&rendered, report);
        if self.barriers {
            output::list_barriers(&rendered, report);
        }
        files.write(&pixels, self.size, rendered.plan.layout(), report)?;

        let Some(desktop) = desktop else { return Ok(()) };
        drop((rendered, target));
        std::mem::take(report).print()?;
        // A driver that runs on the CPU needs the time more than the smoother edges.
        let is_software = device.adapter().info().kind == vk::PhysicalDeviceType::CPU;
        let supersampling = if is_software { 1 } else { settings.supersampling };
        desktop.show(renderer, scene, Settings { supersampling, ..settings }, self.size)
    }
}

fn parse_size(text: &str) -> Result<UVec2> {
    let is_in_range = |size: &UVec2| size.min_element() > 0 && size.max_element() <= MAX_SIDE;
    let size = typed::region(text).ok().map(UVec2::from).filter(is_in_range);
    size.with_context(|| format!("give a width and a height from 1 to {MAX_SIDE}, as in 1920x1080"))
}
