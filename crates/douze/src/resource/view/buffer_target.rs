//! Render target views of buffers. Each has a texture of one row, which passes draw to in its place.

use std::sync::Arc;

use douze_types::{
    CheckedBufferView, CheckedTextureView, CheckedView, HeapFlags, HeapType, ResourceDesc,
    ResourceFlags, ResourceStates, ViewError, ViewKind,
};
use douze_vk::{BufferTarget, Content};

use super::Target;
use super::cache::{Subject, View};
use crate::device::DeviceShared;
use crate::{Resource, Result};

/// Texels of a buffer that are drawn to.
pub(crate) struct DrawnTexels {
    pub texels: CheckedBufferView,
    /// How draws see them.
    pub checked: CheckedTextureView,
    texture: Resource,
    pub for_encoder: BufferTarget,
}

impl DeviceShared {
    #[cold]
    pub(super) fn create_buffer_target(
        &self,
        buffer: &Resource,
        texels: CheckedBufferView,
    ) -> Result<Arc<View>> {
        let start = buffer.buffer_range(texels.offset, texels.size)?;
        let texel_size = u64::from(texels.format.block_bytes());
        if !start.offset.is_multiple_of(texel_size) {
            let (offset, alignment) = (start.offset, texel_size);
            return Err(ViewError::OffsetMisaligned { offset, alignment }.into());
        }
        // Simultaneous access keeps it in one layout, so it needs no transitions.
        let flags = ResourceFlags::ALLOW_RENDER_TARGET | ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS;
        let width = (texels.size / texel_size) as u32;
        let desc = ResourceDesc::texture_2d(texels.format, width, 1).with_flags(flags);
        let (heap, state) = (HeapType::Default.into(), ResourceStates::COMMON.into());
        let texture = self.create_committed(&heap, HeapFlags::CREATE_NOT_ZEROED, &desc, &state)?;
        texture.set_name("the texture behind a buffer's render target view");

        let checked = self.viewed(&texture).check_rtv(None)?;
        let plan = texture.plan_raw_view(ViewKind::RenderTarget, &CheckedView::Texture(checked))?;
        let raw = plan.map(|plan| texture.create_raw_view(&plan)).transpose()?;
        let for_encoder = BufferTarget { image: texture.texture()?.image.raw(), start, width };
        let drawn = DrawnTexels { texels, checked, texture, for_encoder };
        self.publish_view(buffer, Subject::DrawnTexels(Box::new(drawn)), raw, Content::Target)
    }
}

impl Target {
    /// What it covers, if it is of a buffer.
    #[inline]
    pub fn drawn_texels(&self) -> Option<&DrawnTexels> {
        if let Subject::DrawnTexels(drawn) = &self.view.subject { Some(drawn) } else { None }
    }

    /// The texture that a pass draws to.
    #[inline]
    pub fn attached(&self) -> &Resource {
        self.drawn_texels().map_or(&self.resource, |drawn| &drawn.texture)
    }
}
