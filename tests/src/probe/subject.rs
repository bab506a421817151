//! The kinds of view, and resources of known contents to make them of.

use douze::{ResourceStates as States, *};

use crate::{Gpu, word_bytes, words_of};

/// The words of a buffer that holds one value throughout: as many as the smallest CBV has.
const WORDS: u32 = 64;
/// The width of every texture.
const WIDTH: u32 = 4;

/// A type of view, as a shader declares it. The elements are `uint` unless the name says otherwise,
/// or it is a cube, which can only be sampled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the HLSL type of that name")]
#[rustfmt::skip]
pub enum Kind {
    Constants, Raw, Structured, Typed,
    Texture1d, Texture1dArray, Texture2d, Texture2dArray, TextureMs, TextureMsArray, Texture3d,
    Cube, CubeArray, Float2d, Int2d,
    RwRaw, RwStructured, RwTyped, Rw1d, Rw1dArray, Rw2d, Rw2dArray, Rw3d,
}

use Kind::*;

impl Kind {
    /// Every kind.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Constants, Raw, Structured, Typed,
        Texture1d, Texture1dArray, Texture2d, Texture2dArray, TextureMs, TextureMsArray, Texture3d,
        Cube, CubeArray, Float2d, Int2d,
        RwRaw, RwStructured, RwTyped, Rw1d, Rw1dArray, Rw2d, Rw2dArray, Rw3d,
    ];

    /// One for each type of Vulkan descriptor.
    pub const MAIN: &[Self] = &[Constants, Raw, Typed, Texture2d, RwRaw, RwTyped, Rw2d];

    /// Each kind of single texture, with the kind of an array of them.
    pub const ARRAYS: &[[Self; 2]] = &[
        [Texture1d, Texture1dArray],
        [Texture2d, Texture2dArray],
        [TextureMs, TextureMsArray],
        [Cube, CubeArray],
        [Rw1d, Rw1dArray],
        [Rw2d, Rw2dArray],
    ];

    /// Whether it is a UAV.
    pub fn is_writable(self) -> bool {
        matches!(self, RwRaw | RwStructured | RwTyped | Rw1d | Rw1dArray | Rw2d | Rw2dArray | Rw3d)
    }

    /// Whether it is a view of a buffer.
    pub fn is_buffer(self) -> bool {
        matches!(self, Constants | Raw | Structured | Typed | RwRaw | RwStructured | RwTyped)
    }

    /// Whether a shader that declares this kind can use a descriptor of the `other`.
    pub fn accepts(self, other: Self) -> bool {
        let mut pairs = Self::ARRAYS.iter().chain(&[[Raw, Structured], [RwRaw, RwStructured]]);
        self == other || pairs.any(|pair| pair.contains(&self) && pair.contains(&other))
    }

    /// The size that a probe reports of a [`Subject::new`]. A constant buffer has none.
    pub fn size(self) -> u32 {
        match self {
            Constants => 0,
            _ if self.is_buffer() => WORDS,
            _ => WIDTH,
        }
    }

    /// A range of `count` views of this kind, at the register of the probes.
    pub fn range(self, count: u32) -> DescriptorRange {
        match self {
            Constants => DescriptorRange::cbv(count, 1),
            _ if self.is_writable() => DescriptorRange::uav(count, 1),
            _ => DescriptorRange::srv(count, 1),
        }
    }

    fn format(self) -> Format {
        match self {
            Cube | CubeArray | Float2d => Format::R32Float,
            Int2d => Format::R32Sint,
            _ => Format::R32Uint,
        }
    }

    /// The slices of a texture that make one element of its array.
    fn faces(self) -> u32 {
        if matches!(self, Cube | CubeArray) { 6 } else { 1 }
    }
}

/// A resource that is ready for shaders to use as one kind of view.
pub struct Subject {
    /// The kind.
    pub kind: Kind,
    /// The resource.
    pub resource: Resource,
    elements: u32,
}

impl Subject {
    /// A small resource that holds `value` throughout.
    pub fn new(gpu: &Gpu, kind: Kind, value: u32) -> Result<Self> {
        Self::of(gpu, kind, &vec![value; if kind.is_buffer() { WORDS as usize } else { 1 }])
    }

    /// A buffer of these words, or a texture with a slice or a cube for each.
    pub fn of(gpu: &Gpu, kind: Kind, values: &[u32]) -> Result<Self> {
        let resource = match kind {
            TextureMs | TextureMsArray => multisampled(gpu, values)?,
            _ if !kind.is_buffer() => texture(gpu, kind, values)?,
            _ if !kind.is_writable() => gpu.upload(&word_bytes(values))?,
            _ => {
                let buffer = gpu.results(values.len() as u64)?;
                gpu.queue.upload_buffer(&buffer, 0, &word_bytes(values))?;
                buffer
            }
        };
        gpu.queue.wait_idle()?;
        Ok(Self { kind, resource, elements: values.len() as u32 })
    }

    /// A [`new`](Self::new) subject, with its descriptor at `place`.
    pub fn at(gpu: &Gpu, kind: Kind, value: u32, place: CpuDescriptorHandle<'_>) -> Result<Self> {
        let subject = Self::new(gpu, kind, value)?;
        subject.describe(gpu, place).map(|()| subject)
    }

    /// Writes a view of all of it.
    pub fn describe(&self, gpu: &Gpu, place: CpuDescriptorHandle<'_>) -> Result<()> {
        self.describe_part(gpu, self.kind, Span::new(0, self.elements), place)
    }

