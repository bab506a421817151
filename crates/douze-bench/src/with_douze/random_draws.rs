//! Draws that change more than a constant and a table, and the creation of pipelines.

use anyhow::Result;
use douze::{
    CommandList, DescriptorRange as Range, DescriptorRangeFlags, PipelineState,
    ResourceBindingTier, ResourceStates as States, RootSignature,
};
use fastrand::Rng;

use super::Gpu;
use super::descriptors::VIEWS;
use super::draws::{Drawer, PIXEL_SHADER};
use crate::timing::{Batch, batch, time_creation};
use crate::workload::{COMMANDS_PER_LIST, DESCRIPTORS, Draws, RENDER_TARGET};

const SALTED: &[u8] = include_bytes!("../../shaders/salted.spv");
const MANY_TABLES: &[u8] = include_bytes!("../../shaders/many_tables.spv");
const BINDLESS: &[u8] = include_bytes!("../../shaders/bindless.spv");

/// The constant in `salted.spv` that is there to be replaced.
const SALT: u32 = 0x5A17_5A17;
const PIPELINES: u32 = 16;

fn set_random_table(list: &mut CommandList, drawer: &Drawer, random: &mut Rng) {
    list.set_graphics_root_descriptor_table(1, drawer.views.gpu(random.u32(..DESCRIPTORS)));
}

impl Gpu {
    /// A pipeline whose pixel shader is different for each `salt`.
    fn salted_pipeline(&self, root: &RootSignature, salt: u32) -> Result<PipelineState> {
        let mut spirv = SALTED.to_vec();
        let mut words = spirv.as_chunks_mut().0.iter_mut();
        let constant = words.find(|word| **word == SALT.to_le_bytes());
        *constant.expect("the shader has the salt") = salt.to_le_bytes();
        self.pipeline(root, &spirv)
    }

    pub(super) fn pipeline_create(&self) -> Result<Batch<'_>> {
        let root = self.root_signature([Range::srv(1, 0)])?;
        // Not seeded, because drivers keep what they compiled in earlier runs on disk.
        batch(move || time_creation(|| self.salted_pipeline(&root, fastrand::u32(..))))
    }

    pub(super) fn can_draw(&self, draws: Draws) -> bool {
        draws != Draws::Bindless || self.device.profile().binding_tier >= ResourceBindingTier::Tier2
    }

    pub(super) fn random_draws(&self, draws: Draws) -> Result<Batch<'_>> {
        let one = Range::srv(1, 0);
        let drawer = |shader, tables: &[Range]| {
            let root = self.root_signature(tables.iter().copied())?;
            self.drawer_with(self.pipeline(&root, shader)?, &[])
        };
        let any_table = |list: &mut CommandList, drawer: &Drawer, random: &mut Rng, _| {
            set_random_table(list, drawer, random);
            Ok(())
        };
        match draws {
            Draws::OneTable => self.draw_lists(drawer(PIXEL_SHADER, &[one])?, any_table),
            Draws::VolatileTable => {
                let volatile = one.with_flags(DescriptorRangeFlags::DESCRIPTORS_VOLATILE);
                self.draw_lists(drawer(PIXEL_SHADER, &[volatile])?, any_table)
            }
            Draws::Pipelines => {
                let drawer = drawer(PIXEL_SHADER, &[one])?;
                let root = drawer.pipeline.root_signature();
                let pipelines = (0..PIPELINES).map(|salt| self.salted_pipeline(root, salt));
                let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
                self.draw_lists(drawer, move |list, drawer, random, _| {
                    list.set_pipeline_state(&pipelines[random.usize(..pipelines.len())]);
                    set_random_table(list, drawer, random);
                    Ok(())
                })
            }
            Draws::ManyTables => {
                let tables = [1, 2, 3, 4].map(|space| Range::srv(4, 0).with_space(space));
                self.draw_lists(drawer(MANY_TABLES, &tables)?, |list, drawer, random, _| {
                    for parameter in 1..=4 {
                        let table = drawer.views.gpu(4 * random.u32(..DESCRIPTORS / 4));
                        list.set_graphics_root_descriptor_table(parameter, table);
                    }
                    Ok(())
                })
            }
            Draws::RewrittenTable => {
                let staged = self.sampled_views(&VIEWS)?;
                self.draw_lists(drawer(PIXEL_SHADER, &[one])?, move |list, drawer, random, draw| {
                    let (staged, _textures) = &staged;
                    let source = staged.cpu(random.u32(..DESCRIPTORS));
                    self.device.copy_descriptors_simple(1, drawer.views.cpu(draw), source)?;
                    list.set_graphics_root_descriptor_table(1, drawer.views.gpu(draw));
                    Ok(())
                })
            }
            Draws::Bindless => {
                let everything = Range::srv(Range::UNBOUNDED, 0).with_space(5);
                self.draw_lists(drawer(BINDLESS, &[everything])?, |list, drawer, _, draw| {
                    if draw == 0 {
                        list.set_graphics_root_descriptor_table(1, drawer.views.gpu(0));
                    }
                    Ok(())
                })
            }
        }
    }

    /// Each draw gets the index of a descriptor as its constant, and whatever `change` sets.
    fn draw_lists<'a>(
        &'a self,
        drawer: Drawer,
        change: impl Fn(&mut CommandList, &Drawer, &mut Rng, u32) -> Result<()> + 'a,
    ) -> Result<Batch<'a>> {
        let target = self.committed_many(&RENDER_TARGET, States::RENDER_TARGET, 1)?;
        let slots = self.target_views(&target)?;
        self.submit_lists(COMMANDS_PER_LIST, move |list, random| {
            let _alive = &target;
            drawer.bind(list);
            list.om_set_render_targets(&[slots.cpu(0)], None);
            for draw in 0..COMMANDS_PER_LIST {
                change(list, &drawer, random, draw)?;
                list.set_graphics_root_32bit_constant(0, random.u32(..DESCRIPTORS), 0);
                list.draw_instanced(3, 1, 0, 0);
            }
            Ok(())
        })
    }
}
