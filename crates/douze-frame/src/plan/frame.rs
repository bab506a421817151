//! A frame as its renderer declares it: transients, and the passes that use them.

use std::borrow::Cow;
use std::ops::Range;

use douze::{CheckedDesc, Resource, ResourceDesc, ResourceStates, StateRules};
use rustc_hash::FxHashMap;

use crate::Subresources;

pub(super) type Name = Cow<'static, str>;

/// A resource that lives for part of a frame, or one that the frame [imports](Frame::import). It is
/// its number in the [`Frame`], so it names the same in any frame that is declared the same way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transient(pub(super) usize);

impl Transient {
    /// Only these of its subresources.
    pub fn part(self, subresources: impl Into<Subresources>) -> Part {
        Part { transient: self, subresources: subresources.into() }
    }
}

/// Some subresources of a transient. A [`Transient`] converts into all of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part {
    pub(super) transient: Transient,
    pub(super) subresources: Subresources,
}

impl From<Transient> for Part {
    fn from(transient: Transient) -> Self {
        transient.part(Subresources::All)
    }
}

/// A stretch of a frame inside which no transient changes state. Passes order as they run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pass(pub(super) usize);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Use {
    pub part: Part,
    pub states: ResourceStates,
    pub writes: bool,
}

/// All that planning needs to know of a resource that outlasts the frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Import {
    pub desc: CheckedDesc,
    pub rules: StateRules,
    /// Its state before and after the frame.
    pub state: ResourceStates,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Declaration {
    pub name: Name,
    pub desc: ResourceDesc,
    pub import: Option<Import>,
}

/// The passes of a frame, in the order in which one queue runs them, and what each uses.
///
/// ```
/// use douze_frame::Frame;
/// use douze::{Format, ResourceDesc, ResourceFlags, ResourceStates as S};
///
/// let hdr = ResourceDesc::texture_2d(Format::R16G16B16A16Float, 1920, 1080);
/// let mut frame = Frame::new();
/// let lit = frame.transient("lit", hdr.with_flags(ResourceFlags::ALLOW_RENDER_TARGET));
/// let lighting = frame.pass("lighting").writes(lit, S::RENDER_TARGET).id();
/// let tone_map = frame.pass("tone map").reads(lit, S::PIXEL_SHADER_RESOURCE).id();
/// assert!(lighting < tone_map);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Frame {
    pub(super) transients: Vec<Declaration>,
    pub(super) imported: FxHashMap<Resource, Transient>,
    /// Each pass's name and its stretch of `uses`.
    pub(super) passes: Vec<(Name, Range<usize>)>,
    pub(super) uses: Vec<Use>,
}

impl Frame {
    /// The most transients that a frame can have.
    pub const MAX_TRANSIENTS: usize = 1 << 15;

    /// A frame with no passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares a buffer or a texture. It gets memory only if a pass uses it.
    pub fn transient(&mut self, name: impl Into<Name>, desc: ResourceDesc) -> Transient {
        self.transients.push(Declaration { name: name.into(), desc, import: None });
        Transient(self.transients.len() - 1)
    }

    /// Lets passes use a resource that outlasts the frame, such as a history or a back buffer. All of
    /// it is in `state` before its first pass and after its last, and it keeps its contents.
    ///
    /// Importing a resource a second time gives the same handle, with the first name and state.
    pub fn import(
        &mut self,
        name: impl Into<Name>,
        resource: &Resource,
        state: ResourceStates,
    ) -> Transient {
        if let Some(&known) = self.imported.get(resource) {
            return known;
        }
        let (desc, rules) = (*resource.desc(), *resource.state_rules());
        let state = if rules.is_fixed() { rules.initial_state() } else { state };
        let (import, handle) =
            (Some(Import { desc, rules, state }), Transient(self.transients.len()));
        self.transients.push(Declaration { name: name.into(), desc: *desc, import });
        self.imported.insert(resource.clone(), handle);
        handle
    }

    /// Whether it has the same plan as `other`, which may import other resources of the same kinds.
    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        self.transients == other.transients
            && self.passes == other.passes
            && self.uses == other.uses
    }

    /// Adds a pass after those so far.
    pub fn pass(&mut self, name: impl Into<Name>) -> PassBuilder<'_> {
        self.passes.push((name.into(), self.uses.len()..self.uses.len()));
        PassBuilder { pass: Pass(self.passes.len() - 1), frame: self }
    }
}

/// Declares what one pass uses. Faults are reported when the frame is planned.
#[derive(Debug)]
pub struct PassBuilder<'a> {
    frame: &'a mut Frame,
    pass: Pass,
}

impl PassBuilder<'_> {
    /// The pass reads `part` in read states, or in UNORDERED_ACCESS without writing it.
    pub fn reads(&mut self, part: impl Into<Part>, states: ResourceStates) -> &mut Self {
        self.add(Use { part: part.into(), states, writes: false })
    }

    /// The pass writes `part` in a write state, and may read it through that state too.
    pub fn writes(&mut self, part: impl Into<Part>, states: ResourceStates) -> &mut Self {
        self.add(Use { part: part.into(), states, writes: true })
    }

    /// The pass, to name when it is recorded.
    pub fn id(&self) -> Pass {
        self.pass
    }

    fn add(&mut self, used: Use) -> &mut Self {
        self.frame.uses.push(used);
        self.frame.passes[self.pass.0].1.end += 1;
        self
    }
}
