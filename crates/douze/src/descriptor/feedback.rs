//! Sampler feedback: the shader include that writes it, and the views that it is written through.

use std::panic::Location;

use douze_types::{DescriptorHeapType, Format, UnorderedAccessViewDesc};

use crate::{CpuDescriptorHandle, Device, Resource, Result};

/// The text of `douze_feedback.hlsl`, which shaders include to write sampler feedback.
///
/// HLSL's own `FeedbackTexture2D` works in DXIL, but cannot be compiled to SPIR-V. Save
/// this where the shader compiler looks for includes; its first lines show how to use it.
///
/// ```
/// assert!(douze::FEEDBACK_HLSL.contains("WriteSamplerFeedback"));
/// ```
#[doc(alias = "FeedbackTexture2D", alias = "WriteSamplerFeedback")]
pub const FEEDBACK_HLSL: &str = include_str!("../../shaders/douze_feedback.hlsl");

impl Device {
    /// Writes the descriptor through which shaders record in `map` how they sample `texture`. The
    /// two have the same width, height, array size and mip count. Without either, it is a null
    /// descriptor, which records nothing.
    #[doc(alias = "CreateSamplerFeedbackUnorderedAccessView")]
    pub fn create_sampler_feedback_unordered_access_view<'a>(
        &self,
        texture: impl Into<Option<&'a Resource>>,
        map: impl Into<Option<&'a Resource>>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let (Some(texture), Some(map)) = (texture.into(), map.into()) else {
            let null = UnorderedAccessViewDesc::texture_2d(Format::R32Uint, 0);
            return self.create_unordered_access_view(None, None, Some(&null), destination);
        };
        destination.write(self.shared(), DescriptorHeapType::CbvSrvUav, || {
            self.shared().check_owns(texture.0.device_id, "texture")?;
            map.desc().check_feedback_pair(texture.desc())?;
            self.shared().uav(map, None, None, Location::caller())
        })
    }
}
