//! A module under construction, whose sections can grow in any order.
//!
//! SPIR-V fixes the order of capabilities, decorations, types and code, but the rewriter learns
//! that it needs a type only while it writes the code that uses it. So each section is a list of
//! its own, and [`Writer::finish`] joins them. Types and constants are interned, since most may be
//! declared only once.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, Capability, Decoration, Op, StorageClass};

use super::code::Functions;
use super::draw_index::DrawIndex;
use crate::Module;
use crate::binary::{
    BOUND_WORD, HEADER_WORDS, Id, Instruction, Section, VERSION_WORD, instructions, split_string,
    string_words,
};

pub(super) struct Writer<'a> {
    pub module: &'a Module,
    next_id: Id,
    capabilities: Section,
    declared_capabilities: FxHashSet<Capability>,
    extensions: Vec<&'static str>,
    preamble: Section,
    memory_model: [u32; 2],
    interface: Vec<Id>,
    pub modes: Section,
    debug: Section,
    annotations: Section,
    pub globals: Section,
    /// Where instructions go; see [`Functions`].
    pub code: Section,
    pub functions: Functions,
    /// Types and constants by opcode and operands. SPIR-V forbids declaring most types twice.
    shared: FxHashMap<(Op, Vec<u32>), Id>,
    /// The ids of the original that are gone, along with their names and decorations.
    pub removed: FxHashSet<Id>,
    pub draw_index: Option<DrawIndex>,
    /// Whether a module from before SPIR-V 1.4 is written as that version.
    is_upgraded: bool,
}

