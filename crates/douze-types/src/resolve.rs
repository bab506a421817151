//! The rules of `ResolveSubresource` and `ResolveSubresourceRegion`.

use crate::ensure::ensure;
use crate::{
    CheckedDesc, Extent, Format, FormatSupport1, Position, Rect, ResourceDimension, ResourceFlags,
    Subresource, TexelBox, TranscodeDirection, Viewed,
};

d3d12_enum! {
    /// What a resolve makes of a pixel's samples.
    #[doc(alias = "D3D12_RESOLVE_MODE")]
    pub enum ResolveMode, prefix "D3D12_RESOLVE_MODE_" {
        /// Keeps every sample: a copy, or nothing at all when done in place.
        Decompress = 0 => "DECOMPRESS",
        /// The smallest value of each channel.
        Min = 1 => "MIN",
        /// The largest value of each channel.
        Max = 2 => "MAX",
        /// The mean of each channel, in linear light for an sRGB format.
        Average = 3 => "AVERAGE",
        /// Writes a feedback map from its decoded form.
        EncodeSamplerFeedback = 4 => "ENCODE_SAMPLER_FEEDBACK",
        /// Writes the decoded form of a feedback map.
        DecodeSamplerFeedback = 5 => "DECODE_SAMPLER_FEEDBACK",
    }
}

impl ResolveMode {
    /// The direction of the two modes that transcode sampler feedback.
    pub const fn transcodes(self) -> Option<TranscodeDirection> {
        match self {
            Self::EncodeSamplerFeedback => Some(TranscodeDirection::Encode),
            Self::DecodeSamplerFeedback => Some(TranscodeDirection::Decode),
            _ => None,
        }
    }
}

