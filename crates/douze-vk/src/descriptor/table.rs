//! The records of one device, and what else all of its descriptors share.
//!
//! A D3D12 descriptor can be copied anywhere and can outlive its resource, so the copies cannot be
//! found when the resource is dropped. A descriptor therefore holds the index and the generation of
//! a record, and the record says where the resource is. Killing the record makes every copy read as
//! null at once, and the generation keeps them null when the index is reused.

use std::any::Any;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use douze_map::{PipelineLayoutPlan, SamplerPlan, has_descriptor_arrays};
use douze_shader::abi::{GENERATION_SHIFT, HeapEntry, Record, ViewArray, ZERO_RECORDS};
use parking_lot::RwLock;

use super::arrays::{IndexPool, ViewArrays};
use super::null::NullDescriptors;
use super::{Interner, RecordId, SetLayout};
use crate::{Allocation, Device, Memory, MemoryKind, PipelineLayout, Result, Sampler};

/// Enough for the largest heap to name a different resource in every descriptor. The table never
/// moves, because recorded lists hold its address.
const MAX_RECORDS: u32 = 1 << 20;

/// A record's words, which shaders may be reading.
type SharedRecord = [AtomicU32; 4];

/// What the descriptors of one device name: its buffers, views and samplers.
pub struct DescriptorTable {
    pub(super) device: Arc<Device>,
    /// `None` on a device without descriptor arrays.
    pub(super) gpu: Option<GpuTables>,
    host: RwLock<HostRecords>,
    pub(super) nulls: NullDescriptors,
    pub(crate) layouts: Interner<PipelineLayoutPlan, PipelineLayout>,
    pub(super) samplers: Interner<SamplerPlan, Sampler>,
}

pub(super) struct GpuTables {
    pub arrays: ViewArrays,
    records: Allocation,
    /// Holds the records and the heaps. It is apart from the resources' memory, so that reclaiming
    /// a resource's block never has to wait for one of these.
    pub memory: Memory,
}

struct HostRecords {
    all: Vec<HostRecord>,
    indices: IndexPool,
}

#[derive(Clone, Default)]
struct HostRecord {
    generation: u32,
    /// Set while the record is alive.
    owner: Option<Weak<dyn Any + Send + Sync>>,
}

impl GpuTables {
    /// # Safety
    ///
    /// The device has descriptor arrays.
    unsafe fn new(device: &Arc<Device>) -> Result<Self> {
        let memory = Memory::new(device)?;
        let size = u64::from(MAX_RECORDS) * size_of::<Record>() as u64;
        let records = memory.allocate_buffer(size, MemoryKind::VideoUpload, false)?;
        // SAFETY: the caller's contract.
        let tables = Self { arrays: unsafe { ViewArrays::new(device) }?, records, memory };
        // No entry can name any other record before it has been written.
        (0..ZERO_RECORDS).for_each(|index| tables.store(index, Record::default()));
        Ok(tables)
    }

    fn record(&self, index: u32) -> &SharedRecord {
        // SAFETY: the allocation is mapped and aligned, holds that many records, and is only ever
        // reached through atomics.
        let all: &[SharedRecord] = unsafe {
            std::slice::from_raw_parts(self.records.mapped().cast(), MAX_RECORDS as usize)
        };
        &all[index as usize]
    }

    /// Writes the key last, since shaders trust the other words once the key matches.
    fn store(&self, index: u32, Record { location: [low, high], size, key }: Record) {
        for (word, value) in self.record(index).iter().zip([low, high, size, key]) {
            word.store(value, Ordering::Release);
        }
    }
}

impl DescriptorTable {
    /// A table with no records.
    pub fn new(device: &Arc<Device>) -> Result<Arc<Self>> {
        let has_arrays = has_descriptor_arrays(device.capabilities());
        // SAFETY: the device has descriptor arrays.
        let gpu = has_arrays.then(|| unsafe { GpuTables::new(device) }).transpose()?;
        let indices = IndexPool::new(ZERO_RECORDS..MAX_RECORDS);
        Ok(Arc::new(Self {
            device: device.clone(),
            gpu,
            host: RwLock::new(HostRecords { all: Vec::new(), indices }),
            nulls: NullDescriptors::default(),
            layouts: Interner::default(),
            samplers: Interner::default(),
        }))
    }

