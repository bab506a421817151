//! The frame as passes and transients. douze-frame works out their memory and barriers.

use douze::{Format, PipelineState, Resource, ResourceDesc, ResourceFlags, ResourceStates};
use douze_frame::{Frame, Pass, Transient};
use glam::{UVec2, uvec2};

use super::pipelines::{COLOR, DISPLAY, HDR, Pipelines};
use super::scene::Camera;

const SHADOW_SIZE: UVec2 = UVec2::splat(2048);
const BLOOM_LEVELS: u32 = 6;
const READ: ResourceStates = ResourceStates::NON_PIXEL_SHADER_RESOURCE;

#[derive(Clone, Copy)]
pub struct Settings {
    /// The scene is rendered at this many times the width and the height, and averaged down.
    pub supersampling: u32,
    pub aliasing: bool,
}

pub struct Step {
    pub pass: Pass,
    pub pipeline: PipelineState,
    pub camera: Camera,
    pub work: Work,
}

pub enum Work {
    Draw { colors: Vec<Transient>, depth: Transient },
    Dispatch { inputs: Vec<Transient>, output: Transient },
}

pub struct Graph {
    pub frame: Frame,
    /// For the DIRECT queue.
    pub scene: Vec<Step>,
    /// For the COMPUTE queue. Nothing that these use is a target, so no barrier of theirs names a
    /// graphics state.
    pub post: Vec<Step>,
    /// The last pass, which copies `display` to the target.
    pub copy_out: Pass,
    pub display: Transient,
}

impl Graph {
    /// A frame that ends in `target`, which is in COMMON before and after.
    pub fn new(pipelines: &Pipelines, target: &Resource, settings: Settings) -> Self {
        let size = extent(target);
        let mut builder = Builder { pipelines, frame: Frame::new(), steps: vec![], all: vec![] };
        let shadow = builder.depth("shadow map", SHADOW_SIZE);
        builder.draw("shadows", &pipelines.shadow, Camera::Sun, vec![], shadow);
        let reflection = builder.view("mirror ", Camera::Mirror, size, &[shadow]);
        let lit =
            builder.view("", Camera::Eye, size * settings.supersampling, &[shadow, reflection]);
        let scene = std::mem::take(&mut builder.steps);

        let bloom = builder.bloom(lit, size);
        let display = builder.storage("display", DISPLAY, size);
        builder.dispatch("tone map", &pipelines.tone_map, Camera::Eye, vec![lit, bloom], display);

        let Builder { mut frame, steps: post, all, .. } = builder;
        let target = frame.import("target", target, ResourceStates::COMMON);
        let mut last = frame.pass("copy out");
        last.writes(target, ResourceStates::COPY_DEST);
        let copy_out = last.reads(display, ResourceStates::COPY_SOURCE).id();
        if !settings.aliasing {
            // Transients that all live to the end cannot share memory.
            for transient in all {
                last.reads(transient, READ);
            }
        }
        Self { frame, scene, post, copy_out, display }
    }
}

pub fn extent(texture: &Resource) -> UVec2 {
    uvec2(texture.desc().width as u32, texture.desc().height)
}

struct Builder<'a> {
    pipelines: &'a Pipelines,
    frame: Frame,
    steps: Vec<Step>,
    all: Vec<Transient>,
}

impl Builder<'_> {
    /// Fills a G-buffer and lights it.
    fn view(&mut self, prefix: &str, camera: Camera, size: UVec2, also: &[Transient]) -> Transient {
        let (pipelines, name) = (self.pipelines, |what| format!("{prefix}{what}"));
        let color = self.texture(&name("colour"), COLOR, size, ResourceFlags::ALLOW_RENDER_TARGET);
        let normal = self.texture(&name("normals"), HDR, size, ResourceFlags::ALLOW_RENDER_TARGET);
        let depth = self.depth(&name("depth"), size);
        self.draw(&name("G-buffer"), &pipelines.g_buffer, camera, vec![color, normal], depth);

        let lit = self.storage(&name("light"), HDR, size);
        let inputs = [&[color, normal, depth], also].concat();
        self.dispatch(&name("lighting"), &pipelines.light, camera, inputs, lit);
        lit
    }

    /// Halves `lit` again and again, then adds the levels up on the way back.
    fn bloom(&mut self, lit: Transient, size: UVec2) -> Transient {
        let pipelines = self.pipelines;
        let mut level = |name: &str, pipeline, index: u32, inputs| {
            let name = format!("{name} {index}");
            let output = self.storage(&name, HDR, (size >> index).max(UVec2::ONE));
            self.dispatch(&name, pipeline, Camera::Eye, inputs, output);
            output
        };
        let mut shrunk = vec![lit];
        for index in 0..=BLOOM_LEVELS {
            shrunk.push(level("shrink", &pipelines.shrink, index, vec![shrunk[index as usize]]));
        }
        (1..BLOOM_LEVELS).rev().fold(shrunk[shrunk.len() - 1], |wider, index| {
            level("bloom", &pipelines.grow, index, vec![shrunk[index as usize + 1], wider])
        })
    }

    fn texture(
        &mut self,
        name: &str,
        format: Format,
        size: UVec2,
        flags: ResourceFlags,
    ) -> Transient {
        let desc = ResourceDesc::texture_2d(format, size.x, size.y).with_flags(flags);
        let transient = self.frame.transient(name.to_owned(), desc);
        self.all.push(transient);
        transient
    }

    fn depth(&mut self, name: &str, size: UVec2) -> Transient {
        self.texture(name, Format::R32Typeless, size, ResourceFlags::ALLOW_DEPTH_STENCIL)
    }

    fn storage(&mut self, name: &str, format: Format, size: UVec2) -> Transient {
        self.texture(name, format, size, ResourceFlags::ALLOW_UNORDERED_ACCESS)
    }

    fn draw(
        &mut self,
        name: &str,
        pipeline: &PipelineState,
        camera: Camera,
        colors: Vec<Transient>,
        depth: Transient,
    ) {
        let mut builder = self.frame.pass(name.to_owned());
        for &color in &colors {
            builder.writes(color, ResourceStates::RENDER_TARGET);
        }
        let pass = builder.writes(depth, ResourceStates::DEPTH_WRITE).id();
        let work = Work::Draw { colors, depth };
        self.steps.push(Step { pass, pipeline: pipeline.clone(), camera, work });
    }

    fn dispatch(
        &mut self,
        name: &str,
        pipeline: &PipelineState,
        camera: Camera,
        inputs: Vec<Transient>,
        output: Transient,
    ) {
        let mut builder = self.frame.pass(name.to_owned());
        for &input in &inputs {
            builder.reads(input, READ);
        }
        let pass = builder.writes(output, ResourceStates::UNORDERED_ACCESS).id();
        let work = Work::Dispatch { inputs, output };
        self.steps.push(Step { pass, pipeline: pipeline.clone(), camera, work });
    }
}
