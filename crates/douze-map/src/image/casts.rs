//! The formats in which a colour image may be viewed.

use std::borrow::Cow;
use std::sync::OnceLock;

use ash::vk::{self, FormatFeatureFlags2 as Can, ImageCreateFlags as Create};
use douze_types::{CheckedDesc, Format, ResourceFlags};

use crate::formats::format_in_image;
use crate::{Capabilities, ViewFormats};

/// What a colour image's views ask of it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Casts {
    /// Exact, because drivers keep compression only if every format on the list allows that. It is
    /// empty if there is one format, or more than it can hold.
    pub formats: ViewFormats,
    pub flags: Create,
    /// What the formats can do between them.
    pub features: Can,
}

/// The [`Casts`] of textures with no castable formats, which take longer to work out than the rest
/// of a plan.
#[derive(Debug, Clone, Default)]
pub(crate) struct KnownCasts(OnceLock<Box<[OfFormat]>>);

/// By whether the texture has UAVs, and by whether it is multisampled.
type OfFormat = [[OnceLock<Casts>; 2]; 2];

impl Casts {
    /// Those of the texture `desc`, whose image has the format `own`.
    #[inline]
    pub fn of<'a>(
        own: vk::Format,
        desc: &CheckedDesc,
        castable: &[Format],
        capabilities: &'a Capabilities,
    ) -> Cow<'a, Self> {
        let work_out = || Self::work_out(own, desc, castable, capabilities);
        if !castable.is_empty() {
            return Cow::Owned(work_out());
        }
        let KnownCasts(known) = capabilities.formats.known_casts();
        let known = known.get_or_init(|| vec![Default::default(); Format::VALUE_COUNT].into());
        let has_uav = desc.flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        let of_format = &known[desc.format as usize][usize::from(has_uav)];
        Cow::Borrowed(of_format[usize::from(desc.is_multisampled())].get_or_init(work_out))
    }

    fn work_out(
        own: vk::Format,
        desc: &CheckedDesc,
        castable: &[Format],
        capabilities: &Capabilities,
    ) -> Self {
        let (mut casts, mut is_complete) = (Self::default(), true);
        casts.formats.push(own);
        for view in desc.view_formats(castable).chain(sample_copy_format(desc)) {
            let Some(held) = format_in_image(view, own, capabilities) else { continue };
            let can = held.image_features(capabilities);
            if view.is_depth() || can.is_empty() {
                continue;
            }
            casts.features |= can;
            if !casts.formats.contains(&held.format) {
                is_complete &= casts.formats.try_push(held.format).is_ok();
            }
            if desc.format.is_block_compressed() && !view.is_block_compressed() {
                casts.flags |= Create::BLOCK_TEXEL_VIEW_COMPATIBLE;
            }
        }
        let is_mutable = casts.formats.len() > 1;
        if is_mutable {
            casts.flags |= Create::MUTABLE_FORMAT;
        }
        if !is_mutable || !is_complete {
            casts.formats.clear();
        }
        casts
    }
}

/// Samples are copied between colour and a depth or stencil plane by drawing, as integers.
fn sample_copy_format(desc: &CheckedDesc) -> Option<Format> {
    match desc.format.typeless_family().filter(|_| desc.is_multisampled())? {
        Format::R8Typeless => Some(Format::R8Uint),
        Format::R16Typeless => Some(Format::R16Uint),
        Format::R32Typeless => Some(Format::R32Uint),
        _ => None,
    }
}
