//! Checks a view's description against its resource, and resolves what it leaves open.

use super::buffer::check_counter;
use super::dimension::{CUBE_FACES, Coverage, Selection};
use super::*;
use crate::{
    CheckedDesc, Extent, Format, FormatSupport1, Profile, ResourceDimension, ResourceFlags,
    SubresourceRange,
};

/// The four kinds of view that can cover a texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ViewKind {
    /// An SRV.
    ShaderResource,
    /// A UAV.
    UnorderedAccess,
    /// An RTV.
    RenderTarget,
    /// A DSV.
    DepthStencil,
}

impl ViewKind {
    const fn needed_flag(self) -> ResourceFlags {
        match self {
            Self::ShaderResource => ResourceFlags::NONE,
            Self::UnorderedAccess => ResourceFlags::ALLOW_UNORDERED_ACCESS,
            Self::RenderTarget => ResourceFlags::ALLOW_RENDER_TARGET,
            Self::DepthStencil => ResourceFlags::ALLOW_DEPTH_STENCIL,
        }
    }

    const fn needed_support(self) -> FormatSupport1 {
        match self {
            Self::ShaderResource => FormatSupport1::SHADER_LOAD,
            Self::UnorderedAccess => FormatSupport1::TYPED_UNORDERED_ACCESS_VIEW,
            Self::RenderTarget => FormatSupport1::RENDER_TARGET,
            Self::DepthStencil => FormatSupport1::DEPTH_STENCIL,
        }
    }
}

impl std::fmt::Display for ViewKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::ShaderResource => "shader resource view",
            Self::UnorderedAccess => "unordered access view",
            Self::RenderTarget => "render target view",
            Self::DepthStencil => "depth-stencil view",
        })
    }
}

/// A view of a texture that has passed every rule, with nothing left open.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CheckedTextureView {
    /// What the view is for.
    pub kind: ViewKind,
    /// How it is addressed.
    pub shape: ViewShape,
    /// Its typed format.
    pub format: Format,
    /// The subresources that it touches.
    pub range: SubresourceRange,
    /// The size of its first mip, in its own texels. The depth counts only the slices it covers.
    pub extent: Extent,
    /// The first slice that it covers along a 3D texture's depth; otherwise 0.
    pub first_depth_slice: u32,
    /// Where each component comes from.
    pub component_mapping: ComponentMapping,
    /// The most detailed mip that may be read.
    pub min_lod_clamp: f32,
    /// The planes that a depth-stencil view only reads.
    pub read_only: DsvFlags,
}

impl CheckedTextureView {
    /// The slices that it covers, of an array or along a 3D texture's depth.
    pub const fn layers(&self) -> Span {
        match self.shape {
            ViewShape::Texture3d => Span::new(self.first_depth_slice, self.extent.depth),
            _ => Span::new(self.range.first_slice, self.range.slice_count),
        }
    }
}

/// A view of a buffer that has passed every rule, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CheckedBufferView {
    /// What an element is.
    pub layout: ElementLayout,
    /// The format of a typed view's elements.
    pub format: Format,
    /// Where the view starts in the buffer.
    pub offset: u64,
    /// Its size.
    pub size: u64,
}

/// A shader resource or unordered access view that has passed every rule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CheckedView {
    /// A view of a buffer.
    Buffer(CheckedBufferView),
    /// A view of a texture.
    Texture(CheckedTextureView),
}

/// A resource as the rules for views see it.
#[derive(Debug, Clone, Copy)]
pub struct Viewed<'a> {
    /// Its description.
    pub desc: &'a CheckedDesc,
    /// The castable formats that it was created with, if any.
    pub castable_formats: &'a [Format],
    /// What its device supports.
    pub profile: &'a Profile,
}

pub(super) type Result<T> = std::result::Result<T, ViewError>;

