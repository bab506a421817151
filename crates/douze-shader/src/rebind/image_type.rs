//! An image type as a shader declares it, and the type of the view that stands behind it.

use spirv::{Capability, Dim, Op};

use super::Rebinding;
use super::formats::{UNKNOWN, one_channel};
use super::view_arrays::ViewType;
use super::writer::Writer;
use crate::abi::ViewArray;
use crate::binary::Id;

#[derive(Clone, Copy)]
pub(super) struct ImageType {
    texel: Id,
    dim: Dim,
    is_arrayed: bool,
    is_multisampled: bool,
    is_storage: bool,
    format: u32,
    /// Whether the view is an array though the shader declares a single texture.
    pub gains_layer: bool,
    formatless_uavs: bool,
    formatless_loads: bool,
    is_coherent: bool,
}

impl ImageType {
    /// From the operands of `OpTypeImage`, after its id.
    pub fn new(operands: &[u32], is_coherent: bool, rebinding: &Rebinding) -> Option<Self> {
        let &[texel, dim, _, arrayed, multisampled, sampled, format, ..] = operands else {
            return None;
        };
        let dim = Dim::from_u32(dim)?;
        let can_be_array =
            matches!(dim, Dim::Dim1D | Dim::Dim2D) || dim == Dim::DimCube && rebinding.cube_arrays;
        let gains_layer = rebinding.array_views && can_be_array && arrayed == 0;
        Some(Self {
            texel,
            dim,
            is_arrayed: arrayed != 0 || gains_layer,
            is_multisampled: multisampled != 0,
            is_storage: sampled == 2,
            format,
            gains_layer,
            formatless_uavs: rebinding.formatless_uavs,
            formatless_loads: rebinding.formatless_loads,
            is_coherent,
        })
    }

    pub fn is_buffer(self) -> bool {
        self.dim == Dim::DimBuffer
    }

    /// The components of a coordinate before the layer, in a type that gains one.
    pub fn coordinates(self) -> u32 {
        match self.dim {
            Dim::Dim1D => 1,
            Dim::Dim2D => 2,
            _ => 3,
        }
    }

    /// The type of the view that the instruction `op` is to work on.
    pub fn view(self, op: Op, writer: &mut Writer<'_>) -> ViewType {
        // Compilers guess a format from the HLSL type, where D3D takes the view's. Only atomics
        // cannot do without, and on some devices loads.
        let needs_format = op == Op::ImageTexelPointer
            || matches!(op, Op::ImageRead | Op::ImageSparseRead) && !self.formatless_loads;
        let format = match self.format {
            // Slang gives none to floats, nor to an image from a directly indexed heap.
            UNKNOWN if needs_format => one_channel(writer.module.known.type_of(self.texel).scalar),
            declared if needs_format || self.is_storage && !self.formatless_uavs => declared,
            _ => UNKNOWN,
        };
        match op {
            _ if format != UNKNOWN => {}
            Op::ImageWrite => writer.require(Capability::StorageImageWriteWithoutFormat),
            Op::ImageRead | Op::ImageSparseRead => {
                writer.require(Capability::StorageImageReadWithoutFormat);
            }
            _ => {}
        }
        match (self.gains_layer, self.dim, self.is_storage) {
            (true, Dim::DimCube, false) => writer.require(Capability::SampledCubeArray),
            (true, Dim::DimCube, true) => writer.require(Capability::ImageCubeArray),
            (true, _, true) if self.is_multisampled => writer.require(Capability::ImageMSArray),
            _ => {}
        }
        let [arrayed, multisampled] = [self.is_arrayed, self.is_multisampled].map(u32::from);
        // Vulkan ignores the depth operand; 2 says that it is unknown.
        let (depth, sampled) = (2, 1 + u32::from(self.is_storage));
        let operands = [self.texel, self.dim as u32, depth, arrayed, multisampled, sampled, format];
        let array = match (self.is_buffer(), self.is_storage) {
            (false, false) => ViewArray::SampledImage,
            (false, true) => ViewArray::StorageImage,
            (true, false) => ViewArray::UniformTexelBuffer,
            (true, true) => ViewArray::StorageTexelBuffer,
        };
        let type_id = writer.shared(Op::TypeImage, &operands);
        ViewType { array, type_id, is_coherent: self.is_coherent }
    }
}
