//! Where everything goes: the picture cut into textures, and its mips laid out on one sheet.

use douze::ResourceDesc;

use super::picture::Picture;
use super::surface::Area;

/// Textures are at most this large, so that no picture meets a device's size limit.
const TILE: u32 = 512;

/// The mips of a tile that still start on a BC block. Smaller mips of the picture are cut anew.
const TILE_MIPS: usize = 8;

/// The part of the picture that one mip of one texture holds, from its corner.
pub struct Piece {
    /// The picture's mip.
    pub level: usize,
    /// The texels of that mip.
    pub source: Area,
    /// Their place on the sheet, in whole blocks.
    pub destination: Area,
}

pub struct Tile {
    pub desc: ResourceDesc,
    /// One for each mip of the texture.
    pub pieces: Vec<Piece>,
}

/// The picture at full size, with its smaller mips in a column to the right.
pub struct Sheet {
    /// The whole sheet, up to the last texel.
    pub area: Area,
    /// The place of each mip of the picture.
    pub levels: Vec<Area>,
    pub tiles: Vec<Tile>,
}

impl Sheet {
    pub fn new(picture: &Picture) -> Self {
        let format = picture.format();
        let top = picture.mips[0].area;
        let (x, mut y) = (top.in_whole_blocks(format).width, 0);
        let (mut area, mut levels) = (top, vec![top]);
        for mip in &picture.mips[1..] {
            levels.push(Area { x, y, ..mip.area });
            area = Area::whole(
                area.width.max(x + mip.area.width),
                area.height.max(y + mip.area.height),
            );
            y += mip.area.in_whole_blocks(format).height;
        }

        let mut sheet = Self { area, levels, tiles: Vec::new() };
        for (first, mip) in picture.mips.iter().enumerate().step_by(TILE_MIPS) {
            for tile in mip.area.tiles(TILE) {
                sheet.tiles.push(sheet.cut(picture, first, tile));
            }
        }
        sheet
    }

    /// The texture whose top mip is `tile` of the picture's mip `first`.
    fn cut(&self, picture: &Picture, first: usize, tile: Area) -> Tile {
        let format = picture.format();
        let levels = (first..picture.mips.len()).take(TILE_MIPS).zip(0..);
        let piece = |(level, mip): (usize, u32)| {
            let side = TILE >> mip;
            let square = Area { x: tile.x >> mip, y: tile.y >> mip, width: side, height: side };
            let source = square.intersection(picture.mips[level].area)?;
            let (x, y) = (self.levels[level].x + source.x, self.levels[level].y + source.y);
            Some(Piece {
                level,
                source,
                destination: Area { x, y, ..source }.in_whole_blocks(format),
            })
        };
        let pieces: Vec<_> = levels.map_while(piece).collect();

        let Area { width, height, .. } = tile.in_whole_blocks(format);
        let desc = ResourceDesc::texture_2d(format, width, height).with_mips(pieces.len() as u16);
        Tile { desc, pieces }
    }
}
