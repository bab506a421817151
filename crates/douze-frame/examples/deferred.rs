//! Plans the frame of a deferred renderer, and prints the plan as SVG.
//!
//! `cargo run -p douze-frame --example deferred > plan.svg`

use douze::{Device, Format, ResourceDesc, ResourceFlags, ResourceStates as S};
use douze_frame::{Frame, Planner};

const PIXEL: S = S::PIXEL_SHADER_RESOURCE;
const COMPUTE: S = S::NON_PIXEL_SHADER_RESOURCE;
const TARGET: S = S::RENDER_TARGET;
const UAV: S = S::UNORDERED_ACCESS;

fn main() -> douze_frame::Result<()> {
    let plan = Planner::new(&Device::new()?).plan(&deferred_frame(1920, 1080))?;
    println!("{}", plan.layout().to_svg());
    Ok(())
}

#[rustfmt::skip]
fn deferred_frame(width: u32, height: u32) -> Frame {
    let screen = |format| ResourceDesc::texture_2d(format, width, height);
    let target = |format| screen(format).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let storage = |desc: ResourceDesc| desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let depth_target = |desc: ResourceDesc| desc.with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let hdr = Format::R16G16B16A16Float;

    let mut frame = Frame::new();
    let depth = frame.transient("depth", depth_target(screen(Format::D32Float)));
    let albedo = frame.transient("albedo", target(Format::R8G8B8A8UnormSrgb));
    let normals = frame.transient("normals", target(hdr));
    let motion = frame.transient("motion", target(Format::R16G16Float));
    let raw_ao = frame.transient("raw AO", storage(screen(Format::R32Float)));
    let ao = frame.transient("AO", storage(screen(Format::R16Float)));
    let shadows = frame.transient("shadow map", depth_target(ResourceDesc::texture_2d(Format::D32Float, 2048, 2048)));
    let lights = frame.transient("light lists", storage(ResourceDesc::buffer(4 << 20)));
    let lit = frame.transient("lit", storage(target(hdr)));
    let reflections = frame.transient("reflections", storage(screen(hdr)));
    let resolved = frame.transient("antialiased", storage(screen(hdr)));
    let blurred = frame.transient("motion blur", storage(screen(hdr)));
    let bloom = frame.transient("bloom", storage(ResourceDesc::texture_2d(hdr, width / 2, height / 2)));
    let graded = frame.transient("graded", target(Format::R10G10B10A2Unorm));

    frame.pass("geometry").writes(depth, S::DEPTH_WRITE).writes(albedo, TARGET).writes(normals, TARGET).writes(motion, TARGET);
    frame.pass("AO").reads(depth, COMPUTE).reads(normals, COMPUTE).writes(raw_ao, UAV);
    frame.pass("AO blur").reads(raw_ao, COMPUTE).writes(ao, UAV);
    frame.pass("shadows").writes(shadows, S::DEPTH_WRITE);
    frame.pass("culling").reads(depth, COMPUTE).writes(lights, UAV);
    let mut lighting = frame.pass("lighting");
    for input in [depth, albedo, normals, ao, shadows, lights] {
        lighting.reads(input, COMPUTE);
    }
    lighting.writes(lit, UAV);
    frame.pass("SSR").reads(depth, COMPUTE).reads(normals, COMPUTE).reads(lit, COMPUTE).writes(reflections, UAV);
    frame.pass("forward").reads(depth, S::DEPTH_READ).reads(reflections, PIXEL).writes(lit, TARGET);
    frame.pass("TAA").reads(lit, COMPUTE).reads(motion, COMPUTE).writes(resolved, UAV);
    frame.pass("blur").reads(resolved, COMPUTE).reads(motion, COMPUTE).writes(blurred, UAV);
    frame.pass("bloom").reads(blurred, COMPUTE).writes(bloom, UAV);
    frame.pass("tone map").reads(blurred, PIXEL).reads(bloom, PIXEL).writes(graded, TARGET);
    frame
}
