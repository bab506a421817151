//! The one error type of the front end, and the rules that only it can check.

use std::panic::Location;

use douze_types::{CommandListType, HeapType, ResourceDimension, rule_errors};

/// The result of a douze call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Gives [`Error`] a variant for each family of rules.
macro_rules! errors {
    ($($variant:ident($type:ty),)+) => {
        /// Why a call failed. Each message names the value, the rule and the fix.
        ///
        /// ```
        /// use douze::{Device, Format, ResourceDesc};
        ///
        /// let desc = ResourceDesc::texture_2d(Format::R8Unorm, 4, 4).with_mips(9);
        /// let error = Device::new()?.allocation_info(&desc).unwrap_err();
        /// assert_eq!(error.rule(), Some("DESC-18"));
        /// assert_eq!(format!("{error:?}"), error.to_string());
        /// # Ok::<(), douze::Error>(())
        /// ```
        #[derive(Clone, PartialEq, thiserror::Error)]
        #[non_exhaustive]
        pub enum Error {
            $(
                #[doc = concat!("A broken rule of the kind [`", stringify!($type), "`].")]
                #[error(transparent)]
                $variant(#[from] $type),
            )+
            /// The driver failed, memory ran out, or the device was lost.
            #[error(transparent)]
            Vulkan(#[from] douze_vk::Error),
            /// A recording call failed; `close` returns this.
            #[error("{location}: {error}")]
            Recorded {
                /// Where the call was made.
                location: &'static Location<'static>,
                /// What was wrong with it.
                error: Box<Error>,
            },
        }

        impl Error {
            /// The id of the rule that was broken, such as `DESC-7`.
            pub fn rule(&self) -> Option<&'static str> {
                match self {
                    $(Self::$variant(error) => Some(error.rule()),)+
                    Self::Vulkan(_) => None,
                    Self::Recorded { error, .. } => error.rule(),
                }
            }
        }
    };
}

errors! {
    Allocation(douze_types::AllocationError),
    Binding(crate::BindingError),
    Clear(douze_types::ClearError),
    Copy(douze_types::CopyError),
    Debug(Box<crate::Report>),
    Desc(douze_types::DescError),
    DescriptorHeap(douze_types::DescriptorHeapError),
    Draw(crate::DrawError),
    Feedback(douze_types::FeedbackError),
    Footprint(douze_types::FootprintError),
    GraphicsState(douze_types::GraphicsStateError),
    Heap(douze_types::HeapError),
    Image(douze_map::ImageError),
    Indirect(douze_types::IndirectError),
    Pipeline(douze_map::PipelineError),
    PipelineCache(crate::PipelineCacheError),
    Query(douze_types::QueryError),
    Resolve(douze_types::ResolveError),
    RootSignature(douze_types::RootSignatureError),
    Sampler(douze_types::SamplerError),
    SamplerSupport(douze_map::SamplerSupportError),
    Shader(douze_shader::ShaderError),
    State(douze_types::StateError),
    Subresource(douze_types::SubresourceError),
    SwapChain(douze_types::SwapChainError),
    Tile(douze_types::TileError),
    Usage(UsageError),
    View(douze_types::ViewError),
    ViewPlan(douze_map::ViewPlanError),
}

/// The message, since this is what `unwrap` and a failing `main` print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// The error itself, without the location that a command list adds.
    pub fn cause(&self) -> &Self {
        match self {
            Self::Recorded { error, .. } => error.cause(),
            error => error,
        }
    }

    /// Whether freeing memory may let the same call succeed.
    #[doc(alias = "E_OUTOFMEMORY")]
    pub fn is_out_of_memory(&self) -> bool {
        matches!(self.cause(), Self::Vulkan(error) if error.is_out_of_memory())
    }

    /// Whether the device has stopped for good.
    #[doc(alias = "DXGI_ERROR_DEVICE_REMOVED")]
    pub fn is_device_lost(&self) -> bool {
        matches!(self.cause(), Self::Vulkan(douze_vk::Error::DeviceLost))
    }
}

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
            "{variable} is {value:?}; set it to 1 or 0, or leave it unset";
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
            "the source and the destination of a {size}-byte copy are one buffer, or share \
             memory; copy through another buffer";
        WordMisaligned { offset: u64 } => "USE-4",
            "an immediate word is written at offset {offset}; use a multiple of 4";
        RenderPassOpen => "LIST-5",
            "a render pass is open; call `end_render_pass` first";
        NoRenderPass => "LIST-5",
            "no render pass is open; call `begin_render_pass` first";
        NotAliasable => "BAR-4",
            "an aliasing barrier names a committed resource, which overlaps nothing; name a placed \
             or reserved one, or none";
        CannotDiscard { list_type: CommandListType } => "PLACE-8",
            "a {list_type} list cannot discard this resource; use a DIRECT list, or a COMPUTE \
             list and ALLOW_UNORDERED_ACCESS";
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
        NotPageable => "USE-6",
            "a placed, reserved or wrapped resource has no memory of its own to page; name its heap";
        ListPending => "LIST-4",
            "the list is still queued or running; wait on a fence first, or record another list";
    }
}
