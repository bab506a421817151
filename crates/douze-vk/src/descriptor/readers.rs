//! When the descriptors of a dropped resource become null, and its memory free.
//!
//! Draws count no references: that would take an atomic operation each, on memory that all
//! recording threads share. A list only notes the runs of descriptors that it reads, and the
//! buffers that it sets. The question is asked the other way round, when a resource that has
//! descriptors or has been set is dropped. It then goes through three stages:
//!
//! 1. It stays with any [`HeapReader`] that can reach it: a list that has noted it, or work that a
//!    fence holds back.
//! 2. It waits for the work that has been submitted, which still sees it. Then its records die.
//! 3. Its Vulkan objects wait for the work that was submitted meanwhile, which may have found a
//!    record alive.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering, fence};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{DescriptorTable, HeapBuffer, RecordId};
use crate::Device;

/// The readers of one device.
#[derive(Default)]
pub(crate) struct Readers {
    /// The number of the latest, and those that are alive by their numbers.
    all: Mutex<(u64, BTreeMap<u64, Weak<HeapReader>>)>,
    /// How many can reach [`Reach::Anything`].
    unbounded: AtomicUsize,
}

/// What a [`HeapReader`] can reach.
pub enum Reach {
    /// Any resource, whether it has descriptors or not.
    Anything,
    /// Any resource that has descriptors, or that some list has set.
    Undecided,
    /// Just these.
    Known(Reads),
}

/// What some commands read.
#[derive(Default)]
pub struct Reads {
    /// Runs of descriptors, by heap.
    pub descriptors: Vec<(Arc<HeapBuffer>, Vec<Range<u32>>)>,
    /// The keys of buffers, in any order and any number of times.
    pub buffers: Vec<u32>,
}

/// Stands for commands that will read descriptors, and that Vulkan has not been given yet. While
/// it lives, it keeps each resource within its reach that is dropped.
pub struct HeapReader {
    device: Arc<Device>,
    number: u64,
    state: Mutex<State>,
}

struct State {
    reach: Reach,
    /// The records that `reach` named when a drop first asked.
    named: Option<FxHashSet<RecordId>>,
    /// Its buffers, once a drop has asked.
    buffers: FxHashSet<u32>,
    kept: Vec<Retired>,
}

/// A dropped resource on its way through the stages.
struct Retired {
    records: Option<(Arc<DescriptorTable>, Vec<RecordId>)>,
    /// Its key, if it is a buffer that some list has set.
    buffer: Option<u32>,
    /// The latest reader at the time of the drop. Later ones came too late to keep it.
    last_reader: u64,
    _resource: Box<dyn Send>,
}

impl Drop for Retired {
    fn drop(&mut self) {
        if let Some((table, ids)) = &self.records {
            table.kill(ids);
            // Either a submission on another thread finds the records dead, or the resource's
            // objects, which are dropped next, wait for that submission.
            fence(Ordering::SeqCst);
        }
    }
}

impl Device {
    /// Whether a dropped resource must be [retired](Self::retire) even if it has no descriptors.
    #[inline]
    pub fn has_unbounded_readers(&self) -> bool {
        self.readers.unbounded.load(Ordering::Relaxed) > 0
    }

    /// Kills the `records` of a dropped `resource` once no earlier work can reach them, and then
    /// drops it. `buffer` is its key among [`Reads::buffers`], if it may be there. This may drop
    /// other resources, so hold no lock.
    pub fn retire(
        &self,
        resource: Box<dyn Send>,
        records: Option<(Arc<DescriptorTable>, Vec<RecordId>)>,
        buffer: Option<u32>,
    ) {
        let last_reader = self.readers.all.lock().0;
        self.pass_on(Retired { records, buffer, last_reader, _resource: resource });
    }

    fn pass_on(&self, retired: Retired) {
        let all = self.readers.all.lock();
        let earlier = all.1.range(..=retired.last_reader);
        let readers: SmallVec<[_; 8]> = earlier.filter_map(|(_, it)| it.upgrade()).collect();
        drop(all);
        for reader in &readers {
            let mut state = reader.state.lock();
            if state.reaches(&retired) {
                return state.kept.push(retired);
            }
        }
        self.defer(retired);
    }
}

impl State {
    fn reaches(&mut self, retired: &Retired) -> bool {
        let reads = match &mut self.reach {
            Reach::Anything => return true,
            Reach::Undecided => return retired.records.is_some() || retired.buffer.is_some(),
            Reach::Known(reads) => reads,
        };
        let is_set = retired.buffer.is_some_and(|key| {
            self.buffers.extend(std::mem::take(&mut reads.buffers));
            self.buffers.contains(&key)
        });
        is_set
            || retired.records.as_ref().is_some_and(|(_, ids)| {
                let named = self.named.get_or_insert_with(|| named_records(&mut reads.descriptors));
                ids.iter().any(|id| named.contains(id))
            })
    }
}

fn named_records(heaps: &mut [(Arc<HeapBuffer>, Vec<Range<u32>>)]) -> FxHashSet<RecordId> {
    let mut named = FxHashSet::default();
    for (heap, ranges) in heaps {
        // Each descriptor is looked at once, however many tables cover it.
        ranges.sort_unstable_by_key(|range| range.start);
        let mut seen = 0;
        for range in ranges {
            named.extend(heap.records(range.start.max(seen)..range.end));
            seen = seen.max(range.end);
        }
    }
    named
}

impl HeapReader {
    /// A reader that keeps what is dropped from here on.
    pub fn new(device: &Arc<Device>, reach: Reach) -> Arc<Self> {
        if matches!(reach, Reach::Anything) {
            device.readers.unbounded.fetch_add(1, Ordering::Relaxed);
        }
        let (latest, all) = &mut *device.readers.all.lock();
        *latest += 1;
        let state = Mutex::new(State {
            reach,
            named: None,
            buffers: FxHashSet::default(),
            kept: Vec::new(),
        });
        let reader = Arc::new(Self { device: device.clone(), number: *latest, state });
        all.insert(*latest, Arc::downgrade(&reader));
        reader
    }

    /// Narrows a reader of [`Reach::Undecided`] to what it really reads, and releases the other
    /// resources. This may drop resources, so hold no lock.
    pub fn narrow(&self, reads: Reads) {
        let mut state = self.state.lock();
        state.reach = Reach::Known(reads);
        let kept = std::mem::take(&mut state.kept);
        drop(state);
        kept.into_iter().for_each(|retired| self.device.pass_on(retired));
    }

    /// Has the next drop look at the heaps again, since they may have been rewritten.
    pub fn refresh(&self) {
        self.state.lock().named = None;
    }
}

impl Drop for HeapReader {
    fn drop(&mut self) {
        let (readers, state) = (&self.device.readers, self.state.get_mut());
        readers.all.lock().1.remove(&self.number);
        if matches!(state.reach, Reach::Anything) {
            readers.unbounded.fetch_sub(1, Ordering::Relaxed);
        }
        state.kept.drain(..).for_each(|retired| self.device.pass_on(retired));
    }
}
