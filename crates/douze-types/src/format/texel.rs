//! Where a colour format keeps its channels, and D3D's conversions to and from their bits.

use super::{ComponentType, Format, Format::*};

/// The bits of one channel. No channel crosses a 32-bit word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Channel {
    /// The index of its lowest bit in the little-endian texel.
    pub shift: u32,
    /// Its width; 0 if the format lacks the channel.
    pub bits: u32,
}

impl Channel {
    /// The largest unsigned number that it holds.
    pub const fn max(self) -> u32 {
        ((1u64 << self.bits) - 1) as u32
    }

    fn sign_extend(self, value: u32) -> i32 {
        let unused = u32::BITS - self.bits;
        (value as i32).unbounded_shl(unused).unbounded_shr(unused)
    }
}

/// How a colour format lays out a texel, which is held in the low bits of a `u128`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TexelLayout {
    /// Red, green, blue and alpha.
    pub channels: [Channel; 4],
    /// How their bits are read.
    pub component_type: ComponentType,
    /// The size of a texel.
    pub bytes: u32,
}

const RGBA: [usize; 4] = [0, 1, 2, 3];
const BGRA: [usize; 4] = [2, 1, 0, 3];
const ABGR: [usize; 4] = [3, 2, 1, 0];
const ALPHA: usize = 3;

impl Format {
    /// Whether it stores alpha. One that does not reads as 1 there.
    pub fn has_alpha(self) -> bool {
        match self.typeless_family().unwrap_or(self) {
            Bc1Typeless | Bc2Typeless | Bc3Typeless | Bc7Typeless => true,
            B8G8R8X8Typeless => false,
            _ => self.texel_layout().is_some_and(|layout| layout.channels[ALPHA].bits > 0),
        }
    }

    /// The layout of a colour format that shaders can write; otherwise `None`.
    pub fn texel_layout(self) -> Option<TexelLayout> {
        // Both from the lowest bit up, as in the format's name.
        let (order, widths) = match self.typeless_family().unwrap_or(self) {
            R32G32B32A32Typeless => (RGBA, [32; 4]),
            R32G32Typeless => (RGBA, [32, 32, 0, 0]),
            R32Typeless => (RGBA, [32, 0, 0, 0]),
            R16G16B16A16Typeless => (RGBA, [16; 4]),
            R16G16Typeless => (RGBA, [16, 16, 0, 0]),
            R16Typeless => (RGBA, [16, 0, 0, 0]),
            R8G8B8A8Typeless => (RGBA, [8; 4]),
            R8G8Typeless => (RGBA, [8, 8, 0, 0]),
            R8Typeless => (RGBA, [8, 0, 0, 0]),
            R10G10B10A2Typeless => (RGBA, [10, 10, 10, 2]),
            R11G11B10Float => (RGBA, [11, 11, 10, 0]),
            B8G8R8A8Typeless | B8G8R8X8Typeless => (BGRA, [8; 4]),
            B5G6R5Unorm => (BGRA, [5, 6, 5, 0]),
            B5G5R5A1Unorm => (BGRA, [5, 5, 5, 1]),
            B4G4R4A4Unorm => (BGRA, [4; 4]),
            A4B4G4R4Unorm => (ABGR, [4; 4]),
            A8Unorm => (ABGR, [8, 0, 0, 0]),
            _ => return None,
        };
        let (mut channels, mut shift) = ([Channel::default(); 4], 0);
        for (channel, bits) in order.into_iter().zip(widths) {
            channels[channel] = Channel { shift, bits };
            shift += bits;
        }
        let (component_type, bytes) = (self.component_type(), self.block_bytes());
        Some(TexelLayout { channels, component_type, bytes })
    }
}

impl TexelLayout {
    /// The texel whose channels hold the low bits of `values`.
    pub fn pack_bits(&self, values: [u32; 4]) -> u128 {
        let placed = self.channels.iter().zip(values);
        placed.map(|(channel, value)| u128::from(value & channel.max()) << channel.shift).sum()
    }

    /// The bits of each channel of `texel`, with signed integers sign-extended.
    pub fn unpack_bits(&self, texel: u128) -> [u32; 4] {
        self.channels.map(|channel| {
            let bits = (texel >> channel.shift) as u32 & channel.max();
            match self.component_type {
                ComponentType::Sint => channel.sign_extend(bits) as u32,
                _ => bits,
            }
        })
    }

    /// The texel for `values`. Each is clamped to its channel's range, and NaN becomes 0 unless
    /// the channel is a float. Fixed point rounds to nearest, the others towards zero.
    pub fn pack_floats(&self, values: [f32; 4]) -> u128 {
        self.pack_bits(std::array::from_fn(|index| {
            let (channel, value) = (self.channels[index], f64::from(values[index]));
            let (max, signed_max) = (f64::from(channel.max()), f64::from(channel.max() / 2));
            let unorm = |value: f64| (value.clamp(0.0, 1.0) * max).round() as u32;
            match self.component_type {
                _ if channel.bits == 0 => 0,
                ComponentType::Srgb if index != ALPHA => unorm(to_srgb(value)),
                ComponentType::Srgb | ComponentType::Unorm => unorm(value),
                ComponentType::Snorm => (value.clamp(-1.0, 1.0) * signed_max).round() as i32 as u32,
                ComponentType::Sint => value.clamp(-signed_max - 1.0, signed_max) as i32 as u32,
                ComponentType::Uint | ComponentType::Typeless => value.clamp(0.0, max) as u32,
                ComponentType::Float if channel.bits == u32::BITS => values[index].to_bits(),
                ComponentType::Float => SmallFloat::of(channel).encode(value),
            }
        }))
    }

