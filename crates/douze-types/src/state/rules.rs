//! Which states a resource may start in, be in and move between.

use crate::{
    BarrierFlags, CheckedDesc, CommandListType, HeapProperties, HeapType, ResourceFlags,
    ResourceStates, State, StateError,
};

const ACCELERATION_STRUCTURE: ResourceStates = ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE;

/// The states that need a resource flag (STATE-8).
const NEEDS_FLAG: [(ResourceStates, ResourceFlags); 3] = [
    (ResourceStates::RENDER_TARGET, ResourceFlags::ALLOW_RENDER_TARGET),
    (ResourceStates::UNORDERED_ACCESS, ResourceFlags::ALLOW_UNORDERED_ACCESS),
    (ResourceStates::DEPTH, ResourceFlags::ALLOW_DEPTH_STENCIL),
];

/// The state in which a heap holds its resources for life (HEAP-7), and every use that this
/// allows. The resolves are those that transcode sampler feedback.
#[inline]
const fn fixed_by_heap(heap_type: HeapType) -> Option<(ResourceStates, ResourceStates)> {
    let (fixed, resolve) = match heap_type {
        HeapType::Upload => (ResourceStates::GENERIC_READ, ResourceStates::RESOLVE_SOURCE),
        HeapType::Readback => (ResourceStates::COPY_DEST, ResourceStates::RESOLVE_DEST),
        _ => return None,
    };
    Some((fixed, fixed.union(resolve)))
}

impl ResourceStates {
    /// Checks that this is COMMON, one write state alone, or a set of read states.
    pub fn check(self) -> Result<(), StateError> {
        let bits = self.difference(Self::all()).bits();
        if self.is_legal() {
            Ok(())
        } else if bits != 0 {
            Err(StateError::UndefinedBits { bits })
        } else if self.contains(Self::DEPTH_WRITE) {
            Err(StateError::DepthWriteNotAlone { states: self })
        } else {
            Err(StateError::WriteNotAlone { states: self })
        }
    }

    /// The states that a resource with these flags may be in (STATE-8).
    #[inline]
    pub fn allowed_by(flags: ResourceFlags) -> Self {
        let lacking = NEEDS_FLAG.iter().filter(|(_, flag)| !flags.contains(*flag));
        let mut allowed = lacking.fold(Self::all(), |allowed, (states, _)| allowed - *states);
        if flags.contains(ResourceFlags::DENY_SHADER_RESOURCE) {
            allowed -= Self::ALL_SHADER_RESOURCE;
        }
        allowed
    }

    /// The states that a transition of such a resource may name: none if its state is fixed.
    ///
    /// [`StateRules::transition_states`] also knows of a buffer that holds acceleration structures
    /// by its initial state alone.
    #[inline]
    pub fn allowed_for(desc: &CheckedDesc, heap: &HeapProperties) -> Self {
        let flagged = desc.flags.contains(ResourceFlags::RAYTRACING_ACCELERATION_STRUCTURE);
        if flagged || fixed_by_heap(heap.heap_type).is_some() {
            return Self::empty();
        }
        Self::allowed_by(desc.flags) - ACCELERATION_STRUCTURE
    }

    /// Checks that a resource with these flags may be in this state.
    pub fn check_flags(self, flags: ResourceFlags) -> Result<(), StateError> {
        let states = (self & Self::all()) - Self::allowed_by(flags);
        match NEEDS_FLAG.iter().find(|row| row.0.intersects(states)) {
            Some(&(needing, flag)) => {
                Err(StateError::MissingResourceFlag { states: states & needing, flag })
            }
            None if states.is_empty() => Ok(()),
            None => Err(StateError::ShaderResourceDenied { states }),
        }
    }
}

impl CommandListType {
    /// Checks that a list of this type may use `states`, or name them in a barrier.
    #[inline]
    pub fn check_states(self, states: ResourceStates) -> Result<(), StateError> {
        let states = states - self.allowed_states();
        if states.is_empty() {
            Ok(())
        } else {
            Err(StateError::WrongListType { states, list_type: self })
        }
    }
}

/// Everything about one resource that decides which states and barriers it accepts.
///
/// ```
/// use douze_types::*;
///
/// let profile = Profile::reference(FeatureLevel::ALL[FeatureLevel::ALL.len() - 1]);
/// let desc = ResourceDesc::buffer(256).check(&profile)?;
/// let rules = StateRules::new(&desc, &HeapType::Upload.into(), ResourceStates::COMMON)?;
/// assert_eq!(rules.initial_state(), ResourceStates::GENERIC_READ);
/// assert!(rules.is_fixed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateRules {
    initial: ResourceStates,
    transitions: ResourceStates,
    pub(super) flags: ResourceFlags,
    heap_type: HeapType,
    pub(super) is_buffer: bool,
}

