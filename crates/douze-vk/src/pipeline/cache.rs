//! The driver's cache of compiled pipelines.

use std::sync::Arc;

use ash::vk;

use crate::{Context, Device, Owned, Result};

impl Device {
    /// Creates a pipeline cache.
    ///
    /// # Safety
    ///
    /// `data` is empty, or is what this driver gave as a cache's data.
    pub unsafe fn create_pipeline_cache(
        self: &Arc<Self>,
        data: &[u8],
    ) -> Result<Owned<vk::PipelineCache>> {
        let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
        // SAFETY: the caller's contract.
        unsafe { self.own("vkCreatePipelineCache", |raw| raw.create_pipeline_cache(&info, None)) }
    }
}

impl Owned<vk::PipelineCache> {
    /// All that the cache holds, in the driver's own format.
    pub fn data(&self) -> Result<Vec<u8>> {
        // SAFETY: the cache is alive, and Vulkan synchronises access to it.
        unsafe { self.device().raw().get_pipeline_cache_data(self.raw()) }
            .context("vkGetPipelineCacheData")
    }
}
