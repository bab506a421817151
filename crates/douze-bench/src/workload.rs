//! What is timed, in Direct3D 12's terms. Each implementation does the same job in its own way.

use douze::{Format, ResourceDesc, ResourceFlags, ResourceStates as States};

use crate::churn::Churn;

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;

/// A job, and what one operation of it is.
#[derive(Debug, Clone)]
pub enum Workload {
    /// Open the API and create a device, with no other device alive.
    DeviceCreate,
    /// Ask for the size of one of [`recurring_textures`].
    AllocInfoRepeat,
    /// Ask for the size of a [`unique_texture`].
    AllocInfoUnique,
    /// Lay out all 72 subresources of [`FOOTPRINT_TEXTURE`].
    Footprints,
    /// Release one resource and create another.
    Churn(Churn),
    /// The same in a pool of `douze-frame`.
    PoolChurn(Churn),
    /// Record one transition.
    Barriers(Barriers),
    /// Record one tiny copy.
    CopyRecord,
    /// Make a view of one of the [`SAMPLED_TEXTURES`], in place of an older view.
    CreateSrv,
    /// Make a descriptor of [`CONSTANT_VIEW_BYTES`] of a buffer.
    CreateCbv,
    /// Put one descriptor where shaders can see it, [`TABLE_SIZE`] at a time.
    CopyDescriptors,
    /// Set one constant and one table, and record a draw, in a list of this many.
    DrawRecord(u32),
    /// The same with a volatile table, which is all that a root signature 1.0 has.
    VolatileDrawRecord,
    /// The same on this many threads, each with a list of its own. The figure is wall time, resets
    /// included, over the draws of all of them.
    DrawThreads(usize),
    /// Like `DrawRecord`, with a dispatch of one mesh shader group in place of each draw.
    MeshRecord,
    /// Record builds of small bottom-level structures, each with memory of its own.
    BuildRecord,
    /// Record dispatches of rays, each after a change of one root constant.
    RayRecord,
    /// Submit a list of one copy and wait for it.
    SubmitRoundtrip,
    /// Submit one of [`PIPELINED_LISTS`] such lists; there is one wait after the last.
    SubmitPipelined,
    /// Create a [`fresh_texture`] and fill it; after [`FRESH_TEXTURES`], submit, wait and free all.
    CreateAndUse,
    /// One frame of [`frame_passes`].
    Frame(Clock),
    /// Move one MiB from host memory into textures.
    Upload,
    /// The first half of an upload: copy one MiB into mapped memory.
    UploadMemcpy,
    /// The second half: copy one MiB from mapped memory to a buffer in video memory.
    UploadCopy,
    /// Map one of [`TILES_PER_FRAME`] scattered tiles; there is one call and one wait a frame.
    TileMapping,
    /// Plan a frame of [`PLANNED_TRANSIENTS`] that differs from the one before.
    PlanTransients,
    /// Record and submit one command of a seeded list that never comes again.
    Random(Commands),
    /// The same for a draw and what is set before it.
    RandomDraws(Draws),
    /// Create a graphics pipeline from a pixel shader that the driver has not seen.
    PipelineCreate,
    /// Read the two shaders of a lit material and create their pipeline, perhaps with a cache that
    /// already holds it.
    PipelineFromFormat { is_dxil: bool, is_cached: bool },
    /// One of [`INDIRECT_DRAWS`] in one call, perhaps each with its own root constant and root CBV.
    /// The CPU's time is that of recording and submitting.
    IndirectDraws { sets_arguments: bool, clock: Clock },
    /// Record a draw with its own root constant and root CBV, perhaps by executing a bundle.
    ObjectDraws { is_bundled: bool },
    /// Drop one of [`DROPPED_RESOURCES`] and reclaim it, perhaps while submitted work names them.
    DropAll { in_flight: bool },
    /// GPU time of a pass that covers [`FEEDBACK_TARGET`] with [`FEEDBACK_TEXTURE`].
    TexturedPass { writes_feedback: bool },
    /// GPU time to decode the MIN_MIP map of [`DECODED_TEXTURE`] into a buffer.
    FeedbackDecode,
    /// The GPU time of compute shaders, with classic descriptor sets or with douze's own binding.
    Shader { work: ShaderWork, is_classic: bool },
}

