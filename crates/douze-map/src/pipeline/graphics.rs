//! Whole pipelines.
//!
//! Planning takes checked state, the shaders and the root signature, and decides everything that
//! the driver will be told: the layout, how each shader is rewritten for it, and the fixed-function
//! state. Whatever the device cannot do is refused here with a rule, since a driver that is given
//! such a pipeline may crash instead of failing.

use ash::vk::{self, FormatFeatureFlags2 as Can};
use douze_shader::{BuiltIn, Module, Rebinding};
use douze_types::{
    BlendMode, CheckedGraphicsState, CheckedRootSignature, DsvFlags, FillMode, Format,
    MAX_VIEWPORTS, PrimitiveTopology, PrimitiveTopologyType, ShaderStage, StripCutValue,
};

use super::error::{PipelineError, Result, need, within};
use super::fixed_function::{blend_attachment, compare_op, logic_op, stencil_face};
use super::shader_support::has_formatless_loads;
use super::{
    GroupLimits, LayoutPlan, RasterizerPlan, VertexSlot, has_descriptor_arrays, link, mesh,
    plan_layout, shading_rate, stage_flag,
};
use crate::{Capabilities, Features, VulkanFormat, vulkan_format};

/// The layout of a pipeline, and how its shaders are rewritten for it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ProgramPlan {
    /// The layout.
    pub layout: LayoutPlan,
    /// How each shader is rewritten, in the order of the stages.
    pub rebindings: Vec<Rebinding>,
}

/// The shaders of a graphics pipeline, which has either a vertex shader or a mesh shader.
#[derive(Debug, Clone, Copy, Default)]
#[allow(missing_docs, reason = "each field is the shader of that stage")]
pub struct GraphicsShaders<'a> {
    pub vertex: Option<&'a Module>,
    pub hull: Option<&'a Module>,
    pub domain: Option<&'a Module>,
    pub geometry: Option<&'a Module>,
    pub amplification: Option<&'a Module>,
    pub mesh: Option<&'a Module>,
    pub pixel: Option<&'a Module>,
}

/// The fixed-function parameters of a graphics pipeline. None has a `p_next` chain.
#[derive(Debug, Clone)]
pub struct GraphicsPlan {
    /// For a mesh pipeline, the limits of the stage that a dispatch starts.
    pub mesh_groups: Option<GroupLimits>,
    /// The vertex buffers that are read, in slot order.
    pub vertex_slots: Vec<VertexSlot>,
    /// The vertex attributes.
    pub attributes: Vec<vk::VertexInputAttributeDescription>,
    /// On a device without draw parameters, a binding of stride 0 that is not among the slots. Each
    /// draw must point it at its start vertex and start instance.
    pub starts_slot: Option<u32>,
    /// The kind of primitive that is drawn.
    pub topology_type: PrimitiveTopologyType,
    /// The index that cuts a strip.
    pub strip_cut: StripCutValue,
    /// Whether topology and vertex strides are dynamic state.
    pub has_dynamic_input: bool,
    /// Whether write masks that leave out some channels are dynamic state.
    pub has_dynamic_masks: bool,
    /// The primitives that the geometry shader takes from the input assembler, as a list.
    pub geometry_input: Option<PrimitiveTopology>,
    /// The planes that a draw can write, as the flags that would protect them.
    pub written_planes: DsvFlags,
    /// 1, unless a shader chooses the viewport.
    pub viewport_count: u32,
    /// Whether it has pixels at all. If not, it draws with an empty scissor: discarding in the
    /// rasteriser would change which state is dynamic, and which passes the pipeline fits.
    pub rasterizes: bool,
    /// The rasteriser.
    pub rasterizer: RasterizerPlan,
    /// Whether every pixel is shaded at any rate, as D3D12 does if the shader gives depth or stencil.
    pub ignores_shading_rate: bool,
    /// The sample count.
    pub samples: vk::SampleCountFlags,
    /// The samples that may be written.
    pub sample_mask: u32,
    /// Whether alpha becomes coverage.
    pub alpha_to_coverage: bool,
    /// The depth and stencil tests.
    pub depth_stencil: vk::PipelineDepthStencilStateCreateInfo<'static>,
    /// The depth-stencil format, or `UNDEFINED`.
    pub depth_format: vk::Format,
    /// The format, or `UNDEFINED`, and the blending of each render target.
    pub targets: Vec<(vk::Format, vk::PipelineColorBlendAttachmentState)>,
    /// The logic operation, if there is one.
    pub logic_op: Option<vk::LogicOp>,
}

