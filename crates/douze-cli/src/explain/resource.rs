//! `douze explain resource`.

use anyhow::{Result, ensure};
use clap::Args;
use douze::{
    AllocationInfo, CheckedDesc, CopyableFootprint, Extent, Format, HeapDesc, HeapFlags, HeapType,
    ResourceDesc, ResourceDimension, ResourceFlags, ResourceTiling, State, StateRules, Subresource,
    TextureLayout,
};
use douze_map::{Binding, ImageOptions, LayoutRule, buffer_usage, plan_image};
use douze_types::{check_committed, check_placement};

use super::{POLICIES, Target};
use crate::report::{Report, exact_bytes, mask};
use crate::typed;

/// Enough for both planes of the longest mip chain.
const MAX_FOOTPRINT_ROWS: usize = 32;

#[derive(Args)]
pub struct Arguments {
    /// A DXGI format, such as R8G8B8A8_UNORM, or `buffer`
    #[arg(value_parser = typed::format)]
    format: Format,
    /// A buffer's bytes (64KiB), or a texture's texels (256, 1920x1080, 64x64x64)
    size: String,
    /// The number of mips; 0 for the full chain
    #[arg(long, default_value_t = 1, value_parser = typed::count::<u16>)]
    mips: u16,
    /// The number of array slices
    #[arg(long, value_name = "SLICES", value_parser = typed::count::<u16>)]
    array: Option<u16>,
    /// The sample count
    #[arg(long, default_value_t = 1, value_parser = typed::count::<u32>)]
    samples: u32,
    /// Resource flags, such as ALLOW_RENDER_TARGET,ALLOW_UNORDERED_ACCESS
    #[arg(long, default_value = "NONE")]
    flags: ResourceFlags,
    /// The alignment in bytes; 0 for the default
    #[arg(long, default_value = "0", value_parser = typed::bytes)]
    alignment: u64,
    /// The texture layout [default: ROW_MAJOR for a buffer, else UNKNOWN]
    #[arg(long)]
    layout: Option<TextureLayout>,
    /// The mip region of a sampler feedback map
    #[arg(long, value_name = "WxH", value_parser = typed::region)]
    mip_region: Option<(u32, u32)>,
    /// The heap type
    #[arg(long, default_value = "DEFAULT")]
    heap: HeapType,
    /// The heap flags
    #[arg(long, default_value = "NONE")]
    heap_flags: HeapFlags,
    /// The initial state, with any PRESERVE_* flags
    #[arg(long, default_value = "COMMON")]
    state: State,
    /// The resource is placed in a heap, not committed
    #[arg(long)]
    placed: bool,
    /// The resource is reserved, not committed
    #[arg(long, conflicts_with_all = ["placed", "heap", "heap_flags"])]
    reserved: bool,
}

impl Arguments {
    pub(super) fn explain(&self, target: &Target, report: &mut Report) -> Result<()> {
        let given = self.desc()?;
        let desc = given.check(&target.profile)?;
        self.check_memory(target, &given, &desc)?;
        let rules = StateRules::new(&desc, &self.heap.into(), self.state.states)?;

        report.section(format!("{:?} {}", self.binding(), desc.dimension));
        if !desc.is_buffer() {
            report.row("format", desc.format);
            report.row("texels", desc.mip_extent(0));
            let (mips, slices, planes) =
                (desc.mip_count(), desc.array_size(), desc.format.plane_count());
            let counts = format!("mips {mips}, array slices {slices}, planes {planes}");
            report.row("subresources", format!("{} ({counts})", desc.subresource_count()));
        }
        report.row("flags", desc.flags);
        report.row("starts in", rules.initial_state());

        self.explain_allocation(target, &given, &desc, report)?;
        self.explain_in_vulkan(target, &desc, report)?;
        explain_footprints(&desc, report);
        Ok(())
    }

    fn desc(&self) -> Result<ResourceDesc> {
        let mut desc = typed::resource(self.format, &self.size)?
            .with_mips(self.mips)
            .with_samples(self.samples)
            .with_flags(self.flags)
            .with_alignment(self.alignment);
        if let Some(slices) = self.array {
            let is_volume = desc.dimension == ResourceDimension::Texture3d;
            ensure!(
                !is_volume,
                "a 3D texture cannot be an array; drop --array or the depth [DESC-16]"
            );
            desc = desc.with_array_size(slices);
        }
        if let Some((width, height)) = self.mip_region {
            desc = desc.with_mip_region(width, height);
        }
        let tiled =
            (self.reserved && !desc.is_buffer()).then_some(TextureLayout::UndefinedSwizzle64Kb);
        Ok(desc.with_layout(self.layout.or(tiled).unwrap_or(desc.layout)))
    }

    fn binding(&self) -> Binding {
        match (self.placed, self.reserved) {
            (_, true) => Binding::Reserved,
            (true, _) => Binding::Placed,
            _ => Binding::Committed,
        }
    }

    fn check_memory(
        &self,
        target: &Target,
        given: &ResourceDesc,
        desc: &CheckedDesc,
    ) -> Result<()> {
        let profile = &target.profile;
        match self.binding() {
            Binding::Committed => {
                check_committed(given, desc, &self.heap.into(), self.heap_flags, profile)?
            }
            Binding::Reserved => desc.check_reserved(profile)?,
            Binding::Placed => {
                // Only the kind of heap is in question, so any size will do.
                let info = AllocationInfo { size_in_bytes: 1, alignment: desc.alignment.max(1) };
                let heap = HeapDesc::for_allocation(info, self.heap).with_flags(self.heap_flags);
                check_placement(&heap.check(profile)?, 0, desc, info)?;
            }
        }
        Ok(())
    }

