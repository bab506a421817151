//! The whole frames, as fast as a layer could do them that encodes while the program records.
//!
//! Each image view is written once into one array that stays bound. A descriptor heap is a mapped
//! buffer that shaders read, so writing a descriptor is a store. Tables and root descriptors are
//! push constants. All meshes lie in one Vulkan buffer, and small lists share a submission.

mod bindings;
mod draws;
mod pipelines;
mod transfers;

use anyhow::Result;
use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};

use self::bindings::{Bindings, Buffer, Descriptor};
use self::pipelines::TargetPasses;
use super::commands::{Use, WHOLE_IMAGE, image_barrier};
use super::{Device, Gpu};
use crate::frames::{
    ALLOCATORS, Choices, FrameCase, LISTS_PER_SUBMIT, MESHES, STORAGE_BUFFERS, STORAGE_BYTES,
    TARGETS, TEXTURE, TEXTURES, UPLOAD_BYTES, material_textures,
};
use crate::timing::{FrameTime, Schedule};
use crate::workload::RENDER_TARGET;

/// The array of views holds the textures, then the targets, then the streamed textures.
const FIRST_TARGET_VIEW: u32 = TEXTURES;
const FIRST_STREAMED_VIEW: u32 = FIRST_TARGET_VIEW + TARGETS as u32;

/// Where a mesh starts in the shared buffer.
const fn mesh_offset(mesh: usize) -> u64 {
    mesh as u64 * STORAGE_BYTES
}

/// The storage buffers follow the meshes.
const fn storage_offset(buffer: usize) -> u64 {
    mesh_offset(MESHES + buffer)
}

/// Times one case on a device of its own.
pub fn time_frames(adapter: &str, case: FrameCase, schedule: Schedule) -> Result<FrameTime> {
    let gpu = Gpu::on(Device::for_frames(adapter)?)?;
    let scene = Scene::new(&gpu, schedule)?;
    match case {
        FrameCase::Draws { binding, lists } => scene.draws(binding, lists),
        FrameCase::PostPasses => scene.post_passes(),
        FrameCase::Dispatches => scene.dispatches(),
        FrameCase::BufferUpdates => scene.buffer_updates(),
        FrameCase::TextureStreaming => scene.texture_streaming(),
        FrameCase::PipelineStates => scene.pipeline_states(),
    }
}

/// What every case draws with.
struct Scene<'a> {
    gpu: &'a Gpu,
    raw: &'a ash::Device,
    schedule: Schedule,
    bindings: Bindings<'a>,
    passes: TargetPasses,
    /// A descriptor of each texture, to copy from.
    staged: Vec<Descriptor>,
    /// The meshes and the storage buffers.
    shared: Buffer,
    upload: Buffer,
}

impl<'a> Scene<'a> {
    fn new(gpu: &'a Gpu, schedule: Schedule) -> Result<Self> {
        let mut images = gpu.kept_many(&TEXTURE, TEXTURES as usize)?;
        images.extend(gpu.kept_many::<vk::Image>(&RENDER_TARGET, TARGETS)?);
        let views = gpu.views(&images)?;
        let scene = Self {
            gpu,
            raw: &gpu.device.raw,
            schedule,
            bindings: Bindings::new(gpu)?,
            passes: TargetPasses::new(gpu, &views[FIRST_TARGET_VIEW as usize..])?,
            staged: (0..TEXTURES).map(Descriptor::texture).collect(),
            shared: Buffer::in_video_memory(gpu, storage_offset(STORAGE_BUFFERS))?,
            upload: Buffer::mapped(gpu, UPLOAD_BYTES)?,
        };
        (0..).zip(views).for_each(|(index, view)| scene.bindings.write_view(index, view));
        for (slot, texture) in (0..).zip(material_textures()) {
            scene.bindings.write(slot, &[scene.staged[texture as usize]]);
        }
        scene.zero(&images)?;
        Ok(scene)
    }

    /// Gives the buffers and `images` the zeros that they start with in Direct3D 12.
    fn zero(&self, images: &[vk::Image]) -> Result<()> {
        let cleared = Use(Stage::ALL_TRANSFER, Access::TRANSFER_WRITE, Use::COPY_DEST.2);
        let list = self.gpu.list()?;
        self.gpu.record(list, |commands| {
            self.transition(commands, images, Use::NONE, cleared);
            for &image in images {
                let black = vk::ClearColorValue::default();
                // SAFETY: the image is a colour transfer destination, in that layout.
                unsafe {
                    self.raw.cmd_clear_color_image(
                        commands,
                        image,
                        cleared.2,
                        &black,
                        &[WHOLE_IMAGE],
                    )
                };
            }
            for buffer in [self.shared.raw, self.upload.raw] {
                // SAFETY: both buffers are transfer destinations.
                unsafe { self.raw.cmd_fill_buffer(commands, buffer, 0, vk::WHOLE_SIZE, 0) };
            }
            self.transition(commands, images, cleared, Use::SAMPLED);
            self.memory_barrier(commands, cleared, Use::ANY);
        })?;
        self.gpu.run(list)
    }

    fn transition(&self, commands: vk::CommandBuffer, images: &[vk::Image], from: Use, to: Use) {
        let barriers: Vec<_> = images.iter().map(|&image| image_barrier(image, from, to)).collect();
        self.gpu.barrier(commands, &[], &barriers);
    }

    fn memory_barrier(&self, commands: vk::CommandBuffer, before: Use, after: Use) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(before.0)
            .src_access_mask(before.1)
            .dst_stage_mask(after.0)
            .dst_access_mask(after.1)];
        let info = vk::DependencyInfo::default().memory_barriers(&barriers);
        // SAFETY: `commands` is recording outside a render pass.
        unsafe { self.raw.cmd_pipeline_barrier2(commands, &info) };
    }

    /// Times frames of `lists` lists. `record` fills one, and returns its number of operations.
    fn time(
        &self,
        lists: u32,
        mut record: impl FnMut(vk::CommandBuffer, &mut Choices) -> Result<usize>,
    ) -> Result<FrameTime> {
        let (gpu, raw) = (self.gpu, self.raw);
        let pools = (0..ALLOCATORS).map(|_| {
            let owner = gpu.list()?;
            Ok((owner, gpu.command_buffers(owner.pool, lists)?))
        });
        let pools = pools.collect::<Result<Vec<_>>>()?;
        let (signalled, mut choices) = (pools[0].0, Choices::new());
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let submit = |frame: usize| {
            let ((owner, lists), mut operations) = (&pools[frame % ALLOCATORS], 0);
            gpu.reset(*owner)?;
            for batch in lists.chunks(LISTS_PER_SUBMIT) {
                for &commands in batch {
                    // SAFETY: its pool has just been reset.
                    unsafe { raw.begin_command_buffer(commands, &once) }?;
                    operations += record(commands, &mut choices)?;
                    // SAFETY: `record` ends any render pass that it begins.
                    unsafe { raw.end_command_buffer(commands) }?;
                }
                let is_last = batch.last() == lists.last();
                let fence = if is_last { signalled.fence } else { vk::Fence::null() };
                let info = vk::SubmitInfo::default().command_buffers(batch);
                // SAFETY: the lists are recorded, and the wait after each frame resets the fence.
                unsafe { raw.queue_submit(gpu.device.queue, &[info], fence) }?;
            }
            Ok(operations)
        };
        self.schedule.time_frames(submit, || gpu.wait(signalled))
    }
}
