//! Draws the ground with `shaders/examples/streaming.hlsl`.

use douze::{
    CommandList, CommandListType, CommandQueue, DescriptorHeap, DescriptorHeapDesc,
    DescriptorHeapType, DescriptorRange, Device, Filter, Format, GraphicsPipelineDesc,
    GraphicsState, PipelineState, PrimitiveTopology, RenderTargetView, Resource, ResourceDesc,
    ResourceFlags, ResourceStates, Result, RootParameter, RootSignatureDesc, SamplerDesc, Shader,
    StaticSamplerDesc, TextureAddressMode, Viewport,
};

const FRAME_FORMAT: Format = Format::R8G8B8A8Unorm;

/// Lengths are in texture coordinates.
pub struct Camera {
    pub eye: [f32; 3],
    pub heading: f32,
}

pub struct Renderer {
    pub queue: CommandQueue,
    pipeline: PipelineState,
    views: DescriptorHeap,
    frame: RenderTargetView,
    viewport: Viewport,
}

impl Renderer {
    /// Samples `ground` no finer than `finest_mips` says, and records its requests in `feedback`.
    pub fn new(
        device: &Device,
        [width, height]: [u32; 2],
        ground: &Resource,
        finest_mips: &Resource,
        feedback: Option<&Resource>,
    ) -> Result<Self> {
        let views = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 3).shader_visible();
        let views = device.create_descriptor_heap(&views)?;
        device.create_shader_resource_view(ground, None, views.cpu(0))?;
        device.create_shader_resource_view(finest_mips, None, views.cpu(1))?;
        device.create_sampler_feedback_unordered_access_view(ground, feedback, views.cpu(2))?;

        let frame = ResourceDesc::texture_2d(FRAME_FORMAT, width, height)
            .with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
        let frame = device.create_resource(&frame, ResourceStates::RENDER_TARGET)?;

        Ok(Self {
            queue: device.create_command_queue(CommandListType::Direct),
            pipeline: pipeline(device)?,
            views,
            frame: device.render_target_view(&frame, None)?,
            viewport: Viewport::new(width, height),
        })
    }

    pub fn draw(&self, list: &mut CommandList, &Camera { eye: [x, y, z], heading }: &Camera) {
        let aspect = self.viewport.width / self.viewport.height;
        list.set_pipeline_state(&self.pipeline);
        list.set_graphics_root_signature(self.pipeline.root_signature());
        list.set_descriptor_heaps(&[&self.views]);
        list.set_graphics_root_constants(0, &[x, y, z, heading, aspect]);
        list.set_graphics_root_descriptor_table(1, self.views.gpu(0));
        list.om_set_render_target_views(&[&self.frame], None);
        list.rs_set_viewports(&[self.viewport]);
        list.rs_set_scissor_rects(&[self.viewport.scissor()]);
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
        list.draw_instanced(3, 1, 0, 0);
    }

    /// The last frame.
    pub fn pixels(&self) -> Result<Vec<u8>> {
        self.queue.read_texture(self.frame.resource(), ResourceStates::RENDER_TARGET)
    }
}

fn pipeline(device: &Device) -> Result<PipelineState> {
    let trilinear = SamplerDesc::new(Filter::MinMagMipLinear, TextureAddressMode::Wrap);
    let table = RootParameter::table([DescriptorRange::srv(2, 0), DescriptorRange::uav(1, 0)]);
    let root = RootSignatureDesc::new([RootParameter::constants(5, 0), table])
        .with_static_sampler(StaticSamplerDesc::new(0, trilinear));
    let root = device.create_root_signature(&root)?;
    // SAFETY: this is a compiler's output, and indexes no descriptors.
    let vertex = unsafe { Shader::new(include_bytes!("vertex.spv")) }?;
    // SAFETY: likewise.
    let pixel = unsafe { Shader::new(include_bytes!("pixel.spv")) }?;
    let state = GraphicsState::new(&[FRAME_FORMAT]);
    device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(&root, &vertex, &pixel, state))
}
