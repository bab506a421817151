//! Root signatures as C structs, in every version and in both directions.

use douze::*;

use super::{Version, descriptor_kind, kind_number};
use crate::com::required_slice;
use crate::convert::Convert;
use crate::error::Result;
use crate::sys::*;

/// A C description, and the arrays that it points to.
pub struct Expanded {
    pub desc: D3D12_VERSIONED_ROOT_SIGNATURE_DESC,
    _arrays: Box<dyn std::any::Any>,
}

/// The versions differ in their types' names, and in whether there are `$flags`.
macro_rules! version {
    (
        $expand:ident, $version:ident, $member:ident: $desc:ident, $parameter:ident, $table:ident,
        $range:ident, $descriptor:ident $(, $flags:ident)?
    ) => {
        impl Convert<DescriptorRange> for $range {
            fn convert(&self) -> Result<DescriptorRange> {
                Ok(DescriptorRange {
                    range_type: self.RangeType.convert()?,
                    count: self.NumDescriptors,
                    base_register: self.BaseShaderRegister,
                    space: self.RegisterSpace,
                    flags: (0u32 $(| self.$flags)?).convert()?,
                    offset: self.OffsetInDescriptorsFromTableStart,
                })
            }
        }

        impl Convert<RootParameter> for $parameter {
            fn convert(&self) -> Result<RootParameter> {
                // SAFETY: each arm reads the member that the tag names, and a table's array is as
                // long as its count, by the caller's contract.
                let kind = unsafe {
                    match self.ParameterType {
                        D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE => {
                            let t = &self.Anonymous.DescriptorTable;
                            let (ranges, count) = (t.pDescriptorRanges, t.NumDescriptorRanges);
                            RootParameterKind::Table(array("pDescriptorRanges", ranges, count)?)
                        }
                        D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS => {
                            let c = &self.Anonymous.Constants;
                            let (register, space) = (c.ShaderRegister, c.RegisterSpace);
                            let count = c.Num32BitValues;
                            RootParameterKind::Constants(RootConstants { register, space, count })
                        }
                        kind => {
                            let d = &self.Anonymous.Descriptor;
                            let (register, space) = (d.ShaderRegister, d.RegisterSpace);
                            let flags = (0u32 $(| d.$flags)?).convert()?;
                            descriptor_kind(kind, RootDescriptor { register, space, flags })?
                        }
                    }
                };
                Ok(RootParameter { kind, visibility: self.ShaderVisibility.convert()? })
            }
        }

        impl Convert<RootSignatureDesc> for $desc {
            fn convert(&self) -> Result<RootSignatureDesc> {
                // SAFETY: arrays and their counts, by the caller's contract.
                let (parameters, static_samplers) = unsafe {
                    (
                        array("pParameters", self.pParameters, self.NumParameters)?,
                        array("pStaticSamplers", self.pStaticSamplers, self.NumStaticSamplers)?,
                    )
                };
                let flags = self.Flags.convert()?;
                let desc = RootSignatureDesc { parameters, static_samplers, flags };
                Ok(Version::$version.complete(desc))
            }
        }

        fn $expand(desc: &RootSignatureDesc) -> Expanded {
            let (mut tables, mut parameters) = (Vec::new(), Vec::new());
            for RootParameter { kind, visibility } in &desc.parameters {
                let mut parameter = $parameter {
                    ParameterType: kind_number(kind),
                    ShaderVisibility: *visibility as u32,
                    ..Default::default()
                };
                match kind {
                    RootParameterKind::Table(ranges) => {
                        let ranges = Vec::from_iter(ranges.iter().map(|range| $range {
                            RangeType: range.range_type as u32,
                            NumDescriptors: range.count,
                            BaseShaderRegister: range.base_register,
                            RegisterSpace: range.space,
                            $($flags: range.flags.bits(),)?
                            OffsetInDescriptorsFromTableStart: range.offset,
                        }));
                        parameter.Anonymous.DescriptorTable = $table {
                            NumDescriptorRanges: ranges.len() as u32,
                            pDescriptorRanges: start(&ranges),
                        };
                        tables.push(ranges);
                    }
                    RootParameterKind::Constants(constants) => {
                        parameter.Anonymous.Constants = D3D12_ROOT_CONSTANTS {
                            ShaderRegister: constants.register,
                            RegisterSpace: constants.space,
                            Num32BitValues: constants.count,
                        };
                    }
                    RootParameterKind::Cbv(descriptor)
                    | RootParameterKind::Srv(descriptor)
                    | RootParameterKind::Uav(descriptor) => {
                        parameter.Anonymous.Descriptor = $descriptor {
                            ShaderRegister: descriptor.register,
                            RegisterSpace: descriptor.space,
                            $($flags: descriptor.flags.bits(),)?
                        };
                    }
                }
                parameters.push(parameter);
            }
            let samplers = Vec::from_iter(desc.static_samplers.iter().map(Into::into));
            let mut versioned = D3D12_VERSIONED_ROOT_SIGNATURE_DESC {
                Version: Version::$version as u32,
                ..Default::default()
            };
            versioned.Anonymous.$member = $desc {
                NumParameters: parameters.len() as u32,
                pParameters: start(&parameters),
                NumStaticSamplers: samplers.len() as u32,
                pStaticSamplers: start(&samplers),
                Flags: desc.flags.bits(),
            };
            Expanded { desc: versioned, _arrays: Box::new((tables, parameters, samplers)) }
        }
    };
}

