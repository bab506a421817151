//! Render targets, and the passes that draw to them.
//!
//! D3D12 sets targets as state, and Vulkan draws inside a render pass that names them. Setting
//! targets therefore records nothing. The next draw hands them to the encoder, which begins a pass.
//!
//! Vulkan also compiles a pipeline for exact target formats, where D3D12's drivers accept others. A
//! draw whose targets differ from its pipeline's uses a variant that is compiled for them.

use std::ops::Range;

use arrayvec::ArrayVec;
use ash::vk;
use douze_map::{PassFormats, vulkan_format};
use douze_shader::Scalar;
use douze_types::{
    ComparisonFunc, DsvFlags, Format, FormatSupport1, MAX_RENDER_TARGETS, ResourceStates,
    SubresourceRange,
};
use douze_vk::{Attachment, ImageWrite, Pass};

use super::{Changed, DrawState, ShadingRates};
use crate::DrawError;
use crate::command::Recorder;
use crate::debug::CommandLog;
use crate::debug::Part;
use crate::pipeline::BindPoint;
use crate::pipeline::Graphics;
use crate::resource::Target;
use crate::{
    CommandList, CpuDescriptorHandle, DepthStencilView, RenderTargetView, Resource, Result,
};

type Colors = ArrayVec<Option<RenderTargetView>, MAX_RENDER_TARGETS>;

/// The flag that protects each plane of a depth-stencil view.
const PLANE_FLAGS: [DsvFlags; 2] = [DsvFlags::READ_ONLY_DEPTH, DsvFlags::READ_ONLY_STENCIL];

#[derive(Default)]
pub(super) struct Targets {
    is_set: bool,
    /// The last is never null.
    colors: Colors,
    depth: Option<DepthStencilView>,
    formats: PassFormats,
    /// 0 with no targets.
    samples: u32,
    /// The render area of the last pass.
    pub area: vk::Extent2D,
    /// Its layers.
    pub slices: u32,
}

impl CommandList {
    /// Sets what draws write to: render targets in RENDER_TARGET, and a depth-stencil target whose
    /// planes are in DEPTH_WRITE, or in DEPTH_READ where no draw writes them.
    ///
    /// The descriptors are read now. What is drawn to a null one, or to a slot past the last, is
    /// discarded. Targets of different sizes are drawn to where all of them overlap.
    #[doc(alias = "OMSetRenderTargets")]
    #[track_caller]
    pub fn om_set_render_targets(
        &mut self,
        render_targets: &[CpuDescriptorHandle<'_>],
        depth_stencil: Option<CpuDescriptorHandle<'_>>,
    ) {
        self.record_with(|recorder, state| {
            check_target_count(recorder, render_targets.len())?;
            let mut colors = Colors::new();
            for handle in render_targets {
                colors.push(handle.render_target_view()?);
            }
            let depth = depth_stencil.map_or(Ok(None), CpuDescriptorHandle::depth_stencil_view)?;
            if recorder.log.is_on() {
                render_targets
                    .iter()
                    .chain(&depth_stencil)
                    .for_each(|it| it.check_target(recorder.log.site));
            }
            state.set_targets(recorder, colors, depth)
        });
    }

    /// Like [`om_set_render_targets`](Self::om_set_render_targets), with view objects, which need no
    /// descriptor heap.
    #[track_caller]
    pub fn om_set_render_target_views(
        &mut self,
        render_targets: &[&RenderTargetView],
        depth_stencil: Option<&DepthStencilView>,
    ) {
        self.record_with(|recorder, state| {
            check_target_count(recorder, render_targets.len())?;
            let colors = render_targets.iter().map(|&view| Some(view.clone()));
            state.set_targets(recorder, colors.collect(), depth_stencil.cloned())
        });
    }
}

fn check_target_count(recorder: &Recorder, count: usize) -> Result<()> {
    recorder.require_list_for(BindPoint::Graphics)?;
    if count > MAX_RENDER_TARGETS {
        return Err(DrawError::TooManyTargets { count }.into());
    }
    Ok(())
}

impl DrawState {
    #[inline]
    fn set_targets(
        &mut self,
        recorder: &mut Recorder,
        mut colors: Colors,
        depth: Option<DepthStencilView>,
    ) -> Result<()> {
        drop_trailing_nulls(&mut colors);
        let old = &self.targets;
        if !old.is_set || old.colors != colors || old.depth != depth {
            recorder.encoder.end_pass();
            self.targets = Targets::new(recorder, colors, depth)?;
            self.changed |= Changed::TARGETS;
        }
        Ok(())
    }
}

impl Targets {
    fn new(
        recorder: &mut Recorder,
        colors: Colors,
        depth: Option<DepthStencilView>,
    ) -> Result<Self> {
        let mut targets = Self { is_set: true, colors, depth, ..Self::default() };
        for Target { resource, .. } in targets.views() {
            recorder.shared.check_owns(resource.0.device_id, "target")?;
        }
        let samples = targets.views().next().map_or(0, samples_of);
        while let Some((slot, error)) = targets.find_incompatible(samples) {
            recorder.tolerate(error);
            match slot {
                Some(slot) => targets.colors[slot] = None,
                None => targets.depth = None,
            }
        }
        drop_trailing_nulls(&mut targets.colors);
        let held = |format| vulkan_format(format, recorder.shared.vk.capabilities());
        let raw = |format: Option<Format>| {
            format.and_then(held).map_or(vk::Format::UNDEFINED, |it| it.format)
        };
        let color =
            |view: &Option<RenderTargetView>| raw(view.as_ref().map(|view| view.checked().format));
        let depth = targets.depth.as_ref().map(DepthStencilView::checked);
        targets.formats = PassFormats {
            colors: targets.colors.iter().map(color).collect(),
            depth: raw(depth.map(|view| view.format)),
            read_only: depth.map_or(DsvFlags::NONE, |view| view.read_only),
            samples: vk::SampleCountFlags::from_raw(samples),
            masked: 0,
        };
        Ok(Self { samples, ..targets })
    }

