//! DirectX Raytracing: acceleration structures, state objects and `DispatchRays`.

mod state_object;
mod structures;
mod subobjects;

pub use self::state_object::{StateObject, StateObjectProperties};
pub use self::subobjects::root_signature_in_library;
use crate::device::Device;
use crate::error::Result;

impl Device {
    /// Address 0 is the null location.
    #[inline]
    pub fn locate(&self, address: u64) -> Result<douze::BufferLocation<'_>> {
        let (buffer, offset) = self.addresses().find_range(address, 1)?;
        Ok(douze::BufferLocation { buffer, offset })
    }
}
