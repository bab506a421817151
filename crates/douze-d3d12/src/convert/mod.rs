//! C's numbers and structs as douze's types. What C cannot mean is refused here, and every other
//! rule is douze's to check.

mod mend;
mod pipeline;
mod resources;
mod samplers;
mod views;

use douze::*;
use douze_types::check_node_mask;
pub use mend::Mend;
pub use pipeline::depth_stencil;
use smallvec::SmallVec;

use crate::error::{AbiError, Result, refuse_if};
use crate::sys::*;

/// A C value that has a counterpart `T` in douze.
pub trait Convert<T> {
    fn convert(&self) -> Result<T>;
}

/// An absent C value stays absent.
impl<T, C: Convert<T>> Convert<Option<T>> for Option<&C> {
    #[inline(always)]
    fn convert(&self) -> Result<Option<T>> {
        // Not `map`, which may stay a call, and then moves the value through memory.
        Ok(match self {
            Some(value) => Some(value.convert()?),
            None => None,
        })
    }
}

/// An array's worth of values, on the stack unless there are unusually many.
pub type Few<T> = SmallVec<[T; 16]>;

/// Converts each item with `convert`.
#[inline(always)]
pub fn try_map<C, T>(
    items: impl IntoIterator<Item = C>,
    convert: impl FnMut(C) -> Result<T>,
) -> Result<Few<T>> {
    let mut converted = Few::new();
    try_map_into(&mut converted, items, convert)?;
    Ok(converted)
}

/// Like [`try_map`], for calls that every draw makes: returning a `Few` copies all of its room.
#[inline(always)]
pub fn try_map_into<C, T>(
    converted: &mut Few<T>,
    items: impl IntoIterator<Item = C>,
    mut convert: impl FnMut(C) -> Result<T>,
) -> Result<()> {
    for item in items {
        converted.push(convert(item)?);
    }
    Ok(())
}

impl<T, C: Convert<T>> Convert<Few<T>> for [C] {
    #[inline(always)]
    fn convert(&self) -> Result<Few<T>> {
        try_map(self, C::convert)
    }
}

/// The error for a `value` that the enum `kind` lacks.
pub fn unknown<T>(kind: &'static str, value: u32) -> Result<T> {
    Err(AbiError::UnknownValue { kind, value }.into())
}

/// Checks that `value` of the enum `kind`, which counts from zero, is at most `last`.
pub fn check_enum(kind: &'static str, value: u32, last: u32) -> Result<()> {
    if value <= last { Ok(()) } else { unknown(kind, value) }
}

/// Checks that `flags` of the type `kind` has only `known` bits.
#[inline(always)]
pub fn check_flags(kind: &'static str, flags: u32, known: u32) -> Result<()> {
    match flags & !known {
        0 => Ok(()),
        bits => Err(AbiError::UnknownFlags { kind, bits }.into()),
    }
}

/// Checks a node mask, on a device with one node.
#[inline(always)]
pub fn check_node(mask: u32) -> Result<()> {
    Ok(check_node_mask(mask)?)
}

macro_rules! enums {
    ($($type:ident $name:literal,)+) => {$(
        impl Convert<$type> for u32 {
            #[inline(always)]
            fn convert(&self) -> Result<$type> {
                $type::from_raw(*self).map_or_else(|| unknown($name, *self), Ok)
            }
        }
    )+};
}

macro_rules! flags {
    ($($type:ident $name:literal,)+) => {$(
        impl Convert<$type> for u32 {
            #[inline(always)]
            fn convert(&self) -> Result<$type> {
                check_flags($name, *self, const { $type::all().bits() })?;
                Ok($type::from_bits_retain(*self))
            }
        }
    )+};
}

