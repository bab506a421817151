//! What can go wrong below D3D12's rules.

use ash::vk;

const GET_A_DRIVER: &str = "install your GPU's Vulkan driver, or the software driver lavapipe \
                            (Debian and Ubuntu: `apt install mesa-vulkan-drivers libvulkan1`)";

/// The result of a call that reaches Vulkan.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure of the Vulkan loader, the driver or the device.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no loader, or it finds no device.
    #[error("there is no Vulkan driver ({reason}); {GET_A_DRIVER}")]
    NoDriver {
        /// What the loader said.
        reason: String,
    },
    /// An adapter lacks something that douze cannot do without.
    #[error("{adapter} lacks {missing}, which douze needs; update its driver, or {GET_A_DRIVER}")]
    Unsuitable {
        /// The adapter's name.
        adapter: String,
        /// The Vulkan version, or every extension and feature, with commas between them.
        missing: String,
    },
    /// No adapter has the index or name that was asked for.
    #[error("no adapter is `{wanted}`; give an index or part of a name from: {available}")]
    NoSuchAdapter {
        /// What was asked for.
        wanted: String,
        /// The adapters that exist.
        available: String,
    },
    /// Validation was asked for, but the layer is not installed.
    #[error(
        "VK_LAYER_KHRONOS_validation is not installed; install it (Debian and Ubuntu: \
         `apt install vulkan-validationlayers`) or turn validation off"
    )]
    NoValidationLayer,
    /// The driver ran out of system memory. The device still works.
    #[error("{call} ran out of system memory; free some and try again")]
    OutOfHostMemory {
        /// The Vulkan call.
        call: &'static str,
    },
    /// The driver ran out of device memory. The device still works.
    #[error("{call} ran out of device memory; drop some resources and try again")]
    OutOfDeviceMemory {
        /// The Vulkan call.
        call: &'static str,
    },
    /// No memory of a suitable kind has room. The device still works.
    #[error(
        "there is no room for {size} bytes, in a device whose largest allocation is {limit}; drop \
         some resources, or ask for less"
    )]
    NoRoom {
        /// The bytes asked for.
        size: u64,
        /// The most that one allocation can hold.
        limit: u64,
    },
    /// Reserved resources have used up the device's address space. The device still works.
    #[error(
        "a reserved resource needs {size} bytes of address space, but only {free} are free; drop \
         other reserved resources, or ask for less"
    )]
    NoAddressSpace {
        /// The bytes asked for.
        size: u64,
        /// The bytes that are left.
        free: u64,
    },
    /// The samplers in use have reached a limit of the device's.
    #[error("this device allows {limit} different {what} in use at once; use fewer")]
    TooManySamplers {
        /// What is limited.
        what: &'static str,
        /// The limit.
        limit: u64,
    },
    /// The device's arrays of views are full. The device still works.
    #[error(
        "this device has room for {limit} different {what} at once; drop some resources, or \
         overwrite the descriptors of views that are no longer needed"
    )]
    TooManyViews {
        /// What is limited.
        what: &'static str,
        /// The limit.
        limit: u32,
    },
    /// The descriptor sets of recorded lists have reached a limit of the driver's.
    #[error(
        "this driver allows {limit} descriptor sets at once, and the lists that have been recorded \
         need more; reset lists that have run, or record fewer changes of tables and fewer emulated copies"
    )]
    TooManyDescriptorSets {
        /// The limit.
        limit: u64,
    },
    /// The device cannot show anything in a window.
    #[error("this device cannot present to the window: {reason}; try another adapter or driver")]
    CannotPresent {
        /// What is missing.
        reason: String,
    },
    /// A swap chain's window has been closed. The device still works.
    #[error("the window is gone; drop its swap chain")]
    WindowLost,
    /// The device has stopped for good.
    #[error("the device was lost; drop its objects and create another")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("{call} failed with {result:?}")]
    Failed {
        /// The Vulkan call.
        call: &'static str,
        /// What it returned.
        result: vk::Result,
    },
}

impl Error {
    /// Whether freeing memory may let the same call succeed.
    pub const fn is_out_of_memory(&self) -> bool {
        matches!(
            self,
            Self::OutOfHostMemory { .. }
                | Self::OutOfDeviceMemory { .. }
                | Self::NoRoom { .. }
                | Self::NoAddressSpace { .. }
        )
    }

    #[cold]
    fn from_call(call: &'static str, result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => Self::OutOfHostMemory { call },
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Self::OutOfDeviceMemory { call },
            vk::Result::ERROR_SURFACE_LOST_KHR => Self::WindowLost,
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            result => Self::Failed { call, result },
        }
    }
}

/// Turns a Vulkan result into an [`Error`] that names the call.
pub trait Context<T> {
    /// `call` is the Vulkan name, such as `vkCreateImage`.
    fn context(self, call: &'static str) -> Result<T>;
}

impl<T> Context<T> for ash::prelude::VkResult<T> {
    #[inline]
    fn context(self, call: &'static str) -> Result<T> {
        self.map_err(|result| Error::from_call(call, result))
    }
}
