//! The demo's results: the picture, the memory plan, and what it prints about the frame.

use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, bail, ensure};
use douze::EmittedBarrier;
use douze_frame::Layout;
use douze_map::Scope;
use glam::UVec2;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageFormat};

use super::frame::Rendered;
use crate::report::{Report, bytes, mask};

pub struct Files {
    picture: PathBuf,
    plan: PathBuf,
}

impl Files {
    /// Refuses paths that would mislead, or that would destroy the input or each other.
    pub fn new(picture: &Path, plan: Option<&Path>, input: Option<&Path>) -> Result<Self> {
        if let Ok(format) = ImageFormat::from_path(picture)
            && format != ImageFormat::Png
        {
            bail!("the demo writes PNG, not {format:?}; give --output a name that ends in .png");
        }
        let mut beside = picture.with_extension("").into_os_string();
        beside.push("-plan.svg");
        let plan = plan.map_or(beside.into(), Path::to_owned);
        if let Ok(format) = ImageFormat::from_path(&plan) {
            bail!("the plan is SVG, not {format:?}; give --plan a name that ends in .svg");
        }

        // A file that does not exist yet has only its name to go by.
        let same = |a: &Path, b: &Path| {
            same_file::is_same_file(a, b).unwrap_or_else(|_| absolute(a).ok() == absolute(b).ok())
        };
        for (path, option) in [(picture, "--output"), (&plan, "--plan")] {
            let overwrites = input.is_some_and(|input| input.exists() && same(input, path));
            ensure!(!overwrites, "{path:?} is the input too; name another file with {option}");
        }
        ensure!(
            !same(picture, &plan),
            "{plan:?} is the picture too; name another file with --plan"
        );
        Ok(Self { picture: picture.into(), plan })
    }

    pub fn write(
        &self,
        rgba: &[u8],
        size: UVec2,
        layout: &Layout,
        report: &mut Report,
    ) -> Result<()> {
        let rgb: Vec<u8> = rgba.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
        let mut png = Vec::new();
        PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Adaptive)
            .write_image(&rgb, size.x, size.y, ExtendedColorType::Rgb8)?;
        report.section("Wrote");
        for (what, path, contents) in [
            ("picture", &self.picture, png),
            ("memory plan", &self.plan, layout.to_svg().into_bytes()),
        ] {
            std::fs::write(path, contents).with_context(|| format!("cannot write {path:?}"))?;
            report.row(what, path.display());
        }
        Ok(())
    }
}

/// Prints the Vulkan barriers that each list became, and the memory that aliasing saved.
pub fn describe(Rendered { plan, lists }: &Rendered, report: &mut Report) {
    for (list, job) in lists.iter().zip(["the scene", "post-processing", "the copy out"]) {
        report.section(format!("Vulkan barriers of {job}, on the {} queue", list.list_type()));
        let barriers: Vec<_> = list.emitted_barriers().iter().map(barrier_text).collect();
        for (index, barrier) in barriers.iter().enumerate() {
            if !barriers[..index].contains(barrier) {
                let count = barriers.iter().filter(|other| *other == barrier).count();
                report.row(format!("{count}x"), barrier);
            }
        }
    }

    let layout = plan.layout();
    let (apart, aliased) = (layout.unaliased_bytes(), layout.heap_bytes());
    let saved = apart.saturating_sub(aliased);
    report.section(format!("Memory of the frame's {} transients", layout.placements().count()));
    report.row("side by side", bytes(apart));
    report.row("as placed", bytes(aliased));
    report.row("saved", format!("{} ({}%)", bytes(saved), 100 * saved / apart));
}

fn barrier_text(EmittedBarrier { dependency, layout_changes }: &EmittedBarrier) -> String {
    let [source, destination] = [dependency.source, dependency.destination].map(scope_text);
    match layout_changes.len() {
        0 => format!("{source}\n  \t-> {destination}"),
        count => format!("{source}\n  \t-> {destination}, layout changes: {count}"),
    }
}

/// Leaves out the stages and accesses that wider ones in the same mask include.
fn scope_text(Scope { stages, access }: Scope) -> String {
    let shortened = |names: String| {
        let wider = [("ALL_COMMANDS", ""), ("MEMORY_READ", "_READ"), ("MEMORY_WRITE", "_WRITE")];
        let is_included = |name: &str| {
            wider
                .iter()
                .any(|&(all, end)| name != all && name.ends_with(end) && names.contains(all))
        };
        names.split('|').filter(|name| !is_included(name)).collect::<Vec<_>>().join("|")
    };
    format!("{} ({})", shortened(mask(stages)), shortened(mask(access)))
}
