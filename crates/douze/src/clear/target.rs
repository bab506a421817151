//! Clears of render targets and depth-stencil targets. Each is the load operation of a pass, which
//! is where drivers use their fast clears: the pass of the draws that follow, or an empty one.

use ash::vk::{self, AttachmentLoadOp};
use douze_map::{color_clear_value, depth_clear_value};
use douze_types::{ClearFlags, Rect, ResourceStates, SubresourceRange, TexelBox, cleared_boxes};
use smallvec::SmallVec;

use super::TargetClear;
use crate::list::{ImageWrite, Part, Recorder};
use crate::view::TextureView;
use crate::{CommandList, DepthStencilView, RenderTargetView, Resource, Result};

impl CommandList {
    /// Sets `rects` of every slice of `view`, or all of it if there are none, to `color`. The
    /// view's subresources are in RENDER_TARGET.
    #[doc(alias = "ClearRenderTargetView")]
    #[track_caller]
    pub fn clear_render_target_view(
        &mut self,
        view: &RenderTargetView,
        color: [f32; 4],
        rects: &[Rect],
    ) {
        self.record(|recorder| {
            let target = view.resource.target_view(view.id);
            let value = vk::ClearValue { color: color_clear_value(target.checked.format, color) };
            let (range, state) = (target.checked.range, ResourceStates::RENDER_TARGET);
            recorder.clear_target(&view.resource, target, range, state, value, rects)
        });
    }

    /// Sets `rects` of every slice of `view`, or all of it if there are none, to `depth` and
    /// `stencil`. Only the planes in `flags` are written, and only they need be in DEPTH_WRITE.
    #[doc(alias = "ClearDepthStencilView")]
    #[track_caller]
    pub fn clear_depth_stencil_view(
        &mut self,
        view: &DepthStencilView,
        flags: ClearFlags,
        depth: f32,
        stencil: u8,
        rects: &[Rect],
    ) {
        self.record(|recorder| {
            let target = view.resource.target_view(view.id);
            let planes = flags.check(&target.checked)?;
            let state = ResourceStates::DEPTH_WRITE;
            if planes.is_empty() {
                recorder.list_type.check_states(state)?;
                return Ok(recorder.shared.check_owns(view.resource.0.device_id, "resource")?);
            }
            let range = SubresourceRange {
                first_plane: (planes == ClearFlags::STENCIL).into(),
                plane_count: planes.bits().count_ones(),
                ..target.checked.range
            };
            let value = vk::ClearValue { depth_stencil: depth_clear_value(depth, stencil) };
            recorder.clear_target(&view.resource, target, range, state, value, rects)
        });
    }
}

impl Recorder {
    /// `range` is the view's, narrowed to the planes that are cleared.
    fn clear_target(
        &mut self,
        resource: &Resource,
        view: &TextureView,
        range: SubresourceRange,
        state: ResourceStates,
        clear_value: vk::ClearValue,
        rects: &[Rect],
    ) -> Result<()> {
        let overwrites = view.checked.is_overwritten_by(rects, resource.desc());
        // Initialising a placed target loses its texels, and no predicate can skip that.
        if self.is_predicated() && overwrites && resource.texture()?.first_use.is_some() {
            return self.undo_if_skipped(|recorder| {
                recorder.clear_target(resource, view, range, state, clear_value, rects)
            });
        }
        self.access(resource, Part::Subresources(range), state)?;
        let layer_count = view.checked.layers().count;
        let areas: SmallVec<[_; 4]> = cleared_boxes(view.checked.extent, rects)
            .map(|area| vk::ClearRect { rect: flatten(area), base_array_layer: 0, layer_count })
            .collect();
        if areas.is_empty() {
            return Ok(());
        }
        self.sparing_clears(resource, &range, |recorder| match overwrites {
            true => recorder.overwrite(resource, range),
            false => Ok(()),
        })?;
        let (texture, whole) = (resource.texture()?, flatten(TexelBox::whole(view.checked.extent)));
        let (image, scope) = (texture.image.raw(), self.scopes().destination(state));
        let aspect_mask = texture.plan.subresource_range(&range).aspect_mask;
        let clear = TargetClear {
            write: ImageWrite { image, range, scope },
            view: view.raw.raw(),
            aspects: aspect_mask,
            layouts: [0, 1].map(|plane| resource.0.layouts.layout(state, plane)),
            extent: whole.extent,
            layers: layer_count,
            value: clear_value,
        };
        // No predicate can skip a load operation.
        match areas[..] {
            [only] if !self.is_predicated() && only.rect == whole => self.defer_clear(clear),
            [only] if !self.is_predicated() => {
                self.clear_pass(&clear, only.rect, AttachmentLoadOp::CLEAR, |_| {});
            }
            _ => self.clear_pass(&clear, whole, AttachmentLoadOp::LOAD, |recorder| {
                let planes =
                    [vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value }];
                let commands = recorder.commands_in_pass();
                recorder.begin_conditional();
                // SAFETY: the pass has these aspects, and no area is empty or outside it.
                unsafe { recorder.raw().cmd_clear_attachments(commands, &planes, &areas) };
                recorder.end_conditional();
            }),
        }
        Ok(())
    }
}

fn flatten(area: TexelBox) -> vk::Rect2D {
    let size = area.extent();
    vk::Rect2D {
        offset: vk::Offset2D { x: area.left as i32, y: area.top as i32 },
        extent: vk::Extent2D { width: size.width, height: size.height },
    }
}
