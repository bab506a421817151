//! The demo's input: a picture with its mips, read from a file or generated.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dds::header::{DxgiFormat, ParseOptions};
use douze::Format;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage, imageops};

use super::surface::Surface;

/// A gibibyte at four bytes each, which with its mips still fits in one heap on any device.
const MAX_PIXELS: u64 = 1 << 28;
const MAX_SIDE: u32 = 1 << 18;

/// One or more mips of one format, largest first.
pub struct Picture {
    pub mips: Vec<Surface>,
    /// What the bytes mean, which can be more than their DXGI format says: premultiplied, say.
    pub encoding: dds::Format,
}

impl Picture {
    /// Reads a PNG, JPEG or DDS file, whatever its name.
    pub fn load(path: &Path) -> Result<Self> {
        let load = || {
            let reader =
                ImageReader::new(BufReader::new(File::open(path)?)).with_guessed_format()?;
            match reader.format() {
                Some(ImageFormat::Jpeg) if !reaches_end_marker(&std::fs::read(path)?) => {
                    bail!("it ends before its picture does")
                }
                Some(ImageFormat::Png | ImageFormat::Jpeg) => Self::read_png_or_jpeg(reader),
                Some(ImageFormat::Dds) => Self::read_dds(reader.into_inner()),
                Some(other) => bail!("it is {other:?}; convert it to PNG, JPEG or DDS"),
                None => bail!("it is not a PNG, JPEG or DDS file"),
            }
        };
        load().with_context(|| format!("cannot read {path:?}"))
    }

    /// A Julia set, which has detail for every mip to lose.
    pub fn generated() -> Self {
        Self::with_mips(RgbaImage::from_fn(1120, 700, |x, y| {
            let (mut re, mut im) = ((x as f32 - 560.0) / 350.0, (y as f32 - 350.0) / 350.0);
            let mut steps = 0.0;
            while re * re + im * im < 256.0 && steps < 200.0 {
                (re, im, steps) = (re * re - im * im - 0.8, 2.0 * re * im + 0.156, steps + 1.0);
            }
            let escape = steps + 1.0 - (re * re + im * im).max(256.0).log2().log2();
            let glow = (escape.max(0.0) / 200.0).sqrt();
            let channel = |power: f32| (255.0 * (1.15 * glow).powf(power)) as u8;
            Rgba([channel(1.9), channel(1.2), channel(0.7), 255])
        }))
    }

    pub fn format(&self) -> Format {
        self.mips[0].format
    }

    pub fn with_mips(top: RgbaImage) -> Self {
        let halve = |image: &RgbaImage| {
            let (width, height) = ((image.width() / 2).max(1), (image.height() / 2).max(1));
            (image.dimensions() != (1, 1)).then(|| imageops::thumbnail(image, width, height))
        };
        let mips = std::iter::successors(Some(top), halve).map(Surface::from).collect();
        Self { mips, encoding: dds::Format::R8G8B8A8_UNORM }
    }

    fn read_png_or_jpeg(mut reader: ImageReader<impl BufRead + Seek>) -> Result<Self> {
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MAX_PIXELS * size_of::<Rgba<u16>>() as u64);
        reader.limits(limits);
        let mut decoder = reader.into_decoder()?;
        check_size(decoder.dimensions())?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(Self::with_mips(image.into_rgba8()))
    }

    /// Takes the file's first 2D texture. BC blocks are kept as they are; the rest become RGBA.
    fn read_dds(mut file: BufReader<File>) -> Result<Self> {
        let options = ParseOptions::new_permissive(Some(file.get_ref().metadata()?.len()));
        let header = dds::header::Header::read(&mut file, &options)?;
        let (stored, size) = (dds::Format::from_header(&header)?, header.size());
        ensure!(!header.is_volume(), "it is a 3D texture; the demo shows 2D ones");
        check_size((size.width, size.height))?;

        let compressed = compressed_format(stored, header.is_srgb());
        let full_chain = size.width.max(size.height).ilog2() + 1;
        let mut mips = Vec::new();
        for mip in 0..header.mipmap_count().get().min(full_chain) {
            let dds::Size { width, height } = size.get_mipmap(mip as u8);
            let surface = match compressed {
                Some(format) => {
                    let mut surface = Surface::zeroed(format, width, height);
                    file.read_exact(&mut surface.bytes).map(|()| surface).map_err(Into::into)
                }
                None => decode(&mut file, stored, width, height).map(Surface::from),
            };
            mips.push(surface.with_context(|| format!("mip {mip} is cut short"))?);
        }
        let encoding = if compressed.is_some() { stored } else { dds::Format::R8G8B8A8_UNORM };
        Ok(Self { mips, encoding })
    }
}

fn check_size((width, height): (u32, u32)) -> Result<()> {
    ensure!(width != 0 && height != 0, "at {width}x{height} it is empty");
    ensure!(
        width.max(height) <= MAX_SIDE && u64::from(width) * u64::from(height) <= MAX_PIXELS,
        "{width}x{height} is past the limit of {MAX_PIXELS} pixels and {MAX_SIDE} a side; scale it down"
    );
    Ok(())
}

/// The JPEG decoder paints what is missing from a cut file grey, and says nothing.
fn reaches_end_marker(jpeg: &[u8]) -> bool {
    // The application segments come first, and can hold a thumbnail with an end of its own.
    let mut rest = jpeg.get(2..).unwrap_or_default();
    while let &[0xFF, 0xE0..=0xEF, high, low, ..] = rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|marker| marker == [0xFF, 0xD9])
}

fn compressed_format(stored: dds::Format, srgb: bool) -> Option<Format> {
    let dxgi = DxgiFormat::try_from(stored).ok()?;
    let format = Format::from_raw(if srgb { dxgi.to_srgb() } else { dxgi }.into())?;
    format.is_block_compressed().then_some(format)
}

/// Reads `width` x `height` texels of any DDS format as RGBA.
pub fn decode(
    bytes: &mut dyn Read,
    encoding: dds::Format,
    width: u32,
    height: u32,
) -> Result<RgbaImage> {
    let mut image = RgbaImage::new(width, height);
    let view = dds::ImageViewMut::new(
        &mut image,
        dds::Size::new(width, height),
        dds::ColorFormat::RGBA_U8,
    );
    dds::decode(bytes, view.context("the picture is too large")?, encoding, &Default::default())?;
    Ok(image)
}
