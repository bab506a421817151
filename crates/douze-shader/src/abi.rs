//! The memory that rewritten shaders read in place of descriptor sets. The backend writes it.
//!
//! ```text
//! root words            heap buffer           record table
//! table start ──index──> HeapEntry ──record──> Record ──> a buffer's address, or a view's slot
//! ```
//!
//! A program may write anything to a heap at any time, so a shader trusts only the [`Record`]. An
//! entry counts if it has the record's generation and the [`Tag`] that the shader needs, and it
//! reaches no further than the record's size. Any mixture of the words of two entries is therefore
//! either null or within one live resource.

use douze_types::ViewShape;

use crate::{ResourceKind, Scalar};

/// The root words, of 32 bits each, that come before those of the first root parameter.
pub mod root_header {
    /// The address of the record table, low word first. Its first
    /// [`ZERO_RECORDS`](super::ZERO_RECORDS) records are zeros.
    pub const RECORDS: u32 = 0;
    /// The address of the view heap, and then the number of its descriptors.
    pub const VIEW_HEAP: u32 = 2;
    /// The same for the sampler heap.
    pub const SAMPLER_HEAP: u32 = 5;
    /// The slices of a draw's targets.
    pub const TARGET_SLICES: u32 = 8;
    /// The length of the header.
    pub const WORDS: u32 = 9;
}

/// Root words from this number on are a ray-tracing shader's local root arguments, as D3D12 lays
/// them out in its shader record. There a root descriptor has no size, and a table is a handle.
pub const SHADER_RECORD: u32 = 1 << 16;

/// The low word of a descriptor's handle is its index in the heap times this.
pub const HANDLE_INCREMENT: u32 = 32;

/// The records at the start of the table that stay zero. A load that fails its check can be sent
/// there, since they are at least as long as any vector.
pub const ZERO_RECORDS: u32 = 4;

/// The descriptor set of the device-wide arrays. The binding is the [`ViewArray`].
pub const VIEW_ARRAY_SET: u32 = 0;

/// One of the device-wide arrays of descriptors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each holds the Vulkan descriptor type of that name")]
pub enum ViewArray {
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    Sampler,
}

impl ViewArray {
    /// Every array, in the order of the bindings.
    pub const ALL: [Self; 5] = [
        Self::SampledImage,
        Self::StorageImage,
        Self::UniformTexelBuffer,
        Self::StorageTexelBuffer,
        Self::Sampler,
    ];

    /// The array that holds this kind of view; `None` for buffers that are reached by address.
    pub const fn of(kind: ResourceKind) -> Option<Self> {
        Some(match kind {
            ResourceKind::Texture { writable: false, .. } => Self::SampledImage,
            ResourceKind::Texture { writable: true, .. } => Self::StorageImage,
            ResourceKind::TypedBuffer { writable: false, .. } => Self::UniformTexelBuffer,
            ResourceKind::TypedBuffer { writable: true, .. } => Self::StorageTexelBuffer,
            ResourceKind::Sampler => Self::Sampler,
            _ => return None,
        })
    }
}

/// The slots at the start of each array that stand for null descriptors.
pub const NULL_SLOTS: u32 = 16;

/// The slot that a shader uses where it finds no descriptor of this `kind`. Each dimension and
/// scalar type has its own, because a device without `nullDescriptor` needs a real view there.
pub const fn null_slot(kind: ResourceKind) -> u32 {
    match kind {
        ResourceKind::Texture { shape, scalar, .. } => 3 * dimension(shape) as u32 + scalar as u32,
        ResourceKind::TypedBuffer { scalar, .. } => scalar as u32,
        _ => 0,
    }
}

/// D3D12 lets a shader read an array view as a single texture, and the reverse, so a dimension
/// stands for both.
const fn dimension(shape: ViewShape) -> u8 {
    use ViewShape::*;
    match shape {
        Texture1d | Texture1dArray => 0,
        Texture2d | Texture2dArray => 1,
        Texture2dMs | Texture2dMsArray => 2,
        Texture3d => 3,
        TextureCube | TextureCubeArray => 4,
    }
}

/// What a descriptor is, as the byte that a shader compares with what it needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tag(pub u8);

impl Tag {
    /// A blank descriptor, or a free record.
    pub const NONE: Self = Self(0);
    /// The record of a buffer's bytes, which its CBVs and its raw and structured views share.
    pub const BYTES: Self = Self(1);
    /// A render target or depth-stencil view, which no shader reads.
    pub const TARGET: Self = Self(2);
    /// The bit of a UAV.
    pub const WRITABLE: u8 = 1 << 6;
    /// The bit of a typed UAV whose format has atomics. Only a shader that uses them looks at it.
    pub const ATOMIC: u8 = 1 << 7;

