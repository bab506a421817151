//! Enhanced barriers, which name work, access and layout separately.

use ash::vk::{AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};
use douze_map::{LayoutPolicy, Scope, ScopeMapper, TransitionPlan};
use douze_types::{
    BarrierAccess as A, BarrierLayout, BarrierSync as S, EnhancedState, ResourceStates,
};

use crate::{FAMILIES, GRAPHICS, POLICIES, bare_device, color_target, committed, full_device};

#[test]
fn a_legacy_state_and_its_enhanced_equivalent_lower_alike() {
    for state in ResourceStates::all().iter().chain([ResourceStates::COMMON]) {
        let EnhancedState { sync, access, layout } = state.to_enhanced();
        for family in FAMILIES {
            let mapper = ScopeMapper::new(&full_device(), family);
            assert_eq!(mapper.enhanced_source(sync, access), mapper.source(state), "{state}");
        }
        for rule in POLICIES.map(|policy| committed(policy, &color_target())) {
            if layout != BarrierLayout::Undefined {
                assert_eq!(rule.enhanced_layout(layout, 0), rule.layout(state, 0), "{state}");
            }
        }
    }
}

#[test]
fn narrow_work_gives_narrow_masks() {
    let storage = Access::SHADER_STORAGE_READ | Access::SHADER_STORAGE_WRITE;
    let constants = Access::UNIFORM_READ | Access::SHADER_STORAGE_READ;
    let vertex_input = Stage::VERTEX_SHADER | Stage::VERTEX_ATTRIBUTE_INPUT;
    let rows = [
        (S::COMPUTE_SHADING, A::UNORDERED_ACCESS, Stage::COMPUTE_SHADER, storage),
        (S::PIXEL_SHADING, A::CONSTANT_BUFFER, Stage::FRAGMENT_SHADER, constants),
        (S::VERTEX_SHADING, A::SHADER_RESOURCE, Stage::VERTEX_SHADER, Access::SHADER_READ),
        (S::VERTEX_SHADING, A::VERTEX_BUFFER, vertex_input, Access::VERTEX_ATTRIBUTE_READ),
        (
            S::CLEAR_UNORDERED_ACCESS_VIEW,
            A::UNORDERED_ACCESS,
            Stage::ALL_TRANSFER | Stage::COMPUTE_SHADER,
            storage | Access::TRANSFER_WRITE,
        ),
        (S::COPY, A::COMMON, Stage::ALL_TRANSFER, Scope::ALL.access),
        (S::COPY, A::NO_ACCESS, Stage::ALL_TRANSFER, Access::NONE),
        (S::ALL, A::COPY_SOURCE, Stage::ALL_COMMANDS, Access::TRANSFER_READ),
        (S::SPLIT, A::COPY_DEST, Stage::ALL_COMMANDS, Access::TRANSFER_WRITE),
        (S::NONE, A::NO_ACCESS, Stage::ALL_COMMANDS, Access::NONE),
    ];
    let mapper = ScopeMapper::new(&bare_device(), GRAPHICS);
    for (sync, access, stages, accesses) in rows {
        let expected = Scope::new(stages, accesses);
        assert_eq!(mapper.enhanced_destination(sync, access), expected, "{sync}, {access}");
    }
}

#[test]
fn an_image_can_leave_undefined_but_never_enters_it() {
    let desc = color_target();
    let layouts = |before, after| {
        let rule = committed(LayoutPolicy::Attachments, &desc);
        let mapper = ScopeMapper::new(&bare_device(), GRAPHICS);
        let plan = TransitionPlan::enhanced(&mapper, rule, desc.all_subresources(), before, after);
        (plan.planes[0].old, plan.planes[0].new)
    };
    let (target, attachment) =
        (ResourceStates::RENDER_TARGET.to_enhanced(), ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
    assert_eq!(layouts(EnhancedState::UNUSED, target), (ImageLayout::UNDEFINED, attachment));
    assert_eq!(layouts(target, EnhancedState::UNUSED), (attachment, attachment));
}
