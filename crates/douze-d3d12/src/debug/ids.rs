//! The category and the id of each kind of message, by which programs filter and break.
//!
//! A kind is the name of an error's variant. Where D3D12 has a message for the same mistake, it has
//! that id, so a filter that was written on Windows goes on working. Any other kind has an id of its
//! own, made from its name.

use crate::sys::*;

/// The bit of the ids that are douze's own. D3D12's end below 2,000.
const OWN: u32 = 1 << 30;

/// The findings that correct programs can get too. A device's first storage filter denies them.
const ADVICE: &[&str] = &[
    "Finding::BarrierDoesNothing",
    "Finding::GenericRead",
    "Finding::InactiveAlias",
    "Finding::MissingUavBarrier",
    "Finding::NeedlessCommon",
    "Finding::SplitNeverEnded",
    "Finding::UnusedState",
    "Finding::WrongStateIfIndexed",
];

/// The category and the id of `kind`.
pub fn identify(kind: &str) -> (u32, u32) {
    let known = CATEGORIES.iter().find_map(|&(category, rows)| {
        rows.iter().find(|(name, _)| *name == kind).map(|&(_, id)| (category, id))
    });
    // FNV-1a, because the id must be the same in every version.
    let hash = kind
        .bytes()
        .fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    known.unwrap_or((D3D12_MESSAGE_CATEGORY_MISCELLANEOUS, OWN | hash & (OWN - 1)))
}

pub fn advice_ids() -> Vec<u32> {
    ADVICE.iter().map(|kind| identify(kind).1).collect()
}

const CATEGORIES: [(u32, &[(&str, u32)]); 3] = [
    (D3D12_MESSAGE_CATEGORY_RESOURCE_MANIPULATION, RESOURCE_MANIPULATION),
    (D3D12_MESSAGE_CATEGORY_EXECUTION, EXECUTION),
    (D3D12_MESSAGE_CATEGORY_STATE_CREATION, STATE_CREATION),
];

const RESOURCE_MANIPULATION: &[(&str, u32)] = &[
    ("Finding::WrongBeforeState", D3D12_MESSAGE_ID_RESOURCE_BARRIER_BEFORE_AFTER_MISMATCH),
    ("Finding::SplitLeftOpen", D3D12_MESSAGE_ID_RESOURCE_BARRIER_UNMATCHED_BEGIN),
    ("Finding::SplitMismatched", D3D12_MESSAGE_ID_RESOURCE_BARRIER_MISMATCHING_BEGIN_END),
    ("Finding::SplitNeverBegun", D3D12_MESSAGE_ID_RESOURCE_BARRIER_UNMATCHED_END),
    ("Finding::SplitNeverEnded", D3D12_MESSAGE_ID_UNUSED_CROSS_EXECUTE_SPLIT_BARRIER),
    ("Finding::EnhancedBarrierInLegacyState", D3D12_MESSAGE_ID_BARRIER_INTEROP_INVALID_STATE),
    ("Finding::LegacyBarrierInEnhancedLayout", D3D12_MESSAGE_ID_BARRIER_INTEROP_INVALID_LAYOUT),
    ("StateError::SameState", D3D12_MESSAGE_ID_RESOURCE_BARRIER_MATCHING_STATES),
    ("StateError::UndefinedBits", D3D12_MESSAGE_ID_RESOURCE_BARRIER_RESERVED_BITS),
    ("StateError::WriteNotAlone", D3D12_MESSAGE_ID_RESOURCE_BARRIER_INVALID_COMBINATION),
    ("StateError::MissingResourceFlag", D3D12_MESSAGE_ID_RESOURCE_BARRIER_MISSING_BIND_FLAGS),
    ("StateError::WrongListType", D3D12_MESSAGE_ID_RESOURCE_BARRIER_INVALID_COMMAND_LIST_TYPE),
    ("StateError::FixedByHeap", D3D12_MESSAGE_ID_RESOURCE_BARRIER_INVALID_HEAP),
    ("StateError::BadBarrierFlags", D3D12_MESSAGE_ID_RESOURCE_BARRIER_INVALID_COMBINED_FLAGS),
    ("StateError::SyncNotOnList", D3D12_MESSAGE_ID_INCOMPATIBLE_BARRIER_SYNC),
    ("StateError::AccessOutsideSync", D3D12_MESSAGE_ID_INCOMPATIBLE_BARRIER_VALUES),
    ("StateError::LayoutNotOnList", D3D12_MESSAGE_ID_UNSUPPORTED_BARRIER_LAYOUT),
    ("StateError::BadSubresourceRange", D3D12_MESSAGE_ID_OUT_OF_BOUNDS_BARRIER_SUBRESOURCE_RANGE),
    ("CopyError::SameSubresource", D3D12_MESSAGE_ID_COPY_ON_SAME_SUBRESOURCE),
    ("CopyError::BoxOutside", D3D12_MESSAGE_ID_COPYTEXTUREREGION_SRCREGIONOUTOFBOUNDS),
    ("CopyError::DoesNotFit", D3D12_MESSAGE_ID_COPYTEXTUREREGION_DSTREGIONOUTOFBOUNDS),
    ("CopyError::IncompatibleFormats", D3D12_MESSAGE_ID_COPYTEXTUREREGION_FORMATMISMATCH),
    ("ResolveError::SampleCounts", D3D12_MESSAGE_ID_RESOLVESUBRESOURCE_INVALID_SAMPLE_COUNT),
    ("ResolveError::FormatNotCastable", D3D12_MESSAGE_ID_RESOLVESUBRESOURCE_INVALID_FORMAT),
    ("ResolveError::RectOutside", D3D12_MESSAGE_ID_RESOLVESUBRESOURCEREGION_INVALID_RECT),
    ("UsageError::NotMappable", D3D12_MESSAGE_ID_MAP_INVALIDHEAP),
    ("AbiError::TextureHasNoPointer", D3D12_MESSAGE_ID_MAP_INVALIDDATAPOINTER),
    ("AbiError::NoHeap", D3D12_MESSAGE_ID_GETHEAPPROPERTIES_INVALIDRESOURCE),
];