/// Plans a compute pipeline.
pub fn plan_compute(
    root: &CheckedRootSignature,
    shader: &Module,
    device: &Capabilities,
) -> Result<ProgramPlan> {
    expect_stage(shader, ShaderStage::Compute)?;
    let limits = GroupLimits {
        threads: device.limits.max_compute_work_group_size,
        total_threads: device.limits.max_compute_work_group_invocations,
        ..Default::default()
    };
    let threads = limits.check_threads(shader)?;
    shader.wave_size().map(|lanes| check_wave_size(lanes, threads, device)).transpose()?;
    plan_program(root, &[shader], device, |_, _| Ok(()))
}

fn check_wave_size(lanes: u32, threads: u64, device: &Capabilities) -> Result {
    let has_control = device.features.contains(Features::WAVE_SIZE_CONTROL);
    need(true, has_control, "`[WaveSize]`", "`subgroupSizeControl`")?;
    let [fewest, most] = device.later_limits.wave_sizes;
    if !lanes.is_power_of_two() || !(fewest..=most).contains(&lanes) {
        return Err(PipelineError::WaveSize { lanes, fewest, most });
    }
    within(
        "waves in a group",
        threads.div_ceil(lanes.into()),
        device.later_limits.max_waves_in_group,
    )
}

/// Plans a graphics pipeline.
pub fn plan_graphics(
    root: &CheckedRootSignature,
    shaders: GraphicsShaders<'_>,
    state: &CheckedGraphicsState,
    device: &Capabilities,
) -> Result<(ProgramPlan, GraphicsPlan)> {
    let modules = shaders.in_order(state.topology_type)?;
    let mesh_groups =
        shaders.mesh.map(|it| mesh::check_stages(shaders.amplification, it, device)).transpose()?;
    let mesh_inputs = match shaders.mesh.zip(shaders.pixel) {
        Some((mesh, pixel)) => mesh::link(mesh, pixel)?,
        None => Vec::new(),
    };
    if shaders.mesh.is_none() {
        modules.windows(2).try_for_each(|pair| link::check_stages(pair[0], pair[1], device))?;
    }
    shading_rate::check_rate_with_viewports(&modules, device)?;
    check_features(state, device)?;
    check_tessellator(shaders, device)?;
    let geometry_input =
        shaders.geometry.filter(|_| shaders.domain.is_none()).and_then(Module::input_primitive);
    let topology_type = state.topology_type;
    if let Some(taken) = geometry_input.filter(|taken| taken.topology_type() != topology_type) {
        return Err(PipelineError::GeometryInput { taken, topology_type });
    }
    let last_geometry = shaders.geometry.or(shaders.domain).or(shaders.vertex).or(shaders.mesh);
    let last_geometry = last_geometry.ok_or(PipelineError::GeometrySource)?;
    let viewport_count = match last_geometry.writes(BuiltIn::ViewportIndex) {
        true => device.limits.max_viewports.min(MAX_VIEWPORTS as u32),
        false => 1,
    };
    let input = shaders.vertex.map(|it| link::vertex_input(it, &state.input_layout, device));
    let input = input.transpose()?.unwrap_or_default();
    let written = link::written_targets(shaders.pixel, state)?;
    let program = plan_program(root, &modules, device, |module, rebinding| {
        const POINTS: Option<PrimitiveTopologyType> = Some(PrimitiveTopologyType::Point);
        let stage = module.stage();
        rebinding.zero_based_ids = stage == ShaderStage::Vertex;
        rebinding.dual_source =
            stage == ShaderStage::Pixel && state.blend.render_targets[0].mode.is_dual_source();
        let has_size = device.core.shader_tessellation_and_geometry_point_size != vk::FALSE;
        rebinding.point_size = match stage {
            ShaderStage::Vertex => state.topology_type == PrimitiveTopologyType::Point,
            ShaderStage::Domain => has_size && shaders.tessellated_primitive() == POINTS,
            ShaderStage::Geometry => has_size && module.output_primitive() == POINTS,
            _ => false,
        };
        rebinding.sample_count = state.sample_count.max(state.rasterizer.forced_sample_count);
        match stage {
            ShaderStage::Vertex => {
                rebinding.retyped.clone_from(&input.retyped);
                rebinding.starts_location = input.starts.map(|(_, location)| location);
            }
            // Slang gives every domain shader a partitioning, which Vulkan would let win.
            ShaderStage::Domain => {
                rebinding.drops_spacing = shaders.hull.is_some_and(Module::has_spacing);
            }
            ShaderStage::Mesh => {
                rebinding.constant_cull_flags = device.workarounds.loses_computed_cull_flags
            }
            ShaderStage::Pixel => {
                rebinding.retyped.clone_from(&written.retyped);
                rebinding.snorm_targets = written.snorm;
                rebinding.mesh_inputs.clone_from(&mesh_inputs);
                rebinding.demotes = device.features.contains(Features::DEMOTE_TO_HELPER);
            }
            _ => {}
        }
        if stage == last_geometry.stage() {
            // A pixel shader that reads an index gets it as it was written, so that one stays.
            let is_unread = |index| !shaders.pixel.is_some_and(|pixel| pixel.reads(index));
            rebinding.viewport_count = is_unread(BuiltIn::ViewportIndex).then_some(viewport_count);
            rebinding.bounds_slice = is_unread(BuiltIn::Layer) && has_descriptor_arrays(device);
            rebinding.captures = link::captures(module, &state.stream_output, device)?;
        }
        Ok(())
    })?;

    // A shader's own coverage takes the place of alpha's.
    let has_alpha_coverage = |pixel: &Module| {
        pixel.outputs().iter().any(|output| output.covers(0) && output.components == 4)
            && !pixel.writes(BuiltIn::SampleMask)
    };
    let depth_format = match state.dsv_format {
        Format::Unknown => vk::Format::UNDEFINED,
        format => attachment(format, Can::DEPTH_STENCIL_ATTACHMENT, state, device)?.format,
    };
    // The mask is of the targets' samples, so it has no bearing on a forced count.
    let ignores_mask = state.rasterizer.forced_sample_count > 0 && state.targets().next().is_none();
    let sample_mask = if ignores_mask { u32::MAX } else { state.sample_mask };
    let samples = state.sample_count.max(state.rasterizer.forced_sample_count);
    // Some drivers apply no mask to a single sample.
    let has_samples = sample_mask.trailing_zeros() < samples;
    let streams = &state.stream_output;
    let mut written_planes = DsvFlags::NONE;
    written_planes.set(DsvFlags::READ_ONLY_DEPTH, state.depth_stencil.writes_depth());
    written_planes.set(DsvFlags::READ_ONLY_STENCIL, state.depth_stencil.writes_stencil());
    let plan = GraphicsPlan {
        mesh_groups,
        vertex_slots: input.slots,
        attributes: input.attributes,
        starts_slot: input.starts.map(|(slot, _)| slot),
        topology_type,
        strip_cut: state.strip_cut,
        has_dynamic_masks: device.workarounds.compiles_write_masks
            && device.features.contains(Features::DYNAMIC_WRITE_MASK),
        has_dynamic_input: mesh_groups.is_none()
            && device.features.contains(Features::EXTENDED_DYNAMIC_STATE),
        geometry_input,
        written_planes,
        viewport_count,
        rasterizes: has_samples
            && (streams.entries.is_empty() || streams.rasterized_stream.is_some()),
        rasterizer: RasterizerPlan::new(shaders, state, device),
        ignores_shading_rate: shaders.pixel.is_some_and(|pixel| {
            pixel.writes(BuiltIn::FragDepth) || pixel.writes(BuiltIn::FragStencilRefEXT)
        }),
        samples: vk::SampleCountFlags::from_raw(samples),
        sample_mask,
        alpha_to_coverage: state.blend.alpha_to_coverage
            && shaders.pixel.is_some_and(has_alpha_coverage),
        depth_stencil: depth_stencil(state),
        depth_format,
        targets: targets(written.slots, state, device)?,
        logic_op: match state.blend.render_targets[0].mode {
            BlendMode::Logic(op) => Some(logic_op(op)),
            _ => None,
        },
    };
    Ok((program, plan))
}

