//! Views: as objects here, and as descriptors in `create`.

mod buffer_target;
mod cache;
mod create;
mod named;
mod raw;

use std::sync::Arc;

use ash::vk;
use douze_types::{
    CheckedTextureView, CheckedView, DepthStencilViewDesc, RenderTargetViewDesc,
    ShaderResourceViewDesc, UnorderedAccessViewDesc, ViewKind,
};

pub(crate) use cache::{View, Views};
pub(crate) use create::TargetDesc;
pub(crate) use named::Named;

use self::cache::Subject;
use self::raw::RawView;
use crate::{Device, Resource, Result};

/// Part of a resource, as shaders read it. It keeps the resource alive.
#[derive(Debug, Clone, PartialEq)]
pub struct ShaderResourceView {
    resource: Resource,
    checked: CheckedView,
}

/// Part of a resource, as shaders write it. It keeps the resource alive.
#[derive(Debug, Clone, PartialEq)]
pub struct UnorderedAccessView {
    pub(crate) resource: Resource,
    pub(crate) checked: CheckedView,
}

/// One mip of a texture or a row of texels in a buffer, as it is drawn to. It keeps the resource alive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RenderTargetView(pub(crate) Target);

/// One mip of a texture, for depth and stencil tests. It keeps the texture alive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DepthStencilView(pub(crate) Target);

/// A render target or depth-stencil view. A list that uses it retains both `resource` and `view`.
#[derive(Clone)]
pub(crate) struct Target {
    pub resource: Resource,
    pub view: Arc<View>,
    pub checked: CheckedTextureView,
    pub raw: vk::ImageView,
}

impl Target {
    /// `None` unless `view`, which is of `resource`, can be drawn to.
    pub fn new(resource: Resource, view: Arc<View>) -> Option<Self> {
        let checked = match &view.subject {
            Subject::Texture(checked) => *checked,
            Subject::DrawnTexels(drawn) => drawn.checked,
            Subject::Buffer(_) => return None,
        };
        Some(Self { raw: view.raw.as_ref()?.image_view()?, resource, view, checked })
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.view, &other.view)
    }
}

impl Eq for Target {}

impl std::fmt::Debug for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Target").field(&self.resource).field(&self.checked).finish()
    }
}

impl Device {
    /// A view of `resource` for shaders to read. With no description, it is all of a texture in
    /// the texture's own format. Asking for the same view again makes no Vulkan call.
    pub fn shader_resource_view(
        &self,
        resource: &Resource,
        desc: Option<&ShaderResourceViewDesc>,
    ) -> Result<ShaderResourceView> {
        self.shared().check_owns(resource.0.device_id, "resource")?;
        let checked = self.shared().viewed(resource).check_srv(desc)?;
        let view = ShaderResourceView { resource: resource.clone(), checked };
        view.vulkan_view().map(|_| view)
    }

    /// A view of `resource` for shaders and clears to write. With no description, it is mip 0 of
    /// a texture in the texture's own format. A counter belongs to a descriptor, not to this.
    pub fn unordered_access_view(
        &self,
        resource: &Resource,
        desc: Option<&UnorderedAccessViewDesc>,
    ) -> Result<UnorderedAccessView> {
        self.shared().check_owns(resource.0.device_id, "resource")?;
        let checked = self.shared().viewed(resource).check_uav(desc, None)?;
        // Most are only cleared, which needs no Vulkan view, so that waits until it is asked for.
        resource.plan_raw_view(ViewKind::UnorderedAccess, &checked)?;
        Ok(UnorderedAccessView { resource: resource.clone(), checked })
    }

    /// A view of `resource` to draw to. With no description, it is mip 0 in the texture's format.
    pub fn render_target_view(
        &self,
        resource: &Resource,
        desc: Option<&RenderTargetViewDesc>,
    ) -> Result<RenderTargetView> {
        self.kept_target(resource, TargetDesc::Color(desc)).map(RenderTargetView)
    }

    /// A view of `resource` for depth and stencil tests. With no description, it is mip 0 in the
    /// texture's format, and writable.
    pub fn depth_stencil_view(
        &self,
        resource: &Resource,
        desc: Option<&DepthStencilViewDesc>,
    ) -> Result<DepthStencilView> {
        self.kept_target(resource, TargetDesc::Depth(desc)).map(DepthStencilView)
    }

    fn kept_target(&self, resource: &Resource, desc: TargetDesc<'_>) -> Result<Target> {
        let (view, _) = self.shared().target_view(resource, desc, true)?;
        Ok(Target::new(resource.clone(), view).ok_or(crate::UsageError::NotATexture)?)
    }
}

macro_rules! shader_view_methods {
    ($($view:ident: $kind:ident),+) => {$(
        impl $view {
            /// The resource that it views.
            pub fn resource(&self) -> &Resource {
                &self.resource
            }

            /// What it covers, with nothing left open.
            pub fn checked(&self) -> CheckedView {
                self.checked
            }

            /// The Vulkan view of a texture, which lives as long as the texture. It is `None` for a
            /// buffer, and if there is no memory for it.
            pub fn raw_image_view(&self) -> Option<vk::ImageView> {
                self.vulkan_view().ok()??.image_view()
            }

            /// The same for a typed buffer.
            pub fn raw_buffer_view(&self) -> Option<vk::BufferView> {
                self.vulkan_view().ok()??.buffer_view()
            }

            fn vulkan_view(&self) -> Result<Option<Arc<RawView>>> {
                let plan = self.resource.plan_raw_view(ViewKind::$kind, &self.checked)?;
                plan.map(|plan| self.resource.raw_view(&plan, true)).transpose()
            }
        }

        // A checked view's one float is never NaN.
        impl Eq for $view {}
    )+};
}

macro_rules! target_view_methods {
    ($($view:ident),+) => {$(
        impl $view {
            /// The resource that it views.
            pub fn resource(&self) -> &Resource {
                &self.0.resource
            }

            /// What it covers, with nothing left open.
            pub fn checked(&self) -> &CheckedTextureView {
                &self.0.checked
            }

            /// The Vulkan view. It lives as long as the texture if this came from the device, and
            /// at least as long as this if it came from a descriptor.
            pub fn raw_image_view(&self) -> vk::ImageView {
                self.0.raw
            }
        }
    )+};
}

shader_view_methods!(ShaderResourceView: ShaderResource, UnorderedAccessView: UnorderedAccess);
target_view_methods!(RenderTargetView, DepthStencilView);
