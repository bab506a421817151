//! The textures that a list fills before anything could read them.
//!
//! A new committed texture must read as zeros, and nearly every one is uploaded straight away. If
//! that upload is in the submission that would zero it, the zeros can be left out.

use ash::vk;
use douze_types::{ResourceStates, SubresourceRange};

use crate::Resource;

#[derive(Default)]
pub(crate) struct Overwrites {
    /// Whether the list may have read a texture, after which no more are noted.
    pub has_read: bool,
    /// The texture that is being filled in order, and the index of its next subresource.
    filling: (usize, u32),
    /// The images that it has filled.
    pub images: Vec<vk::Image>,
}

impl Overwrites {
    pub fn clear(&mut self) {
        (self.has_read, self.filling) = Default::default();
        self.images.clear();
    }

    /// Notes a command that uses `resource` in `states`.
    #[inline]
    pub fn note_access(&mut self, resource: &Resource, states: ResourceStates) {
        self.has_read |= states != ResourceStates::COPY_DEST && resource.0.texture.is_some();
    }

    /// Notes a copy that is certain to write every texel of `range`.
    pub fn note_subresource(&mut self, texture: &Resource, range: &SubresourceRange) {
        let desc = texture.desc();
        let slice = range.first_slice + range.first_plane * desc.array_size();
        let index = range.first_mip + slice * desc.mip_count();
        if index == 0 || self.filling == (texture.id(), index) {
            self.filling = (texture.id(), index + 1);
            if index + 1 == desc.subresource_count() && !self.has_read {
                self.images.extend(texture.0.texture.iter().map(|it| it.image_ref().raw));
            }
        }
    }
}
