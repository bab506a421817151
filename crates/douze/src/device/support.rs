//! What the device supports, asked as D3D12 asks it.

use douze_types::{CheckedDesc, Footprints, Format, FormatSupport, Profile, ResourceDesc};

use crate::{Device, Result};

/// A question for [`Device::check_feature_support`].
#[doc(alias = "D3D12_FEATURE")]
pub trait FeatureQuery {
    /// The answer's type.
    type Answer<'a>;

    /// Answers for a device with this profile.
    fn answer(self, profile: &Profile) -> Self::Answer<'_>;
}

/// The questions that [`Device::check_feature_support`] answers. A [`Format`] is one too, and
/// gives its [`FormatSupport`].
pub mod feature {
    use douze_types::Format;

    /// Tiers and optional features. Gives the [`Profile`](crate::Profile).
    #[doc(alias = "D3D12_FEATURE_D3D12_OPTIONS")]
    #[derive(Debug, Clone, Copy)]
    pub struct Options;

    /// The number of quality levels at a sample count; 0 if the count is unsupported.
    #[doc(alias = "D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS")]
    #[derive(Debug, Clone, Copy)]
    pub struct MultisampleQualityLevels {
        /// The format of the target.
        pub format: Format,
        /// The samples in a pixel.
        pub sample_count: u32,
    }

    /// Like [`MultisampleQualityLevels`], for a reserved texture, which can have only one sample.
    #[doc(alias = "D3D12_MULTISAMPLE_QUALITY_LEVELS_FLAG_TILED_RESOURCE")]
    #[derive(Debug, Clone, Copy)]
    pub struct TiledMultisampleQualityLevels {
        /// The format of the target.
        pub format: Format,
        /// The samples in a pixel.
        pub sample_count: u32,
    }

    /// The bits in a GPU address. Gives [`AddressBits`](crate::AddressBits).
    #[doc(alias = "D3D12_FEATURE_GPU_VIRTUAL_ADDRESS_SUPPORT")]
    #[derive(Debug, Clone, Copy)]
    pub struct GpuVirtualAddressSupport;
}

/// The sizes of the GPU's address spaces, as powers of two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AddressBits {
    /// Bounds a reserved resource.
    pub per_resource: u32,
    /// Bounds everything together.
    pub per_process: u32,
}

impl FeatureQuery for feature::Options {
    type Answer<'a> = &'a Profile;

    fn answer(self, profile: &Profile) -> &Profile {
        profile
    }
}

impl FeatureQuery for Format {
    type Answer<'a> = FormatSupport;

    fn answer(self, profile: &Profile) -> FormatSupport {
        profile.formats[self]
    }
}

impl FeatureQuery for feature::MultisampleQualityLevels {
    type Answer<'a> = u32;

    fn answer(self, profile: &Profile) -> u32 {
        profile.formats[self.format].quality_levels(self.sample_count)
    }
}

impl FeatureQuery for feature::TiledMultisampleQualityLevels {
    type Answer<'a> = u32;

    fn answer(self, profile: &Profile) -> u32 {
        let support = &profile.formats[self.format];
        support
            .quality_levels(self.sample_count)
            .min(support.tiled_sample_counts & self.sample_count)
    }
}

impl FeatureQuery for feature::GpuVirtualAddressSupport {
    type Answer<'a> = AddressBits;

    fn answer(self, profile: &Profile) -> AddressBits {
        AddressBits {
            per_resource: profile.address_bits_per_resource,
            per_process: profile.address_bits_per_process,
        }
    }
}

impl Device {
    /// Answers one of the questions in [`feature`].
    ///
    /// ```
    /// use douze::{Device, Format, FormatSupport1, feature};
    ///
    /// let device = Device::new()?;
    /// let format = Format::R8G8B8A8Unorm;
    /// assert!(device.check_feature_support(format).support1.contains(FormatSupport1::TEXTURE2D));
    /// let query = feature::MultisampleQualityLevels { format, sample_count: 4 };
    /// assert!(device.check_feature_support(query) > 0);
    /// # Ok::<(), douze::Error>(())
    /// ```
    #[doc(alias = "CheckFeatureSupport")]
    pub fn check_feature_support<Q: FeatureQuery>(&self, query: Q) -> Q::Answer<'_> {
        query.answer(self.profile())
    }

    /// Lays out `count` subresources from `first` in a buffer, starting at `base_offset`. The
    /// format need not be one that this device can create.
    #[doc(alias = "GetCopyableFootprints")]
    pub fn get_copyable_footprints(
        &self,
        desc: &ResourceDesc,
        first: u32,
        count: u32,
        base_offset: u64,
    ) -> Result<Footprints> {
        Ok(self.check_for_footprints(desc)?.copyable_footprints(first, count, base_offset)?)
    }

    /// Checks `desc` as [`get_copyable_footprints`](Self::get_copyable_footprints) does. The result
    /// can lay out its subresources without allocating.
    #[inline]
    pub fn check_for_footprints(&self, desc: &ResourceDesc) -> Result<CheckedDesc> {
        let desc = &*self.shared().without_own_alignment(desc, &[]);
        match desc.check_castable(&[], self.profile()) {
            Ok(checked) => Ok(checked),
            Err(_) => self.check_with_every_format(desc),
        }
    }

    #[cold]
    fn check_with_every_format(&self, desc: &ResourceDesc) -> Result<CheckedDesc> {
        let own = self.profile();
        let formats = Profile::reference(own.feature_level).formats;
        Ok(desc.check(&Profile { formats, ..own.clone() })?)
    }
}
