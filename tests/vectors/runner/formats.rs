//! `formats.csv`: the facts of each DXGI format.

use anyhow::{Result, bail, ensure};
use douze_types::{Format, FormatKind};

use crate::table::Row;

pub fn check(row: &Row) -> Result<()> {
    let format: Format = row.get("format")?;
    let kind = match row.keyword("kind")?.as_str() {
        "none" => FormatKind::Unknown,
        "color" => FormatKind::Color,
        "depth" => FormatKind::Depth,
        "depth_stencil" => FormatKind::DepthStencil,
        "bc" => FormatKind::BlockCompressed,
        "packed" => FormatKind::Packed,
        "video" => FormatKind::Video,
        "video_planar" => FormatKind::VideoPlanar,
        "video_opaque" => FormatKind::VideoOpaque,
        "feedback" => FormatKind::Feedback,
        other => bail!("`{other}` is not a kind of format"),
    };
    ensure!(kind == format.kind(), "kind is {kind:?}, but douze gives {:?}", format.kind());

    let planes = (0..format.plane_count()).map(|plane| format.plane_format(plane));
    row.expect("value", format as u32)?;
    row.expect("bits", format.block_bytes() * 8)?;
    row.expect("block_width", format.block_width())?;
    row.expect("block_height", format.block_height())?;
    row.expect("planes", format.plane_count())?;
    row.expect("plane_formats", planes.collect::<Vec<_>>())?;

    // Here an empty cell is an answer: the format has no family.
    let (expected, family) = (row.get("typeless_family")?, format.typeless_family());
    ensure!(family == expected, "typeless_family is {expected:?}, but douze gives {family:?}");
    Ok(())
}
