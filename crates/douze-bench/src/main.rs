//! Times douze, wgpu and hand-written ash on the same workloads.

fn main() {}
