//! How a type lies in a buffer: the tree that the rewriter walks to turn a pointer into an offset.

use std::sync::Arc;

use spirv::Op;

use crate::binary::Id;
use crate::declarations::{Declarations, MemberLayout};

#[derive(Debug, Default)]
pub(crate) enum Form {
    /// Anything that a buffer cannot hold.
    #[default]
    Opaque,
    /// A number, or a physical pointer.
    Scalar {
        bytes: u32,
    },
    Vector {
        component: Arc<Layout>,
        count: u32,
    },
    Matrix {
        column: Arc<Layout>,
        count: u32,
    },
    /// The count is 0 for a runtime array.
    Array {
        element: Arc<Layout>,
        count: u32,
        stride: u32,
    },
    Struct {
        members: Vec<(MemberLayout, Arc<Layout>)>,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub type_id: Id,
    pub form: Form,
    /// How many values it is made of, itself included. Copying it whole takes code for each.
    pub parts: u32,
    depth: u32,
}

impl Layout {
    /// The most parts that one load or store may have. The largest constant buffer has 20,482.
    pub const MAX_PARTS: u32 = 1 << 15;
    /// Deeper types count as too large, which bounds every recursion over a layout.
    const MAX_DEPTH: u32 = 64;

    /// The most parts that all the loads and stores of a module may have together.
    pub fn budget(module: &[u32]) -> u64 {
        4 * (u64::from(Self::MAX_PARTS) + module.len() as u64)
    }

    /// The layout of the type that an instruction declares.
    pub fn declare(op: Op, operands: &[u32], known: &Declarations) -> Option<Self> {
        let (&type_id, operands) = operands.split_first()?;
        let array = |element, count| Form::Array {
            element: known.layout_of(element),
            count,
            stride: known.decorations_of(type_id).array_stride,
        };
        let form = match (op, operands) {
            (Op::TypeInt | Op::TypeFloat, &[bits @ (8 | 16 | 32 | 64), ..]) => {
                Form::Scalar { bytes: bits / 8 }
            }
            (Op::TypePointer | Op::TypeForwardPointer, _) => Form::Scalar { bytes: 8 },
            (Op::TypeVector, &[component, count @ 2..=4]) => {
                Form::Vector { component: known.layout_of(component), count }
            }
            (Op::TypeMatrix, &[column, count @ 2..=4]) => {
                Form::Matrix { column: known.layout_of(column), count }
            }
            (Op::TypeArray, &[element, length]) => array(element, *known.constants.get(&length)?),
            (Op::TypeRuntimeArray, &[element]) => array(element, 0),
            (Op::TypeStruct, members) => {
                let member = |(index, &member)| {
                    let place = known.members.get(&(type_id, index)).copied().unwrap_or_default();
                    (place, known.layout_of(member))
                };
                Form::Struct { members: (0..).zip(members).map(member).collect() }
            }
            _ => return None,
        };
        Some(Self::new(type_id, form))
    }

    fn new(type_id: Id, form: Form) -> Self {
        let (parts, depth) = match &form {
            Form::Opaque | Form::Scalar { .. } => (0, 0),
            Form::Vector { component: part, count }
            | Form::Matrix { column: part, count }
            | Form::Array { element: part, count, .. } => {
                (part.parts.max(1).saturating_mul(*count), part.depth)
            }
            Form::Struct { members } => members.iter().fold((0, 0), |(parts, depth), (_, it)| {
                (it.parts.max(1).saturating_add(parts), it.depth.max(depth))
            }),
        };
        match depth {
            Self::MAX_DEPTH.. => Self { type_id, form: Form::Opaque, parts: u32::MAX, depth },
            _ => Self { type_id, form, parts: parts.saturating_add(1), depth: depth + 1 },
        }
    }

    /// The type, size and number of the components of a scalar or a vector.
    pub fn components(&self) -> Option<(Id, u32, u32)> {
        let (scalar, count) = match &self.form {
            Form::Vector { component, count } => (&**component, *count),
            _ => (self, 1),
        };
        let Form::Scalar { bytes } = scalar.form else { return None };
        Some((scalar.type_id, bytes, count))
    }
}
