//! The draw and frame cases.

use std::time::Duration;

use anyhow::Result;
use douze::{
    CommandList, CpuDescriptorHandle, CullMode, DescriptorHeap, DescriptorHeapDesc,
    DescriptorHeapType, DescriptorRange, GraphicsPipelineDesc, GraphicsState, HeapFlags, HeapType,
    PipelineState, PrimitiveTopology, QueryHeapDesc, QueryHeapType, QueryType, Resource,
    ResourceBarrier, ResourceDesc, ResourceStates as States, RootParameter, RootSignatureDesc,
    Shader, Viewport,
};

use super::descriptors::VIEWS;
use super::{Gpu, committed};
use crate::timing::{Batch, Sample, batch, ticks_between, time};
use crate::workload::{Clock, DESCRIPTORS, RENDER_TARGET, TRANSIENT_SLOTS, VIEWPORT, frame_passes};

const VERTEX_SHADER: &[u8] = include_bytes!("../../shaders/draw_vertex.spv");
const PIXEL_SHADER: &[u8] = include_bytes!("../../shaders/draw_pixel.spv");

/// The pipeline, and a descriptor for every view that it samples.
struct Drawer {
    pipeline: PipelineState,
    views: DescriptorHeap,
    _textures: Vec<Resource>,
}

impl Drawer {
    fn bind(&self, list: &mut CommandList) {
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
        list.om_set_render_targets(&[target], None);
        for descriptor in descriptors {
            list.set_graphics_root_32bit_constant(0, descriptor % 256, 0);
            list.set_graphics_root_descriptor_table(1, self.views.gpu(descriptor));
            list.draw_instanced(3, 1, 0, 0);
        }
    }
}

impl Gpu {
    /// Views of `more_textures` follow the workloads' own descriptors.
    fn drawer(&self, more_textures: &[Resource]) -> Result<Drawer> {
        let desc =
            DescriptorHeapDesc::new(VIEWS.heap_type, DESCRIPTORS + more_textures.len() as u32);
        let (views, _textures) = self.sampled_views(&desc.shader_visible())?;
        (DESCRIPTORS..)
            .zip(more_textures)
            .try_for_each(|(slot, texture)| self.write_view(&views, slot, texture))?;

        let parameters =
            [RootParameter::constants(4, 0), RootParameter::table([DescriptorRange::srv(1, 0)])];
        let root = self.device.create_root_signature(&RootSignatureDesc::new(parameters))?;
        // SAFETY: both are slangc's output, and neither indexes descriptors.
        let (vertex, pixel) = unsafe { (Shader::new(VERTEX_SHADER)?, Shader::new(PIXEL_SHADER)?) };
        let state = GraphicsState::new(&[RENDER_TARGET.format]).with_cull_mode(CullMode::None);
        let pipeline = self.device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(
            &root,
            &vertex,
            Some(&pixel),
            state,
        ))?;
        Ok(Drawer { pipeline, views, _textures })
    }

    fn target_views(&self, targets: &[Resource]) -> Result<DescriptorHeap> {
        let heap = self.device.create_descriptor_heap(&DescriptorHeapDesc::new(
            DescriptorHeapType::Rtv,
            targets.len() as u32,
        ))?;
        (0..).zip(targets).try_for_each(|(slot, target)| {
            self.device.create_render_target_view(target, None, heap.cpu(slot))
        })?;
        Ok(heap)
    }

    pub(super) fn draw_record(&self) -> Result<Batch<'_>> {
        let targets = self.committed_many(&RENDER_TARGET, States::RENDER_TARGET, 1)?;
        let (views, drawer) = (self.target_views(&targets)?, self.drawer(&[])?);
        self.record_lists(move |list| {
            let _alive = &targets;
            drawer.bind(list);
            drawer.pass(list, views.cpu(0), 0..DESCRIPTORS);
        })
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
        let (slots, drawer) = (self.target_views(&targets)?, self.drawer(&targets)?);
        let views: Vec<_> = targets
            .iter()
            .map(|target| device.render_target_view(target, None))
            .collect::<Result<_, _>>()?;
        let queries = device
            .create_query_heap(&QueryHeapDesc { heap_type: QueryHeapType::Timestamp, count: 2 })?;
        let stamps = device.create_committed_resource(
            HeapType::Readback,
            HeapFlags::NONE,
            &ResourceDesc::buffer(16),
            States::COPY_DEST,
        )?;
        let (mut recorder, ticks_per_second) =
            (self.recorder(), self.queue.get_timestamp_frequency()? as f64);

        batch(move || {
            let mut cpu = recorder.time(1, |list| {
                list.end_query(&queries, QueryType::Timestamp, 0);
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
                list.end_query(&queries, QueryType::Timestamp, 1);
                list.resolve_query_data(&queries, QueryType::Timestamp, 0, 2, &stamps, 0);
            })?;
            cpu.time += time(1, || Ok(self.queue.execute_command_lists(&[&recorder.list])?))?.time;
            self.wait()?;
            let gpu = Duration::from_secs_f64(
                ticks_between(&stamps.read_to_vec()?) as f64 / ticks_per_second,
            );
            Ok(if clock == Clock::Cpu { cpu } else { Sample { time: gpu, ..cpu } })
        })
    }
}
