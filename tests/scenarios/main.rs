//! End-to-end scenarios on a real device. Each tells one story through the public API.

mod buffers;
mod reserved_buffers;

#[rustfmt::skip]
fn main() {
    douze_tests::run(&[
        buffers::SCENARIOS,
        reserved_buffers::SCENARIOS,
    ]);
}
