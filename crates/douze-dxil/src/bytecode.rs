//! A shader in its container.

use std::ffi::CString;
use std::sync::Arc;

use douze_types::{ShaderFormat, ShaderStage};

use crate::{BytecodeError, Checksum, Container, ContainerError, PartName, Translation, words};

/// The parts that hold a program. Each starts with a version word and its own length in words.
const PROGRAMS: [(PartName, ShaderFormat); 3] = [
    (*b"DXIL", ShaderFormat::Dxil),
    (*b"SHEX", ShaderFormat::Dxbc),
    (*b"SHDR", ShaderFormat::Dxbc),
];

/// The stage of each program type.
const STAGES: [(u32, ShaderStage); 8] = {
    use ShaderStage::*;
    [
        (0, Pixel),
        (1, Vertex),
        (2, Geometry),
        (3, Hull),
        (4, Domain),
        (5, Compute),
        (13, Mesh),
        (14, Amplification),
    ]
};

/// Which shaders to take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// Those whose checksum shows them to be undamaged.
    Signed,
    /// Also those that have no checksum.
    Unsigned,
}

/// A DXIL or DXBC shader whose container is sound.
#[derive(Debug, Clone)]
pub struct Bytecode {
    bytes: Arc<[u8]>,
    /// Which function of a library it is.
    #[cfg_attr(not(feature = "translate"), expect(dead_code, reason = "the translator reads it"))]
    entry_point: Option<CString>,
    checksum: Checksum,
    format: ShaderFormat,
    stage: ShaderStage,
    group_size: Option<[u32; 3]>,
}

impl Bytecode {
    /// Checks any bytes, in time linear in their length, and keeps a copy.
    pub fn read(bytes: &[u8], trust: Trust) -> Result<Self, BytecodeError> {
        let container = Container::read(bytes)?;
        let (code, kind) = Self::of_any_kind(&container, trust)?;
        let stage = STAGES.iter().find(|row| row.0 == kind).ok_or(BytecodeError::Stage { kind })?.1;
        let group_size = group_size(&container).filter(|size| !size.contains(&0));
        Ok(Self { stage, group_size, ..code })
    }

    /// The program of `container`, whose stage is yet to be set, and its program type.
    pub(crate) fn of_any_kind(
        container: &Container<'_>,
        trust: Trust,
    ) -> Result<(Self, u32), BytecodeError> {
        if trust == Trust::Signed && !container.is_signed() {
            return Err(BytecodeError::Unsigned);
        }
        let programs = container.parts().iter().filter_map(|&(name, part)| {
            PROGRAMS.iter().find(|known| known.0 == name).map(|known| (known.1, part))
        });
        let programs: Vec<_> = programs.collect();
        let &[(format, program)] = programs.as_slice() else {
            return Err(BytecodeError::Programs { count: programs.len() });
        };
        let kind = check_program(format, program)? >> 16;
        let (bytes, checksum) = (container.bytes().into(), container.checksum());
        let stage = ShaderStage::Compute;
        Ok((Self { bytes, entry_point: None, checksum, format, stage, group_size: None }, kind))
    }

    /// One shader of this library, which shares its bytes and has a checksum of its own.
    pub(crate) fn entry_point(&self, name: &str, stage: ShaderStage) -> Self {
        let checksum = crate::container::checksum(&[&self.checksum, name.as_bytes()].concat());
        Self {
            entry_point: Some(CString::new(name).unwrap_or_default()),
            checksum,
            stage,
            ..self.clone()
        }
    }

    /// The container.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The hash of its contents, which tells one shader from another whether it is signed or not.
    pub fn checksum(&self) -> Checksum {
        self.checksum
    }

    /// DXIL or DXBC.
    pub fn format(&self) -> ShaderFormat {
        self.format
    }

    /// The stage that it was compiled for.
    pub fn stage(&self) -> ShaderStage {
        self.stage
    }

    /// Its `numthreads`, where the container records it. The translation may have
    /// another shape, to line its quads up with the lanes of a wave.
    pub fn group_size(&self) -> Option<[u32; 3]> {
        self.group_size
    }

    /// Translates it to SPIR-V that suits any pipeline on any device.
    ///
    /// # Safety
    ///
    /// It is a compiler's output. A checksum proves that against accidents, but not against forgery.
    #[allow(unsafe_code, reason = "it passes on the translator's contract")]
    pub unsafe fn translate(&self) -> Result<Translation, BytecodeError> {
        #[cfg(feature = "translate")]
        // SAFETY: the caller's contract.
        return unsafe { crate::compiler::translate(&self.bytes, self.entry_point.as_deref()) };
        #[cfg(not(feature = "translate"))]
        Err(BytecodeError::NoTranslator)
    }
}

/// Checks that a program lies within its part, and gives its version word.
fn check_program(format: ShaderFormat, part: &[u8]) -> Result<u32, ContainerError> {
    let reaches = |end: u64| match end <= part.len() as u64 {
        true => Ok(()),
        false => Err(ContainerError::Truncated { offset: end, size: part.len() }),
    };
    let [version, length] = words(part, 0)?;
    reaches(4 * u64::from(length))?;
    if format == ShaderFormat::Dxil {
        // The bitcode's offset counts from this second header.
        const HEADER: u64 = 8;
        let [_magic, _version, offset, size] = words(part, HEADER)?;
        reaches(HEADER + u64::from(offset) + u64::from(size))?;
    }
    Ok(version)
}

/// PSV0 starts with the size of a record, whose third version added `numthreads`.
fn group_size(container: &Container<'_>) -> Option<[u32; 3]> {
    const OFFSET: u32 = 36;
    let part = container.part(*b"PSV0")?;
    let [size] = words(part, 0).ok()?;
    words(part, u64::from(4 + OFFSET)).ok().filter(|_| size >= OFFSET + 12)
}
