//! Records the graph's passes, and runs them on the DIRECT and COMPUTE queues in turn.

use std::sync::Arc;

use anyhow::Result;
use douze::{
    ClearFlags, CommandAllocator, CommandList, CommandListType, CommandQueue, DepthStencilViewDesc,
    DescriptorHeap, DescriptorHeapDesc, DescriptorHeapType, Device, Fence, Format, HeapFlags,
    HeapType, IndexBufferView, PrimitiveTopology, Resource, ResourceDesc, ResourceStates,
    ShaderResourceViewDesc, VertexBufferView, Viewport,
};
use douze_frame::{Plan, Planner, Transient};
use glam::{UVec2, uvec2};

use super::assets::Assets;
use super::graph::{Graph, Settings, Step, Work};
use super::pipelines::{ASSET_TEXTURES, DEPTH, PASS_INPUTS, Pipelines, root};
use super::scene::{Camera, Scene};

/// The room for each constant buffer: the scene's, and then each camera's.
const CONSTANTS_STRIDE: u64 = 2048;
/// Room for the assets and a table for each dispatch.
const DESCRIPTORS: u32 = 256;
const GROUP_SIDE: u32 = 8;

pub struct Renderer {
    pub direct: CommandQueue,
    compute: CommandQueue,
    /// Counts the lists that have run. Each waits for the one before, as they share the transients.
    fence: Fence,
    submitted: u64,
    allocators: [CommandAllocator; 3],
    planner: Planner,
    pipelines: Pipelines,
    assets: Assets,
    constants: Resource,
    views: DescriptorHeap,
    color_views: DescriptorHeap,
    depth_view: DescriptorHeap,
}

/// A frame that is on its way.
pub struct Rendered {
    pub plan: Arc<Plan>,
    pub lists: [CommandList; 3],
}

impl Renderer {
    pub fn new(direct: CommandQueue, assets: Assets) -> Result<Self> {
        use {CommandListType::*, DescriptorHeapType::*};
        let device = &direct.device().clone();
        let views = DescriptorHeapDesc::new(CbvSrvUav, DESCRIPTORS).shader_visible();
        let views = device.create_descriptor_heap(&views)?;
        for (texture, index) in assets.textures.iter().zip(0..) {
            device.create_shader_resource_view(texture, None, views.cpu(index))?;
        }
        Ok(Self {
            direct,
            compute: device.create_command_queue(Compute),
            fence: device.create_fence(0),
            submitted: 0,
            allocators: [Direct, Compute, Direct].map(|kind| device.create_command_allocator(kind)),
            planner: Planner::new(device),
            pipelines: Pipelines::new(device)?,
            assets,
            constants: device.create_committed_resource(
                HeapType::Upload,
                HeapFlags::NONE,
                &ResourceDesc::buffer(4 * CONSTANTS_STRIDE),
                ResourceStates::GENERIC_READ,
            )?,
            views,
            color_views: device.create_descriptor_heap(&DescriptorHeapDesc::new(Rtv, 2))?,
            depth_view: device.create_descriptor_heap(&DescriptorHeapDesc::new(Dsv, 1))?,
        })
    }

    pub fn device(&self) -> &Device {
        self.direct.device()
    }

    /// Queues one frame into `target`, which is in COMMON before and after.
    pub fn render(
        &mut self,
        scene: &Scene,
        settings: Settings,
        target: &Resource,
    ) -> Result<Rendered> {
        // The last frame's constants, descriptors and allocators are about to be reused.
        self.fence.wait(self.submitted)?;
        for (constants, index) in scene.constants(extent(target)).iter().zip(0..) {
            self.constants.write(index * CONSTANTS_STRIDE, bytemuck::cast_slice(constants))?;
        }
        let graph = Graph::new(&self.pipelines, extent(target), settings);
        let plan = self.planner.plan(&graph.frame)?;

        let [scene, post, last] = self.allocators.each_ref().map(|allocator| {
            allocator.reset()?;
            let mut list = self.device().create_command_list(allocator)?;
            list.trace_barriers();
            anyhow::Ok(list)
        });
        let (mut scene, mut post, mut last) = (scene?, post?, last?);
        let mut recorder = Recorder { renderer: self, plan: &plan, next_view: ASSET_TEXTURES };
        recorder.steps(&mut scene, &graph.scene)?;
        recorder.steps(&mut post, &graph.post)?;

        last.transition(target, ResourceStates::COMMON, ResourceStates::COPY_DEST);
        plan.begin_pass(graph.copy_out, &mut last)?;
        last.copy_resource(target, plan.resource(graph.display)?);
        plan.end_pass(graph.copy_out, &mut last)?;
        last.transition(target, ResourceStates::COPY_DEST, ResourceStates::COMMON);

        let mut lists = [scene, post, last];
        for (list, queue) in lists.iter_mut().zip([&self.direct, &self.compute, &self.direct]) {
            list.close()?;
            queue.wait(&self.fence, self.submitted)?;
            queue.execute_command_lists(&[list])?;
            self.submitted += 1;
            queue.signal(&self.fence, self.submitted)?;
        }
        Ok(Rendered { plan, lists })
    }
}

