//! Follows each pointer that starts at a resource, and replaces the instructions that use it.
//!
//! The rewritten code has no such pointers. An access chain only extends the [`Pointer`] that its
//! id stands for, and a load, store or atomic turns that into checked code. This is possible
//! because `Module::parse` refuses code that passes a resource's pointer where it cannot be seen.
//!
//! Each method returns `None` for an instruction that is to stay as it is.

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, MemoryAccess, Op, StorageClass};

use super::access_log::LoggedArray;
use super::address::Coherence;
use super::bound_texels::BoundTexels;
use super::buffer_pointer::BufferPointer;
use super::buffers::{Atomic, Buffers};
use super::code::{Index, Output};
use super::formats::Formats;
use super::images::{Images, TexelPointer};
use super::lookup::{Placed, Pointer};
use super::root::Root;
use super::writer::Writer;
use super::{Placement, Rebinding, bound};
use crate::abi::ViewArray;
use crate::binary::{Id, Instruction};
use crate::layout::Layout;
use crate::resources::is_resource;
use crate::types::Shape;
use crate::{Module, ResourceKind};

pub(super) struct Lowering<'a> {
    module: &'a Module,
    /// The resources that keep their variables, by variable and by each copy of an array's pointer.
    kept: FxHashMap<Id, Placed<'a>>,
    pointers: FxHashMap<Id, Pointer<'a>>,
    /// The elements that the current function has looked up at its top, by variable and index.
    hoisted: FxHashMap<(Id, u32), Pointer<'a>>,
    has_heap_images: bool,
    has_bound_buffers: bool,
    buffers: Buffers<'a>,
    images: Images<'a>,
    formats: Formats<'a>,
    formatless_loads: bool,
    bound_texels: BoundTexels,
    /// What is left of [`Layout::budget`]. Only a module with inconsistent types can exhaust it.
    budget: u64,
}

impl<'a> Lowering<'a> {
    pub fn new(module: &'a Module, rebinding: &'a Rebinding, writer: &mut Writer<'_>) -> Self {
        let placed = (0..).zip(module.resources().iter().zip(&rebinding.placements));
        let placed = placed.map(|(index, (resource, &placement))| {
            let is_indexed =
                resource.count != Some(1) && matches!(placement, Placement::Heap { .. });
            let logged = rebinding.log_accesses.filter(|_| is_indexed).map(|log| LoggedArray {
                first_word: log.first_word,
                number: log.first_resource.wrapping_add(index),
            });
            Placed { resource, placement, logged }
        });
        let by_variable = placed.clone().map(|it| (it.resource.variable, it));
        let (kept, replaced): (FxHashMap<_, _>, FxHashMap<_, _>) =
            by_variable.partition(|(_, it)| it.kept_binding().is_some());

        let declared = module.known.variables.iter().filter(|it| is_resource(it)).map(|it| it.id);
        writer.removed.extend(declared.filter(|id| !module.usage.used.contains(id)));
        writer.removed.extend(replaced.keys());

        let has_bound_buffers = placed.clone().any(|it| {
            matches!(it.placement, Placement::Bound { .. })
                && ViewArray::of(it.resource.kind).is_none()
        });
        let in_heap = placed.filter(|it| matches!(it.placement, Placement::Heap { .. }));
        let images = in_heap.clone().filter(|it| {
            matches!(
                it.resource.kind,
                ResourceKind::Texture { .. } | ResourceKind::TypedBuffer { .. }
            )
        });
        let coherent = images.clone().filter(|it| {
            let access = it.access(module);
            access.is_coherent || access.is_volatile
        });
        let coherent_types = coherent.map(|it| it.element_type(module)).collect();
        let has_sampler_arrays = in_heap.clone().any(|it| {
            it.resource.kind == ResourceKind::Sampler
                && (it.is_array(module) || it.is_in_local_table())
        });
        let mut bound_texels = BoundTexels::default();
        kept.values().filter(|_| rebinding.texel_ranges).for_each(|&it| bound_texels.add(it));
        Self {
            module,
            bound_texels,
            formatless_loads: rebinding.formatless_loads,
            kept,
            pointers: replaced.into_iter().map(|(id, it)| (id, Pointer::Resource(it))).collect(),
            hoisted: FxHashMap::default(),
            has_bound_buffers,
            has_heap_images: images.count() > 0,
            buffers: Buffers::new(rebinding),
            images: Images::new(rebinding, coherent_types, has_sampler_arrays),
            formats: Formats::new(module, rebinding),
            budget: Layout::budget(&module.words),
        }
    }

    /// The reader of the root words.
    pub fn root(&mut self) -> &mut Root {
        &mut self.buffers.root
    }

