//! Everything that a module declares before its first function, indexed by id.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};

use crate::binary::{Id, instructions, split_string};
use crate::layout::Layout;
use crate::types::{Shape, Type};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Decorations {
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub location: Option<u32>,
    pub component: u32,
    pub built_in: Option<BuiltIn>,
    /// The variable that holds this buffer's UAV counter.
    pub counter: Option<Id>,
    pub array_stride: u32,
    pub stream: u32,
    pub has_index: bool,
    pub is_buffer_block: bool,
    pub is_coherent: bool,
    pub is_volatile: bool,
    pub is_read_only: bool,
    pub is_per_patch: bool,
    pub is_per_primitive: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct MatrixLayout {
    pub stride: u32,
    pub row_major: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct MemberLayout {
    pub offset: u32,
    pub matrix: MatrixLayout,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Variable {
    pub id: Id,
    pub pointee: Id,
    pub class: StorageClass,
}

#[derive(Debug, Clone)]
pub(crate) struct EntryPoint {
    pub model: u32,
    pub function: Id,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Declarations {
    /// Whether dxil-spirv made the module.
    pub is_translated: bool,
    pub capabilities: Vec<u32>,
    pub has_ray_queries: bool,
    pub entry_points: Vec<EntryPoint>,
    pub modes: FxHashSet<ExecutionMode>,
    pub group_size: Option<[u32; 3]>,
    /// The most vertices and the most primitives that it outputs, where it says.
    pub output_counts: [u32; 2],
    pub names: FxHashMap<Id, String>,
    pub semantics: FxHashMap<Id, String>,
    pub members: FxHashMap<(Id, u32), MemberLayout>,
    pub constants: FxHashMap<Id, u32>,
    pub variables: Vec<Variable>,
    decorations: FxHashMap<Id, Decorations>,
    types: FxHashMap<Id, Type>,
    layouts: FxHashMap<Id, Arc<Layout>>,
}

impl Declarations {
    /// Names are cut to this many words, since reflection copies them for each use.
    const MAX_NAME_WORDS: usize = 64;

    pub fn read(module: &[u32]) -> Self {
        let mut known = Self::default();
        for instruction in instructions(module).take_while(|next| next.op != Op::Function) {
            known.add(instruction.op, instruction.operands);
        }
        known
    }

    pub fn type_of(&self, id: Id) -> Type {
        self.types.get(&id).copied().unwrap_or_default()
    }

    pub fn layout_of(&self, id: Id) -> Arc<Layout> {
        self.layouts.get(&id).cloned().unwrap_or_default()
    }

    /// The element type and length of an array. Any other type is one element.
    pub fn element_of(&self, id: Id) -> (Id, Option<u32>) {
        match self.type_of(id).shape {
            Shape::Array { element, length } => (element, length),
            _ => (id, Some(1)),
        }
    }

    pub fn pointee_of(&self, pointer_type: Id) -> Id {
        match self.type_of(pointer_type).shape {
            Shape::Pointer { pointee, .. } => pointee,
            _ => 0,
        }
    }

    pub fn decorations_of(&self, id: Id) -> Decorations {
        self.decorations.get(&id).copied().unwrap_or_default()
    }

    pub fn name_of(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| format!("%{id}"))
    }

    pub fn built_in(&self, wanted: BuiltIn) -> Option<Variable> {
        let is_wanted = |id| self.decorations_of(id).built_in == Some(wanted);
        self.variables.iter().copied().find(|variable| is_wanted(variable.id))
    }

    fn add(&mut self, op: Op, operands: &[u32]) {
        let text = |words: &[u32]| split_string(&words[..words.len().min(Self::MAX_NAME_WORDS)]).0;
        match (op, operands) {
            (Op::Capability, &[capability]) => self.capabilities.push(capability),
            (Op::TypeRayQueryKHR, _) => self.has_ray_queries = true,
            (Op::EntryPoint, &[model, function, ..]) => {
                self.entry_points.push(EntryPoint { model, function });
            }
            (Op::ExecutionMode, &[_, mode, x, y, z]) if mode == ExecutionMode::LocalSize as u32 => {
                self.group_size = Some([x, y, z]);
            }
            (Op::ExecutionMode, &[_, mode, count])
                if mode == ExecutionMode::OutputVertices as u32 =>
            {
                self.output_counts[0] = count;
            }
            (Op::ExecutionMode, &[_, mode, count])
                if mode == ExecutionMode::OutputPrimitivesEXT as u32 =>
            {
                self.output_counts[1] = count;
            }
            (Op::ExecutionMode, &[_, mode, ..]) => self.modes.extend(ExecutionMode::from_u32(mode)),
            (Op::Name, &[id, ref name @ ..]) => self.names.extend([(id, text(name))]),
            (Op::DecorateString, &[id, decoration, ref semantic @ ..])
                if decoration == Decoration::UserSemantic as u32 =>
            {
                self.semantics.insert(id, text(semantic));
            }
            (Op::Decorate | Op::DecorateId, &[id, decoration, ref values @ ..]) => {
                self.decorate(id, Decoration::from_u32(decoration), values.first().copied());
            }
            (Op::MemberDecorate, &[id, member, decoration, ref values @ ..]) => {
                let layout = self.members.entry((id, member)).or_default();
                match (Decoration::from_u32(decoration), values) {
                    (Some(Decoration::Offset), &[offset]) => layout.offset = offset,
                    (Some(Decoration::MatrixStride), &[stride]) => layout.matrix.stride = stride,
                    (Some(Decoration::RowMajor), _) => layout.matrix.row_major = true,
                    (
                        access @ Some(
                            Decoration::NonWritable | Decoration::Coherent | Decoration::Volatile,
                        ),
                        _,
                    ) => self.decorate(id, access, None),
                    _ => {}
                }
            }
            (Op::Constant | Op::SpecConstant, &[_, id, low, ref high @ ..]) => {
                let fits = high.iter().all(|&word| word == 0);
                self.constants.insert(id, if fits { low } else { u32::MAX });
            }
            (Op::Variable, &[pointer_type, id, class, ..]) => {
                let pointee = self.pointee_of(pointer_type);
                let variable = |class| Variable { id, pointee, class };
                self.variables.extend(StorageClass::from_u32(class).map(variable));
            }
            _ => {
                let declared = Type::declare(op, operands, self);
                self.types.extend(declared);
                let layout = Layout::declare(op, operands, self);
                self.layouts.extend(layout.map(|layout| (layout.type_id, Arc::new(layout))));
            }
        }
    }

    fn decorate(&mut self, id: Id, decoration: Option<Decoration>, value: Option<u32>) {
        let Some(decoration) = decoration else { return };
        let known = self.decorations.entry(id).or_default();
        match decoration {
            Decoration::DescriptorSet => known.set = value,
            Decoration::Binding => known.binding = value,
            Decoration::Location => known.location = value,
            Decoration::Component => known.component = value.unwrap_or(0),
            Decoration::BuiltIn => known.built_in = value.and_then(BuiltIn::from_u32),
            Decoration::CounterBuffer => known.counter = value,
            Decoration::ArrayStride => known.array_stride = value.unwrap_or(0),
            Decoration::Stream => known.stream = value.unwrap_or(0),
            Decoration::Index => known.has_index = true,
            Decoration::BufferBlock => known.is_buffer_block = true,
            Decoration::Coherent => known.is_coherent = true,
            Decoration::Volatile => known.is_volatile = true,
            Decoration::NonWritable => known.is_read_only = true,
            Decoration::Patch => known.is_per_patch = true,
            Decoration::PerPrimitiveEXT => known.is_per_primitive = true,
            _ => {}
        }
    }
}
