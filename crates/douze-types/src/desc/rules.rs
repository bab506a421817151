//! Checks a description: the rules for buffers, and for a texture's size, samples, flags and mips.

use super::{CheckedDesc, DescError, format_rules, layout_rules};
use crate::ensure::ensure;
use crate::{
    DEFAULT_ALIGNMENT, Format, FormatKind, FormatSupport1, Profile, ResourceDesc,
    ResourceDimension, ResourceFlags, SampleDesc, TextureLayout,
};

const MAX_SAMPLE_COUNT: u32 = 32;

impl ResourceDesc {
    /// Applies every rule that does not depend on the heap, and resolves the mip count and the
    /// alignment.
    #[inline]
    pub fn check(&self, profile: &Profile) -> Result<CheckedDesc, DescError> {
        self.check_castable(&[], profile)
    }

    /// Like [`check`](Self::check), for a resource that will also be viewed in the `castable`
    /// formats. Any of those can supply a capability that the flags ask for (FLAG-3).
    #[inline]
    pub fn check_castable(
        &self,
        castable: &[Format],
        profile: &Profile,
    ) -> Result<CheckedDesc, DescError> {
        let bits = self.flags.difference(ResourceFlags::all()).bits();
        ensure!(bits == 0, DescError::UndefinedFlags { bits });
        if !castable.is_empty() {
            format_rules::check_casts(self.format, castable)?;
        }
        if self.flags.contains(ResourceFlags::USE_TIGHT_ALIGNMENT) {
            layout_rules::check_tight_alignment(self, profile)?;
        }
        // Only what changes is returned: moving a whole description through a `Result` takes longer
        // than checking it.
        let Resolved { mip_levels, alignment } = match self.is_buffer() {
            true => check_buffer(self, profile)?,
            false => check_texture(self, castable, profile)?,
        };
        Ok(CheckedDesc(Self { mip_levels, alignment, ..*self }))
    }
}

/// The fields that a description may leave at 0.
struct Resolved {
    mip_levels: u16,
    alignment: u64,
}

#[inline]
fn check_buffer(desc: &ResourceDesc, profile: &Profile) -> Result<Resolved, DescError> {
    let &ResourceDesc { alignment, height, depth_or_array_size, mip_levels, .. } = desc;
    let &ResourceDesc { width: size, format, layout, .. } = desc;
    let SampleDesc { count, quality } = desc.sample_desc;
    let limit = profile.max_buffer_size();
    let flags = desc.flags
        & (ResourceFlags::ALLOW_DEPTH_STENCIL | ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS);

    ensure!((1..=limit).contains(&size), DescError::BufferSize { size, limit });
    ensure!(matches!(alignment, 0 | DEFAULT_ALIGNMENT), DescError::BufferAlignment { alignment });
    ensure!(
        (height, depth_or_array_size, mip_levels) == (1, 1, 1),
        DescError::BufferShape { height, depth_or_array_size, mip_levels }
    );
    ensure!(format == Format::Unknown, DescError::BufferFormat { format });
    ensure!((count, quality) == (1, 0), DescError::BufferSamples { count, quality });
    ensure!(layout == TextureLayout::RowMajor, DescError::BufferLayout { layout });
    ensure!(flags.is_empty(), DescError::BufferFlags { flags });
    format_rules::check_no_mip_region(desc)?;

    let alignment = if desc.is_tightly_aligned() { 0 } else { DEFAULT_ALIGNMENT };
    Ok(Resolved { mip_levels, alignment })
}

fn check_texture(
    desc: &ResourceDesc,
    castable: &[Format],
    profile: &Profile,
) -> Result<Resolved, DescError> {
    ensure!(desc.dimension != ResourceDimension::Unknown, DescError::UnknownDimension);
    check_size(desc, profile)?;
    check_flags(desc)?;
    check_samples(desc)?;
    format_rules::check(desc, castable, profile)?;
    let mip_levels = resolve_mips(desc, profile)?;
    let alignment = layout_rules::resolve_alignment(desc, profile)?;
    if desc.layout != TextureLayout::Unknown {
        let checked = CheckedDesc(ResourceDesc { mip_levels, alignment, ..*desc });
        layout_rules::check_layout(&checked, profile)?;
    }
    Ok(Resolved { mip_levels, alignment })
}

