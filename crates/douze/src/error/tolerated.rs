//! The mistakes after which a list skips one command and goes on recording.

use super::Error;

/// The rules that D3D12 leaves to its debug layer, and for which it is safe to skip a command.
/// A barrier is mended where it is recorded instead, because later commands rely on its layouts.
#[rustfmt::skip]
const SKIPPED: &[&str] = &[
    "SUB-1",
    "BUNDLE-1", "BUNDLE-2",
    "USE-4",
    "PLACE-8",
    "COPY-1", "COPY-2", "COPY-3", "COPY-4", "COPY-5", "COPY-6",
    "CLEAR-1", "CLEAR-2",
    "RESOLVE-1", "RESOLVE-2", "RESOLVE-3",
    "TILE-8", "TILE-9", "TILE-13",
    "FB-5", "FB-7", "FB-9", "FB-11",
    "BIND-7", "BIND-8", "BIND-9", "BIND-10",
    "DRAW-1", "DRAW-2", "DRAW-3", "DRAW-4", "DRAW-5", "DRAW-7", "DRAW-9", "DRAW-10",
    "STREAM-1", "STREAM-2",
    "QUERY-7",
];

impl Error {
    /// Whether a list that meets this error drops the one command, and goes on.
    pub(crate) fn is_tolerated(&self) -> bool {
        self.rule().is_some_and(|rule| SKIPPED.contains(&rule))
    }
}
