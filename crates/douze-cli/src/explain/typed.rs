//! Reads the arguments that are not plain D3D12 names.

use anyhow::{Context, Result, bail};
use douze::{Format, ParseError, ResourceDesc};

/// A format, or the word `buffer` for UNKNOWN.
pub fn format(text: &str) -> Result<Format, ParseError> {
    if text.trim().eq_ignore_ascii_case("buffer") { Ok(Format::Unknown) } else { text.parse() }
}

/// A number of bytes. `KB` and `MB` are 1024 and 1024² bytes, as in D3D12's documents.
pub fn bytes(text: &str) -> Result<u64> {
    let text = text.trim().to_lowercase();
    let parsed = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        // With no unit, a point is either a fraction of a byte or a mark for thousands.
        None if text.contains('.') && !text.contains(['k', 'm', 'g', 't']) => None,
        None => parse_size::Config::new().with_binary().parse_size(&text).ok(),
    };
    parsed.with_context(|| {
        format!("`{text}` is not a size in whole bytes below 2^64; write 65536, 0x10000 or 64KiB")
    })
}

/// A buffer for UNKNOWN; otherwise a texture with as many dimensions as `size` has numbers.
pub fn resource(format: Format, size: &str) -> Result<ResourceDesc> {
    if format == Format::Unknown {
        return Ok(ResourceDesc::buffer(bytes(size)?));
    }
    Ok(match sides(size).as_deref() {
        Some(&[width]) => ResourceDesc::texture_1d(format, width),
        Some(&[width, height]) => ResourceDesc::texture_2d(format, width, height),
        Some(&[width, height, depth]) if depth <= u16::MAX.into() => {
            ResourceDesc::texture_3d(format, width, height, depth as u16)
        }
        _ => bail!("`{size}` is not the size of a texture; write 256, 1920x1080 or 64x64x64"),
    })
}

pub fn region(text: &str) -> Result<(u32, u32)> {
    match sides(text).as_deref() {
        Some(&[width, height]) => Ok((width, height)),
        _ => bail!("write a width and a height, such as 16x16"),
    }
}

fn sides(text: &str) -> Option<Vec<u32>> {
    text.split(['x', 'X', '×', '*']).map(|side| side.trim().parse().ok()).collect()
}