/// What a random list holds.
#[derive(Debug, Clone, Copy)]
pub enum Commands {
    /// Transitions of single subresources of [`BIG_ARRAY`], 16 to a call.
    SubresourceBarriers,
    /// Copies into one KiB of a buffer, which must land in order.
    OverlappingCopies,
    /// Copies of any size between 128 buffers, none overlapping.
    BufferCopies,
    /// Copies of boxes between 128 textures, none overlapping.
    TextureCopies,
    /// Clears of 64 render targets, whole or in part.
    TargetClears,
    /// The same through unordered-access views.
    UavClears,
    /// Dispatches that change constants and a table, with a UAV barrier after one in eight.
    Dispatches,
}

/// What changes between random draws, besides one constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Draws {
    OneTable,
    /// One table whose descriptors may change until the list is submitted.
    VolatileTable,
    /// One table, whose descriptor is copied in just before, every frame.
    RewrittenTable,
    /// Four tables of four textures.
    ManyTables,
    /// One table, and the pipeline, which is one of 16.
    Pipelines,
    /// Nothing: the constant indexes an unbounded table.
    Bindless,
}

/// Which time a frame reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// Recording and submitting, without the wait.
    Cpu,
    /// Between timestamps at either end of the frame.
    Gpu,
}

/// An RGBA8 texture with every mip.
pub const fn texture(width: u32, height: u32) -> ResourceDesc {
    let larger = if width > height { width } else { height };
    flat_texture(width, height).with_mips(larger.ilog2() as u16 + 1)
}

const fn flat_texture(width: u32, height: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, width, height)
}

pub const RENDER_TARGET: ResourceDesc =
    flat_texture(256, 256).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);

/// The bytes in the top mip of an RGBA8 texture.
pub const fn texel_bytes(desc: &ResourceDesc) -> usize {
    4 * desc.width as usize * desc.height as usize
}

// Queries

pub const QUERIES_PER_BATCH: u32 = 1024;

pub const FOOTPRINT_TEXTURE: ResourceDesc =
    ResourceDesc::texture_2d(Format::Bc7Unorm, 2048, 2048).with_mips(12).with_array_size(6);

/// Sixteen sizes of each of four kinds.
pub fn recurring_textures() -> [ResourceDesc; 64] {
    std::array::from_fn(|index| {
        let (width, height) = (256 << (index / 16), 256 << (index / 4 % 4));
        let attachment =
            |format, flags| ResourceDesc::texture_2d(format, width, height).with_flags(flags);
        match index % 4 {
            0 => texture(width, height),
            1 => ResourceDesc { format: Format::Bc7Unorm, ..texture(width, height) },
            2 => attachment(Format::R16G16B16A16Float, ResourceFlags::ALLOW_RENDER_TARGET),
            _ => attachment(Format::D32Float, ResourceFlags::ALLOW_DEPTH_STENCIL),
        }
    })
}

/// An odd multiplier permutes the low bits of a serial number, however many are kept.
const fn scramble(serial: u32) -> u32 {
    serial.wrapping_mul(2_654_435_761)
}

/// A different description for every serial number.
pub fn unique_texture(serial: u32) -> ResourceDesc {
    let bits = scramble(serial);
    texture(1 + 2 * (bits & 2047), 1 + (bits >> 11 & 4095))
        .with_array_size(1 + (serial >> 23) as u16)
}

/// A size up to [`LARGEST_NOVEL_TEXTURE`], which comes back only after a million others.
pub fn novel_texture(serial: u32) -> ResourceDesc {
    let bits = scramble(serial);
    texture(1 + (bits & 1023), 1 + (bits >> 10 & 1023))
}

pub const LARGEST_NOVEL_TEXTURE: ResourceDesc = texture(1024, 1024);

pub const DROPPED_RESOURCES: u32 = 100_000;

/// Small buffers, with a small texture after every 15.
pub fn dropped_resource(serial: u32) -> ResourceDesc {
    match serial % 16 {
        0 => flat_texture(16, 16),
        steps => ResourceDesc::buffer(256 * u64::from(steps)),
    }
}

// Recording

/// 3,584 subresources.
pub const BIG_ARRAY: ResourceDesc =
    texture(64, 64).with_array_size(512).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);

