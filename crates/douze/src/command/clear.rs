//! Clears of render targets, depth-stencil targets and unordered access views.

use ash::vk;
use douze_map::{Dependency, color_clear_value, depth_clear_value};
use douze_types::{
    CheckedBufferView, CheckedView, ClearFlags, DsvFlags, Rect, ResourceStates, SubresourceRange,
    TexelBox, TexelLayout, UavClearValue, cleared_boxes,
};
use douze_vk::{ImageWrite, TargetClear};
use smallvec::SmallVec;

use super::{AsView, CommandList, Recorder};
use crate::debug::{Event, Logged, Part};
use crate::resource::Target;
use crate::{DepthStencilView, RenderTargetView, Resource, Result, UnorderedAccessView};

impl CommandList {
    /// Sets `rects` of every slice of `view`, or all of it if there are none, to `color`. The
    /// view's subresources are in RENDER_TARGET.
    ///
    /// Each clear takes a view object or a descriptor. Clearing a null descriptor does nothing.
    #[doc(alias = "ClearRenderTargetView")]
    #[track_caller]
    pub fn clear_render_target_view(
        &mut self,
        view: impl AsView<RenderTargetView>,
        color: [f32; 4],
        rects: &[Rect],
    ) {
        let Some(view) = &self.view_of(&view) else { return };
        if let Some(drawn) = view.0.drawn_texels() {
            return self.record_predicated(|recorder| {
                recorder.clear_drawn_texels(view.resource(), &drawn.texels, color, rects)
            });
        }
        self.record(|recorder| {
            let target = &view.0;
            let value = vk::ClearValue { color: color_clear_value(target.checked.format, color) };
            let (range, state) = (target.checked.range, ResourceStates::RENDER_TARGET);
            recorder.clear_target(target, range, state, value, rects)
        });
    }

    /// Sets `rects` of every slice of `view`, or all of it if there are none, to `depth` and
    /// `stencil`. Only the planes in `flags` are written, and only they need be in DEPTH_WRITE.
    #[doc(alias = "ClearDepthStencilView")]
    #[track_caller]
    pub fn clear_depth_stencil_view(
        &mut self,
        view: impl AsView<DepthStencilView>,
        flags: ClearFlags,
        depth: f32,
        stencil: u8,
        rects: &[Rect],
    ) {
        let Some(view) = &self.view_of(&view) else { return };
        self.record(|recorder| {
            let target = &view.0;
            let planes = flags.check(&target.checked).or_else(|error| {
                recorder.tolerate(error);
                let mut writable = target.checked;
                writable.read_only = DsvFlags::NONE;
                (flags & ClearFlags::all()).check(&writable)
            })?;
            let state = ResourceStates::DEPTH_WRITE;
            if planes.is_empty() {
                recorder.list_type.check_states(state)?;
                return Ok(recorder.shared.check_owns(target.resource.0.device_id, "resource")?);
            }
            let range = SubresourceRange {
                first_plane: (planes == ClearFlags::STENCIL).into(),
                plane_count: planes.bits().count_ones(),
                ..target.checked.range
            };
            let value = vk::ClearValue { depth_stencil: depth_clear_value(depth, stencil) };
            recorder.clear_target(target, range, state, value, rects)
        });
    }

    /// Sets `rects` of `view`, or all of it if there are none, to the low bits of `values`, with
    /// no conversion. A raw or structured buffer repeats the first value, and a feedback map is
    /// reset. The resource is in UNORDERED_ACCESS.
    ///
    /// The clear is ordered against shaders before and after it, with no UAV barrier.
    #[doc(alias = "ClearUnorderedAccessViewUint")]
    #[track_caller]
    pub fn clear_unordered_access_view_uint(
        &mut self,
        view: impl AsView<UnorderedAccessView>,
        values: [u32; 4],
        rects: &[Rect],
    ) {
        let Some(view) = &self.view_of(&view) else { return };
        // FB-11
        let is_feedback = view.resource.desc().format.is_feedback();
        let (values, rects) = if is_feedback { ([0; 4], &[][..]) } else { (values, rects) };
        self.record_predicated(|recorder| {
            recorder.clear_unordered(view, UavClearValue::Uint(values), rects)
        });
    }

    /// Like [the uint clear](Self::clear_unordered_access_view_uint), with `values` converted to
    /// the view's format, which is FLOAT, UNORM or SNORM.
    #[doc(alias = "ClearUnorderedAccessViewFloat")]
    #[track_caller]
    pub fn clear_unordered_access_view_float(
        &mut self,
        view: impl AsView<UnorderedAccessView>,
        values: [f32; 4],
        rects: &[Rect],
    ) {
        let Some(view) = &self.view_of(&view) else { return };
        self.record_predicated(|recorder| {
            recorder.clear_unordered(view, UavClearValue::Float(values), rects)
        });
    }
}