    /// The device.
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// Whether shaders read the heaps themselves. If not, draws must fill classic sets.
    #[inline]
    pub fn is_on_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// The device address of the records; 0 if they are not on the GPU.
    #[inline]
    pub fn address(&self) -> u64 {
        self.gpu.as_ref().map_or(0, |gpu| gpu.records.address())
    }

    /// The layout of the device-wide arrays, and their set.
    pub(crate) fn array_set(&self) -> Option<(&SetLayout, ash::vk::DescriptorSet)> {
        self.gpu.as_ref().map(|gpu| (&gpu.arrays.layout, gpu.arrays.set))
    }

    /// Whether there is room for views that no descriptor names any more.
    pub fn has_room_to_spare(&self) -> bool {
        self.host.read().indices.is_half_empty()
            && self.gpu.as_ref().is_none_or(|gpu| gpu.arrays.are_half_empty())
    }

    /// Whether shaders can still use the record that `entry` names.
    pub fn is_alive(&self, entry: HeapEntry) -> bool {
        self.host.read().all.get(entry.record as usize).is_some_and(|record| {
            record.generation == entry.key >> GENERATION_SHIFT && record.owner.is_some()
        })
    }

    /// The owner of the record that `entry` names, if both are alive and it is a `T`.
    pub fn owner<T: Any + Send + Sync>(&self, entry: HeapEntry) -> Option<Arc<T>> {
        let host = self.host.read();
        let record = host.all.get(entry.record as usize)?;
        let is_current = record.generation == entry.key >> GENERATION_SHIFT;
        let owner = record.owner.as_ref().filter(|_| is_current)?.upgrade();
        // If it is of another type and this is its last owner, its destructor takes the lock.
        drop(host);
        owner?.downcast().ok()
    }

    /// A dead record, and on the GPU a slot of `array`.
    pub(super) fn take(&self, array: Option<ViewArray>) -> Result<(RecordId, Option<u32>)> {
        let mut host = self.host.write();
        let index = host.indices.take("views and buffers with descriptors")?;
        let slot = self.gpu.as_ref().zip(array).map(|(gpu, array)| gpu.arrays.take_slot(array));
        let slot = slot.transpose().inspect_err(|_| host.indices.give_back(index))?;
        if host.all.len() <= index as usize {
            host.all.resize(index as usize + 1, HostRecord::default());
        }
        let record = &mut host.all[index as usize];
        record.generation += 1;
        Ok((RecordId { index, generation: record.generation }, slot))
    }

    pub(super) fn bring_to_life(
        &self,
        id: RecordId,
        owner: Weak<dyn Any + Send + Sync>,
        record: Record,
    ) {
        self.host.write().all[id.index as usize].owner = Some(owner);

        self.gpu.iter().for_each(|gpu| gpu.store(id.index, record));
    }

    /// Makes every descriptor of these records null. Work that is running may not notice.
    pub(super) fn kill(&self, ids: &[RecordId]) {
        let mut host = self.host.write();
        for id in ids {
            let record = &mut host.all[id.index as usize];
            if record.generation == id.generation {
                record.owner = None;
                let keys = self.gpu.iter().map(|gpu| &gpu.record(id.index)[3]);
                keys.for_each(|key| key.store(0, Ordering::Release));
            }
        }
    }

    /// Call once no work can read the record or its slot.
    pub(super) fn free(&self, id: RecordId, slot: Option<(ViewArray, u32)>) {
        self.kill(&[id]);
        // After its last generation an index is spent, or a stale entry could come back to life.
        if id.generation < u32::MAX >> GENERATION_SHIFT {
            self.host.write().indices.give_back(id.index);
        }
        if let Some((gpu, (array, slot))) = self.gpu.as_ref().zip(slot) {
            gpu.arrays.free_slot(array, slot);
        }
    }
}
