//! What a handle says of its object, as 64-bit words.

use std::hash::BuildHasher;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use douze_types::{
    CpuPageProperty, Format, HeapFlags, HeapProperties, HeapType, MemoryPool, MipRegion,
    ResourceDesc, ResourceDimension, ResourceFlags, SampleDesc, TextureLayout,
};
use rustc_hash::FxBuildHasher;

use super::{SharedHandle, socket};
use crate::SharingError;

/// Room for a resource with every format in its castable list.
const MAX_WORDS: usize = 512;

type Result<T> = std::result::Result<T, SharingError>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Heap,
    Resource,
    Fence,
}

impl Kind {
    const fn name(self) -> &'static str {
        match self {
            Self::Heap => "heap",
            Self::Resource => "resource",
            Self::Fence => "fence",
        }
    }

    /// The first word of a message. Another version of douze may plan images in another way.
    fn signature(self) -> u64 {
        FxBuildHasher.hash_one(("douze", env!("CARGO_PKG_VERSION"), self.name()))
    }
}

pub(super) struct Writer(Vec<u64>);

impl Writer {
    pub fn new(kind: Kind) -> Self {
        Self(vec![kind.signature()])
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = impl Into<u64>>) {
        self.0.extend(words.into_iter().map(Into::into));
    }

    pub fn heap(&mut self, heap: &HeapProperties, flags: HeapFlags) {
        self.words([
            heap.heap_type as u32,
            heap.cpu_page_property as u32,
            heap.memory_pool_preference as u32,
        ]);
        self.words([heap.creation_node_mask, heap.visible_node_mask, flags.bits()]);
    }

    pub fn resource(&mut self, desc: &ResourceDesc) {
        let (samples, region) = (desc.sample_desc, desc.sampler_feedback_mip_region);
        self.words([desc.dimension as u64, desc.alignment, desc.width, desc.height.into()]);
        self.words([desc.depth_or_array_size, desc.mip_levels]);
        self.words([desc.format as u32, samples.count, samples.quality, desc.layout as u32]);
        self.words([desc.flags.bits(), region.width, region.height, region.depth]);
    }

    /// The handle that holds the words and `fd`.
    pub fn finish(self, fd: BorrowedFd<'_>) -> Result<SharedHandle> {
        socket::holding(&self.0, fd).map(SharedHandle)
    }
}

/// Reads what a [`Writer`] wrote, in the same order.
pub(super) struct Reader(std::vec::IntoIter<u64>);

impl Reader {
    pub fn open(handle: &SharedHandle) -> Result<(Kind, Self, OwnedFd)> {
        let (words, fd) = socket::peek(handle.as_fd(), MAX_WORDS)?;
        let mut words = words.into_iter();
        let (first, kinds) = (words.next(), [Kind::Heap, Kind::Resource, Kind::Fence]);
        let kind = kinds.into_iter().find(|kind| first == Some(kind.signature()));
        Ok((kind.ok_or(SharingError::NotAHandle)?, Self(words), fd))
    }

    pub fn open_as(handle: &SharedHandle, wanted: Kind) -> Result<(Self, OwnedFd)> {
        match Self::open(handle)? {
            (kind, reader, fd) if kind == wanted => Ok((reader, fd)),
            (kind, ..) => {
                Err(SharingError::WrongKind { found: kind.name(), wanted: wanted.name() })
            }
        }
    }

    pub fn word<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.0.next().and_then(|word| word.try_into().ok()).ok_or(SharingError::NotAHandle)
    }

    fn named<T>(&mut self, from_raw: fn(u32) -> Option<T>) -> Result<T> {
        from_raw(self.word()?).ok_or(SharingError::NotAHandle)
    }

    pub fn heap(&mut self) -> Result<(HeapProperties, HeapFlags)> {
        let properties = HeapProperties {
            heap_type: self.named(HeapType::from_raw)?,
            cpu_page_property: self.named(CpuPageProperty::from_raw)?,
            memory_pool_preference: self.named(MemoryPool::from_raw)?,
            creation_node_mask: self.word()?,
            visible_node_mask: self.word()?,
        };
        Ok((properties, self.named(HeapFlags::from_bits)?))
    }

    pub fn resource(&mut self) -> Result<ResourceDesc> {
        Ok(ResourceDesc {
            dimension: self.named(ResourceDimension::from_raw)?,
            alignment: self.word()?,
            width: self.word()?,
            height: self.word()?,
            depth_or_array_size: self.word()?,
            mip_levels: self.word()?,
            format: self.named(Format::from_raw)?,
            sample_desc: SampleDesc { count: self.word()?, quality: self.word()? },
            layout: self.named(TextureLayout::from_raw)?,
            flags: self.named(ResourceFlags::from_bits)?,
            sampler_feedback_mip_region: MipRegion {
                width: self.word()?,
                height: self.word()?,
                depth: self.word()?,
            },
        })
    }

    /// The remaining words.
    pub fn formats(mut self) -> Result<Vec<Format>> {
        (0..self.0.len()).map(|_| self.named(Format::from_raw)).collect()
    }
}
