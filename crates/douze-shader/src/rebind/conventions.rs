//! What D3D does by itself and Vulkan wants spelled out in the shader.

use douze_types::ShaderStage;
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::draw_index;
use super::retype::Retyped;
use super::root::Root;
use super::writer::Writer;
use super::{Capture, Rebinding, outputs};
use crate::binary::{Id, Instruction};
use crate::{Module, Varying};

/// An output that holds a copy of some components of another, for stream output to capture.
struct Shadow<'a> {
    source: &'a Varying,
    row: u32,
    components: Vec<u32>,
    variable: Id,
    type_id: Id,
}

pub(super) struct Conventions<'a> {
    module: &'a Module,
    rebinding: &'a Rebinding,
    second_source: Option<Id>,
    retyped: Retyped,
    /// Each id variable, and the one that holds its base.
    bases: Vec<(Id, Id)>,
    /// The point size's variable, and the constant 1.
    point_size: Option<(Id, Id)>,
    shadows: Vec<Shadow<'a>>,
    in_entry_point: bool,
}

impl<'a> Conventions<'a> {
    pub fn new(module: &'a Module, rebinding: &'a Rebinding, writer: &Writer<'_>) -> Self {
        let second_target = module.outputs().iter().find(|output| output.location == Some(1));
        Self {
            module,
            rebinding,
            second_source: second_target.filter(|_| rebinding.dual_source).map(|it| it.variable),
            retyped: Retyped::new(module, rebinding, writer),
            bases: Vec::new(),
            point_size: None,
            shadows: Vec::new(),
            in_entry_point: false,
        }
    }

