//! Depth bias in D3D's unit.
//!
//! D3D's unit in fixed-point depth is one step. Vulkan's may be two, and shrinks with the depth
//! where float stands in for 24 bits. Without the extension that fixes the unit, moving the
//! viewport's depth range adds exactly the same amount everywhere.

use ash::vk::{self, DepthBiasRepresentationEXT as Unit};
use douze_types::{DepthBias, Format};

use crate::{Capabilities, Features};

/// A depth bias, divided between Vulkan's own and the viewport.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BiasPlan {
    /// Vulkan's constant factor.
    pub constant: f32,
    /// Vulkan's clamp.
    pub clamp: f32,
    /// Vulkan's slope factor.
    pub slope: f32,
    /// What is added to the viewport's depth range.
    pub shift: f32,
    /// The unit of the constant factor, where the device can make it exact.
    unit: Option<Unit>,
}

impl BiasPlan {
    /// Plans `bias` for a depth buffer of `format`.
    pub fn new(bias: DepthBias, format: Format, device: &Capabilities) -> Self {
        let DepthBias { constant, clamp, slope_scaled: slope } = bias;
        let plain = Self { constant, clamp, slope, ..Self::default() };
        let steps = match format {
            Format::D16Unorm => 1 << 16,
            Format::D24UnormS8Uint => 1 << 24,
            _ => return plain,
        };
        if device.features.contains(Features::EXACT_DEPTH_BIAS) {
            return Self { unit: Some(Unit::LEAST_REPRESENTABLE_VALUE_FORCE_UNORM), ..plain };
        }
        // The clamp bounds the sum of both terms, which is known only if the slope has no part.
        let is_separable = clamp == 0.0 || slope == 0.0;
        if !is_separable || !device.features.contains(Features::DEPTH_RANGE_UNRESTRICTED) {
            return plain;
        }
        let shift = match constant / steps as f32 {
            shift if clamp > 0.0 => shift.min(clamp),
            shift if clamp < 0.0 => shift.max(clamp),
            shift => shift,
        };
        Self { constant: 0.0, shift, ..plain }
    }

    /// The structure that gives the unit, if it is not Vulkan's default.
    pub fn representation(&self) -> Option<vk::DepthBiasRepresentationInfoEXT<'static>> {
        let exact = vk::DepthBiasRepresentationInfoEXT::default().depth_bias_exact(true);
        self.unit.map(|unit| exact.depth_bias_representation(unit))
    }
}
