//! A flight over a streamed texture.

mod landscape;
mod renderer;
mod residency;
mod streamer;

use douze::{
    CommandList, CommandQueue, Device, Extent, FeedbackKind, Format, FormatSupport2, HeapFlags,
    HeapType, ResolveRegion, ResourceDesc, ResourceStates as States, Result, SamplerFeedbackTier,
};

use renderer::{Camera, Renderer};
use residency::Changes;
use streamer::{Plan, Streamer};

const FORMAT: Format = Format::Bc1Unorm;

/// What the device would need to stream, if it cannot.
pub fn missing_capability(device: &Device) -> Option<&'static str> {
    if !device.check_feature_support(FORMAT).support2.contains(FormatSupport2::TILED) {
        return Some("reserved BC1 textures (Vulkan's sparseResidencyImage2D)");
    }
    (device.profile().sampler_feedback_tier == SamplerFeedbackTier::NotSupported)
        .then_some("sampler feedback (Vulkan's fragmentStoresAndAtomics)")
}

pub struct Flight {
    /// The texture's width and height; a power of two.
    pub texture_size: u32,
    pub frame_size: [u32; 2],
    /// After these frames the camera rests, until streaming has settled.
    pub moving_frames: u32,
}

/// How things stand once streaming has settled.
pub struct Outcome {
    /// The RGBA pixels of the last frame.
    pub frame: Vec<u8>,
    /// The finest resident mip at each of the `grid` tiles of mip 0.
    pub finest_mips: Vec<u8>,
    pub grid: Extent,
    pub mapped_tiles: u32,
    pub pool_tiles: u32,
    pub total_tiles: u32,
}

impl Flight {
    /// Flies, and tells `progress` of each frame's number, its changes and the tiles then mapped.
    pub fn fly(
        &self,
        device: &Device,
        mut progress: impl FnMut(u32, &Changes, u32),
    ) -> Result<Outcome> {
        let mut streamer = Streamer::new(device, &self.texture(), Plan::Stream)?;
        let (grid, tile) = (streamer.grid(), streamer.tiling().tile_shape());
        let feedback = self.texture().feedback_map(FeedbackKind::MinMip, tile.width, tile.height);
        let feedback = device.create_resource(&feedback, States::UNORDERED_ACCESS)?;
        let requests = ResourceDesc::buffer((grid.width * grid.height).into());
        let requests = device.create_committed_resource(
            HeapType::Readback,
            HeapFlags::NONE,
            &requests,
            States::COPY_DEST,
        )?;

        let Streamer { texture, finest_mips, .. } = &streamer;
        let renderer =
            Renderer::new(device, self.frame_size, texture, finest_mips, Some(&feedback))?;
        let feedback_view = device.unordered_access_view(&feedback, None)?;
        for frame in 0.. {
            streamer.hold_back(&renderer.queue)?;
            run(&renderer.queue, |list| {
                renderer.draw(list, &self.camera(frame));
                list.transition(&feedback, States::UNORDERED_ACCESS, States::RESOLVE_SOURCE);
                list.resolve_subresource_region(
                    &requests,
                    &feedback,
                    &ResolveRegion::DECODE_FEEDBACK,
                );
                list.transition(&feedback, States::RESOLVE_SOURCE, States::UNORDERED_ACCESS);
                list.clear_unordered_access_view_uint(&feedback_view, [0; 4], &[]);
            })?;
            // A game would read the feedback of a frame or two ago, and never wait.
            renderer.queue.wait_idle()?;

            let changes = streamer.update(&requests.read_to_vec()?)?;
            progress(frame, &changes, streamer.mapped_tiles());
            if frame >= self.moving_frames && changes.is_settled {
                break;
            }
        }
        Ok(Outcome {
            frame: renderer.pixels()?,
            finest_mips: streamer.residency.finest_mips(),
            grid,
            mapped_tiles: streamer.mapped_tiles(),
            pool_tiles: streamer.pool_tiles,
            total_tiles: streamer.tiling().total_tiles(),
        })
    }

    /// The RGBA pixels of the last frame, drawn with every tile mapped and loaded. The texture is a
    /// reserved one again, because lavapipe filters those with other rounding than ordinary ones.
    pub fn resident_frame(&self, device: &Device) -> Result<Vec<u8>> {
        let mut whole = Streamer::new(device, &self.texture(), Plan::LoadEverything)?;
        let renderer =
            Renderer::new(device, self.frame_size, &whole.texture, &whole.finest_mips, None)?;
        whole.hold_back(&renderer.queue)?;
        run(&renderer.queue, |list| renderer.draw(list, &self.camera(self.moving_frames)))?;
        renderer.pixels()
    }

    fn texture(&self) -> ResourceDesc {
        ResourceDesc::texture_2d(FORMAT, self.texture_size, self.texture_size).with_mips(0)
    }

    /// Follows an arc from a corner of the texture, low enough that the nearest ground needs mip 0.
    fn camera(&self, frame: u32) -> Camera {
        let height = 0.5 * self.frame_size[1] as f32 / self.texture_size as f32;
        let heading = 0.2 + 0.008 * frame.min(self.moving_frames) as f32;
        let radius = 25.0 * height;
        let eye = [radius * (heading.sin() - 0.2), radius * (1.0 - heading.cos()), height];
        Camera { eye, heading }
    }
}

/// Records one list and queues it.
fn run(queue: &CommandQueue, record: impl FnOnce(&mut CommandList)) -> Result<()> {
    let allocator = queue.device().create_command_allocator(queue.list_type());
    let mut list = queue.device().create_command_list(&allocator)?;
    record(&mut list);
    list.close()?;
    queue.execute_command_lists(&[&list])
}
