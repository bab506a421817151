//! Views: their descriptions, and the rules that tie one to a resource.

mod buffer;
mod casting;
mod check;
mod desc;
mod dimension;
mod error;
mod mapping;
mod mend;
mod narrow;

pub use check::*;
pub use desc::*;
pub use dimension::*;
pub use error::*;
pub use mapping::*;
pub use mend::Mend;
