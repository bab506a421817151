//! Uploads and readbacks that take one call each.

use douze_types::{ALL_SUBRESOURCES, CopySide, HeapType, ResourceStates};

use super::Uploader;
use super::batch::StagingBatch;
use super::reader::Reader;
use super::texels::Texels;
use crate::{CommandQueue, Resource, Result};

/// Each of these runs after the queue's earlier work, and returns when it is complete. To upload
/// many resources without waiting for each, use an [`Uploader`].
impl CommandQueue {
    /// Fills every subresource of `texture`, which is in `state` before and after.
    ///
    /// `data` holds the subresources in index order, with no padding anywhere: the layout of a DDS
    /// file.
    #[track_caller]
    pub fn upload_texture(
        &self,
        texture: &Resource,
        state: ResourceStates,
        data: &[u8],
    ) -> Result<()> {
        self.upload_subresource(texture, ALL_SUBRESOURCES, state, data)
    }

    /// Like [`upload_texture`](Self::upload_texture), for one subresource.
    #[track_caller]
    pub fn upload_subresource(
        &self,
        texture: &Resource,
        subresource: u32,
        state: ResourceStates,
        data: &[u8],
    ) -> Result<()> {
        self.upload_texels(&Texels::packed_from(texture, subresource, data.len())?, state, data)
    }

    /// Writes `data` at `offset` in `buffer`, whatever its heap.
    #[track_caller]
    pub fn upload_buffer(&self, buffer: &Resource, offset: u64, data: &[u8]) -> Result<()> {
        let mut uploader =
            Uploader::with_batch_size(self, StagingBatch::size_for(data.len() as u64, 1));
        uploader.upload_buffer(buffer, offset, data)?;
        uploader.finish()
    }

    /// Every subresource of `texture`, laid out as [`upload_texture`](Self::upload_texture) takes
    /// them. It is in `state` before and after.
    #[track_caller]
    pub fn read_texture(&self, texture: &Resource, state: ResourceStates) -> Result<Vec<u8>> {
        self.read_subresource(texture, ALL_SUBRESOURCES, state)
    }

    /// Like [`read_texture`](Self::read_texture), for one subresource.
    #[track_caller]
    pub fn read_subresource(
        &self,
        texture: &Resource,
        subresource: u32,
        state: ResourceStates,
    ) -> Result<Vec<u8>> {
        let texels = Texels::packed(texture, subresource, CopySide::Source)?;
        let mut data = zeroed(texels.size())?;
        Reader::read_texels(self, &texels, state, &mut data)?;
        Ok(data)
    }

    /// `size` bytes at `offset` in `buffer`, whatever its heap.
    #[track_caller]
    pub fn read_buffer(&self, buffer: &Resource, offset: u64, size: u64) -> Result<Vec<u8>> {
        self.device().shared().check_owns(buffer.0.device_id, "resource")?;
        buffer.buffer_range(offset, size)?;
        let mut data = zeroed(size)?;
        if buffer.is_in_heap_type(HeapType::Readback) {
            // It can never be in COPY_SOURCE.
            self.wait_idle()?;
            buffer.read(offset, &mut data)?;
        } else {
            Reader::read_bytes(self, buffer, offset, &mut data)?;
        }
        Ok(data)
    }

    #[track_caller]
    pub(super) fn upload_texels(
        &self,
        texels: &Texels<'_>,
        state: ResourceStates,
        data: &[u8],
    ) -> Result<()> {
        let mut uploader = Uploader::with_batch_size(self, texels.batch_size());
        uploader.upload(texels, state, data)?;
        uploader.finish()
    }
}

impl Resource {
    pub(super) fn is_in_heap_type(&self, heap_type: HeapType) -> bool {
        self.get_heap_properties().is_some_and(|(heap, _)| heap.heap_type == heap_type)
    }
}

/// A reserved resource can be far larger than the machine's memory, so this must not abort.
fn zeroed(size: u64) -> Result<Vec<u8>> {
    let bytes = usize::try_from(size).ok().and_then(|size| bytemuck::try_zeroed_vec(size).ok());
    Ok(bytes.ok_or(douze_vk::Error::OutOfHostMemory { call: "a readback" })?)
}
