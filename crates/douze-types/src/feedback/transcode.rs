//! Checking a transcode, and cutting it into one rectangle for each mip (FB-5 to FB-9).

use std::ops::Range;

use crate::ensure::ensure;
use crate::{
    ALL_SUBRESOURCES, CheckedDesc, Extent, FeedbackError, FeedbackKind, Format, Rect, ResolveMode,
    ResolveRegion, ResourceDesc, ResourceDimension,
};

/// Which way feedback is transcoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TranscodeDirection {
    /// From bytes to a feedback map.
    Encode,
    /// From a feedback map to bytes.
    Decode,
}

impl TranscodeDirection {
    /// Turns (source, destination) into (map, decoded), and back again.
    pub fn arrange<T>(self, source: T, destination: T) -> (T, T) {
        match self {
            Self::Encode => (destination, source),
            Self::Decode => (source, destination),
        }
    }
}

impl ResolveRegion {
    /// Decodes all of a feedback map.
    pub const DECODE_FEEDBACK: Self = Self {
        dst_subresource: ALL_SUBRESOURCES,
        position: [0, 0],
        src_subresource: ALL_SUBRESOURCES,
        src_rect: None,
        format: Format::R8Uint,
        mode: ResolveMode::DecodeSamplerFeedback,
    };

    /// Encodes all of a feedback map.
    pub const ENCODE_FEEDBACK: Self =
        Self { mode: ResolveMode::EncodeSamplerFeedback, ..Self::DECODE_FEEDBACK };
}

/// The arguments of a `ResolveSubresourceRegion` call that transcodes feedback.
#[derive(Debug, Clone, Copy)]
pub struct Transcode<'a> {
    /// Which way it goes.
    pub direction: TranscodeDirection,
    /// The resource that is written.
    pub destination: &'a CheckedDesc,
    /// The resource that is read.
    pub source: &'a CheckedDesc,
    /// The other arguments. Positions count decoded bytes, and the mode is left to `direction`.
    pub region: ResolveRegion,
}

/// A rectangle of one decoded mip, in some array slices.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TranscodeArea {
    /// The decoded mip; always 0 for MIN_MIP.
    pub mip: u32,
    /// The array slices, on both sides.
    pub slices: Range<u32>,
    /// The first region on the map's side.
    pub map_origin: [u32; 2],
    /// The first byte on the decoded side.
    pub decoded_origin: [u32; 2],
    /// The size of the rectangle.
    pub size: Extent,
    /// How many of the mip's regions have a byte of their own. Halving a decoded texture rounds
    /// down, which can leave a column or row of regions without; the last byte then covers it too.
    pub grid: Extent,
}

