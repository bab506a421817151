//! The depth test, coverage, blending, and what a target makes of an output (17, 3.2).

use douze::{Format::*, *};
use douze_tests::{Gpu, Result, paint, require, scenarios, set_graphics, shader};

use super::scene::{bytes, cover, floats, picture, square};

scenarios![
    a_pipeline_with_no_depth_format_tests_the_view_that_is_set,
    tests_of_a_missing_plane_pass,
    the_sample_mask_and_alpha_cover_a_single_sample,
    given_coverage_turns_alpha_to_coverage_off,
    blending_clamps_its_inputs_and_a_missing_alpha_is_one,
    nan_is_written_to_fixed_point_as_zero,
    a_finite_value_stays_finite_in_a_small_float,
    integers_are_clamped_to_the_target,
    an_output_of_another_type_gives_its_bits,
];

fn a_pipeline_with_no_depth_format_tests_the_view_that_is_set(gpu: &Gpu) -> Result<()> {
    let counting = StencilFaceDesc::new(ComparisonFunc::Always, StencilOp::Incr);
    let tests = DepthStencilDesc::read_write(ComparisonFunc::Greater).with_stencil(counting);
    let state = GraphicsState::new(&[R32Float]).with_depth_stencil(Unknown, tests);
    let pipeline = gpu.graphics(shader!("cover"), shader!("flat"), state)?;
    for format in [D32Float, D32FloatS8X24Uint] {
        let (target, depth) = (square(gpu, R32Float, 1)?, square(gpu, format, 1)?);
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            target.set(list, Some(&depth));
            paint(list, [1.0; 4], 0.5);
            paint(list, [2.0; 4], 0.25);
        })?;
        assert_eq!([floats(gpu, &target)?, floats(gpu, &depth)?], [[1.0], [0.5]], "{format}");
        if format.has_stencil() {
            let stencil =
                gpu.queue.read_subresource(&depth.texture, 1, ResourceStates::DEPTH_WRITE);
            assert_eq!(stencil?, [1]);
        }
    }
    Ok(())
}

/// 17.11, 17.12
fn tests_of_a_missing_plane_pass(gpu: &Gpu) -> Result<()> {
    let never = StencilFaceDesc::new(ComparisonFunc::Never, StencilOp::Keep);
    let depth = square(gpu, D32Float, 1)?;
    for (func, depth) in [(ComparisonFunc::Never, None), (ComparisonFunc::Always, Some(&depth))] {
        let tests = DepthStencilDesc::read_write(func).with_stencil(never);
        let state = GraphicsState::new(&[R32Float]).with_depth_stencil(Unknown, tests);
        let pipeline = gpu.graphics(shader!("cover"), shader!("flat"), state)?;
        let target = square(gpu, R32Float, 1)?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            target.set(list, depth);
            paint(list, [1.0; 4], 0.5);
        })?;
        assert_eq!(picture(gpu, &target)?, ["#"], "{func}");
    }
    Ok(())
}

fn is_covered(gpu: &Gpu, pixel: &Shader, sample_mask: u32, alpha: f32) -> Result<bool> {
    let mut state = GraphicsState { sample_mask, ..GraphicsState::new(&[R8G8B8A8Unorm]) };
    state.blend.alpha_to_coverage = true;
    let target = square(gpu, R8G8B8A8Unorm, 1)?;
    cover(gpu, &target, (pixel, state), [1.0, 1.0, 1.0, alpha])?;
    Ok(target.texels(gpu)? != [0])
}

/// 17.17, 17.18
fn the_sample_mask_and_alpha_cover_a_single_sample(gpu: &Gpu) -> Result<()> {
    for (mask, alpha, covers) in [(1, 1.0, true), (2, 1.0, false), (1, 0.0, false)] {
        assert_eq!(is_covered(gpu, shader!("flat"), mask, alpha)?, covers, "{mask}, {alpha}");
    }
    Ok(())
}

