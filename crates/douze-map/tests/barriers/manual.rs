//! Keeps the tables of `docs/states.md` equal to what the code does.
//!
//! `DOUZE_UPDATE_DOCS=1 cargo test -p douze-map --test barriers` rewrites them.

use douze_map::LayoutPolicy;
use douze_types::{CheckedDesc, CommandListType, PreserveFlags, ResourceStates};

use crate::preserve::{on_transition, subject_of};
use crate::{POLICIES, color_target, committed, depth_target, full_mapper};

const PAGE: &str = include_str!("../../../../docs/states.md");
const PAGE_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/states.md");

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: &[String]| {
        let cells: Vec<_> =
            cells.iter().map(|cell| cell.replace(" | ", ", ").replace('|', ", ")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let head = format!("| {} |\n{}|\n", header.join(" | "), "|---".repeat(header.len()));
    rows.fold(head, |table, row| table + &line(&row))
}

fn states() -> impl Iterator<Item = ResourceStates> {
    let singles = CommandListType::Direct.allowed_states().iter();
    std::iter::once(ResourceStates::COMMON).chain(singles)
}

fn scopes() -> String {
    let mapper = full_mapper();
    let row = |state: ResourceStates| {
        let lists = CommandListType::ALL.iter().filter(|list| list.check_states(state).is_ok());
        let scope = mapper.destination(state);
        vec![
            state.to_string(),
            lists.map(|list| list.name()).collect::<Vec<_>>().join(", "),
            format!("{:?}", scope.stages),
            format!("{:?}", scope.access),
        ]
    };
    table(&["State", "Lists", "Vulkan stages", "Vulkan accesses"], states().map(row))
}

fn layouts() -> String {
    let sampled_depth = ResourceStates::DEPTH_READ | ResourceStates::PIXEL_SHADER_RESOURCE;
    let of_textures = states().filter(|state| state.to_enhanced().layout.name() != "UNDEFINED");
    let row = |state: ResourceStates| {
        let cell = |policy, desc: CheckedDesc| {
            let layout = committed(policy, &desc).layout(state, 0);
            state.check_flags(desc.flags).map_or(String::new(), |()| format!("{layout:?}"))
        };
        let either = |policy| cell(policy, color_target()).max(cell(policy, depth_target()));
        vec![
            state.to_string(),
            either(LayoutPolicy::Unified),
            either(LayoutPolicy::Attachments),
            cell(LayoutPolicy::PerState, color_target()),
            cell(LayoutPolicy::PerState, depth_target()),
        ]
    };
    table(
        &["State", "`Unified`", "`Attachments`", "`PerState`, colour", "`PerState`, depth"],
        of_textures.chain([sampled_depth, ResourceStates::GENERIC_READ]).map(row),
    )
}

fn xbox_flags() -> String {
    let row = |flag: PreserveFlags| {
        let outcome = |policy| on_transition(policy, &subject_of(flag), PreserveFlags::NONE, flag);
        let head = [flag.to_string(), format!("{:#010x}", flag.to_xbox_bits())];
        head.into_iter().chain(POLICIES.map(|policy| format!("`{:?}`", outcome(policy)))).collect()
    };
    let header = ["`PreserveFlags`", "Xbox bit", "`Unified`", "`Attachments`", "`PerState`"];
    table(&header, PreserveFlags::all().iter().map(row))
}

#[test]
fn the_manual_shows_what_the_code_does() {
    let page = PAGE.replace("\r\n", "\n");
    let tables = [("scopes", scopes()), ("layouts", layouts()), ("xbox", xbox_flags())];
    let expected = tables.iter().fold(page.clone(), |page, (name, table)| {
        let marker = format!("<!-- generated: {name} -->\n");
        let (before, rest) = page.split_once(&marker).expect("each table has its marker");
        let (_, after) = rest.split_once("<!-- end -->").expect("each table has an end");
        format!("{before}{marker}{table}<!-- end -->{after}")
    });
    if std::env::var_os("DOUZE_UPDATE_DOCS").is_some() {
        std::fs::write(PAGE_PATH, expected).unwrap();
    } else {
        assert_eq!(page, expected, "docs/states.md is stale; rerun with DOUZE_UPDATE_DOCS=1");
    }
}
