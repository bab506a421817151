//! Reflection and rebinding of compiled HLSL, and of damaged copies of it.

mod common;

use common::everything;
use douze_shader::{
    BuiltIn, Capability, Module, Origin, Placement, Rebinding, ResourceKind, Scalar, ShaderError,
    ShaderResource,
};
use douze_types::{Semantic, ShaderStage};

const EVERY_KIND: &[u8] = include_bytes!("spirv/every_kind.spv");
const EVERY_KIND_1_5: &[u8] = include_bytes!("spirv/every_kind_1_5.spv");
const UNSHIFTED: &[u8] = include_bytes!("spirv/unshifted.spv");
const BINDLESS: &[u8] = include_bytes!("spirv/bindless.spv");
const BUFFERS: &[u8] = include_bytes!("spirv/buffers.spv");
const IMAGES: &[u8] = include_bytes!("spirv/images.spv");
const VERTEX: &[u8] = include_bytes!("spirv/vertex.spv");
const PIXEL: &[u8] = include_bytes!("spirv/pixel.spv");

type Result = std::result::Result<(), ShaderError>;

fn describe(module: &Module) -> Vec<String> {
    let line = |it: &ShaderResource| match it.origin {
        Origin::Register(register) => format!("{register}: {} x{:?}", it.kind, it.count),
        Origin::Heap => format!("heap: {}", it.kind),
    };
    let mut lines: Vec<_> = module.resources().iter().map(line).collect();
    lines.sort();
    lines
}

fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn registers_and_kinds_come_back_from_either_spirv_version() -> Result {
    for spirv in [EVERY_KIND, EVERY_KIND_1_5] {
        let module = Module::parse(spirv)?;
        assert_eq!(module.stage(), ShaderStage::Compute);
        let expected = [
            "b0: a CBV xSome(1)",
            "b1 (space2): a CBV xSome(1)",
            "s1: a sampler xSome(1)",
            "t1: a raw or structured buffer SRV xSome(1)",
            "t2: a Texture2d<float> SRV xSome(3)",
            "u1: a Texture2d<float> UAV xSome(1)",
            "u2: a Buffer<uint> UAV xSome(1)",
            "u3: a UAV with a counter xSome(1)",
            "u3: a raw or structured buffer UAV xSome(1)",
        ];
        assert_eq!(describe(&module), expected);
    }
    Ok(())
}

#[test]
fn a_constant_buffer_has_the_size_that_hlsl_packs_it_to() -> Result {
    let module = Module::parse(EVERY_KIND)?;
    let buffers = module.resources().iter().filter(|it| it.kind == ResourceKind::ConstantBuffer);
    let mut sizes: Vec<_> = buffers.map(|it| it.size).collect();
    sizes.sort_unstable();
    assert_eq!(sizes, [16, 4 + 12 + 64 + 32]);
    Ok(())
}

#[test]
fn heaps_and_unbounded_arrays_are_told_apart() -> Result {
    let expected = [
        "b0: a CBV xSome(1)",
        "heap: a raw or structured buffer UAV",
        "heap: a sampler",
        "t0 (space1): a Texture2d<float> SRV xNone",
    ];
    assert_eq!(describe(&Module::parse(BINDLESS)?), expected);
    Ok(())
}

#[test]
fn a_matrix_input_takes_a_location_for_each_row() -> Result {
    let module = Module::parse(VERTEX)?;
    let inputs = module.inputs().iter().filter_map(|it| Some((it.location?, it.rows, it.scalar)));
    let expected = [(0, 1, Scalar::Float), (1, 1, Scalar::Uint), (2, 4, Scalar::Float)];
    assert_eq!(inputs.collect::<Vec<_>>(), expected);
    Ok(())
}

#[test]
fn a_semantic_is_read_from_the_name_that_dxc_gives() -> Result {
    let mut spirv = VERTEX.to_vec();
    let (old, new) = (b"input.position", b"in.var.Normal3");
    let at = spirv.windows(old.len()).position(|window| window == old).expect("the input's name");
    spirv[at..][..new.len()].copy_from_slice(new);

    let module = Module::parse(&spirv)?;
    let first = module.inputs().iter().find(|input| input.location == Some(0));
    assert_eq!(first.and_then(|input| input.semantic.clone()), Some(Semantic::new("NORMAL", 3)));
    Ok(())
}

#[test]
fn a_forgotten_register_shift_names_the_flag() {
    let error = Module::parse(UNSHIFTED).expect_err("bindings are not shifted");
    assert!(matches!(error, ShaderError::RegisterShift { .. }), "{error}");
    assert!(error.to_string().contains("-shift"), "{error}");
}

