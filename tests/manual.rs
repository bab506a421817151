//! Keeps the manual whole: each link leads somewhere, each rule id can be looked up, and each
//! rule has the class that the tests show.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use douze_tests::{Rule, rules};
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

/// A reader who pastes the tutorial's blocks gets the example, which is compiled and run.
#[test]
fn the_tutorial_shows_all_of_its_example() -> Result<()> {
    let read = |path: &str| fs::read_to_string(Path::new(ROOT).join(path));
    let code = |text: &str| -> Vec<String> {
        let is_code = |line: &&str| !line.is_empty() && !line.starts_with("// compile:");
        text.lines().filter(is_code).map(str::to_owned).collect()
    };
    let page = read("docs/tutorial.md")?;
    let blocks = |language| -> String {
        page.split("```").filter_map(|part| part.strip_prefix(language)).collect()
    };
    let rust = read("crates/douze-cli/examples/tutorial/renderer.rs")?
        + &read("crates/douze-cli/examples/tutorial/main.rs")?;
    assert_eq!(code(&blocks("rust")), code(&rust));
    assert_eq!(code(&blocks("hlsl")), code(&read("shaders/examples/tutorial.hlsl")?));
    Ok(())
}

#[test]
fn the_rules_page_has_exactly_the_ids_that_are_cited() -> Result<()> {
    let listed: BTreeSet<_> = rules().map(|rule| rule.id.to_owned()).collect();
    let families: BTreeSet<_> = rules().filter_map(|rule| rule.id.split('-').next()).collect();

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

/// The text of every file with this extension whose path has `part` in it.
fn text_under(part: &str, extension: &str) -> Result<String> {
    let found = files(&[extension])?.into_iter();
    Ok(found.filter(|(path, _)| path.to_string_lossy().contains(part)).map(|it| it.1).collect())
}

fn rules_of_class(class: &str) -> BTreeSet<&'static str> {
    rules().filter(|rule| rule.class == class).map(|rule| rule.id).collect()
}

#[test]
fn every_rule_shows_its_class_and_what_douze_does_if_it_is_tolerated() {
    for Rule { id, class, text } in rules() {
        let classes = ["legal", "tolerated", "tolerated †", "refused"];
        assert!(classes.contains(&class), "give {id} one of {classes:?} in docs/rules.md");
        assert_eq!(class == "tolerated", text.ends_with('*'), "{id} and its italics");
    }
}

/// A scenario fails unless its list runs, and the debug layer reports just the rules in its row.
#[test]
fn the_tolerated_rules_are_those_that_a_test_breaks() -> Result<()> {
    let tests = text_under("scenarios/tolerance", "rs")? + &text_under("tolerance.cpp", "cpp")?;
    let ids = Regex::new(r#""([A-Z]+-\d+)""#)?;
    let tested: BTreeSet<_> = ids.captures_iter(&tests).map(|id| id.extract::<1>().1[0]).collect();
    let tolerated = rules_of_class("tolerated");
    assert_eq!(Vec::from_iter(tolerated.difference(&tested)), [&""; 0], "add a case for these");
    assert_eq!(Vec::from_iter(tested.difference(&tolerated)), [&""; 0], "call these tolerated");
    Ok(())
}

#[test]
fn each_rule_that_only_the_debug_layer_checks_has_a_finding_that_a_test_expects() -> Result<()> {
    let findings = text_under("debug/finding.rs", "rs")?;
    let tests = text_under("scenarios/debug_layer", "rs")?;
    let mut untested = rules_of_class("tolerated †");
    for row in Regex::new(r#"(\w+)(?: \{[^}]*\})?\s*=> "([A-Z]+-\d+)""#)?.captures_iter(&findings) {
        if tests.contains(&row[1]) {
            untested.remove(&row[2]);
        }
    }
    assert_eq!(untested, BTreeSet::new());
    Ok(())
}
