//! Zeroed resources that play null descriptors on a device without `nullDescriptor`.

use douze_shader::{ResourceKind, Scalar};
use douze_types::{
    ConstantBufferViewDesc, Format, HeapFlags, HeapType, ResourceDesc, ResourceFlags,
    ResourceStates, ShaderResourceViewDesc as Srv, Span, SrvDimension, UavDimension,
    UnorderedAccessViewDesc as Uav, ViewShape,
};
use douze_vk::DescriptorInfo;

use super::resolve::view_info;
use crate::{Device, Resource, Result};

pub(crate) struct StandIn {
    _resource: Resource,
    pub info: DescriptorInfo,
}

impl StandIn {
    /// `None` for a sampler, which cannot be null.
    pub fn new(device: &Device, kind: ResourceKind) -> Result<Option<Self>> {
        use ResourceKind::*;
        let create = |desc: ResourceDesc, flags| {
            let heap = HeapType::Default;
            let state = match kind {
                Texture { writable: false, .. } => ResourceStates::ALL_SHADER_RESOURCE,
                _ => ResourceStates::COMMON,
            };
            device.create_committed_resource(heap, HeapFlags::NONE, &desc.with_flags(flags), state)
        };
        let uav = ResourceFlags::ALLOW_UNORDERED_ACCESS;
        let largest = device.capabilities().limits.max_uniform_buffer_range;
        let size = ConstantBufferViewDesc::MAX_SIZE.min(largest);
        let resource = match kind {
            Sampler => return Ok(None),
            Texture { shape, scalar, writable } => {
                let desc = texture(shape, format(scalar, writable));
                create(desc, if writable { uav } else { desc.flags })?
            }
            _ => create(ResourceDesc::buffer(size.into()), uav)?,
        };
        let srv = |desc| device.srv_descriptor(&resource, Some(&desc));
        let uav = |desc| device.uav_descriptor(&resource, None, Some(&desc));
        let descriptor = match kind {
            ConstantBuffer => {
                device.cbv_descriptor(&resource, &ConstantBufferViewDesc::new(0, size))
            }
            TypedBuffer { scalar, writable: false } => {
                srv(Srv::typed_buffer(format(scalar, false), 0, 1))
            }
            TypedBuffer { scalar, writable: true } => {
                uav(Uav::typed_buffer(format(scalar, true), 0, 1))
            }
            Texture { shape, writable: false, .. } => {
                srv(Srv::new(resource.desc().format, read(shape)))
            }
            Texture { shape, writable: true, .. } => {
                uav(Uav::new(resource.desc().format, written(shape)))
            }
            _ => uav(Uav::raw_buffer(0, size / 4)),
        }?;
        Ok(view_info(&resource, descriptor).map(|(info, _)| Self { _resource: resource, info }))
    }
}

/// Four components, so that alpha reads as zero; but atomics need a 32-bit integer.
const fn format(scalar: Scalar, writable: bool) -> Format {
    match (scalar, writable) {
        (Scalar::Float, _) => Format::R8G8B8A8Unorm,
        (Scalar::Int, false) => Format::R8G8B8A8Sint,
        (Scalar::Uint, false) => Format::R8G8B8A8Uint,
        (Scalar::Int, true) => Format::R32Sint,
        (Scalar::Uint, true) => Format::R32Uint,
    }
}

fn texture(shape: ViewShape, format: Format) -> ResourceDesc {
    use ViewShape::*;
    let flat = ResourceDesc::texture_2d(format, 1, 1);
    match shape {
        Texture1d | Texture1dArray => ResourceDesc::texture_1d(format, 1),
        Texture2d | Texture2dArray => flat,
        Texture2dMs | Texture2dMsArray => {
            flat.with_samples(4).with_flags(ResourceFlags::ALLOW_RENDER_TARGET)
        }
        Texture3d => ResourceDesc::texture_3d(format, 1, 1, 1),
        TextureCube | TextureCubeArray => flat.with_array_size(6),
    }
}

const fn read(shape: ViewShape) -> SrvDimension {
    use SrvDimension::*;
    let (mips, slices) = (Span::ALL, Span::ALL);
    match shape {
        ViewShape::Texture1d => Texture1d { mips },
        ViewShape::Texture1dArray => Texture1dArray { mips, slices },
        ViewShape::Texture2d => Texture2d { mips, plane: 0 },
        ViewShape::Texture2dArray => Texture2dArray { mips, slices, plane: 0 },
        ViewShape::Texture2dMs => Texture2dMs,
        ViewShape::Texture2dMsArray => Texture2dMsArray { slices },
        ViewShape::Texture3d => Texture3d { mips },
        ViewShape::TextureCube => TextureCube { mips },
        ViewShape::TextureCubeArray => TextureCubeArray { mips, faces: slices },
    }
}

/// No UAV is multisampled or a cube, so those shapes fail the view's check.
const fn written(shape: ViewShape) -> UavDimension {
    use UavDimension::*;
    let (mip, slices) = (0, Span::ALL);
    match shape {
        ViewShape::Texture1d => Texture1d { mip },
        ViewShape::Texture1dArray => Texture1dArray { mip, slices },
        ViewShape::Texture2d => Texture2d { mip },
        ViewShape::Texture2dArray => Texture2dArray { mip, slices },
        _ => Texture3d { mip, slices },
    }
}
