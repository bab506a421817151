//! The rules that pairing or transcoding a feedback map can break.

use crate::{CommandListType, Extent, Format, Rect, ResourceDimension};

rule_errors! {
    /// Why a sampler feedback map cannot be paired with a texture, or transcoded.
    pub enum FeedbackError {
        NotAMap { format: Format } => "FB-2",
            "a resource of format {format} is no feedback map; pass one with a SAMPLER_FEEDBACK format, as the source to decode or the destination to encode";
        NotTrackable { dimension: ResourceDimension, format: Format } => "FB-3",
            "a feedback map cannot track a {dimension} of format {format}; pair it with an ordinary TEXTURE2D";
        MultisampledTexture { samples: u32 } => "FB-3",
            "a feedback map cannot track a texture with {samples} samples; pair it with one that has 1";
        PairMismatch { field: &'static str, map: u64, texture: u64 } => "FB-3",
            "the feedback map's {field} is {map} but the texture's is {texture}; describe the map with the texture's own sizes";

        DecodedKind { dimension: ResourceDimension, format: Format, samples: u32 } => "FB-5",
            "decoded feedback cannot be a {dimension} of format {format} with {samples} samples; use an R8_UINT TEXTURE2D with 1";
        DecodedTooSmall { size: Extent, needed: Extent } => "FB-5",
            "a {size} texture is too small for the decoded feedback; make it at least {needed}";
        DecodedArraySize { slices: u32, needed: u32 } => "FB-5",
            "the decoded texture has {slices} array slices; give it the feedback map's {needed}";
        DecodedMipCount { mips: u32, needed: u32 } => "FB-7",
            "the decoded texture has {mips} mips; give it {needed}, which is 1 for MIN_MIP and the map's count for MIP_REGION_USED";
        DecodedBuffer { format: Format, slices: u32 } => "FB-5",
            "a {format} map with {slices} slices has no buffer form, which is for MIN_MIP with 1; use an R8_UINT texture";
        DecodedBufferTooSmall { size: u64, needed: u64 } => "FB-5",
            "a buffer of {size} bytes is too small for the decoded feedback; give it at least {needed}";

        TranscodeFormat { format: Format } => "FB-8",
            "feedback cannot be transcoded as {format}; pass R8_UINT";
        ListType { list_type: CommandListType } => "FB-8",
            "a {list_type} list cannot transcode feedback; use a DIRECT list";
        BufferPosition { x: u32, y: u32 } => "FB-8",
            "feedback in a buffer is transcoded whole, not to ({x}, {y}); pass (0, 0)";
        SourceOutside { rect: Rect, size: Extent } => "FB-8",
            "the source {rect:?} leaves the subresource; stay within its {size} bytes of decoded feedback";
        DestinationOutside { x: u32, y: u32, size: Extent, room: Extent } => "FB-8",
            "{size} bytes of decoded feedback do not fit at ({x}, {y}); stay within the destination's {room}";

        MinMipSubresource { subresource: u32 } => "FB-9",
            "a MIN_MIP map has no subresource {subresource} to transcode; pass ALL_SUBRESOURCES for it, and choose the slice on the decoded side";
        RectWithAllSubresources => "FB-9",
            "ALL_SUBRESOURCES excludes a source rectangle; leave it out or name one subresource";
        SubresourcesDiffer { map: u32, decoded: u32 } => "FB-9",
            "subresource {map} of a MIP_REGION_USED map cannot be transcoded with subresource {decoded}; name the same one on both sides";
        NoSuchSubresource { subresource: u32, count: u32 } => "FB-9",
            "decoded subresource {subresource} does not exist; name one below {count}, or ALL_SUBRESOURCES";
    }
}
