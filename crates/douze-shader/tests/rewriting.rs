//! What a rewritten shader asks of its pipeline layout and its device.

mod common;

use std::collections::BTreeSet;

use common::{ROOT_STORAGES, bound, everything, in_table, placed};
use douze_shader::abi::{VIEW_ARRAY_SET, ViewArray};
use douze_shader::{Capability, Module, Rebinding, ShaderError};
use spirv::{Decoration, Dim, Op, StorageClass};

const BUFFERS: &[u8] = include_bytes!("spirv/buffers.spv");
const IMAGES: &[u8] = include_bytes!("spirv/images.spv");
const IMAGES_1_5: &[u8] = include_bytes!("spirv/images_1_5.spv");
const DISCARDS: &[u8] = include_bytes!("spirv/discards.spv");
const EVERY_KIND: &[u8] = include_bytes!("spirv/every_kind.spv");

type Result = std::result::Result<(), ShaderError>;

/// The operands of each instruction that has the opcode `op`.
fn all(words: &[u32], op: Op) -> Vec<&[u32]> {
    let (mut rest, mut found) = (&words[5..], Vec::new());
    while let Some(&first) = rest.first() {
        let (instruction, after) = rest.split_at(first as usize >> 16);
        found.extend((first & 0xffff == op as u32).then_some(&instruction[1..]));
        rest = after;
    }
    found
}

/// The value of a decoration, or 0 for one that has none.
fn decoration(words: &[u32], id: u32, wanted: Decoration) -> Option<u32> {
    let found = all(words, Op::Decorate).into_iter().find(|it| it[..2] == [id, wanted as u32]);
    found.map(|operands| operands.get(2).copied().unwrap_or(0))
}

fn bindings(words: &[u32]) -> BTreeSet<[u32; 2]> {
    let binding = |variable: &[u32]| {
        let get = |wanted| decoration(words, variable[1], wanted);
        Some([get(Decoration::DescriptorSet)?, get(Decoration::Binding)?])
    };
    all(words, Op::Variable).into_iter().filter_map(binding).collect()
}

fn needs(words: &[u32], capability: Capability) -> bool {
    all(words, Op::Capability).contains(&&[capability as u32][..])
}

#[test]
fn buffers_in_a_heap_need_only_the_root_words() -> Result {
    let module = Module::parse(BUFFERS)?;
    for (root_storage, expected) in ROOT_STORAGES.into_iter().zip([None, None, Some([2, 0])]) {
        let words = module.rebind(&Rebinding { root_storage, ..placed(&module, in_table) });
        assert_eq!(bindings(&words), expected.into_iter().collect());
        assert!(needs(&words, Capability::PhysicalStorageBufferAddresses));
    }
    Ok(())
}

#[test]
fn images_in_a_heap_come_from_the_five_arrays_without_64_bit_integers() -> Result {
    for spirv in [IMAGES, IMAGES_1_5] {
        let module = Module::parse(spirv)?;
        let words = module.rebind(&placed(&module, in_table));
        let arrays = ViewArray::ALL.map(|array| [VIEW_ARRAY_SET, array as u32]);
        assert_eq!(bindings(&words), arrays.into());
        assert!(!needs(&words, Capability::Int64));
    }
    Ok(())
}

#[test]
fn only_the_dimensions_that_the_device_keeps_as_arrays_gain_a_layer() -> Result {
    let module = Module::parse(IMAGES)?;
    let unlayered = |cube_arrays| {
        let words = module.rebind(&Rebinding { cube_arrays, ..placed(&module, in_table) });
        assert_eq!(needs(&words, Capability::SampledCubeArray), cube_arrays);
        let images = all(&words, Op::TypeImage).into_iter().filter(|image| image[4] == 0);
        images.filter_map(|image| Dim::from_u32(image[2])).collect::<BTreeSet<_>>()
    };
    assert_eq!(unlayered(true), [Dim::Dim3D, Dim::DimBuffer].into());
    assert_eq!(unlayered(false), [Dim::Dim3D, Dim::DimCube, Dim::DimBuffer].into());
    Ok(())
}

