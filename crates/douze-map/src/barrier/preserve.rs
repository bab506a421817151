//! What becomes of each Xbox `PRESERVE_*` flag on Vulkan.

use std::fmt;

use douze_types::{CheckedDesc, PreserveFlags};

use crate::{Capabilities, Features, LayoutRule};

/// What became of one Xbox flag. Whatever it is, the values read are the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PreserveOutcome {
    /// The texture was created expanded: it stays in `GENERAL`, with compression turned off.
    CompressionDisabled,
    /// The texture was created expanded and stays in `GENERAL`; the device has no switch for
    /// compression, and may compress it all the same.
    PinnedToGeneral,
    /// The layout does not change, so nothing asks the driver to decompress.
    LayoutUnchanged,
    /// The texture was not created expanded, so the driver may compress it in any layout.
    MayRecompress,
    /// The layout changes, so the driver may decompress, and expand a fast clear or FMASK.
    MayDecompress,
    /// The flag is about CMASK or FMASK, which the driver may not use at all in this layout.
    Accepted,
    /// The resource has no such plane or metadata.
    NotApplicable,
}

impl fmt::Display for PreserveOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::CompressionDisabled => "met: pinned to GENERAL, with compression disabled",
            Self::PinnedToGeneral => {
                "not promised: pinned to GENERAL, but the device has no compression control"
            }
            Self::LayoutUnchanged => "met: the layout does not change",
            Self::MayRecompress => {
                "not honoured: the driver may compress; pass the flag at creation"
            }
            Self::MayDecompress => "not honoured: the layout changes, so the driver may decompress",
            Self::Accepted => {
                "accepted: nothing is expanded, but the driver may not use CMASK or FMASK"
            }
            Self::NotApplicable => "ignored: the resource has no such data",
        })
    }
}

impl LayoutRule {
    /// The outcome of each of `flags` on a resource that follows this rule. `layout_changes` says,
    /// for planes 0 and 1, whether the transition that carries them changes the layout; at
    /// creation neither does.
    pub fn preserve_outcomes(
        self,
        capabilities: &Capabilities,
        desc: &CheckedDesc,
        flags: PreserveFlags,
        layout_changes: [bool; 2],
    ) -> Vec<(PreserveFlags, PreserveOutcome)> {
        let applicable = PreserveFlags::applicable_to(desc);
        let has_control = capabilities.features.contains(Features::COMPRESSION_CONTROL);
        let stencil = PreserveFlags::COMPRESSED_STENCIL | PreserveFlags::EXPANDED_STENCIL;
        let outcome = |flag: PreserveFlags| {
            let expanded = PreserveFlags::ANY_EXPANDED.contains(flag);
            let compressed = PreserveFlags::ANY_COMPRESSED.contains(flag);
            match layout_changes[usize::from(stencil.contains(flag))] {
                _ if !applicable.contains(flag) => PreserveOutcome::NotApplicable,
                false if !expanded && !compressed => PreserveOutcome::Accepted,
                _ if expanded && self.created_expanded => match has_control {
                    true => PreserveOutcome::CompressionDisabled,
                    false => PreserveOutcome::PinnedToGeneral,
                },
                _ if expanded => PreserveOutcome::MayRecompress,
                false => PreserveOutcome::LayoutUnchanged,
                true => PreserveOutcome::MayDecompress,
            }
        };
        flags.iter().map(|flag| (flag, outcome(flag))).collect()
    }
}
