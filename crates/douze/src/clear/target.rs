//! Clears of render targets and depth-stencil targets. Each is an empty render pass, which is
//! where drivers use their fast clears.

use ash::vk::{self, ImageAspectFlags as Aspect};
use douze_map::{color_clear_value, depth_clear_value};
use douze_types::{ClearFlags, Rect, ResourceStates, SubresourceRange, TexelBox, cleared_boxes};
use smallvec::SmallVec;

use crate::list::{Part, Recorder};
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
        let (render_area, load_op) = match areas[..] {
            [] => return Ok(()),
            [only] if !self.is_predicated() => (only.rect, vk::AttachmentLoadOp::CLEAR),
            _ => (flatten(TexelBox::whole(view.checked.extent)), vk::AttachmentLoadOp::LOAD),
        };
        if overwrites {
            self.overwrite(resource, range)?;
        }
        // A pass may rewrite whole compressed tiles, so it is ordered as a write of everything.
        let texture = resource.texture()?;
        self.order_image_write(texture.image.raw(), &range, None, self.scopes().destination(state));

        let aspect_mask = texture.plan.subresource_range(&range).aspect_mask;
        let [first_plane, stencil] = [0, 1].map(|plane| {
            vk::RenderingAttachmentInfo::default()
                .image_view(view.raw.raw())
                .image_layout(resource.0.layouts.layout(state, plane))
                .load_op(load_op)
                .store_op(vk::AttachmentStoreOp::STORE)
                .clear_value(clear_value)
        });
        let mut pass =
            vk::RenderingInfo::default().render_area(render_area).layer_count(layer_count);
        if aspect_mask.contains(Aspect::COLOR) {
            pass = pass.color_attachments(std::slice::from_ref(&first_plane));
        }
        if aspect_mask.contains(Aspect::DEPTH) {
            pass = pass.depth_attachment(&first_plane);
        }
        if aspect_mask.contains(Aspect::STENCIL) {
            pass = pass.stencil_attachment(&stencil);
        }

        let commands = self.commands();
        // SAFETY: the buffer is open and outside a pass, on the graphics family since the list
        // may name `state`; the view lives as long as its retained resource; the area is inside it.
        unsafe { self.raw().cmd_begin_rendering(commands, &pass) };
        if load_op == vk::AttachmentLoadOp::LOAD {
            let attachment = vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value };
            self.begin_conditional();
            // SAFETY: the pass has these aspects, and no area is empty or outside it.
            unsafe { self.raw().cmd_clear_attachments(commands, &[attachment], &areas) };
            self.end_conditional();
        }
        // SAFETY: the pass was begun above.
        unsafe { self.raw().cmd_end_rendering(commands) };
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
