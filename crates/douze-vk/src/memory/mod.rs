//! Device memory.
//!
//! gpu-allocator supplies large [blocks](block), each spanned by one `VkBuffer`. [Pools](pool)
//! carve them up in constant time. Pools live in [arenas](arena), each with its own lock, so that
//! threads seldom contend. Memory that must start as zeros waits in its arena until the next
//! [initialisation](initialize) batch.

mod allocation;
mod arena;
mod block;
mod budget;
mod free_lists;
mod initialize;
mod pool;
mod shared;
mod types;

use std::sync::{Arc, OnceLock};

use ash::vk;
use parking_lot::Mutex;

pub use allocation::Allocation;
pub use block::BufferRange;
pub use budget::MemoryUsage;
pub use initialize::{ImageStart, Zeroing};
pub use shared::*;
pub use types::MemoryKind;

use self::allocation::Range;
use self::arena::Arenas;
use self::block::BlockSource;
use self::initialize::Initializer;
use self::types::Preferences;
use crate::{Device, Error, Result};

/// Requests of this size and more get a block to themselves.
const DEDICATED_SIZE: u64 = 32 << 20;

/// What memory will hold. Each has its own blocks, which keeps buffers and images
/// `bufferImageGranularity` apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Contents {
    /// One buffer.
    Buffer,
    /// One image.
    Image,
    /// Anything.
    Heap,
    /// Anything, in a block of its own unless it is too small for one.
    DedicatedHeap,
}

/// What to allocate.
#[derive(Debug, Clone, Copy)]
pub struct Request {
    /// Bytes; not zero.
    pub size: u64,
    /// A power of two.
    pub alignment: u64,
    /// The memory types that would do, one bit each.
    pub type_bits: u32,
    /// Which of them to prefer.
    pub kind: MemoryKind,
    /// What it will hold.
    pub contents: Contents,
    /// Whether it must read as zeros through its buffer.
    pub zeroed: bool,
    /// An image that would like a block to itself, or null.
    pub dedicated_to: vk::Image,
}

/// The allocator of one device.
pub struct Memory {
    device: Arc<Device>,
    source: Arc<BlockSource>,
    preferences: Preferences,
    arenas: Arenas,
    initializer: Mutex<Initializer>,
    /// What block-compressed images are zeroed from.
    zeros: OnceLock<Allocation>,
}

impl Memory {
    /// An allocator that holds no memory yet.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            source: Arc::new(BlockSource::new(device)?),
            preferences: Preferences::new(&device.capabilities().memory),
            arenas: Arenas::new(device),
            initializer: Mutex::new(Initializer::new(device)),
            zeros: OnceLock::new(),
        })
    }

    /// The memory types that suit buffers.
    #[inline]
    pub fn buffer_type_bits(&self) -> u32 {
        self.source.buffer_type_bits
    }

    /// The best of `type_bits` for `kind`, if any will do.
    pub fn best_type(&self, kind: MemoryKind, type_bits: u32) -> Option<u32> {
        self.preferences.among(kind, type_bits).next()
    }

    /// Allocates a buffer of `size` bytes.
    #[inline]
    pub fn allocate_buffer(&self, size: u64, kind: MemoryKind, zeroed: bool) -> Result<Allocation> {
        self.allocate(&Request {
            size,
            alignment: self.source.buffer_alignment,
            type_bits: self.buffer_type_bits(),
            kind,
            contents: Contents::Buffer,
            zeroed,
            dedicated_to: vk::Image::null(),
        })
    }

    /// Allocates from the best memory type that has room.
    #[inline]
    pub fn allocate(&self, request: &Request) -> Result<Allocation> {
        let limit = self.device.capabilities().memory.max_allocation_size;
        if (1..=limit).contains(&request.size) {
            for memory_type in self.preferences.among(request.kind, request.type_bits) {
                let range = match self.arenas.carve(memory_type, request) {
                    None => self.grow(memory_type, *request)?,
                    carved => carved,
                };
                if let Some(range) = range {
                    return Ok(Allocation::new(range, request));
                }
            }
            if let Some(range) = self.wait_for_room(*request)? {
                return Ok(Allocation::new(range, request));
            }
        }
        Err(Error::NoRoom { size: request.size, limit })
    }

    /// Finds room that the pools do not have yet: from finished work, then from the driver, then
    /// from other arenas and spare blocks.
    #[cold]
    fn grow(&self, memory_type: u32, request: Request) -> Result<Option<Range>> {
        let request = &request;
        let attempt = || match self.arenas.carve(memory_type, request) {
            Some(range) => Ok(Some(range)),
            None => self.arenas.add_block(&self.source, memory_type, request),
        };
        self.device.collect();
        if let Some(range) = attempt()? {
            return Ok(Some(range));
        }
        if let Some(range) = self.arenas.carve_anywhere(memory_type, request) {
            return Ok(Some(range));
        }
        self.trim();
        attempt()
    }

    /// Finds room in what running work holds. That stalls the caller, so every memory type has been
    /// tried first.
    #[cold]
    fn wait_for_room(&self, request: Request) -> Result<Option<Range>> {
        if self.device.has_buried() {
            self.device.finish()?;
        }
        let types = self.preferences.among(request.kind, request.type_bits);
        types
            .filter_map(|memory_type| self.grow(memory_type, request).transpose())
            .next()
            .transpose()
    }

    /// Gives every empty block back to the driver.
    pub fn trim(&self) {
        self.arenas.iter().for_each(|arena| arena.trim());
    }
}
