//! Compiled pipelines that outlive a run of the program.

use std::hash::Hasher;
use std::sync::Arc;

use ash::vk;

use douze_vk::Owned;

use crate::{Device, PipelineCacheError, Result};

/// The driver's code for every pipeline that was created with it. Clones are the same cache.
#[doc(alias = "ID3D12PipelineLibrary")]
#[derive(Clone)]
pub struct PipelineCache(Arc<Owned<vk::PipelineCache>>);

/// Vulkan's header: its length and version, the vendor, the device and the driver's own UUID.
const HEADER_BYTES: usize = size_of::<vk::PipelineCacheHeaderVersionOne>();

/// Drivers trust what follows the header, and a file can be cut short.
fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(data);
    hasher.finish().to_le_bytes()
}

impl Device {
    /// Creates an empty cache.
    #[doc(alias = "CreatePipelineLibrary")]
    pub fn create_pipeline_cache(&self) -> Result<PipelineCache> {
        // SAFETY: there is no data.
        unsafe { self.pipeline_cache_from(&[]) }
    }

    /// Creates a cache from what [`PipelineCache::serialize`] gave. Bytes that are damaged by
    /// accident, or that come from another driver, are refused.
    ///
    /// # Safety
    ///
    /// Nobody has forged the bytes: the driver runs the code in them.
    pub unsafe fn load_pipeline_cache(&self, saved: &[u8]) -> Result<PipelineCache> {
        let data = match saved.split_last_chunk() {
            Some((data, &sum)) if checksum(data) == sum => data,
            _ => return Err(PipelineCacheError::Damaged { bytes: saved.len() }.into()),
        };
        if data.get(..HEADER_BYTES) != self.create_pipeline_cache()?.0.data()?.get(..HEADER_BYTES) {
            return Err(PipelineCacheError::OtherDriver.into());
        }
        // SAFETY: this driver wrote the data, as the checks and the caller's contract show.
        unsafe { self.pipeline_cache_from(data) }
    }

    unsafe fn pipeline_cache_from(&self, data: &[u8]) -> Result<PipelineCache> {
        // SAFETY: the data is empty, or came from `vkGetPipelineCacheData`.
        Ok(PipelineCache(Arc::new(unsafe { self.shared().vk.create_pipeline_cache(data) }?)))
    }
}

impl PipelineCache {
    /// The cache as bytes, for [`Device::load_pipeline_cache`].
    #[doc(alias = "Serialize", alias = "GetCachedBlob")]
    pub fn serialize(&self) -> Result<Vec<u8>> {
        let mut data = self.0.data()?;
        data.extend(checksum(&data));
        Ok(data)
    }

    pub(super) fn raw(cache: Option<&Self>) -> vk::PipelineCache {
        cache.map_or(vk::PipelineCache::null(), |cache| cache.0.raw())
    }

    pub(super) fn device_id(&self) -> usize {
        Arc::as_ptr(self.0.device()).addr()
    }
}

impl std::fmt::Debug for PipelineCache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PipelineCache").finish_non_exhaustive()
    }
}
