//! What DXIL and DXBC have that SPIR-V from HLSL has not. The shaders are in `bytecode.hlsl`.
//!
//! The scenarios of other areas run from both formats too, under the profiles of those names.

use douze::ash::vk;
use douze::{ComputePipelineDesc, PipelineState, RootParameter, Shader};
use douze_tests::{Gpu, Result, set_compute};

/// The bytes of `tests/bytecode/$file`.
macro_rules! bytes {
    ($file:literal) => {
        include_bytes!(concat!("../../bytecode/", $file))
    };
}

/// The shader `tests/bytecode/$file`.
macro_rules! bytecode {
    ($file:literal) => {
        &douze_tests::trusted_shader(bytes!($file))
    };
}

pub mod caches;
pub mod compute;
pub mod containers;
pub mod stages;

pub const AREA: douze_tests::Area =
    &[caches::SCENARIOS, compute::SCENARIOS, containers::SCENARIOS, stages::SCENARIOS];

/// Both, or the first alone on a device that is too old for translated DXBC.
fn dxil_and_dxbc<T>(gpu: &Gpu, both: [T; 2]) -> impl Iterator<Item = T> {
    let has_dxbc = gpu.device.capabilities().api_version >= vk::API_VERSION_1_3;
    both.into_iter().take(1 + usize::from(has_dxbc))
}

/// A pipeline whose parameters are the argument, the results and a second UAV.
fn pipeline_of(
    gpu: &Gpu,
    shader: &Shader,
    cache: Option<&douze::PipelineCache>,
) -> douze::Result<PipelineState> {
    let parameters = [RootParameter::constants(1, 0), RootParameter::uav(0), RootParameter::uav(1)];
    let root = gpu.device.create_root_signature(&douze::RootSignatureDesc::new(parameters))?;
    let desc = ComputePipelineDesc { cache, ..ComputePipelineDesc::new(&root, shader) };
    gpu.device.create_compute_pipeline_state(&desc)
}

/// Runs one group of such a pipeline, and gives the first `count` words of both UAVs.
fn run(gpu: &Gpu, pipeline: &PipelineState, argument: u32, count: u64) -> Result<[Vec<u32>; 2]> {
    let (results, other) = (gpu.results(count)?, gpu.results(count)?);
    gpu.run(|list| {
        set_compute(list, pipeline);
        list.set_compute_root_32bit_constant(0, argument, 0);
        list.set_compute_root_unordered_access_view(1, &results, 0);
        list.set_compute_root_unordered_access_view(2, &other, 0);
        list.dispatch(1, 1, 1);
    })?;
    Ok([gpu.read_words(&results)?, gpu.read_words(&other)?])
}
