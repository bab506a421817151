//! Draws that each have a root constant and a root CBV: indirect, direct and from a bundle.

use anyhow::Result;
use douze::{
    Bundle, CommandList, CommandSignatureDesc, DescriptorHeap, HeapFlags, HeapType,
    IndirectArgumentDesc, IndirectArgumentType, PipelineState, PrimitiveTopology, Resource,
    ResourceDesc, ResourceStates as States, RootParameter, RootSignatureDesc, Viewport,
};

use super::timer::Timer;
use super::{Gpu, committed};
use crate::timing::{Batch, Sample, batch, time};
use crate::workload::{COMMANDS_PER_LIST, Clock, INDIRECT_DRAWS, RENDER_TARGET, VIEWPORT};

const PIXEL_SHADER: &[u8] = include_bytes!("../../shaders/indirect_pixel.spv");
const OBJECTS: u32 = 4096;

/// Where the constants of a draw are in [`Scene::objects`].
fn object_offset(draw: u32) -> u64 {
    256 * u64::from(draw % OBJECTS)
}

struct Scene {
    pipeline: PipelineState,
    objects: Resource,
    targets: DescriptorHeap,
    _target: Vec<Resource>,
}

impl Scene {
    fn new(gpu: &Gpu) -> Result<Self> {
        let root = RootSignatureDesc::new([RootParameter::constants(1, 0), RootParameter::cbv(1)]);
        let target = gpu.committed_many(&RENDER_TARGET, States::RENDER_TARGET, 1)?;
        let (desc, state) = (ResourceDesc::buffer(256 * u64::from(OBJECTS)), States::GENERIC_READ);
        Ok(Self {
            pipeline: gpu.pipeline(&gpu.device.create_root_signature(&root)?, PIXEL_SHADER)?,
            objects: gpu.device.create_committed_resource(
                HeapType::Default,
                HeapFlags::NONE,
                &desc,
                state,
            )?,
            targets: gpu.target_views(&target)?,
            _target: target,
        })
    }

    fn bind(&self, list: &mut CommandList) {
        let viewport = Viewport::new(VIEWPORT, VIEWPORT);
        list.om_set_render_targets(&[self.targets.cpu(0)], None);
        list.rs_set_viewports(&[viewport]);
        list.rs_set_scissor_rects(&[viewport.scissor()]);
        list.set_graphics_root_signature(self.pipeline.root_signature());
    }
}

/// The same calls on a list or a bundle, which share no trait.
macro_rules! draw_objects {
    ($list:expr, $scene:expr, $count:expr) => {{
        $list.set_pipeline_state(&$scene.pipeline);
        $list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
        for draw in 0..$count {
            $list.set_graphics_root_32bit_constant(0, draw % 256, 0);
            $list.set_graphics_root_constant_buffer_view(1, &$scene.objects, object_offset(draw));
            $list.draw_instanced(3, 1, 0, 0);
        }
    }};
}

impl Gpu {
    pub(super) fn object_draws(&self, is_bundled: bool) -> Result<Batch<'_>> {
        let (scene, mut bundle) = (Scene::new(self)?, Bundle::new());
        draw_objects!(bundle, scene, COMMANDS_PER_LIST);
        self.record_lists(COMMANDS_PER_LIST, move |list| {
            scene.bind(list);
            match is_bundled {
                true => list.execute_bundle(&bundle),
                false => draw_objects!(list, scene, COMMANDS_PER_LIST),
            }
        })
    }

    pub(super) fn indirect_draws(&self, sets_arguments: bool, clock: Clock) -> Result<Batch<'_>> {
        let scene = Scene::new(self)?;
        let bindings = [IndirectArgumentDesc::constants(0, 0, 1), IndirectArgumentDesc::cbv(1)];
        let bindings = bindings.into_iter().filter(|_| sets_arguments);
        let desc = CommandSignatureDesc::with_bindings(bindings, IndirectArgumentType::Draw);
        let signature = self.device.create_command_signature(&desc)?;

        let objects = scene.objects.get_gpu_virtual_address()?;
        let words = (0..INDIRECT_DRAWS).flat_map(|draw| {
            let address = objects + object_offset(draw);
            let all = [draw % 256, address as u32, (address >> 32) as u32, 3, 1, 0, 0];
            all.into_iter().skip(if sets_arguments { 0 } else { 3 })
        });
        let words: Vec<u32> = words.collect();
        let commands =
            committed(&self.device, &ResourceDesc::buffer(4 * words.len() as u64), States::COMMON)?;
        self.queue.upload_buffer(&commands, 0, bytemuck::cast_slice(&words))?;
        let (mut recorder, timer) = (self.recorder(), Timer::new(self)?);

        batch(move || {
            let mut cpu = recorder.time(INDIRECT_DRAWS, |list| {
                timer.start(list);
                scene.bind(list);
                // One direct draw sets the state that plain indirect draws use.
                draw_objects!(list, scene, 1);
                // SAFETY: each address is that of an object's constants, which the scene keeps.
                unsafe { list.execute_indirect(&signature, INDIRECT_DRAWS, &commands, 0, None) };
                timer.stop(list);
            })?;
            cpu.time += time(1, || Ok(self.queue.execute_command_lists(&[&recorder.list])?))?.time;
            self.wait()?;
            Ok(if clock == Clock::Cpu { cpu } else { Sample { time: timer.read()?.time, ..cpu } })
        })
    }
}
