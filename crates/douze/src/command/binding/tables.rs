//! What the CPU finds when it follows a table, as a shader would.

use std::sync::Arc;

use douze_map::BindingPlan;
use douze_shader::ResourceKind;
use douze_shader::abi::{HeapEntry, Tag};
use douze_types::{Register, RootSource};
use douze_vk::{Descriptor, HeapBuffer};

use super::Binder;

use crate::pipeline::BindPoint;

/// One descriptor that a binding reads.
#[derive(Clone)]
pub(super) struct TableSlot {
    heap: Arc<HeapBuffer>,
    /// Its place in the heap, which may be past the end.
    pub index: u32,
    pub register: Register,
    pub binding: BindingPlan,
}

impl Binder {
    /// Each element of `binding`, if it is in a table that is set.
    pub(super) fn slots(
        &self,
        point: BindPoint,
        binding: &BindingPlan,
    ) -> impl Iterator<Item = TableSlot> {
        let heap = self.heaps[binding.register.class.heap_type() as usize].as_ref();
        let first = match binding.source {
            RootSource::Table { parameter, offset, .. } => {
                Some(self.arguments[point as usize].table_start(parameter).saturating_add(offset))
            }
            _ => None,
        };
        let first = heap.zip(first).map(|(heap, index)| TableSlot {
            heap: heap.0.buffer.clone(),
            index,
            register: binding.register,
            binding: *binding,
        });
        (0..binding.count).map_while(move |element| Some(first.as_ref()?.element(element)))
    }
}

impl TableSlot {
    /// The slot that is `element` places on from this one.
    pub fn element(&self, element: u32) -> Self {
        let register =
            Register { index: self.register.index.saturating_add(element), ..self.register };
        Self { index: self.index.saturating_add(element), register, ..self.clone() }
    }

    /// What the heap holds now; `None` past its end.
    pub fn descriptor(&self) -> Option<Descriptor> {
        (self.index < self.heap.count()).then(|| self.heap.get(self.index))
    }

    /// Whether the program may write it between recording and submission.
    pub fn is_volatile(&self) -> bool {
        matches!(self.binding.source, RootSource::Table { volatile: true, .. })
    }

    /// What a shader would use of the descriptor now. It is blank where the shader would read null.
    pub fn entry(&self) -> HeapEntry {
        let BindingPlan { kind, has_atomics, .. } = self.binding;
        let Descriptor { entry, counter, .. } = self.descriptor().unwrap_or_default();
        let entry = if kind == ResourceKind::Counter { counter } else { entry };
        if Tag(entry.key as u8).suits(kind, has_atomics) { entry } else { HeapEntry::default() }
    }
}
