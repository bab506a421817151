//! `allocation_info.csv`: the sizes of buffers, and how a set of resources is packed.

use anyhow::{Context, Result, bail, ensure};
use douze_types::{AllocationInfo, Packer, PlacedAllocation, ResourceDesc};

use crate::descriptions::capable_profile;
use crate::table::Row;

type Describe = fn(u64, u64) -> Result<AllocationInfo>;

pub fn check(row: &Row) -> Result<()> {
    let describe: Describe = match row.keyword("kind")?.as_str() {
        "buffers" => buffer,
        "packing" => |size_in_bytes, alignment| Ok(AllocationInfo { size_in_bytes, alignment }),
        other => bail!("kind `{other}` is neither buffers nor packing"),
    };
    let sizes: Vec<u64> = row.get("input_sizes")?;
    let alignments: Vec<u64> = row.get("input_alignments")?;
    ensure!(sizes.len() == alignments.len(), "the two input lists differ in length");

    let mut packer = Packer::new();
    let place = |(size, alignment)| Ok(packer.push(describe(size, alignment)?)?);
    let placed: Result<Vec<PlacedAllocation>> =
        sizes.into_iter().zip(alignments).map(place).collect();
    let (placed, total) = match placed {
        Ok(placed) => (placed, packer.finish()),
        Err(_) => (Vec::new(), AllocationInfo::INVALID),
    };
    row.expect("total_size", total.size_in_bytes)?;
    row.expect("total_alignment", total.alignment)?;
    row.expect("offsets", placed.iter().map(|each| each.offset).collect::<Vec<_>>())?;
    row.expect("sizes", placed.iter().map(|each| each.size_in_bytes).collect::<Vec<_>>())
}

fn buffer(width: u64, alignment: u64) -> Result<AllocationInfo> {
    let desc = ResourceDesc::buffer(width).with_alignment(alignment).check(&capable_profile())?;
    desc.buffer_allocation_info().context("a buffer has no allocation info")
}
