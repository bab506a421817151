//! Resource states, the barriers that change them, and the rules of both.

mod enhanced;
mod enhanced_rules;
mod enhanced_tables;
mod error;
mod preserve;
mod promotion;
mod rules;
mod states;

pub use enhanced::*;
pub use enhanced_rules::*;
pub use error::*;
pub use preserve::*;
pub use promotion::*;
pub use rules::*;
pub use states::*;
