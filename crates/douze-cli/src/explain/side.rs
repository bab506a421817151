//! Reads one side of a barrier: a legacy state, or an enhanced barrier's sync, access and layout.

use std::str::FromStr;

use anyhow::{Error, Result, bail};
use douze::{BarrierLayout, EnhancedState, PreserveFlags, ResourceStates, State};

use crate::typed::bare;

const FIELDS: [&str; 3] = ["SYNC", "ACCESS", "LAYOUT"];

#[derive(Clone, Copy)]
pub(super) enum Side {
    Legacy(State),
    Enhanced(EnhancedState),
}

impl FromStr for Side {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fields = match text.contains('/') {
            true => text.split('/').map(str::to_owned).collect(),
            false => labelled_fields(text),
        };
        let (sync, access, layout) = match &fields[..] {
            [] => return Ok(Self::Legacy(text.parse()?)),
            [sync, access] => (sync, access, ""),
            [sync, access, layout] if !sync.is_empty() && !access.is_empty() => {
                (sync, access, layout.trim())
            }
            _ => bail!("write SYNC/ACCESS/LAYOUT for a texture, and SYNC/ACCESS for a buffer"),
        };
        let layout = match layout.parse() {
            _ if layout.is_empty() => BarrierLayout::Undefined,
            // The header's second name for COMMON.
            Err(_) if bare(layout).ends_with("PRESENT") => BarrierLayout::Common,
            parsed => parsed?,
        };
        Ok(Self::Enhanced(EnhancedState { sync: sync.parse()?, access: access.parse()?, layout }))
    }
}

/// The three fields of `sync=A access=B|C layout=D`, or of names that have their prefixes. It is
/// empty if `text` does not start that way.
fn labelled_fields(text: &str) -> Vec<String> {
    let (mut fields, mut current) = (vec![String::new(); 3], None);
    let words = text.split(|c: char| c.is_whitespace() || "|,;={}()".contains(c));
    for word in words.filter(|word| !word.is_empty()) {
        let letters = word.replace(|c: char| !c.is_alphanumeric(), "").to_uppercase();
        let label = letters.trim_end_matches("BEFORE").trim_end_matches("AFTER");
        if let Some(field) = FIELDS.iter().position(|field| *field == label) {
            current = Some(field);
            continue;
        }
        let prefixed = FIELDS.iter().position(|field| letters.contains(&format!("BARRIER{field}")));
        current = prefixed.or(current);
        let Some(field) = current else { return Vec::new() };
        fields[field] += &format!("{word},");
    }
    if current.is_some() { fields } else { Vec::new() }
}

impl Side {
    /// The nearest legacy state, which says what kind of resource can be on this side.
    pub fn state(self) -> State {
        let EnhancedState { access, layout, .. } = match self {
            Self::Legacy(state) => return state,
            Self::Enhanced(side) => side,
        };
        let implied = match layout {
            BarrierLayout::RenderTarget => ResourceStates::RENDER_TARGET,
            BarrierLayout::DepthStencilRead | BarrierLayout::DepthStencilWrite => {
                ResourceStates::DEPTH_READ
            }
            _ if layout.name().ends_with("UNORDERED_ACCESS") => ResourceStates::UNORDERED_ACCESS,
            _ => ResourceStates::COMMON,
        };
        (access.states() | implied) | PreserveFlags::NONE
    }

    /// Whether it is an enhanced side that names no layout.
    pub fn lacks_layout(self) -> bool {
        matches!(self, Self::Enhanced(EnhancedState { layout: BarrierLayout::Undefined, .. }))
    }
}
