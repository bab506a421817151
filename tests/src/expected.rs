//! The one message of the validation layer that fails no test.
//!
//! Layer 1.3.239 advises against every copy of an image in `GENERAL`. That is valid Vulkan, and it
//! is the design: the copy states share COMMON's layout, so that promotion needs no tracking. Later
//! layers do not give this advice.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

static COUNT: AtomicUsize = AtomicUsize::new(0);
static FIRST: OnceLock<String> = OnceLock::new();

/// Counts `message` if it is that advice, and says whether it is.
pub(crate) fn tally(message: &str) -> bool {
    let is_expected = message.starts_with("Validation Performance Warning")
        && message.ends_with("_OPTIMAL instead of GENERAL.");
    if is_expected {
        COUNT.fetch_add(1, Ordering::Relaxed);
        FIRST.get_or_init(|| message.into());
    }
    is_expected
}

pub(crate) fn print_tally() {
    if let Some(first) = FIRST.get() {
        let count = COUNT.load(Ordering::Relaxed);
        eprintln!("The layer advised against GENERAL {count} times, first with:\n{first}");
    }
}