    /// `values` as [`pack_floats`](Self::pack_floats) would store them, and still as floats. This
    /// leaves a device nothing to clamp or round, except along the sRGB curve.
    pub fn representable(&self, values: [f32; 4]) -> [f32; 4] {
        std::array::from_fn(|index| {
            let (channel, value) = (self.channels[index], values[index]);
            let from = |least| if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) };
            let round = |value: f32, max: u32| (value * max as f32).round() / max as f32;
            match self.component_type {
                _ if channel.bits == 0 => value,
                ComponentType::Srgb if index != ALPHA => from(0.0),
                ComponentType::Srgb | ComponentType::Unorm => round(from(0.0), channel.max()),
                ComponentType::Snorm => round(from(-1.0), channel.max() / 2),
                ComponentType::Float if channel.bits < u32::BITS => {
                    SmallFloat::of(channel).truncate(value)
                }
                _ => value,
            }
        })
    }

    /// Floats that every device stores as exactly `texel`, if there are any. Devices differ on
    /// the sRGB curve, NaN, subnormals and negative zero, and none writes SNORM's lowest code.
    pub fn exact_floats(&self, texel: u128) -> Option<[f32; 4]> {
        let mut floats = [0.0; 4];
        for ((float, channel), bits) in
            floats.iter_mut().zip(self.channels).zip(self.unpack_bits(texel))
        {
            *float = match self.component_type {
                _ if bits == 0 => 0.0,
                ComponentType::Unorm => bits as f32 / channel.max() as f32,
                ComponentType::Snorm => {
                    let value = channel.sign_extend(bits) as f32 / (channel.max() / 2) as f32;
                    (value >= -1.0).then_some(value)?
                }
                ComponentType::Float if channel.bits == u32::BITS => {
                    Some(f32::from_bits(bits)).filter(|value| value.is_normal())?
                }
                ComponentType::Float => SmallFloat::of(channel).decode_normal(bits)?,
                _ => return None,
            };
        }
        Some(floats)
    }
}

fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// A 16-, 11- or 10-bit float. All have five bits of exponent; only the first has a sign.
struct SmallFloat {
    mantissa_bits: u32,
    sign_bit: u32,
}

impl SmallFloat {
    const BIAS: i32 = 15;
    const SPECIAL_EXPONENT: u32 = 31;

    fn of(channel: Channel) -> Self {
        match channel.bits {
            16 => Self { mantissa_bits: 10, sign_bit: 0x8000 },
            bits => Self { mantissa_bits: bits - 5, sign_bit: 0 },
        }
    }

    fn encode(&self, value: f64) -> u32 {
        let infinity = Self::SPECIAL_EXPONENT << self.mantissa_bits;
        let sign = if value.is_sign_negative() { self.sign_bit } else { 0 };
        match value.abs() {
            _ if value.is_nan() => infinity | 1 << (self.mantissa_bits - 1),
            _ if value < 0.0 && self.sign_bit == 0 => 0,
            f64::INFINITY => sign | infinity,
            size => {
                let exponent = (size.log2().floor() as i32).max(1 - Self::BIAS);
                // With the leading 1, which carries into the exponent; a subnormal has none.
                let steps = (size * 2f64.powi(self.mantissa_bits as i32 - exponent)) as u32;
                let below = ((exponent + Self::BIAS - 1) as u32) << self.mantissa_bits;
                sign | (below + steps).min(infinity - 1)
            }
        }
    }

    /// Rounds towards zero, so that no finite value becomes infinite.
    fn truncate(&self, value: f32) -> f32 {
        let kept = u32::MAX << (f32::MANTISSA_DIGITS - 1 - self.mantissa_bits);
        let largest = f32::from_bits(f32::from(u16::MAX).to_bits() & kept);
        // The reciprocal of the step between subnormals.
        let steps = (1 << (Self::BIAS as u32 - 1 + self.mantissa_bits)) as f32;
        match value {
            _ if value < 0.0 && self.sign_bit == 0 => 0.0,
            _ if !value.is_finite() => value,
            _ => {
                let normal = f32::from_bits(value.clamp(-largest, largest).to_bits() & kept);
                (normal * steps).trunc() / steps
            }
        }
    }

    fn decode_normal(&self, bits: u32) -> Option<f32> {
        let exponent = (bits & !self.sign_bit) >> self.mantissa_bits;
        let one = 1 << self.mantissa_bits;
        let size =
            (one | bits & (one - 1)) as f32 / one as f32 * 2f32.powi(exponent as i32 - Self::BIAS);
        let value = if bits & self.sign_bit == 0 { size } else { -size };
        (1..Self::SPECIAL_EXPONENT).contains(&exponent).then_some(value)
    }
}
