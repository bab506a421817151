//! From the inputs of an acceleration structure to the geometries of a Vulkan build.
//!
//! The two APIs lay out vertices, boxes, transforms and instances alike, and number their flags
//! alike, so a build reads the program's buffers as they are.

use ash::vk;
use douze_types::{
    Boxes, BuildFlags, Format, Geometry, InstanceDesc, RaytracingError, RaytracingTier,
    StructureContents, StructureInputs, Triangles,
};
use smallvec::SmallVec;

use crate::{Capabilities, Features, has_descriptor_arrays, vulkan_format};

/// What Vulkan promises of every device.
const MAX_GEOMETRIES: u64 = (1 << 24) - 1;
const MAX_INSTANCES: u64 = (1 << 24) - 1;
const MAX_PRIMITIVES: u64 = (1 << 29) - 1;

type RawGeometry = vk::AccelerationStructureGeometryKHR<'static>;

/// The ray tracing that a device has. Shaders find structures and local root arguments by address,
/// so it needs descriptors on the GPU.
pub fn raytracing_tier(device: &Capabilities) -> RaytracingTier {
    let for_1_1 = Features::RAY_QUERY
        | Features::RAY_PRIMITIVE_CULLING
        | Features::INDIRECT_RAYS
        | Features::RAY_LIBRARIES;
    if !device.features.contains(Features::RAY_TRACING_PIPELINE) || !has_descriptor_arrays(device) {
        RaytracingTier::NotSupported
    } else if device.features.contains(for_1_1) {
        RaytracingTier::Tier1_1
    } else {
        RaytracingTier::Tier1_0
    }
}

/// What a ray-tracing command needs of the memory at one address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MemoryNeed {
    /// What it holds, for messages.
    pub what: &'static str,
    /// Its bytes. With none, the address may be null.
    pub size: u64,
    /// The alignment of the address.
    pub alignment: u64,
}

/// A build or an update, short of its result and its scratch memory.
#[derive(Clone)]
pub struct BuildPlan {
    /// Top level or bottom level.
    pub level: vk::AccelerationStructureTypeKHR,
    /// The flags.
    pub flags: vk::BuildAccelerationStructureFlagsKHR,
    /// The geometries.
    pub geometries: SmallVec<[RawGeometry; 2]>,
    /// The primitives of each.
    pub counts: SmallVec<[u32; 2]>,
}

impl BuildPlan {
    /// The plan as Vulkan takes it.
    pub fn info(&self) -> vk::AccelerationStructureBuildGeometryInfoKHR<'_> {
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default();
        info.ty(self.level).flags(self.flags).geometries(&self.geometries)
    }
}

/// Plans a build. `address_of` checks each input against what is needed of it, and gives its address.
pub fn plan_build<A, E: From<RaytracingError>>(
    inputs: &StructureInputs<'_, A>,
    device: &Capabilities,
    mut address_of: impl FnMut(&A, MemoryNeed) -> Result<u64, E>,
) -> Result<BuildPlan, E> {
    let mut flags = inputs.flags & BuildFlags::all();
    if flags.contains(BuildFlags::PREFER_FAST_TRACE) {
        flags -= BuildFlags::PREFER_FAST_BUILD;
    }
    let mut plan = BuildPlan {
        level: vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL,
        flags: vk::BuildAccelerationStructureFlagsKHR::from_raw(flags.bits()),
        geometries: SmallVec::new(),
        counts: SmallVec::new(),
    };
    let mut locate = |at: &A, what, size, alignment| {
        let device_address = address_of(at, MemoryNeed { what, size, alignment })?;
        Ok::<_, E>(vk::DeviceOrHostAddressConstKHR { device_address })
    };
    let geometries = match inputs.contents {
        StructureContents::Geometries(geometries) => geometries,
        StructureContents::Instances { ref start, count, are_pointers } => {
            at_most("instances", count.into(), MAX_INSTANCES)?;
            let (size, alignment) =
                if are_pointers { (8, 8) } else { (InstanceDesc::SIZE as u64, 16) };
            let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default()
                .array_of_pointers(are_pointers)
                .data(locate(start, "instances", size * u64::from(count), alignment)?);
            let geometry = RawGeometry::default()
                .geometry_type(vk::GeometryTypeKHR::INSTANCES)
                .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
            plan.level = vk::AccelerationStructureTypeKHR::TOP_LEVEL;
            plan.geometries.push(geometry);
            plan.counts.push(count);
            return Ok(plan);
        }
    };
    at_most("geometries", geometries.len() as u64, MAX_GEOMETRIES)?;
    for (index, geometry) in geometries.iter().enumerate() {
        let ((raw, count), flags) = match geometry {
            Geometry::Triangles(it, flags) => (triangles(it, device, &mut locate)?, flags),
            Geometry::Boxes(it, flags) => (boxes(it, &mut locate)?, flags),
        };
        if plan.geometries.first().is_some_and(|first| first.geometry_type != raw.geometry_type) {
            return Err(RaytracingError::MixedGeometry { index }.into());
        }
        let flags = flags.intersection(douze_types::GeometryFlags::all());
        plan.geometries.push(raw.flags(vk::GeometryFlagsKHR::from_raw(flags.bits())));
        plan.counts.push(count);
    }
    at_most("primitives", plan.counts.iter().copied().map(u64::from).sum(), MAX_PRIMITIVES)?;
    Ok(plan)
}