impl Recorder {
    fn clear_unordered(
        &mut self,
        view: &UnorderedAccessView,
        value: UavClearValue,
        rects: &[Rect],
    ) -> Result<()> {
        const STATE: ResourceStates = ResourceStates::UNORDERED_ACCESS;
        let (resource, checked) = (&view.resource, view.checked());
        let pattern = value.pattern(&checked).or_else(|error| {
            self.tolerate(error);
            value.as_integers(&checked).pattern(&checked)
        })?;
        // douze orders a clear by itself, so it needs no UAV barrier on either side.
        let barrier = || Event::Uav(Some(resource.debug_key()));
        self.log.add(barrier);
        let cleared = match &checked {
            CheckedView::Buffer(view) => {
                self.access(resource, Part::Bytes([view.offset, view.size]), STATE)?;
                // SAFETY: the buffer is retained, and the view is one of its own.
                unsafe { self.encoder.clear_buffer_view(resource.0.bytes, view, pattern, rects) }
            }
            CheckedView::Texture(view) => {
                self.access(resource, Part::Subresources(view.range), STATE)?;
                if view.is_overwritten_by(rects, resource.desc()) {
                    self.overwrite(resource, view.range)?;
                }
                let image = (resource.texture()?.image_ref(), resource.0.layouts.layout(STATE, 0));
                // SAFETY: likewise, and a list that may name this state can compute.
                unsafe {
                    self.encoder.clear_image_view(image, resource.desc(), view, pattern, rects)
                }
            }
        };
        self.log.add(barrier);
        Ok(cleared?)
    }

    /// Clears the buffer itself, since the texture of its view holds nothing between passes.
    #[cold]
    fn clear_drawn_texels(
        &mut self,
        buffer: &Resource,
        texels: &CheckedBufferView,
        color: [f32; 4],
        rects: &[Rect],
    ) -> Result<()> {
        let convert = |layout: TexelLayout| layout.unpack_bits(layout.pack_floats(color));
        let bits = texels.format.texel_layout().map(convert).unwrap_or_default();
        let pattern = UavClearValue::Uint(bits).pattern(&CheckedView::Buffer(*texels))?;
        self.access(
            buffer,
            Part::Bytes([texels.offset, texels.size]),
            ResourceStates::RENDER_TARGET,
        )?;
        // This is a transfer, which the barriers for a render target do not cover.
        self.encoder.barrier(Dependency::FULL);
        // SAFETY: the buffer is retained, and the view is one of its own.
        unsafe { self.encoder.clear_buffer_view(buffer.0.bytes, texels, pattern, rects) }?;
        self.encoder.barrier(Dependency::FULL);
        Ok(())
    }

    /// `range` is the view's, narrowed to the planes that are cleared.
    fn clear_target(
        &mut self,
        view: &Target,
        range: SubresourceRange,
        state: ResourceStates,
        clear_value: vk::ClearValue,
        rects: &[Rect],
    ) -> Result<()> {
        let resource = &view.resource;
        let overwrites = view.checked.is_overwritten_by(rects, resource.desc());
        // Initialising a placed target loses its texels, and no predicate can skip that.
        if self.encoder.is_predicated() && overwrites && resource.texture()?.first_use.is_some() {
            return self.undo_if_skipped(|recorder| {
                recorder.clear_target(view, range, state, clear_value, rects)
            });
        }
        self.access(resource, Part::Subresources(range), state)?;
        self.retain(&view.view);
        let layer_count = view.checked.layers().count;
        let areas: SmallVec<[_; 4]> = cleared_boxes(view.checked.extent, rects)
            .map(|area| vk::ClearRect { rect: flatten(area), base_array_layer: 0, layer_count })
            .collect();
        if areas.is_empty() {
            return Ok(());
        }
        if overwrites {
            self.overwrite(resource, range)?;
        }
        let (texture, whole) = (resource.texture()?, flatten(TexelBox::whole(view.checked.extent)));
        let (image, scope) = (texture.image.raw(), self.encoder.scopes().destination(state));
        let aspects = match state {
            ResourceStates::RENDER_TARGET => vk::ImageAspectFlags::COLOR,
            _ => texture.plan.subresource_range(&range).aspect_mask,
        };
        let clear = TargetClear {
            write: ImageWrite { image, range, scope },
            view: view.raw,
            aspects,
            layouts: [0, 1].map(|plane| resource.0.layouts.layout(state, plane)),
            extent: whole.extent,
            layers: layer_count,
            is_video: resource.desc().format.is_planar_video(),
            value: clear_value,
        };
        // SAFETY: the view and its resource are retained, and `cleared_boxes` gives boxes
        // inside it that are not empty.
        unsafe { self.encoder.clear_target(&clear, &areas) };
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
