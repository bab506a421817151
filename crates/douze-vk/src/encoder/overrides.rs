//! The state that is dynamic in only a few pipelines: depth bias, shading rate and sample positions.
//!
//! Binding any other pipeline makes Vulkan forget it, so it is recorded again after each bind.

use arrayvec::ArrayVec;
use ash::vk;
use douze_map::{BiasPlan, ShadingRatePlan};
use douze_types::{MAX_SAMPLE_POSITIONS, SamplePosition};

use crate::Device;

/// What a pipeline takes from the list in place of its own state.
#[derive(Clone, Default, PartialEq)]
pub struct RasterOverrides {
    /// The depth bias, if the pipeline's is dynamic.
    pub bias: Option<BiasPlan>,
    /// The shading rate, if the pipeline's variant takes one.
    pub shading_rate: Option<ShadingRatePlan>,
    /// One position for each sample, if the pipeline's variant takes them. Otherwise empty.
    pub sample_positions: ArrayVec<SamplePosition, MAX_SAMPLE_POSITIONS>,
}

impl RasterOverrides {
    /// # Safety
    ///
    /// `buffer` is open, and the overrides are those that its pipeline takes, made for `device`.
    #[cold]
    pub(super) unsafe fn record(&self, device: &Device, buffer: vk::CommandBuffer) {
        if let Some(bias) = &self.bias {
            // SAFETY: the caller's contract.
            unsafe { record_bias(device, buffer, bias) };
        }
        if let Some(ShadingRatePlan { size, combiners }) = &self.shading_rate {
            let functions = device.extensions().shading_rate.fp();
            // SAFETY: a device with such a variant has the extension, and a plan asks only for the
            // combiners that it has.
            unsafe { (functions.cmd_set_fragment_shading_rate_khr)(buffer, size, combiners) };
        }
        if self.sample_positions.is_empty() {
            return;
        }
        let from_corner = |sixteenths: i8| f32::from(sixteenths + 8) / 16.0;
        let location = |&SamplePosition { x, y }: &SamplePosition| vk::SampleLocationEXT {
            x: from_corner(x),
            y: from_corner(y),
        };
        let locations: ArrayVec<_, MAX_SAMPLE_POSITIONS> =
            self.sample_positions.iter().map(location).collect();
        let info = vk::SampleLocationsInfoEXT::default()
            .sample_locations_per_pixel(vk::SampleCountFlags::from_raw(locations.len() as u32))
            .sample_location_grid_size(vk::Extent2D { width: 1, height: 1 })
            .sample_locations(&locations);
        let functions = device.extensions().sample_locations.fp();
        // SAFETY: a device with such a pipeline has the extension, and the count is the pipeline's.
        unsafe { (functions.cmd_set_sample_locations_ext)(buffer, &info) };
    }
}

/// # Safety
///
/// `buffer` is open, and `bias` was planned for `device`, with a clamp only if it has them.
unsafe fn record_bias(device: &Device, buffer: vk::CommandBuffer, bias: &BiasPlan) {
    let BiasPlan { constant, clamp, slope, .. } = *bias;
    let Some(mut unit) = bias.representation() else {
        // SAFETY: the caller's contract.
        return unsafe { device.raw().cmd_set_depth_bias(buffer, constant, clamp, slope) };
    };
    let info = vk::DepthBiasInfoEXT::default()
        .depth_bias_constant_factor(constant)
        .depth_bias_clamp(clamp)
        .depth_bias_slope_factor(slope)
        .push_next(&mut unit);
    let functions = device.extensions().depth_bias_control.fp();
    // SAFETY: a plan has a unit only on a device with the extension.
    unsafe { (functions.cmd_set_depth_bias2_ext)(buffer, &info) };
}
