//! The Vulkan surface of a window.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{khr, vk};
use douze_map::{Features, PresentRequest, SurfaceSupport, SwapchainPlan};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use crate::{Context, Device, Error, QueueKind, Result};

/// A window that can be kept open for as long as it is presented to, such as an `Arc` of winit's.
pub trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static> Window for T {}

pub(super) struct Surface {
    pub raw: vk::SurfaceKHR,
    pub device: Arc<Device>,
    functions: khr::surface::Instance,
    pub support: SurfaceSupport,
    _window: Box<dyn Window>,
}

fn cannot_present(reason: impl ToString) -> Error {
    Error::CannotPresent { reason: reason.to_string() }
}

impl Surface {
    pub fn new(device: &Arc<Device>, window: Box<dyn Window>) -> Result<Self> {
        let instance = device.adapter().instance();
        let handles = || Ok((window.display_handle()?.as_raw(), window.window_handle()?.as_raw()));
        let (display, handle) = handles().map_err(cannot_present as fn(HandleError) -> _)?;
        let needed = ash_window::enumerate_required_extensions(display)
            .map_err(|_| cannot_present("Vulkan has no surfaces for its window system"))?;
        // SAFETY: ash-window lists static strings that end in a zero.
        let needed = needed.iter().map(|&name| unsafe { CStr::from_ptr(name) });
        let has_swapchain = device.capabilities().features.contains(Features::SWAPCHAIN);
        let mut missing = needed
            .filter(|name| !instance.has_extension(name))
            .chain((!has_swapchain).then_some(khr::swapchain::NAME));
        if let Some(name) = missing.next() {
            return Err(cannot_present(format_args!("{} is absent", name.to_string_lossy())));
        }
        // SAFETY: the extensions are enabled, and the surface holds the window and the instance.
        let raw = unsafe {
            ash_window::create_surface(instance.entry(), instance.raw(), display, handle, None)
        };
        let mut surface = Self {
            raw: raw.context("vkCreateSurfaceKHR")?,
            device: device.clone(),
            functions: khr::surface::Instance::new(instance.entry(), instance.raw()),
            support: SurfaceSupport::default(),
            _window: window,
        };
        surface.support = surface.query_support()?;
        Ok(surface)
    }

    fn query_support(&self) -> Result<SurfaceSupport> {
        let (khr, adapter) = (&self.functions, self.device.adapter().raw());
        let family = self.device.queue(QueueKind::Direct).family();
        // SAFETY: the adapter has this family, and shares an instance with the surface.
        let can_present =
            unsafe { khr.get_physical_device_surface_support(adapter, family, self.raw) }
                .context("vkGetPhysicalDeviceSurfaceSupportKHR")?;
        if !can_present {
            return Err(cannot_present("the adapter's graphics queue cannot reach its display"));
        }
        if !self.window()?.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST) {
            return Err(cannot_present("its images cannot be blitted to"));
        }
        Ok(SurfaceSupport {
            // SAFETY: the adapter supports the surface.
            formats: unsafe { khr.get_physical_device_surface_formats(adapter, self.raw) }
                .context("vkGetPhysicalDeviceSurfaceFormatsKHR")?,
            // SAFETY: the adapter supports the surface.
            modes: unsafe { khr.get_physical_device_surface_present_modes(adapter, self.raw) }
                .context("vkGetPhysicalDeviceSurfacePresentModesKHR")?,
        })
    }

    /// The window as it is now.
    pub fn window(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        let adapter = self.device.adapter().raw();
        // SAFETY: the adapter supports the surface.
        unsafe { self.functions.get_physical_device_surface_capabilities(adapter, self.raw) }
            .context("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")
    }

    /// The swapchain that shows `request` in the window as it is now.
    pub fn plan(&self, request: &PresentRequest) -> Result<SwapchainPlan> {
        self.support.plan(&self.window()?, request).ok_or_else(|| {
            cannot_present(format_args!("none of its formats can show {:?}", request.format))
        })
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the presenter destroys its swapchain first (01266).
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
