//! The shaders of a pipeline's description, and the root signature that they may carry.

use std::sync::atomic::{AtomicBool, Ordering};

use douze::{Device, RootSignature, Shader, ShaderLibrary};

use crate::error::{Result, ensure};
use crate::root_signature;
use crate::sys::*;

/// Whether the process has enabled experimental shader models.
static ALLOWS_UNSIGNED: AtomicBool = AtomicBool::new(false);

/// Each call replaces the last. D3D12's answer to a feature that it does not know is `E_NOINTERFACE`.
pub fn enable_experimental_features(features: &[GUID]) -> HRESULT {
    if features.iter().any(|feature| *feature != D3D12ExperimentalShaderModels) {
        return E_NOINTERFACE;
    }
    ALLOWS_UNSIGNED.store(!features.is_empty(), Ordering::Relaxed);
    S_OK
}

pub fn experimental_features() -> &'static [GUID] {
    if ALLOWS_UNSIGNED.load(Ordering::Relaxed) { &[D3D12ExperimentalShaderModels] } else { &[] }
}

/// # Safety
///
/// As for [`Shader::new_unsigned`].
pub(super) unsafe fn read(code: &[u8]) -> douze::Result<Shader> {
    let new = match ALLOWS_UNSIGNED.load(Ordering::Relaxed) {
        true => Shader::new_unsigned,
        false => Shader::new,
    };
    // SAFETY: the caller's contract.
    unsafe { new(code) }
}

/// # Safety
///
/// As for [`ShaderLibrary::new_unsigned`].
pub unsafe fn read_library(code: &[u8]) -> douze::Result<ShaderLibrary> {
    let allows_unsigned = ALLOWS_UNSIGNED.load(Ordering::Relaxed);
    let new = if allows_unsigned { ShaderLibrary::new_unsigned } else { ShaderLibrary::new };
    // SAFETY: the caller's contract.
    unsafe { new(code) }
}

/// The root signature in those of `shaders` that have one.
pub(super) fn embedded_root_signature<'a>(
    device: &Device,
    shaders: impl Iterator<Item = &'a Shader>,
) -> Result<Option<RootSignature>> {
    let embedded = shaders.filter_map(Shader::container).map(root_signature::embedded_in);
    let embedded = embedded.filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
    let agree = embedded.windows(2).all(|pair| pair[0] == pair[1]);
    ensure(
        agree,
        "the shaders have different root signatures; give them one, or set `pRootSignature`",
    )?;
    Ok(embedded.first().map(|desc| device.create_root_signature(desc)).transpose()?)
}
