//! Viewports, scissor rectangles, and the constants of blending and of the depth and stencil tests.

use arrayvec::ArrayVec;
use ash::vk;
use douze_map::{GraphicsPlan, clamp_viewport};
use douze_types::{MAX_VIEWPORTS, Rect, Viewport};
use douze_vk::{CommandEncoder, DynamicConstants};

use super::targets::Targets;
use super::{Changed, DrawState};
use crate::DrawError;
use crate::command::Recorder;
use crate::pipeline::BindPoint;
use crate::{CommandList, Result};

#[derive(Default)]
pub(super) struct Raster {
    viewports: Option<ArrayVec<Viewport, MAX_VIEWPORTS>>,
    scissors: Option<ArrayVec<Rect, MAX_VIEWPORTS>>,
    constants: DynamicConstants,
    /// Whether the least depth bound is above the greatest, which Vulkan forbids (10912).
    are_bounds_crossed: bool,
    /// What the encoder's viewports were made for: their count, the depth shift, and whether the
    /// draw can write any pixel.
    applied: (u32, f32, bool),
}

fn at_most_16<T: Copy>(recorder: &mut Recorder, items: &[T]) -> ArrayVec<T, MAX_VIEWPORTS> {
    if items.len() > MAX_VIEWPORTS {
        recorder.tolerate(DrawError::TooManyViewports { count: items.len() });
    }
    items.iter().copied().take(MAX_VIEWPORTS).collect()
}

impl CommandList {
    /// Sets where clip space lands on the targets.
    #[doc(alias = "RSSetViewports")]
    #[track_caller]
    pub fn rs_set_viewports(&mut self, viewports: &[Viewport]) {
        self.set_raster(Changed::VIEWPORTS, |recorder, raster| {
            let set = raster.viewports.insert(at_most_16(recorder, viewports));
            for (index, (set, &viewport)) in set.iter_mut().zip(viewports).enumerate() {
                *set = clamp_viewport(&viewport, recorder.shared.vk.capabilities());
                if *set != viewport || !viewport.is_valid() {
                    recorder.tolerate(DrawError::BadViewport { index, viewport });
                }
            }
        });
    }

    /// Sets the pixels that each viewport may draw. A viewport with no rectangle draws none.
    #[doc(alias = "RSSetScissorRects")]
    #[track_caller]
    pub fn rs_set_scissor_rects(&mut self, rects: &[Rect]) {
        self.set_raster(Changed::VIEWPORTS, |recorder, raster| {
            raster.scissors = Some(at_most_16(recorder, rects))
        });
    }

    /// Sets the colour behind [`Blend::BlendFactor`](crate::Blend::BlendFactor). It starts as ones.
    #[doc(alias = "OMSetBlendFactor")]
    #[track_caller]
    pub fn om_set_blend_factor(&mut self, factor: [f32; 4]) {
        self.set_constant(|raster| raster.constants.blend = factor);
    }

    /// Sets the value that the stencil test compares and writes. It starts as 0.
    #[doc(alias = "OMSetStencilRef")]
    #[track_caller]
    pub fn om_set_stencil_ref(&mut self, reference: u32) {
        self.om_set_front_and_back_stencil_ref(reference, reference);
    }

    /// Like [`om_set_stencil_ref`](Self::om_set_stencil_ref), with a value for each face.
    #[doc(alias = "OMSetFrontAndBackStencilRef")]
    #[track_caller]
    pub fn om_set_front_and_back_stencil_ref(&mut self, front: u32, back: u32) {
        self.set_constant(|raster| {
            raster.constants.stencil_reference = [front & 0xff, back & 0xff]
        });
    }

    /// Sets the range of stored depths that the depth bounds test passes. It starts as 0 to 1.
    /// With `min` above `max`, no pixel passes.
    #[doc(alias = "OMSetDepthBounds")]
    #[track_caller]
    pub fn om_set_depth_bounds(&mut self, min: f32, max: f32) {
        self.set_raster(Changed::CONSTANTS, |recorder, raster| {
            let clamp = |bound: f32| if bound.is_nan() { 0.0 } else { bound.clamp(0.0, 1.0) };
            let [least, greatest] = [min, max].map(clamp);
            raster.constants.depth_bounds = [least, greatest.max(least)];
            raster.are_bounds_crossed = least > greatest;
            if [least, greatest] != [min, max] {
                recorder.tolerate(DrawError::DepthBounds { min, max });
            }
        });
    }