    /// Writes what replaces a declaration.
    pub fn redeclare(
        &mut self,
        instruction: Instruction<'_>,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        match (instruction.op, instruction.operands) {
            // Slang declares this for every typed UAV, and all loads are about to get a format.
            (Op::Capability, &[capability])
                if capability == Capability::StorageImageReadWithoutFormat as u32 =>
            {
                (!self.formatless_loads).then_some(())
            }
            // Buffers that are reached by address are no arrays of descriptors. Only the capability
            // that these two imply is still needed.
            (Op::Capability, &[capability]) if !self.has_bound_buffers => {
                use Capability::*;
                let unneeded =
                    [StorageBufferArrayNonUniformIndexing, UniformBufferArrayNonUniformIndexing];
                let is_unneeded = unneeded.contains(&Capability::from_u32(capability)?);
                is_unneeded.then(|| writer.require(ShaderNonUniform))
            }
            (Op::TypeImage | Op::TypeSampledImage, _) if self.has_heap_images => {
                self.images.redeclare(instruction, writer)
            }
            (Op::TypeImage, _) => self.formats.redeclare(instruction, writer),
            (Op::Decorate, &[id, decoration, _]) if self.kept.contains_key(&id) => {
                let decoration = Decoration::from_u32(decoration)?;
                matches!(decoration, Decoration::DescriptorSet | Decoration::Binding).then_some(())
            }
            (Op::Variable, &[_, id, class, ..]) => {
                let placed = *self.kept.get(&id)?;
                let mut whole = self.formats.element_type(id, placed.element_type(self.module));
                if placed.is_array(self.module) {
                    whole = writer.array_type(whole, bound::padded(placed.resource.count));
                }
                writer.redeclare_variable(id, StorageClass::from_u32(class)?, whole);
                writer.bind(id, placed.kept_binding()?);
                Some(())
            }
            _ => None,
        }
    }

    /// Writes what replaces an instruction of a function.
    pub fn rewrite(&mut self, instruction: Instruction<'_>, writer: &mut Writer<'_>) -> Option<()> {
        if self.bound_texels.rewrite(instruction, &mut self.buffers.storage, writer).is_some() {
            return Some(());
        }
        let Instruction { op, operands, .. } = instruction;
        match (op, operands) {
            (Op::Function, _) => {
                self.hoisted = FxHashMap::default();
                self.buffers.root.begin_function();
                None
            }
            (
                Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject,
                &[_, id, base, ref path @ ..],
            ) if self.pointers.contains_key(&base) => {
                let pointer = self.chain(base, path, writer)?;
                self.define(id, pointer, writer)
            }
            (Op::Load, &[type_id, id, pointer, ref access @ ..])
                if self.pointers.contains_key(&pointer) =>
            {
                self.load(Output { type_id, id }, pointer, access, writer)
            }
            (Op::CopyObject, &[_, id, base])
                if self.kept.get(&base).is_some_and(|it| it.is_array(self.module)) =>
            {
                self.kept.insert(id, self.kept[&base]);
                writer.removed.insert(id);
                Some(())
            }
            (Op::AccessChain | Op::InBoundsAccessChain | Op::Load, &[_, _, base, ..])
                if !self.pointers.contains_key(&base) =>
            {
                self.rewrite_kept(instruction, base, writer)
            }
            (Op::Store, &[pointer, value, ref access @ ..]) => {
                self.whole(pointer, access, writer)?.store(value, &mut self.buffers, writer)
            }
            (Op::CopyMemory, &[target, source, ref access @ ..]) => {
                self.copy(target, source, access, writer)
            }
            (Op::ArrayLength, &[type_id, id, pointer, member]) => {
                let Pointer::Buffer(block) = self.resolve(pointer, writer)? else { return None };
                let length = block.part(Index::Constant(member), writer)?.array_length(writer)?;
                writer.define(Op::CopyObject, Output { type_id, id }, &[length]);
                Some(())
            }
            (Op::ImageTexelPointer, &[pointer_type, id, image, coordinate, sample]) => {
                let Pointer::View(view) = self.resolve(image, writer)? else { return None };
                let texel_type = self.module.known.pointee_of(pointer_type);
                let texel = TexelPointer { view, texel_type, coordinate, sample };
                self.define(id, Pointer::Texel(texel), writer)
            }
            (Op::AtomicStore, &[pointer, ref arguments @ ..]) => {
                self.atomic(pointer, &Atomic { op, output: None, arguments }, writer)
            }
            (_, &[type_id, id, pointer, ref arguments @ ..]) if is_atomic(op) => {
                let output = Some(Output { type_id, id });
                self.atomic(pointer, &Atomic { op, output, arguments }, writer)
            }
            _ => self.images.rewrite(instruction, writer),
        }
    }

    fn define(&mut self, id: Id, pointer: Pointer<'a>, writer: &mut Writer<'_>) -> Option<()> {
        self.pointers.insert(id, pointer);
        writer.removed.insert(id);
        Some(())
    }

    /// A constant element is the same throughout a function, so it is looked up once, at the top.
    /// One that is logged stays where it is, since its branch may not be taken.
    fn element(
        &mut self,
        placed: Placed<'a>,
        index: Index,
        writer: &mut Writer<'_>,
    ) -> Pointer<'a> {
        let mut look_up =
            |writer: &mut Writer<'_>| placed.look_up(index, &mut self.buffers, writer);
        let (Index::Constant(constant), None) = (index, placed.logged) else {
            return look_up(writer);
        };
        let entry = self.hoisted.entry((placed.resource.variable, constant));
        entry.or_insert_with(|| writer.in_prologue(look_up)).clone()
    }

    /// What `id` stands for, where a single resource has been looked up.
    fn resolve(&mut self, id: Id, writer: &mut Writer<'_>) -> Option<Pointer<'a>> {
        Some(match self.pointers.get(&id)?.clone() {
            Pointer::Resource(placed) if !placed.is_array(self.module) => {
                self.element(placed, Index::Constant(0), writer)
            }
            other => other,
        })
    }

    fn chain(&mut self, base: Id, path: &[Id], writer: &mut Writer<'_>) -> Option<Pointer<'a>> {
        path.iter().try_fold(self.resolve(base, writer)?, |pointer, &index| {
            let index = writer.index(index);
            match pointer {
                Pointer::Resource(array) => Some(self.element(array, index, writer)),
                Pointer::Buffer(whole) => whole.part(index, writer).map(Pointer::Buffer),
                Pointer::View(_) | Pointer::Texel(_) | Pointer::Structure(_) => None,
            }
        })
    }

    /// A pointer into a buffer, for a load or store that has the memory operands `access`.
    fn whole(&mut self, id: Id, access: &[u32], writer: &mut Writer<'_>) -> Option<BufferPointer> {
        let Pointer::Buffer(mut pointer) = self.resolve(id, writer)? else { return None };
        let parts = Some(pointer.layout.parts).filter(|&parts| parts <= Layout::MAX_PARTS)?;
        self.budget = self.budget.checked_sub(parts.into())?;
        let mask = MemoryAccess::from_bits_retain(access.first().copied().unwrap_or(0));
        pointer.buffer.access.is_volatile |= mask.contains(MemoryAccess::VOLATILE);
        pointer.buffer.coherence = Coherence::of(access);
        Some(pointer)
    }

    fn load(
        &mut self,
        output: Output,
        pointer: Id,
        access: &[u32],
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        match self.resolve(pointer, writer)? {
            Pointer::View(view) => self.images.load(view, output, writer),
            Pointer::Structure(address) => {
                writer.define(Op::ConvertUToAccelerationStructureKHR, output, &[address]);
            }
            _ => {
                let value = self.whole(pointer, access, writer)?.load(&mut self.buffers, writer)?;
                writer.define(Op::CopyObject, output, &[value]);
            }
        }
        Some(())
    }

    fn copy(
        &mut self,
        target: Id,
        source: Id,
        access: &[u32],
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let [to, from] = [target, source].map(|pointer| self.whole(pointer, access, writer));
        let value = match from {
            Some(from) => from.load(&mut self.buffers, writer)?,
            None => writer.compute(Op::Load, to.as_ref()?.layout.type_id, &[source]),
        };
        match to {
            Some(to) => to.store(value, &mut self.buffers, writer)?,
            None => writer.code.emit(Op::Store, &[target, value]),
        }
        Some(())
    }

    fn atomic(&mut self, pointer: Id, atomic: &Atomic<'_>, writer: &mut Writer<'_>) -> Option<()> {
        match self.pointers.get(&pointer)? {
            Pointer::Buffer(scalar) => scalar.atomic(atomic, &mut self.buffers, writer),
            Pointer::Texel(texel) => self.images.atomic(*texel, atomic, writer),
            Pointer::Resource(_) | Pointer::View(_) | Pointer::Structure(_) => None,
        }
    }

    /// An access to a resource that keeps its variable has its index clamped, and may change type.
    fn rewrite_kept(
        &mut self,
        instruction: Instruction<'_>,
        base: Id,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let (op, mut operands) = (instruction.op, instruction.operands.to_vec());
        if matches!(self.module.known.type_of(operands[0]).shape, Shape::Sampler) {
            self.images.note_static_sampler(operands[1]);
        }
        let mut chosen = None;
        if let Some(placed) = self.kept.get(&base) {
            operands[2] = placed.resource.variable;
            if let Some(index) = operands.get_mut(3).filter(|_| placed.is_array(self.module)) {
                let element = bound::clamp(writer.index(*index), placed.resource.count, writer);
                (*index, chosen) = (writer.index_value(element), Some(element));
            }
        }
        self.bound_texels.follow(operands[1], operands[2], chosen);
        if op != Op::Load
            && matches!(
                self.module.known.type_of(operands[0]).shape,
                Shape::Pointer { is_uniform: true, .. }
            )
        {
            for index in operands.iter_mut().skip(3) {
                *index = bound::clamp_in_constants(*index, writer);
            }
        }
        operands[0] = self.formats.result_type(op, base, writer).unwrap_or(operands[0]);
        writer.code.emit(op, &operands);
        Some(())
    }
}

/// Whether the instruction is an atomic that has a result.
pub(super) fn is_atomic(op: Op) -> bool {
    (Op::AtomicExchange as u32..=Op::AtomicXor as u32).contains(&(op as u32))
        || matches!(op, Op::AtomicLoad | Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}
