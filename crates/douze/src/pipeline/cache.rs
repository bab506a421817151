//! Compiled pipelines that outlive a run of the program.

use std::sync::Arc;

use ash::vk;

use douze_dxil::{Checksum, Translation};
use douze_vk::Owned;
use parking_lot::RwLock;

use super::cache_file::{self, SavedTranslations};
use crate::{Device, PipelineCacheError, Result};

/// The driver's code for every pipeline that was created with it, and the SPIR-V of their DXIL and
/// DXBC shaders. Clones are the same cache.
#[doc(alias = "ID3D12PipelineLibrary")]
#[derive(Clone)]
pub struct PipelineCache(Arc<Cache>);

struct Cache {
    raw: Owned<vk::PipelineCache>,
    translations: RwLock<SavedTranslations>,
}

/// Vulkan's header: its length and version, the vendor, the device and the driver's own UUID.
const HEADER_BYTES: usize = size_of::<vk::PipelineCacheHeaderVersionOne>();

impl Device {
    /// Creates an empty cache.
    #[doc(alias = "CreatePipelineLibrary")]
    pub fn create_pipeline_cache(&self) -> Result<PipelineCache> {
        // SAFETY: there is no data.
        unsafe { self.pipeline_cache_from(&[], SavedTranslations::new()) }
    }

    /// Creates a cache from what [`PipelineCache::serialize`] gave. Bytes that are damaged by
    /// accident, or that come from another driver, are refused.
    ///
    /// # Safety
    ///
    /// Nobody has forged the bytes: the driver runs the code in them.
    pub unsafe fn load_pipeline_cache(&self, saved: &[u8]) -> Result<PipelineCache> {
        let (data, translations) = cache_file::read(saved)?;
        if data.get(..HEADER_BYTES)
            != self.create_pipeline_cache()?.0.raw.data()?.get(..HEADER_BYTES)
        {
            return Err(PipelineCacheError::OtherDriver.into());
        }
        // SAFETY: this driver wrote the data, as the checks and the caller's contract show.
        unsafe { self.pipeline_cache_from(data, translations) }
    }

    unsafe fn pipeline_cache_from(
        &self,
        data: &[u8],
        translations: SavedTranslations,
    ) -> Result<PipelineCache> {
        // SAFETY: the data is empty, or came from `vkGetPipelineCacheData`.
        let raw = unsafe { self.shared().vk.create_pipeline_cache(data) }?;
        Ok(PipelineCache(Arc::new(Cache { raw, translations: translations.into() })))
    }
}

impl PipelineCache {
    /// The cache as bytes, for [`Device::load_pipeline_cache`].
    #[doc(alias = "Serialize", alias = "GetCachedBlob")]
    pub fn serialize(&self) -> Result<Vec<u8>> {
        Ok(cache_file::write(&self.0.raw.data()?, &self.0.translations.read()))
    }

    pub(super) fn translation(&self, checksum: &Checksum) -> Option<Translation> {
        Translation::load(self.0.translations.read().get(checksum)?)
    }

    pub(super) fn keep_translation(&self, checksum: Checksum, translation: &Translation) {
        self.0.translations.write().entry(checksum).or_insert_with(|| translation.save());
    }

    pub(super) fn raw(cache: Option<&Self>) -> vk::PipelineCache {
        cache.map_or(vk::PipelineCache::null(), |cache| cache.0.raw.raw())
    }

    pub(super) fn device_id(&self) -> usize {
        Arc::as_ptr(self.0.raw.device()).addr()
    }
}

impl PartialEq for PipelineCache {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for PipelineCache {}

impl std::hash::Hash for PipelineCache {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Debug for PipelineCache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PipelineCache").finish_non_exhaustive()
    }
}
