//! What reflection needs to know of a type.
//!
//! SPIR-V declares a type after its parts, so each summary is built from finished ones and nothing
//! here recurses.

use std::fmt;

use douze_types::{ComponentType, ViewShape};
use spirv::{Dim, ImageFormat, Op};

use crate::binary::Id;
use crate::declarations::{Declarations, MatrixLayout};

/// The kind of number that a shader sees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// Floating point, which is also how normalised formats read.
    #[default]
    Float,
    /// Signed integers.
    Int,
    /// Unsigned integers.
    Uint,
}

impl From<ComponentType> for Scalar {
    fn from(component: ComponentType) -> Self {
        match component {
            ComponentType::Sint => Self::Int,
            ComponentType::Uint => Self::Uint,
            _ => Self::Float,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum Shape {
    #[default]
    Other,
    /// A scalar or a vector.
    Numeric,
    Struct,
    /// The length is `None` for a runtime array.
    Array {
        element: Id,
        length: Option<u32>,
    },
    Pointer {
        /// Whether its storage class is that of constant buffers.
        is_uniform: bool,
        pointee: Id,
    },
    /// The shape is `None` for a typed buffer.
    Image {
        shape: Option<ViewShape>,
        storage: bool,
    },
    Sampler,
    AccelerationStructure,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Type {
    pub shape: Shape,
    /// The innermost scalar type; for a struct, that of its first member.
    pub scalar: Scalar,
    pub scalar_id: Id,
    /// The length of the innermost vector.
    pub components: u32,
    /// How many locations it takes as an input or output.
    pub locations: u32,
    /// Whether it is an image that leaves its format to the view.
    pub is_formatless: bool,
    /// Its size in a buffer, short of `last_matrix`.
    pub bytes: u32,
    /// The size of its numbers alone, for memory that has no explicit layout.
    pub packed_bytes: u32,
    /// The columns of the matrix that it ends in, whose stride only the enclosing struct knows.
    last_matrix: Option<u32>,
}

impl Type {
    /// The summary of the type that an instruction declares, with its id.
    pub fn declare(op: Op, operands: &[u32], known: &Declarations) -> Option<(Id, Self)> {
        let (&id, operands) = operands.split_first()?;
        let number = |scalar, bits: u32| Self {
            shape: Shape::Numeric,
            scalar,
            scalar_id: id,
            components: 1,
            locations: 1,
            bytes: bits / 8,
            packed_bytes: bits / 8,
            ..Self::default()
        };
        let declared = match (op, operands) {
            (Op::TypeFloat, &[bits, ..]) => number(Scalar::Float, bits),
            (Op::TypeInt, &[bits, 0]) => number(Scalar::Uint, bits),
            (Op::TypeInt, &[bits, _]) => number(Scalar::Int, bits),
            (Op::TypeVector, &[part, components]) => {
                let part = known.type_of(part);
                let bytes = part.bytes.saturating_mul(components);
                Self { components, bytes, packed_bytes: bytes, ..part }
            }
            (Op::TypeMatrix, &[column, locations]) => {
                let (shape, last_matrix) = (Shape::Other, Some(locations));
                let column = known.type_of(column);
                let packed_bytes = column.packed_bytes.saturating_mul(locations);
                Self { shape, locations, bytes: 0, packed_bytes, last_matrix, ..column }
            }
            (Op::TypeArray, &[element, length]) => {
                Self::array(id, element, Some(*known.constants.get(&length)?), known)
            }
            (Op::TypeRuntimeArray, &[element]) => Self::array(id, element, None, known),
            (Op::TypeStruct, members) => Self::structure(id, members, known),
            (Op::TypePointer, &[class, pointee]) => Self::of(Shape::Pointer {
                pointee,
                is_uniform: class == spirv::StorageClass::Uniform as u32,
            }),
            (Op::TypeAccelerationStructureKHR, _) => Self::of(Shape::AccelerationStructure),
            (Op::TypeSampler, _) => Self::of(Shape::Sampler),
            (Op::TypeImage, &[texel, dim, _, arrayed, multisampled, sampled, format, ..]) => {
                let shape = match Dim::from_u32(dim)? {
                    Dim::DimBuffer => None,
                    dim => Some(view_shape(dim, arrayed != 0, multisampled != 0)?),
                };
                Self {
                    shape: Shape::Image { shape, storage: sampled == 2 },
                    is_formatless: format == ImageFormat::Unknown as u32,
                    ..known.type_of(texel)
                }
            }
            _ => return None,
        };
        Some((id, declared))
    }

    fn of(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }

    fn array(id: Id, element: Id, length: Option<u32>, known: &Declarations) -> Self {
        let (part, count) = (known.type_of(element), length.unwrap_or(1));
        let stride = known.decorations_of(id).array_stride;
        Self {
            shape: Shape::Array { element, length },
            locations: part.locations.saturating_mul(count),
            packed_bytes: part.packed_bytes.saturating_mul(count),
            bytes: stride.saturating_mul(count.saturating_sub(1)).saturating_add(part.bytes),
            ..part
        }
    }

    fn structure(id: Id, members: &[Id], known: &Declarations) -> Self {
        let first = members.first().map(|&member| known.type_of(member)).unwrap_or_default();
        let mut whole = Self {
            shape: Shape::Struct,
            locations: 0,
            bytes: 0,
            packed_bytes: 0,
            last_matrix: None,
            ..first
        };
        for (index, &member) in (0..).zip(members) {
            let part = known.type_of(member);
            let layout = known.members.get(&(id, index)).copied().unwrap_or_default();
            let size = part.bytes.saturating_add(part.matrix_bytes(layout.matrix));
            whole.bytes = whole.bytes.max(layout.offset.saturating_add(size));
            whole.locations = whole.locations.saturating_add(part.locations);
            whole.packed_bytes = whole.packed_bytes.saturating_add(part.packed_bytes);
        }
        whole
    }

    fn matrix_bytes(&self, layout: MatrixLayout) -> u32 {
        let Some(columns) = self.last_matrix else { return 0 };
        let (vectors, length) = match layout.row_major {
            true => (self.components, columns),
            false => (columns, self.components),
        };
        let last = length.saturating_mul(4);
        layout.stride.saturating_mul(vectors.saturating_sub(1)).saturating_add(last)
    }
}

fn view_shape(dim: Dim, arrayed: bool, multisampled: bool) -> Option<ViewShape> {
    use ViewShape::*;
    let [single, array] = match (dim, multisampled) {
        (Dim::Dim1D, _) => [Texture1d, Texture1dArray],
        (Dim::Dim2D, false) => [Texture2d, Texture2dArray],
        (Dim::Dim2D, true) => [Texture2dMs, Texture2dMsArray],
        (Dim::Dim3D, _) => [Texture3d; 2],
        (Dim::DimCube, _) => [TextureCube, TextureCubeArray],
        _ => return None,
    };
    Some(if arrayed { array } else { single })
}
