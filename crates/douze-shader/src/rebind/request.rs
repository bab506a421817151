//! What a pipeline asks of the rewriter.

use crate::Scalar;

/// Where a pipeline puts one of a shader's resources.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Placement {
    /// A constant buffer that is a run of root words. Reads past them give 0.
    RootConstants {
        /// The first of them.
        first_word: u32,
        /// How many there are.
        words: u32,
    },
    /// A constant, raw or structured buffer that three root words describe: its address, low word
    /// first, and its size in bytes. A null buffer has size 0.
    RootBuffer {
        /// The first of the three.
        first_word: u32,
    },
    /// In the view heap, or for a sampler in the sampler heap.
    ///
    /// Element `i` is entry `root[start_word] + offset + i`. It is null unless `i < length` and the
    /// entry is within the heap. Only `i` may be 2<sup>25</sup> or more.
    Heap {
        /// The root word that holds the table's start; `None` for a directly indexed heap.
        start_word: Option<u32>,
        /// Descriptors from the table's start to element 0.
        offset: u32,
        /// Descriptors from element 0 to the end of its range.
        length: u32,
    },
    /// A sampler that stays in one slot of the device-wide array.
    Slot {
        /// That slot.
        slot: u32,
    },
    /// In a Vulkan descriptor set.
    ///
    /// An array of `n > 1` descriptors gets one more element, which must be null and takes every
    /// index that is out of range. A shader's textures and typed buffers must be all bound, or all
    /// in the heap.
    Bound {
        /// The number of the set.
        set: u32,
        /// The binding within it.
        binding: u32,
        /// For a raw or structured buffer or a counter, the element of [`Rebinding::ranges`] that
        /// describes its first descriptor.
        first_range: u32,
    },
}

/// Where a shader finds the root words: the [header](crate::abi::root_header), then the parameters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum RootStorage {
    /// They are the push constants.
    #[default]
    PushConstants,
    /// The first two words of the push constants hold their address, low word first.
    Address,
    /// Each draw of a multi-draw has its own, and the push constants hold the address of the first's.
    /// Only a vertex shader and a pixel shader can find them so.
    PerDraw {
        /// The bytes from one draw's to the next's.
        stride: u32,
        /// A location that neither stage uses, for the index of the draw; `None` with no pixel shader.
        location: Option<u32>,
    },
    /// They are a uniform buffer, whose size is rounded up to 16 bytes.
    UniformBuffer {
        /// The number of its set.
        set: u32,
        /// The binding within it.
        binding: u32,
    },
}

/// Components of an output that stream output writes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Capture {
    /// The index in [`Module::outputs`](crate::Module::outputs).
    pub output: usize,
    /// The element of that output if it is an array, and otherwise 0.
    pub row: u32,
    /// The components of that row.
    pub components: std::ops::Range<u32>,
    /// A location that no other output has.
    pub location: u32,
    /// The buffer.
    pub buffer: u32,
    /// Bytes from the start of a vertex.
    pub offset: u32,
    /// Bytes between vertices.
    pub stride: u32,
}

/// The output of a mesh shader that feeds one input of a pixel shader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MeshInput {
    /// The index in the pixel shader's [`Module::inputs`](crate::Module::inputs).
    pub input: usize,
    /// The output's first location.
    pub location: u32,
    /// Its first component.
    pub component: u32,
    /// Whether it belongs to the primitive.
    pub is_per_primitive: bool,
}

/// Has a shader note the arrays of descriptors that it indexes in an
/// [access log](crate::abi::access_log).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LogAccesses {
    /// The first of the log's root words.
    pub first_word: u32,
    /// The number by which the log knows the shader's first resource.
    pub first_resource: u32,
}

/// How one pipeline wants a shader rewritten.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Rebinding {
    /// The place of each of [`Module::resources`](crate::Module::resources).
    pub placements: Vec<Placement>,
    /// Where the root words are.
    pub root_storage: RootStorage,
    /// How many root words there are, with the header: 112 at most.
    pub root_words: u32,
    /// How many more are in the [shader record](crate::abi::SHADER_RECORD).
    pub record_words: u32,
    /// The set and binding of a uniform buffer with one `uvec4` for each bound raw or structured
    /// buffer: the bytes from the descriptor's start to the view's, the view's size, and two zeros.
    pub ranges: Option<[u32; 2]>,
    /// How many elements `ranges` has.
    pub range_count: u32,
    /// Whether bound typed buffers and texture UAVs have ranges too. A buffer's counts elements. A
    /// texture's has a size of 1, or of 0 if it is null.
    pub texel_ranges: bool,
    /// Whether every 1D and 2D view in the device-wide arrays is an array view.
    pub array_views: bool,
    /// Whether, with `array_views`, every cube view is one too.
    pub cube_arrays: bool,
    /// Whether floats stand in for 24-bit depth, so that `SampleCmp` must clamp its own reference.
    pub clamps_references: bool,
    /// Whether a load beyond a Vulkan buffer view gives zero, with the format's default alpha.
    pub robust_texels: bool,
    /// For GPU-based validation.
    pub log_accesses: Option<LogAccesses>,
    /// What stream output writes.
    pub captures: Vec<Capture>,
    /// Makes `SV_Target1` the second source of target 0.
    pub dual_source: bool,
    /// One bit for each `SV_Target` that goes nowhere, and is removed where that is simple.
    pub unused_targets: u8,
    /// One bit for each `SV_Target` that is SNORM, where drivers may write NaN as -1.
    pub snorm_targets: u8,
    /// The inputs of a vertex shader, or the outputs of a pixel shader, whose format has another
    /// kind of number: the index of each, and that kind.
    pub retyped: Vec<(usize, Scalar)>,
    /// Makes an `SV_ViewportArrayIndex` that is not below this select the first viewport.
    pub viewport_count: Option<u32>,
    /// Does the same for `SV_RenderTargetArrayIndex`, whose bound is in the root words' header.
    pub bounds_slice: bool,
    /// For the pixel shader of a mesh pipeline, where the mesh shader writes each of its inputs.
    pub mesh_inputs: Vec<MeshInput>,
    /// Stores only constants to `SV_CullPrimitive`.
    pub constant_cull_flags: bool,
    /// Leaves the tessellator's partitioning to the hull shader.
    pub drops_spacing: bool,
    /// Keeps a discarded pixel running as a helper.
    pub demotes: bool,
    /// Writes the point size of 1 that D3D implies.
    pub point_size: bool,
    /// Takes the base out of vertex and instance ids, unless the compiler has.
    pub zero_based_ids: bool,
    /// Has a vertex shader read those two bases from this location and the next, as attributes.
    pub starts_location: Option<u32>,
    /// What `GetRenderTargetSampleCount` gives in a translated shader.
    pub sample_count: u32,
    /// Lets the view decide a typed UAV's format, as it always decides an SRV's.
    pub formatless_uavs: bool,
    /// Whether that goes for loads too. If not, a UAV that is loaded from keeps its declared format.
    pub formatless_loads: bool,
}
