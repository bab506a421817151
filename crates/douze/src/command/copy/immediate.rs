//! Words that a list writes with no source buffer.

use douze_types::ResourceStates;

use crate::debug::Part;
use crate::{CommandList, Resource, UsageError};

const WORD: u64 = 4;

/// When [`CommandList::write_buffer_immediate`] writes.
#[doc(alias = "D3D12_WRITEBUFFERIMMEDIATE_MODE")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum WriteMode {
    /// As a copy would.
    #[default]
    Default,
    /// Once all earlier commands have started.
    MarkerIn,
    /// Once all earlier commands have finished.
    MarkerOut,
}

impl CommandList {
    /// Writes `value` at `offset`, a multiple of 4, in `buffer`, which is in COPY_DEST.
    ///
    /// It takes effect in order with copies to the same bytes, and no predicate skips it.
    #[doc(alias = "WriteBufferImmediate")]
    #[track_caller]
    pub fn write_buffer_immediate(
        &mut self,
        buffer: &Resource,
        offset: u64,
        value: u32,
        mode: WriteMode,
    ) {
        self.record(|r| {
            let word = buffer.buffer_range(offset, WORD)?;
            if !offset.is_multiple_of(WORD) {
                return Err(UsageError::WordMisaligned { offset }.into());
            }
            r.access(buffer, Part::Bytes([offset, WORD]), ResourceStates::COPY_DEST)?;
            // Vulkan starts commands in order, which is all that `MarkerIn` asks.
            let after_all = mode == WriteMode::MarkerOut;
            // SAFETY: the word is retained, in bounds and aligned.
            unsafe { r.encoder.write_word(word, value, after_all) };
            Ok(())
        });
    }
}
