//! The rules that a call on a reserved resource can break.

use crate::{
    Extent, Format, ResourceFlags, TextureLayout, TileCoordinate, TileCopyFlags, TileRangeFlags,
};

rule_errors! {
    /// Why a reserved resource cannot be created, or its tiles cannot be mapped or copied.
    pub enum TileError {
        Unsupported
            => "TILE-2", "this device has no tiled resources; create a committed or placed resource";
        Layout { layout: TextureLayout }
            => "TILE-1", "a reserved texture cannot have layout {layout}; use 64KB_UNDEFINED_SWIZZLE";
        CrossAdapter
            => "FLAG-6", "a reserved resource cannot be shared across adapters; remove ALLOW_CROSS_ADAPTER";
        TightAlignment { flags: ResourceFlags }
            => "ALIGN-8", "a reserved resource is aligned to whole tiles; remove USE_TIGHT_ALIGNMENT from {flags}";
        FeedbackMap { format: Format }
            => "FB-3", "a {format} feedback map cannot be reserved; create it committed or placed";
        NoTileShape { format: Format, samples: u32 }
            => "TILE-3", "{format} with {samples} samples has no tile shape in this dimension; choose another format or sample count";
        TooLarge { bytes: u64, limit: u64 }
            => "DESC-5", "a reserved resource of {bytes} bytes exceeds the address space of {limit} bytes; split it";
        DriverLayout { format: Format, cause: &'static str }
            => "TILE-4", "the driver gives this reserved {format} resource {cause}, which D3D12's tiles cannot express; create it committed or placed";
        NotReserved
            => "TILE-1", "only a reserved resource has tiles; create it with `create_reserved_resource`";
        NoSuchSubresource { subresource: u32, count: u32 }
            => "TILE-9", "subresource {subresource} does not exist; name one below {count}";
        StartOutside { start: TileCoordinate, tiles: Extent }
            => "TILE-9", "{start} lies outside the subresource; stay within its {tiles} tiles";
        RunPastEnd { start: TileCoordinate, count: u32, remaining: u32 }
            => "TILE-9", "{count} tiles from {start} run past the end of the resource; at most {remaining} remain";
        BoxOutside { start: TileCoordinate, size: Extent, remaining: Extent }
            => "TILE-9", "a box of {size} tiles does not fit at {start}; at most {remaining} remain";
        BoxCountMismatch { size: Extent, count: u32 }
            => "TILE-9", "a box of {size} tiles does not hold {count} tiles; make NumTiles the product of its sides";
        BoxInPackedMips { subresource: u32 }
            => "TILE-8", "subresource {subresource} is a packed mip, which has no boxes; give a tile count";
        PackedStartOutside { start: TileCoordinate, tiles: u32 }
            => "TILE-8", "{start} lies outside the packed mips; keep x below {tiles}, and y and z at 0";
        TotalsDiffer { region_tiles: u64, range_tiles: u64 }
            => "TILE-10", "the regions hold {region_tiles} tiles but the ranges hold {range_tiles}; make the totals equal";
        MissingHeap { range: usize }
            => "TILE-10", "range {range} maps tiles to memory, but no heap was given; pass one";
        RangeOutsideHeap { range: usize, end: u64, heap_tiles: u64 }
            => "TILE-10", "range {range} ends at heap tile {end}; stay within the heap's {heap_tiles} whole tiles";
        UnsuitableMemory { memory_type: u32 }
            => "TILE-10", "the driver cannot back this resource with Vulkan memory type {memory_type}; map its tiles to a DEFAULT heap";
        RangeFlags { range: usize, flags: TileRangeFlags }
            => "TILE-10", "range {range} has the flags {flags}; use one of NONE, NULL, SKIP and REUSE_SINGLE_TILE";
        MissingHeapOffsets { range: usize }
            => "TILE-11", "range {range} maps tiles to memory, but no heap offsets were given; pass them";
        MissingStarts { regions: usize }
            => "TILE-11", "{regions} regions were given without starts; only a single region may leave its start out";
        ArrayLength { array: &'static str, length: usize, expected: usize }
            => "TILE-11", "`{array}` has {length} entries; give it {expected}";
        CopyDirection { flags: TileCopyFlags }
            => "TILE-13", "the tile copy flags {flags} name no single direction; set exactly one, and optionally NO_HAZARD";
        CopyOfPackedMips { tile: u32 }
            => "TILE-13", "tile {tile} belongs to the packed mips; fill those with `copy_texture_region`";
        CopyOutsideBuffer { offset: u64, bytes: u64, buffer_size: u64 }
            => "TILE-13", "{bytes} bytes of tiles at offset {offset} overrun the buffer; stay within its {buffer_size} bytes";
        CopyOfSamples { samples: u32 }
            => "TILE-13", "Vulkan cannot copy a texture with {samples} samples to or from a buffer; resolve it, or copy it to another texture";
        CopyNeedsBuffer
            => "TILE-13", "the linear side of a tile copy is a texture; pass a buffer";
    }
}
