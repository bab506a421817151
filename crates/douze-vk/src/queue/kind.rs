//! Which queue family does which kind of work.

use ash::vk::{self, QueueFlags};
use douze_map::Capabilities;

/// What a queue is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum QueueKind {
    /// Any command.
    Direct,
    /// Dispatches and copies that overlap with rendering.
    Compute,
    /// Copies that overlap with both.
    Copy,
    /// Sparse binds.
    Sparse,
}

impl QueueKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Direct, Self::Compute, Self::Copy, Self::Sparse];

    pub(crate) fn family(self, capabilities: &Capabilities) -> Option<u32> {
        self.family_among(capabilities, 0..capabilities.queue_families.len() as u32)
    }

    /// The best of `families` for this kind: the one that can do least else. Sparse binds prefer
    /// the graphics family, where most of the work that follows them runs.
    pub(crate) fn family_among(
        self,
        capabilities: &Capabilities,
        families: impl Iterator<Item = u32>,
    ) -> Option<u32> {
        let (graphics, compute) = (QueueFlags::GRAPHICS, QueueFlags::COMPUTE);
        let rank = |family: u32| {
            let properties = capabilities.queue_families.get(family as usize)?;
            let flags = properties.queue_flags;
            let vk::Extent3D { width, height, depth } = properties.min_image_transfer_granularity;
            let suits = match self {
                Self::Direct => flags.contains(graphics | compute),
                // A dispatch can reach any target through a descriptor, with no command that names it.
                Self::Compute if capabilities.workarounds.keeps_targets_exclusive => {
                    flags.contains(graphics | compute)
                }
                Self::Compute => flags.contains(compute),
                Self::Copy => {
                    flags.intersects(graphics | compute | QueueFlags::TRANSFER)
                        && [width, height, depth] == [1; 3]
                }
                Self::Sparse => flags.contains(QueueFlags::SPARSE_BINDING),
            };
            let abilities = (flags & !(QueueFlags::TRANSFER | QueueFlags::SPARSE_BINDING)).as_raw();
            let rank = match self {
                Self::Sparse => !flags.contains(graphics) as u32,
                _ => abilities.count_ones(),
            };
            (suits && properties.queue_count > 0).then_some((rank, family))
        };
        families.filter_map(rank).min().map(|(_, family)| family)
    }
}
