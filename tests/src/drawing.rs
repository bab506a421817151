//! The steps that scenarios with shaders share. The shaders are in `shaders/tests`.

use douze::{
    CommandList, ComputePipelineDesc, DescriptorHeap, DescriptorHeapDesc, DescriptorHeapType,
    DescriptorRange, Filter, Format, GraphicsPipelineDesc, GraphicsState, PipelineState,
    PrimitiveTopology, Resource, ResourceDesc, ResourceFlags, ResourceStates, Result,
    RootParameter, RootSignature, RootSignatureDesc, RootSignatureFlags, SamplerDesc, Shader,
    StaticSamplerDesc, TextureAddressMode, Viewport,
};

use crate::Gpu;

/// The bytes of some 32-bit values.
pub fn word_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The 32-bit values in some bytes.
pub fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Sets a viewport and a scissor rectangle of this size.
pub fn set_viewport(list: &mut CommandList, width: u32, height: u32) {
    let viewport = Viewport::new(width, height);
    list.rs_set_viewports(&[viewport]);
    list.rs_set_scissor_rects(&[viewport.scissor()]);
}

/// Sets a graphics pipeline, its root signature and triangle lists.
pub fn set_graphics(list: &mut CommandList, pipeline: &PipelineState) {
    list.set_graphics_root_signature(pipeline.root_signature());
    list.set_pipeline_state(pipeline);
    list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
}

/// Sets a compute pipeline and its root signature.
pub fn set_compute(list: &mut CommandList, pipeline: &PipelineState) {
    list.set_compute_root_signature(pipeline.root_signature());
    list.set_pipeline_state(pipeline);
}

/// Draws the `cover` triangle with a pipeline of [`Gpu::paint_signature`].
#[track_caller]
pub fn paint(list: &mut CommandList, color: [f32; 4], depth: f32) {
    list.set_graphics_root_32bit_constants(0, &color.map(f32::to_bits), 0);
    list.set_graphics_root_32bit_constant(0, depth.to_bits(), 4);
    list.draw_instanced(3, 1, 0, 0);
}

/// A render target or depth-stencil target with its descriptor.
pub struct Target {
    /// The texture.
    pub texture: Resource,
    /// A heap of its one view.
    pub heap: DescriptorHeap,
}

impl Target {
    /// Makes it the only render target, with a viewport over all of it.
    pub fn set(&self, list: &mut CommandList, depth: Option<&Target>) {
        list.om_set_render_targets(&[self.heap.cpu(0)], depth.map(|depth| depth.heap.cpu(0)));
        set_viewport(list, self.texture.desc().width as u32, self.texture.desc().height);
    }

    /// Its 32-bit texels, while it is in its target state. Of depth, only plane 0.
    pub fn texels(&self, gpu: &Gpu) -> Result<Vec<u32>> {
        let state = self.texture.state_rules().initial_state();
        Ok(words_of(&gpu.queue.read_subresource(&self.texture, 0, state)?))
    }
}

impl Gpu {
    /// A heap of `count` descriptors, which shaders can see unless they are targets.
    pub fn descriptors(&self, heap_type: DescriptorHeapType, count: u32) -> Result<DescriptorHeap> {
        let desc = DescriptorHeapDesc::new(heap_type, count);
        let is_target = matches!(heap_type, DescriptorHeapType::Rtv | DescriptorHeapType::Dsv);
        self.device.create_descriptor_heap(&if is_target { desc } else { desc.shader_visible() })
    }

    /// A shader-visible heap of views.
    pub fn views(&self, count: u32) -> Result<DescriptorHeap> {
        self.descriptors(DescriptorHeapType::CbvSrvUav, count)
    }

    /// A zeroed target in RENDER_TARGET, or in DEPTH_WRITE if its format is a depth format.
    pub fn target(&self, desc: ResourceDesc) -> Result<Target> {
        let is_depth = desc.format.is_depth();
        let (flag, state, heap_type) = match is_depth {
            true => (
                ResourceFlags::ALLOW_DEPTH_STENCIL,
                ResourceStates::DEPTH_WRITE,
                DescriptorHeapType::Dsv,
            ),
            false => (
                ResourceFlags::ALLOW_RENDER_TARGET,
                ResourceStates::RENDER_TARGET,
                DescriptorHeapType::Rtv,
            ),
        };
        let texture = self.committed(&desc.with_flags(desc.flags | flag), state)?;
        let heap = self.descriptors(heap_type, 1)?;
        match is_depth {
            true => self.device.create_depth_stencil_view(&texture, None, heap.cpu(0))?,
            false => self.device.create_render_target_view(&texture, None, heap.cpu(0))?,
        }
        Ok(Target { texture, heap })
    }

    /// A 2D texture in COMMON that holds these rows of 32-bit texels.
    pub fn texture_of(&self, format: Format, width: u32, texels: &[u32]) -> Result<Resource> {
        let desc = ResourceDesc::texture_2d(format, width, texels.len() as u32 / width);
        let texture = self.committed(&desc, ResourceStates::COMMON)?;
        self.queue.upload_texture(&texture, ResourceStates::COMMON, &word_bytes(texels))?;
        Ok(texture)
    }

    /// A buffer of `count` zero words that shaders can write.
    pub fn results(&self, count: u64) -> Result<Resource> {
        let desc =
            ResourceDesc::buffer(4 * count).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        self.committed(&desc, ResourceStates::COMMON)
    }

    /// The words of a buffer, once the DIRECT queue's work so far is over.
    pub fn read_words(&self, buffer: &Resource) -> Result<Vec<u32>> {
        Ok(words_of(&self.read_buffer(buffer)?))
    }

    /// Like [`read_words`](Self::read_words), for the 64-bit results of queries.
    pub fn read_u64s(&self, buffer: &Resource) -> Result<Vec<u64>> {
        Ok(self
            .read_buffer(buffer)?
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u64::from_le_bytes)
            .collect())
    }

    /// A compute pipeline with a root signature of these parameters.
    pub fn compute(
        &self,
        shader: &Shader,
        parameters: impl IntoIterator<Item = RootParameter>,
    ) -> Result<PipelineState> {
        let root = self.device.create_root_signature(&RootSignatureDesc::new(parameters))?;
        self.device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader))
    }

    /// The root signature of `drawing.hlsl`: 0 is the colour and the depth, 1 a table of t0, and
    /// 2 the root UAV u0. s0 is a point sampler.
    pub fn paint_signature(&self) -> Result<RootSignature> {
        let sampler = SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Clamp);
        let table = RootParameter::table([DescriptorRange::srv(1, 0)]);
        let desc =
            RootSignatureDesc::new([RootParameter::constants(5, 0), table, RootParameter::uav(0)])
                .with_static_sampler(StaticSamplerDesc::new(0, sampler))
                .with_flags(RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
        self.device.create_root_signature(&desc)
    }

    /// A graphics pipeline with the [`paint_signature`](Self::paint_signature).
    pub fn graphics<'a>(
        &self,
        vertex: &'a Shader,
        pixel: impl Into<Option<&'a Shader>>,
        state: GraphicsState,
    ) -> Result<PipelineState> {
        let root = self.paint_signature()?;
        let desc = GraphicsPipelineDesc::new(&root, vertex, pixel.into(), state);
        self.device.create_graphics_pipeline_state(&desc)
    }
}