fn check_size(desc: &ResourceDesc, profile: &Profile) -> Result<(), DescError> {
    let &ResourceDesc { dimension, width, height, depth_or_array_size, .. } = desc;
    ensure!(
        width != 0 && height != 0 && depth_or_array_size != 0,
        DescError::EmptyTexture { width, height, depth_or_array_size }
    );
    ensure!(
        dimension != ResourceDimension::Texture1d || height == 1,
        DescError::Texture1dHeight { height }
    );

    let level = profile.feature_level;
    let limits = level.texture_limits(dimension);
    let third = if dimension == ResourceDimension::Texture3d { "depth" } else { "array size" };
    let check = |field, value: u64, limit: u32| {
        ensure!(
            value <= limit.into(),
            match dimension {
                ResourceDimension::Texture1d =>
                    DescError::Texture1dTooLarge { field, value, limit, level },
                ResourceDimension::Texture2d =>
                    DescError::Texture2dTooLarge { field, value, limit, level },
                _ => DescError::Texture3dTooLarge { field, value, limit, level },
            }
        );
        Ok(())
    };
    check("width", width, limits.size)?;
    check("height", height.into(), limits.size)?;
    check(third, depth_or_array_size.into(), limits.depth_or_array_size)
}

/// The flags that go with neither depth nor multisampling.
const UNCOMPRESSED_USES: ResourceFlags = ResourceFlags::ALLOW_UNORDERED_ACCESS
    .union(ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS)
    .union(ResourceFlags::ALLOW_CROSS_ADAPTER);

fn check_flags(desc: &ResourceDesc) -> Result<(), DescError> {
    ensure!(
        !desc.flags.contains(ResourceFlags::RAYTRACING_ACCELERATION_STRUCTURE),
        DescError::AccelerationStructureTexture
    );
    if desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL) {
        let flags = desc.flags & (UNCOMPRESSED_USES | ResourceFlags::ALLOW_RENDER_TARGET);
        ensure!(flags.is_empty(), DescError::DepthStencilFlags { flags });
        ensure!(desc.dimension != ResourceDimension::Texture3d, DescError::DepthStencil3d);
    }
    Ok(())
}

fn check_samples(desc: &ResourceDesc) -> Result<(), DescError> {
    if desc.sample_desc == SampleDesc::SINGLE {
        return Ok(());
    }
    let SampleDesc { count, quality } = desc.sample_desc;
    let (dimension, flags) = (desc.dimension, desc.flags & UNCOMPRESSED_USES);
    ensure!(count.is_power_of_two() && count <= MAX_SAMPLE_COUNT, DescError::SampleCount { count });
    ensure!(
        dimension == ResourceDimension::Texture2d,
        DescError::MultisampledDimension { dimension }
    );
    ensure!(desc.is_target(), DescError::MultisampledWithoutTarget { count, quality });
    ensure!(flags.is_empty(), DescError::MultisampledFlags { flags });
    ensure!(
        desc.layout != TextureLayout::StandardSwizzle64Kb,
        DescError::MultisampledStandardSwizzle
    );
    Ok(())
}

fn resolve_mips(desc: &ResourceDesc, profile: &Profile) -> Result<u16, DescError> {
    let &ResourceDesc { format, mip_levels, .. } = desc;
    if mip_levels == 1 {
        return Ok(1);
    }
    let excluded_by = |cause| DescError::MipsExcluded { mip_levels, cause };
    ensure!(!desc.is_multisampled(), excluded_by("multisampling"));
    ensure!(
        !desc.flags.contains(ResourceFlags::ALLOW_CROSS_ADAPTER),
        excluded_by("ALLOW_CROSS_ADAPTER")
    );
    ensure!(
        !matches!(format.kind(), FormatKind::VideoPlanar | FormatKind::VideoOpaque),
        DescError::PlanarVideoMips { format, mip_levels }
    );
    ensure!(
        format.is_feedback() || profile.formats[format].support1.contains(FormatSupport1::MIP),
        excluded_by(format.name())
    );

    let full_chain = desc.full_mip_chain();
    ensure!(mip_levels <= full_chain, DescError::TooManyMips { mip_levels, full_chain });
    Ok(if mip_levels == 0 { full_chain } else { mip_levels })
}
