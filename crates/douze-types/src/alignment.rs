//! Default, small and tight alignment.

use crate::tile_shape::small_tile_shape;
use crate::{Extent, ResourceDesc, ResourceFlags, TextureLayout, standard_tile_shape};

/// The alignment that a small texture may ask for: 4 KiB.
#[doc(alias = "D3D12_SMALL_RESOURCE_PLACEMENT_ALIGNMENT")]
pub const SMALL_ALIGNMENT: u64 = 4 << 10;

/// The default alignment, and the one that a small multisampled texture may ask for: 64 KiB.
#[doc(alias = "D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT")]
#[doc(alias = "D3D12_SMALL_MSAA_RESOURCE_PLACEMENT_ALIGNMENT")]
pub const DEFAULT_ALIGNMENT: u64 = 64 << 10;

/// The default alignment of a multisampled texture: 4 MiB.
#[doc(alias = "D3D12_DEFAULT_MSAA_RESOURCE_PLACEMENT_ALIGNMENT")]
pub const MSAA_ALIGNMENT: u64 = 4 << 20;

/// The alignment of a placed buffer with `USE_TIGHT_ALIGNMENT`. Any buffer can be bound as
/// constants, which need this much in D3D12 and never more in Vulkan.
pub const TIGHT_BUFFER_ALIGNMENT: u64 = 256;

/// The size of a texture's top mip in tiles, which decides whether it is small (ALIGN-5). It is
/// the same on every device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SmallEstimate {
    /// The small alignment in question, which is also the bytes in a tile.
    pub alignment: u64,
    /// The texels in a tile.
    pub tile: Extent,
    /// The tiles that cover the top mip of one array slice.
    pub tiles: u64,
    /// The most tiles that a small texture has.
    pub limit: u64,
}

impl ResourceDesc {
    /// What an `alignment` of 0 means without tight alignment (ALIGN-2).
    #[inline]
    pub const fn default_alignment(&self) -> u64 {
        if self.is_multisampled() && !self.layout.is_tiled() {
            MSAA_ALIGNMENT
        } else {
            DEFAULT_ALIGNMENT
        }
    }

    /// Whether the driver chooses the alignment. Cross-adapter resources ignore the flag (ALIGN-8).
    #[inline]
    pub const fn is_tightly_aligned(&self) -> bool {
        self.flags.contains(ResourceFlags::USE_TIGHT_ALIGNMENT)
            && !self.flags.contains(ResourceFlags::ALLOW_CROSS_ADAPTER)
    }

    /// Covers the top mip with tiles of the small alignment. `None` if there is no such tile.
    pub fn small_estimate(&self) -> Option<SmallEstimate> {
        let (tile, alignment, default) = if self.is_multisampled() {
            let tile = standard_tile_shape(self.dimension, self.format, self.sample_desc.count)?;
            (tile, DEFAULT_ALIGNMENT, MSAA_ALIGNMENT)
        } else {
            (small_tile_shape(self.dimension, self.format)?, SMALL_ALIGNMENT, DEFAULT_ALIGNMENT)
        };
        let rows = u64::from(self.height.div_ceil(tile.height));
        let layers = u64::from(self.depth().div_ceil(tile.depth));
        let tiles = self.width.div_ceil(tile.width.into()).saturating_mul(rows * layers);
        Some(SmallEstimate { alignment, tile, tiles, limit: default / alignment })
    }

    /// The alignment below the default that this texture may ask for on any device, if there is
    /// one: 4 KiB (ALIGN-3), or 64 KiB if it is multisampled (ALIGN-4).
    pub fn small_alignment(&self) -> Option<u64> {
        let allowed = !self.is_buffer()
            && self.layout == TextureLayout::Unknown
            && (self.is_multisampled() || !self.is_target());
        let estimate = self.small_estimate().filter(|_| allowed)?;
        (estimate.tiles <= estimate.limit).then_some(estimate.alignment)
    }
}
