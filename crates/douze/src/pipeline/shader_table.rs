//! Shader tables: the records that say which shaders a ray runs, and with what arguments.

use douze_map::MemoryNeed;
use douze_types::{
    ConstantBufferViewDesc, DescriptorRangeType, HeapFlags, HeapType, MAX_SHADER_RECORD_STRIDE,
    ResourceDesc, ResourceStates, SHADER_RECORD_ALIGNMENT, SHADER_TABLE_ALIGNMENT,
    ShaderIdentifier, ShaderStage, StateObjectError,
};

use super::ParameterKind;
use crate::{BufferLocation, Device, GpuDescriptorHandle, Resource, Result, StateObject};

/// The stage of each table's records, which a hit group has none of, and the table's name.
const TABLES: [(Option<ShaderStage>, &str); 4] = [
    (Some(ShaderStage::RayGeneration), "ray generation"),
    (Some(ShaderStage::Miss), "miss"),
    (None, "hit group"),
    (Some(ShaderStage::Callable), "callable"),
];

/// A run of shader records, in a buffer in NON_PIXEL_SHADER_RESOURCE. The default is none.
#[doc(alias = "D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE")]
#[derive(Debug, Clone, Copy, Default)]
pub struct ShaderRecords<'a> {
    /// The first, at a multiple of 64 bytes.
    pub start: BufferLocation<'a>,
    /// The bytes of all of them.
    pub size: u64,
    /// The bytes from one to the next: a multiple of 32, or 0 if every index means the first.
    pub stride: u64,
}

/// The tables and the size of one dispatch of rays.
#[doc(alias = "D3D12_DISPATCH_RAYS_DESC")]
#[derive(Debug, Clone, Copy, Default)]
pub struct DispatchRaysDesc<'a> {
    /// The one record that starts the rays. Its stride is not looked at.
    pub ray_generation: ShaderRecords<'a>,
    /// Indexed by the miss index of `TraceRay`.
    pub miss: ShaderRecords<'a>,
    /// Indexed by the sum of what `TraceRay`, the geometry and the instance contribute.
    pub hit_groups: ShaderRecords<'a>,
    /// Indexed by `CallShader`.
    pub callable: ShaderRecords<'a>,
    /// The width, height and depth of the grid.
    pub size: [u32; 3],
}

/// The argument of one parameter of a local root signature.
#[derive(Debug, Clone, Copy)]
pub enum LocalArgument<'a> {
    /// Root constants. Any that are left out are 0.
    Constants(&'a [u32]),
    /// A root CBV, SRV or UAV.
    Buffer(BufferLocation<'a>),
    /// Where a descriptor table starts, in the heap that will be set.
    Table(GpuDescriptorHandle),
}

/// Lays out the shader tables of a state object, and checks each record against its export.
///
/// ```no_run
/// # use douze::*;
/// # fn frame(device: &Device, pipeline: &StateObject, list: &mut CommandList) -> Result<()> {
/// let table = ShaderTableBuilder::new(device, pipeline)
///     .ray_generation("Camera", &[])?
///     .miss("Sky", &[])?
///     .hit_group("Paint", &[LocalArgument::Constants(&[0xff0000])])?
///     .build()?;
///
/// list.set_pipeline_state1(pipeline);
/// // SAFETY: the shaders select only miss 0 and hit group 0, and do not recurse.
/// unsafe { list.dispatch_rays(&table.dispatch_desc(0, [1920, 1080, 1])) };
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
pub struct ShaderTableBuilder<'a> {
    device: &'a Device,
    state_object: &'a StateObject,
    /// In the order of [`TABLES`].
    records: [Vec<Vec<u8>>; 4],
    buffers: Vec<Resource>,
}

/// Shader tables in a buffer. They keep the buffers that their records name alive.
#[derive(Debug, Clone)]
pub struct ShaderTable {
    buffer: Resource,
    /// The offset, size and stride of each of [`TABLES`].
    tables: [[u64; 3]; 4],
    _buffers: Vec<Resource>,
}

impl<'a> ShaderTableBuilder<'a> {
    /// Four empty tables, for the exports of `state_object`.
    pub fn new(device: &'a Device, state_object: &'a StateObject) -> Self {
        Self { device, state_object, records: Default::default(), buffers: Vec::new() }
    }

