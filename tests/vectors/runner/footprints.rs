//! `footprints.csv`: each row is one subresource of one `GetCopyableFootprints` call.

use anyhow::{Context, Result};
use douze_types::{CopyableFootprint, PlacedFootprint};

use crate::descriptions::{capable_profile, sized_desc};
use crate::table::Row;

pub fn check(row: &Row) -> Result<()> {
    let desc = sized_desc(row)?.with_flags(row.get("flags")?);
    let (first, count) = (row.get("first_subresource")?, row.get("num_subresources")?);
    let base_offset = row.get("base_offset")?;
    let call = || -> Result<_> {
        let desc = desc.check(&capable_profile())?;
        Ok((desc, desc.copyable_footprints(first, count, base_offset)?))
    };
    let (desc, footprints) = match call() {
        Ok(answer) => answer,
        // D3D12 reports an error as all one-bits (FOOT-7).
        Err(error) => return row.expect("total_bytes", u64::MAX).context(error),
    };
    row.expect("total_bytes", footprints.total_bytes)?;

    let index: u32 = row.get("subresource")?;
    let subresource = desc.subresource(index)?;
    row.expect("mip", subresource.mip)?;
    row.expect("slice", subresource.slice)?;
    row.expect("plane", subresource.plane)?;

    let entry = index.checked_sub(first).and_then(|entry| footprints.entries.get(entry as usize));
    let &CopyableFootprint { placed: PlacedFootprint { offset, footprint }, rows, row_size } =
        entry.context("`subresource` is outside the range that the call asks for")?;
    row.expect("offset", offset)?;
    row.expect("fp_format", footprint.format)?;
    row.expect("fp_width", footprint.width)?;
    row.expect("fp_height", footprint.height)?;
    row.expect("fp_depth", footprint.depth)?;
    row.expect("row_pitch", footprint.row_pitch)?;
    row.expect("num_rows", rows)?;
    row.expect("row_size", row_size)
}
