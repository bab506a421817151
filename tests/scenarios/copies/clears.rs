//! Clears of render targets, depth-stencil targets and unordered access views.

use douze::{
    ClearError, ClearFlags, CommandListType, DepthStencilViewDesc, DsvFlags, Error, Features,
    Format, Format::*, FormatSupport1, Rect, RenderTargetViewDesc, ResourceBarrier, ResourceDesc,
    ResourceFlags as Flags, ResourceStates as States, RtvDimension, Span, UavDimension,
    UnorderedAccessViewDesc as Uav, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, require, scenarios};

scenarios![
    every_target_format_takes_its_colour,
    rectangles_are_cut_to_the_target_and_cleared_in_order,
    clearing_one_slice_of_a_volume_keeps_the_others,
    each_plane_is_cleared_alone_while_the_other_is_read,
    every_unordered_format_takes_exact_bits,
    bits_that_no_float_can_carry_reach_a_typeless_texture,
    a_large_rectangle_of_an_unordered_view_is_cleared_on_a_compute_queue,
    some_slices_of_a_volume_are_cleared_through_a_uav,
    a_buffer_clear_writes_only_its_elements,
    a_bad_clear_is_diagnosed,
];

const RT: Flags = Flags::ALLOW_RENDER_TARGET;
const DS: Flags = Flags::ALLOW_DEPTH_STENCIL;
const UAV: Flags = Flags::ALLOW_UNORDERED_ACCESS;

const SIDE: u32 = 8;
const TEXELS: usize = (SIDE * SIDE) as usize;

fn square(format: Format) -> ResourceDesc {
    ResourceDesc::texture_2d(format, SIDE, SIDE)
}

/// Video is viewed in the formats of its planes, so `resources::video` clears that.
fn formats_with(gpu: &Gpu, support: FormatSupport1) -> impl Iterator<Item = Format> {
    let formats = &gpu.device.profile().formats;
    let plain = Format::ALL.iter().copied().filter(|format| !format.is_planar_video());
    plain.filter(move |&format| formats[format].support1.contains(support))
}

/// Sets the part of `rect` that lies in a picture `width` texels wide to `texel`.
pub fn paint(picture: &mut [u8], width: u32, rect: Rect, texel: &[u8]) {
    for (index, old) in (0..).zip(picture.chunks_mut(texel.len())) {
        let (x, y) = (index % width as i32, index / width as i32);
        if (rect.left..rect.right).contains(&x) && (rect.top..rect.bottom).contains(&y) {
            old.copy_from_slice(texel);
        }
    }
}

fn bytes_of(format: Format, texel: u128) -> Vec<u8> {
    texel.to_le_bytes()[..format.block_bytes() as usize].to_vec()
}

fn every_target_format_takes_its_colour(gpu: &Gpu) -> Result<()> {
    // Each is exact in every format, and all but one is out of some format's range.
    let color = [1.0, 0.0, 512.0, 4.0];
    for format in formats_with(gpu, FormatSupport1::RENDER_TARGET) {
        let texture = gpu.committed(&square(format).with_flags(RT), States::RENDER_TARGET)?;
        let view = gpu.device.render_target_view(&texture, None)?;
        gpu.submit(|list| list.clear_render_target_view(&view, color, &[]))?;
        let texel = bytes_of(format, format.texel_layout().unwrap().pack_floats(color));
        assert_eq!(
            gpu.queue.read_texture(&texture, States::RENDER_TARGET)?,
            texel.repeat(TEXELS),
            "{format}"
        );
    }
    Ok(())
}

