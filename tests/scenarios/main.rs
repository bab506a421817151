//! End-to-end scenarios on a real device. Each tells one story through the public API.

mod barriers;
mod buffers;
mod fences;
mod heaps;
mod interop;
mod lifetime;
mod memory;
mod planner;
mod reserved_buffers;
mod tracker;

#[rustfmt::skip]
fn main() {
    douze_tests::run(&[
        buffers::SCENARIOS,
        planner::SCENARIOS,
        tracker::SCENARIOS,
        reserved_buffers::SCENARIOS,
        fences::SCENARIOS,
        barriers::SCENARIOS,
        heaps::SCENARIOS,
        interop::SCENARIOS,
        memory::SCENARIOS,
        lifetime::SCENARIOS,
    ]);
}
