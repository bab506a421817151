//! Deferred destruction.
//!
//! Work gets a serial number when it is accepted, which may be long before it is submitted. An
//! object that is dropped waits in the graveyard until all work up to the latest serial is over.
//! That needs no record of which work uses which object, so it covers bindless access too.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::sync::atomic::{AtomicU64, Ordering};
use crate::{Device, Result, SyncPoint};

/// How many burials or tickets may pile up between two looks at the timelines.
const COLLECT_EVERY: usize = 64;

#[derive(Default)]
pub(crate) struct WorkLog {
    /// The serial of the newest work.
    accepted: AtomicU64,
    /// All work up to this serial is over.
    retired: AtomicU64,
    lists: Mutex<Lists>,
}

#[derive(Default)]
struct Lists {
    /// Where each serial after `retired` ends; `None` while its ticket lives.
    work: VecDeque<Option<SyncPoint>>,
    graveyard: Graveyard,
    /// The caller's own values. Their destructors may call the library, so a burial, which can
    /// happen under any lock, never runs them.
    foreign: Graveyard,
}

/// Values in the order of their drops, each with the serial that it waits for.
type Graveyard = VecDeque<(u64, Box<dyn Send>)>;

impl Lists {
    fn has_buried(&self) -> bool {
        !(self.graveyard.is_empty() && self.foreign.is_empty())
    }
}

/// Stands for work from its acceptance to its last submission. Nothing that is alive at the start
/// is destroyed until the ticket is dropped and all that was submitted with it is over.
pub struct Ticket {
    device: Arc<Device>,
    serial: u64,
    end: SyncPoint,
}

impl Ticket {
    /// The work's place in the order of acceptance, from 1.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// Makes the work last until `points`.
    pub fn include(&mut self, points: SyncPoint) {
        self.end |= points;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let log = &self.device.work;
        let mut lists = log.lists.lock();
        let index = self.serial - log.retired.load(Ordering::Relaxed) - 1;
        lists.work[index as usize] = Some(self.end);
    }
}

impl Device {
    /// Accepts work that will be submitted now or later.
    pub fn accept(self: &Arc<Self>) -> Ticket {
        let mut lists = self.work.lists.lock();
        lists.work.push_back(None);
        let serial = self.work.accepted.fetch_add(1, Ordering::AcqRel) + 1;
        Ticket { device: self.clone(), serial, end: SyncPoint::START }
    }

    /// Whether all accepted work is known to be over, so that anything may be destroyed at once.
    #[inline]
    pub fn is_idle(&self) -> bool {
        let accepted = self.work.accepted.load(Ordering::Acquire);
        self.work.retired.load(Ordering::Acquire) >= accepted
    }

    /// Whether all work up to `serial` is over. It may [collect](Self::collect).
    pub fn has_retired(&self, serial: u64) -> bool {
        let has_retired = || self.work.retired.load(Ordering::Acquire) >= serial;
        has_retired() || {
            self.collect();
            has_retired()
        }
    }

    /// Drops the caller's `value` once the work accepted so far is over. It may drop other such
    /// values, so hold no lock that they take.
    pub(crate) fn defer(&self, value: impl Send + 'static) {
        if !self.is_idle() {
            let mut lists = self.work.lists.lock();
            lists.foreign.push_back((self.work.accepted.load(Ordering::Acquire), Box::new(value)));
            drop(lists);
            self.collect();
        }
    }

    /// Drops one of the library's own values once the work accepted so far is over.
    pub(crate) fn bury(&self, value: Box<dyn Send>) {
        let mut lists = self.work.lists.lock();
        let serial = self.work.accepted.load(Ordering::Acquire);
        lists.graveyard.push_back((serial, value));
        // The work may have retired since the caller looked, and nobody else may ever collect.
        let due = self.is_idle() || lists.graveyard.len() % COLLECT_EVERY == 1;
        drop(lists);
        if due {
            self.retire(false);
        }
    }

    /// [Collects](Self::collect) if that could free something, or shorten a long log.
    pub fn collect_if_due(&self) {
        let lists = self.work.lists.lock();
        let due = lists.has_buried() || lists.work.len() % COLLECT_EVERY == COLLECT_EVERY - 1;
        drop(lists);
        if due {
            self.collect();
        }
    }

    /// Retires finished work and destroys what waited for it. Says whether there was anything.
    pub fn collect(&self) -> bool {
        self.retire(true)
    }

    fn retire(&self, drops_foreign: bool) -> bool {
        let mut lists = self.work.lists.lock();
        let is_over = |end: &&Option<SyncPoint>| end.is_some_and(|end| self.has_reached(end));
        let over = lists.work.iter().take_while(is_over).count();
        lists.work.drain(..over);
        let retired = self.work.retired.fetch_add(over as u64, Ordering::AcqRel) + over as u64;
        let mut dead = Vec::new();
        let Lists { graveyard, foreign, .. } = &mut *lists;
        for buried in [Some(graveyard), drops_foreign.then_some(foreign)].into_iter().flatten() {
            dead.extend(buried.drain(..buried.partition_point(|&(serial, _)| serial <= retired)));
        }
        // Destroying one object may bury another.
        drop(lists);
        !dead.is_empty()
    }

    /// Whether anything awaits destruction.
    pub fn has_buried(&self) -> bool {
        self.work.lists.lock().has_buried()
    }

    /// Waits for all submitted work, and collects.
    pub fn finish(&self) -> Result<()> {
        self.finish_and_retire(true)
    }

    pub(crate) fn finish_and_retire(&self, drops_foreign: bool) -> Result<()> {
        let end = self.submitted();
        // A wait can fail for want of memory. Nothing may be left running, or it would leak.
        while self.wait(end, u64::MAX).is_err() && !self.has_reached(end) {
            std::thread::yield_now();
        }
        self.retire(drops_foreign);
        if self.is_lost() { Err(crate::Error::DeviceLost) } else { Ok(()) }
    }
}
