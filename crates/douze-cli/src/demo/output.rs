//! The demo's results: the picture, the memory plan, and what it prints about the frame.

use std::path::{Path, PathBuf};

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

        for (path, option) in [(picture, "--output"), (&plan, "--plan")] {
            let overwrites =
                input.is_some_and(|input| input.is_file() && is_same_file(input, path));
            ensure!(!overwrites, "{path:?} is the input too; name another file with {option}");
        }
        let files = Self { picture: picture.into(), plan };
        files.check_apart().map(|()| files)
    }

    fn check_apart(&self) -> Result<()> {
        let Self { picture, plan } = self;
        let is_same = is_same_file(picture, plan);
        ensure!(!is_same, "{plan:?} is the picture too; name another file with --plan");
        Ok(())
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
            // Only once the picture exists does a link to it, or its name in another case, show.
            self.check_apart()?;
            std::fs::write(path, contents).with_context(|| format!("cannot write {path:?}"))?;
            report.row(what, path.display());
        }
        Ok(())
    }
}

/// Whether two paths lead to one file, which need not exist yet.
fn is_same_file(a: &Path, b: &Path) -> bool {
    // Opening a pipe to identify it could block, or take its data.
    if a.is_file() && b.is_file() {
        return same_file::is_same_file(a, b).unwrap_or(false);
    }
    let resolved = |path: &Path| {
        let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    !a.exists() && resolved(a).is_some_and(|a| Some(a) == resolved(b))
}

/// Prints the number of barriers, and the memory that aliasing saved.
pub fn summarise(Rendered { plan, lists }: &Rendered, report: &mut Report) {
    let count: usize = lists.iter().map(|list| list.emitted_barriers().len()).sum();
    report.row("barriers", format!("{count} in Vulkan, which --barriers lists"));

    let layout = plan.layout();
    let (apart, aliased) = (layout.unaliased_bytes(), layout.heap_bytes());
    let (count, saved) = (layout.placements().count(), apart.saturating_sub(aliased));
    report.row(
        "transients",
        format!("{count} in {}, of {} side by side", bytes(aliased), bytes(apart)),
    );
    report.row("saved", format!("{} ({}%)", bytes(saved), 100 * saved / apart));
}

/// Prints the Vulkan barriers that each list became.
pub fn list_barriers(Rendered { lists, .. }: &Rendered, report: &mut Report) {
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
