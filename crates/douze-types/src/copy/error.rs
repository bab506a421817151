//! The ways in which a copy can be wrong.

use super::Position;
use crate::{Extent, Format, ResourceDimension, SampleDesc, TexelBox};

/// One of the two ends of a copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CopySide {
    /// The end that is read.
    Source,
    /// The end that is written.
    Destination,
}

impl CopySide {
    pub(super) const fn other(self) -> Self {
        match self {
            Self::Source => Self::Destination,
            Self::Destination => Self::Source,
        }
    }
}

impl std::fmt::Display for CopySide {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Source => "source",
            Self::Destination => "destination",
        })
    }
}

rule_errors! {
    /// A copy that breaks one of D3D12's rules.
    pub enum CopyError {
        SameSubresource { index: u32 } => "COPY-1",
            "the copy reads and writes the same part of subresource {index}; keep the two apart, \
             or copy through another resource";
        NoSuchSubresource { side: CopySide, index: u32, count: u32 } => "COPY-1",
            "the {side} has {count} subresources, so it has no index {index}";
        BoxOutside { side: CopySide, area: TexelBox, size: Extent } => "COPY-1",
            "the box {area} reaches outside the {side}, which measures {size}; shrink it";
        DoesNotFit { extent: Extent, position: Position, size: Extent } => "COPY-1",
            "{extent} texels at {position} reach outside the destination, which measures {size}; \
             move the position or shrink the box";
        FootprintInTexture { side: CopySide } => "COPY-1",
            "the {side} is a texture, and only buffers hold footprints; name a subresource";
        FootprintOutside { side: CopySide, offset: u64, bytes: u128, size: u64 } => "COPY-1",
            "the {side}'s footprint takes {bytes} bytes from offset {offset}, but its buffer has \
             {size}; size the buffer with `copyable_footprints`";
        EmptyFootprint { side: CopySide, size: Extent } => "COPY-1",
            "the {side}'s footprint measures {size}; make each size at least 1";
        FootprintOffset { side: CopySide, offset: u64, multiple: u32 } => "COPY-2",
            "the {side}'s footprint starts at {offset}; use a multiple of {multiple}";
        RowPitchAlignment { side: CopySide, row_pitch: u32, multiple: u32 } => "COPY-2",
            "the {side}'s row pitch is {row_pitch}; use a multiple of {multiple}";
        RowPitchTooSmall { side: CopySide, row_pitch: u64, row_size: u64 } => "COPY-2",
            "the {side}'s row pitch is {row_pitch}, but a row takes {row_size} bytes; raise it";
        FootprintOffGrid { side: CopySide, size: Extent, format: Format } => "COPY-3",
            "the {side}'s footprint measures {size}; round it up to whole {format} blocks";
        BoxOffGrid { area: TexelBox, format: Format } => "COPY-3",
            "the box {area} cuts through {format} blocks; round it to whole blocks, even in a mip \
             smaller than one";
        PositionOffGrid { position: Position, format: Format } => "COPY-3",
            "the position {position} lies inside a {format} block; move it to a block's corner";
        IncompatibleFormats { src: Format, dst: Format } => "COPY-4",
            "{src} cannot be copied to {dst}; use formats of one typeless family, or pair a \
             compressed format with the integer format of its block size";
        PlanarFootprint { side: CopySide, format: Format } => "COPY-5",
            "the {side}'s footprint has the planar format {format}; use the plane's own format, \
             as `copyable_footprints` reports it";
        SampleCountsDiffer { src: u32, dst: u32 } => "COPY-5",
            "the source has {src} samples and the destination {dst}; resolve instead";
        SameResource => "COPY-6",
            "a resource cannot be copied onto itself; pass two resources";
        DimensionsDiffer { src: ResourceDimension, dst: ResourceDimension } => "COPY-6",
            "the source is a {src} and the destination a {dst}; use `copy_texture_region`";
        BufferSizesDiffer { src: u64, dst: u64 } => "COPY-6",
            "the source has {src} bytes and the destination {dst}; use `copy_buffer_region`";
        SizesDiffer { src: Extent, dst: Extent } => "COPY-6",
            "the source measures {src} blocks and the destination {dst}; use `copy_texture_region`";
        SubresourcesDiffer { src_mips: u16, src_slices: u32, dst_mips: u16, dst_slices: u32 }
            => "COPY-6",
            "the source has {src_mips} mips in {src_slices} slices and the destination {dst_mips} \
             in {dst_slices}; use `copy_texture_region`";
        SampleDescsDiffer { src: SampleDesc, dst: SampleDesc } => "COPY-6",
            "the source is sampled {src} and the destination {dst}; make them equal, or use \
             `resolve_subresource`";
        FeedbackRegion { side: CopySide } => "FB-11",
            "the {side} is a feedback map, whose texels are opaque; use `copy_resource`, or decode \
             it with `resolve_subresource_region`";
        MipRegionsDiffer => "FB-11",
            "the two feedback maps have different mip regions; create both from one description";
        NotATexture => "MAP-6",
            "a buffer has no texels; use its byte-range calls";
        DepthStencilOnCpu => "MAP-6",
            "the CPU cannot reach a texture with ALLOW_DEPTH_STENCIL; copy it on a queue";
        SlicePitchTooSmall { slice_pitch: u64, slice_size: u128 } => "MAP-6",
            "the slice pitch is {slice_pitch}, but a slice takes {slice_size} bytes; raise it";
        MemoryTooSmall { needed: u128, given: usize } => "MAP-6",
            "the texels take {needed} bytes with these pitches, but {given} were passed";
        PackedSizeDiffers { needed: u64, given: usize } => "COPY-1",
            "the subresources take {needed} bytes when tightly packed, but {given} were passed; \
             a whole texture takes every mip of every slice, so pass them all or create fewer mips";
    }
}