#[test]
fn each_fault_of_the_container_has_its_own_error() {
    let with_word = |index: usize, word: u32| {
        let mut spirv = PIXEL.to_vec();
        spirv[4 * index..][..4].copy_from_slice(&word.to_le_bytes());
        Module::parse(&spirv).err()
    };
    let of = |bytes: &[u8]| Module::parse(bytes).err();
    assert_eq!(of(b""), Some(ShaderError::Length { bytes: 0 }));
    assert_eq!(of(&PIXEL[..23]), Some(ShaderError::Length { bytes: 23 }));
    assert_eq!(of(b"DXBC and a checksum.."), Some(ShaderError::Dxbc));
    assert_eq!(of(&PIXEL[..20]), Some(ShaderError::EntryPoints { count: 0 }));
    assert_eq!(of(&PIXEL[..24]), Some(ShaderError::Truncated { word: 5 }));
    assert_eq!(with_word(0, 7), Some(ShaderError::Magic { found: 7 }));
    assert_eq!(with_word(1, 0x2_0000), Some(ShaderError::Version { word: 0x2_0000 }));
    assert_eq!(with_word(3, u32::MAX), Some(ShaderError::IdBound { bound: u32::MAX }));
    assert_eq!(with_word(5, 0), Some(ShaderError::Truncated { word: 5 }));
}

#[test]
fn a_big_endian_module_reads_the_same() -> Result {
    let swapped: Vec<u8> =
        EVERY_KIND.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    assert_eq!(describe(&Module::parse(&swapped)?), describe(&Module::parse(EVERY_KIND)?));
    Ok(())
}

#[test]
fn rebinding_moves_a_resource_to_its_new_set_and_binding() -> Result {
    let module = Module::parse(PIXEL)?;
    let placements = vec![Placement::Bound { set: 3, binding: 7, first_range: 0 }];
    let rebound = module.rebind(&Rebinding { placements, ..Rebinding::default() });
    assert_eq!(describe(&Module::parse(&to_bytes(&rebound))?), ["b7 (space3): a CBV xSome(1)"]);
    Ok(())
}

#[test]
fn rebinding_adds_the_base_vertex_the_point_size_and_captured_outputs() -> Result {
    let module = Module::parse(VERTEX)?;
    let placements = vec![Placement::Bound { set: 0, binding: 0, first_range: 0 }];
    let rebound = module.rebind(&Rebinding { placements, ..everything(&module) });
    let rebound = Module::parse(&to_bytes(&rebound))?;

    assert!(rebound.capabilities().contains(&Capability::TransformFeedback));
    assert!(rebound.inputs().iter().any(|it| it.built_in == Some(BuiltIn::BaseVertex)));
    assert!(rebound.outputs().iter().any(|it| it.built_in == Some(BuiltIn::PointSize)));
    assert!(rebound.outputs().iter().any(|it| it.location == Some(9) && it.components == 2));
    Ok(())
}

#[test]
fn rebinding_removes_an_output_that_has_no_target() -> Result {
    let module = Module::parse(PIXEL)?;
    let rebound = module.rebind(&Rebinding { unused_targets: 0b01, ..Rebinding::default() });
    let rebound = Module::parse(&to_bytes(&rebound))?;
    assert_eq!(rebound.outputs().iter().map(|it| it.location).collect::<Vec<_>>(), [Some(1)]);
    Ok(())
}

#[test]
fn damaged_modules_are_refused_or_rebound_and_never_panic() {
    let mut random = fastrand::Rng::with_seed(12);
    let (mut refused, mut rebound) = (0, 0);
    for _ in 0..4000 {
        let originals = [EVERY_KIND, EVERY_KIND_1_5, BINDLESS, VERTEX, PIXEL, BUFFERS, IMAGES];
        let mut spirv = originals[random.usize(..originals.len())].to_vec();
        let words = spirv.as_chunks_mut::<4>().0;
        for _ in 0..random.usize(1..6) {
            let (at, other) = (random.usize(..words.len()), random.usize(..words.len()));
            words[at] = match random.u8(..4) {
                0 => words[other],
                1 => random.u32(..64).to_le_bytes(),
                2 => [0xff; 4],
                _ => [random.u8(..), 0, words[at][2], words[at][3]],
            };
        }
        match Module::parse(&spirv) {
            Ok(module) => rebound += usize::from(module.rebind(&everything(&module)).len() > 5),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 400 && rebound > 400, "{refused} refused, {rebound} rebound");
}