/// 17.18
fn given_coverage_turns_alpha_to_coverage_off(gpu: &Gpu) -> Result<()> {
    assert!(is_covered(gpu, shader!("given_coverage"), 1, 0.0)?);
    Ok(())
}

/// 17.5
fn blending_clamps_its_inputs_and_a_missing_alpha_is_one(gpu: &Gpu) -> Result<()> {
    for src in [Blend::BlendFactor, Blend::SrcAlpha, Blend::DestAlpha] {
        let mode = BlendMode::both(BlendEquation::add(src, Blend::Zero));
        let state = GraphicsState::new(&[R8G8Unorm]).with_blend(mode);
        let pipeline = gpu.graphics(shader!("cover"), shader!("flat"), state)?;
        let target = square(gpu, R8G8Unorm, 1)?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            list.om_set_blend_factor([3.0; 4]);
            paint(list, [0.2, 0.4, 0.0, 2.0], 0.0);
        })?;
        assert_eq!(bytes(gpu, &target)?, [0x33, 0x66], "{src}");
    }
    Ok(())
}

fn written(gpu: &Gpu, pixel: &Shader, format: Format, bits: [u32; 4]) -> Result<Vec<u8>> {
    let target = square(gpu, format, 1)?;
    cover(gpu, &target, (pixel, GraphicsState::new(&[format])), bits.map(f32::from_bits))?;
    Ok(bytes(gpu, &target)?)
}

/// 3.2.3.4, 3.2.3.6
fn nan_is_written_to_fixed_point_as_zero(gpu: &Gpu) -> Result<()> {
    let extremes = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::NAN].map(f32::to_bits);
    assert_eq!(written(gpu, shader!("flat"), R8G8B8A8Unorm, extremes)?, [0, 0xff, 0, 0]);
    assert_eq!(written(gpu, shader!("flat"), R8G8B8A8UnormSrgb, extremes)?, [0, 0xff, 0, 0]);
    assert_eq!(written(gpu, shader!("flat"), R8G8B8A8Snorm, extremes)?, [0, 0x7f, 0x81, 0]);
    Ok(())
}

/// 3.2.2
fn a_finite_value_stays_finite_in_a_small_float(gpu: &Gpu) -> Result<()> {
    require!(!gpu.is_swiftshader(), "half-float targets that can hold infinity");
    let large = [1e9, -1e9, f32::INFINITY, 1.0].map(f32::to_bits);
    let halves = [0x7bff, 0xfbff, 0x7c00, 0x3c00].map(u16::to_le_bytes).concat();
    assert_eq!(written(gpu, shader!("flat"), R16G16B16A16Float, large)?, halves);
    let packed: u32 = 0x7bf | 0x3e0 << 22;
    assert_eq!(written(gpu, shader!("flat"), R11G11B10Float, large)?, packed.to_le_bytes());
    Ok(())
}

/// 3.2.3.13
fn integers_are_clamped_to_the_target(gpu: &Gpu) -> Result<()> {
    require!(!gpu.is_swiftshader(), "targets that clamp integers above 2^31");
    let found = written(gpu, shader!("given_bits"), R8G8B8A8Uint, [1, 255, 256, u32::MAX])?;
    assert_eq!(found, [1, 255, 255, 255]);
    Ok(())
}

/// An output register has no type, so the target's format says how its bits are read.
fn an_output_of_another_type_gives_its_bits(gpu: &Gpu) -> Result<()> {
    let (uint, float, one) = (shader!("given_bits"), shader!("flat"), 1_f32.to_bits());
    let signed = [1, -1, 200, -200].map(i32::cast_unsigned);
    assert_eq!(written(gpu, uint, R8G8B8A8Sint, signed)?, [1, 0xff, 0x7f, 0x80]);
    assert_eq!(written(gpu, uint, R8Unorm, [one; 4])?, [0xff]);
    assert_eq!(written(gpu, float, R32Uint, [one; 4])?, one.to_le_bytes());
    Ok(())
}
