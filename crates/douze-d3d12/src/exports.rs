//! The functions that the library exports. Each keeps to the caller's contract.

#![allow(non_snake_case)]

use douze::RootSignatureDesc;

use crate::adapter::Adapter;
use crate::com::{Interface, Out, export, present, required_slice};
use crate::convert::{Convert, unknown};
use crate::debug::{GLOBAL_SETTINGS, Switches};
use crate::device::{Device, DeviceFactory, SdkConfiguration};
use crate::dxcore::CoreFactory;
use crate::error::Result;
use crate::pipeline::enable_experimental_features;
use crate::root_signature::{Deserializer, Version, VersionedDeserializer, serialize};
use crate::sys::*;

type Iid<'a> = Option<&'a GUID>;
type Pointer<'a> = Option<&'a mut Interface>;

#[unsafe(no_mangle)]
extern "C" fn D3D12CreateDevice(
    adapter: Interface,
    level: u32,
    iid: Iid,
    device: Pointer,
) -> HRESULT {
    export("D3D12CreateDevice", || {
        Device::open(Adapter::behind(&adapter), None, level, Out::of(iid, device))
    })
}

#[unsafe(no_mangle)]
extern "C" fn DXCoreCreateAdapterFactory(iid: Iid, factory: Pointer) -> HRESULT {
    export("DXCoreCreateAdapterFactory", || CoreFactory::open(Out::of(iid, factory)))
}

#[unsafe(no_mangle)]
extern "C" fn D3D12GetDebugInterface(iid: Iid, debug: Pointer) -> HRESULT {
    export("D3D12GetDebugInterface", || Switches::open(&GLOBAL_SETTINGS, Out::of(iid, debug)))
}

#[unsafe(no_mangle)]
extern "C" fn D3D12GetInterface(class: Iid, iid: Iid, object: Pointer) -> HRESULT {
    export("D3D12GetInterface", || -> Result<HRESULT> {
        let out = Out::of(iid, object);
        match present("rclsid", class)? {
            class if *class == CLSID_D3D12Debug => Switches::open(&GLOBAL_SETTINGS, out),
            class if *class == CLSID_D3D12DeviceFactory => DeviceFactory::open(out),
            class if *class == CLSID_D3D12SDKConfiguration => SdkConfiguration::open(out),
            _ => Ok(E_NOINTERFACE),
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn D3D12EnableExperimentalFeatures(
    count: u32,
    features: *const GUID,
    _configurations: *mut c_void,
    _sizes: *mut u32,
) -> HRESULT {
    export("D3D12EnableExperimentalFeatures", || {
        // SAFETY: an array and its count, by the caller's contract.
        unsafe { required_slice("pIIDs", features, count as usize) }
            .map(enable_experimental_features)
    })
}

#[unsafe(no_mangle)]
extern "C" fn D3D12SerializeRootSignature(
    desc: Option<&D3D12_ROOT_SIGNATURE_DESC>,
    version: u32,
    blob: Pointer,
    errors: Pointer,
) -> HRESULT {
    let convert = || -> Result<(RootSignatureDesc, Version)> {
        match version {
            D3D_ROOT_SIGNATURE_VERSION_1_0 => {
                Ok((present("pRootSignature", desc)?.convert()?, Version::V1_0))
            }
            other => unknown("D3D_ROOT_SIGNATURE_VERSION", other),
        }
    };
    export("D3D12SerializeRootSignature", || serialize(convert, blob, errors))
}

#[unsafe(no_mangle)]
extern "C" fn D3D12SerializeVersionedRootSignature(
    desc: Option<&D3D12_VERSIONED_ROOT_SIGNATURE_DESC>,
    blob: Pointer,
    errors: Pointer,
) -> HRESULT {
    let convert = || present("pRootSignature", desc)?.convert();
    export("D3D12SerializeVersionedRootSignature", || serialize(convert, blob, errors))
}

macro_rules! deserializer {
    ($name:ident, $class:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            data: *const u8,
            size: usize,
            iid: Iid,
            out: Pointer,
        ) -> HRESULT {
            export(stringify!($name), || -> Result<HRESULT> {
                let out = Out::of(iid, out);
                // SAFETY: bytes and their count, by the caller's contract.
                $class::open(unsafe { required_slice("pSrcData", data, size) }?, out)
            })
        }
    };
}

deserializer!(D3D12CreateRootSignatureDeserializer, Deserializer);
deserializer!(D3D12CreateVersionedRootSignatureDeserializer, VersionedDeserializer);
