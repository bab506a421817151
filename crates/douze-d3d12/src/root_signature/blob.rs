//! The RTS0 part of a container: a root signature as words, with byte offsets for pointers.

use std::mem::transmute;

use douze::*;
use douze_dxil::{Container, words};
use douze_types::rule_errors;

use super::{Version, descriptor_kind, kind_number};
use crate::convert::Convert;
use crate::error::Result;
use crate::sys::*;

const PART: [u8; 4] = *b"RTS0";
const HEADER_WORDS: usize = 6;
const PARAMETER_WORDS: usize = 3;
const SAMPLER_WORDS: usize = size_of::<D3D12_STATIC_SAMPLER_DESC1>() / 4;

rule_errors! {
    /// Why bytes are not a serialised root signature.
    pub enum BlobError {
        NoRootSignature => "BLOB-3",
            "the container has no RTS0 part; give the shader a RootSignature attribute";
        SharedRanges => "BLOB-4",
            "the tables hold more ranges than the blob has room for; it is damaged";
    }
}

pub fn write(desc: &RootSignatureDesc, version: Version) -> Vec<u8> {
    let offset = |words: usize| 4 * words as u32;
    let has_flags = version != Version::V1_0;
    let mut out = vec![0; HEADER_WORDS + PARAMETER_WORDS * desc.parameters.len()];
    for (index, RootParameter { kind, visibility }) in desc.parameters.iter().enumerate() {
        let parameter = [kind_number(kind), *visibility as u32, offset(out.len())];
        out[HEADER_WORDS + PARAMETER_WORDS * index..][..PARAMETER_WORDS]
            .copy_from_slice(&parameter);
        match kind {
            RootParameterKind::Table(ranges) => {
                out.extend([ranges.len() as u32, offset(out.len() + 2)]);
                for range in ranges {
                    out.extend([
                        range.range_type as u32,
                        range.count,
                        range.base_register,
                        range.space,
                    ]);
                    out.extend(has_flags.then_some(range.flags.bits()));
                    out.push(range.offset);
                }
            }
            RootParameterKind::Constants(c) => out.extend([c.register, c.space, c.count]),
            RootParameterKind::Cbv(d) | RootParameterKind::Srv(d) | RootParameterKind::Uav(d) => {
                out.extend([d.register, d.space]);
                out.extend(has_flags.then_some(d.flags.bits()));
            }
        }
    }
    let header = [
        version as u32,
        desc.parameters.len() as u32,
        offset(HEADER_WORDS),
        desc.static_samplers.len() as u32,
        offset(out.len()),
        desc.flags.bits(),
    ];
    out[..HEADER_WORDS].copy_from_slice(&header);
    for sampler in desc.static_samplers.iter().map(Into::into) {
        // SAFETY: the struct is that many words, with no padding.
        let words =
            unsafe { transmute::<D3D12_STATIC_SAMPLER_DESC1, [u32; SAMPLER_WORDS]>(sampler) };
        out.extend(&words[..sampler_words(version)]);
    }
    wrap(&out)
}

/// A container that holds just this root signature.
pub(super) fn wrap(part: &[u32]) -> Vec<u8> {
    let part: Vec<u8> = part.iter().flat_map(|word| word.to_le_bytes()).collect();
    Container::write(&[(PART, &part)])
}

/// Version 1.0 comes back with the volatile flags that it implies.
pub fn read(bytes: &[u8]) -> Result<(RootSignatureDesc, Version)> {
    read_part(Container::read(bytes)?.part(PART).ok_or(BlobError::NoRootSignature)?)
}

/// The same from the RTS0 part alone.
pub fn read_part(part: &[u8]) -> Result<(RootSignatureDesc, Version)> {
    let [version, parameters, parameters_at, samplers, samplers_at, flags] = words(part, 0)?;
    let version: Version = version.convert()?;
    let ranges_left = part.len() / size_of::<D3D12_DESCRIPTOR_RANGE>();
    let mut reader = Reader { part, version, ranges_left };
    let parameters =
        records(parameters_at, parameters, PARAMETER_WORDS).map(|at| reader.parameter(at));
    let samplers = records(samplers_at, samplers, sampler_words(version)).map(|at| {
        let mut all = [0; SAMPLER_WORDS];
        for (word, at) in all[..sampler_words(version)].iter_mut().zip((at..).step_by(4)) {
            [*word] = words(part, at)?;
        }
        // SAFETY: every field of the struct is a word of any value.
        unsafe { transmute::<[u32; SAMPLER_WORDS], D3D12_STATIC_SAMPLER_DESC1>(all) }.convert()
    });
    let desc = RootSignatureDesc {
        parameters: parameters.collect::<Result<_>>()?,
        static_samplers: samplers.collect::<Result<_>>()?,
        flags: flags.convert()?,
    };
    Ok((version.complete(desc), version))
}

/// The root signature in a shader's container, if it has one.
pub fn embedded_in(bytes: &[u8]) -> Result<Option<RootSignatureDesc>> {
    Container::read(bytes)?.part(PART).map(|part| Ok(read_part(part)?.0)).transpose()
}

/// Only version 1.2 has a sampler's last word, its flags.
fn sampler_words(version: Version) -> usize {
    SAMPLER_WORDS - usize::from(version != Version::V1_2)
}

/// The offsets of `count` records of `size` words.
fn records(start: u32, count: u32, size: usize) -> impl Iterator<Item = u64> {
    (0..u64::from(count)).map(move |index| u64::from(start) + index * 4 * size as u64)
}

struct Reader<'a> {
    part: &'a [u8],
    version: Version,
    /// Tables that pointed at the same ranges could make a small blob take quadratic memory.
    ranges_left: usize,
}

impl Reader<'_> {
    fn parameter(&mut self, at: u64) -> Result<RootParameter> {
        let [kind, visibility, at] = words(self.part, at)?;
        let at = u64::from(at);
        let kind = match kind {
            D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE => {
                let [count, start] = words(self.part, at)?;
                let left = self.ranges_left.checked_sub(count as usize);
                self.ranges_left = left.ok_or(BlobError::SharedRanges)?;
                let size = if self.version == Version::V1_0 { 5 } else { 6 };
                let ranges = records(start, count, size).map(|at| self.range(at));
                RootParameterKind::Table(ranges.collect::<Result<_>>()?)
            }
            D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS => {
                let [register, space, count] = words(self.part, at)?;
                RootParameterKind::Constants(RootConstants { register, space, count })
            }
            kind => {
                let ([register, space], (flags, _)) = (words(self.part, at)?, self.flags(at + 8)?);
                descriptor_kind(kind, RootDescriptor { register, space, flags: flags.convert()? })?
            }
        };
        Ok(RootParameter { kind, visibility: visibility.convert()? })
    }

    fn range(&self, at: u64) -> Result<DescriptorRange> {
        let [range_type, count, base_register, space] = words(self.part, at)?;
        let (flags, after) = self.flags(at + 16)?;
        let [offset] = words(self.part, after)?;
        let (range_type, flags) = (range_type.convert()?, flags.convert()?);
        Ok(DescriptorRange { range_type, count, base_register, space, flags, offset })
    }

    /// The word that version 1.0 lacks, and the offset of what follows.
    fn flags(&self, at: u64) -> Result<(u32, u64)> {
        Ok(match self.version {
            Version::V1_0 => (0, at),
            Version::V1_1 | Version::V1_2 => (words::<1>(self.part, at)?[0], at + 4),
        })
    }
}
