//! The sizes, builds and copies of acceleration structures.

use douze::{
    Boxes, BuildDesc, BuildFlags, Format, Geometry, GeometryFlags, PostbuildInfoDesc,
    RaytracingTier, StructureContents, StructureInputs, TriangleIndices, Triangles,
};

use crate::com::{required, required_slice};
use crate::convert::{Convert, Few, check_enum, check_flags, try_map, unknown};
use crate::device::Device;
use crate::error::{Result, refuse_if};
use crate::list::CommandList;
use crate::sys::*;

type Inputs = D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS;
type PostbuildInfo = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC;

const PERFORM_UPDATE: u32 = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_PERFORM_UPDATE;

/// `locate` is given each address with the number of elements there, which may be none.
fn convert_geometry<A>(
    desc: &D3D12_RAYTRACING_GEOMETRY_DESC,
    locate: &impl Fn(u64, u64) -> Result<A>,
) -> Result<Geometry<A>> {
    let flags: GeometryFlags = desc.Flags.convert()?;
    Ok(match desc.Type {
        D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES => {
            // SAFETY: the type says which member of the union is set.
            let it = unsafe { &desc.Anonymous.Triangles };
            let (format, count): (Format, _) = (it.IndexFormat.convert()?, it.IndexCount);
            let indices = (format != Format::Unknown).then(|| locate(it.IndexBuffer, count.into()));
            let triangles = Triangles {
                vertices: locate(it.VertexBuffer.StartAddress, it.VertexCount.into())?,
                vertex_format: it.VertexFormat.convert()?,
                vertex_count: it.VertexCount,
                vertex_stride: it.VertexBuffer.StrideInBytes,
                indices: indices.transpose()?.map(|start| TriangleIndices { start, format, count }),
                transform: (it.Transform3x4 != 0)
                    .then(|| locate(it.Transform3x4, 1))
                    .transpose()?,
            };
            Geometry::Triangles(triangles, flags)
        }
        D3D12_RAYTRACING_GEOMETRY_TYPE_PROCEDURAL_PRIMITIVE_AABBS => {
            // SAFETY: likewise.
            let it = unsafe { &desc.Anonymous.AABBs };
            let start = locate(it.AABBs.StartAddress, it.AABBCount)?;
            Geometry::Boxes(
                Boxes { start, count: it.AABBCount, stride: it.AABBs.StrideInBytes },
                flags,
            )
        }
        other => return unknown("D3D12_RAYTRACING_GEOMETRY_TYPE", other),
    })
}

