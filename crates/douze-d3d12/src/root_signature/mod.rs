//! Root signatures: serialised, deserialised and created.

mod blob;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod structs;
#[cfg(test)]
mod tests;

use douze::{RootDescriptor, RootParameterKind, RootSignatureDesc};

pub use self::blob::{BlobError, embedded_in, read as read_blob, read_part, write as write_blob};
use self::structs::Expanded;
use crate::com::{Blob, Body, Interface, Object, Out, present, put, required_mut};
use crate::convert::{Convert, check_node, unknown};
use crate::device::Device;
use crate::error::{AbiError, Result};
use crate::sys::*;

pub type RootSignature = Object<douze::RootSignature>;
pub type Deserializer = Object<Expanded>;
pub type VersionedDeserializer = Object<EveryVersion>;

impl Body for douze::RootSignature {}

impl Body for Expanded {
    const ANSWERS_AS_UNKNOWN: bool = false;
}

impl Body for EveryVersion {
    const ANSWERS_AS_UNKNOWN: bool = false;
}

#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    V1_0 = D3D_ROOT_SIGNATURE_VERSION_1_0,
    V1_1 = D3D_ROOT_SIGNATURE_VERSION_1_1,
    V1_2 = D3D_ROOT_SIGNATURE_VERSION_1_2,
}

impl Convert<Version> for u32 {
    fn convert(&self) -> Result<Version> {
        let found = Version::ALL.into_iter().find(|&version| version as u32 == *self);
        found.map_or_else(|| unknown("D3D_ROOT_SIGNATURE_VERSION", *self), Ok)
    }
}

impl Version {
    const ALL: [Self; 3] = [Self::V1_0, Self::V1_1, Self::V1_2];

    /// Adds the flags that this version implies.
    fn complete(self, desc: RootSignatureDesc) -> RootSignatureDesc {
        if self == Self::V1_0 { desc.into_version_1_0() } else { desc }
    }
}

fn kind_number(kind: &RootParameterKind) -> u32 {
    match kind {
        RootParameterKind::Table(_) => D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
        RootParameterKind::Constants(_) => D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
        RootParameterKind::Cbv(_) => D3D12_ROOT_PARAMETER_TYPE_CBV,
        RootParameterKind::Srv(_) => D3D12_ROOT_PARAMETER_TYPE_SRV,
        RootParameterKind::Uav(_) => D3D12_ROOT_PARAMETER_TYPE_UAV,
    }
}

fn descriptor_kind(number: u32, descriptor: RootDescriptor) -> Result<RootParameterKind> {
    match number {
        D3D12_ROOT_PARAMETER_TYPE_CBV => Ok(RootParameterKind::Cbv(descriptor)),
        D3D12_ROOT_PARAMETER_TYPE_SRV => Ok(RootParameterKind::Srv(descriptor)),
        D3D12_ROOT_PARAMETER_TYPE_UAV => Ok(RootParameterKind::Uav(descriptor)),
        other => unknown("D3D12_ROOT_PARAMETER_TYPE", other),
    }
}

/// Fills `blob` with the description that `convert` gives, or else leaves it alone and fills
/// `errors` with the reason.
pub fn serialize<'a>(
    convert: impl FnOnce() -> Result<(RootSignatureDesc, Version)>,
    blob: Option<&'a mut Interface>,
    mut errors: Option<&'a mut Interface>,
) -> Result<()> {
    put(errors.as_deref_mut(), Interface::NULL);
    let result = present("ppBlob", blob).and_then(|blob| {
        let (desc, version) = convert()?;
        desc.check()?;
        *blob = Blob::holding(&blob::write(&desc, version));
        Ok(())
    });
    if let (Err(failure), Some(errors)) = (&result, errors) {
        *errors = Blob::holding(format!("{}\0", failure.message()).as_bytes());
    }
    result
}

pub struct EveryVersion {
    /// In the order of [`Version::ALL`].
    expanded: [Expanded; 3],
    original: Version,
}

impl Deserializer {
    pub fn open(bytes: &[u8], out: Out<'_>) -> Result<HRESULT> {
        out.create_in(None, Expanded::new(&blob::read(bytes)?.0, Version::V1_0))
    }

    pub fn get_root_signature_desc(&self) -> *const D3D12_ROOT_SIGNATURE_DESC {
        (&raw const self.body.desc.Anonymous).cast()
    }
}

impl VersionedDeserializer {
    pub fn open(bytes: &[u8], out: Out<'_>) -> Result<HRESULT> {
        Self::of(blob::read(bytes)?, out)
    }

    pub fn of((desc, original): (RootSignatureDesc, Version), out: Out<'_>) -> Result<HRESULT> {
        let expanded = Version::ALL.map(|version| Expanded::new(&desc, version));
        out.create_in(None, EveryVersion { expanded, original })
    }

    pub unsafe fn get_root_signature_desc_at_version(
        &self,
        version: u32,
        desc: *const *mut D3D12_VERSIONED_ROOT_SIGNATURE_DESC,
    ) -> Result<()> {
        // SAFETY: the caller's contract; only the description is constant.
        let desc: &mut *const D3D12_VERSIONED_ROOT_SIGNATURE_DESC =
            unsafe { required_mut("ppDesc", desc.cast_mut().cast()) }?;
        *desc = std::ptr::null();
        *desc = self.at(version.convert()?);
        Ok(())
    }

    pub fn get_unconverted_root_signature_desc(
        &self,
    ) -> *const D3D12_VERSIONED_ROOT_SIGNATURE_DESC {
        self.at(self.body.original)
    }

    fn at(&self, version: Version) -> &D3D12_VERSIONED_ROOT_SIGNATURE_DESC {
        &self.body.expanded[version as usize - Version::V1_0 as usize].desc
    }
}

impl RootSignature {
    /// The newest version, which loses nothing.
    fn serialized(&self) -> Vec<u8> {
        blob::write(self.body.desc(), Version::V1_2)
    }

    pub fn get_serialized_size(&self) -> usize {
        self.serialized().len()
    }

    pub fn get_serialized_data(&self, data: &mut [u8]) -> Result<()> {
        let blob = self.serialized();
        let too_small =
            AbiError::WrongSize { name: "Size", size: data.len(), expected: blob.len() };
        data.get_mut(..blob.len()).ok_or(too_small)?.copy_from_slice(&blob);
        Ok(())
    }
}

impl Device {
    pub fn create_root_signature(&self, node: u32, bytes: &[u8], out: Out<'_>) -> Result<HRESULT> {
        check_node(node)?;
        out.create(self, self.douze().create_root_signature(&blob::read(bytes)?.0)?)
    }

    pub unsafe fn create_root_signature_from_subobject_in_library(
        &self,
        node: u32,
        library: &[u8],
        name: *const u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_node(node)?;
        // SAFETY: the caller's contract.
        let part = unsafe { crate::raytracing::root_signature_in_library(library, name) }?;
        out.create(self, self.douze().create_root_signature(&read_part(&part)?.0)?)
    }
}
