//! Parts of resources.

use douze_types::SubresourceRange;

/// The part of a resource that a command uses.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// Some bytes of a buffer: their offset and their number.
    Bytes([u64; 2]),
    /// Some texels of these subresources.
    Subresources(SubresourceRange),
}
