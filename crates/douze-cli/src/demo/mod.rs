//! `douze demo`: a picture's trip through heaps, queues and barriers.

mod frame;
mod output;
mod picture;
mod sheet;
mod surface;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use douze::Device;

use crate::report::{Report, bytes};
use picture::Picture;
use sheet::Sheet;
use surface::Surface;

#[derive(Args)]
pub struct Demo {
    /// A PNG, JPEG or DDS file [default: a generated picture]
    image: Option<PathBuf>,
    /// The PNG file to write
    #[arg(short, long, value_name = "FILE", default_value = "demo.png")]
    output: PathBuf,
}

impl Demo {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        output::check_path(&self.output, self.image.as_deref())?;
        let picture = match &self.image {
            Some(path) => Picture::load(path)?,
            None => Picture::generated(),
        };
        let device = Device::new()?;
        let (top, format, mips) = (picture.mips[0].area, picture.format(), picture.mips.len());
        report.section(format!("Device: {}", device.adapter().info().name));
        report.row("picture", format!("{}x{} {format}, mips: {mips}", top.width, top.height));

        let sheet = Sheet::new(&picture);
        let composed = frame::compose(&device, &picture, &sheet, report)?;
        let checked = check(&composed, &picture, &sheet)?;
        let encoding = picture.encoding;
        drop(picture);

        let image = output::to_rgba(&composed, &sheet, encoding)?;
        output::write_png(&image, &self.output)?;
        report.section("Result");
        report.row("checked", format!("all {} came back unchanged", bytes(checked)));
        report.row(
            "wrote",
            format!("{} ({}x{})", self.output.display(), image.width(), image.height()),
        );
        Ok(())
    }
}

/// Compares each mip with its place on the sheet, and counts the bytes.
fn check(composed: &Surface, picture: &Picture, sheet: &Sheet) -> Result<u64> {
    for (level, (mip, &place)) in picture.mips.iter().zip(&sheet.levels).enumerate() {
        ensure!(
            composed.rows(place).eq(mip.rows(mip.area)),
            "mip {level} came back from the GPU changed"
        );
    }
    Ok(picture.mips.iter().map(|mip| mip.bytes.len() as u64).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_changed_bit_fails_the_check() {
        let picture = Picture::with_mips(image::RgbaImage::new(8, 8));
        let sheet = Sheet::new(&picture);
        let mut composed = Surface::zeroed(picture.format(), sheet.area.width, sheet.area.height);
        assert_eq!(check(&composed, &picture, &sheet).unwrap(), 4 * (64 + 16 + 4 + 1));

        composed.write_rows(sheet.levels[3], [&[0, 0, 1, 0][..]].into_iter());
        let error = check(&composed, &picture, &sheet).unwrap_err();
        assert!(error.to_string().starts_with("mip 3 "), "{error}");
    }
}
