//! D3D's results where Vulkan has another rule or none, one module for each chapter of the
//! Direct3D 11.3 functional specification. The numbers in comments are its sections.

pub mod clears;
pub mod input_assembler;
pub mod linkage;
pub mod output_merger;
pub mod pixel_shader;
pub mod rasterizer;
pub mod sampling;
mod scene;

pub const AREA: douze_tests::Area = &[
    clears::SCENARIOS,
    input_assembler::SCENARIOS,
    linkage::SCENARIOS,
    output_merger::SCENARIOS,
    pixel_shader::SCENARIOS,
    rasterizer::SCENARIOS,
    sampling::SCENARIOS,
];
