//! The manual's table of rules, which tests hold the code to.

/// A row of `docs/rules.md`.
#[derive(Debug, Clone, Copy)]
pub struct Rule {
    /// What an error ends with.
    pub id: &'static str,
    /// Whether breaking it is tolerated or refused.
    pub class: &'static str,
    /// What it says.
    pub text: &'static str,
}

/// Every rule, in the manual's order.
pub fn rules() -> impl Iterator<Item = Rule> {
    include_str!("../../docs/rules.md").lines().filter_map(|line| {
        let mut cells = line.strip_prefix("| ")?.strip_suffix(" |")?.splitn(3, " | ");
        let id = cells.next()?;
        id.split_once('-')?.1.parse::<u32>().ok()?;
        Some(Rule { id, class: cells.next()?, text: cells.next().unwrap_or_default() })
    })
}
