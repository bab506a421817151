//! Reads the root words, wherever they are stored. Each is read once, at the top of a function.

use rustc_hash::FxHashMap;
use spirv::Op;
use spirv::StorageClass::{
    PhysicalStorageBuffer, Private, PushConstant, ShaderRecordBufferKHR, Uniform,
};

use super::address::{Access, Address, Pointers, load_aligned};
use super::writer::Writer;
use super::{Rebinding, RootStorage, draw_index};
use crate::abi::{HANDLE_INCREMENT, SHADER_RECORD, root_header};
use crate::binary::Id;

const MAX_ROOT_WORDS: u32 = 112;
const MAX_RECORD_WORDS: u32 = 1024;

pub(super) struct Root {
    storage: RootStorage,
    length: u32,
    record_length: u32,
    /// The shader record, once something has read it.
    record: Option<Id>,
    /// The push constants or the uniform buffer, once something has read them.
    variable: Option<Id>,
    /// The type of all the words, where they are behind an address.
    array_type: Option<Id>,
    pub pointers: Pointers,
    /// The words that the current function has read.
    words: FxHashMap<u32, Id>,
    /// The runs of words that it has copied to private arrays.
    copies: FxHashMap<(u32, u32), Id>,
}

impl Root {
    pub fn new(rebinding: &Rebinding) -> Self {
        Self {
            storage: rebinding.root_storage,
            length: rebinding.root_words.min(MAX_ROOT_WORDS),
            record_length: rebinding.record_words.min(MAX_RECORD_WORDS),
            record: None,
            variable: None,
            array_type: None,
            pointers: Pointers::default(),
            words: FxHashMap::default(),
            copies: FxHashMap::default(),
        }
    }

    pub fn begin_function(&mut self) {
        (self.words, self.copies) = Default::default();
    }

    /// The word `first + offset`, or 0 if there is none.
    pub fn word(&mut self, first: u32, offset: u32, writer: &mut Writer<'_>) -> Id {
        let word = first.saturating_add(offset);
        if word >= self.length && word.wrapping_sub(SHADER_RECORD) >= self.record_length {
            return writer.uint(0);
        }
        if let Some(&value) = self.words.get(&word) {
            return value;
        }
        let value = writer.in_prologue(|writer| self.load(word, writer));
        self.words.insert(word, value);
        value
    }

    pub fn address(&mut self, first: u32, writer: &mut Writer<'_>) -> Address {
        Address { low: self.word(first, 0, writer), high: self.word(first, 1, writer) }
    }

    /// The index in its heap at which the table of `word` starts.
    pub fn table_start(&mut self, word: u32, writer: &mut Writer<'_>) -> Id {
        let value = self.word(word, 0, writer);
        if word < SHADER_RECORD {
            value
        } else {
            writer.math_with(Op::UDiv, value, HANDLE_INCREMENT)
        }
    }

    /// The size of the root descriptor at `first`. A local one has `largest`, unless it is null.
    pub fn buffer_size(&mut self, first: u32, largest: u32, writer: &mut Writer<'_>) -> Id {
        if first < SHADER_RECORD {
            return self.word(first, 2, writer);
        }
        let (Address { low, high }, largest) = (self.address(first, writer), writer.uint(largest));
        let bits = writer.math(Op::BitwiseOr, &[low, high]);
        let is_set = writer.test_with(Op::INotEqual, bits, 0);
        writer.value_or(is_set, largest, 0)
    }

    /// The address of the record table, and so of zeros that are always safe to read.
    pub fn records(&mut self, writer: &mut Writer<'_>) -> Address {
        self.address(root_header::RECORDS, writer)
    }

    /// Word `index` of the `count` from `first`, or 0 beyond them.
    ///
    /// Push constants must be indexed uniformly, so this indexes a private copy.
    pub fn indexed_word(
        &mut self,
        first: u32,
        count: u32,
        index: Id,
        writer: &mut Writer<'_>,
    ) -> Id {
        let count = count.min(self.length.max(self.record_length));
        let copy = self.copies.get(&(first, count)).copied();
        let copy = copy.unwrap_or_else(|| writer.in_prologue(|it| self.copy(first, count, it)));
        let (uint, last) = (writer.uint_type(), writer.uint(count));
        let index = writer.min(index, last);
        writer.load(Private, uint, &[copy, index])
    }

    fn copy(&mut self, first: u32, count: u32, writer: &mut Writer<'_>) -> Id {
        let mut words: Vec<Id> = (0..count).map(|word| self.word(first, word, writer)).collect();
        words.push(writer.uint(0));
        let uint = writer.uint_type();
        let array = writer.array_type(uint, Some(count + 1));
        let variable = writer.variable(Private, array);
        let value = writer.compute(Op::CompositeConstruct, array, &words);
        writer.code.emit(Op::Store, &[variable, value]);
        self.copies.insert((first, count), variable);
        variable
    }

    fn load(&mut self, word: u32, writer: &mut Writer<'_>) -> Id {
        let (uint, length) = (writer.uint_type(), self.length);
        if let Some(word) = word.checked_sub(SHADER_RECORD) {
            let variable = *(self.record).get_or_insert_with(|| {
                words_block(ShaderRecordBufferKHR, self.record_length, writer)
            });
            let path = [variable, writer.uint(0), writer.uint(word)];
            return writer.load(ShaderRecordBufferKHR, uint, &path);
        }
        match self.storage {
            RootStorage::PushConstants => self.push_constant(word, length, writer),
            RootStorage::Address | RootStorage::PerDraw { .. } => {
                let [low, high] = [0, 1].map(|word| self.push_constant(word, 2, writer));
                let mut address = Address { low, high };
                if let RootStorage::PerDraw { stride, .. } = self.storage {
                    let index = draw_index::load(writer);
                    address = address.plus(writer.math_with(Op::IMul, index, stride), writer);
                }
                let array = *(self.array_type)
                    .get_or_insert_with(|| writer.strided_array_type(uint, 4, Some(length)));
                let words = self.pointers.to(array, address, Access::CONSTANT, writer);
                let path = [words, writer.uint(word)];
                let pointer = writer.pointer(PhysicalStorageBuffer, uint, &path);
                load_aligned(pointer, uint, 4, writer)
            }
            RootStorage::UniformBuffer { set, binding } => {
                let variable = *(self.variable).get_or_insert_with(|| {
                    writer.uniform_vectors([set, binding], length.div_ceil(4))
                });
                let path = [variable, writer.uint(0), writer.uint(word / 4), writer.uint(word % 4)];
                writer.load(Uniform, uint, &path)
            }
        }
    }

    fn push_constant(&mut self, word: u32, length: u32, writer: &mut Writer<'_>) -> Id {
        let uint = writer.uint_type();
        let variable =
            *self.variable.get_or_insert_with(|| words_block(PushConstant, length, writer));
        let path = [variable, writer.uint(0), writer.uint(word)];
        writer.load(PushConstant, uint, &path)
    }
}

/// A variable of `class` that holds `length` words.
fn words_block(class: spirv::StorageClass, length: u32, writer: &mut Writer<'_>) -> Id {
    let uint = writer.uint_type();
    let array = writer.strided_array_type(uint, 4, Some(length));
    let block = writer.block_type(array, &[]);
    writer.variable(class, block)
}
