//! Samplers.

use std::sync::Arc;

use ash::vk;
use douze_map::SamplerPlan;

use crate::{Context, Device, Owned, Quota, Result, Share};

/// A sampler, which counts against the device's limits until it is destroyed.
pub struct Sampler {
    raw: Owned<vk::Sampler>,
    _shares: (Share, Option<Share>),
}

impl Sampler {
    /// The handle.
    pub fn raw(&self) -> vk::Sampler {
        self.raw.raw()
    }
}

impl Device {
    /// Creates a sampler.
    ///
    /// # Safety
    ///
    /// `plan` was made for this device.
    pub unsafe fn create_sampler(self: &Arc<Self>, plan: &SamplerPlan) -> Result<Sampler> {
        let border_share = plan.custom_border.map(|_| self.take(Quota::CustomBorders, 1));
        let _shares = (self.take(Quota::Samplers, 1)?, border_share.transpose()?);
        let [mip_lod_bias, min_lod, max_lod] = plan.lod.map(f32::from_bits);
        let mut info = vk::SamplerCreateInfo {
            min_filter: plan.filters[0],
            mag_filter: plan.filters[1],
            mipmap_mode: plan.mipmap_mode,
            address_mode_u: plan.address[0],
            address_mode_v: plan.address[1],
            address_mode_w: plan.address[2],
            mip_lod_bias,
            anisotropy_enable: (plan.max_anisotropy > 1).into(),
            max_anisotropy: plan.max_anisotropy as f32,
            compare_enable: plan.compare.is_some().into(),
            compare_op: plan.compare.unwrap_or_default(),
            min_lod,
            max_lod,
            border_color: plan.border,
            ..Default::default()
        };
        let mut reduction =
            vk::SamplerReductionModeCreateInfo::default().reduction_mode(plan.reduction);
        if plan.reduction != vk::SamplerReductionMode::WEIGHTED_AVERAGE {
            info = info.push_next(&mut reduction);
        }
        let mut border = vk::SamplerCustomBorderColorCreateInfoEXT::default();
        if let Some(uint32) = plan.custom_border {
            border.custom_border_color = vk::ClearColorValue { uint32 };
            info = info.push_next(&mut border);
        }
        // SAFETY: a plan uses only enabled features and stays within the device's limits.
        let raw = unsafe { self.raw().create_sampler(&info, None) }.context("vkCreateSampler")?;
        // SAFETY: the device has just made it.
        Ok(Sampler { raw: unsafe { Owned::new(self, raw) }, _shares })
    }
}