/// Calls `call` with the inputs as douze takes them.
fn with_inputs<A, T>(
    inputs: &Inputs,
    locate: impl Fn(u64, u64) -> Result<A>,
    call: impl FnOnce(StructureInputs<'_, A>) -> Result<T>,
) -> Result<T> {
    let known = BuildFlags::all().bits() | PERFORM_UPDATE;
    check_flags("D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAGS", inputs.Flags, known)?;
    check_enum(
        "D3D12_ELEMENTS_LAYOUT",
        inputs.DescsLayout,
        D3D12_ELEMENTS_LAYOUT_ARRAY_OF_POINTERS,
    )?;
    let mut flags = BuildFlags::from_bits_truncate(inputs.Flags);
    if inputs.Flags & PERFORM_UPDATE != 0 {
        flags |= BuildFlags::ALLOW_UPDATE;
    }
    let (count, are_pointers) =
        (inputs.NumDescs, inputs.DescsLayout != D3D12_ELEMENTS_LAYOUT_ARRAY);
    let geometries: Few<_>;
    // SAFETY: the type and the layout say which member of the union is set, and an array has its
    // count, by the caller's contract.
    let contents = unsafe {
        match inputs.Type {
            D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL => {
                let start = locate(inputs.Anonymous.InstanceDescs, count.into())?;
                StructureContents::Instances { start, count, are_pointers }
            }
            D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL => {
                geometries = if are_pointers {
                    let descs = required_slice(
                        "ppGeometryDescs",
                        inputs.Anonymous.ppGeometryDescs,
                        count as usize,
                    )?;
                    try_map(descs, |&desc| {
                        convert_geometry(required("ppGeometryDescs[i]", desc)?, &locate)
                    })?
                } else {
                    let descs = required_slice(
                        "pGeometryDescs",
                        inputs.Anonymous.pGeometryDescs,
                        count as usize,
                    )?;
                    try_map(descs, |desc| convert_geometry(desc, &locate))?
                };
                StructureContents::Geometries(&geometries)
            }
            other => return unknown("D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE", other),
        }
    };
    call(StructureInputs { contents, flags })
}

impl Device {
    pub fn get_raytracing_acceleration_structure_prebuild_info(
        &self,
        inputs: &Inputs,
        info: &mut D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO,
    ) -> Result<()> {
        *info = Default::default();
        let ask = |inputs: StructureInputs<'_, ()>| {
            Ok(self.douze().get_raytracing_acceleration_structure_prebuild_info(&inputs)?)
        };
        let sizes = with_inputs(inputs, |_, _| Ok(()), ask)?;
        info.ResultDataMaxSizeInBytes = sizes.result_size;
        info.ScratchDataSizeInBytes = sizes.scratch_size;
        info.UpdateScratchDataSizeInBytes = sizes.update_scratch_size;
        Ok(())
    }

    pub fn check_driver_matching_identifier(
        &self,
        kind: u32,
        identifier: &D3D12_SERIALIZED_DATA_DRIVER_MATCHING_IDENTIFIER,
    ) -> Result<u32> {
        if kind != D3D12_SERIALIZED_DATA_RAYTRACING_ACCELERATION_STRUCTURE
            || self.douze().profile().raytracing_tier == RaytracingTier::NotSupported
        {
            return Ok(D3D12_DRIVER_MATCHING_IDENTIFIER_UNSUPPORTED_TYPE);
        }
        // SAFETY: it is 32 bytes of plain numbers, with no padding.
        let bytes = unsafe { &*std::ptr::from_ref(identifier).cast::<[u8; 32]>() };
        Ok(match self.douze().check_driver_matching_identifier(bytes)? {
            true => D3D12_DRIVER_MATCHING_IDENTIFIER_COMPATIBLE_WITH_DEVICE,
            false => D3D12_DRIVER_MATCHING_IDENTIFIER_UNRECOGNIZED,
        })
    }

    fn postbuild_info(&self, desc: &PostbuildInfo) -> Result<PostbuildInfoDesc<'_>> {
        let for_tools = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_TOOLS_VISUALIZATION;
        refuse_if(desc.InfoType == for_tools, "decoding acceleration structures")?;
        Ok(PostbuildInfoDesc {
            destination: self.locate(desc.DestBuffer)?,
            info_type: desc.InfoType.convert()?,
        })
    }
}

impl CommandList {
    pub fn build_raytracing_acceleration_structure(
        &self,
        desc: &D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC,
        info_count: u32,
        infos: Option<&[PostbuildInfo]>,
    ) -> Result<()> {
        let device = self.device();
        let infos =
            if info_count == 0 { &[] } else { crate::com::present("pPostbuildInfoDescs", infos)? };
        let infos = try_map(infos, |info| device.postbuild_info(info))?;
        let is_update = desc.Inputs.Flags & PERFORM_UPDATE != 0;
        let destination = device.locate(desc.DestAccelerationStructureData)?;
        // Programs leave the source out of an update in place.
        let source = is_update.then(|| match desc.SourceAccelerationStructureData {
            0 => Ok(destination),
            address => device.locate(address),
        });
        let source = source.transpose()?;
        let scratch = device.locate(desc.ScratchAccelerationStructureData)?;
        let locate = |address, count| device.locate(if count == 0 { 0 } else { address });
        with_inputs(&desc.Inputs, locate, |inputs| {
            let desc = BuildDesc { destination, inputs, source, scratch };
            // SAFETY: what the GPU reads keeps to D3D12's rules, by the caller's contract.
            self.record(|list| unsafe {
                list.build_raytracing_acceleration_structure(&desc, &infos)
            })
        })
    }

    pub fn emit_raytracing_acceleration_structure_postbuild_info(
        &self,
        desc: &PostbuildInfo,
        structures: &[u64],
    ) -> Result<()> {
        let desc = self.device().postbuild_info(desc)?;
        let structures = try_map(structures, |&address| self.device().locate(address))?;
        // SAFETY: the structures are built, by the caller's contract.
        self.record(|list| unsafe {
            list.emit_raytracing_acceleration_structure_postbuild_info(&desc, &structures)
        })
    }

    pub fn copy_raytracing_acceleration_structure(
        &self,
        to: u64,
        from: u64,
        mode: u32,
    ) -> Result<()> {
        let for_tools =
            D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_VISUALIZATION_DECODE_FOR_TOOLS;
        refuse_if(mode == for_tools, "decoding acceleration structures")?;
        let (to, from, mode) =
            (self.device().locate(to)?, self.device().locate(from)?, mode.convert()?);
        // SAFETY: the source suits the mode and the destination has room, by the caller's contract.
        self.record(|list| unsafe { list.copy_raytracing_acceleration_structure(to, from, mode) })
    }
}
