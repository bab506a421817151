//! Weak names for resources, which fit in a word and need no counting.

use std::sync::{Arc, Weak};

use parking_lot::RwLock;
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use crate::Resource;
use crate::resource::ResourceInner;

/// Names a resource without keeping it alive. It is never zero, and outlives its resource safely.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ResourceKey(pub u64);

/// The resources of one device that have had a descriptor.
#[derive(Clone, Default)]
pub(crate) struct Registry(Arc<RwLock<SlotMap<DefaultKey, Weak<ResourceInner>>>>);

/// A resource's entry in the registry, which goes when the resource does.
pub(crate) struct Registration {
    key: DefaultKey,
    registry: Registry,
}

impl Registry {
    /// The key of a resource of this registry's device.
    #[inline]
    pub fn key(&self, resource: &Resource) -> ResourceKey {
        let registration = resource.extras().registration.get_or_init(|| Registration {
            key: self.0.write().insert(Arc::downgrade(&resource.0)),
            registry: self.clone(),
        });
        ResourceKey(registration.key.data().as_ffi())
    }

    /// The resource, unless it has been dropped.
    pub fn get(&self, key: ResourceKey) -> Option<Resource> {
        self.0.read().get(KeyData::from_ffi(key.0).into())?.upgrade().map(Resource)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.registry.0.write().remove(self.key);
    }
}
