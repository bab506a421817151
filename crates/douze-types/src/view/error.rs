//! The rules that a view can break.

use super::{ElementLayout, Span, ViewKind, ViewShape};
use crate::{Format, ResourceDimension, ResourceFlags};

rule_errors! {
    /// A view that does not suit its resource, or that the device cannot create.
    pub enum ViewError {
        FlagMissing { kind: ViewKind, flag: ResourceFlags } => "VIEW-1",
            "{kind}s need a resource created with {flag}; add the flag";
        ShaderResourceDenied => "VIEW-1",
            "the resource was created with DENY_SHADER_RESOURCE; remove the flag to give it a \
             shader resource view";
        WrongShape { shape: ViewShape, dimension: ResourceDimension, samples: u32 } => "VIEW-2",
            "a {shape:?} view does not fit a {dimension} with {samples} sample(s); choose the \
             dimension that matches the resource";
        NotABuffer { dimension: ResourceDimension } => "VIEW-2",
            "a buffer view cannot cover a {dimension}; choose a texture dimension";
        BufferNeedsDesc { kind: ViewKind } => "VIEW-2",
            "a buffer has no default {kind}; describe its elements, or pass a texture";
        CubeNotSquare { width: u64, height: u32 } => "VIEW-2",
            "a cube needs square faces, but the texture is {width}x{height}";
        TypelessFormat { format: Format } => "VIEW-3",
            "a view cannot have the typeless format {format}; describe it with a typed format of \
             that family";
        FormatNotCastable { resource: Format, view: Format } => "VIEW-3",
            "a {resource} texture cannot be viewed as {view}; create it typeless, or with {view} \
             among its castable formats";
        NotAPlaneFormat { resource: Format, view: Format } => "VIEW-3",
            "a view of {resource} covers one plane, which {view} does not fit; choose the UNORM or \
             UINT format with one channel for luma, or that with two for chroma";
        FormatNotSupported { kind: ViewKind, format: Format } => "VIEW-3",
            "{format} cannot be the format of this {kind} on this device; check its format \
             support, and note that shaders read depth through an R format, not a D format";
        BlockViewTooWide { format: Format, mips: u32, slices: u32 } => "VIEW-3",
            "a {format} view of compressed blocks covers one mip and one slice, not {mips} and \
             {slices}";
        MipsOutOfRange { mips: Span, mip_levels: u32 } => "VIEW-4",
            "mips {mips} are empty or reach past the texture's {mip_levels}";
        SlicesOutOfRange { slices: Span, available: u32 } => "VIEW-4",
            "slices {slices} are empty or reach past the {available} that there are";
        PartialCube { faces: u32 } => "VIEW-4",
            "a cube array takes six slices for each cube, but the view has {faces}";
        WrongPlane { plane: u32, format: Format, expected: u32 } => "VIEW-4",
            "{format} reads plane {expected}, not plane {plane}";
        MinLodOutOfRange { min_lod_clamp: f32 } => "VIEW-4",
            "the minimum LOD clamp {min_lod_clamp} must be a number from 0 up";
        BadDsvFlags { flags: u32, format: Format } => "VIEW-4",
            "the flags {flags:#x} name a plane that {format} does not have";
        ElementsOutOfRange { first: u64, count: u32, element_size: u32, width: u64 } => "VIEW-5",
            "{count} elements of {element_size} bytes from element {first} on are empty or reach \
             past the buffer's {width} bytes";
        TooManyTexels { count: u32, limit: u32 } => "VIEW-5",
            "such a view of a buffer has at most {limit} elements, not {count}";
        WrongBufferFormat { layout: ElementLayout, format: Format, expected: Format } => "VIEW-5",
            "a {layout:?} buffer view has the format {expected}, not {format}";
        BadStride { stride: u32 } => "VIEW-5",
            "a structure takes 1 to 2048 bytes, not {stride}";
        SwizzledBuffer => "VIEW-5",
            "a buffer view takes only the default component mapping";
        CounterNeedsStructures => "VIEW-6",
            "only a structured buffer view can have a counter";
        CounterNotAUavBuffer => "VIEW-6",
            "a counter lies in a buffer created with ALLOW_UNORDERED_ACCESS";
        CounterOffsetWithoutCounter { offset: u64 } => "VIEW-6",
            "the counter offset is {offset}, but there is no counter resource; pass one, or 0";
        BadCounterOffset { offset: u64, width: u64 } => "VIEW-6",
            "the counter offset {offset} must be a multiple of 4096 that leaves 4 of the \
             buffer's {width} bytes";
        ConstantsMisaligned { offset: u64, size: u32 } => "VIEW-7",
            "a constant buffer view's offset ({offset}) and size ({size}) are multiples of 256, \
             and its size is from 256 to 65536";
        ConstantsOutOfRange { offset: u64, size: u32, width: u64 } => "VIEW-7",
            "{size} bytes of constants at offset {offset} reach past the buffer's {width} bytes; \
             round the buffer's size up to 256";
        FormatNotViewable { kind: ViewKind, format: Format } => "VIEW-3",
            "on this device {kind}s of this resource cannot have the format {format}; choose \
             another of its family";
        CubeOfVideo => "VIEW-2",
            "a video texture cannot be a cube; view it as a 2D array";
        DepthAsOtherType { format: Format } => "VIEW-3",
            "Vulkan cannot read depth as {format}; read it as UNORM or FLOAT, or copy it to a \
             colour texture";
        FeatureMissing { what: &'static str, feature: &'static str } => "VIEW-8",
            "{what} needs {feature}, which this device lacks";
        TooLarge { what: &'static str, value: u64, limit: u32 } => "VIEW-8",
            "the view's {what}, {value}, exceeds this device's limit of {limit}; use several \
             smaller views";
        OffsetMisaligned { offset: u64, alignment: u64 } => "VIEW-8",
            "the view starts at byte {offset} of its Vulkan buffer, but this device needs a \
             multiple of {alignment}; start at an element that lies on one";
    }
}
