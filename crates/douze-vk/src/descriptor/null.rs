//! What a shader finds in place of a descriptor that is blank, stale or of the wrong kind.
//!
//! That is Vulkan's null descriptor, or on a device without `nullDescriptor` a view of a few zeros.
//! Each is made when the first pipeline that could need it is.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};
use douze_map::{BufferViewPlan, Features, ImagePlan, plan_sampler, shape_in_arrays, view_type};
use douze_shader::abi::{ViewArray, null_slot};
use douze_shader::{ResourceKind, Scalar};
use douze_types::{ConstantBufferViewDesc, SamplerDesc, ViewShape};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{DescriptorInfo, DescriptorTable};
use crate::{Contents, Device, ImageStart, Memory, MemoryKind, Request, Result, Zeroing};

/// A descriptor, and the objects behind it.
type Null = (DescriptorInfo, Box<dyn Send + Sync>);

#[derive(Default)]
pub(super) struct NullDescriptors(Mutex<FxHashMap<ResourceKind, Null>>);

impl DescriptorTable {
    /// The null descriptor for a shader resource of this `kind`. On the GPU it is in its slot from
    /// here on. `memory` is the one whose initialisation precedes all work.
    pub fn null_descriptor(&self, memory: &Memory, kind: ResourceKind) -> Result<DescriptorInfo> {
        let kind = match kind {
            ResourceKind::Texture { shape, scalar, writable } => {
                let shape = shape_in_arrays(shape, self.device.capabilities());
                ResourceKind::Texture { shape, scalar, writable }
            }
            other => other,
        };
        if let Some(&(info, _)) = self.nulls.0.lock().get(&kind) {
            return Ok(info);
        }
        // Allocating may drop resources, so it happens under no lock.
        let mut made = Some(self.make_null(memory, kind)?);
        let mut nulls = self.nulls.0.lock();
        if let Some(null) = made.take_if(|_| !nulls.contains_key(&kind)) {
            if let Some((gpu, array)) = self.gpu.as_ref().zip(ViewArray::of(kind)) {
                // SAFETY: the slot is this kind's alone, and no pipeline that reads it exists yet.
                // The table keeps what the descriptor names.
                unsafe { gpu.arrays.write(array, null_slot(kind), null.0) };
            }
            nulls.insert(kind, null);
        }
        Ok(nulls[&kind].0)
    }

    fn make_null(&self, memory: &Memory, kind: ResourceKind) -> Result<Null> {
        let (device, capabilities) = (&self.device, self.device.capabilities());
        let info = match kind {
            ResourceKind::Sampler => {
                let plan = plan_sampler(&SamplerDesc::default(), capabilities)
                    .map_err(|error| device.adapter().lacks(error.to_string()))?;
                // SAFETY: the plan has just been made for this device.
                let sampler = unsafe { self.sampler(&plan) }?;
                return Ok((DescriptorInfo::sampler(sampler.raw()), Box::new(sampler)));
            }
            _ if !capabilities.features.contains(Features::NULL_DESCRIPTOR) => {
                return zeros(device, memory, kind);
            }
            ResourceKind::Texture { .. } => DescriptorInfo::image(vk::ImageView::null(), GENERAL),
            ResourceKind::TypedBuffer { .. } => DescriptorInfo::Texels(vk::BufferView::null()),
            _ => DescriptorInfo::Buffer(vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)),
        };
        Ok((info, Box::new(())))
    }
}

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

