//! Ray tracing. What each ray meets is compared with a model on the CPU.

mod dispatch;
mod indirect;
mod mistakes;
mod pipeline;
mod scene;
mod state_objects;
mod structures;

pub const AREA: douze_tests::Area = &[
    dispatch::SCENARIOS,
    indirect::SCENARIOS,
    mistakes::SCENARIOS,
    state_objects::SCENARIOS,
    structures::SCENARIOS,
];

/// Skips the scenario on a device without ray tracing.
fn require_rays(gpu: &douze_tests::Gpu) -> douze_tests::Result<()> {
    let tier = gpu.device.profile().raytracing_tier;
    douze_tests::require!(tier >= douze::RaytracingTier::Tier1_0, "ray tracing");
    Ok(())
}
