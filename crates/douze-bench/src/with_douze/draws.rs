//! The draw and frame cases.

use std::sync::Arc;

use anyhow::Result;
use douze::{
    CommandList, CpuDescriptorHandle, CullMode, DescriptorHeap, DescriptorHeapDesc,
    DescriptorHeapType, DescriptorRange, DescriptorRangeFlags, GraphicsPipelineDesc, GraphicsState,
    MeshPipelineDesc, PipelineState, PrimitiveTopology, Resource, ResourceBarrier,
    ResourceStates as States, RootParameter, RootSignature, RootSignatureDesc, Shader, Viewport,
};

use super::descriptors::VIEWS;
use super::timer::Timer;
use super::{Gpu, committed};
use crate::timing::{Batch, batch, on_threads, time};
use crate::workload::{
    COMMANDS_PER_LIST, Clock, DESCRIPTORS, RENDER_TARGET, TRANSIENT_SLOTS, VIEWPORT,
    descriptors_in_turn, frame_passes,
};

const VERTEX_SHADER: &[u8] = include_bytes!("../../shaders/draw_vertex.spv");
const MESH_SHADER: &[u8] = include_bytes!("../../shaders/draw_mesh.spv");
pub const PIXEL_SHADER: &[u8] = include_bytes!("../../shaders/draw_pixel.spv");

/// One of the benchmark's own shaders.
pub fn shader(spirv: &[u8]) -> Result<Shader> {
    // SAFETY: each is a compiler's output, at most with another value for a constant that is no index.
    // Those that index descriptors are given indices of descriptors that have been written.
    Ok(unsafe { Shader::new(spirv) }?)
}

/// The pipeline, and a descriptor for every view that it samples.
pub struct Drawer {
    pub pipeline: PipelineState,
    pub views: DescriptorHeap,
    pub _textures: Vec<Resource>,
}

impl Drawer {
    pub fn bind(&self, list: &mut CommandList) {
        let viewport = Viewport::new(VIEWPORT, VIEWPORT);
        list.set_descriptor_heaps(&[&self.views]);
        list.set_graphics_root_signature(self.pipeline.root_signature());
        list.set_pipeline_state(&self.pipeline);
        list.rs_set_viewports(&[viewport]);
        list.rs_set_scissor_rects(&[viewport.scissor()]);
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
        list.set_graphics_root_32bit_constants(0, &[0; 4], 0);
    }

    fn pass(
        &self,
        list: &mut CommandList,
        target: CpuDescriptorHandle<'_>,
        descriptors: impl Iterator<Item = u32>,
    ) {
        self.pass_of(list, target, descriptors, |list| list.draw_instanced(3, 1, 0, 0));
    }

    fn pass_of(
        &self,
        list: &mut CommandList,
        target: CpuDescriptorHandle<'_>,
        descriptors: impl Iterator<Item = u32>,
        draw: impl Fn(&mut CommandList),
    ) {
        list.om_set_render_targets(&[target], None);
        for descriptor in descriptors {
            list.set_graphics_root_32bit_constant(0, descriptor % 256, 0);
            list.set_graphics_root_descriptor_table(1, self.views.gpu(descriptor));
            draw(list);
        }
    }
}

impl Gpu {
    /// Four constants, then a table for each range.
    pub(super) fn root_signature(
        &self,
        ranges: impl IntoIterator<Item = DescriptorRange>,
    ) -> Result<RootSignature> {
        let tables = ranges.into_iter().map(|range| RootParameter::table([range]));
        let parameters = [RootParameter::constants(4, 0)].into_iter().chain(tables);
        Ok(self.device.create_root_signature(&RootSignatureDesc::new(parameters))?)
    }

    pub(super) fn pipeline(&self, root: &RootSignature, pixel: &[u8]) -> Result<PipelineState> {
        let (vertex, pixel) = (shader(VERTEX_SHADER)?, shader(pixel)?);
        let state = GraphicsState::new(&[RENDER_TARGET.format]).with_cull_mode(CullMode::None);
        let desc = GraphicsPipelineDesc::new(root, &vertex, Some(&pixel), state);
        Ok(self.device.create_graphics_pipeline_state(&desc)?)
    }

    fn drawer(&self, table: DescriptorRangeFlags, more_textures: &[Resource]) -> Result<Drawer> {
        let root = self.root_signature([DescriptorRange::srv(1, 0).with_flags(table)])?;
        self.drawer_with(self.pipeline(&root, PIXEL_SHADER)?, more_textures)
    }

    /// Views of `more_textures` follow the workloads' own descriptors.
    pub(super) fn drawer_with(
        &self,
        pipeline: PipelineState,
        more_textures: &[Resource],
    ) -> Result<Drawer> {
        let desc =
            DescriptorHeapDesc::new(VIEWS.heap_type, DESCRIPTORS + more_textures.len() as u32);
        let (views, _textures) = self.sampled_views(&desc.shader_visible())?;
        (DESCRIPTORS..)
            .zip(more_textures)
            .try_for_each(|(slot, texture)| self.write_view(&views, slot, texture))?;
        Ok(Drawer { pipeline, views, _textures })
    }

