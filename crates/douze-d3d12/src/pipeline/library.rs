//! `ID3D12PipelineLibrary`: a pipeline cache, and the names of what it holds.
//!
//! Saved, it is the mark, each name with its ending zero and its fingerprint, one more zero, and then
//! the cache. The first format has neither the mark nor the fingerprints.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::Vacant;
use std::ptr::NonNull;
use std::sync::Arc;

use douze::PipelineCache;
use parking_lot::Mutex;

use super::fingerprint::{Fingerprint, MARK};
use super::{PipelineState, Recipe, State};
use crate::com::{Body, Object, Out, present, required_wide};
use crate::convert::Convert;
use crate::device::Device;
use crate::error::{AbiError, Result};
use crate::sys::*;

const END: [u8; 4] = [0; 4];

pub type PipelineLibrary = Object<Library>;

pub struct Library {
    cache: PipelineCache,
    entries: Mutex<Entries>,
}

impl Body for Library {}

/// By name, with its ending zero.
type Entries = BTreeMap<Vec<u8>, Entry>;

#[derive(Clone)]
struct Entry {
    fingerprint: Fingerprint,
    loaded: Arc<Loaded>,
}

/// The pipeline that was last loaded under a name, while it is alive. It holds no reference.
#[derive(Default)]
pub(super) struct Loaded(Mutex<Option<NonNull<PipelineState>>>);

// SAFETY: any thread may use a pipeline, and the pointer is only followed under the lock.
unsafe impl Send for Loaded {}
// SAFETY: as above.
unsafe impl Sync for Loaded {}

impl Loaded {
    /// A new reference to the pipeline, if it has this fingerprint.
    fn find(&self, wanted: Fingerprint) -> Option<NonNull<PipelineState>> {
        self.0.lock().filter(|pipeline| {
            // SAFETY: a pipeline calls `forget`, which takes the lock, before it is freed.
            let pipeline = unsafe { pipeline.as_ref() };
            pipeline.body.recipe.fingerprint() == wanted && pipeline.revive()
        })
    }

    pub fn forget(&self, pipeline: &PipelineState) {
        self.0.lock().take_if(|loaded| *loaded == pipeline.into());
    }
}

/// The entries of a saved library, and its cache; `None` if it is cut short.
fn parse(saved: &[u8]) -> Option<(Entries, &[u8])> {
    let (is_marked, mut entries) = (saved.starts_with(&MARK), Entries::new());
    let mut rest = saved.strip_prefix(&MARK).unwrap_or(saved);
    loop {
        let length = rest.as_chunks().0.iter().position(|&unit| unit == END)?;
        let (name, after) = rest.split_at((length + 1) * END.len());
        if length == 0 {
            return Some((entries, after));
        }
        let fingerprint;
        (fingerprint, rest) =
            if is_marked { Fingerprint::split_off(after)? } else { (Fingerprint::ANY, after) };
        entries.insert(name.to_vec(), Entry { fingerprint, loaded: Arc::default() });
    }
}

impl Device {
    pub fn create_pipeline_library(&self, saved: &[u8], out: Out<'_>) -> Result<HRESULT> {
        // Bytes that do not parse leave no cache, which then counts as damaged.
        let (entries, cache) = parse(saved).unwrap_or_default();
        let cache = match saved {
            [] => self.douze().create_pipeline_cache(),
            // SAFETY: the bytes are what `Serialize` gave, by the caller's contract.
            _ => unsafe { self.douze().load_pipeline_cache(cache) },
        };
        out.create(self, Library { cache: cache?, entries: entries.into() })
    }
}

impl PipelineLibrary {
    pub unsafe fn store_pipeline(&self, name: *const u32, pipeline: &PipelineState) -> Result<()> {
        // SAFETY: a string, by the caller's contract.
        let name = unsafe { required_wide("pName", name) }?;
        present("pName", (name != END).then_some(()))?;
        let recipe = &pipeline.body.recipe;
        recipe.compile(self.device().douze(), Some(&self.body.cache))?;
        let mut entries = self.body.entries.lock();
        let Vacant(place) = entries.entry(name) else { return Err(AbiError::DuplicateName.into()) };
        place.insert(Entry { fingerprint: recipe.fingerprint(), loaded: Arc::default() });
        Ok(())
    }

    /// A name that is not there is the usual miss of a cache, and logs nothing. Loading a name again
    /// gives the same object, for as long as that is alive.
    pub unsafe fn load_pipeline(
        &self,
        name: *const u32,
        desc: &impl Convert<Recipe>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        // SAFETY: a string, by the caller's contract.
        let name = unsafe { required_wide("pName", name) }?;
        let Some(Entry { fingerprint, loaded }) = self.body.entries.lock().get(&name).cloned()
        else {
            return Ok(E_INVALIDARG);
        };
        let (device, recipe) = (self.device(), desc.convert()?.on_device(self.device().douze())?);
        let wanted = recipe.fingerprint();
        if !fingerprint.suits(wanted) {
            return Err(AbiError::OtherPipeline.into());
        }
        let pipeline = match loaded.find(wanted) {
            Some(pipeline) => pipeline,
            None => {
                let douze = recipe.compile(device.douze(), Some(&self.body.cache))?;
                let state = State { douze, recipe, loaded: Some(loaded.clone()) };
                *loaded.0.lock().insert(PipelineState::create(Some(device), state))
            }
        };
        // SAFETY: either arm gave a reference, which is held until the release below.
        let result = out.share(unsafe { pipeline.as_ref() });
        // SAFETY: that same reference.
        unsafe { PipelineState::release(pipeline) };
        result
    }

    pub fn get_serialized_size(&self) -> Result<usize> {
        Ok(self.saved()?.len())
    }

    pub fn serialize(&self, data: &mut [u8]) -> Result<()> {
        let saved = self.saved()?;
        let (size, expected) = (data.len(), saved.len());
        let data = data.get_mut(..expected).ok_or(AbiError::WrongSize {
            name: "DataSizeInBytes",
            size,
            expected,
        })?;
        data.copy_from_slice(&saved);
        Ok(())
    }

    fn saved(&self) -> Result<Vec<u8>> {
        let mut saved = MARK.to_vec();
        for (name, entry) in self.body.entries.lock().iter() {
            saved.extend(name.iter().chain(&entry.fingerprint.0));
        }
        Ok([saved, END.into(), self.body.cache.serialize()?].concat())
    }
}
