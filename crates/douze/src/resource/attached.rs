//! Values that live exactly as long as a resource's memory is in use.

use std::any::Any;

use douze_vk::Deferred;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Resource;

type Value = Deferred<Box<dyn Any + Send + Sync>>;

#[derive(Default)]
pub(super) struct Attached(Mutex<SmallVec<[Value; 1]>>);

impl Resource {
    /// Keeps `value` until the resource has been dropped, no list holds it, and the GPU is done with
    /// it. That is when an allocator of your own may reuse a placed resource's range.
    ///
    /// `value` is dropped by whichever call notices, at the latest by the next
    /// [`collect`](crate::Device::collect). Its destructor should be brief, and must not block.
    #[doc(alias = "ID3DDestructionNotifier", alias = "RegisterDestructionCallback")]
    pub fn keep_until_destroyed(&self, value: impl Any + Send + Sync) {
        self.extras().attached.0.lock().push(Deferred::new(self.vk(), Box::new(value)));
    }
}
