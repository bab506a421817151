//! What a state object exports, and the root signatures that each export is associated with.

use std::collections::BTreeMap;
use std::sync::Arc;

use douze_types::{HitGroupDesc, StateObjectError};

use super::compile::CompiledGroup;
use crate::RootSignature;
use crate::pipeline::library::Function;

/// By name. The order makes equal descriptions compile to equal pipelines.
pub(super) type Exports = BTreeMap<String, Export>;

#[derive(Clone)]
pub(super) enum Definition {
    Shader(Arc<Function>),
    HitGroup(HitGroupDesc),
}

#[derive(Clone)]
pub(super) struct Export {
    pub definition: Definition,
    /// By [`RootKind`].
    pub roots: [Choice; 2],
    /// Set once a shader record can name it.
    pub compiled: Option<CompiledGroup>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RootKind {
    Global,
    Local,
}

impl RootKind {
    pub const ALL: [Self; 2] = [Self::Global, Self::Local];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Local => "local",
        }
    }
}

/// How a root signature comes to an export. Each way overrides those before it, so whatever the
/// description says overrides what a library does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    #[default]
    None,
    OtherLibraryDefault,
    /// A subobject that no association names.
    LibraryDefault,
    /// An association that names no exports.
    LibraryExplicitDefault,
    LibraryExplicit,
    Default,
    ExplicitDefault,
    Explicit,
    /// It was settled in a collection, or in the object that is being added to.
    Inherited,
}

/// The best root signature of one kind so far.
#[derive(Clone, Default)]
pub(super) struct Choice {
    rank: Rank,
    signature: Option<RootSignature>,
    /// Whether another of the same rank differs from it.
    is_tied: bool,
}

impl Choice {
    pub fn new(rank: Rank, signature: &RootSignature) -> Self {
        Self { rank, signature: Some(signature.clone()), is_tied: false }
    }

    pub fn offer(&mut self, other: &Self) {
        if other.rank > self.rank {
            self.clone_from(other);
        } else if other.rank == self.rank {
            self.is_tied |= other.is_tied || other.signature != self.signature;
        }
    }

    /// The signature of the export `name`. Defaults that disagree give it none.
    pub fn get(
        &self,
        name: &str,
        kind: RootKind,
    ) -> Result<Option<&RootSignature>, StateObjectError> {
        if self.is_tied && matches!(self.rank, Rank::LibraryExplicit | Rank::Explicit) {
            return Err(StateObjectError::ConflictingAssociations {
                name: name.into(),
                kind: kind.name(),
            });
        }
        Ok(self.signature.as_ref().filter(|_| !self.is_tied))
    }
}

impl Export {
    pub fn new(definition: Definition) -> Self {
        Self { definition, roots: Default::default(), compiled: None }
    }

    /// The same export in an object that builds on this one, and cannot change its associations.
    pub fn inherited(&self) -> Self {
        let keep = |choice: &Choice| match (&choice.signature, choice.is_tied) {
            (Some(signature), false) => Choice::new(Rank::Inherited, signature),
            _ => Choice::default(),
        };
        Self { roots: self.roots.each_ref().map(keep), ..self.clone() }
    }
}

/// A name as the source has it. DXIL decorates those of functions, as in `\x01?Miss@@YAX...`.
pub(super) fn plain(name: &str) -> &str {
    name.strip_prefix("\x01?").and_then(|rest| rest.split('@').next()).unwrap_or(name)
}