    /// Writes a view of some words, slices or cubes. A view of a single texture is of the first.
    pub fn describe_part(
        &self,
        gpu: &Gpu,
        kind: Kind,
        Span { first, count }: Span,
        place: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        use {ShaderResourceViewDesc as Srv, UnorderedAccessViewDesc as Uav};
        let (device, resource, format) = (&gpu.device, &self.resource, kind.format());
        let srv = |desc| device.create_shader_resource_view(resource, Some(&desc), place);
        let uav = |desc| device.create_unordered_access_view(resource, None, Some(&desc), place);
        let read = |dimension| srv(Srv::new(format, dimension));
        let write = |dimension| uav(Uav::new(format, dimension));
        let slices = Span::new(first * kind.faces(), count * kind.faces());
        let (first, mips, mip, plane) = (u64::from(first), Span::ALL, 0, 0);
        match kind {
            Constants => {
                let desc = ConstantBufferViewDesc::new(4 * first, 4 * count);
                device.create_constant_buffer_view(resource, &desc, place)
            }
            Raw => srv(Srv::raw_buffer(first, count)),
            Structured => srv(Srv::structured_buffer(first, count, 4)),
            Typed => srv(Srv::typed_buffer(format, first, count)),
            Texture1d => read(SrvDimension::Texture1d { mips }),
            Texture1dArray => read(SrvDimension::Texture1dArray { mips, slices }),
            Texture2d | Float2d | Int2d => read(SrvDimension::Texture2d { mips, plane }),
            Texture2dArray => read(SrvDimension::Texture2dArray { mips, slices, plane }),
            TextureMs => read(SrvDimension::Texture2dMs),
            TextureMsArray => read(SrvDimension::Texture2dMsArray { slices }),
            Texture3d => read(SrvDimension::Texture3d { mips }),
            Cube => read(SrvDimension::TextureCube { mips }),
            CubeArray => read(SrvDimension::TextureCubeArray { mips, faces: slices }),
            RwRaw => uav(Uav::raw_buffer(first, count)),
            RwStructured => uav(Uav::structured_buffer(first, count, 4)),
            RwTyped => uav(Uav::typed_buffer(format, first, count)),
            Rw1d => write(UavDimension::Texture1d { mip }),
            Rw1dArray => write(UavDimension::Texture1dArray { mip, slices }),
            Rw2d => write(UavDimension::Texture2d { mip }),
            Rw2dArray => write(UavDimension::Texture2dArray { mip, slices }),
            Rw3d => write(UavDimension::Texture3d { mip, slices: Span::ALL }),
        }
    }

    /// Every word of a buffer, or every texel of a texture with one sample, by a copy.
    pub fn words(&self, gpu: &Gpu) -> Result<Vec<u32>> {
        if self.kind.is_buffer() {
            return gpu.read_words(&self.resource);
        }
        let state = self.resource.state_rules().initial_state();
        Ok(words_of(&gpu.queue.read_texture(&self.resource, state)?))
    }

    /// Asserts that a UAV still holds `value` throughout. Of other kinds it checks nothing.
    #[track_caller]
    pub fn assert_unwritten(&self, gpu: &Gpu, value: u32) -> Result<()> {
        if self.kind.is_writable() {
            let words = self.words(gpu)?;
            let is_kept = words.iter().all(|&word| word == value);
            assert!(is_kept || crate::no_op_kernel().is_some(), "{:?} holds {words:x?}", self.kind);
        }
        Ok(())
    }
}

fn texture(gpu: &Gpu, kind: Kind, values: &[u32]) -> Result<Resource> {
    let (format, slices) = (kind.format(), (kind.faces() * values.len() as u32) as u16);
    let desc = match kind {
        Texture1d | Texture1dArray | Rw1d | Rw1dArray => ResourceDesc::texture_1d(format, WIDTH),
        Texture3d | Rw3d => ResourceDesc::texture_3d(format, WIDTH, 1, 1),
        Cube | CubeArray => ResourceDesc::texture_2d(format, WIDTH, WIDTH),
        _ => ResourceDesc::texture_2d(format, WIDTH, 1),
    };
    let (flags, state) = match kind.is_writable() {
        true => (ResourceFlags::ALLOW_UNORDERED_ACCESS, States::UNORDERED_ACCESS),
        false => (ResourceFlags::NONE, States::COMMON),
    };
    let texture = gpu.committed(&desc.with_array_size(slices).with_flags(flags), state)?;
    let bits = |value| if format == Format::R32Float { (value as f32).to_bits() } else { value };
    let each = (WIDTH * desc.height * kind.faces()) as usize;
    let texels: Vec<_> = values.iter().flat_map(|&value| vec![bits(value); each]).collect();
    gpu.queue.upload_texture(&texture, state, &word_bytes(&texels))?;
    Ok(texture)
}

fn multisampled(gpu: &Gpu, values: &[u32]) -> Result<Resource> {
    let desc = ResourceDesc::texture_2d(Format::R32Uint, WIDTH, 1)
        .with_samples(4)
        .with_array_size(values.len() as u16)
        .with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let texture = gpu.committed(&desc, States::RENDER_TARGET)?;
    for (slice, &value) in (0..).zip(values) {
        let dimension = RtvDimension::Texture2dMsArray { slices: Span::one(slice) };
        let view = RenderTargetViewDesc::new(desc.format, dimension);
        let view = gpu.device.render_target_view(&texture, Some(&view))?;
        gpu.submit(|list| list.clear_render_target_view(&view, [value as f32; 4], &[]))?;
    }
    let readable = States::NON_PIXEL_SHADER_RESOURCE;
    gpu.submit(|list| list.transition(&texture, States::RENDER_TARGET, readable))?;
    Ok(texture)
}
