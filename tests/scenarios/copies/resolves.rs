//! Resolves, in every format, region and mode.

use douze::{
    ClearFlags, CommandListType, DepthStencilViewDesc, DsvDimension, Error, Format, Format::*,
    FormatSupport1, LayoutPolicy, Rect, RenderTargetViewDesc, ResolveError, ResolveMode,
    ResolveRegion, Resource, ResourceDesc, ResourceFlags as Flags, ResourceStates as States,
    RtvDimension, Span, UsageError,
};
use douze_tests::{Gpu, Result, assert_error, pattern, scenarios};

use super::clears::paint;

scenarios![
    equal_samples_resolve_to_their_own_bits_in_every_format,
    a_region_lands_at_its_position_in_a_mip_of_a_slice,
    each_depth_plane_resolves_alone_into_a_texture_with_no_flags,
    a_shader_resolves_where_each_state_has_its_own_layout,
    a_picture_larger_than_the_scratch_memory_resolves_in_bands,
    decompressing_copies_the_samples_or_does_nothing,
    a_bad_resolve_is_diagnosed,
];

const RT: Flags = Flags::ALLOW_RENDER_TARGET;
const DS: Flags = Flags::ALLOW_DEPTH_STENCIL;

/// An odd width, so that a row of small texels does not end on a word.
fn small(format: Format) -> ResourceDesc {
    ResourceDesc::texture_2d(format, 7, 5)
}

fn sampled(gpu: &Gpu, desc: ResourceDesc, flag: Flags) -> Result<Resource> {
    let state = if flag == DS { States::DEPTH_WRITE } else { States::RENDER_TARGET };
    Ok(gpu.committed(&desc.with_samples(4).with_flags(flag), state)?)
}

/// Clears the last slice of a target as `format`, and leaves it in RESOLVE_SOURCE.
fn fill(gpu: &Gpu, target: &Resource, format: Format, clears: &[([f32; 4], Rect)]) -> Result<()> {
    let slices = Span::one(target.desc().array_size() - 1);
    let desc = RenderTargetViewDesc::new(format, RtvDimension::Texture2dMsArray { slices });
    let view = gpu.device.render_target_view(target, Some(&desc))?;
    Ok(gpu.submit(|list| {
        for &(color, rect) in clears {
            list.clear_render_target_view(&view, color, &[rect]);
        }
        list.transition(target, States::RENDER_TARGET, States::RESOLVE_SOURCE);
    })?)
}

const ALL: Rect = Rect::new(0, 0, i32::MAX, i32::MAX);
const CORNER: Rect = Rect::new(2, 1, i32::MAX, i32::MAX);

fn equal_samples_resolve_to_their_own_bits_in_every_format(gpu: &Gpu) -> Result<()> {
    let clears = [([0.2, -0.6, 3e-5, 1.0], ALL), ([77.0, 0.8, -40.0, 0.0], CORNER)];
    for &format in Format::ALL {
        let support = gpu.device.profile().formats[format];
        let uses = FormatSupport1::RENDER_TARGET | FormatSupport1::MULTISAMPLE_LOAD;
        if !support.support1.contains(uses) || support.quality_levels(4) == 0 {
            continue;
        }
        let source = sampled(gpu, small(format), RT)?;
        fill(gpu, &source, format, &clears)?;
        let reference = gpu.committed(&small(format).with_flags(RT), States::RENDER_TARGET)?;
        let view = gpu.device.render_target_view(&reference, None)?;
        let destination = gpu.committed(&small(format), States::RESOLVE_DEST)?;
        gpu.submit(|list| {
            clears
                .iter()
                .for_each(|&(color, rect)| list.clear_render_target_view(&view, color, &[rect]));
            list.resolve_subresource_region(
                &destination,
                &source,
                &ResolveRegion::new(format, ResolveMode::Max),
            );
        })?;
        let expected = gpu.queue.read_texture(&reference, States::RENDER_TARGET)?;
        assert_eq!(
            gpu.queue.read_texture(&destination, States::RESOLVE_DEST)?,
            expected,
            "{format}"
        );
    }
    Ok(())
}