    /// Appends a record of a ray generation shader.
    pub fn ray_generation(
        &mut self,
        export: &str,
        arguments: &[LocalArgument<'_>],
    ) -> Result<&mut Self> {
        self.append(0, export, arguments)
    }

    /// Appends a record of a miss shader.
    pub fn miss(&mut self, export: &str, arguments: &[LocalArgument<'_>]) -> Result<&mut Self> {
        self.append(1, export, arguments)
    }

    /// Appends a record of a hit group.
    pub fn hit_group(
        &mut self,
        export: &str,
        arguments: &[LocalArgument<'_>],
    ) -> Result<&mut Self> {
        self.append(2, export, arguments)
    }

    /// Appends a record to the hit groups that runs nothing.
    pub fn null_hit_group(&mut self) -> &mut Self {
        self.records[2].push(ShaderIdentifier::NULL.0.into());
        self
    }

    /// Appends a record of a callable shader.
    pub fn callable(&mut self, export: &str, arguments: &[LocalArgument<'_>]) -> Result<&mut Self> {
        self.append(3, export, arguments)
    }

    fn append(
        &mut self,
        table: usize,
        export: &str,
        arguments: &[LocalArgument<'_>],
    ) -> Result<&mut Self> {
        let name = || export.to_owned();
        let unknown =
            || StateObjectError::UnknownExport { name: name(), user: "a shader table".into() };
        let (identifier, stage, signature) =
            self.state_object.record_of(export).ok_or_else(unknown)?;
        if stage != TABLES[table].0 {
            return Err(
                StateObjectError::WrongTable { name: name(), table: TABLES[table].1 }.into()
            );
        }
        let parameters = signature.map_or(&[][..], |signature| signature.parameters());
        let (given, needed) = (arguments.len(), parameters.len());
        if given != needed {
            return Err(StateObjectError::ArgumentCount { name: name(), given, needed }.into());
        }
        let places = signature.map(|signature| signature.desc().record_words()).unwrap_or_default();
        let mut words = vec![0; places.last().map_or(0, |last| last.end as usize)];
        for (parameter, (argument, place)) in arguments.iter().zip(places).enumerate() {
            let (kind, place) =
                (parameters[parameter].kind, &mut words[place.start as usize..place.end as usize]);
            let address = match (*argument, kind) {
                (LocalArgument::Constants(values), ParameterKind::Constants)
                    if values.len() <= place.len() =>
                {
                    place[..values.len()].copy_from_slice(values);
                    continue;
                }
                (LocalArgument::Buffer(at), ParameterKind::Descriptor(class)) => {
                    self.address_of(at, class)?
                }
                (LocalArgument::Table(start), ParameterKind::Table(_)) => start.to_raw(),
                _ => {
                    return Err(StateObjectError::Argument {
                        name: name(),
                        parameter,
                        needed: kind.name(),
                    }
                    .into());
                }
            };
            place.copy_from_slice(&[address as u32, (address >> 32) as u32]);
        }
        self.records[table].push([&identifier.0[..], bytemuck::cast_slice(&words)].concat());
        Ok(self)
    }

    fn address_of(&mut self, at: BufferLocation<'_>, class: DescriptorRangeType) -> Result<u64> {
        let Some(buffer) = at.buffer else { return Ok(0) };
        let is_cbv = class == DescriptorRangeType::Cbv;
        let alignment = if is_cbv { ConstantBufferViewDesc::ALIGNMENT.into() } else { 4 };
        let need = MemoryNeed { what: "local root descriptor", size: 4, alignment };
        let address = at.locate(self.device.shared(), need)?.address;
        self.buffers.push(buffer.clone());
        Ok(address)
    }

    /// Writes the tables to a new buffer, in video memory where the CPU can reach that.
    #[track_caller]
    pub fn build(&self) -> Result<ShaderTable> {
        self.device.shared().check_owns(self.state_object.device_id(), "state object")?;
        let (mut bytes, mut tables) = (Vec::new(), [[0; 3]; 4]);
        for (index, records) in self.records.iter().enumerate() {
            // Each ray generation record is a table by itself.
            let alignment =
                if index == 0 { SHADER_TABLE_ALIGNMENT } else { SHADER_RECORD_ALIGNMENT };
            let stride = records
                .iter()
                .map(Vec::len)
                .max()
                .unwrap_or(0)
                .next_multiple_of(alignment as usize);
            debug_assert!(
                stride as u64 <= MAX_SHADER_RECORD_STRIDE,
                "local root signatures are checked"
            );
            tables[index] = [bytes.len(), stride * records.len(), stride].map(|it| it as u64);
            for record in records {
                bytes.extend(record.iter().copied().chain(std::iter::repeat(0)).take(stride));
            }
            bytes.resize(bytes.len().max(1).next_multiple_of(SHADER_TABLE_ALIGNMENT as usize), 0);
        }
        let heap =
            if self.device.profile().gpu_upload { HeapType::GpuUpload } else { HeapType::Upload };
        let (desc, state) =
            (ResourceDesc::buffer(bytes.len() as u64), ResourceStates::GENERIC_READ);
        let buffer = self.device.create_committed_resource(heap, HeapFlags::NONE, &desc, state)?;
        buffer.write(0, &bytes)?;
        Ok(ShaderTable { buffer, tables, _buffers: self.buffers.clone() })
    }
}

impl ShaderTable {
    /// A dispatch of `size` that starts with the ray generation record of this index. Without such a
    /// record, the dispatch is refused.
    pub fn dispatch_desc(&self, ray_generation: u32, size: [u32; 3]) -> DispatchRaysDesc<'_> {
        let records = |[offset, size, stride]: [u64; 3]| ShaderRecords {
            start: (&self.buffer, offset).into(),
            size,
            stride,
        };
        let [[_, all, stride], miss, hit_groups, callable] = self.tables;
        let offset = u64::from(ray_generation) * stride;
        DispatchRaysDesc {
            ray_generation: if offset < all {
                records([offset, stride, stride])
            } else {
                Default::default()
            },
            miss: records(miss),
            hit_groups: records(hit_groups),
            callable: records(callable),
            size,
        }
    }
}

impl DispatchRaysDesc<'_> {
    /// The dispatch as the arguments of an indirect command.
    pub fn to_bytes(&self) -> Result<[u8; 104]> {
        let mut fields = Vec::new();
        for table in [self.ray_generation, self.miss, self.hit_groups, self.callable] {
            let start = table
                .start
                .buffer
                .filter(|_| table.size > 0)
                .map(Resource::get_gpu_virtual_address);
            fields.extend([
                start.transpose()?.map_or(0, |it| it.wrapping_add(table.start.offset)),
                table.size,
            ]);
            fields.extend(Some(table.stride).filter(|_| fields.len() > 2));
        }
        let mut bytes = [0; 104];
        bytes[..88].copy_from_slice(bytemuck::cast_slice(&fields));
        bytes[88..100].copy_from_slice(bytemuck::cast_slice(&self.size));
        Ok(bytes)
    }
}
