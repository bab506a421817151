//! Tells a program when its memory budget changes.
//!
//! Vulkan has no such event, so a thread asks the driver a few times a second. Drivers count what
//! other processes use, which never stands still, so small changes are passed over.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use douze_vk::Adapter;

const INTERVAL: Duration = Duration::from_millis(250);

/// The smallest change that is reported, as a fraction of the last reported budget.
const SMALLEST_CHANGE: u64 = 32;

/// Watches an adapter's budgets until it is dropped.
#[doc(alias = "RegisterVideoMemoryBudgetChangeNotificationEvent")]
#[derive(Debug)]
#[must_use = "the watch ends when it is dropped"]
pub struct BudgetWatch {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl BudgetWatch {
    /// Calls `changed` on a thread of its own: once at the start, and then whenever the budget of
    /// video or system memory has moved by a thirty-second. It must not drop the watch.
    ///
    /// Fails only if the thread cannot start.
    pub fn new(adapter: &Adapter, changed: impl FnMut() + Send + 'static) -> std::io::Result<Self> {
        let adapter = adapter.clone();
        let budgets = move || [true, false].map(|video| adapter.memory_usage(video).budget);
        let (stop, stopped) = mpsc::channel();
        let goes_on = move || stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout);
        let named = thread::Builder::new().name("douze-budget".into());
        Ok(Self { stop, thread: Some(named.spawn(|| watch(budgets, goes_on, changed))?) })
    }
}

impl Drop for BudgetWatch {
    /// No call comes after this returns.
    fn drop(&mut self) {
        // Either fails only if the callback panicked, which has been printed.
        _ = self.stop.send(());
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn watch(
    mut budgets: impl FnMut() -> [u64; 2],
    mut goes_on: impl FnMut() -> bool,
    mut changed: impl FnMut(),
) {
    let mut reported = budgets();
    changed();
    while goes_on() {
        let now = budgets();
        if now.iter().zip(reported).any(|(now, then)| now.abs_diff(then) > then / SMALLEST_CHANGE) {
            reported = now;
            changed();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn small_changes_are_reported_only_once_they_add_up() {
        let budgets = [[3200, 0], [3150, 0], [3090, 0], [3090, 0], [3090, 64], [6000, 64]];
        let (step, mut reports) = (Cell::new(0), Vec::new());
        let goes_on = || step.replace(step.get() + 1) + 1 < budgets.len();
        watch(|| budgets[step.get()], goes_on, || reports.push(step.get()));
        assert_eq!(reports, [0, 2, 4, 5]);
    }
}
