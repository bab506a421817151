//! Reads and spells D3D12 names as people type them.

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
}

impl Vocabulary {
    const MAX_CANDIDATES: usize = 8;

    /// Reads a name in any letter case, with any tail of its prefix, or a number.
    pub fn parse_one(&self, text: &str) -> Result<u32, ParseError> {
        let (typed, prefix) = (fold(text), fold(self.prefix));
        let exact = self.names.iter().find(|(name, _)| fold(name) == typed);
        let prefixed = || {
            self.names.iter().find(|(name, _)| {
                let head = typed.strip_suffix(&fold(name));
                head.is_some_and(|head| head.len() > 2 && prefix.ends_with(head))
            })
        };
        let named = exact.or_else(prefixed).map(|&(_, value)| value);
        named.or_else(|| number(text.trim())).ok_or_else(|| self.unknown(text))
    }

    /// Reads values joined by `|`, `,` or `+`.
    pub fn parse_set(&self, text: &str) -> Result<u32, ParseError> {
        text.split(['|', ',', '+']).try_fold(0, |bits, part| Ok(bits | self.parse_one(part)?))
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
        let typed = fold(text);
        let typed = typed.strip_prefix(&fold(self.prefix)).unwrap_or(&typed);
        let mut candidates: Vec<_> = self.names.iter().map(|&(name, _)| name).collect();
        candidates.sort_by_key(|name| std::cmp::Reverse(shared_pairs(&fold(name), typed)));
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

fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn shared_pairs(name: &str, typed: &str) -> usize {
    name.as_bytes()
        .windows(2)
        .filter(|pair| typed.as_bytes().windows(2).any(|p| p == *pair))
        .count()
}
