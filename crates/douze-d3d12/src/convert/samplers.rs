//! The four forms of a sampler's description.

use douze::{BorderColor, SamplerDesc, StaticBorderColor, StaticSamplerDesc};

use super::{Convert, check_flags};
use crate::error::{Result, refuse_if};
use crate::sys::*;

/// As `D3D12_DECODE_IS_ANISOTROPIC_FILTER` has it, the anisotropic bit counts only beside linear
/// minification and magnification. SDL sets it beside any.
fn effective(filter: u32) -> u32 {
    const ANISOTROPIC: u32 = 0x40;
    const LINEAR: u32 = 0x14;
    if filter & LINEAR == LINEAR { filter } else { filter & !ANISOTROPIC }
}

/// The forms differ only in how they give the border colour.
macro_rules! sampler {
    ($desc:ident, $border_color:expr) => {
        SamplerDesc {
            filter: effective($desc.Filter).convert()?,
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
        let is_uint = has_uint_border(self.Flags)?;
        // SAFETY: both members are four words of any value.
        let words = unsafe { self.Anonymous.UintBorderColor };
        let floats = BorderColor::Float(words.map(f32::from_bits));
        Ok(sampler!(self, if is_uint { BorderColor::Uint(words) } else { floats }))
    }
}

fn has_uint_border(flags: u32) -> Result<bool> {
    let in_texels = flags & D3D12_SAMPLER_FLAG_NON_NORMALIZED_COORDINATES != 0;
    refuse_if(in_texels, "samplers with non-normalised coordinates")?;
    check_flags("D3D12_SAMPLER_FLAGS", flags, D3D12_SAMPLER_FLAG_UINT_BORDER_COLOR)?;
    Ok(flags != 0)
}

/// The second version of a static sampler adds `$flags`.
macro_rules! static_sampler {
    ($type:ident $(, $flags:ident)?) => {
        impl Convert<StaticSamplerDesc> for $type {
            fn convert(&self) -> Result<StaticSamplerDesc> {
                let named: StaticBorderColor = self.BorderColor.convert()?;
                let border_color = match (named.into(), has_uint_border(0 $(| self.$flags)?)?) {
                    // Transparent black has the same bits either way.
                    (BorderColor::Float(color), true) if color != [0.0; 4] => {
                        BorderColor::Uint(color.map(|channel| channel as u32))
                    }
                    (color, _) => color,
                };
                Ok(StaticSamplerDesc {
                    sampler: sampler!(self, border_color),
                    register: self.ShaderRegister,
                    space: self.RegisterSpace,
                    visibility: self.ShaderVisibility.convert()?,
                })
            }
        }

        impl From<&StaticSamplerDesc> for $type {
            fn from(desc: &StaticSamplerDesc) -> Self {
                let sampler = &desc.sampler;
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
                    ShaderRegister: desc.register,
                    RegisterSpace: desc.space,
                    ShaderVisibility: desc.visibility as u32,
                    $($flags: match sampler.border_color {
                        BorderColor::Uint(_) => D3D12_SAMPLER_FLAG_UINT_BORDER_COLOR,
                        BorderColor::Float(_) => 0,
                    },)?
                }
            }
        }
    };
}

static_sampler!(D3D12_STATIC_SAMPLER_DESC);
static_sampler!(D3D12_STATIC_SAMPLER_DESC1, Flags);
