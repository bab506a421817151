use douze_types::Format::*;

use crate::*;

#[test]
fn floats_are_converted_as_d3d_converts_them() {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    for (format, values, texel) in [
        (R8G8B8A8Unorm, [1.0, 0.5, -3.0, nan], 0x0000_80FF),
        (B8G8R8A8Unorm, [1.0, 0.0, 0.2, 2.0], 0xFFFF_0033),
        (R8G8B8A8UnormSrgb, [0.5, 0.0, 1.0, 0.5], 0x80FF_00BC),
        (R8G8B8A8Snorm, [-1.0, -9.0, 1.0, 0.0], 0x007F_8181),
        (R8G8B8A8Uint, [1.9, 300.0, -1.0, nan], 0x0000_FF01),
        (R8G8B8A8Sint, [-1.9, 300.0, -300.0, 0.0], 0x0080_7FFF),
        (R10G10B10A2Unorm, [1.0, 0.0, 0.0, 1.0], 0xC000_03FF),
        (B5G6R5Unorm, [1.0, 0.0, 0.0, 1.0], 0xF800),
        (A8Unorm, [0.0, 0.0, 0.0, 1.0], 0xFF),
        (R16G16B16A16Float, [1.0, -2.5, 1e9, -infinity], 0xFC00_7BFF_C100_3C00),
        (R16G16B16A16Float, [6e-8, 1.0009, nan, 0.0], 0x0000_7E00_3C00_0001),
        (R11G11B10Float, [1.0, -1.0, 1.0, 0.0], 0x7800_03C0),
        (R32G32Float, [1.0, -0.0, 0.0, 0.0], 0x8000_0000_3F80_0000),
    ] {
        assert_eq!(
            format.texel_layout().unwrap().pack_floats(values),
            texel,
            "{format} {values:?}"
        );
    }
}

#[test]
fn exact_floats_pack_back_to_the_same_texel() {
    let mut random = fastrand::Rng::with_seed(7);
    for layout in Format::ALL.iter().filter_map(|format| format.texel_layout()) {
        assert_eq!(
            layout.channels.iter().map(|channel| channel.bits).sum::<u32>(),
            8 * layout.bytes
        );
        assert_eq!(layout.exact_floats(0), Some([0.0; 4]));
        for _ in 0..500 {
            let texel = layout.pack_bits(std::array::from_fn(|_| random.u32(..)));
            assert_eq!(layout.pack_bits(layout.unpack_bits(texel)), texel);
            if let Some(floats) = layout.exact_floats(texel) {
                assert_eq!(layout.pack_floats(floats), texel, "{layout:?}");
            }
        }
    }
    for (format, texel) in [(R8Snorm, 0x80), (R32Float, 1), (R16Float, 0x7E00), (R16Float, 0x8000)]
    {
        assert_eq!(format.texel_layout().unwrap().exact_floats(texel), None);
    }
}

#[test]
fn uint_clears_keep_the_low_bits_and_float_clears_refuse_integers() {
    let buffer = viewed(ResourceDesc::buffer(64).with_flags(UAV));
    let view = |desc| buffer.check_uav(Some(&desc), None).unwrap();
    let pairs = view(UnorderedAccessViewDesc::typed_buffer(R8G8Uint, 0, 4));
    let words = view(UnorderedAccessViewDesc::raw_buffer(0, 4));
    let value = UavClearValue::Uint([0x101, 0x202, 3, 4]);
    assert_eq!(value.pattern(&pairs).unwrap().to_le_bytes()[..], [1, 2].repeat(8));
    assert_eq!(value.pattern(&words).unwrap().to_le_bytes()[..], [1, 1, 0, 0].repeat(4));
    for view in [pairs, words] {
        assert_refused!(
            UavClearValue::Float([0.0; 4]).pattern(&view),
            ClearError::FloatsIntoIntegers { .. }
        );
    }
}

#[test]
fn rectangles_are_cut_to_the_view() {
    let extent = Extent::new(8, 4, 2);
    let boxes = |rects: &[Rect]| cleared_boxes(extent, rects).collect::<Vec<_>>();
    let corner = Rect::new(-5, 2, 3, i32::MAX);
    assert_eq!(boxes(&[]), [TexelBox::whole(extent)]);
    assert_eq!(boxes(&[corner, Rect::new(i32::MIN, 0, 9, 9)]), [TexelBox::whole(extent)]);
    assert_eq!(boxes(&[corner]), [TexelBox::new(0..3, 2..4, 0..2)]);
    assert_eq!(boxes(&[Rect::new(4, 0, 2, 4), Rect::new(8, 0, 9, 4)]), []);
}

#[test]
fn a_depth_clear_names_planes_that_the_view_can_write() {
    let view = |format, flags| {
        let desc = DepthStencilViewDesc::texture_2d(format, 0).with_flags(flags);
        viewed(square(format).with_flags(DS)).check_dsv(Some(&desc)).unwrap()
    };
    let (depth_only, locked) =
        (view(D32Float, DsvFlags::NONE), view(D24UnormS8Uint, DsvFlags::READ_ONLY_DEPTH));
    assert_eq!(ClearFlags::all().check(&depth_only), Ok(ClearFlags::DEPTH));
    assert_eq!(ClearFlags::STENCIL.check(&locked), Ok(ClearFlags::STENCIL));
    assert_refused!(
        ClearFlags::all().check(&locked),
        ClearError::ReadOnlyPlane { planes: ClearFlags::DEPTH }
    );
    for flags in [ClearFlags::NONE, ClearFlags::from_bits_retain(5)] {
        assert_refused!(flags.check(&depth_only), ClearError::BadFlags { .. });
    }
}
