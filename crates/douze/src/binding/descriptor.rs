//! What one slot of a descriptor heap holds.

use douze_map::BindingPlan;
use douze_shader::{ResourceKind, Scalar};
use douze_types::{
    BorderColor, ComparisonFunc, Filter, SamplerDesc, TextureAddressMode, ViewShape,
};

use super::registry::ResourceKey;

/// A descriptor as plain words.
///
/// | Word | View of a resource | Sampler |
/// |---|---|---|
/// | 0, bits 0 to 7 | [`Content`] | [`Content`] |
/// | 0, bits 8 to 31 | the counter's offset, in pages | filter, address modes, border type |
/// | 0, bits 32 to 63 | a buffer's size, or a cached view's id | anisotropy, comparison, bias |
/// | 1 | the resource's key; 0 for a null descriptor | the two LOD bounds |
/// | 2 | a buffer's offset | the border |
/// | 3 | the counter's key | the border |
///
/// Two threads that write one slot at once can leave a mixture, so whatever is read from a slot is
/// checked against its resource again before Vulkan sees it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Descriptor(pub [u64; 4]);

/// What a descriptor is, as one byte that a draw compares with what the shader expects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Content(u8);

const COUNTER_PAGE_BITS: u32 = 12;
const SCALARS: [Scalar; 3] = [Scalar::Float, Scalar::Int, Scalar::Uint];
const SHAPES: [ViewShape; 9] = {
    use ViewShape::*;
    [
        Texture1d,
        Texture1dArray,
        Texture2d,
        Texture2dArray,
        Texture2dMs,
        Texture2dMsArray,
        Texture3d,
        TextureCube,
        TextureCubeArray,
    ]
};

impl Content {
    pub const TARGET: Self = Self(4);
    pub const SAMPLER: Self = Self::of(ResourceKind::Sampler);
    const TYPED_BUFFER: u8 = 5;
    const FIRST_TEXTURE: u8 = 6;
    const ATOMIC: u8 = 1 << 7;

    /// Four bits of form, two of scalar type, and one for UAVs. The last says that atomics work.
    #[inline]
    pub const fn of(kind: ResourceKind) -> Self {
        let (form, scalar, writable) = match kind {
            ResourceKind::ConstantBuffer => (1, Scalar::Float, false),
            ResourceKind::Sampler => (2, Scalar::Float, false),
            ResourceKind::Buffer { writable } => (3, Scalar::Float, writable),
            ResourceKind::Counter => (3, Scalar::Float, true),
            ResourceKind::TypedBuffer { scalar, writable } => {
                (Self::TYPED_BUFFER, scalar, writable)
            }
            ResourceKind::Texture { shape, scalar, writable } => {
                (Self::FIRST_TEXTURE + shape as u8, scalar, writable)
            }
        };
        Self(form | (scalar as u8) << 4 | (writable as u8) << 6)
    }

    /// The same, for a typed UAV whose format has atomics.
    pub const fn with_atomics(self) -> Self {
        Self(self.0 | Self::ATOMIC)
    }

    /// Whether the shaders of `binding` can use it.
    #[inline]
    pub fn suits(self, binding: &BindingPlan) -> bool {
        let needed = Self::of(binding.kind);
        self == needed.with_atomics() || self == needed && !binding.has_atomics
    }

    /// How a shader sees it; `None` for an empty slot or a target.
    pub fn kind(self) -> Option<ResourceKind> {
        let (form, writable) = (self.0 & 0xf, self.0 >> 6 & 1 != 0);
        let scalar = *SCALARS.get(usize::from(self.0 >> 4 & 3))?;
        Some(match form {
            1 => ResourceKind::ConstantBuffer,
            2 => ResourceKind::Sampler,
            3 => ResourceKind::Buffer { writable },
            Self::TYPED_BUFFER => ResourceKind::TypedBuffer { scalar, writable },
            _ => {
                let shape = *SHAPES.get(usize::from(form.checked_sub(Self::FIRST_TEXTURE)?))?;
                ResourceKind::Texture { shape, scalar, writable }
            }
        })
    }
}

impl Descriptor {
    /// What a new heap holds. It reads as null.
    pub const EMPTY: Self = Self([0; 4]);

    /// A null descriptor. Only bindless shaders care about its type.
    pub const fn null(content: Content) -> Self {
        Self([content.0 as u64, 0, 0, 0])
    }

    /// A view that its resource keeps under `id`.
    #[inline]
    pub const fn cached(content: Content, resource: ResourceKey, id: u32) -> Self {
        Self([content.0 as u64 | (id as u64) << 32, resource.0, 0, 0])
    }

    /// A range of a buffer, which needs no Vulkan view.
    #[inline]
    pub const fn range(content: Content, resource: ResourceKey, offset: u64, size: u32) -> Self {
        Self([content.0 as u64 | (size as u64) << 32, resource.0, offset, 0])
    }

