//! The demo's result: a PNG file.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::{GenericImage, ImageFormat, RgbaImage};

use super::picture::decode;
use super::sheet::Sheet;
use super::surface::Surface;

/// Refuses a path that would mislead, or that would destroy the input.
pub fn check_path(output: &Path, input: Option<&Path>) -> Result<()> {
    if let Ok(format) = ImageFormat::from_path(output)
        && format != ImageFormat::Png
    {
        bail!("the demo writes PNG, not {format:?}; give --output a name that ends in .png");
    }
    let overwrites =
        input.is_some_and(|input| same_file::is_same_file(input, output).unwrap_or(false));
    ensure!(!overwrites, "{output:?} is the input too; name another file with --output");
    Ok(())
}

/// The composed sheet as RGBA, transparent where it has no mip.
pub fn to_rgba(composed: &Surface, sheet: &Sheet, encoding: dds::Format) -> Result<RgbaImage> {
    let mut image = RgbaImage::new(sheet.area.width, sheet.area.height);
    // Decoding piece by piece keeps the copies small.
    for area in sheet.levels.iter().flat_map(|level| level.tiles(512)) {
        let blocks = composed.rows(area).collect::<Vec<_>>().concat();
        let texels = decode(&mut &blocks[..], encoding, area.width, area.height)?;
        image.copy_from(&texels, area.x, area.y)?;
    }
    Ok(image)
}

pub fn write_png(image: &RgbaImage, path: &Path) -> Result<()> {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    std::fs::write(path, png.into_inner()).with_context(|| format!("cannot write {path:?}"))
}
