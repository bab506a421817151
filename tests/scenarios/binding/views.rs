//! Views: which ones exist, and that the validation layer accepts each.

use douze::{
    ComponentMapping, ComponentSource, DepthStencilViewDesc, Error, Features, Format, Format::*,
    FormatSupport1, RenderTargetViewDesc, ResourceDesc, ResourceFlags as Flags, ResourceOptions,
    ResourceStates as States, ShaderResourceViewDesc as Srv, Span, SrvDimension, UavDimension,
    UnorderedAccessViewDesc as Uav, UsageError, ViewError,
};
use douze_tests::{Gpu, Result, assert_error, require, scenarios};

scenarios![
    every_view_that_format_support_promises_can_be_made,
    a_typeless_texture_has_an_srgb_view_and_a_unorm_uav,
    a_castable_list_lets_a_uav_write_compressed_blocks,
    cubes_are_viewed_anywhere_in_an_array,
    asking_again_gives_the_same_view_on_any_thread,
    optional_views_follow_the_devices_features,
    a_bad_view_is_refused_and_the_resource_still_works,
];

const RT: Flags = Flags::ALLOW_RENDER_TARGET;
const DS: Flags = Flags::ALLOW_DEPTH_STENCIL;
const UAV: Flags = Flags::ALLOW_UNORDERED_ACCESS;

fn square(format: Format) -> ResourceDesc {
    ResourceDesc::texture_2d(format, 8, 8)
}

fn every_view_that_format_support_promises_can_be_made(gpu: &Gpu) -> Result<()> {
    let (device, mut made) = (&gpu.device, 0);
    let supports = |format: Format, uses| device.profile().formats[format].support1.contains(uses);
    let buffer = gpu.committed(&ResourceDesc::buffer(64).with_flags(UAV), States::COMMON)?;
    for &format in Format::ALL {
        if supports(format, FormatSupport1::BUFFER | FormatSupport1::SHADER_LOAD) {
            device.shader_resource_view(&buffer, Some(&Srv::typed_buffer(format, 0, 4)))?;
        }
        for flags in [Flags::NONE, RT, DS, UAV] {
            let Ok(desc) = square(format).with_flags(flags).check(device.profile()) else {
                continue;
            };
            let texture = gpu.committed(&desc, States::COMMON)?;
            let planes = Format::ALL.iter().filter(|&&view| format.video_plane_for(view).is_some());
            let whole = desc.view_formats(&[]).filter(|view| !view.is_planar_video());
            for view in whole.chain(planes.copied()) {
                let result = match flags {
                    RT if supports(view, FormatSupport1::RENDER_TARGET) => device
                        .render_target_view(
                            &texture,
                            Some(&RenderTargetViewDesc::texture_2d(view, 0)),
                        )
                        .map(drop),
                    DS if supports(view, FormatSupport1::DEPTH_STENCIL) => device
                        .depth_stencil_view(
                            &texture,
                            Some(&DepthStencilViewDesc::texture_2d(view, 0)),
                        )
                        .map(drop),
                    UAV if supports(view, FormatSupport1::TYPED_UNORDERED_ACCESS_VIEW) => device
                        .unordered_access_view(&texture, Some(&Uav::texture_2d(view, 0)))
                        .map(drop),
                    Flags::NONE | DS if supports(view, FormatSupport1::SHADER_LOAD) => device
                        .shader_resource_view(&texture, Some(&Srv::texture_2d(view)))
                        .map(drop),
                    _ => continue,
                };
                match result {
                    Err(Error::View(ViewError::DepthAsOtherType { .. })) => {
                        assert!(flags == DS || format.is_depth());
                    }
                    result => made += result.map(|()| 1)?,
                }
            }
        }
    }
    assert!(made > 400, "only {made} views");
    Ok(())
}

fn a_typeless_texture_has_an_srgb_view_and_a_unorm_uav(gpu: &Gpu) -> Result<()> {
    for format in [R8G8B8A8Typeless, R8G8B8A8Unorm] {
        let texture =
            gpu.committed(&square(format).with_flags(RT | UAV), States::UNORDERED_ACCESS)?;
        let device = &gpu.device;
        device.shader_resource_view(&texture, Some(&Srv::texture_2d(R8G8B8A8UnormSrgb)))?;
        let linear =
            device.unordered_access_view(&texture, Some(&Uav::texture_2d(R8G8B8A8Unorm, 0)))?;
        let srgb = device.render_target_view(
            &texture,
            Some(&RenderTargetViewDesc::texture_2d(R8G8B8A8UnormSrgb, 0)),
        )?;

        gpu.run(|list| list.clear_unordered_access_view_float(&linear, [0.2; 4], &[]))?;
        assert_eq!(gpu.queue.read_texture(&texture, States::UNORDERED_ACCESS)?, [51; 256]);
        gpu.run(|list| {
            list.transition(&texture, States::UNORDERED_ACCESS, States::RENDER_TARGET);
            list.clear_render_target_view(&srgb, [0.2; 4], &[]);
        })?;
        let texel = gpu.queue.read_texture(&texture, States::RENDER_TARGET)?;
        assert!(texel[0].abs_diff(124) <= 1 && texel[3] == 51, "{:?}", &texel[..4]);
    }
    Ok(())
}