    #[track_caller]
    fn set_constant(&mut self, set: impl FnOnce(&mut Raster)) {
        self.set_raster(Changed::CONSTANTS, |_, raster| set(raster));
    }

    #[track_caller]
    fn set_raster(&mut self, what: Changed, set: impl FnOnce(&mut Recorder, &mut Raster)) {
        self.record_with(|recorder, DrawState { raster, changed, .. }| {
            recorder.require_list_for(BindPoint::Graphics)?;
            *changed |= what;
            set(recorder, raster);
            Ok(())
        });
    }
}

impl Raster {
    #[inline]
    pub fn check(&self, plan: &GraphicsPlan) -> Result<(), DrawError> {
        let (what, call) = match (&self.viewports, &self.scissors) {
            _ if !plan.rasterizes => return Ok(()),
            (None, _) => ("viewport", "rs_set_viewports"),
            (_, None) => ("scissor rectangle", "rs_set_scissor_rects"),
            _ => return Ok(()),
        };
        Err(DrawError::NotSet { what, call })
    }

    /// How far the viewports reach, which bounds a pass that has no targets.
    pub fn reach(&self, recorder: &Recorder) -> vk::Extent2D {
        let limits = &recorder.shared.vk.capabilities().limits;
        let edges = self.viewports.iter().flatten().map(Viewport::scissor);
        let (right, bottom) = edges.fold((1, 1), |far, rect| {
            (rect.right.max(far.0), rect.bottom.max(rect.top).max(far.1))
        });
        vk::Extent2D {
            width: limits.max_framebuffer_width.min(right as u32),
            height: limits.max_framebuffer_height.min(bottom as u32),
        }
    }

    /// Hands the encoder what has `changed`, for a pass that draws to `targets`.
    #[inline]
    pub fn apply(
        &mut self,
        encoder: &mut CommandEncoder,
        plan: &GraphicsPlan,
        depth_shift: f32,
        targets: &Targets,
        changed: Changed,
    ) {
        let fails_bounds = self.are_bounds_crossed
            && plan.depth_stencil.depth_bounds_test_enable == vk::TRUE
            && targets.has_depth();
        let wanted = (plan.viewport_count, depth_shift, plan.rasterizes && !fails_bounds);
        if std::mem::replace(&mut self.applied, wanted) != wanted
            || changed.intersects(Changed::VIEWPORTS | Changed::TARGETS)
        {
            self.apply_viewports(encoder, targets.area);
        }
        if changed.contains(Changed::CONSTANTS) {
            encoder.set_dynamic_constants(self.constants);
        }
    }

    /// A viewport that is missing or empty, which Vulkan forbids, becomes an empty scissor.
    fn apply_viewports(&self, encoder: &mut CommandEncoder, area: vk::Extent2D) {
        let (count, depth_shift, can_write) = self.applied;
        let pair = |index: usize| {
            let viewport = self.viewports.as_ref().filter(|_| can_write)?.get(index)?;
            let scissor = clip(&viewport.cut(self.scissors.as_ref()?.get(index)?), area);
            Some((douze_map::viewport(viewport, depth_shift)?, scissor))
        };
        let nothing = (vk::Viewport::default().width(1.0).height(1.0), vk::Rect2D::default());
        let pairs = (0..count as usize).map(|index| pair(index).unwrap_or(nothing));
        encoder.set_viewports(pairs);
    }
}

/// Vulkan leaves it to the caller to draw nothing outside the pass.
fn clip(rect: &Rect, area: vk::Extent2D) -> vk::Rect2D {
    let span = |start: i32, end: i32, size: u32| {
        let start = start.clamp(0, size as i32);
        (start, (end.clamp(start, size as i32) - start) as u32)
    };
    let (x, width) = span(rect.left, rect.right, area.width);
    let (y, height) = span(rect.top, rect.bottom, area.height);
    vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } }
}
