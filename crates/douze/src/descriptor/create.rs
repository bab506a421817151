//! Writing descriptors. A description whose meaning is clear is mended. A write that is refused
//! leaves a null descriptor, so that no shader goes on to read what was there before.

use std::panic::Location;

use douze_map::plan_sampler;
use douze_types::DescriptorHeapType::{self, CbvSrvUav, Dsv, Rtv};
use douze_types::{
    ConstantBufferViewDesc, DepthStencilViewDesc, Mend, RenderTargetViewDesc, SamplerDesc,
    ShaderResourceViewDesc, UnorderedAccessViewDesc,
};
use douze_vk::Descriptor;

use crate::debug::Site;
use crate::resource::TargetDesc;
use crate::{BindingError, BufferLocation, CpuDescriptorHandle, Device, Error, Resource, Result};

impl Device {
    /// Writes a constant buffer view. With no buffer, it is a null descriptor. Whatever lies past
    /// the buffer's end reads as zeros.
    #[doc(alias = "CreateConstantBufferView")]
    #[inline]
    #[track_caller]
    pub fn create_constant_buffer_view<'a>(
        &self,
        buffer: impl Into<Option<&'a Resource>>,
        desc: &ConstantBufferViewDesc,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let site = Location::caller();
        destination.write(self.shared(), CbvSrvUav, || match buffer.into() {
            Some(buffer) => self.shared().cbv(buffer, desc, site),
            None => Ok(Descriptor::null()),
        })
    }

    /// Writes a shader resource view. With no description, it is all of a texture in the texture's
    /// own format. With no resource, it is a null descriptor, which reads as zeros.
    #[doc(alias = "CreateShaderResourceView")]
    #[inline]
    #[track_caller]
    pub fn create_shader_resource_view<'a>(
        &self,
        resource: impl Into<Option<&'a Resource>>,
        desc: Option<&ShaderResourceViewDesc>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let site = Location::caller();
        destination.write(self.shared(), CbvSrvUav, || match resource.into() {
            Some(resource) => self.mending(site, desc, |desc| self.shared().srv(resource, desc)),
            None => null(desc),
        })
    }

    /// Writes a shader resource view of a top-level acceleration structure. With a null location it
    /// is a null descriptor, which every ray misses.
    #[doc(alias = "D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE")]
    pub fn create_acceleration_structure_view<'a>(
        &self,
        location: impl Into<BufferLocation<'a>>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        destination.write(self.shared(), CbvSrvUav, || match location.into() {
            BufferLocation { buffer: None, .. } => Ok(Descriptor::null()),
            location => self.shared().acceleration_structure(location),
        })
    }

    /// Writes an unordered access view, whose counter, if it is structured, may be in `counter`.
    /// With no description, it is mip 0 of a texture in the texture's own format. With no resource,
    /// it is a null descriptor.
    #[doc(alias = "CreateUnorderedAccessView")]
    #[inline]
    #[track_caller]
    pub fn create_unordered_access_view<'a>(
        &self,
        resource: impl Into<Option<&'a Resource>>,
        counter: Option<&Resource>,
        desc: Option<&UnorderedAccessViewDesc>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let site = Location::caller();
        destination.write(self.shared(), CbvSrvUav, || match resource.into() {
            Some(resource) => {
                self.mending(site, desc, |desc| self.shared().uav(resource, counter, desc, site))
            }
            None => null(desc),
        })
    }

    /// Writes a render target view. With no description, it is mip 0 in the texture's format. With
    /// no resource, it is a null descriptor, which discards what is drawn to it.
    #[doc(alias = "CreateRenderTargetView")]
    #[track_caller]
    pub fn create_render_target_view<'a>(
        &self,
        resource: impl Into<Option<&'a Resource>>,
        desc: Option<&RenderTargetViewDesc>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let site = Location::caller();
        destination.write(self.shared(), Rtv, || match resource.into() {
            Some(resource) => self.mending(site, desc, |desc| {
                self.shared().target(resource, TargetDesc::Color(desc))
            }),
            None => Ok(Descriptor::null()),
        })
    }

    /// Writes a depth-stencil view. With no description, it is mip 0 in the texture's format, and
    /// writable. With no resource, it is a null descriptor.
    #[doc(alias = "CreateDepthStencilView")]
    #[track_caller]
    pub fn create_depth_stencil_view<'a>(
        &self,
        resource: impl Into<Option<&'a Resource>>,
        desc: Option<&DepthStencilViewDesc>,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let site = Location::caller();
        destination.write(self.shared(), Dsv, || match resource.into() {
            Some(resource) => self.mending(site, desc, |desc| {
                self.shared().target(resource, TargetDesc::Depth(desc))
            }),
            None => Ok(Descriptor::null()),
        })
    }

    /// Writes a sampler.
    #[doc(alias = "CreateSampler", alias = "CreateSampler2")]
    #[track_caller]
    pub fn create_sampler(
        &self,
        desc: &SamplerDesc,
        destination: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let desc = &match desc.check() {
            Ok(()) => *desc,
            Err(error) => {
                self.tolerate(error);
                desc.clamped()
            }
        };
        destination.write(self.shared(), DescriptorHeapType::Sampler, || {
            let plan = plan_sampler(desc, self.capabilities())?;
            // SAFETY: the plan has just been made for this device.
            Ok(unsafe { self.shared().samplers.descriptor(&plan) }?)
        })
    }

    /// The descriptor that `make` gives for `desc`, or else for the nearest valid description.
    #[inline(always)]
    fn mending<T: Mend>(
        &self,
        site: Site,
        desc: Option<&T>,
        make: impl Fn(Option<&T>) -> Result<Descriptor>,
    ) -> Result<Descriptor> {
        make(desc).or_else(|error| self.mend(site, desc, &make, error))
    }

    /// Each step removes one fault for good, so this ends.
    #[cold]
    fn mend<T: Mend>(
        &self,
        site: Site,
        desc: Option<&T>,
        make: &dyn Fn(Option<&T>) -> Result<Descriptor>,
        error: Error,
    ) -> Result<Descriptor> {
        let Error::View(fault) = &error else { return Err(error) };
        let Some(mended) = desc.copied().unwrap_or_else(T::of_whole_texture).mend(fault) else {
            return Err(error);
        };
        let desc = Some(&mended);
        match make(desc).or_else(|next| self.mend(site, desc, make, next)) {
            // Report the caller's own mistake, not one in the mended description.
            Err(Error::View(_)) => Err(error),
            made => made.inspect(|_| self.shared().tolerate(&error, site)),
        }
    }
}

/// A null descriptor. D3D12 wants its type described, although shaders here take any.
fn null<T>(desc: Option<&T>) -> Result<Descriptor> {
    Ok(desc.map(|_| Descriptor::null()).ok_or(BindingError::NullWithoutDesc)?)
}
