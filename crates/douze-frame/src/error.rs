//! What can go wrong in tracking, planning and allocating.

use douze::{CommandListType, DescError, ResourceStates, StateError, SubresourceError};

/// The result of a call of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// douze refused a call.
    #[error(transparent)]
    Douze(#[from] douze::Error),
    /// The frame is faulty.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// A pool, a ring or a descriptor allocator refused a request.
    #[error(transparent)]
    Memory(#[from] MemoryError),
    /// A list needs a transition that its queue cannot make.
    #[error(
        "subresource {subresource} of `{resource}` is in {current}, which a {list_type} queue \
         cannot take over; end its last list with `require_exactly` of {handed_over}, or create it \
         in that state [STATE-11]"
    )]
    HandOver {
        /// The resource's name, or its description if it has none.
        resource: String,
        /// The first subresource at fault.
        subresource: u32,
        /// The state that earlier lists left it in.
        current: ResourceStates,
        /// The type of the queue.
        list_type: CommandListType,
        /// A state in which the queue could take it.
        handed_over: ResourceStates,
    },
    /// A plan was asked about a pass or a transient that it lacks.
    #[error("this plan has no {kind} number {index}; name one that the planned frame uses")]
    NotInPlan {
        /// "pass" or "transient".
        kind: &'static str,
        /// Its place among those of its frame.
        index: usize,
    },
}

/// The message, since this is what `unwrap` and a failing `main` print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Whether freeing memory, or waiting for a frame to end, may let the same call succeed.
    pub fn is_out_of_memory(&self) -> bool {
        match self {
            Self::Douze(error) => error.is_out_of_memory(),
            Self::Memory(error) => !matches!(error, MemoryError::Alignment { .. }),
            _ => false,
        }
    }
}

/// Why there is no room for something. Whatever refused it still works.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MemoryError {
    /// A pool has reached [its limit](crate::PoolDesc::limit).
    #[error(
        "the pool holds {held} bytes of its limit of {limit}, and has no gap of {size}; drop or \
         defragment resources, or raise the limit"
    )]
    PoolFull {
        /// The bytes that the resource needs.
        size: u64,
        /// The bytes of the pool's heaps.
        held: u64,
        /// The most that those may be.
        limit: u64,
    },
    /// Another heap would take the process past its memory budget.
    #[error(
        "the process uses {usage} bytes of its budget of {budget}, which leaves no room for \
         {size}; drop or defragment resources, or use `PoolDesc::beyond_budget`"
    )]
    OverBudget {
        /// The bytes that the resource needs.
        size: u64,
        /// The bytes that the process uses.
        usage: u64,
        /// The bytes that it may use.
        budget: u64,
    },
    /// The current frame and those in flight fill an [`UploadRing`](crate::UploadRing).
    #[error(
        "this frame and {frames} in flight use {used} of the ring's {capacity} bytes, which leaves \
         no room for {size}; call `end_frame` each frame, wait for one, or make the ring larger"
    )]
    RingFull {
        /// The bytes that were asked for.
        size: u64,
        /// The bytes in use.
        used: u64,
        /// The size of the ring.
        capacity: u64,
        /// The frames that have ended, and that the GPU has not finished.
        frames: usize,
    },
    /// A [`DescriptorAllocator`](crate::DescriptorAllocator) has no run that is long enough.
    #[error(
        "{free} of the heap's {capacity} descriptors are free, but not {count} in a row; call \
         `end_frame` each frame, wait for one, or make the heap larger"
    )]
    DescriptorsFull {
        /// The descriptors that the request takes.
        count: u32,
        /// Those that are free, in all runs together.
        free: u32,
        /// The size of the heap.
        capacity: u32,
    },
    /// An alignment is not a power of two.
    #[error("alignment {alignment} is not a power of two; use 1 if any offset will do")]
    Alignment {
        /// The alignment given.
        alignment: u64,
    },
}

/// Why a [`Frame`](crate::Frame) cannot be planned.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// A transient's description is invalid.
    #[error("transient `{transient}`: {cause}")]
    Desc {
        /// The transient's name.
        transient: String,
        /// The rule that it breaks.
        cause: DescError,
    },
    /// A pass uses a transient in a way that cannot work.
    #[error("pass `{pass}`, transient `{transient}`: {fault}")]
    Use {
        /// The pass's name.
        pass: String,
        /// The transient's name.
        transient: String,
        /// What is wrong.
        fault: UseFault,
    },
    /// A pass names a transient that the frame did not declare.
    #[error("pass `{pass}` names a transient of another frame; declare it in this one")]
    ForeignTransient {
        /// The pass's name.
        pass: String,
    },
    /// Packing takes time in the square of the number of transients, so that has a limit.
    #[error("a frame has at most {limit} transients, but this one has {count}; split it")]
    TooManyTransients {
        /// How many the frame declares.
        count: usize,
        /// [`Frame::MAX_TRANSIENTS`](crate::Frame::MAX_TRANSIENTS).
        limit: usize,
    },
    /// The sizes of the transients do not add up in 64 bits.
    #[error("transient `{transient}` takes the frame past 2^64 bytes; make it smaller")]
    TooLarge {
        /// The name of the transient at which the sum overflows.
        transient: String,
    },
}

/// What is wrong with one use of a transient.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum UseFault {
    /// Transients start each frame with no contents.
    #[error("subresource {subresource} is read before any pass writes it; write it first")]
    ReadBeforeWrite {
        /// The first subresource that is unwritten.
        subresource: u32,
    },
    /// No barrier falls inside a pass.
    #[error("subresource {subresource} cannot be in {first} and {second} at once; split the pass")]
    ConflictingStates {
        /// The first subresource that is needed in both.
        subresource: u32,
        /// One state that the pass needs.
        first: ResourceStates,
        /// The other.
        second: ResourceStates,
    },
    /// `writes` was given a state that only reads.
    #[error("nothing is written in {states}; use `reads`, or a write state")]
    NotAWriteState {
        /// The state given.
        states: ResourceStates,
    },
    /// `reads` was given a state that writes.
    #[error("{states} is not a state to read in; use `writes`, or a read state")]
    NotAReadState {
        /// The state given.
        states: ResourceStates,
    },
    /// The state is illegal, or the transient's flags forbid it.
    #[error(transparent)]
    State(#[from] StateError),
    /// The transient has no such subresource.
    #[error(transparent)]
    Subresource(#[from] SubresourceError),
}
