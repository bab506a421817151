//! Bundles, which D3D12 gives the interface of a list.
//!
//! Such an object has a [`douze::Bundle`] beside a list that is never opened. So every call takes
//! the cold path of a closed list, and finds the bundle there, at no cost to real lists.

use std::cell::{Cell, UnsafeCell};

use douze::UsageError;

use super::CommandList;
use crate::error::{Result, ensure};
use crate::pipeline::PipelineState;
use crate::sys::*;

/// Like [`CommandList::record`], for calls that a bundle can take too. The arguments are copied,
/// since borrowing them for the bundle would keep them out of registers for lists as well.
macro_rules! record_or_keep {
    ($this:expr, |$list:ident| $call:expr) => {
        $this.record_or_keep(move |$list| $call, move |$list| $call)
    };
}
pub(super) use record_or_keep;

#[derive(Default)]
pub struct Bundle {
    douze: UnsafeCell<douze::Bundle>,
    pub(super) is_open: Cell<bool>,
}

impl Bundle {
    /// Changes an open bundle.
    #[inline(never)]
    fn keep(&self, call: impl FnOnce(&mut douze::Bundle)) -> Result<()> {
        if !self.is_open.get() {
            return Err(UsageError::ListClosed.into());
        }
        // SAFETY: no other thread uses an open bundle, by the caller's contract.
        call(unsafe { &mut *self.douze.get() });
        Ok(())
    }

    pub(super) fn reset(&self, pipeline: Option<&PipelineState>) -> Result<()> {
        if self.is_open.replace(true) {
            return Err(UsageError::ListOpen.into());
        }
        self.keep(|bundle| {
            bundle.clear();
            pipeline.inspect(|pipeline| bundle.set_pipeline_state(pipeline.douze()));
        })
    }

    pub(super) fn close(&self) -> Result<()> {
        if self.is_open.replace(false) { Ok(()) } else { Err(UsageError::ListClosed.into()) }
    }
}

impl CommandList {
    #[inline(always)]
    pub(super) fn record_or_keep(
        &self,
        record: impl FnOnce(&mut douze::CommandList),
        keep: impl FnOnce(&mut douze::Bundle),
    ) -> Result<()> {
        match &self.body.bundle {
            _ if self.douze().is_recording() => self.record(record),
            Some(bundle) => bundle.keep(keep),
            None => self.explain_refusal(),
        }
    }

    pub fn execute_bundle(&self, other: &CommandList) -> Result<()> {
        let is_ready = |bundle: &&Bundle| !bundle.is_open.get() && other.body.code.get() == S_OK;
        let Some(bundle) = other.body.bundle.as_deref().filter(is_ready) else {
            return ensure(
                false,
                "`pCommandList` is not a bundle that has closed with S_OK; pass one",
            );
        };
        // SAFETY: a closed bundle is not reset while it is being executed, by the caller's contract.
        self.record(|list| list.execute_bundle(unsafe { &*bundle.douze.get() }))
    }
}
