//! What the debug layer says.

use std::fmt;
use std::panic::Location;

use super::finding::Finding;

/// The place in the caller's source at which douze was called.
pub(crate) type Site = &'static Location<'static>;

impl Finding {
    /// This finding, as the result of `cause`.
    pub(super) fn after(self, cause: Cause) -> Found {
        Found { finding: self, cause }
    }
}

/// A finding that does not yet name its resource.
#[derive(Debug)]
pub(super) struct Found {
    pub finding: Finding,
    pub cause: Cause,
}

/// The outcome of a step. Advice is an `Err` too, given once the step has taken full effect.
pub(super) type Verdict = Result<(), Found>;

/// What an earlier call did to a resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CauseKind {
    /// It created the resource.
    Creation,
    /// It recorded a barrier.
    Barrier,
    /// It used the resource in COMMON, and so promoted it.
    Promotion,
    /// It submitted the lists after which the resource decayed to COMMON.
    Decay,
    /// It used the resource, or another in the same memory.
    Use,
    /// It gave up the resource's contents.
    Discard,
    /// No earlier call has a part in it, and the location is the faulty call's own.
    None,
}

/// The earlier call that left a resource as the debug layer found it.
#[derive(Debug, Clone, Copy, Eq)]
pub struct Cause {
    /// What the call did.
    pub kind: CauseKind,
    /// Where it was made.
    pub location: &'static Location<'static>,
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        // Comparing locations by value compares file names, so try their addresses first.
        let (this, that) = (self.location, other.location);
        self.kind == other.kind && (std::ptr::eq(this, that) || this == that)
    }
}

impl CauseKind {
    pub(super) const fn at(self, location: Site) -> Cause {
        Cause { kind: self, location }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            CauseKind::Creation => "its creation",
            CauseKind::Barrier => "the barrier",
            CauseKind::Promotion => "promotion by the use",
            CauseKind::Decay => "decay at the end of the submission",
            CauseKind::Use => "the use",
            CauseKind::Discard => "the discard",
            CauseKind::None => "the call",
        };
        write!(f, "{what} at {}", self.location)
    }
}

/// One finding of the debug layer, with the resource and the two calls involved.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// What is wrong, with the states, the rule and the fix.
    pub finding: Finding,
    /// The name in quotes of the resource or pipeline, or else a description of it.
    pub resource: String,
    /// The first subresource of a texture that is affected.
    pub subresource: Option<u32>,
    /// The faulty call.
    pub location: &'static Location<'static>,
    /// The call that put the resource in that state.
    pub cause: Cause,
}

impl Report {
    /// The id of the rule, such as `BAR-1`. A tolerated mistake has that of its error.
    pub const fn rule(&self) -> &'static str {
        match self.finding {
            Finding::Tolerated { rule, .. } => rule,
            _ => self.finding.rule(),
        }
    }

    /// What identifies this kind of report, such as `Finding::WrongBeforeState`. A tolerated mistake
    /// has the kind of its error.
    pub const fn kind(&self) -> &'static str {
        match self.finding {
            Finding::Tolerated { kind, .. } => kind,
            _ => self.finding.kind(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.resource)?;
        if let Some(index) = self.subresource {
            write!(f, ", subresource {index}")?;
        }
        write!(f, ": {}\n  at {}", self.finding, self.location)?;
        match self.cause.kind {
            CauseKind::None => Ok(()),
            _ => write!(f, "\n  after {}", self.cause),
        }
    }
}

impl std::error::Error for Report {}
