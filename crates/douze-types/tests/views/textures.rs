use douze_types::{Format::*, ShaderResourceViewDesc as Srv, UnorderedAccessViewDesc as Uav};

use crate::*;

fn srv(desc: ResourceDesc, dimension: SrvDimension) -> Result<CheckedView, ViewError> {
    viewed(desc).check_srv(Some(&Srv::new(Unknown, dimension)))
}

#[test]
fn the_default_view_has_every_mip_only_for_shaders_that_read() {
    let array = viewed(square(R8Unorm).with_mips(3).with_array_size(2).with_flags(RT | UAV));
    let read = texture(array.check_srv(None));
    assert_eq!(
        (read.shape, read.range),
        (ViewShape::Texture2dArray, array.desc.all_subresources())
    );
    for written in [texture(array.check_uav(None, None)), array.check_rtv(None).unwrap()] {
        assert_eq!((written.range.mips(), written.range.slices()), (0..1, 0..2));
    }
}

#[test]
fn each_kind_of_view_needs_its_flag() {
    let plain = viewed(square(R32Float));
    assert_refused!(plain.check_rtv(None), ViewError::FlagMissing { flag: RT, .. });
    assert_refused!(plain.check_dsv(None), ViewError::FlagMissing { flag: DS, .. });
    assert_refused!(plain.check_uav(None, None), ViewError::FlagMissing { flag: UAV, .. });
    let denied = viewed(square(D32Float).with_flags(DS | ResourceFlags::DENY_SHADER_RESOURCE));
    assert_refused!(denied.check_srv(None), ViewError::ShaderResourceDenied);
}

#[test]
fn formats_cast_within_their_family_except_across_float_and_sign() {
    for (resource, view, allowed) in [
        (R8G8B8A8Typeless, R8G8B8A8Snorm, true),
        (R8G8B8A8Unorm, R8G8B8A8UnormSrgb, true),
        (R8G8B8A8Unorm, R8G8B8A8Uint, true),
        (R8G8B8A8Unorm, R8G8B8A8Snorm, false),
        (R8G8B8A8Unorm, B8G8R8A8Unorm, false),
        (R32Float, R32Uint, false),
        (D32Float, R32Float, true),
        (D24UnormS8Uint, X24TypelessG8Uint, true),
    ] {
        let result = viewed(square(resource)).check_srv(Some(&Srv::texture_2d(view)));
        let refusal = (!allowed).then_some(ViewError::FormatNotCastable { resource, view });
        assert_eq!(result.err(), refusal);
    }
    assert_refused!(viewed(square(R8Typeless)).check_srv(None), ViewError::TypelessFormat { .. });
    assert_refused!(viewed(square(D32Float)).check_srv(None), ViewError::FormatNotSupported { .. });
}

#[test]
fn only_a_uav_sees_a_typeless_texel_as_one_word() {
    let packed = viewed(square(R8G8B8A8Typeless).with_flags(UAV));
    assert!(packed.check_uav(Some(&Uav::texture_2d(R32Uint, 0)), None).is_ok());
    assert_refused!(
        packed.check_srv(Some(&Srv::texture_2d(R32Uint))),
        ViewError::FormatNotCastable { .. }
    );
}

#[test]
fn a_castable_list_replaces_the_family() {
    let listed = castable(square(R8G8B8A8Unorm), &[R32Float]);
    assert!(listed.check_srv(Some(&Srv::texture_2d(R32Float))).is_ok());
    assert!(listed.check_srv(None).is_ok());
    let srgb = Srv::texture_2d(R8G8B8A8UnormSrgb);
    assert_refused!(listed.check_srv(Some(&srgb)), ViewError::FormatNotCastable { .. });
}

#[test]
fn a_view_of_compressed_blocks_counts_blocks_in_one_subresource() {
    let blocks = castable(square(Bc1Unorm).with_mips(0).with_flags(UAV), &[R32G32Uint]);
    for (mip, side) in [(0, 4), (3, 1)] {
        let view = texture(blocks.check_uav(Some(&Uav::texture_2d(R32G32Uint, mip)), None));
        assert_eq!(view.extent, Extent::new(side, side, 1));
    }
    assert_refused!(
        blocks.check_srv(Some(&Srv::texture_2d(R32G32Uint))),
        ViewError::BlockViewTooWide { mips: 5, .. }
    );
}

