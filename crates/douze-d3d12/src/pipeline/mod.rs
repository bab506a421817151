//! `ID3D12PipelineState`.

mod library;
mod recipe;
mod stream;

use douze::PipelineCache;

pub use self::library::PipelineLibrary;
use self::recipe::Recipe;
use crate::com::{Blob, Body, Interface, Object, Out};
use crate::convert::Convert;
use crate::device::Device;
use crate::error::Result;
use crate::sys::*;

pub type PipelineState = Object<State>;

pub struct State {
    douze: douze::PipelineState,
    /// A driver fills a cache only while it compiles, so saving a pipeline compiles it again.
    recipe: Recipe,
}

impl Body for State {
    fn rename(&self, name: &str) {
        self.douze.set_name(name);
    }
}

impl PipelineState {
    #[inline]
    pub fn douze(&self) -> &douze::PipelineState {
        &self.body.douze
    }

    pub fn get_cached_blob(&self, blob: &mut Interface) -> Result<()> {
        *blob = Interface::NULL;
        let device = self.device().douze();
        let cache = device.create_pipeline_cache()?;
        self.body.recipe.compile(device, Some(&cache))?;
        *blob = Blob::holding(&cache.serialize()?);
        Ok(())
    }
}

impl Device {
    /// Takes any of the three forms of description. A library's cache replaces a cached blob.
    fn pipeline(
        &self,
        desc: &impl Convert<Recipe>,
        library: Option<&PipelineCache>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let mut recipe = desc.convert()?;
        // SAFETY: the blob is one that `GetCachedBlob` gave, by the caller's contract.
        let cache =
            recipe.cached.take().map(|blob| unsafe { self.douze().load_pipeline_cache(&blob) });
        let douze = recipe.compile(self.douze(), library.or(cache.transpose()?.as_ref()))?;
        out.create(self, State { douze, recipe })
    }

    pub fn create_pipeline_state(
        &self,
        desc: &impl Convert<Recipe>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        self.pipeline(desc, None, out)
    }
}
