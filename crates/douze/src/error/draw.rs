//! Draws and dispatches that cannot be recorded.

use douze_types::{
    DepthBias, Format, PrimitiveTopology, PrimitiveTopologyType, SamplePosition, Viewport,
    rule_errors,
};

rule_errors! {
    /// State that is missing or wrong for a draw or a dispatch.
    pub enum DrawError {
        NoPipeline { point: &'static str } => "DRAW-1",
            "no {point} pipeline is set; call `set_pipeline_state` with one first";
        MeshPipeline => "DRAW-1",
            "the pipeline has a mesh shader, so it draws no vertices; call `dispatch_mesh`, or set \
             a pipeline with a vertex shader";
        Topology { topology: PrimitiveTopology, needed: PrimitiveTopologyType } => "DRAW-2",
            "the pipeline draws the type {needed}, and the topology is {topology:?}; \
             call `ia_set_primitive_topology` with one of that type";
        Adjacency { topology: PrimitiveTopology, taken: PrimitiveTopology } => "DRAW-2",
            "the geometry shader takes the primitives of a {taken:?}, and the topology is \
             {topology:?}; set that list or its strip";
        NoFans => "DRAW-2", "this device draws no triangle fans; draw a list or a strip";
        VertexSlots { first: u32, count: usize } => "DRAW-3",
            "{count} vertex buffers from slot {first} run past slot 31";
        VertexBufferNotSet { slot: u32 } => "DRAW-3",
            "the pipeline reads input slot {slot}, which is not set; call `ia_set_vertex_buffers`, \
             with a null view to read zeros";
        VertexStride { slot: u32, stride: u32 } => "DRAW-3",
            "input slot {slot} has a stride of {stride}; use at most 2048";
        VertexAlignment { slot: u32, offset: u64, stride: u32, alignment: u32 } => "DRAW-3",
            "input slot {slot} has the offset {offset} and the stride {stride}; its elements need \
             multiples of {alignment}";
        IndexFormat { format: Format } => "DRAW-4", "indices are R16_UINT or R32_UINT, not {format}";
        IndexAlignment { offset: u64, format: Format } => "DRAW-4",
            "{format} indices cannot start at byte {offset}; use a multiple of their size";
        IndexBufferNotSet => "DRAW-4", "no index buffer is set; call `ia_set_index_buffer` first";
        TooFewIndices { first: u32, count: u32, length: u32 } => "DRAW-4",
            "{count} indices from number {first} do not fit in an index buffer view of {length}";
        TooManyViewports { count: usize } => "DRAW-5",
            "there can be at most 16 viewports and scissor rectangles, not {count}";
        BadViewport { index: usize, viewport: Viewport } => "DRAW-5",
            "viewport {index} is {viewport:?}; keep its edges from -32768 to 32767, its width from 0 \
             to the device's largest texture, and its depths from 0 to 1";
        NotSet { what: &'static str, call: &'static str } => "DRAW-6",
            "the pipeline draws, and the list has no {what}; call `{call}` first";
        TooManyTargets { count: usize } => "DRAW-7",
            "there can be at most 8 render targets, not {count}";
        SameTargetTwice { first: usize, second: usize } => "DRAW-7",
            "render targets {first} and {second} share texels; set each once";
        MixedSampleCounts { first: u32, second: u32 } => "DRAW-7",
            "the targets have {first} and {second} samples; all need the same count";
        TargetFormat { slot: usize, set: Format, needed: Format } => "DRAW-8",
            "render target {slot} is {set}, and the pipeline was created for {needed}; match them";
        DepthFormat { set: Format, needed: Format } => "DRAW-8",
            "the depth-stencil view is {set}, and the pipeline was created for {needed}; match them";
        SampleCount { set: u32, needed: u32 } => "DRAW-8",
            "the targets have {set} samples, and the pipeline was created for {needed}; match them";
        DepthBounds { min: f32, max: f32 } => "DRAW-9",
            "the depth bounds are {min} and {max}; keep both from 0 to 1";
        DepthBias { bias: DepthBias } => "DRAW-9",
            "a term of {bias:?} is infinite or not a number; use 0 for no bias";
        SamplePositionCount { count: usize } => "DRAW-9",
            "a pixel cannot have {count} sample positions; give 2, 4, 8 or 16, or none";
        SamplePosition { position: SamplePosition } => "DRAW-9",
            "{position:?} is outside the pixel; keep both axes from -8 to 7";
        TooManyGroups { groups: [u32; 3], limit: [u32; 3] } => "DRAW-10",
            "a dispatch of {groups:?} groups exceeds this device's {limit:?}; split it";
        TooManyMeshGroups { groups: [u32; 3], limit: [u32; 3], total: u32 } => "DRAW-10",
            "a mesh dispatch of {groups:?} groups exceeds this device's {limit:?}, or {total} in \
             all; split it";
        ShadingRateImage => "RATE-1",
            "this resource cannot be a shading-rate image; use a committed or placed R8_UINT \
             TEXTURE2D of one mip and one slice, which is no render target and is not shared";
        StreamOutputSlots { first: u32, count: usize } => "STREAM-1",
            "{count} stream-output buffers from slot {first} run past slot 3";
        StreamOutputNotSet { slot: u32 } => "STREAM-1",
            "the pipeline writes stream-output slot {slot}, which is not set; call `so_set_targets` \
             with every slot that it writes, or with all of them `None`";
        StreamOutputAlignment { offset: u64 } => "STREAM-2",
            "stream output and its filled size cannot be at offset {offset}; use a multiple of 4";
        FilledSizeAmongVertices { offset: u64 } => "STREAM-2",
            "the filled size at offset {offset} is among the vertices; put it outside the view";
        StreamOutputTooLarge { size: u64, limit: u64 } => "STREAM-2",
            "a stream-output view has at most {limit} bytes on this device, not {size}; use less";
    }
}
