//! Whole frames as engines record them, in Direct3D 12's terms.
//!
//! No two frames are alike: the visible objects, their order and the position in every ring
//! change, so nothing can be carried over from the frame before. Every random choice is made by
//! [`Choices`], from one seed, so each implementation does exactly the same work.

use std::fmt;

use douze::{Format, ResourceDesc};
use fastrand::Rng;

use crate::workload::texture;

#[derive(Debug, Clone, Copy)]
pub enum FrameCase {
    /// About 3,800 draws of random meshes, shared between `lists` command lists.
    Draws { binding: Binding, lists: u32 },
    /// Full-screen passes, each of which clears its target and samples the one before.
    PostPasses,
    /// Dispatches through a table with a new UAV each.
    Dispatches,
    /// Small copies from the upload ring, scattered over the meshes.
    BufferUpdates,
    /// Release a BC7 texture, create another, make its view and copy every mip.
    TextureStreaming,
    /// Create and drop the pipelines of [`new_blend_states`], which share their shaders.
    PipelineStates,
}

/// How a draw gets its material.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// It copies four descriptors into the ring.
    Ring { volatile: bool },
    /// It picks a table that stays, and writes a constant-buffer view into the ring.
    MaterialTables,
    /// Root constants index one unbounded table, a little of which changes each frame.
    Bindless,
}

pub const FRAME_CASES: [(&str, FrameCase); 10] = [
    ("ring_tables", FrameCase::Draws { binding: Binding::Ring { volatile: false }, lists: 1 }),
    ("ring_volatile", FrameCase::Draws { binding: Binding::Ring { volatile: true }, lists: 1 }),
    ("small_lists", FrameCase::Draws { binding: Binding::Ring { volatile: true }, lists: 100 }),
    ("material_tables", FrameCase::Draws { binding: Binding::MaterialTables, lists: 1 }),
    ("bindless", FrameCase::Draws { binding: Binding::Bindless, lists: 1 }),
    ("post_passes", FrameCase::PostPasses),
    ("dispatches", FrameCase::Dispatches),
    ("buffer_updates", FrameCase::BufferUpdates),
    ("texture_streaming", FrameCase::TextureStreaming),
    ("pipeline_states", FrameCase::PipelineStates),
];

/// The error that skips a case. It names what the device lacks.
#[derive(Debug)]
pub struct Unsupported(pub &'static str);

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the device lacks {}", self.0)
    }
}

impl std::error::Error for Unsupported {}

/// Command allocators, which frames use in turn.
pub const ALLOCATORS: usize = 3;
/// How many lists go into one submission, where an implementation may gather them.
pub const LISTS_PER_SUBMIT: usize = 10;

pub const TEXTURES: u32 = 2000;
pub const TEXTURE: ResourceDesc = texture(32, 32);
/// The shader-visible heap starts with a table of four textures for each material.
pub const MATERIAL_SLOTS: u32 = 4 * TEXTURES;
/// The rest of the heap is a ring.
pub const HEAP_SLOTS: u32 = 200_000;

/// The upload ring is handed out in blocks of this size.
pub const BLOCK_BYTES: u64 = 256;
pub const UPLOAD_BYTES: u64 = BLOCK_BYTES << 16;

pub const MESHES: usize = 500;
/// A mesh is one buffer: this many bytes of vertices, then as many of 16-bit indices.
pub const VERTEX_BYTES: u64 = 2048;
pub const VERTEX_STRIDE: u64 = 12;
pub const MESH_BYTES: u64 = 2 * VERTEX_BYTES;

pub const UPDATES_PER_FRAME: usize = 2000;

pub const STORAGE_BUFFERS: usize = 64;
pub const STORAGE_BYTES: u64 = 64 << 10;

pub const TARGETS: usize = 8;
pub const TARGET_SIDE: u32 = crate::workload::RENDER_TARGET.height;

