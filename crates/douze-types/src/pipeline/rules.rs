//! The rules of a graphics pipeline's fixed-function state.

use crate::ensure::ensure;
use crate::{
    Blend, BlendMode, ColorWriteMask, ComparisonFunc, ComponentType, Format, FormatSupport,
    FormatSupport1, GraphicsState, InputElementDesc, InputRate, MAX_RENDER_TARGETS,
    MAX_STREAM_OUTPUT_BUFFERS, MAX_VERTEX_BUFFERS, PrimitiveTopologyType, RootSignatureFlags,
    Semantic, StreamOutputDesc,
};

/// The most bytes between two vertices of a vertex or stream-output buffer.
#[doc(alias = "D3D12_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES")]
pub const MAX_VERTEX_STRIDE: u32 = 2048;
const MAX_INPUT_ELEMENTS: usize = 32;
/// The most entries in a stream output description: four streams of 128 components.
pub const MAX_STREAM_OUTPUT_ENTRIES: usize = 512;

rule_errors! {
    /// Why no device could have a graphics pipeline with this state.
    pub enum GraphicsStateError {
        RootFlagMissing { flag: RootSignatureFlags } => "PSO-1",
            "this pipeline needs a root signature with {flag}; add the flag";
        NoTopology => "PSO-2", "`topology_type` is UNDEFINED; use POINT, LINE, TRIANGLE or PATCH";
        MeshStreamOutput => "PSO-2", "a mesh pipeline has no stream output; remove its entries";
        TooManyTargets { count: usize } => "PSO-3",
            "a pipeline has at most 8 render targets, not {count}";
        TargetFormat { slot: usize, format: Format } => "PSO-3",
            "render target {slot} cannot be {format}; use the format of its view";
        DepthFormat { format: Format } => "PSO-4",
            "`dsv_format` cannot be {format}; use UNKNOWN or one of the four D formats";
        SampleCount { count: u32 } => "PSO-5",
            "the sample count is {count}; use a power of two from 1 to 32";
        ForcedSampleCount { count: u32 } => "PSO-5",
            "a forced sample count of {count} needs a power of two up to 16, single-sampled \
             targets and no depth-stencil format; set it to 0";
        DepthBias => "PSO-6", "a depth bias field is infinite or not a number; use 0 for no bias";
        NoComparison => "PSO-7",
            "an enabled depth or stencil test has the comparison NONE; use ALWAYS";
        WriteMask { slot: usize, mask: ColorWriteMask } => "PSO-8",
            "the write mask {mask} of render target {slot} has undefined bits; use ALL";
        ColorFactorForAlpha { slot: usize, factor: Blend } => "PSO-8",
            "the alpha equation of render target {slot} cannot use {factor}; use its ALPHA form";
        BlendedInteger { slot: usize, format: Format } => "PSO-8",
            "render target {slot} is {format}, and integers cannot be blended; use `Replace`";
        LogicOpFormat { slot: usize, format: Format } => "PSO-9",
            "a logic operation needs UINT targets, but render target {slot} is {format}";
        IndependentLogicOp => "PSO-9",
            "a logic operation applies to every target; turn `independent_blend` off";
        DualSourceTargets { slot: usize } => "PSO-10",
            "dual-source blending writes render target 0 alone; remove target {slot}";
        TooManyElements { count: usize } => "PSO-11",
            "an input layout has at most 32 elements, not {count}";
        ElementFormat { semantic: Semantic, format: Format } => "PSO-11",
            "the input element {semantic} is {format}, which vertex buffers cannot hold";
        ElementSlot { semantic: Semantic, slot: u32 } => "PSO-11",
            "the input element {semantic} is in slot {slot}; use 0 to 31";
        ElementOffset { semantic: Semantic, offset: u32, alignment: u32 } => "PSO-11",
            "the input element {semantic} is at byte {offset}; use a multiple of {alignment} that \
             keeps it within 2048 bytes";
        DuplicateSemantic { semantic: Semantic } => "PSO-12",
            "two input elements are called {semantic}; change a name or an index";
        MixedRates { slot: u32, first: InputRate, second: InputRate } => "PSO-12",
            "input slot {slot} is both {first:?} and {second:?}; use one slot for each rate";
        TooManyStreamEntries { count: usize } => "PSO-13",
            "stream output has at most 512 entries, not {count}";
        StreamEntry { index: usize } => "PSO-13",
            "stream-output entry {index} needs a stream and a slot below 4, and 1 to 4 components \
             that end by the fourth";
        StreamStride { slot: u8, stride: u32, size: u32 } => "PSO-13",
            "stream-output buffer {slot} has a stride of {stride}; use a multiple of 4 from \
             {size} to 2048";
    }
}

