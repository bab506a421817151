//! Enhanced barriers, which name work, access and layout separately.

use douze_map::Dependency;
use douze_types::{
    BarrierAccess, BarrierLayout, BarrierSubresources, BarrierSync, EnhancedState, StateError,
    StateRules, SubresourceRange, TextureBarrierFlags, check_global_barrier,
};

use super::{CommandList, Recorder};
use crate::debug::{EnhancedBarrier, Event, Logged};
use crate::{Resource, Result};

/// What an enhanced [`Barrier`] applies to.
#[doc(alias = "D3D12_BARRIER_TYPE")]
#[derive(Debug, Clone, Copy)]
pub enum BarrierTarget<'a> {
    /// All memory. No layout changes.
    #[doc(alias = "D3D12_GLOBAL_BARRIER")]
    Global,
    /// A whole buffer.
    #[doc(alias = "D3D12_BUFFER_BARRIER")]
    Buffer(&'a Resource),
    /// Some subresources of a texture.
    #[doc(alias = "D3D12_TEXTURE_BARRIER")]
    Texture {
        /// The texture.
        resource: &'a Resource,
        /// The subresources.
        subresources: BarrierSubresources,
        /// Whether to discard them.
        flags: TextureBarrierFlags,
    },
}

/// One barrier of [`CommandList::barrier`].
///
/// ```
/// # use douze::*;
/// # fn record(list: &mut CommandList, target: &Resource) {
/// let drawn = EnhancedState::new(BarrierSync::RENDER_TARGET, BarrierAccess::RENDER_TARGET)
///     .with_layout(BarrierLayout::RenderTarget);
/// let sampled = EnhancedState::new(BarrierSync::PIXEL_SHADING, BarrierAccess::SHADER_RESOURCE)
///     .with_layout(BarrierLayout::ShaderResource);
/// list.barrier(&[Barrier::texture(target, drawn, sampled)]);
/// # }
/// ```
#[doc(alias = "D3D12_BARRIER_GROUP")]
#[derive(Debug, Clone, Copy)]
pub struct Barrier<'a> {
    /// What it applies to.
    pub target: BarrierTarget<'a>,
    /// The work that it waits for, and the layout that a texture has.
    pub before: EnhancedState,
    /// The work that it holds back, and the layout that a texture gets.
    pub after: EnhancedState,
}

impl<'a> Barrier<'a> {
    /// A barrier for all memory.
    pub const fn global(before: EnhancedState, after: EnhancedState) -> Self {
        Self { target: BarrierTarget::Global, before, after }
    }

    /// A barrier for a buffer.
    pub const fn buffer(
        resource: &'a Resource,
        before: EnhancedState,
        after: EnhancedState,
    ) -> Self {
        Self { target: BarrierTarget::Buffer(resource), before, after }
    }

    /// A barrier for every subresource of a texture.
    pub fn texture(resource: &'a Resource, before: EnhancedState, after: EnhancedState) -> Self {
        Self::subresources(resource, BarrierSubresources::ALL, before, after)
    }

    /// A barrier for one subresource of a texture, or a range of them.
    pub fn subresources(
        resource: &'a Resource,
        subresources: impl Into<BarrierSubresources>,
        before: EnhancedState,
        after: EnhancedState,
    ) -> Self {
        let (subresources, flags) = (subresources.into(), TextureBarrierFlags::NONE);
        Self { target: BarrierTarget::Texture { resource, subresources, flags }, before, after }
    }

    /// The barrier that makes a texture usable whatever its memory held: it discards every
    /// subresource, and waits for nothing.
    pub const fn discard(resource: &'a Resource, after: EnhancedState) -> Self {
        let (subresources, flags) = (BarrierSubresources::ALL, TextureBarrierFlags::DISCARD);
        let target = BarrierTarget::Texture { resource, subresources, flags };
        Self { target, before: EnhancedState::UNUSED, after }
    }

    /// The first half of this barrier, split.
    #[must_use]
    pub const fn begin(self) -> Self {
        Self { after: self.after.split(), ..self }
    }

    /// The second half of this barrier, split.
    #[must_use]
    pub const fn end(self) -> Self {
        Self { before: self.before.split(), ..self }
    }

    /// All that decides whether it is well formed, subresources aside, and what it becomes.
    #[inline]
    fn shape(&self) -> Shape {
        let (rules, flags) = match self.target {
            BarrierTarget::Global => (None, None),
            BarrierTarget::Buffer(resource) => (Some(resource.0.rules), None),
            BarrierTarget::Texture { resource, flags, .. } => (Some(resource.0.rules), Some(flags)),
        };
        Shape { rules, flags, before: self.before, after: self.after }
    }

