//! The part of `douze-types` that a program needs, by name.
//!
//! That crate also holds what only douze's own crates use, such as checked copies and run lists.
//! Naming the rest here lets those change without breaking a program.

// Formats and geometry.
pub use douze_types::{
    ALL_SUBRESOURCES, ComponentType, Extent, Format, FormatKind, FormatSupport, FormatSupport1,
    FormatSupport2, ParseError, Rect, Subresource, SubresourceError, SubresourceRange, TexelBox,
};

// Resources, and the heaps that hold them.
pub use douze_types::{
    AllocationError, AllocationInfo, CheckedDesc, ClearValue, CopyableFootprint, CpuPageProperty,
    DEFAULT_ALIGNMENT, DescError, FOOTPRINT_ALIGNMENT, FootprintError, Footprints, HeapCategory,
    HeapDesc, HeapError, HeapFlags, HeapProperties, HeapType, MSAA_ALIGNMENT, MemoryPool,
    MipRegion, PlacedAllocation, PlacedFootprint, ROW_PITCH_ALIGNMENT, ResourceDesc,
    ResourceDimension, ResourceFlags, SMALL_ALIGNMENT, SampleDesc, SubresourceFootprint,
    TIGHT_BUFFER_ALIGNMENT, TextureLayout,
};

// States and barriers.
pub use douze_types::{
    BarrierAccess, BarrierFlags, BarrierLayout, BarrierSubresources, BarrierSync, CommandListType,
    CurrentState, EnhancedState, PreserveFlags, ResourceStates, State, StateError, StateRules,
    TextureBarrierFlags,
};

// Views.
pub use douze_types::{
    BufferElements, CheckedBufferView, CheckedTextureView, CheckedView, ComponentMapping,
    ComponentSource, ConstantBufferViewDesc, DepthStencilViewDesc, DsvDimension, DsvFlags,
    ElementLayout, RenderTargetViewDesc, RtvDimension, ShaderResourceViewDesc, Span, SrvDimension,
    UavDimension, UnorderedAccessViewDesc, ViewError, ViewKind, ViewShape,
};

// Copies, clears and resolves.
pub use douze_types::{
    ClearError, ClearFlags, CopyError, CopySide, Pitches, Position, ResolveError, ResolveMode,
    ResolveRegion,
};

// Tiles and sampler feedback.
pub use douze_types::{
    FeedbackError, FeedbackKind, MipPacking, NO_MIP_REQUESTED, PACKED_TILE, PackedMipInfo,
    ResourceTiling, SubresourceTiling, TILE_BYTES, TileCoordinate, TileCopyFlags, TileError,
    TileMappingArrays, TileRange, TileRangeFlags, TileRegion, TileRegionSize, standard_tile_shape,
};

// Root signatures, descriptor heaps and samplers.
pub use douze_types::{
    BorderColor, CheckedRootSignature, ComparisonFunc, DescriptorHeapDesc, DescriptorHeapError,
    DescriptorHeapFlags, DescriptorHeapType, DescriptorRange, DescriptorRangeFlags,
    DescriptorRangeType, Filter, FilterReduction, Register, RootConstants, RootDescriptor,
    RootDescriptorFlags, RootParameter, RootParameterKind, RootSignatureDesc, RootSignatureError,
    RootSignatureFlags, RootSource, SamplerDesc, SamplerError, ShaderFormat, ShaderStage,
    ShaderVisibility, StaticBorderColor, StaticSamplerDesc, TextureAddressMode,
};

// Pipeline state.
pub use douze_types::{
    Blend, BlendDesc, BlendEquation, BlendMode, BlendOp, ColorWriteMask, CullMode, DepthBias,
    DepthStencilDesc, FillMode, GraphicsState, GraphicsStateError, InputElementDesc, InputRate,
    LineRasterizationMode, LogicOp, MAX_RENDER_TARGETS, MAX_SAMPLE_POSITIONS,
    MAX_STREAM_OUTPUT_BUFFERS, MAX_STREAM_OUTPUT_ENTRIES, MAX_VERTEX_BUFFERS, MAX_VERTEX_STRIDE,
    MAX_VIEWPORTS, PipelineStateFlags, PrimitiveTopology, PrimitiveTopologyType, RasterizerDesc,
    RenderTargetBlendDesc, SamplePosition, Semantic, ShadingRate, ShadingRateCombiner,
    ShadingRateSupport, StencilFaceDesc, StencilOp, StreamOutputDesc, StreamOutputEntry,
    StripCutValue, VariableShadingRateTier, Viewport,
};

// Ray tracing.
pub use douze_types::{
    ACCELERATION_STRUCTURE_ALIGNMENT, Boxes, BuildFlags, ExportDesc, Geometry, GeometryFlags,
    HitGroupDesc, HitGroupType, InstanceDesc, InstanceFlags, MAX_SHADER_RECORD_STRIDE,
    PostbuildInfoType, PrebuildInfo, RaytracingError, RaytracingPipelineConfig,
    RaytracingPipelineFlags, RaytracingShaderConfig, RaytracingTier, SHADER_RECORD_ALIGNMENT,
    SHADER_TABLE_ALIGNMENT, ShaderIdentifier, StateObjectError, StateObjectFlags, StateObjectType,
    StructureContents, StructureCopyMode, StructureInputs, TriangleIndices, Triangles,
};

// Indirect commands, queries and presentation.
pub use douze_types::{
    ColorSpace, CommandSignature, CommandSignatureDesc, IndirectArgumentDesc, IndirectArgumentType,
    IndirectError, PredicationOp, QUERY_RESULT_SIZE, QueryError, QueryHeapDesc, QueryHeapType,
    QueryType, SwapChainDesc, SwapChainError, Vsync,
};

// What a device supports.
pub use douze_types::{
    FeatureLevel, FormatSupportTable, MeshShaderTier, Profile, ResourceBindingTier,
    ResourceHeapTier, SamplerFeedbackTier, ShaderModel, TextureLimits, TiledResourcesTier,
};