version! {
    expand_1_0, V1_0, Desc_1_0: D3D12_ROOT_SIGNATURE_DESC, D3D12_ROOT_PARAMETER,
    D3D12_ROOT_DESCRIPTOR_TABLE, D3D12_DESCRIPTOR_RANGE, D3D12_ROOT_DESCRIPTOR
}

version! {
    expand_1_1, V1_1, Desc_1_1: D3D12_ROOT_SIGNATURE_DESC1, D3D12_ROOT_PARAMETER1,
    D3D12_ROOT_DESCRIPTOR_TABLE1, D3D12_DESCRIPTOR_RANGE1, D3D12_ROOT_DESCRIPTOR1, Flags
}

/// Version 1.2 is 1.1 with longer static samplers.
fn expand_1_2(desc: &RootSignatureDesc) -> Expanded {
    let older = expand_1_1(desc);
    let samplers = Vec::from_iter(desc.static_samplers.iter().map(Into::into));
    let mut desc = older.desc;
    desc.Version = Version::V1_2 as u32;
    desc.Anonymous.Desc_1_2.pStaticSamplers = start(&samplers);
    Expanded { desc, _arrays: Box::new((older, samplers)) }
}

impl Convert<RootSignatureDesc> for D3D12_ROOT_SIGNATURE_DESC2 {
    fn convert(&self) -> Result<RootSignatureDesc> {
        let Self { NumParameters, pParameters, Flags, .. } = *self;
        let older =
            D3D12_ROOT_SIGNATURE_DESC1 { NumParameters, pParameters, Flags, ..Default::default() };
        // SAFETY: an array and its count, by the caller's contract.
        let static_samplers =
            unsafe { array("pStaticSamplers", self.pStaticSamplers, self.NumStaticSamplers) }?;
        Ok(RootSignatureDesc { static_samplers, ..older.convert()? })
    }
}

impl Expanded {
    pub fn new(desc: &RootSignatureDesc, version: Version) -> Self {
        match version {
            Version::V1_0 => expand_1_0(desc),
            Version::V1_1 => expand_1_1(desc),
            Version::V1_2 => expand_1_2(desc),
        }
    }
}

impl Convert<(RootSignatureDesc, Version)> for D3D12_VERSIONED_ROOT_SIGNATURE_DESC {
    fn convert(&self) -> Result<(RootSignatureDesc, Version)> {
        let version = self.Version.convert()?;
        // SAFETY: each arm reads the member that the tag names.
        let desc = unsafe {
            match version {
                Version::V1_0 => self.Anonymous.Desc_1_0.convert(),
                Version::V1_1 => self.Anonymous.Desc_1_1.convert(),
                Version::V1_2 => self.Anonymous.Desc_1_2.convert(),
            }
        };
        Ok((desc?, version))
    }
}

unsafe fn array<T, C: Convert<T>>(
    name: &'static str,
    start: *const C,
    count: u32,
) -> Result<Vec<T>> {
    // SAFETY: the caller's contract.
    unsafe { required_slice(name, start, count as usize) }?.iter().map(C::convert).collect()
}

/// An empty array is null.
fn start<T>(items: &[T]) -> *const T {
    if items.is_empty() { std::ptr::null() } else { items.as_ptr() }
}
