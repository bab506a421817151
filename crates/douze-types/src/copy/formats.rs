//! Which formats a copy may join, and the blocks in which it moves them.

use super::CopyError;
use crate::{Extent, Format, Format as F};

const INTEGERS_64: &[Format] =
    &[F::R16G16B16A16Uint, F::R16G16B16A16Sint, F::R32G32Uint, F::R32G32Sint];
const INTEGERS_128: &[Format] = &[F::R32G32B32A32Uint, F::R32G32B32A32Sint];

/// COPY-4: a compressed family, and the integer formats whose texel holds one of its blocks.
const REINTERPRETATIONS: &[(Format, &[Format])] = &[
    (F::R9G9B9E5SharedExp, &[F::R32Uint, F::R32Sint]),
    (F::Bc1Typeless, INTEGERS_64),
    (F::Bc4Typeless, INTEGERS_64),
    (F::Bc2Typeless, INTEGERS_128),
    (F::Bc3Typeless, INTEGERS_128),
    (F::Bc5Typeless, INTEGERS_128),
    (F::Bc6hTypeless, INTEGERS_128),
    (F::Bc7Typeless, INTEGERS_128),
];

/// Checks COPY-4.
#[inline]
pub(super) fn check_compatible(src: Format, dst: Format) -> Result<(), CopyError> {
    let compatible = src.is_in_family_of(dst) || holds_blocks(src, dst) || holds_blocks(dst, src);
    if compatible { Ok(()) } else { Err(CopyError::IncompatibleFormats { src, dst }) }
}

/// A typeless format qualifies because it may stand for the integer member of its family.
fn holds_blocks(texels: Format, compressed: Format) -> bool {
    let row = REINTERPRETATIONS.iter().find(|row| row.0.is_in_family_of(compressed));
    let stands_for =
        |&integer: &Format| texels == integer || Some(texels) == integer.typeless_family();
    row.is_some_and(|row| row.1.iter().any(stands_for))
}

/// The unit in which a format is copied: a compressed block, a texel, or a buffer's byte.
#[derive(Debug, Clone, Copy)]
pub(super) struct Block {
    pub width: u32,
    pub height: u32,
    pub bytes: u32,
}

impl Block {
    #[inline]
    pub fn of(format: Format) -> Self {
        let bytes = format.block_bytes().max(1);
        Self { width: format.block_width(), height: format.block_height(), bytes }
    }

    /// Whether the texel (`x`, `y`) is the first of a block.
    pub fn starts_at(self, x: u32, y: u32) -> bool {
        x.is_multiple_of(self.width) && y.is_multiple_of(self.height)
    }

    /// How many blocks cover `texels`.
    pub fn cover(self, texels: Extent) -> Extent {
        let Extent { width, height, depth } = texels;
        Extent::new(width.div_ceil(self.width), height.div_ceil(self.height), depth)
    }

    /// How many texels `blocks` hold.
    pub fn texels(self, blocks: Extent) -> Extent {
        let Extent { width, height, depth } = blocks;
        Extent::new(width.saturating_mul(self.width), height.saturating_mul(self.height), depth)
    }
}