impl StateRules {
    /// Checks that such a resource may be created in `initial` (HEAP-7, STATE-7 to STATE-9).
    #[inline]
    pub fn new(
        desc: &CheckedDesc,
        heap: &HeapProperties,
        initial: ResourceStates,
    ) -> Result<Self, StateError> {
        let (flags, heap_type, is_buffer) = (desc.flags, heap.heap_type, desc.is_buffer());
        let transitions = ResourceStates::allowed_for(desc, heap);
        let rules = Self { initial, transitions, flags, heap_type, is_buffer };
        if initial.is_legal() && !transitions.is_empty() && transitions.contains(initial) {
            // A buffer decays to COMMON before its first use, whatever was asked.
            let initial = if is_buffer { ResourceStates::COMMON } else { initial };
            return Ok(Self { initial, ..rules });
        }
        let fixed = rules.fixed_state()?;
        Ok(Self { initial: fixed, transitions: ResourceStates::empty(), ..rules })
    }

    /// The state in which a resource that cannot transition is held, or why it cannot be created.
    fn fixed_state(&self) -> Result<ResourceStates, StateError> {
        let Self { initial: states, flags, heap_type, .. } = *self;
        states.check()?;
        let by_heap = fixed_by_heap(heap_type);
        let flagged = flags.contains(ResourceFlags::RAYTRACING_ACCELERATION_STRUCTURE);
        if flagged || states == ACCELERATION_STRUCTURE {
            let writable = flagged || flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS);
            let suits = self.is_buffer && writable && by_heap.is_none();
            return match suits && ACCELERATION_STRUCTURE.contains(states) {
                true => Ok(ACCELERATION_STRUCTURE),
                false => Err(StateError::BadAccelerationStructure { states }),
            };
        }
        match by_heap {
            Some((fixed, uses)) if uses.contains(states) => Ok(fixed),
            Some((fixed, _)) => Err(StateError::WrongInitialState { states, heap_type, fixed }),
            None => states.check_flags(flags).map(|()| states),
        }
    }

    /// The state that the resource is really in once created.
    #[inline]
    pub const fn initial_state(&self) -> ResourceStates {
        self.initial
    }

    /// The states that a transition may name: none if the state [is fixed](Self::is_fixed).
    #[inline]
    pub const fn transition_states(&self) -> ResourceStates {
        self.transitions
    }

    /// Whether the resource keeps its initial state for life, as upload, readback and
    /// acceleration structure buffers do.
    #[inline]
    pub const fn is_fixed(&self) -> bool {
        self.transitions.is_empty()
    }

    /// Every state in which the resource can ever be used.
    #[inline]
    pub const fn usable_states(&self) -> ResourceStates {
        match fixed_by_heap(self.heap_type) {
            Some((_, uses)) => uses,
            None => self.transitions.union(self.initial),
        }
    }

    /// Whether a plain transition is well formed, by masks alone. Where it says no,
    /// [`check_transition`](Self::check_transition) has the last word and the reason.
    #[inline]
    pub const fn allows_transition(
        &self,
        list_type: CommandListType,
        before: ResourceStates,
        after: ResourceStates,
    ) -> bool {
        let allowed = self.transitions.intersection(list_type.allowed_states());
        allowed.contains(before.union(after))
            && before.bits() != after.bits()
            && before.is_legal()
            && after.is_legal()
    }

    /// Checks all of a transition but its subresource and whether `before` is the true state.
    /// States that differ only in their Xbox flags count as different.
    pub fn check_transition(
        &self,
        list_type: CommandListType,
        before: State,
        after: State,
        flags: BarrierFlags,
    ) -> Result<(), StateError> {
        if flags.bits() > BarrierFlags::END_ONLY.bits() {
            return Err(StateError::BadBarrierFlags { flags });
        }
        before.states.check()?;
        after.states.check()?;
        let named = before.states | after.states;
        if (named | self.initial).contains(ACCELERATION_STRUCTURE) {
            return Err(StateError::AccelerationStructureTransition);
        }
        if let Some((fixed, _)) = fixed_by_heap(self.heap_type) {
            return Err(StateError::FixedByHeap { heap_type: self.heap_type, fixed });
        }
        named.check_flags(self.flags)?;
        list_type.check_states(named)?;
        if before == after { Err(StateError::SameState { states: before.states }) } else { Ok(()) }
    }

    /// Checks that a UAV barrier may name the resource (BAR-3).
    #[inline]
    pub fn check_uav_barrier(&self) -> Result<(), StateError> {
        let unordered = ResourceStates::UNORDERED_ACCESS | ACCELERATION_STRUCTURE;
        match self.usable_states().intersects(unordered) {
            true => Ok(()),
            false => Err(StateError::UavBarrierWithoutFlag),
        }
    }
}
