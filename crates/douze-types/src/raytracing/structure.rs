//! What an acceleration structure is built from.
//!
//! D3D12 names every input by its GPU address. The types here leave open what stands for one, as
//! their parameter `A`: a build needs buffers, and the sizes of a build need nothing at all.

use crate::Format;

/// The alignment of an acceleration structure, and of the scratch memory of its build.
#[doc(alias = "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BYTE_ALIGNMENT")]
pub const ACCELERATION_STRUCTURE_ALIGNMENT: u64 = 256;

d3d12_flags! {
    /// What a build allows later, and what it favours. An update is a build that has a source.
    #[doc(alias = "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAGS")]
    pub struct BuildFlags, prefix "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_", empty NONE {
        /// The structure can be the source of an update.
        const ALLOW_UPDATE = 0x1;
        /// It can be compacted.
        const ALLOW_COMPACTION = 0x2;
        /// Rays matter more than the time of the build.
        const PREFER_FAST_TRACE = 0x4;
        /// The time of the build matters more.
        const PREFER_FAST_BUILD = 0x8;
        /// Memory matters more than either.
        const MINIMIZE_MEMORY = 0x10;
    }
}

d3d12_flags! {
    /// When any-hit shaders run for a geometry.
    #[doc(alias = "D3D12_RAYTRACING_GEOMETRY_FLAGS")]
    pub struct GeometryFlags, prefix "D3D12_RAYTRACING_GEOMETRY_FLAG_", empty NONE {
        /// Never.
        const OPAQUE = 0x1;
        /// At most once for each ray and primitive.
        const NO_DUPLICATE_ANYHIT_INVOCATION = 0x2;
    }
}

/// The indices of [`Triangles`].
#[derive(Debug, Clone, Copy)]
pub struct TriangleIndices<A> {
    /// The first of them.
    pub start: A,
    /// `R16Uint` or `R32Uint`.
    pub format: Format,
    /// Three for each triangle.
    pub count: u32,
}

/// A list of triangles.
#[doc(alias = "D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC")]
#[derive(Debug, Clone, Copy)]
pub struct Triangles<A> {
    /// The position of the first vertex.
    pub vertices: A,
    /// The format of a position. A missing z is 0, and a fourth component is ignored.
    pub vertex_format: Format,
    /// How many vertices there are.
    pub vertex_count: u32,
    /// The bytes from one position to the next.
    pub vertex_stride: u64,
    /// Without these, each three vertices are a triangle.
    pub indices: Option<TriangleIndices<A>>,
    /// Three rows of four floats, which move the vertices as they are built.
    pub transform: Option<A>,
}

impl<A> Triangles<A> {
    /// Tightly packed positions of three floats, with no indices.
    pub const fn new(vertices: A, vertex_count: u32) -> Self {
        let (vertex_format, vertex_stride) = (Format::R32G32B32Float, 12);
        Self {
            vertices,
            vertex_format,
            vertex_count,
            vertex_stride,
            indices: None,
            transform: None,
        }
    }

    /// The same vertices, with `count` indices.
    #[must_use]
    pub fn with_indices(self, start: A, format: Format, count: u32) -> Self {
        Self { indices: Some(TriangleIndices { start, format, count }), ..self }
    }
}

/// The bounds of procedural primitives. Each is six floats: the least corner, then the greatest.
#[doc(alias = "D3D12_RAYTRACING_GEOMETRY_AABBS_DESC")]
#[derive(Debug, Clone, Copy)]
pub struct Boxes<A> {
    /// The first of them.
    pub start: A,
    /// How many there are.
    pub count: u64,
    /// The bytes from one to the next.
    pub stride: u64,
}

impl<A> Boxes<A> {
    /// The bytes of one box.
    pub const SIZE: u64 = 24;

    /// Tightly packed boxes.
    pub const fn new(start: A, count: u64) -> Self {
        Self { start, count, stride: Self::SIZE }
    }
}

/// One part of a bottom-level structure, which has a hit group of its own.
#[doc(alias = "D3D12_RAYTRACING_GEOMETRY_DESC")]
#[derive(Debug, Clone, Copy)]
pub enum Geometry<A> {
    /// Triangles.
    Triangles(Triangles<A>, GeometryFlags),
    /// Primitives that an intersection shader defines.
    Boxes(Boxes<A>, GeometryFlags),
}

/// What a structure holds.
#[derive(Debug, Clone, Copy)]
pub enum StructureContents<'a, A> {
    /// A bottom-level structure, of either triangles or boxes.
    Geometries(&'a [Geometry<A>]),
    /// A top-level structure.
    Instances {
        /// The first [`InstanceDesc`](crate::InstanceDesc).
        start: A,
        /// How many there are.
        count: u32,
        /// Whether the buffer has the address of each in its place.
        are_pointers: bool,
    },
}

/// All that the sizes of a build depend on.
#[doc(alias = "D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS")]
#[derive(Debug, Clone, Copy)]
pub struct StructureInputs<'a, A> {
    /// What the structure holds.
    pub contents: StructureContents<'a, A>,
    /// What the build allows and favours.
    pub flags: BuildFlags,
}

impl<'a, A> StructureInputs<'a, A> {
    /// A bottom-level structure.
    pub const fn bottom_level(geometries: &'a [Geometry<A>]) -> Self {
        Self { contents: StructureContents::Geometries(geometries), flags: BuildFlags::NONE }
    }

    /// A top-level structure of `count` instances that follow each other.
    pub const fn top_level(start: A, count: u32) -> Self {
        let contents = StructureContents::Instances { start, count, are_pointers: false };
        Self { contents, flags: BuildFlags::NONE }
    }

    /// The same with other flags.
    #[must_use]
    pub fn with_flags(self, flags: BuildFlags) -> Self {
        Self { flags, ..self }
    }
}

/// The bytes that a build needs.
#[doc(alias = "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PrebuildInfo {
    /// For the structure.
    pub result_size: u64,
    /// For the scratch memory of a build.
    pub scratch_size: u64,
    /// For the scratch memory of an update; 0 without ALLOW_UPDATE.
    pub update_scratch_size: u64,
}

d3d12_enum! {
    /// What a copy makes of an acceleration structure.
    #[doc(alias = "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE")]
    pub enum StructureCopyMode, prefix "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_" {
        /// An equal structure.
        Clone = 0 => "CLONE",
        /// One of its compacted size. It was built with ALLOW_COMPACTION.
        Compact = 1 => "COMPACT",
        /// Bytes that can be saved, in a buffer in UNORDERED_ACCESS.
        Serialize = 3 => "SERIALIZE",
        /// A structure, from such bytes in a buffer in NON_PIXEL_SHADER_RESOURCE.
        Deserialize = 4 => "DESERIALIZE",
    }
}

d3d12_enum! {
    /// A fact about a built structure. Each number is a `u64`.
    #[doc(alias = "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_TYPE")]
    pub enum PostbuildInfoType, prefix "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_" {
        /// Its bytes after compaction. It was built with ALLOW_COMPACTION.
        CompactedSize = 0 => "COMPACTED_SIZE",
        /// Its bytes when serialised, and then the number of bottom-level addresses among those.
        Serialization = 2 => "SERIALIZATION",
        /// Its bytes now.
        CurrentSize = 3 => "CURRENT_SIZE",
    }
}
