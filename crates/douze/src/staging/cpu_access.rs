//! The CPU's access to textures in CUSTOM and GPU_UPLOAD heaps.
//!
//! Those textures are optimally tiled like any other, so they keep the size that allocation info
//! reports, and their texels travel through a queue of their own.

use douze_types::{
    CommandListType, CopySide, HeapType, Pitches, ResourceDimension, ResourceStates, TexelBox,
};

use super::reader::Reader;
use super::texels::Texels;
use crate::debug::Part;
use crate::{CommandQueue, Device, Resource, Result, UsageError};

impl Device {
    /// Writes `area` of a subresource, or all of it, from rows that are spaced by `pitches`. The
    /// texels are in place when it returns.
    ///
    /// The texture is in COMMON, in a heap that the CPU can see, and is not a depth-stencil target.
    #[doc(alias = "WriteToSubresource")]
    #[track_caller]
    pub fn write_to_subresource(
        &self,
        texture: &Resource,
        subresource: u32,
        area: Option<TexelBox>,
        data: &[u8],
        pitches: Pitches,
    ) -> Result<()> {
        let texels = Texels::in_box(
            (texture, subresource),
            CopySide::Destination,
            area,
            pitches,
            data.len(),
        )?;
        self.queue_for_cpu_access(texture, subresource, true)?.upload_texels(
            &texels,
            ResourceStates::COMMON,
            data,
        )
    }

    /// Reads `area` of a subresource, or all of it, into rows that are spaced by `pitches`. The
    /// bytes between the rows are kept.
    ///
    /// The texture is as for [`write_to_subresource`](Self::write_to_subresource).
    #[doc(alias = "ReadFromSubresource")]
    #[track_caller]
    pub fn read_from_subresource(
        &self,
        texture: &Resource,
        subresource: u32,
        area: Option<TexelBox>,
        data: &mut [u8],
        pitches: Pitches,
    ) -> Result<()> {
        let texels =
            Texels::in_box((texture, subresource), CopySide::Source, area, pitches, data.len())?;
        let queue = self.queue_for_cpu_access(texture, subresource, false)?;
        Reader::read_texels(&queue, &texels, ResourceStates::COMMON, data)
    }

    /// A new queue, which no wait on the caller's queues can hold back.
    #[track_caller]
    fn queue_for_cpu_access(
        &self,
        texture: &Resource,
        subresource: u32,
        writes: bool,
    ) -> Result<CommandQueue> {
        texture.check_texture_mappable(subresource)?;
        texture.check_cpu_access(
            Part::Subresources(texture.desc().subresource_range(subresource)?),
            writes,
        )?;
        Ok(self.create_command_queue(CommandListType::Copy))
    }
}

impl Resource {
    /// Checks what D3D12's `Map` checks of a texture (MAP-1, MAP-5). There is no pointer to give,
    /// and [`Device::write_to_subresource`] needs no such call before it.
    pub fn check_texture_mappable(&self, subresource: u32) -> Result<()> {
        self.texture()?;
        let (desc, heap) = (self.desc(), self.get_heap_properties().map(|(heap, _)| heap));
        if !heap.is_some_and(|heap| heap.is_cpu_visible()) {
            let heap_type = heap.map_or(HeapType::Default, |heap| heap.heap_type);
            return Err(UsageError::TextureNotMappable { heap_type }.into());
        }
        desc.subresource(subresource)?;
        if desc.dimension == ResourceDimension::Texture3d && desc.mip_levels > 1 {
            return Err(UsageError::VolumeWithMipsNotMappable { mips: desc.mip_levels }.into());
        }
        Ok(())
    }
}
