//! Gathers a queue's consecutive mapping calls into one `vkQueueBindSparse`.
//!
//! Nothing can observe a mapping before the queue's next operation of another kind, so that is when
//! the batch is submitted.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use douze_map::SparseBinds;
use douze_types::{TileError, TileMappingCopy, TileUpdate};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::scheduler::{QueueCursor, Work};
use crate::{Error, Heap, Resource, Result};

/// A queue that only ever maps tiles submits them after this many runs.
const MAX_RUNS: usize = 1 << 16;

/// A checked mapping call.
pub(super) struct Remap {
    pub vk: Arc<douze_vk::Device>,
    pub resource: Resource,
    pub change: Change,
}

pub(super) enum Change {
    Update { updates: SmallVec<[TileUpdate; 2]>, heap: Option<Heap> },
    Copy { source: Resource, copies: Vec<TileMappingCopy> },
}

/// The changes that are in their resources' tables, but not yet known to Vulkan.
struct TileBatch {
    vk: Arc<douze_vk::Device>,
    /// By resource id.
    touched: FxHashMap<usize, (Resource, Vec<Range<u32>>)>,
    runs: usize,
    /// Heaps that no table holds any more, but that are bound until the batch has run.
    released: Vec<Heap>,
}

impl Work for Remap {
    fn submit(&mut self, queue: &mut QueueCursor) -> Result<()> {
        let batch = queue.batch.get_or_insert_with(|| {
            let (touched, released) = Default::default();
            Box::new(TileBatch { vk: self.vk.clone(), touched, runs: 0, released })
        });
        let batch = (&mut **batch as &mut dyn Any).downcast_mut::<TileBatch>();
        batch
            .expect("the scheduler has submitted any batch that this does not join")
            .add(self, &mut queue.failure)
    }

    fn joins(&self, batch: &dyn Work) -> bool {
        (batch as &dyn Any).downcast_ref::<TileBatch>().is_some_and(|batch| batch.runs < MAX_RUNS)
    }
}

impl TileBatch {
    /// Applies `remap` to its resource's table. Tiles that cannot be mapped are left unmapped, and
    /// `failure` says why.
    fn add(
        &mut self,
        Remap { resource, change, .. }: &Remap,
        failure: &mut Option<Error>,
    ) -> Result<()> {
        let reservation = resource.reservation()?;
        let entry = self.touched.entry(resource.id());
        let (_, touched) = entry.or_insert_with(|| (resource.clone(), Vec::new()));
        let before = touched.len();
        match change {
            Change::Update { updates, heap } => {
                let mut table = reservation.table.lock();
                for update in updates {
                    table.update(update, heap.as_ref(), &mut self.released);
                    touched.push(update.tiles.clone());
                }
            }
            Change::Copy { source, copies } => {
                let runs = source.reservation()?.table.lock().read(copies);
                let mut table = reservation.table.lock();
                for mut run in runs {
                    // The source may have been mapped by a call that was made after this one.
                    let suitable = reservation.suitable_types;
                    let unsuitable = |(heap, _): &mut (Heap, u32)| {
                        suitable >> heap.0.memory.memory_type() & 1 == 0
                    };
                    if let Some((heap, _)) = run.backing.take_if(unsuitable) {
                        let memory_type = heap.0.memory.memory_type();
                        failure.get_or_insert(TileError::UnsuitableMemory { memory_type }.into());
                    }
                    table.write(&run, &mut self.released);
                    touched.push(run.tiles);
                }
            }
        }
        self.runs += touched.len() - before + 1;
        Ok(())
    }
}

impl Work for TileBatch {
    fn submit(&mut self, queue: &mut QueueCursor) -> Result<()> {
        let after = &mut queue.position;
        let memory = |heap: &Heap| (heap.0.memory.memory(), heap.0.memory.offset());

        let mut planned = Vec::with_capacity(self.touched.len());
        for (resource, touched) in self.touched.values_mut() {
            let (reservation, mut binds) = (resource.reservation()?, SparseBinds::default());
            reservation.layout.plan_binds(&reservation.table.lock(), touched, memory, &mut binds);
            *after |= reservation.created;
            planned.push((&*resource, binds));
        }

        let (mut buffers, mut tails, mut images) = (Vec::new(), Vec::new(), Vec::new());
        for (resource, SparseBinds { opaque, image: boxes }) in &planned {
            let Ok(texture) = resource.texture() else {
                let info =
                    vk::SparseBufferMemoryBindInfo::default().buffer(resource.0.bytes.buffer);
                buffers.extend((!opaque.is_empty()).then(|| info.binds(opaque)));
                continue;
            };
            let info = vk::SparseImageOpaqueMemoryBindInfo::default().image(texture.image.raw());
            tails.extend((!opaque.is_empty()).then(|| info.binds(opaque)));
            let info = vk::SparseImageMemoryBindInfo::default().image(texture.image.raw());
            images.extend((!boxes.is_empty()).then(|| info.binds(boxes)));
        }
        let info = vk::BindSparseInfo::default()
            .buffer_binds(&buffers)
            .image_opaque_binds(&tails)
            .image_binds(&images);
        // SAFETY: a reserved resource exists, so the device has sparse binding. Each bind is whole
        // blocks or ends at an edge, lies inside its resource and its heap, has a memory type that
        // suits, and names its tiles once. The batch holds the resources, and they their heaps.
        *after = unsafe { self.vk.bind_sparse(queue.kind, *after, info) }?;
        Ok(())
    }
}
