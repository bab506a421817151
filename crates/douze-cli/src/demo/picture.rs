//! The demo's input: a picture from a file, made into a texture with mips.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dds::header::{Header, ParseOptions};
use douze::{Device, Format, ResourceDesc};
use glam::{UVec2, uvec2};
use image::{
    DynamicImage, ImageDecoder, ImageFormat, ImageReader, Pixel, Rgba, RgbaImage, imageops,
};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

/// A gibibyte at four bytes each.
const MAX_PIXELS: u64 = 1 << 28;
const MAX_SIDE: u32 = 1 << 18;
/// Enough for that many pixels of the widest format. A pipe may never end.
const MAX_FILE_BYTES: u64 = 16 * MAX_PIXELS + (1 << 20);
/// Larger pictures are halved until they fit. Every device has textures of this size.
const TEXTURE_SIDE: u32 = 4096;
/// What shows through a transparent picture, as in the shaders' `on_backing`.
const BACKING: Rgba<u8> = Rgba([128, 128, 128, 255]);

/// A texture in the CPU's memory.
pub struct Texture {
    pub desc: ResourceDesc,
    /// Every mip, largest first, with no padding.
    pub bytes: Vec<u8>,
}

impl Texture {
    /// For values that are not colours.
    pub fn of_data(image: RgbaImage) -> Self {
        Self::with_mips(image, Format::R8G8B8A8Unorm)
    }

    fn with_mips(image: RgbaImage, format: Format) -> Self {
        let halve = |image: &RgbaImage| {
            let (width, height) = ((image.width() / 2).max(1), (image.height() / 2).max(1));
            (image.dimensions() != (1, 1)).then(|| imageops::thumbnail(image, width, height))
        };
        let mips = std::iter::successors(Some(image), halve);
        let mips: Vec<_> =
            mips.skip_while(|mip| mip.width().max(mip.height()) > TEXTURE_SIDE).collect();
        let desc = ResourceDesc::texture_2d(format, mips[0].width(), mips[0].height());
        let texels: Vec<&[u8]> = mips.iter().map(|mip| &**mip).collect();
        Self { desc: desc.with_mips(mips.len() as u16), bytes: texels.concat() }
    }
}

pub struct Picture {
    /// The size in the file, which gives the shape. The texture can be smaller.
    pub size: UVec2,
    pub texture: Texture,
}

impl Picture {
    pub fn new(mut image: RgbaImage) -> Self {
        // The colour of transparent pixels is arbitrary, and must not bleed into the mips.
        for pixel in image.pixels_mut().filter(|pixel| pixel[3] != u8::MAX) {
            let over = std::mem::replace(pixel, BACKING);
            pixel.blend(&over);
        }
        let size = image.dimensions().into();
        Self { size, texture: Texture::with_mips(image, Format::R8G8B8A8UnormSrgb) }
    }

