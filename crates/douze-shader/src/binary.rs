//! The container: a header, then instructions that each begin with their length.
//!
//! Operands are only ever read through slice patterns, so a short instruction fails to match
//! where indexing would panic.

use spirv::Op;

use crate::ShaderError;

pub(crate) type Id = u32;

pub(crate) const HEADER_WORDS: usize = 5;
pub(crate) const VERSION_WORD: usize = 1;
pub(crate) const GENERATOR_WORD: usize = 2;
pub(crate) const BOUND_WORD: usize = 3;
const MAX_BYTES: usize = 64 << 20;
const MAX_ID_BOUND: u32 = 0x3f_ffff;

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    /// `Nop` for an opcode that is newer than the grammar.
    pub op: Op,
    pub operands: &'a [u32],
    pub words: &'a [u32],
}

/// The words of a module whose header is sound and whose instructions tile it exactly.
pub(crate) fn read_words(bytes: &[u8]) -> Result<Vec<u32>, ShaderError> {
    if bytes.starts_with(b"DXBC") {
        return Err(ShaderError::Dxbc);
    }
    let (chunks, rest) = bytes.as_chunks();
    if !rest.is_empty() || chunks.len() < HEADER_WORDS || bytes.len() > MAX_BYTES {
        return Err(ShaderError::Length { bytes: bytes.len() });
    }
    let is_big_endian = chunks[0] == spirv::MAGIC_NUMBER.to_be_bytes();
    let read = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    let words: Vec<u32> = chunks.iter().copied().map(read).collect();

    let (found, word, bound) = (words[0], words[VERSION_WORD], words[BOUND_WORD]);
    if found != spirv::MAGIC_NUMBER {
        return Err(ShaderError::Magic { found });
    }
    if !matches!(word.to_be_bytes(), [0, 1, 0..=6, 0]) {
        return Err(ShaderError::Version { word });
    }
    if !(1..=MAX_ID_BOUND).contains(&bound) {
        return Err(ShaderError::IdBound { bound });
    }
    let covered: usize = instructions(&words).map(|instruction| instruction.words.len()).sum();
    match HEADER_WORDS + covered {
        end if end == words.len() => Ok(words),
        word => Err(ShaderError::Truncated { word }),
    }
}

/// The instructions of a module, up to the first one that does not fit.
pub(crate) fn instructions(module: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    split_instructions(module.get(HEADER_WORDS..).unwrap_or_default())
}

fn split_instructions(mut rest: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    std::iter::from_fn(move || {
        let (words, after) = rest.split_at_checked((rest.first()? >> 16) as usize)?;
        let (first, operands) = words.split_first()?;
        rest = after;
        Some(Instruction { op: Op::from_u32(first & 0xffff).unwrap_or(Op::Nop), operands, words })
    })
}

/// Splits a literal string off the front of `operands`.
pub(crate) fn split_string(operands: &[u32]) -> (String, &[u32]) {
    let bytes = operands.iter().flat_map(|word| word.to_le_bytes());
    let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
    let rest = operands.get(text.len() / 4 + 1..).unwrap_or_default();
    (String::from_utf8_lossy(&text).into_owned(), rest)
}

/// The operands that spell a literal string.
pub(crate) fn string_words(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// A run of instructions being written.
#[derive(Default)]
pub(crate) struct Section(pub Vec<u32>);

impl Section {
    pub fn emit(&mut self, op: Op, operands: &[u32]) {
        self.0.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.0.extend_from_slice(operands);
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        split_instructions(&self.0)
    }

    pub fn copy(&mut self, instruction: Instruction<'_>) {
        self.0.extend_from_slice(instruction.words);
    }
}
