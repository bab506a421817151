//! A handle that tells resources apart without keeping them alive.

use std::sync::{Arc, Weak};

use super::{Resource, ResourceInner};

/// A key for tables of resources that must not hold on to their memory. It equals only those of
/// the same resource, even after that has been dropped.
#[derive(Debug, Clone)]
pub struct WeakResource(Weak<ResourceInner>);

impl Resource {
    /// A handle that does not keep this resource alive.
    #[inline]
    pub fn downgrade(&self) -> WeakResource {
        WeakResource(Arc::downgrade(&self.0))
    }
}

impl WeakResource {
    /// The resource, if something still holds it.
    #[inline]
    pub fn upgrade(&self) -> Option<Resource> {
        self.0.upgrade().map(Resource::new)
    }
}

impl PartialEq for WeakResource {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for WeakResource {}

impl std::hash::Hash for WeakResource {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}
