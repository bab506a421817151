//! The objects that a list keeps alive.

use std::any::Any;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::Resource;

/// Holds each object once, so that naming it again counts no reference.
#[derive(Default)]
pub(crate) struct Retained {
    /// The addresses of the objects in the fields below.
    addresses: FxHashSet<usize>,
    resources: Vec<Resource>,
    objects: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Retained {
    #[inline]
    pub fn has_resource(&self, resource: &Resource) -> bool {
        self.addresses.contains(&resource.id())
    }

    /// Adds a resource that it does not [have](Self::has_resource).
    pub fn add_resource(&mut self, resource: &Resource) {
        self.addresses.insert(resource.id());
        self.resources.push(resource.clone());
    }

    /// Adds `object` unless it has it. Says whether it is new.
    #[inline]
    pub fn add_object<T: Any + Send + Sync>(&mut self, object: &Arc<T>) -> bool {
        let is_new = self.addresses.insert(Arc::as_ptr(object).addr());
        if is_new {
            self.objects.push(object.clone());
        }
        is_new
    }

    /// Drops the objects, keeping capacity.
    pub fn clear(&mut self) {
        self.addresses.clear();
        self.resources.clear();
        self.objects.clear();
    }
}
