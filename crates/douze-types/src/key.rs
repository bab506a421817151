//! Equality and hashing for the descriptions that hold floats, so that they can key caches.

use std::hash::{Hash, Hasher};

use crate::{BorderColor, RasterizerDesc, SamplerDesc};

/// Compares as the float does, except that NaN equals itself. Adding 0 turns -0 into 0.
fn bits(value: f32) -> u32 {
    (value + 0.0).to_bits()
}

/// Compares and hashes each type by its `key`.
macro_rules! by_key {
    ($($type:ty),+) => {$(
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.key() == other.key()
            }
        }

        impl Eq for $type {}

        impl Hash for $type {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.key().hash(state);
            }
        }
    )+};
}

by_key!(BorderColor, RasterizerDesc, SamplerDesc);

impl BorderColor {
    fn key(&self) -> (bool, [u32; 4]) {
        match *self {
            Self::Float(channels) => (false, channels.map(bits)),
            Self::Uint(channels) => (true, channels),
        }
    }
}

impl RasterizerDesc {
    fn key(&self) -> impl Eq + Hash + use<> {
        let Self {
            fill_mode,
            cull_mode,
            front_counter_clockwise,
            depth_bias,
            depth_bias_clamp,
            slope_scaled_depth_bias,
            depth_clip_enable,
            line_rasterization_mode,
            forced_sample_count,
            conservative_raster,
        } = *self;
        let floats = [depth_bias, depth_bias_clamp, slope_scaled_depth_bias].map(bits);
        let switches = [front_counter_clockwise, depth_clip_enable, conservative_raster];
        (fill_mode, cull_mode, line_rasterization_mode, forced_sample_count, floats, switches)
    }
}

impl SamplerDesc {
    fn key(&self) -> impl Eq + Hash + use<> {
        let Self {
            filter,
            address,
            mip_lod_bias,
            max_anisotropy,
            comparison_func,
            border_color,
            min_lod,
            max_lod,
        } = *self;
        let floats = [mip_lod_bias, min_lod, max_lod].map(bits);
        (filter, address, max_anisotropy, comparison_func, border_color, floats)
    }
}
