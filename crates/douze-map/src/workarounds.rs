//! The faults and habits of particular drivers, which no Vulkan query reveals.

use ash::vk::{self, DriverId};

/// What douze does differently for one driver. The default suits a driver with no known quirk.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Workarounds {
    /// `vkCmdCopyImage` of depth alone, or of stencil alone, copies both.
    pub copies_both_planes: bool,
    /// Shaders read 24-bit depth as its product with a rounded reciprocal, up to one step too high.
    pub samples_depth_24_high: bool,
    /// A barrier that starts or ends a command buffer is skipped, so drawing can still be under
    /// way when the next buffer reaches the same memory through another resource.
    pub skips_outer_barriers: bool,
    /// Lanes that leave a loop at different turns all see the last turn's ballot.
    pub shares_ballots_across_turns: bool,
    /// Indirect draws ignore the offset at which the index buffer is bound.
    pub drops_indirect_index_offset: bool,
    /// Drawing to a sparse image ignores its division into tiles, so pixels land in other places.
    pub draws_past_sparse_tiles: bool,
    /// A mesh shader that stores a computed `SV_CullPrimitive` loses it, or crashes the compiler.
    pub loses_computed_cull_flags: bool,
    /// How many descriptor sets can be alive, where a driver crashes past some number.
    pub max_descriptor_sets: Option<u32>,
}

impl Workarounds {
    /// Those of `driver`, in a release that supports Vulkan `api_version`.
    ///
    /// A vendor id would not do: lavapipe and Asahi both name Mesa as their vendor.
    pub fn for_driver(driver: DriverId, api_version: u32) -> Self {
        match driver {
            DriverId::MESA_LLVMPIPE => Self::lavapipe(vk::api_version_minor(api_version) < 4),
            _ => Self::default(),
        }
    }

    /// Each was seen on 22.3, which is old, or on 26.2. 22.3 reports no driver version.
    fn lavapipe(is_old: bool) -> Self {
        Self {
            copies_both_planes: true,
            samples_depth_24_high: true,
            draws_past_sparse_tiles: true,
            loses_computed_cull_flags: true,
            // It maps memory for each set, and Linux allows a process 65,530 mappings.
            max_descriptor_sets: (!is_old).then_some(56_000),
            shares_ballots_across_turns: is_old,
            skips_outer_barriers: is_old,
            drops_indirect_index_offset: is_old,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1_4: u32 = vk::make_api_version(0, 1, 4, 0);
    /// `VK_DRIVER_ID_MESA_HONEYKRISP`, which is newer than ash's headers.
    const ASAHI: DriverId = DriverId::from_raw(26);

    #[test]
    fn asahi_has_none_of_lavapipes_faults() {
        assert!(Workarounds::for_driver(DriverId::MESA_LLVMPIPE, V1_4).copies_both_planes);
        assert_eq!(Workarounds::for_driver(ASAHI, V1_4), Workarounds::default());
    }

    #[test]
    fn a_fault_that_lavapipe_has_mended_is_worked_around_only_before() {
        let skips = |version| {
            Workarounds::for_driver(DriverId::MESA_LLVMPIPE, version).skips_outer_barriers
        };
        assert_eq!([vk::API_VERSION_1_3, V1_4].map(skips), [true, false]);
    }
}
