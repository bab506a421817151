//! Shares one object among all who ask for an equal one.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Objects by description. Some are kept as long as this is, and the others only found again for
/// as long as somebody holds them.
pub struct Interner<K, V>(Mutex<Objects<K, V>>);

struct Objects<K, V> {
    kept: FxHashMap<K, Arc<V>>,
    lent: FxHashMap<K, Weak<V>>,
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Objects { kept: FxHashMap::default(), lent: FxHashMap::default() }))
    }
}

impl<K: Eq + Hash + Clone, V> Interner<K, V> {
    /// What `look` says of the object for `key`, if that is kept. This counts no reference.
    #[inline]
    pub fn peek<T>(&self, key: &K, look: impl FnOnce(&V) -> T) -> Option<T> {
        self.0.lock().kept.get(key).map(|object| look(object))
    }

    /// The object for `key`, and whether it is kept. `keeps` decides that from the number of those
    /// kept so far. `make` runs under no lock, so two threads may both make one.
    pub fn get<E>(
        &self,
        key: &K,
        keeps: impl FnOnce(usize) -> bool,
        make: impl FnOnce() -> Result<Arc<V>, E>,
    ) -> Result<(Arc<V>, bool), E> {
        let objects = self.0.lock();
        if let Some(object) = objects.kept.get(key) {
            return Ok((object.clone(), true));
        }
        let (found, kept_count) = (objects.find(key), objects.kept.len());
        drop(objects);
        let candidate = found.map_or_else(make, Ok)?;
        let is_kept = keeps(kept_count);

        let mut objects = self.0.lock();
        let object = objects.find(key).unwrap_or_else(|| candidate.clone());
        if is_kept {
            objects.lent.remove(key);
            objects.kept.insert(key.clone(), object.clone());
        } else {
            objects.lend(key, &object);
        }
        drop(objects);
        Ok((object, is_kept))
    }

    /// Every object that is alive.
    pub fn all(&self) -> Vec<Arc<V>> {
        let Objects { kept, lent } = &*self.0.lock();
        kept.values().cloned().chain(lent.values().filter_map(Weak::upgrade)).collect()
    }
}

impl<K: Eq + Hash + Clone, V> Objects<K, V> {
    fn find(&self, key: &K) -> Option<Arc<V>> {
        self.kept.get(key).cloned().or_else(|| self.lent.get(key)?.upgrade())
    }

    fn lend(&mut self, key: &K, object: &Arc<V>) {
        if self.lent.len() == self.lent.capacity() {
            self.lent.retain(|_, object| object.strong_count() > 0);
            // Leave room for as many entries again, so that sweeps stay rare.
            self.lent.reserve(self.lent.len());
        }
        self.lent.insert(key.clone(), Arc::downgrade(object));
    }
}