#[test]
fn cubes_take_six_square_faces_each() {
    let (mips, faces) = (Span::ALL, square(R8Unorm).with_array_size(13));
    let cubes =
        |faces_viewed| srv(faces, SrvDimension::TextureCubeArray { mips, faces: faces_viewed });
    assert_eq!(texture(cubes(Span::new(1, 12))).range.slices(), 1..13);
    assert_refused!(cubes(Span::ALL), ViewError::PartialCube { faces: 13 });
    let cube = SrvDimension::TextureCube { mips };
    assert_refused!(srv(faces.with_array_size(5), cube), ViewError::SlicesOutOfRange { .. });
    assert_refused!(
        srv(ResourceDesc { height: 8, ..faces }, cube),
        ViewError::CubeNotSquare { .. }
    );
}

#[test]
fn slices_of_a_volume_shrink_with_the_mip_and_stay_one_subresource() {
    let volume = viewed(ResourceDesc::texture_3d(R8Unorm, 8, 8, 8).with_mips(2).with_flags(RT));
    let target = |slices| {
        let dimension = RtvDimension::Texture3d { mip: 1, slices };
        volume.check_rtv(Some(&RenderTargetViewDesc::new(Unknown, dimension)))
    };
    let view = target(Span::new(1, Span::REST)).unwrap();
    assert_eq!((view.layers(), view.range.slices()), (Span::new(1, 3), 0..1));
    assert!(!view.is_overwritten_by(&[], volume.desc));
    assert!(target(Span::ALL).unwrap().is_overwritten_by(&[], volume.desc));
    assert_refused!(target(Span::one(4)), ViewError::SlicesOutOfRange { available: 4, .. });
}

#[test]
fn the_format_decides_the_plane() {
    let depth = viewed(square(R24G8Typeless).with_flags(DS));
    assert_eq!(
        texture(depth.check_srv(Some(&Srv::texture_2d(X24TypelessG8Uint)))).range.planes(),
        1..2
    );
    let target = DepthStencilViewDesc::texture_2d(D24UnormS8Uint, 0);
    assert_eq!(depth.check_dsv(Some(&target)).unwrap().range.planes(), 0..2);
    let wrong = Srv::new(R24UnormX8Typeless, SrvDimension::Texture2d { mips: Span::ALL, plane: 1 });
    assert_refused!(depth.check_srv(Some(&wrong)), ViewError::WrongPlane { expected: 0, .. });
    let stencil =
        DepthStencilViewDesc::texture_2d(Unknown, 0).with_flags(DsvFlags::READ_ONLY_STENCIL);
    assert_refused!(
        viewed(square(D16Unorm).with_flags(DS)).check_dsv(Some(&stencil)),
        ViewError::BadDsvFlags { .. }
    );
}

#[test]
fn shapes_mips_and_clamps_must_fit_the_texture() {
    let flat = square(R8Unorm).with_mips(2);
    assert_refused!(srv(flat, SrvDimension::Texture2dMs), ViewError::WrongShape { .. });
    assert_refused!(
        srv(flat, SrvDimension::Texture3d { mips: Span::ALL }),
        ViewError::WrongShape { .. }
    );
    for mips in [Span::new(0, 0), Span::new(1, 2), Span::new(2, Span::REST), Span::one(u32::MAX)] {
        assert_refused!(
            srv(flat, SrvDimension::Texture2d { mips, plane: 0 }),
            ViewError::MipsOutOfRange { .. }
        );
    }
    for clamp in [-1.0, f32::NAN] {
        let clamped = Srv::texture_2d(Unknown).with_min_lod_clamp(clamp);
        assert_refused!(viewed(flat).check_srv(Some(&clamped)), ViewError::MinLodOutOfRange { .. });
    }
}

#[test]
fn a_feedback_map_is_viewed_as_an_array_of_words() {
    let map =
        square(SamplerFeedbackMinMipOpaque).with_mips(3).with_mip_region(4, 8).with_flags(UAV);
    let view = texture(viewed(map).check_uav(None, None));
    assert_eq!((view.shape, view.format), (ViewShape::Texture2dArray, R32Uint));
    assert_eq!((view.extent, view.range.mips()), (Extent::new(4, 2, 1), 0..3));
    assert_refused!(viewed(map).check_srv(None), ViewError::FormatNotSupported { .. });
}

#[test]
fn component_mappings_keep_the_headers_encoding() {
    assert_eq!(ComponentMapping::DEFAULT.to_raw(), 0x1688);
    assert_eq!(ComponentMapping::from_raw(0x1688), Some(ComponentMapping::DEFAULT));
    for raw in [0, 0x688, 0x168E, 0x1_1688] {
        assert_eq!(ComponentMapping::from_raw(raw), None);
    }
}
