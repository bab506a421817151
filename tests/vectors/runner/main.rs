//! Runs every row of the reference vectors, or of the CSV files in the folder `DOUZE_VECTORS`.

mod allocation;
mod descriptions;
mod footprints;
mod formats;
mod states;
mod table;
mod tiling;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};

use table::{Row, Table};

/// One kind of vector file.
struct Kind {
    name: &'static str,
    /// A column that no other kind has. Files are told apart by it, whatever their names.
    key_column: &'static str,
    /// Embedded, so that the test binary runs without the source tree.
    bundled: &'static [u8],
    check: fn(&Row) -> Result<()>,
}

macro_rules! kinds {
    ($($name:literal, $key_column:literal, $check:path;)+) => {
        &[$(Kind {
            name: $name,
            key_column: $key_column,
            bundled: include_bytes!(concat!("../", $name, ".csv")),
            check: $check,
        }),+]
    };
}

const KINDS: &[Kind] = kinds! {
    "allocation_info", "input_sizes", allocation::check;
    "desc_validity", "resolved_mip_levels", descriptions::check_validity;
    "footprints", "row_pitch", footprints::check;
    "formats", "typeless_family", formats::check;
    "small_alignment", "requested_alignment", descriptions::check_small_alignment;
    "states", "reached_by", states::check;
    "tiling", "tilings", tiling::check;
};

fn main() -> Result<()> {
    let trials = match env::var_os("DOUZE_VECTORS").filter(|folder| !folder.is_empty()) {
        Some(folder) => folder_trials(Path::new(&folder))?,
        None => bundled_trials(),
    };
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn trial(name: impl Into<String>, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || test().map_err(|error| format!("{error:#}").into()))
}

fn bundled_trials() -> Vec<Trial> {
    let files = KINDS.iter().map(|kind| trial(kind.name, || check_file(kind.bundled)));
    let runner = [
        trial("a_spreadsheet_export_reads_like_the_plain_file", spreadsheet_export_passes),
        trial("a_wrong_row_fails_with_its_line_and_column", wrong_row_fails),
    ];
    files.chain(runner).collect()
}

fn folder_trials(folder: &Path) -> Result<Vec<Trial>> {
    // Cargo runs tests from their package's folder, but people type paths from their own.
    let folder = env::var_os("PWD").map(PathBuf::from).unwrap_or_default().join(folder);
    let context = || format!("cannot read DOUZE_VECTORS={}", folder.display());
    let mut trials = Vec::new();
    for entry in fs::read_dir(&folder).with_context(context)? {
        let path = entry.with_context(context)?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let is_csv = path.extension().is_some_and(|text| text.eq_ignore_ascii_case("csv"));
        if is_csv && !name.starts_with('.') {
            trials.push(trial(name, move || check_file(&fs::read(path)?)));
        }
    }
    ensure!(!trials.is_empty(), "DOUZE_VECTORS={} holds no .csv file", folder.display());
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(trials)
}

fn check_file(bytes: &[u8]) -> Result<()> {
    let keys: Vec<_> = KINDS.iter().map(|kind| kind.key_column).collect();
    let (kind, table) = Table::read(bytes, &keys)?;
    let mut failures = Vec::new();
    for row in table.rows() {
        if let Err(error) = (KINDS[kind].check)(&row) {
            failures.push(format!("{row}: {error:#}"));
        }
    }
    let (failed, total) = (failures.len(), table.rows().count());
    ensure!(failed == 0, "{failed} of {total} rows failed:\n{}", failures.join("\n"));
    Ok(())
}

fn spreadsheet_export_passes() -> Result<()> {
    let text = "\u{feff}Allocation vectors\r\n\r\n\
        Kind;Input Sizes;Input Alignments;Offsets;Sizes;Total Size;Total Alignment;\r\n\
        Buffers; 0x10001 ;0;0;131,072;131072.0;65536;\r\n\
        ;;;;;;;\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    check_file(&utf16)
}

fn wrong_row_fails() -> Result<()> {
    let text = "id,kind,input_sizes,input_alignments,offsets,sizes,total_size,total_alignment\n\
        A1,buffers,1,0,0,65536,4096,65536\n";
    let Err(error) = check_file(text.as_bytes()) else { bail!("a wrong size passed") };
    let expected = "line 2 (A1): total_size is 4096, but douze gives 65536";
    ensure!(error.to_string().ends_with(expected), "{error}");
    Ok(())
}
