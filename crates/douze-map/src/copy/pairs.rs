//! `R8G8_B8G8_UNORM` and `G8R8_G8B8_UNORM`, in which two texels share their red and their blue.
//!
//! Vulkan samples such formats only through a YCbCr conversion, which fixes the sampler when the
//! pipeline is made. So the image is an ordinary one with four bytes to a texel. The left texel of
//! a pair is the pair's word as it is, and the right one is that word with its greens swapped. A
//! view's swizzle then reads each texel's own green, and a copy out loses no bit.

use douze_types::Format;

/// What a compute shader does to the pairs in a scratch buffer. It holds one word for each pair and
/// then two texels for each, and the shader fills in one form from the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PairConversion {
    /// The bits of a word that are its two greens.
    pub greens: u32,
    /// Whether the texels are the source.
    pub reads_texels: bool,
}

/// The bits of a pair's word that are its two greens, if `format` has pairs.
#[inline]
pub(super) const fn greens(format: Format) -> Option<u32> {
    match format {
        Format::R8G8B8G8Unorm => Some(0xff00_ff00),
        Format::G8R8G8B8Unorm => Some(0x00ff_00ff),
        _ => None,
    }
}