impl Viewed<'_> {
    /// Checks a shader resource view; `None` is the default view.
    #[inline]
    pub fn check_srv(&self, view: Option<&ShaderResourceViewDesc>) -> Result<CheckedView> {
        let kind = ViewKind::ShaderResource;
        if self.desc.flags.contains(ResourceFlags::DENY_SHADER_RESOURCE) {
            return Err(ViewError::ShaderResourceDenied);
        }
        let Some(&ShaderResourceViewDesc { format, dimension, component_mapping, min_lod_clamp }) =
            view
        else {
            return self.default_view(kind).map(CheckedView::Texture);
        };
        match dimension.coverage() {
            Coverage::Buffer(_) if component_mapping != ComponentMapping::DEFAULT => {
                Err(ViewError::SwizzledBuffer)
            }
            Coverage::Buffer(elements) => {
                self.buffer(kind, format, elements).map(CheckedView::Buffer)
            }
            Coverage::Texture(_) if !(0.0..).contains(&min_lod_clamp) => {
                Err(ViewError::MinLodOutOfRange { min_lod_clamp })
            }
            Coverage::Texture(selection) => {
                let plain = self.texture(kind, format, selection)?;
                Ok(CheckedView::Texture(CheckedTextureView {
                    component_mapping,
                    min_lod_clamp,
                    ..plain
                }))
            }
        }
    }

    /// Checks an unordered access view and the buffer that holds its counter, if it has one.
    #[inline(always)]
    pub fn check_uav(
        &self,
        view: Option<&UnorderedAccessViewDesc>,
        counter: Option<&CheckedDesc>,
    ) -> Result<CheckedView> {
        let kind = ViewKind::UnorderedAccess;
        let checked = match view.map(|view| (view.format, view.dimension.coverage())) {
            None => CheckedView::Texture(self.default_view(kind)?),
            Some((format, Coverage::Buffer(elements))) => {
                CheckedView::Buffer(self.buffer(kind, format, elements)?)
            }
            Some((format, Coverage::Texture(selection))) => {
                CheckedView::Texture(self.texture(kind, format, selection)?)
            }
        };
        check_counter(&checked, counter, view.map_or(0, |view| view.counter_offset))?;
        Ok(checked)
    }

    /// Checks a render target view of a texture; `None` is the default view.
    pub fn check_rtv(&self, view: Option<&RenderTargetViewDesc>) -> Result<CheckedTextureView> {
        let kind = ViewKind::RenderTarget;
        let Some(view) = view else { return self.default_view(kind) };
        match view.dimension.coverage() {
            Coverage::Texture(selection) => self.texture(kind, view.format, selection),
            Coverage::Buffer(_) => Err(ViewError::NotABuffer { dimension: self.desc.dimension }),
        }
    }

    /// Checks a depth-stencil view; `None` is the default view.
    pub fn check_dsv(&self, view: Option<&DepthStencilViewDesc>) -> Result<CheckedTextureView> {
        let kind = ViewKind::DepthStencil;
        let Some(view) = view else { return self.default_view(kind) };
        let writable = self.texture(kind, view.format, view.dimension.selection())?;
        let format = writable.format;
        let planes = if format.has_stencil() { DsvFlags::all() } else { DsvFlags::READ_ONLY_DEPTH };
        if !planes.contains(view.flags) {
            return Err(ViewError::BadDsvFlags { flags: view.flags.bits(), format });
        }
        Ok(CheckedTextureView { read_only: view.flags, ..writable })
    }

    pub(super) fn check_flag(&self, kind: ViewKind) -> Result<()> {
        let flag = kind.needed_flag();
        if self.desc.flags.contains(flag) {
            Ok(())
        } else {
            Err(ViewError::FlagMissing { kind, flag })
        }
    }

    pub(super) fn check_support(
        &self,
        kind: ViewKind,
        format: Format,
        also: FormatSupport1,
    ) -> Result<()> {
        if format.is_typeless() {
            return Err(ViewError::TypelessFormat { format });
        }
        if !self.profile.formats[format].support1.contains(kind.needed_support() | also) {
            return Err(ViewError::FormatNotSupported { kind, format });
        }
        Ok(())
    }

    fn default_view(&self, kind: ViewKind) -> Result<CheckedTextureView> {
        use {ResourceDimension as Dimension, ViewShape::*};
        let is_array = self.desc.array_size() > 1 || self.desc.format.is_feedback();
        let shape = match (self.desc.dimension, self.desc.sample_desc.count > 1, is_array) {
            (Dimension::Buffer | Dimension::Unknown, ..) => {
                return Err(ViewError::BufferNeedsDesc { kind });
            }
            (Dimension::Texture1d, _, false) => Texture1d,
            (Dimension::Texture1d, _, true) => Texture1dArray,
            (Dimension::Texture2d, false, false) => Texture2d,
            (Dimension::Texture2d, false, true) => Texture2dArray,
            (Dimension::Texture2d, true, false) => Texture2dMs,
            (Dimension::Texture2d, true, true) => Texture2dMsArray,
            (Dimension::Texture3d, ..) => Texture3d,
        };
        let mips = if kind == ViewKind::ShaderResource { Span::ALL } else { Span::one(0) };
        self.texture(kind, Format::Unknown, Selection::new(shape, mips, Span::ALL))
    }

    fn texture(
        &self,
        kind: ViewKind,
        format: Format,
        selection: Selection,
    ) -> Result<CheckedTextureView> {
        self.check_flag(kind)?;
        self.check_shape(selection.shape)?;
        let is_feedback = kind == ViewKind::UnorderedAccess && self.desc.format.is_feedback();
        let format = match format {
            Format::Unknown if is_feedback => Format::R32Uint,
            _ => self.texture_format(kind, format)?,
        };
        let (mut range, mut extent, first_depth_slice) = self.select(kind, format, selection)?;
        if is_feedback {
            // One word for each region holds all of the mips.
            (range.first_mip, range.mip_count) = (0, self.desc.mip_count());
            extent = self.desc.feedback_regions(0);
        }
        if self.desc.format.is_block_compressed() && !format.is_block_compressed() {
            let (mips, slices) = (range.mip_count, range.slice_count);
            if mips > 1 || slices > 1 {
                return Err(ViewError::BlockViewTooWide { format, mips, slices });
            }
            extent.width = extent.width.div_ceil(self.desc.format.block_width());
            extent.height = extent.height.div_ceil(self.desc.format.block_height());
        }
        Ok(CheckedTextureView {
            kind,
            shape: selection.shape,
            format,
            range,
            extent,
            first_depth_slice,
            component_mapping: ComponentMapping::DEFAULT,
            min_lod_clamp: 0.0,
            read_only: DsvFlags::NONE,
        })
    }

    fn check_shape(&self, shape: ViewShape) -> Result<()> {
        use {ResourceDimension as Dimension, ViewShape::*};
        let (dimension, samples) = (self.desc.dimension, self.desc.sample_desc.count);
        let (width, height) = (self.desc.width, self.desc.height);
        let needed = match shape {
            Texture1d | Texture1dArray => (Dimension::Texture1d, false),
            Texture2d | Texture2dArray | TextureCube | TextureCubeArray => {
                (Dimension::Texture2d, false)
            }
            Texture2dMs | Texture2dMsArray => (Dimension::Texture2d, true),
            Texture3d => (Dimension::Texture3d, false),
        };
        if needed != (dimension, samples > 1) {
            return Err(ViewError::WrongShape { shape, dimension, samples });
        }
        if matches!(shape, TextureCube | TextureCubeArray) && width != u64::from(height) {
            return Err(ViewError::CubeNotSquare { width, height });
        }
        Ok(())
    }

    fn texture_format(&self, kind: ViewKind, format: Format) -> Result<Format> {
        let resource = self.desc.format;
        let view = if format == Format::Unknown { resource } else { format };
        self.check_support(kind, view, FormatSupport1::NONE)?;
        if resource.is_planar_video() {
            let fits = resource.video_plane_for(view).is_some();
            return fits.then_some(view).ok_or(ViewError::NotAPlaneFormat { resource, view });
        }
        let is_uav_only = kind == ViewKind::UnorderedAccess
            && self.desc.uav_only_formats(self.castable_formats).contains(&view);
        if !self.desc.casts_to(view, self.castable_formats) && !is_uav_only {
            return Err(ViewError::FormatNotCastable { resource, view });
        }
        Ok(view)
    }

    /// The subresources, the extent and the first depth slice that `selection` comes to.
    fn select(
        &self,
        kind: ViewKind,
        format: Format,
        Selection { shape, mips, slices, plane }: Selection,
    ) -> Result<(SubresourceRange, Extent, u32)> {
        let mip_levels = self.desc.mip_levels.into();
        let mips = mips.within(mip_levels).ok_or(ViewError::MipsOutOfRange { mips, mip_levels })?;
        // The format of a view of video says which plane it covers, so 0 serves for either.
        let video_plane = self.desc.format.video_plane_for(format);
        let first_plane = video_plane.unwrap_or(format.viewed_plane());
        let plane = plane.filter(|&plane| plane != 0 || video_plane.is_none());
        let extent = self.desc.plane_extent(mips.first, first_plane);
        let is_3d = shape == ViewShape::Texture3d;
        let available = if is_3d { extent.depth } else { self.desc.array_size() };
        let slices =
            slices.within(available).ok_or(ViewError::SlicesOutOfRange { slices, available })?;
        if shape == ViewShape::TextureCubeArray && !slices.count.is_multiple_of(CUBE_FACES) {
            return Err(ViewError::PartialCube { faces: slices.count });
        }
        if let Some(plane) = plane.filter(|&plane| plane != first_plane) {
            return Err(ViewError::WrongPlane { plane, format, expected: first_plane });
        }
        let (array, depth) = if is_3d { (Span::one(0), slices) } else { (slices, Span::one(0)) };
        let range = SubresourceRange {
            first_mip: mips.first,
            mip_count: mips.count,
            first_slice: array.first,
            slice_count: array.count,
            first_plane,
            plane_count: if kind == ViewKind::DepthStencil { format.plane_count() } else { 1 },
        };
        Ok((range, Extent { depth: depth.count, ..extent }, depth.first))
    }
}
