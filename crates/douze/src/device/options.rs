//! How a device is opened.

use douze_map::{Capabilities, Features, LayoutPolicy};
use douze_vk::{InstanceOptions, Requirements};

/// The environment variable that names the adapter where [`DeviceOptions::adapter`] does not.
pub const ADAPTER_VARIABLE: &str = "DOUZE_ADAPTER";

/// How to open a [`Device`](crate::Device). The default suits a renderer.
#[derive(Clone, Default)]
pub struct DeviceOptions {
    /// An adapter's index, or part of its name in any letter case.
    pub adapter: Option<String>,
    /// Vulkan's loader, version and validation layer.
    pub instance: InstanceOptions,
    /// Switches the debug layer. Unless it or `DOUZE_DEBUG` says otherwise, the layer is on in debug
    /// builds.
    pub debug_layer: Option<bool>,
    /// Takes the debug layer's advice in place of `log`.
    pub on_report: Option<crate::ReportCallback>,
    /// Replaces the layout policy that suits the driver.
    pub layout_policy: Option<LayoutPolicy>,
    /// Features that only raw commands use, such as acceleration structures and mesh shaders.
    /// Those that the adapter has are enabled.
    pub extra_features: Features,
    /// Takes capabilities away, to see how a renderer fares on a lesser device.
    pub narrow: Option<Narrowing>,
}

/// A function that takes capabilities away from a device.
#[derive(Debug, Clone, Copy)]
pub struct Narrowing(fn(&mut Capabilities));

impl Narrowing {
    /// # Safety
    ///
    /// `narrow` claims nothing that the device lacks: douze's checks trust what it leaves.
    pub const unsafe fn new(narrow: fn(&mut Capabilities)) -> Self {
        Self(narrow)
    }
}

impl DeviceOptions {
    pub(crate) fn adjust(&self, requirements: &mut Requirements) {
        requirements.request(self.extra_features);
        if let Some(Narrowing(narrow)) = self.narrow {
            // SAFETY: the contract of `Narrowing::new`.
            unsafe { requirements.narrow(narrow) };
        }
    }
}
