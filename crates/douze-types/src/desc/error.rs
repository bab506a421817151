//! The rules that a description can break.

use crate::{
    Extent, FeatureLevel, Format, MipRegion, ResourceDimension, ResourceFlags, TextureLayout,
    TiledResourcesTier,
};

rule_errors! {
    /// Why a [`ResourceDesc`](crate::ResourceDesc) is invalid, or the device cannot create it.
    pub enum DescError {
        UnknownDimension => "DESC-3",
            "dimension UNKNOWN describes no resource; use BUFFER or a TEXTURE dimension";
        UndefinedFlags { bits: u32 } => "FLAG-1",
            "the bits {bits:#x} are not resource flags; clear them";

        BufferSize { size: u64, limit: u64 } => "DESC-5",
            "a buffer cannot have {size} bytes; set `width` between 1 and {limit}";
        BufferAlignment { alignment: u64 } => "DESC-6",
            "a buffer cannot have alignment {alignment}; use 0 or 65536, or 0 with USE_TIGHT_ALIGNMENT";
        BufferShape { height: u32, depth_or_array_size: u16, mip_levels: u16 } => "DESC-7",
            "a buffer has height {height}, array size {depth_or_array_size} and {mip_levels} mips; set all three to 1";
        BufferFormat { format: Format } => "DESC-8",
            "a buffer cannot have format {format}; use UNKNOWN, and give the format to its views";
        BufferSamples { count: u32, quality: u32 } => "DESC-9",
            "a buffer cannot have {count} samples at quality {quality}; use 1 and 0";
        BufferLayout { layout: TextureLayout } => "DESC-10",
            "a buffer cannot have layout {layout}; use ROW_MAJOR";
        BufferFlags { flags: ResourceFlags } => "DESC-11",
            "{flags} is only for textures; remove it from this buffer";
        AccelerationStructureTexture => "FLAG-1",
            "RAYTRACING_ACCELERATION_STRUCTURE is only for buffers; remove it from this texture";

        EmptyTexture { width: u64, height: u32, depth_or_array_size: u16 } => "DESC-13",
            "a texture of {width}x{height}x{depth_or_array_size} is empty; make each size at least 1";
        Texture1dHeight { height: u32 } => "DESC-14",
            "a 1D texture cannot have height {height}; set it to 1 or use TEXTURE2D";
        Texture1dTooLarge { field: &'static str, value: u64, limit: u32, level: FeatureLevel } => "DESC-14",
            "a 1D texture's {field} is {value}; feature level {level} allows at most {limit}";
        Texture2dTooLarge { field: &'static str, value: u64, limit: u32, level: FeatureLevel } => "DESC-15",
            "a 2D texture's {field} is {value}; feature level {level} allows at most {limit}";
        Texture3dTooLarge { field: &'static str, value: u64, limit: u32, level: FeatureLevel } => "DESC-16",
            "a 3D texture's {field} is {value}; feature level {level} allows at most {limit}";
        UnsupportedFormat { format: Format, dimension: ResourceDimension } => "DESC-17",
            "this device has no {dimension} of format {format}; choose a format whose support includes that dimension";
        TooManyMips { mip_levels: u16, full_chain: u16 } => "DESC-18",
            "{mip_levels} mips are more than the {full_chain} that this size allows; pass 0 for the full chain";
        MipsExcluded { mip_levels: u16, cause: &'static str } => "DESC-19",
            "{cause} rules out mips, but `mip_levels` is {mip_levels}; set it to 1";
        MultisampledDimension { dimension: ResourceDimension } => "DESC-20",
            "a {dimension} cannot be multisampled; use TEXTURE2D, or 1 sample at quality 0";
        MultisampledWithoutTarget { count: u32, quality: u32 } => "DESC-20",
            "a texture with {count} samples at quality {quality} must be a target; add ALLOW_RENDER_TARGET or ALLOW_DEPTH_STENCIL";
        MultisampledFlags { flags: ResourceFlags } => "DESC-21",
            "a multisampled texture cannot have {flags}; remove that or use 1 sample";
        MultisampledStandardSwizzle => "DESC-21",
            "a multisampled texture cannot have layout 64KB_STANDARD_SWIZZLE; use UNKNOWN";
        SampleCount { count: u32 } => "DESC-22",
            "{count} is not a sample count; use 1, 2, 4, 8, 16 or 32";
        UnsupportedSamples { format: Format, count: u32, quality: u32 } => "DESC-22",
            "this device has no {format} with {count} samples at quality {quality}; query its multisample quality levels";
        PartialBlocks { format: Format, width: u64, height: u32 } => "DESC-23",
            "this device needs whole 4x4 blocks in the top mip of {format}, not {width}x{height}; round both up to a multiple of 4";
        SubsampledSize { format: Format, size: Extent, multiple: Extent } => "DESC-24",
            "a {format} texture cannot measure {size}; round it up to a multiple of {multiple}";
        PlanarVideoMips { format: Format, mip_levels: u16 } => "DESC-24",
            "{format} has no mips, but `mip_levels` is {mip_levels}; set it to 1";

        DepthStencilFlags { flags: ResourceFlags } => "FLAG-2",
            "ALLOW_DEPTH_STENCIL excludes {flags}; remove one of them";
        FormatLacksUse { format: Format, flag: ResourceFlags } => "FLAG-3",
            "{format} does not support {flag} on this device; remove the flag, or use a format or typeless family that does";
        UnorderedAccessLevel { level: FeatureLevel } => "FLAG-3",
            "feature level {level} has no unordered access to textures; remove ALLOW_UNORDERED_ACCESS";
        DepthStencil3d => "FLAG-4",
            "a 3D texture cannot have ALLOW_DEPTH_STENCIL; use a 2D array";
        NotCastable { format: Format, castable: Format } => "CAST-1",
            "{format} cannot be viewed as {castable}; list only its own family, or uncompressed colour formats of its block size";

        RowMajorTexture { need: &'static str } => "LAY-2",
            "a ROW_MAJOR texture needs {need}; or else use layout UNKNOWN";
        TiledTier { dimension: ResourceDimension, needed: TiledResourcesTier, tier: TiledResourcesTier } => "LAY-3",
            "a {dimension} with layout 64KB_UNDEFINED_SWIZZLE needs tiled resources tier {needed}, but this device's is {tier}; use layout UNKNOWN";
        Tiled1d => "LAY-3",
            "a 1D texture cannot have layout 64KB_UNDEFINED_SWIZZLE; use a 2D texture or layout UNKNOWN";
        NotTileable { format: Format, samples: u32 } => "TILE-3",
            "{format} with a sample count of {samples} cannot be tiled; change those or use layout UNKNOWN";
        TiledArrayWithSmallMip { mip: u32, size: Extent, tile: Extent } => "TILE-2",
            "mip {mip} of this array measures {size}, under its {tile} tile, which needs tiled resources tier 4; drop that mip or use separate textures";
        StandardSwizzle { need: &'static str } => "LAY-4",
            "layout 64KB_STANDARD_SWIZZLE needs {need}; or else use layout UNKNOWN";

        TextureAlignment { alignment: u64 } => "ALIGN-1",
            "a texture cannot have alignment {alignment}; use 0, 4096, 65536 or 4194304";
        LayoutAlignment { layout: TextureLayout, alignment: u64 } => "ALIGN-3",
            "layout {layout} has 64 KiB alignment, not {alignment}; set `alignment` to 0";
        SmallAlignedTarget => "ALIGN-3",
            "a render or depth target cannot have 4 KiB alignment; set `alignment` to 0";
        TooLargeForSmallAlignment { alignment: u64, tiles: u64, limit: u64 } => "ALIGN-5",
            "alignment {alignment} needs a top mip of at most {limit} tiles, but this one takes {tiles}; set `alignment` to 0";
        NoSmallTileShape { samples: u32 } => "ALIGN-7",
            "no tile shape exists for {samples} samples, so the texture cannot be small; set `alignment` to 0";
        TightAlignmentUnsupported => "ALIGN-8",
            "this device has no tight alignment; remove USE_TIGHT_ALIGNMENT";
        TightAlignmentWithAlignment { alignment: u64 } => "ALIGN-8",
            "USE_TIGHT_ALIGNMENT leaves the alignment to the driver, but it is {alignment}; set it to 0";
        TightAlignmentWithLayout { layout: TextureLayout } => "ALIGN-8",
            "layout {layout} has 64 KiB alignment; remove USE_TIGHT_ALIGNMENT";

        MipRegionWithoutFeedback { format: Format, region: MipRegion } => "FB-1",
            "format {format} is no feedback map, yet the mip region is {region}; set it to zero";
        FeedbackUnsupported { format: Format } => "FB-2",
            "{format} needs sampler feedback, which this device lacks; check its tier first";
        FeedbackMap { need: &'static str } => "FB-3",
            "a sampler feedback map needs {need}";
        MipRegionSize { region: MipRegion, width: u64, height: u32 } => "FB-4",
            "a {width}x{height} feedback map cannot have mip region {region}; use powers of two from 4 to half of each size, and depth 0 or 1";

        NotATexture => "DESC-3",
            "a buffer has no image; describe a texture";
        VolumeTarget => "FLAG-3",
            "this device cannot draw to the slices of a TEXTURE3D; remove ALLOW_RENDER_TARGET and \
             write it through an unordered access view";
        UnsupportedCombination { format: Format, flags: ResourceFlags } => "FLAG-3",
            "this driver has no {format} image of this shape with {flags} and all the formats that \
             it may be viewed in; remove a flag, or give a typed format and no castable ones";
        TooLargeForDevice { field: &'static str, value: u32, limit: u32 } => "DESC-4",
            "a {field} of {value} exceeds this device's limit of {limit}; make the texture smaller";
        NotReservable { format: Format, dimension: ResourceDimension, samples: u32 } => "TILE-3",
            "this device cannot reserve a {format} {dimension} with {samples} sample(s); check \
             the format's TILED support, or create it committed or placed";
        ReservedTarget => "TILE-3",
            "this driver cannot draw to a reserved texture; remove ALLOW_RENDER_TARGET and \
             ALLOW_DEPTH_STENCIL, or create it committed or placed";
        ReservedVolumeTarget => "TILE-3",
            "Vulkan cannot draw to the slices of a reserved TEXTURE3D; remove \
             ALLOW_RENDER_TARGET and write it through an unordered access view";
    }
}
