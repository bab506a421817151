//! From a view's description to a descriptor.
//!
//! D3D12 programs write descriptors freely and never destroy them, while a Vulkan view is an object
//! that is slow to create and must outlive its uses. So a resource caches its views, and a
//! descriptor only names a record of the device's descriptor table. A view of a buffer's plain
//! bytes needs no Vulkan view at all, because shaders reach those by address.

use std::sync::Arc;

use douze_map::{BufferWindow, plan_window, shape_in_arrays};
use douze_shader::abi::{HeapEntry, Tag};
use douze_shader::{ResourceKind, Scalar};
use douze_types::{
    CheckedBufferView, CheckedTextureView, CheckedView, ConstantBufferViewDesc,
    DepthStencilViewDesc, ElementLayout, Format, RenderTargetViewDesc, ShaderResourceViewDesc,
    UnorderedAccessViewDesc, ViewError, ViewKind, Viewed,
};
use douze_vk::{Content, Descriptor, Lease};

use super::cache::{Key, Subject, View, Window};
use super::raw::{RawPlan, RawView};
use crate::debug::Site;
use crate::device::DeviceShared;
use crate::{BufferLocation, Resource, Result};

/// D3D keeps eight fractional bits of a level of detail. Rounding to them bounds the number of
/// views that a streamer makes as it fades mips in.
const LOD_STEPS: f32 = 256.0;

/// Shaders load constants in vectors of this many bytes.
const CONSTANT_ALIGNMENT: u64 = 16;

