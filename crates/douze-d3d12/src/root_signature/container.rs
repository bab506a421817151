//! The DXBC container: a header, a checksum and parts with four-letter names.

use super::BlobError;

const MAGIC: u32 = u32::from_le_bytes(*b"DXBC");
const VERSION: u32 = 1;
/// The checksum follows the magic number, and covers all that follows it.
const CHECKED_FROM: usize = 20;
const PART_TABLE: u32 = 32;

/// Reads little-endian words from `bytes`.
pub fn words<const N: usize>(bytes: &[u8], offset: u64) -> Result<[u32; N], BlobError> {
    let rest = bytes.get(offset as usize..).unwrap_or_default();
    let words = rest.as_chunks().0.first_chunk::<N>();
    Ok(words.ok_or(BlobError::Truncated { offset, size: bytes.len() })?.map(u32::from_le_bytes))
}

/// A container of one part.
pub fn wrap(name: [u8; 4], part: &[u32]) -> Vec<u8> {
    let (start, size) = (PART_TABLE + 4, size_of_val(part) as u32);
    let header = [MAGIC, 0, 0, 0, 0, VERSION, start + 8 + size, 1, start];
    let words = [&header[..], &[u32::from_le_bytes(name), size], part].concat();
    let mut bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    let sum = checksum(&bytes[CHECKED_FROM..]).map(u32::to_le_bytes);
    bytes[4..CHECKED_FROM].copy_from_slice(sum.as_flattened());
    bytes
}

/// The part with this name. A checksum of zeros is that of a compiler which does not sign.
pub fn find(bytes: &[u8], name: [u8; 4]) -> Result<&[u8], BlobError> {
    let [magic, a, b, c, d, version, size, parts] = words(bytes, 0)?;
    if (magic, version) != (MAGIC, VERSION) {
        return Err(BlobError::NotAContainer);
    }
    let bytes = bytes.get(..size as usize).filter(|_| size >= PART_TABLE);
    let bytes = bytes.ok_or(BlobError::WrongSize { size })?;
    if [a, b, c, d] != [0; 4] && [a, b, c, d] != checksum(&bytes[CHECKED_FROM..]) {
        return Err(BlobError::Checksum);
    }
    for index in 0..u64::from(parts) {
        let offset = u64::from(words::<1>(bytes, u64::from(PART_TABLE) + 4 * index)?[0]);
        let [found, size] = words(bytes, offset)?;
        if found == u32::from_le_bytes(name) {
            let part = bytes[offset as usize + 8..].get(..size as usize);
            return part.ok_or(BlobError::Truncated { offset, size: bytes.len() });
        }
    }
    Err(BlobError::NoRootSignature)
}

/// MD5 with its own padding: the last block starts and ends with a word made from the length.
fn checksum(bytes: &[u8]) -> [u32; 4] {
    let mut state = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    let (blocks, rest) = bytes.as_chunks();
    md5::block_api::compress(&mut state, blocks);

    let (length, mut tail) = (bytes.len() as u32, [0; 128]);
    let (rest_at, last_at) = if rest.len() >= 56 { (0, 64) } else { (4, 0) };
    tail[rest_at..][..rest.len()].copy_from_slice(rest);
    tail[rest_at + rest.len()] = 0x80;
    tail[last_at..][..4].copy_from_slice(&(length << 3).to_le_bytes());
    tail[last_at + 60..][..4].copy_from_slice(&(length << 1 | 1).to_le_bytes());
    md5::block_api::compress(&mut state, tail[..last_at + 64].as_chunks().0);
    state
}
