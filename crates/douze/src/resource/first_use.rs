//! When a texture that shares its memory may leave the layout UNDEFINED.
//!
//! That transition can write to memory, which at creation may still belong to another resource.
//! So it waits for the first submitted list that names the texture, or that could write it through
//! a descriptor.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use douze_map::ImagePlan;
use douze_vk::SyncPoint;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::Resource;
use crate::device::DeviceShared;

/// A heap remembers at least this many textures, so that those made every frame allocate nothing.
const MIN_REMEMBERED: usize = 256;

/// Shared by textures that are alike and at one offset: once any of them has left UNDEFINED, the
/// others inherit its layout and its texels.
#[derive(Default)]
pub(crate) struct FirstUse {
    /// The end of the submission that made the transition, which other queues must wait for.
    pub done: OnceLock<SyncPoint>,
}

impl FirstUse {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }
}

#[derive(PartialEq, Eq)]
struct AliasKey {
    offset: u64,
    plan: ImagePlan,
}

/// Hashes only the fields that tell most textures apart, since hashing the whole plan would take a
/// tenth of the time of creating one.
impl Hash for AliasKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let ImagePlan { extent, format, mip_levels, array_layers, .. } = self.plan;
        let size = u64::from(extent.width) << 32 | u64::from(extent.height);
        (self.offset, size, format, (extent.depth * array_layers) << 4 | mip_levels).hash(state);
    }
}

/// The placed textures of one heap, by offset and plan. An entry with no other owner belongs to a
/// dropped texture.
#[derive(Default)]
pub(crate) struct AliasGroups(Mutex<FxHashMap<AliasKey, Arc<FirstUse>>>);

impl AliasGroups {
    /// The first use of a live texture like this at `offset`, or else a new one.
    pub fn first_use(&self, offset: u64, plan: &ImagePlan) -> Arc<FirstUse> {
        let mut all = self.0.lock();
        if all.len() == all.capacity() && all.len() >= MIN_REMEMBERED {
            all.retain(|_, first_use| Arc::strong_count(first_use) > 1);
            // Leave room for as many entries again, so that sweeping costs constant time per
            // insertion.
            let live = all.len();
            all.reserve(live);
        }
        let first_use = all.entry(AliasKey { offset, plan: plan.clone() }).or_default();
        if let Some(dead) = Arc::get_mut(first_use) {
            *dead = FirstUse::default();
        }
        first_use.clone()
    }
}

impl DeviceShared {
    /// Notes that shaders may write `texture` through a descriptor, with no command that names it.
    pub(super) fn expect_unannounced_write(&self, texture: &Resource) {
        // A target's own clear, discard or copy comes first, and must be the first to touch it.
        if !texture.desc().is_target() && texture.is_undefined() {
            let mut all = self.undefined_uavs.lock();
            if all.len() == all.capacity() {
                all.retain(|texture| texture.strong_count() > 0);
                // Leave room for as many entries again, so that sweeping costs constant time per
                // insertion.
                let live = all.len();
                all.reserve(live);
            }
            all.push(Arc::downgrade(&texture.0) as _);
        }
    }

    /// The placed textures that have a UAV descriptor and have not left UNDEFINED.
    pub fn undefined_uavs(&self) -> Vec<Resource> {
        let (mut all, mut found) = (self.undefined_uavs.lock(), Vec::new());
        all.retain(|texture| {
            let texture = texture.upgrade().and_then(|it| it.downcast().ok()).map(Resource::new);
            let is_undefined = texture.as_ref().is_some_and(Resource::is_undefined);
            found.extend(texture);
            is_undefined
        });
        // These may be their textures' last owners.
        drop(all);
        found.retain(Resource::is_undefined);
        found
    }
}

impl Resource {
    /// Whether it is a texture that still has to leave UNDEFINED at its first use.
    pub(crate) fn is_undefined(&self) -> bool {
        let first_use = self.0.texture.as_ref().and_then(|texture| texture.first_use.as_ref());
        first_use.is_some_and(|first_use| first_use.done.get().is_none())
    }
}