fn expect_stage(shader: &Module, expected: ShaderStage) -> Result {
    match shader.stage() {
        found if found == expected => Ok(()),
        found => Err(PipelineError::WrongStage { expected, found }),
    }
}

impl<'a> GraphicsShaders<'a> {
    fn in_order(self, topology_type: PrimitiveTopologyType) -> Result<Vec<&'a Module>> {
        let is_patch = topology_type == PrimitiveTopologyType::Patch;
        if [self.hull.is_some(), self.domain.is_some()] != [is_patch; 2] {
            return Err(PipelineError::Tessellation { topology_type });
        }
        use ShaderStage::*;
        let Self { vertex, hull, domain, geometry, amplification, mesh, pixel } = self;
        if vertex.or(hull).or(geometry).is_some() && amplification.or(mesh).is_some() {
            return Err(PipelineError::GeometrySource);
        }
        let shaders = [vertex, hull, domain, geometry, amplification, mesh, pixel];
        let stages =
            shaders.into_iter().zip([Vertex, Hull, Domain, Geometry, Amplification, Mesh, Pixel]);
        let present = stages.filter_map(|(shader, stage)| Some((shader?, stage)));
        present.map(|(shader, stage)| expect_stage(shader, stage).map(|()| shader)).collect()
    }
}

