//! Pipelines, draws, and what follows the pixel shader.

pub mod buffer_targets;
pub mod bundles;
pub mod draws;
pub mod indirect;
pub mod indirect_bindings;
pub mod mesh;
pub mod mesh_errors;
pub mod output_merger;
pub mod overrides;
pub mod pass_clears;
pub mod pipeline_errors;
pub mod shading_rate;
pub mod stream_output;

pub const AREA: douze_tests::Area = &[
    buffer_targets::SCENARIOS,
    bundles::SCENARIOS,
    draws::SCENARIOS,
    indirect::SCENARIOS,
    indirect_bindings::SCENARIOS,
    mesh::SCENARIOS,
    mesh_errors::SCENARIOS,
    output_merger::SCENARIOS,
    overrides::SCENARIOS,
    pass_clears::SCENARIOS,
    pipeline_errors::SCENARIOS,
    shading_rate::SCENARIOS,
    stream_output::SCENARIOS,
];
