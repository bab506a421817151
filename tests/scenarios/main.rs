//! End-to-end scenarios on a real device. Each tells one story through the public API.

#[macro_use]
mod assertions;

mod barriers;
mod binding;
mod bytecode;
mod conformance;
mod copies;
mod debug_layer;
mod devices;
mod drawing;
mod drivers;
mod feedback;
mod frame;
mod queries;
mod queues;
mod raytracing;
mod resources;
mod robustness;
mod tolerance;

fn main() {
    douze_tests::run(&[
        barriers::AREA,
        binding::AREA,
        bytecode::AREA,
        conformance::AREA,
        copies::AREA,
        debug_layer::AREA,
        devices::AREA,
        drawing::AREA,
        drivers::AREA,
        feedback::AREA,
        frame::AREA,
        queries::AREA,
        queues::AREA,
        raytracing::AREA,
        resources::AREA,
        robustness::AREA,
        tolerance::AREA,
    ]);
}