    /// Writes what replaces a declaration, if anything does.
    pub fn redeclare(&mut self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> bool {
        match (instruction.op, instruction.operands) {
            (Op::Decorate, &[id, decoration, _])
                if self.second_source == Some(id) && decoration == Decoration::Location as u32 =>
            {
                writer.decorate(id, Decoration::Location, &[0]);
                if !self.module.known.decorations_of(id).has_index {
                    writer.decorate(id, Decoration::Index, &[1]);
                }
                true
            }
            (Op::Decorate, &[id, decoration, built_in])
                if decoration == Decoration::BuiltIn as u32 =>
            {
                let location = self.start_location(built_in);
                location.inspect(|&it| writer.decorate(id, Decoration::Location, &[it])).is_some()
            }
            (Op::Capability, &[capability]) if capability == Capability::DrawParameters as u32 => {
                self.rebinding.starts_location.is_some()
            }
            // The sample count is the only specialisation constant of a translated shader.
            (Op::SpecConstant, &[type_id, id, _]) if self.module.known.is_translated => {
                writer.globals.emit(Op::SpecConstant, &[type_id, id, self.rebinding.sample_count]);
                true
            }
            // Slang declares these in versions of SPIR-V that have them only as an extension.
            (Op::Capability, &[capability])
                if self.module.minor_version() < 5
                    && matches!(
                        Capability::from_u32(capability),
                        Some(Capability::ShaderLayer | Capability::ShaderViewportIndex)
                    ) =>
            {
                writer.require(Capability::ShaderViewportIndexLayerEXT);
                writer.require_extension("SPV_EXT_shader_viewport_index_layer", 5);
                true
            }
            (Op::ExecutionMode, &[_, mode]) => {
                let is_spacing = |mode| Module::SPACINGS.contains(&mode);
                self.rebinding.drops_spacing
                    && ExecutionMode::from_u32(mode).is_some_and(is_spacing)
            }
            _ => self.retyped.rewrite(instruction, writer).is_some(),
        }
    }

    pub fn declare(&mut self, writer: &mut Writer<'_>) {
        draw_index::declare(self.rebinding.root_storage, writer);
        if self.rebinding.zero_based_ids {
            self.declare_bases(writer);
        }
        if self.rebinding.point_size && self.module.known.built_in(BuiltIn::PointSize).is_none() {
            self.declare_point_size(writer);
        }
        if !self.rebinding.captures.is_empty() {
            writer.require(Capability::TransformFeedback);
            let operands = [self.module.entry.function, ExecutionMode::Xfb as u32];
            writer.modes.emit(Op::ExecutionMode, &operands);
            let captures = self.rebinding.captures.iter();
            self.shadows = captures.filter_map(|capture| self.shadow(capture, writer)).collect();
        }
    }

    fn declare_bases(&mut self, writer: &mut Writer<'_>) {
        let known = &self.module.known;
        for (index, base) in Module::IDS_AND_BASES {
            let (Some(index), None) = (known.built_in(index), known.built_in(base)) else {
                continue;
            };
            let variable = writer.variable(StorageClass::Input, index.pointee);
            match self.start_location(base as u32) {
                Some(location) => writer.decorate(variable, Decoration::Location, &[location]),
                None => writer.decorate(variable, Decoration::BuiltIn, &[base as u32]),
            }
            self.bases.push((index.id, variable));
        }
        if !self.bases.is_empty() && self.rebinding.starts_location.is_none() {
            writer.require(Capability::DrawParameters);
            writer.require_extension("SPV_KHR_shader_draw_parameters", 3);
        }
    }

    /// The location of the attribute that takes the place of `built_in`, if one does.
    fn start_location(&self, built_in: u32) -> Option<u32> {
        let index = Module::IDS_AND_BASES.iter().position(|pair| pair.1 as u32 == built_in)?;
        Some(self.rebinding.starts_location?.saturating_add(index as u32))
    }

    fn declare_point_size(&mut self, writer: &mut Writer<'_>) {
        match self.module.stage() {
            ShaderStage::Geometry => writer.require(Capability::GeometryPointSize),
            ShaderStage::Domain => writer.require(Capability::TessellationPointSize),
            _ => {}
        }
        let float = writer.float_type();
        let variable = writer.variable(StorageClass::Output, float);
        writer.decorate(variable, Decoration::BuiltIn, &[BuiltIn::PointSize as u32]);
        self.point_size = Some((variable, writer.constant(float, 1.0_f32.to_bits())));
    }

    /// Vulkan captures whole variables, once each. D3D captures any components, any number of times.
    fn shadow(&self, capture: &Capture, writer: &mut Writer<'_>) -> Option<Shadow<'a>> {
        let source = self.module.outputs().get(capture.output)?;
        let components: Vec<u32> = capture.components.clone().take(4).collect();
        let scalar = self.module.known.type_of(source.pointee).scalar_id;
        let type_id = writer.vector_type(scalar, components.len() as u32);
        let variable = writer.variable(StorageClass::Output, type_id);
        for (decoration, value) in [
            (Decoration::Location, capture.location),
            (Decoration::XfbBuffer, capture.buffer),
            (Decoration::XfbStride, capture.stride),
            (Decoration::Offset, capture.offset),
        ] {
            writer.decorate(variable, decoration, &[value]);
        }
        if source.stream != 0 {
            writer.decorate(variable, Decoration::Stream, &[source.stream]);
        }
        Some(Shadow { source, row: capture.row, components, variable, type_id })
    }

    /// Writes what precedes or replaces `instruction`, and says whether it was replaced.
    pub fn rewrite(
        &mut self,
        instruction: Instruction<'_>,
        root: &mut Root,
        writer: &mut Writer<'_>,
    ) -> bool {
        let stage = self.module.stage();
        let emits_on_return = !matches!(stage, ShaderStage::Geometry | ShaderStage::Mesh);
        match (instruction.op, instruction.operands) {
            (Op::Function, &[_, id, ..]) => self.in_entry_point = id == self.module.entry.function,
            (Op::Return, _) if self.in_entry_point && emits_on_return => {
                self.finish_outputs(root, writer)
            }
            (Op::EmitVertex | Op::EmitStreamVertex, _) => self.finish_outputs(root, writer),
            (Op::Store, &[pointer, value, ..]) if stage == ShaderStage::Mesh => {
                return outputs::store_limited([pointer, value], self.rebinding, root, writer)
                    .is_some();
            }
            _ if self.retyped.rewrite(instruction, writer).is_some() => return true,
            (Op::Load, &[type_id, result, pointer, ..]) => {
                let Some(&(_, base)) = self.bases.iter().find(|pair| pair.0 == pointer) else {
                    return false;
                };
                let loaded = [pointer, base].map(|from| writer.compute(Op::Load, type_id, &[from]));
                writer.code.emit(Op::ISub, &[type_id, result, loaded[0], loaded[1]]);
                return true;
            }
            _ => {}
        }
        false
    }

    fn finish_outputs(&self, root: &mut Root, writer: &mut Writer<'_>) {
        draw_index::pass_on(writer);
        if let Some((variable, one)) = self.point_size {
            writer.code.emit(Op::Store, &[variable, one]);
        }
        for Shadow { source, row, components, variable, type_id } in &self.shadows {
            let mut whole = writer.compute(Op::Load, source.pointee, &[source.variable]);
            let (row_type, _) = self.module.known.element_of(source.pointee);
            if row_type != source.pointee {
                whole = writer.compute(Op::CompositeExtract, row_type, &[whole, *row]);
            }
            let part = match components.as_slice() {
                _ if source.components == 1 => whole,
                &[only] => writer.compute(Op::CompositeExtract, *type_id, &[whole, only]),
                several => {
                    let operands = [&[whole, whole], several].concat();
                    writer.compute(Op::VectorShuffle, *type_id, &operands)
                }
            };
            writer.code.emit(Op::Store, &[*variable, part]);
        }
        outputs::limit(self.rebinding, &self.retyped, root, writer);
    }
}
