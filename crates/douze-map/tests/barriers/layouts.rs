//! Image layouts of legacy states, by policy and kind of texture.

use ash::vk::{self, Handle, ImageAspectFlags as Aspect, ImageLayout as L};
use douze_map::{LayoutPolicy, LayoutRule, TransitionPlan};
use douze_types::{
    Format, HeapType, PreserveFlags, ResourceFlags, ResourceStates as S, StateRules, Subresource,
};

use crate::{POLICIES, color_target, committed, depth_target, full_mapper, texture};

/// COMMON, each single state, and the usual combinations.
fn states() -> impl Iterator<Item = S> {
    let combined = [
        S::COMMON,
        S::GENERIC_READ,
        S::ALL_SHADER_RESOURCE,
        S::COPY_SOURCE | S::RESOLVE_SOURCE,
        S::DEPTH_READ | S::PIXEL_SHADER_RESOURCE,
        S::DEPTH_READ | S::COPY_SOURCE,
    ];
    (0..32).filter_map(|bit| S::from_bits(1 << bit)).chain(combined)
}

/// Asserts the listed states, and `GENERAL` for every other.
#[track_caller]
fn assert_layouts(rule: LayoutRule, plane: u32, rows: &[(S, L)]) {
    for state in states() {
        let expected = rows.iter().find(|row| row.0 == state).map_or(L::GENERAL, |row| row.1);
        assert_eq!(rule.layout(state, plane), expected, "{state}");
    }
    assert_eq!(rule.is_always_general(), rows.is_empty());
}

const TRANSFERS: [(S, L); 5] = [
    (S::COPY_DEST, L::TRANSFER_DST_OPTIMAL),
    (S::RESOLVE_DEST, L::TRANSFER_DST_OPTIMAL),
    (S::COPY_SOURCE, L::TRANSFER_SRC_OPTIMAL),
    (S::RESOLVE_SOURCE, L::TRANSFER_SRC_OPTIMAL),
    (S::COPY_SOURCE.union(S::RESOLVE_SOURCE), L::TRANSFER_SRC_OPTIMAL),
];

#[test]
fn unified_keeps_everything_in_general() {
    assert_layouts(committed(LayoutPolicy::Unified, &color_target()), 0, &[]);
    assert_layouts(committed(LayoutPolicy::Unified, &depth_target()), 1, &[]);
}

#[test]
fn attachments_leaves_general_only_for_render_target() {
    let rule = |desc| committed(LayoutPolicy::Attachments, &desc);
    assert_layouts(rule(color_target()), 0, &[(S::RENDER_TARGET, L::COLOR_ATTACHMENT_OPTIMAL)]);
    assert_layouts(rule(depth_target()), 0, &[]);
    assert_layouts(rule(texture(Format::Bc1Unorm, ResourceFlags::NONE)), 0, &[]);
}

#[test]
fn per_state_gives_a_colour_texture_each_optimal_layout() {
    let rows = [
        (S::RENDER_TARGET, L::COLOR_ATTACHMENT_OPTIMAL),
        (S::PIXEL_SHADER_RESOURCE, L::SHADER_READ_ONLY_OPTIMAL),
        (S::NON_PIXEL_SHADER_RESOURCE, L::SHADER_READ_ONLY_OPTIMAL),
        (S::ALL_SHADER_RESOURCE, L::SHADER_READ_ONLY_OPTIMAL),
    ];
    let rule = committed(LayoutPolicy::PerState, &color_target());
    assert_layouts(rule, 0, &[&rows[..], &TRANSFERS].concat());
}

