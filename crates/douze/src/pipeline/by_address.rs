//! Variants of a pipeline whose shaders find the root words in memory.
//!
//! Only generated commands can take push constants from a buffer. On a device without them, indirect
//! commands that set root arguments run with such a variant, which is compiled at its first use.

use std::sync::Arc;

use ash::vk;
use douze_map::{Capabilities, Features, ProgramPlan, Variant, stage_flag};
use douze_shader::{Module, RootStorage, Varying};
use douze_types::ShaderStage;
use douze_vk::Owned;
use parking_lot::Mutex;

use super::{Graphics, Pipeline, PipelineCache, load};
use crate::device::DeviceShared;
use crate::{DrawError, Result};

type Key = (Option<Variant>, RootStorage);

#[derive(Default)]
pub(super) struct AddressVariants {
    /// What a compute pipeline was made from, if it may need a variant. Others keep that anyway.
    compute: Option<Box<(ProgramPlan, Arc<Module>)>>,
    compiled: Mutex<Vec<(Key, Owned<vk::Pipeline>)>>,
}

impl AddressVariants {
    pub fn of_compute(shared: &DeviceShared, program: &ProgramPlan, shader: &Arc<Module>) -> Self {
        let may_be_needed = shared.descriptors.is_on_gpu() && !shared.vk.can_generate_commands();
        let compute = may_be_needed.then(|| Box::new((program.clone(), shader.clone())));
        Self { compute, ..Default::default() }
    }
}

fn with_storage(program: &ProgramPlan, storage: RootStorage) -> ProgramPlan {
    let mut program = program.clone();
    program.rebindings.iter_mut().for_each(|it| it.root_storage = storage);
    program
}

impl Pipeline {
    /// The stages that it has shaders for.
    pub fn stages(&self) -> vk::ShaderStageFlags {
        let Some(graphics) = &self.graphics else { return vk::ShaderStageFlags::COMPUTE };
        let stages = graphics.shaders.iter().map(|shader| stage_flag(shader.stage()));
        stages.fold(vk::ShaderStageFlags::empty(), |all, stage| all | stage)
    }

    /// How its shaders best find root words that lie `stride` bytes apart, one set to a command.
    /// `None` if they need no variant for that.
    pub fn indirect_storage(&self, device: &Capabilities, stride: u32) -> Option<RootStorage> {
        let can_index = device.features.contains(Features::DRAW_PARAMETERS)
            && device.core.multi_draw_indirect == vk::TRUE;
        match self
            .graphics
            .as_ref()
            .filter(|_| can_index)
            .and_then(|it| it.draw_index_route(device))
        {
            Some(location) => Some(RootStorage::PerDraw { stride, location }),
            None => self.bindings.is_pushed.then_some(RootStorage::Address),
        }
    }

    /// A compute pipeline, or a `variant` of a graphics one, whose root words are in `storage`. It has
    /// the same layout, and lives as long.
    pub fn by_address(
        &self,
        variant: Option<Variant>,
        storage: RootStorage,
    ) -> Result<vk::Pipeline> {
        let (mut known, layout) = (self.by_address.compiled.lock(), &*self.bindings.layout);
        let key = (variant, storage);
        if let Some((_, found)) = known.iter().find(|(other, _)| *other == key) {
            return Ok(found.raw());
        }
        let compiled = if let (Some(graphics), Some(variant)) = (&self.graphics, &key.0) {
            graphics.compile_program(&with_storage(&graphics.program, storage), layout, variant)?
        } else {
            let missing = DrawError::NoPipeline { point: self.point().name() };
            let (program, shader) = self.by_address.compute.as_deref().ok_or(missing)?;
            let program =
                load(layout, &with_storage(program, storage), std::slice::from_ref(shader), 0)?;
            let cache = PipelineCache::raw(None);
            // SAFETY: the program is one compute shader, and the layout pushes two words or more.
            unsafe { program.compile_compute(layout, shader.wave_size(), cache) }?
        };
        let raw = compiled.raw();
        known.push((key, compiled));
        Ok(raw)
    }
}

impl Graphics {
    /// Whether every shader can learn the index of its draw, which Vulkan tells only to the vertex
    /// shader. If so, gives the location at which that passes it on, if a pixel shader follows.
    fn draw_index_route(&self, device: &Capabilities) -> Option<Option<u32>> {
        /// Room for the position, the point size, and the clip and cull distances.
        const BUILT_IN_LOCATIONS: u32 = 4;
        let (vertex, pixel) = match &self.shaders[..] {
            _ if self.plan.mesh_groups.is_some() => return None,
            [_] => return Some(None),
            [vertex, pixel] if pixel.stage() == ShaderStage::Pixel => (vertex, pixel),
            _ => return None,
        };
        let end = |varying: &Varying| Some(varying.location?.saturating_add(varying.rows));
        let varyings = vertex.outputs().iter().chain(pixel.inputs()).filter_map(end);
        let captures =
            self.program.rebindings[0].captures.iter().map(|capture| capture.location + 1);
        let free = varyings.chain(captures).max().unwrap_or(0);
        let limits = &device.limits;
        let components =
            limits.max_vertex_output_components.min(limits.max_fragment_input_components);
        (free.saturating_add(BUILT_IN_LOCATIONS) < components / 4).then_some(Some(free))
    }
}