rule_errors! {
    /// A resolve that does not suit its resources.
    pub enum ResolveError {
        NotTexture2d { side: &'static str, dimension: ResourceDimension } => "RESOLVE-1",
            "the {side} of a resolve must be a TEXTURE2D, not a {dimension}";
        SampleCounts { mode: ResolveMode, src: u32, dst: u32 } => "RESOLVE-1",
            "{mode} cannot take {src} sample(s) to {dst}; DECOMPRESS keeps the count, and the \
             other modes take several to one";
        NoSuchSubresource { side: &'static str, index: u32, count: u32 } => "SUB-1",
            "the {side} has no subresource {index}; use an index below {count}";
        PlanesDiffer { src: u32, dst: u32 } => "RESOLVE-1",
            "plane {src} cannot be resolved into plane {dst}; name the same plane on both sides";
        FormatNotCastable { side: &'static str, resource: Format, format: Format } => "RESOLVE-2",
            "the {side}, a {resource} texture, cannot be resolved as {format}; pass a typed \
             format of its family";
        FormatMissesPlane { format: Format, plane: u32 } => "RESOLVE-2",
            "{format} does not read plane {plane} of a depth-stencil texture; pass its depth format";
        AverageOfIntegers { format: Format } => "RESOLVE-2",
            "{format} holds integers, which have no average; resolve with MIN or MAX";
        FormatNotSupported { format: Format } => "RESOLVE-2",
            "this device cannot read the samples of {format}; check its MULTISAMPLE_LOAD support";
        SizesDiffer { src: Extent, dst: Extent } => "RESOLVE-3",
            "a {src} subresource cannot be resolved whole into one of {dst}; resolve a region";
        RectOutside { rect: Rect, size: Extent } => "RESOLVE-3",
            "{rect:?} reaches outside the source, which measures {size}";
        DestinationTooSmall { x: u32, y: u32, region: Extent, size: Extent } => "RESOLVE-3",
            "a {region} region at ({x}, {y}) reaches outside the destination, which measures {size}";
        NotAFeedbackMap { mode: ResolveMode } => "FB-8",
            "{mode} transcodes a feedback map, and neither resource is one; choose another mode";
    }
}

/// The arguments of `ResolveSubresourceRegion`, apart from the two resources.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ResolveRegion {
    /// The subresource that is written.
    pub dst_subresource: u32,
    /// The x and y at which the rectangle's first corner lands.
    pub position: [u32; 2],
    /// The subresource that is read.
    pub src_subresource: u32,
    /// The pixels to resolve; `None` for all.
    pub src_rect: Option<Rect>,
    /// The format in which samples are read and the result is written.
    pub format: Format,
    /// What is made of the samples.
    pub mode: ResolveMode,
}

/// A resolve of at least one pixel that breaks no rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CheckedResolve {
    /// What is read.
    pub src: Subresource,
    /// The pixels that are read.
    pub src_box: TexelBox,
    /// What is written.
    pub dst: Subresource,
    /// Where the first pixel lands.
    pub position: Position,
    /// A format that shaders can read: never a depth format.
    pub format: Format,
    /// DECOMPRESS, MIN, MAX or AVERAGE.
    pub mode: ResolveMode,
    /// Whether every pixel of the destination subresource is written.
    pub overwrites: bool,
}

const SOURCE: &str = "source";
const DESTINATION: &str = "destination";

type Result<T, E = ResolveError> = std::result::Result<T, E>;

impl ResolveRegion {
    /// All of subresource 0 into subresource 0.
    pub const fn new(format: Format, mode: ResolveMode) -> Self {
        Self {
            dst_subresource: 0,
            position: [0; 2],
            src_subresource: 0,
            src_rect: None,
            format,
            mode,
        }
    }

    /// The same resolve between other subresources.
    #[must_use]
    pub const fn with_subresources(self, dst_subresource: u32, src_subresource: u32) -> Self {
        Self { dst_subresource, src_subresource, ..self }
    }

    /// The same resolve of only `src_rect`, landing at `position`.
    #[must_use]
    pub const fn with_rect(self, position: [u32; 2], src_rect: Rect) -> Self {
        Self { position, src_rect: Some(src_rect), ..self }
    }

    /// Checks a `ResolveSubresource`, whose two subresources must be of one size.
    pub fn check_whole(&self, dst: Viewed<'_>, src: Viewed<'_>) -> Result<Option<CheckedResolve>> {
        let size =
            |side, desc: &CheckedDesc, index| Ok(desc.mip_extent(locate(side, desc, index)?.mip));
        let from = size(SOURCE, src.desc, self.src_subresource)?;
        let to = size(DESTINATION, dst.desc, self.dst_subresource)?;
        ensure!(from == to, ResolveError::SizesDiffer { src: from, dst: to });
        self.check(dst, src)
    }

    /// Checks a resolve that is not a [`Transcode`](crate::Transcode). An empty rectangle is
    /// legal, and gives `None`.
    pub fn check(&self, dst: Viewed<'_>, src: Viewed<'_>) -> Result<Option<CheckedResolve>> {
        let mode = self.mode;
        ensure!(mode.transcodes().is_none(), ResolveError::NotAFeedbackMap { mode });
        let from = locate(SOURCE, src.desc, self.src_subresource)?;
        let to = locate(DESTINATION, dst.desc, self.dst_subresource)?;
        check_sample_counts(mode, dst.desc.sample_desc.count, src.desc.sample_desc.count)?;
        ensure!(
            from.plane == to.plane,
            ResolveError::PlanesDiffer { src: from.plane, dst: to.plane }
        );
        let format = self.check_format(dst, src, from.plane)?;

        let (src_size, size) = (src.desc.mip_extent(from.mip), dst.desc.mip_extent(to.mip));
        let src_box = self.source_box(src_size)?;
        if src_box.is_empty() {
            return Ok(None);
        }
        let (region, [x, y]) = (src_box.extent(), self.position);
        ensure!(
            x.saturating_add(region.width) <= size.width
                && y.saturating_add(region.height) <= size.height,
            ResolveError::DestinationTooSmall { x, y, region, size }
        );
        let (position, overwrites) = (Position::new(x, y, 0), region == size);
        Ok(Some(CheckedResolve { src: from, src_box, dst: to, position, format, mode, overwrites }))
    }

    /// The nearest resolve to this one that its resources allow: of the pixels that both have, in a
    /// format of their own if they do not take this one, and a copy if their sample counts agree.
    pub fn mend(&self, dst: Viewed<'_>, src: Viewed<'_>) -> Result<Self> {
        let plane = locate(SOURCE, src.desc, self.src_subresource)?.plane;
        let is_copy = dst.desc.sample_desc.count == src.desc.sample_desc.count;
        let mode = if is_copy { ResolveMode::Decompress } else { self.mode };
        let own = [dst.desc.format, src.desc.format];
        let formats = [self.format].into_iter().chain(own).chain(own[0].likely_view());
        let mended = formats
            .map(|format| Self { format, mode, ..*self })
            .find(|mended| mended.check_format(dst, src, plane).is_ok());
        mended.unwrap_or(*self).clamp(dst.desc, src.desc)
    }

    fn clamp(&self, dst: &CheckedDesc, src: &CheckedDesc) -> Result<Self> {
        let from = src.mip_extent(locate(SOURCE, src, self.src_subresource)?.mip);
        let to = dst.mip_extent(locate(DESTINATION, dst, self.dst_subresource)?.mip);
        let rect = self.src_rect.unwrap_or(Rect::new(0, 0, i32::MAX, i32::MAX));
        let axis = |[start, end]: [i32; 2], size: u32, place: u32, room: u32| {
            let first = start.clamp(0, size as i32);
            let place = place.saturating_add(first.abs_diff(start));
            let last = first + room.saturating_sub(place) as i32;
            (first, end.clamp(first, last.min(size as i32)), place)
        };
        let (left, right, x) =
            axis([rect.left, rect.right], from.width, self.position[0], to.width);
        let (top, bottom, y) =
            axis([rect.top, rect.bottom], from.height, self.position[1], to.height);
        Ok(self.with_rect([x, y], Rect::new(left, top, right, bottom)))
    }

    fn check_format(&self, dst: Viewed<'_>, src: Viewed<'_>, plane: u32) -> Result<Format> {
        let mut format = self.format;
        let mut has_depth = false;
        for (side, Viewed { desc, castable_formats, .. }) in [(SOURCE, src), (DESTINATION, dst)] {
            ensure!(
                desc.casts_to(format, castable_formats),
                ResolveError::FormatNotCastable { side, resource: desc.format, format }
            );
            has_depth |=
                desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL) || desc.format.is_depth();
        }
        if has_depth || format.is_depth() || format.has_stencil() {
            let reader =
                plane_reader(format, plane).filter(|&reader| format == reader || format.is_depth());
            format = reader.ok_or(ResolveError::FormatMissesPlane { format, plane })?;
        }
        let is_readable =
            src.profile.formats[format].support1.contains(FormatSupport1::MULTISAMPLE_LOAD);
        ensure!(
            is_readable || self.mode == ResolveMode::Decompress,
            ResolveError::FormatNotSupported { format }
        );
        ensure!(
            self.mode != ResolveMode::Average || !format.component_type().is_integer(),
            ResolveError::AverageOfIntegers { format }
        );
        Ok(format)
    }

    fn source_box(&self, size: Extent) -> Result<TexelBox> {
        let Some(rect) = self.src_rect else { return Ok(TexelBox::whole(size)) };
        let edge = |edge: i32, limit: u32| {
            let inside = u32::try_from(edge).ok().filter(|&edge| edge <= limit);
            inside.ok_or(ResolveError::RectOutside { rect, size })
        };
        let x = edge(rect.left, size.width)?..edge(rect.right, size.width)?;
        let y = edge(rect.top, size.height)?..edge(rect.bottom, size.height)?;
        Ok(TexelBox::new(x, y, 0..1))
    }
}

fn locate(side: &'static str, desc: &CheckedDesc, index: u32) -> Result<Subresource> {
    let (dimension, count) = (desc.dimension, desc.subresource_count());
    ensure!(
        dimension == ResourceDimension::Texture2d,
        ResolveError::NotTexture2d { side, dimension }
    );
    desc.subresource(index).map_err(|_| ResolveError::NoSuchSubresource { side, index, count })
}

fn check_sample_counts(mode: ResolveMode, dst: u32, src: u32) -> Result<()> {
    let fits = if mode == ResolveMode::Decompress { src == dst } else { src > 1 && dst == 1 };
    ensure!(fits, ResolveError::SampleCounts { mode, src, dst });
    Ok(())
}

/// The format through which shaders read `plane` of a depth texture in the family of `format`.
fn plane_reader(format: Format, plane: u32) -> Option<Format> {
    let reads = |member: &Format| {
        if plane == 0 { member.reads_depth() } else { member.viewed_plane() == plane }
    };
    format.family_members().iter().copied().find(reads)
}
