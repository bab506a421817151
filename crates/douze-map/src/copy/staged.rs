//! Copies that pass through a scratch buffer.

use douze_types::CheckedCopy;

use super::endpoint::Endpoint;
use super::{Backing, DepthEncoding, PairConversion, Transfer};

/// What a compute shader does to each 32-bit texel in the scratch buffer. The values are those
/// of `shaders/copy/convert_depth.hlsl`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum DepthConversion {
    /// Clears the top byte.
    ZeroTopByte = 0,
    /// Rounds a float to 24 normalised bits.
    FloatToUnorm24 = 1,
    /// Gives the float nearest to 24 normalised bits.
    Unorm24ToFloat = 2,
}

impl DepthConversion {
    pub(super) fn between(src: DepthEncoding, dst: DepthEncoding) -> Option<Self> {
        match (src, dst) {
            _ if src == dst => None,
            (_, DepthEncoding::Unorm24AsFloat) => Some(Self::Unorm24ToFloat),
            (DepthEncoding::Unorm24AsFloat, _) => Some(Self::FloatToUnorm24),
            (DepthEncoding::Unorm24, _) => Some(Self::ZeroTopByte),
            (DepthEncoding::Exact, _) => None,
        }
    }
}

/// A copy that goes piece by piece through one bounded scratch buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StagedCopy {
    pub(super) copy: CheckedCopy,
    pub(super) src: Backing,
    pub(super) dst: Backing,
    /// What happens to the texels while they are in the scratch buffer.
    pub conversion: Option<DepthConversion>,
    /// The same for a format with pairs.
    pub pairs: Option<PairConversion>,
}

/// One fill of the scratch buffer. Each step must finish before the next one starts.
#[derive(Debug, Clone, Copy)]
pub struct StagedPiece {
    /// From the source to the scratch buffer.
    pub gather: Transfer,
    /// The bytes that the piece takes there.
    pub size: u64,
    /// From the scratch buffer to the destination.
    pub scatter: Transfer,
}

impl StagedCopy {
    /// The most bytes of a piece: well inside the 128 MiB that every device can bind as one
    /// storage buffer.
    pub const MAX_PIECE_SIZE: u64 = 8 << 20;

    /// Room to move a start that is aligned to 16 bytes on to a multiple of 12.
    const SLACK: u64 = 8;

    /// The size that the scratch buffer needs.
    pub fn scratch_size(&self) -> u64 {
        let largest = self.copy.pieces(Self::MAX_PIECE_SIZE).next();
        // A pair is there as one word and as two texels.
        let forms = if self.pairs.is_some() { 3 } else { 1 };
        forms * largest.map_or(0, |piece| piece.packed_size()) + Self::SLACK
    }

    /// The steps, for scratch memory at `scratch_offset` in its `VkBuffer`: a multiple of 16.
    /// Texels that need a conversion lie at exactly that offset.
    pub fn pieces(self, scratch_offset: u64) -> impl Iterator<Item = StagedPiece> {
        let offset = scratch_offset.next_multiple_of(self.copy.block_bytes.into());
        self.copy.pieces(Self::MAX_PIECE_SIZE).map(move |piece| {
            let (size, mut texels) = (piece.packed_size(), piece);
            texels.block_bytes = 8;
            let in_scratch = |other: &Endpoint| match other.greens() {
                None => (Endpoint::Buffer(piece.packed_at(offset)), &piece),
                Some(_) => (Endpoint::Buffer(texels.packed_at(offset + size)), &texels),
            };
            let src = Endpoint::new(&piece.src, self.src, &piece);
            let dst = Endpoint::new(&piece.dst, self.dst, &piece);
            let ((gathered, gather), (scattered, scatter)) = (in_scratch(&src), in_scratch(&dst));
            StagedPiece {
                gather: Transfer::between(&src, &gathered, gather),
                size,
                scatter: Transfer::between(&scattered, &dst, scatter),
            }
        })
    }
}
