//! `states.csv`: the values of states, where each is legal, and promotion and decay.

use anyhow::{Context, Result, bail, ensure};
use douze_types::{
    CheckedDesc, CommandListType, CurrentState, Format, HeapProperties, HeapType, ResourceDesc,
    ResourceFlags, ResourceStates, State, StateRules,
};

use crate::descriptions::capable_profile;
use crate::table::Row;

pub fn check(row: &Row) -> Result<()> {
    let state = state(row)?;
    let states = state.states;
    let queue = || row.get::<CommandListType>("queue");
    match row.keyword("check")?.as_str() {
        "value" if row.keyword("profile")? == "desktop" => row.expect("expected", states.bits()),
        "value" => row.expect("expected", state.to_xbox_bits().context("Xbox lacks this state")?),
        "combination" => row.expect_accepted("expected", &states.check()),
        "flags" | "initial" => {
            row.expect_accepted("expected", &StateRules::new(&resource(row)?, &heap(row)?, states))
        }
        "queue" => row.expect_accepted("expected", &queue()?.check_states(states)),
        "promotion" => {
            let current = reached(row, row.get("current")?)?;
            let usable = queue()?.check_states(states).is_ok();
            let after = rules(row)?.after_access(current, states).filter(|_| usable);
            expect_state(row, after)
        }
        "decay" => {
            expect_state(row, Some(rules(row)?.after_execution(reached(row, states)?, queue()?)))
        }
        other => bail!("`{other}` is not a check"),
    }
}

/// The `state` column. On Xbox One, the plain name GENERIC_READ has fewer bits.
fn state(row: &Row) -> Result<State> {
    let mut state: State = row.get("state")?;
    let text = row.keyword("state")?;
    let indirect = text.contains("indirect_argument") || text.contains("predication");
    if row.keyword("profile")? == "xbox_one" && text.contains("generic_read") && !indirect {
        state.states -= ResourceStates::GENERIC_READ - ResourceStates::GENERIC_READ_XBOX_ONE;
    }
    Ok(state)
}

fn resource(row: &Row) -> Result<CheckedDesc> {
    let flags: ResourceFlags = row.get("flags")?;
    let depth = flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let desc = match row.keyword("resource")?.as_str() {
        "buffer" => ResourceDesc::buffer(256),
        "texture" if depth => ResourceDesc::texture_2d(Format::D32Float, 16, 16),
        "texture" => ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 16, 16),
        other => bail!("resource `{other}` is neither BUFFER nor TEXTURE"),
    };
    Ok(desc.with_flags(flags).check(&capable_profile())?)
}

fn heap(row: &Row) -> Result<HeapProperties> {
    Ok(row.get::<Option<_>>("heap_type")?.unwrap_or(HeapType::Default).into())
}

fn rules(row: &Row) -> Result<StateRules> {
    Ok(StateRules::new(&resource(row)?, &heap(row)?, ResourceStates::COMMON)?)
}

fn reached(row: &Row, states: ResourceStates) -> Result<CurrentState> {
    match row.keyword("reached_by")?.as_str() {
        "promotion" => Ok(CurrentState::promoted(states)),
        "barrier" | "" => Ok(CurrentState::explicit(states)),
        other => bail!("reached_by `{other}` is neither promotion nor barrier"),
    }
}

fn expect_state(row: &Row, actual: Option<CurrentState>) -> Result<()> {
    let Some(actual) = actual else {
        let expected = row.keyword("expected")?;
        ensure!(expected == "illegal", "expected is {expected}, but douze needs a barrier");
        return Ok(());
    };
    let states = actual.states;
    ensure!(row.keyword("expected")? != "illegal", "expected is illegal, but douze gives {states}");
    row.expect("expected", states)
}
