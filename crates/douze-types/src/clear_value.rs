//! The value that a target is most often cleared to.

use crate::ensure::ensure;
use crate::{CheckedDesc, Format, HeapError};

/// A hint, given at creation, of what a target will be cleared to. Other values still work.
#[doc(alias = "D3D12_CLEAR_VALUE")]
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ClearValue {
    /// For a render target.
    Color {
        /// The format of the view that is cleared.
        format: Format,
        /// Red, green, blue and alpha.
        color: [f32; 4],
    },
    /// For a depth-stencil target.
    DepthStencil {
        /// The format of the view that is cleared.
        format: Format,
        /// The depth.
        depth: f32,
        /// The stencil.
        stencil: u8,
    },
}

impl ClearValue {
    /// The format of the view that is cleared.
    pub const fn format(&self) -> Format {
        match *self {
            Self::Color { format, .. } | Self::DepthStencil { format, .. } => format,
        }
    }

    /// Checks that `desc` is a resource that takes a clear value (PLACE-2).
    #[inline]
    pub fn check(&self, desc: &CheckedDesc) -> Result<(), HeapError> {
        let (dimension, flags) = (desc.dimension, desc.flags);
        ensure!(desc.is_target(), HeapError::ClearValueWithoutTarget { dimension, flags });
        Ok(())
    }
}
