//! The descriptor cases.

use anyhow::Result;
use douze::{
    ConstantBufferViewDesc, DescriptorHeap, DescriptorHeapDesc, DescriptorHeapType, HeapFlags,
    HeapType, Resource, ResourceStates as States, ShaderResourceViewDesc,
};

use super::Gpu;
use crate::timing::{Batch, batch, time, time_steps};
use crate::workload::{
    CONSTANT_BUFFER, CONSTANT_VIEW_BYTES, DESCRIPTORS, SAMPLED_TEXTURE, SAMPLED_TEXTURES,
    TABLE_SIZE, TABLES,
};

pub const VIEWS: DescriptorHeapDesc =
    DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, DESCRIPTORS);

impl Gpu {
    /// A heap whose first descriptors name the sampled textures in turn, and those textures.
    pub(super) fn sampled_views(
        &self,
        desc: &DescriptorHeapDesc,
    ) -> Result<(DescriptorHeap, Vec<Resource>)> {
        let textures =
            self.committed_many(&SAMPLED_TEXTURE, States::PIXEL_SHADER_RESOURCE, SAMPLED_TEXTURES)?;
        let heap = self.device.create_descriptor_heap(desc)?;
        (0..DESCRIPTORS).try_for_each(|slot| {
            self.write_view(&heap, slot, &textures[slot as usize % SAMPLED_TEXTURES])
        })?;
        Ok((heap, textures))
    }

    pub(super) fn write_view(
        &self,
        heap: &DescriptorHeap,
        slot: u32,
        texture: &Resource,
    ) -> Result<()> {
        let desc = ShaderResourceViewDesc::texture_2d(SAMPLED_TEXTURE.format);
        Ok(self.device.create_shader_resource_view(texture, Some(&desc), heap.cpu(slot))?)
    }

    pub(super) fn create_srv(&self) -> Result<Batch<'_>> {
        let (heap, textures) = self.sampled_views(&VIEWS)?;
        batch(move || {
            time_steps(DESCRIPTORS, |slot| {
                self.write_view(&heap, slot, &textures[slot as usize % SAMPLED_TEXTURES])
            })
        })
    }

    pub(super) fn create_cbv(&self) -> Result<Batch<'_>> {
        let (device, state) = (&self.device, States::GENERIC_READ);
        let buffer = device.create_committed_resource(
            HeapType::Upload,
            HeapFlags::NONE,
            &CONSTANT_BUFFER,
            state,
        )?;
        let heap = device.create_descriptor_heap(&VIEWS)?;
        batch(move || {
            time_steps(DESCRIPTORS, |slot| {
                let offset = u64::from(slot) * CONSTANT_VIEW_BYTES;
                let view =
                    ConstantBufferViewDesc { offset, size_in_bytes: CONSTANT_VIEW_BYTES as u32 };
                Ok(device.create_constant_buffer_view(&buffer, &view, heap.cpu(slot))?)
            })
        })
    }

    pub(super) fn copy_descriptors(&self) -> Result<Batch<'_>> {
        let (source, destination) = (
            self.sampled_views(&VIEWS)?,
            self.device.create_descriptor_heap(&VIEWS.shader_visible())?,
        );
        let mut shift = 0;
        batch(move || {
            let (source, _textures) = &source;
            shift += 1;
            time(DESCRIPTORS, || {
                for table in 0..TABLES {
                    let (to, from) = (table * TABLE_SIZE, (table + shift) % TABLES * TABLE_SIZE);
                    self.device.copy_descriptors_simple(
                        TABLE_SIZE,
                        destination.cpu(to),
                        source.cpu(from),
                    )?;
                }
                Ok(())
            })
        })
    }
}
