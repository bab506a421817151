//! Tells a shader which draw of a multi-draw it runs for, so that it can find its root words.
//!
//! Vulkan has that index only in the vertex shader, which passes it on to the pixel shader.

use douze_types::ShaderStage;
use spirv::StorageClass::{Input, Output};
use spirv::{BuiltIn, Capability, Decoration, Op};

use super::RootStorage;
use super::writer::Writer;
use crate::binary::Id;

/// The variables of the index.
#[derive(Clone, Copy)]
pub(super) struct DrawIndex {
    input: Id,
    /// A signed integer, where the shader has declared it so itself.
    input_type: Id,
    output: Option<Id>,
}

/// Declares the variables, if `storage` needs them.
pub(super) fn declare(storage: RootStorage, writer: &mut Writer<'_>) {
    let RootStorage::PerDraw { location, .. } = storage else { return };
    let (uint, is_pixel) = (writer.uint_type(), writer.module.stage() == ShaderStage::Pixel);
    let passed = location.map(|location| {
        let variable = writer.variable(if is_pixel { Input } else { Output }, uint);
        writer.decorate(variable, Decoration::Location, &[location]);
        writer.decorate(variable, Decoration::Flat, &[]);
        variable
    });
    writer.draw_index = if is_pixel {
        passed.map(|input| DrawIndex { input, input_type: uint, output: None })
    } else if let Some(own) = writer.module.known.built_in(BuiltIn::DrawIndex) {
        Some(DrawIndex { input: own.id, input_type: own.pointee, output: passed })
    } else {
        let input = writer.variable(Input, uint);
        writer.decorate(input, Decoration::BuiltIn, &[BuiltIn::DrawIndex as u32]);
        writer.require(Capability::DrawParameters);
        writer.require_extension("SPV_KHR_shader_draw_parameters", 3);
        Some(DrawIndex { input, input_type: uint, output: passed })
    };
}

/// The index, or 0 if none was declared.
pub(super) fn load(writer: &mut Writer<'_>) -> Id {
    let Some(DrawIndex { input, input_type, .. }) = writer.draw_index else {
        return writer.uint(0);
    };
    let (uint, index) = (writer.uint_type(), writer.compute(Op::Load, input_type, &[input]));
    if input_type == uint { index } else { writer.compute(Op::Bitcast, uint, &[index]) }
}

/// Writes it to the vertex shader's output, if there is one.
pub(super) fn pass_on(writer: &mut Writer<'_>) {
    if let Some(output) = writer.draw_index.and_then(|it| it.output) {
        let index = load(writer);
        writer.code.emit(Op::Store, &[output, index]);
    }
}
