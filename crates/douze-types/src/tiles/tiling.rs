//! How a reserved resource divides into tiles.

use crate::{
    CheckedDesc, Extent, MAX_MIPS, ResourceDimension, TexelBox, TileError, standard_tile_shape,
};

/// The size of a tile.
#[doc(alias = "D3D12_TILED_RESOURCE_TILE_SIZE_IN_BYTES")]
pub const TILE_BYTES: u64 = 65536;

/// The `start_tile` of a packed subresource.
#[doc(alias = "D3D12_PACKED_TILE")]
pub const PACKED_TILE: u32 = u32::MAX;

/// A device's decision to pack a texture's smallest mips (TILE-6).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MipPacking {
    /// The largest mip that is packed.
    pub first_mip: u32,
    /// The tiles that the packed mips of one array slice take.
    pub tiles: u32,
}

/// The packed mips of one array slice.
#[doc(alias = "D3D12_PACKED_MIP_INFO")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PackedMipInfo {
    /// The mips that have tiles of their own; 0 for a buffer.
    pub standard_mips: u32,
    /// The mips that are packed.
    pub packed_mips: u32,
    /// The tiles that the packed mips take; 0 without packing.
    pub tiles: u32,
    /// The first packed tile, counted from the start of the slice; 0 without packing.
    pub start_tile: u32,
}

/// The tiles of one subresource.
#[doc(alias = "D3D12_SUBRESOURCE_TILING")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SubresourceTiling {
    /// Its size in tiles; 0x0x0 if it is packed.
    pub tiles: Extent,
    /// The number of its first tile in the whole resource; [`PACKED_TILE`] if it is packed.
    pub start_tile: u32,
}

impl SubresourceTiling {
    /// What every packed subresource reports.
    pub const PACKED: Self = Self { tiles: Extent::new(0, 0, 0), start_tile: PACKED_TILE };

    /// How many tiles it has.
    pub const fn tile_count(&self) -> u32 {
        self.tiles.width * self.tiles.height * self.tiles.depth
    }
}

/// Where a numbered tile lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TilePlace {
    /// In a buffer, or in a mip with tiles of its own.
    Standard {
        /// The mip.
        mip: u32,
        /// The array slice.
        slice: u32,
        /// The tile's x, y and z within the mip.
        position: [u32; 3],
        /// The size of the mip in tiles.
        tiles: Extent,
    },
    /// Among the packed mips.
    Packed {
        /// The array slice.
        slice: u32,
        /// The tile's place in that slice's run of packed tiles.
        index: u32,
    },
}

/// Everything that `GetResourceTiling` reports (TILE-7).
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ResourceTiling {
    desc: CheckedDesc,
    shape: Extent,
    /// The standard mips of slice 0. A buffer has one.
    mips: [SubresourceTiling; MAX_MIPS],
    standard_mips: u32,
    standard_tiles: u32,
    packed_tiles: u32,
}

impl ResourceTiling {
    /// The tiling of `desc` on a device that packs its mips as `packing` says.
    pub fn new(desc: &CheckedDesc, packing: Option<MipPacking>) -> Result<Self, TileError> {
        let (format, samples) = (desc.format, desc.sample_desc.count);
        let shape = standard_tile_shape(desc.dimension, format, samples)
            .ok_or(TileError::NoTileShape { format, samples })?;
        let mip_count = desc.mip_count();
        let packing = packing.filter(|packing| !desc.is_buffer() && packing.first_mip < mip_count);
        let standard_mips = packing.map_or(mip_count, |packing| packing.first_mip);
        let packed_tiles = packing.map_or(0, |packing| packing.tiles.max(1));

        let mut mips = [SubresourceTiling::PACKED; MAX_MIPS];
        let mut standard_tiles = 0;
        for (mip, tiling) in (0..standard_mips).zip(&mut mips) {
            let tiles = size_in_tiles(desc, mip, shape)?;
            *tiling = SubresourceTiling { tiles, start_tile: standard_tiles };
            standard_tiles += tiling.tile_count();
        }
        let per_slice = u64::from(standard_tiles) + u64::from(packed_tiles);
        tile_count((per_slice * u64::from(desc.array_size())).saturating_mul(TILE_BYTES))?;
        Ok(Self { desc: *desc, shape, mips, standard_mips, standard_tiles, packed_tiles })
    }

    /// The description that was tiled.
    pub const fn desc(&self) -> &CheckedDesc {
        &self.desc
    }

