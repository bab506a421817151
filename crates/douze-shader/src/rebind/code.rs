//! Writes instructions: arithmetic, code at the top of a function, and code under a condition.
//!
//! The rewriter never splits a block, since that would disturb every `OpPhi` and loop header. What
//! must branch goes into a helper function of its own, which drivers inline.

use std::mem::swap;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op, StorageClass};

use super::writer::Writer;
use crate::Module;
use crate::binary::{Id, Instruction, Section, instructions};

/// An index, as an unsigned 32-bit number. A negative one is thus beyond every bound.
#[derive(Debug, Clone, Copy)]
pub(super) enum Index {
    Constant(u32),
    Computed(Id),
}

/// The id and type that the result of a rewritten instruction must keep.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pub type_id: Id,
    pub id: Id,
}

/// What the writer knows of values, and the code that it holds back.
#[derive(Default)]
pub(super) struct Functions {
    global_types: FxHashMap<Id, Id>,
    local_types: FxHashMap<Id, Id>,
    /// What goes at the top of the current function, at word `prologue_at` of the code.
    prologue: Section,
    prologue_at: Option<usize>,
    is_in_prologue: bool,
    pub helpers: Section,
}

impl Functions {
    pub fn new(module: &Module) -> Self {
        let (mut functions, mut types) = (Self::default(), FxHashSet::default());
        let mut values = &mut functions.global_types;
        for Instruction { op, operands, .. } in instructions(&module.words) {
            if op == Op::Function {
                values = &mut functions.local_types;
            }
            // Once the types are declared, only an instruction with a result starts with one.
            match *operands {
                [id, ..] if op.is_type() => types.extend([id]),
                [type_id, id, ..] if types.contains(&type_id) => values.extend([(id, type_id)]),
                _ => {}
            }
        }
        functions
    }
}

