//! End-to-end scenarios on a real device. Each tells one story through the public API.

mod aliased_targets;
mod barriers;
mod bindless;
mod buffers;
mod clears;
mod debug_layer;
mod depth_copies;
mod descriptors;
mod device_limits;
mod drawing;
mod enhanced_barriers;
mod examples;
mod faults;
mod feedback_maps;
mod feedback_writes;
mod fences;
mod format_sweep;
mod fuzz;
mod heaps;
mod indirect;
mod interop;
mod late_first_use;
mod lifetime;
mod memory;
mod multisampled_copies;
mod occlusion;
mod output_merger;
mod pass_clears;
mod pipeline_errors;
mod planner;
mod predication;
mod random_copies;
mod reserved_buffers;
mod reserved_textures;
mod resolves;
mod reused_state;
mod shader_hazards;
mod states_in_use;
mod stream_output;
mod streaming;
mod stress;
mod swap_chain;
mod texture_copies;
mod timestamps;
mod tracker;
mod uploads;
mod views;
mod views_in_shaders;

#[rustfmt::skip]
fn main() {
    douze_tests::run(&[
        aliased_targets::SCENARIOS,
        barriers::SCENARIOS,
        bindless::SCENARIOS,
        buffers::SCENARIOS,
        clears::SCENARIOS,
        debug_layer::advice::SCENARIOS,
        debug_layer::aliasing::SCENARIOS,
        debug_layer::enhanced::SCENARIOS,
        debug_layer::mutations::SCENARIOS,
        debug_layer::queues::SCENARIOS,
        debug_layer::reports::SCENARIOS,
        debug_layer::shaders::SCENARIOS,
        debug_layer::states::SCENARIOS,
        depth_copies::SCENARIOS,
        descriptors::SCENARIOS,
        descriptors::late::SCENARIOS,
        device_limits::SCENARIOS,
        drawing::SCENARIOS,
        enhanced_barriers::SCENARIOS,
        examples::SCENARIOS,
        faults::SCENARIOS,
        feedback_maps::SCENARIOS,
        feedback_writes::SCENARIOS,
        fences::SCENARIOS,
        format_sweep::SCENARIOS,
        fuzz::SCENARIOS,
        heaps::SCENARIOS,
        indirect::SCENARIOS,
        interop::SCENARIOS,
        late_first_use::SCENARIOS,
        lifetime::SCENARIOS,
        memory::SCENARIOS,
        multisampled_copies::SCENARIOS,
        occlusion::SCENARIOS,
        output_merger::SCENARIOS,
        pass_clears::SCENARIOS,
        pipeline_errors::SCENARIOS,
        planner::SCENARIOS,
        predication::SCENARIOS,
        random_copies::SCENARIOS,
        reserved_buffers::SCENARIOS,
        reserved_textures::SCENARIOS,
        resolves::SCENARIOS,
        shader_hazards::SCENARIOS,
        states_in_use::SCENARIOS,
        stream_output::SCENARIOS,
        streaming::SCENARIOS,
        stress::SCENARIOS,
        swap_chain::SCENARIOS,
        texture_copies::SCENARIOS,
        timestamps::SCENARIOS,
        tracker::SCENARIOS,
        uploads::SCENARIOS,
        reused_state::SCENARIOS,
        views::SCENARIOS,
        views_in_shaders::SCENARIOS,
    ]);
}
