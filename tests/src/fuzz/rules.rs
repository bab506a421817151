//! The targets that need no device.

use douze::*;
use douze_dxil::{Bytecode, Container, Translation, Trust};
use douze_shader::Module;
use douze_types::{
    CopyEnd, CopyPart, RegionCopy, TileMappingCopy, TileSource, TileUpdate, Viewed, check_placement,
};

use super::input::Input;

/// Enough to see a fault in any loop over tiles, which may be billions long.
const MAX_RUNS: usize = 1 << 10;

fn profile(input: &mut Input<'_>) -> Profile {
    let mut profile = Profile::reference(input.pick(FeatureLevel::ALL));
    profile.tiled_tier =
        input.unless(4, TiledResourcesTier::Tier4, |it| it.pick(TiledResourcesTier::ALL));
    profile.unaligned_block_textures = input.one_in(2);
    profile.tight_alignment = input.one_in(2);
    profile.unrestricted_copy_pitch = input.one_in(2);
    profile
}

fn checked(input: &mut Input<'_>, profile: &Profile) -> Option<CheckedDesc> {
    let side = input.pick(&[16, 300, 16384]);
    input.desc(side).check(profile).map_err(|error| error.to_string()).ok()
}

/// An accepted description stays accepted, and every question about it has an answer.
pub fn descriptions(bytes: &[u8]) -> bool {
    let input = &mut Input::new(bytes);
    let profile = &profile(input);
    let Some(desc) = checked(input, profile) else { return false };
    // With that flag, a description may not name the alignment that it was given (ALIGN-8).
    let is_tight = desc.flags.contains(ResourceFlags::USE_TIGHT_ALIGNMENT);
    let again = if is_tight { desc.with_alignment(0) } else { *desc };
    assert_eq!(again.check(profile), Ok(desc));
    let castable_formats = &input.some(2, |input| input.format_like(desc.format));
    if desc.check_castable(castable_formats, profile).is_ok() {
        let viewed = Viewed { desc: &desc, castable_formats, profile };
        let views = [
            viewed.check_srv(input.maybe(|input| input.srv(&desc)).as_ref()).ok(),
            viewed.check_uav(input.maybe(|input| input.uav(&desc)).as_ref(), None).ok(),
            viewed
                .check_rtv(input.maybe(|it| it.rtv(&desc)).as_ref())
                .ok()
                .map(CheckedView::Texture),
            viewed
                .check_dsv(input.maybe(|it| it.dsv(&desc)).as_ref())
                .ok()
                .map(CheckedView::Texture),
        ];
        for view in views.into_iter().flatten() {
            match view {
                CheckedView::Buffer(view) => assert!(view.offset + view.size <= desc.width),
                CheckedView::Texture(view) => desc.check_subresource_range(&view.range).unwrap(),
            }
        }
    }
    let index = input.subresource(&desc);
    assert_eq!(desc.subresource(index).is_ok(), index < desc.subresource_count());
    if let Ok(subresource) = desc.subresource(index) {
        assert_eq!(desc.subresource_index(subresource), Ok(index));
    }
    let info = desc.buffer_allocation_info();
    let info = info.unwrap_or_else(|| desc.texture_allocation_info(1 << 20, 1 << input.below(24)));
    let heap = HeapDesc::new(input.long(1 << 32), input.pick(HeapType::ALL))
        .with_flags(HeapFlags::from_bits_retain(input.bits(13)));
    let offset = input.aligned(1 << 24, 1 << 16);
    if heap.check(profile).is_ok_and(|heap| check_placement(&heap, offset, &desc, info).is_ok()) {
        assert!(offset.is_multiple_of(info.alignment) && offset < heap.size_in_bytes);
    }
    true
}

/// Footprints follow each other without overlap, and a copy through one stays in its buffer.
pub fn footprints(bytes: &[u8]) -> bool {
    let input = &mut Input::new(bytes);
    let profile = &profile(input);
    let Some(desc) = checked(input, profile) else { return false };
    let (first, base) = (input.subresource(&desc), input.aligned(1 << 20, 512));
    let count = input.count(desc.subresource_count().saturating_sub(first));
    let Ok(footprints) = desc.copyable_footprints(first, count, base) else { return false };
    assert_eq!(footprints.entries.len(), count as usize);
    let mut end = base;
    for CopyableFootprint { placed, rows, row_size } in &footprints.entries {
        let (pitch, depth) = (placed.footprint.row_pitch, placed.footprint.depth);
        assert!(placed.offset >= end && (desc.is_buffer() || *row_size <= pitch.into()));
        end =
            placed.offset + (u64::from(*rows) * u64::from(depth) - 1) * u64::from(pitch) + row_size;
    }
    // NV11's chroma rows count as twice their size (FOOT-4).
    let last = footprints.entries.last().map(|last| (last.placed.footprint.format, last.row_size));
    let slack = match (desc.format, last) {
        (Format::Nv11, Some((Format::R8G8Typeless, row_size))) => row_size,
        _ => 0,
    };
    assert_eq!(end - base + slack, footprints.total_bytes);

    let size = input.unless(2, end, |input| input.long(end));
    if let Ok(buffer) = ResourceDesc::buffer(size).check(profile) {
        let copy = RegionCopy {
            dst: CopyPart::Footprint(input.footprint(&desc, first)),
            position: input.unless(2, Position::default(), |input| input.position(&desc)),
            src: CopyPart::Subresource(first),
            src_box: input.maybe(|input| input.texel_box(&desc)),
        };
        if let Ok(Some(copy)) = copy.check(&buffer, &desc, false, profile) {
            let CopyEnd::Buffer(to) = copy.dst else { panic!("{copy:?} ends in no buffer") };
            assert!(copy.span(&to).end <= size, "{copy:?} leaves {size} bytes");
        }
    }
    true
}

