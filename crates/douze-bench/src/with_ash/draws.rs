//! The pipeline; the draw and frame cases.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ash::vk::{self, PipelineStageFlags2 as Stage};

use super::Gpu;
use super::commands::{Use, image_barrier};
use super::descriptors::Sets;
use crate::timing::{Batch, Sample, batch, on_threads, time};
use crate::workload::{
    COMMANDS_PER_LIST, Clock, RENDER_TARGET, TRANSIENT_SLOTS, VIEWPORT, descriptors_in_turn,
    frame_passes,
};

const VERTEX_SHADER: &[u8] = include_bytes!("../../shaders/draw_vertex.spv");
const MESH_SHADER: &[u8] = include_bytes!("../../shaders/draw_mesh.spv");
const PIXEL_SHADER: &[u8] = include_bytes!("../../shaders/draw_pixel_ash.spv");
const PIXEL_STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::FRAGMENT;
const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

/// The pipeline, and a descriptor set for every view that it samples.
struct Drawer<'a> {
    device: &'a ash::Device,
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSet>,
}

impl Drawer<'_> {
    fn bind(&self, commands: vk::CommandBuffer) {
        // SAFETY: `commands` is recording, and the layout has 16 bytes of pixel constants.
        unsafe {
            self.device.cmd_bind_pipeline(commands, GRAPHICS, self.pipeline);
            self.device.cmd_push_constants(commands, self.layout, PIXEL_STAGE, 0, &[0; 16]);
        }
    }

    fn pass(
        &self,
        commands: vk::CommandBuffer,
        target: vk::ImageView,
        load: vk::AttachmentLoadOp,
        descriptors: impl Iterator<Item = u32>,
    ) {
        // SAFETY: the pass is open, and all that the vertex pipeline reads is bound.
        let draw = || unsafe { self.device.cmd_draw(commands, 3, 1, 0, 0) };
        self.pass_of(commands, target, load, descriptors, draw);
    }

    fn pass_of(
        &self,
        commands: vk::CommandBuffer,
        target: vk::ImageView,
        load: vk::AttachmentLoadOp,
        descriptors: impl Iterator<Item = u32>,
        draw: impl Fn(),
    ) {
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(target)
            .image_layout(Use::RENDER_TARGET.2)
            .load_op(load)
            .store_op(vk::AttachmentStoreOp::STORE)];
        let extent =
            vk::Extent2D { width: RENDER_TARGET.width as u32, height: RENDER_TARGET.height };
        let rendering = vk::RenderingInfo::default()
            .render_area(extent.into())
            .layer_count(1)
            .color_attachments(&attachments);
        let Self { device, layout, .. } = *self;
        // SAFETY: `bind` came first, the target is in the attachment layout and has the pipeline's
        // format, and each set names a texture in the sampled layout.
        unsafe {
            device.cmd_begin_rendering(commands, &rendering);
            for descriptor in descriptors {
                let (constant, set) = (descriptor % 256, self.sets[descriptor as usize]);
                device.cmd_push_constants(
                    commands,
                    layout,
                    PIXEL_STAGE,
                    0,
                    &constant.to_ne_bytes(),
                );
                device.cmd_bind_descriptor_sets(commands, GRAPHICS, layout, 0, &[set], &[]);
                draw();
            }
            device.cmd_end_rendering(commands);
        }
    }
}

