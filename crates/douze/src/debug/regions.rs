//! Which bytes of a buffer have been used in which way since its last barrier.
//!
//! A state is the whole buffer's, but one part may be written while another is read, and neither
//! needs a barrier for that. Each way of use keeps only the span of all its bytes.

use std::ops::Range;

use douze_types::ResourceStates;
use smallvec::SmallVec;

use super::submission::{Step, Submission};

#[derive(Debug, Default)]
pub(super) struct Regions {
    spans: SmallVec<[(ResourceStates, Range<u64>); 2]>,
    /// When the latest was added. Those of earlier submissions are over.
    step: Step,
}

impl Regions {
    pub fn clear(&mut self) {
        self.spans.clear();
    }

    /// Adds a use. Returns true if its state conflicts with an earlier use, but it shares no byte
    /// with any.
    pub fn add(&mut self, now: &Submission, states: ResourceStates, bytes: Range<u64>) -> bool {
        if !now.contains(std::mem::replace(&mut self.step, now.step)) {
            self.clear();
        }
        let mut against =
            self.spans.iter().filter(|(earlier, _)| !(*earlier | states).is_legal()).peekable();
        let is_apart = against.peek().is_some()
            && against.all(|(_, span)| span.end <= bytes.start || bytes.end <= span.start);
        drop(against);
        match self.spans.iter_mut().find(|(earlier, _)| *earlier == states) {
            Some((_, span)) => *span = span.start.min(bytes.start)..span.end.max(bytes.end),
            None => self.spans.push((states, bytes)),
        }
        is_apart
    }
}
