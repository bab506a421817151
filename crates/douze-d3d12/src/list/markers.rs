//! Labels for debuggers, as PIX encodes them.

use super::CommandList;
use super::bundle::record_or_keep;
use crate::com::decode_text;
use crate::error::Result;
use crate::queue::CommandQueue;

/// `PIX_EVENT_UNICODE_VERSION` and `PIX_EVENT_ANSI_VERSION`. Later encodings are PIX's own.
const WIDE: u32 = 0;
const NARROW: u32 = 1;

fn label(encoding: u32, data: Option<&[u8]>) -> String {
    match encoding {
        WIDE | NARROW => decode_text(data.unwrap_or_default(), encoding == WIDE),
        _ => "PIX event".into(),
    }
}

impl CommandList {
    pub fn set_marker(&self, encoding: u32, data: Option<&[u8]>, _size: u32) -> Result<()> {
        record_or_keep!(self, |list| list.set_marker(&label(encoding, data)))
    }

    pub fn begin_event(&self, encoding: u32, data: Option<&[u8]>, _size: u32) -> Result<()> {
        record_or_keep!(self, |list| list.begin_event(&label(encoding, data)))
    }

    pub fn end_event(&self) -> Result<()> {
        record_or_keep!(self, |list| list.end_event())
    }
}

/// Several queues may share one of Vulkan's, where their events would not nest, so these go to the
/// log.
impl CommandQueue {
    pub fn set_marker(&self, encoding: u32, data: Option<&[u8]>, _size: u32) {
        log::debug!(target: "douze", "queue marker: {}", label(encoding, data));
    }

    pub fn begin_event(&self, encoding: u32, data: Option<&[u8]>, _size: u32) {
        log::debug!(target: "douze", "queue event: {}", label(encoding, data));
    }

    pub fn end_event(&self) {
        log::debug!(target: "douze", "end of queue event");
    }
}
