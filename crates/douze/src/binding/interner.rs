//! Shares one object among all who ask for an equal one, for as long as any of them holds it.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::Result;

pub(super) struct Interner<K, V>(Mutex<FxHashMap<K, Weak<V>>>);

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Clone, V> Interner<K, V> {
    pub fn get(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let mut objects = self.0.lock();
        if let Some(object) = objects.get(key).and_then(Weak::upgrade) {
            return Ok(object);
        }
        if objects.len() == objects.capacity() {
            objects.retain(|_, object| object.strong_count() > 0);
            // Room for as many again, so that sweeps stay rare.
            let alive = objects.len();
            objects.reserve(alive);
        }
        let object = Arc::new(make()?);
        objects.insert(key.clone(), Arc::downgrade(&object));
        Ok(object)
    }
}
