//! The workloads on wgpu's Vulkan backend, with every optional check turned off.
//!
//! wgpu has no heaps, so its frame gives each transient memory of its own. It cannot submit a list
//! twice, so its submission cases include recording the one copy. Its bind groups stand for
//! descriptors.

mod draws;
mod frames;
mod transfers;

use anyhow::{Context, Result};
use douze::{Format, ResourceDesc, ResourceDimension, ResourceFlags};
use wgpu::{BufferUsages, Features, TextureUsages};

pub use self::frames::time_frames;
use crate::Implementation;
use crate::churn::Churn;
use crate::frames::Unsupported;
use crate::timing::{Batch, batch, time};
use crate::workload::{COMMANDS_PER_LIST, COPY_BUFFER, COPY_BYTES, Workload, copy_offset};

/// `features` are those that a case needs beyond the usual ones.
pub fn create_device(adapter: &str, features: Features) -> Result<(wgpu::Device, wgpu::Queue)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN))
        .into_iter()
        .find(|candidate| candidate.get_info().name == adapter)
        .with_context(|| format!("wgpu has no adapter called {adapter}"))?;
    if let Some((name, _)) = (features - adapter.features()).iter_names().next() {
        return Err(Unsupported(name).into());
    }
    Ok(pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: Features::IMMEDIATES | Features::TIMESTAMP_QUERY | features,
        required_limits: adapter.limits(),
        ..Default::default()
    }))?)
}

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    copy_source: wgpu::Buffer,
    copy_destination: wgpu::Buffer,
}

fn buffer_descriptor(desc: &ResourceDesc) -> wgpu::BufferDescriptor<'static> {
    let copies = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let usage = copies | BufferUsages::STORAGE | BufferUsages::UNIFORM;
    wgpu::BufferDescriptor { label: None, size: desc.width, usage, mapped_at_creation: false }
}

fn texture_descriptor(desc: &ResourceDesc) -> wgpu::TextureDescriptor<'static> {
    let mut usage =
        TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING;
    usage.set(TextureUsages::RENDER_ATTACHMENT, desc.flags == ResourceFlags::ALLOW_RENDER_TARGET);
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: desc.width as u32,
            height: desc.height,
            depth_or_array_layers: desc.depth_or_array_size.into(),
        },
        mip_level_count: desc.mip_levels.into(),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: match desc.format {
            Format::R8G8B8A8Unorm => wgpu::TextureFormat::Rgba8Unorm,
            Format::Bc7Unorm => wgpu::TextureFormat::Bc7RgbaUnorm,
            other => unreachable!("no workload asks wgpu for {other:?}"),
        },
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

impl Gpu {
    pub fn new(adapter: &str, features: Features) -> Result<Self> {
        let (device, queue) = create_device(adapter, features)?;
        let [copy_source, copy_destination] =
            [(); 2].map(|()| device.create_buffer(&buffer_descriptor(&COPY_BUFFER)));
        Ok(Self { device, queue, copy_source, copy_destination })
    }

    fn textures(&self, desc: &ResourceDesc, count: usize) -> Vec<wgpu::Texture> {
        (0..count).map(|_| self.device.create_texture(&texture_descriptor(desc))).collect()
    }

    fn record(&self, body: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::CommandBuffer {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        body(&mut encoder);
        encoder.finish()
    }

    fn tiny_copy(&self, encoder: &mut wgpu::CommandEncoder, slot: u32) {
        let (from, to, offset) = (&self.copy_source, &self.copy_destination, copy_offset(slot));
        encoder.copy_buffer_to_buffer(from, offset, to, offset, COPY_BYTES);
    }

    /// Waits for one submission, or for all of them, and frees what they held.
    fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        Ok(())
    }

    /// Times the recording of a list, which is first run once to show that it is usable.
    fn record_lists<'a>(
        &'a self,
        body: impl Fn(&mut wgpu::CommandEncoder) + 'a,
    ) -> Result<Batch<'a>> {
        self.queue.submit([self.record(&body)]);
        self.wait(None)?;
        batch(move || {
            // Dropping the list is wgpu's reset, which is not timed.
            let mut list = None;
            time(COMMANDS_PER_LIST, || {
                list = Some(self.record(&body));
                Ok(())
            })
        })
    }

    fn churn(&self, churn: &Churn) -> Result<Batch<'_>> {
        let device = &self.device;
        if churn.descs[0].dimension == ResourceDimension::Buffer {
            let create = |desc: &wgpu::BufferDescriptor<'static>, _| Ok(device.create_buffer(desc));
            return churn.batch(buffer_descriptor, || Ok(create));
        }
        let create = |desc: &wgpu::TextureDescriptor<'static>, _| Ok(device.create_texture(desc));
        churn.batch(texture_descriptor, || Ok(create))
    }
}

impl Implementation for Gpu {
    fn prepare(&self, workload: &Workload) -> Result<Option<Batch<'_>>> {
        let batch = match workload {
            Workload::Churn(churn) if !churn.placed => self.churn(churn),
            Workload::Barriers(barriers) => self.barriers(*barriers),
            Workload::CopyRecord => self.copy_record(),
            Workload::CreateSrv => self.create_srv(),
            Workload::CreateCbv => self.create_cbv(),
            Workload::CopyDescriptors => self.copy_descriptors(),
            Workload::DrawRecord(COMMANDS_PER_LIST) => self.draw_record(),
            Workload::SubmitRoundtrip => self.submit_roundtrip(),
            Workload::SubmitPipelined => self.submit_pipelined(),
            Workload::CreateAndUse => self.create_and_use(),
            Workload::Frame(clock) => self.frame(*clock),
            Workload::Upload => self.upload(),
            _ => return Ok(None),
        };
        batch.map(Some)
    }

    /// Every pass and every `transition_resources` fills and clears arrays with an entry for the
    /// most resources that the device has ever had alive.
    fn is_slowed_by(&self, workload: &Workload) -> bool {
        match workload {
            Workload::Churn(churn) => !churn.placed,
            workload => matches!(workload, Workload::CreateAndUse),
        }
    }

    fn round_trip(&self) -> Result<()> {
        self.queue.submit([self.record(|encoder| self.tiny_copy(encoder, 0))]);
        self.wait(None)
    }
}