    /// The replacement for a malformed barrier. D3D12's runtime checks only that a layout exists, and
    /// leaves the rest to its debug layer. This one waits for everything and holds everything back.
    #[cold]
    fn widened(&self) -> Self {
        let Self { mut target, before, after } = *self;
        match &mut target {
            BarrierTarget::Buffer(resource) if !resource.desc().is_buffer() => {
                target = BarrierTarget::Global
            }
            BarrierTarget::Texture { resource, .. } if resource.desc().is_buffer() => {
                target = BarrierTarget::Buffer(resource)
            }
            // Keeping the contents is a valid discard.
            BarrierTarget::Texture { flags, .. } if before.layout != BarrierLayout::Undefined => {
                *flags = TextureBarrierFlags::NONE
            }
            _ => {}
        }
        let can_split = before.sync != after.sync && !matches!(target, BarrierTarget::Global);
        let wide = |side: EnhancedState| {
            let is_split = can_split && side.sync == BarrierSync::SPLIT;
            let sync = if is_split { BarrierSync::SPLIT } else { BarrierSync::ALL };
            // NO_ACCESS hands memory to another resource. Without it, this leaves COMMON.
            let wide = EnhancedState::new(sync, side.access & BarrierAccess::NO_ACCESS);
            let BarrierTarget::Texture { resource, .. } = target else { return wide };
            match resource.0.rules.check_layout(side.layout) {
                Ok(()) => wide.with_layout(side.layout),
                Err(_) => wide.with_layout(BarrierLayout::Common),
            }
        };
        Self { target, before: wide(before), after: wide(after) }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    rules: Option<StateRules>,
    /// Set for a texture barrier.
    flags: Option<TextureBarrierFlags>,
    before: EnhancedState,
    after: EnhancedState,
}

impl CommandList {
    /// Records enhanced `barriers`, which act in order. They and those of neighbouring calls reach
    /// Vulkan together, at the next command.
    ///
    /// A resource passes between these and legacy barriers in COMMON.
    #[doc(alias = "Barrier")]
    #[track_caller]
    pub fn barrier(&mut self, barriers: &[Barrier<'_>]) {
        self.record(|recorder| recorder.barrier(barriers));
    }
}

impl Recorder {
    pub fn barrier(&mut self, barriers: &[Barrier<'_>]) -> Result<()> {
        // Neighbours are mostly alike, and checking and lowering are most of the cost.
        barriers.chunk_by(|a, b| a.shape() == b.shape()).try_for_each(|alike| {
            match self.lower(alike[0].shape()) {
                Ok(dependency) => {
                    alike.iter().try_for_each(|barrier| self.enhanced_barrier(barrier, dependency))
                }
                Err(error) => {
                    self.tolerate(error);
                    let mut widened = alike.iter().map(Barrier::widened);
                    widened.try_for_each(|it| self.enhanced_barrier(&it, Dependency::FULL))
                }
            }
        })
    }

    fn lower(&self, shape: Shape) -> Result<Dependency, StateError> {
        let Shape { rules, flags, before, after } = shape;
        match (rules, flags) {
            (None, _) => check_global_barrier(self.list_type, before, after),
            (Some(rules), None) => rules.check_buffer_barrier(self.list_type, before, after),
            (Some(rules), Some(flags)) => {
                rules.check_texture_barrier(self.list_type, before, after, flags)
            }
        }?;
        let scopes = self.encoder.scopes();
        Ok(Dependency {
            source: scopes.enhanced_source(before.sync, before.access),
            destination: scopes.enhanced_destination(after.sync, after.access),
        })
    }

    #[inline]
    fn enhanced_barrier(&mut self, barrier: &Barrier<'_>, dependency: Dependency) -> Result<()> {
        let Barrier { target, mut before, mut after } = *barrier;
        let (resource, subresources, flags) = match target {
            BarrierTarget::Global => {
                self.log.add(|| Event::Global { before, after });
                self.first_uses.note_aliasing();
                self.encoder.barrier(dependency);
                return Ok(());
            }
            BarrierTarget::Buffer(resource) => {
                (before.layout, after.layout) =
                    (BarrierLayout::Undefined, BarrierLayout::Undefined);
                (resource, BarrierSubresources::ALL, TextureBarrierFlags::NONE)
            }
            BarrierTarget::Texture { resource, subresources, flags } => {
                (resource, subresources, flags)
            }
        };
        self.shared.check_owns(resource.0.device_id, "resource")?;
        let range = subresources.resolve(resource.desc()).map(Some).unwrap_or_else(|error| {
            self.tolerate(error);
            subresources.clamp(resource.desc())
        });
        let Some(range) = range else {
            self.encoder.barrier(dependency);
            return Ok(());
        };
        self.log.add(|| {
            Event::Enhanced(resource.debug_key(), EnhancedBarrier { range, before, after, flags })
        });
        // A split barrier does all its work at the end.
        if after.sync == BarrierSync::SPLIT {
            return Ok(());
        }
        let is_unused = (before.access | after.access).contains(BarrierAccess::NO_ACCESS);
        if is_unused && !resource.is_committed() {
            self.first_uses.note_aliasing();
            self.encoder.barrier(dependency);
        }
        // Vulkan cannot enter UNDEFINED, and need not: only a barrier out of it can follow.
        if after.layout != BarrierLayout::Undefined {
            self.enter_layout(resource, range, before.layout, after.layout, dependency)?;
        }
        self.encoder.barrier(dependency);
        Ok(())
    }

    fn enter_layout(
        &mut self,
        resource: &Resource,
        range: SubresourceRange,
        before: BarrierLayout,
        after: BarrierLayout,
        dependency: Dependency,
    ) -> Result<()> {
        let layouts = resource.0.layouts;
        if !layouts.is_always_general() {
            let of_plane = |plane| [before, after].map(|side| layouts.enhanced_layout(side, plane));
            return self.change_layouts(resource, range, of_plane, dependency);
        }
        if before == BarrierLayout::Undefined {
            return self.reinitialize(resource, range);
        }
        self.first_uses.note_transition(resource);
        Ok(())
    }
}
