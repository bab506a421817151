//! `douze explain RULE-ID`: a row of the manual's page of rules.

use anyhow::{Result, bail};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::report::Report;

/// A link to `docs/rules.md`, which cargo replaces with a copy when it packages the crate.
const PAGE: &str = include_str!("rules.txt");

/// A row of one of the page's tables, as plain text.
#[derive(Default)]
struct Row {
    heading: String,
    cells: Vec<String>,
    /// What is in italics, which says what douze does when a rule is broken.
    emphasised: String,
}

fn rows() -> Vec<Row> {
    let (mut rows, mut row, mut heading) = (Vec::new(), Row::default(), String::new());
    let (mut text, mut before_emphasis) = (String::new(), 0);
    for event in Parser::new_ext(PAGE, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. } | Tag::TableCell) => text.clear(),
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::Start(Tag::Emphasis) => before_emphasis = text.len(),
            Event::End(TagEnd::Emphasis) => row.emphasised += &text.split_off(before_emphasis),
            Event::End(TagEnd::Heading(_)) => heading.clone_from(&text),
            Event::End(TagEnd::TableCell) => row.cells.push(text.trim().to_owned()),
            Event::Start(Tag::TableRow) => row = Row { heading: heading.clone(), ..Row::default() },
            Event::End(TagEnd::TableRow) => rows.push(std::mem::take(&mut row)),
            _ => {}
        }
    }
    rows
}

/// The family and the number of an id, whatever its case and punctuation.
fn split(id: &str) -> (String, Option<u32>) {
    let family = id.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_uppercase();
    (family, id.chars().filter(char::is_ascii_digit).collect::<String>().parse().ok())
}

/// Prints one rule, or each of a family.
pub(super) fn explain(typed: &str, report: &mut Report) -> Result<()> {
    // A whole message may be pasted, which ends with its id in brackets.
    let (family, number) = split(typed.rsplit('[').next().unwrap_or(typed));
    let (rules, classes): (Vec<_>, Vec<_>) =
        rows().into_iter().partition(|row| split(&row.cells[0]).1.is_some());
    let members: Vec<_> = rules.iter().filter(|row| split(&row.cells[0]).0 == family).collect();
    if members.is_empty() {
        let families = rules.iter().map(|row| split(&row.cells[0]).0);
        let families = Vec::from_iter(std::collections::BTreeSet::from_iter(families)).join(", ");
        bail!("`{typed}` is not `resource`, `barrier` or a rule's id; ids start with {families}");
    }
    let is_wanted = |row: &&&Row| number.is_none() || split(&row.cells[0]).1 == number;
    let wanted: Vec<_> = members.iter().filter(is_wanted).collect();
    if wanted.is_empty() {
        bail!("there is no rule `{typed}`; `douze explain {family}` lists those of its family");
    }
    for Row { heading, cells, emphasised } in wanted {
        let [id, name, rule] = &cells[..] else { continue };
        report.section(format!("{id}: {heading}"));
        report.row("rule", rule);
        let class = classes.iter().find(|class| class.cells[0] == *name).map(|it| &it.cells[..]);
        if let Some([_, in_d3d12, in_douze]) = class {
            report.row("class", format!("{}. {in_d3d12}", name.trim_end_matches([' ', '†'])));
            report.row("in douze", if emphasised.is_empty() { in_douze } else { emphasised });
        }
    }
    Ok(())
}
