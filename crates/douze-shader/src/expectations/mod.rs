//! What a shader's code expects of the descriptors behind its resources.
//!
//! Binding needs none of this, since whatever is bound reads safely. The debug layer uses it to tell
//! a program that it will read zeros, or the wrong bytes. It must not cry wolf, so every figure is a
//! lower bound: a member that is declared and never read does not count, and an array that is
//! indexed at run time counts as its first element.

mod paths;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Op, StorageClass};

use self::paths::{Flow, Paths};
use crate::binary::{GENERATOR_WORD, Id, Instruction, instructions};
use crate::declarations::MatrixLayout;
use crate::layout::{Form, Layout};
use crate::{Module, ResourceKind, ShaderResource};

/// How dxil-spirv signs its modules. It makes every structured buffer an array of words.
const DXIL_SPIRV: u32 = 30017;

const COMPARISONS: &[Op] = &[
    Op::ImageSampleDrefImplicitLod,
    Op::ImageSampleDrefExplicitLod,
    Op::ImageDrefGather,
    Op::ImageSparseSampleDrefImplicitLod,
    Op::ImageSparseSampleDrefExplicitLod,
    Op::ImageSparseDrefGather,
];

const PLAIN_SAMPLES: &[Op] = &[
    Op::ImageSampleImplicitLod,
    Op::ImageSampleExplicitLod,
    Op::ImageGather,
    Op::ImageSparseSampleImplicitLod,
    Op::ImageSparseSampleExplicitLod,
    Op::ImageSparseGather,
];

/// What the code expects of one resource.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Expectation {
    /// Whether every invocation that writes anything uses it. A branch can switch the others off.
    pub is_always_used: bool,
    /// For a constant buffer, the end of the last member that the code reads.
    pub bytes_read: u32,
    /// For a structured buffer, the bytes of one element. A raw buffer counts as one of words.
    pub stride: Option<u32>,
    /// Whether it is the sampler of a comparison.
    pub compares: bool,
    /// Whether it is the sampler of a sample or a gather that compares nothing.
    pub filters: bool,
}

/// A pointer into a resource, or a value that was loaded from it and has only been taken apart.
#[derive(Clone)]
struct ResourcePointer {
    /// An index into [`Module::resources`].
    resource: usize,
    layout: Arc<Layout>,
    offset: u32,
    matrix: MatrixLayout,
}

impl ResourcePointer {
    fn part(&self, index: u32) -> Option<Self> {
        let MatrixLayout { stride, row_major } = self.matrix;
        let (layout, step) = match &self.layout.form {
            Form::Struct { members } => {
                let (member, layout) = members.get(index as usize)?;
                let (offset, matrix) = (self.offset.saturating_add(member.offset), member.matrix);
                return Some(Self { layout: layout.clone(), offset, matrix, ..*self });
            }
            Form::Array { element, stride, .. } => (element, *stride),
            Form::Matrix { column, .. } => (column, if row_major { 4 } else { stride }),
            Form::Vector { component, .. } if row_major => (component, stride),
            Form::Vector { component, .. } => (component, component.components()?.1),
            Form::Scalar { .. } | Form::Opaque => return None,
        };
        let offset = self.offset.saturating_add(index.saturating_mul(step));
        Some(Self { layout: layout.clone(), offset, ..*self })
    }

    /// The end of what is read when all of it is used.
    fn end(&self) -> u32 {
        let last = match &self.layout.form {
            Form::Scalar { bytes } => return self.offset.saturating_add(*bytes),
            Form::Vector { count, .. } | Form::Matrix { count, .. } => count - 1,
            Form::Struct { members } => members.len().saturating_sub(1) as u32,
            Form::Array { .. } | Form::Opaque => 0,
        };
        self.part(last).map_or(0, |part| part.end())
    }
}

struct Reader<'a> {
    module: &'a Module,
    places: FxHashMap<Id, ResourcePointer>,
    /// The image and the sampler of each combination of the two.
    combined: FxHashMap<Id, [Id; 2]>,
    /// The variables that a store makes a difference to.
    outputs: FxHashSet<Id>,
    found: Vec<Expectation>,
    flow: Flow,
}

impl Module {
    /// What the code expects of each of [`resources`](Self::resources).
    pub fn expectations(&self) -> Vec<Expectation> {
        let place = |(index, resource): (usize, &ShaderResource)| {
            let (layout, matrix) =
                (self.known.layout_of(resource.pointee), MatrixLayout::default());
            (resource.variable, ResourcePointer { resource: index, layout, offset: 0, matrix })
        };
        let is_output = |class| !matches!(class, StorageClass::Private | StorageClass::Workgroup);
        let outputs = self.known.variables.iter().filter(|variable| is_output(variable.class));
        let expect =
            |resource| Expectation { stride: self.stride_of(resource), ..Default::default() };
        let mut reader = Reader {
            module: self,
            places: self.resources().iter().enumerate().map(place).collect(),
            combined: FxHashMap::default(),
            outputs: outputs.map(|variable| variable.id).collect(),
            found: self.resources().iter().map(expect).collect(),
            flow: Flow::default(),
        };
        instructions(&self.words)
            .skip_while(|it| it.op != Op::Function)
            .for_each(|it| reader.read(it));
        let always_used = reader.flow.always_used(self.entry.function);
        for (index, found) in reader.found.iter_mut().enumerate() {
            found.is_always_used = always_used & Paths::bit(index) != 0;
        }
        reader.found
    }

