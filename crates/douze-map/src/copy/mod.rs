//! What a checked copy becomes in Vulkan.
//!
//! Most copies are one transfer command. The rest of the single-sampled ones take one route:
//! gather the blocks into a packed scratch buffer, convert them there if they are 24-bit depth
//! or pairs, and scatter them. Multisampled images cannot reach a buffer, so they are drawn instead.

mod endpoint;
mod pairs;
mod plan;
mod staged;
mod transfer;

pub use endpoint::{Backing, DepthEncoding, ImageBacking, ImageBox};
pub use pairs::PairConversion;
pub use plan::{CopyPlan, CopyRoute, DrawnCopy, plan_copy};
pub use staged::{DepthConversion, StagedCopy, StagedPiece};
pub use transfer::{BufferRows, Transfer};
