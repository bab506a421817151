//! Pipelines, draws, and what follows the pixel shader.

pub mod bundles;
pub mod draws;
pub mod indirect;
pub mod indirect_bindings;
pub mod output_merger;
pub mod overrides;
pub mod pass_clears;
pub mod pipeline_errors;
pub mod stream_output;

pub const AREA: douze_tests::Area = &[
    bundles::SCENARIOS,
    draws::SCENARIOS,
    indirect::SCENARIOS,
    indirect_bindings::SCENARIOS,
    output_merger::SCENARIOS,
    overrides::SCENARIOS,
    pass_clears::SCENARIOS,
    pipeline_errors::SCENARIOS,
    stream_output::SCENARIOS,
];
