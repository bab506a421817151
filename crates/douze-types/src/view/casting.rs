//! The formats in which a texture may be viewed.

use crate::{CheckedDesc, ComponentType, Format, Format::*, ResourceFlags};

/// A UAV may see each texel of these formats as one 32-bit number.
const WORD_SIZED: [Format; 5] =
    [R10G10B10A2Typeless, R8G8B8A8Typeless, B8G8R8A8Typeless, B8G8R8X8Typeless, R16G16Typeless];
const WORDS: [Format; 3] = [R32Uint, R32Sint, R32Float];

impl Format {
    /// The depth format of this format's family, if it has one.
    pub const fn depth_format(self) -> Option<Self> {
        match self.typeless_family() {
            Some(R16Typeless) => Some(D16Unorm),
            Some(R32Typeless) => Some(D32Float),
            Some(R24G8Typeless) => Some(D24UnormS8Uint),
            Some(R32G8X24Typeless) => Some(D32FloatS8X24Uint),
            _ => None,
        }
    }

    /// The typed colour format of this format's family that a view most likely means.
    pub fn likely_view(self) -> Option<Self> {
        let typed = self.family_members().iter().filter(|it| !it.is_typeless() && !it.is_depth());
        typed.copied().min_by_key(|member| match member.component_type() {
            _ if member.viewed_plane() != 0 => 2,
            ComponentType::Unorm => 0,
            ComponentType::Float => 1,
            _ => 2,
        })
    }

    /// Whether a shader can read the depth of a depth-stencil target through this format.
    pub const fn reads_depth(self) -> bool {
        matches!(self, R16Unorm | R32Float | R24UnormX8Typeless | R32FloatX8X24Typeless)
    }

    /// Whether this is a depth or stencil format of another family than `texture`'s. A list of
    /// castable formats may name one, but no view can take it.
    pub fn is_foreign_depth_for(self, texture: Self) -> bool {
        (self.is_depth() || self.has_stencil()) && !self.is_in_family_of(texture)
    }

    /// The plane that a shader reads through this format: 1 for stencil, otherwise 0.
    pub const fn viewed_plane(self) -> u32 {
        matches!(self, X24TypelessG8Uint | X32TypelessG8X24Uint) as u32
    }

    /// The plane of this video format that a view in the format `view` covers, if it fits one.
    pub fn video_plane_for(self, view: Self) -> Option<u32> {
        let is_unsigned =
            matches!(view.component_type(), ComponentType::Unorm | ComponentType::Uint);
        let fits = |&plane: &u32| view.is_in_family_of(self.plane_format(plane));
        (0..self.plane_count()).find(fits).filter(|_| self.is_planar_video() && is_unsigned)
    }

    /// Whether a texture in this format may be viewed as `view`, when it has no list of castable
    /// formats. A typeless format becomes any typed member of its family. So does a typed one,
    /// except between float and other types, and between UNORM and SNORM.
    #[doc(alias = "CastingFullyTypedFormatSupported")]
    #[inline]
    pub fn casts_to(self, view: Self) -> bool {
        let is_related = self == view
            || self.typeless_family().is_some_and(|family| view.typeless_family() == Some(family));
        is_related && !view.is_typeless() && self.keeps_compression_as(view)
    }

    #[inline]
    fn keeps_compression_as(self, view: Self) -> bool {
        use ComponentType::{Float, Snorm, Unorm};
        match (self.component_type(), view.component_type()) {
            _ if self.is_typeless() || self.has_stencil() => true,
            (Unorm, Snorm) | (Snorm, Unorm) => false,
            (own, viewed) => (own == Float) == (viewed == Float),
        }
    }
}

impl CheckedDesc {
    /// Whether the texture may be viewed as `view`. A list of `castable` formats replaces the
    /// rule of [`Format::casts_to`].
    pub fn casts_to(&self, view: Format, castable: &[Format]) -> bool {
        if castable.is_empty() {
            return self.format.casts_to(view);
        }
        let is_listed = view == self.format || castable.contains(&view);
        is_listed && !view.is_typeless() && !view.is_foreign_depth_for(self.format)
    }

    /// The formats that only its UAVs may take, beyond those of [`Self::casts_to`].
    #[inline]
    pub fn uav_only_formats(&self, castable: &[Format]) -> &'static [Format] {
        let has_uav = self.flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        if has_uav && castable.is_empty() && WORD_SIZED.contains(&self.format) {
            &WORDS
        } else {
            &[]
        }
    }

    /// Every format in which some view of the texture may be created.
    #[inline]
    pub fn view_formats(&self, castable: &[Format]) -> impl Iterator<Item = Format> {
        let own = self.format;
        let family = if castable.is_empty() { own.family_members() } else { &[] };
        let family = family.iter().filter(move |&&member| member != own && own.casts_to(member));
        let others = family.chain(castable).chain(self.uav_only_formats(castable)).copied();
        std::iter::once(own)
            .chain(others)
            .filter(move |format| !format.is_typeless() && !format.is_foreign_depth_for(own))
    }
}
