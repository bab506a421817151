//! A Vulkan loader that changes what an adapter says of itself, before douze has asked.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::mem::transmute_copy;
use std::sync::OnceLock;

use douze::ash::{self, vk};

use crate::loader::{self, Void, Wrapper};

/// The portability subset's features, as a driver reports them or a device enables them.
pub type Subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>;

/// What an adapter is to pretend. Vulkan's functions carry no context, so this is a type.
pub trait Disguise {
    /// The device extensions that it leaves out.
    const HIDDEN: &[&CStr] = &[];

    /// Its portability subset, if it lists one.
    fn subset() -> Option<Subset> {
        None
    }

    /// Receives the subset that a device is created with.
    fn enabled(_: Subset) {}
}

/// The loader, for `InstanceOptions::entry`. A validation layer beneath it sees no disguise.
pub fn entry<D: Disguise>() -> ash::Entry {
    loader::entry::<Disguised<D>>()
}

struct Disguised<D>(PhantomData<D>);

// The loader's own functions, which serve every instance.
static EXTENSIONS: OnceLock<vk::PFN_vkEnumerateDeviceExtensionProperties> = OnceLock::new();
static FEATURES: OnceLock<vk::PFN_vkGetPhysicalDeviceFeatures2> = OnceLock::new();
static CREATE_DEVICE: OnceLock<vk::PFN_vkCreateDevice> = OnceLock::new();

// SAFETY: each stand-in has the parameters of its function, and passes them on.
unsafe impl<D: Disguise> Wrapper for Disguised<D> {
    fn wrap(name: &str, real: Void) -> Void {
        fn replace<F: Copy>(slot: &OnceLock<F>, real: Void, replacement: F) -> Void {
            // SAFETY: `F` is the type of the function that `real` was asked for by name.
            slot.get_or_init(|| unsafe { transmute_copy(&real) });
            // SAFETY: whoever asks a loader for a function casts it back to its own type.
            unsafe { transmute_copy(&replacement) }
        }
        match name {
            "vkEnumerateDeviceExtensionProperties" => replace(&EXTENSIONS, real, extensions::<D>),
            "vkGetPhysicalDeviceFeatures2" => replace(&FEATURES, real, features::<D>),
            "vkCreateDevice" => replace(&CREATE_DEVICE, real, create_device::<D>),
            _ => real,
        }
    }
}

unsafe extern "system" fn extensions<D: Disguise>(
    adapter: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    let (mut all, mut found) = (vec![vk::ExtensionProperties::default(); 1024], 1024);
    // SAFETY: the adapter is the caller's, and there is room for that many.
    let result = unsafe { EXTENSIONS.wait()(adapter, layer, &mut found, all.as_mut_ptr()) };
    all.truncate(found as usize);
    all.retain(|it| !D::HIDDEN.contains(&it.extension_name_as_c_str().unwrap()));
    let subset = vk::ExtensionProperties::default().extension_name(vk::KHR_PORTABILITY_SUBSET_NAME);
    all.extend(D::subset().and(subset.ok()));
    // SAFETY: the caller always passes a count.
    unsafe { *count = all.len() as u32 };
    if !out.is_null() {
        // SAFETY: ash has made room for the count that the first call gave.
        unsafe { out.copy_from(all.as_ptr(), all.len()) };
    }
    result
}

/// # Safety
///
/// `next` is null, or the start of a valid chain.
unsafe fn find_subset(mut next: *mut c_void) -> Option<*mut Subset> {
    // SAFETY: the caller's contract.
    while let Some(header) = unsafe { next.cast::<vk::BaseOutStructure<'_>>().as_ref() } {
        if header.s_type == Subset::default().s_type {
            return Some(next.cast());
        }
        next = header.p_next.cast();
    }
    None
}

unsafe extern "system" fn features<D: Disguise>(
    adapter: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceFeatures2<'_>,
) {
    // SAFETY: these are the caller's arguments, and a driver skips a struct that it does not know.
    unsafe {
        FEATURES.wait()(adapter, out);
        if let Some((asked, subset)) = find_subset((*out).p_next).zip(D::subset()) {
            *asked = Subset { p_next: (*asked).p_next, ..subset };
        }
    }
}

unsafe extern "system" fn create_device<D: Disguise>(
    adapter: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::Device,
) -> vk::Result {
    // SAFETY: these are the caller's arguments, less an extension that the driver does not have.
    unsafe {
        let (info, count) = (*info, (*info).enabled_extension_count as usize);
        let mut names = std::slice::from_raw_parts(info.pp_enabled_extension_names, count).to_vec();
        names.retain(|&name| CStr::from_ptr(name) != vk::KHR_PORTABILITY_SUBSET_NAME);
        if let Some(subset) = find_subset(info.p_next.cast_mut()).filter(|_| names.len() < count) {
            D::enabled(*subset);
        }
        let info = info.enabled_extension_names(&names);
        CREATE_DEVICE.wait()(adapter, &info, allocator, out)
    }
}