enums! {
    BarrierLayout "D3D12_BARRIER_LAYOUT",
    Blend "D3D12_BLEND",
    BlendOp "D3D12_BLEND_OP",
    ColorSpace "DXGI_COLOR_SPACE_TYPE",
    ComparisonFunc "D3D12_COMPARISON_FUNC",
    ComponentMapping "D3D12_SHADER_COMPONENT_MAPPING",
    CpuPageProperty "D3D12_CPU_PAGE_PROPERTY",
    CullMode "D3D12_CULL_MODE",
    DescriptorHeapType "D3D12_DESCRIPTOR_HEAP_TYPE",
    DescriptorRangeType "D3D12_DESCRIPTOR_RANGE_TYPE",
    FillMode "D3D12_FILL_MODE",
    Filter "D3D12_FILTER",
    Format "DXGI_FORMAT",
    HeapType "D3D12_HEAP_TYPE",
    HitGroupType "D3D12_HIT_GROUP_TYPE",
    IndirectArgumentType "D3D12_INDIRECT_ARGUMENT_TYPE",
    LineRasterizationMode "D3D12_LINE_RASTERIZATION_MODE",
    LogicOp "D3D12_LOGIC_OP",
    MemoryPool "D3D12_MEMORY_POOL",
    PostbuildInfoType "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_TYPE",
    PredicationOp "D3D12_PREDICATION_OP",
    PrimitiveTopology "D3D_PRIMITIVE_TOPOLOGY",
    PrimitiveTopologyType "D3D12_PRIMITIVE_TOPOLOGY_TYPE",
    QueryHeapType "D3D12_QUERY_HEAP_TYPE",
    QueryType "D3D12_QUERY_TYPE",
    ResolveMode "D3D12_RESOLVE_MODE",
    ResourceDimension "D3D12_RESOURCE_DIMENSION",
    ShaderVisibility "D3D12_SHADER_VISIBILITY",
    ShadingRate "D3D12_SHADING_RATE",
    ShadingRateCombiner "D3D12_SHADING_RATE_COMBINER",
    StateObjectType "D3D12_STATE_OBJECT_TYPE",
    StaticBorderColor "D3D12_STATIC_BORDER_COLOR",
    StencilOp "D3D12_STENCIL_OP",
    StripCutValue "D3D12_INDEX_BUFFER_STRIP_CUT_VALUE",
    StructureCopyMode "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE",
    TextureAddressMode "D3D12_TEXTURE_ADDRESS_MODE",
    TextureLayout "D3D12_TEXTURE_LAYOUT",
}

flags! {
    BarrierAccess "D3D12_BARRIER_ACCESS",
    BarrierFlags "D3D12_RESOURCE_BARRIER_FLAGS",
    BarrierSync "D3D12_BARRIER_SYNC",
    ClearFlags "D3D12_CLEAR_FLAGS",
    ColorWriteMask "D3D12_COLOR_WRITE_ENABLE",
    DescriptorHeapFlags "D3D12_DESCRIPTOR_HEAP_FLAGS",
    DescriptorRangeFlags "D3D12_DESCRIPTOR_RANGE_FLAGS",
    DsvFlags "D3D12_DSV_FLAGS",
    GeometryFlags "D3D12_RAYTRACING_GEOMETRY_FLAGS",
    HeapFlags "D3D12_HEAP_FLAGS",
    PipelineStateFlags "D3D12_PIPELINE_STATE_FLAGS",
    RaytracingPipelineFlags "D3D12_RAYTRACING_PIPELINE_FLAGS",
    ResourceFlags "D3D12_RESOURCE_FLAGS",
    ResourceStates "D3D12_RESOURCE_STATES",
    RootDescriptorFlags "D3D12_ROOT_DESCRIPTOR_FLAGS",
    RootSignatureFlags "D3D12_ROOT_SIGNATURE_FLAGS",
    StateObjectFlags "D3D12_STATE_OBJECT_FLAGS",
    TextureBarrierFlags "D3D12_TEXTURE_BARRIER_FLAGS",
    TileCopyFlags "D3D12_TILE_COPY_FLAGS",
    TileRangeFlags "D3D12_TILE_RANGE_FLAGS",
}

impl Convert<CommandListType> for u32 {
    fn convert(&self) -> Result<CommandListType> {
        let video = D3D12_COMMAND_LIST_TYPE_VIDEO_DECODE..=D3D12_COMMAND_LIST_TYPE_VIDEO_ENCODE;
        refuse_if(video.contains(self), "video queues")?;
        let known = CommandListType::from_raw(*self);
        known.map_or_else(|| unknown("D3D12_COMMAND_LIST_TYPE", *self), Ok)
    }
}
