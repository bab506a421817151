//! The rules of `CopyResource`.

use super::formats::{Block, check_compatible};
use super::surface::whole_subresource;
use super::{CheckedCopy, CopyEnd, CopyError, TextureEnd};
use crate::{CheckedDesc, Extent, FormatKind, Subresource};

impl CheckedDesc {
    /// Checks COPY-6 for a copy of all of `src` into this resource, where `same_resource` says
    /// that the two are one. Gives a copy for each mip and plane; for buffers, none.
    pub fn check_copy_from<'a>(
        &'a self,
        src: &'a Self,
        same_resource: bool,
    ) -> Result<impl Iterator<Item = CheckedCopy> + 'a, CopyError> {
        if same_resource {
            return Err(CopyError::SameResource);
        }
        check_alike(src, self)?;
        let mips = match self.format.kind() {
            _ if self.is_buffer() => 0,
            // A feedback map records all of its mips in one level.
            FormatKind::Feedback => 1,
            _ => u32::from(self.mip_levels),
        };
        let planes = 0..self.format.plane_count();
        let levels = planes
            .flat_map(move |plane| (0..mips).map(move |mip| Subresource { mip, slice: 0, plane }));
        Ok(levels.map(move |first| copy_level(src, self, first)))
    }
}

fn check_alike(src: &CheckedDesc, dst: &CheckedDesc) -> Result<(), CopyError> {
    if src.dimension != dst.dimension {
        return Err(CopyError::DimensionsDiffer { src: src.dimension, dst: dst.dimension });
    }
    if src.is_buffer() {
        let differ = CopyError::BufferSizesDiffer { src: src.width, dst: dst.width };
        return if src.width == dst.width { Ok(()) } else { Err(differ) };
    }
    check_compatible(src.format, dst.format)?;
    let blocks = |desc: &CheckedDesc| Block::of(desc.format).cover(desc.mip_extent(0));
    if blocks(src) != blocks(dst) {
        return Err(CopyError::SizesDiffer { src: blocks(src), dst: blocks(dst) });
    }
    let (src_mips, src_slices) = (src.mip_levels, src.array_size());
    let (dst_mips, dst_slices) = (dst.mip_levels, dst.array_size());
    if (src_mips, src_slices) != (dst_mips, dst_slices) {
        return Err(CopyError::SubresourcesDiffer { src_mips, src_slices, dst_mips, dst_slices });
    }
    if src.sample_desc != dst.sample_desc {
        return Err(CopyError::SampleDescsDiffer { src: src.sample_desc, dst: dst.sample_desc });
    }
    let is_feedback = src.format.is_feedback();
    if is_feedback && src.sampler_feedback_mip_region != dst.sampler_feedback_mip_region {
        return Err(CopyError::MipRegionsDiffer);
    }
    Ok(())
}

fn copy_level(src: &CheckedDesc, dst: &CheckedDesc, first: Subresource) -> CheckedCopy {
    let (from, to) = (level(src, first), level(dst, first));
    // Compressed mips round up to whole blocks where those of an integer format round down.
    let (a, b) = (from.mip_blocks, to.mip_blocks);
    CheckedCopy {
        src: CopyEnd::Texture(from),
        dst: CopyEnd::Texture(to),
        blocks: Extent::new(a.width.min(b.width), a.height.min(b.height), a.depth),
        block_bytes: Block::of(whole_subresource(src, first).1).bytes,
        array_slices: src.array_size(),
        with_all_planes: true,
    }
}

fn level(desc: &CheckedDesc, first: Subresource) -> TextureEnd {
    let (mut end, _) = whole_subresource(desc, first);
    if desc.format.is_feedback() {
        let region = desc.sampler_feedback_mip_region;
        end.mip_blocks =
            Block { width: region.width, height: region.height, bytes: 0 }.cover(end.mip_blocks);
    }
    end
}
