//! Discards, and the other writes that make a texture usable after its memory held something else.
//!
//! In Vulkan, an image whose memory an alias has written must pass through the UNDEFINED layout
//! again, so that the driver can reset its compression metadata. D3D12 has no such step, but
//! demands a discard, a clear or a full copy at the same point. Those commands therefore make the
//! transition.

use ash::vk::ImageLayout;
use douze_types::{CommandListType, Rect, ResourceFlags, ResourceStates, SubresourceRange};

use super::{CommandList, Recorder};
use crate::debug::Event;
use crate::debug::Logged;
use crate::debug::Part;
use crate::{Resource, Result, UsageError};

/// Part of a resource to discard.
#[doc(alias = "D3D12_DISCARD_REGION")]
#[derive(Debug, Clone, Copy)]
pub struct DiscardRegion<'a> {
    /// The texels of each subresource; none means all. Only whole subresources are initialised.
    pub rects: &'a [Rect],
    /// The first subresource.
    pub first_subresource: u32,
    /// The number of subresources.
    pub subresource_count: u32,
}

impl CommandList {
    /// Gives up the contents of `region`, or of all of `resource`. That makes a placed or reserved
    /// texture usable, whatever its memory held before.
    ///
    /// A target is in RENDER_TARGET or DEPTH_WRITE. On a COMPUTE list, the resource is in
    /// UNORDERED_ACCESS.
    #[doc(alias = "DiscardResource")]
    #[track_caller]
    pub fn discard_resource(&mut self, resource: &Resource, region: Option<&DiscardRegion<'_>>) {
        self.record(|recorder| recorder.discard(resource, region));
    }
}

impl Recorder {
    pub fn discard(
        &mut self,
        resource: &Resource,
        region: Option<&DiscardRegion<'_>>,
    ) -> Result<()> {
        let (desc, list_type) = (resource.desc(), self.list_type);
        let has = |flag| desc.flags.contains(flag);
        let states = match list_type {
            CommandListType::Direct if desc.is_buffer() => None,
            CommandListType::Direct if has(ResourceFlags::ALLOW_RENDER_TARGET) => {
                Some(ResourceStates::RENDER_TARGET)
            }
            CommandListType::Direct if has(ResourceFlags::ALLOW_DEPTH_STENCIL) => {
                Some(ResourceStates::DEPTH_WRITE)
            }
            CommandListType::Direct => None,
            CommandListType::Compute if has(ResourceFlags::ALLOW_UNORDERED_ACCESS) => {
                Some(ResourceStates::UNORDERED_ACCESS)
            }
            _ => return Err(UsageError::CannotDiscard { list_type }.into()),
        };
        let Some(&DiscardRegion { rects, first_subresource: first, subresource_count }) = region
        else {
            return self.discard_range(resource, desc.all_subresources(), states, true);
        };
        if (first, subresource_count) == (0, desc.subresource_count()) && rects.is_empty() {
            return self.discard_range(resource, desc.all_subresources(), states, true);
        }
        let (end, available) = (first.saturating_add(subresource_count), desc.subresource_count());
        if end > available {
            self.tolerate(UsageError::DiscardOutside {
                first,
                count: subresource_count,
                available,
            });
        }
        for index in first..end.min(available) {
            let subresource = desc.subresource(index)?;
            let size = desc.plane_extent(subresource.mip, subresource.plane);
            let covers = |rect: &Rect| {
                rect.left.max(rect.top) <= 0
                    && i64::from(rect.right) >= size.width.into()
                    && i64::from(rect.bottom) >= size.height.into()
            };
            let is_whole = rects.is_empty() || rects.iter().any(covers);
            self.discard_range(resource, subresource.into(), states, is_whole)?;
        }
        Ok(())
    }

    /// Where there is nothing to initialise, keeping the contents is a valid discard.
    pub(super) fn discard_range(
        &mut self,
        resource: &Resource,
        range: SubresourceRange,
        states: Option<ResourceStates>,
        is_whole: bool,
    ) -> Result<()> {
        match states {
            Some(states) => self.access(resource, Part::Subresources(range), states)?,
            None => self.retain_resource(resource)?,
        }
        if states.is_some() && is_whole {
            self.log.add_overwrite(resource, range);
            // No UAV barrier is needed after a discard.
            self.log.add(|| Event::Uav(Some(resource.debug_key())));
        }
        // The layer does not see what the CPU writes through a pointer.
        let is_mapped = || resource.map().is_ok() || resource.check_texture_mappable(0).is_ok();
        if self.log.is_on()
            && is_whole
            && range == resource.desc().all_subresources()
            && !is_mapped()
        {
            self.log.add(|| Event::Discard(resource.debug_key()));
        }
        if is_whole { self.reinitialize(resource, range) } else { Ok(()) }
    }

    /// Announces, after [`access`](Self::access), that the next command writes every texel of
    /// `range`. That is what initialises a placed or reserved texture.
    pub fn overwrite(&mut self, resource: &Resource, range: SubresourceRange) -> Result<()> {
        self.log.add_overwrite(resource, range);
        let has_metadata = resource.desc().is_target()
            || !self.shared.vk.capabilities().workarounds.compresses_only_targets;
        if has_metadata { self.reinitialize(resource, range) } else { Ok(()) }
    }

    /// Takes `range` out of UNDEFINED anew, if another resource may have had its memory.
    pub(super) fn reinitialize(
        &mut self,
        resource: &Resource,
        range: SubresourceRange,
    ) -> Result<()> {
        // The planes of video share a layout, so one alone cannot leave it without spoiling the other.
        if range.plane_count == 1 && resource.desc().format.is_planar_video() {
            return Ok(());
        }
        if resource.0.texture.as_ref().is_some_and(|texture| texture.first_use.is_some()) {
            let layouts = |_| [ImageLayout::UNDEFINED, ImageLayout::GENERAL];
            self.change_layouts(
                resource,
                range,
                layouts,
                self.encoder.scopes().texture_aliasing(),
            )?;
        }
        Ok(())
    }
}
