//! Reads the arguments that are not plain D3D12 names, as people type them or paste them from code.

use anyhow::{Context, Result, bail};
use douze::{
    DEFAULT_ALIGNMENT, Format, MSAA_ALIGNMENT, ParseError, ResourceDesc, SMALL_ALIGNMENT,
    TILE_BYTES,
};

/// The header's names without `D3D12_`, and douze's.
const NAMED_SIZES: [(&str, u64); 9] = [
    ("SMALL_RESOURCE_PLACEMENT_ALIGNMENT", SMALL_ALIGNMENT),
    ("DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT", DEFAULT_ALIGNMENT),
    ("SMALL_MSAA_RESOURCE_PLACEMENT_ALIGNMENT", DEFAULT_ALIGNMENT),
    ("DEFAULT_MSAA_RESOURCE_PLACEMENT_ALIGNMENT", MSAA_ALIGNMENT),
    ("TILED_RESOURCE_TILE_SIZE_IN_BYTES", TILE_BYTES),
    ("SMALL_ALIGNMENT", SMALL_ALIGNMENT),
    ("DEFAULT_ALIGNMENT", DEFAULT_ALIGNMENT),
    ("MSAA_ALIGNMENT", MSAA_ALIGNMENT),
    ("TILE_BYTES", TILE_BYTES),
];

/// `text` in upper case, without the punctuation that comes along when a value is copied.
pub fn bare(text: &str) -> String {
    text.trim_matches(|c: char| c.is_whitespace() || "()[],;\"'`“”‘’\u{feff}".contains(c))
        .to_uppercase()
}

/// A decimal or hexadecimal integer, which may have Rust's underscores or C's suffix.
fn integer(bare: &str) -> Option<u64> {
    let digits = bare.trim().trim_end_matches(['U', 'L']).replace('_', "");
    match digits.strip_prefix("0X") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => digits.parse().ok(),
    }
}

/// A count of mips, slices or samples.
pub fn count<T: TryFrom<u64>>(text: &str) -> Result<T> {
    let count = integer(&bare(text)).and_then(|count| count.try_into().ok());
    count.with_context(|| format!("write a whole number below 2^{}", 8 * size_of::<T>()))
}

/// A format, or the word `buffer` for UNKNOWN.
pub fn format(text: &str) -> Result<Format, ParseError> {
    if bare(text) == "BUFFER" { Ok(Format::Unknown) } else { text.parse() }
}

/// A number of bytes, or a product of them. `KB` and `MB` are 1024 and 1024² bytes, as in D3D12's
/// documents.
pub fn bytes(text: &str) -> Result<u64> {
    let factor = |text: &str| {
        let name = text.trim().trim_start_matches("DOUZE::").trim_start_matches("D3D12_");
        let named = NAMED_SIZES.iter().find(|row| row.0 == name).map(|row| row.1);
        // With no unit, a point is either a fraction of a byte or a mark for thousands.
        let is_unclear = name.contains('.') && !name.contains(['K', 'M', 'G', 'T']);
        let with_unit = parse_size::Config::new().with_binary().parse_size(name).ok();
        let shifted = name.split_once("<<").and_then(|(value, shift)| {
            integer(value)?.checked_mul(1u64.checked_shl(integer(shift)?.try_into().ok()?)?)
        });
        named.or(integer(name)).or(shifted).or(with_unit.filter(|_| !is_unclear))
    };
    let product =
        bare(text).split('*').try_fold(1, |so_far, text| factor(text)?.checked_mul(so_far));
    product.with_context(|| {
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

/// A width and a height.
pub fn region(text: &str) -> Result<(u32, u32)> {
    match sides(text).as_deref() {
        Some(&[width, height]) => Ok((width, height)),
        _ => bail!("write a width and a height, such as 16x16"),
    }
}

/// Numbers joined by `x`, or by a comma and a space.
///
/// No side can be 0, so a leading `0x` starts a hexadecimal number. After a
/// decimal side and a bare `x` it does not, which leaves `64x0x4` a size with a height of 0.
fn sides(text: &str) -> Option<Vec<u32>> {
    let (text, mut sides) = (bare(text).replace(", ", "X "), Vec::new());
    let mut parts = text.split(['X', '×', '*']);
    while let Some(part) = parts.next() {
        let may_be_hex = text.starts_with("0X") || part.starts_with(char::is_whitespace);
        let digits = if may_be_hex && part.trim_start() == "0" { parts.next() } else { None };
        let side = digits.map_or_else(|| integer(part), |digits| integer(&format!("0X{digits}")));
        sides.push(side?.try_into().ok()?);
    }
    Some(sides)
}