impl Transcode<'_> {
    /// Checks the call, and gives the areas that it transcodes. None of them is empty.
    pub fn check(&self) -> Result<Vec<TranscodeArea>, FeedbackError> {
        let (map, decoded) = self.direction.arrange(self.source, self.destination);
        let kind = map.feedback_kind()?;
        let format = self.region.format;
        ensure!(format == Format::R8Uint, FeedbackError::TranscodeFormat { format });
        if decoded.is_buffer() {
            let [x, y] = self.region.position;
            check_decoded_buffer(map, kind, decoded)?;
            ensure!(x == 0 && y == 0, FeedbackError::BufferPosition { x, y });
        } else {
            check_decoded_texture(map, decoded)?;
        }

        let subresource = self.decoded_subresource(kind)?;
        let count = decoded.subresource_count();
        let range = decoded
            .subresource_range(subresource)
            .map_err(|_| FeedbackError::NoSuchSubresource { subresource, count })?;
        let areas = range.mips().map(|mip| self.area(mip, range.slices()));
        areas.filter_map(Result::transpose).collect()
    }

    fn decoded_subresource(&self, kind: FeedbackKind) -> Result<u32, FeedbackError> {
        let (map, decoded) =
            self.direction.arrange(self.region.src_subresource, self.region.dst_subresource);
        let whole = self.region.src_rect.is_none();
        if kind == FeedbackKind::MinMip {
            ensure!(map == ALL_SUBRESOURCES, FeedbackError::MinMipSubresource { subresource: map });
        } else {
            ensure!(map == decoded, FeedbackError::SubresourcesDiffer { map, decoded });
            ensure!(whole || map != ALL_SUBRESOURCES, FeedbackError::RectWithAllSubresources);
        }
        Ok(decoded)
    }

    fn area(&self, mip: u32, slices: Range<u32>) -> Result<Option<TranscodeArea>, FeedbackError> {
        let (map, decoded) = self.direction.arrange(self.source, self.destination);
        let regions = map.feedback_regions(mip);
        let bytes = if decoded.is_buffer() { regions } else { decoded.mip_extent(mip) };
        let grid = Extent::new(regions.width.min(bytes.width), regions.height.min(bytes.height), 1);
        let (source_room, room) = self.direction.arrange(grid, bytes);

        let has_rects = map.feedback_kind()? != FeedbackKind::MinMip;
        let (source_origin, size) = match self.region.src_rect.filter(|_| has_rects) {
            None => ([0, 0], grid),
            Some(rect) if rect.left >= rect.right || rect.top >= rect.bottom => return Ok(None),
            Some(rect) => locate(rect, source_room)?,
        };
        let [x, y] = self.region.position;
        ensure!(fits([x, y], size, room), FeedbackError::DestinationOutside { x, y, size, room });
        let (map_origin, decoded_origin) =
            self.direction.arrange(source_origin, self.region.position);
        Ok(Some(TranscodeArea { mip, slices, map_origin, decoded_origin, size, grid }))
    }
}

/// The origin and size of `rect`, which must lie inside `room`.
fn locate(rect: Rect, room: Extent) -> Result<([u32; 2], Extent), FeedbackError> {
    let size = Extent::new(rect.right.abs_diff(rect.left), rect.bottom.abs_diff(rect.top), 1);
    match (u32::try_from(rect.left), u32::try_from(rect.top)) {
        (Ok(x), Ok(y)) if fits([x, y], size, room) => Ok(([x, y], size)),
        _ => Err(FeedbackError::SourceOutside { rect, size: room }),
    }
}

fn fits([x, y]: [u32; 2], size: Extent, room: Extent) -> bool {
    x.saturating_add(size.width) <= room.width && y.saturating_add(size.height) <= room.height
}

fn check_decoded_buffer(
    map: &CheckedDesc,
    kind: FeedbackKind,
    buffer: &CheckedDesc,
) -> Result<(), FeedbackError> {
    let (format, slices, regions) = (map.format, map.array_size(), map.feedback_regions(0));
    ensure!(
        kind == FeedbackKind::MinMip && slices == 1,
        FeedbackError::DecodedBuffer { format, slices }
    );
    let (size, needed) = (buffer.width, u64::from(regions.width * regions.height));
    ensure!(size >= needed, FeedbackError::DecodedBufferTooSmall { size, needed });
    Ok(())
}

fn check_decoded_texture(map: &CheckedDesc, texture: &CheckedDesc) -> Result<(), FeedbackError> {
    let ResourceDesc { dimension, format, sample_desc, .. } = **texture;
    let samples = sample_desc.count;
    ensure!(
        (dimension, format, samples) == (ResourceDimension::Texture2d, Format::R8Uint, 1),
        FeedbackError::DecodedKind { dimension, format, samples }
    );
    let (size, needed) = (texture.mip_extent(0), map.feedback_regions(0));
    ensure!(fits([0, 0], needed, size), FeedbackError::DecodedTooSmall { size, needed });
    let (slices, needed) = (texture.array_size(), map.array_size());
    ensure!(slices == needed, FeedbackError::DecodedArraySize { slices, needed });
    let (mips, needed) = (texture.mip_count(), map.decoded_mip_count()?);
    ensure!(mips == needed, FeedbackError::DecodedMipCount { mips, needed });
    Ok(())
}
