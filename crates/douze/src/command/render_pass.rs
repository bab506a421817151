//! D3D12's render passes, in terms of the other commands.
//!
//! Draws open Vulkan's passes by themselves, and a whole clear becomes a load operation there, so
//! this form costs the same as setting the targets.

use arrayvec::ArrayVec;
use douze_types::{
    CheckedTextureView, ClearFlags, DsvFlags, MAX_RENDER_TARGETS, ResolveRegion, ResourceFlags,
    ResourceStates, SubresourceRange,
};

use super::{CommandList, ResourceBarrier as Barrier};
use crate::{CpuDescriptorHandle, DrawError, Resource, Result, UsageError};

/// What a pass finds in a target, or in one plane of it.
#[doc(alias = "D3D12_RENDER_PASS_BEGINNING_ACCESS")]
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BeginningAccess<T> {
    /// Anything. Like a clear, this makes a placed target usable.
    Discard,
    /// What it held.
    Preserve,
    /// This value.
    Clear(T),
}

/// A render target of a pass.
#[doc(alias = "D3D12_RENDER_PASS_RENDER_TARGET_DESC")]
#[derive(Debug, Clone, Copy)]
pub struct PassTarget<'a> {
    /// The view.
    pub descriptor: CpuDescriptorHandle<'a>,
    /// What it starts with.
    pub color: BeginningAccess<[f32; 4]>,
}

/// The depth-stencil target of a pass.
#[doc(alias = "D3D12_RENDER_PASS_DEPTH_STENCIL_DESC")]
#[derive(Debug, Clone, Copy)]
pub struct PassDepthStencil<'a> {
    /// The view.
    pub descriptor: CpuDescriptorHandle<'a>,
    /// What its depth starts with.
    pub depth: BeginningAccess<f32>,
    /// What its stencil, if it has one, starts with.
    pub stencil: BeginningAccess<u8>,
}

/// A resolve at the end of a pass.
#[doc(alias = "D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_PARAMETERS")]
#[derive(Debug, Clone)]
pub struct PassResolve {
    /// It is in RESOLVE_DEST.
    pub destination: Resource,
    /// It is in RENDER_TARGET or DEPTH_WRITE, and stays so.
    pub source: Resource,
    /// Which pixels, and how.
    pub region: ResolveRegion,
}

impl CommandList {
    /// Sets the targets of the draws up to [`end_render_pass`](Self::end_render_pass), which makes
    /// the `resolves`. Targets always keep what is drawn to them.
    #[doc(alias = "BeginRenderPass")]
    #[track_caller]
    pub fn begin_render_pass(
        &mut self,
        targets: &[PassTarget<'_>],
        depth_stencil: Option<PassDepthStencil<'_>>,
        resolves: &[PassResolve],
    ) {
        if !self.is_recording() {
            return self.fail(UsageError::ListClosed);
        }
        if self.render_pass.replace(resolves.to_vec()).is_some() {
            return self.fail(UsageError::RenderPassOpen);
        }
        if let Err(error) = self.begin_targets(targets, depth_stencil) {
            self.reject(error);
        }
    }

    /// Ends the pass, and leaves no target set.
    #[doc(alias = "EndRenderPass")]
    #[track_caller]
    pub fn end_render_pass(&mut self) {
        let Some(resolves) = self.render_pass.take() else {
            return self.fail(UsageError::NoRenderPass);
        };
        self.om_set_render_targets(&[], None);
        for PassResolve { destination, source, region } in &resolves {
            let drawn = match source.desc().flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL) {
                true => ResourceStates::DEPTH_WRITE,
                false => ResourceStates::RENDER_TARGET,
            };
            let (read, index) = (ResourceStates::RESOLVE_SOURCE, region.src_subresource);
            let logged = self.recorder.log.len();
            self.resource_barrier(&[Barrier::subresource_transition(source, index, drawn, read)]);
            self.resolve_subresource_region(destination, source, region);
            self.resource_barrier(&[Barrier::subresource_transition(source, index, read, drawn)]);
            // These barriers are douze's own, and the program may be using enhanced ones.
            self.recorder.log.forget_since(logged, source);
        }
    }

    /// Whether a render pass has begun and not ended.
    #[inline]
    pub fn is_in_render_pass(&self) -> bool {
        self.render_pass.is_some()
    }

    #[track_caller]
    fn begin_targets(
        &mut self,
        targets: &[PassTarget<'_>],
        depth_stencil: Option<PassDepthStencil<'_>>,
    ) -> Result<()> {
        if targets.len() > MAX_RENDER_TARGETS {
            return Err(DrawError::TooManyTargets { count: targets.len() }.into());
        }
        let colors: ArrayVec<_, MAX_RENDER_TARGETS> =
            targets.iter().map(|target| target.descriptor).collect();
        self.om_set_render_targets(&colors, depth_stencil.map(|target| target.descriptor));
        for target in targets {
            let Some(view) = target.descriptor.render_target_view()? else { continue };
            match target.color {
                BeginningAccess::Discard if !view.resource().desc().is_buffer() => {
                    let (plane, state) =
                        (view.checked().range.first_plane, ResourceStates::RENDER_TARGET);
                    self.discard_plane(view.resource(), view.checked(), plane, state);
                }
                BeginningAccess::Discard | BeginningAccess::Preserve => {}
                BeginningAccess::Clear(color) => self.clear_render_target_view(&view, color, &[]),
            }
        }
        let Some(PassDepthStencil { descriptor, depth, mut stencil }) = depth_stencil else {
            return Ok(());
        };
        let Some(view) = descriptor.depth_stencil_view()? else { return Ok(()) };
        if view.checked().format.plane_count() == 1 {
            stencil = BeginningAccess::Preserve;
        }
        // A plane that the view only reads is not in a state to be discarded in, and may as well stay.
        let is_writable = |plane| !view.checked().read_only.contains(plane);
        let discards = [
            depth == BeginningAccess::Discard && is_writable(DsvFlags::READ_ONLY_DEPTH),
            stencil == BeginningAccess::Discard && is_writable(DsvFlags::READ_ONLY_STENCIL),
        ];
        for plane in (0..2).filter(|&plane| discards[plane as usize]) {
            self.discard_plane(view.resource(), view.checked(), plane, ResourceStates::DEPTH_WRITE);
        }
        let (flags, depth, stencil) = match (depth, stencil) {
            (BeginningAccess::Clear(depth), BeginningAccess::Clear(stencil)) => {
                (ClearFlags::DEPTH | ClearFlags::STENCIL, depth, stencil)
            }
            (BeginningAccess::Clear(depth), _) => (ClearFlags::DEPTH, depth, 0),
            (_, BeginningAccess::Clear(stencil)) => (ClearFlags::STENCIL, 0.0, stencil),
            _ => return Ok(()),
        };
        self.clear_depth_stencil_view(&view, flags, depth, stencil, &[]);
        Ok(())
    }

    #[track_caller]
    fn discard_plane(
        &mut self,
        resource: &Resource,
        view: &CheckedTextureView,
        first_plane: u32,
        state: ResourceStates,
    ) {
        let range = SubresourceRange { first_plane, plane_count: 1, ..view.range };
        let is_whole = view.is_overwritten_by(&[], resource.desc());
        self.record(|recorder| recorder.discard_range(resource, range, Some(state), is_whole));
    }
}
