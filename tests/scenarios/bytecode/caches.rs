//! Translations are made once, and saved with a pipeline cache.

use std::hash::Hasher;

use douze::*;
use douze_dxil::{Container, PartName};
use douze_tests::{Gpu, Result, assert_error, scenarios};

use super::{pipeline_of, run};

scenarios![
    a_cached_living_or_recent_translation_is_not_made_again,
    translations_of_another_version_are_ignored,
    a_cache_of_the_first_format_loads,
];

fn load(gpu: &Gpu, saved: &[u8]) -> douze::Result<PipelineCache> {
    // SAFETY: the driver's data and each translation are as they were saved.
    unsafe { gpu.device.load_pipeline_cache(saved) }
}

/// A cache that holds the translation of `one` under the checksum of `two`, so that a pipeline of
/// `two` shows where its translation came from.
fn swapped_cache(gpu: &Gpu, change: impl Fn(PartName, &mut [u8])) -> Result<PipelineCache> {
    let cache = gpu.device.create_pipeline_cache()?;
    pipeline_of(gpu, bytecode!("one.dxil"), Some(&cache))?;
    let saved = cache.serialize()?;
    let mut parts = Vec::new();
    for &(name, part) in Container::read(&saved)?.parts() {
        let mut part = part.to_vec();
        if name == *b"SPRV" {
            part[..16].copy_from_slice(&Container::read(bytes!("two.dxil"))?.checksum());
        }
        change(name, &mut part);
        parts.push((name, part));
    }
    let parts = Vec::from_iter(parts.iter().map(|(name, part)| (*name, part.as_slice())));
    Ok(load(gpu, &Container::write(&parts))?)
}

fn constant_of(gpu: &Gpu, shader: &Shader, cache: Option<&PipelineCache>) -> Result<u32> {
    Ok(run(gpu, &pipeline_of(gpu, shader, cache)?, 0, 1)?[0][0])
}

fn a_cached_living_or_recent_translation_is_not_made_again(gpu: &Gpu) -> Result<()> {
    let (cache, first) = (swapped_cache(gpu, |_, _| {})?, bytecode!("two.dxil").clone());
    assert_eq!(constant_of(gpu, &first, Some(&cache))?, 1);
    assert_eq!(constant_of(gpu, bytecode!("two.dxil"), None)?, 1);
    drop(first);
    assert_eq!(constant_of(gpu, bytecode!("two.dxil"), None)?, 1);
    // Only the latest few outlive their pipelines.
    (0..64).try_for_each(|_| pipeline_of(gpu, bytecode!("one.dxil"), None).map(drop))?;
    assert_eq!(constant_of(gpu, bytecode!("two.dxil"), None)?, 2);
    Ok(())
}

fn translations_of_another_version_are_ignored(gpu: &Gpu) -> Result<()> {
    let cache = swapped_cache(gpu, |name, part| part[4] += u8::from(name == *b"VERS"))?;
    assert_eq!(constant_of(gpu, bytecode!("two.dxil"), Some(&cache))?, 2);
    Ok(())
}

/// That format is the driver's data, and then its hash.
fn a_cache_of_the_first_format_loads(gpu: &Gpu) -> Result<()> {
    let hash = |data: &[u8]| {
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(data);
        hasher.finish()
    };
    // If an update of the crate changes this, the reader needs a copy of the old function.
    assert_eq!(hash(&Vec::from_iter(0..100)), 18_106_461_963_655_112_935);

    let cache = gpu.device.create_pipeline_cache()?;
    pipeline_of(gpu, bytecode!("one.dxil"), Some(&cache))?;
    let mut saved = Container::read(&cache.serialize()?)?.part(*b"VKPC").unwrap().to_vec();
    saved.extend(hash(&saved).to_le_bytes());
    assert_eq!(constant_of(gpu, bytecode!("one.dxil"), Some(&load(gpu, &saved)?))?, 1);
    saved[8] ^= 1;
    assert_error!(load(gpu, &saved), Error::PipelineCache(PipelineCacheError::Damaged { .. }));
    Ok(())
}
