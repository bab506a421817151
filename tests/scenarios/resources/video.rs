//! Formats whose texels share their colour: planar video, and the two pair formats.

use douze::{Format::*, ResourceFlags as Flags, ResourceStates as States, *};
use douze_tests::{
    Gpu, Result, assert_error, paint, pattern, require, scenarios, set_graphics, set_viewport,
    shader,
};

scenarios![
    new_video_and_pairs_are_zeros,
    shaders_read_each_plane_at_its_own_size,
    each_plane_is_drawn_to_and_cleared_alone,
    a_plane_is_cleared_through_a_uav,
    a_skipped_copy_leaves_planes_and_pairs_alone,
    a_view_of_video_fits_one_plane,
    each_texel_of_a_pair_has_its_own_green,
];

/// Each format, with the formats of its luma and its chroma.
const VIDEO: [[Format; 3]; 2] = [[Nv12, R8Unorm, R8G8Unorm], [P010, R16Unorm, R16G16Unorm]];

/// Four texels by two, so the chroma is two by one.
fn frame(gpu: &Gpu, format: Format, flags: Flags) -> Result<ResourceDesc> {
    let desc = ResourceDesc::texture_2d(format, 4, 2).with_flags(flags);
    require!(desc.check(gpu.device.profile()).is_ok(), "planar video with these uses");
    Ok(desc)
}

/// Bytes that stand for themselves, over 255, in a channel of either size.
fn channels(format: Format, bytes: &[u8]) -> Vec<u8> {
    bytes.iter().flat_map(|&byte| vec![byte; format.block_bytes() as usize]).collect()
}

/// What a shader loads from each texel of a view, in 255ths.
fn load(
    gpu: &Gpu,
    texture: &Resource,
    view: &ShaderResourceViewDesc,
    [width, height]: [u32; 2],
) -> Result<Vec<[u8; 4]>> {
    let state = GraphicsState::new(&[R8G8B8A8Unorm]);
    let pipeline = gpu.graphics(shader!("cover"), shader!("load_texel"), state)?;
    let target = gpu.target(ResourceDesc::texture_2d(R8G8B8A8Unorm, width, height))?;
    let views = gpu.views(1)?;
    gpu.device.create_shader_resource_view(texture, Some(view), views.cpu(0))?;
    gpu.submit(|list| {
        list.set_descriptor_heaps(&[&views]);
        set_graphics(list, &pipeline);
        list.set_graphics_root_descriptor_table(1, views.gpu(0));
        target.set(list, None);
        paint(list, [0.0; 4], 0.0);
    })?;
    Ok(target.texels(gpu)?.into_iter().map(u32::to_le_bytes).collect())
}

fn new_video_and_pairs_are_zeros(gpu: &Gpu) -> Result<()> {
    for (format, size) in [(R8G8B8G8Unorm, 16), (Nv12, 12), (P010, 24)] {
        let desc = frame(gpu, format, Flags::NONE)?;
        // The second texture may get the memory of the first.
        for _ in 0..2 {
            let texture = gpu.committed(&desc, States::COMMON)?;
            assert_eq!(gpu.queue.read_texture(&texture, States::COMMON)?, vec![0; size]);
            gpu.queue.upload_texture(&texture, States::COMMON, &pattern(1, size))?;
            gpu.queue.wait_idle()?;
        }
    }
    Ok(())
}

fn shaders_read_each_plane_at_its_own_size(gpu: &Gpu) -> Result<()> {
    for [format, luma, chroma] in VIDEO {
        let texture = gpu.committed(&frame(gpu, format, Flags::NONE)?, States::COMMON)?;
        let texels = channels(format, &[1, 2, 3, 4, 5, 6, 7, 8, 100, 110, 120, 130]);
        gpu.queue.upload_texture(&texture, States::COMMON, &texels)?;

        let found = load(gpu, &texture, &ShaderResourceViewDesc::texture_2d(luma), [4, 2])?;
        assert_eq!(found, Vec::from_iter((1..=8).map(|y| [y, 0, 0, 255])), "{format}");
        let second_plane = SrvDimension::Texture2d { mips: Span::ALL, plane: 1 };
        let found =
            load(gpu, &texture, &ShaderResourceViewDesc::new(chroma, second_plane), [2, 1])?;
        assert_eq!(found, [[100, 110, 0, 255], [120, 130, 0, 255]], "{format}");
    }
    Ok(())
}

