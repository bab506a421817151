//! Every kind of thing that the debug layer finds, and how sure it is of each.

use douze_shader::ResourceKind;
use douze_types::{
    BarrierAccess, BarrierLayout, CommandListType, EnhancedState, ResourceStates, rule_errors,
};

rule_errors! {
    /// A fault, a warning or a piece of advice from the debug layer: see [`severity`](Self::severity).
    pub enum Finding {
        WrongBeforeState { named: ResourceStates, actual: ResourceStates } => "BAR-1",
            "the barrier starts from {named}, but the state is {actual}; start from {actual}";
        WrongState { needed: ResourceStates, actual: ResourceStates } => "STATE-1",
            "this use needs {needed}, but the state is {actual}; transition to {needed} first";
        StateNeverAllowed { needed: ResourceStates, usable: ResourceStates } => "STATE-8",
            "this use needs {needed}, but the resource's flags and heap allow only {usable}; \
             create it with others";
        ImplicitStateUnderPerState { named: ResourceStates } => "STATE-1",
            "under the layout policy PerState a texture is in {named} only after a barrier to just \
             that; add one, or use the default policy";
        NotCommonOnCopyQueue { actual: ResourceStates } => "STATE-2",
            "a COPY queue needs COMMON, but the state is {actual}; transition to COMMON on a \
             DIRECT or COMPUTE queue first, or create the texture in COMMON";
        NotCommonForCpu { actual: ResourceStates } => "STATE-3",
            "the CPU needs COMMON, but the state is {actual}; transition to COMMON and wait for it";
        SplitLeftOpen { before: ResourceStates, after: ResourceStates } => "BAR-2",
            "the split barrier from {before} to {after} is still open; end it first";
        SplitMismatched {
            before: ResourceStates,
            after: ResourceStates,
        } => "BAR-2", "the open split barrier goes from {before} to {after}; end it with the same two";
        SplitNeverBegun => "BAR-2",
            "no split barrier is open for this one to end; begin it, or do not split it";
        UsedDuringSplit { before: ResourceStates, after: ResourceStates } => "BAR-2",
            "the split barrier from {before} to {after} is still open; end it before this use";
        WrongLayoutBefore { named: BarrierLayout, actual: BarrierLayout } => "ENH-9",
            "the barrier starts from the layout {named}, but it is {actual}; start from {actual}";
        WrongLayout { needed: BarrierAccess, actual: BarrierLayout } => "ENH-5",
            "this use makes the access {needed}, which the layout {actual} does not allow; change \
             the layout first";
        LayoutNotOnQueue { actual: BarrierLayout, queue: CommandListType } => "ENH-3",
            "a {queue} queue cannot use the layout {actual}; change to COMMON on the queue that \
             used the texture last";
        LayoutNotCommonForCpu { actual: BarrierLayout } => "STATE-3",
            "the CPU needs the layout COMMON, but it is {actual}; change it and wait for that";
        UseOutsideBarrier { needed: ResourceStates, allowed: EnhancedState } => "ENH-10",
            "this use is as {needed}, but the last barrier holds back only {allowed}; widen its \
             after side, or add a barrier";
        MissingBarrier { needed: ResourceStates, earlier: ResourceStates } => "ENH-10",
            "this use as {needed} follows one as {earlier}; put a barrier between them";
        BarrierMissesUse { earlier: ResourceStates, named: EnhancedState } => "ENH-10",
            "the barrier waits for {named}, which leaves out an earlier use as {earlier}; widen \
             its before side";
        EnhancedBarrierInLegacyState { actual: ResourceStates } => "ENH-11",
            "an enhanced barrier needs the legacy state COMMON, but it is {actual}; transition to \
             COMMON first";
        LegacyBarrierInEnhancedLayout { actual: BarrierLayout } => "ENH-11",
            "a legacy barrier needs the layout COMMON, but it is {actual}; change to COMMON with \
             an enhanced barrier first";
        MissingAliasingBarrier { other: String } => "PLACE-4",
            "{other} wrote the same memory earlier in this submission; put an aliasing barrier \
             between them";
        Uninitialized => "PLACE-5",
            "a placed render or depth target holds no valid data until it is initialised; clear, \
             discard or copy to the whole subresource first";
        QueueRace { other: CommandListType } => "STATE-11",
            "work on another queue, of type {other}, may run at the same time, and one of the two \
             writes; signal a fence there and wait for it on this queue";
        CpuRace { queue: CommandListType } => "MAP-4",
            "work submitted to a {queue} queue may still be running, and it or the CPU writes; \
             signal a fence after it and wait for that first";
        WrongStateOnGpu { access: String, needed: ResourceStates, actual: String } => "STATE-1",
            "{access} reached it and needs {needed}, but it was in {actual}; transition it first";

        BlankDescriptor { access: String } => "WARN-1",
            "{access} reads null from a descriptor that was never written; write a view there, or \
             a null descriptor";
        DroppedDescriptor { access: String } => "WARN-1",
            "{access} reads null from a descriptor whose resource is gone; keep the resource, or \
             write the descriptor again";
        MismatchedDescriptor { access: String, needed: ResourceKind } => "WARN-1",
            "{access} reads null from a descriptor that is not {needed}; write one that is";
        DescriptorOutsideHeap { access: String } => "WARN-1",
            "{access} reads null from past the end of its heap or range; check the table's start \
             and the index";
        MissingTarget { index: u32 } => "WARN-2",
            "descriptor {index} is set as a target, but was never written or its resource is gone, \
             so nothing is drawn to it; write a view there, or a null descriptor";
        DepthTestWithoutView => "WARN-3",
            "it tests depth or stencil, but no depth-stencil view is set, so every pixel passes; \
             set one, or turn the test off";
        ShortRootConstants { access: String, given: u32, needed: u32 } => "WARN-4",
            "{access} reads {needed} words, but the root signature gives {given}, and the rest are \
             zero; declare {needed} constants";
        ShortConstantBuffer { access: String, given: u64, needed: u32 } => "WARN-4",
            "{access} reads {needed} bytes, but its view has {given}, and the rest are zero; make \
             the view larger";
        WrongStride { access: String, given: u32, needed: u32 } => "WARN-5",
            "{access} has elements of {needed} bytes, but its view has a stride of {given}; make \
             the two structures agree";
        WrongSamplerMode { access: String, needed: &'static str } => "WARN-6",
            "{access} is used as {needed}, which its filter is not; use a COMPARISON filter for \
             SampleCmp and GatherCmp, and for nothing else";
        ReadBeforeWrite => "WARN-7",
            "this use reads it, but nothing has written it since it was discarded; write it first";
        AccessLogFull { lost: u32 } => "WARN-8",
            "GPU-based validation had no room for {lost} different accesses, which went unchecked; \
             spread the work over more lists";
        Tolerated { rule: &'static str, kind: &'static str, message: String } => "WARN-9",
            "{message}; douze carries on";

        InactiveAlias { other: String } => "HINT-1",
            "{other} is the active resource in this memory; activate this one with an aliasing \
             barrier";
        WrongStateIfIndexed { needed: ResourceStates } => "HINT-2",
            "a descriptor names this resource, which is not in {needed}; transition it \
             first if the shader indexes that element or takes that branch";
        MissingUavBarrier => "HINT-3",
            "this unordered access follows another with no barrier; add a UAV barrier unless their \
             order is irrelevant";
        SplitNeverEnded { before: ResourceStates, after: ResourceStates } => "HINT-4",
            "the split barrier from {before} to {after} lapsed when the resource decayed or was \
             dropped; end it in the submission that begins it";
        BarrierDoesNothing => "HINT-5",
            "this barrier has nothing to wait for and no layout to change; remove it";
        UnusedState { states: ResourceStates } => "HINT-6",
            "nothing used the resource while it was in {states}; merge the barriers into and out \
             of that state";
        NeedlessCommon => "HINT-7",
            "the resource passed through COMMON on one queue; transition straight to the new state";
        GenericRead => "HINT-8",
            "GENERIC_READ outside an upload heap makes every stage wait; name only the states \
             that are needed";
    }
}

/// How sure the debug layer is that a [`Finding`] is a mistake.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The program may well be right, and could be faster or safer.
    Advice,
    /// The program runs safely, but almost certainly gets other values than it meant to.
    Warning,
    /// The program is certain to break a rule of D3D12's.
    Fault,
}

impl Finding {
    /// How sure the layer is. The family of the rule's id says the same.
    pub const fn severity(&self) -> Severity {
        match self.rule().as_bytes() {
            [b'H', b'I', b'N', b'T', ..] => Severity::Advice,
            [b'W', b'A', b'R', b'N', ..] => Severity::Warning,
            _ => Severity::Fault,
        }
    }

    /// Whether it is anything less than a fault. Such a finding never makes a call fail.
    pub const fn is_advice(&self) -> bool {
        !matches!(self.severity(), Severity::Fault)
    }
}