    pub(super) fn target_views(&self, targets: &[Resource]) -> Result<DescriptorHeap> {
        let heap = self.device.create_descriptor_heap(&DescriptorHeapDesc::new(
            DescriptorHeapType::Rtv,
            targets.len() as u32,
        ))?;
        (0..).zip(targets).try_for_each(|(slot, target)| {
            self.device.create_render_target_view(target, None, heap.cpu(slot))
        })?;
        Ok(heap)
    }

    /// What records a list of `draws`.
    fn draw_list(
        &self,
        draws: u32,
        table: DescriptorRangeFlags,
    ) -> Result<impl Fn(&mut CommandList) + Send + Sync + use<>> {
        let targets = self.committed_many(&RENDER_TARGET, States::RENDER_TARGET, 1)?;
        let (views, drawer) = (self.target_views(&targets)?, self.drawer(table, &[])?);
        Ok(move |list: &mut CommandList| {
            let _alive = &targets;
            drawer.bind(list);
            drawer.pass(list, views.cpu(0), descriptors_in_turn(draws));
        })
    }

    pub(super) fn draw_record(&self, draws: u32, table: DescriptorRangeFlags) -> Result<Batch<'_>> {
        self.record_lists(draws, self.draw_list(draws, table)?)
    }

    pub(super) fn mesh_record(&self) -> Result<Batch<'_>> {
        let root = self.root_signature([DescriptorRange::srv(1, 0)])?;
        let (mesh, pixel) = (shader(MESH_SHADER)?, shader(PIXEL_SHADER)?);
        let state = GraphicsState::new(&[RENDER_TARGET.format]).with_cull_mode(CullMode::None);
        let desc = MeshPipelineDesc::new(&root, &mesh, &pixel, state);
        let drawer = self.drawer_with(self.device.create_mesh_pipeline_state(&desc)?, &[])?;
        let targets = self.committed_many(&RENDER_TARGET, States::RENDER_TARGET, 1)?;
        let views = self.target_views(&targets)?;
        self.record_lists(COMMANDS_PER_LIST, move |list: &mut CommandList| {
            let (_alive, descriptors) = (&targets, descriptors_in_turn(COMMANDS_PER_LIST));
            drawer.bind(list);
            drawer.pass_of(list, views.cpu(0), descriptors, |list| list.dispatch_mesh(1, 1, 1));
        })
    }

    pub(super) fn draw_threads(&self, threads: usize) -> Result<Batch<'_>> {
        let body = Arc::new(self.draw_list(COMMANDS_PER_LIST, DescriptorRangeFlags::NONE)?);
        let workers = (0..threads).map(|_| {
            let (mut recorder, body) = (self.recorder(), body.clone());
            move || recorder.time(COMMANDS_PER_LIST, &*body).map(|_| COMMANDS_PER_LIST)
        });
        on_threads(workers.collect())
    }

    pub(super) fn frame(&self, clock: Clock) -> Result<Batch<'_>> {
        let (device, sampled) = (&self.device, States::PIXEL_SHADER_RESOURCE);
        let (heap, slot_size) = self.heap(&[RENDER_TARGET], TRANSIENT_SLOTS as usize)?;
        let targets = frame_passes().map(|pass| match pass.slot {
            Some(slot) => Ok(device.create_placed_resource(
                &heap,
                u64::from(slot) * slot_size,
                &RENDER_TARGET,
                sampled,
            )?),
            None => committed(device, &RENDER_TARGET, sampled),
        });
        let targets: Vec<_> = targets.collect::<Result<_>>()?;
        let (slots, drawer) =
            (self.target_views(&targets)?, self.drawer(DescriptorRangeFlags::NONE, &targets)?);
        let views: Vec<_> = targets
            .iter()
            .map(|target| device.render_target_view(target, None))
            .collect::<Result<_, _>>()?;
        let (mut recorder, timer) = (self.recorder(), Timer::new(self)?);

        batch(move || {
            let mut cpu = recorder.time(1, |list| {
                timer.start(list);
                drawer.bind(list);
                for ((pass, target), view) in frame_passes().zip(&targets).zip(&views) {
                    if pass.slot.is_some() {
                        list.resource_barrier(&[ResourceBarrier::Aliasing {
                            before: None,
                            after: Some(target),
                        }]);
                    }
                    list.transition(target, sampled, States::RENDER_TARGET);
                    list.clear_render_target_view(view, [0.0; 4], &[]);
                    drawer.pass(list, slots.cpu(pass.index), pass.descriptors());
                    list.transition(target, States::RENDER_TARGET, sampled);
                }
                timer.stop(list);
            })?;
            cpu.time += time(1, || Ok(self.queue.execute_command_lists(&[&recorder.list])?))?.time;
            self.wait()?;
            if clock == Clock::Cpu { Ok(cpu) } else { timer.read() }
        })
    }
}