fn plan_program(
    root: &CheckedRootSignature,
    modules: &[&Module],
    device: &Capabilities,
    adjust: impl Fn(&Module, &mut Rebinding) -> Result,
) -> Result<ProgramPlan> {
    let (layout, rebindings) = plan_layout(root, modules, device)?;
    let rebindings = modules.iter().zip(rebindings).map(|(module, mut rebinding)| {
        rebinding.formatless_uavs =
            device.core.shader_storage_image_write_without_format != vk::FALSE;
        rebinding.formatless_loads = has_formatless_loads(device);
        adjust(module, &mut rebinding).map(|()| rebinding)
    });
    Ok(ProgramPlan { rebindings: rebindings.collect::<Result<_>>()?, layout })
}

impl ProgramPlan {
    /// The SPIR-V of each stage, from the `shaders` that were planned, in the order of the stages.
    /// `unused_targets` is that of a [`Variant`](super::Variant), or 0.
    pub fn code<'a>(
        &self,
        shaders: impl IntoIterator<Item = &'a Module>,
        unused_targets: u8,
    ) -> Vec<(vk::ShaderStageFlags, Vec<u32>)> {
        let code = |(shader, planned): (&Module, &Rebinding)| {
            let unused_targets = match (shader.stage(), planned.dual_source) {
                (ShaderStage::Pixel, false) => unused_targets,
                // The second output goes where the first does.
                (ShaderStage::Pixel, true) => unused_targets & !2 | (unused_targets & 1) << 1,
                _ => 0,
            };
            let rebinding = Rebinding { unused_targets, ..planned.clone() };
            (stage_flag(shader.stage()), shader.rebind(&rebinding))
        };
        shaders.into_iter().zip(&self.rebindings).map(code).collect()
    }
}

