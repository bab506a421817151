//! Which texels travel, and the barriers around their journey.

use douze_types::{
    ALL_SUBRESOURCES, BarrierFlags, CheckedCopy, CommandListType, CopyError, CopySide, Pitches,
    ResourceStates, TexelBox,
};
use smallvec::SmallVec;

use crate::list::Recorder;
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
        super::batch::Batch::size_for(self.size(), self.copies.len() as u32)
    }

    /// Checks that `queue` can reach the texels while they are in `state`, and gives the
    /// transition to the copy state if one is needed.
    pub fn approach(
        &self,
        queue: &CommandQueue,
        state: ResourceStates,
    ) -> Result<Option<Approach<'a>>> {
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
        if is_promoted || state == copying {
            return Ok(None);
        }
        let (before, after, flags) = (state.into(), copying.into(), BarrierFlags::NONE);
        self.texture.state_rules().check_transition(queue.list_type(), before, after, flags)?;
        Ok(Some(Approach(Transition {
            resource: self.texture,
            subresource: self.subresource,
            before,
            after,
            flags,
        })))
    }
}

/// A legal transition into a copy state, and so out of it again.
pub(super) struct Approach<'a>(Transition<'a>);

impl Approach<'_> {
    pub fn enter(&self, recorder: &mut Recorder) -> Result<()> {
        recorder.transition(&self.0)
    }

    pub fn leave(&self, recorder: &mut Recorder) -> Result<()> {
        recorder.transition(&Transition { before: self.0.after, after: self.0.before, ..self.0 })
    }
}
