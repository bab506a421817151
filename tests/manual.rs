//! Keeps the manual whole: each link leads somewhere, and each rule id can be looked up.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex_lite::Regex;
use walkdir::WalkDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The path and text of each of the repository's files that has one of these extensions.
fn files(extensions: &[&str]) -> Result<Vec<(PathBuf, String)>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(ROOT).into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != "target") {
        let path = entry?.into_path();
        if extensions.iter().any(|&wanted| path.extension() == Some(wanted.as_ref())) {
            files.push((path.clone(), fs::read_to_string(path)?));
        }
    }
    assert!(!files.is_empty());
    Ok(files)
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let slug = |title: &str| {
        let kept = |letter: char| letter.is_alphanumeric() || " -_".contains(letter);
        title.trim().to_lowercase().replace(|letter| !kept(letter), "").replace(' ', "-")
    };
    let text = fs::read_to_string(page).unwrap_or_default();
    text.lines()
        .filter(|line| line.starts_with('#'))
        .any(|line| slug(line.trim_start_matches('#')) == anchor)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() -> Result<()> {
    let mut broken = Vec::new();
    for (page, text) in files(&["md"])? {
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let leads = target.exists() && (anchor.is_empty() || has_heading(&target, anchor));
            if !leads && !file.contains("://") {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    Ok(())
}

#[test]
fn the_readme_lists_every_page() -> Result<()> {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md"))?;
    for entry in fs::read_dir(Path::new(ROOT).join("docs"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        assert!(!name.ends_with(".md") || readme.contains(&format!("](docs/{name}) |")), "{name}");
    }
    Ok(())
}

#[test]
fn the_rules_page_has_exactly_the_ids_that_are_cited() -> Result<()> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/rules.md"))?;
    let rows = Regex::new(r"(?m)^\| (([A-Z]+)-\d+) \|")?;
    let (listed, families): (BTreeSet<_>, BTreeSet<_>) =
        rows.captures_iter(&page).map(|row| (row[1].to_owned(), row[2].to_owned())).unzip();

    // An error's id is a string of its own, or in brackets. Elsewhere only its family tells an id
    // from a name such as UTF-8.
    let ids = Regex::new(r#"(=> "|\[)?\b(([A-Z]+)-\d+)\b"#)?;
    let mut cited = BTreeSet::new();
    for (_, text) in files(&["rs", "csv"])? {
        for id in
            text.lines().filter(|line| line.contains('-')).flat_map(|line| ids.captures_iter(line))
        {
            if id.get(1).is_some() || families.contains(&id[3]) {
                cited.insert(id[2].to_owned());
            }
        }
    }
    assert_eq!(Vec::from_iter(cited.difference(&listed)), [""; 0], "add these to docs/rules.md");
    assert_eq!(Vec::from_iter(listed.difference(&cited)), [""; 0], "nothing cites these");
    Ok(())
}
