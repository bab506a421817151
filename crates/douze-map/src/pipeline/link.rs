//! Matches each stage's inputs with what comes before it, and its outputs with what comes after.
//!
//! D3D12 joins stages, vertex elements and stream output by semantic, and Vulkan joins them by
//! location. A mismatch that D3D12 reports at creation would be undefined behaviour in Vulkan, so
//! each link is checked here. Where D3D12 would pass the bits of one number type as another, the
//! plan asks for the shader's variable to be retyped.

use ash::vk;
use douze_shader::{Capture, Module, Scalar, Varying};
use douze_types::{
    ComponentType, Format, GraphicsState, InputElementDesc, InputRate, MAX_STREAM_OUTPUT_BUFFERS,
    MAX_VERTEX_BUFFERS, Semantic, StreamOutputDesc,
};

use super::error::{PipelineError, Result, need, within};
use crate::{Capabilities, Features, vulkan_format};

/// A vertex buffer that the vertex shader reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexSlot {
    /// The input slot, which is also the Vulkan binding.
    pub slot: u32,
    /// When it moves on.
    pub rate: InputRate,
    /// The bytes up to the end of the last element that is read.
    pub extent: u32,
    /// What the buffer's offset and stride must be multiples of.
    pub alignment: u32,
}

/// How a vertex shader's inputs are fetched.
#[derive(Default)]
pub(super) struct VertexInput {
    pub slots: Vec<VertexSlot>,
    pub attributes: Vec<vk::VertexInputAttributeDescription>,
    /// For [`Rebinding::retyped`](douze_shader::Rebinding::retyped).
    pub retyped: Vec<(usize, Scalar)>,
    /// The binding and the first location of the start vertex and instance, if they are fetched.
    pub starts: Option<(u32, u32)>,
}

/// The kind of number that formats give to each of a shader's inputs, or outputs, by its index.
#[derive(Default)]
struct NumberTypes(Vec<(usize, Scalar)>);

impl NumberTypes {
    /// Fails with the type that `varying` must keep. All the rows of an array have one.
    fn give(
        &mut self,
        index: usize,
        varying: &Varying,
        format: Format,
    ) -> std::result::Result<(), Scalar> {
        let given = Scalar::from(format.component_type());
        let earlier = self.0.iter().find(|known| known.0 == index).map(|known| known.1);
        match earlier.or((!varying.can_be_retyped).then_some(varying.scalar)) {
            Some(fixed) if fixed != given => return Err(fixed),
            Some(_) => {}
            None => self.0.push((index, given)),
        }
        Ok(())
    }

    /// Those that differ from what the shader declares.
    fn changed(mut self, varyings: &[Varying]) -> Vec<(usize, Scalar)> {
        self.0.retain(|&(index, given)| given != varyings[index].scalar);
        self.0
    }
}

pub(super) fn vertex_input(
    shader: &Module,
    elements: &[InputElementDesc],
    device: &Capabilities,
) -> Result<VertexInput> {
    let (mut slots, mut attributes) = (Vec::<VertexSlot>::new(), Vec::new());
    let mut types = NumberTypes::default();
    for (index, input) in shader.inputs().iter().enumerate() {
        let Some(first) = input.location else { continue };
        let end = u64::from(first) + u64::from(input.rows);
        within("vertex inputs", end, device.limits.max_vertex_input_attributes)?;
        for location in first..end as u32 {
            let element = element_for(input, location - first, location, elements)?;
            let InputElementDesc { format, input_slot: slot, offset, rate, .. } = *element;
            types.give(index, input, format).map_err(|scalar| {
                let (name, semantic) = (input.name.clone(), element.semantic());
                PipelineError::InputType { name, scalar, semantic, format }
            })?;
            let held = vulkan_format(format, device).filter(|held| {
                held.buffer_features(device).contains(vk::FormatFeatureFlags2::VERTEX_BUFFER)
            });
            let held =
                held.ok_or(PipelineError::UnsupportedFormat { format, usage: "vertices" })?;
            attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding: slot,
                format: held.format,
                offset,
            });
            let alignment = element.alignment().max(device.later_limits.vertex_stride_alignment);
            let extent = offset + format.block_bytes();
            match slots.iter_mut().find(|known| known.slot == slot) {
                Some(known) => {
                    known.extent = known.extent.max(extent);
                    known.alignment = known.alignment.max(alignment);
                }
                None => slots.push(VertexSlot { slot, rate, extent, alignment }),
            }
        }
    }
    slots.sort_by_key(|known| known.slot);
    slots.iter().try_for_each(|known| check_slot(known, device))?;
    let retyped = types.changed(shader.inputs());
    let mut input = VertexInput { slots, attributes, retyped, starts: None };
    if !device.features.contains(Features::DRAW_PARAMETERS) {
        input.fetch_starts(shader, device)?;
    }
    Ok(input)
}