/// A [`GraphicsState`] that obeys D3D12's rules. Every input element has an explicit offset, and
/// each target its own blend entry.
#[derive(Debug, Clone, PartialEq)]
pub struct CheckedGraphicsState(GraphicsState);

impl std::ops::Deref for CheckedGraphicsState {
    type Target = GraphicsState;

    fn deref(&self) -> &GraphicsState {
        &self.0
    }
}

type Outcome<T = ()> = Result<T, GraphicsStateError>;
use GraphicsStateError as E;

impl GraphicsState {
    /// Applies D3D12's rules, for a pipeline whose root signature has `root_flags`.
    pub fn check(&self, root_flags: RootSignatureFlags) -> Outcome<CheckedGraphicsState> {
        for (unused, flag) in [
            (self.input_layout.is_empty(), RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT),
            (self.stream_output.entries.is_empty(), RootSignatureFlags::ALLOW_STREAM_OUTPUT),
        ] {
            ensure!(unused || root_flags.contains(flag), E::RootFlagMissing { flag });
        }
        ensure!(self.topology_type != PrimitiveTopologyType::Undefined, E::NoTopology);
        self.check_targets()?;
        self.check_blend()?;
        self.check_depth_and_samples()?;
        check_stream_output(&self.stream_output)?;

        let mut checked =
            Self { input_layout: place_elements(&self.input_layout)?, ..self.clone() };
        checked.blend.render_targets = self.blend.effective();
        Ok(CheckedGraphicsState(checked))
    }

    /// The same for a mesh pipeline, which has no input assembler and ignores its state.
    pub fn check_for_mesh(&self) -> Outcome<CheckedGraphicsState> {
        ensure!(self.stream_output.entries.is_empty(), E::MeshStreamOutput);
        let Self { input_layout, strip_cut, topology_type, .. } = Self::default();
        Self { input_layout, strip_cut, topology_type, ..self.clone() }
            .check(RootSignatureFlags::NONE)
    }

    /// This state without the targets that nothing reaches and whose blending would be refused,
    /// which D3D12 does not hold against it. `is_written` says which slots the pixel shader writes.
    #[must_use]
    pub fn without_idle_targets(&self, is_written: impl Fn(u32) -> bool) -> Self {
        let (mut state, entries) = (self.clone(), self.blend.effective());
        for (slot, (format, entry)) in (0..).zip(state.rtv_formats.iter_mut().zip(entries)) {
            let blends_integers = format.component_type().is_integer()
                && matches!(entry.mode, BlendMode::Blend { .. });
            let is_beside_two_sources = slot > 0 && entries[0].mode.is_dual_source();
            if (blends_integers && !is_written(slot))
                || (is_beside_two_sources && entry.write_mask.is_empty())
            {
                *format = Format::Unknown;
            }
        }
        state
    }

    /// The slot and format of each render target that is used.
    pub fn targets(&self) -> impl Iterator<Item = (usize, Format)> {
        let slots = self.rtv_formats.iter().copied().enumerate();
        slots.filter(|&(_, format)| format != Format::Unknown)
    }

    fn check_targets(&self) -> Outcome {
        let count = self.rtv_formats.len();
        ensure!(count <= MAX_RENDER_TARGETS, E::TooManyTargets { count });
        for (slot, format) in self.targets() {
            let is_target = supports(format, FormatSupport1::RENDER_TARGET);
            ensure!(is_target && !format.is_typeless(), E::TargetFormat { slot, format });
        }
        let format = self.dsv_format;
        ensure!(format == Format::Unknown || format.is_depth(), E::DepthFormat { format });
        Ok(())
    }

