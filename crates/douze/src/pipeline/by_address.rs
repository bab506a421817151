//! Variants of a pipeline whose shaders find the root words in memory.
//!
//! Only generated commands can take push constants from a buffer. On a device without them, indirect
//! commands that set root arguments run with such a variant, which is compiled at its first use.

use std::sync::Arc;

use ash::vk;
use douze_map::{ProgramPlan, Variant, stage_flag};
use douze_shader::{Module, RootStorage};
use douze_vk::Owned;
use parking_lot::Mutex;

use super::{Pipeline, PipelineCache, load};
use crate::Result;
use crate::device::DeviceShared;

#[derive(Default)]
pub(super) struct AddressVariants {
    /// What a compute pipeline was made from, if it may need a variant. Others keep that anyway.
    compute: Option<Box<(ProgramPlan, Arc<Module>)>>,
    compiled: Mutex<Vec<(Option<Variant>, Owned<vk::Pipeline>)>>,
}

impl AddressVariants {
    pub fn of_compute(shared: &DeviceShared, program: &ProgramPlan, shader: &Arc<Module>) -> Self {
        let may_be_needed = shared.descriptors.is_on_gpu() && !shared.vk.can_generate_commands();
        let compute = may_be_needed.then(|| Box::new((program.clone(), shader.clone())));
        Self { compute, ..Default::default() }
    }
}

fn reading_by_address(program: &ProgramPlan) -> ProgramPlan {
    let mut program = program.clone();
    program.rebindings.iter_mut().for_each(|it| it.root_storage = RootStorage::Address);
    program
}

impl Pipeline {
    /// The stages that it has shaders for.
    pub fn stages(&self) -> vk::ShaderStageFlags {
        let Some(graphics) = &self.graphics else { return vk::ShaderStageFlags::COMPUTE };
        let stages = graphics.shaders.iter().map(|shader| stage_flag(shader.stage()));
        stages.fold(vk::ShaderStageFlags::empty(), |all, stage| all | stage)
    }

    /// A compute pipeline, or the `wanted` variant of a graphics one, that reads its root words at
    /// the address in the first two push constants. It has the same layout, and lives as long.
    pub fn by_address(&self, wanted: Option<Variant>) -> Result<vk::Pipeline> {
        let (mut known, layout) = (self.by_address.compiled.lock(), &*self.bindings.layout);
        if let Some((_, found)) = known.iter().find(|(variant, _)| *variant == wanted) {
            return Ok(found.raw());
        }
        let compiled =
            match (self.graphics.as_ref().zip(wanted.as_ref()), self.by_address.compute.as_deref())
            {
                (Some((graphics, variant)), _) => graphics.compile_program(
                    &reading_by_address(&graphics.program),
                    layout,
                    variant,
                )?,
                (None, Some((program, shader))) => {
                    let program = load(
                        layout,
                        &reading_by_address(program),
                        std::slice::from_ref(shader),
                        0,
                    )?;
                    // SAFETY: the program is one compute shader, and the layout pushes two words or more.
                    unsafe {
                        program.compile_compute(
                            layout,
                            shader.wave_size(),
                            PipelineCache::raw(None),
                        )
                    }?
                }
                (None, None) => {
                    return Err(crate::DrawError::NoPipeline { point: self.point().name() }.into());
                }
            };
        let raw = compiled.raw();
        known.push((wanted, compiled));
        Ok(raw)
    }
}
