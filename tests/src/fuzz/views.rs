//! Views and footprints that most often suit their resource.

use douze::*;

use super::input::Input;

impl Input<'_> {
    fn span(&mut self, count: u32) -> Span {
        let first = self.word(count);
        Span::new(first, self.count(count.saturating_sub(first)))
    }

    /// A shape, its mips and its slices.
    fn selection(&mut self, desc: &CheckedDesc) -> (ViewShape, Span, Span) {
        use ViewShape::*;
        let suited: &[_] = match desc.dimension {
            _ if self.one_in(16) => &[Texture1d, Texture2d, Texture2dMs, Texture3d, TextureCube],
            _ if desc.is_multisampled() => &[Texture2dMs, Texture2dMsArray],
            ResourceDimension::Texture1d => &[Texture1d, Texture1dArray],
            ResourceDimension::Texture3d => &[Texture3d],
            _ if desc.array_size() >= 6 => &[Texture2dArray, TextureCube, TextureCubeArray],
            _ => &[Texture2d, Texture2dArray],
        };
        (self.pick(suited), self.span(desc.mip_count()), self.span(desc.depth_or_array_size.into()))
    }

    /// A format and some elements, if it is to be a view of a buffer.
    fn elements(&mut self, desc: &CheckedDesc) -> Option<(Format, BufferElements)> {
        let (format, layout) = match self.below(3) {
            0 => (self.format(), ElementLayout::Typed),
            1 => (Format::R32Typeless, ElementLayout::Raw),
            _ => (
                Format::Unknown,
                ElementLayout::Structured { stride: self.count(4).wrapping_mul(4) },
            ),
        };
        let (first, count) = (self.long(desc.width / 32), self.count(desc.width as u32 / 32));
        (desc.is_buffer() != self.one_in(30))
            .then_some((format, BufferElements { first, count, layout }))
    }

    pub fn srv(&mut self, desc: &CheckedDesc) -> ShaderResourceViewDesc {
        if let Some((format, elements)) = self.elements(desc) {
            return ShaderResourceViewDesc::new(format, SrvDimension::Buffer(elements));
        }
        let ((shape, mips, slices), plane) =
            (self.selection(desc), self.word(desc.format.plane_count()));
        let dimension = match shape {
            ViewShape::Texture1d => SrvDimension::Texture1d { mips },
            ViewShape::Texture1dArray => SrvDimension::Texture1dArray { mips, slices },
            ViewShape::Texture2d => SrvDimension::Texture2d { mips, plane },
            ViewShape::Texture2dArray => SrvDimension::Texture2dArray { mips, slices, plane },
            ViewShape::Texture2dMs => SrvDimension::Texture2dMs,
            ViewShape::Texture2dMsArray => SrvDimension::Texture2dMsArray { slices },
            ViewShape::Texture3d => SrvDimension::Texture3d { mips },
            ViewShape::TextureCube => SrvDimension::TextureCube { mips },
            ViewShape::TextureCubeArray => SrvDimension::TextureCubeArray { mips, faces: slices },
        };
        ShaderResourceViewDesc::new(self.format_like(desc.format), dimension)
            .with_min_lod_clamp(self.unless(6, 0.0, Self::float))
    }

    pub fn uav(&mut self, desc: &CheckedDesc) -> UnorderedAccessViewDesc {
        if let Some((format, elements)) = self.elements(desc) {
            return UnorderedAccessViewDesc::new(format, UavDimension::Buffer(elements));
        }
        let (shape, Span { first: mip, .. }, slices) = self.selection(desc);
        let dimension = match shape {
            ViewShape::Texture1d => UavDimension::Texture1d { mip },
            ViewShape::Texture1dArray => UavDimension::Texture1dArray { mip, slices },
            ViewShape::Texture2d => UavDimension::Texture2d { mip },
            ViewShape::Texture3d => UavDimension::Texture3d { mip, slices },
            _ => UavDimension::Texture2dArray { mip, slices },
        };
        UnorderedAccessViewDesc::new(self.format_like(desc.format), dimension)
    }

    pub fn rtv(&mut self, desc: &CheckedDesc) -> RenderTargetViewDesc {
        let (shape, Span { first: mip, .. }, slices) = self.selection(desc);
        let dimension = match shape {
            ViewShape::Texture1d => RtvDimension::Texture1d { mip },
            ViewShape::Texture1dArray => RtvDimension::Texture1dArray { mip, slices },
            ViewShape::Texture2d => RtvDimension::Texture2d { mip },
            ViewShape::Texture2dMs => RtvDimension::Texture2dMs,
            ViewShape::Texture2dMsArray => RtvDimension::Texture2dMsArray { slices },
            ViewShape::Texture3d => RtvDimension::Texture3d { mip, slices },
            _ => RtvDimension::Texture2dArray { mip, slices },
        };
        RenderTargetViewDesc::new(self.format_like(desc.format), dimension)
    }

    pub fn dsv(&mut self, desc: &CheckedDesc) -> DepthStencilViewDesc {
        let (shape, Span { first: mip, .. }, slices) = self.selection(desc);
        let dimension = match shape {
            ViewShape::Texture1d => DsvDimension::Texture1d { mip },
            ViewShape::Texture1dArray => DsvDimension::Texture1dArray { mip, slices },
            ViewShape::Texture2d => DsvDimension::Texture2d { mip },
            ViewShape::Texture2dMs => DsvDimension::Texture2dMs,
            ViewShape::Texture2dMsArray => DsvDimension::Texture2dMsArray { slices },
            _ => DsvDimension::Texture2dArray { mip, slices },
        };
        let flags = DsvFlags::from_bits_retain(self.unless(4, 0, |input| input.bits(3)));
        DepthStencilViewDesc::new(self.format_like(desc.format), dimension).with_flags(flags)
    }

    /// The footprint of a subresource, often with one field changed.
    pub fn footprint(&mut self, desc: &CheckedDesc, subresource: u32) -> PlacedFootprint {
        let footprint = SubresourceFootprint {
            format: desc.format,
            width: 4,
            height: 4,
            depth: 1,
            row_pitch: 256,
        };
        let own = desc.copyable_footprint(subresource).map_or(footprint, |it| it.placed.footprint);
        let mut placed = PlacedFootprint { offset: self.aligned(1024, 512), footprint: own };
        match self.below(12) {
            7 => placed.footprint.format = self.format_like(own.format),
            8 => placed.footprint.width = self.word(64),
            9 => placed.footprint.height = self.word(64),
            10 => placed.footprint.depth = self.word(4),
            11 => placed.footprint.row_pitch = self.aligned(1024, 256) as u32,
            _ => {}
        }
        placed
    }
}
