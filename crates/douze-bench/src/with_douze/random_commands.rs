//! Lists of barriers, copies, clears and dispatches that differ from one list to the next.

use anyhow::Result;
use douze::{
    CommandList, ComputePipelineDesc, CopyLocation, DescriptorRange, Position, Rect,
    ResourceBarrier, ResourceFlags, ResourceStates as States, RootParameter, RootSignatureDesc,
    TexelBox, UnorderedAccessViewDesc,
};
use fastrand::Rng;

use super::descriptors::VIEWS;
use super::draws::shader;
use super::{Gpu, committed};
use crate::timing::{Batch, batch, time};
use crate::workload::{
    BIG_ARRAY, Barriers, COMMANDS_PER_LIST, COPY_BUFFER, Commands, KIB, RENDER_TARGET,
};

const STORE: &[u8] = include_bytes!("../../shaders/store.spv");

/// How many resources a list's commands are spread over.
const RESOURCES: usize = 64;
/// Each resource is cut into 8 x 8 cells, so that every command of a list can have its own.
const CELLS: u32 = COMMANDS_PER_LIST / RESOURCES as u32;
const CELL_SIDE: u32 = RENDER_TARGET.height / 8;
const CLEARS_PER_LIST: u32 = 1024;

fn pick<'a, T>(random: &mut Rng, items: &'a [T]) -> &'a T {
    &items[random.usize(..items.len())]
}

/// Every cell of every resource once, in an order that `random` chooses.
fn scattered_cells(random: &mut Rng) -> impl Iterator<Item = (usize, u32)> + use<> {
    let (stride, start) = (random.u32(..COMMANDS_PER_LIST) | 1, random.u32(..COMMANDS_PER_LIST));
    let cells = (0..COMMANDS_PER_LIST).map(move |step| (start + step * stride) % COMMANDS_PER_LIST);
    cells.map(|cell| ((cell / CELLS) as usize, cell % CELLS))
}

/// Half of the clears are of a whole target, and the others of a rectangle.
fn cleared_part(random: &mut Rng) -> Option<Rect> {
    let [left, top, width, height] = [0; 4].map(|_| random.i32(1..RENDER_TARGET.height as i32 / 2));
    random.bool().then(|| Rect::new(left, top, left + width, top + height))
}

