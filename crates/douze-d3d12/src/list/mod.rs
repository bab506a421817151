//! `ID3D12GraphicsCommandList` and `ID3D12CommandAllocator`.

mod barriers;
mod drawing;
mod indirect;
mod markers;
mod render_pass;
mod root_arguments;
mod transfers;

use std::cell::{Cell, UnsafeCell};

use douze::{CommandListType, UsageError};

pub use self::indirect::CommandSignature;
use crate::com::{Body, Object, Out};
use crate::convert::{Convert, check_flags, check_node};
use crate::device::Device;
use crate::error::{Failure, Result};
use crate::pipeline::PipelineState;
use crate::sys::*;

pub type CommandAllocator = Object<douze::CommandAllocator>;
pub type CommandList = Object<State>;

/// One thread at a time records a list, by the caller's contract.
pub struct State {
    douze: UnsafeCell<douze::CommandList>,
    /// The first failure since the list was opened, which `Close` returns.
    code: Cell<HRESULT>,
}

impl Body for douze::CommandAllocator {}

impl Body for State {
    fn keep_failure(list: &CommandList, failure: &Failure) {
        if list.body.code.get() == S_OK && list.douze().is_open() {
            list.body.code.set(failure.code());
            list.with(|list| list.fail(UsageError::RefusedByCaller));
        }
    }
}

impl CommandAllocator {
    pub fn reset(&self) -> Result<()> {
        self.body.reset().map_err(|error| match error {
            douze::Error::Usage(UsageError::AllocatorInUse) => {
                Failure::from(error).with_code(E_FAIL)
            }
            error => error.into(),
        })
    }
}

impl Device {
    pub fn create_command_allocator(&self, list_type: u32, out: Out<'_>) -> Result<HRESULT> {
        out.create(self, self.douze().create_command_allocator(list_type.convert()?))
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
        open(list.douze.get_mut(), allocator, pipeline)?;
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
        let list_type: CommandListType = list_type.convert()?;
        Ok(State {
            douze: self.douze().create_closed_command_list(list_type).into(),
            code: S_OK.into(),
        })
    }
}

fn open(
    list: &mut douze::CommandList,
    allocator: &CommandAllocator,
    pipeline: Option<&PipelineState>,
) -> Result<()> {
    list.reset(&allocator.body)?;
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
        // reach it again: messages are delivered after it returns.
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

    #[cold]
    fn explain_refusal(&self) -> Result<()> {
        match self.douze().error() {
            // A call on a closed list is dropped, and what was recorded can still run.
            _ if !self.douze().is_open() => Err(UsageError::ListClosed.into()),
            Some(error) if self.body.code.get() == S_OK => Err(error.clone().into()),
            _ => Ok(()),
        }
    }

    pub fn get_type(&self) -> u32 {
        self.douze().list_type() as u32
    }

    pub fn reset(
        &self,
        allocator: &CommandAllocator,
        pipeline: Option<&PipelineState>,
    ) -> Result<()> {
        self.with(|list| open(list, allocator, pipeline))?;
        self.body.code.set(S_OK);
        Ok(())
    }

    pub fn close(&self) -> Result<HRESULT> {
        match (self.with(douze::CommandList::close), self.body.code.get()) {
            (Err(error @ douze::Error::Usage(UsageError::ListClosed)), _) | (Err(error), S_OK) => {
                Err(error.into())
            }
            (_, code) => Ok(code),
        }
    }
}
