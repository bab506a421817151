//! Checked loads, stores and atomics of one scalar or vector, in each kind of memory.
//!
//! A load never branches: if it fails its check, it reads from somewhere safe and gives zeros.
//! Stores and atomics are skipped.

use spirv::Op;

use super::Rebinding;
use super::address::{Access, Address, Coherence};
use super::bound::{StorageBuffers, StorageDescriptor};
use super::code::Output;
use super::offset::Offset;
use super::root::Root;
use super::writer::Writer;
use crate::binary::Id;

#[derive(Debug, Clone, Copy)]
pub(super) enum Memory {
    RootWords {
        first_word: u32,
        words: u32,
    },
    Address(Address),
    /// The view begins `start` bytes into the descriptor.
    Bound {
        descriptor: StorageDescriptor,
        start: Id,
    },
}

/// A view of a buffer, as values of the shader.
#[derive(Debug, Clone, Copy)]
pub(super) struct Buffer {
    pub memory: Memory,
    pub size: Id,
    pub access: Access,
    pub coherence: Coherence,
}

/// From one to four scalars that lie side by side.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub offset: Offset,
    pub scalar: Id,
    pub scalar_bytes: u32,
    pub count: u32,
}

/// An atomic instruction without its pointer.
pub(super) struct Atomic<'a> {
    pub op: Op,
    pub output: Option<Output>,
    pub arguments: &'a [Id],
}

impl Atomic<'_> {
    /// Writes it for another pointer, with [copies](Writer::guarded) of the arguments.
    pub fn write(&self, pointer: Id, arguments: &[Id], writer: &mut Writer<'_>) -> Option<Id> {
        let operands = [&[pointer], arguments].concat();
        if self.output.is_none() {
            writer.code.emit(self.op, &operands);
        }
        self.output.map(|output| writer.compute(self.op, output.type_id, &operands))
    }
}

pub(super) struct Buffers<'a> {
    pub root: Root,
    pub storage: StorageBuffers<'a>,
}

impl<'a> Buffers<'a> {
    pub fn new(rebinding: &'a Rebinding) -> Self {
        Self { root: Root::new(rebinding), storage: StorageBuffers::new(rebinding) }
    }

    pub fn load(&mut self, buffer: Buffer, run: Run, writer: &mut Writer<'_>) -> Id {
        let type_id = writer.vector_type(run.scalar, run.count);
        match buffer.memory {
            Memory::RootWords { first_word, words } => {
                let fits = run.offset.computed.map(|_| run.offset.fits(1, buffer.size, writer));
                let load = |index| self.root_scalar(first_word, words, run, index, writer);
                let scalars: Vec<Id> = (0..run.count).map(load).collect();
                let value = writer.vector(run.scalar, &scalars);
                fits.map_or(value, |fits| writer.zero_unless(fits, value, type_id, run.count))
            }
            Memory::Address(base) => {
                let fits = run.fits(buffer, writer);
                let zeros = self.root.records(writer);
                let address = base.plus(run.offset.value(writer), writer).or(fits, zeros, writer);
                let pointer = self.root.pointers.to(type_id, address, buffer.access, writer);
                let operands = buffer.coherence.operands(&[pointer], Some(run.offset.alignment()));
                writer.compute(Op::Load, type_id, &operands)
            }
            Memory::Bound { descriptor, start } => {
                let (fits, first) = (run.fits(buffer, writer), run.first_index(start, writer));
                let load = |index| {
                    let index = writer.math_with(Op::IAdd, first, index);
                    let index = writer.value_or(fits, index, 0);
                    let pointer =
                        self.storage.pointer(descriptor, buffer.access, run.unit(), index, writer);
                    writer.compute(
                        Op::Load,
                        run.scalar,
                        &buffer.coherence.operands(&[pointer], None),
                    )
                };
                let scalars: Vec<Id> = (0..run.count).map(load).collect();
                let value = writer.vector(run.scalar, &scalars);
                writer.zero_unless(fits, value, type_id, run.count)
            }
        }
    }

    pub fn store(&mut self, buffer: Buffer, run: Run, value: Id, writer: &mut Writer<'_>) {
        let Some((fits, place)) = run.locate(buffer, writer) else { return };
        writer.guarded(fits, &[place[0], place[1], value], None, |writer, inputs| {
            let (place, value) = ([inputs[0], inputs[1]], inputs[2]);
            if let Memory::Address(_) = buffer.memory {
                let pointer = self.pointer(buffer, run, place, writer);
                let alignment = Some(run.offset.alignment());
                writer
                    .code
                    .emit(Op::Store, &buffer.coherence.operands(&[pointer, value], alignment));
                return None;
            }
            let scalars = writer.components(value, run.scalar, run.count, run.count);
            for (index, scalar) in (0..).zip(scalars) {
                let place = [place[0], writer.math_with(Op::IAdd, place[1], index)];
                let pointer = self.pointer(buffer, run, place, writer);
                writer.code.emit(Op::Store, &buffer.coherence.operands(&[pointer, scalar], None));
            }
            None
        });
    }