    /// Reads a PNG, JPEG or DDS file, whatever its name. It may be a pipe.
    pub fn load(path: &Path, device: &Device) -> Result<Self> {
        let load = || {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            file.by_ref().take(32).read_to_end(&mut bytes)?;
            declared_png_size(&bytes).map_or(Ok(()), check_size)?;
            let format = match image::guess_format(&bytes) {
                Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Dds)) => format,
                Ok(other) => bail!("it is {other:?}; convert it to PNG, JPEG or DDS"),
                Err(_) => bail!("it is not a PNG, JPEG or DDS file"),
            };
            file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
            match format {
                ImageFormat::Dds => return Self::read_dds(&bytes, device),
                ImageFormat::Jpeg => check_jpeg_is_whole(&bytes)?,
                _ => {}
            }
            Self::read_png_or_jpeg(ImageReader::with_format(Cursor::new(bytes), format))
        };
        load().with_context(|| format!("cannot read {path:?}"))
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
        Ok(Self::new(image.into_rgba8()))
    }

    /// Takes the file's first 2D texture, as it is if the device can sample that.
    fn read_dds(mut file: &[u8], device: &Device) -> Result<Self> {
        let options = ParseOptions::new_permissive(Some(file.len() as u64));
        let header = Header::read(&mut file, &options)?;
        let (stored, size) = (dds::Format::from_header(&header)?, header.size());
        ensure!(!header.is_volume(), "it is a 3D texture; the demo shows 2D ones");
        check_size((size.width, size.height))?;

        let compressed = compressed_desc(&header, stored);
        if let Some(desc) = compressed.filter(|desc| device.allocation_info(desc).is_ok()) {
            let mips = device.get_copyable_footprints(&desc, 0, desc.mip_levels.into(), 0)?.entries;
            let length: u64 = mips.iter().map(|mip| u64::from(mip.rows) * mip.row_size).sum();
            let mut bytes = vec![0; length as usize];
            file.read_exact(&mut bytes).context("it is cut short")?;
            return Ok(Self {
                size: uvec2(size.width, size.height),
                texture: Texture { desc, bytes },
            });
        }
        let mut image = RgbaImage::new(size.width, size.height);
        let view = dds::ImageViewMut::new(&mut image, size, dds::ColorFormat::RGBA_U8);
        dds::decode(&mut file, view.context("it is too large")?, stored, &Default::default())
            .context("it is cut short")?;
        Ok(Self::new(image))
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ResourceDesc { width, height, format, mip_levels, .. } = self.texture.desc;
        if (width, height) != (self.size.x.into(), self.size.y) {
            write!(f, "{}x{}, scaled to ", self.size.x, self.size.y)?;
        }
        write!(f, "{width}x{height} {format}, mips: {mip_levels}")
    }
}

/// The texture for a file of sRGB colour blocks with mips, which needs no decoding.
fn compressed_desc(header: &Header, stored: dds::Format) -> Option<ResourceDesc> {
    let format = match stored {
        dds::Format::BC1_UNORM => Format::Bc1UnormSrgb,
        dds::Format::BC2_UNORM => Format::Bc2UnormSrgb,
        dds::Format::BC3_UNORM => Format::Bc3UnormSrgb,
        dds::Format::BC7_UNORM => Format::Bc7UnormSrgb,
        _ => return None,
    };
    let desc = ResourceDesc::texture_2d(format, header.width(), header.height());
    let mips = header.mipmap_count().get().min(desc.full_mip_chain().into());
    (mips > 1).then_some(desc.with_mips(mips as u16))
}

fn check_size((width, height): (u32, u32)) -> Result<()> {
    ensure!(width != 0 && height != 0, "at {width}x{height} it is empty");
    ensure!(
        width.max(height) <= MAX_SIDE && u64::from(width) * u64::from(height) <= MAX_PIXELS,
        "{width}x{height} is past the limit of {MAX_PIXELS} pixels and {MAX_SIDE} a side; scale it down"
    );
    Ok(())
}

/// The PNG decoder allocates a row before it tells the size, and blames memory if that is too long.
fn declared_png_size(start: &[u8]) -> Option<(u32, u32)> {
    let header = start.strip_prefix(b"\x89PNG\r\n\x1A\n\0\0\0\x0DIHDR")?;
    let (&[width, height, ..], _) = header.as_chunks() else { return None };
    Some((u32::from_be_bytes(width), u32::from_be_bytes(height)))
}

/// `image` has its decoder paint what is missing from a cut file grey. Told that more input may
/// come, the same decoder says so instead.
fn check_jpeg_is_whole(jpeg: &[u8]) -> Result<()> {
    let lenient = DecoderOptions::default().set_strict_mode(false);
    let options = lenient.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(jpeg), options);
    decoder.set_incremental_mode(true);
    let mut decoded = decoder.decode_headers();
    if let (Ok(()), Some((width, height))) = (&decoded, decoder.dimensions()) {
        check_size((width as u32, height as u32))?;
        decoded = decoder.decode().map(drop);
    }
    // Any other fault is reported when the picture is decoded for use.
    let is_cut = decoded.is_err_and(|error| error.is_recoverable_eof());
    ensure!(!is_cut, "it ends before its picture does");
    Ok(())
}
