//! Validation under Wine, whose Vulkan loader has no layers of its own.
//!
//! `scripts/test-windows` has the host's loader insert the layer, and Wine passes its messages on.
//! All that is left is to keep douze's request for the layer from Wine, which would refuse it.

use std::mem::transmute;
use std::sync::OnceLock;

use douze::ash::{self, vk};

use crate::loader::{self, Void, Wrapper};

/// The loader to use, if this is a Windows program whose host has inserted layers.
pub(crate) fn entry() -> Option<ash::Entry> {
    let has_host_layer = cfg!(windows) && std::env::var_os("DOUZE_HOST_VALIDATES").is_some();
    has_host_layer.then(loader::entry::<WithoutLayers>)
}

struct WithoutLayers;

static CREATE_INSTANCE: OnceLock<vk::PFN_vkCreateInstance> = OnceLock::new();

// SAFETY: the stand-in has the type of its function, and passes the arguments on.
unsafe impl Wrapper for WithoutLayers {
    fn wrap(name: &str, real: Void) -> Void {
        if name != "vkCreateInstance" {
            return real;
        }
        // SAFETY: the loader gave it for this name.
        CREATE_INSTANCE.get_or_init(|| unsafe { transmute::<Void, _>(real) });
        // SAFETY: the caller casts it back to this type.
        unsafe { transmute::<vk::PFN_vkCreateInstance, Void>(create_instance) }
    }
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: these are the caller's arguments, less the layers.
    unsafe { CREATE_INSTANCE.wait()(&(*info).enabled_layer_names(&[]), allocator, out) }
}