impl Gpu {
    pub(super) fn shader(
        &self,
        stage: vk::ShaderStageFlags,
        spirv: &[u8],
    ) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let code = ash::util::read_spv(&mut Cursor::new(spirv))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: the code is slangc's output, and needs only features that its device enables.
        let module = unsafe { self.device.raw.create_shader_module(&info, None) }?;
        let module = self.keep(module, ash::Device::destroy_shader_module);
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    /// `more_views` follow the workloads' own descriptors.
    fn drawer(&self, more_views: &[vk::ImageView]) -> Result<Drawer<'_>> {
        self.drawer_with(self.shader(vk::ShaderStageFlags::VERTEX, VERTEX_SHADER)?, more_views)
    }

    fn drawer_with(
        &self,
        geometry: vk::PipelineShaderStageCreateInfo<'_>,
        more_views: &[vk::ImageView],
    ) -> Result<Drawer<'_>> {
        let device = &self.device.raw;
        let Sets { layout, sets } =
            self.image_sets(&[&self.sampled_views()?, more_views].concat(), 1)?;
        let set_layouts = [layout];
        let constants = [vk::PushConstantRange { stage_flags: PIXEL_STAGE, offset: 0, size: 16 }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&constants);
        // SAFETY: one live set layout and 16 bytes of constants are within every device's limits.
        let layout = unsafe { device.create_pipeline_layout(&info, None) }?;
        let layout = self.keep(layout, ash::Device::destroy_pipeline_layout);
        Ok(Drawer { device, pipeline: self.pipeline(layout, geometry)?, layout, sets })
    }

    /// With a mesh shader as `geometry`, Vulkan ignores the vertex input and its assembly.
    fn pipeline(
        &self,
        layout: vk::PipelineLayout,
        geometry: vk::PipelineShaderStageCreateInfo<'_>,
    ) -> Result<vk::Pipeline> {
        let stages = [geometry, self.shader(PIXEL_STAGE, PIXEL_SHADER)?];
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let side = VIEWPORT as f32;
        let viewports = [vk::Viewport::default().width(side).height(side).max_depth(1.0)];
        let scissors = [vk::Extent2D { width: VIEWPORT, height: VIEWPORT }.into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let rasterizer = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let targets = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[vk::Format::R8G8B8A8_UNORM]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterizer)
            .multisample_state(&multisample)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut formats);
        let cache = vk::PipelineCache::null();
        // SAFETY: the shaders read only the layout's constants and binding, and write one target.
        let created = unsafe { self.device.raw.create_graphics_pipelines(cache, &[info], None) };
        Ok(self.keep(created.map_err(|(_, error)| error)?[0], ash::Device::destroy_pipeline))
    }

    /// What records a list of `draws`.
    fn draw_list(&self, draws: u32) -> Result<impl Fn(vk::CommandBuffer) + Send + Sync> {
        let target = [self.kept(&RENDER_TARGET, None)?];
        self.initialise(&target, Use::RENDER_TARGET)?;
        let (target, drawer) = (self.views(&target)?[0], self.drawer(&[])?);
        Ok(move |commands| {
            drawer.bind(commands);
            drawer.pass(commands, target, vk::AttachmentLoadOp::LOAD, descriptors_in_turn(draws));
        })
    }

    pub(super) fn draw_record(&self, draws: u32) -> Result<Batch<'_>> {
        self.record_lists(draws, self.draw_list(draws)?)
    }

    pub(super) fn mesh_record<'a>(
        &'a self,
        functions: &'a ash::ext::mesh_shader::Device,
    ) -> Result<Batch<'a>> {
        let target = [self.kept(&RENDER_TARGET, None)?];
        self.initialise(&target, Use::RENDER_TARGET)?;
        let mesh = self.shader(vk::ShaderStageFlags::MESH_EXT, MESH_SHADER)?;
        let (target, drawer) = (self.views(&target)?[0], self.drawer_with(mesh, &[])?);
        self.record_lists(COMMANDS_PER_LIST, move |commands| {
            // SAFETY: the pass is open, and all that the mesh pipeline reads is bound.
            let draw = || unsafe { functions.cmd_draw_mesh_tasks(commands, 1, 1, 1) };
            let descriptors = descriptors_in_turn(COMMANDS_PER_LIST);
            drawer.bind(commands);
            drawer.pass_of(commands, target, vk::AttachmentLoadOp::LOAD, descriptors, draw);
        })
    }

    pub(super) fn draw_threads(&self, threads: usize) -> Result<Batch<'_>> {
        let body = Arc::new(self.draw_list(COMMANDS_PER_LIST)?);
        let workers = (0..threads).map(|_| {
            let (list, body) = (self.list()?, body.clone());
            Ok(move || {
                self.reset(list)?;
                self.record(list, &*body).map(|()| COMMANDS_PER_LIST)
            })
        });
        on_threads(workers.collect::<Result<_>>()?)
    }

    pub(super) fn frame(&self, clock: Clock) -> Result<Batch<'_>> {
        let heap = self.heap::<vk::Image>(&[RENDER_TARGET], TRANSIENT_SLOTS as usize)?;
        let places = frame_passes().map(|pass| pass.slot.map(|slot| heap.slot(slot as usize)));
        let targets =
            places.map(|place| self.kept(&RENDER_TARGET, place)).collect::<Result<Vec<_>>>()?;
        self.initialise(&targets[targets.len() - 1..], Use::SAMPLED)?;
        let views = self.views(&targets)?;
        let (drawer, list, timer) = (self.drawer(&views)?, self.list()?, Timer::new(self)?);

        // A target is cleared, so its contents are dropped; but whoever last sampled that memory
        // must finish first.
        let stale = Use(Stage::FRAGMENT_SHADER, vk::AccessFlags2::NONE, vk::ImageLayout::UNDEFINED);
        let acquire = move |image| image_barrier(image, stale, Use::RENDER_TARGET);
        let release = |image| image_barrier(image, Use::RENDER_TARGET, Use::SAMPLED);
        let record = move |commands| {
            timer.start(commands);
            drawer.bind(commands);
            self.barrier(commands, &[], &[acquire(targets[0])]);
            for (index, pass) in frame_passes().enumerate() {
                drawer.pass(
                    commands,
                    views[index],
                    vk::AttachmentLoadOp::CLEAR,
                    pass.descriptors(),
                );
                match targets.get(index + 1) {
                    Some(&next) => {
                        self.barrier(commands, &[], &[release(targets[index]), acquire(next)])
                    }
                    None => self.barrier(commands, &[], &[release(targets[index])]),
                }
            }
            timer.stop(commands);
        };
        batch(move || {
            self.reset(list)?;
            let cpu = time(1, || self.record(list, &record).and_then(|()| self.submit(list)))?;
            self.wait(list)?;
            Ok(if clock == Clock::Cpu { cpu } else { Sample { time: timer.read()?, ..cpu } })
        })
    }
}