pub const STREAMED_TEXTURES: usize = 1000;
pub const LARGEST_STREAMED: ResourceDesc = streamed_texture(512, 512);

const PIPELINES: u32 = 16;
const DRAWS_PER_PIPELINE: u32 = 20;

const fn streamed_texture(width: u32, height: u32) -> ResourceDesc {
    ResourceDesc { format: Format::Bc7Unorm, ..texture(width, height) }
}

/// The texture that each of the [`MATERIAL_SLOTS`] starts with.
pub fn material_textures() -> Vec<u32> {
    let mut random = Rng::with_seed(1);
    (0..MATERIAL_SLOTS).map(|_| random.u32(..TEXTURES)).collect()
}

/// All that differs between the pipelines of a case.
#[derive(Clone, Copy)]
pub struct BlendState {
    /// The colour's source and destination factors, among the first ten of `D3D12_BLEND`.
    pub factors: Option<[usize; 2]>,
    pub write_mask: u32,
}

impl BlendState {
    pub const OPAQUE: Self = Self { factors: None, write_mask: 15 };

    /// A different state for each serial number below 1,500.
    fn numbered(serial: u32) -> Self {
        let factors = [serial / 15 % 10, serial / 150].map(|factor| factor as usize);
        Self { factors: (serial > 0).then_some(factors), write_mask: 15 - serial % 15 }
    }
}

/// The pipelines that draws choose from.
pub fn draw_blend_states() -> impl Iterator<Item = BlendState> {
    (0..PIPELINES).map(BlendState::numbered)
}

pub fn new_blend_states() -> impl ExactSizeIterator<Item = BlendState> {
    (100..400).map(BlendState::numbered)
}

/// Each `constants` is an offset in the upload ring, and each `table` or `view` a slot of the heap.
pub struct Draw {
    /// The pipeline to set first.
    pub pipeline: Option<usize>,
    pub mesh: usize,
    pub constants: u64,
    pub material: Material,
}

pub enum Material {
    /// Copy the descriptors of `textures` to `table`.
    Ring {
        constants: u64,
        table: u32,
        textures: [u32; 4],
    },
    /// Write a view of `constants` to `view`.
    Table {
        constants: u64,
        view: u32,
        table: u32,
    },
    Bindless {
        slots: [u32; 2],
    },
}

/// Write a view of the target `source` to `table`, and draw into `target`.
pub struct PostPass {
    pub source: usize,
    pub target: usize,
    pub table: u32,
}

/// Write a view of one block of `buffer` to `table`, and increment the words there.
pub struct Dispatch {
    pub buffer: usize,
    pub offset: u64,
    pub table: u32,
    pub barrier_follows: bool,
}

/// Copy the block at `source` in the upload ring to `offset` in `mesh`.
pub struct Update {
    pub source: u64,
    pub mesh: usize,
    pub offset: u64,
}

/// Replace the texture at `place`, fill it from the start of the upload ring, and write its `view`.
pub struct StreamedTexture {
    pub place: usize,
    pub desc: ResourceDesc,
    pub view: u32,
}

/// A mip of a BC7 texture, laid out as `GetCopyableFootprints` does it.
pub struct Mip {
    pub level: u32,
    pub width: u32,
    pub height: u32,
    pub offset: u64,
    pub row_pitch: u32,
}

impl StreamedTexture {
    pub fn mips(&self) -> impl Iterator<Item = Mip> {
        let mut next_offset = 0;
        (0..self.desc.mip_levels.into()).map(move |level: u32| {
            let [width, height] =
                [self.desc.width as u32, self.desc.height].map(|side| (side >> level).max(1));
            let (offset, row_pitch) = (next_offset, (16 * width.div_ceil(4)).next_multiple_of(256));
            next_offset += u64::from(row_pitch * height.div_ceil(4)).next_multiple_of(512);
            Mip { level, width, height, offset, row_pitch }
        })
    }
}

