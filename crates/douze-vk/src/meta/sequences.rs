//! Gives each indirect command a whole copy of the root words, with its own arguments among them.
//!
//! ```text
//! scratch:  count | recipe | the caller's commands | record 0 | record 1 | ...
//! record:   root words | their address | views | draw or dispatch
//! ```
//!
//! The recipe says where each word of a record comes from, so one shader serves every signature.

use douze_map::{Dependency, RootLayout};
use douze_types::IndirectArgumentType::DispatchRays;

use super::shaders::{GATHER_ROOT_WORDS, groups_for};
use crate::encoder::{COMPUTE, TRANSFER};
use crate::{CommandEncoder, Device, Result, Sequences, Token};

/// Of records and of the recipe, as for root words in upload memory.
const ALIGNMENT: u64 = 16;
/// The root words, an address, the views and a command, rounded up.
const MAX_RECORD_WORDS: u32 = RootLayout::MAX_WORDS + 4 * Sequences::MAX_VIEWS as u32 + 32;

/// A dispatch of rays has its tables first. Any other command starts with how much it does.
const RAYS_WIDTH_WORD: u32 = 22;

/// Where a word of a record comes from. `gather_root_words.hlsl` has the same numbers.
#[derive(Clone, Copy)]
enum Source {
    Literal,
    Argument,
    /// An argument that is zero in a command past the count, which empties that command.
    CountedArgument,
    Index,
    AddressLow,
    AddressHigh,
}

impl Source {
    fn of(self, value: u32) -> [u32; 2] {
        [self as u32, value]
    }
}

impl Sequences {
    /// The largest `max_count` that `device` can run, with so many `root_words` to gather, if any.
    pub fn limit(&self, device: &Device, root_words: Option<&[u32]>) -> u32 {
        let Some(root_words) = root_words else { return Self::MAX_COUNT };
        let record = 4 * self.recipe(root_words, true).0.len() as u64;
        let room = device.capabilities().limits.max_storage_buffer_range - 16 * MAX_RECORD_WORDS;
        Self::MAX_COUNT.min((u64::from(room) / (record + u64::from(self.stride))) as u32)
    }

    /// The source of each word of a record, and the tokens that read a record.
    fn recipe(&self, root_words: &[u32], by_address: bool) -> (Vec<[u32; 2]>, Vec<(Token, u32)>) {
        let mut recipe: Vec<_> = root_words.iter().map(|&word| Source::Literal.of(word)).collect();
        let end = recipe.len() as u32;
        let (count, start) = if by_address { (2, end) } else { (end, 0) };
        let mut tokens = vec![(Token::Words { first: 0, count }, start)];
        recipe.extend([Source::AddressLow.of(0), Source::AddressHigh.of(0)]);
        for &(token, start) in &self.tokens {
            let arguments = |count| (start..start + count).map(|word| Source::Argument.of(word));
            let place = recipe.len();
            match token {
                Token::Words { first, count } => {
                    let words = recipe[first as usize..].iter_mut().zip(arguments(count));
                    words.for_each(|(word, source)| *word = source);
                }
                Token::Index(word) => recipe[word as usize] = Source::Index.of(0),
                Token::Vertices(_) | Token::Indices => recipe.extend(arguments(4)),
                Token::Command(command) => {
                    let extent = if command == DispatchRays { RAYS_WIDTH_WORD } else { 0 };
                    recipe.extend(arguments(command.size().unwrap_or(0) / 4));
                    recipe[place + extent as usize] = Source::CountedArgument.of(start + extent);
                }
            }
            tokens.extend((recipe.len() > place).then_some((token, place as u32)));
        }
        recipe.resize(recipe.len().next_multiple_of(ALIGNMENT as usize / 4), Source::Literal.of(0));
        (recipe, tokens)
    }
}

impl CommandEncoder {
    /// Sequences that do what `sequences` do to `root_words`, by pushing all of the words, or with
    /// `by_address` their address. They are in scratch memory, so execute them next.
    ///
    /// # Safety
    ///
    /// The arguments and the count are held, aligned and in bounds, and `max_count` is from 1 to the
    /// [limit](Sequences::limit). The family can compute, and the device has addresses.
    pub unsafe fn gather_root_words(
        &mut self,
        sequences: &Sequences,
        root_words: &[u32],
        by_address: bool,
    ) -> Result<Sequences> {
        let Sequences { max_count, count, .. } = *sequences;
        let (recipe, tokens) = sequences.recipe(root_words, by_address);
        let (stride, recipe): (u32, &[u8]) =
            (4 * recipe.len() as u32, bytemuck::cast_slice(&recipe));
        let mut upload = self.upload(recipe.len() as u64, ALIGNMENT)?;
        upload.write(recipe);
        let (uploaded, size) = (upload.range, u64::from(stride) * u64::from(max_count));
        let commands = ALIGNMENT + recipe.len() as u64;
        let records = (commands + sequences.size).next_multiple_of(ALIGNMENT);
        let scratch = self.scratch(records + size)?;
        let copies = [
            (ALIGNMENT, uploaded, recipe.len() as u64),
            (commands, sequences.first.0, sequences.size),
        ];
        for (offset, from, size) in count.map(|(at, _)| (0, at, 4)).into_iter().chain(copies) {
            // SAFETY: the caller's contract, and the scratch memory is apart from all else.
            unsafe { self.copy_bytes(scratch.start.skip(offset), from, size) };
        }
        self.then(TRANSFER, COMPUTE);
        let address = scratch.address + records;
        let constants = [
            max_count,
            count.is_some().into(),
            (ALIGNMENT / 4) as u32,
            (commands / 4) as u32,
            sequences.stride / 4,
            (records / 4) as u32,
            stride / 4,
            address as u32,
            (address >> 32) as u32,
        ];
        // SAFETY: the limit keeps the range and the groups within the device's.
        unsafe {
            self.meta_dispatch(
                &GATHER_ROOT_WORDS,
                &[scratch.whole],
                &constants,
                groups_for(max_count),
            )
        }?;
        // The records are read as indirect arguments, and by shaders of any stage.
        self.barrier(Dependency::FULL);
        let first = (scratch.start.skip(records), address);
        Ok(Sequences { tokens, stride, size, first, max_count, count })
    }
}
