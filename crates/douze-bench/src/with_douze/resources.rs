//! The query and creation cases.

use std::hint::black_box;

use anyhow::Result;
use douze::{CopyableFootprint, Heap, HeapDesc, HeapType, ResourceDesc, ResourceStates};
use douze_frame::ResourcePool;

use super::{Gpu, committed};
use crate::churn::Churn;
use crate::timing::{Batch, batch, time, time_steps};
use crate::workload::{
    DROPPED_RESOURCES, FOOTPRINT_TEXTURE, QUERIES_PER_BATCH, dropped_resource, recurring_textures,
    unique_texture,
};

impl Gpu {
    pub(super) fn alloc_info_repeat(&self) -> Result<Batch<'_>> {
        let descs = recurring_textures();
        batch(move || {
            time_steps(QUERIES_PER_BATCH, |step| {
                black_box(self.device.allocation_info(&descs[step as usize % descs.len()])?);
                Ok(())
            })
        })
    }

    pub(super) fn alloc_info_unique(&self) -> Result<Batch<'_>> {
        let mut serial = 0;
        batch(move || {
            time_steps(QUERIES_PER_BATCH, |_| {
                serial += 1;
                black_box(self.device.allocation_info(&unique_texture(serial))?);
                Ok(())
            })
        })
    }

    pub(super) fn footprints(&self) -> Result<Batch<'_>> {
        let mut footprints = [CopyableFootprint::default(); 72];
        batch(move || {
            time_steps(QUERIES_PER_BATCH, |_| {
                let desc = black_box(&FOOTPRINT_TEXTURE).check(self.device.profile())?;
                black_box(desc.write_copyable_footprints(0, 0, black_box(&mut footprints))?);
                Ok(())
            })
        })
    }

    /// A heap whose slots can each hold any of `descs`, and the size of a slot.
    pub(super) fn heap(&self, descs: &[ResourceDesc], slots: usize) -> Result<(Heap, u64)> {
        let mut slot_size = 0;
        for desc in descs {
            slot_size = self.device.allocation_info(desc)?.size_in_bytes.max(slot_size);
        }
        let flags = descs[0].check(self.device.profile())?.category().only_flags();
        let desc = HeapDesc::new(slot_size * slots as u64, HeapType::Default).with_flags(flags);
        Ok((self.device.create_heap(&desc)?, slot_size))
    }

    pub(super) fn churn(&self, churn: &Churn) -> Result<Batch<'_>> {
        let (device, state) = (&self.device, ResourceStates::COMMON);
        churn.batch(ResourceDesc::clone, || {
            let heap = churn.placed.then(|| self.heap(&churn.descs, churn.live)).transpose()?;
            Ok(move |desc: &ResourceDesc, slot: usize| match &heap {
                Some((heap, slot_size)) => {
                    Ok(device.create_placed_resource(heap, slot as u64 * slot_size, desc, state)?)
                }
                None => committed(device, desc, state),
            })
        })
    }

    pub(super) fn pool_churn(&self, churn: &Churn) -> Result<Batch<'_>> {
        churn.batch(ResourceDesc::clone, || {
            let pool = ResourcePool::new(&self.device, HeapType::Default);
            Ok(
                move |desc: &ResourceDesc, _| {
                    Ok(pool.create_resource(desc, ResourceStates::COMMON)?)
                },
            )
        })
    }

    pub(super) fn drop_all(&self, in_flight: bool) -> Result<Batch<'_>> {
        let (device, common) = (&self.device, ResourceStates::COMMON);
        batch(move || {
            let resources = (0..DROPPED_RESOURCES)
                .map(|serial| committed(device, &dropped_resource(serial), common))
                .collect::<Result<Vec<_>>>()?;
            self.run(&self.idle_list)?;
            let (gate, mut recorder) = (device.create_fence(0), self.recorder());
            if in_flight {
                recorder.time(DROPPED_RESOURCES, |list| {
                    for resource in &resources {
                        list.transition(resource, common, ResourceStates::COPY_SOURCE);
                    }
                })?;
                self.queue.wait(&gate, 1)?;
                self.queue.execute_command_lists(&[&recorder.list])?;
            }
            time(DROPPED_RESOURCES, || {
                drop((resources, recorder));
                gate.signal(1)?;
                self.wait()?;
                self.run(&self.idle_list)
            })
        })
    }
}
