//! What a saved pipeline remembers of its description.
//!
//! D3D12 refuses a cached blob or a library entry that was saved for another description, and
//! programs rely on that to find out that their cache is stale. A driver's cache would only miss.

use std::hash::{Hash, Hasher};

use douze::{GraphicsState, RootSignature};
use md5::{Digest, Md5};

use crate::root_signature::{Version, write_blob};

pub type Hash128 = [u8; 16];

/// Saved bytes that start with this have fingerprints. Those of the first format start with a
/// name or with Vulkan's header, and suit any description.
pub const MARK: [u8; 8] = *b"\xff\xff\xff\xffPSO2";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint(pub Hash128);

impl Fingerprint {
    /// That of a pipeline which was saved in the first format.
    pub const ANY: Self = Self([0; 16]);

    /// `shaders` has the [`hash_of`] each stage's code.
    pub fn new(root: Option<&RootSignature>, shaders: &[Hash128], state: &GraphicsState) -> Self {
        let mut hasher = Md5Hasher::default();
        root.map(|root| write_blob(root.desc(), Version::V1_1)).hash(&mut hasher);
        shaders.hash(&mut hasher);
        let raster = &state.rasterizer;
        let bias = [raster.depth_bias, raster.depth_bias_clamp, raster.slope_scaled_depth_bias];
        (&state.input_layout, state.strip_cut, state.topology_type, &state.stream_output)
            .hash(&mut hasher);
        (raster.fill_mode, raster.cull_mode, raster.front_counter_clockwise).hash(&mut hasher);
        (bias.map(f32::to_bits), raster.depth_clip_enable, raster.forced_sample_count)
            .hash(&mut hasher);
        (state.depth_stencil, state.blend, &state.rtv_formats, state.dsv_format).hash(&mut hasher);
        (state.sample_count, state.sample_mask, raster.line_rasterization_mode).hash(&mut hasher);
        // These came later. Leaving out their defaults keeps the fingerprints that were saved before.
        if raster.conservative_raster || !state.flags.is_empty() {
            (raster.conservative_raster, state.flags.bits()).hash(&mut hasher);
        }
        Self(hasher.0.finalize().into())
    }

    /// Whether what was saved with this fingerprint may be loaded for `wanted`.
    pub fn suits(self, wanted: Self) -> bool {
        self == wanted || self == Self::ANY
    }

    /// Takes a fingerprint off the front of `bytes`.
    pub fn split_off(bytes: &[u8]) -> Option<(Self, &[u8])> {
        bytes.split_first_chunk().map(|(&hash, rest)| (Self(hash), rest))
    }
}

pub fn hash_of(code: &[u8]) -> Hash128 {
    Md5::digest(code).into()
}

/// Unlike the hashers of hash tables, it gives the same result in every run and every version.
#[derive(Default)]
struct Md5Hasher(Md5);

impl Hasher for Md5Hasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        u128::from_le_bytes(self.0.clone().finalize().into()) as u64
    }
}
