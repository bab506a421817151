//! Shaders.
//!
//! SPIR-V is read at once. DXIL and DXBC stay bytecode until a pipeline needs them, because that
//! pipeline's cache may already hold the translation.

use std::sync::{Arc, OnceLock};

use douze_dxil::{Bytecode, BytecodeError, Container, Translation, Trust};
use douze_shader::Module;
use douze_types::{ShaderFormat, ShaderStage};

use super::{PipelineCache, ShaderReflection};
use crate::{Device, Result};

/// A compiled shader, ready for any pipeline of any device. Clones are the same shader, and
/// equal only each other.
#[doc(alias = "D3D12_SHADER_BYTECODE")]
#[derive(Clone)]
pub struct Shader(Code);

#[derive(Clone)]
enum Code {
    Spirv(Arc<Module>),
    Bytecode(Arc<Translatable>),
}

struct Translatable {
    bytecode: Bytecode,
    translation: OnceLock<Result<Arc<Translation>, BytecodeError>>,
}

impl Shader {
    /// Reads DXIL, DXBC or SPIR-V, which it tells apart by their first bytes.
    ///
    /// DXIL and DXBC need the `dxil` feature, and must be signed, as compilers do by default. SPIR-V
    /// has one entry point, and its registers follow douze's convention:
    ///
    /// ```text
    /// -fvk-b-shift 0 all -fvk-t-shift 1000 all -fvk-u-shift 2000 all -fvk-s-shift 3000 all
    /// ```
    ///
    /// Any bytes may be passed. The promise below matters once the result is reflected, or a pipeline
    /// is made from it.
    ///
    /// # Safety
    ///
    /// DXIL and DXBC are a compiler's output: their checksum finds damage, but not forgery.
    ///
    /// SPIR-V is valid for Vulkan. If it dereferences buffer addresses of its own making, each
    /// is within a buffer that was alive when the list was queued.
    ///
    /// A shader traces rays only through null, or through a built top-level structure whose
    /// bottom-level ones are alive.
    ///
    /// As in D3D12, a shader filters only views whose format has `SHADER_SAMPLE` support, and compares
    /// only those with `SHADER_SAMPLE_COMPARISON`.
    pub unsafe fn new(code: &[u8]) -> Result<Self> {
        Self::read(code, Trust::Signed)
    }

    /// Like [`new`](Self::new), but also takes DXIL and DXBC that have no checksum.
    ///
    /// # Safety
    ///
    /// As for `new`, and the code is undamaged: nothing checks that, and damage can crash the
    /// translator.
    #[doc(alias = "D3D12ExperimentalShaderModels")]
    pub unsafe fn new_unsigned(code: &[u8]) -> Result<Self> {
        Self::read(code, Trust::Unsigned)
    }

    fn read(code: &[u8], trust: Trust) -> Result<Self> {
        if !Container::has_magic(code) {
            return Ok(Self::of_module(Module::parse(code)?));
        }
        if !cfg!(feature = "dxil") {
            return Err(BytecodeError::NoTranslator.into());
        }
        Ok(Self::of_bytecode(Bytecode::read(code, trust)?))
    }

    pub(super) fn of_module(module: Module) -> Self {
        Self(Code::Spirv(Arc::new(module)))
    }

    pub(super) fn of_bytecode(bytecode: Bytecode) -> Self {
        Self(Code::Bytecode(Arc::new(Translatable { bytecode, translation: OnceLock::new() })))
    }

    /// The stage that it was compiled for.
    pub fn stage(&self) -> ShaderStage {
        match &self.0 {
            Code::Spirv(module) => module.stage(),
            Code::Bytecode(code) => code.bytecode.stage(),
        }
    }

    /// The form that it came in.
    pub fn format(&self) -> ShaderFormat {
        match &self.0 {
            Code::Spirv(_) => ShaderFormat::Spirv,
            Code::Bytecode(code) => code.bytecode.format(),
        }
    }

    /// Its DXIL or DXBC container, which may also hold a root signature.
    pub fn container(&self) -> Option<&[u8]> {
        match &self.0 {
            Code::Spirv(_) => None,
            Code::Bytecode(code) => Some(code.bytecode.bytes()),
        }
    }

    /// Its inputs, outputs, bindings and thread-group size. DXIL and DXBC are translated for this,
    /// unless they already have been.
    #[doc(alias = "D3DReflect", alias = "ID3D12ShaderReflection")]
    pub fn reflect(&self) -> Result<ShaderReflection> {
        Ok(match &self.0 {
            Code::Spirv(module) => ShaderReflection::of(module, None),
            Code::Bytecode(code) => {
                let translation = code.translation(|| None)?;
                ShaderReflection::of(translation.module(), code.bytecode.group_size())
            }
        })
    }

    /// Its SPIR-V, for a pipeline of `device`.
    pub(super) fn module(
        &self,
        device: &Device,
        cache: Option<&PipelineCache>,
    ) -> Result<Arc<Module>> {
        let code = match &self.0 {
            Code::Spirv(module) => return Ok(module.clone()),
            Code::Bytecode(code) => code,
        };
        let (checksum, live) = (code.bytecode.checksum(), &device.shared().translations);
        let translation = code.translation(|| {
            let shared = live.lock().get(&checksum);
            shared.or_else(|| cache?.translation(&checksum).map(Arc::new))
        })?;
        live.lock().insert(checksum, translation);
        if let Some(cache) = cache {
            cache.keep_translation(checksum, translation);
        }
        Ok(translation.module().clone())
    }
}

impl Translatable {
    /// The one that it has, or else the one that `find` gives, or else a new one.
    fn translation(
        &self,
        find: impl FnOnce() -> Option<Arc<Translation>>,
    ) -> Result<&Arc<Translation>> {
        // SAFETY: whoever made the shader vouched for its code.
        let translate = || unsafe { self.bytecode.translate() }.map(Arc::new);
        let translation = self.translation.get_or_init(|| find().map_or_else(translate, Ok));
        Ok(translation.as_ref().map_err(Clone::clone)?)
    }
}

impl Code {
    fn address(&self) -> usize {
        match self {
            Self::Spirv(module) => Arc::as_ptr(module).addr(),
            Self::Bytecode(code) => Arc::as_ptr(code).addr(),
        }
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.0.address() == other.0.address()
    }
}

impl Eq for Shader {}

impl std::hash::Hash for Shader {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.address().hash(state);
    }
}

impl std::fmt::Debug for Shader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Shader").field(&self.stage()).field(&self.format()).finish()
    }
}
