//! Turns bytes into arguments: mostly sensible ones, and now and then any at all.

use arbitrary::Unstructured;
use douze::*;

/// One of each kind of format, so that two picks often suit each other.
const FORMATS: &[Format] = &[
    Format::R8G8B8A8Unorm,
    Format::R8G8B8A8Typeless,
    Format::R32Uint,
    Format::R32Typeless,
    Format::R32G32Uint,
    Format::R8Uint,
    Format::D32Float,
    Format::D24UnormS8Uint,
    Format::Bc1Unorm,
];

/// Reads as zeros once the bytes have run out.
pub struct Input<'a>(Unstructured<'a>);

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.0.int_in_range(0..=bound.saturating_sub(1)).unwrap_or(0)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == count - 1
    }

    pub fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(2).then(|| make(self))
    }

    /// `usual`, and once in `count` times what `make` gives.
    pub fn unless<T>(&mut self, count: u32, usual: T, make: impl FnOnce(&mut Self) -> T) -> T {
        if self.one_in(count) { make(self) } else { usual }
    }

    pub fn some<T>(&mut self, most: u32, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| make(self)).collect()
    }

    pub fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len() as u32) as usize]
    }

    pub fn among<'b, T>(&mut self, all: &'b [T]) -> Option<&'b T> {
        all.get(self.below(all.len() as u32) as usize)
    }

    /// A number below `bound`, or now and then one that lies at an edge or at an overflow.
    pub fn long(&mut self, bound: u64) -> u64 {
        if !self.one_in(20) {
            return self.0.int_in_range(0..=bound.saturating_sub(1)).unwrap_or(0);
        }
        let power = 1 << self.below(64);
        let edge = self.pick(&[bound, power, 1 << 31, 1 << 32, 0]);
        edge.wrapping_add_signed(self.pick(&[0, -1, 1, -4, -256, -65536]))
    }

    pub fn word(&mut self, bound: u32) -> u32 {
        self.long(bound.into()) as u32
    }

    /// From 1 to `most`, with the same exceptions.
    pub fn count(&mut self, most: u32) -> u32 {
        self.word(most).wrapping_add(1)
    }

    /// A multiple of `unit` below `bound`, with the same exceptions.
    pub fn aligned(&mut self, bound: u64, unit: u64) -> u64 {
        let slack = self.unless(30, 0, |input| input.long(unit));
        self.long(bound.div_ceil(unit)).wrapping_mul(unit).wrapping_add(slack)
    }

    pub fn float(&mut self) -> f32 {
        let odd = [-1.0, 2.0, 1e30, f32::INFINITY, f32::NAN];
        let usual = self.pick(&[0.0, 0.5, 1.0]);
        self.unless(8, usual, |input| input.pick(&odd))
    }

    /// No bit, or one or two of the lowest `width`.
    pub fn bits(&mut self, width: u32) -> u32 {
        self.some(2, |input| 1 << input.below(width)).into_iter().fold(0, |all, bit| all | bit)
    }

    pub fn format(&mut self) -> Format {
        let formats = if self.one_in(3) { Format::ALL } else { FORMATS };
        self.pick(formats)
    }

    /// Most often `format` or one of its family.
    pub fn format_like(&mut self, format: Format) -> Format {
        match (self.below(8), format.family_members()) {
            (7, _) => self.format(),
            (choice, family @ [_, ..]) if choice > 4 || format.is_typeless() => self.pick(family),
            _ => format,
        }
    }

    /// A description whose sides are most often at most `side`.
    pub fn desc(&mut self, side: u32) -> ResourceDesc {
        let (format, [width, height]) = (self.format(), [(); 2].map(|()| self.count(side)));
        let whole = |size: u32, block| size.checked_next_multiple_of(block).unwrap_or(size);
        let block = |size: u32| size.max(1);
        let width = whole(width, block(format.block_width()));
        let height = whole(height, block(format.block_height()));
        let texture = ResourceDesc::texture_2d(format, width, height);
        let target = match format.is_depth() {
            true => ResourceFlags::ALLOW_DEPTH_STENCIL,
            false => ResourceFlags::ALLOW_RENDER_TARGET,
        };
        let mut desc = match self.below(12) {
            0..3 => ResourceDesc::buffer(self.long(u64::from(side * side) * 16).wrapping_add(1)),
            3 => ResourceDesc::texture_1d(format, width),
            4 => ResourceDesc::texture_3d(format, width, height, self.count(side) as u16),
            5 => texture.with_samples(4).with_flags(target),
            6 | 7 => texture.with_flags(target),
            8 => {
                let kind = self.pick(&[FeedbackKind::MinMip, FeedbackKind::MipRegionUsed]);
                texture.feedback_map(kind, 4 << self.below(3), 4 << self.below(3))
            }
            _ => texture,
        };
        if !desc.is_buffer() {
            desc.mip_levels = self.unless(3, 1, |input| input.word(4) as u16);
            if desc.dimension != ResourceDimension::Texture3d {
                desc.depth_or_array_size = self.unless(3, 1, |input| input.count(7) as u16);
            }
        }
        desc.flags |= self.unless(3, desc.flags, |_| ResourceFlags::ALLOW_UNORDERED_ACCESS);
        match self.below(40) {
            32 => desc.flags ^= ResourceFlags::from_bits_retain(self.bits(12)),
            33 => desc.alignment = 1 << self.below(24),
            34 => desc.layout = self.pick(TextureLayout::ALL),
            35 => desc.dimension = self.pick(ResourceDimension::ALL),
            36 => desc.sample_desc = SampleDesc { count: self.word(33), quality: self.word(2) },
            37 => desc.width = self.long(1),
            38 => desc = desc.with_mip_region(self.word(side), self.word(side)),
            39 => desc.flags |= ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS,
            _ => {}
        }
        desc
    }

    /// Like [`desc`](Self::desc), for a reserved resource.
    pub fn tiled_desc(&mut self, side: u32) -> ResourceDesc {
        let desc = self.desc(side);
        if desc.is_buffer() { desc } else { desc.with_layout(TextureLayout::UndefinedSwizzle64Kb) }
    }

    pub fn subresource(&mut self, desc: &CheckedDesc) -> u32 {
        self.word(desc.subresource_count())
    }

    pub fn position(&mut self, desc: &CheckedDesc) -> Position {
        let size = desc.mip_extent(0);
        let unit = self.pick(&[4, 1]);
        let [x, y, z] = [size.width, size.height, size.depth].map(|side| self.word(side / unit));
        Position::new(x.wrapping_mul(unit), y.wrapping_mul(unit), z)
    }

    pub fn texel_box(&mut self, desc: &CheckedDesc) -> TexelBox {
        let (Position { x, y, z }, unit) = (self.position(desc), self.pick(&[4, 1]));
        let mut from =
            |start: u32, unit| start..start.wrapping_add(self.count(2).wrapping_mul(unit));
        let rows = if desc.height == 1 { 1 } else { unit };
        TexelBox::new(from(x, unit), from(y, rows), from(z, 1))
    }

    pub fn rect(&mut self) -> Rect {
        let [left, top, width, height] = [(); 4].map(|()| self.word(12) as i32);
        Rect::new(left, top, left.wrapping_add(width), top.wrapping_add(height))
    }

    pub fn tile(&mut self, tiling: &ResourceTiling) -> TileCoordinate {
        let subresource = self.subresource(tiling.desc());
        let size = tiling.subresource(subresource).map_or(Extent::new(1, 1, 1), |it| it.tiles);
        let [x, y, z] = [size.width, size.height, size.depth].map(|side| self.word(side));
        TileCoordinate::new(x, y, z, subresource)
    }

    pub fn tile_region(&mut self, tiling: &ResourceTiling) -> TileRegion {
        match self.below(3) {
            0 => TileRegion::run(self.tile(tiling), self.count(3)),
            1 => {
                let size = Extent::new(self.count(2), self.count(2), self.count(1));
                TileRegion::boxed(self.tile(tiling), size)
            }
            _ => tiling.whole_region(),
        }
    }

    /// Ranges that most often have as many tiles as `regions`.
    pub fn tile_ranges(&mut self, regions: &[TileRegion], heap_tiles: u32) -> Vec<TileRange> {
        let range = |region: &TileRegion| {
            let count = self.unless(10, region.size.tile_count() as u32, |input| input.word(4));
            let offset = self.word(heap_tiles);
            self.pick(&[
                TileRange::Heap { offset, count },
                TileRange::ReuseSingleTile { offset, count },
                TileRange::Null { count },
                TileRange::Skip { count },
            ])
        };
        regions.iter().map(range).collect()
    }
}
