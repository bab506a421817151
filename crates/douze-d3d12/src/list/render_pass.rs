//! Render passes.

use douze::{
    BeginningAccess, MAX_RENDER_TARGETS, PassDepthStencil, PassResolve, PassTarget, Rect,
    ResolveRegion,
};

use super::CommandList;
use super::bundle::record_or_keep;
use crate::com::{at_most, present, required_slice};
use crate::convert::{Convert, check_enum, check_flags, try_map, unknown};
use crate::error::{AbiError, Result};
use crate::resource::Resource;
use crate::sys::*;

const KNOWN_FLAGS: u32 = D3D12_RENDER_PASS_FLAG_ALLOW_UAV_WRITES
    | D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS
    | D3D12_RENDER_PASS_FLAG_RESUMING_PASS
    | BINDS_READ_ONLY;

/// These bind the depth-stencil view whatever its access. The view says which planes are read-only.
const BINDS_READ_ONLY: u32 =
    D3D12_RENDER_PASS_FLAG_BIND_READ_ONLY_DEPTH | D3D12_RENDER_PASS_FLAG_BIND_READ_ONLY_STENCIL;

/// Whether a pass draws to a surface that it lists. The others are listed only so that a tiling GPU
/// can keep them on chip for shaders to read.
fn is_drawn_to(beginning: &D3D12_RENDER_PASS_BEGINNING_ACCESS) -> bool {
    !matches!(
        beginning.Type,
        D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_NO_ACCESS
            | D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE_LOCAL_SRV
            | D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE_LOCAL_UAV
    )
}

/// Whether a surface stays on chip from the pass before or for the next, as compute shaders may use.
fn is_local(
    beginning: &D3D12_RENDER_PASS_BEGINNING_ACCESS,
    ending: &D3D12_RENDER_PASS_ENDING_ACCESS,
) -> bool {
    beginning.Type >= D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE_LOCAL_SRV
        || ending.Type >= D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE_LOCAL_RENDER
}

/// A pass that is split over lists begins in its first part, and ends in its last.
struct Pass {
    flags: u32,
    resolves: Vec<PassResolve>,
}

impl Pass {
    /// Takes in both ends of a target or a plane. `read` picks the member of a clear value.
    fn access<T>(
        &mut self,
        beginning: &D3D12_RENDER_PASS_BEGINNING_ACCESS,
        ending: &D3D12_RENDER_PASS_ENDING_ACCESS,
        read: impl FnOnce([f32; 4], D3D12_DEPTH_STENCIL_VALUE) -> T,
    ) -> Result<BeginningAccess<T>> {
        let last = D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE_LOCAL_UAV;
        check_enum("D3D12_RENDER_PASS_ENDING_ACCESS_TYPE", ending.Type, last)?;
        let is_suspending = self.flags & D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS != 0;
        if ending.Type == D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE && !is_suspending {
            // SAFETY: the member that the tag names.
            self.add_resolves(unsafe { &ending.Anonymous.Resolve })?;
        }
        let access = match beginning.Type {
            D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_DISCARD => BeginningAccess::Discard,
            D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE
            | D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_NO_ACCESS
                ..=D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE_LOCAL_UAV => {
                BeginningAccess::Preserve
            }
            // SAFETY: the member that the tag names, and both forms of its value are numbers.
            D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR => BeginningAccess::Clear(unsafe {
                let value = &beginning.Anonymous.Clear.ClearValue.Anonymous;
                read(value.Color, value.DepthStencil)
            }),
            other => return unknown("D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE", other),
        };
        let is_resuming = self.flags & D3D12_RENDER_PASS_FLAG_RESUMING_PASS != 0;
        Ok(if is_resuming { BeginningAccess::Preserve } else { access })
    }