    fn explain_allocation(
        &self,
        target: &Target,
        given: &ResourceDesc,
        desc: &CheckedDesc,
        report: &mut Report,
    ) -> Result<()> {
        report.section("Allocation");
        let info = match &target.device {
            Some(device) => Some(device.allocation_info(given)?),
            None => desc.buffer_allocation_info(),
        };
        match info.map(|info| if self.placed { info } else { info.committed() }) {
            Some(info) => {
                report.row("size", exact_bytes(info.size_in_bytes));
                report.row("alignment", exact_bytes(info.alignment));
            }
            None => {
                report.row("size", "only a driver knows a texture's [DESC-12]");
                let tight = desc.is_tightly_aligned().then(|| "the driver's choice".into());
                report.row("alignment", tight.unwrap_or_else(|| exact_bytes(desc.alignment)));
            }
        }
        if let Some(estimate) = desc.small_estimate() {
            let (tiles, tile, limit) = (estimate.tiles, estimate.tile, estimate.limit);
            let covered = format!("mip 0 takes {tiles} tiles of {tile}, and {limit} are allowed");
            report.row(
                "small alignment",
                match desc.small_alignment() {
                    Some(alignment) => format!("may ask for {alignment}: {covered}"),
                    None if tiles > limit => format!("no: {covered} [ALIGN-5]"),
                    None => "no: its flags or layout rule that out [ALIGN-3]".into(),
                },
            );
        }
        if self.reserved {
            let tiling = ResourceTiling::new(desc, None)?;
            let (tiles, shape) = (tiling.total_tiles(), tiling.tile_shape());
            report.row("tiles", format!("{tiles} of {shape}, if no mip is packed"));
        }
        Ok(())
    }

    fn explain_in_vulkan(
        &self,
        target: &Target,
        desc: &CheckedDesc,
        report: &mut Report,
    ) -> Result<()> {
        let (capabilities, State { states, preserve }) = (&target.capabilities, self.state);
        let rule = |policy| LayoutRule::new(policy, desc, self.placed || self.reserved, preserve);
        if desc.is_buffer() {
            report.section("Vulkan buffer");
            report.row("usage", mask(buffer_usage(capabilities)));
        } else {
            let options = ImageOptions { binding: self.binding(), preserve, ..Default::default() };
            let plan = plan_image(desc, &options, capabilities)?;
            report.section("Vulkan image");
            report.row("imageType", mask(plan.image_type));
            report.row("format", mask(plan.format));
            report.row(
                "extent",
                Extent::new(plan.extent.width, plan.extent.height, plan.extent.depth),
            );
            report.row("mipLevels", plan.mip_levels);
            report.row("arrayLayers", plan.array_layers);
            report.row("samples", plan.samples.as_raw());
            report.row("tiling", mask(plan.tiling));
            report.row("usage", mask(plan.usage));
            report.row("flags", mask(plan.flags));
            if !plan.view_formats.is_empty() {
                report.row(
                    "pViewFormats",
                    plan.view_formats.iter().map(mask).collect::<Vec<_>>().join(", "),
                );
            }

            report.section(format!("Vulkan image layout in {states}, by policy"));
            for policy in POLICIES {
                report.row(target.label(policy), mask(rule(policy).layout(states, 0)));
            }
        }
        if !preserve.is_empty() {
            report.section("Xbox flags");
            let rule = rule(capabilities.layout_policy);
            for (flag, outcome) in rule.preserve_outcomes(capabilities, desc, preserve, [false; 2])
            {
                report.row(format!("PRESERVE_{flag}"), outcome);
            }
        }
        Ok(())
    }
}

fn explain_footprints(desc: &CheckedDesc, report: &mut Report) {
    let footprints = match desc.copyable_footprints(0, desc.subresource_count(), 0) {
        Ok(footprints) => footprints,
        Err(error) => return report.section(format!("Copyable footprints: none, because {error}")),
    };
    report.section(format!("Copyable footprints: {} bytes in all", footprints.total_bytes));
    report.row("index", "mip\tslice\tplane\toffset\tformat\ttexels\trow pitch\trows\trow size");

    let subresources = desc.all_subresources().iter().zip(&footprints.entries).enumerate();
    for (index, (Subresource { mip, slice, plane }, entry)) in subresources.take(MAX_FOOTPRINT_ROWS)
    {
        let CopyableFootprint { placed, rows, row_size } = entry;
        let (offset, shape) = (placed.offset, placed.footprint);
        let (format, pitch) = (shape.format, shape.row_pitch);
        let texels = Extent::new(shape.width, shape.height, shape.depth);
        report.row(
            index,
            format!(
                "{mip}\t{slice}\t{plane}\t{offset}\t{format}\t{texels}\t{pitch}\t{rows}\t{row_size}"
            ),
        );
    }
    if let Some(more @ 1..) = footprints.entries.len().checked_sub(MAX_FOOTPRINT_ROWS) {
        report.row("...", format!("and {more} more"));
    }
}
