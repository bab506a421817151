//! `tiling.csv`: standard tile shapes, and how reserved resources divide into tiles.

use anyhow::{Context, Result, bail};
use douze_types::{
    Extent, ResourceFlags, ResourceTiling, SubresourceTiling, TextureLayout, standard_tile_shape,
};

use crate::descriptions::{capable_profile, sized_desc};
use crate::table::{Cell, Row};

pub fn check(row: &Row) -> Result<()> {
    let shape = match row.keyword("kind")?.as_str() {
        "shape" => {
            standard_tile_shape(row.get("dimension")?, row.get("format")?, row.get("sample_count")?)
                .context("douze has no such tile shape")?
        }
        "resource" => check_resource(row)?,
        other => bail!("kind `{other}` is neither shape nor resource"),
    };
    row.expect("tile_width", shape.width)?;
    row.expect("tile_height", shape.height)?;
    row.expect("tile_depth", shape.depth)
}

fn check_resource(row: &Row) -> Result<Extent> {
    let mut desc = sized_desc(row)?;
    if !desc.is_buffer() {
        desc.layout = TextureLayout::UndefinedSwizzle64Kb;
    }
    // Only a target can be multisampled, and the file has no column for flags.
    if desc.is_multisampled() && desc.format.is_depth() {
        desc.flags = ResourceFlags::ALLOW_DEPTH_STENCIL;
    } else if desc.is_multisampled() {
        desc.flags = ResourceFlags::ALLOW_RENDER_TARGET;
    }
    let desc = desc.check(&capable_profile())?;
    desc.check_reserved(&capable_profile())?;
    let tiling = ResourceTiling::new(&desc, None)?;
    let shape = tiling.tile_shape();

    let fills_a_tile = |mip: &u32| {
        let Extent { width, height, depth } = desc.mip_extent(*mip);
        width >= shape.width && height >= shape.height && depth >= shape.depth
    };
    let never_packed = (0..desc.mip_count()).take_while(fills_a_tile).count() as u32;
    row.expect("min_standard_mips", never_packed)?;

    let listed = (0..).zip(tiling.subresources(0)).filter_map(|(index, tiling)| {
        (desc.is_buffer() || index % desc.mip_count() < never_packed).then_some(tiling)
    });
    row.expect("tilings", listed.collect::<Vec<_>>())?;
    row.expect("total_tiles", tiling.total_tiles())?;
    Ok(shape)
}

impl Cell for SubresourceTiling {
    fn parse(text: &str) -> Result<Self> {
        let numbers = text.split(['x', 'X', '@']).map(|number| u32::parse(number.trim()));
        let [width, height, depth, start_tile] = numbers.collect::<Result<Vec<_>>>()?[..] else {
            bail!("`{text}` is not of the form WxHxD@start");
        };
        Ok(Self { tiles: Extent::new(width, height, depth), start_tile })
    }
}
