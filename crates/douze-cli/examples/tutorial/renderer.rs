use anyhow::Result;
use douze::{ResourceStates as States, *};
use douze_frame::{DescriptorAllocator, Descriptors, ResourcePool, UploadRing};
use glam::{Mat4, Vec3, vec3};

pub const BACK_BUFFER: Format = Format::B8G8R8A8Unorm;
/// Shaders write linear light, which a view in this format encodes for the screen.
const TARGET: Format = Format::B8G8R8A8UnormSrgb;
const DEPTH: Format = Format::D32Float;

fn create_pipeline(device: &Device) -> Result<(RootSignature, PipelineState)> {
    // SAFETY: both files are slangc's output.
    let (vertex, pixel) = unsafe {
        (Shader::new(include_bytes!("vertex.spv"))?, Shader::new(include_bytes!("pixel.spv"))?)
    };
    let textures = RootParameter::table([DescriptorRange::srv(1, 0)]); // One SRV, at t0.
    let bilinear = SamplerDesc::new(Filter::MinMagMipLinear, TextureAddressMode::Clamp);
    let root = RootSignatureDesc::new([RootParameter::cbv(0), textures])
        .with_static_sampler(StaticSamplerDesc::new(0, bilinear))
        .with_flags(RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
    let root = device.create_root_signature(&root)?;

    let state = GraphicsState::new(&[TARGET])
        .with_depth_stencil(DEPTH, DepthStencilDesc::read_write(ComparisonFunc::Less))
        .with_input_layout([
            InputElementDesc::at_location(0, Format::R32G32B32Float),
            InputElementDesc::at_location(1, Format::R32G32B32Float),
            InputElementDesc::at_location(2, Format::R32G32Float),
        ]);
    let desc = GraphicsPipelineDesc::new(&root, &vertex, &pixel, state);
    let pipeline = device.create_graphics_pipeline_state(&desc)?;
    Ok((root, pipeline))
}

/// A position, a normal and texture coordinates.
type Vertex = [f32; 8];

/// Two triangles a face, clockwise from outside.
fn cube() -> Vec<Vertex> {
    let face = |normal: Vec3| {
        let right = vec3(normal.y, normal.z, normal.x);
        let down = normal.cross(right);
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].map(|[u, v]| {
            let at = normal + right * (2.0 * u - 1.0) + down * (2.0 * v - 1.0);
            [at.x, at.y, at.z, normal.x, normal.y, normal.z, u, v]
        })
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(face).collect()
}

fn upload_scene(pool: &ResourcePool, queue: &CommandQueue) -> Result<(Resource, Resource)> {
    let cube = cube();
    let bytes = bytemuck::cast_slice(&cube);
    let vertices =
        pool.create_resource(&ResourceDesc::buffer(bytes.len() as u64), States::COMMON)?;
    queue.upload_buffer(&vertices, 0, bytes)?;

    let colors = [[255, 120, 20, 255], [240, 240, 240, 255]];
    let texel = |index: usize| colors[(index % 256 / 64 + index / 256 / 64) % 2];
    let texels: Vec<u8> = (0..256 * 256).flat_map(texel).collect();
    let desc = ResourceDesc::texture_2d(Format::R8G8B8A8UnormSrgb, 256, 256);
    let texture = pool.create_resource(&desc, States::PIXEL_SHADER_RESOURCE)?;
    queue.upload_texture(&texture, States::PIXEL_SHADER_RESOURCE, &texels)?;
    Ok((vertices, texture))
}

pub struct Renderer {
    queue: CommandQueue,
    allocator: CommandAllocator,
    fence: Fence,
    frame: u64,
    pool: ResourcePool,
    ring: UploadRing,
    descriptors: DescriptorAllocator,
    root: RootSignature,
    pipeline: PipelineState,
    vertices: Resource,
    /// A descriptor does not keep its texture alive, so the two are stored together.
    material: (Descriptors, Resource),
    depth: Option<Resource>,
}

impl Renderer {
    pub fn new(device: &Device) -> Result<Self> {
        let queue = device.create_command_queue(CommandListType::Direct);
        let pool = ResourcePool::new(device, HeapType::Default);
        let (root, pipeline) = create_pipeline(device)?;
        let (vertices, texture) = upload_scene(&pool, &queue)?;

        let heap = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 1024).shader_visible();
        let descriptors = DescriptorAllocator::new(device, &heap)?;
        let table = descriptors.allocate(1)?;
        device.create_shader_resource_view(&texture, None, table.cpu(0))?;
        Ok(Self {
            queue,
            allocator: device.create_command_allocator(CommandListType::Direct),
            fence: device.create_fence(0),
            frame: 0,
            pool,
            ring: UploadRing::new(device, 1 << 16)?,
            descriptors,
            root,
            pipeline,
            vertices,
            material: (table, texture),
            depth: None,
        })
    }

    /// A depth buffer of this size. The one that it replaces is freed once the GPU is done with it.
    fn depth_buffer(&mut self, width: u32, height: u32) -> Result<Resource> {
        let fits = |it: &Resource| (it.desc().width, it.desc().height) == (width.into(), height);
        let desc = ResourceDesc::texture_2d(DEPTH, width, height)
            .with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
        let depth = match self.depth.take().filter(fits) {
            Some(depth) => depth,
            None => self.pool.create_resource(&desc, States::DEPTH_WRITE)?,
        };
        Ok(self.depth.insert(depth).clone())
    }

    pub fn draw(&mut self, swap_chain: &mut SwapChain, seconds: f32) -> Result<Presented> {
        self.frame += 1;
        self.fence.wait(self.frame.saturating_sub(2))?; // At most two frames are in flight.

        let SwapChainDesc { width, height, .. } = swap_chain.get_desc();
        let depth = self.depth_buffer(width, height)?;
        let (device, back_buffer) = (self.queue.device(), swap_chain.current_back_buffer());
        let srgb = RenderTargetViewDesc::texture_2d(TARGET, 0);
        let target = device.render_target_view(back_buffer, Some(&srgb))?;
        let depth = device.depth_stencil_view(&depth, None)?;

        let world = Mat4::from_rotation_y(0.5 * seconds);
        let view = Mat4::look_at_lh(vec3(3.0, 2.5, -4.0), Vec3::ZERO, Vec3::Y);
        let projection = Mat4::perspective_lh(0.8, width as f32 / height as f32, 0.1, 100.0);
        let constants = self.ring.push(&[world, projection * view].map(|it| it.to_cols_array()))?;

        self.allocator.reset()?;
        let mut list = device.create_command_list(&self.allocator)?;
        list.transition(back_buffer, States::PRESENT, States::RENDER_TARGET);
        list.clear_render_target_view(&target, [0.01, 0.02, 0.05, 1.0], &[]);
        list.clear_depth_stencil_view(&depth, ClearFlags::DEPTH, 1.0, 0, &[]);
        list.om_set_render_target_views(&[&target], Some(&depth));
        let viewport = Viewport::new(width, height);
        list.rs_set_viewports(&[viewport]);
        list.rs_set_scissor_rects(&[viewport.scissor()]);

        list.set_descriptor_heaps(&[self.descriptors.heap()]);
        list.set_graphics_root_signature(&self.root);
        list.set_pipeline_state(&self.pipeline);
        list.set_graphics_root_constant_buffer_view(0, constants.buffer, constants.offset);
        list.set_graphics_root_descriptor_table(1, self.material.0.gpu(0));
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
        let stride = size_of::<Vertex>() as u32;
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&self.vertices, stride)]);
        list.draw_instanced(36, 1, 0, 0);
        list.transition(back_buffer, States::RENDER_TARGET, States::PRESENT);
        list.close()?;

        self.queue.execute_command_lists(&[&list])?;
        self.queue.signal(&self.fence, self.frame)?;
        self.ring.end_frame(&self.fence, self.frame);
        self.descriptors.end_frame(&self.fence, self.frame);
        Ok(swap_chain.present(&self.queue, Vsync::On)?)
    }
}
