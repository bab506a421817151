//! End-to-end scenarios on a real device. Each tells one story through the public API.

mod aliased_targets;
mod barriers;
mod buffers;
mod depth_copies;
mod clears;
mod fences;
mod format_sweep;
mod heaps;
mod interop;
mod lifetime;
mod memory;
mod planner;
mod random_copies;
mod reserved_buffers;
mod texture_copies;
mod tracker;
mod uploads;
mod resolves;
mod tracker;
mod views;

#[rustfmt::skip]
fn main() {
    douze_tests::run(&[
        buffers::SCENARIOS,
        planner::SCENARIOS,
        tracker::SCENARIOS,
        depth_copies::SCENARIOS,
        texture_copies::SCENARIOS,
        random_copies::SCENARIOS,
        format_sweep::SCENARIOS,
        uploads::SCENARIOS,
        reserved_buffers::SCENARIOS,
        fences::SCENARIOS,
        aliased_targets::SCENARIOS,
        barriers::SCENARIOS,
        buffers::SCENARIOS,
        clears::SCENARIOS,
        fences::SCENARIOS,
        heaps::SCENARIOS,
        interop::SCENARIOS,
        lifetime::SCENARIOS,
        memory::SCENARIOS,
        planner::SCENARIOS,
        reserved_buffers::SCENARIOS,
        resolves::SCENARIOS,
        tracker::SCENARIOS,
        views::SCENARIOS,
    ]);
}
