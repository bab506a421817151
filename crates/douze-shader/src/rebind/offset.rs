//! Byte offsets that cannot wrap.
//!
//! A shader may compute any index, and `index * stride` could wrap back into the buffer. So offsets
//! saturate at `u32::MAX`, where no access fits. The constant part stays apart, which leaves one
//! comparison for each turn of a loop.

use spirv::Op;

use super::code::Index;
use super::writer::Writer;
use crate::binary::Id;

#[derive(Debug, Clone, Copy)]
pub(super) struct Offset {
    pub constant: u32,
    pub computed: Option<Id>,
    /// A power of two that divides the buffer's address and the computed part.
    granularity: u32,
}

impl Offset {
    /// The start of a buffer whose address has this alignment.
    pub fn start(alignment: u32) -> Self {
        Self { constant: 0, computed: None, granularity: alignment }
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { constant: self.constant.saturating_add(bytes), ..self }
    }

    pub fn plus_elements(self, index: Index, stride: u32, writer: &mut Writer<'_>) -> Self {
        let index = match index {
            Index::Constant(index) => return self.plus(index.saturating_mul(stride)),
            Index::Computed(index) => index,
        };
        let fits = writer.test_with(Op::ULessThanEqual, index, u32::MAX / stride.max(1));
        let product = writer.math_with(Op::IMul, index, stride);
        let mut computed = writer.value_or(fits, product, u32::MAX);
        if let Some(earlier) = self.computed {
            let sum = writer.math(Op::IAdd, &[earlier, computed]);
            let fits = writer.test(Op::UGreaterThanEqual, sum, earlier);
            computed = writer.value_or(fits, sum, u32::MAX);
        }
        let granularity = 1 << (self.granularity | stride).trailing_zeros();
        Self { computed: Some(computed), granularity, ..self }
    }

    /// The alignment of the address at this offset.
    pub fn alignment(self) -> u32 {
        1 << (self.granularity | self.constant).trailing_zeros()
    }

    /// Whether the `bytes` from here lie within `size`. `bytes` is at least 1.
    pub fn fits(self, bytes: u32, size: Id, writer: &mut Writer<'_>) -> Id {
        let last = writer.uint(self.plus(bytes - 1).constant);
        let Some(computed) = self.computed else { return writer.test(Op::ULessThan, last, size) };
        let room = writer.saturating_sub(size, last);
        writer.test(Op::ULessThan, computed, room)
    }

    /// The offset as one value, which may have wrapped unless it [fits](Self::fits).
    pub fn value(self, writer: &mut Writer<'_>) -> Id {
        match (self.computed, self.constant) {
            (None, constant) => writer.uint(constant),
            (Some(computed), 0) => computed,
            (Some(computed), constant) => writer.math_with(Op::IAdd, computed, constant),
        }
    }
}