fn check_features(state: &CheckedGraphicsState, device: &Capabilities) -> Result {
    let (raster, core, first) = (&state.rasterizer, &device.core, state.blend.render_targets[0]);
    let has_targets = state.targets().next().is_some();
    let samples =
        vk::SampleCountFlags::from_raw(state.sample_count.max(raster.forced_sample_count));
    let has_samples = device.limits.framebuffer_no_attachments_sample_counts.contains(samples);
    #[rustfmt::skip]
    let rows = [
        (raster.fill_mode == FillMode::Wireframe, core.fill_mode_non_solid,
            "WIREFRAME", "`fillModeNonSolid`"),
        (!raster.depth_clip_enable, core.depth_clamp, "turning depth clipping off", "`depthClamp`"),
        (raster.depth_bias_clamp != 0.0, core.depth_bias_clamp,
            "a depth bias clamp", "`depthBiasClamp`"),
        (state.depth_stencil.depth_bounds_test, core.depth_bounds,
            "the depth bounds test", "`depthBounds`"),
        (first.mode.is_dual_source(), core.dual_src_blend, "dual-source blending", "`dualSrcBlend`"),
        (matches!(first.mode, BlendMode::Logic(_)), core.logic_op, "a logic operation", "`logicOp`"),
        (state.rtv_formats.len() > 1, core.independent_blend,
            "more than one render target", "`independentBlend`"),
        (raster.conservative_raster, device.features.contains(Features::CONSERVATIVE_RASTER).into(),
            "conservative rasterisation", "`VK_EXT_conservative_rasterization`"),
        (raster.forced_sample_count > 1 && has_targets, vk::FALSE,
            "a forced sample count with render targets", "mixed sample counts"),
        (!has_targets && state.dsv_format == Format::Unknown, has_samples.into(),
            "this sample count", "its bit in `framebufferNoAttachmentsSampleCounts`"),
    ];
    rows.into_iter().try_for_each(|(wanted, available, what, feature)| {
        need(wanted, available != vk::FALSE, what, feature)
    })
}

fn check_tessellator(shaders: GraphicsShaders<'_>, device: &Capabilities) -> Result {
    let (feature, what, name) = match shaders.tessellated_primitive() {
        Some(PrimitiveTopologyType::Point) => {
            (Features::TESSELLATED_POINTS, "tessellating into points", "`tessellationPointMode`")
        }
        Some(PrimitiveTopologyType::Line) => {
            (Features::TESSELLATED_LINES, "the isoline domain", "`tessellationIsolines`")
        }
        _ => return Ok(()),
    };
    need(true, device.features.contains(feature), what, name)
}

fn attachment(
    format: Format,
    needed: Can,
    state: &CheckedGraphicsState,
    device: &Capabilities,
) -> Result<VulkanFormat> {
    let refusal = |usage| PipelineError::UnsupportedFormat { format, usage };
    let blends = needed.contains(Can::COLOR_ATTACHMENT_BLEND);
    let held =
        vulkan_format(format, device).filter(|it| it.image_features(device).contains(needed));
    let held = held.ok_or(refusal(if blends { "a blended target" } else { "a target" }))?;
    let samples = vk::SampleCountFlags::from_raw(state.sample_count);
    match state.sample_count == 1 || device.formats.get(held.format).samples.contains(samples) {
        true => Ok(held),
        false => Err(refusal("a target with this sample count")),
    }
}

/// `written` has one bit for each target that the pixel shader writes.
fn targets(
    written: u8,
    state: &CheckedGraphicsState,
    device: &Capabilities,
) -> Result<Vec<(vk::Format, vk::PipelineColorBlendAttachmentState)>> {
    within("render targets", state.rtv_formats.len() as u64, device.limits.max_color_attachments)?;
    let mut targets = Vec::new();
    for (slot, format) in state.targets() {
        let blend = &state.blend.render_targets[slot];
        let needed = match blend.mode {
            BlendMode::Blend { .. } => Can::COLOR_ATTACHMENT | Can::COLOR_ATTACHMENT_BLEND,
            _ => Can::COLOR_ATTACHMENT,
        };
        let held = attachment(format, needed, state, device)?;
        // D3D leaves a target that the shader does not write alone; Vulkan fills it with garbage.
        let blend =
            (written >> slot & 1 != 0).then(|| blend_attachment(blend, held.has_padding_alpha()));
        targets.resize(slot, Default::default());
        targets.push((held.format, blend.unwrap_or_default()));
    }
    Ok(targets)
}

/// A pipeline that names no depth format tests whichever view is set, as on every D3D12 driver.
fn depth_stencil(state: &CheckedGraphicsState) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let (tests, format) = (&state.depth_stencil, state.dsv_format);
    let may_have_stencil = format == Format::Unknown || format.has_stencil();
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(tests.depth_enable)
        .depth_write_enable(tests.writes_depth())
        .depth_compare_op(compare_op(tests.depth_func))
        .depth_bounds_test_enable(tests.depth_bounds_test)
        .stencil_test_enable(may_have_stencil && tests.stencil_enable)
        .front(stencil_face(&tests.front_face))
        .back(stencil_face(&tests.back_face))
}