fn tiling(input: &mut Input<'_>, profile: &Profile) -> Option<ResourceTiling> {
    let side = input.pick(&[600, 4096]);
    let desc = input.tiled_desc(side).check(profile).ok()?;
    desc.check_reserved(profile).ok()?;
    let packing = |it: &mut Input<'_>| MipPacking { first_mip: it.word(4), tiles: it.count(3) };
    ResourceTiling::new(&desc, input.maybe(packing)).ok()
}

/// An accepted mapping or copy stays among the tiles of its resources and of its heap.
pub fn tile_regions(bytes: &[u8]) -> bool {
    const HEAP_TILES: u32 = 64;
    let input = &mut Input::new(bytes);
    let profile = &profile(input);
    let Some(tiling) = tiling(input, profile) else { return false };
    let (total, region) = (tiling.total_tiles(), input.tile_region(&tiling));
    let Ok(runs) = tiling.runs(region) else { return false };
    for run in runs.take(MAX_RUNS) {
        assert!(run.end <= total && (run.is_empty() || tiling.locate(run.end - 1).is_some()));
    }
    let regions = [vec![region], input.some(2, |input| input.tile_region(&tiling))].concat();
    let ranges = input.tile_ranges(&regions, HEAP_TILES);
    let mut updates = Vec::new();
    let push = |update| updates.push(update);
    if tiling.pair_with_ranges(&regions, &ranges, Some(HEAP_TILES.into()), push).is_ok() {
        for TileUpdate { tiles, source } in updates {
            assert!(tiles.end <= total);
            match source {
                TileSource::Null => {}
                TileSource::Single(tile) => assert!(tile < HEAP_TILES),
                TileSource::Consecutive(first) => assert!(first + tiles.len() as u32 <= HEAP_TILES),
            }
        }
    }
    let other = input.maybe(|input| self::tiling(input, profile)).flatten();
    let other = other.as_ref().unwrap_or(&tiling);
    let copies = tiling.pair_with_resource(region.start, other, input.tile(other), region.size);
    for TileMappingCopy { source, destination } in copies.into_iter().flatten() {
        assert!(source.end <= other.total_tiles() && destination + source.len() as u32 <= total);
    }
    let buffer = ResourceDesc::buffer(16 * TILE_BYTES).check(profile).unwrap();
    let (offset, flags) = (input.aligned(buffer.width, 512), input.bits(3));
    if let Ok(copy) =
        tiling.check_copy(region, &buffer, offset, TileCopyFlags::from_bits_retain(flags))
    {
        match tiling.desc().is_buffer() {
            true => assert!(copy.reserved_bytes().end <= tiling.desc().width),
            false => assert!(copy.texture_tiles().count() <= 16),
        }
    }
    true
}

/// Whatever is accepted as a container writes back, and its parts can be read as anything.
pub fn containers(bytes: &[u8]) -> bool {
    // With no checksum, damage reaches the parser.
    let mut bytes = bytes.to_vec();
    bytes.iter_mut().take(20).skip(4).for_each(|byte| *byte = 0);
    let Ok(container) = Container::read(&bytes).map_err(|error| error.to_string()) else {
        return false;
    };
    // Parts may overlap, so that all of them together are far larger than their container.
    let parts = &container.parts()[..container.parts().len().min(16)];
    let written = Container::write(parts);
    let again = Container::read(&written).unwrap();
    assert!(again.is_signed() && again.parts() == parts);
    parts.iter().for_each(|(_, part)| _ = Translation::load(part));
    Bytecode::read(&bytes, Trust::Unsigned).map_err(|error| error.to_string()).is_ok()
}

/// Whatever is accepted as a module can be rewritten in every way that a pipeline asks for.
pub fn spirv(bytes: &[u8]) -> bool {
    let Ok(module) = Module::parse(bytes).map_err(|error| error.to_string()) else { return false };
    assert_eq!(module.expectations().len(), module.resources().len());
    let log_accesses = Some(douze_shader::LogAccesses { first_word: 0, first_resource: 0 });
    let rebound = module
        .rebind(&douze_shader::Rebinding { log_accesses, ..super::rewrites::everything(&module) });
    assert!(
        rebound.len() < 512 * bytes.len() + (32 << 20),
        "{} bytes became {} words",
        bytes.len(),
        rebound.len()
    );
    true
}
