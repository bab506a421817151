//! Transition, UAV and aliasing barriers.

use std::borrow::Borrow;

use ash::vk::ImageLayout;
use douze_types::{
    ALL_SUBRESOURCES, BarrierFlags, HeapCategory, ResourceFlags, ResourceStates, State,
    SubresourceRange,
};

use super::{CommandList, Recorder};
use crate::debug::{Event, LoggedTransition};
use crate::{Resource, Result, UsageError};

/// A change in how a resource is used.
#[doc(alias = "D3D12_RESOURCE_TRANSITION_BARRIER")]
#[derive(Debug, Clone, Copy)]
pub struct Transition<'a> {
    /// The resource.
    pub resource: &'a Resource,
    /// One subresource, or [`ALL_SUBRESOURCES`].
    pub subresource: u32,
    /// The state that it is in.
    pub before: State,
    /// The state that it goes to.
    pub after: State,
    /// Makes this one half of a split barrier.
    pub flags: BarrierFlags,
}

/// One barrier of [`CommandList::resource_barrier`].
#[doc(alias = "D3D12_RESOURCE_BARRIER")]
#[derive(Debug, Clone, Copy)]
pub enum ResourceBarrier<'a> {
    /// Changes a state.
    Transition(Transition<'a>),
    /// Finishes unordered accesses to a resource, or to any, before later ones start.
    Uav(Option<&'a Resource>),
    /// Hands memory from one placed or reserved resource to another; `None` is any. It only
    /// synchronises, and destroys no data.
    Aliasing {
        /// The resource that had the memory.
        before: Option<&'a Resource>,
        /// The resource that gets it.
        after: Option<&'a Resource>,
    },
}

impl<'a> ResourceBarrier<'a> {
    /// A transition of every subresource.
    #[inline]
    pub fn transition(
        resource: &'a Resource,
        before: impl Into<State>,
        after: impl Into<State>,
    ) -> Self {
        Self::subresource_transition(resource, ALL_SUBRESOURCES, before, after)
    }

    /// A transition of one subresource.
    #[inline]
    pub fn subresource_transition(
        resource: &'a Resource,
        subresource: u32,
        before: impl Into<State>,
        after: impl Into<State>,
    ) -> Self {
        let (before, after, flags) = (before.into(), after.into(), BarrierFlags::NONE);
        Self::Transition(Transition { resource, subresource, before, after, flags })
    }

    /// This transition as one half of a split barrier. Other barriers have no halves.
    #[must_use]
    pub const fn with_flags(mut self, flags: BarrierFlags) -> Self {
        if let Self::Transition(transition) = &mut self {
            transition.flags = flags;
        }
        self
    }
}

impl CommandList {
    /// Records `barriers`, which act in order. They and those of neighbouring calls reach Vulkan
    /// together, at the next command.
    ///
    /// ```
    /// # use douze::*;
    /// # let device = Device::new()?;
    /// # let allocator = device.create_command_allocator(CommandListType::Direct);
    /// # let mut list = device.create_command_list(&allocator)?;
    /// # let desc = ResourceDesc::texture_2d(Format::R32Float, 8, 8);
    /// # let desc = desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    /// # let texture = device.create_committed_resource(HeapType::Default, HeapFlags::NONE, &desc, S::COPY_DEST)?;
    /// use douze::ResourceStates as S;
    ///
    /// list.transition(&texture, S::COPY_DEST, S::UNORDERED_ACCESS);
    /// // Dispatch.
    /// list.resource_barrier(&[ResourceBarrier::Uav(Some(&texture))]);
    /// // Dispatch again.
    /// list.transition(&texture, S::UNORDERED_ACCESS, S::PIXEL_SHADER_RESOURCE | S::COPY_SOURCE);
    /// list.close()?;
    /// # Ok::<(), douze::Error>(())
    /// ```
    #[doc(alias = "ResourceBarrier")]
    #[track_caller]
    pub fn resource_barrier(&mut self, barriers: &[ResourceBarrier<'_>]) {
        self.resource_barriers(barriers);
    }

    /// Like [`resource_barrier`](Self::resource_barrier), for barriers that are made on the way.
    #[inline]
    #[track_caller]
    pub fn resource_barriers<'a>(
        &mut self,
        barriers: impl IntoIterator<Item: Borrow<ResourceBarrier<'a>>>,
    ) {
        let mut barriers = barriers.into_iter();
        self.record(|recorder| {
            loop {
                // The inner loop makes no call, so it reads the recorder's state only once.
                let mut latest = None;
                match barriers.find(|it| !recorder.add_if_plain(it.borrow(), &mut latest)) {
                    Some(other) => recorder.resource_barrier(other.borrow())?,
                    None => return Ok(()),
                }
            }
        });
    }

    /// Records one transition of every subresource.
    #[inline]
    #[track_caller]
    pub fn transition(
        &mut self,
        resource: &Resource,
        before: impl Into<State>,
        after: impl Into<State>,
    ) {
        self.resource_barrier(&[ResourceBarrier::transition(resource, before, after)]);
    }
}

impl Recorder {
    /// Takes a valid transition that only widens the scopes of the next barrier, as most do.
    /// `latest` has the states of one that the same barrier already covers.
    #[inline(always)]
    fn add_if_plain(
        &mut self,
        barrier: &ResourceBarrier<'_>,
        latest: &mut Option<[ResourceStates; 2]>,
    ) -> bool {
        let &ResourceBarrier::Transition(Transition {
            resource,
            subresource,
            before,
            after,
            flags,
        }) = barrier
        else {
            return false;
        };
        let (inner, states) = (&*resource.0, [before.states, after.states]);
        let is_plain = (self.clears.is_empty() & !self.is_logged)
            && inner.device_id == self.shared.id()
            && flags.is_empty()
            && subresource == ALL_SUBRESOURCES
            && inner.has_plain_transitions
            && (!self.writes.has_images() || inner.texture.is_none());
        if !is_plain {
            return false;
        }
        // Transitions come in runs between the same two states, which need one check between them.
        if *latest == Some(states) {
            return inner.rules.transition_states().contains(states[0] | states[1]);
        }
        let is_valid = inner.rules.allows_transition(self.list_type, states[0], states[1]);
        if is_valid {
            self.batch.add_states(states[0], states[1]);
            *latest = Some(states);
        }
        is_valid
    }

    pub fn resource_barrier(&mut self, barrier: &ResourceBarrier<'_>) -> Result<()> {
        match *barrier {
            ResourceBarrier::Transition(ref transition) => self.transition(transition),
            ResourceBarrier::Uav(resource) => self.uav_barrier(resource),
            ResourceBarrier::Aliasing { before, after } => self.aliasing_barrier([before, after]),
        }
    }

    pub fn transition(&mut self, transition: &Transition<'_>) -> Result<()> {
        if !self.clears.is_empty() {
            return self.transition_among_clears(transition);
        }
        let &Transition { resource, subresource, before, after, flags } = transition;
        let inner = &*resource.0;
        self.shared.check_owns(inner.device_id, "resource")?;
        if !flags.is_empty()
            || !inner.rules.allows_transition(self.list_type, before.states, after.states)
        {
            inner.rules.check_transition(self.list_type, before, after, flags)?;
        }
        if subresource != ALL_SUBRESOURCES {
            inner.desc.subresource(subresource)?;
        }
        self.log(|| {
            let (before, after) = (before.states, after.states);
            Event::Transition(
                resource.debug_key(),
                LoggedTransition { subresource, before, after, flags },
            )
        });
        // A split barrier does all its work at the end.
        if flags == BarrierFlags::BEGIN_ONLY {
            return Ok(());
        }
        if !inner.layouts.is_always_general() {
            let range = inner.desc.subresource_range(subresource)?;
            let of_plane =
                |plane| [before, after].map(|side| inner.layouts.layout(side.states, plane));
            self.change_layouts(resource, range, of_plane)?;
        } else if !resource.is_committed() {
            self.note_transition(resource);
        }
        if subresource == ALL_SUBRESOURCES {
            self.forget_writes(resource, before.states, after.states);
        }
        self.order_states(before.states, after.states);
        Ok(())
    }

    #[cold]
    fn transition_among_clears(&mut self, transition: &Transition<'_>) -> Result<()> {
        let (resource, range) =
            (transition.resource, transition.resource.desc().all_subresources());
        self.sparing_clears(resource, &range, |recorder| recorder.transition(transition))
    }

    /// A transition may be the only sign of a bindless use, so it counts as a placed texture's
    /// first. Not so for a target, which its clear, discard or copy will announce.
    #[inline]
    pub fn note_transition(&mut self, resource: &Resource) {
        if resource.desc().category() == HeapCategory::OtherTextures {
            self.batch.transitioned.push(resource.clone());
        }
    }

    /// A texture that starts in UNORDERED_ACCESS needs no transition before a bindless write, so
    /// there any barrier counts.
    fn note_unordered(&mut self, resource: Option<&Resource>) {
        let is_unordered = |resource: &&Resource| {
            !resource.is_committed()
                && resource.desc().flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS)
        };
        if let Some(resource) = resource.filter(is_unordered) {
            self.note_transition(resource);
        }
    }

    /// Changes each plane of `range` between the two layouts that `of_plane` gives for it.
    pub(super) fn change_layouts(
        &mut self,
        resource: &Resource,
        range: SubresourceRange,
        of_plane: impl Fn(u32) -> [ImageLayout; 2],
    ) -> Result<()> {
        for first_plane in range.planes() {
            let [old, new] = of_plane(first_plane);
            if old != new {
                let plane = SubresourceRange { first_plane, plane_count: 1, ..range };
                self.change_layout(resource, plane, old, new)?;
            }
        }
        Ok(())
    }

    fn uav_barrier(&mut self, resource: Option<&Resource>) -> Result<()> {
        self.list_type.check_states(ResourceStates::UNORDERED_ACCESS)?;
        if let Some(resource) = resource {
            self.shared.check_owns(resource.0.device_id, "resource")?;
            resource.0.rules.check_uav_barrier()?;
        }
        self.log(|| Event::Uav(resource.map(Resource::debug_key)));
        self.note_unordered(resource);
        self.order(self.scopes().uav());
        Ok(())
    }

    fn aliasing_barrier(&mut self, resources: [Option<&Resource>; 2]) -> Result<()> {
        for resource in resources.into_iter().flatten() {
            self.shared.check_owns(resource.0.device_id, "resource")?;
            if resource.is_committed() {
                return Err(UsageError::NotAliasable.into());
            }
        }
        self.log(|| {
            let [before, after] = resources.map(|resource| resource.map(Resource::debug_key));
            Event::Aliasing { before, after }
        });
        let is_for_texture = resources[1].is_some_and(|after| !after.desc().is_buffer());
        let scopes = self.scopes();
        self.hand_over_memory(if is_for_texture {
            scopes.texture_aliasing()
        } else {
            scopes.aliasing()
        });
        self.has_aliased_blindly |= resources[1].is_none();
        // Either orders every kind of write that is tracked.
        self.writes.clear();
        self.note_unordered(resources[1]);
        Ok(())
    }

    /// Adds a barrier after which memory may belong to other resources.
    pub fn hand_over_memory(&mut self, dependency: douze_map::Dependency) {
        self.has_aliased = true;
        self.order(dependency);
    }
}
