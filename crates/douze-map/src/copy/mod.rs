//! What a checked copy becomes in Vulkan.
//!
//! Most copies are one transfer command. The rest of the single-sampled ones share one detour:
//! gather the blocks into a packed scratch buffer, convert them there if they are 24-bit depth
//! or pairs, and scatter them. Multisampled images cannot reach a buffer, so their detour is a draw.

mod pairs;
mod place;
mod plan;
mod staged;
mod transfer;

pub use pairs::PairConversion;
pub use place::{Backing, DepthEncoding, ImageBacking, ImageBox};
pub use plan::{CopyPlan, CopyRoute, DrawnCopy, plan_copy};
pub use staged::{DepthConversion, StagedCopy, StagedPiece};
pub use transfer::{BufferRows, Transfer};
