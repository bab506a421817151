//! Legal states, initial states and legacy barriers.

use douze_types::CommandListType::{Compute, Copy, Direct};
use douze_types::{
    BarrierFlags, CommandListType, CurrentState, HeapType, ResourceFlags as F, ResourceStates as S,
    StateError, StateRules,
};

use crate::{assert_breaks, buffer, color, create, depth, rules};

fn transition(
    rules: StateRules,
    list: CommandListType,
    before: S,
    after: S,
) -> Result<(), StateError> {
    rules.check_transition(list, before.into(), after.into(), BarrierFlags::NONE)
}

#[test]
fn state_1_each_state_has_its_header_value_and_class() {
    let rows = [
        (S::VERTEX_AND_CONSTANT_BUFFER, 0x1, false),
        (S::INDEX_BUFFER, 0x2, false),
        (S::RENDER_TARGET, 0x4, true),
        (S::UNORDERED_ACCESS, 0x8, true),
        (S::DEPTH_WRITE, 0x10, true),
        (S::DEPTH_READ, 0x20, false),
        (S::NON_PIXEL_SHADER_RESOURCE, 0x40, false),
        (S::PIXEL_SHADER_RESOURCE, 0x80, false),
        (S::STREAM_OUT, 0x100, true),
        (S::INDIRECT_ARGUMENT, 0x200, false),
        (S::PREDICATION, 0x200, false),
        (S::COPY_DEST, 0x400, true),
        (S::COPY_SOURCE, 0x800, false),
        (S::RESOLVE_DEST, 0x1000, true),
        (S::RESOLVE_SOURCE, 0x2000, false),
    ];
    for (state, bits, writes) in rows {
        assert_eq!((state.bits(), state.is_write(), state.is_read_only()), (bits, writes, !writes));
    }
    assert_eq!((S::COMMON.bits(), S::PRESENT.bits()), (0, 0));
}

#[test]
fn state_2_common_serves_every_use_on_a_copy_queue_and_is_what_it_leaves() {
    let texture = rules(color(F::NONE));
    for needed in [S::COPY_DEST, S::COPY_SOURCE] {
        let used = texture.after_access(CurrentState::COMMON, needed).unwrap();
        assert_eq!(texture.after_execution(used, Copy), CurrentState::COMMON);
    }
}

#[test]
fn state_2_and_3_a_texture_is_handed_over_only_in_common() {
    let texture = rules(color(F::NONE));
    assert!(texture.can_hand_over(CurrentState::COMMON));
    assert!(!texture.can_hand_over(CurrentState::explicit(S::COPY_DEST)));
    let upload = create(buffer(F::NONE), HeapType::Upload, S::GENERIC_READ).unwrap();
    assert!(upload.can_hand_over(CurrentState::explicit(S::GENERIC_READ)));
}

#[test]
fn state_4_depth_write_combines_with_nothing() {
    for other in S::all() - S::DEPTH_WRITE {
        assert_breaks!((S::DEPTH_WRITE | other).check(), DepthWriteNotAlone);
    }
}

#[test]
fn state_5_depth_read_combines_with_reads_and_allows_no_write() {
    let both = CurrentState::explicit(S::DEPTH_READ | S::PIXEL_SHADER_RESOURCE);
    let target = rules(depth(F::NONE));
    assert_eq!(both.states.check(), Ok(()));
    assert_eq!(target.after_access(both, S::DEPTH_READ), Some(both));
    assert_eq!(target.after_access(both, S::PIXEL_SHADER_RESOURCE), Some(both));
    assert_eq!(target.after_access(both, S::DEPTH_WRITE), None);
}

#[test]
fn state_6_generic_read_has_indirect_argument_only_on_pc() {
    let xbox = S::VERTEX_AND_CONSTANT_BUFFER
        | S::INDEX_BUFFER
        | S::COPY_SOURCE
        | S::NON_PIXEL_SHADER_RESOURCE
        | S::PIXEL_SHADER_RESOURCE;
    assert_eq!((S::GENERIC_READ_XBOX_ONE, S::GENERIC_READ), (xbox, xbox | S::INDIRECT_ARGUMENT));
}

#[test]
fn state_7_a_write_stands_alone_and_reserved_bits_are_illegal() {
    assert_breaks!((S::COPY_DEST | S::COPY_SOURCE).check(), WriteNotAlone);
    assert_breaks!((S::RENDER_TARGET | S::UNORDERED_ACCESS).check(), WriteNotAlone);
    assert_eq!(S::READS.check(), Ok(()));
    for bits in [0x4000, 0x8000, 0x10_0000, 0x4000_0000, 0x8000_0000] {
        assert_eq!(S::from_bits_retain(bits).check(), Err(StateError::UndefinedBits { bits }));
    }
}

