//! Calls that are wrong for the objects that they were given.

use douze_types::{CommandListType, HeapType, ResourceDimension, rule_errors};

rule_errors! {
    /// A call that is wrong for the objects that it was given.
    pub enum UsageError {
        OtherDevice { object: &'static str } => "USE-1",
            "the {object} belongs to another device; create it from this one";
        OtherInstance => "USE-1",
            "the physical device belongs to another instance; pass the instance that listed it";
        Unsupported { feature: &'static str } => "USE-2",
            "this device lacks {feature}; check its feature support first";
        DebugLayerOff => "USE-2",
            "this needs the debug layer; set `DeviceOptions::debug_layer`, or DOUZE_DEBUG=1";
        BadSwitch { variable: &'static str, value: String } => "USE-2",
            "{variable} is {value:?}; set it to 1, 0 or gpu, or leave it unset";
        NotABuffer { dimension: ResourceDimension } => "USE-3",
            "this call needs a buffer, not a {dimension}";
        NotATexture => "USE-3",
            "this call needs a texture, not a buffer";
        OutOfBounds { offset: u64, size: u64, buffer_size: u64 } => "USE-4",
            "{size} bytes at offset {offset} do not fit in a buffer of {buffer_size}; stay within it";
        NotMappable { heap_type: HeapType } => "MAP-1",
            "the CPU cannot reach this resource, whose heap type is {heap_type}; use an UPLOAD or \
             READBACK heap, and a copy";
        TextureNotMappable { heap_type: HeapType } => "MAP-1",
            "the CPU cannot reach this texture, whose heap type is {heap_type}; use a GPU_UPLOAD \
             or CPU-visible CUSTOM heap, or a queue's `upload_texture` and `read_texture`";
        VolumeWithMipsNotMappable { mips: u16 } => "MAP-5",
            "the CPU cannot reach a TEXTURE3D with {mips} mips; give it one, or use a queue's \
             `upload_texture` and `read_texture`";
        CopyOverlapsItself { size: u64 } => "COPY-1",
            "the source and the destination of a {size}-byte copy overlap; keep them apart, \
             or copy through another buffer";
        WordMisaligned { offset: u64 } => "USE-4",
            "an immediate word is written at offset {offset}; use a multiple of 4";
        RenderPassOpen => "LIST-5",
            "a render pass is open; call `end_render_pass` first";
        NoRenderPass => "LIST-5",
            "no render pass is open; call `begin_render_pass` first";
        NotInherited { what: &'static str } => "BUNDLE-1",
            "a bundle inherits no {what} from the list that executes it; set one in the bundle";
        BundleHeap => "BUNDLE-2",
            "the bundle names a descriptor heap that the list has not set; set it on the list first";
        NotAliasable => "BAR-4",
            "an aliasing barrier names a committed resource, which overlaps nothing; name a placed \
             or reserved one, or none";
        CannotDiscard { list_type: CommandListType } => "PLACE-8",
            "a {list_type} list cannot discard this resource; use a DIRECT list, or a COMPUTE \
             list and ALLOW_UNORDERED_ACCESS";
        DiscardOutside { first: u32, count: u32, available: u32 } => "PLACE-8",
            "{count} subresources from number {first} do not fit in the resource's {available}; \
             pass no region to discard them all";
        ListClosed => "LIST-1",
            "the command list is closed; call `reset` before recording";
        RefusedByCaller => "LIST-1",
            "the layer above douze refused a call on this list; see its message, and record again";
        ListOpen => "LIST-1",
            "the command list is open; call `close` first";
        WrongListType { found: CommandListType, needed: CommandListType } => "LIST-2",
            "a {found} list or allocator was given where a {needed} one is needed; match the types";
        AllocatorInUse => "LIST-3",
            "the allocator has an open list; close it first, or use another allocator";
        AllocatorWasReset => "LIST-3",
            "the list's allocator has been reset since it was recorded; record it again";
        QueueParked => "USE-5",
            "the queue is waiting for a signal that has not been submitted, and raw work cannot \
             wait with it; signal the fence first";
        CallbackPanicked => "FENCE-1",
            "a fence callback panicked, as its own message says; catch the panic in the callback";
        NotPageable => "USE-6",
            "a placed, reserved or wrapped resource has no memory of its own to page; name its heap";
        ListPending => "LIST-4",
            "the list is still queued or running; wait on a fence first, or record another list";
    }
}
