//! Which texels an upload or a readback copies, and the barriers around that copy.

use std::panic::Location;

use douze_types::{
    ALL_SUBRESOURCES, BarrierFlags, CheckedCopy, CommandListType, CopyError, CopySide, Pitches,
    ResourceStates, State, TexelBox,
};
use smallvec::SmallVec;

use super::batch::StagingBatch;
use crate::{CommandQueue, Resource, Result, Transition};

/// Texels of a texture, and where they lie in the caller's memory.
pub(super) struct Texels<'a> {
    pub texture: &'a Resource,
    /// One subresource, or [`ALL_SUBRESOURCES`].
    subresource: u32,
    /// The texture's end of each copy.
    side: CopySide,
    /// Each has a buffer end that stands for the caller's memory.
    pub copies: SmallVec<[CheckedCopy; 1]>,
}

impl<'a> Texels<'a> {
    /// One subresource or all, packed without padding in index order.
    pub fn packed(texture: &'a Resource, subresource: u32, side: CopySide) -> Result<Self> {
        let indices = match subresource {
            ALL_SUBRESOURCES => 0..texture.desc().subresource_count(),
            index => index..index + 1,
        };
        let (mut copies, mut offset) = (SmallVec::new(), 0);
        for index in indices {
            let copy = texture.desc().packed_copy(side, index, offset)?;
            offset += copy.packed_size();
            copies.push(copy);
        }
        Ok(Self { texture, subresource, side, copies })
    }

    /// Like [`packed`](Self::packed), for exactly `given` bytes that are to be written.
    pub fn packed_from(texture: &'a Resource, subresource: u32, given: usize) -> Result<Self> {
        let texels = Self::packed(texture, subresource, CopySide::Destination)?;
        match texels.size() {
            needed if needed == given as u64 => Ok(texels),
            needed => Err(CopyError::PackedSizeDiffers { needed, given }.into()),
        }
    }

    /// A box of one subresource, spaced by `pitches` in `memory_size` bytes.
    pub fn in_box(
        (texture, subresource): (&'a Resource, u32),
        side: CopySide,
        area: Option<TexelBox>,
        pitches: Pitches,
        memory_size: usize,
    ) -> Result<Self> {
        let copy = texture.desc().check_cpu_copy(side, subresource, area, pitches, memory_size)?;
        Ok(Self { texture, subresource, side, copies: copy.into_iter().collect() })
    }

    /// The bytes that travel.
    pub fn size(&self) -> u64 {
        self.copies.iter().map(CheckedCopy::packed_size).sum()
    }

    /// The size of batch that they need.
    pub fn batch_size(&self) -> u64 {
        StagingBatch::size_for(self.size(), self.copies.len() as u32)
    }

    /// Checks that `queue` can reach the texels while they are in `state`, and says how.
    pub fn access(&self, queue: &CommandQueue, state: ResourceStates) -> Result<StagingAccess> {
        queue.device().shared().check_owns(self.texture.0.device_id, "resource")?;
        let copying = match self.side {
            CopySide::Source => ResourceStates::COPY_SOURCE,
            CopySide::Destination => ResourceStates::COPY_DEST,
        };
        // On a COPY queue a texture is promoted from COMMON and decays to it, both for free,
        // unless the layout has to change.
        let is_promoted = queue.list_type() == CommandListType::Copy
            && state == ResourceStates::COMMON
            && self.texture.0.layouts.layout(copying, 0) == ash::vk::ImageLayout::GENERAL;
        let transition_states =
            (!is_promoted && state != copying).then_some([state, copying].map(State::from));
        if let Some([before, after]) = transition_states {
            let rules = self.texture.state_rules();
            rules.check_transition(queue.list_type(), before, after, BarrierFlags::NONE)?;
        }
        Ok(StagingAccess { subresource: self.subresource, side: self.side, transition_states })
    }
}

/// Copies between a texture and a staging buffer, each with whether it initialises the texture.
pub(super) type Pieces = SmallVec<[(CheckedCopy, bool); 1]>;

/// How a queue copies to or from a texture, with the transitions that it needs.
#[derive(Clone, Copy)]
pub(super) struct StagingAccess {
    subresource: u32,
    side: CopySide,
    /// Its own state and the copy state, if it has to change.
    transition_states: Option<[State; 2]>,
}

impl StagingAccess {
    /// Adds `pieces` to `batch`. The texture is back in its own state after each batch, so no
    /// failure can leave it in another.
    pub fn record(
        self,
        batch: &mut StagingBatch,
        texture: &Resource,
        pieces: Pieces,
        location: &'static Location<'static>,
    ) -> Result<()> {
        let (texture, subresource, flags) = (texture.clone(), self.subresource, BarrierFlags::NONE);
        batch.record(location, move |staging, recorder| {
            let transition = |before, after| Transition {
                resource: &texture,
                subresource,
                before,
                after,
                flags,
            };
            let (to, from) = match self.side {
                CopySide::Source => (staging, &texture),
                CopySide::Destination => (&texture, staging),
            };
            if let Some([own, copying]) = self.transition_states {
                recorder.transition(&transition(own, copying))?;
            }
            for (piece, initializes) in &pieces {
                recorder.copy(to, from, piece, *initializes)?;
            }
            self.transition_states
                .map_or(Ok(()), |[own, copying]| recorder.transition(&transition(copying, own)))
        })
    }
}
