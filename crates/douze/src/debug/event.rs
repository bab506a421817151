//! What a command list tells the debug layer.

use std::ops::Range;

use douze_types::{
    BarrierFlags, EnhancedState, ResourceStates, SubresourceRange, TexelBox, TextureBarrierFlags,
};

use super::report::Site;

slotmap::new_key_type! {
    /// An object that the debug layer knows of.
    pub(crate) struct ObjectKey;
}

/// One thing that a list does, and the call that recorded it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub site: Site,
    pub event: Event,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Event {
    Use(ObjectKey, Access),
    /// A shader's use of a view of several subresources, of which it may touch only one.
    PartialUse(ObjectKey, Access),
    /// A volatile descriptor in an array or behind a branch, which the shader may never reach.
    PossibleUse(ObjectKey, Access),
    /// A placeholder for a use through a descriptor that is null now, and may be written before
    /// submission.
    NullDescriptor,
    Transition(ObjectKey, Transition),
    Enhanced(ObjectKey, EnhancedBarrier),
    Global {
        before: EnhancedState,
        after: EnhancedState,
    },
    Uav(Option<ObjectKey>),
    Aliasing {
        before: Option<ObjectKey>,
        after: Option<ObjectKey>,
    },
    /// The start of a command that makes unordered accesses. Its own need no barrier between them.
    UnorderedCommand,
    /// Work whose resources the layer cannot see: bindless shaders, or raw Vulkan commands.
    Unseen,
    /// Like `Unseen`, but all of its writes are logged.
    UnseenReads,
    /// All contents of the resource are undefined from here on.
    Discard(ObjectKey),
    /// A draw or a dispatch whose shaders log their accesses, for GPU-based validation.
    LoggedCommand,
}

impl Event {
    /// The resource whose state the event concerns.
    pub(super) fn subject(&self) -> Option<ObjectKey> {
        match *self {
            Self::Use(key, _)
            | Self::PartialUse(key, _)
            | Self::Discard(key)
            | Self::PossibleUse(key, _)
            | Self::Transition(key, _)
            | Self::Enhanced(key, _) => Some(key),
            Self::Uav(key) => key,
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Transition {
    /// An index, or `ALL_SUBRESOURCES`.
    pub subresource: u32,
    pub before: ResourceStates,
    pub after: ResourceStates,
    pub flags: BarrierFlags,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct EnhancedBarrier {
    pub range: SubresourceRange,
    pub before: EnhancedState,
    pub after: EnhancedState,
    pub flags: TextureBarrierFlags,
}

/// A use of part of a resource.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Access {
    /// The states that it needs.
    pub states: ResourceStates,
    pub writes: bool,
    pub part: Part,
    pub coverage: Coverage,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Bytes { start: u64, end: u64 },
    Subresources(SubresourceRange),
}

/// How much of its part a use touches.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    All,
    /// This box of each subresource.
    Texels(TexelBox),
    /// This many of its first bytes, and perhaps the rest.
    Start(u64),
    /// At least one of its bytes.
    Somewhere,
    /// Whatever a shader or the rasteriser decides.
    Unknown,
}

impl Access {
    /// A use of every one of these bytes of a buffer.
    pub fn bytes(states: ResourceStates, Range { start, end }: Range<u64>) -> Self {
        Self::new(states, Part::Bytes { start, end })
    }

    /// A use of every texel of these subresources. If it writes, it initialises them.
    pub fn subresources(states: ResourceStates, range: impl Into<SubresourceRange>) -> Self {
        Self::new(states, Part::Subresources(range.into()))
    }

    fn new(states: ResourceStates, part: Part) -> Self {
        Self { states, writes: states.is_write(), part, coverage: Coverage::All }
    }

    pub fn covering(self, coverage: Coverage) -> Self {
        Self { coverage, ..self }
    }
}

impl Coverage {
    /// Whether two uses of overlapping parts are certain to touch the same memory.
    pub(super) fn surely_meets(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unknown | Self::Somewhere, _) | (_, Self::Unknown | Self::Somewhere) => false,
            (Self::All | Self::Start(_), _) | (_, Self::All | Self::Start(_)) => true,
            (Self::Texels(a), Self::Texels(b)) => {
                a.left.max(b.left) < a.right.min(b.right)
                    && a.top.max(b.top) < a.bottom.min(b.bottom)
                    && a.front.max(b.front) < a.back.min(b.back)
            }
        }
    }
}
