//! How a device is opened.

use douze_map::{Capabilities, Features, LayoutPolicy};
use douze_vk::{InstanceOptions, Requirements};

use crate::UsageError;

/// The environment variable that names the adapter where [`DeviceOptions::adapter`] does not.
pub const ADAPTER_VARIABLE: &str = "DOUZE_ADAPTER";

/// The environment variable that switches the debug layer where [`DeviceOptions::debug_layer`] does
/// not.
pub const DEBUG_VARIABLE: &str = "DOUZE_DEBUG";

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
    /// Takes the reports that no call returns, in place of `log` or the standard error.
    pub on_report: Option<crate::ReportCallback>,
    /// Whether a fault that the debug layer finds stops the call.
    pub debug_style: crate::DebugStyle,
    /// Has the debug layer check what shaders index, which only the GPU knows. `DOUZE_DEBUG=gpu`
    /// does the same. Such shaders run several times slower.
    #[doc(alias = "SetEnableGPUBasedValidation")]
    pub gpu_validation: bool,
    /// Replaces the layout policy that suits the driver.
    pub layout_policy: Option<LayoutPolicy>,
    /// Lets COMPUTE queues overlap with rendering even where that costs every target its compression:
    /// on AMD's GPUs before RDNA, and on Intel's before Xe2. Elsewhere they always overlap.
    pub async_compute: bool,
    /// Features to enable for raw commands, if the adapter has them. Every one of [`Features`] is
    /// enabled by default, so this adds none.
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
    /// Whether the options, the environment or the build ask for the debug layer, in that order.
    pub(super) fn wants_debug_layer(&self) -> Result<bool, UsageError> {
        let variable = std::env::var_os(DEBUG_VARIABLE).unwrap_or_default();
        let wanted = match self.debug_layer {
            None => parse_switch(&variable.to_string_lossy())?,
            chosen => chosen,
        };
        Ok(wanted.unwrap_or(self.gpu_validation || cfg!(debug_assertions)))
    }

    /// Whether the debug layer, if it is on, has GPU-based validation.
    pub(super) fn wants_gpu_validation(&self) -> bool {
        let variable = std::env::var(DEBUG_VARIABLE).unwrap_or_default();
        self.gpu_validation || variable.trim().eq_ignore_ascii_case("gpu")
    }

    pub(crate) fn adjust(&self, requirements: &mut Requirements) {
        requirements.request(self.extra_features);
        if self.async_compute {
            requirements.share_targets();
        }
        if let Some(Narrowing(narrow)) = self.narrow {
            // SAFETY: the contract of `Narrowing::new`.
            unsafe { requirements.narrow(narrow) };
        }
    }
}

/// Whether `text` means on or off. Nothing at all means neither.
fn parse_switch(text: &str) -> Result<Option<bool>, UsageError> {
    match text.trim().to_lowercase().as_str() {
        "" => Ok(None),
        "1" | "on" | "true" | "yes" | "gpu" => Ok(Some(true)),
        "0" | "off" | "false" | "no" => Ok(Some(false)),
        _ => Err(UsageError::BadSwitch { variable: DEBUG_VARIABLE, value: text.to_owned() }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_switch_is_read_as_people_type_it() {
        for (text, on) in [("1", true), (" On ", true), ("TRUE", true), ("0", false), ("No", false)]
        {
            assert_eq!(parse_switch(text), Ok(Some(on)));
        }
        assert_eq!(parse_switch(""), Ok(None));
        assert!(matches!(parse_switch("maybe"), Err(UsageError::BadSwitch { .. })));
    }
}
