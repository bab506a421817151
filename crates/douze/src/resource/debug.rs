//! A resource's place in the debug layer.

use std::panic::Location;
use std::sync::Arc;

use douze_types::{BarrierLayout, ResourceStates};

use crate::debug::{DebugLayer, LiveObject, Logged, NewResource, ObjectKey, Part, access_of};
use crate::{Resource, Result};

impl Logged for Resource {
    #[inline]
    fn debug_key(&self) -> ObjectKey {
        self.debug().map_or_else(ObjectKey::default, |registration| registration.key)
    }
}

impl Resource {
    /// Gives the number by which the program knows the resource, such as its pointer in a C API.
    /// Reports in the style [`D3d12`](crate::DebugStyle::D3d12) show it if there is no name.
    #[inline]
    pub fn set_debug_handle(&self, handle: usize) {
        self.debug().inspect(|registration| registration.set_handle(handle));
    }

    /// Starts tracking a new resource, which spans `span` bytes of its heap if it is placed.
    #[cold]
    #[track_caller]
    pub(super) fn register(
        &self,
        layer: &Arc<DebugLayer>,
        layout: Option<BarrierLayout>,
        span: u64,
    ) {
        let (desc, rules) = (*self.desc(), *self.state_rules());
        // Another process may initialise what lies in a shared heap, so no aliasing fault is certain.
        let private = self.placement().filter(|(heap, _)| !heap.0.memory.is_shared());
        let placement =
            private.and_then(|(heap, offset)| Some((heap.0.debug.as_ref()?.key, offset)));
        let [buffer, texture] = match (self.is_committed(), self.placement()) {
            (true, _) => ["committed buffer", "committed texture"],
            (_, Some(_)) => ["placed buffer", "placed texture"],
            _ => ["reserved buffer", "reserved texture"],
        };
        let own_memory = self.memory().filter(|_| self.is_committed());
        let bytes = own_memory.map_or(span, |(memory, _)| memory.size());
        let kind = if desc.is_buffer() { buffer } else { texture };
        let object = LiveObject::new(kind, bytes, Location::caller());
        let object = LiveObject { owns_memory: self.is_committed(), desc: Some(*desc), ..object };
        let new = NewResource { desc, rules, layouts: self.0.layouts, layout, placement };
        self.extras().debug.get_or_init(|| layer.register_resource(object, new));
        layer.deliver();
    }

    /// Checks that the CPU may read `part` now, or if `writes`, write it.
    #[inline]
    #[track_caller]
    pub(crate) fn check_cpu_access(&self, part: Part, writes: bool) -> Result<()> {
        let Some(registration) = self.debug() else { return Ok(()) };
        let as_copy = if writes { ResourceStates::COPY_DEST } else { ResourceStates::COPY_SOURCE };
        Ok(registration.check_cpu_access(access_of(part, as_copy), Location::caller())?)
    }
}
