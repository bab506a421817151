//! Shaders.

use std::sync::Arc;

use douze_shader::Module;
use douze_types::ShaderStage;

use crate::Result;

/// SPIR-V that was compiled from HLSL, ready for any pipeline of any device.
#[doc(alias = "D3D12_SHADER_BYTECODE")]
#[derive(Clone)]
pub struct Shader(Arc<Module>);

impl Shader {
    /// Reads a module with one entry point, whose registers follow douze's convention:
    ///
    /// ```text
    /// -fvk-b-shift 0 all -fvk-t-shift 1000 all -fvk-u-shift 2000 all -fvk-s-shift 3000 all
    /// ```
    ///
    /// Any bytes may be passed. The promise below matters once a pipeline is made from the result.
    ///
    /// # Safety
    ///
    /// The code is valid SPIR-V for Vulkan. If it dereferences buffer addresses of its own making, each
    /// is within a buffer that was alive when the list was queued.
    ///
    /// As in D3D12, it filters only views whose format has `SHADER_SAMPLE` support, and compares
    /// only those with `SHADER_SAMPLE_COMPARISON`.
    pub unsafe fn new(spirv: &[u8]) -> Result<Self> {
        Ok(Self(Arc::new(Module::parse(spirv)?)))
    }

    /// The stage that it was compiled for.
    pub fn stage(&self) -> ShaderStage {
        self.0.stage()
    }

    pub(super) fn module(&self) -> &Module {
        &self.0
    }
}

impl std::fmt::Debug for Shader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Shader").field(&self.stage()).finish()
    }
}
