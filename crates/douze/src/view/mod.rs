//! Views as objects: a resource, and one of the Vulkan views that it keeps.

mod cache;
mod create;

use ash::vk;
use douze_types::{
    CheckedTextureView, CheckedView, DepthStencilViewDesc, RenderTargetViewDesc,
    ShaderResourceViewDesc, UnorderedAccessViewDesc,
};

pub(crate) use cache::{CachedView, TextureView, ViewCache, ViewId};
pub(crate) use create::ShaderView;

use crate::{Device, Resource, Result};

/// Part of a resource, as shaders read it. It keeps the resource alive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShaderResourceView {
    pub(crate) resource: Resource,
    pub(crate) view: ShaderView,
}

/// Part of a resource, as shaders write it. It keeps the resource alive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnorderedAccessView {
    pub(crate) resource: Resource,
    pub(crate) view: ShaderView,
}

/// One mip of a texture, as it is drawn to. It keeps the texture alive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RenderTargetView {
    pub(crate) resource: Resource,
    pub(crate) id: ViewId,
}

/// One mip of a texture, for depth and stencil tests. It keeps the texture alive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DepthStencilView {
    pub(crate) resource: Resource,
    pub(crate) id: ViewId,
}

impl Device {
    /// A view of `resource` for shaders to read. With no description, it is all of a texture in
    /// the texture's own format. Asking for the same view again makes no Vulkan call.
    pub fn shader_resource_view(
        &self,
        resource: &Resource,
        desc: Option<&ShaderResourceViewDesc>,
    ) -> Result<ShaderResourceView> {
        Ok(ShaderResourceView {
            view: self.shared().srv(resource, desc)?,
            resource: resource.clone(),
        })
    }

    /// A view of `resource` for shaders and clears to write. With no description, it is mip 0 of
    /// a texture in the texture's own format. A counter belongs to a descriptor, not to this.
    pub fn unordered_access_view(
        &self,
        resource: &Resource,
        desc: Option<&UnorderedAccessViewDesc>,
    ) -> Result<UnorderedAccessView> {
        Ok(UnorderedAccessView {
            view: self.shared().uav(resource, None, desc)?,
            resource: resource.clone(),
        })
    }

    /// A view of `resource` to draw to. With no description, it is mip 0 in the texture's format.
    pub fn render_target_view(
        &self,
        resource: &Resource,
        desc: Option<&RenderTargetViewDesc>,
    ) -> Result<RenderTargetView> {
        Ok(RenderTargetView { id: self.shared().rtv(resource, desc)?, resource: resource.clone() })
    }

    /// A view of `resource` for depth and stencil tests. With no description, it is mip 0 in the
    /// texture's format, and writable.
    pub fn depth_stencil_view(
        &self,
        resource: &Resource,
        desc: Option<&DepthStencilViewDesc>,
    ) -> Result<DepthStencilView> {
        Ok(DepthStencilView { id: self.shared().dsv(resource, desc)?, resource: resource.clone() })
    }
}

macro_rules! shader_view_methods {
    ($($view:ident),+) => {$(
        impl $view {
            /// The resource that it views.
            pub fn resource(&self) -> &Resource {
                &self.resource
            }

            /// What it covers, with nothing left open.
            pub fn checked(&self) -> CheckedView {
                self.resource.checked_view(self.view)
            }

            /// The Vulkan view of a texture, which lives as long as the texture.
            pub fn raw_image_view(&self) -> Option<vk::ImageView> {
                match self.resource.cached_shader_view(self.view)? {
                    CachedView::Texture(view) => Some(view.raw.raw()),
                    CachedView::TypedBuffer { .. } => None,
                }
            }

            /// The Vulkan view of a typed buffer, which lives as long as the buffer.
            pub fn raw_buffer_view(&self) -> Option<vk::BufferView> {
                match self.resource.cached_shader_view(self.view)? {
                    CachedView::TypedBuffer { raw, .. } => Some(raw.raw()),
                    CachedView::Texture(_) => None,
                }
            }
        }
    )+};
}

macro_rules! target_view_methods {
    ($($view:ident),+) => {$(
        impl $view {
            /// The texture that it views.
            pub fn resource(&self) -> &Resource {
                &self.resource
            }

            /// What it covers, with nothing left open.
            pub fn checked(&self) -> &CheckedTextureView {
                &self.resource.target_view(self.id).checked
            }

            /// The Vulkan view, which lives as long as the texture.
            pub fn raw_image_view(&self) -> vk::ImageView {
                self.resource.target_view(self.id).raw.raw()
            }
        }
    )+};
}

shader_view_methods!(ShaderResourceView, UnorderedAccessView);
target_view_methods!(RenderTargetView, DepthStencilView);

impl Resource {
    /// The view with an id that was given out for this resource.
    #[inline]
    pub(crate) fn cached_entry(&self, id: ViewId) -> &cache::Entry {
        self.extras().views.get(id).expect("an id stays with the resource that gave it out")
    }

    /// The Vulkan view of that entry.
    #[inline]
    pub(crate) fn cached_view(&self, id: ViewId) -> &CachedView {
        &self.cached_entry(id).view
    }

    /// The same, for the id of a render target or depth-stencil view.
    #[inline]
    pub(crate) fn target_view(&self, id: ViewId) -> &TextureView {
        match self.cached_view(id) {
            CachedView::Texture(view) => view,
            CachedView::TypedBuffer { .. } => unreachable!("a buffer is never a target"),
        }
    }

    /// What one of its shader views covers.
    pub(crate) fn checked_view(&self, view: ShaderView) -> CheckedView {
        match view {
            ShaderView::Storage(checked) => CheckedView::Buffer(checked),
            ShaderView::Cached(id) => match self.cached_view(id) {
                CachedView::Texture(view) => CheckedView::Texture(view.checked),
                CachedView::TypedBuffer { checked, .. } => CheckedView::Buffer(*checked),
            },
        }
    }

    fn cached_shader_view(&self, view: ShaderView) -> Option<&CachedView> {
        match view {
            ShaderView::Cached(id) => Some(self.cached_view(id)),
            ShaderView::Storage(_) => None,
        }
    }
}