impl Writer<'_> {
    /// Copies an instruction of a function.
    pub fn keep_code(&mut self, instruction: Instruction<'_>) {
        self.code.copy(instruction);
        let (functions, end) = (&mut self.functions, self.code.0.len());
        match instruction.op {
            Op::Label => functions.prologue_at = functions.prologue_at.or(Some(end)),
            Op::Variable => functions.prologue_at = Some(end),
            Op::FunctionEnd => {
                let at = functions.prologue_at.take().unwrap_or(end);
                self.code.0.splice(at..at, functions.prologue.0.drain(..));
            }
            _ => {}
        }
    }

    /// Writes code at the top of the current function, so that all of it can use the results.
    pub fn in_prologue<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        if self.functions.is_in_prologue {
            return write(self);
        }
        swap(&mut self.code, &mut self.functions.prologue);
        self.functions.is_in_prologue = true;
        let result = write(self);
        self.functions.is_in_prologue = false;
        swap(&mut self.code, &mut self.functions.prologue);
        result
    }

    /// Runs the code that `write` writes only if `condition` holds; if not, `output` is zero.
    ///
    /// That code is in another function. It may use globals, and the copies of `inputs` that
    /// `write` is given. `write` returns the value of `output`, if there is one.
    pub fn guarded(
        &mut self,
        condition: Id,
        inputs: &[Id],
        output: Option<Output>,
        write: impl FnOnce(&mut Self, &[Id]) -> Option<Id>,
    ) {
        let void = self.shared(Op::TypeVoid, &[]);
        let output = output.unwrap_or_else(|| Output { type_id: void, id: self.id() });
        let [function, entry, taken, merge] = [(); 4].map(|()| self.id());
        let (mut signature, mut call) = (vec![output.type_id], vec![function]);
        let (mut parameters, mut copies) = (Section::default(), Vec::new());
        for &input in [condition].iter().chain(inputs) {
            // Constants are not passed, because scopes and semantics must stay constants.
            let Some(&type_id) = self.functions.local_types.get(&input) else {
                copies.push(input);
                continue;
            };
            let parameter = self.id();
            parameters.emit(Op::FunctionParameter, &[type_id, parameter]);
            signature.push(type_id);
            call.push(input);
            copies.push(parameter);
        }
        self.define(Op::FunctionCall, output, &call);

        let signature = self.shared(Op::TypeFunction, &signature);
        swap(&mut self.code, &mut self.functions.helpers);
        self.code.emit(Op::Function, &[output.type_id, function, 0, signature]);
        self.code.0.extend(parameters.0);
        self.code.emit(Op::Label, &[entry]);
        self.code.emit(Op::SelectionMerge, &[merge, 0]);
        self.code.emit(Op::BranchConditional, &[copies[0], taken, merge]);
        self.code.emit(Op::Label, &[taken]);
        let value = write(self, &copies[1..]);
        self.code.emit(Op::Branch, &[merge]);
        self.code.emit(Op::Label, &[merge]);
        if let Some(value) = value {
            let zero = self.zero(output.type_id);
            let result = self.compute(Op::Phi, output.type_id, &[value, taken, zero, entry]);
            self.code.emit(Op::ReturnValue, &[result]);
        } else {
            self.code.emit(Op::Return, &[]);
        }
        self.code.emit(Op::FunctionEnd, &[]);
        swap(&mut self.code, &mut self.functions.helpers);
    }

    /// The type of a value of the original, or of one that [`Self::compute`] gave.
    pub fn type_of(&self, value: Id) -> Option<Id> {
        let Functions { local_types, global_types, .. } = &self.functions;
        local_types.get(&value).or(global_types.get(&value)).copied()
    }

    /// Appends an instruction whose result has a given id.
    pub fn define(&mut self, op: Op, output: Output, operands: &[u32]) {
        self.code.emit(op, &[&[output.type_id, output.id], operands].concat());
    }

    /// Appends an instruction that has a result.
    pub fn compute(&mut self, op: Op, type_id: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.define(op, Output { type_id, id }, operands);
        self.functions.local_types.insert(id, type_id);
        id
    }

    /// An operation that gives a `uint`.
    pub fn math(&mut self, op: Op, operands: &[u32]) -> Id {
        let uint = self.uint_type();
        self.compute(op, uint, operands)
    }

    /// The same, where the second operand is a constant.
    pub fn math_with(&mut self, op: Op, value: Id, constant: u32) -> Id {
        let constant = self.uint(constant);
        self.math(op, &[value, constant])
    }

    /// An operation that gives a `bool`.
    pub fn test(&mut self, op: Op, left: Id, right: Id) -> Id {
        let bool_type = self.bool_type();
        self.compute(op, bool_type, &[left, right])
    }

    /// The same, where the second operand is a constant.
    pub fn test_with(&mut self, op: Op, value: Id, constant: u32) -> Id {
        let constant = self.uint(constant);
        self.test(op, value, constant)
    }

    pub fn and(&mut self, left: Id, right: Id) -> Id {
        self.test(Op::LogicalAnd, left, right)
    }

    /// The `uint` `value` if `condition` holds, and else the constant.
    pub fn value_or(&mut self, condition: Id, value: Id, constant: u32) -> Id {
        let constant = self.uint(constant);
        self.math(Op::Select, &[condition, value, constant])
    }

    pub fn min(&mut self, left: Id, right: Id) -> Id {
        let is_less = self.test(Op::ULessThan, left, right);
        self.math(Op::Select, &[is_less, left, right])
    }

    pub fn saturating_sub(&mut self, left: Id, right: Id) -> Id {
        let right = self.min(left, right);
        self.math(Op::ISub, &[left, right])
    }

    /// The first `N` `uint`s of a vector or struct.
    pub fn split<const N: usize>(&mut self, composite: Id) -> [Id; N] {
        std::array::from_fn(|index| self.math(Op::CompositeExtract, &[composite, index as u32]))
    }

    /// A vector of `components`, or the only one.
    pub fn vector(&mut self, scalar: Id, components: &[Id]) -> Id {
        if let &[only] = components {
            return only;
        }
        let vector = self.vector_type(scalar, components.len() as u32);
        self.compute(Op::CompositeConstruct, vector, components)
    }

    /// The first `count` components of a vector of `length`, which is a scalar if that is 1.
    pub fn components(&mut self, value: Id, scalar: Id, length: u32, count: u32) -> Vec<Id> {
        let extract = |index| self.compute(Op::CompositeExtract, scalar, &[value, index]);
        if length == 1 { vec![value] } else { (0..count).map(extract).collect() }
    }

    /// A scalar or vector of `length` components if `condition` holds, and else zeros.
    pub fn zero_unless(&mut self, condition: Id, value: Id, type_id: Id, length: u32) -> Id {
        let (bool_type, zero) = (self.bool_type(), self.zero(type_id));
        let conditions = self.vector(bool_type, &vec![condition; length as usize]);
        self.compute(Op::Select, type_id, &[conditions, value, zero])
    }

    /// A scalar or vector of `length` floats, clamped between `least` and 1. NaN becomes 0.
    pub fn clamp(&mut self, value: Id, type_id: Id, length: u32, least: f32) -> Id {
        let (float, bool_type) = (self.float_type(), self.bool_type());
        let (conditions, zero) = (self.vector_type(bool_type, length), self.zero(type_id));
        let is_nan = self.compute(Op::IsNan, conditions, &[value]);
        let mut value = self.compute(Op::Select, type_id, &[is_nan, zero, value]);
        for (exceeds, bound) in [(Op::FOrdLessThan, least), (Op::FOrdGreaterThan, 1.0)] {
            let bound = self.constant(float, bound.to_bits());
            let bound = self.vector(float, &vec![bound; length as usize]);
            let is_outside = self.compute(exceeds, conditions, &[value, bound]);
            value = self.compute(Op::Select, type_id, &[is_outside, bound, value]);
        }
        value
    }

    /// An access chain.
    pub fn pointer(&mut self, class: StorageClass, pointee: Id, path: &[Id]) -> Id {
        let pointer = self.pointer_type(class, pointee);
        self.compute(Op::AccessChain, pointer, path)
    }

    /// Loads what an access chain leads to.
    pub fn load(&mut self, class: StorageClass, type_id: Id, path: &[Id]) -> Id {
        let pointer = self.pointer(class, type_id, path);
        self.compute(Op::Load, type_id, &[pointer])
    }

    pub fn mark_non_uniform(&mut self, id: Id) {
        self.decorate(id, Decoration::NonUniform, &[]);
    }

    /// An integer of the original, of any width and sign, as an index.
    pub fn index(&mut self, value: Id) -> Index {
        let known = &self.module.known;
        if let Some(&constant) = known.constants.get(&value) {
            return Index::Constant(constant);
        }
        let type_id = self.type_of(value).unwrap_or_default();
        Index::Computed(match known.type_of(type_id).bytes {
            8 => {
                let uvec2 = self.uvec_type(2);
                let halves = self.compute(Op::Bitcast, uvec2, &[value]);
                let [low, high] = self.split(halves);
                let fits = self.test_with(Op::IEqual, high, 0);
                self.value_or(fits, low, u32::MAX)
            }
            4 if type_id == self.uint_type() => value,
            4 => self.math(Op::Bitcast, &[value]),
            _ => self.math(Op::SConvert, &[value]),
        })
    }

    pub fn index_value(&mut self, index: Index) -> Id {
        match index {
            Index::Constant(constant) => self.uint(constant),
            Index::Computed(value) => value,
        }
    }
}
