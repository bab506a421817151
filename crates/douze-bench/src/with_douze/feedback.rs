//! The sampler feedback cases, timed on the GPU.

use anyhow::Result;
use douze::{
    CommandList, DescriptorHeapDesc, DescriptorRange, FeedbackKind, Filter, ResolveRegion,
    ResourceBarrier, ResourceDesc, ResourceStates as States, RootParameter, RootSignatureDesc,
    SamplerDesc, StaticSamplerDesc, TextureAddressMode, Viewport,
};

use super::descriptors::VIEWS;
use super::draws::Drawer;
use super::timer::Timer;
use super::{Gpu, committed};
use crate::timing::{Batch, batch};
use crate::workload::{
    DECODED_TEXTURE, FEEDBACK_REGION, FEEDBACK_TARGET, FEEDBACK_TEXTURE, random_bytes,
};

const PLAIN: &[u8] = include_bytes!("../../shaders/plain.spv");
const PLAIN_WITH_FEEDBACK: &[u8] = include_bytes!("../../shaders/plain_feedback.spv");

fn map_of(texture: &ResourceDesc) -> ResourceDesc {
    texture.feedback_map(FeedbackKind::MinMip, FEEDBACK_REGION, FEEDBACK_REGION)
}

impl Gpu {
    /// Runs one list again and again. `record` starts and stops the timer.
    fn time_on_gpu<'a>(
        &'a self,
        record: impl Fn(&mut CommandList, &Timer) + 'a,
    ) -> Result<Batch<'a>> {
        let (mut recorder, timer) = (self.recorder(), Timer::new(self)?);
        batch(move || {
            recorder.time(1, |list| record(list, &timer))?;
            self.run(&recorder.list)?;
            timer.read()
        })
    }

    pub(super) fn textured_pass(&self, writes_feedback: bool) -> Result<Batch<'_>> {
        let device = &self.device;
        let target = self.committed_many(&FEEDBACK_TARGET, States::RENDER_TARGET, 1)?;
        let ground = committed(device, &FEEDBACK_TEXTURE, States::PIXEL_SHADER_RESOURCE)?;
        // Noise, because a GPU reads cleared memory faster than it does a picture.
        let texels: usize = (0..FEEDBACK_TEXTURE.mip_levels)
            .map(|mip| (FEEDBACK_TEXTURE.height as usize >> mip).pow(2))
            .sum();
        let noise = random_bytes(4 * texels);
        self.queue.upload_texture(&ground, States::PIXEL_SHADER_RESOURCE, &noise)?;
        let map = committed(device, &map_of(&FEEDBACK_TEXTURE), States::UNORDERED_ACCESS)?;
        let views = DescriptorHeapDesc::new(VIEWS.heap_type, 2).shader_visible();
        let views = device.create_descriptor_heap(&views)?;
        device.create_shader_resource_view(&ground, None, views.cpu(0))?;
        device.create_sampler_feedback_unordered_access_view(&ground, Some(&map), views.cpu(1))?;

        let table = RootParameter::table([DescriptorRange::srv(1, 0), DescriptorRange::uav(1, 0)]);
        let trilinear = SamplerDesc::new(Filter::MinMagMipLinear, TextureAddressMode::Wrap);
        let root = RootSignatureDesc::new([RootParameter::constants(4, 0), table])
            .with_static_sampler(StaticSamplerDesc::new(0, trilinear));
        let shader = if writes_feedback { PLAIN_WITH_FEEDBACK } else { PLAIN };
        let pipeline = self.pipeline(&device.create_root_signature(&root)?, shader)?;
        let drawer = Drawer { pipeline, views, _textures: vec![ground] };
        let (slots, map) = (self.target_views(&target)?, device.unordered_access_view(&map, None)?);

        let screen = [FEEDBACK_TARGET.width as u32, FEEDBACK_TARGET.height];
        let viewport = Viewport::new(screen[0], screen[1]);
        self.time_on_gpu(move |list, timer| {
            let _alive = &target;
            // A map that is already full would spare the pass its atomics.
            list.clear_unordered_access_view_uint(&map, [0; 4], &[]);
            list.resource_barrier(&[ResourceBarrier::Uav(None)]);
            drawer.bind(list);
            list.rs_set_viewports(&[viewport]);
            list.rs_set_scissor_rects(&[viewport.scissor()]);
            list.om_set_render_targets(&[slots.cpu(0)], None);
            list.set_graphics_root_32bit_constants(0, &screen, 0);
            list.set_graphics_root_descriptor_table(1, drawer.views.gpu(0));
            timer.start(list);
            list.draw_instanced(3, 1, 0, 0);
            timer.stop(list);
        })
    }

    pub(super) fn feedback_decode(&self) -> Result<Batch<'_>> {
        let regions = (DECODED_TEXTURE.height / FEEDBACK_REGION).pow(2);
        let bytes = committed(&self.device, &ResourceDesc::buffer(regions.into()), States::COMMON)?;
        let map = committed(&self.device, &map_of(&DECODED_TEXTURE), States::RESOLVE_SOURCE)?;
        self.time_on_gpu(move |list, timer| {
            list.transition(&bytes, States::COMMON, States::RESOLVE_DEST);
            timer.start(list);
            list.resolve_subresource_region(&bytes, &map, &ResolveRegion::DECODE_FEEDBACK);
            timer.stop(list);
        })
    }
}