struct Recorder<'a> {
    renderer: &'a Renderer,
    plan: &'a Plan,
    /// The first shader-visible descriptor that this frame has not used.
    next_view: u32,
}

impl Recorder<'_> {
    fn steps(&mut self, list: &mut CommandList, steps: &[Step]) -> Result<()> {
        list.set_descriptor_heaps(&[&self.renderer.views]);
        for step in steps {
            self.plan.begin_pass(step.pass, list)?;
            list.set_pipeline_state(&step.pipeline);
            match &step.work {
                Work::Draw { colors, depth } => self.draw(list, step, colors, *depth)?,
                Work::Dispatch { inputs, output } => self.dispatch(list, step, inputs, *output)?,
            }
            self.plan.end_pass(step.pass, list)?;
        }
        Ok(())
    }

    fn draw(
        &self,
        list: &mut CommandList,
        step: &Step,
        colors: &[Transient],
        depth: Transient,
    ) -> Result<()> {
        let Renderer { assets, constants, views, color_views, depth_view, .. } = self.renderer;
        let device = self.renderer.device();
        // In perspective, depth is reversed for precision.
        let farthest = if matches!(step.camera, Camera::Sun) { 1.0 } else { 0.0 };

        // Lighting reads the colours only where depth was written, so they need no clear.
        let targets: Vec<_> =
            (0..colors.len() as u32).map(|index| color_views.cpu(index)).collect();
        for (&color, &target) in colors.iter().zip(&targets) {
            device.create_render_target_view(self.plan.resource(color)?, None, target)?;
        }
        let (depth, as_depth) =
            (self.plan.resource(depth)?, DepthStencilViewDesc::texture_2d(DEPTH, 0));
        device.create_depth_stencil_view(depth, Some(&as_depth), depth_view.cpu(0))?;
        let cleared = device.depth_stencil_view(depth, Some(&as_depth))?;
        list.clear_depth_stencil_view(&cleared, ClearFlags::DEPTH, farthest, 0, &[]);
        list.om_set_render_targets(&targets, Some(depth_view.cpu(0)));
        let viewport = Viewport::new(extent(depth).x, extent(depth).y);
        list.rs_set_viewports(&[viewport]);
        list.rs_set_scissor_rects(&[viewport.scissor()]);

        list.set_graphics_root_signature(step.pipeline.root_signature());
        list.set_graphics_root_constant_buffer_view(root::SCENE, constants, 0);
        list.set_graphics_root_constant_buffer_view(
            root::CAMERA,
            constants,
            offset_of(step.camera),
        );
        list.set_graphics_root_descriptor_table(root::ASSETS, views.gpu(0));
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&assets.vertices, 24)]);
        list.ia_set_index_buffer(IndexBufferView::new(&assets.indices, Format::R16Uint));
        list.draw_indexed_instanced(
            assets.indices.desc().width as u32 / 2,
            step.camera.objects(),
            0,
            0,
            0,
        );
        Ok(())
    }

    fn dispatch(
        &mut self,
        list: &mut CommandList,
        step: &Step,
        inputs: &[Transient],
        output: Transient,
    ) -> Result<()> {
        let Renderer { constants, views, .. } = self.renderer;
        let (device, table) = (self.renderer.device(), self.next_view);
        self.next_view += 1 + PASS_INPUTS;

        let output = self.plan.resource(output)?;
        device.create_unordered_access_view(output, None, None, views.cpu(table))?;
        for slot in 0..PASS_INPUTS {
            let input =
                inputs.get(slot as usize).map(|&input| self.plan.resource(input)).transpose()?;
            // Depth is typeless, and a null descriptor needs some format too.
            let format =
                input.map(|input| input.desc().format).filter(|format| !format.is_typeless());
            let desc = ShaderResourceViewDesc::texture_2d(format.unwrap_or(Format::R32Float));
            device.create_shader_resource_view(input, Some(&desc), views.cpu(table + 1 + slot))?;
        }

        list.set_compute_root_signature(step.pipeline.root_signature());
        list.set_compute_root_constant_buffer_view(root::SCENE, constants, 0);
        list.set_compute_root_constant_buffer_view(root::CAMERA, constants, offset_of(step.camera));
        list.set_compute_root_descriptor_table(root::ASSETS, views.gpu(0));
        list.set_compute_root_descriptor_table(root::PASS, views.gpu(table));
        let groups = extent(output).map(|side| side.div_ceil(GROUP_SIDE));
        list.dispatch(groups.x, groups.y, 1);
        Ok(())
    }
}

fn extent(texture: &Resource) -> UVec2 {
    uvec2(texture.desc().width as u32, texture.desc().height)
}

fn offset_of(camera: Camera) -> u64 {
    (1 + camera as u64) * CONSTANTS_STRIDE
}