fn zeros(device: &Arc<Device>, memory: &Memory, kind: ResourceKind) -> Result<Null> {
    if let ResourceKind::Texture { shape, scalar, writable } = kind {
        return zero_image(device, memory, shape, format(scalar, writable), writable);
    }
    let largest = device.capabilities().limits.max_uniform_buffer_range;
    let size = ConstantBufferViewDesc::MAX_SIZE.min(largest).into();
    let bytes = memory.allocate_buffer(size, MemoryKind::Video, true)?;
    // A buffer of its own, since robust access may reach anything in the same Vulkan buffer.
    // SAFETY: the range is all of an allocation for a buffer.
    let buffer = unsafe { bytes.own_buffer(0, size) }?;
    let ResourceKind::TypedBuffer { scalar, writable } = kind else {
        let info = vk::DescriptorBufferInfo { buffer: buffer.raw(), offset: 0, range: size };
        return Ok((DescriptorInfo::Buffer(info), Box::new((buffer, bytes))));
    };
    let plan = BufferViewPlan { format: format(scalar, writable), usage: None, offset: 0, size: 4 };
    // SAFETY: the buffer is bound and has every usage, and every device has these formats.
    let view = unsafe { device.create_buffer_view(buffer.raw(), &plan) }?;
    Ok((DescriptorInfo::Texels(view.raw()), Box::new((view, buffer, bytes))))
}

fn zero_image(
    device: &Arc<Device>,
    memory: &Memory,
    shape: ViewShape,
    format: vk::Format,
    writable: bool,
) -> Result<Null> {
    use ViewShape::*;
    let is_cube = matches!(shape, TextureCube | TextureCubeArray);
    let plan = ImagePlan {
        flags: if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() },
        image_type: match shape {
            Texture1d | Texture1dArray => vk::ImageType::TYPE_1D,
            Texture3d => vk::ImageType::TYPE_3D,
            _ => vk::ImageType::TYPE_2D,
        },
        format,
        extent: vk::Extent3D { width: 1, height: 1, depth: 1 },
        mip_levels: 1,
        array_layers: if is_cube { 6 } else { 1 },
        samples: match shape {
            Texture2dMs | Texture2dMsArray => vk::SampleCountFlags::TYPE_4,
            _ => vk::SampleCountFlags::TYPE_1,
        },
        tiling: vk::ImageTiling::OPTIMAL,
        usage: Usage::TRANSFER_DST | if writable { Usage::STORAGE } else { Usage::SAMPLED },
        aspects: vk::ImageAspectFlags::COLOR,
        view_formats: Default::default(),
        disable_compression: false,
        is_shared: false,
        is_exclusive: false,
    };
    // SAFETY: a device that runs a shader which declares such an image has it in these formats.
    let image = unsafe { device.create_image(&plan) }?;
    let needs = device.image_requirements(&image);
    let mut texels = memory.allocate(&Request {
        size: needs.size,
        alignment: needs.alignment,
        type_bits: needs.type_bits,
        kind: MemoryKind::Video,
        contents: Contents::Image,
        zeroed: false,
        dedicated_to: vk::Image::null(),
    })?;
    // SAFETY: the image is new, and the memory was allocated to its requirements.
    unsafe { texels.bind_image(&image, 0) }?;
    let (range, extent) = (plan.full_range(), plan.extent);
    let info = vk::ImageViewCreateInfo::default().image(image.raw()).view_type(view_type(shape));
    let info = info.format(format).subresource_range(range);
    // SAFETY: the image is bound, and was made for just this view.
    let view =
        unsafe { device.own("vkCreateImageView", |raw| raw.create_image_view(&info, None)) }?;
    let (zeroing, layouts) = (Zeroing::Clear, [GENERAL; 2]);
    let start = ImageStart { image: image.raw(), range, extent, zeroing, layouts };
    // SAFETY: the image is bound there, and comes after the allocation in the tuple below.
    unsafe { memory.start_image(&mut texels, start) }?;
    Ok((DescriptorInfo::image(view.raw(), GENERAL), Box::new((view, texels, image))))
}

/// Four components, so that alpha reads as zero; but atomics need a 32-bit integer.
const fn format(scalar: Scalar, writable: bool) -> vk::Format {
    match (scalar, writable) {
        (Scalar::Float, _) => vk::Format::R8G8B8A8_UNORM,
        (Scalar::Int, false) => vk::Format::R8G8B8A8_SINT,
        (Scalar::Uint, false) => vk::Format::R8G8B8A8_UINT,
        (Scalar::Int, true) => vk::Format::R32_SINT,
        (Scalar::Uint, true) => vk::Format::R32_UINT,
    }
}