#[test]
fn per_state_samples_a_depth_plane_in_the_layout_that_tests_it() {
    let planes = [
        (0, L::DEPTH_READ_ONLY_OPTIMAL, L::DEPTH_ATTACHMENT_OPTIMAL),
        (1, L::STENCIL_READ_ONLY_OPTIMAL, L::STENCIL_ATTACHMENT_OPTIMAL),
    ];
    for (plane, read_only, attachment) in planes {
        let rows = [
            (S::DEPTH_WRITE, attachment),
            (S::DEPTH_READ, read_only),
            (S::DEPTH_READ | S::PIXEL_SHADER_RESOURCE, read_only),
            (S::PIXEL_SHADER_RESOURCE, read_only),
            (S::NON_PIXEL_SHADER_RESOURCE, read_only),
            (S::ALL_SHADER_RESOURCE, read_only),
        ];
        let rule = committed(LayoutPolicy::PerState, &depth_target());
        assert_layouts(rule, plane, &[&rows[..], &TRANSFERS].concat());
    }
}

#[test]
fn simultaneous_placed_and_expanded_textures_are_pinned_under_every_policy() {
    let flags = ResourceFlags::ALLOW_RENDER_TARGET | ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS;
    for policy in POLICIES {
        let new = |placed, preserve| LayoutRule::new(policy, &color_target(), placed, preserve);
        assert_layouts(committed(policy, &texture(Format::R8Unorm, flags)), 0, &[]);
        let shared = texture(Format::R8Unorm, ResourceFlags::ALLOW_CROSS_ADAPTER);
        assert_layouts(committed(policy, &shared), 0, &[]);
        assert_layouts(new(true, PreserveFlags::NONE), 0, &[]);
        assert_layouts(new(false, PreserveFlags::EXPANDED_COLOR), 0, &[]);
    }
}

#[test]
fn promotion_changes_no_layout_under_the_front_end_policies() {
    for policy in [LayoutPolicy::Unified, LayoutPolicy::Attachments] {
        for desc in [color_target(), depth_target()] {
            let rules = StateRules::new(&desc, &HeapType::Default.into(), S::COMMON).unwrap();
            for state in states().filter(|state| rules.promotable_states().contains(*state)) {
                assert_eq!(committed(policy, &desc).layout(state, 0), L::GENERAL, "{state}");
            }
        }
    }
}

#[test]
fn a_render_target_that_stays_in_general_is_still_flushed() {
    let desc = color_target();
    let plan = TransitionPlan::new(
        &full_mapper(),
        committed(LayoutPolicy::Unified, &desc),
        desc.all_subresources(),
        S::RENDER_TARGET,
        S::PIXEL_SHADER_RESOURCE,
    );
    let barrier = plan.dependency.memory_barrier();
    assert!(!plan.changes_layout());
    assert_eq!(barrier.src_stage_mask, vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT);
    assert_eq!(barrier.src_access_mask, vk::AccessFlags2::COLOR_ATTACHMENT_WRITE);
    assert_eq!(barrier.dst_stage_mask, vk::PipelineStageFlags2::FRAGMENT_SHADER);
    assert_eq!(barrier.dst_access_mask, vk::AccessFlags2::SHADER_READ);
}

#[test]
fn a_barrier_on_one_plane_leaves_the_other_alone() {
    let rule = committed(LayoutPolicy::PerState, &depth_target());
    let barriers = |range| {
        TransitionPlan::new(&full_mapper(), rule, range, S::DEPTH_WRITE, S::DEPTH_READ)
            .image_barriers(vk::Image::from_raw(1), Aspect::DEPTH | Aspect::STENCIL)
            .map(|b| (b.subresource_range.aspect_mask, b.old_layout, b.new_layout))
            .collect::<Vec<_>>()
    };
    let depth = (Aspect::DEPTH, L::DEPTH_ATTACHMENT_OPTIMAL, L::DEPTH_READ_ONLY_OPTIMAL);
    let stencil = (Aspect::STENCIL, L::STENCIL_ATTACHMENT_OPTIMAL, L::STENCIL_READ_ONLY_OPTIMAL);
    assert_eq!(barriers(Subresource::default().into()), [depth]);
    assert_eq!(barriers(Subresource { plane: 1, ..Subresource::default() }.into()), [stencil]);
    assert_eq!(barriers(depth_target().all_subresources()), [depth, stencil]);
}