    /// `None` if the offset, a multiple of 4096, does not fit in 32 bits.
    pub fn with_counter(mut self, counter: ResourceKey, offset: u64) -> Option<Self> {
        self.0[0] |= u64::from(u32::try_from(offset).ok()? >> COUNTER_PAGE_BITS) << 8;
        self.0[3] = counter.0;
        Some(self)
    }

    /// The counter of a UAV, as a descriptor of its own.
    pub fn counter(self) -> Option<Self> {
        let offset = u64::from(self.0[0] as u32 >> 8) << COUNTER_PAGE_BITS;
        (self.0[3] != 0).then_some(Self::range(self.content(), ResourceKey(self.0[3]), offset, 4))
    }

    #[inline]
    pub const fn content(self) -> Content {
        Content(self.0[0] as u8)
    }

    /// The resource, unless this is null or a sampler.
    #[inline]
    pub fn resource(self) -> Option<ResourceKey> {
        (self.0[1] != 0 && self.content() != Content::SAMPLER).then_some(ResourceKey(self.0[1]))
    }

    /// The resource and the counter, of those that it has.
    #[inline]
    pub fn keys(self) -> impl Iterator<Item = ResourceKey> {
        let keys = if self.content() == Content::SAMPLER { [0; 2] } else { [self.0[1], self.0[3]] };
        keys.into_iter().filter(|&key| key != 0).map(ResourceKey)
    }

    #[inline]
    pub const fn view_id(self) -> u32 {
        (self.0[0] >> 32) as u32
    }

    /// The offset and the size of a range.
    #[inline]
    pub const fn bytes(self) -> [u64; 2] {
        [self.0[2], self.0[0] >> 32]
    }

    /// A sampler whose description has passed its check.
    pub fn sampler(desc: &SamplerDesc) -> Self {
        let (is_uint, border) = match desc.border_color {
            BorderColor::Float(rgba) => (0, rgba.map(f32::to_bits)),
            BorderColor::Uint(bits) => (1, bits),
        };
        let [u, v, w] = desc.address.map(|mode| mode as u32);
        let modes = u32::from(Content::SAMPLER.0)
            | (desc.filter as u32) << 8
            | (u | v << 3 | w << 6) << 17
            | is_uint << 26;
        // D3D12 holds the bias with eight fractional bits.
        let bias = (desc.mip_lod_bias * 256.0).round() as i16 as u16;
        let rest = desc.max_anisotropy.min(16)
            | (desc.comparison_func as u32) << 8
            | u32::from(bias) << 16;
        let [min, max] = [desc.min_lod, desc.max_lod].map(f32::to_bits);
        let pairs = [[modes, rest], [min, max], [border[0], border[1]], [border[2], border[3]]];
        Self(pairs.map(|[low, high]| u64::from(low) | u64::from(high) << 32))
    }

    /// The description of a sampler, if that is what this is.
    pub fn sampler_desc(self) -> Option<SamplerDesc> {
        let [[modes, rest], [min, max], [r, g], [b, a]] =
            self.0.map(|word| [word as u32, (word >> 32) as u32]);
        let address = |axis: u32| TextureAddressMode::from_raw(modes >> (17 + 3 * axis) & 7);
        let desc = SamplerDesc {
            filter: Filter::from_raw(modes >> 8 & 0x1ff)?,
            address: [address(0)?, address(1)?, address(2)?],
            mip_lod_bias: (f32::from((rest >> 16) as i16) / 256.0).min(15.99),
            max_anisotropy: rest & 0xff,
            comparison_func: ComparisonFunc::from_raw(rest >> 8 & 0xff)?,
            border_color: match modes >> 26 {
                0 => BorderColor::Float([r, g, b, a].map(f32::from_bits)),
                _ => BorderColor::Uint([r, g, b, a]),
            },
            min_lod: f32::from_bits(min),
            max_lod: f32::from_bits(max),
        };
        (self.content() == Content::SAMPLER).then_some(desc)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_texture_has_a_content_of_its_own() {
        for (shape, scalar) in SHAPES.into_iter().flat_map(|it| SCALARS.map(|scalar| (it, scalar)))
        {
            for writable in [false, true] {
                let kind = ResourceKind::Texture { shape, scalar, writable };
                assert_eq!(Content::of(kind).kind(), Some(kind));
            }
        }
        assert_eq!([Content::TARGET.kind(), Descriptor::EMPTY.content().kind()], [None; 2]);
    }

    #[test]
    fn a_sampler_survives_packing() {
        use TextureAddressMode::*;
        for (&filter, border_color) in Filter::ALL.iter().zip(
            [BorderColor::Float([0.25, -1.0, 3.0, 0.5]), BorderColor::Uint([1, 2, 3, u32::MAX])]
                .into_iter()
                .cycle(),
        ) {
            let desc = SamplerDesc {
                filter,
                address: [MirrorOnce, Wrap, Border],
                mip_lod_bias: -15.5,
                max_anisotropy: 16,
                comparison_func: ComparisonFunc::Always,
                border_color,
                min_lod: 1.25,
                max_lod: f32::MAX,
            };
            assert_eq!(Descriptor::sampler(&desc).sampler_desc(), Some(desc));
        }
    }
}
