//! Conditional rendering. It is on only around the caller's draws, dispatches and attachment
//! clears, which keeps it from meta passes.

use ash::vk;

use super::CommandEncoder;
use crate::BufferRange;

#[derive(Default)]
pub(crate) struct Predicate {
    /// Where the recording evaluates its predicates, once it has had one.
    pub room: Option<BufferRange>,
    /// The word that is zero if commands are skipped, while a predicate is set.
    pub word: Option<BufferRange>,
    /// Whether conditional rendering is on.
    is_active: bool,
}

impl CommandEncoder {
    /// Whether a predicate is set.
    #[inline]
    pub fn is_predicated(&self) -> bool {
        self.predicate.word.is_some()
    }

    /// Has later commands run whatever the predicate was.
    pub fn clear_predicate(&mut self) {
        self.end_conditional();
        self.predicate.word = None;
    }

    /// Makes the next draws, dispatches and attachment clears obey the predicate, if one is set.
    /// That lasts until the next [`flush`](Self::flush), or the end of the open pass.
    #[inline]
    pub(super) fn begin_conditional(&mut self) {
        let Predicate { word: Some(word), is_active: false, .. } = self.predicate else { return };
        let info =
            vk::ConditionalRenderingBeginInfoEXT::default().buffer(word.buffer).offset(word.offset);
        let functions = self.device.extensions().conditional_rendering.fp();
        // SAFETY: the device has the extension, which is off, and the word is aligned and held.
        unsafe { (functions.cmd_begin_conditional_rendering_ext)(self.buffer, &info) };
        self.predicate.is_active = true;
    }

    /// Turns conditional rendering off, if it is on.
    #[inline]
    pub(super) fn end_conditional(&mut self) {
        if self.predicate.is_active {
            self.predicate.is_active = false;
            let functions = self.device.extensions().conditional_rendering.fp();
            // SAFETY: it is on, and no pass has begun or ended since it was turned on.
            unsafe { (functions.cmd_end_conditional_rendering_ext)(self.buffer) };
        }
    }
}