/// A tiny copy moves this many bytes between two buffers of [`COPY_BUFFER`].
pub const COPY_BYTES: u64 = 4;
pub const COPY_BUFFER: ResourceDesc = ResourceDesc::buffer(COMMANDS_PER_LIST as u64 * 16);
/// Barriers, copies or draws in one list. Closing the list is timed; resetting it is not.
pub const COMMANDS_PER_LIST: u32 = 4096;
pub const BUILDS_PER_LIST: u32 = 256;
pub const VERTICES_PER_BUILD: u32 = 300;
pub const RAY_SHADER: &[u8] = include_bytes!("../shaders/rays.spv");
pub const PIPELINED_LISTS: u32 = 1000;
pub const ROUND_TRIPS_PER_BATCH: u32 = 16;

/// Slots neither overlap nor touch, so their copies have no hazard and cannot be fused.
pub const fn copy_offset(slot: u32) -> u64 {
    (slot % COMMANDS_PER_LIST) as u64 * 16
}

/// Resources go from being written to being read by shaders, and back.
#[derive(Debug, Clone, Copy)]
pub struct Barriers {
    pub desc: ResourceDesc,
    /// A tiny copy follows each call, so that no barrier can be left pending.
    pub per_call: u32,
    /// Whether the caller gives only the new state, and a tracker supplies the old one.
    pub tracked: bool,
}

impl Barriers {
    pub const RESOURCES: usize = 64;
    pub const BUFFER: ResourceDesc =
        ResourceDesc::buffer(64 * KIB).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    /// 24,576 subresources. One-dimensional, because drivers pad the height of a 2D texture.
    pub const ARRAY: ResourceDesc =
        ResourceDesc::texture_1d(Format::R8Unorm, 2048).with_mips(12).with_array_size(2048);

    /// The state in which the resources are written, and the one in which they are read.
    pub fn states(&self) -> [States; 2] {
        match self.desc.flags {
            _ if self.desc.is_buffer() => {
                [States::UNORDERED_ACCESS, States::NON_PIXEL_SHADER_RESOURCE]
            }
            ResourceFlags::ALLOW_RENDER_TARGET => {
                [States::RENDER_TARGET, States::PIXEL_SHADER_RESOURCE]
            }
            _ => [States::COPY_DEST, States::PIXEL_SHADER_RESOURCE],
        }
    }

    /// One barrier for each resource into `read`, then one for each back into `write`.
    pub fn cycle<'a, R, S: Copy, B>(
        resources: &'a [R],
        [write, read]: [S; 2],
        barrier: impl Fn(&'a R, S, S) -> B,
    ) -> Vec<B> {
        let there = resources.iter().map(|resource| barrier(resource, write, read));
        there.chain(resources.iter().map(|resource| barrier(resource, read, write))).collect()
    }

    /// The calls of one list: each one's part of the [`cycle`](Self::cycle), and its copy's slot.
    pub fn calls<'a, B>(
        &self,
        cycle: &'a [B],
    ) -> impl Iterator<Item = (&'a [B], u32)> + use<'a, B> {
        let slots = (0..COMMANDS_PER_LIST).step_by(self.per_call as usize);
        cycle.chunks(self.per_call as usize).cycle().zip(slots)
    }
}

// Descriptors and draws

pub const DESCRIPTORS: u32 = COMMANDS_PER_LIST;
pub const TABLE_SIZE: u32 = 8;
pub const TABLES: u32 = DESCRIPTORS / TABLE_SIZE;
pub const CONSTANT_VIEW_BYTES: u64 = 256;
pub const CONSTANT_BUFFER: ResourceDesc =
    ResourceDesc::buffer(DESCRIPTORS as u64 * CONSTANT_VIEW_BYTES);
/// Descriptor `i` names texture `i % SAMPLED_TEXTURES`.
pub const SAMPLED_TEXTURES: usize = 64;
pub const SAMPLED_TEXTURE: ResourceDesc = texture(256, 256);
/// The side of the viewport and of the scissor rectangle.
pub const VIEWPORT: u32 = 4;

pub const INDIRECT_DRAWS: u32 = 100_000;

/// The descriptor of each draw in a list of `draws`.
pub fn descriptors_in_turn(draws: u32) -> impl Iterator<Item = u32> {
    (0..draws).map(|draw| draw % DESCRIPTORS)
}

