//! Resource states, the barriers that change them, and the rules of both.

mod enhanced;
mod preserve;
mod states;

pub use enhanced::*;
pub use preserve::*;
pub use states::*;
