//! The rules of copies: COPY-1 to COPY-6 and MAP-6.

use douze_types::CopySide::{Destination, Source};
use douze_types::Format::*;
use douze_types::*;

type Checked = Result<Option<CheckedCopy>, CopyError>;

macro_rules! assert_refused {
    ($result:expr, $variant:ident $($fields:tt)?) => {
        let result = $result;
        assert!(matches!(result, Err(CopyError::$variant $($fields)?)), "{result:?}");
    };
}

fn profile() -> Profile {
    Profile { unrestricted_copy_pitch: false, ..Profile::reference(FeatureLevel::Level12_2) }
}

fn checked(desc: ResourceDesc) -> CheckedDesc {
    desc.check(&profile()).unwrap()
}

fn texture(format: Format, size: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(format, size, size).with_mips(1)
}

fn depth(format: Format) -> ResourceDesc {
    texture(format, 16).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL)
}

fn multisampled(count: u32) -> ResourceDesc {
    texture(R8G8B8A8Unorm, 16).with_flags(ResourceFlags::ALLOW_RENDER_TARGET).with_samples(count)
}

fn footprint(offset: u64, format: Format, size: u32, row_pitch: u32) -> CopyPart {
    let footprint = SubresourceFootprint { format, width: size, height: size, depth: 1, row_pitch };
    CopyPart::Footprint(PlacedFootprint { offset, footprint })
}

const WHOLE: RegionCopy = RegionCopy {
    dst: CopyPart::Subresource(0),
    position: Position::ORIGIN,
    src: CopyPart::Subresource(0),
    src_box: None,
};

fn boxed(x: std::ops::Range<u32>, y: std::ops::Range<u32>) -> RegionCopy {
    RegionCopy { src_box: Some(TexelBox::new(x, y, 0..1)), ..WHOLE }
}

fn check(copy: RegionCopy, dst: ResourceDesc, src: ResourceDesc) -> Checked {
    copy.check(&checked(dst), &checked(src), false, &profile())
}

fn upload(src: CopyPart, dst: ResourceDesc) -> Checked {
    check(RegionCopy { src, ..WHOLE }, dst, ResourceDesc::buffer(8192))
}

fn copy_resource(dst: ResourceDesc, src: ResourceDesc) -> Result<Vec<CheckedCopy>, CopyError> {
    Ok(checked(dst).check_copy_from(&checked(src), false)?.collect())
}

#[test]
fn a_resource_copies_between_its_subresources_but_not_within_one() {
    let array = checked(texture(R8Unorm, 8).with_array_size(2));
    let across = RegionCopy { dst: CopyPart::Subresource(1), ..WHOLE };
    assert!(across.check(&array, &array, true, &profile()).unwrap().is_some());
    assert_refused!(WHOLE.check(&array, &array, true, &profile()), SameSubresource { index: 0 });
    assert_refused!(array.check_copy_from(&array, true).map(Iterator::count), SameResource);
}

#[test]
fn regions_must_lie_inside_both_ends() {
    let desc = texture(R8Unorm, 8);
    assert_refused!(check(boxed(0..9, 0..8), desc, desc), BoxOutside { side: Source, .. });
    assert_refused!(check(boxed(0..u32::MAX, 0..8), desc, desc), BoxOutside { .. });
    for position in [Position::new(1, 0, 0), Position::new(0, u32::MAX, 0), Position::new(0, 0, 1)]
    {
        assert_refused!(check(RegionCopy { position, ..WHOLE }, desc, desc), DoesNotFit { .. });
    }
    let missing = RegionCopy { dst: CopyPart::Subresource(u32::MAX), ..WHOLE };
    assert_refused!(check(missing, desc, desc), NoSuchSubresource { side: Destination, .. });
    assert_eq!(check(boxed(4..4, 0..8), desc, desc), Ok(None));
}

#[test]
fn a_footprint_lies_inside_a_buffer() {
    let desc = texture(R8Unorm, 8);
    let in_texture = RegionCopy { src: footprint(0, R8Unorm, 8, 256), ..WHOLE };
    assert_refused!(check(in_texture, desc, desc), FootprintInTexture { side: Source });
    assert_refused!(upload(footprint(0, R8Unorm, 0, 256), desc), EmptyFootprint { .. });
    for (offset, size, pitch) in [(6656, 8, 256), (u64::MAX - 511, 8, 256), (0, 1 << 31, 1 << 31)] {
        assert_refused!(
            upload(footprint(offset, R8Unorm, size, pitch), desc),
            FootprintOutside { .. }
        );
    }
    // The last row needs no padding.
    assert!(check(in_texture, desc, ResourceDesc::buffer(7 * 256 + 8)).is_ok());
}

