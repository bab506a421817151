//! Records the graph's passes, and runs them on the DIRECT and COMPUTE queues in turn.

use std::sync::Arc;

use douze::{
    ClearFlags, CommandAllocator, CommandList, CommandListType, CommandQueue, DepthStencilViewDesc,
    DescriptorHeapDesc, DescriptorHeapType, Device, Fence, Format, PrimitiveTopology, Resource,
    ShaderResourceViewDesc, Viewport,
};
use douze_frame::{
    DescriptorAllocator, Descriptors, Plan, Planner, Result, Transient, UploadRing, UploadSlice,
};

use super::assets::Assets;
use super::graph::{Graph, Settings, Step, Work, extent};
use super::pipelines::{ASSET_TEXTURES, DEPTH, PASS_INPUTS, Pipelines, root};
use super::scene::{Camera, Scene};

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
    constants: UploadRing,
    views: DescriptorAllocator,
    asset_views: Descriptors,
}

/// A frame that is on its way.
pub struct Rendered {
    pub plan: Arc<Plan>,
    pub lists: [CommandList; 3],
}

impl Renderer {
    pub fn new(direct: CommandQueue, assets: Assets) -> Result<Self> {
        use CommandListType::*;
        let device = &direct.device().clone();
        let views = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 256).shader_visible();
        let views = DescriptorAllocator::new(device, &views)?;
        let asset_views = views.allocate(ASSET_TEXTURES)?;
        for (texture, index) in assets.textures.iter().zip(0..) {
            device.create_shader_resource_view(texture, None, asset_views.cpu(index))?;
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
            constants: UploadRing::new(device, 64 << 10)?,
            views,
            asset_views,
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
        // One frame is in flight at a time.
        self.fence.wait(self.submitted)?;
        let graph = Graph::new(&self.pipelines, target, settings);
        let plan = self.planner.plan(&graph.frame)?;
        let constants = scene.constants(extent(target)).map(|it| self.constants.push_slice(&it));
        let constants = constants.into_iter().collect::<Result<_>>()?;

        let [scene, post, last] = self.allocators.each_ref().map(|allocator| {
            allocator.reset()?;
            let mut list = self.device().create_command_list(allocator)?;
            list.trace_barriers();
            Result::<_>::Ok(list)
        });
        let mut lists = [scene?, post?, last?];
        let recorder = Recorder { renderer: self, plan: &plan, constants };
        recorder.steps(&mut lists[0], &graph.scene)?;
        recorder.steps(&mut lists[1], &graph.post)?;
        plan.record_pass(graph.copy_out, &mut lists[2], |list| {
            list.copy_resource(target, plan.resource(graph.display)?);
            Ok(())
        })?;

        for (list, queue) in lists.iter_mut().zip([&self.direct, &self.compute, &self.direct]) {
            list.close()?;
            queue.wait(&self.fence, self.submitted)?;
            queue.execute_command_lists(&[list])?;
            self.submitted += 1;
            queue.signal(&self.fence, self.submitted)?;
        }
        self.constants.end_frame(&self.fence, self.submitted);
        self.views.end_frame(&self.fence, self.submitted);
        Ok(Rendered { plan, lists })
    }
}

struct Recorder<'a> {
    renderer: &'a Renderer,
    plan: &'a Plan,
    /// The scene's, and then each camera's.
    constants: Vec<UploadSlice<'a>>,
}

impl Recorder<'_> {
    fn steps(&self, list: &mut CommandList, steps: &[Step]) -> Result<()> {
        list.set_descriptor_heaps(&[self.renderer.views.heap()]);
        for step in steps {
            list.set_pipeline_state(&step.pipeline);
            self.plan.record_pass(step.pass, list, |list| match &step.work {
                Work::Draw { colors, depth } => self.draw(list, step, colors, *depth),
                Work::Dispatch { inputs, output } => self.dispatch(list, step, inputs, *output),
            })?;
        }
        Ok(())
    }

    /// The constants of `step`, each with its root parameter.
    fn constants(&self, step: &Step) -> [(u32, UploadSlice<'_>); 2] {
        [(root::SCENE, self.constants[0]), (root::CAMERA, self.constants[1 + step.camera as usize])]
    }

    fn draw(
        &self,
        list: &mut CommandList,
        step: &Step,
        colors: &[Transient],
        depth: Transient,
    ) -> Result<()> {
        let (device, assets) = (self.renderer.device(), &self.renderer.assets);
        let view_of = |&color| Ok(device.render_target_view(self.plan.resource(color)?, None)?);
        let colors = colors.iter().map(view_of).collect::<Result<Vec<_>>>()?;
        let as_depth = DepthStencilViewDesc::texture_2d(DEPTH, 0);
        let depth = device.depth_stencil_view(self.plan.resource(depth)?, Some(&as_depth))?;

        // In perspective, depth is reversed for precision. Lighting reads the colours only where
        // depth was written, so they need no clear.
        let farthest = if matches!(step.camera, Camera::Sun) { 1.0 } else { 0.0 };
        list.clear_depth_stencil_view(&depth, ClearFlags::DEPTH, farthest, 0, &[]);
        list.om_set_render_target_views(&Vec::from_iter(&colors), Some(&depth));
        let viewport = Viewport::new(extent(depth.resource()).x, extent(depth.resource()).y);
        list.rs_set_viewports(&[viewport]);
        list.rs_set_scissor_rects(&[viewport.scissor()]);

        list.set_graphics_root_signature(step.pipeline.root_signature());
        for (parameter, slice) in self.constants(step) {
            list.set_graphics_root_constant_buffer_view(parameter, slice.buffer, slice.offset);
        }
        list.set_graphics_root_descriptor_table(root::ASSETS, self.renderer.asset_views.gpu(0));
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
        list.ia_set_vertex_buffers(0, &[assets.vertices.view()]);
        list.ia_set_index_buffer(assets.indices.view());
        list.draw_indexed_instanced(assets.indices.count(), step.camera.objects(), 0, 0, 0);
        Ok(())
    }

    fn dispatch(
        &self,
        list: &mut CommandList,
        step: &Step,
        inputs: &[Transient],
        output: Transient,
    ) -> Result<()> {
        let (device, output) = (self.renderer.device(), self.plan.resource(output)?);
        let table = self.renderer.views.allocate(1 + PASS_INPUTS)?;
        device.create_unordered_access_view(output, None, None, table.cpu(0))?;
        for slot in 0..PASS_INPUTS {
            let input =
                inputs.get(slot as usize).map(|&input| self.plan.resource(input)).transpose()?;
            // Depth is typeless, and a null descriptor needs some format too.
            let format =
                input.map(|input| input.desc().format).filter(|format| !format.is_typeless());
            let desc = ShaderResourceViewDesc::texture_2d(format.unwrap_or(Format::R32Float));
            device.create_shader_resource_view(input, Some(&desc), table.cpu(1 + slot))?;
        }

        list.set_compute_root_signature(step.pipeline.root_signature());
        for (parameter, slice) in self.constants(step) {
            list.set_compute_root_constant_buffer_view(parameter, slice.buffer, slice.offset);
        }
        list.set_compute_root_descriptor_table(root::ASSETS, self.renderer.asset_views.gpu(0));
        list.set_compute_root_descriptor_table(root::PASS, table.gpu(0));
        let groups = extent(output).map(|side| side.div_ceil(GROUP_SIDE));
        list.dispatch(groups.x, groups.y, 1);
        Ok(())
    }
}