    fn stride_of(&self, resource: &ShaderResource) -> Option<u32> {
        if self.words[GENERATOR_WORD] >> 16 == DXIL_SPIRV {
            return None;
        }
        let block = self.known.layout_of(self.known.element_of(resource.pointee).0);
        let (ResourceKind::Buffer { .. }, Form::Struct { members }) = (resource.kind, &block.form)
        else {
            return None;
        };
        match members.first()?.1.form {
            Form::Array { count: 0, stride, .. } => Some(stride),
            _ => None,
        }
    }
}

impl Reader<'_> {
    fn read(&mut self, Instruction { op, operands, .. }: Instruction<'_>) {
        let constants = &self.module.known.constants;
        match (op, operands) {
            _ if self.flow.follow(op, operands) => {}
            (Op::AccessChain | Op::InBoundsAccessChain, &[_, id, base, ref path @ ..]) => {
                path.iter().for_each(|&index| self.use_value(index));
                self.derive(
                    id,
                    base,
                    path.iter().map(|it| constants.get(it).copied().unwrap_or(0)),
                );
            }
            (Op::CompositeExtract, &[_, id, base, ref path @ ..]) => {
                self.derive(id, base, path.iter().copied())
            }
            (Op::Load | Op::CopyObject | Op::CopyLogical | Op::Bitcast, &[_, id, base, ..]) => {
                self.derive(id, base, [].into_iter());
            }
            (Op::VectorShuffle, &[_, _, first, second, ref components @ ..]) => {
                for &component in components.iter().filter(|_| first == second) {
                    self.places
                        .get(&first)
                        .and_then(|it| it.part(component % 4))
                        .inspect(|it| self.use_place(it));
                }
            }
            (Op::SampledImage, &[_, id, image, sampler]) => {
                _ = self.combined.insert(id, [image, sampler])
            }
            (Op::Store, &[pointer, value, ..]) => {
                let root = self.module.usage.roots.get(&pointer);
                self.flow.add(Paths::of(0, root.is_some_and(|root| self.outputs.contains(root))));
                [pointer, value].into_iter().for_each(|id| self.use_value(id));
            }
            (Op::ImageWrite | Op::AtomicStore | Op::EmitVertex, _) => {
                self.flow.add(Paths::of(0, true));
                operands.iter().take(3).for_each(|&id| self.use_value(id));
            }
            (_, &[_, _, first, ref rest @ ..]) if self.combined.contains_key(&first) => {
                self.sample(op, self.combined[&first]);
                rest.iter().take(1).for_each(|&id| self.use_value(id));
            }
            // The rest of these operands are literals, which could pass for ids.
            (Op::Line | Op::SelectionMerge | Op::LoopMerge | Op::Variable, _) => {}
            (Op::CompositeInsert, &[_, _, part, ..]) => self.use_value(part),
            (Op::ExtInst, _) => operands.iter().skip(4).for_each(|&id| self.use_value(id)),
            _ => {
                let is_atomic =
                    (Op::AtomicExchange as u32..=Op::AtomicXor as u32).contains(&(op as u32));
                self.flow.add(Paths::of(0, is_atomic));
                operands.iter().skip(2).for_each(|&id| self.use_value(id));
            }
        }
        if let (Op::BranchConditional | Op::Switch | Op::ReturnValue, Some(&value)) =
            (op, operands.first())
        {
            self.use_value(value);
        }
    }

    fn derive(&mut self, id: Id, base: Id, mut path: impl Iterator<Item = u32>) {
        let Some(base) = self.places.get(&base) else { return };
        let part = path.try_fold(base.clone(), |place, index| place.part(index));
        self.places.extend(part.map(|part| (id, part)));
    }

    fn sample(&mut self, op: Op, [image, sampler]: [Id; 2]) {
        self.use_value(image);
        self.use_value(sampler);
        let Some(sampler) = self.places.get(&sampler) else { return };
        let found = &mut self.found[sampler.resource];
        found.compares |= COMPARISONS.contains(&op);
        found.filters |= PLAIN_SAMPLES.contains(&op);
    }

    fn use_value(&mut self, id: Id) {
        self.places.get(&id).cloned().inspect(|place| self.use_place(place));
    }

    fn use_place(&mut self, place: &ResourcePointer) {
        self.flow.add(Paths::of(Paths::bit(place.resource), false));
        if self.module.resources()[place.resource].kind == ResourceKind::ConstantBuffer {
            let found = &mut self.found[place.resource];
            found.bytes_read = found.bytes_read.max(place.end());
        }
    }
}