#[test]
fn state_8_some_states_need_a_resource_flag() {
    let rows = [
        (S::RENDER_TARGET, F::ALLOW_RENDER_TARGET),
        (S::UNORDERED_ACCESS, F::ALLOW_UNORDERED_ACCESS),
        (S::DEPTH_READ, F::ALLOW_DEPTH_STENCIL),
        (S::DEPTH_WRITE, F::ALLOW_DEPTH_STENCIL),
    ];
    for (states, flag) in rows {
        let missing = StateError::MissingResourceFlag { states, flag };
        assert_eq!(create(color(F::NONE), HeapType::Default, states), Err(missing.clone()));
        assert_eq!(transition(rules(color(F::NONE)), Direct, S::COMMON, states), Err(missing));
        assert_eq!(states.check_flags(flag), Ok(()));
    }
    let denied = rules(depth(F::DENY_SHADER_RESOURCE));
    assert_breaks!(transition(denied, Direct, S::COMMON, S::GENERIC_READ), ShaderResourceDenied);
}

#[test]
fn state_9_an_acceleration_structure_buffer_never_changes_state() {
    let (state, writable) =
        (S::RAYTRACING_ACCELERATION_STRUCTURE, buffer(F::ALLOW_UNORDERED_ACCESS));
    let structure = create(writable, HeapType::Default, state).unwrap();
    assert_eq!((structure.initial_state(), structure.check_uav_barrier()), (state, Ok(())));
    assert_breaks!(
        transition(structure, Direct, state, S::COMMON),
        AccelerationStructureTransition
    );
    assert_breaks!(
        transition(rules(writable), Direct, S::COMMON, state),
        AccelerationStructureTransition
    );
    assert_breaks!(create(buffer(F::NONE), HeapType::Default, state), BadAccelerationStructure);
}

#[test]
fn state_10_both_sides_of_a_barrier_suit_the_list() {
    let any = rules(buffer(F::ALLOW_UNORDERED_ACCESS));
    assert_eq!(transition(any, Compute, S::UNORDERED_ACCESS, S::INDIRECT_ARGUMENT), Ok(()));
    assert_eq!(transition(any, Copy, S::COPY_DEST, S::COPY_SOURCE), Ok(()));
    assert_breaks!(transition(any, Compute, S::COMMON, S::GENERIC_READ), WrongListType);
    assert_breaks!(transition(any, Copy, S::UNORDERED_ACCESS, S::COPY_DEST), WrongListType);
    assert_breaks!(transition(any, Direct, S::COMMON, S::VIDEO_DECODE_READ), WrongListType);
}

#[test]
fn heap_7_upload_and_readback_buffers_keep_one_state() {
    for (heap, fixed) in [(HeapType::Upload, S::GENERIC_READ), (HeapType::Readback, S::COPY_DEST)] {
        let rules = create(buffer(F::NONE), heap, S::COMMON).unwrap();
        assert_eq!(rules.initial_state(), fixed);
        assert_breaks!(transition(rules, Direct, fixed, S::COMMON), FixedByHeap);
        assert_breaks!(create(buffer(F::NONE), heap, S::STREAM_OUT), WrongInitialState);
    }
    assert!(create(buffer(F::NONE), HeapType::Upload, S::GENERIC_READ_XBOX_ONE).is_ok());
    let default = create(buffer(F::NONE), HeapType::Default, S::COPY_DEST).unwrap();
    assert_eq!(default.initial_state(), S::COMMON);
}

#[test]
fn bar_1_to_3_malformed_barriers() {
    let plain = rules(color(F::NONE));
    let (before, after) = (S::COMMON.into(), S::COPY_DEST.into());
    assert_breaks!(transition(plain, Direct, S::COPY_DEST, S::COPY_DEST), SameState);
    assert_breaks!(
        plain.check_transition(Direct, before, after, BarrierFlags::all()),
        BadBarrierFlags
    );
    assert_breaks!(plain.check_uav_barrier(), UavBarrierWithoutFlag);
}

#[test]
fn the_fast_check_of_a_transition_agrees_with_the_full_one() {
    let mut random = fastrand::Rng::with_seed(12);
    let mut state = || {
        let bits = (0..random.u32(0..3)).fold(0, |bits, _| bits | 1 << random.u32(0..26));
        S::from_bits_retain(bits)
    };
    let resources = [
        rules(buffer(F::ALLOW_UNORDERED_ACCESS)),
        rules(color(F::ALLOW_RENDER_TARGET)),
        rules(depth(F::DENY_SHADER_RESOURCE)),
        create(buffer(F::NONE), HeapType::Upload, S::COMMON).unwrap(),
    ];
    for (before, after) in (0..2000).map(|_| (state(), state())) {
        for (rules, list) in resources.iter().flat_map(|r| [Direct, Compute, Copy].map(|l| (r, l)))
        {
            let full = transition(*rules, list, before, after);
            assert_eq!(rules.allows_transition(list, before, after), full.is_ok(), "{full:?}");
        }
    }
}
