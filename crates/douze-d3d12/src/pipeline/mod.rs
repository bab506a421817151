//! `ID3D12PipelineState`.

mod fingerprint;
mod library;
mod recipe;
mod shader;
mod stream;

use std::sync::Arc;

use douze::PipelineCache;

use self::fingerprint::{Fingerprint, MARK};
use self::library::Loaded;
pub use self::library::PipelineLibrary;
use self::recipe::Recipe;
pub use self::shader::{enable_experimental_features, experimental_features, read_library};
use crate::com::{Blob, Body, Interface, Object, Out};
use crate::convert::Convert;
use crate::device::Device;
use crate::error::{AbiError, Result};
use crate::sys::*;

pub type PipelineState = Object<State>;

pub struct State {
    douze: douze::PipelineState,
    /// A driver fills a cache only while it compiles, so saving a pipeline compiles it again.
    recipe: Recipe,
    /// Where the library that loaded it finds it again.
    loaded: Option<Arc<Loaded>>,
}

impl Body for State {
    const CAN_BE_FOUND: bool = true;

    fn retire(pipeline: &PipelineState) {
        pipeline.body.loaded.iter().for_each(|loaded| loaded.forget(pipeline));
    }

    fn rename(&self, name: &str) {
        self.douze.set_name(name);
    }
}

impl PipelineState {
    #[inline]
    pub fn douze(&self) -> &douze::PipelineState {
        &self.body.douze
    }

    pub fn get_root_signature(&self, out: Out<'_>) -> Result<HRESULT> {
        out.create(self.device(), self.douze().root_signature().clone())
    }

    /// The blob is the mark, the fingerprint and a pipeline cache.
    pub fn get_cached_blob(&self, blob: &mut Interface) -> Result<()> {
        *blob = Interface::NULL;
        let device = self.device().douze();
        let cache = device.create_pipeline_cache()?;
        self.body.recipe.compile(device, Some(&cache))?;
        *blob = Blob::holding(
            &[&MARK[..], &self.body.recipe.fingerprint().0, &cache.serialize()?].concat(),
        );
        Ok(())
    }
}

impl Device {
    /// Takes any of the three forms of description.
    pub fn create_pipeline_state(
        &self,
        desc: &impl Convert<Recipe>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let mut recipe = desc.convert()?.on_device(self.douze())?;
        let cache = recipe.cached.take().map(|blob| self.load_blob(&blob, &recipe)).transpose()?;
        let douze = recipe.compile(self.douze(), cache.as_ref())?;
        out.create(self, State { douze, recipe, loaded: None })
    }

    fn load_blob(&self, blob: &[u8], recipe: &Recipe) -> Result<PipelineCache> {
        let marked = blob.strip_prefix(&MARK).and_then(Fingerprint::split_off);
        let (saved_for, cache) = marked.unwrap_or((Fingerprint::ANY, blob));
        // SAFETY: the blob is one that `GetCachedBlob` gave, by the caller's contract.
        let cache = unsafe { self.douze().load_pipeline_cache(cache) }?;
        match saved_for.suits(recipe.fingerprint()) {
            true => Ok(cache),
            false => Err(AbiError::OtherPipeline.into()),
        }
    }
}
