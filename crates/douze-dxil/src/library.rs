//! DXIL libraries, whose RDAT part lists their shaders and the subobjects that the HLSL declares.
//!
//! The part is a list of sections. Two are tables of records, whose fields are offsets into the
//! other three: strings, arrays of words, and plain bytes.

use douze_types::{
    HitGroupDesc, HitGroupType, RaytracingPipelineConfig, RaytracingPipelineFlags,
    RaytracingShaderConfig, ShaderStage, StateObjectFlags,
};

use crate::{Bytecode, BytecodeError, Container, ContainerError, Trust, words};

const STRINGS: u32 = 1;
const ARRAYS: u32 = 2;
const FUNCTIONS: u32 = 4;
const BYTES: u32 = 5;
const SUBOBJECTS: u32 = 6;

/// Records can share strings and bytes, so a small part could otherwise ask for a great many copies.
const COPIES_PER_BYTE: usize = 64;

/// The program type of a library. Those of [`STAGES`] follow it.
const LIBRARY: u32 = 6;
const STAGES: [ShaderStage; 6] = {
    use ShaderStage::*;
    [RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable]
};

type Result<T> = std::result::Result<T, ContainerError>;

/// What a library holds.
#[derive(Debug, Clone, Default)]
pub struct Library {
    /// Its ray-tracing shaders.
    pub shaders: Vec<LibraryShader>,
    /// Its subobjects, each with its name.
    pub subobjects: Vec<(String, LibrarySubobject)>,
}

/// One shader of a library.
#[derive(Debug, Clone)]
pub struct LibraryShader {
    /// Its name in the source.
    pub name: String,
    /// The sizes of the payload and the attributes that it takes.
    pub sizes: RaytracingShaderConfig,
    /// Its code.
    pub bytecode: Bytecode,
}

/// A part of a state object that is declared in HLSL.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "each is the subobject of that name")]
pub enum LibrarySubobject {
    Config(StateObjectFlags),
    /// `serialized` is what the RTS0 part of a container would hold.
    RootSignature {
        is_local: bool,
        serialized: Vec<u8>,
    },
    Association {
        subobject: String,
        exports: Vec<String>,
    },
    ShaderConfig(RaytracingShaderConfig),
    PipelineConfig(RaytracingPipelineConfig),
    HitGroup(HitGroupDesc),
}

impl Library {
    /// Checks any bytes, in time linear in their length, and keeps a copy.
    pub fn read(bytes: &[u8], trust: Trust) -> std::result::Result<Self, BytecodeError> {
        let container = Container::read(bytes)?;
        let (whole, kind) = Bytecode::of_any_kind(&container, trust)?;
        let part = container.part(*b"RDAT").filter(|_| kind == LIBRARY);
        let mut data = RuntimeData::read(part.ok_or(BytecodeError::NotALibrary)?)?;
        let mut library = Self::default();
        for record in data.records(FUNCTIONS)? {
            let [mangled, name, _resources, _callees, kind, payload, attributes] =
                words(record, 0)?;
            let Some(&stage) = STAGES.get(kind.wrapping_sub(LIBRARY + 1) as usize) else {
                continue;
            };
            // A callable shader's parameter is recorded as its payload, but is not limited like one.
            let max_payload_size = if stage == ShaderStage::Callable { 0 } else { payload };
            library.shaders.push(LibraryShader {
                name: data.string(name)?,
                sizes: RaytracingShaderConfig { max_payload_size, max_attribute_size: attributes },
                bytecode: whole.entry_point(&data.string(mangled)?, stage),
            });
        }
        for record in data.records(SUBOBJECTS)? {
            let [kind, name] = words(record, 0)?;
            let name = data.string(name)?;
            library
                .subobjects
                .extend(data.subobject(kind, &name, &record[8..])?.map(|it| (name, it)));
        }
        Ok(library)
    }
}

struct RuntimeData<'a> {
    /// By their type.
    sections: [&'a [u8]; SUBOBJECTS as usize + 1],
    /// The bytes that may still be copied out.
    budget: usize,
}

