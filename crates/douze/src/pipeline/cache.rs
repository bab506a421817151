//! Compiled pipelines that outlive a run of the program.

use std::hash::Hasher;
use std::sync::Arc;

use ash::vk;
use douze_types::rule_errors;
use douze_vk::{Context, Owned};

use crate::{Device, Result};

rule_errors! {
    /// Why saved bytes cannot be loaded as a pipeline cache.
    pub enum PipelineCacheError {
        Damaged { bytes: usize } => "CACHE-1",
            "these {bytes} bytes fail their checksum, so they are not all that `serialize` gave; \
             start an empty cache";
        OtherDriver => "CACHE-2",
            "this cache was saved by another GPU or driver version; start an empty one";
    }
}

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
        if data.get(..HEADER_BYTES) != self.create_pipeline_cache()?.data()?.get(..HEADER_BYTES) {
            return Err(PipelineCacheError::OtherDriver.into());
        }
        // SAFETY: this driver wrote the data, as the checks and the caller's contract show.
        unsafe { self.pipeline_cache_from(data) }
    }

    unsafe fn pipeline_cache_from(&self, data: &[u8]) -> Result<PipelineCache> {
        let (device, info) =
            (&self.shared().vk, vk::PipelineCacheCreateInfo::default().initial_data(data));
        // SAFETY: the data is empty, or came from `vkGetPipelineCacheData`.
        let raw = unsafe { device.raw().create_pipeline_cache(&info, None) }
            .context("vkCreatePipelineCache")?;
        // SAFETY: the device has just made it.
        Ok(PipelineCache(Arc::new(unsafe { Owned::new(device, raw) })))
    }
}

impl PipelineCache {
    /// The cache as bytes, for [`Device::load_pipeline_cache`].
    #[doc(alias = "Serialize", alias = "GetCachedBlob")]
    pub fn serialize(&self) -> Result<Vec<u8>> {
        let mut data = self.data()?;
        data.extend(checksum(&data));
        Ok(data)
    }

    fn data(&self) -> Result<Vec<u8>> {
        // SAFETY: the cache is alive, and Vulkan synchronises access to it.
        let data = unsafe { self.0.device().raw().get_pipeline_cache_data(self.0.raw()) };
        Ok(data.context("vkGetPipelineCacheData")?)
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
