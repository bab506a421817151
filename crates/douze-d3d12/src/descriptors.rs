//! `ID3D12DescriptorHeap`, and the calls that write descriptors.

use douze::{
    ConstantBufferViewDesc, CpuDescriptorHandle, DescriptorHeapDesc, DescriptorHeapType,
    SamplerDesc,
};

use crate::com::{Body, Object, Out};
use crate::convert::{Convert, Few, Mend, check_node, try_map_into};
use crate::device::Device;
use crate::error::{AbiError, Failure, Result};
use crate::resource::Resource;
use crate::sys::*;

pub type DescriptorHeap = Object<douze::DescriptorHeap>;

impl Body for douze::DescriptorHeap {}

type Handle = D3D12_CPU_DESCRIPTOR_HANDLE;

impl Handle {
    /// A description that cannot be read leaves a null descriptor, as one that douze refuses does.
    #[inline]
    fn clear_unless<T, E>(&self, read: std::result::Result<T, E>) -> std::result::Result<T, E> {
        read.inspect_err(|_| self.find().into_iter().for_each(CpuDescriptorHandle::clear))
    }

    #[inline]
    pub fn find(&self) -> Result<CpuDescriptorHandle<'_>> {
        let handle = self.ptr as u64;
        // SAFETY: a heap is not released during a call that names it, by the caller's contract.
        let found = unsafe { CpuDescriptorHandle::from_raw(handle) };
        found.ok_or_else(|| AbiError::NoSuchDescriptor { handle }.into())
    }
}

/// Without sizes, each range is one descriptor. An empty range may start anywhere.
#[inline]
fn find_ranges<'a>(
    found: &mut Few<(CpuDescriptorHandle<'a>, u32)>,
    starts: &'a [Handle],
    sizes: Option<&[u32]>,
) -> Result<()> {
    let sized =
        starts.iter().enumerate().map(|(i, start)| (start, sizes.map_or(1, |sizes| sizes[i])));
    try_map_into(found, sized.filter(|range| range.1 > 0), |(start, size)| {
        Ok((start.find()?, size))
    })
}

impl DescriptorHeap {
    pub fn get_desc(&self) -> D3D12_DESCRIPTOR_HEAP_DESC {
        let DescriptorHeapDesc { heap_type, count, flags } = self.body.get_desc();
        D3D12_DESCRIPTOR_HEAP_DESC {
            Type: heap_type as u32,
            NumDescriptors: count,
            Flags: flags.bits(),
            NodeMask: 1,
        }
    }

    pub fn get_cpu_descriptor_handle_for_heap_start(&self) -> Handle {
        Handle { ptr: self.body.cpu(0).to_raw() as usize }
    }

    pub fn get_gpu_descriptor_handle_for_heap_start(&self) -> D3D12_GPU_DESCRIPTOR_HANDLE {
        let is_visible = self.body.get_desc().is_shader_visible();
        D3D12_GPU_DESCRIPTOR_HANDLE { ptr: if is_visible { self.body.gpu(0).to_raw() } else { 0 } }
    }
}

impl Device {
    pub fn create_descriptor_heap(
        &self,
        desc: &D3D12_DESCRIPTOR_HEAP_DESC,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_node(desc.NodeMask)?;
        let (heap_type, flags) = (desc.Type.convert()?, desc.Flags.convert()?);
        let desc = DescriptorHeapDesc { heap_type, count: desc.NumDescriptors, flags };
        out.create(self, self.douze().create_descriptor_heap(&desc)?)
    }

    pub fn get_descriptor_handle_increment_size(&self, heap_type: u32) -> Result<u32> {
        heap_type.convert().map(|_: DescriptorHeapType| CpuDescriptorHandle::INCREMENT)
    }

    #[inline]
    pub fn create_constant_buffer_view(
        &self,
        desc: Option<&D3D12_CONSTANT_BUFFER_VIEW_DESC>,
        to: Handle,
    ) -> Result<()> {
        let (address, size) = desc.map_or((0, 0), |desc| (desc.BufferLocation, desc.SizeInBytes));
        let (buffer, offset) =
            to.clear_unless(self.addresses().find_range(address, size.into()))?;
        let desc = ConstantBufferViewDesc::new(offset, size);
        Ok(self.douze().create_constant_buffer_view(buffer, &desc, to.find()?)?)
    }

