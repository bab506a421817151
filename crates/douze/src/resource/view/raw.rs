//! The Vulkan views of a resource.

use std::sync::Arc;

use ash::vk;
use douze_map::{BufferViewPlan, ImageViewPlan, plan_buffer_view, plan_image_view, plan_window};
use douze_types::{CheckedView, ElementLayout, ResourceStates, ViewKind, ViewShape};
use douze_vk::{DescriptorInfo, Owned};

use crate::{Resource, Result};

/// The parameters of a Vulkan view of one resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum RawPlan {
    /// With the layout in which shaders find it.
    Image(ImageViewPlan, vk::ImageLayout),
    Texels(BufferViewPlan),
}

pub(crate) enum RawView {
    Image(Owned<vk::ImageView>, vk::ImageLayout),
    Texels(Owned<vk::BufferView>),
}

impl RawPlan {
    /// The same view, for a shader that declares a texture of `shape`.
    pub fn with_shape(self, shape: ViewShape) -> Self {
        match self {
            Self::Image(plan, layout) => Self::Image(plan.with_shape(shape), layout),
            texels => texels,
        }
    }
}

impl RawView {
    pub fn info(&self) -> DescriptorInfo {
        match self {
            Self::Image(view, layout) => DescriptorInfo::image(view.raw(), *layout),
            Self::Texels(view) => DescriptorInfo::Texels(view.raw()),
        }
    }

    pub fn image_view(&self) -> Option<vk::ImageView> {
        if let Self::Image(view, _) = self { Some(view.raw()) } else { None }
    }

    pub fn buffer_view(&self) -> Option<vk::BufferView> {
        if let Self::Texels(view) = self { Some(view.raw()) } else { None }
    }
}

impl Resource {
    /// The Vulkan view of just `view`, which was checked against this resource. A raw or structured
    /// one has none.
    pub(crate) fn plan_raw_view(
        &self,
        kind: ViewKind,
        view: &CheckedView,
    ) -> Result<Option<RawPlan>> {
        let capabilities = self.vk().capabilities();
        Ok(match view {
            CheckedView::Texture(view) => {
                let state = match kind {
                    ViewKind::UnorderedAccess => ResourceStates::UNORDERED_ACCESS,
                    _ => ResourceStates::ALL_SHADER_RESOURCE,
                };
                let plan = plan_image_view(view, &self.texture()?.plan, capabilities)?;
                Some(RawPlan::Image(plan, self.0.layouts.layout(state, view.range.first_plane)))
            }
            CheckedView::Buffer(view) if view.layout == ElementLayout::Typed => Some(
                RawPlan::Texels(plan_buffer_view(kind, view, self.0.bytes.offset, capabilities)?),
            ),
            CheckedView::Buffer(view) => {
                plan_window(view, self.desc().width, capabilities).map(|_| None)?
            }
        })
    }

    /// The view of a plan that [`plan_raw_view`](Self::plan_raw_view) made for this resource. It is
    /// shared with all who hold it, and with `is_kept` lives as long as the resource.
    pub(crate) fn raw_view(&self, plan: &RawPlan, is_kept: bool) -> Result<Arc<RawView>> {
        let create = || self.create_raw_view(plan).map(Arc::new);
        Ok(self.extras().views.raw.get(plan, |_| is_kept, create)?.0)
    }

    /// A view that lives as long as the resource, or `None` if the resource has no image with the
    /// plan's usage. The plan suits every image that has it.
    pub(crate) fn kept_image_view(
        &self,
        plan: ImageViewPlan,
        layout: vk::ImageLayout,
    ) -> Result<Option<vk::ImageView>> {
        match self.texture().is_ok_and(|texture| texture.plan.usage.contains(plan.usage)) {
            true => Ok(self.raw_view(&RawPlan::Image(plan, layout), true)?.image_view()),
            false => Ok(None),
        }
    }

    /// Like [`raw_view`](Self::raw_view), and shared with nobody.
    pub(super) fn create_raw_view(&self, plan: &RawPlan) -> Result<RawView> {
        Ok(match plan {
            RawPlan::Image(plan, layout) => {
                let image = self.texture()?.image.raw();
                // SAFETY: the image is this resource's, which the plan was made for.
                RawView::Image(unsafe { self.vk().create_image_view(image, plan) }?, *layout)
            }
            RawPlan::Texels(plan) => {
                // SAFETY: likewise for its buffer.
                RawView::Texels(unsafe { self.vk().create_buffer_view(self.0.bytes.buffer, plan) }?)
            }
        })
    }
}