fn a_castable_list_lets_a_uav_write_compressed_blocks(gpu: &Gpu) -> Result<()> {
    let options =
        ResourceOptions::new(States::UNORDERED_ACCESS).with_castable_formats(&[R32G32Uint]);
    require!(!gpu.is_swiftshader(), "compressed images with storage views");
    let texture = gpu.committed(&square(Bc1Unorm).with_mips(0).with_flags(UAV), options)?;
    // The list is what makes this description legal, also with the alignment that it was given.
    let tight = square(Bc1Unorm).with_flags(UAV | Flags::USE_TIGHT_ALIGNMENT);
    let own = gpu.committed(&tight, options)?.get_desc();
    assert_eq!(gpu.committed(&own, options)?.get_desc(), own);
    gpu.device.shader_resource_view(&texture, None)?;
    for (mip, blocks) in [(0, 4), (1, 1), (3, 1)] {
        let view =
            gpu.device.unordered_access_view(&texture, Some(&Uav::texture_2d(R32G32Uint, mip)))?;
        gpu.run(|list| {
            list.clear_unordered_access_view_uint(&view, [mip, 0x0403_0201, 0, 0], &[])
        })?;
        let bytes = gpu.queue.read_subresource(&texture, mip, States::UNORDERED_ACCESS)?;
        assert_eq!(bytes, [mip as u8, 0, 0, 0, 1, 2, 3, 4].repeat(blocks));
    }
    let srgb = gpu.device.shader_resource_view(&texture, Some(&Srv::texture_2d(Bc1UnormSrgb)));
    assert_error!(srgb, Error::View(ViewError::FormatNotCastable { .. }));
    Ok(())
}

fn cubes_are_viewed_anywhere_in_an_array(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.capabilities().core.image_cube_array != 0, "cube arrays");
    let texture =
        gpu.committed(&square(R8Unorm).with_mips(0).with_array_size(13), States::COMMON)?;
    let cubes = SrvDimension::TextureCubeArray { mips: Span::new(1, 2), faces: Span::new(1, 12) };
    let grey = ComponentMapping::new([ComponentSource::Red; 4]);
    let first = gpu.device.shader_resource_view(&texture, Some(&Srv::texture_cube(Unknown)))?;
    let both = gpu.device.shader_resource_view(
        &texture,
        Some(&Srv::new(Unknown, cubes).with_component_mapping(grey)),
    )?;
    assert_ne!(first.raw_image_view(), both.raw_image_view());
    Ok(())
}

fn asking_again_gives_the_same_view_on_any_thread(gpu: &Gpu) -> Result<()> {
    let (device, buffer) = (&gpu.device, gpu.buffer(4096)?);
    let handles = || -> Vec<_> {
        let view = |count| {
            device.shader_resource_view(&buffer, Some(&Srv::typed_buffer(R32Uint, 0, count)))
        };
        (1..=100).map(|count| view(count).unwrap().raw_buffer_view().unwrap()).collect()
    };
    let (mut here, there) = std::thread::scope(|scope| {
        let other = scope.spawn(handles);
        (handles(), other.join().unwrap())
    });
    assert_eq!(here, there);
    here.sort();
    here.dedup();
    assert_eq!(here.len(), 100);
    Ok(())
}

fn optional_views_follow_the_devices_features(gpu: &Gpu) -> Result<()> {
    let desc = ResourceDesc::texture_3d(R32Float, 8, 8, 8).with_mips(3).with_flags(UAV);
    let volume = gpu.committed(&desc, States::COMMON)?;
    let clamped =
        Srv::new(Unknown, SrvDimension::Texture3d { mips: Span::ALL }).with_min_lod_clamp(1.5);
    let sliced = Uav::new(Unknown, UavDimension::Texture3d { mip: 1, slices: Span::new(1, 2) });
    for (feature, result) in [
        (
            Features::VIEW_MIN_LOD,
            gpu.device.shader_resource_view(&volume, Some(&clamped)).map(drop),
        ),
        (
            Features::SLICED_VIEW_OF_3D,
            gpu.device.unordered_access_view(&volume, Some(&sliced)).map(drop),
        ),
    ] {
        if gpu.device.capabilities().features.contains(feature) {
            result?;
        } else {
            assert_error!(result, Error::View(ViewError::FeatureMissing { .. }));
        }
    }
    Ok(())
}

fn a_bad_view_is_refused_and_the_resource_still_works(gpu: &Gpu) -> Result<()> {
    let (device, other) = (&gpu.device, gpu.another(|_| ())?);
    let (texture, buffer) =
        (gpu.committed(&square(R8Unorm).with_flags(RT), States::COMMON)?, gpu.buffer(64)?);
    let target = |format, mip| {
        device.render_target_view(&texture, Some(&RenderTargetViewDesc::texture_2d(format, mip)))
    };
    assert_error!(target(R8Unorm, u32::MAX), Error::View(ViewError::MipsOutOfRange { .. }));
    assert_error!(target(R32Float, 0), Error::View(ViewError::FormatNotCastable { .. }));
    assert_error!(
        device.depth_stencil_view(&texture, None),
        Error::View(ViewError::FlagMissing { .. })
    );
    assert_error!(
        device.render_target_view(&buffer, None),
        Error::View(ViewError::BufferNeedsDesc { .. })
    );
    let past_the_end = device.shader_resource_view(&buffer, Some(&Srv::raw_buffer(4, 13)));
    assert_error!(past_the_end, Error::View(ViewError::ElementsOutOfRange { .. }));

    // The view that is already cached is no way round the check of its device.
    assert_eq!(target(R8Unorm, 0)?, target(R8Unorm, 0)?);
    let foreign = other
        .device
        .render_target_view(&texture, Some(&RenderTargetViewDesc::texture_2d(R8Unorm, 0)));
    assert_error!(foreign, Error::Usage(UsageError::OtherDevice { .. }));
    let foreign = other.device.shader_resource_view(&buffer, Some(&Srv::raw_buffer(0, 4)));
    assert_error!(foreign, Error::Usage(UsageError::OtherDevice { .. }));
    Ok(())
}
