//! What becomes of each Xbox flag under each layout policy.

use douze_map::{Capabilities, LayoutPolicy, LayoutRule, PreserveOutcome as O, TransitionPlan};
use douze_types::{
    CheckedDesc, Format, PreserveFlags as P, ResourceDesc, ResourceFlags, ResourceStates as S,
};

use crate::{
    POLICIES, bare_device, checked, color_target, depth_target, full_device, full_mapper, texture,
};

/// A resource that has the data of which `flag` speaks.
pub fn subject_of(flag: P) -> CheckedDesc {
    let msaa = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 64, 64)
        .with_flags(ResourceFlags::ALLOW_RENDER_TARGET)
        .with_samples(4);
    if P::applicable_to(&msaa).contains(flag) { checked(msaa) } else { depth_target() }
}

/// The outcome of `flag` on a transition from being drawn into to being sampled.
pub fn on_transition(policy: LayoutPolicy, desc: &CheckedDesc, created: P, flag: P) -> O {
    let is_depth = desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let drawn = if is_depth { S::DEPTH_WRITE } else { S::RENDER_TARGET };
    let rule = LayoutRule::new(policy, desc, false, created);
    let all = desc.all_subresources();
    let plan = TransitionPlan::new(&full_mapper(), rule, all, drawn, S::PIXEL_SHADER_RESOURCE);
    rule.preserve_outcomes(&bare_device(), desc, flag, plan.layout_changes())[0].1
}

#[test]
fn each_flag_on_a_transition_under_each_policy() {
    let rows = [
        (P::COMPRESSED_COLOR, [O::LayoutUnchanged, O::MayDecompress, O::MayDecompress]),
        (P::COMPRESSED_DEPTH, [O::LayoutUnchanged, O::LayoutUnchanged, O::MayDecompress]),
        (P::COMPRESSED_STENCIL, [O::LayoutUnchanged, O::LayoutUnchanged, O::MayDecompress]),
        (P::INDIRECT_COLOR_CLEAR, [O::Accepted, O::MayDecompress, O::MayDecompress]),
        (P::SCATTERED_COLOR_FMASK, [O::Accepted, O::MayDecompress, O::MayDecompress]),
        (P::EXPANDED_COLOR, [O::MayRecompress; 3]),
        (P::EXPANDED_DEPTH, [O::MayRecompress; 3]),
        (P::EXPANDED_STENCIL, [O::MayRecompress; 3]),
    ];
    assert_eq!(rows.iter().map(|row| row.0).collect::<P>(), P::all());
    for (flag, expected) in rows {
        let outcome = |policy| on_transition(policy, &subject_of(flag), P::NONE, flag);
        assert_eq!(POLICIES.map(outcome), expected, "{flag}");
    }
}

#[test]
fn an_expanded_flag_at_creation_is_met_for_life_under_every_policy() {
    for (flag, policy) in P::ANY_EXPANDED.iter().flat_map(|flag| POLICIES.map(|p| (flag, p))) {
        let desc = subject_of(flag);
        let at_creation = |device: Capabilities| {
            let rule = LayoutRule::new(policy, &desc, false, flag);
            rule.preserve_outcomes(&device, &desc, flag, [false; 2])
        };
        assert_eq!(at_creation(full_device()), [(flag, O::CompressionDisabled)]);
        assert_eq!(at_creation(bare_device()), [(flag, O::PinnedToGeneral)]);
        assert_eq!(on_transition(policy, &desc, flag, flag), O::PinnedToGeneral);
    }
}

#[test]
fn a_flag_about_data_that_the_resource_lacks_is_ignored() {
    let rows = [
        (color_target(), P::COMPRESSED_DEPTH),
        (color_target(), P::SCATTERED_COLOR_FMASK),
        (depth_target(), P::EXPANDED_COLOR),
        (texture(Format::D32Float, ResourceFlags::ALLOW_DEPTH_STENCIL), P::EXPANDED_STENCIL),
    ];
    for (desc, flag) in rows {
        for policy in POLICIES {
            assert_eq!(on_transition(policy, &desc, P::NONE, flag), O::NotApplicable, "{flag}");
        }
    }
}

#[test]
fn an_expanded_flag_about_data_that_the_resource_lacks_pins_nothing() {
    let rule =
        LayoutRule::new(LayoutPolicy::Attachments, &color_target(), false, P::EXPANDED_DEPTH);
    assert!(!rule.is_always_general());
}

#[test]
fn stencil_stays_compressed_while_only_depth_changes_layout() {
    let desc = depth_target();
    let rule = LayoutRule::new(LayoutPolicy::PerState, &desc, false, P::NONE);
    assert_eq!(
        rule.preserve_outcomes(&bare_device(), &desc, P::COMPRESSED_DEPTH_STENCIL, [true, false]),
        [(P::COMPRESSED_DEPTH, O::MayDecompress), (P::COMPRESSED_STENCIL, O::LayoutUnchanged)]
    );
}