fn a_region_lands_at_its_position_in_a_mip_of_a_slice(gpu: &Gpu) -> Result<()> {
    let source = sampled(gpu, small(R8Unorm).with_array_size(2), RT)?;
    fill(gpu, &source, R8Unorm, &[([0.2; 4], ALL), ([1.0; 4], CORNER)])?;
    for mode in [ResolveMode::Average, ResolveMode::Min] {
        let desc = ResourceDesc::texture_2d(R8Unorm, 16, 16).with_mips(2).with_array_size(2);
        let destination = gpu.committed(&desc, States::RESOLVE_DEST)?;
        let mut expected = pattern(20, 2 * (256 + 64));
        gpu.queue.upload_texture(&destination, States::RESOLVE_DEST, &expected)?;
        let region = ResolveRegion::new(R8Unorm, mode).with_subresources(3, 1);
        gpu.submit(|list| {
            // The second overlaps the first, and wins with no barrier.
            list.resolve_subresource_region(
                &destination,
                &source,
                &region.with_rect([3, 4], Rect::new(2, 1, 5, 5)),
            );
            list.resolve_subresource_region(
                &destination,
                &source,
                &region.with_rect([5, 3], Rect::new(1, 0, 4, 2)),
            );
            list.resolve_subresource_region(
                &destination,
                &source,
                &region.with_rect([0, 0], Rect::new(1, 1, 1, 4)),
            );
        })?;
        let mip = &mut expected[576..];
        paint(mip, 8, Rect::new(3, 4, 6, 8), &[255]);
        paint(mip, 8, Rect::new(5, 3, 8, 5), &[51]);
        paint(mip, 8, Rect::new(6, 4, 8, 5), &[255]);
        assert_eq!(gpu.queue.read_texture(&destination, States::RESOLVE_DEST)?, expected, "{mode}");
    }
    Ok(())
}

fn each_depth_plane_resolves_alone_into_a_texture_with_no_flags(gpu: &Gpu) -> Result<()> {
    for format in [D16Unorm, D32Float, D24UnormS8Uint, D32FloatS8X24Uint] {
        let typeless = small(format.typeless_family().unwrap());
        let (source, reference) = (
            sampled(gpu, typeless, DS)?,
            gpu.committed(&typeless.with_flags(DS), States::DEPTH_WRITE)?,
        );
        for (target, dimension) in
            [(&source, DsvDimension::Texture2dMs), (&reference, DsvDimension::Texture2d { mip: 0 })]
        {
            let view = gpu
                .device
                .depth_stencil_view(target, Some(&DepthStencilViewDesc::new(format, dimension)))?;
            gpu.submit(|list| {
                list.clear_depth_stencil_view(&view, ClearFlags::all(), 0.3, 11, &[]);
                list.clear_depth_stencil_view(&view, ClearFlags::all(), 0.9, 250, &[CORNER]);
                list.transition(target, States::DEPTH_WRITE, States::RESOLVE_SOURCE);
            })?;
        }
        let destination = gpu.committed(&typeless, States::RESOLVE_DEST)?;
        let read = |texture, plane, state| gpu.queue.read_subresource(texture, plane, state);
        let resolve = |plane, mode| {
            let region = ResolveRegion::new(format, mode).with_subresources(plane, plane);
            gpu.submit(|list| list.resolve_subresource_region(&destination, &source, &region))
        };
        resolve(0, ResolveMode::Average)?;
        if format.has_stencil() {
            assert_eq!(read(&destination, 1, States::RESOLVE_DEST)?, [0; 35], "{format}");
            resolve(1, ResolveMode::Min)?;
            assert_eq!(
                read(&destination, 1, States::RESOLVE_DEST)?,
                read(&reference, 1, States::RESOLVE_SOURCE)?
            );
        }
        let (depth, expected) = (
            read(&destination, 0, States::RESOLVE_DEST)?,
            read(&reference, 0, States::RESOLVE_SOURCE)?,
        );
        // A float has no bit to spare for 24-bit depth, and drivers differ in how they round to it.
        let slack = u32::from(format == D24UnormS8Uint);
        let codes = |bytes: &[u8]| -> Vec<u32> {
            let texels = bytes.chunks(bytes.len() / 35);
            texels
                .map(|texel| texel.iter().rfold(0, |code, &byte| code << 8 | u32::from(byte)))
                .collect()
        };
        for (code, expected) in codes(&depth).into_iter().zip(codes(&expected)) {
            assert!(code.abs_diff(expected) <= slack, "{format}: {code:#x}, not {expected:#x}");
        }
    }
    Ok(())
}