    fn add_resolves(
        &mut self,
        given: &D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_PARAMETERS,
    ) -> Result<()> {
        let source = given.pSrcResource.required::<Resource>("pSrcResource")?.douze();
        let destination = given.pDstResource.required::<Resource>("pDstResource")?.douze();
        let (parts, count) = (given.pSubresourceParameters, given.SubresourceCount as usize);
        // SAFETY: an array and its count, by the caller's contract.
        for part in unsafe { required_slice("pSubresourceParameters", parts, count) }? {
            let rect: Rect = part.SrcRect.convert()?;
            let region = ResolveRegion {
                dst_subresource: part.DstSubresource,
                position: [part.DstX, part.DstY],
                src_subresource: part.SrcSubresource,
                // There is no pointer to leave null, so zeros ask for all of it.
                src_rect: (rect != Rect::new(0, 0, 0, 0)).then_some(rect),
                format: given.Format.convert()?,
                mode: given.ResolveMode.convert()?,
            };
            let (destination, source) = (destination.clone(), source.clone());
            self.resolves.push(PassResolve { destination, source, region });
        }
        Ok(())
    }
}

impl CommandList {
    pub fn begin_render_pass(
        &self,
        count: u32,
        targets: Option<&[D3D12_RENDER_PASS_RENDER_TARGET_DESC]>,
        listed_depth: Option<&D3D12_RENDER_PASS_DEPTH_STENCIL_DESC>,
        flags: u32,
    ) -> Result<()> {
        check_flags("D3D12_RENDER_PASS_FLAGS", flags, KNOWN_FLAGS)?;
        let mut pass = Pass { flags, resolves: Vec::new() };
        let count = at_most("NumRenderTargets", count as usize, MAX_RENDER_TARGETS)?;
        let listed = if count == 0 { &[] } else { present("pRenderTargets", targets)? };
        // The surfaces that are drawn to take the slots in order, with no gaps.
        let drawn = listed.iter().filter(|target| is_drawn_to(&target.BeginningAccess));
        let targets = try_map(drawn, |target| {
            let color = pass.access(&target.BeginningAccess, &target.EndingAccess, |it, _| it)?;
            Ok(PassTarget { descriptor: self.find_target(&target.cpuDescriptor)?, color })
        })?;
        let is_used = |target: &&D3D12_RENDER_PASS_DEPTH_STENCIL_DESC| {
            flags & BINDS_READ_ONLY != 0
                || is_drawn_to(&target.DepthBeginningAccess)
                || is_drawn_to(&target.StencilBeginningAccess)
        };
        let depth_stencil = match listed_depth.filter(is_used) {
            None => None,
            Some(it) => Some(PassDepthStencil {
                descriptor: it.cpuDescriptor.find()?,
                depth: pass.access(
                    &it.DepthBeginningAccess,
                    &it.DepthEndingAccess,
                    |_, value| value.Depth,
                )?,
                stencil: pass.access(
                    &it.StencilBeginningAccess,
                    &it.StencilEndingAccess,
                    |_, value| value.Stencil,
                )?,
            }),
        };
        self.body.is_pass_local.set(
            listed.iter().any(|it| is_local(&it.BeginningAccess, &it.EndingAccess))
                || listed_depth
                    .is_some_and(|it| is_local(&it.DepthBeginningAccess, &it.DepthEndingAccess)),
        );
        self.record(|list| list.begin_render_pass(&targets, depth_stencil, &pass.resolves))
    }

    pub fn end_render_pass(&self) -> Result<()> {
        self.record(douze::CommandList::end_render_pass)
    }

    /// Like [`record`](Self::record), for a call that D3D12's runtime refuses in a render pass.
    #[inline]
    pub fn record_outside_pass(&self, call: impl FnOnce(&mut douze::CommandList)) -> Result<()> {
        match self.douze().is_in_render_pass() {
            true => Err(AbiError::InRenderPass.into()),
            false => self.record(call),
        }
    }

    #[inline]
    pub fn dispatch(&self, x: u32, y: u32, z: u32) -> Result<()> {
        if self.douze().is_in_render_pass() && !self.body.is_pass_local.get() {
            return Err(AbiError::InRenderPass.into());
        }
        record_or_keep!(self, |list| list.dispatch(x, y, z))
    }
}
