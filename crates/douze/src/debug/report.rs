//! What the debug layer says.

use std::fmt;
use std::panic::Location;

use douze_types::{
    BarrierAccess, BarrierLayout, CommandListType, EnhancedState, ResourceStates, rule_errors,
};

/// The place in the caller's source at which douze was called.
pub(crate) type Site = &'static Location<'static>;

rule_errors! {
    /// A mistake, or a piece of [advice](Self::is_advice), from the debug layer.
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

        InactiveAlias { other: String } => "PLACE-3",
            "{other} is the active resource in this memory; activate this one with an aliasing \
             barrier";
        WrongStateIfIndexed { needed: ResourceStates } => "STATE-1",
            "an array of volatile descriptors names this resource, which is not in {needed}; \
             transition it first if the shader indexes that element";
        MissingUavBarrier => "BAR-3",
            "this unordered access follows another with no barrier; add a UAV barrier unless their \
             order is irrelevant";
        SplitNeverEnded { before: ResourceStates, after: ResourceStates } => "BAR-2",
            "the split barrier from {before} to {after} lapsed when the resource decayed or was \
             dropped; end it in the submission that begins it";
        BarrierDoesNothing => "BAR-1",
            "this barrier has nothing to wait for and no layout to change; remove it";
        UnusedState { states: ResourceStates } => "BAR-1",
            "nothing used the resource while it was in {states}; merge the barriers into and out \
             of that state";
        NeedlessCommon => "STATE-2",
            "the resource passed through COMMON on one queue; transition straight to the new state";
        GenericRead => "STATE-6",
            "GENERIC_READ outside an upload heap makes every stage wait; name only the states \
             that are needed";
    }
}

impl Finding {
    /// Whether the program is legal all the same. Advice never makes a call fail.
    pub const fn is_advice(&self) -> bool {
        matches!(
            self,
            Self::InactiveAlias { .. }
                | Self::WrongStateIfIndexed { .. }
                | Self::MissingUavBarrier
                | Self::SplitNeverEnded { .. }
                | Self::BarrierDoesNothing
                | Self::UnusedState { .. }
                | Self::NeedlessCommon
                | Self::GenericRead
        )
    }

    /// This finding, as the result of `cause`.
    pub(super) fn after(self, cause: Cause) -> Found {
        Found { finding: self, cause }
    }
}

/// A finding that does not yet name its resource.
#[derive(Debug)]
pub(super) struct Found {
    pub finding: Finding,
    pub cause: Cause,
}

/// The outcome of a step. Advice is an `Err` too, given once the step has taken full effect.
pub(super) type Verdict = Result<(), Found>;

/// What an earlier call did to a resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CauseKind {
    /// It created the resource.
    Creation,
    /// It recorded a barrier.
    Barrier,
    /// It used the resource in COMMON, and so promoted it.
    Promotion,
    /// It submitted the lists after which the resource decayed to COMMON.
    Decay,
    /// It used the resource, or another in the same memory.
    Use,
}

/// The earlier call that left a resource as the debug layer found it.
#[derive(Debug, Clone, Copy, Eq)]
pub struct Cause {
    /// What the call did.
    pub kind: CauseKind,
    /// Where it was made.
    pub location: &'static Location<'static>,
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        // Comparing locations by value compares file names, so try their addresses first.
        let (this, that) = (self.location, other.location);
        self.kind == other.kind && (std::ptr::eq(this, that) || this == that)
    }
}

impl CauseKind {
    pub(super) const fn at(self, location: Site) -> Cause {
        Cause { kind: self, location }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            CauseKind::Creation => "its creation",
            CauseKind::Barrier => "the barrier",
            CauseKind::Promotion => "promotion by the use",
            CauseKind::Decay => "decay at the end of the submission",
            CauseKind::Use => "the use",
        };
        write!(f, "{what} at {}", self.location)
    }
}

/// One finding of the debug layer, with the resource and the two calls involved.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// What is wrong, with the states, the rule and the fix.
    pub finding: Finding,
    /// The resource's name in quotes, or else what it is and where it was created.
    pub resource: String,
    /// The first subresource of a texture that is affected.
    pub subresource: Option<u32>,
    /// The faulty call.
    pub location: &'static Location<'static>,
    /// The call that put the resource in that state.
    pub cause: Cause,
}

impl Report {
    /// The id of the rule, such as `BAR-1`.
    pub const fn rule(&self) -> &'static str {
        self.finding.rule()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.resource)?;
        if let Some(index) = self.subresource {
            write!(f, ", subresource {index}")?;
        }
        write!(f, ": {}\n  at {}\n  after {}", self.finding, self.location, self.cause)
    }
}

impl std::error::Error for Report {}
