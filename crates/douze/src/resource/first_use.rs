//! When a texture that shares its memory may leave the layout UNDEFINED.
//!
//! That transition can write to memory, which at creation may still belong to another resource.
//! So it waits for the first submitted list that uses the texture.

use std::sync::{Arc, OnceLock};

use douze_map::ImagePlan;
use douze_vk::Points;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Shared by textures that are alike and at one offset: once any of them has left UNDEFINED, the
/// others inherit its layout and its texels.
#[derive(Clone)]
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

/// The placed textures of one heap, by offset. An entry that only this holds is dead.
#[derive(Default)]
pub(crate) struct Twins(Mutex<FxHashMap<u64, SmallVec<[Arc<FirstUse>; 2]>>>);

impl Twins {
    /// The first use of a live texture like this at `offset`, or else a new one.
    pub fn first_use(&self, offset: u64, plan: &ImagePlan) -> Arc<FirstUse> {
        let mut by_offset = self.0.lock();
        let here = by_offset.entry(offset).or_default();
        let is_live = |other: &Arc<FirstUse>| Arc::strong_count(other) > 1;
        if let Some(twin) = here.iter().find(|other| is_live(other) && other.plan == *plan) {
            return twin.clone();
        }
        let dead = here.iter().position(|other| !is_live(other));
        let index = dead.unwrap_or_else(|| {
            here.push(FirstUse::new(plan));
            here.len() - 1
        });
        *Arc::make_mut(&mut here[index]) = FirstUse { plan: plan.clone(), done: OnceLock::new() };
        here[index].clone()
    }
}
