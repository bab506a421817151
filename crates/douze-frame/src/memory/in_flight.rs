//! Values that wait for the end of their frame.

use std::collections::VecDeque;

use douze::Fence;

/// Oldest first, each with the fence value at which the GPU is done with it.
pub(super) struct InFlight<T>(VecDeque<(Fence, u64, T)>);

impl<T> InFlight<T> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, fence: &Fence, value: u64, item: T) {
        self.0.push_back((fence.clone(), value, item));
    }

    /// The oldest value, if its frame is over.
    pub fn pop_finished(&mut self) -> Option<T> {
        self.0.front().filter(|(fence, value, _)| fence.get_completed_value() >= *value)?;
        self.0.pop_front().map(|(.., item)| item)
    }
}
