//! Buffer transfers that take and give the program's own types, in place of bytes.
//!
//! Offsets still count bytes.

use std::borrow::Borrow;

use bytemuck::{NoUninit, Pod};
use douze_types::{HeapFlags, HeapType, ResourceDesc, ResourceStates};

use super::Uploader;
use crate::{CommandQueue, Device, Resource, Result};

impl Device {
    /// Creates a committed UPLOAD buffer that holds `values`.
    ///
    /// ```
    /// let buffer = douze::Device::new()?.create_upload_buffer(&[1.0f32, 2.0, 3.0])?;
    /// buffer.write_value(4, &5.0f32)?;
    /// assert_eq!(buffer.read_value::<[f32; 3]>(0)?, [1.0, 5.0, 3.0]);
    /// # Ok::<(), douze::Error>(())
    /// ```
    #[track_caller]
    pub fn create_upload_buffer<T: NoUninit>(&self, values: &[T]) -> Result<Resource> {
        let (desc, state) =
            (ResourceDesc::buffer(size_of_val(values) as u64), ResourceStates::GENERIC_READ);
        let buffer = self.create_committed_resource(
            HeapType::Upload,
            HeapFlags::CREATE_NOT_ZEROED,
            &desc,
            state,
        )?;
        buffer.write_slice(0, values).map(|()| buffer)
    }
}

impl Resource {
    /// Copies `value` into a mappable buffer, `offset` bytes in.
    #[track_caller]
    pub fn write_value<T: NoUninit>(&self, offset: u64, value: &T) -> Result<()> {
        self.write(offset, bytemuck::bytes_of(value))
    }

    /// Copies `values` into a mappable buffer, `offset` bytes in.
    #[track_caller]
    pub fn write_slice<T: NoUninit>(&self, offset: u64, values: &[T]) -> Result<()> {
        self.write(offset, bytemuck::cast_slice(values))
    }

    /// The value that is `offset` bytes into a mappable buffer.
    #[track_caller]
    pub fn read_value<T: Pod>(&self, offset: u64) -> Result<T> {
        let mut value = T::zeroed();
        self.read(offset, bytemuck::bytes_of_mut(&mut value)).map(|()| value)
    }
}

impl CommandQueue {
    /// Like [`upload_buffer`](Self::upload_buffer), for values of any plain type.
    #[track_caller]
    pub fn upload_slice<T: NoUninit>(
        &self,
        buffer: &Resource,
        offset: u64,
        values: &[T],
    ) -> Result<()> {
        self.upload_buffer(buffer, offset, bytemuck::cast_slice(values))
    }

    /// Like [`read_buffer`](Self::read_buffer), for one value of any plain type.
    #[track_caller]
    pub fn read_value<T: Pod>(&self, buffer: &Resource, offset: u64) -> Result<T> {
        let bytes = self.read_buffer(buffer, offset, size_of::<T>() as u64)?;
        Ok(bytemuck::pod_read_unaligned(&bytes))
    }
}

impl<Q: Borrow<CommandQueue>> Uploader<Q> {
    /// Like [`upload_buffer`](Self::upload_buffer), for values of any plain type.
    #[track_caller]
    pub fn upload_slice<T: NoUninit>(
        &mut self,
        buffer: &Resource,
        offset: u64,
        values: &[T],
    ) -> Result<()> {
        self.upload_buffer(buffer, offset, bytemuck::cast_slice(values))
    }
}
