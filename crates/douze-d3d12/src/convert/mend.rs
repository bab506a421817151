//! Descriptors whose descriptions only C can get wrong, most often by leaving a field at zero.

use douze::{ComparisonFunc, ComponentMapping, Format, TextureAddressMode};

use crate::sys::*;

/// A description that drivers on Windows make sense of, although a field has no valid value.
pub trait Mend {
    /// The valid description that it comes to.
    fn mended(&self) -> Self;
}

/// A buffer view that is both raw and structured is whichever its format suits.
fn choose_layout(format: u32, stride: &mut u32, flags: &mut u32) {
    *flags &= D3D12_BUFFER_SRV_FLAG_RAW;
    if *flags != 0 && *stride != 0 {
        *if format == Format::Unknown as u32 { flags } else { stride } = 0;
    }
}

impl Mend for D3D12_SHADER_RESOURCE_VIEW_DESC {
    fn mended(&self) -> Self {
        /// The header sets this in every mapping, and drivers pay it no heed.
        const ALWAYS_SET: u32 = 1 << 12;
        let mut desc = *self;
        let mapping = ComponentMapping::from_raw(self.Shader4ComponentMapping | ALWAYS_SET);
        desc.Shader4ComponentMapping = mapping.unwrap_or_default().to_raw();
        if desc.ViewDimension == D3D12_SRV_DIMENSION_BUFFER {
            desc.Shader4ComponentMapping = ComponentMapping::DEFAULT.to_raw();
            // SAFETY: the member that the tag names.
            let view = unsafe { &mut desc.Anonymous.Buffer };
            choose_layout(desc.Format, &mut view.StructureByteStride, &mut view.Flags);
        }
        desc
    }
}

impl Mend for D3D12_UNORDERED_ACCESS_VIEW_DESC {
    fn mended(&self) -> Self {
        let mut desc = *self;
        if desc.ViewDimension == D3D12_UAV_DIMENSION_BUFFER {
            // SAFETY: the member that the tag names.
            let view = unsafe { &mut desc.Anonymous.Buffer };
            choose_layout(desc.Format, &mut view.StructureByteStride, &mut view.Flags);
        }
        desc
    }
}

/// Programs leave out the address mode of an axis that their textures lack.
macro_rules! samplers {
    ($($type:ident),+) => {$(
        impl Mend for $type {
            fn mended(&self) -> Self {
                let mut desc = *self;
                for mode in [&mut desc.AddressU, &mut desc.AddressV, &mut desc.AddressW] {
                    let known = TextureAddressMode::from_raw(*mode);
                    *mode = known.unwrap_or(TextureAddressMode::Wrap) as u32;
                }
                let known = ComparisonFunc::from_raw(desc.ComparisonFunc);
                Self { ComparisonFunc: known.unwrap_or(ComparisonFunc::Never) as u32, ..desc }
            }
        }
    )+};
}

samplers!(D3D12_SAMPLER_DESC, D3D12_SAMPLER_DESC2);
