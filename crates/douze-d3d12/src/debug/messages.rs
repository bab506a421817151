//! A device's messages: kept, printed, and handed to callbacks.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::CString;

use douze::{Report, Severity};
use parking_lot::{Mutex, MutexGuard};

use super::filters::{Filter, FilterStack, Traits};
use super::ids::{advice_ids, identify};
use crate::sys::*;

/// `D3D12_INFO_QUEUE_DEFAULT_MESSAGE_COUNT_LIMIT`
const DEFAULT_LIMIT: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Callback {
    pub function: unsafe extern "C" fn(u32, u32, u32, *const c_char, *mut c_void),
    pub ignores_filters: bool,
    /// The caller's pointer.
    pub context: usize,
}

/// Which stored messages pass a filter, so that reading them all by index is not quadratic. A
/// message's number is the count of those that were stored before it.
#[derive(Default)]
struct FilteredMessages {
    filter: Filter,
    numbers: VecDeque<u64>,
    /// The first message that the filter has not seen.
    next: u64,
}

#[derive(Default)]
pub(super) struct Queue {
    pub stored: VecDeque<(Traits, CString)>,
    pub limit: u64,
    pub allowed: u64,
    pub denied: u64,
    pub discarded: u64,
    pub storage: FilterStack,
    pub retrieval: FilterStack,
    passing: FilteredMessages,
    /// For each of the [`Traits`], the values that stop the program in its debugger.
    pub breaks: [Vec<u32>; 3],
    pub is_muted: bool,
    pub callbacks: BTreeMap<u32, Callback>,
    pub last_cookie: u32,
}

impl Queue {
    pub fn trim(&mut self) {
        while self.stored.len() as u64 > self.limit {
            self.stored.pop_front();
            self.discarded += 1;
        }
    }

    /// The numbers of the stored messages that the retrieval filter passes.
    pub fn retrievable(&mut self) -> &VecDeque<u64> {
        if self.passing.filter != self.retrieval.top {
            self.passing = FilteredMessages {
                filter: self.retrieval.top.clone(),
                ..FilteredMessages::default()
            };
        }
        let oldest = self.oldest();
        let FilteredMessages { filter, numbers, next } = &mut self.passing;
        numbers.drain(..numbers.partition_point(|&number| number < oldest));
        let unseen = std::mem::replace(next, self.allowed).max(oldest)..self.allowed;
        let passes = |number: &u64| filter.passes(self.stored[(number - oldest) as usize].0);
        numbers.extend(unseen.filter(passes));
        numbers
    }

    /// The message at `index` among those that the retrieval filter passes.
    pub fn retrieve(&mut self, index: usize) -> Option<&(Traits, CString)> {
        let number = *self.retrievable().get(index)?;
        self.stored.get((number - self.oldest()) as usize)
    }

    fn oldest(&self) -> u64 {
        self.allowed - self.stored.len() as u64
    }
}

pub struct Messages(Mutex<Queue>);

impl Default for Messages {
    fn default() -> Self {
        let storage = FilterStack { top: Filter::denying_ids(advice_ids()), below: Vec::new() };
        Self(Mutex::new(Queue { limit: DEFAULT_LIMIT, storage, ..Queue::default() }))
    }
}

/// A report without its places in Rust source, which would all be in this crate.
fn describe(Report { finding, resource, subresource, .. }: &Report) -> String {
    let part = subresource.map(|index| format!(", subresource {index}")).unwrap_or_default();
    format!("{resource}{part}: {finding}")
}

impl Messages {
    pub(super) fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock()
    }

    pub fn report_finding(&self, report: &Report) {
        let severity = match report.finding.severity() {
            Severity::Advice => D3D12_MESSAGE_SEVERITY_INFO,
            Severity::Warning => D3D12_MESSAGE_SEVERITY_WARNING,
            Severity::Fault => D3D12_MESSAGE_SEVERITY_ERROR,
        };
        self.report(Some(report.kind()), severity, &describe(report));
    }

    /// A failure of the driver's has no `kind`.
    pub fn report(&self, kind: Option<&str>, severity: u32, text: &str) {
        let unknown = (D3D12_MESSAGE_CATEGORY_MISCELLANEOUS, D3D12_MESSAGE_ID_UNKNOWN);
        let (category, id) = kind.map_or(unknown, identify);
        self.add([category, severity, id], text);
    }

    pub(super) fn add(&self, traits @ [category, severity, id]: Traits, text: &str) {
        let c_text = CString::new(text.replace('\0', " ")).unwrap_or_default();
        let mut queue = self.lock();
        let passes = queue.storage.top.passes(traits);
        if passes {
            queue.allowed += 1;
            queue.stored.push_back((traits, c_text.clone()));
            queue.trim();
        } else {
            queue.denied += 1;
        }
        let prints = passes && !queue.is_muted;
        let breaks =
            passes && queue.breaks.iter().zip(traits).any(|(on, value)| on.contains(&value));
        let callbacks =
            queue.callbacks.values().filter(|callback| passes || callback.ignores_filters);
        let callbacks: Vec<Callback> = callbacks.copied().collect();
        drop(queue);

        if prints {
            let level = match severity {
                ..=D3D12_MESSAGE_SEVERITY_ERROR => log::Level::Error,
                D3D12_MESSAGE_SEVERITY_WARNING => log::Level::Warn,
                _ => log::Level::Info,
            };
            log::log!(target: "douze", level, "{text}");
        }
        for Callback { function, context, .. } in callbacks {
            // SAFETY: the caller registered this function for this context.
            unsafe { function(category, severity, id, c_text.as_ptr(), context as *mut c_void) };
        }
        if breaks {
            // SAFETY: the caller asked for a breakpoint, and a signal touches no memory of ours.
            unsafe { libc::raise(libc::SIGTRAP) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convert::Convert;

    #[test]
    fn retrieval_follows_the_messages_and_the_filter_as_they_change() {
        let mut random = fastrand::Rng::with_seed(1);
        let messages = Messages(Mutex::new(Queue { limit: 8, is_muted: true, ..Queue::default() }));
        for step in 0..2000 {
            let mut severity = random.u32(..3);
            let mut deny = D3D12_INFO_QUEUE_FILTER::default();
            (deny.DenyList.NumSeverities, deny.DenyList.pSeverityList) = (1, &raw mut severity);
            match random.u8(..24) {
                0 => messages.lock().stored.clear(),
                1 => messages.lock().retrieval.push(deny.convert().ok().unwrap()),
                2 => messages.lock().retrieval.pop(),
                3..16 => messages.report(None, severity, &step.to_string()),
                _ => {
                    let mut queue = messages.lock();
                    let found: Vec<_> = (0..).map_while(|i| queue.retrieve(i).cloned()).collect();
                    let passing = queue.stored.iter().filter(|it| queue.retrieval.top.passes(it.0));
                    assert!(passing.eq(&found));
                }
            }
        }
    }
}
