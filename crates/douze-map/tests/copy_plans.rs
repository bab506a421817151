//! The Vulkan commands that each kind of copy becomes.

use ash::vk::{self, Format as Vk, ImageAspectFlags as Aspect, QueueFlags};
use douze_map::*;
use douze_types::Format::*;
use douze_types::*;

/// One end of a copy: a resource, the part of it that is copied, and what stands behind it.
struct End(CheckedDesc, CopyPart, Backing);

fn profile() -> Profile {
    Profile { unrestricted_copy_pitch: true, ..Profile::reference(FeatureLevel::Level12_2) }
}

fn image(desc: ResourceDesc, format: Vk, subresource: u32) -> End {
    let desc = desc.check(&profile()).unwrap();
    let aspects = match format {
        Vk::D32_SFLOAT => Aspect::DEPTH,
        Vk::D24_UNORM_S8_UINT | Vk::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
        _ => Aspect::COLOR,
    };
    let Extent { width, height, depth } = desc.mip_extent(0);
    let backing = ImageBacking {
        image_type: vk::ImageType::from_raw(
            desc.dimension as i32 - ResourceDimension::Texture1d as i32,
        ),
        format,
        aspects,
        extent: vk::Extent3D { width, height, depth },
        samples: vk::SampleCountFlags::from_raw(desc.sample_desc.count),
    };
    End(desc, CopyPart::Subresource(subresource), Backing::Image(backing))
}

/// A square footprint in a buffer that starts 65536 bytes into its `VkBuffer`.
fn rows(offset: u64, format: Format, size: u32, row_pitch: u32) -> End {
    let footprint = SubresourceFootprint { format, width: size, height: size, depth: 1, row_pitch };
    let desc = ResourceDesc::buffer(1 << 30).check(&profile()).unwrap();
    End(
        desc,
        CopyPart::Footprint(PlacedFootprint { offset, footprint }),
        Backing::Buffer { offset: 65536 },
    )
}

fn square(format: Format, size: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(format, size, size).with_mips(1)
}

fn depth(format: Format) -> ResourceDesc {
    square(format, 8).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL)
}

fn plan_for(capabilities: &Capabilities, src: &End, dst: &End) -> CopyPlan {
    let region = RegionCopy { dst: dst.1, position: Position::ORIGIN, src: src.1, src_box: None };
    let copy = region.check(&dst.0, &src.0, false, &profile()).unwrap().unwrap();
    plan_copy(&copy, src.2, dst.2, false, capabilities, 0)
}

fn plan_on(queue_flags: QueueFlags, granularity: u32, src: &End, dst: &End) -> CopyPlan {
    let mut capabilities = Capabilities::reference();
    let family = &mut capabilities.queue_families[0];
    (family.queue_flags, family.min_image_transfer_granularity.width) = (queue_flags, granularity);
    plan_for(&capabilities, src, dst)
}

fn route(src: &End, dst: &End) -> CopyRoute {
    plan_on(QueueFlags::GRAPHICS, 1, src, dst).route
}

fn staged(src: &End, dst: &End) -> StagedCopy {
    match route(src, dst) {
        CopyRoute::Staged(staged) => staged,
        other => panic!("{other:?} is not staged"),
    }
}

#[test]
fn an_upload_counts_its_pitch_in_texels_and_stops_at_the_edge_of_the_mip() {
    let mip = image(square(Bc1Unorm, 24).with_mips(3), Vk::BC1_RGBA_UNORM_BLOCK, 2);
    let CopyRoute::Direct(Transfer::BufferToImage(region)) =
        route(&rows(512, Bc1Unorm, 8, 256), &mip)
    else {
        panic!("an aligned upload is one command");
    };
    assert_eq!((region.buffer_offset, region.buffer_row_length), (65536 + 512, 128));
    assert_eq!(region.image_extent, vk::Extent3D { width: 6, height: 6, depth: 1 });
    assert_eq!(region.image_subresource.mip_level, 2);
}

#[test]
fn blocks_join_texels_directly_unless_they_overhang() {
    let compressed = |mip| image(square(Bc1Unorm, 4).with_mips(3), Vk::BC1_RGBA_UNORM_BLOCK, mip);
    let integers = image(square(R32G32Uint, 1), Vk::R32G32_UINT, 0);
    assert!(matches!(
        route(&integers, &compressed(0)),
        CopyRoute::Direct(Transfer::ImageToImage(_))
    ));
    assert_eq!(staged(&integers, &compressed(2)).conversion, None);
    assert_eq!(staged(&compressed(1), &compressed(0)).conversion, None);
}

