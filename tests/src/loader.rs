//! Puts stand-ins in the place of some of a Vulkan loader's functions.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::OnceLock;

use douze::ash::{self, vk};

/// A Vulkan function of any type.
pub(crate) type Void = unsafe extern "system" fn();

/// A loader that is another, but for some functions. It is a type because Vulkan's functions carry
/// no context.
///
/// # Safety
///
/// [`wrap`](Self::wrap) returns a function with the type and the contract of the one it is given.
pub(crate) unsafe trait Wrapper {
    /// The loader beneath, and where to keep its `vkGetDeviceProcAddr`.
    fn beneath() -> &'static Beneath;

    /// What to hand out for `real`, whose `name` has lost any `KHR` at its end.
    fn wrap(name: &str, real: Void) -> Void;
}

pub(crate) struct Beneath {
    entry: ash::Entry,
    get_device_proc_addr: OnceLock<vk::PFN_vkGetDeviceProcAddr>,
}

impl Beneath {
    /// The system's loader.
    pub fn system() -> Self {
        // SAFETY: the system's loader is trusted.
        let entry = unsafe { ash::Entry::load() }.expect("the tests need a Vulkan loader");
        Self { entry, get_device_proc_addr: OnceLock::new() }
    }
}

/// The loader, for `InstanceOptions::entry`.
pub(crate) fn entry<W: Wrapper>() -> ash::Entry {
    let functions = ash::StaticFn { get_instance_proc_addr: get_instance_proc_addr::<W> };
    // SAFETY: it hands out a loader's functions, or by the trait's contract their like.
    unsafe { ash::Entry::from_static_fn(functions) }
}

unsafe extern "system" fn get_instance_proc_addr<W: Wrapper>(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let beneath = W::beneath();
    // SAFETY: these are the caller's arguments, and Vulkan's names end in a zero.
    let (real, name) =
        unsafe { (beneath.entry.get_instance_proc_addr(instance, name)?, CStr::from_ptr(name)) };
    if name != c"vkGetDeviceProcAddr" {
        return Some(wrap::<W>(name, real));
    }
    // SAFETY: the loader gave it for this name.
    beneath.get_device_proc_addr.get_or_init(|| unsafe { transmute::<Void, _>(real) });
    // SAFETY: the caller casts it back to this type.
    Some(unsafe { transmute::<vk::PFN_vkGetDeviceProcAddr, Void>(get_device_proc_addr::<W>) })
}

unsafe extern "system" fn get_device_proc_addr<W: Wrapper>(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let get = W::beneath().get_device_proc_addr.get()?;
    // SAFETY: these are the caller's arguments, and Vulkan's names end in a zero.
    let (real, name) = unsafe { (get(device, name)?, CStr::from_ptr(name)) };
    Some(wrap::<W>(name, real))
}

fn wrap<W: Wrapper>(name: &CStr, real: Void) -> Void {
    W::wrap(name.to_string_lossy().trim_end_matches("KHR"), real)
}
