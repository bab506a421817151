//! Where each numbered tile lies in a Vulkan sparse resource.

use std::hash::Hash;
use std::ops::Range;

use ash::vk;
use douze_types::{
    CheckedDesc, Extent, MipPacking, ResourceTiling, TILE_BYTES, TileError, TilePlace,
    standard_tile_shape,
};

use crate::TileTable;

/// The binds of one or more sparse resources.
#[derive(Debug, Clone, Default)]
pub struct SparseBinds {
    /// Binds by byte offset: those of a buffer, or of an image's mip tail.
    pub opaque: Vec<vk::SparseMemoryBind>,
    /// Binds by texel offset.
    pub image: Vec<vk::SparseImageMemoryBind>,
}

/// The tiling of a reserved resource, with what the driver said about its Vulkan object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SparseLayout {
    tiling: ResourceTiling,
    aspect: vk::ImageAspectFlags,
    tail_offset: u64,
    tail_stride: u64,
    tail_size: u64,
}

impl SparseLayout {
    /// The layout of a sparse buffer of whole tiles, or of a sparse image with these `aspects`
    /// from `vkGetImageSparseMemoryRequirements`. Refuses what D3D12's tiles cannot express.
    pub fn new(
        desc: &CheckedDesc,
        memory: &vk::MemoryRequirements,
        aspects: &[vk::SparseImageMemoryRequirements],
    ) -> Result<Self, TileError> {
        let refuse = |cause| Err(TileError::DriverLayout { format: desc.format, cause });
        if !TILE_BYTES.is_multiple_of(memory.alignment) {
            return refuse("blocks larger than 64 KiB");
        }
        let image = match aspects {
            [] if desc.is_buffer() => &vk::SparseImageMemoryRequirements::default(),
            [image] => image,
            _ => return refuse("separately bound metadata or planes"),
        };
        let vk::SparseImageFormatProperties { aspect_mask, image_granularity, flags } =
            image.format_properties;
        let vk::Extent3D { width, height, depth } = image_granularity;
        let standard = standard_tile_shape(desc.dimension, desc.format, desc.sample_desc.count);
        // Some drivers count a compressed format's granularity in blocks, others in texels.
        let shapes = [(1, 1), (desc.format.block_width(), desc.format.block_height())]
            .map(|(x, y)| Some(Extent::new(width * x, height * y, depth)));
        if !desc.is_buffer() && !shapes.contains(&standard) {
            return refuse("a tile shape of its own");
        }

        let first_mip = image.image_mip_tail_first_lod;
        let tail_size = image.image_mip_tail_size;
        let has_tail = first_mip < desc.mip_count() && tail_size > 0;
        let shared_tail = flags.contains(vk::SparseImageFormatFlags::SINGLE_MIPTAIL);
        if has_tail && shared_tail && desc.array_size() > 1 {
            return refuse("one run of packed mips for all array slices");
        }
        let tiles = u32::try_from(tail_size.div_ceil(TILE_BYTES)).unwrap_or(u32::MAX);
        Ok(Self {
            tiling: ResourceTiling::new(desc, has_tail.then_some(MipPacking { first_mip, tiles }))?,
            aspect: aspect_mask,
            tail_offset: image.image_mip_tail_offset,
            tail_stride: image.image_mip_tail_stride,
            tail_size,
        })
    }

    /// The tiling that D3D12 reports.
    pub const fn tiling(&self) -> &ResourceTiling {
        &self.tiling
    }

    /// Appends the binds that give the `touched` tiles their mappings in `table`. `memory` says
    /// where a heap starts. The runs may overlap and come in any order; they are sorted in place.
    pub fn plan_binds<H: Clone + Eq + Hash>(
        &self,
        table: &TileTable<H>,
        touched: &mut Vec<Range<u32>>,
        memory: impl Fn(&H) -> (vk::DeviceMemory, u64),
        binds: &mut SparseBinds,
    ) {
        touched.sort_unstable_by_key(|tiles| tiles.start);
        touched.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        for run in touched.iter().flat_map(|tiles| table.runs(tiles.clone())) {
            let mut tiles = run.tiles.clone();
            while let Some(place) = self.tiling.locate(tiles.start).filter(|_| !tiles.is_empty()) {
                let backing = run.backing.map_or((vk::DeviceMemory::null(), 0), |(heap, first)| {
                    let (memory, start) = memory(heap);
                    (memory, start + bytes(first + (tiles.start - run.tiles.start)))
                });
                tiles.start += self.bind_row(place, tiles.end - tiles.start, backing, binds);
            }
        }
    }

    /// Binds up to `wanted` tiles from `place` to the end of its row, and returns how many. A bind
    /// stays within a row because Vulkan does not say how it orders rows in memory.
    fn bind_row(
        &self,
        place: TilePlace,
        wanted: u32,
        (memory, memory_offset): (vk::DeviceMemory, u64),
        binds: &mut SparseBinds,
    ) -> u32 {
        let flags = vk::SparseMemoryBindFlags::empty();
        let opaque = |resource_offset, size| vk::SparseMemoryBind {
            resource_offset,
            size,
            memory,
            memory_offset,
            flags,
        };
        match place {
            TilePlace::Standard { position: [x, ..], .. } if self.tiling.desc().is_buffer() => {
                binds.opaque.push(opaque(bytes(x), bytes(wanted)));
                wanted
            }
            TilePlace::Packed { slice, index } => {
                let count = wanted.min(self.tiling.packed_mips().tiles - index);
                let tail = self.tail_offset + u64::from(slice) * self.tail_stride;
                let size = bytes(count).min(self.tail_size - bytes(index));
                binds.opaque.push(opaque(tail + bytes(index), size));
                count
            }
            TilePlace::Standard { mip, slice, position, tiles } => {
                let count = wanted.min(tiles.width - position[0]);
                let texels = self.tiling.texels(mip, position, Extent::new(count, 1, 1));
                let [x, y, z] = [texels.left, texels.top, texels.front].map(u32::cast_signed);
                let Extent { width, height, depth } = texels.extent();
                binds.image.push(vk::SparseImageMemoryBind {
                    subresource: vk::ImageSubresource {
                        aspect_mask: self.aspect,
                        mip_level: mip,
                        array_layer: slice,
                    },
                    offset: vk::Offset3D { x, y, z },
                    extent: vk::Extent3D { width, height, depth },
                    memory,
                    memory_offset,
                    flags,
                });
                count
            }
        }
    }
}

fn bytes(tiles: u32) -> u64 {
    u64::from(tiles) * TILE_BYTES
}
