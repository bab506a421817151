//! From a descriptor to what Vulkan binds.

use ash::vk;
use douze_map::BindingPlan;
use douze_shader::{ResourceKind, Scalar};
use douze_types::{DescriptorRangeType, Format, Register, ResourceStates, ViewKind};
use douze_vk::DescriptorInfo;

use super::registry::ResourceKey;
use super::{BindingError, Content, Descriptor};
use crate::resource::Part;
use crate::view::{CachedView, TextureView, ViewId};
use crate::{Resource, Result};

/// A stored descriptor as a binding sees it: empty if it is null or its resource is gone, and an
/// inner error if it is of the wrong kind. `place` is its element and its index in the heap.
#[inline]
pub(super) fn settle(
    stored: Descriptor,
    binding: &BindingPlan,
    place: [u32; 2],
    mut is_alive: impl FnMut(ResourceKey) -> Result<bool>,
) -> Result<Result<Descriptor, BindingError>> {
    let is_right = stored.content().suits(binding);
    let seen = match binding.kind {
        ResourceKind::Counter if is_right => stored.counter(),
        _ => is_right.then_some(stored),
    };
    let key = seen.unwrap_or(stored).resource();
    let is_null = binding.kind != ResourceKind::Sampler && !key.map_or(Ok(false), &mut is_alive)?;
    Ok(match seen {
        _ if is_null => Ok(Descriptor::EMPTY),
        Some(descriptor) => Ok(descriptor),
        None => Err(mismatch(stored, binding, place)),
    })
}

#[cold]
fn mismatch(stored: Descriptor, binding: &BindingPlan, [element, index]: [u32; 2]) -> BindingError {
    let (found, register) = (stored.content().kind(), register_at(binding, element));
    if binding.has_atomics && found == Some(binding.kind) {
        return BindingError::NoAtomics { register, index };
    }
    let found = found.map_or("empty".into(), |kind| kind.to_string());
    BindingError::WrongDescriptor { register, index, found, needed: binding.kind }
}

pub(super) fn register_at(binding: &BindingPlan, element: u32) -> Register {
    Register { index: binding.register.index.saturating_add(element), ..binding.register }
}

/// The states that a binding needs of its resources.
pub(super) fn states_of(binding: &BindingPlan) -> ResourceStates {
    let pixel = vk::ShaderStageFlags::FRAGMENT;
    match binding.kind.class() {
        DescriptorRangeType::Cbv => ResourceStates::VERTEX_AND_CONSTANT_BUFFER,
        DescriptorRangeType::Uav => ResourceStates::UNORDERED_ACCESS,
        _ if binding.stages == pixel => ResourceStates::PIXEL_SHADER_RESOURCE,
        _ if binding.stages.contains(pixel) => ResourceStates::ALL_SHADER_RESOURCE,
        _ => ResourceStates::NON_PIXEL_SHADER_RESOURCE,
    }
}

/// The kind of number that a shader reads through a view of this format.
#[inline]
pub(super) fn scalar_of(format: Format) -> Scalar {
    if format.viewed_plane() == 1 { Scalar::Uint } else { format.component_type().into() }
}

/// How a shader sees a cached view, which is `writable` if it is a UAV.
pub(crate) fn content_of(view: &CachedView, writable: bool) -> Content {
    let (format, kind) = match view {
        CachedView::TypedBuffer { checked, .. } => {
            let scalar = scalar_of(checked.format);
            (checked.format, ResourceKind::TypedBuffer { scalar, writable })
        }
        CachedView::Texture(TextureView { checked, .. }) => {
            if matches!(checked.kind, ViewKind::RenderTarget | ViewKind::DepthStencil) {
                return Content::TARGET;
            }
            let (shape, scalar) = (checked.shape, scalar_of(checked.format));
            (checked.format, ResourceKind::Texture { shape, scalar, writable })
        }
    };
    let has_atomics = writable && matches!(format, Format::R32Uint | Format::R32Sint);
    if has_atomics { Content::of(kind).with_atomics() } else { Content::of(kind) }
}

/// What to bind for a descriptor of `resource`, and the part that it covers. `None` if the two do
/// not agree, which takes a race between two writers of the slot.
pub(super) fn view_info(
    resource: &Resource,
    descriptor: Descriptor,
) -> Option<(DescriptorInfo, Part)> {
    let kind = descriptor.content().kind()?;
    if let ResourceKind::ConstantBuffer | ResourceKind::Buffer { .. } = kind {
        let [offset, range] = descriptor.bytes();
        let limits = &resource.vk().capabilities().limits;
        let alignment = match kind {
            ResourceKind::ConstantBuffer => limits.min_uniform_buffer_offset_alignment,
            _ => limits.min_storage_buffer_offset_alignment,
        };
        let at = resource
            .buffer_range(offset, range)
            .ok()
            .filter(|at| at.offset & (alignment - 1) == 0)?;
        let info = vk::DescriptorBufferInfo { buffer: at.buffer, offset: at.offset, range };
        return Some((DescriptorInfo::Buffer(info), Part::Bytes([offset, range])));
    }
    let writable = kind.class() == DescriptorRangeType::Uav;
    let entry = resource.extras().views.get(ViewId(descriptor.view_id()))?;
    (entry.content == descriptor.content()).then(|| match &entry.view {
        CachedView::TypedBuffer { checked, raw } => {
            (DescriptorInfo::Texels(raw.raw()), Part::Bytes([checked.offset, checked.size]))
        }
        CachedView::Texture(view) => {
            let state = if writable {
                ResourceStates::UNORDERED_ACCESS
            } else {
                ResourceStates::ALL_SHADER_RESOURCE
            };
            let info = vk::DescriptorImageInfo::default()
                .image_view(view.raw.raw())
                .image_layout(resource.0.layouts.layout(state, view.checked.range.first_plane));
            (DescriptorInfo::Image(info), Part::Subresources(view.checked.range))
        }
    })
}

pub(super) fn sampler_info(sampler: vk::Sampler) -> DescriptorInfo {
    DescriptorInfo::Image(vk::DescriptorImageInfo::default().sampler(sampler))
}

/// Vulkan's own null descriptor.
pub(super) fn null_info(kind: ResourceKind) -> DescriptorInfo {
    match kind {
        ResourceKind::TypedBuffer { .. } => DescriptorInfo::Texels(vk::BufferView::null()),
        ResourceKind::Texture { .. } | ResourceKind::Sampler => DescriptorInfo::Image(
            vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL),
        ),
        _ => DescriptorInfo::Buffer(vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)),
    }
}
