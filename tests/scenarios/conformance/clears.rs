//! Clears convert their values as D3D does (5.2.3, 3.2).

use douze::{Format::*, *};
use douze_tests::{Gpu, Result, require, scenarios};

use super::scene::{bytes, floats, square};

scenarios![
    fixed_point_takes_nan_as_zero_and_clamps,
    small_floats_round_towards_zero_and_stay_finite,
    integers_are_truncated_and_clamped,
    depth_is_clamped_and_nan_is_zero,
];

const INFINITY: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

/// Checks a whole clear, which is a load operation, and one of a rectangle, which is not.
fn assert_clears(gpu: &Gpu, format: Format, color: [f32; 4], texel: &[u8]) -> Result<()> {
    for rects in [&[][..], &[Rect::new(0, 0, 1, 1)]] {
        let target = square(gpu, format, 2)?;
        let view = gpu.device.render_target_view(&target.texture, None)?;
        gpu.run(|list| list.clear_render_target_view(&view, color, rects))?;
        assert_eq!(bytes(gpu, &target)?[..texel.len()], *texel, "{format} to {color:?}");
    }
    Ok(())
}

fn halves(values: [u16; 4]) -> Vec<u8> {
    values.map(u16::to_le_bytes).concat()
}

fn fixed_point_takes_nan_as_zero_and_clamps(gpu: &Gpu) -> Result<()> {
    let extremes = [NAN, INFINITY, -INFINITY, -NAN];
    assert_clears(gpu, R8G8B8A8Snorm, extremes, &[0, 0x7f, 0x81, 0])?;
    assert_clears(gpu, R16G16B16A16Snorm, extremes, &halves([0, 0x7fff, 0x8001, 0]))?;
    assert_clears(gpu, R8G8B8A8Unorm, extremes, &[0, 0xff, 0, 0])?;
    assert_clears(gpu, R8G8B8A8UnormSrgb, extremes, &[0, 0xff, 0, 0])?;
    assert_clears(gpu, R8G8B8A8Unorm, [0.5, 2.0, -1.0, 0.5], &[0x80, 0xff, 0, 0x80])?;
    assert_clears(gpu, R8G8B8A8Snorm, [0.5, -0.5, 2.0, -2.0], &[0x40, 0xc0, 0x7f, 0x81])
}

fn small_floats_round_towards_zero_and_stay_finite(gpu: &Gpu) -> Result<()> {
    require!(!gpu.is_swiftshader(), "half-float targets that can hold infinity");
    let texel = halves([0x7bff, 0xfbff, 0x7c00, 0x3bff]);
    assert_clears(gpu, R16G16B16A16Float, [1e9, -65520.0, INFINITY, 0.9999], &texel)?;
    let packed: u32 = 0x7bf | 0x1df << 22;
    assert_clears(gpu, R11G11B10Float, [1e9, -1.0, 0.9999, 0.0], &packed.to_le_bytes())
}

fn integers_are_truncated_and_clamped(gpu: &Gpu) -> Result<()> {
    assert_clears(gpu, R8G8B8A8Uint, [NAN, 300.0, -1.0, 2.9], &[0, 0xff, 0, 2])?;
    assert_clears(gpu, R8G8B8A8Sint, [NAN, INFINITY, -200.0, -2.9], &[0, 0x7f, 0x80, 0xfe])
}

fn depth_is_clamped_and_nan_is_zero(gpu: &Gpu) -> Result<()> {
    let target = square(gpu, D32Float, 1)?;
    let view = gpu.device.depth_stencil_view(&target.texture, None)?;
    for (depth, stored) in [(2.0, 1.0), (NAN, 0.0), (INFINITY, 1.0), (-1.0, 0.0)] {
        gpu.run(|list| list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, depth, 0, &[]))?;
        assert_eq!(floats(gpu, &target)?, [stored], "{depth}");
    }
    Ok(())
}