impl VertexInput {
    /// Without draw parameters, a shader learns where its draw starts from two more attributes. The
    /// two numbers are neighbours in the arguments of an indirect draw, so those can feed them too.
    fn fetch_starts(&mut self, shader: &Module, device: &Capabilities) -> Result {
        let (scalars, limits) = (shader.draw_starts(), &device.limits);
        if scalars == [None; 2] {
            return Ok(());
        }
        let first = self.attributes.iter().map(|it| it.location + 1).max().unwrap_or(0);
        let is_free = |slot: &u32| self.slots.iter().all(|known| known.slot != *slot);
        let binding = (0..).find(is_free).unwrap_or_default();
        within(
            "vertex inputs, with two for its ids",
            first + 2,
            limits.max_vertex_input_attributes,
        )?;
        let most_slots = limits.max_vertex_input_bindings.min(MAX_VERTEX_BUFFERS as u32);
        within("input slots, with one for its ids", binding + 1, most_slots)?;
        for (index, scalar) in (0..).zip(scalars) {
            self.attributes.extend(scalar.map(|scalar| vk::VertexInputAttributeDescription {
                location: first + index,
                binding,
                format: match scalar {
                    Scalar::Int => vk::Format::R32_SINT,
                    _ => vk::Format::R32_UINT,
                },
                offset: 4 * index,
            }));
        }
        self.starts = Some((binding, first));
        Ok(())
    }
}

/// By semantic where the compiler recorded one, and otherwise by explicit location. The order of
/// the elements means nothing, as in D3D12.
fn element_for<'a>(
    input: &Varying,
    row: u32,
    location: u32,
    elements: &'a [InputElementDesc],
) -> Result<&'a InputElementDesc> {
    let semantic = input.semantic.as_ref().map(|semantic| semantic.row(row));
    let named = |wanted: &Semantic| elements.iter().find(|element| element.semantic() == *wanted);
    let located = || named(&Semantic::new(Semantic::LOCATION, location));
    semantic.as_ref().and_then(named).or_else(located).ok_or_else(|| {
        let (name, mut given) =
            (input.name.clone(), elements.iter().map(InputElementDesc::semantic));
        match given.find(|given| given.location().is_none()) {
            Some(given) if semantic.is_none() => {
                PipelineError::UncheckableSemantic { name, location, semantic: given }
            }
            _ => PipelineError::NoInputElement { name, location },
        }
    })
}

fn check_slot(known: &VertexSlot, device: &Capabilities) -> Result {
    within("input slots", known.slot + 1, device.limits.max_vertex_input_bindings)?;
    let InputRate::PerInstance(step @ (0 | 2..)) = known.rate else { return Ok(()) };
    let has_divisor = device.features.contains(Features::VERTEX_DIVISOR);
    need(true, has_divisor, "an instance step other than 1", "`VK_EXT_vertex_attribute_divisor`")?;
    within("instances per step", step, device.later_limits.max_vertex_divisor)
}

/// As in D3D12, the two sides must declare their values in the same order.
pub(super) fn check_stages(earlier: &Module, later: &Module, device: &Capabilities) -> Result {
    within("outputs of one shader", earlier.outputs().len() as u64, 256)?;
    for input in later.inputs() {
        if input.location.is_some() && !is_fed(input, earlier.outputs()) {
            let (stage, name) = (later.stage(), input.name.clone());
            return Err(PipelineError::UnwrittenInput { stage, name, earlier: earlier.stage() });
        }
        let is_wider = |output: &Varying| {
            (output.location, output.built_in) == (input.location, None)
                && output.components > input.components
        };
        need(
            input.location.is_some() && earlier.outputs().iter().any(is_wider),
            device.features.contains(Features::MAINTENANCE_4),
            "an input with fewer components than the output that feeds it",
            "`maintenance4`",
        )?;
    }
    Ok(())
}

fn is_fed(input: &Varying, outputs: &[Varying]) -> bool {
    let feeds = |output: &Varying| {
        let is_meant = match (&output.semantic, &input.semantic) {
            (Some(written), Some(read)) => written == read && output.components >= input.components,
            // Without semantics, only the types and the names can show that the order differs.
            _ => {
                let is_namesake = |other: &Varying| {
                    other.location.is_some()
                        && member_name(other).is_some_and(|name| Some(name) == member_name(input))
                };
                output.components == input.components
                    && (is_namesake(output) || !outputs.iter().any(is_namesake))
            }
        };
        is_meant && (output.scalar, output.rows) == (input.scalar, input.rows)
    };
    outputs.iter().filter(|output| output.location == input.location).any(feeds)
}