fn rectangles_are_cut_to_the_target_and_cleared_in_order(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_2d(R8Sint, 2 * SIDE, 2 * SIDE).with_mips(2).with_array_size(3);
    let texture = gpu.committed(&desc.with_flags(RT), States::RENDER_TARGET)?;
    let dimension = RtvDimension::Texture2dArray { mip: 1, slices: Span::new(1, 2) };
    let view = gpu
        .device
        .render_target_view(&texture, Some(&RenderTargetViewDesc::new(Unknown, dimension)))?;
    let clears: [(i8, &[Rect]); 3] = [
        (-7, &[Rect::new(-3, 1, 5, i32::MAX)]),
        (9, &[Rect::new(2, 2, 7, 4), Rect::new(6, 0, 99, 3), Rect::new(5, 5, 1, 6)]),
        (1, &[Rect::new(8, 0, 9, 9)]),
    ];
    let mut expected = [0; TEXELS];
    gpu.submit(|list| {
        for (value, rects) in clears {
            list.clear_render_target_view(&view, [value.into(); 4], rects);
            rects.iter().for_each(|&rect| paint(&mut expected, SIDE, rect, &value.to_le_bytes()));
        }
    })?;
    let top = [0; 4 * TEXELS];
    let all = [&top[..], &[0; TEXELS], &top, &expected, &top, &expected].concat();
    assert_eq!(gpu.queue.read_texture(&texture, States::RENDER_TARGET)?, all);
    Ok(())
}

fn clearing_one_slice_of_a_volume_keeps_the_others(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_3d(R8Uint, SIDE, SIDE, 4).with_flags(RT);
    let heap =
        gpu.heap(gpu.device.allocation_info(&desc)?.size_in_bytes, douze::HeapCategory::Targets)?;
    let placed = gpu.device.create_placed_resource(&heap, 0, &desc, States::RENDER_TARGET)?;
    for volume in [placed, gpu.committed(&desc, States::RENDER_TARGET)?] {
        let mut expected = pattern(19, 4 * TEXELS);
        gpu.queue.upload_texture(&volume, States::RENDER_TARGET, &expected)?;
        let dimension = RtvDimension::Texture3d { mip: 0, slices: Span::one(2) };
        let view = gpu
            .device
            .render_target_view(&volume, Some(&RenderTargetViewDesc::new(Unknown, dimension)))?;
        let list = gpu.record(CommandListType::Direct, |list| {
            list.clear_render_target_view(&view, [5.0; 4], &[])
        })?;
        // lavapipe would keep the slices even through a transition from UNDEFINED.
        assert!(list.emitted_barriers().iter().all(|barrier| barrier.layout_changes.is_empty()));
        gpu.queue.execute_command_lists(&[&list])?;
        expected[2 * TEXELS..3 * TEXELS].fill(5);
        assert_eq!(gpu.queue.read_texture(&volume, States::RENDER_TARGET)?, expected);
    }
    Ok(())
}

fn each_plane_is_cleared_alone_while_the_other_is_read(gpu: &Gpu) -> Result<()> {
    let corner = Rect::new(0, 0, 3, 2);
    let float_one = 1f32.to_le_bytes();
    for (format, one) in [
        (D16Unorm, &[0xFF, 0xFF][..]),
        (D32Float, &float_one),
        (D24UnormS8Uint, &[0xFF, 0xFF, 0xFF, 0]),
        (D32FloatS8X24Uint, &float_one),
    ] {
        let texture = gpu.committed(&square(format).with_flags(DS), States::DEPTH_WRITE)?;
        let view = gpu.device.depth_stencil_view(&texture, None)?;
        let (write, read) = (States::DEPTH_WRITE, States::DEPTH_READ);
        gpu.submit(|list| {
            list.clear_depth_stencil_view(&view, ClearFlags::all(), 7.0, 3, &[]);
            list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, f32::NAN, 9, &[corner]);
            list.resource_barrier(&[ResourceBarrier::subresource_transition(
                &texture, 0, write, read,
            )]);
            list.clear_depth_stencil_view(
                &view,
                ClearFlags::STENCIL,
                0.5,
                200,
                &[corner, Rect::new(7, 7, 8, 8)],
            );
        })?;
        let mut depth = one.repeat(TEXELS);
        paint(&mut depth, SIDE, corner, &vec![0; one.len()]);
        assert_eq!(gpu.queue.read_subresource(&texture, 0, read)?, depth, "{format}");
        if format.has_stencil() {
            let mut stencil = [3; TEXELS];
            paint(&mut stencil, SIDE, corner, &[200]);
            stencil[TEXELS - 1] = 200;
            assert_eq!(gpu.queue.read_subresource(&texture, 1, write)?, stencil, "{format}");
        }
    }
    Ok(())
}

