//! The waiters of a fence, sorted by value, so that a signal visits only those it releases.

use std::collections::BTreeMap;

use super::QueueKey;
use super::callbacks::Callback;

/// Who waits for a value.
pub(crate) enum Waiter {
    Queue(QueueKey),
    /// A thread, which looks for its [`WaiterKey`] to see whether it still waits.
    Thread,
    /// The program's code, which runs once the scheduler is unlocked.
    Callback(Callback),
    /// Wakes a thread. It runs under the lock, so that nobody sees a later signal before it has.
    Event(Callback),
}

/// Identifies a waiter, and orders it by value and then by arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WaiterKey {
    value: u64,
    arrival: u64,
}

#[derive(Default)]
pub(crate) struct Waiters {
    line: BTreeMap<WaiterKey, Waiter>,
    arrivals: u64,
}

impl Waiters {
    pub fn add(&mut self, value: u64, waiter: Waiter) -> WaiterKey {
        self.arrivals += 1;
        let place = WaiterKey { value, arrival: self.arrivals };
        self.line.insert(place, waiter);
        place
    }

    pub fn contains(&self, place: WaiterKey) -> bool {
        self.line.contains_key(&place)
    }

    pub fn remove(&mut self, place: WaiterKey) {
        self.line.remove(&place);
    }

    /// Removes whoever waits for `value` or for less, and gives each with the value it waited for.
    pub fn take_up_to(&mut self, value: u64) -> impl Iterator<Item = (u64, Waiter)> {
        std::iter::from_fn(move || {
            let first = self.line.first_entry().filter(|first| first.key().value <= value)?;
            Some((first.key().value, first.remove()))
        })
    }

    /// Removes the events, whatever they wait for.
    pub fn take_events(&mut self) -> Vec<Waiter> {
        let all = std::mem::take(&mut self.line).into_iter();
        let (events, others): (BTreeMap<_, _>, _) =
            all.partition(|(_, waiter)| matches!(waiter, Waiter::Event(_)));
        self.line = others;
        events.into_values().collect()
    }

    /// The lowest value that anyone waits for.
    pub fn lowest(&self) -> Option<u64> {
        self.line.keys().next().map(|place| place.value)
    }

    /// The lowest value that a callback or an event waits for.
    pub fn lowest_callback(&self) -> Option<u64> {
        let first = self
            .line
            .iter()
            .find(|(_, waiter)| matches!(waiter, Waiter::Callback(_) | Waiter::Event(_)));
        first.map(|(place, _)| place.value)
    }
}