#[test]
fn depth_reaches_colour_through_a_buffer_or_by_drawing() {
    let colour = square(R32Float, 8).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let ends = |samples| {
        let src = image(depth(D32Float).with_samples(samples), Vk::D32_SFLOAT, 0);
        (src, image(colour.with_samples(samples), Vk::R32_SFLOAT, 0))
    };
    let (src, dst) = ends(1);
    assert_eq!(staged(&src, &dst).conversion, None);
    let (src, dst) = ends(4);
    assert!(matches!(
        route(&src, &dst),
        CopyRoute::Drawn(DrawnCopy { colour_format: Vk::R32_UINT, .. })
    ));
    assert!(matches!(route(&src, &src), CopyRoute::Direct(_)));
}

#[test]
fn depth_of_24_bits_is_converted_to_what_d3d12_copies() {
    let buffer = rows(0, R32Typeless, 8, 256);
    let native = image(depth(D24UnormS8Uint), Vk::D24_UNORM_S8_UINT, 0);
    let substitute = |plane| image(depth(D24UnormS8Uint), Vk::D32_SFLOAT_S8_UINT, plane);
    assert!(matches!(route(&buffer, &native), CopyRoute::Direct(_)));
    assert_eq!(staged(&native, &buffer).conversion, Some(DepthConversion::ZeroTopByte));
    assert_eq!(staged(&buffer, &substitute(0)).conversion, Some(DepthConversion::Unorm24ToFloat));
    assert_eq!(staged(&substitute(0), &buffer).conversion, Some(DepthConversion::FloatToUnorm24));
    assert!(matches!(route(&substitute(0), &substitute(0)), CopyRoute::Direct(_)));
    assert!(matches!(route(&substitute(1), &rows(0, R8Typeless, 8, 256)), CopyRoute::Direct(_)));
}

#[test]
fn twelve_byte_texels_are_repacked_at_an_offset_that_they_divide() {
    let texture = image(square(R32G32B32Float, 4), Vk::R32G32B32_SFLOAT, 0);
    let piece = staged(&rows(0, R32G32B32Float, 4, 256), &texture).pieces(16).next().unwrap();
    let (Transfer::BufferToBuffer(gather), Transfer::BufferToImage(scatter)) =
        (piece.gather, piece.scatter)
    else {
        panic!("{piece:?} does not repack rows");
    };
    let regions = gather.regions().map(|row| (row.src_offset - 65536, row.dst_offset, row.size));
    assert!(regions.eq([(0, 24, 48), (256, 72, 48), (512, 120, 48), (768, 168, 48)]));
    assert_eq!((scatter.buffer_offset, scatter.buffer_row_length), (24, 0));
}

#[test]
fn a_large_detour_reuses_a_bounded_scratch_buffer() {
    let desc = square(D24UnormS8Uint, 4096).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let staged = staged(&image(desc, Vk::D24_UNORM_S8_UINT, 0), &rows(0, R32Typeless, 4096, 16384));
    assert!(staged.scratch_size() < 9 << 20);
    assert!(staged.pieces(0).all(|piece| piece.size <= staged.scratch_size()));
    assert_eq!(staged.pieces(0).map(|piece| piece.size).sum::<u64>(), 64 << 20);
}

#[test]
fn other_families_hand_over_only_what_they_cannot_do() {
    let colour = image(square(R8Uint, 8), Vk::R8_UINT, 0);
    let stencil = image(depth(D24UnormS8Uint), Vk::D24_UNORM_S8_UINT, 1);
    let buffer = rows(0, R8Uint, 8, 256);
    for family in [QueueFlags::TRANSFER, QueueFlags::COMPUTE] {
        assert!(!plan_on(family, 1, &buffer, &colour).needs_graphics_family);
        assert!(plan_on(family, 1, &buffer, &stencil).needs_graphics_family);
    }
    assert!(plan_on(QueueFlags::TRANSFER, 16, &buffer, &colour).needs_graphics_family);

    let odd = rows(1, R8Uint, 8, 256);
    assert!(matches!(plan_on(QueueFlags::TRANSFER, 1, &odd, &colour).route, CopyRoute::Staged(_)));
    assert!(matches!(plan_on(QueueFlags::COMPUTE, 1, &odd, &colour).route, CopyRoute::Direct(_)));
}

#[test]
fn a_driver_that_copies_both_planes_is_never_asked_for_one() {
    let mut faulty = Capabilities::reference();
    faulty.workarounds.copies_both_planes = true;
    let stencil = image(depth(D24UnormS8Uint), Vk::D24_UNORM_S8_UINT, 1);
    let only_depth = image(depth(D32Float), Vk::D32_SFLOAT, 0);
    assert!(matches!(route(&stencil, &stencil), CopyRoute::Direct(_)));
    assert!(matches!(plan_for(&faulty, &stencil, &stencil).route, CopyRoute::Staged(_)));
    assert!(matches!(plan_for(&faulty, &only_depth, &only_depth).route, CopyRoute::Direct(_)));
}
