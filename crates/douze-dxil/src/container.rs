//! The DXBC container: a header, a checksum and parts with four-letter names.

use crate::ContainerError;

const MAGIC: u32 = u32::from_le_bytes(*b"DXBC");
const VERSION: u32 = 1;
/// The checksum follows the magic number, and covers all that follows it.
const CHECKED_FROM: usize = 20;
const PART_TABLE: usize = 32;
const PART_HEADER: usize = 8;

/// What stands for the checksum where a compiler has not signed its output: nothing, or one of the
/// two marks that tell the runtime to skip the check.
const UNSIGNED: [Checksum; 3] = [[0; 16], [1; 16], [2; 16]];

/// The hash of a container's contents, which Direct3D also calls its signature.
pub type Checksum = [u8; 16];

/// The name of a part, such as `*b"DXIL"`.
pub type PartName = [u8; 4];

/// Reads little-endian words from `bytes`.
pub fn words<const N: usize>(bytes: &[u8], offset: u64) -> Result<[u32; N], ContainerError> {
    let rest = usize::try_from(offset).ok().and_then(|at| bytes.get(at..)).unwrap_or_default();
    let words = rest.as_chunks().0.first_chunk::<N>();
    Ok(words
        .ok_or(ContainerError::Truncated { offset, size: bytes.len() })?
        .map(u32::from_le_bytes))
}

/// A container whose parts all lie inside it, and whose checksum is right or absent.
#[derive(Debug, Clone)]
pub struct Container<'a> {
    bytes: &'a [u8],
    parts: Vec<(PartName, &'a [u8])>,
    checksum: Checksum,
    is_signed: bool,
}

impl<'a> Container<'a> {
    /// Whether `bytes` claim to be a container.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC.to_le_bytes())
    }

    /// Reads the container that `bytes` start with.
    pub fn read(bytes: &'a [u8]) -> Result<Self, ContainerError> {
        let [magic, _, _, _, _, version, size, count] = words(bytes, 0)?;
        if (magic, version) != (MAGIC, VERSION) {
            return Err(ContainerError::NotAContainer);
        }
        let bytes = bytes.get(..size as usize).filter(|bytes| bytes.len() >= PART_TABLE);
        let bytes = bytes.ok_or(ContainerError::WrongSize { size })?;
        let (stated, checksum) = (&bytes[4..CHECKED_FROM], checksum(&bytes[CHECKED_FROM..]));
        let is_signed = stated == checksum;
        if !is_signed && !UNSIGNED.iter().any(|mark| stated == mark) {
            return Err(ContainerError::Checksum);
        }
        let part = |index: u64| {
            let offset = u64::from(words::<1>(bytes, PART_TABLE as u64 + 4 * index)?[0]);
            let [name, size] = words(bytes, offset)?;
            let part = bytes[offset as usize + PART_HEADER..].get(..size as usize);
            let part = part.ok_or(ContainerError::Truncated { offset, size: bytes.len() })?;
            Ok((name.to_le_bytes(), part))
        };
        let parts = (0..count.into()).map(part).collect::<Result<_, _>>()?;
        Ok(Self { bytes, parts, checksum, is_signed })
    }

    /// A signed container of these parts, which must come to less than 4 GiB.
    pub fn write(parts: &[(PartName, &[u8])]) -> Vec<u8> {
        let mut header = vec![MAGIC, 0, 0, 0, 0, VERSION, 0, parts.len() as u32];
        let (start, mut body) = (PART_TABLE + 4 * parts.len(), Vec::new());
        for (name, part) in parts {
            header.push((start + body.len()) as u32);
            body.extend(name.iter().chain(&(part.len() as u32).to_le_bytes()));
            body.extend_from_slice(part);
        }
        header[6] = (start + body.len()) as u32;
        let mut bytes: Vec<u8> = header.into_iter().flat_map(u32::to_le_bytes).collect();
        bytes.append(&mut body);
        let sum = checksum(&bytes[CHECKED_FROM..]);
        bytes[4..CHECKED_FROM].copy_from_slice(&sum);
        bytes
    }

    /// All of it, without any bytes that followed it.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Its parts, in order.
    pub fn parts(&self) -> &[(PartName, &'a [u8])] {
        &self.parts
    }

    /// The first part with this name.
    pub fn part(&self, name: PartName) -> Option<&'a [u8]> {
        self.parts.iter().find(|part| part.0 == name).map(|part| part.1)
    }

    /// The checksum that it has, or would have if it were signed.
    pub fn checksum(&self) -> Checksum {
        self.checksum
    }

    /// Whether it has its checksum, and so is known to be undamaged.
    pub fn is_signed(&self) -> bool {
        self.is_signed
    }
}

/// MD5 with its own padding: the last block starts and ends with a word made from the length.
pub(crate) fn checksum(bytes: &[u8]) -> Checksum {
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
    std::array::from_fn(|index| state[index / 4].to_le_bytes()[index % 4])
}
