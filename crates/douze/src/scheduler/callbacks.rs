//! Runs fence callbacks without letting a chain of them use up the stack.
//!
//! A callback may register the next on a value that has been reached, or signal its fence, and then
//! that one runs inside it. Past a few levels it waits instead for the outermost to return.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

pub(crate) type Callback = Box<dyn FnOnce() + Send>;

const MAX_DEPTH: u32 = 16;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static DEFERRED: RefCell<VecDeque<Callback>> = const { RefCell::new(VecDeque::new()) };
}

/// Restores the depth, even after a panic.
struct Level(u32);

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(self.0);
    }
}

pub(crate) fn run_callback(callback: Callback) {
    let level = Level(DEPTH.get());
    if level.0 >= MAX_DEPTH {
        return DEFERRED.with_borrow_mut(|deferred| deferred.push_back(callback));
    }
    DEPTH.set(level.0 + 1);
    callback();
    // A thread that is ending has no queue any more, and may still drop fences.
    let next = || DEFERRED.try_with(|deferred| deferred.borrow_mut().pop_front()).ok().flatten();
    if level.0 == 0 {
        std::iter::from_fn(next).for_each(|callback| callback());
    }
}