    /// The tiles of the whole resource.
    pub fn total_tiles(&self) -> u32 {
        self.tiles_per_slice() * self.desc.array_size()
    }

    /// The tiles of one array slice, packed ones included.
    pub const fn tiles_per_slice(&self) -> u32 {
        self.standard_tiles + self.packed_tiles
    }

    /// The texels in a tile, or the bytes for a buffer. It is the same when all mips are packed.
    #[doc(alias = "D3D12_TILE_SHAPE")]
    pub const fn tile_shape(&self) -> Extent {
        self.shape
    }

    /// The packed mips of each array slice.
    pub fn packed_mips(&self) -> PackedMipInfo {
        if self.desc.is_buffer() {
            return PackedMipInfo::default();
        }
        PackedMipInfo {
            standard_mips: self.standard_mips,
            packed_mips: self.mip_count() - self.standard_mips,
            tiles: self.packed_tiles,
            start_tile: if self.packed_tiles == 0 { 0 } else { self.standard_tiles },
        }
    }

    /// The tiling of one subresource, if it exists.
    pub fn subresource(&self, index: u32) -> Option<SubresourceTiling> {
        let (mip, slice) = (index % self.mip_count(), index / self.mip_count());
        (slice < self.desc.array_size()).then(|| {
            let mut tiling = self.mips[mip as usize];
            if mip < self.standard_mips {
                tiling.start_tile += slice * self.tiles_per_slice();
            }
            tiling
        })
    }

    /// The tilings of the subresources from `first` to the last.
    pub fn subresources(&self, first: u32) -> impl Iterator<Item = SubresourceTiling> {
        (first..u32::MAX).map_while(|index| self.subresource(index))
    }

    /// Where tile number `tile` lies, if the resource has that many.
    pub fn locate(&self, tile: u32) -> Option<TilePlace> {
        let (slice, tile) = (tile / self.tiles_per_slice(), tile % self.tiles_per_slice());
        if slice >= self.desc.array_size() {
            return None;
        }
        if let Some(index) = tile.checked_sub(self.standard_tiles) {
            return Some(TilePlace::Packed { slice, index });
        }
        // Packed entries start at `PACKED_TILE`, so the starts ascend over the whole array.
        let mip = self.mips.iter().take_while(|mip| mip.start_tile <= tile).count() - 1;
        let SubresourceTiling { tiles, start_tile } = self.mips[mip];
        let (row, x) = ((tile - start_tile) / tiles.width, (tile - start_tile) % tiles.width);
        let position = [x, row % tiles.height, row / tiles.height];
        Some(TilePlace::Standard { mip: mip as u32, slice, position, tiles })
    }

    /// The texels of a texture's `mip` under `size` tiles from `position`, cut at the mip's edge.
    pub fn texels(&self, mip: u32, position: [u32; 3], size: Extent) -> TexelBox {
        let edge = self.desc.mip_extent(mip);
        let span = |first: u32, count: u32, tile: u32, edge: u32| {
            let texel = |tiles: u32| tiles.saturating_mul(tile).min(edge);
            texel(first)..texel(first.saturating_add(count))
        };
        TexelBox::new(
            span(position[0], size.width, self.shape.width, edge.width),
            span(position[1], size.height, self.shape.height, edge.height),
            span(position[2], size.depth, self.shape.depth, edge.depth),
        )
    }

    pub(super) fn mip_count(&self) -> u32 {
        self.desc.mip_count()
    }

    pub(super) fn is_volume(&self) -> bool {
        self.desc.dimension == ResourceDimension::Texture3d
    }
}

fn size_in_tiles(desc: &CheckedDesc, mip: u32, shape: Extent) -> Result<Extent, TileError> {
    if desc.is_buffer() {
        return Ok(Extent::new(tile_count(desc.width)?, 1, 1));
    }
    let texels = desc.mip_extent(mip);
    Ok(Extent::new(
        texels.width.div_ceil(shape.width),
        texels.height.div_ceil(shape.height),
        texels.depth.div_ceil(shape.depth),
    ))
}

/// The tiles that hold `bytes`, which must be few enough to number.
fn tile_count(bytes: u64) -> Result<u32, TileError> {
    u32::try_from(bytes.div_ceil(TILE_BYTES))
        .map_err(|_| TileError::TooLarge { bytes, limit: u64::from(u32::MAX) * TILE_BYTES })
}
