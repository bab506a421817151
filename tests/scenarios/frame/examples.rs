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
#[path = "../../../crates/douze-cli/examples/tutorial/renderer.rs"]
mod tutorial;

use douze::ash::vk;
use douze::{ResourceStates, SwapChainDesc};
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
    triangle,
    tutorial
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

/// The camera sees the cube's top in full light, its front in half light and its right in shade.
fn tutorial(gpu: &Gpu) -> Result<()> {
    let desc = |side| SwapChainDesc::new(tutorial::BACK_BUFFER, side, side);
    let mut renderer = tutorial::Renderer::new(&gpu.device)?;
    let mut swap_chain = gpu.device.create_headless_swap_chain(&desc(16))?;
    for seconds in [3.0, 2.0, 1.0] {
        renderer.draw(&mut swap_chain, seconds)?;
    }
    swap_chain.resize_buffers(&desc(100))?;
    renderer.draw(&mut swap_chain, 0.0)?;
    gpu.device.wait_idle()?;

    let bytes = gpu.queue.read_texture(swap_chain.get_buffer(0)?, ResourceStates::PRESENT)?;
    let square = |x: usize, y: usize| {
        let rows = bytes.chunks(400).skip(y).take(12);
        rows.flat_map(move |row| row[4 * x..][..48].chunks(4))
    };
    let reddest = [(44, 26), (34, 50), (66, 50)].map(|(x, y)| {
        let orange = square(x, y).filter(|bgra| bgra[0] < bgra[2] / 2).count();
        assert!((10..134).contains(&orange), "the face at {x}, {y} has {orange} orange pixels");
        square(x, y).map(|bgra| bgra[2]).max()
    });
    assert!(reddest.is_sorted_by(|lighter, darker| lighter > darker), "{reddest:?}");
    Ok(())
}
