//! Descriptions of resources and heaps, and the geometry of copies.

use douze::*;

use super::Convert;
use crate::error::Result;
use crate::sys::*;

macro_rules! resource_desc {
    ($type:ident $(, $region:ident)?) => {
        impl Convert<ResourceDesc> for $type {
            #[inline]
            fn convert(&self) -> Result<ResourceDesc> {
                let DXGI_SAMPLE_DESC { Count: count, Quality: quality } = self.SampleDesc;
                let [.., sampler_feedback_mip_region] = [MipRegion::NONE, $(self.$region.into())?];
                Ok(ResourceDesc {
                    dimension: self.Dimension.convert()?,
                    alignment: self.Alignment,
                    width: self.Width,
                    height: self.Height,
                    depth_or_array_size: self.DepthOrArraySize,
                    mip_levels: self.MipLevels,
                    format: self.Format.convert()?,
                    sample_desc: SampleDesc { count, quality },
                    layout: self.Layout.convert()?,
                    flags: self.Flags.convert()?,
                    sampler_feedback_mip_region,
                })
            }
        }

        impl From<ResourceDesc> for $type {
            #[inline]
            fn from(desc: ResourceDesc) -> Self {
                let SampleDesc { count, quality } = desc.sample_desc;
                Self {
                    Dimension: desc.dimension as u32,
                    Alignment: desc.alignment,
                    Width: desc.width,
                    Height: desc.height,
                    DepthOrArraySize: desc.depth_or_array_size,
                    MipLevels: desc.mip_levels,
                    Format: desc.format as u32,
                    SampleDesc: DXGI_SAMPLE_DESC { Count: count, Quality: quality },
                    Layout: desc.layout as u32,
                    Flags: desc.flags.bits(),
                    $($region: desc.sampler_feedback_mip_region.into(),)?
                }
            }
        }
    };
}

resource_desc!(D3D12_RESOURCE_DESC);
resource_desc!(D3D12_RESOURCE_DESC1, SamplerFeedbackMipRegion);

impl From<D3D12_MIP_REGION> for MipRegion {
    fn from(region: D3D12_MIP_REGION) -> Self {
        Self { width: region.Width, height: region.Height, depth: region.Depth }
    }
}

impl From<MipRegion> for D3D12_MIP_REGION {
    fn from(region: MipRegion) -> Self {
        Self { Width: region.width, Height: region.height, Depth: region.depth }
    }
}

impl From<AllocationInfo> for D3D12_RESOURCE_ALLOCATION_INFO {
    #[inline]
    fn from(info: AllocationInfo) -> Self {
        Self { SizeInBytes: info.size_in_bytes, Alignment: info.alignment }
    }
}

impl Convert<HeapProperties> for D3D12_HEAP_PROPERTIES {
    #[inline]
    fn convert(&self) -> Result<HeapProperties> {
        Ok(HeapProperties {
            heap_type: self.Type.convert()?,
            cpu_page_property: self.CPUPageProperty.convert()?,
            memory_pool_preference: self.MemoryPoolPreference.convert()?,
            creation_node_mask: self.CreationNodeMask,
            visible_node_mask: self.VisibleNodeMask,
        })
    }
}

/// A node mask of 0 means the first node, and is reported as that.
impl From<HeapProperties> for D3D12_HEAP_PROPERTIES {
    fn from(heap: HeapProperties) -> Self {
        Self {
            Type: heap.heap_type as u32,
            CPUPageProperty: heap.cpu_page_property as u32,
            MemoryPoolPreference: heap.memory_pool_preference as u32,
            CreationNodeMask: heap.creation_node_mask.max(1),
            VisibleNodeMask: heap.visible_node_mask.max(1),
        }
    }
}

impl Convert<ClearValue> for D3D12_CLEAR_VALUE {
    fn convert(&self) -> Result<ClearValue> {
        let format: Format = self.Format.convert()?;
        Ok(if format.is_depth() {
            // SAFETY: the format is this union's tag.
            let value = unsafe { self.Anonymous.DepthStencil };
            ClearValue::DepthStencil { format, depth: value.Depth, stencil: value.Stencil }
        } else {
            // SAFETY: as above.
            ClearValue::Color { format, color: unsafe { self.Anonymous.Color } }
        })
    }
}

impl Convert<PlacedFootprint> for D3D12_PLACED_SUBRESOURCE_FOOTPRINT {
    #[inline]
    fn convert(&self) -> Result<PlacedFootprint> {
        let given = &self.Footprint;
        let footprint = SubresourceFootprint {
            format: given.Format.convert()?,
            width: given.Width,
            height: given.Height,
            depth: given.Depth,
            row_pitch: given.RowPitch,
        };
        Ok(PlacedFootprint { offset: self.Offset, footprint })
    }
}

impl From<PlacedFootprint> for D3D12_PLACED_SUBRESOURCE_FOOTPRINT {
    #[inline]
    fn from(PlacedFootprint { offset, footprint }: PlacedFootprint) -> Self {
        Self {
            Offset: offset,
            Footprint: D3D12_SUBRESOURCE_FOOTPRINT {
                Format: footprint.format as u32,
                Width: footprint.width,
                Height: footprint.height,
                Depth: footprint.depth,
                RowPitch: footprint.row_pitch,
            },
        }
    }
}

impl Convert<TexelBox> for D3D12_BOX {
    #[inline]
    fn convert(&self) -> Result<TexelBox> {
        let Self { left, top, front, right, bottom, back } = *self;
        Ok(TexelBox { left, top, front, right, bottom, back })
    }
}

impl Convert<Rect> for RECT {
    #[inline]
    fn convert(&self) -> Result<Rect> {
        Ok(Rect::new(self.left, self.top, self.right, self.bottom))
    }
}

impl Convert<Viewport> for D3D12_VIEWPORT {
    #[inline]
    fn convert(&self) -> Result<Viewport> {
        Ok(Viewport {
            x: self.TopLeftX,
            y: self.TopLeftY,
            width: self.Width,
            height: self.Height,
            min_depth: self.MinDepth,
            max_depth: self.MaxDepth,
        })
    }
}

impl Convert<TileCoordinate> for D3D12_TILED_RESOURCE_COORDINATE {
    fn convert(&self) -> Result<TileCoordinate> {
        Ok(TileCoordinate::new(self.X, self.Y, self.Z, self.Subresource))
    }
}

impl Convert<TileRegionSize> for D3D12_TILE_REGION_SIZE {
    fn convert(&self) -> Result<TileRegionSize> {
        let size = Extent::new(self.Width, self.Height.into(), self.Depth.into());
        Ok(TileRegionSize::from_fields(self.NumTiles, self.UseBox != 0, size)?)
    }
}
