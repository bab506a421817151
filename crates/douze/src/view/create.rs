//! From a view's description to an entry in its resource's cache.

use ash::vk;
use douze_map::{ImageViewPlan, plan_buffer_view, plan_image_view};
use douze_types::{
    BufferElements, CheckedBufferView, CheckedView, DepthStencilViewDesc, ElementLayout,
    RenderTargetViewDesc, ShaderResourceViewDesc, SrvDimension, UavDimension,
    UnorderedAccessViewDesc, ViewKind, Viewed,
};
use douze_vk::{Context, Owned};

use super::cache::{CachedView, Key, TextureView, ViewId};
use crate::device::DeviceShared;
use crate::{Resource, Result};

/// What a shader resource or unordered access view comes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ShaderView {
    /// A view of a texture, or a typed view of a buffer.
    Cached(ViewId),
    /// A raw or structured view, which Vulkan binds with no view object.
    Storage(CheckedBufferView),
}

/// D3D keeps eight fractional bits of a level of detail. Rounding to them bounds the number of
/// views that a streamer makes as it fades mips in.
const LOD_STEPS: f32 = 256.0;

impl DeviceShared {
    #[inline]
    pub fn viewed<'a>(&'a self, resource: &'a Resource) -> Viewed<'a> {
        let (desc, castable_formats) = (resource.desc(), resource.castable_formats());
        Viewed { desc, castable_formats, profile: &self.profile }
    }

    pub fn srv(
        &self,
        resource: &Resource,
        desc: Option<&ShaderResourceViewDesc>,
    ) -> Result<ShaderView> {
        let kind = ViewKind::ShaderResource;
        let Some(desc) = desc else {
            let check = || Ok(self.viewed(resource).check_srv(None)?);
            return self.cached(resource, kind, &Key::DefaultSrv, check).map(ShaderView::Cached);
        };
        let ShaderResourceViewDesc { format, dimension, component_mapping: mapping, .. } = *desc;
        let min_lod_clamp = match desc.min_lod_clamp {
            clamp if clamp > 0.0 => (clamp * LOD_STEPS).ceil() / LOD_STEPS,
            clamp => clamp,
        };
        let check = || {
            Ok(self.viewed(resource).check_srv(Some(&desc.with_min_lod_clamp(min_lod_clamp)))?)
        };
        let key = Key::Srv { format, dimension, mapping, min_lod_bits: min_lod_clamp.to_bits() };
        match dimension {
            SrvDimension::Buffer(elements) if is_storage(elements) => {
                self.storage(resource, kind, check()?)
            }
            _ => self.cached(resource, kind, &key, check).map(ShaderView::Cached),
        }
    }

    #[inline]
    pub fn uav(
        &self,
        resource: &Resource,
        counter: Option<&Resource>,
        desc: Option<&UnorderedAccessViewDesc>,
    ) -> Result<ShaderView> {
        let (kind, key) = (ViewKind::UnorderedAccess, Key::Uav(desc.copied()));
        let check = || Ok(self.viewed(resource).check_uav(desc, counter.map(Resource::desc))?);
        match (counter, desc.map(|desc| desc.dimension)) {
            (Some(counter), _) => {
                self.check_owns(counter.0.device_id, "counter resource")?;
                self.storage(resource, kind, check()?)
            }
            (_, Some(UavDimension::Buffer(elements))) if is_storage(elements) => {
                self.storage(resource, kind, check()?)
            }
            _ => self.cached(resource, kind, &key, check).map(ShaderView::Cached),
        }
    }

    #[inline]
    pub fn rtv(&self, resource: &Resource, desc: Option<&RenderTargetViewDesc>) -> Result<ViewId> {
        let check = || Ok(CheckedView::Texture(self.viewed(resource).check_rtv(desc)?));
        self.cached(resource, ViewKind::RenderTarget, &Key::Rtv(desc.copied()), check)
    }

    #[inline]
    pub fn dsv(&self, resource: &Resource, desc: Option<&DepthStencilViewDesc>) -> Result<ViewId> {
        let check = || Ok(CheckedView::Texture(self.viewed(resource).check_dsv(desc)?));
        self.cached(resource, ViewKind::DepthStencil, &Key::Dsv(desc.copied()), check)
    }

    #[inline(always)]
    fn cached(
        &self,
        resource: &Resource,
        kind: ViewKind,
        key: &Key,
        check: impl Fn() -> Result<CheckedView>,
    ) -> Result<ViewId> {
        self.check_owns(resource.0.device_id, "resource")?;
        resource.extras().views.id(key, || self.create_view(resource, kind, check()?))
    }

    #[inline]
    fn storage(
        &self,
        resource: &Resource,
        kind: ViewKind,
        view: CheckedView,
    ) -> Result<ShaderView> {
        let CheckedView::Buffer(view) = view else {
            unreachable!("only a buffer view passes the checks with storage elements or a counter");
        };
        self.check_owns(resource.0.device_id, "resource")?;
        plan_buffer_view(kind, &view, resource.0.bytes.offset, self.vk.capabilities())?;
        Ok(ShaderView::Storage(view))
    }

    fn create_view(
        &self,
        resource: &Resource,
        kind: ViewKind,
        view: CheckedView,
    ) -> Result<CachedView> {
        let capabilities = self.vk.capabilities();
        match view {
            CheckedView::Texture(checked) => {
                let plan = plan_image_view(&checked, &resource.texture()?.plan, capabilities)?;
                Ok(CachedView::Texture(TextureView {
                    checked,
                    raw: self.create_image_view(resource, &plan)?,
                }))
            }
            CheckedView::Buffer(checked) => {
                let bytes = resource.0.bytes;
                let plan = plan_buffer_view(kind, &checked, bytes.offset, capabilities)?;
                let mut usage = plan
                    .usage
                    .map(|usage| vk::BufferUsageFlags2CreateInfoKHR::default().usage(usage));
                let mut info = vk::BufferViewCreateInfo::default()
                    .buffer(bytes.buffer)
                    .format(plan.format.unwrap_or_default())
                    .offset(plan.offset)
                    .range(plan.size);
                if let Some(usage) = &mut usage {
                    info = info.push_next(usage);
                }
                // SAFETY: the buffer is this device's and alive, and the plan has a format, since
                // only typed views come here; it checked the range, the alignment and the format.
                let raw = unsafe { self.vk.raw().create_buffer_view(&info, None) };
                // SAFETY: the device has just made it.
                let raw = unsafe { Owned::new(&self.vk, raw.context("vkCreateBufferView")?) };
                Ok(CachedView::TypedBuffer { checked, raw })
            }
        }
    }

    /// `plan` is for the image of `resource`, which is this device's.
    fn create_image_view(
        &self,
        resource: &Resource,
        plan: &ImageViewPlan,
    ) -> Result<Owned<vk::ImageView>> {
        let raw = plan.with_create_info(resource.texture()?.image.raw(), |info| {
            // SAFETY: the image is alive and has its memory, and a plan holds only parameters
            // that the image and the device's capabilities allow.
            unsafe { self.vk.raw().create_image_view(info, None) }
        });
        // SAFETY: the device has just made it.
        Ok(unsafe { Owned::new(&self.vk, raw.context("vkCreateImageView")?) })
    }
}

#[inline]
fn is_storage(elements: BufferElements) -> bool {
    elements.layout != ElementLayout::Typed
}
