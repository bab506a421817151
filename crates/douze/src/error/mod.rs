//! The one error type of the front end, and the rules that only it can check.

mod binding;
mod draw;
mod pipeline_cache;
mod sharing;
mod tolerated;
mod usage;

use std::panic::Location;

pub use binding::BindingError;
pub use draw::DrawError;
pub use pipeline_cache::PipelineCacheError;
pub use sharing::SharingError;
pub use usage::UsageError;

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
            Vulkan(douze_vk::Error),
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

            /// Which way the rule was broken, such as `DescError::TooManyMips`.
            pub fn kind(&self) -> Option<&'static str> {
                match self {
                    $(Self::$variant(error) => Some(error.kind()),)+
                    Self::Vulkan(_) => None,
                    Self::Recorded { error, .. } => error.kind(),
                }
            }
        }
    };
}

errors! {
    Allocation(douze_types::AllocationError),
    Binding(BindingError),
    Bytecode(douze_dxil::BytecodeError),
    Clear(douze_types::ClearError),
    Container(douze_dxil::ContainerError),
    Copy(douze_types::CopyError),
    Debug(Box<crate::Report>),
    Desc(douze_types::DescError),
    DescriptorHeap(douze_types::DescriptorHeapError),
    Draw(DrawError),
    Feedback(douze_types::FeedbackError),
    Footprint(douze_types::FootprintError),
    GraphicsState(douze_types::GraphicsStateError),
    Heap(douze_types::HeapError),
    Indirect(douze_types::IndirectError),
    Pipeline(douze_map::PipelineError),
    PipelineCache(PipelineCacheError),
    Query(douze_types::QueryError),
    Raytracing(douze_types::RaytracingError),
    Resolve(douze_types::ResolveError),
    RootSignature(douze_types::RootSignatureError),
    Sampler(douze_types::SamplerError),
    Shader(douze_shader::ShaderError),
    Sharing(SharingError),
    State(douze_types::StateError),
    StateObject(douze_types::StateObjectError),
    Subresource(douze_types::SubresourceError),
    SwapChain(douze_types::SwapChainError),
    Tile(douze_types::TileError),
    Usage(UsageError),
    View(douze_types::ViewError),
}

impl From<douze_vk::Error> for Error {
    fn from(error: douze_vk::Error) -> Self {
        match error {
            // Only the backend can count them, but the rule is D3D12's.
            douze_vk::Error::TooManySamplers { what, limit } => {
                BindingError::TooManySamplers { what, limit }.into()
            }
            error => Self::Vulkan(error),
        }
    }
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