fn every_unordered_format_takes_exact_bits(gpu: &Gpu) -> Result<()> {
    let (mut random, part) = (fastrand::Rng::with_seed(31), Rect::new(1, 2, 4, 7));
    for format in formats_with(gpu, FormatSupport1::TYPED_UNORDERED_ACCESS_VIEW) {
        let texture = gpu.committed(&square(format).with_flags(UAV), States::UNORDERED_ACCESS)?;
        let (view, layout) =
            (gpu.device.unordered_access_view(&texture, None)?, format.texel_layout().unwrap());
        let (bits, floats) = (std::array::from_fn(|_| random.u32(..)), [0.3, -0.7, 1e-5, 2.0]);
        let mut expected = bytes_of(format, layout.pack_bits(bits)).repeat(TEXELS);
        gpu.submit(|list| {
            list.clear_unordered_access_view_uint(&view, bits, &[]);
            if layout.component_type.is_integer() {
                list.clear_unordered_access_view_uint(&view, [1, 2, 3, 0], &[part]);
                paint(&mut expected, SIDE, part, &bytes_of(format, layout.pack_bits([1, 2, 3, 0])));
            } else {
                list.clear_unordered_access_view_float(&view, floats, &[part]);
                paint(&mut expected, SIDE, part, &bytes_of(format, layout.pack_floats(floats)));
            }
        })?;
        assert_eq!(
            gpu.queue.read_texture(&texture, States::UNORDERED_ACCESS)?,
            expected,
            "{format}"
        );
    }
    Ok(())
}

fn bits_that_no_float_can_carry_reach_a_typeless_texture(gpu: &Gpu) -> Result<()> {
    for format in [R32Typeless, R16G16Typeless, R8G8B8A8Typeless] {
        let texture = gpu.committed(&square(format).with_flags(UAV), States::UNORDERED_ACCESS)?;
        let view =
            gpu.device.unordered_access_view(&texture, Some(&Uav::texture_2d(R32Uint, 0)))?;
        // As floats: a subnormal, negative zero, a signalling NaN and a quiet one.
        for word in [1, 0x8000_0000, 0x7F80_7C01, u32::MAX] {
            gpu.submit(|list| list.clear_unordered_access_view_uint(&view, [word, 0, 0, 0], &[]))?;
            let bytes = gpu.queue.read_texture(&texture, States::UNORDERED_ACCESS)?;
            assert_eq!(bytes, word.to_le_bytes().repeat(TEXELS), "{format} {word:#x}");
        }
    }
    Ok(())
}

fn a_large_rectangle_of_an_unordered_view_is_cleared_on_a_compute_queue(gpu: &Gpu) -> Result<()> {
    let desc =
        ResourceDesc::texture_2d(R32G32B32A32Uint, 300, 260).with_array_size(2).with_flags(UAV);
    let texture = gpu.committed(&desc, States::UNORDERED_ACCESS)?;
    let view = gpu.device.unordered_access_view(&texture, None)?;
    let (queue, rects) = (
        gpu.device.create_command_queue(CommandListType::Compute),
        [Rect::new(3, 1, 299, 259), Rect::new(0, 0, 9, 9)],
    );
    gpu.submit_on(&queue, |list| {
        list.clear_unordered_access_view_uint(&view, [1, 2, 3, 4], &rects)
    })?;
    let mut slice = vec![0; 300 * 260 * 16];
    for rect in rects {
        paint(&mut slice, 300, rect, [1, 2, 3, 4].map(u32::to_le_bytes).as_flattened());
    }
    assert!(queue.read_texture(&texture, States::UNORDERED_ACCESS)? == slice.repeat(2));
    Ok(())
}

