//! HLSL's intrinsics, where compilers choose an instruction that defines less than D3D does.

use spirv::{GlslStd450Op as Glsl, Op};

use super::code::Output;
use super::lowering::Lowering;
use super::writer::Writer;
use crate::Module;
use crate::binary::{Id, Instruction, Section, instructions, split_string};

/// D3D's `min`, `max` and `saturate` pass over a NaN, and its `round` takes a tie to the even side.
const STRICTER: [(Glsl, Glsl); 4] = [
    (Glsl::FMin, Glsl::NMin),
    (Glsl::FMax, Glsl::NMax),
    (Glsl::FClamp, Glsl::NClamp),
    (Glsl::Round, Glsl::RoundEven),
];

pub(super) struct Intrinsics {
    /// The import of `GLSL.std.450`.
    glsl: Option<Id>,
}

pub(super) fn glsl_import(module: &Module) -> Option<Id> {
    let declarations = instructions(&module.words).take_while(|it| it.op != Op::MemoryModel);
    let mut imports = declarations.filter(|it| it.op == Op::ExtInstImport);
    imports.find_map(|import| {
        let (&id, name) = import.operands.split_first()?;
        (split_string(name).0 == "GLSL.std.450").then_some(id)
    })
}

impl Intrinsics {
    pub fn new(module: &Module) -> Self {
        Self { glsl: glsl_import(module) }
    }

    /// Writes what replaces an instruction of a function, if anything does.
    pub fn rewrite(
        &self,
        instruction: Instruction<'_>,
        lowering: &mut Lowering<'_>,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        match (instruction.op, instruction.operands) {
            (Op::ExtInst, &[type_id, id, set, number, ref arguments @ ..])
                if Some(set) == self.glsl =>
            {
                let &(_, stricter) = STRICTER.iter().find(|pair| pair.0 as u32 == number)?;
                let operands = [&[set, stricter as u32], arguments].concat();
                writer.define(Op::ExtInst, Output { type_id, id }, &operands);
                Some(())
            }
            (Op::ImageQuerySizeLod, &[type_id, id, image, mip]) => {
                size_of_mip(Output { type_id, id }, [image, mip], lowering, writer)
            }
            _ => None,
        }
    }
}

/// `GetDimensions` gives zeros for a mip that the view lacks.
fn size_of_mip(
    output: Output,
    [image, mip]: [Id; 2],
    lowering: &mut Lowering<'_>,
    writer: &mut Writer<'_>,
) -> Option<()> {
    let (_, _, length) = writer.module.known.layout_of(output.type_id).components()?;
    if writer.module.known.constants.get(&mip) == Some(&0) {
        return None;
    }
    let (uint, levels, size) = (writer.uint_type(), writer.id(), writer.id());
    let mut queries = Section::default();
    queries.emit(Op::ImageQueryLevels, &[uint, levels, image]);
    queries.emit(Op::ImageQuerySizeLod, &[output.type_id, size, image, mip]);
    for query in queries.instructions() {
        if lowering.rewrite(query, writer).is_none() {
            writer.keep_code(query);
        }
    }
    let mip = writer.index(mip);
    let mip = writer.index_value(mip);
    let exists = writer.test(Op::ULessThan, mip, levels);
    let size = writer.zero_unless(exists, size, output.type_id, length);
    writer.define(Op::CopyObject, output, &[size]);
    Some(())
}
