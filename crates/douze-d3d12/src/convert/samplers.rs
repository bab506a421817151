//! The three forms of a sampler's description.

use douze::{BorderColor, SamplerDesc, StaticBorderColor, StaticSamplerDesc};

use super::{Convert, check_flags};
use crate::error::Result;
use crate::sys::*;

/// The forms differ only in how they give the border colour.
macro_rules! sampler {
    ($desc:ident, $border_color:expr) => {
        SamplerDesc {
            filter: $desc.Filter.convert()?,
            address: [
                $desc.AddressU.convert()?,
                $desc.AddressV.convert()?,
                $desc.AddressW.convert()?,
            ],
            mip_lod_bias: $desc.MipLODBias,
            max_anisotropy: $desc.MaxAnisotropy,
            comparison_func: $desc.ComparisonFunc.convert()?,
            border_color: $border_color,
            min_lod: $desc.MinLOD,
            max_lod: $desc.MaxLOD,
        }
    };
}

impl Convert<SamplerDesc> for D3D12_SAMPLER_DESC {
    fn convert(&self) -> Result<SamplerDesc> {
        Ok(sampler!(self, BorderColor::Float(self.BorderColor)))
    }
}

impl Convert<SamplerDesc> for D3D12_SAMPLER_DESC2 {
    fn convert(&self) -> Result<SamplerDesc> {
        check_flags("D3D12_SAMPLER_FLAGS", self.Flags, D3D12_SAMPLER_FLAG_UINT_BORDER_COLOR)?;
        // SAFETY: both members are four words of any value.
        let words = unsafe { self.Anonymous.UintBorderColor };
        let floats = BorderColor::Float(words.map(f32::from_bits));
        Ok(sampler!(self, if self.Flags == 0 { floats } else { BorderColor::Uint(words) }))
    }
}

impl Convert<StaticSamplerDesc> for D3D12_STATIC_SAMPLER_DESC {
    fn convert(&self) -> Result<StaticSamplerDesc> {
        let border_color: StaticBorderColor = self.BorderColor.convert()?;
        Ok(StaticSamplerDesc {
            sampler: sampler!(self, border_color.into()),
            register: self.ShaderRegister,
            space: self.RegisterSpace,
            visibility: self.ShaderVisibility.convert()?,
        })
    }
}

impl From<&StaticSamplerDesc> for D3D12_STATIC_SAMPLER_DESC {
    fn from(
        &StaticSamplerDesc { sampler, register, space, visibility }: &StaticSamplerDesc,
    ) -> Self {
        Self {
            Filter: sampler.filter as u32,
            AddressU: sampler.address[0] as u32,
            AddressV: sampler.address[1] as u32,
            AddressW: sampler.address[2] as u32,
            MipLODBias: sampler.mip_lod_bias,
            MaxAnisotropy: sampler.max_anisotropy,
            ComparisonFunc: sampler.comparison_func as u32,
            BorderColor: sampler.border_color.as_static().map_or(0, |color| color as u32),
            MinLOD: sampler.min_lod,
            MaxLOD: sampler.max_lod,
            ShaderRegister: register,
            RegisterSpace: space,
            ShaderVisibility: visibility as u32,
        }
    }
}
