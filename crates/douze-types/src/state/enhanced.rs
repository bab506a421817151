//! The vocabulary of enhanced barriers, which name work, access and layout separately.

d3d12_flags! {
    /// The work that an enhanced barrier waits for, or holds back.
    #[doc(alias = "D3D12_BARRIER_SYNC")]
    pub struct BarrierSync, prefix "D3D12_BARRIER_SYNC_", empty NONE {
        /// All work.
        const ALL = 0x1;
        /// Every stage of a draw.
        const DRAW = 0x2;
        /// Index fetch.
        const INDEX_INPUT = 0x4;
        /// Vertex fetch, every shader stage before the rasteriser, and stream output.
        const VERTEX_SHADING = 0x8;
        /// Pixel shaders.
        const PIXEL_SHADING = 0x10;
        /// Depth and stencil tests and clears.
        const DEPTH_STENCIL = 0x20;
        /// Render target writes and clears.
        const RENDER_TARGET = 0x40;
        /// Compute shaders.
        const COMPUTE_SHADING = 0x80;
        /// Ray tracing shaders.
        const RAYTRACING = 0x100;
        /// Copies.
        const COPY = 0x200;
        /// Resolves.
        const RESOLVE = 0x400;
        /// Reading indirect arguments.
        const EXECUTE_INDIRECT = 0x800;
        /// Every shader stage.
        const ALL_SHADING = 0x1000;
        /// Every shader stage but the pixel shader.
        const NON_PIXEL_SHADING = 0x2000;
        /// Writing facts about built acceleration structures.
        const EMIT_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO = 0x4000;
        /// Clears through unordered access views.
        const CLEAR_UNORDERED_ACCESS_VIEW = 0x8000;
        /// Video decoding.
        const VIDEO_DECODE = 0x10_0000;
        /// Video processing.
        const VIDEO_PROCESS = 0x20_0000;
        /// Video encoding.
        const VIDEO_ENCODE = 0x40_0000;
        /// Building acceleration structures.
        const BUILD_RAYTRACING_ACCELERATION_STRUCTURE = 0x80_0000;
        /// Copying acceleration structures.
        const COPY_RAYTRACING_ACCELERATION_STRUCTURE = 0x100_0000;
        /// The sync after the first half of a split barrier, and before the second.
        const SPLIT = 0x8000_0000;
        /// Reading a predicate; the same as EXECUTE_INDIRECT.
        const PREDICATION = 0x800;
        /// The earlier name of INDEX_INPUT.
        const INPUT_ASSEMBLER = 0x4;
    }
}

d3d12_flags! {
    /// How memory is used on one side of an enhanced barrier. COMMON is any use that the
    /// resource and its layout allow.
    #[doc(alias = "D3D12_BARRIER_ACCESS")]
    pub struct BarrierAccess, prefix "D3D12_BARRIER_ACCESS_", empty COMMON {
        /// Read as a vertex buffer.
        const VERTEX_BUFFER = 0x1;
        /// Read as a constant buffer.
        const CONSTANT_BUFFER = 0x2;
        /// Read as an index buffer.
        const INDEX_BUFFER = 0x4;
        /// Rendered to or cleared.
        const RENDER_TARGET = 0x8;
        /// Read, written or cleared through an unordered access view.
        const UNORDERED_ACCESS = 0x10;
        /// Tested and written, or cleared, as depth or stencil.
        const DEPTH_STENCIL_WRITE = 0x20;
        /// Tested as depth or stencil.
        const DEPTH_STENCIL_READ = 0x40;
        /// Read through a shader resource view.
        const SHADER_RESOURCE = 0x80;
        /// Written by stream output.
        const STREAM_OUTPUT = 0x100;
        /// Read as indirect arguments.
        const INDIRECT_ARGUMENT = 0x200;
        /// Written by a copy.
        const COPY_DEST = 0x400;
        /// Read by a copy.
        const COPY_SOURCE = 0x800;
        /// Written by a resolve.
        const RESOLVE_DEST = 0x1000;
        /// Read by a resolve.
        const RESOLVE_SOURCE = 0x2000;
        /// Read as an acceleration structure.
        const RAYTRACING_ACCELERATION_STRUCTURE_READ = 0x4000;
        /// Written as an acceleration structure.
        const RAYTRACING_ACCELERATION_STRUCTURE_WRITE = 0x8000;
        /// Read as a shading-rate image.
        const SHADING_RATE_SOURCE = 0x1_0000;
        /// Read by a video decoder.
        const VIDEO_DECODE_READ = 0x2_0000;
        /// Written by a video decoder.
        const VIDEO_DECODE_WRITE = 0x4_0000;
        /// Read by a video processor.
        const VIDEO_PROCESS_READ = 0x8_0000;
        /// Written by a video processor.
        const VIDEO_PROCESS_WRITE = 0x10_0000;
        /// Read by a video encoder.
        const VIDEO_ENCODE_READ = 0x20_0000;
        /// Written by a video encoder.
        const VIDEO_ENCODE_WRITE = 0x40_0000;
        /// Not accessed at all on this side of the barrier.
        const NO_ACCESS = 0x8000_0000;
        /// Read as a predicate; the same as INDIRECT_ARGUMENT.
        const PREDICATION = 0x200;
    }
}