impl Gpu {
    /// Times the recording of a list and its submission, to which work may have been put off.
    pub(super) fn submit_lists<'a>(
        &'a self,
        commands: u32,
        mut body: impl FnMut(&mut CommandList, &mut Rng) -> Result<()> + 'a,
    ) -> Result<Batch<'a>> {
        let (mut recorder, mut random) = (self.recorder(), Rng::with_seed(1));
        batch(move || {
            let mut outcome = Ok(());
            let mut sample = recorder.time(commands, |list| outcome = body(list, &mut random))?;
            outcome?;
            sample.time +=
                time(1, || Ok(self.queue.execute_command_lists(&[&recorder.list])?))?.time;
            self.wait()?;
            Ok(sample)
        })
    }

    pub(super) fn random_commands(&self, commands: Commands) -> Result<Batch<'_>> {
        match commands {
            Commands::SubresourceBarriers => self.subresource_barriers(),
            Commands::OverlappingCopies => self.overlapping_copies(),
            Commands::BufferCopies => self.buffer_copies(),
            Commands::TextureCopies => self.texture_copies(),
            Commands::TargetClears => self.target_clears(),
            Commands::UavClears => self.uav_clears(),
            Commands::Dispatches => self.dispatches(),
        }
    }

    fn subresource_barriers(&self) -> Result<Batch<'_>> {
        const PER_CALL: u32 = 16;
        let array = committed(&self.device, &BIG_ARRAY, States::RENDER_TARGET)?;
        let subresources = array.desc().subresource_count();
        let mut states =
            vec![[States::RENDER_TARGET, States::PIXEL_SHADER_RESOURCE]; subresources as usize];
        self.submit_lists(COMMANDS_PER_LIST, move |list, random| {
            for slot in 0..COMMANDS_PER_LIST / PER_CALL {
                let barriers: [_; PER_CALL as usize] = std::array::from_fn(|_| {
                    let index = random.u32(..subresources);
                    let [before, after] = states[index as usize];
                    states[index as usize] = [after, before];
                    ResourceBarrier::subresource_transition(&array, index, before, after)
                });
                list.resource_barrier(&barriers);
                self.tiny_copy(list, slot);
            }
            Ok(())
        })
    }

    fn overlapping_copies(&self) -> Result<Batch<'_>> {
        self.submit_lists(COMMANDS_PER_LIST, |list, random| {
            for _ in 0..COMMANDS_PER_LIST {
                let (to, from, size) = (random.u64(..KIB), random.u64(..KIB), random.u64(1..=256));
                list.copy_buffer_region(&self.copy_destination, to, &self.copy_source, from, size);
            }
            Ok(())
        })
    }

    fn buffer_copies(&self) -> Result<Batch<'_>> {
        let cell_bytes = COPY_BUFFER.width / u64::from(CELLS);
        let sources = self.committed_many(&COPY_BUFFER, States::COMMON, RESOURCES)?;
        let destinations = self.committed_many(&COPY_BUFFER, States::COMMON, RESOURCES)?;
        self.submit_lists(COMMANDS_PER_LIST, move |list, random| {
            for (buffer, cell) in scattered_cells(random) {
                let (to, from) = (u64::from(cell) * cell_bytes, random.u64(..cell_bytes));
                let (source, size) = (pick(random, &sources), random.u64(1..=cell_bytes));
                list.copy_buffer_region(&destinations[buffer], to, source, from, size);
            }
            Ok(())
        })
    }

    fn texture_copies(&self) -> Result<Batch<'_>> {
        let desc = RENDER_TARGET.with_flags(ResourceFlags::NONE);
        let sources = self.committed_many(&desc, States::COPY_SOURCE, RESOURCES)?;
        let destinations = self.committed_many(&desc, States::COPY_DEST, RESOURCES)?;
        self.submit_lists(COMMANDS_PER_LIST, move |list, random| {
            for (texture, cell) in scattered_cells(random) {
                let [x, y] = [0; 2].map(|_| {
                    let start = random.u32(..desc.height - CELL_SIDE);
                    start..start + random.u32(1..=CELL_SIDE)
                });
                list.copy_texture_region(
                    CopyLocation::subresource(&destinations[texture], 0),
                    Position::new(cell % 8 * CELL_SIDE, cell / 8 * CELL_SIDE, 0),
                    CopyLocation::subresource(pick(random, &sources), 0),
                    Some(TexelBox::new(x, y, 0..1)),
                );
            }
            Ok(())
        })
    }

    fn target_clears(&self) -> Result<Batch<'_>> {
        let targets = self.committed_many(&RENDER_TARGET, States::RENDER_TARGET, RESOURCES)?;
        let views = targets.iter().map(|target| self.device.render_target_view(target, None));
        let views = views.collect::<Result<Vec<_>, _>>()?;
        self.submit_lists(CLEARS_PER_LIST, move |list, random| {
            for _ in 0..CLEARS_PER_LIST {
                let (color, part) = ([random.f32(); 4], cleared_part(random));
                list.clear_render_target_view(pick(random, &views), color, part.as_slice());
            }
            Ok(())
        })
    }

    fn uav_clears(&self) -> Result<Batch<'_>> {
        let desc = RENDER_TARGET.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        let textures = self.committed_many(&desc, States::UNORDERED_ACCESS, RESOURCES)?;
        let views = textures.iter().map(|texture| self.device.unordered_access_view(texture, None));
        let views = views.collect::<Result<Vec<_>, _>>()?;
        self.submit_lists(CLEARS_PER_LIST, move |list, random| {
            for view in views.iter().cycle().take(CLEARS_PER_LIST as usize) {
                if std::ptr::eq(view, &views[0]) {
                    list.resource_barrier(&[ResourceBarrier::Uav(None)]);
                }
                let (color, part) = ([random.f32(); 4], cleared_part(random));
                list.clear_unordered_access_view_float(view, color, part.as_slice());
            }
            Ok(())
        })
    }

    fn dispatches(&self) -> Result<Batch<'_>> {
        let device = &self.device;
        let buffers = self.committed_many(&Barriers::BUFFER, States::COMMON, RESOURCES)?;
        let views = device.create_descriptor_heap(&VIEWS.shader_visible())?;
        let words = UnorderedAccessViewDesc::structured_buffer(0, CELLS, 4);
        for (slot, buffer) in (0..).zip(&buffers) {
            device.create_unordered_access_view(buffer, None, Some(&words), views.cpu(slot))?;
        }
        let table = RootParameter::table([DescriptorRange::uav(1, 0)]);
        let root = RootSignatureDesc::new([RootParameter::constants(4, 0), table]);
        let (root, store) = (device.create_root_signature(&root)?, shader(STORE)?);
        let pipeline =
            device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, &store))?;
        self.submit_lists(COMMANDS_PER_LIST, move |list, random| {
            let _alive = &buffers;
            list.set_descriptor_heaps(&[&views]);
            list.set_compute_root_signature(&root);
            list.set_pipeline_state(&pipeline);
            for (buffer, cell) in scattered_cells(random) {
                list.set_compute_root_32bit_constants(0, &[cell, random.u32(..), 0, 0], 0);
                list.set_compute_root_descriptor_table(1, views.gpu(buffer as u32));
                list.dispatch(1, 1, 1);
                if random.u8(..8) == 0 {
                    list.resource_barrier(&[ResourceBarrier::Uav(Some(&buffers[buffer]))]);
                }
            }
            Ok(())
        })
    }
}
