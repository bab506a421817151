//! Transition, UAV and aliasing barriers.
//!
//! `douze-map` turns each into stages, accesses and layouts, and the encoder gathers neighbours
//! into one Vulkan barrier. A faulty barrier cannot be skipped as a faulty copy can, because later
//! commands rely on the layout that it leaves. Where Windows would survive it, the nearest valid
//! barrier is recorded in its place.

use std::borrow::Borrow;

use ash::vk::ImageLayout;
use douze_map::Dependency;
use douze_types::{
    ALL_SUBRESOURCES, BarrierFlags, ResourceStates, State, StateError, SubresourceRange,
};

use super::{CommandList, Recorder};
use crate::debug::{Event, Logged, LoggedTransition};
use crate::{Error, Resource, Result, UsageError};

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

    /// Like [`resource_barrier`](Self::resource_barrier), for an iterator of barriers.
    #[inline]
    #[track_caller]
    pub fn resource_barriers<'a>(
        &mut self,
        barriers: impl IntoIterator<Item: Borrow<ResourceBarrier<'a>>>,
    ) {
        self.record(|recorder| {
            barriers.into_iter().try_for_each(|barrier| recorder.resource_barrier(barrier.borrow()))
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
    #[inline]
    pub fn resource_barrier(&mut self, barrier: &ResourceBarrier<'_>) -> Result<()> {
        match *barrier {
            ResourceBarrier::Transition(ref transition) => self.transition(transition),
            ResourceBarrier::Uav(resource) => self.uav_barrier(resource),
            ResourceBarrier::Aliasing { before, after } => self.aliasing_barrier([before, after]),
        }
    }

    #[inline]
    pub fn transition(&mut self, transition: &Transition<'_>) -> Result<()> {
        let &Transition { resource, subresource, before, after, flags } = transition;
        let inner = &*resource.0;
        self.shared.check_owns(inner.device_id, "resource")?;
        if subresource != ALL_SUBRESOURCES
            && let Err(error) = inner.desc.subresource(subresource)
        {
            self.order_all_work(error);
            return Ok(());
        }
        if (!flags.is_empty()
            || !inner.rules.allows_transition(self.list_type, before.states, after.states))
            && let Err(error) = inner.rules.check_transition(self.list_type, before, after, flags)
        {
            return self.mend_transition(transition, error);
        }
        self.log.add(|| {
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
        let scopes = self.encoder.scopes();
        let (source, destination) =
            (scopes.source(before.states), scopes.destination(after.states));
        let dependency = Dependency { source, destination };
        let image = inner.texture.as_ref().map(|texture| texture.image.raw());
        if inner.layouts.is_always_general() {
            self.first_uses.note_transition(resource);
            self.encoder.resource_barrier(image.unwrap_or_default(), dependency);
        } else {
            let range = inner.desc.subresource_range(subresource)?;
            let of_plane =
                |plane| [before, after].map(|side| inner.layouts.layout(side.states, plane));
            self.change_layouts(resource, range, of_plane, dependency)?;
        }
        // A pass may store its depth in DEPTH_READ, with no further transition.
        if let Some(image) = image
            && subresource == ALL_SUBRESOURCES
            && !after.states.contains(ResourceStates::DEPTH_READ)
        {
            self.encoder.forget_image_writes(image, source);
        }
        Ok(())
    }

    /// Records what is left of a faulty transition, unless D3D12's runtime would refuse it.
    #[cold]
    fn mend_transition(&mut self, faulty: &Transition<'_>, error: StateError) -> Result<()> {
        match error {
            StateError::SameState { .. } | StateError::FixedByHeap { .. } => {}
            // No view can use such a state, and every barrier that names it loses it alike.
            StateError::MissingResourceFlag { .. } | StateError::ShaderResourceDenied { .. } => {
                let allowed = ResourceStates::allowed_by(faulty.resource.desc().flags);
                let [before, after] = [faulty.before, faulty.after]
                    .map(|side| State { states: side.states & allowed, ..side });
                if before != after {
                    self.tolerate(error);
                    return self.transition(&Transition { before, after, ..*faulty });
                }
            }
            _ => return Err(error.into()),
        }
        self.order_all_work(error);
        Ok(())
    }

    /// Replaces a transition that changes no state with a full wait, which programs rely on.
    #[cold]
    fn order_all_work(&mut self, error: impl Into<Error>) {
        self.tolerate(error);
        self.encoder.barrier(Dependency::FULL);
    }

    /// Adds a barrier that takes each plane of `range`, which is in bounds, between the two of the
    /// texture's layouts that `of_plane` gives for it.
    pub(super) fn change_layouts(
        &mut self,
        resource: &Resource,
        range: SubresourceRange,
        of_plane: impl Fn(u32) -> [ImageLayout; 2],
        dependency: Dependency,
    ) -> Result<()> {
        if range.planes().map(&of_plane).any(|[old, new]| old != new) {
            self.retain_resource(resource)?;
        }
        let image = resource.texture()?.image_ref();
        // SAFETY: the image is retained if a layout changes, since only then does Vulkan see it.
        unsafe { self.encoder.image_barrier(image, range, of_plane, dependency) };
        Ok(())
    }

    fn uav_barrier(&mut self, resource: Option<&Resource>) -> Result<()> {
        self.list_type.check_states(ResourceStates::UNORDERED_ACCESS)?;
        if let Some(resource) = resource {
            self.shared.check_owns(resource.0.device_id, "resource")?;
            resource.0.rules.check_uav_barrier().unwrap_or_else(|error| self.tolerate(error));
            self.first_uses.note_barrier(resource);
        }
        self.log.add(|| Event::Uav(resource.map(Resource::debug_key)));
        self.encoder.barrier(self.encoder.scopes().uav());
        Ok(())
    }

    fn aliasing_barrier(&mut self, resources: [Option<&Resource>; 2]) -> Result<()> {
        for resource in resources.into_iter().flatten() {
            self.shared.check_owns(resource.0.device_id, "resource")?;
            if resource.is_committed() {
                self.tolerate(UsageError::NotAliasable);
            }
        }
        let resources = resources.map(|it| it.filter(|resource| !resource.is_committed()));
        self.log.add(|| {
            let [before, after] = resources.map(|resource| resource.map(Resource::debug_key));
            Event::Aliasing { before, after }
        });
        let is_for_texture = resources[1].is_some_and(|after| !after.desc().is_buffer());
        let scopes = self.encoder.scopes();
        let dependency = if is_for_texture { scopes.texture_aliasing() } else { scopes.aliasing() };
        self.encoder.barrier(dependency);
        // Either orders every kind of write.
        self.encoder.forget_writes();
        self.first_uses.note_aliasing();
        for (resource, takes_over) in resources.into_iter().zip([false, true]) {
            let undefined = resource.filter(|resource| resource.is_undefined());
            self.recording.aliased.extend(undefined.map(|texture| (texture.clone(), takes_over)));
        }
        resources[1].inspect(|after| self.first_uses.note_barrier(after));
        Ok(())
    }
}
