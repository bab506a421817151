//! Pointers into buffers, as a type and a byte offset.
//!
//! D3D packs buffers more tightly than Vulkan's layout rules allow, and checks each access by
//! itself. So no struct, array or matrix is read as such. It is taken apart by its decorations,
//! down to vectors, and those move as plain words.

use std::sync::Arc;

use spirv::Op;

use super::buffers::{Atomic, Buffer, Buffers, Run};
use super::code::Index;
use super::offset::Offset;
use super::writer::Writer;
use crate::binary::Id;
use crate::declarations::MatrixLayout;
use crate::layout::{Form, Layout};

#[derive(Clone)]
pub(super) struct BufferPointer {
    pub buffer: Buffer,
    pub layout: Arc<Layout>,
    offset: Offset,
    /// From the innermost struct member, which is where SPIR-V says how matrices lie.
    matrix: MatrixLayout,
    /// Whether this is a column of a row-major matrix, whose components are a row apart.
    is_scattered: bool,
}

impl BufferPointer {
    pub fn new(buffer: Buffer, layout: Arc<Layout>, alignment: u32) -> Self {
        let (offset, matrix) = (Offset::start(alignment), MatrixLayout::default());
        Self { buffer, layout, offset, matrix, is_scattered: false }
    }

    /// One step of an access chain.
    pub fn part(&self, index: Index, writer: &mut Writer<'_>) -> Option<Self> {
        let MatrixLayout { stride: matrix_stride, row_major } = self.matrix;
        let (part, stride, is_scattered) = match &self.layout.form {
            Form::Struct { members } => {
                let Index::Constant(index) = index else { return None };
                let (member, layout) = members.get(index as usize)?;
                let (offset, layout) = (self.offset.plus(member.offset), layout.clone());
                return Some(Self { layout, offset, matrix: member.matrix, ..*self });
            }
            Form::Array { element, stride, .. } => (element, *stride, false),
            Form::Matrix { column, .. } if row_major => (column, column.components()?.1, true),
            Form::Matrix { column, .. } => (column, matrix_stride, false),
            Form::Vector { component, .. } if self.is_scattered => {
                (component, matrix_stride, false)
            }
            Form::Vector { component, .. } => (component, component.components()?.1, false),
            Form::Scalar { .. } | Form::Opaque => return None,
        };
        let offset = self.offset.plus_elements(index, stride, writer);
        Some(Self { layout: part.clone(), offset, is_scattered, ..*self })
    }

    pub fn load(&self, buffers: &mut Buffers<'_>, writer: &mut Writer<'_>) -> Option<Id> {
        let type_id = self.layout.type_id;
        if let Some(run) = self.run(writer) {
            let value = buffers.load(self.buffer, run, writer);
            let loaded_type = writer.vector_type(run.scalar, run.count);
            return Some(cast(value, loaded_type, type_id, writer));
        }
        let parts = match self.load_by_rows(buffers, writer) {
            Some(columns) => columns,
            None => (0..self.part_count()?)
                .map(|index| self.part(Index::Constant(index), writer)?.load(buffers, writer))
                .collect::<Option<_>>()?,
        };
        Some(writer.compute(Op::CompositeConstruct, type_id, &parts))
    }

    pub fn store(
        &self,
        value: Id,
        buffers: &mut Buffers<'_>,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        if let Some(run) = self.run(writer) {
            let stored_type = writer.vector_type(run.scalar, run.count);
            let value = cast(value, self.layout.type_id, stored_type, writer);
            buffers.store(self.buffer, run, value, writer);
            return Some(());
        }
        (0..self.part_count()?).try_for_each(|index| {
            let part = self.part(Index::Constant(index), writer)?;
            let value = writer.compute(Op::CompositeExtract, part.layout.type_id, &[value, index]);
            part.store(value, buffers, writer)
        })
    }

    pub fn atomic(
        &self,
        atomic: &Atomic<'_>,
        buffers: &mut Buffers<'_>,
        writer: &mut Writer<'_>,
    ) -> Option<()> {
        let (scalar, scalar_bytes, count) = self.layout.components()?;
        let run = Run { offset: self.offset, scalar, scalar_bytes, count };
        buffers.atomic(self.buffer, run, atomic, writer)
    }

    /// How many whole elements of this runtime array the buffer has room for.
    pub fn array_length(&self, writer: &mut Writer<'_>) -> Option<Id> {
        let Form::Array { stride, .. } = self.layout.form else { return None };
        let start = self.offset.value(writer);
        let room = writer.saturating_sub(self.buffer.size, start);
        Some(writer.math_with(Op::UDiv, room, stride.max(1)))
    }

    fn part_count(&self) -> Option<u32> {
        match &self.layout.form {
            Form::Vector { count, .. } | Form::Matrix { count, .. } | Form::Array { count, .. } => {
                Some(*count)
            }
            Form::Struct { members } => Some(members.len() as u32),
            Form::Scalar { .. } | Form::Opaque => None,
        }
    }

    /// The one access that moves the whole value, if one can: up to four words, or narrower scalars.
    fn run(&self, writer: &mut Writer<'_>) -> Option<Run> {
        let (scalar, bytes, count) = self.layout.components().filter(|_| !self.is_scattered)?;
        let (offset, words) = (self.offset, bytes / 4 * count);
        match words {
            0 => Some(Run { offset, scalar, scalar_bytes: bytes, count }),
            1..=4 => {
                Some(Run { offset, scalar: writer.uint_type(), scalar_bytes: 4, count: words })
            }
            _ => None,
        }
    }

    /// The columns of a row-major matrix of 32-bit numbers, with one load for each row. This is
    /// HLSL's default packing, so it is worth more than a load for each number.
    fn load_by_rows(&self, buffers: &mut Buffers<'_>, writer: &mut Writer<'_>) -> Option<Vec<Id>> {
        let Form::Matrix { ref column, count } = self.layout.form else { return None };
        let (scalar, 4, row_count) = column.components().filter(|_| self.matrix.row_major)? else {
            return None;
        };
        let (uint, row_type) = (writer.uint_type(), writer.vector_type(scalar, count));
        let load_row = |row: u32| {
            let offset = self.offset.plus(row.saturating_mul(self.matrix.stride));
            let run = Run { offset, scalar: uint, scalar_bytes: 4, count };
            let words = buffers.load(self.buffer, run, writer);
            let row = writer.compute(Op::Bitcast, row_type, &[words]);
            writer.components(row, scalar, count, count)
        };
        let rows: Vec<Vec<Id>> = (0..row_count).map(load_row).collect();
        let column = |index| {
            let components: Vec<Id> = rows.iter().map(|row| row[index]).collect();
            writer.vector(scalar, &components)
        };
        Some((0..count as usize).map(column).collect())
    }
}

fn cast(value: Id, from: Id, to: Id, writer: &mut Writer<'_>) -> Id {
    if from == to { value } else { writer.compute(Op::Bitcast, to, &[value]) }
}
