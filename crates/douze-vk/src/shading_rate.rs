//! Asks the driver what its variable-rate shading can do.
//!
//! In D3D12 a shading-rate image may be smaller than the targets. Vulkan allows that only with
//! `VK_KHR_maintenance7`, which is newer than ash's headers.

use std::ffi::CStr;

use ash::vk::{self, StructureType};
use douze_map::{Features, ShadingRateLimits};

use crate::Adapter;
use crate::physical_device::properties_of;

pub(crate) const MAINTENANCE_7: &CStr = c"VK_KHR_maintenance7";

/// The sides that D3D12 allows the tile of one texel.
const TILE_SIZES: [u32; 2] = [8, 16];

/// `VkPhysicalDeviceMaintenance7FeaturesKHR`.
#[repr(C)]
pub struct Maintenance7Features<'a> {
    header: vk::BaseOutStructure<'a>,
    pub maintenance7: vk::Bool32,
}

// SAFETY: the struct has the layout that the extension gives to this structure type.
unsafe impl vk::TaggedStructure for Maintenance7Features<'_> {
    const STRUCTURE_TYPE: StructureType = StructureType::from_raw(1_000_562_000);
}

/// `VkPhysicalDeviceMaintenance7PropertiesKHR`.
#[repr(C)]
struct Maintenance7Properties {
    header: vk::BaseOutStructure<'static>,
    robust_fragment_shading_rate_attachment_access: vk::Bool32,
    others: [u32; 7],
}

impl Default for Maintenance7Properties {
    fn default() -> Self {
        let s_type = StructureType::from_raw(1_000_562_001);
        Self {
            header: vk::BaseOutStructure { s_type, ..Default::default() },
            robust_fragment_shading_rate_attachment_access: vk::FALSE,
            others: [0; 7],
        }
    }
}

// SAFETY: the struct has the layout that the extension gives it, which extends that one.
unsafe impl vk::ExtendsPhysicalDeviceProperties2 for Maintenance7Properties {}

/// `features` are the adapter's. Takes away the one that a property rules out.
pub(crate) fn limits(adapter: &Adapter, features: &mut Features) -> ShadingRateLimits {
    if features.contains(Features::ROBUST_SHADING_RATE_IMAGE) {
        // SAFETY: the feature comes with its extension.
        let own: Maintenance7Properties = unsafe { properties_of(adapter) };
        let is_robust = own.robust_fragment_shading_rate_attachment_access == vk::TRUE;
        features.set(Features::ROBUST_SHADING_RATE_IMAGE, is_robust);
    }
    if !features.contains(Features::SHADING_RATE) {
        return ShadingRateLimits::default();
    }
    // SAFETY: the feature comes with its extension.
    let own: vk::PhysicalDeviceFragmentShadingRatePropertiesKHR<'_> =
        unsafe { properties_of(adapter) };
    let least = own.min_fragment_shading_rate_attachment_texel_size;
    let most = own.max_fragment_shading_rate_attachment_texel_size;
    let sides = least.width.max(least.height)..=most.width.min(most.height);
    ShadingRateLimits {
        tile_size: TILE_SIZES.into_iter().find(|side| sides.contains(side)).unwrap_or(0),
        has_4x4: own.max_fragment_size.width.min(own.max_fragment_size.height) >= 4,
        has_all_combiners: own.fragment_shading_rate_non_trivial_combiner_ops == vk::TRUE,
        has_strict_multiply: own.fragment_shading_rate_strict_multiply_combiner == vk::TRUE,
        has_viewport_indexing: own.primitive_fragment_shading_rate_with_multiple_viewports
            == vk::TRUE,
    }
}
