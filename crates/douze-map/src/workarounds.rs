//! The faults and habits of particular drivers, which no Vulkan query reveals.

use ash::vk::{self, DriverId};

/// `VK_DRIVER_ID_MESA_HONEYKRISP`, which is newer than ash's headers.
const ASAHI: DriverId = DriverId::from_raw(26);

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
    /// A mip tail can only be bound whole, where D3D12 maps it tile by tile.
    pub binds_only_whole_mip_tails: bool,
    /// Drawing to any plane of video lands in the first.
    pub draws_to_first_plane: bool,
    /// A8 and the packed 16-bit formats are offered for vertices, and fetched as other formats.
    pub misfetches_small_formats: bool,
    /// How many descriptor sets can be alive, where a driver crashes past some number.
    pub max_descriptor_sets: Option<u32>,
    /// An image that queue families share gets no compression. So targets belong to the graphics
    /// family alone, which runs all COMPUTE lists, and each COPY list from where it names a target.
    pub keeps_targets_exclusive: bool,
    /// An image that may alias an equal one gets no compression, so placed targets do not ask to.
    pub keeps_targets_unaliased: bool,
    /// Textures that are no targets have no metadata, so taking over memory needs no transition.
    pub compresses_only_targets: bool,
    /// A pixel shader is compiled anew for each write mask, unless the mask is dynamic state.
    pub compiles_write_masks: bool,
    /// Counting pipeline statistics across draws and dispatches crashes it, so none are reported.
    pub crashes_on_statistics: bool,
}

impl Workarounds {
    /// Those of `driver`, in a release that supports Vulkan `api_version`, on a GPU whose smallest
    /// wave has `fewest_lanes`. That tells a vendor's generations apart with no table of devices.
    ///
    /// A vendor id would not do: lavapipe and Asahi both name Mesa as their vendor.
    pub fn for_driver(driver: DriverId, api_version: u32, fewest_lanes: u32) -> Self {
        let none = Self::default();
        match driver {
            DriverId::MESA_LLVMPIPE => Self::lavapipe(vk::api_version_minor(api_version) < 4),
            DriverId::NVIDIA_PROPRIETARY => {
                Self { compresses_only_targets: true, compiles_write_masks: true, ..none }
            }
            DriverId::GOOGLE_SWIFTSHADER => {
                Self { compresses_only_targets: true, shares_ballots_across_turns: true, ..none }
            }
            // Before RDNA, which brought waves of 32, shaders cannot write compressed colour.
            DriverId::MESA_RADV | DriverId::AMD_PROPRIETARY | DriverId::AMD_OPEN_SOURCE => Self {
                keeps_targets_exclusive: fewest_lanes == 64,
                compresses_only_targets: driver == DriverId::MESA_RADV,
                ..none
            },
            // From ANV's source, 26.1. Xe2 lifted the first limit, and gave up waves of 8.
            DriverId::INTEL_OPEN_SOURCE_MESA => Self {
                keeps_targets_exclusive: fewest_lanes == 8,
                keeps_targets_unaliased: true,
                ..none
            },
            // From its source, 26.1. The tail's offset is a marker that lies outside the image.
            ASAHI => Self { binds_only_whole_mip_tails: true, ..none },
            _ => none,
        }
    }

    /// Each was seen on 22.3, which is old, or on 26.2. 22.3 reports no driver version.
    fn lavapipe(is_old: bool) -> Self {
        Self {
            copies_both_planes: true,
            samples_depth_24_high: true,
            draws_past_sparse_tiles: true,
            misfetches_small_formats: true,
            loses_computed_cull_flags: true,
            draws_to_first_plane: true,
            // It maps memory for each set, and Linux allows a process 65,530 mappings.
            max_descriptor_sets: (!is_old).then_some(56_000),
            shares_ballots_across_turns: is_old,
            skips_outer_barriers: is_old,
            crashes_on_statistics: is_old,
            drops_indirect_index_offset: is_old,
            compresses_only_targets: true,
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1_4: u32 = vk::make_api_version(0, 1, 4, 0);

    #[test]
    fn asahi_has_none_of_lavapipes_faults() {
        assert!(Workarounds::for_driver(DriverId::MESA_LLVMPIPE, V1_4, 8).copies_both_planes);
        let own = Workarounds { binds_only_whole_mip_tails: true, ..Default::default() };
        assert_eq!(Workarounds::for_driver(ASAHI, V1_4, 32), own);
    }

    #[test]
    fn a_fault_that_lavapipe_has_mended_is_worked_around_only_before() {
        let skips = |version| {
            Workarounds::for_driver(DriverId::MESA_LLVMPIPE, version, 8).skips_outer_barriers
        };
        assert_eq!([vk::API_VERSION_1_3, V1_4].map(skips), [true, false]);
    }
}
