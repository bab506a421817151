//! What the fuzz target for SPIR-V shares with these tests.

use douze_shader::abi::root_header;
use douze_shader::{
    Capture, Module, Origin, Placement, Rebinding, ResourceKind, RootStorage, Scalar,
    ShaderResource,
};

/// Asks for every rewrite at once. The module's resources pick the placements and root storage.
pub fn everything(module: &Module) -> Rebinding {
    let count = module.resources().len();
    let in_heap = |index, resource: &ShaderResource| match resource.kind {
        _ if resource.count != Some(1) => in_table(index, resource),
        ResourceKind::ConstantBuffer if index % 2 == 0 => {
            Placement::RootConstants { first_word: root_header::WORDS + 4, words: 20 }
        }
        ResourceKind::ConstantBuffer | ResourceKind::Buffer { .. } if index % 3 == 0 => {
            Placement::RootBuffer { first_word: root_header::WORDS + 1 }
        }
        ResourceKind::Sampler => bound(index, resource),
        _ => in_table(index, resource),
    };
    let rebinding = if count % 4 == 3 { placed(module, bound) } else { placed(module, in_heap) };
    let capture = Capture {
        output: 0,
        row: 0,
        components: 1..3,
        location: 9,
        buffer: 0,
        offset: 0,
        stride: 8,
    };
    Rebinding {
        root_storage: ROOT_STORAGES[count % ROOT_STORAGES.len()],
        captures: vec![capture],
        dual_source: true,
        unused_targets: 0b100,
        snorm_targets: 0b11,
        retyped: vec![(module.outputs().len().saturating_sub(1), Scalar::Int)],
        viewport_count: Some(16),
        bounds_slice: true,
        drops_spacing: true,
        demotes: true,
        clamps_references: true,
        robust_texels: true,
        point_size: true,
        zero_based_ids: true,
        ..rebinding
    }
}

/// Each place for the root words.
pub const ROOT_STORAGES: [RootStorage; 3] = [
    RootStorage::PushConstants,
    RootStorage::Address,
    RootStorage::UniformBuffer { set: 2, binding: 0 },
];

/// Puts each resource where `place` says, given its index.
pub fn placed(module: &Module, place: impl Fn(u32, &ShaderResource) -> Placement) -> Rebinding {
    Rebinding {
        placements: (0..).zip(module.resources()).map(|(index, it)| place(index, it)).collect(),
        root_words: 32,
        ranges: Some([2, 1]),
        range_count: 256,
        array_views: true,
        cube_arrays: true,
        formatless_uavs: true,
        formatless_loads: true,
        ..Rebinding::default()
    }
}

/// In a descriptor table, or in the heap itself.
pub fn in_table(index: u32, resource: &ShaderResource) -> Placement {
    let start_word = (resource.origin != Origin::Heap).then_some(root_header::WORDS);
    Placement::Heap { start_word, offset: index, length: resource.count.unwrap_or(u32::MAX) }
}

/// In descriptor set 1.
pub fn bound(index: u32, _: &ShaderResource) -> Placement {
    Placement::Bound { set: 1, binding: index, first_range: 8 * index }
}
