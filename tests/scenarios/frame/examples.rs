//! The examples of `crates/douze`, each of which checks its own result. `streaming.rs` has the last.

#![expect(dead_code, reason = "each example's `main` opens a device without the validation layer")]

#[path = "../../../crates/douze/examples/aliasing.rs"]
mod aliasing;
#[path = "../../../crates/douze/examples/bindless.rs"]
mod bindless;
#[path = "../../../crates/douze/examples/compute.rs"]
mod compute;
#[path = "../../../crates/douze/examples/indirect.rs"]
mod indirect;
#[path = "../../../crates/douze/examples/inside_ash.rs"]
mod inside_ash;
#[path = "../../../crates/douze/examples/meshlets.rs"]
mod meshlets;
#[path = "../../../crates/douze/examples/path_tracing.rs"]
mod path_tracing;
#[path = "../../../crates/douze/examples/small_textures.rs"]
mod small_textures;
#[path = "../../../crates/douze/examples/triangle.rs"]
mod triangle;

use douze::ash::vk;
use douze_tests::{Gpu, Profile, Result, require, scenarios};

scenarios![
    aliasing,
    bindless,
    compute,
    indirect,
    inside_ash,
    meshlets,
    path_tracing,
    small_textures,
    triangle
];

fn aliasing(gpu: &Gpu) -> Result<()> {
    Ok(aliasing::run(&gpu.device)?)
}

/// Its index comes straight from a buffer, so the compiled shader has lost its non-uniform mark.
fn bindless(gpu: &Gpu) -> Result<()> {
    require!(bindless::is_supported(&gpu.device), "bindless");
    Ok(bindless::run(&gpu.device)?)
}

fn compute(gpu: &Gpu) -> Result<()> {
    Ok(compute::run(&gpu.device)?)
}

/// Layer 1.3.239 takes an indirect draw to read to the end of the `VkBuffer` that small buffers
/// share. It reports a false hazard if the example creates its vertices before its commands.
fn indirect(gpu: &Gpu) -> Result<()> {
    Ok(indirect::run(&gpu.device)?)
}

fn meshlets(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().mesh_shader_tier >= douze::MeshShaderTier::Tier1, "mesh shaders");
    Ok(meshlets::run(&gpu.device)?)
}

fn path_tracing(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().raytracing_tier >= douze::RaytracingTier::Tier1_0, "ray tracing");
    Ok(path_tracing::run(&gpu.device).map(drop)?)
}

fn small_textures(gpu: &Gpu) -> Result<()> {
    Ok(small_textures::run(&gpu.device)?)
}

fn triangle(gpu: &Gpu) -> Result<()> {
    Ok(triangle::run(&gpu.device)?)
}

/// It makes a device of its own on the scenario's instance, whose messages fail the test.
fn inside_ash(gpu: &Gpu) -> Result<()> {
    let (adapter, instance) = (gpu.device.adapter(), gpu.device.adapter().instance());
    let is_recent = adapter.info().api_version >= vk::API_VERSION_1_3;
    require!(is_recent && gpu.profile != Profile::Narrowed, "Vulkan 1.3");
    // SAFETY: the adapter is the instance's, which only the narrowed profile holds below 1.3.
    unsafe { inside_ash::run(instance.entry(), instance.raw(), adapter.raw()) }
        .map_err(anyhow::Error::from_boxed)
}