/// Slang calls a member of a parameter `parameter.member`. A stripped name is `%id`, and says nothing.
pub(super) fn member_name(varying: &Varying) -> Option<&str> {
    varying.name.rsplit('.').next().filter(|name| !name.starts_with('%'))
}

/// The render targets that a pixel shader writes.
#[derive(Default)]
pub(super) struct WrittenTargets {
    /// One bit for each.
    pub slots: u8,
    /// The bits of those that are SNORM.
    pub snorm: u8,
    /// For [`Rebinding::retyped`](douze_shader::Rebinding::retyped).
    pub retyped: Vec<(usize, Scalar)>,
}

pub(super) fn written_targets(
    shader: Option<&Module>,
    state: &GraphicsState,
) -> Result<WrittenTargets> {
    let (outputs, mut written) =
        (shader.map_or(&[][..], Module::outputs), WrittenTargets::default());
    let mut types = NumberTypes::default();
    for (slot, format) in state.targets() {
        let Some(index) = outputs.iter().position(|output| output.covers(slot as u32)) else {
            continue;
        };
        (types.give(index, &outputs[index], format))
            .map_err(|scalar| PipelineError::OutputType { slot, scalar, format })?;
        written.slots |= 1 << slot;
        written.snorm |= u8::from(format.component_type() == ComponentType::Snorm) << slot;
    }
    Ok(WrittenTargets { retyped: types.changed(outputs), ..written })
}

/// The row of `output` that a semantic names, or that `LOCATION` and a number do.
fn row_of(output: &Varying, semantic: &Semantic) -> Option<u32> {
    let by_name = output.semantic.as_ref().and_then(|first| semantic.rows_after(first));
    let by_location = || semantic.location()?.checked_sub(output.location?);
    by_name.or_else(by_location).filter(|&row| row < output.rows)
}

/// What `shader`, the last stage before the rasteriser, writes to stream-output buffers.
pub(super) fn captures(
    shader: &Module,
    desc: &StreamOutputDesc,
    device: &Capabilities,
) -> Result<Vec<Capture>> {
    let outputs = shader.outputs();
    let end = |output: &Varying| Some(output.location?.saturating_add(output.rows));
    let mut location = outputs.iter().filter_map(end).max().unwrap_or(0);
    let (mut captures, limits) = (Vec::new(), &device.later_limits);
    let mut ends = [0; MAX_STREAM_OUTPUT_BUFFERS];
    for (entry, offset) in desc.placed_entries() {
        let has_feedback = device.features.contains(Features::TRANSFORM_FEEDBACK);
        need(true, has_feedback, "stream output", "`VK_EXT_transform_feedback`")?;
        let rasterizes_another = desc.rasterized_stream.is_some_and(|stream| stream != 0);
        need(rasterizes_another, false, "rasterising a stream other than 0", "a choice of stream")?;
        let buffer = u32::from(entry.output_slot);
        within("stream-output buffers", buffer + 1, limits.max_transform_feedback_buffers)?;
        let Some(semantic) = entry.semantic() else { continue };

        let first = u32::from(entry.start_component);
        let components = first..first + u32::from(entry.component_count);
        let found = outputs.iter().enumerate().find_map(|(index, output)| {
            let fits = output.can_be_captured && components.end <= output.components;
            Some((
                index,
                row_of(output, &semantic).filter(|_| fits && output.stream == entry.stream)?,
            ))
        });
        let (output, row) =
            found.ok_or(PipelineError::NoSuchOutput { stage: shader.stage(), semantic })?;
        let most_locations = device.limits.max_vertex_output_components / 4;
        within("outputs and stream-output entries", u64::from(location) + 1, most_locations)?;
        let stride = desc.stride(entry.output_slot);
        within("bytes of stream-output stride", stride, limits.max_transform_feedback_stride)?;
        let end = offset + 4 * u32::from(entry.component_count);
        within("bytes of a vertex in one buffer", end, limits.max_transform_feedback_entry_end)?;
        ends[buffer as usize] = end;
        let size: u32 = ends.iter().sum();
        within("bytes of a captured vertex", size, limits.max_transform_feedback_vertex_size)?;
        captures.push(Capture { output, row, components, location, buffer, offset, stride });
        location += 1;
    }
    Ok(captures)
}
