//! Puts stand-ins in the place of some of a Vulkan loader's functions.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::{LazyLock, OnceLock};

use douze::ash::{self, vk};

/// A Vulkan function of any type.
pub(crate) type Void = unsafe extern "system" fn();

/// The system's loader, but for some functions. It is a type because Vulkan's functions carry
/// no context.
///
/// # Safety
///
/// [`wrap`](Self::wrap) returns a function with the type and the contract of the one it is given.
pub(crate) unsafe trait Wrapper {
    /// What to hand out for `real`, whose `name` has lost any `KHR` at its end.
    fn wrap(name: &str, real: Void) -> Void;
}

static SYSTEM: LazyLock<ash::Entry> =
    // SAFETY: the system's loader is trusted.
    LazyLock::new(|| unsafe { ash::Entry::load() }.expect("the tests need a Vulkan loader"));
static GET_DEVICE_PROC_ADDR: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();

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
    // SAFETY: these are the caller's arguments, and Vulkan's names end in a zero.
    let (real, name) =
        unsafe { (SYSTEM.get_instance_proc_addr(instance, name)?, CStr::from_ptr(name)) };
    if name != c"vkGetDeviceProcAddr" {
        return Some(wrap::<W>(name, real));
    }
    // SAFETY: the loader gave it for this name.
    GET_DEVICE_PROC_ADDR.get_or_init(|| unsafe { transmute::<Void, _>(real) });
    // SAFETY: the caller casts it back to this type.
    Some(unsafe { transmute::<vk::PFN_vkGetDeviceProcAddr, Void>(get_device_proc_addr::<W>) })
}

unsafe extern "system" fn get_device_proc_addr<W: Wrapper>(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let get = GET_DEVICE_PROC_ADDR.get()?;
    // SAFETY: these are the caller's arguments, and Vulkan's names end in a zero.
    let (real, name) = unsafe { (get(device, name)?, CStr::from_ptr(name)) };
    Some(wrap::<W>(name, real))
}

fn wrap<W: Wrapper>(name: &CStr, real: Void) -> Void {
    W::wrap(name.to_string_lossy().trim_end_matches("KHR"), real)
}