/// The texture is placed, so a clear of all of a plane also initialises it.
fn each_plane_is_drawn_to_and_cleared_alone(gpu: &Gpu) -> Result<()> {
    for [format, luma, chroma] in VIDEO {
        let desc = frame(gpu, format, Flags::ALLOW_RENDER_TARGET)?;
        let heap = gpu.heap(1 << 20, HeapCategory::Targets)?;
        let texture = gpu.device.create_placed_resource(&heap, 0, &desc, States::RENDER_TARGET)?;
        let views = gpu.descriptors(DescriptorHeapType::Rtv, 2)?;
        for (index, plane) in [(0, luma), (1, chroma)] {
            let view = RenderTargetViewDesc::texture_2d(plane, 0);
            gpu.device.create_render_target_view(&texture, Some(&view), views.cpu(index))?;
        }
        let [Some(y), Some(uv)] =
            [views.cpu(0).render_target_view()?, views.cpu(1).render_target_view()?]
        else {
            anyhow::bail!("a view is null");
        };
        let pipeline =
            gpu.graphics(shader!("cover"), shader!("flat"), GraphicsState::new(&[chroma]))?;
        gpu.run(|list| {
            list.clear_render_target_view(&y, [0.2; 4], &[]);
            list.clear_render_target_view(&y, [0.4; 4], &[Rect::new(3, 1, 4, 2)]);
            list.clear_render_target_view(&uv, [0.6, 0.8, 0.0, 0.0], &[]);
            set_graphics(list, &pipeline);
            list.om_set_render_targets(&[views.cpu(1)], None);
            set_viewport(list, 1, 1);
            paint(list, [1.0, 0.0, 0.0, 0.0], 0.0);
        })?;
        let expected = channels(format, &[51, 51, 51, 51, 51, 51, 51, 102, 255, 0, 153, 204]);
        assert_eq!(gpu.queue.read_texture(&texture, States::RENDER_TARGET)?, expected, "{format}");
    }
    Ok(())
}

fn a_plane_is_cleared_through_a_uav(gpu: &Gpu) -> Result<()> {
    let state = States::UNORDERED_ACCESS;
    let texture = gpu.committed(&frame(gpu, Nv12, Flags::ALLOW_UNORDERED_ACCESS)?, state)?;
    let [luma, chroma] = [R8Uint, R8G8Uint].map(|format| {
        gpu.device
            .unordered_access_view(&texture, Some(&UnorderedAccessViewDesc::texture_2d(format, 0)))
    });
    let (luma, chroma) = (luma?, chroma?);
    gpu.run(|list| {
        list.clear_unordered_access_view_uint(&luma, [7; 4], &[]);
        list.clear_unordered_access_view_uint(&chroma, [8, 9, 0, 0], &[Rect::new(1, 0, 9, 9)]);
    })?;
    assert_eq!(gpu.queue.read_texture(&texture, state)?, [7, 7, 7, 7, 7, 7, 7, 7, 0, 0, 8, 9]);
    Ok(())
}

fn a_skipped_copy_leaves_planes_and_pairs_alone(gpu: &Gpu) -> Result<()> {
    let features = gpu.device.capabilities().features;
    require!(features.contains(Features::CONDITIONAL_RENDERING), "predication");
    let zero = gpu.upload(&[0; 8])?;
    for (format, size) in [(G8R8G8B8Unorm, 16), (P010, 24)] {
        let (desc, texels) = (frame(gpu, format, Flags::NONE)?, pattern(2, size));
        let (kept, blank) =
            (gpu.committed(&desc, States::COMMON)?, gpu.committed(&desc, States::COMMON)?);
        gpu.queue.upload_texture(&kept, States::COMMON, &texels)?;
        gpu.run(|list| {
            list.transition(&kept, States::COMMON, States::COPY_DEST);
            list.set_predication(Some(&zero), 0, PredicationOp::EqualZero);
            list.copy_resource(&kept, &blank);
        })?;
        assert_eq!(gpu.queue.read_texture(&kept, States::COPY_DEST)?, texels, "{format}");
    }
    Ok(())
}

fn a_view_of_video_fits_one_plane(gpu: &Gpu) -> Result<()> {
    let texture = gpu.committed(&frame(gpu, Nv12, Flags::NONE)?, States::COMMON)?;
    let view = |format, plane| {
        let dimension = SrvDimension::Texture2d { mips: Span::ALL, plane };
        gpu.device
            .shader_resource_view(&texture, Some(&ShaderResourceViewDesc::new(format, dimension)))
    };
    for format in [Unknown, R16Unorm, R8Snorm, R8G8B8A8Unorm] {
        assert_error!(view(format, 0), Error::View(ViewError::NotAPlaneFormat { .. }));
    }
    assert_error!(view(R8Unorm, 1), Error::View(ViewError::WrongPlane { expected: 0, .. }));
    Ok(())
}

fn each_texel_of_a_pair_has_its_own_green(gpu: &Gpu) -> Result<()> {
    let orders = [
        (R8G8B8G8Unorm, [10, 1, 20, 2, 30, 3, 40, 4]),
        (G8R8G8B8Unorm, [1, 10, 2, 20, 3, 30, 4, 40]),
    ];
    for (format, words) in orders {
        let texture = gpu.committed(&ResourceDesc::texture_2d(format, 4, 1), States::COMMON)?;
        gpu.queue.upload_texture(&texture, States::COMMON, &words)?;
        let found = load(gpu, &texture, &ShaderResourceViewDesc::texture_2d(format), [4, 1])?;
        let expected = [[10, 1, 20, 255], [10, 2, 20, 255], [30, 3, 40, 255], [30, 4, 40, 255]];
        assert_eq!(found, expected, "{format}");
    }
    Ok(())
}
