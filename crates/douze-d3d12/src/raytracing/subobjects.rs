//! The subobjects of a `D3D12_STATE_OBJECT_DESC`.

use douze::{
    ExportDesc, HitGroupDesc, RaytracingPipelineConfig, RaytracingShaderConfig, ShaderLibrary,
    StateObjectDesc, Subobject,
};

use super::StateObject;
use crate::com::{required, required_slice, wide_text};
use crate::convert::{Convert, check_node, unknown};
use crate::device::Device;
use crate::error::{AbiError, Result, refuse_if};
use crate::pipeline::read_library;
use crate::root_signature::{RootSignature, read_part};
use crate::sys::*;

/// Calls `call` with the description as douze takes it.
///
/// # Safety
///
/// Every pointer in `desc` keeps to the caller's contract.
pub(super) unsafe fn with_desc<T>(
    device: &Device,
    desc: &D3D12_STATE_OBJECT_DESC,
    call: impl FnOnce(&StateObjectDesc<'_>) -> douze::Result<T>,
) -> Result<T> {
    refuse_if(desc.Type == D3D12_STATE_OBJECT_TYPE_EXECUTABLE, "work graphs and generic programs")?;
    let mut converted = StateObjectDesc::new(desc.Type.convert()?);
    // SAFETY: the caller's contract.
    let all =
        unsafe { required_slice("pSubobjects", desc.pSubobjects, desc.NumSubobjects as usize) }?;
    // SAFETY: likewise.
    let libraries =
        all.iter().map(|it| unsafe { library_of(device, it) }).collect::<Result<Vec<_>>>()?;
    for (subobject, library) in all.iter().zip(&libraries) {
        // SAFETY: likewise.
        converted.subobjects.push(unsafe { convert(subobject, library.as_ref(), all) }?);
    }
    Ok(call(&converted)?)
}

/// The root signature that a library declares as `name`, as the RTS0 part of a container.
///
/// # Safety
///
/// Both keep to the caller's contract.
pub unsafe fn root_signature_in_library(library: &[u8], name: *const u32) -> Result<Vec<u8>> {
    // SAFETY: the caller's contract.
    let (library, name) =
        unsafe { (read_library(library)?, wide_text("RootSignatureSubobjectName", name)?) };
    let found = library.root_signatures().find(|(other, _)| *other == name).map(|it| it.1.to_vec());
    let user = "`RootSignatureSubobjectName`".into();
    Ok(found.ok_or(douze::StateObjectError::UnknownExport { name, user })?)
}

/// # Safety
///
/// The subobject's type is the one whose description is a `T`.
unsafe fn desc_of<T>(subobject: &D3D12_STATE_SUBOBJECT) -> Result<&T> {
    // SAFETY: the caller's contract.
    unsafe { required("D3D12_STATE_SUBOBJECT::pDesc", subobject.pDesc.cast()) }
}

unsafe fn library_of(
    device: &Device,
    subobject: &D3D12_STATE_SUBOBJECT,
) -> Result<Option<ShaderLibrary>> {
    if subobject.Type != D3D12_STATE_SUBOBJECT_TYPE_DXIL_LIBRARY {
        return Ok(None);
    }
    // SAFETY: the contract of `with_desc`, by which the code is also a compiler's output.
    let mut library = unsafe {
        let code = desc_of::<D3D12_DXIL_LIBRARY_DESC>(subobject)?.DXILLibrary;
        read_library(required_slice(
            "pShaderBytecode",
            code.pShaderBytecode.cast(),
            code.BytecodeLength,
        )?)?
    };
    library.create_root_signatures(|_, part| -> Result<_> {
        Ok(device.douze().create_root_signature(&read_part(part)?.0)?)
    })?;
    Ok(Some(library))
}

unsafe fn convert<'a>(
    subobject: &'a D3D12_STATE_SUBOBJECT,
    library: Option<&'a ShaderLibrary>,
    all: &[D3D12_STATE_SUBOBJECT],
) -> Result<Subobject<'a>> {
    // A subobject that says nothing keeps its place, since associations go by that.
    const NOTHING: Subobject<'_> = Subobject::Config(douze::StateObjectFlags::NONE);
    // SAFETY: the contract of `with_desc`, and each arm reads the description of its type.
    Ok(unsafe {
        match (subobject.Type, library) {
            (_, Some(library)) => {
                let desc = desc_of::<D3D12_DXIL_LIBRARY_DESC>(subobject)?;
                Subobject::Library(library, exports(desc.pExports, desc.NumExports)?)
            }
            (D3D12_STATE_SUBOBJECT_TYPE_STATE_OBJECT_CONFIG, _) => {
                Subobject::Config(desc_of::<D3D12_STATE_OBJECT_CONFIG>(subobject)?.Flags.convert()?)
            }
            (D3D12_STATE_SUBOBJECT_TYPE_GLOBAL_ROOT_SIGNATURE, _) => {
                let signature =
                    &desc_of::<D3D12_GLOBAL_ROOT_SIGNATURE>(subobject)?.pGlobalRootSignature;
                let signature = signature.optional::<RootSignature>("pGlobalRootSignature")?;
                signature.map_or(NOTHING, |it| Subobject::GlobalRootSignature(&it.body))
            }
            (D3D12_STATE_SUBOBJECT_TYPE_LOCAL_ROOT_SIGNATURE, _) => {
                let signature =
                    &desc_of::<D3D12_LOCAL_ROOT_SIGNATURE>(subobject)?.pLocalRootSignature;
                let signature = signature.optional::<RootSignature>("pLocalRootSignature")?;
                signature.map_or(NOTHING, |it| Subobject::LocalRootSignature(&it.body))
            }
            (D3D12_STATE_SUBOBJECT_TYPE_NODE_MASK, _) => {
                check_node(desc_of::<D3D12_NODE_MASK>(subobject)?.NodeMask)?;
                NOTHING
            }
            (D3D12_STATE_SUBOBJECT_TYPE_EXISTING_COLLECTION, _) => {
                let desc = desc_of::<D3D12_EXISTING_COLLECTION_DESC>(subobject)?;
                let collection =
                    desc.pExistingCollection.required::<StateObject>("pExistingCollection")?;
                Subobject::Collection(
                    &collection.body.douze,
                    exports(desc.pExports, desc.NumExports)?,
                )
            }
            (D3D12_STATE_SUBOBJECT_TYPE_SUBOBJECT_TO_EXPORTS_ASSOCIATION, _) => {
                let desc = desc_of::<D3D12_SUBOBJECT_TO_EXPORTS_ASSOCIATION>(subobject)?;
                Subobject::Association(
                    index_of(desc.pSubobjectToAssociate, all)?,
                    names(desc.pExports, desc.NumExports)?,
                )
            }
            (D3D12_STATE_SUBOBJECT_TYPE_DXIL_SUBOBJECT_TO_EXPORTS_ASSOCIATION, _) => {
                let desc = desc_of::<D3D12_DXIL_SUBOBJECT_TO_EXPORTS_ASSOCIATION>(subobject)?;
                let name = wide_text("SubobjectToAssociate", desc.SubobjectToAssociate)?;
                Subobject::LibraryAssociation(name, names(desc.pExports, desc.NumExports)?)
            }
            (D3D12_STATE_SUBOBJECT_TYPE_RAYTRACING_SHADER_CONFIG, _) => {
                let desc = desc_of::<D3D12_RAYTRACING_SHADER_CONFIG>(subobject)?;
                Subobject::ShaderConfig(RaytracingShaderConfig {
                    max_payload_size: desc.MaxPayloadSizeInBytes,
                    max_attribute_size: desc.MaxAttributeSizeInBytes,
                })
            }
            (D3D12_STATE_SUBOBJECT_TYPE_RAYTRACING_PIPELINE_CONFIG, _) => {
                let max_recursion_depth =
                    desc_of::<D3D12_RAYTRACING_PIPELINE_CONFIG>(subobject)?.MaxTraceRecursionDepth;
                Subobject::PipelineConfig(RaytracingPipelineConfig {
                    max_recursion_depth,
                    ..Default::default()
                })
            }
            (D3D12_STATE_SUBOBJECT_TYPE_RAYTRACING_PIPELINE_CONFIG1, _) => {
                let desc = desc_of::<D3D12_RAYTRACING_PIPELINE_CONFIG1>(subobject)?;
                Subobject::PipelineConfig(RaytracingPipelineConfig {
                    max_recursion_depth: desc.MaxTraceRecursionDepth,
                    flags: desc.Flags.convert()?,
                })
            }
            (D3D12_STATE_SUBOBJECT_TYPE_HIT_GROUP, _) => {
                let desc = desc_of::<D3D12_HIT_GROUP_DESC>(subobject)?;
                Subobject::HitGroup(HitGroupDesc {
                    name: wide_text("HitGroupExport", desc.HitGroupExport)?,
                    group_type: desc.Type.convert()?,
                    closest_hit: optional_name(desc.ClosestHitShaderImport),
                    any_hit: optional_name(desc.AnyHitShaderImport),
                    intersection: optional_name(desc.IntersectionShaderImport),
                })
            }
            (other, _) => return unknown("D3D12_STATE_SUBOBJECT_TYPE", other),
        }
    })
}

