//! Reads and spells D3D12 names as people type them, or paste them.
//!
//! Pasted text often has extra characters around it: `( 0x40 | 0x80 ),` from code,
//! `Format::Bc7Unorm` from Rust, and `0x0: D3D12_RESOURCE_STATE_[COMMON|PRESENT]` from a debugger.
//! So text is cut into words at any punctuation, and words that only name the type are dropped.
//! Words with `|`, `,` or `+` between them join. Any other punctuation starts a second spelling of
//! the same value, which must agree.

/// Text that names no value of an enum or flag set.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a {kind} value; use {}", candidates.join(", "))]
pub struct ParseError {
    /// What was typed.
    pub text: String,
    /// The header's prefix for the values that were expected, such as `DXGI_FORMAT`.
    pub kind: &'static str,
    /// The valid names that are most like it.
    pub candidates: Vec<&'static str>,
}

/// The names of one enum or flag set.
pub(crate) struct Vocabulary {
    pub prefix: &'static str,
    pub names: &'static [(&'static str, u32)],
    /// The names that the values have in Rust, which are read and never printed.
    pub variants: &'static [(&'static str, u32)],
}

impl Vocabulary {
    const MAX_CANDIDATES: usize = 8;

    /// Reads one value of an enum.
    pub fn parse_one(&self, text: &str) -> Result<u32, ParseError> {
        self.agreed(text, self.spellings(text).concat().into_iter().map(|word| self.value(word)))
    }

    /// Reads a set of flags.
    pub fn parse_set(&self, text: &str) -> Result<u32, ParseError> {
        self.parse_joined(text, |bits, word| Ok(bits | self.value(word)?))
    }

    /// Reads a set, to which `join` adds each word.
    pub fn parse_joined<T: Default + PartialEq>(
        &self,
        text: &str,
        join: impl Fn(T, &str) -> Result<T, ParseError>,
    ) -> Result<T, ParseError> {
        let spellings = self.spellings(text).into_iter();
        self.agreed(text, spellings.map(|words| words.into_iter().try_fold(T::default(), &join)))
    }

    fn agreed<T: PartialEq>(
        &self,
        text: &str,
        values: impl Iterator<Item = Result<T, ParseError>>,
    ) -> Result<T, ParseError> {
        let mut values = values.collect::<Result<Vec<_>, _>>()?;
        values.dedup();
        values.pop().filter(|_| values.is_empty()).ok_or_else(|| self.unknown(text))
    }

    /// The words of each spelling in `text`.
    fn spellings<'a>(&self, text: &'a str) -> Vec<Vec<&'a str>> {
        let is_punctuation = |c| "|,+:=;()[]{}\"'`“”‘’\u{feff}".contains(c);
        let (mut spellings, mut joins, mut rest) = (Vec::<Vec<_>>::new(), false, text);
        for piece in text.split_inclusive(is_punctuation) {
            let word = piece.trim_end_matches(is_punctuation);
            let is_path = rest[word.len()..].starts_with("::");
            rest = &rest[piece.len()..];
            if !is_path && !word.trim().is_empty() && !self.is_type_name(word) {
                match spellings.last_mut().filter(|_| joins) {
                    Some(words) => words.push(word),
                    None => spellings.push(vec![word]),
                }
                joins = false;
            }
            joins |= piece.ends_with(['|', ',', '+']);
        }
        spellings
    }

    /// Whether `word` is the prefix alone, or the type of a cast, such as `D3D12_RESOURCE_STATES`.
    fn is_type_name(&self, word: &str) -> bool {
        let (typed, prefix) = (fold(word), fold(self.prefix));
        let is_tail = |tail: &str| tail.len() > 2 && prefix.ends_with(tail);
        is_tail(&typed) || typed.strip_suffix('S').is_some_and(is_tail)
    }

    /// Reads a name in any letter case, with any tail of its prefix, or a number.
    fn value(&self, text: &str) -> Result<u32, ParseError> {
        let (typed, prefix) = (fold(text), fold(self.prefix));
        let exact = self.names.iter().chain(self.variants).find(|(name, _)| fold(name) == typed);
        let prefixed = || {
            self.names.iter().find(|(name, _)| {
                let head = typed.strip_suffix(&fold(name));
                head.is_some_and(|head| head.len() > 2 && prefix.ends_with(head))
            })
        };
        let named = exact.or_else(prefixed).map(|&(_, value)| value);
        named.or_else(|| number(text.trim())).ok_or_else(|| self.unknown(text))
    }

    /// The name of exactly these bits, or else the names of each, with the rest in hexadecimal.
    pub fn spell_set(&self, bits: u32) -> String {
        if let Some((name, _)) = self.names.iter().find(|(_, value)| *value == bits) {
            return (*name).to_owned();
        }
        let mut rest = bits;
        let mut parts = Vec::new();
        for &(name, value) in self.names {
            if value.is_power_of_two() && rest & value != 0 {
                parts.push(name.to_owned());
                rest &= !value;
            }
        }
        parts.extend((rest != 0).then(|| format!("{rest:#x}")));
        parts.join("|")
    }

    pub fn unknown(&self, text: &str) -> ParseError {
        let (typed, prefix) = (fold(text), fold(self.prefix));
        let mut tails = (0..prefix.len() - 2).map(|start| &prefix[start..]);
        let typed = tails.find_map(|tail| typed.strip_prefix(tail)).unwrap_or(&typed);
        let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&fold(name), typed);
        let mut candidates: Vec<_> = self.names.iter().map(|&(name, _)| name).collect();
        candidates.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        candidates.truncate(Self::MAX_CANDIDATES);
        let kind = self.prefix.trim_end_matches('_');
        ParseError { text: text.trim().to_owned(), kind, candidates }
    }
}

/// Drops what people vary freely: letter case, separators and the Xbox header's infix.
fn fold(text: &str) -> String {
    let letters: String =
        text.chars().filter(|c| !c.is_whitespace() && !"_-".contains(*c)).collect();
    letters.to_uppercase().replace("D3D12XBOX", "D3D12")
}

/// A decimal or hexadecimal integer, which may have C's suffix.
fn number(text: &str) -> Option<u32> {
    let text = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}
