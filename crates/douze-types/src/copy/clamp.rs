//! What is left of a copy that breaks a rule.
//!
//! D3D12's runtime passes such a copy on, and drivers move the blocks that both ends have. Programs
//! lean on that most with the last mips of compressed textures, which they measure in texels.

use super::formats::{Block, check_compatible};
use super::region::join;
use super::surface::Surface;
use super::{CheckedCopy, CopyEnd, CopyPart, CopySide, RegionCopy};
use crate::{CheckedDesc, Extent, Position, Profile, TexelBox};

impl RegionCopy {
    /// The part of this copy that makes sense, if there is any. Boxes and footprints grow to whole
    /// blocks and are cut to both ends, and formats need only have blocks of one size.
    pub fn clamp(
        &self,
        dst: &CheckedDesc,
        src: &CheckedDesc,
        profile: &Profile,
    ) -> Option<CheckedCopy> {
        let from = surface(CopySide::Source, (src, self.src), (dst, self.dst), profile)?;
        let to = surface(CopySide::Destination, (dst, self.dst), (src, self.src), profile)?;
        // Samples can only be drawn from one format to another, which takes views of both.
        let formats_join = check_compatible(from.format, to.format).is_ok()
            || (from.samples == 1 && from.block.bytes == to.block.bytes);
        let area = self.src_box.unwrap_or(TexelBox::whole(from.size()));
        if !formats_join || from.samples != to.samples || area.is_empty() {
            return None;
        }
        let first = from.block_at(Position::new(area.left, area.top, area.front));
        let end = from.block.cover(Extent::new(area.right, area.bottom, area.back));
        let place = to.block_at(self.position);
        let count = |[first, end, size]: [u32; 3], [place, room]: [u32; 2]| {
            let count = end.min(size).saturating_sub(first).min(room.saturating_sub(place));
            (count > 0).then_some(count)
        };
        let blocks = Extent::new(
            count([first.x, end.width, from.blocks.width], [place.x, to.blocks.width])?,
            count([first.y, end.height, from.blocks.height], [place.y, to.blocks.height])?,
            count([first.z, end.depth, from.blocks.depth], [place.z, to.blocks.depth])?,
        );
        let copy = join((&to, place), (&from, first), blocks);
        let is_inside = |end, desc: &CheckedDesc| match end {
            CopyEnd::Buffer(end) => copy.span(&end).end <= desc.width,
            CopyEnd::Texture(_) => true,
        };
        (is_inside(copy.src, src) && is_inside(copy.dst, dst)).then_some(copy)
    }
}

/// Like [`Surface::new`], but only the blocks that are copied need lie in a footprint's buffer.
fn surface(
    side: CopySide,
    (desc, part): (&CheckedDesc, CopyPart),
    other: (&CheckedDesc, CopyPart),
    profile: &Profile,
) -> Option<Surface> {
    let mut placed = match part {
        CopyPart::Footprint(placed) if desc.is_buffer() => placed,
        _ => return Surface::new(side, desc, &part, profile).ok(),
    };
    let footprint = &mut placed.footprint;
    if let (texture, CopyPart::Subresource(index)) = other
        && footprint.format.plane_count() > 1
    {
        let plane = texture.subresource(index).ok()?.plane;
        footprint.format = footprint.format.plane_format(plane);
    }
    let block = Block::of(footprint.format);
    let mut blocks = block.cover(Extent::new(footprint.width, footprint.height, footprint.depth));
    if (blocks.height, blocks.depth) == (1, 1) {
        // One row has no pitch to get wrong.
        footprint.row_pitch = blocks.width.checked_mul(block.bytes)?;
    }
    blocks.width = blocks.width.min(footprint.row_pitch / block.bytes);
    Extent { width: footprint.width, height: footprint.height, .. } = block.texels(blocks);
    Surface::footprint(side, u64::MAX, &placed, profile).ok()
}
