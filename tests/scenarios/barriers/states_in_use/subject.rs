//! A resource of two cells, its views, and the model of what it holds.

use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, word_bytes};

/// The distance between a buffer's cells, which suits constant buffers.
pub const CELL_STRIDE: u32 = 256;
pub const COLOUR: Format = Format::R32Float;
pub const DEPTH: Format = Format::D32FloatS8X24Uint;
const SAMPLED_DEPTH: Format = Format::R32FloatX8X24Typeless;

/// A texture's kind holds its sample count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Buffer,
    Colour(u32),
    Depth(u32),
}

impl Kind {
    pub const ALL: [Self; 5] =
        [Self::Buffer, Self::Colour(1), Self::Colour(4), Self::Depth(1), Self::Depth(4)];

    pub fn samples(self) -> u32 {
        match self {
            Self::Buffer => 1,
            Self::Colour(samples) | Self::Depth(samples) => samples,
        }
    }

    pub fn with_samples(self, samples: u32) -> Self {
        if let Self::Depth(_) = self { Self::Depth(samples) } else { Self::Colour(samples) }
    }

    pub fn desc(self) -> ResourceDesc {
        use ResourceFlags as Flags;
        let texture = |format| ResourceDesc::texture_2d(format, 2, 1).with_samples(self.samples());
        match self {
            Self::Buffer => ResourceDesc::buffer((2 * CELL_STRIDE).into())
                .with_flags(Flags::ALLOW_UNORDERED_ACCESS),
            Self::Colour(1) => texture(COLOUR)
                .with_flags(Flags::ALLOW_RENDER_TARGET | Flags::ALLOW_UNORDERED_ACCESS),
            Self::Colour(_) => texture(COLOUR).with_flags(Flags::ALLOW_RENDER_TARGET),
            Self::Depth(_) => {
                texture(Format::R32G8X24Typeless).with_flags(Flags::ALLOW_DEPTH_STENCIL)
            }
        }
    }

    /// The format in which shaders and resolves read a texture.
    pub fn read_format(self) -> Format {
        if let Self::Depth(_) = self { SAMPLED_DEPTH } else { COLOUR }
    }

    /// The states in which some command can use it.
    pub fn uses(self) -> States {
        let own = match self {
            Self::Buffer => States::GENERIC_READ | States::UNORDERED_ACCESS | States::STREAM_OUT,
            Self::Colour(1) => {
                States::RENDER_TARGET | States::UNORDERED_ACCESS | States::RESOLVE_DEST
            }
            Self::Colour(_) => States::RENDER_TARGET | States::RESOLVE_SOURCE,
            Self::Depth(1) => States::DEPTH | States::RESOLVE_DEST,
            Self::Depth(_) => States::DEPTH | States::RESOLVE_SOURCE,
        };
        own | States::ALL_SHADER_RESOURCE | States::COPY_SOURCE | States::COPY_DEST
    }

    pub fn has_use_for(self, state: States) -> bool {
        state == States::COMMON || self.uses().intersects(state)
    }

    /// What a cell holds for a small number: a count or an index in a buffer, and otherwise a float
    /// that every depth test and every average keeps exact.
    pub fn bits(self, value: u32) -> u32 {
        if self == Self::Buffer { value } else { (value as f32 / 16.0).to_bits() }
    }
}

pub struct Subject {
    pub resource: Resource,
    pub kind: Kind,
    pub state: State,
    /// The bits that each cell should have.
    pub cells: [u32; 2],
    /// Its SRV, and its UAV if it can have one.
    pub views: DescriptorHeap,
    /// Its RTV, or its writable and its read-only DSV.
    pub targets: DescriptorHeap,
}

impl Subject {
    /// Both cells are zero.
    pub fn new(gpu: &Gpu, kind: Kind, state: State) -> Result<Self> {
        let (device, views) = (&gpu.device, gpu.views(2)?);
        let is_depth = matches!(kind, Kind::Depth(_));
        let targets = gpu.descriptors(
            if is_depth { DescriptorHeapType::Dsv } else { DescriptorHeapType::Rtv },
            2,
        )?;
        let resource = match kind {
            Kind::Buffer => new_buffer(gpu, &views)?,
            _ => gpu.committed(&kind.desc(), state)?,
        };
        if is_depth {
            let mut srv = ShaderResourceViewDesc::texture_2d(SAMPLED_DEPTH);
            let mut dsv = DepthStencilViewDesc::texture_2d(DEPTH, 0);
            if kind.samples() > 1 {
                (srv.dimension, dsv.dimension) =
                    (SrvDimension::Texture2dMs, DsvDimension::Texture2dMs);
            }
            device.create_shader_resource_view(&resource, Some(&srv), views.cpu(0))?;
            for (flags, slot) in [(DsvFlags::NONE, 0), (DsvFlags::all(), 1)] {
                device.create_depth_stencil_view(
                    &resource,
                    Some(&dsv.with_flags(flags)),
                    targets.cpu(slot),
                )?;
            }
        } else if kind != Kind::Buffer {
            device.create_shader_resource_view(&resource, None, views.cpu(0))?;
            device.create_render_target_view(&resource, None, targets.cpu(0))?;
        }
        if kind == Kind::Colour(1) {
            device.create_unordered_access_view(&resource, None, None, views.cpu(1))?;
        }
        Ok(Self { resource, kind, state, cells: [0; 2], views, targets })
    }
}

/// A buffer in COMMON. Ones follow each cell, which makes it the arguments of a dispatch.
fn new_buffer(gpu: &Gpu, views: &DescriptorHeap) -> Result<Resource> {
    // Validation layers overestimate what draws read of a Vulkan buffer, so it shares none.
    let heap = gpu.heap(1 << 16, HeapCategory::Buffers)?;
    let buffer =
        gpu.device.create_placed_resource(&heap, 0, &Kind::Buffer.desc(), States::COMMON)?;
    let words: Vec<_> =
        (0..CELL_STRIDE / 2).map(|word| u32::from(word % (CELL_STRIDE / 4) != 0)).collect();
    gpu.queue.upload_buffer(&buffer, 0, &word_bytes(&words))?;
    let count = words.len() as u32;
    let (srv, uav) = (
        ShaderResourceViewDesc::raw_buffer(0, count),
        UnorderedAccessViewDesc::raw_buffer(0, count),
    );
    gpu.device.create_shader_resource_view(&buffer, Some(&srv), views.cpu(0))?;
    gpu.device.create_unordered_access_view(&buffer, None, Some(&uav), views.cpu(1))?;
    Ok(buffer)
}
