//! The Vulkan instance, and the validation layer's messages.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use ash::{ext, khr, vk};
use parking_lot::Mutex;

use crate::{Context, Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Enabled wherever the loader has them.
const EXTENSIONS: &[&CStr] = &[
    ext::debug_utils::NAME,
    khr::portability_enumeration::NAME,
    khr::surface::NAME,
    khr::android_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::xcb_surface::NAME,
    khr::xlib_surface::NAME,
    ext::metal_surface::NAME,
    ext::swapchain_colorspace::NAME,
];

/// Receives each warning and error of the validation layer. It must not panic.
pub type MessageCallback = Arc<dyn Fn(&str) + Send + Sync>;

/// How to create an [`Instance`].
#[derive(Clone, Default)]
pub struct InstanceOptions {
    /// Turns on Vulkan's validation layer, and receives its messages.
    pub validation: Option<MessageCallback>,
    /// The newest Vulkan version to use, such as `vk::API_VERSION_1_1`.
    pub max_api_version: Option<u32>,
    /// The Vulkan loader to use in place of the system's.
    pub entry: Option<ash::Entry>,
}

/// A Vulkan instance, created by douze or lent by the caller.
pub struct Instance {
    entry: ash::Entry,
    raw: ash::Instance,
    api_version: u32,
    extensions: Vec<&'static CStr>,
    messenger: vk::DebugUtilsMessengerEXT,
    /// Boxed, so that the layer can hold its address.
    callback: Option<Box<MessageCallback>>,
    owned: bool,
}

impl Instance {
    /// An instance with these options. Those with the default options share one.
    ///
    /// That one lives until the process ends, because the loader unloads a driver with its last
    /// instance, and NVIDIA's cannot be loaded more than about 25 times.
    pub fn new(options: &InstanceOptions) -> Result<Arc<Self>> {
        static SHARED: Mutex<Option<Arc<Instance>>> = Mutex::new(None);
        let InstanceOptions { validation: None, max_api_version: None, entry: None } = options
        else {
            return Self::create(options);
        };
        let mut shared = SHARED.lock();
        Ok(match &*shared {
            Some(instance) => instance.clone(),
            None => shared.insert(Self::create(options)?).clone(),
        })
    }

    fn create(options: &InstanceOptions) -> Result<Arc<Self>> {
        // SAFETY: the system's loader is trusted, and the instance keeps it loaded.
        let entry = options.entry.clone().map_or_else(|| unsafe { ash::Entry::load() }, Ok);
        let entry = entry.map_err(|error| Error::NoDriver { reason: error.to_string() })?;
        // SAFETY: a query that needs only the loader.
        let available = unsafe { entry.enumerate_instance_extension_properties(None) }
            .context("vkEnumerateInstanceExtensionProperties")?;
        let is_listed = |name| available.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        let extensions: Vec<_> =
            EXTENSIONS.iter().copied().filter(|&e| is_listed(e) && is_usable(e)).collect();
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();

        let api_version = options.max_api_version.unwrap_or(u32::MAX);
        let api_version = api_version.clamp(vk::API_VERSION_1_1, vk::API_VERSION_1_3);
        let application =
            vk::ApplicationInfo::default().engine_name(c"douze").api_version(api_version);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&names);
        if extensions.contains(&khr::portability_enumeration::NAME) {
            info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let callback = options.validation.clone().map(Box::new);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut listener = callback.as_deref().map(messenger_info);
        if let Some(listener) = &mut listener {
            info = info.enabled_layer_names(&layers).push_next(listener);
        }

        // SAFETY: every extension is listed, and the callback outlives the instance.
        let raw = match unsafe { entry.create_instance(&info, None) } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => return Err(Error::NoValidationLayer),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
                return Err(Error::NoDriver { reason: "the loader finds none".into() });
            }
            result => result.context("vkCreateInstance")?,
        };
        let messenger = vk::DebugUtilsMessengerEXT::null();
        let mut instance =
            Self { entry, raw, api_version, extensions, messenger, callback, owned: true };
        instance.listen()?;
        Ok(Arc::new(instance))
    }

    /// Uses the caller's instance, and never destroys it.
    ///
    /// # Safety
    ///
    /// `raw` came from `entry`, with `api_version` (1.1 or later) and `extensions` enabled, and
    /// outlives every object made from the result.
    pub unsafe fn adopt(
        entry: ash::Entry,
        raw: ash::Instance,
        api_version: u32,
        extensions: &[&CStr],
    ) -> Arc<Self> {
        Arc::new(Self {
            entry,
            raw,
            api_version: api_version.min(vk::API_VERSION_1_3),
            extensions: EXTENSIONS.iter().copied().filter(|e| extensions.contains(e)).collect(),
            messenger: vk::DebugUtilsMessengerEXT::null(),
            callback: None,
            owned: false,
        })
    }

    /// The loader.
    pub fn entry(&self) -> &ash::Entry {
        &self.entry
    }

    /// The instance's functions.
    pub fn raw(&self) -> &ash::Instance {
        &self.raw
    }

    /// Whether one of the instance extensions that douze uses is enabled.
    pub fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.contains(&name)
    }

    pub(crate) fn api_version(&self) -> u32 {
        self.api_version
    }

    fn listen(&mut self) -> Result<()> {
        let Some(info) = self.callback.as_deref().map(messenger_info) else { return Ok(()) };
        let utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: a loader with layers has debug utils, and the callback outlives the messenger.
        self.messenger = unsafe { utils.create_debug_utils_messenger(&info, None) }
            .context("vkCreateDebugUtilsMessengerEXT")?;
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.messenger != vk::DebugUtilsMessengerEXT::null() {
            let utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
            // SAFETY: this instance made the messenger, and no other call is running.
            unsafe { utils.destroy_debug_utils_messenger(self.messenger, None) };
        }
        if self.owned {
            // SAFETY: every device and surface holds the instance, so none is left.
            unsafe { self.raw.destroy_instance(None) };
        }
    }
}

/// Mesa tries to reach Wayland as soon as its extension is on, and complains on standard error
/// where the environment names no way to.
fn is_usable(extension: &CStr) -> bool {
    let ways = ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"];
    extension != khr::wayland_surface::NAME
        || ways.iter().any(|way| std::env::var_os(way).is_some())
}

fn messenger_info(callback: &MessageCallback) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use vk::{
        DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
    };
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(Type::VALIDATION | Type::PERFORMANCE)
        .pfn_user_callback(Some(forward))
        .user_data(std::ptr::from_ref(callback).cast_mut().cast())
}

unsafe extern "system" fn forward(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    callback: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, whose message ends in a zero.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default();
    // SAFETY: this is the address given by `messenger_info`, which the instance keeps alive.
    let callback = unsafe { &*callback.cast::<MessageCallback>() };
    callback(&message.to_string_lossy());
    vk::FALSE
}
