//! The set of objects that a list holds, which nearly every command asks about.

use rustc_hash::FxHashSet;

#[derive(Default)]
pub(super) struct Addresses {
    all: FxHashSet<usize>,
    /// The latest of them, each at its [`place`]; 0 where there is none.
    recent: [usize; 32],
}

/// Objects are hundreds of bytes long, so these bits differ between neighbours.
#[inline(always)]
fn place(address: usize) -> usize {
    (address >> 7 ^ address >> 12) % 32
}

impl Addresses {
    /// Whether `address` is known, at a glance, to be in the set.
    #[inline(always)]
    pub fn is_recent(&self, address: usize) -> bool {
        self.recent[place(address)] == address
    }

    /// Says whether it is new.
    #[inline]
    pub fn insert(&mut self, address: usize) -> bool {
        self.recent[place(address)] = address;
        self.all.insert(address)
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.recent = Default::default();
    }
}
