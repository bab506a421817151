//! What the fuzz target for SPIR-V shares with these tests.

use douze_shader::{Capture, Module, Placement, Rebinding, ShaderResource};

/// Asks for every rewrite at once.
pub fn everything(module: &Module) -> Rebinding {
    let place = |(index, resource): (u32, &ShaderResource)| match resource.count {
        _ if resource.can_be_pushed => Placement::PushConstants { offset: 16 + 256 * index },
        None => Placement::HeapRange { set: 1, table_start: 0, first: index },
        Some(_) => Placement::Descriptor { set: 0, binding: index },
    };
    let capture =
        Capture { output: 0, components: 1..3, location: 9, buffer: 0, offset: 0, stride: 8 };
    Rebinding {
        placements: (0..).zip(module.resources()).map(place).collect(),
        captures: vec![capture],
        dual_source: true,
        unused_targets: 0b100,
        point_size: true,
        zero_based_ids: true,
        formatless_uavs: true,
        non_uniform_indices: true,
    }
}
