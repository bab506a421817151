//! The legacy resource states, and the list types that may name them.

d3d12_flags! {
    /// How a subresource is being used.
    ///
    /// A legal state is COMMON, one write state alone, or any set of read states.
    #[doc(alias = "D3D12_RESOURCE_STATES")]
    pub struct ResourceStates, prefix "D3D12_RESOURCE_STATE_", empty COMMON {
        /// Read as a vertex buffer or a constant buffer.
        const VERTEX_AND_CONSTANT_BUFFER = 0x1;
        /// Read as an index buffer.
        const INDEX_BUFFER = 0x2;
        /// Rendered to, or cleared through a render target view.
        const RENDER_TARGET = 0x4;
        /// Read, written or cleared through an unordered access view.
        const UNORDERED_ACCESS = 0x8;
        /// Tested and written, or cleared, through a depth-stencil view.
        const DEPTH_WRITE = 0x10;
        /// Tested, but not written, through a depth-stencil view.
        const DEPTH_READ = 0x20;
        /// Read through a shader resource view in any stage but the pixel shader.
        const NON_PIXEL_SHADER_RESOURCE = 0x40;
        /// Read through a shader resource view in the pixel shader.
        const PIXEL_SHADER_RESOURCE = 0x80;
        /// Written by stream output.
        const STREAM_OUT = 0x100;
        /// Read as the arguments or the count of an indirect command.
        const INDIRECT_ARGUMENT = 0x200;
        /// Written by a copy.
        const COPY_DEST = 0x400;
        /// Read by a copy.
        const COPY_SOURCE = 0x800;
        /// Written by a resolve.
        const RESOLVE_DEST = 0x1000;
        /// Read by a resolve.
        const RESOLVE_SOURCE = 0x2000;
        /// Read by a video decoder.
        const VIDEO_DECODE_READ = 0x1_0000;
        /// Written by a video decoder.
        const VIDEO_DECODE_WRITE = 0x2_0000;
        /// Read by a video processor.
        const VIDEO_PROCESS_READ = 0x4_0000;
        /// Written by a video processor.
        const VIDEO_PROCESS_WRITE = 0x8_0000;
        /// Read by a video encoder.
        const VIDEO_ENCODE_READ = 0x20_0000;
        /// Holds acceleration structures. A buffer is created in this state and never leaves it.
        const RAYTRACING_ACCELERATION_STRUCTURE = 0x40_0000;
        /// Written by a video encoder.
        const VIDEO_ENCODE_WRITE = 0x80_0000;
        /// Read as a shading-rate image.
        const SHADING_RATE_SOURCE = 0x100_0000;

        /// Both shader resource states.
        const ALL_SHADER_RESOURCE = 0xC0;
        /// The state of upload heaps: vertex, constant, index and indirect-argument buffer, shader
        /// resource and copy source. Elsewhere, name only the states that are needed.
        const GENERIC_READ = 0xAC3;
        /// GENERIC_READ as the Xbox One header has it, without INDIRECT_ARGUMENT.
        const GENERIC_READ_XBOX_ONE = 0x8C3;
        /// Ready to be presented; the same as COMMON.
        const PRESENT = 0;
        /// Read as a predicate; the same as INDIRECT_ARGUMENT.
        const PREDICATION = 0x200;
    }
}

impl ResourceStates {
    /// The states that only read, and so combine with each other.
    pub const READS: Self = Self::GENERIC_READ
        .union(Self::DEPTH_READ)
        .union(Self::RESOLVE_SOURCE)
        .union(Self::SHADING_RATE_SOURCE)
        .union(Self::VIDEO_DECODE_READ)
        .union(Self::VIDEO_PROCESS_READ)
        .union(Self::VIDEO_ENCODE_READ);

    /// The states that may write, and so stand alone.
    pub const WRITES: Self = Self::all().difference(Self::READS);

    /// The states that only video queues use.
    pub const VIDEO: Self = Self::VIDEO_DECODE_READ
        .union(Self::VIDEO_DECODE_WRITE)
        .union(Self::VIDEO_PROCESS_READ)
        .union(Self::VIDEO_PROCESS_WRITE)
        .union(Self::VIDEO_ENCODE_READ)
        .union(Self::VIDEO_ENCODE_WRITE);

    /// Both depth states.
    pub const DEPTH: Self = Self::DEPTH_READ.union(Self::DEPTH_WRITE);

    /// Whether this is COMMON, one write state alone, or a set of read states (STATE-7).
    #[inline]
    pub const fn is_legal(self) -> bool {
        let has_one_bit = self.bits() & self.bits().wrapping_sub(1) == 0;
        Self::all().contains(self) && (has_one_bit || !self.is_write())
    }

    /// Whether this is one or more read states and nothing else. COMMON is not.
    #[inline]
    pub const fn is_read_only(self) -> bool {
        !self.is_empty() && Self::READS.contains(self)
    }

    /// Whether any of these states may write.
    #[inline]
    pub const fn is_write(self) -> bool {
        self.intersects(Self::WRITES)
    }
}

d3d12_enum! {
    /// The kind of a command list, and of the queue that runs it.
    #[doc(alias = "D3D12_COMMAND_LIST_TYPE")]
    #[derive(Default)]
    pub enum CommandListType, prefix "D3D12_COMMAND_LIST_TYPE_" {
        /// Draws, dispatches and copies.
        #[default]
        Direct = 0 => "DIRECT",
        /// Dispatches and copies.
        Compute = 2 => "COMPUTE",
        /// Copies.
        Copy = 3 => "COPY",
    }
}

impl CommandListType {
    /// The states that a list of this type may use, or name in a barrier (STATE-10).
    #[inline]
    pub const fn allowed_states(self) -> ResourceStates {
        const COPY: ResourceStates = ResourceStates::COPY_DEST.union(ResourceStates::COPY_SOURCE);
        const COMPUTE: ResourceStates = COPY
            .union(ResourceStates::VERTEX_AND_CONSTANT_BUFFER)
            .union(ResourceStates::UNORDERED_ACCESS)
            .union(ResourceStates::NON_PIXEL_SHADER_RESOURCE)
            .union(ResourceStates::INDIRECT_ARGUMENT)
            .union(ResourceStates::RAYTRACING_ACCELERATION_STRUCTURE);
        match self {
            Self::Direct => ResourceStates::all().difference(ResourceStates::VIDEO),
            Self::Compute => COMPUTE,
            Self::Copy => COPY,
        }
    }
}

d3d12_flags! {
    /// Splits a transition into two halves, between which the subresource must be left alone.
    #[doc(alias = "D3D12_RESOURCE_BARRIER_FLAGS")]
    pub struct BarrierFlags, prefix "D3D12_RESOURCE_BARRIER_FLAG_", empty NONE {
        /// The first half.
        const BEGIN_ONLY = 0x1;
        /// The second half, which repeats the states of the first.
        const END_ONLY = 0x2;
    }
}
