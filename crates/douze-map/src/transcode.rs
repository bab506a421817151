//! The dispatches and transfers that transcode sampler feedback.
//!
//! A decoded texture need not allow unordered access, so the shader works on tightly packed bytes
//! in scratch memory, and a transfer moves those to or from the decoded resource.

use ash::vk;
use douze_types::{CheckedDesc, FeedbackKind, TranscodeArea};

/// The threads in a group of `transcode.hlsl`.
const GROUP_SIZE: u32 = 128;
/// Within every device's limit of 65535.
const GROUPS_PER_ROW: u32 = 32768;
/// One slice of the largest map, and within every device's storage buffer range.
const MAX_PASS_BYTES: u32 = 16 << 20;
/// The largest `minStorageBufferOffsetAlignment` that Vulkan allows.
const PASS_ALIGNMENT: u64 = 256;

/// One dispatch, and the bytes that it reads or writes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TranscodePass {
    /// What it transcodes.
    pub area: TranscodeArea,
    /// Where its bytes start in the scratch memory.
    pub offset: u64,
    /// How many bytes there are.
    pub bytes: u32,
}

/// The passes of one call, which have separate scratch bytes and so can run together.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct TranscodePlan {
    /// The passes.
    pub passes: Vec<TranscodePass>,
    /// The scratch memory that they need.
    pub scratch_size: u64,
}

impl TranscodePlan {
    /// Plans the areas of a checked call.
    pub fn new(areas: &[TranscodeArea]) -> Self {
        let mut plan = Self::default();
        for area in areas {
            let slice_bytes = area.size.width * area.size.height;
            let step = (MAX_PASS_BYTES / slice_bytes).max(1);
            for first in area.slices.clone().step_by(step as usize) {
                let slices = first..area.slices.end.min(first + step);
                let (offset, bytes) = (plan.scratch_size, slice_bytes * (slices.end - first));
                let area = TranscodeArea { slices, ..area.clone() };
                plan.passes.push(TranscodePass { area, offset, bytes });
                plan.scratch_size += u64::from(bytes).next_multiple_of(PASS_ALIGNMENT);
            }
        }
        plan
    }
}

impl TranscodePass {
    /// The push constants of `transcode.hlsl`.
    pub fn constants(&self, map: &CheckedDesc) -> [u32; 15] {
        let TranscodeArea { mip, ref slices, map_origin: [x, y], size, grid, .. } = self.area;
        let (texture, region) = (map.mip_extent(0), map.sampler_feedback_mip_region);
        let is_min_mip = FeedbackKind::of(map.format) == Some(FeedbackKind::MinMip);
        [
            x,
            y,
            size.width,
            size.height,
            grid.width,
            grid.height,
            texture.width,
            texture.height,
            region.width.trailing_zeros(),
            region.height.trailing_zeros(),
            slices.start,
            self.bytes,
            mip,
            if is_min_mip { map.mip_count() } else { 0 },
            GROUPS_PER_ROW,
        ]
    }

    /// The thread groups, which have a thread for each byte.
    pub fn groups(&self) -> [u32; 3] {
        let groups = self.bytes.div_ceil(GROUP_SIZE);
        [groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW), 1]
    }

    /// The transfer to or from a decoded texture, if the scratch memory starts at `scratch_offset`.
    pub fn texture_region(&self, scratch_offset: u64) -> vk::BufferImageCopy {
        let TranscodeArea { mip, ref slices, decoded_origin, size, .. } = self.area;
        let [x, y] = decoded_origin.map(u32::cast_signed);
        vk::BufferImageCopy::default()
            .buffer_offset(scratch_offset + self.offset)
            .image_subresource(vk::ImageSubresourceLayers {
                aspect_mask: vk::ImageAspectFlags::COLOR,
                mip_level: mip,
                base_array_layer: slices.start,
                layer_count: slices.end - slices.start,
            })
            .image_offset(vk::Offset3D { x, y, z: 0 })
            .image_extent(vk::Extent3D { width: size.width, height: size.height, depth: 1 })
    }
}

#[cfg(test)]
mod tests {
    use douze_types::Extent;

    use super::*;

    #[test]
    fn a_huge_array_is_cut_into_passes_that_every_device_can_dispatch() {
        let size = Extent::new(4096, 2048, 1);
        let (map_origin, decoded_origin) = ([0, 0], [0, 0]);
        let area =
            TranscodeArea { mip: 0, slices: 0..5, map_origin, decoded_origin, size, grid: size };
        let plan = TranscodePlan::new(&[area]);
        let passes = plan.passes.iter().map(|pass| (pass.area.slices.clone(), pass.groups()));
        let expected = [(0..2, [32768, 4, 1]), (2..4, [32768, 4, 1]), (4..5, [32768, 2, 1])];
        assert_eq!(passes.collect::<Vec<_>>(), expected);
        assert_eq!((plan.passes[2].offset, plan.scratch_size), (32 << 20, 40 << 20));
    }
}
