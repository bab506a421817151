//! Reads a CSV file, as an editor or a spreadsheet saves it, into rows of typed cells.

use std::fmt::{self, Debug, Display};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use douze_types::{
    CommandListType, FeatureLevel, Format, HeapFlags, HeapType, ResourceDimension, ResourceFlags,
    ResourceStates, State, TextureLayout,
};

/// The rows below a header.
pub struct Table {
    columns: Vec<String>,
    records: Vec<StringRecord>,
}

impl Table {
    /// Takes as the header the first row that has one of `keys`, and says which it was.
    pub fn read(bytes: &[u8], keys: &[&str]) -> Result<(usize, Self)> {
        let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
        // The reader counts only line feeds.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        for delimiter in *b",;\t" {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
            let mut records = builder.from_reader(text.as_bytes()).into_records();
            while let Some(header) = records.next().transpose()? {
                let columns: Vec<_> = header.iter().map(keyword).collect();
                if let Some(key) = keys.iter().position(|&key| columns.iter().any(|c| c == key)) {
                    let mut records: Vec<_> = records.collect::<Result<_, _>>()?;
                    records.retain(|record| !record.as_slice().is_empty());
                    ensure!(!records.is_empty(), "the file has a header but no rows");
                    return Ok((key, Self { columns, records }));
                }
            }
        }
        bail!("no row is a header; one must have a column among {}", keys.join(", "))
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { columns: &self.columns, record })
    }
}

fn keyword(text: &str) -> String {
    text.trim().to_lowercase().replace([' ', '-'], "_")
}

/// One vector. It prints as its line number and first cell.
pub struct Row<'a> {
    columns: &'a [String],
    record: &'a StringRecord,
}

impl Row<'_> {
    pub fn text(&self, column: &str) -> Result<&str> {
        let index = self.columns.iter().position(|name| name == column);
        let index = index.with_context(|| format!("the file has no column `{column}`"))?;
        self.record.get(index).with_context(|| format!("the row ends before `{column}`"))
    }

    /// The cell in lower case, for matching.
    pub fn keyword(&self, column: &str) -> Result<String> {
        self.text(column).map(keyword)
    }

    pub fn get<T: Cell>(&self, column: &str) -> Result<T> {
        T::parse(self.text(column)?).with_context(|| format!("column `{column}`"))
    }

    /// Compares douze's answer with the cell. An empty cell means "do not check".
    pub fn expect<T: Cell + PartialEq + Debug>(&self, column: &str, actual: T) -> Result<()> {
        match self.get::<Option<T>>(column)? {
            Some(expected) if expected != actual => {
                bail!("{column} is {expected:?}, but douze gives {actual:?}")
            }
            _ => Ok(()),
        }
    }

    /// Compares whether douze accepted something with the cell, and keeps the reason if not.
    pub fn expect_accepted<T, E: Display>(&self, column: &str, got: &Result<T, E>) -> Result<()> {
        let text = self.text(column)?;
        match (self.get(column)?, got) {
            (true, Err(error)) => bail!("{column} is {text}, but douze says: {error}"),
            (false, Ok(_)) => bail!("{column} is {text}, but douze accepts it"),
            _ => Ok(()),
        }
    }
}

impl Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.record.position().map_or(0, csv::Position::line);
        write!(f, "line {line} ({})", &self.record[0])
    }
}

/// A value that a cell can hold.
pub trait Cell: Sized {
    fn parse(text: &str) -> Result<Self>;
}

impl<T: Cell> Cell for Option<T> {
    fn parse(text: &str) -> Result<Self> {
        (!text.is_empty()).then(|| T::parse(text)).transpose()
    }
}

impl<T: Cell> Cell for Vec<T> {
    fn parse(text: &str) -> Result<Self> {
        text.split_terminator(';').map(|item| T::parse(item.trim())).collect()
    }
}

impl Cell for bool {
    fn parse(text: &str) -> Result<Self> {
        match keyword(text).as_str() {
            "true" | "yes" | "1" | "legal" => Ok(true),
            "false" | "no" | "0" | "illegal" => Ok(false),
            _ => bail!("`{text}` is none of true, false, legal and illegal"),
        }
    }
}

impl Cell for u64 {
    fn parse(text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        let parsed = match lower.strip_prefix("0x") {
            Some(digits) => Self::from_str_radix(digits, 16),
            None => ungrouped(lower.strip_suffix(".0").unwrap_or(&lower)).parse(),
        };
        parsed.map_err(|_| anyhow!("`{text}` is not a whole number written out in full"))
    }
}

/// Every number here is whole, so a separator before exactly three digits marks thousands.
fn ungrouped(text: &str) -> String {
    let groups: Vec<_> = text.split([',', '.', ' ', '\u{a0}', '\u{202f}']).collect();
    let grouped = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    if grouped { groups.concat() } else { text.to_owned() }
}

macro_rules! cells {
    ($text:ident => $parse:expr; $($type:ty),+) => {$(
        impl Cell for $type {
            fn parse($text: &str) -> Result<Self> {
                Ok($parse?)
            }
        }
    )+};
}

cells!(text => u64::parse(text)?.try_into(); u16, u32);
cells!(text => text.parse();
    CommandListType, FeatureLevel, Format, HeapFlags, HeapType, ResourceDimension, ResourceFlags,
    ResourceStates, State, TextureLayout);
