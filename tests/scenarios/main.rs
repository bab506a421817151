//! End-to-end scenarios on a real device. Each tells one story through the public API.

mod barriers;
mod buffers;
mod depth_copies;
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
        barriers::SCENARIOS,
        heaps::SCENARIOS,
        interop::SCENARIOS,
        memory::SCENARIOS,
        lifetime::SCENARIOS,
    ]);
}
