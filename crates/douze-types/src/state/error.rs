//! The ways in which a state or a barrier can be malformed.

use crate::{
    BarrierAccess, BarrierFlags, BarrierLayout, BarrierSync, CommandListType, HeapType,
    ResourceFlags, ResourceStates, SubresourceRange, TextureBarrierFlags,
};

rule_errors! {
    /// A state or a barrier that is wrong whatever state the resource is in.
    pub enum StateError {
        UndefinedBits { bits: u32 } => "STATE-7",
            "bits {bits:#x} are no resource state; for an Xbox value, use `State::from_xbox_bits`";
        DepthWriteNotAlone { states: ResourceStates } => "STATE-4",
            "{states} combines DEPTH_WRITE with another state; to test depth while reading it, \
             use DEPTH_READ";
        WriteNotAlone { states: ResourceStates } => "STATE-7",
            "{states} combines a write state with another; use one write state, or only reads";
        MissingResourceFlag { states: ResourceStates, flag: ResourceFlags } => "STATE-8",
            "{states} needs a resource created with {flag}; add that flag or use another state";
        ShaderResourceDenied { states: ResourceStates } => "STATE-8",
            "{states} is ruled out by DENY_SHADER_RESOURCE; create the resource without that flag";
        BadAccelerationStructure { states: ResourceStates } => "STATE-9",
            "a resource created in {states} cannot hold acceleration structures; use a buffer \
             with ALLOW_UNORDERED_ACCESS, in a default heap, in RAYTRACING_ACCELERATION_STRUCTURE";
        AccelerationStructureTransition => "STATE-9",
            "nothing transitions into or out of RAYTRACING_ACCELERATION_STRUCTURE; create the \
             buffer in that state and order its uses with UAV barriers";
        WrongListType { states: ResourceStates, list_type: CommandListType } => "STATE-10",
            "a {list_type} list cannot name {states}; create the resource in COMMON, or return it \
             to COMMON on another queue first, or else use a list of a type that can name it";
        WrongInitialState { states: ResourceStates, heap_type: HeapType, fixed: ResourceStates }
            => "HEAP-7", "a resource in a heap of type {heap_type} cannot start in {states}; use {fixed}";
        FixedByHeap { heap_type: HeapType, fixed: ResourceStates } => "HEAP-7",
            "a resource in a heap of type {heap_type} stays in {fixed} for life; remove the transition";
        SameState { states: ResourceStates } => "BAR-1",
            "a transition from {states} to {states} changes nothing; remove it, or use a UAV \
             barrier to order unordered accesses";
        BadBarrierFlags { flags: BarrierFlags } => "BAR-2",
            "a transition cannot have the flags {flags}; use NONE, BEGIN_ONLY or END_ONLY";
        UavBarrierWithoutFlag => "BAR-3",
            "a UAV barrier needs a resource created with ALLOW_UNORDERED_ACCESS; remove the \
             barrier, or name no resource";
        SyncNotOnList { sync: BarrierSync, list_type: CommandListType } => "ENH-3",
            "a {list_type} list has no {sync} work; leave those bits out";
        AccessNotOnList { access: BarrierAccess, list_type: CommandListType } => "ENH-3",
            "a {list_type} list has no {access} access; leave those bits out";
        LayoutNotOnList { layout: BarrierLayout, list_type: CommandListType } => "ENH-3",
            "a {list_type} list cannot name the layout {layout}; change layout on another queue";
        NoAccessNotAlone { access: BarrierAccess } => "ENH-4",
            "{access} combines NO_ACCESS with an access; use one or the other";
        AccessWithoutSync { access: BarrierAccess } => "ENH-4",
            "sync NONE goes only with NO_ACCESS, not with {access}; name the work that accesses";
        AccessOutsideSync { access: BarrierAccess, sync: BarrierSync, suitable: BarrierSync }
            => "ENH-4", "{sync} work makes no {access} access; add one of {suitable}";
        AccessOutsideLayout { access: BarrierAccess, layout: BarrierLayout, allowed: BarrierAccess }
            => "ENH-5", "the layout {layout} does not allow {access}, only {allowed}";
        SimultaneousAccessLayout { layout: BarrierLayout } => "ENH-5",
            "a simultaneous-access texture cannot have the layout {layout}; it is always COMMON";
        BufferLayout { layout: BarrierLayout } => "ENH-5",
            "only a texture can have the layout {layout}; use UNDEFINED";
        AccessNotOfResource { access: BarrierAccess, allowed: BarrierAccess } => "ENH-6",
            "this resource's dimension, flags and heap rule out {access}; they allow {allowed}";
        LayoutNotOfResource { layout: BarrierLayout, flags: ResourceFlags } => "ENH-6",
            "a texture with the flags {flags} has no use for the layout {layout}; change either";
        TextureBarrierOnBuffer => "ENH-6",
            "a texture barrier names a buffer; use a buffer barrier";
        BufferBarrierOnTexture => "ENH-6",
            "a buffer barrier names a texture; use a texture barrier";
        BadSubresourceRange { range: SubresourceRange, all: SubresourceRange } => "ENH-6",
            "{range:?} is empty or out of bounds; stay within {all:?}";
        BadSubresourceIndex { index: u32, count: u32 } => "SUB-1",
            "subresource {index} does not exist; use one below {count}, or ALL_SUBRESOURCES";
        MalformedSplit { before: BarrierSync, after: BarrierSync } => "ENH-7",
            "a barrier cannot go from sync {before} to {after}; SPLIT stands alone, on one side";
        SplitGlobalBarrier => "ENH-7",
            "a global barrier cannot be split; name the resource, or the work on both sides";
        BadTextureBarrierFlags { flags: TextureBarrierFlags } => "ENH-8",
            "a texture barrier cannot have the flags {flags}; use NONE or DISCARD";
        DiscardOfDefinedLayout { layout: BarrierLayout } => "ENH-8",
            "DISCARD cannot start from the layout {layout}; make the layout before UNDEFINED";
    }
}
