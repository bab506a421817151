//! What creation takes besides a description and a heap.

use douze_types::{BarrierLayout, ClearValue, Format, ResourceStates, State};

/// How a resource starts. A state or a layout converts into it, so most callers pass just that.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct ResourceOptions<'a> {
    /// The initial state, with any Xbox flags.
    pub state: State,
    /// The initial layout, for enhanced barriers. It takes the place of the state, but not of its
    /// Xbox flags. A buffer's is `Undefined`.
    pub layout: Option<BarrierLayout>,
    /// What a target is most often cleared to. Vulkan has no use for the hint.
    pub clear_value: Option<ClearValue>,
    /// The formats that it may be viewed in, besides those of its own family.
    pub castable_formats: &'a [Format],
}

impl<'a> ResourceOptions<'a> {
    /// Starts in `state`.
    #[inline]
    pub fn new(state: impl Into<State>) -> Self {
        Self { state: state.into(), ..Self::default() }
    }

    /// With an optimised clear value.
    #[must_use]
    pub const fn with_clear_value(self, clear_value: ClearValue) -> Self {
        Self { clear_value: Some(clear_value), ..self }
    }

    /// With a list of castable formats.
    #[must_use]
    pub const fn with_castable_formats(self, castable_formats: &'a [Format]) -> Self {
        Self { castable_formats, ..self }
    }
}

impl From<State> for ResourceOptions<'_> {
    #[inline]
    fn from(state: State) -> Self {
        Self::new(state)
    }
}

impl From<ResourceStates> for ResourceOptions<'_> {
    #[inline]
    fn from(states: ResourceStates) -> Self {
        Self::new(states)
    }
}

impl From<BarrierLayout> for ResourceOptions<'_> {
    #[inline]
    fn from(layout: BarrierLayout) -> Self {
        Self { layout: Some(layout), ..Self::default() }
    }
}