const EXECUTION: &[(&str, u32)] = &[
    ("Finding::WrongState", D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE),
    ("Finding::WrongStateIfIndexed", D3D12_MESSAGE_ID_POSSIBLY_INVALID_SUBRESOURCE_STATE),
    (
        "Finding::NotCommonOnCopyQueue",
        D3D12_MESSAGE_ID_RESOURCE_BARRIER_MISMATCHING_COMMAND_LIST_TYPE,
    ),
    ("Finding::WrongLayoutBefore", D3D12_MESSAGE_ID_INCOMPATIBLE_BARRIER_LAYOUT),
    ("Finding::UseOutsideBarrier", D3D12_MESSAGE_ID_INCOMPATIBLE_BARRIER_ACCESS),
    ("Finding::QueueRace", D3D12_MESSAGE_ID_OBJECT_ACCESSED_WHILE_STILL_IN_USE),
    ("Finding::MissingTarget", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_RENDER_TARGET_DELETED),
    (
        "Finding::DepthTestWithoutView",
        D3D12_MESSAGE_ID_CREATEGRAPHICSPIPELINESTATE_DEPTHSTENCILVIEW_NOT_SET,
    ),
    ("Finding::WrongStateOnGpu", D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_INCOMPATIBLE_RESOURCE_STATE),
    ("Finding::BlankDescriptor", D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_DESCRIPTOR_UNINITIALIZED),
    ("Finding::DroppedDescriptor", D3D12_MESSAGE_ID_DESCRIPTOR_HANDLE_WITH_INVALID_RESOURCE),
    (
        "Finding::MismatchedDescriptor",
        D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_DESCRIPTOR_TYPE_MISMATCH,
    ),
    (
        "Finding::DescriptorOutsideHeap",
        D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_DESCRIPTOR_HEAP_INDEX_OUT_OF_BOUNDS,
    ),
    (
        "Finding::ShortConstantBuffer",
        D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_RESOURCE_ACCESS_OUT_OF_BOUNDS,
    ),
    (
        "Finding::WrongSamplerMode",
        D3D12_MESSAGE_ID_COMMAND_LIST_STATIC_DESCRIPTOR_SAMPLER_MODE_MISMATCH,
    ),
    ("AbiError::NoSuchDescriptor", D3D12_MESSAGE_ID_INVALID_DESCRIPTOR_HANDLE),
    ("AbiError::NoSuchAddress", D3D12_MESSAGE_ID_HEAP_ADDRESS_RANGE_HAS_NO_RESOURCE),
    ("UsageError::ListOpen", D3D12_MESSAGE_ID_COMMAND_LIST_OPEN),
    ("UsageError::ListClosed", D3D12_MESSAGE_ID_COMMAND_LIST_CLOSED),
    ("UsageError::ListPending", D3D12_MESSAGE_ID_COMMAND_LIST_SYNC),
    ("UsageError::AllocatorInUse", D3D12_MESSAGE_ID_COMMAND_ALLOCATOR_CONTENTION),
    ("UsageError::AllocatorWasReset", D3D12_MESSAGE_ID_COMMAND_ALLOCATOR_RESET),
    ("UsageError::RenderPassOpen", D3D12_MESSAGE_ID_RENDER_PASS_CANNOT_NEST_RENDER_PASSES),
    ("UsageError::NoRenderPass", D3D12_MESSAGE_ID_RENDER_PASS_CANNOT_END_WITHOUT_BEGIN),
    ("BindingError::NoRootSignature", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_ROOT_SIGNATURE_NOT_SET),
    (
        "BindingError::OtherRootSignature",
        D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_ROOT_SIGNATURE_MISMATCH,
    ),
    (
        "BindingError::ParameterNotSet",
        D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_ROOT_ARGUMENT_UNINITIALIZED,
    ),
    ("BindingError::TableOutsideSetHeap", D3D12_MESSAGE_ID_SET_DESCRIPTOR_TABLE_INVALID),
    ("BindingError::TooManyConstants", D3D12_MESSAGE_ID_SET_ROOT_CONSTANT_INVALID),
    ("BindingError::TwoHeaps", D3D12_MESSAGE_ID_SET_DESCRIPTOR_HEAP_INVALID),
    ("BindingError::NotShaderVisible", D3D12_MESSAGE_ID_DESCRIPTOR_HEAP_NOT_SHADER_VISIBLE),
    ("BindingError::CopyCounts", D3D12_MESSAGE_ID_COPY_DESCRIPTORS_INVALID_RANGES),
    ("DrawError::NoPipeline", D3D12_MESSAGE_ID_COMMAND_LIST_PIPELINE_STATE_NOT_SET),
    ("DrawError::Topology", D3D12_MESSAGE_ID_PRIMITIVE_TOPOLOGY_MISMATCH_PIPELINE_STATE),
    ("DrawError::VertexBufferNotSet", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_VERTEX_BUFFER_NOT_SET),
    ("DrawError::VertexStride", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_VERTEX_BUFFER_STRIDE_TOO_SMALL),
    ("DrawError::VertexAlignment", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_VERTEX_STRIDE_UNALIGNED),
    ("DrawError::IndexBufferNotSet", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_INDEX_BUFFER_NOT_SET),
    ("DrawError::IndexFormat", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_INDEX_BUFFER_FORMAT_INVALID),
    ("DrawError::IndexAlignment", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_INDEX_OFFSET_UNALIGNED),
    ("DrawError::TooFewIndices", D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_INDEX_BUFFER_TOO_SMALL),
    ("DrawError::TargetFormat", D3D12_MESSAGE_ID_RENDER_TARGET_FORMAT_MISMATCH_PIPELINE_STATE),
    ("DrawError::DepthFormat", D3D12_MESSAGE_ID_DEPTH_STENCIL_FORMAT_MISMATCH_PIPELINE_STATE),
    ("DrawError::SampleCount", D3D12_MESSAGE_ID_RENDER_TARGET_SAMPLE_DESC_MISMATCH_PIPELINE_STATE),
    ("DrawError::TooManyGroups", D3D12_MESSAGE_ID_OVERSIZED_DISPATCH),
    ("QueryError::NotEnded", D3D12_MESSAGE_ID_CLOSE_COMMAND_LIST_OPEN_QUERY),
];