#[test]
fn footprints_are_aligned_unless_the_device_lifts_that() {
    let desc = texture(R32Uint, 8);
    assert_refused!(
        upload(footprint(256, R32Uint, 8, 256), desc),
        FootprintOffset { multiple: 512, .. }
    );
    assert_refused!(
        upload(footprint(0, R32Uint, 8, 32), desc),
        RowPitchAlignment { multiple: 256, .. }
    );
    assert_refused!(
        upload(footprint(0, R32Uint, 8, 0), desc),
        RowPitchTooSmall { row_size: 32, .. }
    );

    let lifted = Profile { unrestricted_copy_pitch: true, ..profile() };
    let (dst, buffer) = (checked(desc), checked(ResourceDesc::buffer(4096)));
    let upload = |src| RegionCopy { src, ..WHOLE }.check(&dst, &buffer, false, &lifted);
    assert!(upload(footprint(4, R32Uint, 8, 36)).is_ok());
    assert_refused!(upload(footprint(2, R32Uint, 8, 36)), FootprintOffset { multiple: 4, .. });
}

#[test]
fn a_box_in_a_footprint_starts_at_its_own_byte() {
    let copy = RegionCopy { src: footprint(512, R32Uint, 8, 256), ..boxed(2..5, 3..4) };
    let copy = check(copy, texture(R32Uint, 8), ResourceDesc::buffer(4096)).unwrap().unwrap();
    let rows = BufferEnd { offset: 512 + 3 * 256 + 2 * 4, row_pitch: 256, slice_pitch: 2048 };
    assert_eq!((copy.src, copy.blocks), (CopyEnd::Buffer(rows), Extent::new(3, 1, 1)));
}

#[test]
fn compressed_copies_keep_to_the_block_grid_even_in_tiny_mips() {
    let desc = texture(Bc1Unorm, 8).with_mips(4);
    assert_refused!(check(boxed(0..2, 0..4), desc, desc), BoxOffGrid { .. });
    let shifted = RegionCopy { position: Position::new(2, 0, 0), ..boxed(0..4, 0..4) };
    assert_refused!(check(shifted, desc, desc), PositionOffGrid { .. });
    assert_refused!(upload(footprint(0, Bc1Unorm, 2, 256), desc), FootprintOffGrid { .. });

    let into_one_texel = RegionCopy { dst: CopyPart::Subresource(3), ..boxed(4..8, 4..8) };
    assert_eq!(check(into_one_texel, desc, desc).unwrap().unwrap().blocks, Extent::new(1, 1, 1));
}

#[test]
fn formats_pair_within_a_family_or_block_for_texel() {
    let pairs = [
        (R8G8B8A8Unorm, R8G8B8A8Sint, true),
        (R32Typeless, D32Float, true),
        (R9G9B9E5SharedExp, R32Uint, true),
        (Bc1UnormSrgb, R16G16B16A16Uint, true),
        (Bc4Snorm, R32G32Typeless, true),
        (Bc7Unorm, R32G32B32A32Sint, true),
        (R8G8B8A8Unorm, B8G8R8A8Unorm, false),
        (R8G8B8A8Uint, R32Uint, false),
        (Bc1Unorm, Bc4Unorm, false),
        (Bc1Unorm, R32G32Float, false),
        (Bc3Unorm, R32G32Uint, false),
    ];
    for (a, b, legal) in pairs {
        for (src, dst) in [(a, b), (b, a)] {
            let result = check(boxed(0..4, 0..4), texture(dst, 16), texture(src, 16));
            let refusal = (!legal).then_some(CopyError::IncompatibleFormats { src, dst });
            assert_eq!(result.err(), refusal);
        }
    }
}

#[test]
fn depth_and_multisampled_subresources_move_plane_by_plane() {
    let desc = depth(D24UnormS8Uint);
    assert!(check(boxed(0..8, 0..8), desc, desc).is_ok());
    assert!(upload(footprint(0, R32Typeless, 8, 256), desc).is_ok());
    assert_refused!(upload(footprint(0, D24UnormS8Uint, 16, 256), desc), PlanarFootprint { .. });
    assert_refused!(upload(footprint(0, R8Typeless, 16, 256), desc), IncompatibleFormats { .. });
    assert!(upload(footprint(0, R32Typeless, 16, 256), desc).is_ok());
    let stencil = RegionCopy { src: CopyPart::Subresource(1), ..WHOLE };
    assert_eq!(check(stencil, texture(R8Uint, 16), desc).unwrap().unwrap().block_bytes, 1);

    assert!(check(boxed(0..8, 0..8), multisampled(4), multisampled(4)).is_ok());
    assert_refused!(
        check(WHOLE, multisampled(2), multisampled(4)),
        SampleCountsDiffer { src: 4, dst: 2 }
    );
    let from_buffer = upload(footprint(0, R8G8B8A8Unorm, 16, 256), multisampled(4));
    assert_refused!(from_buffer, SampleCountsDiffer { src: 1, dst: 4 });
}