fn slice(bytes: &[u8], offset: u64, size: u64) -> Result<&[u8]> {
    let end = offset.saturating_add(size);
    let found = (end <= bytes.len() as u64).then(|| &bytes[offset as usize..end as usize]);
    found.ok_or(ContainerError::Truncated { offset, size: bytes.len() })
}

impl<'a> RuntimeData<'a> {
    fn read(part: &'a [u8]) -> Result<Self> {
        let budget = part.len().saturating_mul(COPIES_PER_BYTE);
        let (mut data, [_version, count]) =
            (Self { sections: Default::default(), budget }, words(part, 0)?);
        for index in 0..u64::from(count) {
            let offset = u64::from(words::<1>(part, 8 + 4 * index)?[0]);
            let [kind, size] = words(part, offset)?;
            if let Some(section) = data.sections.get_mut(kind as usize) {
                *section = slice(part, offset + 8, size.into())?;
            }
        }
        Ok(data)
    }

    fn records(&self, table: u32) -> Result<std::slice::Chunks<'a, u8>> {
        let section = self.sections[table as usize];
        let Ok([count, stride]) = words(section, 0) else { return Ok([].chunks(1)) };
        Ok(slice(section, 8, u64::from(count) * u64::from(stride))?.chunks(stride.max(1) as usize))
    }

    fn copy(&mut self, section: u32, offset: u32, size: u64) -> Result<&'a [u8]> {
        let bytes = slice(self.sections[section as usize], offset.into(), size)?;
        self.budget = self.budget.checked_sub(bytes.len() + 1).ok_or(ContainerError::Overshared)?;
        Ok(bytes)
    }

    fn string(&mut self, offset: u32) -> Result<String> {
        let rest = self.sections[STRINGS as usize].iter().skip(offset as usize);
        let length = rest.take_while(|&&byte| byte != 0).count();
        Ok(String::from_utf8_lossy(self.copy(STRINGS, offset, length as u64)?).into())
    }

    /// The subobject whose `D3D12_STATE_SUBOBJECT_TYPE` is `kind`, if douze has any use for it.
    fn subobject(
        &mut self,
        kind: u32,
        name: &str,
        fields: &[u8],
    ) -> Result<Option<LibrarySubobject>> {
        let [first, second] = words(fields, 0)?;
        Ok(Some(match kind {
            0 => LibrarySubobject::Config(StateObjectFlags::from_bits_truncate(first)),
            1 | 2 => LibrarySubobject::RootSignature {
                is_local: kind == 2,
                serialized: self.copy(BYTES, first, second.into())?.into(),
            },
            8 => {
                let (arrays, start) = (self.sections[ARRAYS as usize], 4 * u64::from(second));
                // An empty list may have no array at all.
                let [count] = if second == u32::MAX { [0] } else { words(arrays, start)? };
                let export = |index: u64| self.string(words::<1>(arrays, start + 4 * index)?[0]);
                let exports = (1..=u64::from(count)).map(export).collect::<Result<_>>()?;
                LibrarySubobject::Association { subobject: self.string(first)?, exports }
            }
            9 => LibrarySubobject::ShaderConfig(RaytracingShaderConfig {
                max_payload_size: first,
                max_attribute_size: second,
            }),
            10 | 12 => LibrarySubobject::PipelineConfig(RaytracingPipelineConfig {
                max_recursion_depth: first,
                flags: RaytracingPipelineFlags::from_bits_truncate(if kind == 12 {
                    second
                } else {
                    0
                }),
            }),
            11 => {
                let Some(group_type) = HitGroupType::from_raw(first) else { return Ok(None) };
                let [any_hit, closest_hit, intersection] = words(fields, 4)?
                    .map(|import| Ok(Some(self.string(import)?).filter(|it| !it.is_empty())));
                LibrarySubobject::HitGroup(HitGroupDesc {
                    name: name.into(),
                    group_type,
                    any_hit: any_hit?,
                    closest_hit: closest_hit?,
                    intersection: intersection?,
                })
            }
            _ => return Ok(None),
        }))
    }
}