fn some_slices_of_a_volume_are_cleared_through_a_uav(gpu: &Gpu) -> Result<()> {
    require!(
        gpu.device.capabilities().features.contains(Features::SLICED_VIEW_OF_3D),
        "sliced views of 3D images"
    );
    let desc = ResourceDesc::texture_3d(R8Uint, SIDE, SIDE, 4).with_flags(UAV);
    let volume = gpu.committed(&desc, States::UNORDERED_ACCESS)?;
    let middle = Uav::new(Unknown, UavDimension::Texture3d { mip: 0, slices: Span::new(1, 2) });
    let view = gpu.device.unordered_access_view(&volume, Some(&middle))?;
    gpu.submit(|list| list.clear_unordered_access_view_uint(&view, [6; 4], &[]))?;
    let expected = [0, 6, 6, 0].map(|value| [value; TEXELS]);
    assert_eq!(gpu.queue.read_texture(&volume, States::UNORDERED_ACCESS)?, expected.as_flattened());
    Ok(())
}

fn a_buffer_clear_writes_only_its_elements(gpu: &Gpu) -> Result<()> {
    const SIZE: usize = (1 << 20) + 1024;
    let buffer =
        gpu.committed(&ResourceDesc::buffer(SIZE as u64).with_flags(UAV), States::COMMON)?;
    let values = [0x0403_0201, 0x0807_0605, 9, 10];
    let all = values.map(u32::to_le_bytes);
    let (all, span) = (all.as_flattened(), |left, right| Rect::new(left, 0, right, 1));
    let mut expected = vec![0; SIZE];
    for (desc, rects, bytes, element) in [
        (Uav::typed_buffer(R32G32B32A32Uint, 16, 65560), &[][..], 256..1_049_216, all),
        (Uav::raw_buffer(64, 9), &[], 256..292, &all[..4]),
        (Uav::structured_buffer(32, 5, 24), &[span(2, 9), span(1, 3)], 792..888, &all[..4]),
        (Uav::typed_buffer(R8Uint, 512, 7), &[], 512..519, &[1]),
        (Uav::typed_buffer(R8G8Uint, 0, 64), &[span(3, 6), Rect::new(0, 1, 9, 2)], 6..12, &[1, 5]),
    ] {
        let view = gpu.device.unordered_access_view(&buffer, Some(&desc))?;
        gpu.submit(|list| list.clear_unordered_access_view_uint(&view, values, rects))?;
        expected[bytes].chunks_mut(element.len()).for_each(|old| old.copy_from_slice(element));
        assert!(gpu.read_buffer(&buffer)? == expected, "{desc:?}");
    }
    Ok(())
}

fn a_bad_clear_is_diagnosed(gpu: &Gpu) -> Result<()> {
    use CommandListType::{Compute, Copy, Direct};
    let (device, other) = (&gpu.device, gpu.another(|_| ())?);
    let colour = gpu.committed(&square(R32Uint).with_flags(RT | UAV), States::COMMON)?;
    let depth = gpu.committed(&square(D32Float).with_flags(DS), States::DEPTH_WRITE)?;
    let (rtv, uav) =
        (device.render_target_view(&colour, None)?, device.unordered_access_view(&colour, None)?);
    let locked = DepthStencilViewDesc::texture_2d(Unknown, 0).with_flags(DsvFlags::READ_ONLY_DEPTH);
    let dsv = device.depth_stencil_view(&depth, Some(&locked))?;

    let clear_depth =
        |flags| gpu.record(Direct, |list| list.clear_depth_stencil_view(&dsv, flags, 0.0, 0, &[]));
    assert_error!(clear_depth(ClearFlags::NONE), Error::Clear(ClearError::BadFlags { .. }));
    assert_error!(clear_depth(ClearFlags::DEPTH), Error::Clear(ClearError::ReadOnlyPlane { .. }));
    let floats =
        gpu.record(Direct, |list| list.clear_unordered_access_view_float(&uav, [0.0; 4], &[]));
    assert_error!(floats, Error::Clear(ClearError::FloatsIntoIntegers { .. }));
    assert_error!(
        gpu.record(Compute, |list| list.clear_render_target_view(&rtv, [0.0; 4], &[])),
        Error::State(_)
    );
    assert_error!(
        gpu.record(Copy, |list| list.clear_unordered_access_view_uint(&uav, [0; 4], &[])),
        Error::State(_)
    );
    let foreign = other.record(Direct, |list| list.clear_render_target_view(&rtv, [0.0; 4], &[]));
    assert_error!(foreign, Error::Usage(UsageError::OtherDevice { .. }));
    Ok(())
}