/// Gives the address of some input, from what it is, its size and its alignment.
trait Locate<A, E>:
    FnMut(&A, &'static str, u64, u64) -> Result<vk::DeviceOrHostAddressConstKHR, E>
{
}

impl<A, E, F> Locate<A, E> for F where
    F: FnMut(&A, &'static str, u64, u64) -> Result<vk::DeviceOrHostAddressConstKHR, E>
{
}

fn triangles<A, E: From<RaytracingError>>(
    desc: &Triangles<A>,
    device: &Capabilities,
    locate: &mut impl Locate<A, E>,
) -> Result<(RawGeometry, u32), E> {
    let (format, raw_format) = vertex_format(desc.vertex_format, device)?;
    let component = match format {
        Format::R32G32Float | Format::R32G32B32Float | Format::R10G10B10A2Unorm => 4,
        Format::R8G8Unorm | Format::R8G8Snorm | Format::R8G8B8A8Unorm | Format::R8G8B8A8Snorm => 1,
        _ => 2,
    };
    check_stride("vertices", desc.vertex_stride, component, u32::MAX.into())?;
    let mut triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(raw_format)
        .vertex_stride(desc.vertex_stride)
        .max_vertex(desc.vertex_count.saturating_sub(1))
        .index_type(vk::IndexType::NONE_KHR);
    let count = desc.indices.as_ref().map_or(desc.vertex_count, |indices| indices.count) / 3;
    let mut vertices_read = 3 * count;
    if let Some(indices) = &desc.indices {
        let (index_type, size) = match indices.format {
            Format::R16Uint => (vk::IndexType::UINT16, 2),
            Format::R32Uint => (vk::IndexType::UINT32, 4),
            format => return Err(RaytracingError::IndexFormat { format }.into()),
        };
        let address = locate(&indices.start, "indices", 3 * size * u64::from(count), size)?;
        triangles = triangles.index_type(index_type).index_data(address);
        // Only the indices say which vertices are read, and programs overstate their number.
        vertices_read = count.min(1);
    }
    let size = span(vertices_read, desc.vertex_stride, format.block_bytes().into());
    triangles.vertex_data = locate(&desc.vertices, "vertices", size, component)?;
    if let Some(transform) = &desc.transform {
        triangles.transform_data =
            locate(transform, "transform", size_of::<[f32; 12]>() as u64, 16)?;
    }
    let data = vk::AccelerationStructureGeometryDataKHR { triangles };
    Ok((RawGeometry::default().geometry_type(vk::GeometryTypeKHR::TRIANGLES).geometry(data), count))
}

fn boxes<A, E: From<RaytracingError>>(
    desc: &Boxes<A>,
    locate: &mut impl Locate<A, E>,
) -> Result<(RawGeometry, u32), E> {
    const ALIGNMENT: u64 = 8;
    at_most("primitives", desc.count, MAX_PRIMITIVES)?;
    check_stride("boxes", desc.stride, ALIGNMENT, u32::MAX.into())?;
    let count = desc.count as u32;
    let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
        .data(locate(&desc.start, "boxes", span(count, desc.stride, Boxes::<A>::SIZE), ALIGNMENT)?)
        .stride(desc.stride);
    let data = vk::AccelerationStructureGeometryDataKHR { aabbs };
    Ok((RawGeometry::default().geometry_type(vk::GeometryTypeKHR::AABBS).geometry(data), count))
}

/// The format that a build reads, and its Vulkan name.
fn vertex_format(
    given: Format,
    device: &Capabilities,
) -> Result<(Format, vk::Format), RaytracingError> {
    use Format::*;
    let format = match given {
        R32G32B32A32Float => Some(R32G32B32Float),
        R32G32Float | R32G32B32Float | R16G16Float | R16G16B16A16Float | R16G16Snorm
        | R16G16B16A16Snorm | R16G16Unorm | R16G16B16A16Unorm | R10G10B10A2Unorm | R8G8Unorm
        | R8G8Snorm | R8G8B8A8Unorm | R8G8B8A8Snorm => Some(given),
        _ => None,
    };
    let needed = vk::FormatFeatureFlags2::ACCELERATION_STRUCTURE_VERTEX_BUFFER_KHR;
    let both = format.and_then(|format| Some((format, vulkan_format(format, device)?.format)));
    let usable = both.filter(|&(_, raw)| device.formats.get(raw).buffer.contains(needed));
    usable.ok_or(RaytracingError::VertexFormat { format: given })
}

/// The bytes of `count` elements, the last of which needs no padding.
fn span(count: u32, stride: u64, size: u64) -> u64 {
    count.checked_sub(1).map_or(0, |others| u64::from(others) * stride + size)
}

fn at_most(what: &'static str, count: u64, limit: u64) -> Result<(), RaytracingError> {
    if count > limit { Err(RaytracingError::TooMany { what, count, limit }) } else { Ok(()) }
}

/// Checks the bytes from one vertex, box or shader record to the next.
pub fn check_stride(
    what: &'static str,
    stride: u64,
    alignment: u64,
    limit: u64,
) -> Result<(), RaytracingError> {
    match stride.is_multiple_of(alignment) && stride <= limit {
        true => Ok(()),
        false => Err(RaytracingError::Stride { what, stride, alignment, limit }),
    }
}
