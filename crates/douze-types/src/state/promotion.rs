//! How a subresource leaves COMMON, and returns to it, with no barrier.

use crate::{CommandListType, ResourceStates, StateRules};

/// The state of a subresource, with how it got there, which decides what may follow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CurrentState {
    /// The state.
    pub states: ResourceStates,
    /// Whether accesses brought it here from COMMON, rather than a barrier or its creation.
    pub promoted: bool,
}

impl CurrentState {
    /// In COMMON.
    pub const COMMON: Self = Self::explicit(ResourceStates::COMMON);

    /// In `states` through a barrier, or since creation.
    pub const fn explicit(states: ResourceStates) -> Self {
        Self { states, promoted: false }
    }

    /// In `states` through promotion.
    pub const fn promoted(states: ResourceStates) -> Self {
        Self { states, promoted: true }
    }
}

impl StateRules {
    /// Whether the resource is a buffer or a simultaneous-access texture: one that has no layout
    /// to change, so that it promotes freely and always decays.
    #[inline]
    pub const fn is_simultaneous(&self) -> bool {
        self.is_buffer || self.flags.is_simultaneous_access()
    }

    /// The states that an access can reach from COMMON (PROMO-1, PROMO-2).
    #[inline]
    pub const fn promotable_states(&self) -> ResourceStates {
        const ORDINARY: ResourceStates = ResourceStates::ALL_SHADER_RESOURCE
            .union(ResourceStates::COPY_SOURCE)
            .union(ResourceStates::COPY_DEST);
        match self.is_simultaneous() {
            true => self.transition_states().difference(ResourceStates::DEPTH),
            false => self.transition_states().intersection(ORDINARY),
        }
    }

    /// The state after an access that needs `needed`, or `None` if that takes a barrier.
    #[inline]
    pub fn after_access(
        &self,
        current: CurrentState,
        needed: ResourceStates,
    ) -> Option<CurrentState> {
        if self.is_fixed() {
            return self.usable_states().contains(needed).then_some(current);
        }
        if current.states.contains(needed) {
            return Some(current);
        }
        // Promoted reads accumulate; a write among them makes the sum illegal (PROMO-3).
        let sum = current.states | needed;
        let open = current.promoted || current.states.is_empty();
        (open && sum.is_legal() && self.promotable_states().contains(sum))
            .then_some(CurrentState::promoted(sum))
    }

    /// Whether a transition may give `before` for a subresource in `current`: the state itself,
    /// or one that it could still be promoted to (BAR-1, PROMO-4).
    #[inline]
    pub fn accepts_before(&self, current: CurrentState, before: ResourceStates) -> bool {
        self.after_access(current, before).is_some_and(|reached| reached.states == before)
    }

    /// Whether a subresource in `current` may pass to a COPY queue or to the CPU (STATE-2, STATE-3).
    #[inline]
    pub const fn can_hand_over(&self, current: CurrentState) -> bool {
        current.states.is_empty() || self.is_fixed()
    }

    /// The state once the `ExecuteCommandLists` call that left a subresource in `current`, on a
    /// queue of `list_type`, has finished (DECAY-1, DECAY-2).
    #[inline]
    pub fn after_execution(
        &self,
        current: CurrentState,
        list_type: CommandListType,
    ) -> CurrentState {
        let decays = self.is_simultaneous()
            || list_type == CommandListType::Copy
            || (current.promoted && current.states.is_read_only());
        if decays && !self.is_fixed() { CurrentState::COMMON } else { current }
    }
}