    fn check_blend(&self) -> Outcome {
        let entries = self.blend.effective();
        for (slot, format) in self.targets() {
            let (mode, mask) = (entries[slot].mode, entries[slot].write_mask);
            ensure!(ColorWriteMask::ALL.contains(mask), E::WriteMask { slot, mask });
            let dual_source = entries[0].mode.is_dual_source() || mode.is_dual_source();
            ensure!(slot == 0 || !dual_source, E::DualSourceTargets { slot });
            match mode {
                BlendMode::Replace => {}
                BlendMode::Blend { alpha, .. } => {
                    let is_integer = format.component_type().is_integer();
                    ensure!(!is_integer, E::BlendedInteger { slot, format });
                    for factor in [alpha.src, alpha.dest] {
                        ensure!(!factor.is_color(), E::ColorFactorForAlpha { slot, factor });
                    }
                }
                BlendMode::Logic(_) => {
                    ensure!(!self.blend.independent_blend, E::IndependentLogicOp);
                    let is_uint = format.component_type() == ComponentType::Uint;
                    ensure!(is_uint, E::LogicOpFormat { slot, format });
                }
            }
        }
        Ok(())
    }

    fn check_depth_and_samples(&self) -> Outcome {
        let (raster, tests) = (&self.rasterizer, &self.depth_stencil);
        let count = self.sample_count;
        ensure!(count.is_power_of_two() && count <= 32, E::SampleCount { count });
        let forced = raster.forced_sample_count;
        let can_force = count == 1 && self.dsv_format == Format::Unknown;
        ensure!(
            forced == 0 || (can_force && forced.is_power_of_two() && forced <= 16),
            E::ForcedSampleCount { count: forced }
        );
        ensure!(raster.bias().is_finite(), E::DepthBias);
        let comparisons = [
            (tests.depth_enable, tests.depth_func),
            (tests.stencil_enable, tests.front_face.func),
            (tests.stencil_enable, tests.back_face.func),
        ];
        ensure!(!comparisons.contains(&(true, ComparisonFunc::None)), E::NoComparison);
        Ok(())
    }
}

fn supports(format: Format, usage: FormatSupport1) -> bool {
    FormatSupport::reference(format).support1.contains(usage)
}

fn place_elements(elements: &[InputElementDesc]) -> Outcome<Vec<InputElementDesc>> {
    let count = elements.len();
    ensure!(count <= MAX_INPUT_ELEMENTS, E::TooManyElements { count });
    let mut ends = [0_u32; MAX_VERTEX_BUFFERS];
    let mut placed = Vec::<InputElementDesc>::with_capacity(count);
    for element in elements {
        let (semantic, format, slot) = (element.semantic(), element.format, element.input_slot);
        let is_fetchable = supports(format, FormatSupport1::IA_VERTEX_BUFFER);
        ensure!(is_fetchable, E::ElementFormat { semantic, format });
        let Some(end) = ends.get_mut(slot as usize) else {
            return Err(E::ElementSlot { semantic, slot });
        };
        let (size, alignment) = (format.block_bytes(), element.alignment());
        let offset = match element.offset {
            InputElementDesc::APPEND => end.next_multiple_of(alignment),
            explicit => explicit,
        };
        ensure!(
            offset % alignment == 0 && offset <= MAX_VERTEX_STRIDE - size,
            E::ElementOffset { semantic, offset, alignment }
        );
        *end = offset + size;
        for earlier in &placed {
            ensure!(earlier.semantic() != semantic, E::DuplicateSemantic { semantic });
            let (first, second) = (earlier.rate, element.rate);
            let agree = earlier.input_slot != slot || first == second;
            ensure!(agree, E::MixedRates { slot, first, second });
        }
        placed.push(element.clone().with_offset(offset));
    }
    Ok(placed)
}

fn check_stream_output(desc: &StreamOutputDesc) -> Outcome {
    let count = desc.entries.len();
    ensure!(count <= MAX_STREAM_OUTPUT_ENTRIES, E::TooManyStreamEntries { count });
    for (index, entry) in desc.entries.iter().enumerate() {
        let end = u32::from(entry.start_component) + u32::from(entry.component_count);
        let is_gap = entry.semantic_name.is_none();
        let slot = entry.output_slot;
        ensure!(
            entry.stream < 4
                && usize::from(slot) < MAX_STREAM_OUTPUT_BUFFERS
                && (is_gap || (entry.component_count > 0 && end <= 4)),
            E::StreamEntry { index }
        );
        let (stride, size) = (desc.stride(slot), desc.packed_size(slot));
        ensure!(
            stride % 4 == 0 && (size..=MAX_VERTEX_STRIDE).contains(&stride),
            E::StreamStride { slot, stride, size }
        );
    }
    Ok(())
}