/// Scalars and vectors. They go first, so that any declaration can use them.
fn is_basic_type(op: Op) -> bool {
    matches!(op, Op::TypeVoid | Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector)
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut writer = Self {
            module,
            next_id: module.words[BOUND_WORD],
            capabilities: Section::default(),
            declared_capabilities: module.capabilities().iter().copied().collect(),
            extensions: Vec::new(),
            preamble: Section::default(),
            memory_model: [0; 2],
            interface: Vec::new(),
            modes: Section::default(),
            debug: Section::default(),
            annotations: Section::default(),
            globals: Section::default(),
            code: Section::default(),
            functions: Functions::new(module),
            shared: FxHashMap::default(),
            removed: FxHashSet::default(),
            draw_index: None,
            is_upgraded: false,
        };
        for instruction in instructions(&module.words).filter(|next| is_basic_type(next.op)) {
            writer.keep_type(instruction);
        }
        writer
    }

    /// Files one of the original declarations under its section.
    pub fn keep(&mut self, instruction: Instruction<'_>) {
        let Instruction { op, operands, .. } = instruction;
        let section = match op {
            _ if is_basic_type(op) => return,
            Op::TypeFunction => return self.keep_type(instruction),
            Op::MemoryModel => return self.memory_model = operands.try_into().unwrap_or_default(),
            Op::EntryPoint => {
                let after_name = split_string(operands.get(2..).unwrap_or_default()).1;
                return self.interface.extend(after_name);
            }
            // SPIR-V 1.4 has no such blocks. No variable is left with one, but its type may be.
            Op::Decorate
                if self.is_upgraded
                    && operands.get(1) == Some(&(Decoration::BufferBlock as u32)) =>
            {
                return self.decorate(operands[0], Decoration::Block, &[]);
            }
            Op::Capability => &mut self.capabilities,
            Op::Extension | Op::ExtInstImport => &mut self.preamble,
            Op::ExecutionMode | Op::ExecutionModeId => &mut self.modes,
            Op::String | Op::SourceExtension | Op::Name | Op::MemberName | Op::ModuleProcessed => {
                &mut self.debug
            }
            _ if op.is_annotation() => &mut self.annotations,
            _ => &mut self.globals,
        };
        section.copy(instruction);
    }

    fn keep_type(&mut self, instruction: Instruction<'_>) {
        if let Some((&id, operands)) = instruction.operands.split_first() {
            self.shared.insert((instruction.op, operands.to_vec()), id);
        }
        self.globals.copy(instruction);
    }

    pub fn id(&mut self) -> Id {
        self.next_id = self.next_id.saturating_add(1);
        self.next_id - 1
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.declared_capabilities.contains(&capability)
    }

    pub fn require(&mut self, capability: Capability) {
        if self.declared_capabilities.insert(capability) {
            self.capabilities.emit(Op::Capability, &[capability as u32]);
        }
    }

    /// Declares an extension, unless the module is of a version that includes it.
    pub fn require_extension(&mut self, name: &'static str, core_in_minor_version: u32) {
        if self.module.minor_version() < core_in_minor_version && !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }

    /// Raises an older module to SPIR-V 1.4. Call it before any declaration is kept.
    pub fn require_version_1_4(&mut self) {
        self.is_upgraded = self.module.minor_version() < 4;
    }

    pub fn require_addresses(&mut self) {
        self.require(Capability::PhysicalStorageBufferAddresses);
        self.require_extension("SPV_KHR_physical_storage_buffer", 5);
        self.memory_model[0] = AddressingModel::PhysicalStorageBuffer64 as u32;
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, values: &[u32]) {
        self.annotations.emit(Op::Decorate, &[&[id, decoration as u32], values].concat());
    }

    pub fn bind(&mut self, variable: Id, [set, binding]: [u32; 2]) {
        self.decorate(variable, Decoration::DescriptorSet, &[set]);
        self.decorate(variable, Decoration::Binding, &[binding]);
    }

    /// A type that is no other, so that it can have decorations of its own.
    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.emit(op, &[&[id], operands].concat());
        id
    }

    /// The one type or constant with these operands.
    pub fn shared(&mut self, op: Op, operands: &[u32]) -> Id {
        let key = (op, operands.to_vec());
        if let Some(&id) = self.shared.get(&key) {
            return id;
        }
        let (id, mut operands) = (self.id(), operands.to_vec());
        operands.insert(usize::from(op.is_constant()), id);
        self.globals.emit(op, &operands);
        self.shared.insert(key, id);
        id
    }

    pub fn bool_type(&mut self) -> Id {
        self.shared(Op::TypeBool, &[])
    }

    pub fn uint_type(&mut self) -> Id {
        self.shared(Op::TypeInt, &[32, 0])
    }

    pub fn float_type(&mut self) -> Id {
        self.shared(Op::TypeFloat, &[32])
    }

    /// A vector of `scalar`, or `scalar` itself for one component.
    pub fn vector_type(&mut self, scalar: Id, components: u32) -> Id {
        match components {
            1 => scalar,
            _ => self.shared(Op::TypeVector, &[scalar, components]),
        }
    }

    pub fn uvec_type(&mut self, components: u32) -> Id {
        let uint = self.uint_type();
        self.vector_type(uint, components)
    }

    /// An array that has no layout, and is unbounded without a `length`.
    pub fn array_type(&mut self, element: Id, length: Option<u32>) -> Id {
        match length.map(|length| self.uint(length)) {
            Some(length) => self.shared(Op::TypeArray, &[element, length]),
            None => self.shared(Op::TypeRuntimeArray, &[element]),
        }
    }

    /// A block whose one member has the decorations `access`.
    pub fn block_type(&mut self, member: Id, access: &[Decoration]) -> Id {
        let block = self.new_type(Op::TypeStruct, &[member]);
        self.decorate(block, Decoration::Block, &[]);
        self.annotations.emit(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]);
        for &decoration in access {
            self.annotations.emit(Op::MemberDecorate, &[block, 0, decoration as u32]);
        }
        block
    }

    /// An array to put in a block, which is unbounded without a `length`.
    pub fn strided_array_type(&mut self, element: Id, stride: u32, length: Option<u32>) -> Id {
        let array = match length.map(|length| self.uint(length.max(1))) {
            Some(length) => self.new_type(Op::TypeArray, &[element, length]),
            None => self.new_type(Op::TypeRuntimeArray, &[element]),
        };
        self.decorate(array, Decoration::ArrayStride, &[stride]);
        array
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.shared(Op::TypePointer, &[class as u32, pointee])
    }

    pub fn constant(&mut self, type_id: Id, bits: u32) -> Id {
        self.shared(Op::Constant, &[type_id, bits])
    }

    pub fn zero(&mut self, type_id: Id) -> Id {
        self.shared(Op::ConstantNull, &[type_id])
    }

    pub fn uint(&mut self, value: u32) -> Id {
        let uint = self.uint_type();
        self.constant(uint, value)
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Id) -> Id {
        let id = self.id();
        self.redeclare_variable(id, class, pointee);
        // From SPIR-V 1.4, an entry point lists every global that it uses.
        let is_varying = matches!(class, StorageClass::Input | StorageClass::Output);
        if is_varying || self.module.minor_version() >= 4 {
            self.interface.push(id);
        }
        id
    }

    pub fn redeclare_variable(&mut self, id: Id, class: StorageClass, pointee: Id) {
        let pointer = self.pointer_type(class, pointee);
        self.globals.emit(Op::Variable, &[pointer, id, class as u32]);
    }

    /// A uniform buffer that holds `length` `uvec4`s.
    pub fn uniform_vectors(&mut self, binding: [u32; 2], length: u32) -> Id {
        let uvec4 = self.uvec_type(4);
        let array = self.strided_array_type(uvec4, 16, Some(length));
        let block = self.block_type(array, &[]);
        let variable = self.variable(StorageClass::Uniform, block);
        self.bind(variable, binding);
        variable
    }

    pub fn finish(mut self) -> Vec<u32> {
        let entry = &self.module.entry;
        if self.is_upgraded {
            let variables = self.globals.instructions().filter(|next| next.op == Op::Variable);
            self.interface = variables.filter_map(|it| it.operands.get(1).copied()).collect();
        }
        self.interface.retain(|id| !self.removed.contains(id));
        let operands = [&[entry.model, entry.function][..], &string_words("main"), &self.interface];
        self.preamble.emit(Op::MemoryModel, &self.memory_model);
        self.preamble.emit(Op::EntryPoint, &operands.concat());
        for name in self.extensions {
            self.capabilities.emit(Op::Extension, &string_words(name));
        }

        let mut words = self.module.words[..HEADER_WORDS].to_vec();
        words[BOUND_WORD] = self.next_id;
        if self.is_upgraded {
            words[VERSION_WORD] = u32::from_be_bytes([0, 1, 4, 0]);
        }
        words.extend([self.capabilities.0, self.preamble.0, self.modes.0].concat());
        for note in self.debug.instructions().chain(self.annotations.instructions()) {
            let names_an_id = !matches!(note.op, Op::SourceExtension | Op::ModuleProcessed);
            if !(names_an_id && note.operands.first().is_some_and(|id| self.removed.contains(id))) {
                words.extend(note.words);
            }
        }
        words.extend([self.globals.0, self.code.0, self.functions.helpers.0].concat());
        words
    }
}