#[test]
fn a_sample_is_non_uniform_only_where_an_index_may_differ() -> Result {
    let marked_samples = |spirv| {
        let module = Module::parse(spirv)?;
        let words = module.rebind(&placed(&module, in_table));
        let pairs = all(&words, Op::SampledImage).into_iter();
        Ok(pairs.filter(|it| decoration(&words, it[1], Decoration::NonUniform).is_some()).count())
    };
    // The two copies of `blur`, which take their sampler as a parameter.
    assert_eq!(marked_samples(IMAGES)?, 2);
    assert_eq!(marked_samples(EVERY_KIND)?, 0);
    Ok(())
}

#[test]
fn bound_buffers_need_their_ranges_and_keep_their_qualifiers() -> Result {
    let module = Module::parse(BUFFERS)?;
    let words = module.rebind(&placed(&module, bound));
    let own = (0..module.resources().len() as u32).map(|binding| [1, binding]);
    assert_eq!(bindings(&words), own.chain([[2, 1]]).collect());
    assert!(!needs(&words, Capability::PhysicalStorageBufferAddresses));

    let variables = all(&words, Op::Variable).into_iter();
    let read_only: BTreeSet<_> = variables
        .filter(|it| it[2] == StorageClass::StorageBuffer as u32)
        .filter(|it| decoration(&words, it[1], Decoration::NonWritable).is_some())
        .filter_map(|it| decoration(&words, it[1], Decoration::Binding))
        .map(|binding| module.resources()[binding as usize].name.as_str())
        .collect();
    assert_eq!(read_only, ["raw", "source"].into());
    assert!(all(&words, Op::MemberDecorate).iter().any(|it| it[2] == Decoration::Coherent as u32));
    Ok(())
}

#[test]
fn a_bound_array_ends_in_a_null_element() -> Result {
    let module = Module::parse(IMAGES)?;
    let flat = module.resources().iter().position(|it| it.name == "flat").expect("it is used");
    let words = module.rebind(&placed(&module, bound));
    let declared = |op, at: usize, id| all(&words, op).into_iter().find(|it| it[at] == id);
    let length = (all(&words, Op::Variable).into_iter())
        .find(|it| decoration(&words, it[1], Decoration::Binding) == Some(flat as u32))
        .and_then(|variable| declared(Op::TypePointer, 0, variable[0]))
        .and_then(|pointer| declared(Op::TypeArray, 0, pointer[2]))
        .and_then(|array| declared(Op::Constant, 1, array[2]));
    assert_eq!(length.map(|constant| constant[2]), Some(4 + 1));
    Ok(())
}

/// A compute shader that loads the whole of a constant buffer of `length` words.
fn whole_load(length: u32) -> Vec<u8> {
    let uniform = StorageClass::Uniform as u32;
    let instructions: [(Op, &[u32]); 11] = [
        (Op::EntryPoint, &[spirv::ExecutionModel::GLCompute as u32, 9, 0]),
        (Op::Decorate, &[6, Decoration::DescriptorSet as u32, 0]),
        (Op::Decorate, &[6, Decoration::Binding as u32, 0]),
        (Op::TypeInt, &[1, 32, 0]),
        (Op::Constant, &[1, 2, length]),
        (Op::TypeArray, &[3, 1, 2]),
        (Op::TypeStruct, &[4, 3]),
        (Op::TypePointer, &[5, uniform, 4]),
        (Op::Variable, &[5, 6, uniform]),
        (Op::Function, &[1, 9, 0, 8]),
        (Op::Load, &[4, 7, 6]),
    ];
    let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0000, 0, 10, 0];
    for (op, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_whole_load_takes_code_in_proportion_to_its_values_up_to_a_limit() -> Result {
    let module = Module::parse(&whole_load(1000))?;
    assert!((1000..100 * 1000).contains(&module.rebind(&everything(&module)).len()));
    let error = Module::parse(&whole_load(1 << 15)).expect_err("too many values");
    assert!(matches!(error, ShaderError::UnsupportedResource { .. }), "{error}");
    Ok(())
}

/// lavapipe keeps derivatives even after `OpKill`, so no picture shows this.
#[test]
fn a_discard_demotes_unless_it_follows_a_write_in_its_branch() -> Result {
    let module = Module::parse(DISCARDS)?;
    for (demotes, count) in [(true, 4), (false, 0)] {
        let words = module.rebind(&Rebinding { demotes, ..placed(&module, in_table) });
        assert_eq!(all(&words, Op::DemoteToHelperInvocation).len(), count);
        assert_eq!(needs(&words, Capability::DemoteToHelperInvocation), demotes);
    }
    Ok(())
}