    fn color_slots(&self) -> impl Iterator<Item = (usize, &RenderTargetView)> {
        self.colors.iter().enumerate().filter_map(|(slot, view)| Some((slot, view.as_ref()?)))
    }

    fn views(&self) -> impl Iterator<Item = &Target> {
        self.color_slots().map(|(_, view)| &view.0).chain(self.depth.iter().map(|view| &view.0))
    }

    /// A target that cannot share a pass with those before it: its slot, or `None` for depth.
    fn find_incompatible(&self, samples: u32) -> Option<(Option<usize>, DrawError)> {
        let mixed = |view: &Target| {
            let second = samples_of(view);
            (second != samples).then_some(DrawError::MixedSampleCounts { first: samples, second })
        };
        for (second, later) in self.color_slots() {
            let overlaps = |&(first, earlier): &(usize, &RenderTargetView)| {
                first < second && earlier.resource() == later.resource() && {
                    let [(level, a), (other, b)] = [earlier, later].map(place);
                    level == other && a.start.max(b.start) < a.end.min(b.end)
                }
            };
            let twice = self.color_slots().find(overlaps);
            let twice = twice.map(|(first, _)| DrawError::SameTargetTwice { first, second });
            if let Some(error) = mixed(&later.0).or(twice) {
                return Some((Some(second), error));
            }
        }
        Some((None, mixed(&self.depth.as_ref()?.0)?))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.samples == 0
    }

    pub fn has_depth(&self) -> bool {
        self.depth.is_some()
    }

    /// What a variant of `graphics` must be compiled for. Where the targets are not those that it
    /// was created for, it draws to them all the same, as far as Vulkan can.
    pub fn formats_for(&self, recorder: &mut Recorder, graphics: &Graphics) -> PassFormats {
        let (Graphics { plan, state, .. }, mut formats) = (graphics, self.formats.clone());
        if !self.is_set && (!plan.targets.is_empty() || state.dsv_format != Format::Unknown) {
            recorder.tolerate(DrawError::NotSet { what: "targets", call: "om_set_render_targets" });
        }
        let differ = |set, needed| needed != Format::Unknown && set != needed;
        for (slot, view) in self.color_slots() {
            let Some((&needed, (_, blending))) =
                state.rtv_formats.get(slot).zip(plan.targets.get(slot))
            else {
                continue;
            };
            let set = view.checked().format;
            if differ(set, needed) {
                let support = recorder.shared.profile.formats[set].support1;
                let [found, written] = [set, needed].map(|it| Scalar::from(it.component_type()));
                let can_blend = support.contains(FormatSupport1::BLENDABLE);
                let fits = found == written && (can_blend || blending.blend_enable == vk::FALSE);
                formats.masked |= u8::from(!fits) << slot;
                if !blending.color_write_mask.is_empty() {
                    recorder.tolerate(DrawError::TargetFormat { slot, set, needed });
                }
            }
        }
        let depth = self.depth.as_ref().map(|view| (view.checked().format, state.dsv_format));
        if let Some((set, needed)) = depth.filter(|&(set, needed)| differ(set, needed)) {
            recorder.tolerate(DrawError::DepthFormat { set, needed });
        }
        if self.is_empty() {
            formats.samples = plan.samples;
        } else if formats.samples != plan.samples {
            let (set, needed) = (self.samples, plan.samples.as_raw());
            recorder.tolerate(DrawError::SampleCount { set, needed });
        }
        formats
    }

    /// Whether a draw has a test that could fail, and nothing to test against. D3D12's default
    /// state has such a test, so a pipeline without a depth format is taken not to mean it.
    pub fn lacks_depth_for(&self, Graphics { state, .. }: &Graphics) -> bool {
        let tests = &state.depth_stencil;
        let can_fail = |func| func != ComparisonFunc::Always;
        let tests_stencil = tests.stencil_enable
            && (can_fail(tests.front_face.func) || can_fail(tests.back_face.func));
        self.depth.is_none()
            && state.dsv_format != Format::Unknown
            && (tests.depth_enable && can_fail(tests.depth_func) || tests_stencil)
    }

