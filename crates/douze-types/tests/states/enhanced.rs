//! Enhanced barriers and initial layouts.

use douze_types::CommandListType::{Compute, Copy, Direct};
use douze_types::{
    BarrierAccess as A, BarrierLayout as L, BarrierSubresources, BarrierSync as S, CommandListType,
    EnhancedState, HeapType, ResourceFlags as F, ResourceStates, StateError, StateRules,
    SubresourceRange, TextureBarrierFlags, check_global_barrier,
};

use crate::{assert_breaks, buffer, color, depth, rules};

const UNUSED: EnhancedState = EnhancedState::UNUSED;

fn side(sync: S, access: A, layout: L) -> EnhancedState {
    EnhancedState::new(sync, access).with_layout(layout)
}

/// Checks the first barrier of a texture with `flags`.
fn enter(flags: F, list: CommandListType, after: EnhancedState) -> Result<(), StateError> {
    rules(color(flags)).check_texture_barrier(list, UNUSED, after, TextureBarrierFlags::NONE)
}

fn global(list: CommandListType, sync: S, access: A) -> Result<(), StateError> {
    check_global_barrier(list, UNUSED, EnhancedState::new(sync, access))
}

#[test]
fn enh_1_and_2_legacy_states_have_enhanced_equivalents() {
    use ResourceStates as R;
    let rows = [
        (R::COMMON, side(S::ALL, A::COMMON, L::Common)),
        (R::INDEX_BUFFER, side(S::INDEX_INPUT, A::INDEX_BUFFER, L::Undefined)),
        (R::DEPTH_WRITE, side(S::DEPTH_STENCIL, A::DEPTH_STENCIL_WRITE, L::DepthStencilWrite)),
        (
            R::ALL_SHADER_RESOURCE,
            side(S::PIXEL_SHADING | S::NON_PIXEL_SHADING, A::SHADER_RESOURCE, L::ShaderResource),
        ),
        (
            R::DEPTH_READ | R::PIXEL_SHADER_RESOURCE,
            side(
                S::DEPTH_STENCIL | S::PIXEL_SHADING,
                A::DEPTH_STENCIL_READ | A::SHADER_RESOURCE,
                L::DirectQueueGenericRead,
            ),
        ),
    ];
    for (state, expected) in rows {
        assert_eq!(state.to_enhanced(), expected, "{state}");
    }
    for state in Direct.allowed_states() {
        assert_eq!(check_global_barrier(Direct, UNUSED, state.to_enhanced()), Ok(()), "{state}");
    }
}

#[test]
fn enh_3_a_list_names_only_its_own_work_accesses_and_layouts() {
    assert_breaks!(global(Compute, S::PIXEL_SHADING, A::SHADER_RESOURCE), SyncNotOnList);
    assert_breaks!(global(Copy, S::ALL, A::SHADER_RESOURCE), AccessNotOnList);
    assert_breaks!(enter(F::NONE, Copy, side(S::COPY, A::COPY_DEST, L::CopyDest)), LayoutNotOnList);
    let direct_only = side(S::COPY, A::COPY_DEST, L::DirectQueueCopyDest);
    assert_breaks!(enter(F::NONE, Compute, direct_only), LayoutNotOnList);
    assert_eq!(enter(F::NONE, Direct, direct_only), Ok(()));
}

#[test]
fn enh_4_accesses_suit_the_work() {
    assert_breaks!(global(Direct, S::COPY, A::COPY_DEST | A::NO_ACCESS), NoAccessNotAlone);
    assert_breaks!(global(Direct, S::NONE, A::COMMON), AccessWithoutSync);
    assert_breaks!(global(Direct, S::COPY, A::RENDER_TARGET), AccessOutsideSync);
    assert_eq!(global(Direct, S::DRAW, A::RENDER_TARGET | A::INDEX_BUFFER), Ok(()));
}