fn a_shader_resolves_where_each_state_has_its_own_layout(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.another(|options| options.layout_policy = Some(LayoutPolicy::PerState))?;
    let source = sampled(gpu, small(R8Uint), RT)?;
    fill(gpu, &source, R8Uint, &[([9.0; 4], ALL)])?;
    let destination = gpu.committed(&small(R8Uint), States::RESOLVE_DEST)?;
    let region = ResolveRegion::new(R8Uint, ResolveMode::Max);
    gpu.submit(|list| {
        list.resolve_subresource_region(&destination, &source, &region);
        list.transition(&source, States::RESOLVE_SOURCE, States::RENDER_TARGET);
    })?;
    assert_eq!(gpu.queue.read_texture(&destination, States::RESOLVE_DEST)?, [9; 35]);
    each_depth_plane_resolves_alone_into_a_texture_with_no_flags(gpu)
}

fn a_picture_larger_than_the_scratch_memory_resolves_in_bands(gpu: &Gpu) -> Result<()> {
    let (desc, last_rows) =
        (ResourceDesc::texture_2d(R32G32B32A32Float, 1024, 520), Rect::new(0, 510, 1024, 515));
    let (source, destination) =
        (sampled(gpu, desc, RT)?, gpu.committed(&desc, States::RESOLVE_DEST)?);
    fill(gpu, &source, desc.format, &[([2.0; 4], last_rows)])?;
    let region = ResolveRegion::new(desc.format, ResolveMode::Min);
    gpu.submit(|list| list.resolve_subresource_region(&destination, &source, &region))?;
    let rows = |value: f32, count: usize| value.to_le_bytes().repeat(4 * 1024 * count);
    let expected = [rows(0.0, 510), rows(2.0, 5), rows(0.0, 5)].concat();
    assert!(gpu.queue.read_texture(&destination, States::RESOLVE_DEST)? == expected);
    Ok(())
}

fn decompressing_copies_the_samples_or_does_nothing(gpu: &Gpu) -> Result<()> {
    let (source, copy) = (sampled(gpu, small(R8Unorm), RT)?, sampled(gpu, small(R8Unorm), RT)?);
    let destination = gpu.committed(&small(R8Unorm), States::RESOLVE_DEST)?;
    fill(gpu, &source, R8Unorm, &[([0.2; 4], ALL)])?;
    let decompress = ResolveRegion::new(R8Unorm, ResolveMode::Decompress);
    gpu.submit(|list| {
        list.resolve_subresource_region(&source, &source, &decompress);
        list.transition(&copy, States::RENDER_TARGET, States::RESOLVE_DEST);
        list.resolve_subresource_region(&copy, &source, &decompress);
        list.transition(&copy, States::RESOLVE_DEST, States::RESOLVE_SOURCE);
        list.resolve_subresource(&destination, 0, &copy, 0, R8Unorm);
    })?;
    assert_eq!(gpu.queue.read_texture(&destination, States::RESOLVE_DEST)?, [51; 35]);
    Ok(())
}

fn a_bad_resolve_is_diagnosed(gpu: &Gpu) -> Result<()> {
    let source = sampled(gpu, small(R8Typeless), RT)?;
    let destination = gpu.committed(&small(R8Typeless).with_mips(2), States::RESOLVE_DEST)?;
    let resolve = |gpu: &Gpu, list_type, source, index, format| {
        gpu.record(list_type, |list| {
            list.resolve_subresource(&destination, index, source, 0, format)
        })
    };
    let direct =
        |source, index, format| resolve(gpu, CommandListType::Direct, source, index, format);
    assert_error!(
        direct(&source, 0, R8Typeless),
        Error::Resolve(ResolveError::FormatNotCastable { .. })
    );
    assert_error!(
        direct(&source, 0, R8Uint),
        Error::Resolve(ResolveError::AverageOfIntegers { .. })
    );
    assert_error!(direct(&source, 1, R8Unorm), Error::Resolve(ResolveError::SizesDiffer { .. }));
    assert_error!(
        direct(&source, u32::MAX, R8Unorm),
        Error::Resolve(ResolveError::NoSuchSubresource { .. })
    );
    assert_error!(
        direct(&destination, 0, R8Unorm),
        Error::Resolve(ResolveError::SampleCounts { .. })
    );
    assert_error!(resolve(gpu, CommandListType::Compute, &source, 0, R8Unorm), Error::State(_));
    let foreign = resolve(&gpu.another(|_| ())?, CommandListType::Direct, &source, 0, R8Unorm);
    assert_error!(foreign, Error::Usage(UsageError::OtherDevice { .. }));
    Ok(())
}
