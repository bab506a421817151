//! Seeded tests of the container and its parser.

use douze::*;
use fastrand::Rng;

use super::structs::Expanded;
use super::{BlobError, Version, blob};
use crate::convert::Convert;

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn any_desc(rng: &mut Rng, version: Version) -> RootSignatureDesc {
    let flags = RootSignatureFlags::from_bits_truncate(rng.u32(..));
    let mut desc = RootSignatureDesc::new([]).with_flags(flags);
    for _ in 0..rng.u32(..6) {
        let (register, space) = (rng.u32(..), rng.u32(..));
        let flags = RootDescriptorFlags::from_bits_truncate(rng.u32(..));
        let descriptor = RootDescriptor { register, space, flags };
        let kind = match rng.u32(..5) {
            0 => {
                RootParameterKind::Constants(RootConstants { register, space, count: rng.u32(..) })
            }
            1 => RootParameterKind::Cbv(descriptor),
            2 => RootParameterKind::Srv(descriptor),
            3 => RootParameterKind::Uav(descriptor),
            _ => RootParameterKind::Table((0..rng.u32(..4)).map(|_| any_range(rng)).collect()),
        };
        desc.parameters.push(RootParameter { kind, visibility: pick(rng, ShaderVisibility::ALL) });
    }
    for _ in 0..rng.u32(..3) {
        let sampler = SamplerDesc {
            border_color: pick(rng, StaticBorderColor::ALL).into(),
            max_lod: rng.f32(),
            ..SamplerDesc::new(pick(rng, Filter::ALL), pick(rng, TextureAddressMode::ALL))
        };
        desc.static_samplers.push(StaticSamplerDesc::new(rng.u32(..), sampler));
    }
    version.complete(desc)
}

fn any_range(rng: &mut Rng) -> DescriptorRange {
    DescriptorRange::new(pick(rng, DescriptorRangeType::ALL), rng.u32(..), rng.u32(..))
        .with_space(rng.u32(..))
        .with_offset(rng.u32(..))
        .with_flags(DescriptorRangeFlags::from_bits_truncate(rng.u32(..)))
}

#[test]
fn any_description_survives_the_blob_and_the_c_structs() {
    let rng = &mut Rng::with_seed(1);
    for version in Version::ALL.repeat(300) {
        let expected = (any_desc(rng, version), version);
        assert_eq!(blob::read(&blob::write(&expected.0, version)).unwrap(), expected);
        assert_eq!(Expanded::new(&expected.0, version).desc.convert().ok(), Some(expected));
    }
}

#[test]
fn any_changed_bit_or_missing_byte_is_noticed() {
    let bytes = blob::write(&any_desc(&mut Rng::with_seed(2), Version::V1_1), Version::V1_1);
    for index in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[index] ^= 1 << (index % 8);
        assert!(blob::read(&changed).is_err(), "byte {index}");
        assert!(blob::read(&bytes[..index]).is_err(), "{index} bytes");
    }
}

/// With the checksum zeroed, damage reaches the parser.
#[test]
fn a_damaged_blob_is_refused_or_reads_as_something_that_writes_back() {
    let (rng, mut accepted) = (&mut Rng::with_seed(3), 0);
    for version in Version::ALL.repeat(5000) {
        let mut bytes = blob::write(&any_desc(rng, version), version);
        bytes[4..20].fill(0);
        for _ in 0..rng.u32(1..4) {
            let values = [rng.u32(..8), rng.u32(..bytes.len() as u32), !rng.u32(..64), rng.u32(..)];
            let at = 4 * rng.usize(5..bytes.len() / 4);
            bytes[at..at + 4].copy_from_slice(&pick(rng, &values).to_le_bytes());
        }
        accepted += u32::from(super::fuzz::read_and_write_back(&bytes));
    }
    assert!((1000..9000).contains(&accepted), "{accepted} of 10000 were accepted");
}

#[test]
fn tables_that_share_their_ranges_cannot_multiply_a_blob() {
    let (tables, ranges) = (100, 100);
    let table_at = 4 * (6 + 3 * tables);
    let mut part = vec![1, tables, 24, 0, 0, 0];
    part.extend([0, 0, table_at].repeat(tables as usize));
    part.extend([ranges, table_at + 8]);
    part.extend([0, 1, 0, 0, 0].repeat(ranges as usize));
    let failure = blob::read(&blob::wrap(&part)).unwrap_err();
    assert_eq!(failure.message(), BlobError::SharedRanges.to_string());
}
