//! Sampler feedback maps: their grid of regions, their pairing, and transcoding (FB-3 to FB-10).

mod error;
mod transcode;

#[cfg(test)]
mod tests;

pub use error::*;
pub use transcode::*;

use crate::ensure::ensure;
use crate::{CheckedDesc, Extent, Format, ResourceDesc, ResourceDimension, ResourceFlags};

/// The decoded MIN_MIP byte of a region in which nothing was sampled (FB-6).
pub const NO_MIP_REQUESTED: u8 = 0xFF;

/// What a feedback map records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FeedbackKind {
    /// The most detailed mip that was sampled in each region of mip 0.
    MinMip,
    /// Whether each region of each mip was sampled.
    MipRegionUsed,
}

impl FeedbackKind {
    /// The kind of map that has this format, if it is a feedback format.
    pub const fn of(format: Format) -> Option<Self> {
        match format {
            Format::SamplerFeedbackMinMipOpaque => Some(Self::MinMip),
            Format::SamplerFeedbackMipRegionUsedOpaque => Some(Self::MipRegionUsed),
            _ => None,
        }
    }

    /// The opaque format of such a map.
    pub const fn format(self) -> Format {
        match self {
            Self::MinMip => Format::SamplerFeedbackMinMipOpaque,
            Self::MipRegionUsed => Format::SamplerFeedbackMipRegionUsedOpaque,
        }
    }
}

impl ResourceDesc {
    /// A feedback map for this texture, with regions of `region_width` x `region_height` texels.
    #[must_use]
    pub const fn feedback_map(
        &self,
        kind: FeedbackKind,
        region_width: u32,
        region_height: u32,
    ) -> Self {
        Self { width: self.width, ..Self::texture_2d(kind.format(), 1, self.height) }
            .with_array_size(self.depth_or_array_size)
            .with_mips(self.mip_levels)
            .with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS)
            .with_mip_region(region_width, region_height)
    }
}

impl CheckedDesc {
    /// How many regions of a feedback map cover `mip` of the tracked texture.
    pub fn feedback_regions(&self, mip: u32) -> Extent {
        let (texels, region) = (self.mip_extent(mip), self.sampler_feedback_mip_region);
        let regions = |texels: u32, region: u32| texels.div_ceil(region.max(1));
        Extent::new(regions(texels.width, region.width), regions(texels.height, region.height), 1)
    }

    /// The smallest texture that has a byte for every region of this feedback map (FB-5 to FB-7).
    pub fn decoded_feedback_desc(&self) -> Result<ResourceDesc, FeedbackError> {
        let mips = self.decoded_mip_count()?;
        // A mip of one region needs no room, since no mip is smaller than a texel.
        let side = |regions: fn(Extent) -> u32| {
            let sides = (0..mips).map(|mip| (regions(self.feedback_regions(mip)), mip));
            sides.filter(|&(side, _)| side > 1).fold(1, |most, (side, mip)| most.max(side << mip))
        };
        let (mut width, mut height) = (side(|size| size.width), side(|size| size.height));
        let longer = if width >= height { &mut width } else { &mut height };
        *longer = (*longer).max(1 << (mips - 1));
        Ok(ResourceDesc::texture_2d(Format::R8Uint, width, height)
            .with_array_size(self.depth_or_array_size)
            .with_mips(mips as u16))
    }

    /// Checks that this feedback map can track `texture` (FB-3).
    pub fn check_feedback_pair(&self, texture: &Self) -> Result<(), FeedbackError> {
        self.feedback_kind()?;
        let ResourceDesc { dimension, format, sample_desc, .. } = **texture;
        ensure!(
            dimension == ResourceDimension::Texture2d && !format.is_feedback(),
            FeedbackError::NotTrackable { dimension, format }
        );
        ensure!(
            !texture.is_multisampled(),
            FeedbackError::MultisampledTexture { samples: sample_desc.count }
        );
        for (field, map, texture) in [
            ("width", self.width, texture.width),
            ("height", self.height.into(), texture.height.into()),
            ("array size", self.array_size().into(), texture.array_size().into()),
            ("mip count", self.mip_count().into(), texture.mip_count().into()),
        ] {
            ensure!(map == texture, FeedbackError::PairMismatch { field, map, texture });
        }
        Ok(())
    }

    /// What this feedback map records.
    pub fn feedback_kind(&self) -> Result<FeedbackKind, FeedbackError> {
        FeedbackKind::of(self.format).ok_or(FeedbackError::NotAMap { format: self.format })
    }

    fn decoded_mip_count(&self) -> Result<u32, FeedbackError> {
        Ok(match self.feedback_kind()? {
            FeedbackKind::MinMip => 1,
            FeedbackKind::MipRegionUsed => self.mip_count(),
        })
    }
}
