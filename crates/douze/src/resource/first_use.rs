//! When a texture that shares its memory may leave the layout UNDEFINED.
//!
//! That transition can write to memory, which at creation may still belong to another resource.
//! So it waits for the first submitted list that uses the texture.

use std::sync::{Arc, OnceLock, Weak};

use douze_map::ImagePlan;
use douze_vk::Points;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Shared by textures that are alike and at one offset: once any of them has left UNDEFINED, the
/// others inherit its layout and its texels.
pub(crate) struct FirstUse {
    plan: ImagePlan,
    /// The end of the submission that made the transition, which other queues must wait for.
    pub done: OnceLock<Points>,
}

impl FirstUse {
    pub fn new(plan: &ImagePlan) -> Arc<Self> {
        Arc::new(Self { plan: plan.clone(), done: OnceLock::new() })
    }
}

/// The placed textures of one heap, by offset.
#[derive(Default)]
pub(crate) struct Twins(Mutex<FxHashMap<u64, SmallVec<[Weak<FirstUse>; 2]>>>);

impl Twins {
    /// The first use of a live texture like this at `offset`, or else a new one.
    pub fn first_use(&self, offset: u64, plan: &ImagePlan) -> Arc<FirstUse> {
        let mut by_offset = self.0.lock();
        let here = by_offset.entry(offset).or_default();
        here.retain(|other| other.strong_count() > 0);
        let twin = here.iter().filter_map(Weak::upgrade).find(|other| other.plan == *plan);
        twin.unwrap_or_else(|| {
            let first_use = FirstUse::new(plan);
            here.push(Arc::downgrade(&first_use));
            first_use
        })
    }
}
