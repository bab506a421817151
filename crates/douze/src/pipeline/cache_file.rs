//! The bytes of a saved pipeline cache.
//!
//! They are a signed DXBC container, whose checksum is fixed by Direct3D. Drivers trust their data,
//! and a file can be cut short.
//!
//! | Part | Holds |
//! |---|---|
//! | `VERS` | the version of this format, and that of the translations |
//! | `VKPC` | the driver's data |
//! | `SPRV`, any number | the checksum of some bytecode, and its translation |
//!
//! Version 1 is still read. It is the driver's data, and then eight bytes of `FxHasher`.

use std::collections::BTreeMap;
use std::hash::Hasher;

use douze_dxil::{Checksum, Container, PartName, Translation, words};

use crate::PipelineCacheError;

const VERSION: u32 = 2;
const VERSIONS: PartName = *b"VERS";
const DRIVER_DATA: PartName = *b"VKPC";
const TRANSLATION: PartName = *b"SPRV";
/// A container holds less than 4 GiB. Parts beyond this are left out, and are compiled again.
const MAX_BYTES: usize = 3 << 30;

/// What [`Translation::save`] gave, by the checksum of the bytecode.
pub(super) type SavedTranslations = BTreeMap<Checksum, Vec<u8>>;

pub(super) fn write(driver_data: &[u8], translations: &SavedTranslations) -> Vec<u8> {
    let versions = [VERSION, Translation::VERSION].map(u32::to_le_bytes);
    let translations: Vec<_> =
        translations.iter().map(|(checksum, saved)| [&checksum[..], saved].concat()).collect();
    let mut parts = vec![(VERSIONS, versions.as_flattened()), (DRIVER_DATA, driver_data)];
    parts.extend(translations.iter().map(|part| (TRANSLATION, part.as_slice())));
    let mut size = 0;
    parts.retain(|(_, part)| {
        let fits = part.len() <= MAX_BYTES - size;
        size += if fits { part.len() } else { 0 };
        fits
    });
    Container::write(&parts)
}

/// The driver's data, and those translations that this translator would make too.
pub(super) fn read(saved: &[u8]) -> Result<(&[u8], SavedTranslations), PipelineCacheError> {
    let damaged = || PipelineCacheError::Damaged { bytes: saved.len() };
    if !Container::has_magic(saved) {
        return Ok((read_version_1(saved).ok_or_else(damaged)?, SavedTranslations::new()));
    }
    let container = Container::read(saved).ok().filter(Container::is_signed).ok_or_else(damaged)?;
    let versions = container.part(VERSIONS).and_then(|part| words(part, 0).ok());
    let [version, translator] = versions.ok_or_else(damaged)?;
    if version != VERSION {
        return Err(PipelineCacheError::OtherDriver);
    }
    let parts = container.parts().iter();
    let usable = parts.filter(|part| part.0 == TRANSLATION && translator == Translation::VERSION);
    let translations = usable.filter_map(|(_, part)| part.split_first_chunk());
    let translations = translations.map(|(checksum, saved)| (*checksum, saved.to_vec()));
    Ok((container.part(DRIVER_DATA).unwrap_or_default(), translations.collect()))
}

fn read_version_1(saved: &[u8]) -> Option<&[u8]> {
    let (data, &checksum) = saved.split_last_chunk()?;
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(data);
    (hasher.finish().to_le_bytes() == checksum).then_some(data)
}
