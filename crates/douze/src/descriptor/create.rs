//! Writing descriptors. A write that is refused leaves a null descriptor, so that no shader goes
//! on to read what was there before.

use douze_map::plan_sampler;
use douze_types::DescriptorHeapType::{self, CbvSrvUav, Dsv, Rtv};
use douze_types::{
    ConstantBufferViewDesc, DepthStencilViewDesc, RenderTargetViewDesc, SamplerDesc,
    ShaderResourceViewDesc, UnorderedAccessViewDesc,
};
use douze_vk::Descriptor;

use crate::resource::TargetDesc;
use crate::{BindingError, CpuDescriptorHandle, Device, Resource, Result};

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
        destination.write(self.shared(), CbvSrvUav, || match buffer.into() {
            Some(buffer) => self.shared().cbv(buffer, desc),
            None => Ok(Descriptor::null()),
        })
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
        destination.write(self.shared(), CbvSrvUav, || match resource.into() {
            Some(resource) => self.shared().srv(resource, desc),
            None => null(desc),
        })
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
        destination.write(self.shared(), CbvSrvUav, || match resource.into() {
            Some(resource) => self.shared().uav(resource, counter, desc),
            None => null(desc),
        })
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
        destination.write(self.shared(), Rtv, || match resource.into() {
            Some(resource) => self.shared().target(resource, TargetDesc::Color(desc)),
            None => Ok(Descriptor::null()),
        })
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
        destination.write(self.shared(), Dsv, || match resource.into() {
            Some(resource) => self.shared().target(resource, TargetDesc::Depth(desc)),
            None => Ok(Descriptor::null()),
        })
    }

    /// Writes a sampler.
    #[doc(alias = "CreateSampler", alias = "CreateSampler2")]
    pub fn create_sampler(
        &self,
        desc: &SamplerDesc,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        destination.write(self.shared(), DescriptorHeapType::Sampler, || {
            desc.check()?;
            let plan = plan_sampler(desc, self.capabilities())?;
            // SAFETY: the plan has just been made for this device.
            Ok(unsafe { self.shared().samplers.descriptor(&plan) }?)
        })
    }
}

/// A null descriptor. D3D12 wants its type described, although shaders here take any.
fn null<T>(desc: Option<&T>) -> Result<Descriptor> {
    Ok(desc.map(|_| Descriptor::null()).ok_or(BindingError::NullWithoutDesc)?)
}
