//! The committed shaders, in the format that the running scenario's profile asks for.

use std::cell::Cell;
use std::io::ErrorKind;
use std::panic::{self, AssertUnwindSafe};

use anyhow::Result;
use douze::{Error, PipelineError, Shader, ShaderLibrary};

use crate::{Lacks, Profile};

thread_local! {
    /// The ending of the files to use in place of Slang's.
    static ENDING: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// The compiled shader `tests/spirv/$name.spv`, or the same shader from another compiler.
#[macro_export]
macro_rules! shader {
    ($name:literal) => {
        &$crate::shader_for_profile(
            $name,
            include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/spirv/", $name, ".spv")),
        )
    };
}

#[doc(hidden)]
pub fn shader_for_profile(name: &str, from_slang: &[u8]) -> Shader {
    trusted_shader(&code_for_profile(name, from_slang))
}

/// Like [`shader!`], for a library of ray-tracing shaders.
#[macro_export]
macro_rules! library {
    ($name:literal) => {
        $crate::library_for_profile(
            $name,
            include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/spirv/", $name, ".spv")),
        )
    };
}

#[doc(hidden)]
pub fn library_for_profile(name: &str, from_slang: &[u8]) -> ShaderLibrary {
    // SAFETY: it is a compiler's output.
    unsafe { ShaderLibrary::new(&code_for_profile(name, from_slang)) }
        .expect("a committed library is well formed")
}

fn code_for_profile(name: &str, from_slang: &[u8]) -> Vec<u8> {
    let Some(ending) = ENDING.get() else { return from_slang.into() };
    let folder = std::fs::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/spirv"));
    match std::fs::read(folder.expect("the shaders are there").join(format!("{name}{ending}"))) {
        // This skips the scenario, without making a `Result` of every use of a shader.
        Err(error) if error.kind() == ErrorKind::NotFound => {
            panic::resume_unwind(Box::new(Lacks("a shader that is not compiled to this format")))
        }
        code => code.expect("a committed shader can be read"),
    }
}

/// A shader that `scripts/compile-shaders` wrote.
pub fn trusted_shader(code: &[u8]) -> Shader {
    if code.starts_with(b"DXBC") && !cfg!(feature = "dxil") {
        panic::resume_unwind(Box::new(Lacks("the `dxil` feature")))
    }
    // SAFETY: every caller passes a compiler's output.
    unsafe { Shader::new(code) }.expect("a committed shader is well formed")
}

/// Whether [`shader!`] gives shaders that record their semantics, which Slang's do not.
pub fn shaders_have_semantics() -> bool {
    ENDING.get().is_some()
}

/// Runs a scenario with the shaders of `profile`.
pub(crate) fn with_shaders_of(profile: Profile, run: impl FnOnce() -> Result<()>) -> Result<()> {
    ENDING.set(profile.shader_ending());
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    ENDING.set(None);
    let outcome = outcome.unwrap_or_else(|payload| match payload.downcast::<Lacks>() {
        Ok(lacks) => Err((*lacks).into()),
        Err(payload) => panic::resume_unwind(payload),
    });
    outcome.map_err(|error| match (profile, error.downcast_ref()) {
        (Profile::Dxbc, Some(Error::Pipeline(PipelineError::ShaderVersion { .. }))) => {
            Lacks("Vulkan 1.3").into()
        }
        // The other compilers compute indices too, but do not say so.
        (Profile::Dxil, Some(Error::Pipeline(PipelineError::ShaderCapability { capability })))
            if format!("{capability:?}").ends_with("ArrayDynamicIndexing") =>
        {
            Lacks("computed indices into arrays of descriptors").into()
        }
        _ => error,
    })
}
