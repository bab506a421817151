//! Ownership of one record of the [`DescriptorTable`].

use std::any::Any;
use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, Weak};

use douze_shader::ResourceKind;
use douze_shader::abi::{GENERATION_SHIFT, HeapEntry, Record, Tag, ViewArray};

use super::{DescriptorInfo, DescriptorTable};
use crate::{Error, Result};

/// A record's index, and which generation of it is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId {
    pub(super) index: u32,
    pub(super) generation: u32,
}

impl RecordId {
    pub(super) fn of(entry: HeapEntry) -> Self {
        Self { index: entry.record, generation: entry.key >> GENERATION_SHIFT }
    }

    fn key(self, tag: Tag) -> u32 {
        self.generation << GENERATION_SHIFT | u32::from(tag.0)
    }
}

/// What shaders find through a record.
#[derive(Debug, Clone, Copy)]
pub enum Content {
    /// Nothing: it is a render target or depth-stencil view.
    Target,
    /// Bytes of a buffer.
    Bytes {
        /// The device address of the first.
        address: u64,
        /// Their number.
        size: u32,
    },
    /// A Vulkan view or a sampler.
    View {
        /// How shaders see it.
        kind: ResourceKind,
        /// Whether its format has atomics.
        has_atomics: bool,
        /// The elements of a typed buffer; otherwise 0.
        elements: u32,
    },
}

impl Content {
    fn tag(self) -> Tag {
        match self {
            Self::Target => Tag::TARGET,
            Self::Bytes { .. } => Tag::BYTES,
            Self::View { kind, has_atomics, .. } => {
                let Tag(bits) = Tag::of(kind);
                Tag(if has_atomics && bits & Tag::WRITABLE != 0 {
                    bits | Tag::ATOMIC
                } else {
                    bits
                })
            }
        }
    }

    fn size(self) -> u32 {
        match self {
            Self::Target => 0,
            Self::Bytes { size, .. } | Self::View { elements: size, .. } => size,
        }
    }
}

/// Owns a record, and its slot of a view array. Both are reused once this is dropped and the work
/// submitted until then is over, so drop it before the view that it names.
pub struct RecordHandle {
    table: Arc<DescriptorTable>,
    id: RecordId,
    content: Content,
    slot: Option<(ViewArray, u32)>,
    is_buried: bool,
}

impl DescriptorTable {
    /// Sets a record aside for `content`. This may drop resources, so hold no lock.
    pub fn reserve(self: &Arc<Self>, content: Content) -> Result<RecordHandle> {
        let array =
            if let Content::View { kind, .. } = content { ViewArray::of(kind) } else { None };
        let (id, slot) = match self.take(array) {
            Err(Error::TooManyViews { .. }) => {
                // Dropped views may only be waiting for their last work.
                self.device.finish()?;
                self.take(array)
            }
            taken => taken,
        }?;
        Ok(RecordHandle {
            table: self.clone(),
            id,
            content,
            slot: array.zip(slot),
            is_buried: false,
        })
    }
}

impl RecordHandle {
    /// Which record it is.
    #[inline]
    pub fn id(&self) -> RecordId {
        self.id
    }

    /// The table.
    pub fn table(&self) -> &Arc<DescriptorTable> {
        &self.table
    }

    /// A descriptor of all of its content.
    pub fn entry(&self) -> HeapEntry {
        let (key, size) = (self.id.key(self.content.tag()), self.content.size());
        HeapEntry { record: self.id.index, key, offset: 0, size }
    }

    /// Its slot of a view array, if it has one.
    pub fn slot(&self) -> Option<u32> {
        self.slot.map(|(_, slot)| slot)
    }

    /// Brings the record to life. [`DescriptorTable::owner`] then finds `owner`.
    ///
    /// # Safety
    ///
    /// It is called once, before any heap has an entry of the record. For a view, `info` is a valid
    /// descriptor of its kind. The content lives until this is dropped or
    /// [retired](crate::Device::retire), and then as long as the work submitted until then.
    pub unsafe fn publish(&self, owner: Weak<dyn Any + Send + Sync>, info: Option<DescriptorInfo>) {
        let location = match (self.content, &self.table.gpu, self.slot.zip(info)) {
            (Content::Bytes { address, .. }, ..) => [address as u32, (address >> 32) as u32],
            (_, Some(gpu), Some(((array, slot), info))) => {
                // SAFETY: the slot is this record's, which is dead until the call below; and the
                // caller vouches for the descriptor.
                unsafe { gpu.arrays.write(array, slot, info) };
                [slot, 0]
            }
            _ => [0; 2],
        };
        let HeapEntry { key, size, .. } = self.entry();
        self.table.bring_to_life(self.id, owner, Record { location, size, key });
    }
}

impl Drop for RecordHandle {
    fn drop(&mut self) {
        // Its last entry may just have been overwritten. Either a submission on another thread
        // sees that store, or this sees the submission.
        fence(Ordering::SeqCst);
        let device = &self.table.device;
        if self.is_buried || device.is_idle() {
            self.table.free(self.id, self.slot);
        } else {
            device.bury(Box::new(Self { table: self.table.clone(), is_buried: true, ..*self }));
        }
    }
}