    #[inline(always)]
    pub fn create_shader_resource_view(
        &self,
        resource: Option<&Resource>,
        desc: Option<&D3D12_SHADER_RESOURCE_VIEW_DESC>,
        to: Handle,
    ) -> Result<()> {
        if let Some(desc) = desc
            .filter(|it| it.ViewDimension == D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE)
        {
            return self.create_acceleration_structure_view(desc, to);
        }
        let desc = match desc.convert() {
            Err(failure) => self.read_mended(desc, failure, to)?,
            Ok(desc) => desc,
        };
        let resource = resource.map(Resource::douze);
        Ok(self.douze().create_shader_resource_view(resource, desc.as_ref(), to.find()?)?)
    }

    #[inline(never)]
    fn create_acceleration_structure_view(
        &self,
        desc: &D3D12_SHADER_RESOURCE_VIEW_DESC,
        to: Handle,
    ) -> Result<()> {
        // SAFETY: every member of the union is plain numbers.
        let address = unsafe { desc.Anonymous.RaytracingAccelerationStructure.Location };
        let location = to.clear_unless(self.locate(address))?;
        Ok(self.douze().create_acceleration_structure_view(location, to.find()?)?)
    }

    pub fn create_unordered_access_view(
        &self,
        resource: Option<&Resource>,
        counter: Option<&Resource>,
        desc: Option<&D3D12_UNORDERED_ACCESS_VIEW_DESC>,
        to: Handle,
    ) -> Result<()> {
        let desc = desc.convert().or_else(|failure| self.read_mended(desc, failure, to))?;
        let [resource, counter] = [resource, counter].map(|it| it.map(Resource::douze));
        Ok(self.douze().create_unordered_access_view(
            resource,
            counter,
            desc.as_ref(),
            to.find()?,
        )?)
    }

    pub fn create_sampler_feedback_unordered_access_view(
        &self,
        texture: Option<&Resource>,
        map: Option<&Resource>,
        to: Handle,
    ) -> Result<()> {
        let [texture, map] = [texture, map].map(|resource| resource.map(Resource::douze));
        Ok(self.douze().create_sampler_feedback_unordered_access_view(texture, map, to.find()?)?)
    }

    pub fn create_render_target_view(
        &self,
        resource: Option<&Resource>,
        desc: Option<&D3D12_RENDER_TARGET_VIEW_DESC>,
        to: Handle,
    ) -> Result<()> {
        let (resource, desc) = (resource.map(Resource::douze), to.clear_unless(desc.convert())?);
        Ok(self.douze().create_render_target_view(resource, desc.as_ref(), to.find()?)?)
    }

    pub fn create_depth_stencil_view(
        &self,
        resource: Option<&Resource>,
        desc: Option<&D3D12_DEPTH_STENCIL_VIEW_DESC>,
        to: Handle,
    ) -> Result<()> {
        let (resource, desc) = (resource.map(Resource::douze), to.clear_unless(desc.convert())?);
        Ok(self.douze().create_depth_stencil_view(resource, desc.as_ref(), to.find()?)?)
    }

    pub fn create_sampler(
        &self,
        desc: &(impl Convert<SamplerDesc> + Mend),
        to: Handle,
    ) -> Result<()> {
        let read = Some(desc).convert().or_else(|it| self.read_mended(Some(desc), it, to))?;
        read.iter().try_for_each(|desc| Ok(self.douze().create_sampler(desc, to.find()?)?))
    }

    /// What a description that could not be read comes to on Windows, if anything.
    #[cold]
    fn read_mended<T, C: Convert<T> + Mend>(
        &self,
        desc: Option<&C>,
        failure: Failure,
        to: Handle,
    ) -> Result<Option<T>> {
        let mended = desc.map(C::mended);
        to.clear_unless(mended.as_ref().convert()).inspect(|_| self.tolerate(failure))
    }

    /// A handle knows its heap's type, and douze checks that the two sides agree.
    #[inline]
    pub fn copy_descriptors_simple(
        &self,
        count: u32,
        to: Handle,
        from: Handle,
        heap_type: u32,
    ) -> Result<()> {
        let _: DescriptorHeapType = heap_type.convert()?;
        if count == 0 {
            return Ok(());
        }
        Ok(self.douze().copy_descriptors_simple(count, to.find()?, from.find()?)?)
    }

    pub fn copy_descriptors(
        &self,
        to: &[Handle],
        to_sizes: Option<&[u32]>,
        from: &[Handle],
        from_sizes: Option<&[u32]>,
        heap_type: u32,
    ) -> Result<()> {
        let _: DescriptorHeapType = heap_type.convert()?;
        let (mut destinations, mut sources) = (Few::new(), Few::new());
        find_ranges(&mut destinations, to, to_sizes)?;
        find_ranges(&mut sources, from, from_sizes)?;
        Ok(self.douze().copy_descriptors(&destinations, &sources)?)
    }
}