/// Which of `all` an association names. Programs also pass a copy, which has the same description.
unsafe fn index_of(
    pointer: *const D3D12_STATE_SUBOBJECT,
    all: &[D3D12_STATE_SUBOBJECT],
) -> Result<usize> {
    if all.as_ptr_range().contains(&pointer) {
        return Ok((pointer.addr() - all.as_ptr().addr()) / size_of::<D3D12_STATE_SUBOBJECT>());
    }
    // SAFETY: the contract of `with_desc`.
    let copy = unsafe { required("pSubobjectToAssociate", pointer) }?;
    let reason = "`pSubobjectToAssociate` is not among `pSubobjects`; point it into that array";
    Ok(all
        .iter()
        .position(|it| (it.Type, it.pDesc) == (copy.Type, copy.pDesc))
        .ok_or(AbiError::Invalid { reason })?)
}

/// Null and the empty string both mean no name.
unsafe fn optional_name(pointer: *const u32) -> Option<String> {
    // SAFETY: the contract of `with_desc`.
    unsafe { wide_text("", pointer) }.ok().filter(|name| !name.is_empty())
}

unsafe fn names(pointer: *const *const u32, count: u32) -> Result<Vec<String>> {
    // SAFETY: the contract of `with_desc`.
    unsafe {
        required_slice("pExports", pointer, count as usize)?
            .iter()
            .map(|&it| wide_text("pExports[i]", it))
            .collect()
    }
}

unsafe fn exports(pointer: *const D3D12_EXPORT_DESC, count: u32) -> Result<Vec<ExportDesc>> {
    // SAFETY: the contract of `with_desc`.
    unsafe {
        let convert = |it: &D3D12_EXPORT_DESC| {
            Ok(ExportDesc {
                name: wide_text("Name", it.Name)?,
                renames: optional_name(it.ExportToRename),
            })
        };
        required_slice("pExports", pointer, count as usize)?.iter().map(convert).collect()
    }
}
