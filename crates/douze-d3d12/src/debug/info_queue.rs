//! `ID3D12InfoQueue`.

use std::sync::Arc;

use parking_lot::MutexGuard;

use super::filters::Filter;
use super::messages::{Callback, Messages, Queue};
use crate::com::{Body, Interface, Object, optional_text, present};
use crate::convert::{Convert, check_enum, check_flags};
use crate::device::Device;
use crate::error::Result;
use crate::sys::*;

/// A further interface of the device, which answers for it.
pub type InfoQueue = Object<Arc<Messages>>;

impl Body for Arc<Messages> {
    fn query(object: &InfoQueue, iid: &GUID) -> Option<Interface> {
        object.device().query(iid)
    }
}

/// The two-call pattern: a null output asks for the size, and otherwise `write` runs if it fits.
fn give_sized<T>(output: *mut T, size: &mut usize, needed: usize, write: impl FnOnce()) -> HRESULT {
    let room = std::mem::replace(size, needed);
    if !output.is_null() {
        if room < needed {
            return DXGI_ERROR_MORE_DATA;
        }
        write();
    }
    S_OK
}

impl InfoQueue {
    pub fn tear_off(device: &Device, messages: &Arc<Messages>, iid: &GUID) -> Option<Interface> {
        Self::implements(iid).then(|| Interface::of(Self::create(Some(device), messages.clone())))
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        // A program that waited on an event has made no call that delivers these.
        self.device().douze().flush_reports();
        self.body.lock()
    }

    pub fn set_message_count_limit(&self, limit: u64) -> HRESULT {
        let mut queue = self.queue();
        queue.limit = limit;
        queue.trim();
        S_OK
    }

    pub fn clear_stored_messages(&self) {
        self.queue().stored.clear();
    }

    pub unsafe fn get_message(
        &self,
        index: u64,
        output: *mut D3D12_MESSAGE,
        size: &mut usize,
    ) -> HRESULT {
        let mut queue = self.queue();
        let Some(([category, severity, id], text)) = queue.retrieve(index as usize) else {
            return E_INVALIDARG;
        };
        let (length, after) = (text.count_bytes() + 1, output.wrapping_add(1).cast::<c_char>());
        let message = D3D12_MESSAGE {
            Category: *category,
            Severity: *severity,
            ID: *id,
            pDescription: after,
            DescriptionByteLength: length,
        };
        // SAFETY: this runs only if the caller has room for the struct and the text after it.
        give_sized(output, size, size_of_val(&message) + length, || unsafe {
            output.write_unaligned(message);
            after.copy_from_nonoverlapping(text.as_ptr(), length);
        })
    }

    pub fn get_num_stored_messages(&self) -> u64 {
        self.queue().stored.len() as u64
    }

    pub fn get_num_stored_messages_allowed_by_retrieval_filter(&self) -> u64 {
        self.queue().retrievable().len() as u64
    }

    pub fn get_num_messages_allowed_by_storage_filter(&self) -> u64 {
        self.queue().allowed
    }

    pub fn get_num_messages_denied_by_storage_filter(&self) -> u64 {
        self.queue().denied
    }

    pub fn get_num_messages_discarded_by_message_count_limit(&self) -> u64 {
        self.queue().discarded
    }

    pub fn get_message_count_limit(&self) -> u64 {
        self.queue().limit
    }

    pub unsafe fn add_message(
        &self,
        category: u32,
        severity: u32,
        id: u32,
        text: *const c_char,
    ) -> Result<()> {
        check_enum("D3D12_MESSAGE_CATEGORY", category, D3D12_MESSAGE_CATEGORY_SHADER)?;
        check_enum("D3D12_MESSAGE_SEVERITY", severity, D3D12_MESSAGE_SEVERITY_MESSAGE)?;
        // SAFETY: a string, by the caller's contract.
        let text = present("pDescription", unsafe { optional_text(text) })?;
        self.body.add([category, severity, id], &text);
        Ok(())
    }

    pub unsafe fn add_application_message(&self, severity: u32, text: *const c_char) -> Result<()> {
        let (category, id) =
            (D3D12_MESSAGE_CATEGORY_APPLICATION_DEFINED, D3D12_MESSAGE_ID_STRING_FROM_APPLICATION);
        // SAFETY: the same contract.
        unsafe { self.add_message(category, severity, id, text) }
    }