#[test]
fn enh_5_accesses_suit_the_layout() {
    let target = |layout| side(S::RENDER_TARGET, A::RENDER_TARGET, layout);
    let (plain, shared) =
        (F::ALLOW_RENDER_TARGET, F::ALLOW_RENDER_TARGET | F::ALLOW_SIMULTANEOUS_ACCESS);
    assert_eq!(enter(plain, Direct, target(L::RenderTarget)), Ok(()));
    assert_breaks!(enter(plain, Direct, target(L::Common)), AccessOutsideLayout);
    assert_eq!(enter(shared, Direct, target(L::Common)), Ok(()));
    assert_breaks!(enter(shared, Direct, target(L::RenderTarget)), SimultaneousAccessLayout);
}

#[test]
fn enh_6_a_barrier_suits_its_resource() {
    let (plain_buffer, texture) = (rules(buffer(F::NONE)), rules(color(F::NONE)));
    let writing = EnhancedState::new(S::COMPUTE_SHADING, A::UNORDERED_ACCESS);
    assert_breaks!(plain_buffer.check_buffer_barrier(Direct, UNUSED, writing), AccessNotOfResource);
    assert_breaks!(texture.check_buffer_barrier(Direct, UNUSED, UNUSED), BufferBarrierOnTexture);
    assert_breaks!(
        plain_buffer.check_texture_barrier(Direct, UNUSED, UNUSED, TextureBarrierFlags::NONE),
        TextureBarrierOnBuffer
    );
    assert_breaks!(
        enter(F::NONE, Direct, UNUSED.with_layout(L::RenderTarget)),
        LayoutNotOfResource
    );
}

#[test]
fn enh_6_subresources_exist() {
    let desc = depth(F::NONE);
    let all = desc.all_subresources();
    assert_eq!(BarrierSubresources::ALL.resolve(&desc), Ok(all));
    assert_breaks!(BarrierSubresources::Index(6).resolve(&desc), BadSubresourceIndex);
    for range in [
        SubresourceRange { mip_count: 0, ..all },
        SubresourceRange { first_plane: 1, ..all },
        SubresourceRange { first_slice: u32::MAX, slice_count: 2, ..all },
    ] {
        assert_breaks!(BarrierSubresources::Range(range).resolve(&desc), BadSubresourceRange);
    }
}

#[test]
fn enh_7_split_stands_alone_on_one_side_of_a_resource_barrier() {
    let copy = EnhancedState::new(S::COPY, A::COPY_DEST);
    let check = |before, after| rules(buffer(F::NONE)).check_buffer_barrier(Direct, before, after);
    assert_eq!((check(copy, copy.split()), check(copy.split(), copy)), (Ok(()), Ok(())));
    assert_breaks!(check(copy.split(), copy.split()), MalformedSplit);
    assert_breaks!(
        check(copy, EnhancedState::new(S::SPLIT | S::COPY, A::COPY_DEST)),
        MalformedSplit
    );
    assert_breaks!(check_global_barrier(Direct, copy, copy.split()), SplitGlobalBarrier);
}

#[test]
fn enh_8_discard_starts_from_undefined() {
    let (target, discard) =
        (ResourceStates::RENDER_TARGET.to_enhanced(), TextureBarrierFlags::DISCARD);
    let check = |before, flags| {
        rules(color(F::ALLOW_RENDER_TARGET)).check_texture_barrier(Direct, before, target, flags)
    };
    assert_eq!(check(UNUSED, discard), Ok(()));
    assert_breaks!(check(target, discard), DiscardOfDefinedLayout);
    assert_breaks!(check(UNUSED, TextureBarrierFlags::from_bits_retain(2)), BadTextureBarrierFlags);
}

#[test]
fn an_initial_layout_suits_the_resource() {
    let create =
        |desc, layout| StateRules::with_initial_layout(&desc, &HeapType::Default.into(), layout);
    assert!(create(depth(F::NONE), L::DepthStencilWrite).is_ok());
    assert!(create(buffer(F::NONE), L::Undefined).is_ok());
    assert_breaks!(create(buffer(F::NONE), L::Common), BufferLayout);
    assert_breaks!(create(color(F::NONE), L::UnorderedAccess), LayoutNotOfResource);
}