    pub fn atomic(
        &mut self,
        buffer: Buffer,
        run: Run,
        atomic: &Atomic<'_>,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let (mut fits, place) = run.locate(buffer, writer)?;
        // A view may start at any word, and GPUs fault on a wider atomic that is misaligned.
        if matches!(buffer.memory, Memory::Address(_)) && run.scalar_bytes > 4 {
            let excess = writer.math_with(Op::BitwiseAnd, place[0], run.scalar_bytes - 1);
            let is_aligned = writer.test_with(Op::IEqual, excess, 0);
            fits = writer.and(fits, is_aligned);
        }
        let inputs = [&place, atomic.arguments].concat();
        writer.guarded(fits, &inputs, atomic.output, |writer, inputs| {
            let pointer = self.pointer(buffer, run, [inputs[0], inputs[1]], writer);
            atomic.write(pointer, &inputs[2..], writer)
        });
        Some(())
    }

    /// A pointer to a place that [`Run::locate`] gave. A bound one is to a single scalar.
    fn pointer(&mut self, buffer: Buffer, run: Run, place: [Id; 2], writer: &mut Writer<'_>) -> Id {
        if let Memory::Bound { descriptor, .. } = buffer.memory {
            let descriptor = StorageDescriptor { element: place[0], ..descriptor };
            return self.storage.pointer(descriptor, buffer.access, run.unit(), place[1], writer);
        }
        let ([low, high], type_id) = (place, writer.vector_type(run.scalar, run.count));
        self.root.pointers.to(type_id, Address { low, high }, buffer.access, writer)
    }

    /// Scalar `index` of a run among root constants. It is a word, or a part of one.
    fn root_scalar(
        &mut self,
        first_word: u32,
        words: u32,
        run: Run,
        index: u32,
        writer: &mut Writer<'_>,
    ) -> Id {
        let offset = run.offset.plus(index * run.scalar_bytes);
        let word = match offset.computed {
            None if offset.constant / 4 >= words => writer.uint(0),
            None => self.root.word(first_word, offset.constant / 4, writer),
            Some(_) => {
                let bytes = offset.value(writer);
                let word = writer.math_with(Op::ShiftRightLogical, bytes, 2);
                self.root.indexed_word(first_word, words, word, writer)
            }
        };
        if run.scalar_bytes >= 4 {
            return word;
        }
        let parts = writer.vector_type(run.scalar, 4 / run.scalar_bytes);
        let (parts, bytes) = (writer.compute(Op::Bitcast, parts, &[word]), offset.value(writer));
        let byte = writer.math_with(Op::BitwiseAnd, bytes, 3);
        let part = writer.math_with(Op::UDiv, byte, run.scalar_bytes);
        writer.compute(Op::VectorExtractDynamic, run.scalar, &[parts, part])
    }
}

impl Run {
    fn unit(self) -> (Id, u32) {
        (self.scalar, self.scalar_bytes)
    }

    fn fits(self, buffer: Buffer, writer: &mut Writer<'_>) -> Id {
        self.offset.fits(self.scalar_bytes * self.count, buffer.size, writer)
    }

    /// The index of its first scalar, in a descriptor whose view begins at byte `start`.
    fn first_index(self, start: Id, writer: &mut Writer<'_>) -> Id {
        let offset = self.offset.value(writer);
        let bytes = writer.math(Op::IAdd, &[start, offset]);
        writer.math_with(Op::ShiftRightLogical, bytes, self.scalar_bytes.ilog2())
    }

    /// Whether it fits a buffer that can be written, and two words that say where it is: an
    /// address, or a descriptor's element and an index within that.
    fn locate(self, buffer: Buffer, writer: &mut Writer<'_>) -> Option<(Id, [Id; 2])> {
        let place = match buffer.memory {
            Memory::RootWords { .. } => return None,
            Memory::Address(base) => {
                let address = base.plus(self.offset.value(writer), writer);
                [address.low, address.high]
            }
            Memory::Bound { descriptor, start } => {
                [descriptor.element, self.first_index(start, writer)]
            }
        };
        Some((self.fits(buffer, writer), place))
    }
}