/// A pair of timestamps.
#[derive(Clone, Copy)]
struct Timer<'a> {
    gpu: &'a Gpu,
    pool: vk::QueryPool,
}

impl<'a> Timer<'a> {
    fn new(gpu: &'a Gpu) -> Result<Self> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: timestamp pools need no feature.
        let pool = unsafe { gpu.device.raw.create_query_pool(&info, None) }?;
        Ok(Self { gpu, pool: gpu.keep(pool, ash::Device::destroy_query_pool) })
    }

    fn start(&self, commands: vk::CommandBuffer) {
        // SAFETY: `commands` is recording outside rendering, and the pool has two queries.
        unsafe {
            self.gpu.device.raw.cmd_reset_query_pool(commands, self.pool, 0, 2);
            self.gpu.device.raw.cmd_write_timestamp2(commands, Stage::ALL_COMMANDS, self.pool, 0);
        }
    }

    fn stop(&self, commands: vk::CommandBuffer) {
        // SAFETY: `start` reset this query earlier in the same list.
        unsafe {
            self.gpu.device.raw.cmd_write_timestamp2(commands, Stage::ALL_COMMANDS, self.pool, 1)
        };
    }

    fn read(&self) -> Result<Duration> {
        let (device, mut ticks) = (&self.gpu.device, [0_u64; 2]);
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the list that wrote both queries has been submitted.
        unsafe { device.raw.get_query_pool_results(self.pool, 0, &mut ticks, flags) }?;
        let elapsed = ticks[1].saturating_sub(ticks[0]) as f64 * device.nanoseconds_per_tick;
        Ok(Duration::from_nanos(elapsed as u64))
    }
}