d3d12_enum! {
    /// How a texture's texels are arranged, which decides the accesses that it allows.
    #[doc(alias = "D3D12_BARRIER_LAYOUT")]
    #[derive(Default)]
    #[repr(u32)]
    pub enum BarrierLayout, prefix "D3D12_BARRIER_LAYOUT_" {
        #[default]
        Common = 0 => "COMMON",
        GenericRead = 1 => "GENERIC_READ",
        RenderTarget = 2 => "RENDER_TARGET",
        UnorderedAccess = 3 => "UNORDERED_ACCESS",
        DepthStencilWrite = 4 => "DEPTH_STENCIL_WRITE",
        DepthStencilRead = 5 => "DEPTH_STENCIL_READ",
        ShaderResource = 6 => "SHADER_RESOURCE",
        CopySource = 7 => "COPY_SOURCE",
        CopyDest = 8 => "COPY_DEST",
        ResolveSource = 9 => "RESOLVE_SOURCE",
        ResolveDest = 10 => "RESOLVE_DEST",
        ShadingRateSource = 11 => "SHADING_RATE_SOURCE",
        VideoDecodeRead = 12 => "VIDEO_DECODE_READ",
        VideoDecodeWrite = 13 => "VIDEO_DECODE_WRITE",
        VideoProcessRead = 14 => "VIDEO_PROCESS_READ",
        VideoProcessWrite = 15 => "VIDEO_PROCESS_WRITE",
        VideoEncodeRead = 16 => "VIDEO_ENCODE_READ",
        VideoEncodeWrite = 17 => "VIDEO_ENCODE_WRITE",
        DirectQueueCommon = 18 => "DIRECT_QUEUE_COMMON",
        DirectQueueGenericRead = 19 => "DIRECT_QUEUE_GENERIC_READ",
        DirectQueueUnorderedAccess = 20 => "DIRECT_QUEUE_UNORDERED_ACCESS",
        DirectQueueShaderResource = 21 => "DIRECT_QUEUE_SHADER_RESOURCE",
        DirectQueueCopySource = 22 => "DIRECT_QUEUE_COPY_SOURCE",
        DirectQueueCopyDest = 23 => "DIRECT_QUEUE_COPY_DEST",
        ComputeQueueCommon = 24 => "COMPUTE_QUEUE_COMMON",
        ComputeQueueGenericRead = 25 => "COMPUTE_QUEUE_GENERIC_READ",
        ComputeQueueUnorderedAccess = 26 => "COMPUTE_QUEUE_UNORDERED_ACCESS",
        ComputeQueueShaderResource = 27 => "COMPUTE_QUEUE_SHADER_RESOURCE",
        ComputeQueueCopySource = 28 => "COMPUTE_QUEUE_COPY_SOURCE",
        ComputeQueueCopyDest = 29 => "COMPUTE_QUEUE_COPY_DEST",
        VideoQueueCommon = 30 => "VIDEO_QUEUE_COMMON",
        DirectQueueGenericReadComputeQueueAccessible = 31
            => "DIRECT_QUEUE_GENERIC_READ_COMPUTE_QUEUE_ACCESSIBLE",
        /// The contents are not needed. Also the only layout of a buffer.
        Undefined = 0xFFFF_FFFF => "UNDEFINED",
    }
}

impl BarrierLayout {
    /// Ready to be presented; the same as `Common`.
    pub const PRESENT: Self = Self::Common;
}

d3d12_flags! {
    /// The options of an enhanced texture barrier.
    #[doc(alias = "D3D12_TEXTURE_BARRIER_FLAGS")]
    pub struct TextureBarrierFlags, prefix "D3D12_TEXTURE_BARRIER_FLAG_", empty NONE {
        /// Initialises the subresources as a discard does. The layout before must be UNDEFINED.
        const DISCARD = 0x1;
    }
}

/// One side of an enhanced barrier: the work, its accesses and, for a texture, the layout.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EnhancedState {
    /// The work to wait for, or to hold back.
    pub sync: BarrierSync,
    /// How that work uses the memory.
    pub access: BarrierAccess,
    /// The layout of a texture; `Undefined` in global and buffer barriers.
    pub layout: BarrierLayout,
}

impl EnhancedState {
    /// No work, no access and no layout: the side before a first use, or after a last.
    pub const UNUSED: Self = Self::new(BarrierSync::NONE, BarrierAccess::NO_ACCESS);

    /// A side with no layout.
    pub const fn new(sync: BarrierSync, access: BarrierAccess) -> Self {
        Self { sync, access, layout: BarrierLayout::Undefined }
    }

    /// The same side, for a texture in `layout`.
    pub const fn with_layout(self, layout: BarrierLayout) -> Self {
        Self { layout, ..self }
    }

    /// The same side, as the middle of a split barrier.
    pub const fn split(self) -> Self {
        Self { sync: BarrierSync::SPLIT, ..self }
    }
}

impl std::fmt::Display for EnhancedState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "sync {}, access {}, layout {}", self.sync, self.access, self.layout)
    }
}
