//! A module under construction, whose sections can grow in any order.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, Op, StorageClass};

use crate::Module;
use crate::binary::{
    BOUND_WORD, HEADER_WORDS, Id, Instruction, Section, split_string, string_words,
};

pub(super) struct Writer<'a> {
    module: &'a Module,
    next_id: Id,
    capabilities: Section,
    /// Extensions come first here, so more can be put in front.
    preamble: Section,
    interface: Vec<Id>,
    pub modes: Section,
    debug: Section,
    pub annotations: Section,
    pub globals: Section,
    pub code: Section,
    /// Types by opcode and operands. SPIR-V forbids declaring a scalar or vector type twice.
    types: FxHashMap<(Op, [u32; 2]), Id>,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self {
            module,
            next_id: module.words[BOUND_WORD],
            capabilities: Section::default(),
            preamble: Section::default(),
            interface: Vec::new(),
            modes: Section::default(),
            debug: Section::default(),
            annotations: Section::default(),
            globals: Section::default(),
            code: Section::default(),
            types: FxHashMap::default(),
        }
    }

    /// Files one of the original declarations under its section.
    pub fn keep(&mut self, instruction: Instruction<'_>) {
        let Instruction { op, operands, .. } = instruction;
        match (op, operands) {
            (Op::TypeInt | Op::TypeVector, &[id, a, b]) => self.types.insert((op, [a, b]), id),
            (Op::TypeFloat, &[id, bits]) => self.types.insert((op, [bits, 0]), id),
            _ => None,
        };
        let section = match op {
            Op::EntryPoint => {
                let after_name = split_string(operands.get(2..).unwrap_or_default()).1;
                return self.interface.extend(after_name);
            }
            Op::Capability => &mut self.capabilities,
            Op::Extension | Op::ExtInstImport | Op::MemoryModel => &mut self.preamble,
            Op::ExecutionMode | Op::ExecutionModeId => &mut self.modes,
            Op::String | Op::SourceExtension | Op::Name | Op::MemberName | Op::ModuleProcessed => {
                &mut self.debug
            }
            _ if op.is_annotation() => &mut self.annotations,
            _ => &mut self.globals,
        };
        section.copy(instruction);
    }

    pub fn id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.module.capabilities().contains(&capability) {
            self.capabilities.emit(Op::Capability, &[capability as u32]);
        }
    }

    pub fn require_extension(&mut self, name: &str) {
        let rest = std::mem::take(&mut self.preamble.0);
        self.preamble.emit(Op::Extension, &string_words(name));
        self.preamble.0.extend(rest);
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, values: &[u32]) {
        self.annotations.emit(Op::Decorate, &[&[id, decoration as u32], values].concat());
    }

    fn shared_type(&mut self, op: Op, key: [u32; 2], operands: usize) -> Id {
        if let Some(&id) = self.types.get(&(op, key)) {
            return id;
        }
        let id = self.id();
        self.globals.emit(op, &[&[id], &key[..operands]].concat());
        self.types.insert((op, key), id);
        id
    }

    pub fn uint_type(&mut self) -> Id {
        self.shared_type(Op::TypeInt, [32, 0], 2)
    }

    pub fn float_type(&mut self) -> Id {
        self.shared_type(Op::TypeFloat, [32, 0], 1)
    }

    /// A vector of `scalar`, or `scalar` itself for one component.
    pub fn vector_type(&mut self, scalar: Id, components: u32) -> Id {
        match components {
            1 => scalar,
            _ => self.shared_type(Op::TypeVector, [scalar, components], 2),
        }
    }

    /// An array of descriptors, which is unbounded without a `length`.
    pub fn array_type(&mut self, element: Id, length: Option<u32>) -> Id {
        match length.map(|length| self.uint(length)) {
            Some(length) => self.shared_type(Op::TypeArray, [element, length], 2),
            None => self.shared_type(Op::TypeRuntimeArray, [element, 0], 1),
        }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.shared_type(Op::TypePointer, [class as u32, pointee], 2)
    }

    pub fn constant(&mut self, type_id: Id, bits: u32) -> Id {
        if let Some(&id) = self.types.get(&(Op::Constant, [type_id, bits])) {
            return id;
        }
        let id = self.id();
        self.globals.emit(Op::Constant, &[type_id, id, bits]);
        self.types.insert((Op::Constant, [type_id, bits]), id);
        id
    }

    pub fn uint(&mut self, value: u32) -> Id {
        let uint = self.uint_type();
        self.constant(uint, value)
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Id) -> Id {
        let (pointer, id) = (self.pointer_type(class, pointee), self.id());
        self.globals.emit(Op::Variable, &[pointer, id, class as u32]);
        // From SPIR-V 1.4, an entry point lists every global that it uses.
        let is_varying = matches!(class, StorageClass::Input | StorageClass::Output);
        if is_varying || self.module.minor_version() >= 4 {
            self.interface.push(id);
        }
        id
    }

    /// Appends an instruction that has a result to the code.
    pub fn compute(&mut self, op: Op, result_type: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.emit(op, &[&[result_type, id], operands].concat());
        id
    }

    pub fn finish(mut self, removed: &FxHashSet<Id>) -> Vec<u32> {
        let entry = &self.module.entry;
        self.interface.retain(|id| !removed.contains(id));
        let operands = [&[entry.model, entry.function][..], &string_words("main"), &self.interface];
        self.preamble.emit(Op::EntryPoint, &operands.concat());

        let mut words = self.module.words[..HEADER_WORDS].to_vec();
        words[BOUND_WORD] = self.next_id;
        let Self { capabilities, preamble, modes, debug, annotations, globals, code, .. } = self;
        let sections = [capabilities, preamble, modes, debug, annotations, globals, code];
        words.extend(sections.into_iter().flat_map(|section| section.0));
        words
    }
}