#[test]
fn whole_resources_must_match() {
    let (desc, buffer) = (texture(R8G8B8A8Unorm, 16), ResourceDesc::buffer);
    assert_refused!(copy_resource(desc, buffer(1024)), DimensionsDiffer { .. });
    assert_refused!(copy_resource(buffer(8), buffer(4)), BufferSizesDiffer { src: 4, dst: 8 });
    assert_refused!(copy_resource(desc, texture(R8G8B8A8Unorm, 8)), SizesDiffer { .. });
    assert_refused!(copy_resource(desc, texture(R32Uint, 16)), IncompatibleFormats { .. });
    assert_refused!(copy_resource(desc, desc.with_mips(2)), SubresourcesDiffer { .. });
    assert_refused!(copy_resource(desc, desc.with_array_size(2)), SubresourcesDiffer { .. });
    assert_refused!(copy_resource(desc, multisampled(4)), SampleDescsDiffer { .. });
    assert!(copy_resource(texture(R32G32Uint, 4), texture(Bc1Unorm, 16)).is_ok());
}

#[test]
fn a_whole_resource_takes_one_copy_for_each_mip_and_plane() {
    let desc = depth(D32FloatS8X24Uint).with_mips(2).with_array_size(3);
    let copies = copy_resource(desc, desc).unwrap();
    let shape = |copy: &CheckedCopy| (copy.blocks.width, copy.block_bytes, copy.array_slices);
    assert!(copies.iter().map(shape).eq([(16, 4, 3), (8, 4, 3), (16, 1, 3), (8, 1, 3)]));
}

#[test]
fn feedback_maps_are_copied_only_whole() {
    let map = |region| {
        let desc =
            texture(SamplerFeedbackMinMipOpaque, 64).with_mips(3).with_mip_region(region, region);
        desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS)
    };
    assert_refused!(check(WHOLE, map(8), map(8)), FeedbackRegion { .. });
    assert_refused!(copy_resource(map(8), map(16)), MipRegionsDiffer);
    let copies = copy_resource(map(8), map(8)).unwrap();
    assert!(copies.iter().map(|copy| copy.blocks).eq([Extent::new(8, 8, 1)]));
}

#[test]
fn cpu_copies_check_the_box_and_the_callers_memory() {
    let write = |desc, area, row, slice, size| {
        checked(desc).check_cpu_copy(Destination, 0, area, Pitches { row, slice }, size)
    };
    let volume = ResourceDesc::texture_3d(R16Uint, 4, 4, 2).with_mips(1);
    assert!(write(volume, None, 10, 40, 78).unwrap().is_some());
    assert_refused!(write(volume, None, 10, 40, 77), MemoryTooSmall { needed: 78, .. });
    assert_refused!(write(volume, None, 7, 40, 999), RowPitchTooSmall { .. });
    assert_refused!(write(volume, None, 10, 37, 999), SlicePitchTooSmall { .. });
    assert_eq!(write(volume, Some(TexelBox::new(2..2, 0..4, 0..1)), 0, 0, 0), Ok(None));
    assert_refused!(
        write(volume, Some(TexelBox::new(5..5, 0..4, 0..1)), 0, 0, 0),
        BoxOutside { .. }
    );
    let off_grid = Some(TexelBox::new(0..2, 0..4, 0..1));
    assert_refused!(write(texture(Bc1Unorm, 8), off_grid, 16, 0, 99), BoxOffGrid { .. });
    assert_refused!(write(ResourceDesc::buffer(8), None, 8, 8, 8), NotATexture);
    assert_refused!(write(depth(D32Float), None, 64, 0, 1024), DepthStencilOnCpu);
}

#[test]
fn pieces_cover_a_copy_once_and_in_order() {
    let volume = checked(ResourceDesc::texture_3d(R32Uint, 5, 7, 3).with_mips(1));
    let copy = volume.packed_copy(Source, 0, 100).unwrap();
    for max_bytes in [1, 20, 65, 140, 300, u64::MAX] {
        let mut next = 100;
        for piece in copy.pieces(max_bytes) {
            let (CopyEnd::Texture(src), CopyEnd::Buffer(dst)) = (piece.src, piece.dst) else {
                panic!("{piece:?} changed its ends");
            };
            assert!(piece.packed_size() <= max_bytes.max(20) && piece.is_packed(&dst));
            assert_eq!(dst.offset, next);
            assert_eq!(100 + u64::from(src.first_block.z * 7 + src.first_block.y) * 20, next);
            next += piece.packed_size();
        }
        assert_eq!(next, 100 + 420);
    }
}
