//! `ID3D12GraphicsCommandList` and `ID3D12CommandAllocator`.

mod barriers;
mod bundle;
mod drawing;
mod indirect;
mod markers;
mod rays;
mod render_pass;
mod root_arguments;
mod transfers;

use std::cell::{Cell, OnceCell, UnsafeCell};

use douze::{CommandListType, UsageError};

use self::bundle::Bundle;
pub use self::indirect::CommandSignature;
use crate::com::{Body, Object, Out};
use crate::convert::{Convert, check_flags, check_node};
use crate::device::Device;
use crate::error::{Failure, Result, ensure};
use crate::pipeline::PipelineState;
use crate::sys::*;

/// That of bundles is `None`, since they own their memory.
pub type CommandAllocator = Object<Option<douze::CommandAllocator>>;
pub type CommandList = Object<State>;

/// One thread at a time records a list, by the caller's contract.
pub struct State {
    douze: UnsafeCell<douze::CommandList>,
    /// If it is a bundle, which leaves `douze` closed.
    bundle: Option<Box<Bundle>>,
    /// The first failure since the list was opened, which `Close` returns.
    code: Cell<HRESULT>,
    /// Whether the latest render pass keeps a surface on chip, which lets it dispatch.
    is_pass_local: Cell<bool>,
    /// A heap of one null render target view, which stands for a handle of zero.
    null_target: OnceCell<douze::DescriptorHeap>,
}

impl Body for Option<douze::CommandAllocator> {}

impl Body for State {
    fn keep_failure(list: &CommandList, failure: &Failure) {
        if list.body.code.get() == S_OK && list.is_open() {
            list.body.code.set(failure.code());
            if list.body.bundle.is_none() {
                list.with(|list| list.fail(UsageError::RefusedByCaller));
            }
        }
    }
}

impl CommandAllocator {
    pub fn reset(&self) -> Result<()> {
        self.body.as_ref().map_or(Ok(()), douze::CommandAllocator::reset).map_err(|error| {
            match error {
                douze::Error::Usage(UsageError::AllocatorInUse) => {
                    Failure::from(error).with_code(E_FAIL)
                }
                error => error.into(),
            }
        })
    }
}

impl Device {
    pub fn create_command_allocator(&self, list_type: u32, out: Out<'_>) -> Result<HRESULT> {
        let list_type = type_unless_bundle(list_type)?;
        out.create(self, list_type.map(|it| self.douze().create_command_allocator(it)))
    }

    pub fn create_command_list(
        &self,
        node: u32,
        list_type: u32,
        allocator: &CommandAllocator,
        pipeline: Option<&PipelineState>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let mut list = self.closed_list(node, list_type)?;
        open(list.douze.get_mut(), list.bundle.as_deref(), allocator, pipeline)?;
        out.create(self, list)
    }

    pub fn create_command_list1(
        &self,
        node: u32,
        list_type: u32,
        flags: u32,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_flags("D3D12_COMMAND_LIST_FLAGS", flags, 0)?;
        out.create(self, self.closed_list(node, list_type)?)
    }

    fn closed_list(&self, node: u32, list_type: u32) -> Result<State> {
        check_node(node)?;
        let list_type = type_unless_bundle(list_type)?;
        Ok(State {
            douze: self.douze().create_closed_command_list(list_type.unwrap_or_default()).into(),
            bundle: list_type.is_none().then(Box::default),
            code: S_OK.into(),
            is_pass_local: false.into(),
            null_target: OnceCell::new(),
        })
    }
}

fn type_unless_bundle(list_type: u32) -> Result<Option<CommandListType>> {
    (list_type != D3D12_COMMAND_LIST_TYPE_BUNDLE).then(|| list_type.convert()).transpose()
}

fn open(
    list: &mut douze::CommandList,
    bundle: Option<&Bundle>,
    allocator: &CommandAllocator,
    pipeline: Option<&PipelineState>,
) -> Result<()> {
    match (bundle, &allocator.body) {
        (None, Some(allocator)) => list.reset(allocator)?,
        (Some(bundle), None) => return bundle.reset(pipeline),
        _ => {
            return ensure(
                false,
                "only one of the list and the allocator is a BUNDLE; give them one type",
            );
        }
    }
    pipeline.inspect(|pipeline| list.set_pipeline_state(pipeline.douze()));
    Ok(())
}

impl CommandList {
    #[inline(always)]
    pub fn douze(&self) -> &douze::CommandList {
        // SAFETY: a list is not recorded while it is being executed, by the caller's contract.
        unsafe { &*self.body.douze.get() }
    }

    #[inline(always)]
    fn with<T>(&self, call: impl FnOnce(&mut douze::CommandList) -> T) -> T {
        // SAFETY: no other thread uses the list, by the caller's contract, and `call` does not
        // reach it again: a message callback may make no D3D12 call.
        call(unsafe { &mut *self.body.douze.get() })
    }

    /// Makes recording calls. The first to fail is reported at once, under the method's name.
    #[inline(always)]
    pub fn record(&self, call: impl FnOnce(&mut douze::CommandList)) -> Result<()> {
        if self.douze().is_recording() {
            self.with(call);
        }
        if self.douze().is_recording() { Ok(()) } else { self.explain_refusal() }
    }

    fn is_open(&self) -> bool {
        self.body.bundle.as_ref().map_or(self.douze().is_open(), |bundle| bundle.is_open.get())
    }

    #[cold]
    fn explain_refusal(&self) -> Result<()> {
        ensure(
            self.body.bundle.is_none() || !self.is_open(),
            "a bundle cannot make this call; make it on the list that executes the bundle",
        )?;
        match self.douze().error() {
            // A call on a closed list is dropped, and what was recorded can still run.
            _ if !self.douze().is_open() => Err(UsageError::ListClosed.into()),
            Some(error) if self.body.code.get() == S_OK => Err(error.clone().into()),
            _ => Ok(()),
        }
    }

    /// The buffer and the offset of a view or a root argument. A stale address does no harm on
    /// Windows until a shader follows it, so it makes the view null.
    #[inline(always)]
    fn find_buffer(&self, address: u64, size: u64) -> (Option<&douze::Resource>, u64) {
        self.device().addresses().find_range(address, size).unwrap_or_else(|failure| {
            self.device().tolerate(failure);
            (None, 0)
        })
    }

    pub fn get_type(&self) -> u32 {
        match self.body.bundle {
            Some(_) => D3D12_COMMAND_LIST_TYPE_BUNDLE,
            None => self.douze().list_type() as u32,
        }
    }

    pub fn reset(
        &self,
        allocator: &CommandAllocator,
        pipeline: Option<&PipelineState>,
    ) -> Result<()> {
        self.with(|list| open(list, self.body.bundle.as_deref(), allocator, pipeline))?;
        self.body.code.set(S_OK);
        Ok(())
    }

    pub fn close(&self) -> Result<HRESULT> {
        if let Some(bundle) = &self.body.bundle {
            return bundle.close().map(|()| self.body.code.get());
        }
        match (self.with(douze::CommandList::close), self.body.code.get()) {
            (Err(error @ douze::Error::Usage(UsageError::ListClosed)), _) | (Err(error), S_OK) => {
                Err(error.into())
            }
            (_, code) => Ok(code),
        }
    }
}