    pub fn set_mute_debug_output(&self, is_muted: bool) {
        self.queue().is_muted = is_muted;
    }

    pub fn get_mute_debug_output(&self) -> u32 {
        self.queue().is_muted.into()
    }

    pub fn register_message_callback(
        &self,
        function: MessageFunc,
        flags: u32,
        context: *const c_void,
        cookie: &mut u32,
    ) -> Result<()> {
        check_flags("D3D12_MESSAGE_CALLBACK_FLAGS", flags, D3D12_MESSAGE_CALLBACK_IGNORE_FILTERS)?;
        let function = present("CallbackFunc", function)?;
        let mut queue = self.queue();
        queue.last_cookie += 1;
        *cookie = queue.last_cookie;
        let callback =
            Callback { function, ignores_filters: flags != 0, context: context as usize };
        queue.callbacks.insert(*cookie, callback);
        Ok(())
    }

    pub fn unregister_message_callback(&self, cookie: u32) -> HRESULT {
        self.queue().callbacks.remove(&cookie).map_or(E_INVALIDARG, |_| S_OK)
    }
}

/// The methods of one stack of filters.
macro_rules! filter_stack {
    (
        $stack:ident: $add:ident, $get:ident, $clear:ident, $push:ident, $push_empty:ident,
        $push_copy:ident, $pop:ident, $size:ident
    ) => {
        impl InfoQueue {
            pub fn $add(&self, filter: &D3D12_INFO_QUEUE_FILTER) -> Result<()> {
                filter.convert().map(|filter| self.queue().$stack.top.extend(filter))
            }

            pub unsafe fn $get(
                &self,
                to: *mut D3D12_INFO_QUEUE_FILTER,
                size: &mut usize,
            ) -> HRESULT {
                let filter = &self.queue().$stack.top;
                // SAFETY: this runs only if the caller's buffer is large enough.
                give_sized(to, size, filter.c_size(), || unsafe { filter.write(to) })
            }

            pub fn $clear(&self) {
                self.queue().$stack.top = Filter::default();
            }

            pub fn $push(&self, filter: &D3D12_INFO_QUEUE_FILTER) -> Result<()> {
                filter.convert().map(|filter| self.queue().$stack.push(filter))
            }

            pub fn $push_empty(&self) -> Result<()> {
                self.$push(&D3D12_INFO_QUEUE_FILTER::default())
            }

            pub fn $push_copy(&self) -> HRESULT {
                let stack = &mut self.queue().$stack;
                stack.push(stack.top.clone());
                S_OK
            }

            pub fn $pop(&self) {
                self.queue().$stack.pop();
            }

            pub fn $size(&self) -> u32 {
                self.queue().$stack.below.len() as u32
            }
        }
    };
}

filter_stack! {
    storage: add_storage_filter_entries, get_storage_filter, clear_storage_filter,
    push_storage_filter, push_empty_storage_filter, push_copy_of_storage_filter, pop_storage_filter,
    get_storage_filter_stack_size
}

filter_stack! {
    retrieval: add_retrieval_filter_entries, get_retrieval_filter, clear_retrieval_filter,
    push_retrieval_filter, push_empty_retrieval_filter, push_copy_of_retrieval_filter,
    pop_retrieval_filter, get_retrieval_filter_stack_size
}

/// The breakpoints on a message's category, severity and id.
macro_rules! breaks {
    ($($index:literal: $set:ident, $get:ident;)+) => {
        impl InfoQueue {$(
            pub fn $set(&self, value: u32, enable: bool) -> HRESULT {
                let values = &mut self.queue().breaks[$index];
                values.retain(|&other| other != value);
                values.extend(enable.then_some(value));
                S_OK
            }

            pub fn $get(&self, value: u32) -> u32 {
                self.queue().breaks[$index].contains(&value).into()
            }
        )+}
    };
}

breaks! {
    0: set_break_on_category, get_break_on_category;
    1: set_break_on_severity, get_break_on_severity;
    2: set_break_on_id, get_break_on_id;
}
