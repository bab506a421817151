//! Writing, copying and reading back descriptors.

use douze_map::{ViewPlanError, plan_sampler};
use douze_shader::{ResourceKind, Scalar};
use douze_types::DescriptorHeapType::{self, CbvSrvUav, Dsv, Rtv};
use douze_types::{
    BufferElements, ConstantBufferViewDesc, DepthStencilViewDesc, ElementLayout,
    RenderTargetViewDesc, SamplerDesc, ShaderResourceViewDesc, SrvDimension, UavDimension,
    UnorderedAccessViewDesc, ViewKind, ViewShape,
};

use super::resolve::view_info;
use super::{BindingError, Content, CpuDescriptorHandle, Descriptor};
use crate::device::DeviceShared;
use crate::view::{CachedView, ShaderView, ViewId};
use crate::{DepthStencilView, Device, RenderTargetView, Resource, Result, UnorderedAccessView};

impl Device {
    /// Writes a constant buffer view. With no buffer, it is a null descriptor.
    #[doc(alias = "CreateConstantBufferView")]
    #[inline]
    pub fn create_constant_buffer_view<'a>(
        &self,
        buffer: impl Into<Option<&'a Resource>>,
        desc: &ConstantBufferViewDesc,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let descriptor = match buffer.into() {
            Some(buffer) => self.cbv_descriptor(buffer, desc)?,
            None => Descriptor::null(Content::of(ResourceKind::ConstantBuffer)),
        };
        destination.write(self.shared(), CbvSrvUav, descriptor)
    }

    /// Writes a shader resource view. With no description, it is all of a texture in the texture's
    /// own format. With no resource, it is a null descriptor, which reads as zeros.
    #[doc(alias = "CreateShaderResourceView")]
    #[inline]
    pub fn create_shader_resource_view<'a>(
        &self,
        resource: impl Into<Option<&'a Resource>>,
        desc: Option<&ShaderResourceViewDesc>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let descriptor = match (resource.into(), desc.map(|desc| desc.dimension)) {
            (Some(resource), _) => self.srv_descriptor(resource, desc)?,
            (None, Some(SrvDimension::Buffer(elements))) => null_view(Some(elements), false),
            (None, Some(_)) => null_view(None, false),
            (None, None) => return Err(BindingError::NullWithoutDesc.into()),
        };
        destination.write(self.shared(), CbvSrvUav, descriptor)
    }

    /// Writes an unordered access view, whose counter, if it is structured, may be in `counter`.
    /// With no description, it is mip 0 of a texture in the texture's own format. With no resource,
    /// it is a null descriptor.
    #[doc(alias = "CreateUnorderedAccessView")]
    #[inline]
    pub fn create_unordered_access_view<'a>(
        &self,
        resource: impl Into<Option<&'a Resource>>,
        counter: Option<&Resource>,
        desc: Option<&UnorderedAccessViewDesc>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let descriptor = match (resource.into(), desc.map(|desc| desc.dimension)) {
            (Some(resource), _) => self.uav_descriptor(resource, counter, desc)?,
            (None, Some(UavDimension::Buffer(elements))) => null_view(Some(elements), true),
            (None, Some(_)) => null_view(None, true),
            (None, None) => return Err(BindingError::NullWithoutDesc.into()),
        };
        destination.write(self.shared(), CbvSrvUav, descriptor)
    }

    /// Writes a render target view. With no description, it is mip 0 in the texture's format. With
    /// no resource, it is a null descriptor, which discards what is drawn to it.
    #[doc(alias = "CreateRenderTargetView")]
    pub fn create_render_target_view<'a>(
        &self,
        resource: impl Into<Option<&'a Resource>>,
        desc: Option<&RenderTargetViewDesc>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let shared = self.shared();
        let descriptor = shared.target(resource.into(), |resource| shared.rtv(resource, desc))?;
        destination.write(shared, Rtv, descriptor)
    }

    /// Writes a depth-stencil view. With no description, it is mip 0 in the texture's format, and
    /// writable. With no resource, it is a null descriptor.
    #[doc(alias = "CreateDepthStencilView")]
    pub fn create_depth_stencil_view<'a>(
        &self,
        resource: impl Into<Option<&'a Resource>>,
        desc: Option<&DepthStencilViewDesc>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let shared = self.shared();
        let descriptor = shared.target(resource.into(), |resource| shared.dsv(resource, desc))?;
        destination.write(shared, Dsv, descriptor)
    }

    /// Writes a sampler.
    #[doc(alias = "CreateSampler", alias = "CreateSampler2")]
    pub fn create_sampler(
        &self,
        desc: &SamplerDesc,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        desc.check()?;
        plan_sampler(desc, self.capabilities())?;
        destination.write(self.shared(), DescriptorHeapType::Sampler, Descriptor::sampler(desc))
    }

    /// Copies `count` descriptors between heaps of one type. The two ranges may overlap.
    #[doc(alias = "CopyDescriptorsSimple")]
    #[inline]
    pub fn copy_descriptors_simple(
        &self,
        count: u32,
        destination: CpuDescriptorHandle<'_>,
        source: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let heap_type = destination.heap.desc.heap_type;
        destination.check(self.shared(), heap_type)?;
        source.check(self.shared(), heap_type)?;
        let to = destination.heap.slots(destination.index, count)?;
        let pairs = to.iter().zip(source.heap.slots(source.index, count)?);
        if std::ptr::eq(destination.heap, source.heap) && destination.index > source.index {
            pairs.rev().for_each(|(to, from)| to.set(from.get()));
        } else {
            pairs.for_each(|(to, from)| to.set(from.get()));
        }
        destination.heap.note_written(destination.index, count);
        Ok(())
    }

    /// Copies the descriptors of `sources`, in order, into `destinations`. Each range is a start
    /// and a count, and both sides add up alike. After an error, nothing has been copied.
    #[doc(alias = "CopyDescriptors")]
    pub fn copy_descriptors(
        &self,
        destinations: &[(CpuDescriptorHandle<'_>, u32)],
        sources: &[(CpuDescriptorHandle<'_>, u32)],
    ) -> Result<()> {
        let total = |ranges: &[(_, u32)]| ranges.iter().map(|range| u64::from(range.1)).sum();
        let (destination, source) = (total(destinations), total(sources));
        if destination != source {
            return Err(BindingError::CopyCounts { destination, source }.into());
        }
        let Some((first, _)) = destinations.first() else { return Ok(()) };
        for &(start, count) in destinations.iter().chain(sources) {
            start.check(self.shared(), first.heap.desc.heap_type)?;
            start.heap.slots(start.index, count)?;
        }
        let read = sources.iter().flat_map(|&(start, count)| start.heap.slots(start.index, count));
        let mut read = read.flatten();
        for &(start, count) in destinations {
            let slots = start.heap.slots(start.index, count)?;
            slots.iter().zip(&mut read).for_each(|(to, from)| to.set(from.get()));
            start.heap.note_written(start.index, count);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn cbv_descriptor(
        &self,
        buffer: &Resource,
        desc: &ConstantBufferViewDesc,
    ) -> Result<Descriptor> {
        let shared = self.shared();
        shared.check_owns(buffer.0.device_id, "resource")?;
        desc.check(buffer.desc())?;
        let limits = &shared.vk.capabilities().limits;
        let (offset, alignment) =
            (buffer.0.bytes.offset + desc.offset, limits.min_uniform_buffer_offset_alignment);
        if offset & (alignment - 1) != 0 {
            return Err(ViewPlanError::OffsetMisaligned { offset, alignment }.into());
        }
        let (size, limit) = (desc.size_in_bytes, limits.max_uniform_buffer_range);
        if size > limit {
            return Err(ViewPlanError::TooLarge {
                what: "size in bytes",
                value: size.into(),
                limit,
            }
            .into());
        }
        let content = Content::of(ResourceKind::ConstantBuffer);
        Ok(Descriptor::range(content, shared.bindings.registry.key(buffer), desc.offset, size))
    }

    #[inline(always)]
    pub(super) fn srv_descriptor(
        &self,
        resource: &Resource,
        desc: Option<&ShaderResourceViewDesc>,
    ) -> Result<Descriptor> {
        let shared = self.shared();
        shared.check_owns(resource.0.device_id, "resource")?;
        if let Some(desc) = desc
            && let Some((id, entry)) = resource.extras().views.find_srv(desc)
        {
            return Ok(Descriptor::cached(
                entry.content,
                shared.bindings.registry.key(resource),
                id.0,
            ));
        }
        Ok(shared.shader_view(resource, shared.srv(resource, desc)?, false))
    }

    #[inline]
    pub(super) fn uav_descriptor(
        &self,
        resource: &Resource,
        counter: Option<&Resource>,
        desc: Option<&UnorderedAccessViewDesc>,
    ) -> Result<Descriptor> {
        let shared = self.shared();
        let descriptor = shared.shader_view(resource, shared.uav(resource, counter, desc)?, true);
        let (Some(counter), Some(desc)) = (counter, desc) else { return Ok(descriptor) };
        let (key, value) = (shared.bindings.registry.key(counter), desc.counter_offset);
        let too_far = ViewPlanError::TooLarge { what: "counter offset", value, limit: u32::MAX };
        Ok(descriptor.with_counter(key, value).ok_or(too_far)?)
    }
}

/// A table takes any null descriptor. A bindless shader needs one of its own Vulkan type.
fn null_view(buffer: Option<BufferElements>, writable: bool) -> Descriptor {
    let scalar = Scalar::Float;
    Descriptor::null(Content::of(match buffer.map(|elements| elements.layout) {
        None => ResourceKind::Texture { shape: ViewShape::Texture2d, scalar, writable },
        Some(ElementLayout::Typed) => ResourceKind::TypedBuffer { scalar, writable },
        Some(_) => ResourceKind::Buffer { writable },
    }))
}

impl DeviceShared {
    #[inline(always)]
    fn shader_view(&self, resource: &Resource, view: ShaderView, writable: bool) -> Descriptor {
        let key = self.bindings.registry.key(resource);
        match view {
            ShaderView::Cached(id) => {
                Descriptor::cached(resource.cached_entry(id).content, key, id.0)
            }
            // The view's check has held the size within a 32-bit limit.
            ShaderView::Storage(view) => {
                let content = Content::of(ResourceKind::Buffer { writable });
                Descriptor::range(content, key, view.offset, view.size as u32)
            }
        }
    }

    fn target(
        &self,
        resource: Option<&Resource>,
        view: impl FnOnce(&Resource) -> Result<ViewId>,
    ) -> Result<Descriptor> {
        let Some(resource) = resource else { return Ok(Descriptor::EMPTY) };
        let id = view(resource)?;
        Ok(Descriptor::cached(Content::TARGET, self.bindings.registry.key(resource), id.0))
    }
}

/// The views behind descriptors, as clears take them. Each is `None` for a null descriptor, and for
/// one whose resource has been dropped.
impl CpuDescriptorHandle<'_> {
    /// The view in a heap of render target views.
    pub fn render_target_view(self) -> Result<Option<RenderTargetView>> {
        let target = self.target(Rtv, ViewKind::RenderTarget)?;
        Ok(target.map(|(resource, id)| RenderTargetView { resource, id }))
    }

    /// The view in a heap of depth-stencil views.
    pub fn depth_stencil_view(self) -> Result<Option<DepthStencilView>> {
        let target = self.target(Dsv, ViewKind::DepthStencil)?;
        Ok(target.map(|(resource, id)| DepthStencilView { resource, id }))
    }

    /// The unordered access view in a CBV_SRV_UAV heap. A raw or structured one comes back as a
    /// structured view of the same bytes, with no counter.
    pub fn unordered_access_view(self) -> Result<Option<UnorderedAccessView>> {
        let Some((descriptor, resource)) = self.resolve(CbvSrvUav)? else { return Ok(None) };
        let view = match descriptor.content().kind() {
            Some(ResourceKind::Buffer { writable: true }) => {
                let [offset, size] = descriptor.bytes();
                let words =
                    UnorderedAccessViewDesc::structured_buffer(offset / 4, (size / 4) as u32, 4);
                self.heap.shared.uav(&resource, None, Some(&words))?
            }
            Some(
                ResourceKind::TypedBuffer { writable: true, .. }
                | ResourceKind::Texture { writable: true, .. },
            ) if view_info(&resource, descriptor).is_some() => {
                ShaderView::Cached(ViewId(descriptor.view_id()))
            }
            _ => return Err(BindingError::NotAUav { index: self.index }.into()),
        };
        Ok(Some(UnorderedAccessView { resource, view }))
    }

    fn resolve(self, heap_type: DescriptorHeapType) -> Result<Option<(Descriptor, Resource)>> {
        let shared = &self.heap.shared;
        let descriptor = self.read(shared, heap_type)?;
        let resource = descriptor.resource().and_then(|key| shared.bindings.registry.get(key));
        Ok(resource.map(|resource| (descriptor, resource)))
    }

    fn target(
        self,
        heap_type: DescriptorHeapType,
        kind: ViewKind,
    ) -> Result<Option<(Resource, ViewId)>> {
        Ok(self.resolve(heap_type)?.and_then(|(descriptor, resource)| {
            let id = ViewId(descriptor.view_id());
            let view = resource.extras().views.get(id).map(|entry| &entry.view);
            matches!(view, Some(CachedView::Texture(view)) if view.checked.kind == kind)
                .then_some((resource, id))
        }))
    }
}
