//! Leaving COMMON and returning to it with no barrier.

use douze_types::CommandListType::{Compute, Copy, Direct};
use douze_types::{CurrentState, HeapType, ResourceFlags as F, ResourceStates as S, StateRules};

use crate::{buffer, color, create, depth, rules};

const COMMON: CurrentState = CurrentState::COMMON;

fn reachable(rules: StateRules) -> S {
    S::all().iter().filter(|&state| rules.after_access(COMMON, state).is_some()).collect()
}

#[test]
fn promo_1_buffers_and_simultaneous_textures_reach_whatever_their_flags_allow() {
    let never = S::DEPTH | S::RAYTRACING_ACCELERATION_STRUCTURE;
    let target = color(F::ALLOW_SIMULTANEOUS_ACCESS | F::ALLOW_RENDER_TARGET);
    assert_eq!(reachable(rules(target)), S::all() - never - S::UNORDERED_ACCESS);
    let writable = buffer(F::ALLOW_UNORDERED_ACCESS);
    assert_eq!(reachable(rules(writable)), S::all() - never - S::RENDER_TARGET);
}

#[test]
fn promo_2_other_textures_reach_only_shader_resource_and_copy_states() {
    let four = S::ALL_SHADER_RESOURCE | S::COPY_SOURCE | S::COPY_DEST;
    assert_eq!(reachable(rules(color(F::ALLOW_RENDER_TARGET | F::ALLOW_UNORDERED_ACCESS))), four);
    assert_eq!(reachable(rules(depth(F::NONE))), four);
}

#[test]
fn promo_3_promoted_reads_accumulate_and_nothing_else_does() {
    let texture = rules(color(F::NONE));
    let (read, written) =
        (CurrentState::promoted(S::COPY_SOURCE), CurrentState::promoted(S::COPY_DEST));
    assert_eq!(
        texture.after_access(read, S::PIXEL_SHADER_RESOURCE),
        Some(CurrentState::promoted(S::COPY_SOURCE | S::PIXEL_SHADER_RESOURCE))
    );
    assert_eq!(texture.after_access(read, S::COPY_DEST), None);
    assert_eq!(texture.after_access(written, S::COPY_SOURCE), None);
    let explicit = CurrentState::explicit(S::COPY_SOURCE);
    assert_eq!(texture.after_access(explicit, S::PIXEL_SHADER_RESOURCE), None);
}

#[test]
fn promo_4_a_barrier_may_name_a_state_that_promotion_could_have_reached() {
    let target = rules(color(F::ALLOW_RENDER_TARGET));
    assert!(target.accepts_before(COMMON, S::COMMON));
    assert!(target.accepts_before(COMMON, S::COPY_DEST));
    assert!(!target.accepts_before(COMMON, S::RENDER_TARGET));
    assert!(!target.accepts_before(CurrentState::promoted(S::COPY_DEST), S::COMMON));
    assert!(!target.accepts_before(CurrentState::explicit(S::GENERIC_READ), S::COPY_SOURCE));
}

#[test]
fn decay_1_and_2_only_buffers_copy_queue_uses_and_promoted_reads_decay() {
    let (texture, plain_buffer) = (rules(color(F::NONE)), rules(buffer(F::NONE)));
    let simultaneous = rules(color(F::ALLOW_SIMULTANEOUS_ACCESS));
    let upload = create(buffer(F::NONE), HeapType::Upload, S::GENERIC_READ).unwrap();
    let rows = [
        (plain_buffer, CurrentState::explicit(S::COPY_DEST), Direct, true),
        (simultaneous, CurrentState::explicit(S::COPY_DEST), Compute, true),
        (texture, CurrentState::explicit(S::COPY_DEST), Copy, true),
        (texture, CurrentState::promoted(S::COPY_SOURCE), Direct, true),
        (texture, CurrentState::promoted(S::COPY_DEST), Direct, false),
        (texture, CurrentState::explicit(S::COPY_SOURCE), Compute, false),
        (upload, CurrentState::explicit(S::GENERIC_READ), Copy, false),
    ];
    for (rules, current, list, decays) in rows {
        let expected = if decays { COMMON } else { current };
        assert_eq!(rules.after_execution(current, list), expected, "{current:?} on {list}");
    }
}