/// A render target or depth-stencil view, as the caller described it.
#[derive(Clone, Copy)]
pub(crate) enum TargetDesc<'a> {
    Color(Option<&'a RenderTargetViewDesc>),
    Depth(Option<&'a DepthStencilViewDesc>),
}

impl DeviceShared {
    #[inline]
    pub fn viewed<'a>(&'a self, resource: &'a Resource) -> Viewed<'a> {
        let (desc, castable_formats) = (resource.desc(), resource.castable_formats());
        Viewed { desc, castable_formats, profile: &self.profile }
    }

    #[inline(always)]
    pub fn cbv(
        &self,
        buffer: &Resource,
        desc: &ConstantBufferViewDesc,
        site: Site,
    ) -> Result<Descriptor> {
        self.check_owns(buffer.0.device_id, "resource")?;
        let size = match desc.check(buffer.desc()) {
            Ok(()) => desc.size_in_bytes,
            Err(error) => self.constants_inside(buffer, desc, error, site)?,
        };
        let limits = &self.vk.capabilities().limits;
        let (alignment, limit) = match self.descriptors.is_on_gpu() {
            true => (CONSTANT_ALIGNMENT, u32::MAX),
            false => (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range),
        };
        let offset = buffer.0.bytes.offset + desc.offset;
        if offset & (alignment - 1) != 0 {
            return Err(ViewError::OffsetMisaligned { offset, alignment }.into());
        }
        if size > limit {
            let (what, value) = ("size in bytes", size.into());
            return Err(ViewError::TooLarge { what, value, limit }.into());
        }
        self.bytes(buffer, &words(desc.offset, size.into()), ResourceKind::ConstantBuffer)
    }

    /// The bytes of a faulty constant buffer view that lie in its buffer, if it starts where one may.
    #[cold]
    fn constants_inside(
        &self,
        buffer: &Resource,
        desc: &ConstantBufferViewDesc,
        error: ViewError,
        site: Site,
    ) -> Result<u32> {
        let room = buffer.desc().width.saturating_sub(desc.offset);
        let size = room.min(desc.size_in_bytes.min(ConstantBufferViewDesc::MAX_SIZE).into());
        let is_aligned = desc.offset.is_multiple_of(ConstantBufferViewDesc::ALIGNMENT.into());
        if size == 0 || !is_aligned || !buffer.desc().is_buffer() {
            return Err(error.into());
        }
        self.tolerate(&error.into(), site);
        Ok(size as u32)
    }

    #[inline]
    pub fn srv(
        &self,
        resource: &Resource,
        desc: Option<&ShaderResourceViewDesc>,
    ) -> Result<Descriptor> {
        let desc = desc.map(|desc| match desc.min_lod_clamp {
            clamp if clamp > 0.0 => desc.with_min_lod_clamp((clamp * LOD_STEPS).ceil() / LOD_STEPS),
            _ => *desc,
        });
        let key = || {
            desc.map_or(Key::DefaultSrv, |desc| Key::Srv {
                format: desc.format,
                dimension: desc.dimension,
                mapping: desc.component_mapping,
                min_lod_bits: desc.min_lod_clamp.to_bits(),
            })
        };
        let check = || Ok(self.viewed(resource).check_srv(desc.as_ref())?);
        self.shader_view(resource, ViewKind::ShaderResource, key, check)
    }

    #[inline(always)]
    pub fn uav(
        &self,
        resource: &Resource,
        counter: Option<&Resource>,
        desc: Option<&UnorderedAccessViewDesc>,
        site: Site,
    ) -> Result<Descriptor> {
        let uncounted = counter.and(desc).map(|desc| desc.with_counter_offset(0));
        let plain = uncounted.as_ref().or(desc);
        let check = || Ok(self.viewed(resource).check_uav(plain, None)?);
        let key = || Key::Uav(plain.copied());
        let mut descriptor = self.shader_view(resource, ViewKind::UnorderedAccess, key, check)?;
        let Some(counter) = counter else { return Ok(descriptor) };
        self.check_owns(counter.0.device_id, "counter resource")?;
        let offset = desc.map_or(0, |desc| desc.counter_offset);
        if let Err(error) = self.viewed(resource).check_uav(desc, Some(counter.desc())) {
            // Drivers count in any word, and ignore a counter that the view cannot have.
            let can_count = matches!(error, ViewError::BadCounterOffset { .. })
                && offset.is_multiple_of(4)
                && counter.buffer_range(offset, 4).is_ok();
            self.tolerate(&error.into(), site);
            if !can_count {
                return Ok(descriptor);
            }
        }
        descriptor.counter = self.bytes(counter, &words(offset, 4), ResourceKind::Counter)?.entry;
        Ok(descriptor)
    }

    /// Shaders need only its address, so the view covers no more than its first word.
    pub fn acceleration_structure(&self, location: BufferLocation<'_>) -> Result<Descriptor> {
        let at = location.locate_structure(self, "acceleration structure", 4)?;
        self.bytes(at.buffer, &words(at.offset, 4), ResourceKind::AccelerationStructure)
    }

    pub fn target(&self, resource: &Resource, desc: TargetDesc<'_>) -> Result<Descriptor> {
        self.target_view(resource, desc, false).map(descriptor_of)
    }

    /// The view, and whether its resource keeps it, which `must_keep` demands.
    pub(super) fn target_view(
        &self,
        resource: &Resource,
        desc: TargetDesc<'_>,
        must_keep: bool,
    ) -> Result<(Arc<View>, bool)> {
        self.check_owns(resource.0.device_id, "resource")?;
        let key = match desc {
            TargetDesc::Color(desc) => Key::Rtv(desc.copied()),
            TargetDesc::Depth(desc) => Key::Dsv(desc.copied()),
        };
        resource.extras().views.get(&self.descriptors, (&key, must_keep), || {
            let checked = match desc {
                TargetDesc::Color(Some(desc)) if resource.desc().is_buffer() => {
                    let texels = self.viewed(resource).check_buffer_rtv(desc)?;
                    return self.create_buffer_target(resource, texels);
                }
                TargetDesc::Color(desc) => self.viewed(resource).check_rtv(desc),
                TargetDesc::Depth(desc) => self.viewed(resource).check_dsv(desc),
            };
            self.create_texture_view(resource, checked?)
        })
    }

    #[inline(always)]
    fn shader_view(
        &self,
        resource: &Resource,
        kind: ViewKind,
        key: impl Fn() -> Key,
        check: impl FnOnce() -> Result<CheckedView>,
    ) -> Result<Descriptor> {
        self.check_owns(resource.0.device_id, "resource")?;
        if !resource.desc().is_buffer()
            && let Some(entry) = resource.extras().views.named.peek(&key(), |view| view.entry)
        {
            return Ok(Descriptor { entry, ..Descriptor::default() });
        }
        let writable = kind == ViewKind::UnorderedAccess;
        match check()? {
            CheckedView::Texture(view) => {
                let create = || self.create_texture_view(resource, view);
                let views = &resource.extras().views;
                views.get(&self.descriptors, (&key(), false), create).map(descriptor_of)
            }
            CheckedView::Buffer(view) if view.layout == ElementLayout::Typed => {
                self.texels(resource, kind, &view)
            }
            CheckedView::Buffer(view) => {
                if let Some(debug) = resource.debug() {
                    let stride = if let ElementLayout::Structured { stride } = view.layout {
                        stride
                    } else {
                        0
                    };
                    debug.add_stride([view.offset, view.size], stride);
                }
                self.bytes(resource, &view, ResourceKind::Buffer { writable })
            }
        }
    }

    /// A descriptor of untyped bytes, which shaders see as `kind`.
    #[inline(always)]
    fn bytes(
        &self,
        buffer: &Resource,
        view: &CheckedBufferView,
        kind: ResourceKind,
    ) -> Result<Descriptor> {
        let window = plan_window(view, buffer.desc().width, self.vk.capabilities())?;
        let whole = match buffer.extras().views.bytes.get() {
            Some(&entry) if window.start == 0 => entry,
            _ => self.byte_window(buffer, &window)?,
        };
        let key = whole.key & !0xff | u32::from(Tag::of(kind).0);
        let (offset, size) = (window.view_offset, window.view_length);
        Ok(Descriptor { entry: HeapEntry { key, offset, size, ..whole }, ..Descriptor::default() })
    }

    /// Each of these spans about 4 GiB, so a buffer keeps them all.
    #[cold]
    fn byte_window(&self, buffer: &Resource, window: &BufferWindow) -> Result<HeapEntry> {
        let (views, subject) =
            (&buffer.extras().views, Window { start: window.start, typed: None });
        let (view, _) = views.get(&self.descriptors, (&Key::Window(subject), true), || {
            let (address, size) = (buffer.0.address + window.start, window.length);
            self.create_view(
                buffer,
                Subject::Buffer(subject),
                None,
                Content::Bytes { address, size },
            )
        })?;
        if window.start == 0 {
            views.bytes.get_or_init(|| view.entry);
        }
        Ok(view.entry)
    }

    fn texels(
        &self,
        buffer: &Resource,
        kind: ViewKind,
        view: &CheckedBufferView,
    ) -> Result<Descriptor> {
        if !self.descriptors.is_on_gpu() {
            // A draw will make a Vulkan view of just these elements, or of a few more before them.
            let capabilities = self.vk.capabilities();
            let is_offset = douze_map::needs_texel_ranges(capabilities);
            let bound =
                if is_offset { douze_map::aligned_view(view, capabilities).0 } else { *view };
            buffer.plan_raw_view(kind, &CheckedView::Buffer(bound))?;
        }
        let window = plan_window(view, buffer.desc().width, self.vk.capabilities())?;
        let writable = kind == ViewKind::UnorderedAccess;
        let subject = Window { start: window.start, typed: Some((view.format, writable)) };
        let create = || {
            let size = u64::from(window.length) * u64::from(window.unit);
            let whole =
                CheckedView::Buffer(CheckedBufferView { offset: window.start, size, ..*view });
            let seen = ResourceKind::TypedBuffer { scalar: scalar_of(view.format), writable };
            let plan = buffer.plan_raw_view(kind, &whole)?;
            let content = shader_content(seen, view.format, window.length);
            self.create_view(buffer, Subject::Buffer(subject), plan, content)
        };
        let found =
            buffer.extras().views.get(&self.descriptors, (&Key::Window(subject), false), create);
        let mut descriptor = descriptor_of(found?);
        (descriptor.entry.offset, descriptor.entry.size) = (window.view_offset, window.view_length);
        Ok(descriptor)
    }

    fn create_texture_view(
        &self,
        texture: &Resource,
        view: CheckedTextureView,
    ) -> Result<Arc<View>> {
        let CheckedTextureView { kind, shape, format, .. } = view;
        let (plan, subject) =
            (texture.plan_raw_view(kind, &CheckedView::Texture(view))?, Subject::Texture(view));
        if matches!(kind, ViewKind::RenderTarget | ViewKind::DepthStencil) {
            return self.create_view(texture, subject, plan, Content::Target);
        }
        let writable = kind == ViewKind::UnorderedAccess;
        if writable {
            self.expect_unannounced_write(texture);
        }
        let seen = ResourceKind::Texture { shape, scalar: scalar_of(format), writable };
        let shape = shape_in_arrays(shape, self.vk.capabilities());
        let plan = plan.map(|plan| plan.with_shape(shape));
        self.create_view(texture, subject, plan, shader_content(seen, format, 0))
    }

    fn create_view(
        &self,
        resource: &Resource,
        subject: Subject,
        plan: Option<RawPlan>,
        content: Content,
    ) -> Result<Arc<View>> {
        let raw = plan.map(|plan| resource.create_raw_view(&plan)).transpose()?;
        self.publish_view(resource, subject, raw, content)
    }

    pub(super) fn publish_view(
        &self,
        resource: &Resource,
        subject: Subject,
        raw: Option<RawView>,
        content: Content,
    ) -> Result<Arc<View>> {
        let record = self.descriptors.reserve(content)?;
        let is_depth_24 =
            matches!(subject, Subject::Texture(view) if view.format == Format::R24UnormX8Typeless);
        let entry = HeapEntry { offset: is_depth_24.into(), ..record.entry() };
        let view = Arc::new(View { record, entry, resource: resource.downgrade(), subject, raw });
        // SAFETY: the record is new, and the content is this view's own. The view is dropped after
        // its record, and its resource retires the record before it frees its memory.
        unsafe {
            view.record.publish(Arc::downgrade(&view) as _, view.raw.as_ref().map(RawView::info))
        };
        Ok(view)
    }
}

fn descriptor_of((view, is_kept): (Arc<View>, bool)) -> Descriptor {
    Descriptor {
        entry: view.entry,
        lease: (!is_kept).then_some(view as Lease),
        ..Default::default()
    }
}

/// Bytes of a buffer, as a structured view of words.
pub(super) fn words(offset: u64, size: u64) -> CheckedBufferView {
    let (layout, format) = (ElementLayout::Structured { stride: 4 }, Format::Unknown);
    CheckedBufferView { layout, format, offset, size }
}

/// The kind of number that a shader reads through a view of this format.
fn scalar_of(format: Format) -> Scalar {
    if format.viewed_plane() == 1 { Scalar::Uint } else { format.component_type().into() }
}

fn shader_content(kind: ResourceKind, format: Format, elements: u32) -> Content {
    let has_atomics = matches!(format, Format::R32Uint | Format::R32Sint);
    Content::View { kind, has_atomics, elements }
}