// The frame: 10,000 draws, 200 transitions and 50 aliased transients.

pub const FRAME_PASSES: u32 = 100;
pub const DRAWS_PER_PASS: u32 = 100;
/// The transients share this many places in one heap.
pub const TRANSIENT_SLOTS: u32 = 4;

/// A pass takes a [`RENDER_TARGET`] of its own from being sampled, clears it, draws into it, and
/// hands it back to be sampled by the next pass.
#[derive(Debug, Clone, Copy)]
pub struct Pass {
    pub index: u32,
    /// Where the target lies in the heap, if it is a transient.
    pub slot: Option<u32>,
}

impl Pass {
    /// The descriptor of each draw. From [`DESCRIPTORS`] up, they name the passes' targets.
    pub fn descriptors(self) -> impl Iterator<Item = u32> {
        let previous_target = DESCRIPTORS + (self.index + FRAME_PASSES - 1) % FRAME_PASSES;
        let others = (1..DRAWS_PER_PASS).map(move |draw| self.index * DRAWS_PER_PASS + draw);
        std::iter::once(previous_target).chain(others.map(|serial| serial % DESCRIPTORS))
    }
}

pub fn frame_passes() -> impl Iterator<Item = Pass> {
    (0..FRAME_PASSES)
        .map(|index| Pass { index, slot: (index % 2 == 0).then_some(index / 2 % TRANSIENT_SLOTS) })
}

// Streaming

pub const FRESH_TEXTURES: u32 = 1000;
pub const LARGEST_FRESH_TEXTURE: ResourceDesc = flat_texture(512, 64);

/// A size comes back only after 32,767 others.
pub fn fresh_texture(serial: u32) -> ResourceDesc {
    let bits = scramble(serial);
    flat_texture(1 + (bits & 511), 1 + (bits >> 9 & 63))
}

pub const UPLOAD_TEXTURE: ResourceDesc = flat_texture(2048, 2048);
pub const UPLOAD_TARGETS: usize = 16;
pub const UPLOAD_MIB: u32 = 1024;
pub const UPLOADS: usize = UPLOAD_MIB as usize * MIB as usize / texel_bytes(&UPLOAD_TEXTURE);

/// Contents for the top mip of `desc`.
pub fn texels(desc: &ResourceDesc) -> Vec<u8> {
    random_bytes(texel_bytes(desc))
}

pub fn random_bytes(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

pub const TILE_BYTES: u64 = 64 * KIB;
pub const TILE_SIDE: u32 = 128;
pub const TILES_PER_ROW: u32 = 64;
pub const TILES: u32 = TILES_PER_ROW * TILES_PER_ROW;
pub const TILES_PER_FRAME: u32 = 1000;
pub const TILED_TEXTURE: ResourceDesc =
    flat_texture(TILES_PER_ROW * TILE_SIDE, TILES_PER_ROW * TILE_SIDE);

/// A tile of [`TILED_TEXTURE`], and the one of the heap's [`TILES`] that it moves to.
pub struct TileMove {
    pub x: u32,
    pub y: u32,
    pub heap_tile: u32,
}

pub fn tile_moves(frame: u32) -> impl Iterator<Item = TileMove> {
    (frame * TILES_PER_FRAME..).take(TILES_PER_FRAME as usize).map(move |serial| {
        let tile = scramble(serial) % TILES;
        TileMove {
            x: tile % TILES_PER_ROW,
            y: tile / TILES_PER_ROW,
            heap_tile: (tile + frame) % TILES,
        }
    })
}

pub const PLANNED_TRANSIENTS: usize = 1000;

// Sampler feedback

pub const FEEDBACK_REGION: u32 = 64;
pub const FEEDBACK_TARGET: ResourceDesc =
    flat_texture(1920, 1080).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
pub const FEEDBACK_TEXTURE: ResourceDesc = texture(4096, 4096);
pub const DECODED_TEXTURE: ResourceDesc = texture(16384, 16384);

/// What the shaders of [`Workload::Shader`] spend their time on.
#[derive(Debug, Clone, Copy)]
pub enum ShaderWork {
    Samples,
    Constants,
    Structures,
    /// Short loops over constants, with a barrier after each.
    SmallDispatches,
}