const STATE_CREATION: &[(&str, u32)] = &[
    ("DescError::Texture2dTooLarge", D3D12_MESSAGE_ID_CREATERESOURCE_INVALIDDIMENSIONS),
    ("DescError::TooManyMips", D3D12_MESSAGE_ID_CREATERESOURCE_INVALIDMIPLEVELS),
    ("DescError::UnsupportedFormat", D3D12_MESSAGE_ID_CREATERESOURCE_INVALIDFORMAT),
    ("DescError::UnsupportedSamples", D3D12_MESSAGE_ID_CREATERESOURCE_INVALIDSAMPLEDESC),
    ("DescError::TooLargeForSmallAlignment", D3D12_MESSAGE_ID_CREATERESOURCE_INVALIDALIGNMENT),
    ("DescError::FormatLacksUse", D3D12_MESSAGE_ID_CREATERESOURCE_INVALIDMISCFLAGS),
    ("HeapError::Size", D3D12_MESSAGE_ID_CREATEHEAP_INVALIDSIZE),
    ("HeapError::Alignment", D3D12_MESSAGE_ID_CREATEHEAP_INVALIDALIGNMENT),
    ("HeapError::ClearValueWithoutTarget", D3D12_MESSAGE_ID_CREATERESOURCE_INVALIDCLEARVALUE),
    ("ViewError::ConstantsMisaligned", D3D12_MESSAGE_ID_CREATE_CONSTANT_BUFFER_VIEW_INVALID_DESC),
    (
        "ViewError::ConstantsOutOfRange",
        D3D12_MESSAGE_ID_CREATE_CONSTANT_BUFFER_VIEW_INVALID_RESOURCE,
    ),
    ("BlobError::NoRootSignature", D3D12_MESSAGE_ID_CREATE_ROOT_SIGNATURE_BLOB_NOT_FOUND),
    ("BlobError::Checksum", D3D12_MESSAGE_ID_CREATE_ROOT_SIGNATURE_DESERIALIZE_FAILED),
    ("PipelineError::NoInputElement", D3D12_MESSAGE_ID_CREATEINPUTLAYOUT_MISSINGELEMENT),
    ("PipelineError::InputType", D3D12_MESSAGE_ID_CREATEINPUTLAYOUT_TYPE_MISMATCH),
    (
        "PipelineError::OutputType",
        D3D12_MESSAGE_ID_CREATEGRAPHICSPIPELINESTATE_PS_OUTPUT_RT_OUTPUT_MISMATCH,
    ),
    ("PipelineCacheError::Damaged", D3D12_MESSAGE_ID_CREATEPIPELINESTATE_INVALIDCACHEDBLOB),
    (
        "PipelineCacheError::OtherDriver",
        D3D12_MESSAGE_ID_CREATEPIPELINESTATE_CACHEDBLOBDRIVERVERSIONMISMATCH,
    ),
    ("AbiError::OtherPipeline", D3D12_MESSAGE_ID_CREATEPIPELINESTATE_CACHEDBLOBDESCMISMATCH),
    ("AbiError::DuplicateName", D3D12_MESSAGE_ID_STOREPIPELINE_DUPLICATENAME),
    ("AbiError::BadStream", D3D12_MESSAGE_ID_CREATEPIPELINESTATE_INVALID_STREAM),
    ("AbiError::NoSuchNode", D3D12_MESSAGE_ID_INVALID_NODE_INDEX),
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_two_kinds_share_an_id() {
        let listed = CATEGORIES.iter().flat_map(|(_, rows)| rows.iter().map(|(kind, _)| *kind));
        let kinds: BTreeSet<_> = listed.chain(ADVICE.iter().copied()).collect();
        let ids: BTreeSet<_> = kinds.iter().map(|kind| identify(kind).1).collect();
        assert_eq!(ids.len(), kinds.len());
    }
}