    /// Four bits of form, two of scalar type, and [`WRITABLE`](Self::WRITABLE).
    pub const fn of(kind: ResourceKind) -> Self {
        let (form, scalar, writable) = match kind {
            ResourceKind::ConstantBuffer => (3, Scalar::Float, false),
            ResourceKind::Sampler => (4, Scalar::Float, false),
            ResourceKind::Buffer { writable } => (5, Scalar::Float, writable),
            ResourceKind::Counter => (5, Scalar::Float, true),
            ResourceKind::AccelerationStructure => (12, Scalar::Float, false),
            ResourceKind::TypedBuffer { scalar, writable } => (6, scalar, writable),
            ResourceKind::Texture { shape, scalar, writable } => {
                (7 + dimension(shape), scalar, writable)
            }
        };
        Self(form | (scalar as u8) << 4 | if writable { Self::WRITABLE } else { 0 })
    }

    /// Whether a shader that declares `kind`, and may use atomics on its texels, can use it.
    pub const fn suits(self, kind: ResourceKind, has_atomics: bool) -> bool {
        let needed = Self::of(kind).0;
        self.0 == needed | Self::ATOMIC || self.0 == needed && !has_atomics
    }
}

/// A key has a [`Tag`] in its low byte, and a generation from this bit on. Shaders ignore the bit
/// in between.
pub const GENERATION_SHIFT: u32 = 9;

/// One descriptor in a heap buffer.
///
/// The buffer of a heap of `n` descriptors has `n` entries, and then `n` more. The second run
/// holds the counter of each UAV as a view of four bytes, or a blank entry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct HeapEntry {
    /// An index into the record table, which is always within it.
    pub record: u32,
    /// The descriptor's tag, and the generation that the record had when it was written.
    pub key: u32,
    /// Where a buffer view starts in its record: in elements if it is typed, and else in bytes.
    /// For a texture it is 1 if the view is of 24-bit depth, for which floats may stand in.
    pub offset: u32,
    /// The size of a buffer view, in the same unit.
    pub size: u32,
}

impl HeapEntry {
    /// A null descriptor that the program asked for. Shaders cannot tell it from a blank one, but
    /// the debug layer can.
    pub const NULL: Self = Self { record: 0, key: 0, offset: 1, size: 0 };
}

/// One buffer, or one Vulkan view or sampler, in the device's record table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Record {
    /// A buffer's address, low word first; or a slot of a [`ViewArray`], and 0.
    pub location: [u32; 2],
    /// The bytes of a buffer, or the elements of a typed view of one.
    pub size: u32,
    /// The generation, and [`Tag::BYTES`] or the tag of the view. It is 0 once the record is dead.
    pub key: u32,
}

/// Where shaders note which descriptors they index, for GPU-based validation.
///
/// Every invocation would note the same few accesses. So each first claims a hash of the access in
/// a table, and only the one that wins appends an entry. An access whose places in the table are
/// all taken by others goes unnoted, which at worst happens to one in 500.
pub mod access_log {
    use super::HeapEntry;

    /// The root words after the parameters: the log's address, low word first, and the number of
    /// the draw or dispatch.
    pub const ROOT_WORDS: u32 = 3;
    /// The entries that a log has room for.
    pub const CAPACITY: u32 = 8192;
    /// The words of its table of hashes.
    pub const HASHES: u32 = 8 * CAPACITY;

    /// The byte offset of the number of entries, which goes on counting once the log is full.
    pub const COUNT_AT: u32 = 0;
    /// The byte offset of the hashes.
    pub const HASHES_AT: u32 = 16;
    /// The byte offset of the entries. All before it is zero when the work starts.
    pub const ENTRIES_AT: u32 = HASHES_AT + 4 * HASHES;
    /// The size of a log.
    pub const BYTES: u32 = ENTRIES_AT + CAPACITY * size_of::<Entry>() as u32;

    /// A bit of [`Entry::flags`]: the element is within its range and its heap.
    pub const INSIDE: u32 = 1;
    /// A bit of [`Entry::flags`]: the descriptor passed every check.
    pub const VALID: u32 = 2;

    /// One element of one array that one command indexed.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    #[repr(C)]
    pub struct Entry {
        /// The number from the root words.
        pub command: u32,
        /// [`LogAccesses::first_resource`](crate::LogAccesses::first_resource), plus the array's
        /// index in [`Module::resources`](crate::Module::resources).
        pub resource: u32,
        /// The index into the array.
        pub element: u32,
        /// [`INSIDE`] and [`VALID`].
        pub flags: u32,
        /// What the heap held.
        pub descriptor: HeapEntry,
    }
}
