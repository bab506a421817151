//! `ID3D12PipelineLibrary`: a pipeline cache, and the names of what it holds.
//!
//! Saved, it is each name with its ending zero, one more zero, and then the cache.

use std::collections::BTreeSet;

use douze::PipelineCache;
use parking_lot::Mutex;

use super::{PipelineState, Recipe};
use crate::com::{Body, Object, Out, present, required_wide};
use crate::convert::Convert;
use crate::device::Device;
use crate::error::{AbiError, Result, ensure};
use crate::sys::*;

const END: [u8; 4] = [0; 4];

pub type PipelineLibrary = Object<Library>;

pub struct Library {
    cache: PipelineCache,
    names: Mutex<BTreeSet<Vec<u8>>>,
}

impl Body for Library {}

impl Device {
    pub fn create_pipeline_library(&self, saved: &[u8], out: Out<'_>) -> Result<HRESULT> {
        let names = saved.as_chunks().0.split_inclusive(|&unit| unit == END);
        let names =
            names.take_while(|name| name.len() > 1).map(|name| name.as_flattened().to_vec());
        let names: BTreeSet<_> = names.collect();
        let start = names.iter().map(Vec::len).sum::<usize>() + END.len();
        let cache = match saved {
            [] => self.douze().create_pipeline_cache(),
            // SAFETY: the bytes are what `Serialize` gave, by the caller's contract.
            _ => unsafe {
                self.douze().load_pipeline_cache(saved.get(start..).unwrap_or_default())
            },
        };
        out.create(self, Library { cache: cache?, names: names.into() })
    }
}

impl PipelineLibrary {
    pub unsafe fn store_pipeline(&self, name: *const u32, pipeline: &PipelineState) -> Result<()> {
        // SAFETY: a string, by the caller's contract.
        let name = unsafe { required_wide("pName", name) }?;
        present("pName", (name != END).then_some(()))?;
        pipeline.body.recipe.compile(self.device().douze(), Some(&self.body.cache))?;
        ensure(
            self.body.names.lock().insert(name),
            "the library has a pipeline of this name; choose another",
        )
    }

    /// A name that is not there is the usual miss of a cache, and logs nothing. The pipeline always
    /// follows `desc`; if that is not what was stored, it is only slower to create.
    pub unsafe fn load_pipeline(
        &self,
        name: *const u32,
        desc: &impl Convert<Recipe>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        // SAFETY: a string, by the caller's contract.
        if !self.body.names.lock().contains(&unsafe { required_wide("pName", name) }?) {
            return Ok(E_INVALIDARG);
        }
        self.device().pipeline(desc, Some(&self.body.cache), out)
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
        let names: Vec<u8> = self.body.names.lock().iter().flatten().copied().collect();
        Ok([names, END.into(), self.body.cache.serialize()?].concat())
    }
}
