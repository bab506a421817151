//! Splits a module of several entry points into one module for each.
//!
//! Each shader of a ray-tracing library is rewritten for a local root signature of its own, and a
//! device need not have the features of those that it does not run. So each gets just the functions
//! that it calls, and the declarations that those use. Without a grammar, any operand may be an id.
//! A literal that is mistaken for one only keeps a declaration that nothing needs.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Op, StorageClass};

use crate::binary::{
    HEADER_WORDS, Id, Instruction, Section, instructions, read_words, split_string,
};
use crate::module::stage_of;
use crate::{Module, ShaderError};

/// The instructions of a module, by where they stand.
#[derive(Default)]
struct Library<'a> {
    /// All that comes before the first function.
    declarations: Vec<Instruction<'a>>,
    functions: FxHashMap<Id, Vec<Instruction<'a>>>,
    /// The function that each id is the result of an instruction in.
    owners: FxHashMap<Id, Id>,
}

impl Module {
    /// Reads a library, and gives each ray-tracing shader in it with its name. The time that it
    /// takes grows with their number times the size of the declarations.
    pub fn parse_library(bytes: &[u8]) -> Result<Vec<(String, Self)>, ShaderError> {
        let words = read_words(bytes)?;
        let library = Library::read(&words);
        let shaders = library.declarations.iter().filter_map(|entry| {
            let (Op::EntryPoint, &[model, function, ref rest @ ..]) = (entry.op, entry.operands)
            else {
                return None;
            };
            stage_of(model).ok().filter(|stage| stage.is_raytracing())?;
            let code = [&words[..HEADER_WORDS], &library.extract(*entry, function).0].concat();
            Some(Self::from_words(code).map(|module| (split_string(rest).0, module)))
        });
        shaders.collect()
    }
}

/// The id of a type, a constant or a variable, unless it stays in any case.
fn removable_id(instruction: &Instruction<'_>) -> Option<Id> {
    // A counter has the register of its buffer, which the code need never name.
    let buffers = [StorageClass::Uniform, StorageClass::StorageBuffer].map(|class| class as u32);
    match (instruction.op, instruction.operands) {
        (Op::TypeForwardPointer, _) => None,
        (Op::Variable, &[_, id, class, ..]) => (!buffers.contains(&class)).then_some(id),
        (op, &[id, ..]) if op.is_type() => Some(id),
        (op, &[_, id, ..]) if op.is_constant() || op == Op::Undef => Some(id),
        _ => None,
    }
}

/// Whether it only says something of its first operand.
fn is_note(op: Op) -> bool {
    use Op::*;
    op.is_annotation() || matches!(op, Name | MemberName | ExecutionMode | ExecutionModeId)
}

impl<'a> Library<'a> {
    fn read(words: &'a [u32]) -> Self {
        let (mut library, mut types, mut current) = (Self::default(), FxHashSet::default(), None);
        for instruction @ Instruction { op, operands, .. } in instructions(words) {
            if op == Op::Function {
                current = operands.get(1).copied();
            }
            let Some(function) = current else {
                types.extend(operands.first().copied().filter(|_| op.is_type()));
                library.declarations.push(instruction);
                continue;
            };
            // Only an instruction with a result starts with a type.
            let result = match *operands {
                [id] if op == Op::Label => Some(id),
                [type_id, id, ..] if types.contains(&type_id) => Some(id),
                _ => None,
            };
            library.owners.extend(result.map(|id| (id, function)));
            library.functions.entry(function).or_default().push(instruction);
        }
        library
    }

    /// `first`, and every function that it reaches.
    fn called_from(&self, first: Id) -> (Vec<&Instruction<'a>>, FxHashSet<Id>) {
        let (mut code, mut seen, mut left) = (Vec::new(), FxHashSet::default(), vec![first]);
        while let Some(function) = left.pop() {
            let body = self.functions.get(&function).filter(|_| seen.insert(function));
            for instruction in body.into_iter().flatten() {
                left.extend(
                    instruction.operands.get(2).filter(|_| instruction.op == Op::FunctionCall),
                );
                code.push(instruction);
            }
        }
        (code, seen)
    }

    fn extract(&self, entry: Instruction<'_>, function: Id) -> Section {
        let (code, functions) = self.called_from(function);
        let mut used: FxHashSet<Id> = code.iter().flat_map(|it| it.operands).copied().collect();
        // A pointer type can be named before it is declared, and a decoration can name a constant.
        let early = [Op::TypeForwardPointer, Op::DecorateId, Op::ExecutionModeId];
        let early = self.declarations.iter().filter(|it| early.contains(&it.op));
        used.extend(early.flat_map(|it| it.operands));
        let mut removed = FxHashSet::default();
        for declaration in self.declarations.iter().rev() {
            match removable_id(declaration) {
                Some(id) if !used.contains(&id) => _ = removed.insert(id),
                _ if is_note(declaration.op) || declaration.op == Op::EntryPoint => {}
                _ => used.extend(declaration.operands),
            }
        }
        let is_gone = |id: &Id| {
            removed.contains(id) || self.owners.get(id).is_some_and(|it| !functions.contains(it))
        };

        let mut out = Section::default();
        for declaration @ &Instruction { op, operands, words } in &self.declarations {
            if std::ptr::eq(words, entry.words) {
                let interface = split_string(&operands[2..]).1;
                let mut kept = operands[..operands.len() - interface.len()].to_vec();
                kept.extend(interface.iter().filter(|id| !is_gone(id)));
                out.emit(op, &kept);
                continue;
            }
            let subject =
                if is_note(op) { operands.first().copied() } else { removable_id(declaration) };
            if op != Op::EntryPoint && !subject.is_some_and(|id| is_gone(&id)) {
                out.copy(*declaration);
            }
        }
        code.into_iter().for_each(|&instruction| out.copy(instruction));
        out
    }
}
