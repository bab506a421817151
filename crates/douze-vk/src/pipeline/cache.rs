//! The driver's cache of compiled pipelines.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;
use parking_lot::RwLock;

use crate::{Context, Device, Owned, Result};

/// A cache cannot forget one pipeline, so it is replaced after this many.
const MAX_RECENT: u32 = 4096;

/// The cache for pipelines that the program gives none. Many pipelines share their shaders, and a
/// driver without a cache compiles those anew for each.
#[derive(Default)]
pub(crate) struct RecentPipelines {
    /// Null until the first pipeline.
    raw: RwLock<vk::PipelineCache>,
    /// How many more pipelines it takes.
    room: AtomicU32,
}

impl RecentPipelines {
    /// # Safety
    ///
    /// It is `device`'s, and is not used again.
    pub unsafe fn destroy(&mut self, device: &ash::Device) {
        let raw = *self.raw.get_mut();
        if raw != vk::PipelineCache::null() {
            // SAFETY: the caller's contract.
            unsafe { device.destroy_pipeline_cache(raw, None) };
        }
    }
}

impl Device {
    /// Calls `compile` with `cache`, or if that is null with the device's own.
    pub(crate) fn with_cache<T>(
        &self,
        cache: vk::PipelineCache,
        compile: impl FnOnce(vk::PipelineCache) -> T,
    ) -> T {
        let RecentPipelines { raw, room } = &self.recent_pipelines;
        if cache != vk::PipelineCache::null() {
            return compile(cache);
        }
        let take_one = |room: u32| Some(room.checked_sub(1).unwrap_or(MAX_RECENT));
        if room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take_one) == Ok(0) {
            // SAFETY: an empty cache has no preconditions. Without one, pipelines are only slower.
            let new = unsafe { self.raw().create_pipeline_cache(&Default::default(), None) };
            let old = std::mem::replace(&mut *raw.write(), new.unwrap_or_default());
            // SAFETY: the write lock waited for all who were using it, and a null handle is ignored.
            unsafe { self.raw().destroy_pipeline_cache(old, None) };
        }
        compile(*raw.read())
    }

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
