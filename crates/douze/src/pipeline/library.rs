//! Libraries of ray-tracing shaders.

use std::sync::Arc;

use douze_dxil::{BytecodeError, Container, Library, LibrarySubobject, Trust};
use douze_shader::Module;
use douze_types::{RaytracingShaderConfig, ShaderStage};

use crate::{Result, RootSignature, Shader};

/// Compiled ray-tracing shaders, which state objects take by name.
#[doc(alias = "D3D12_DXIL_LIBRARY_DESC")]
#[derive(Debug, Clone)]
pub struct ShaderLibrary {
    pub(super) functions: Vec<Arc<Function>>,
    /// Those that its HLSL declares, by name, with the root signature that each has become.
    pub(super) subobjects: Vec<(String, LibrarySubobject, Option<RootSignature>)>,
}

/// One shader of a library.
#[derive(Debug)]
pub(super) struct Function {
    pub name: String,
    /// What it needs of the shader configuration, where the library says.
    pub sizes: RaytracingShaderConfig,
    pub shader: Shader,
}

impl ShaderLibrary {
    /// Reads a DXIL library, or SPIR-V with any number of entry points. Each shader of the former
    /// is translated when a state object first needs it.
    ///
    /// # Safety
    ///
    /// As for [`Shader::new`].
    pub unsafe fn new(code: &[u8]) -> Result<Self> {
        Self::read(code, Trust::Signed)
    }

    /// Like [`new`](Self::new), but also takes DXIL that has no checksum.
    ///
    /// # Safety
    ///
    /// As for [`Shader::new_unsigned`].
    pub unsafe fn new_unsigned(code: &[u8]) -> Result<Self> {
        Self::read(code, Trust::Unsigned)
    }

    fn read(code: &[u8], trust: Trust) -> Result<Self> {
        let function = |name, sizes, shader| Arc::new(Function { name, sizes, shader });
        if !Container::has_magic(code) {
            let shaders = Module::parse_library(code)?.into_iter();
            let functions =
                shaders.map(|(name, it)| function(name, Default::default(), Shader::of_module(it)));
            return Ok(Self { functions: functions.collect(), subobjects: Vec::new() });
        }
        if !cfg!(feature = "dxil") {
            return Err(BytecodeError::NoTranslator.into());
        }
        let Library { shaders, subobjects } = Library::read(code, trust)?;
        let shaders = shaders.into_iter();
        Ok(Self {
            functions: shaders
                .map(|it| function(it.name, it.sizes, Shader::of_bytecode(it.bytecode)))
                .collect(),
            subobjects: subobjects.into_iter().map(|(name, it)| (name, it, None)).collect(),
        })
    }

    /// The name and stage of each of its shaders.
    pub fn shaders(&self) -> impl Iterator<Item = (&str, ShaderStage)> {
        self.functions.iter().map(|function| (&*function.name, function.shader.stage()))
    }

    /// The name of each root signature that its HLSL declares, and what the RTS0 part of a container
    /// would hold for that.
    pub fn root_signatures(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.subobjects.iter().filter_map(|(name, subobject, _)| match subobject {
            LibrarySubobject::RootSignature { serialized, .. } => Some((&**name, &**serialized)),
            _ => None,
        })
    }

    /// Has `create` make each of those from its name and its bytes. Until then, state objects pass
    /// over them.
    pub fn create_root_signatures<E>(
        &mut self,
        mut create: impl FnMut(&str, &[u8]) -> Result<RootSignature, E>,
    ) -> Result<(), E> {
        for (name, subobject, created) in &mut self.subobjects {
            if let LibrarySubobject::RootSignature { serialized, .. } = subobject {
                *created = Some(create(name, serialized)?);
            }
        }
        Ok(())
    }
}
