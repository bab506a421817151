//! Texels in the CPU's memory, handled as rows of blocks so that BC formats need no special case.

use douze::Format;
use image::RgbaImage;

/// A rectangle of texels that starts on a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Area {
    pub fn whole(width: u32, height: u32) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// The texels in both, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.width).min(other.x + other.width);
        let bottom = (self.y + self.height).min(other.y + other.height);
        (x < right && y < bottom).then(|| Self { x, y, width: right - x, height: bottom - y })
    }

    /// The same area, seen from the corner of one that contains it.
    pub fn within(self, outer: Self) -> Self {
        Self { x: self.x - outer.x, y: self.y - outer.y, ..self }
    }

    /// Grown to the right and down to whole blocks.
    pub fn in_whole_blocks(self, format: Format) -> Self {
        let width = self.width.next_multiple_of(format.block_width());
        Self { width, height: self.height.next_multiple_of(format.block_height()), ..self }
    }

    /// Cut into squares of `side` texels, and what remains at the edges.
    pub fn tiles(self, side: u32) -> impl Iterator<Item = Self> {
        let starts = move |first: u32, length: u32| (first..first + length).step_by(side as usize);
        starts(self.y, self.height).flat_map(move |y| {
            let tile = move |x| self.intersection(Self { x, y, width: side, height: side });
            starts(self.x, self.width).filter_map(tile)
        })
    }
}

/// Tightly packed rows of blocks.
pub struct Surface {
    pub format: Format,
    pub area: Area,
    pub bytes: Vec<u8>,
}

impl From<RgbaImage> for Surface {
    fn from(image: RgbaImage) -> Self {
        let area = Area::whole(image.width(), image.height());
        Self { format: Format::R8G8B8A8Unorm, area, bytes: image.into_raw() }
    }
}

impl Surface {
    pub fn zeroed(format: Format, width: u32, height: u32) -> Self {
        let mut surface = Self { format, area: Area::whole(width, height), bytes: Vec::new() };
        let rows = height.div_ceil(format.block_height()) as usize;
        surface.bytes = vec![0; surface.row_bytes(width) * rows];
        surface
    }

    /// The rows of blocks that cover `area`.
    pub fn rows(&self, area: Area) -> impl Iterator<Item = &[u8]> {
        self.row_ranges(area).map(|row| &self.bytes[row])
    }

    /// Overwrites `area` with the start of each of `rows`.
    pub fn write_rows<'a>(&mut self, area: Area, rows: impl Iterator<Item = &'a [u8]>) {
        for (range, row) in self.row_ranges(area).zip(rows) {
            let length = range.len();
            self.bytes[range].copy_from_slice(&row[..length]);
        }
    }

    fn row_ranges(&self, area: Area) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (pitch, block) = (self.row_bytes(self.area.width), self.format.block_height());
        let (start, end) = (self.row_bytes(area.x), self.row_bytes(area.x + area.width));
        let rows = area.y / block..(area.y + area.height).div_ceil(block);
        rows.map(move |row| row as usize * pitch + start..row as usize * pitch + end)
    }

    fn row_bytes(&self, texels: u32) -> usize {
        (texels.div_ceil(self.format.block_width()) * self.format.block_bytes()) as usize
    }
}