/// What each list holds. A method yields the operations of the next one.
pub struct Choices {
    random: Rng,
    next_slot: u32,
    next_block: u64,
    next_streamed: usize,
}

impl Choices {
    pub fn new() -> Self {
        let random = Rng::with_seed(12);
        Self { random, next_slot: MATERIAL_SLOTS, next_block: 0, next_streamed: 0 }
    }

    /// The first of `count` slots in the descriptor ring.
    fn ring_slots(&mut self, count: u32) -> u32 {
        let first =
            if self.next_slot + count > HEAP_SLOTS { MATERIAL_SLOTS } else { self.next_slot };
        self.next_slot = first + count;
        first
    }

    fn upload_block(&mut self) -> u64 {
        let offset = self.next_block;
        self.next_block = (offset + BLOCK_BYTES) % UPLOAD_BYTES;
        offset
    }

    /// The material slots that a bindless frame changes first, each with its new texture.
    pub fn changed_slots(&mut self) -> impl Iterator<Item = (u32, u32)> {
        (0..100).map(|_| (self.random.u32(..MATERIAL_SLOTS), self.random.u32(..TEXTURES)))
    }

    pub fn draws(&mut self, binding: Binding, lists: u32) -> impl ExactSizeIterator<Item = Draw> {
        (0..self.random.u32(3601..=4000) / lists).map(move |serial| Draw {
            pipeline: (serial % DRAWS_PER_PIPELINE == 0)
                .then(|| self.random.usize(..PIPELINES as usize)),
            mesh: self.random.usize(..MESHES),
            constants: self.upload_block(),
            material: self.material(binding),
        })
    }

    #[inline]
    fn material(&mut self, binding: Binding) -> Material {
        match binding {
            Binding::Ring { .. } => Material::Ring {
                constants: self.upload_block(),
                table: self.ring_slots(4),
                textures: std::array::from_fn(|_| self.random.u32(..TEXTURES)),
            },
            Binding::MaterialTables => Material::Table {
                constants: self.upload_block(),
                view: self.ring_slots(1),
                table: 4 * self.random.u32(..TEXTURES),
            },
            Binding::Bindless => Material::Bindless {
                slots: std::array::from_fn(|_| self.random.u32(..MATERIAL_SLOTS)),
            },
        }
    }

    pub fn post_passes(&mut self) -> impl ExactSizeIterator<Item = PostPass> {
        let mut target = 0;
        (0..100).map(move |_| {
            let source = target;
            target = (source + self.random.usize(1..TARGETS)) % TARGETS;
            PostPass { source, target, table: self.ring_slots(1) }
        })
    }

    pub fn dispatches(&mut self) -> impl ExactSizeIterator<Item = Dispatch> {
        (0..1024).map(|serial| Dispatch {
            buffer: serial % STORAGE_BUFFERS,
            offset: BLOCK_BYTES * self.random.u64(..128),
            table: self.ring_slots(1),
            barrier_follows: serial % 8 == 7,
        })
    }

    /// Some of them go to the same bytes, and the last must win.
    pub fn updates(&mut self) -> impl ExactSizeIterator<Item = Update> {
        (0..UPDATES_PER_FRAME).map(|_| Update {
            source: self.upload_block(),
            mesh: self.random.usize(..MESHES),
            offset: BLOCK_BYTES * self.random.u64(..MESH_BYTES / BLOCK_BYTES),
        })
    }

    pub fn streamed_textures(&mut self) -> impl ExactSizeIterator<Item = StreamedTexture> {
        (0..50).map(|_| {
            let [width, height] = std::array::from_fn(|_| 4 * self.random.u32(16..=128));
            let place = self.next_streamed;
            self.next_streamed = (place + 1) % STREAMED_TEXTURES;
            StreamedTexture {
                place,
                desc: streamed_texture(width, height),
                view: self.ring_slots(1),
            }
        })
    }
}
