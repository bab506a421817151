//! Why a call failed, and the `HRESULT` that says so.

use douze::{PipelineCacheError, QueryError, SharingError, UsageError, VulkanError};
use douze_types::rule_errors;

use crate::root_signature::BlobError;
use crate::sys::*;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

rule_errors! {
    /// What only a C caller can get wrong.
    pub enum AbiError {
        Null { name: &'static str } => "ABI-1",
            "`{name}` is null; this call needs it";
        WrongObject { name: &'static str } => "ABI-1",
            "`{name}` is of another class or from another library; pass an object that douze made";
        UnknownValue { kind: &'static str, value: u32 } => "ABI-2",
            "{value} ({value:#x}) is not a {kind} that can be used here; see the header";
        UnknownFlags { kind: &'static str, bits: u32 } => "ABI-2",
            "the bits {bits:#x} are not {kind}; clear them";
        TooMany { name: &'static str, count: usize, limit: usize } => "ABI-2",
            "`{name}` is {count}, and D3D12 allows {limit}; use fewer";
        WrongSize { name: &'static str, size: usize, expected: usize } => "ABI-2",
            "`{name}` is {size}, but must be {expected}";
        Unsupported { what: &'static str } => "ABI-3",
            "douze does not support {what}; docs/porting.md lists what is refused";
        NoSuchNode { index: u32 } => "ABI-4",
            "`NodeIndex` is {index}, and there is one node; pass 0";
        NoSuchDescriptor { handle: u64 } => "ABI-5",
            "{handle:#x} is not a descriptor of a live heap; step from a heap's start by \
             GetDescriptorHandleIncrementSize";
        NoSuchAddress { address: u64 } => "ABI-6",
            "{address:#x} is not in a live buffer; add an offset to GetGPUVirtualAddress";
        TextureHasNoPointer => "MAP-5",
            "a texture's layout is opaque; pass a null `ppData`, and use WriteToSubresource and \
             ReadFromSubresource";
        NoHeap => "TILE-1",
            "a reserved resource has no heap; ask the heaps of its tiles";
        BadEvent { handle: usize } => "ABI-7",
            "{handle:#x} is not an open file descriptor; pass an eventfd as the HANDLE";
        NoFileLeft { reason: String } => "ABI-7",
            "the handle could not be kept open: {reason}; raise the limit on open files";
        NoSuchWindow { window: HWND } => "ABI-11",
            "{window} is not a window; pass what DouzeWindowFromXlib, DouzeWindowFromXcb or \
             DouzeWindowFromWayland gave, or 0 for none";
        InRenderPass => "LIST-6",
            "D3D12 does not allow this call in a render pass; make it after EndRenderPass";
        OtherPipeline => "CACHE-3",
            "the pipeline was saved with another root signature, shader or state; create it \
             without the saved one";
        DuplicateName => "CACHE-3",
            "the library has a pipeline of this name; choose another";
        BadStream { offset: usize, reason: &'static str } => "ABI-8",
            "the pipeline stream's subobject at byte {offset} {reason}; build streams with d3dx12.h";
        Invalid { reason: &'static str } => "ABI-9",
            "{reason}";
        Panicked => "ABI-10",
            "douze panicked, which is its own fault; please report the message above";
    }
}

/// An `HRESULT`, its message and its kind. It is boxed so that success costs one register.
#[derive(Debug)]
pub struct Failure(Box<(HRESULT, String, Option<&'static str>)>);

impl Failure {
    #[cold]
    pub fn new(code: HRESULT, message: impl ToString) -> Self {
        Self(Box::new((code, message.to_string(), None)))
    }

    /// Says which variant of which error it is.
    pub fn of_kind(mut self, kind: impl Into<Option<&'static str>>) -> Self {
        self.0.2 = kind.into();
        self
    }

    /// The same failure under another `HRESULT`.
    pub fn with_code(mut self, code: HRESULT) -> Self {
        self.0.0 = code;
        self
    }

    pub fn kind(&self) -> Option<&'static str> {
        self.0.2
    }

    pub fn code(&self) -> HRESULT {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl From<AbiError> for Failure {
    #[cold]
    fn from(error: AbiError) -> Self {
        let code = match error {
            AbiError::Unsupported { .. } => E_NOTIMPL,
            AbiError::NoFileLeft { .. } => E_OUTOFMEMORY,
            AbiError::Panicked => E_FAIL,
            _ => E_INVALIDARG,
        };
        Self::new(code, &error).of_kind(error.kind())
    }
}

impl From<BlobError> for Failure {
    fn from(error: BlobError) -> Self {
        let code = if error == BlobError::NoRootSignature { E_FAIL } else { E_INVALIDARG };
        Self::new(code, &error).of_kind(error.kind())
    }
}

impl<E: Into<douze::Error>> From<E> for Failure {
    #[cold]
    fn from(error: E) -> Self {
        use douze::Error::{PipelineCache, Query, Recorded, Sharing, Usage, Vulkan};
        let error = error.into();
        let is_recorded = matches!(error, Recorded { .. });
        let code = match error.cause() {
            error if error.is_out_of_memory() => E_OUTOFMEMORY,
            error if error.is_device_lost() => DXGI_ERROR_DEVICE_REMOVED,
            Vulkan(VulkanError::Failed { .. }) => E_FAIL,
            Vulkan(_) => DXGI_ERROR_UNSUPPORTED,
            Usage(UsageError::ListOpen | UsageError::ListClosed) => E_FAIL,
            Usage(UsageError::WrongListType { .. }) if is_recorded => E_FAIL,
            Query(QueryError::UnsupportedHeap { .. }) => E_NOTIMPL,
            Sharing(SharingError::System { .. }) => E_OUTOFMEMORY,
            PipelineCache(PipelineCacheError::OtherDriver) => D3D12_ERROR_DRIVER_VERSION_MISMATCH,
            _ => E_INVALIDARG,
        };
        Self::new(code, error.cause()).of_kind(error.kind())
    }
}

/// Answers a call that programs make only to learn whether it works, so it is no error to log.
pub fn decline(code: HRESULT, reason: impl std::fmt::Display) -> HRESULT {
    log::debug!(target: "douze", "{reason}");
    code
}

/// Refuses `what` if it was asked for.
#[inline]
pub fn refuse_if(is_asked_for: bool, what: &'static str) -> Result<()> {
    if is_asked_for { Err(AbiError::Unsupported { what }.into()) } else { Ok(()) }
}

/// Fails for `reason`, which also gives the fix, unless `condition` holds.
#[inline]
pub fn ensure(condition: bool, reason: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(AbiError::Invalid { reason }.into()) }
}
