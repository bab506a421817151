//! The resources that a list has reached through descriptors.

use rustc_hash::FxHashMap;

use super::Descriptor;
use super::registry::ResourceKey;
use crate::command::Recorder;
use crate::{Resource, Result};

#[derive(Default)]
pub(crate) struct Reached {
    resources: FxHashMap<ResourceKey, Resource>,
    /// Most of those keys, each at the place that its low bits give. They count up from zero, so
    /// few collide. The length is a power of two, or zero.
    recent: Vec<u64>,
}

impl Reached {
    /// Lets go of everything, and keeps the collections' room.
    pub fn clear(&mut self) {
        self.resources.clear();
        self.recent.clear();
    }

    #[inline]
    pub(super) fn get(&self, key: ResourceKey) -> Option<&Resource> {
        self.resources.get(&key)
    }

    /// Whether the list is known, at a glance, to hold all that a descriptor names.
    #[inline(always)]
    pub(super) fn surely_covers(&self, descriptor: &Descriptor) -> bool {
        descriptor.keys().all(|key| self.is_recent(key))
    }

    #[inline]
    fn is_recent(&self, key: ResourceKey) -> bool {
        self.recent.get(self.place(key)) == Some(&key.0)
    }

    #[inline]
    fn place(&self, key: ResourceKey) -> usize {
        key.0 as usize & self.recent.len().wrapping_sub(1)
    }
}

impl Recorder {
    /// Has the list hold the resource behind a key. Says `false` if it has been dropped.
    #[inline]
    pub(super) fn reach(&mut self, key: ResourceKey) -> Result<bool> {
        if self.reached.is_recent(key) { Ok(true) } else { self.reach_anew(key) }
    }

    fn reach_anew(&mut self, key: ResourceKey) -> Result<bool> {
        if self.reached.get(key).is_none() {
            let Some(resource) = self.shared.bindings.registry.get(key) else { return Ok(false) };
            self.retain_resource(&resource)?;
            self.reached.resources.insert(key, resource);
        }
        let reached = &mut self.reached;
        reached.recent.resize((2 * reached.resources.len()).next_power_of_two(), 0);
        let place = reached.place(key);
        reached.recent[place] = key.0;
        Ok(true)
    }
}
