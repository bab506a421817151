//! Text for the terminal: sections of aligned columns.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use tabwriter::TabWriter;

/// What a command prints. It is held back until the command has succeeded.
#[derive(Default)]
pub struct Report(String);

impl Report {
    pub fn section(&mut self, title: impl Display) {
        let gap = if self.0.is_empty() { "" } else { "\n" };
        self.0 += &format!("{gap}{title}\n");
    }

    /// A line whose tabs align with those of its neighbours.
    pub fn row(&mut self, label: impl Display, value: impl Display) {
        self.0 += &format!("  {label}\t{value}\n");
    }

    pub fn print(&self) -> Result<()> {
        let mut aligned = TabWriter::new(io::stdout().lock());
        match aligned.write_all(self.0.as_bytes()).and_then(|()| aligned.flush()) {
            // The reader has seen enough, as `head` does.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => Ok(result?),
        }
    }
}

/// A size for people, such as `1.5 MiB`.
pub fn bytes(count: u64) -> String {
    humansize::format_size(count, humansize::BINARY.decimal_places(1))
}

/// A size with its exact number, such as `65536 (64 KiB)`.
pub fn exact_bytes(count: u64) -> String {
    if count < 1024 { count.to_string() } else { format!("{count} ({})", bytes(count)) }
}

/// The names of a Vulkan mask, joined as D3D12's are.
pub fn mask(flags: impl std::fmt::Debug) -> String {
    let names = format!("{flags:?}").replace(" | ", "|");
    if names.is_empty() { "NONE".into() } else { names }
}

pub fn yes_or_no(value: bool) -> &'static str {
    if value { "yes" } else { "no" }
}
