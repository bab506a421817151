//! Whatever a caller passes, the answer is an error or something consistent, never a panic.

use fastrand::Rng;

use crate::*;

/// A number near one of the edges that the rules have.
fn edge(rng: &mut Rng) -> u64 {
    let power = if rng.bool() { rng.u32(0..16) } else { rng.u32(0..=64) };
    1u64.checked_shl(power).unwrap_or(0).wrapping_add_signed(rng.i64(-1..=1))
}

fn pick<T: Copy>(rng: &mut Rng, values: &[T]) -> T {
    values[rng.usize(..values.len())]
}

/// A plausible description with a few fields changed, so that the later rules are reached too.
fn any_desc(rng: &mut Rng) -> ResourceDesc {
    let format = pick(rng, Format::ALL);
    let mut side = || 1 << rng.u32(0..12);
    let (x, y, z) = (side(), side(), side() as u16);
    let starts = [
        ResourceDesc::buffer(x.into()),
        ResourceDesc::texture_1d(format, x),
        ResourceDesc::texture_2d(format, x, y).with_mips(0),
        ResourceDesc::texture_2d(format, x, y).with_flags(RT).with_samples(4),
        ResourceDesc::texture_3d(format, x, y, z).with_mips(0),
    ];
    let mut desc = pick(rng, &starts);
    for _ in 0..rng.u32(0..4) {
        let value = edge(rng);
        match rng.u32(0..11) {
            0 => desc.dimension = pick(rng, ResourceDimension::ALL),
            1 => desc.alignment = pick(rng, &[4 * KIB, 64 * KIB, 4 * MIB, value]),
            2 => desc.width = value,
            3 => desc.height = value as u32,
            4 => desc.depth_or_array_size = value as u16,
            5 => desc.mip_levels = value as u16,
            6 => desc.sample_desc.count = value as u32,
            7 => desc.sample_desc.quality = value as u32,
            8 => desc.layout = pick(rng, TextureLayout::ALL),
            9 => desc.flags ^= ResourceFlags::from_bits_retain(1 << rng.u32(0..12)),
            _ => desc = desc.with_mip_region(value as u32, 4),
        }
    }
    desc
}

fn exercise(rng: &mut Rng, given: &ResourceDesc, desc: &CheckedDesc, profile: &Profile) {
    assert_eq!(desc.check(profile).as_ref(), Ok(desc), "checking twice changes nothing");

    let count = desc.subresource_count();
    let first = rng.u32(..count);
    assert_eq!(desc.subresource_index(desc.subresource(first).unwrap()), Ok(first));
    let (wanted, base) = (rng.u32(0..20), edge(rng));
    if let Ok(footprints) = desc.copyable_footprints(first, wanted, base) {
        let mut end = base;
        for CopyableFootprint { placed, rows, row_size } in footprints.entries {
            let SubresourceFootprint { depth, row_pitch, .. } = placed.footprint;
            assert!(placed.offset >= end && row_size <= row_pitch.into(), "{given:?}");
            end = placed.offset + u64::from(rows * depth - 1) * u64::from(row_pitch) + row_size;
        }
        assert!(end - base <= footprints.total_bytes, "{given:?}");
    }

    let from_driver = desc.texture_allocation_info(edge(rng), edge(rng));
    let info = desc.buffer_allocation_info().unwrap_or(from_driver);
    assert!(info.size_in_bytes == u64::MAX || info.size_in_bytes.is_multiple_of(info.alignment));

    let flags = HeapFlags::from_bits_retain(if rng.bool() { 0 } else { edge(rng) as u32 });
    let heap = HeapDesc::new(edge(rng), pick(rng, HeapType::ALL)).with_flags(flags);
    if check_committed(given, desc, &heap.properties, flags, profile).is_ok() {
        heap.properties.check(profile).unwrap();
    }
    let offset = edge(rng);
    if heap.check(profile).and_then(|heap| check_placement(&heap, offset, desc, info)).is_ok() {
        // The padding after a buffer need not be in the heap.
        let size = if desc.is_buffer() { desc.width } else { info.size_in_bytes };
        assert!(offset.is_multiple_of(info.alignment) && offset + size <= heap.size_in_bytes);
    }
}

#[test]
fn no_description_offset_or_index_panics() {
    let widest =
        Profile { address_bits_per_process: 64, unaligned_block_textures: true, ..capable() };
    let profiles = [Profile::reference(FeatureLevel::Level9_1), capable(), widest];
    let mut rng = Rng::with_seed(12);
    let mut accepted = 0;
    for _ in 0..100_000 {
        let (given, profile) = (any_desc(&mut rng), &profiles[rng.usize(..profiles.len())]);
        let small = given.small_alignment();
        match given.check(profile) {
            Ok(desc) => {
                assert_eq!(desc.small_alignment(), small);
                exercise(&mut rng, &given, &desc, profile);
                accepted += 1;
            }
            Err(error) => assert!(error.to_string().contains(error.rule())),
        }
    }
    assert!((20_000..80_000).contains(&accepted), "{accepted} accepted: one side is barely tested");
}
