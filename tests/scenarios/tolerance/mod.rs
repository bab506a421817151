//! Mistakes that Windows survives, and legal calls that Vulkan makes hard.
//!
//! Each module has a table of rules and scenarios. A scenario breaks its rule and checks the values
//! that result; the table then checks that the debug layer has reported that rule.
//! `tests/manual.rs` holds these tables against the classes in the manual.

use std::collections::BTreeSet;

use douze::{CommandList, CommandListType, WriteMode};
use douze_tests::{Gpu, Result, scenarios};

/// Lists a module's scenarios, each with the rules that it breaks, as `CASES`.
macro_rules! cases {
    ($($function:ident: $($rule:literal)*,)+) => {
        pub const CASES: &[douze_tests::Scenario] = &[$(douze_tests::Scenario {
            name: concat!(module_path!(), "::", stringify!($function)),
            run: |gpu| $function(gpu).map(|()| super::expect_reports(gpu, &[$($rule),*])),
        }),+];
    };
}

mod arguments;
mod barriers;
mod copies;
mod draws;
mod lists;
mod resources;
mod shading_rate;
mod targets;
mod views;

pub const AREA: douze_tests::Area = &[
    SCENARIOS,
    arguments::CASES,
    barriers::CASES,
    copies::CASES,
    draws::CASES,
    lists::CASES,
    resources::CASES,
    shading_rate::CASES,
    targets::CASES,
    views::CASES,
];

scenarios![a_mistake_is_reported_once];

fn expect_reports(gpu: &Gpu, rules: &[&str]) {
    let advice = gpu.take_advice();
    let reported =
        advice.iter().filter(|it| matches!(it.finding, douze::Finding::Tolerated { .. }));
    if gpu.options().debug_layer == Some(true) {
        let reported: BTreeSet<_> = reported.map(douze::Report::rule).collect();
        assert_eq!(reported, rules.iter().copied().collect(), "{advice:#?}");
    }
}

/// Runs `commands` on the DIRECT queue, and checks that the list goes on after them.
#[track_caller]
fn run(gpu: &Gpu, commands: impl FnOnce(&mut CommandList)) -> Result<()> {
    let marker = gpu.readback(4)?;
    let list = gpu.record_tolerantly(CommandListType::Direct, |list| {
        commands(list);
        list.write_buffer_immediate(&marker, 0, 12, WriteMode::Default);
    })?;
    gpu.queue.execute_command_lists(&[&list])?;
    assert_eq!(gpu.read_words(&marker)?, [12]);
    Ok(())
}

fn a_mistake_is_reported_once(gpu: &Gpu) -> Result<()> {
    for _ in 0..3 {
        let list = gpu.record_tolerantly(CommandListType::Direct, |list| list.dispatch(1, 1, 1))?;
        assert_eq!(list.tolerated().and_then(douze::Error::rule), Some("DRAW-1"));
    }
    let expected = usize::from(gpu.options().debug_layer == Some(true));
    assert_eq!(gpu.take_advice().len(), expected);
    Ok(())
}