    /// Logs the targets and planes that a draw uses.
    pub fn log(&self, log: &mut CommandLog, Graphics { plan, .. }: &Graphics) {
        for (_, view) in self.color_slots() {
            let part = match view.0.drawn_texels() {
                Some(drawn) => Part::Bytes([drawn.texels.offset, drawn.texels.size]),
                None => Part::Subresources(view.checked().range),
            };
            log.add_use(view.resource(), part, ResourceStates::RENDER_TARGET);
        }
        let Some(view) = &self.depth else { return };
        let tests = &plan.depth_stencil;
        let is_tested =
            [tests.depth_test_enable | tests.depth_bounds_test_enable, tests.stencil_test_enable];
        let written = plan.written_planes - view.checked().read_only;
        let planes = 0..view.checked().format.plane_count() as usize;
        for plane in planes.filter(|&plane| is_tested[plane] != vk::FALSE) {
            let state = match written.contains(PLANE_FLAGS[plane]) {
                true => ResourceStates::DEPTH_WRITE,
                false => ResourceStates::DEPTH_READ,
            };
            let range = SubresourceRange {
                first_plane: plane as u32,
                plane_count: 1,
                ..view.checked().range
            };
            log.add_use(view.resource(), Part::Subresources(range), state);
        }
    }

    /// Retains the targets and hands them to the encoder. With none, the pass covers `reach`.
    pub fn apply(
        &mut self,
        recorder: &mut Recorder,
        reach: vk::Extent2D,
        rates: &ShadingRates,
    ) -> Result<()> {
        for target in self.views() {
            recorder.retain_resource(&target.resource)?;
            recorder.retain(&target.view);
        }
        let sizes = self.views().map(|view| view.checked);
        let sizes = sizes.map(|view| [view.extent.width, view.extent.height, view.layers().count]);
        let [width, height, layers] = sizes
            .reduce(|a, b| [0, 1, 2].map(|axis| a[axis].min(b[axis])))
            .unwrap_or([reach.width, reach.height, 1]);
        (self.area, self.slices) = (vk::Extent2D { width, height }, layers);

        let color = |view: &Option<RenderTargetView>| match view {
            Some(view) => attachment(
                view.0.attached(),
                view.raw_image_view(),
                ResourceStates::RENDER_TARGET,
                0,
            ),
            None => Attachment::default(),
        };
        let colors = self.colors.iter().map(color).collect();
        let [depth, stencil] = [0, 1].map(|plane| self.depth_attachment(plane).unwrap_or_default());
        let (mut writes, mut buffer_targets) = (ArrayVec::new(), Vec::new());
        for view in self.views() {
            buffer_targets.extend(view.drawn_texels().map(|drawn| drawn.for_encoder));
            let is_depth = view.checked.format.is_depth();
            let state =
                if is_depth { ResourceStates::DEPTH_WRITE } else { ResourceStates::RENDER_TARGET };
            let (image, scope) = (
                view.attached().texture()?.image.raw(),
                recorder.encoder.scopes().destination(state),
            );
            writes.push(ImageWrite { image, range: view.checked.range, scope });
        }
        let shading_rates = rates.attachment(recorder, self.area)?;
        recorder.encoder.set_pass(Pass {
            colors,
            depth,
            stencil,
            shading_rates,
            extent: self.area,
            layers,
            writes,
            buffer_targets,
        });
        Ok(())
    }

    fn depth_attachment(&self, plane: u32) -> Option<Attachment> {
        let view =
            self.depth.as_ref().filter(|view| plane < view.checked().format.plane_count())?;
        let state = match view.checked().read_only.contains(PLANE_FLAGS[plane as usize]) {
            true => ResourceStates::DEPTH_READ,
            false => ResourceStates::DEPTH_WRITE,
        };
        Some(attachment(view.resource(), view.raw_image_view(), state, plane))
    }
}

fn drop_trailing_nulls(colors: &mut Colors) {
    colors.truncate(colors.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
}

fn samples_of(view: &Target) -> u32 {
    view.resource.desc().sample_desc.count
}

/// The mip and plane of a view, and its slices there; for a view of a buffer, its bytes.
fn place(view: &RenderTargetView) -> ([u32; 2], Range<u64>) {
    let (range, layers) = (view.checked().range, view.checked().layers());
    let (first, count) = match view.0.drawn_texels() {
        Some(drawn) => (drawn.texels.offset, drawn.texels.size),
        None => (layers.first.into(), layers.count.into()),
    };
    ([range.first_mip, range.first_plane], first..first + count)
}

fn attachment(
    resource: &Resource,
    view: vk::ImageView,
    state: ResourceStates,
    plane: u32,
) -> Attachment {
    let layout = resource.0.layouts.layout(state, plane);
    Attachment { view, layout, is_read_only: state == ResourceStates::DEPTH_READ }
}
