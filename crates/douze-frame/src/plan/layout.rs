//! A frame's heaps, offsets and barriers, before any of them exists on a device.

use douze::{
    AllocationInfo, CheckedDesc, DEFAULT_ALIGNMENT, HeapCategory, HeapDesc, HeapFlags, HeapType,
    Profile, ResourceHeapTier, ResourceStates,
};

use super::frame::{Declaration, Frame, Name, Pass, Transient};
use super::pack::{Block, pack};
use super::schedule::{Schedule, Step, lifetimes, schedule};
use crate::PlanError;

/// A heap that a frame needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HeapLayout {
    /// The smallest heap that holds its transients at their offsets.
    pub desc: HeapDesc,
    /// The most bytes that are live in it in any one pass. No packing can need less.
    pub peak_live_bytes: u64,
}

/// Where and when one transient lives.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement {
    /// The name that it was declared with.
    pub name: Name,
    /// Its description.
    pub desc: CheckedDesc,
    /// Its heap, as an index into [`Layout::heaps`].
    pub heap: usize,
    /// Bytes from the start of that heap.
    pub offset: u64,
    /// Its size and alignment.
    pub info: AllocationInfo,
    /// The first pass that uses it.
    pub first: Pass,
    /// The last pass that uses it.
    pub last: Pass,
    /// The state that it is created in, and is in before `first` and after `last`.
    pub resting_state: ResourceStates,
}

/// Everything that planning decides.
#[derive(Debug, Clone)]
pub struct Layout {
    heaps: Vec<HeapLayout>,
    placements: Vec<Option<Placement>>,
    pub(super) pass_names: Vec<Name>,
    schedule: Schedule,
}

impl Frame {
    /// Plans the frame without a device. `allocation_info` gives the size and alignment of a
    /// transient.
    pub fn lay_out<E: From<PlanError>>(
        &self,
        profile: &Profile,
        mut allocation_info: impl FnMut(&CheckedDesc) -> Result<AllocationInfo, E>,
    ) -> Result<Layout, E> {
        let descs = self.checked_descs(profile)?;
        let lifetimes = lifetimes(self, &descs)?;
        let schedule = schedule(self, &descs, &lifetimes)?;

        let mut placements = vec![None; descs.len()];
        let mut unaliased = 0u64;
        for (index, lifetime) in lifetimes.into_iter().enumerate() {
            let (Declaration { name, import, .. }, desc) = (&self.transients[index], descs[index]);
            let (Some(lifetime), None) = (lifetime, import) else { continue };
            let info = allocation_info(&desc)?;
            let room = info.alignment.checked_next_power_of_two().and_then(|alignment| {
                unaliased.checked_add(info.size_in_bytes)?.checked_add(alignment)
            });
            unaliased = room.ok_or_else(|| PlanError::TooLarge { transient: name.to_string() })?;
            placements[index] = Some(Placement {
                name: name.clone(),
                desc,
                heap: 0,
                offset: 0,
                info,
                first: lifetime.first,
                last: lifetime.last,
                resting_state: lifetime.resting,
            });
        }

        let heaps = fill_heaps(&mut placements, profile.heap_tier);
        let pass_names = self.passes.iter().map(|(name, _)| name.clone()).collect();
        Ok(Layout { heaps, placements, pass_names, schedule })
    }

    fn checked_descs(&self, profile: &Profile) -> Result<Vec<CheckedDesc>, PlanError> {
        let (count, limit) = (self.transients.len(), Self::MAX_TRANSIENTS);
        if count > limit {
            return Err(PlanError::TooManyTransients { count, limit });
        }
        let checked = self.transients.iter().map(|Declaration { name, desc, import }| {
            let refused = |cause| PlanError::Desc { transient: name.to_string(), cause };
            import.map_or_else(|| desc.check(profile).map_err(refused), |import| Ok(import.desc))
        });
        checked.collect()
    }
}

/// Gives each transient its heap and offset: one heap on tier 2, one a category on tier 1.
fn fill_heaps(placements: &mut [Option<Placement>], tier: ResourceHeapTier) -> Vec<HeapLayout> {
    let kinds = match tier {
        ResourceHeapTier::Tier1 => &HeapCategory::ALL.map(HeapCategory::only_flags)[..],
        _ => &[HeapFlags::ALLOW_ALL_BUFFERS_AND_TEXTURES],
    };
    let mut heaps = Vec::new();
    for &flags in kinds {
        let used = placements.iter_mut().flatten();
        let members: Vec<_> = used.filter(|each| flags.allows(each.desc.category())).collect();
        let blocks: Vec<_> = members.iter().map(|each| each.block()).collect();
        let Some(alignment) = blocks.iter().map(|block| block.alignment).max() else { continue };

        let packing = pack(&blocks);
        for (member, offset) in members.into_iter().zip(packing.offsets) {
            (member.heap, member.offset) = (heaps.len(), offset);
        }
        // Nothing in the heap is read before it is written, so zeroing it would be wasted.
        let desc = HeapDesc::new(packing.size, HeapType::Default)
            .with_alignment(alignment.max(DEFAULT_ALIGNMENT))
            .with_flags(flags | HeapFlags::CREATE_NOT_ZEROED);
        heaps.push(HeapLayout { desc, peak_live_bytes: packing.peak_live_bytes });
    }
    heaps
}

impl Placement {
    fn block(&self) -> Block {
        Block {
            size: self.info.size_in_bytes,
            alignment: self.info.alignment.next_power_of_two(),
            first: self.first.0 as u32,
            last: self.last.0 as u32,
        }
    }
}

impl Layout {
    /// The heaps: one on heap tier 2, and up to three on tier 1.
    pub fn heaps(&self) -> &[HeapLayout] {
        &self.heaps
    }

    /// Where `transient` lives; `None` if no pass uses it, or it is imported.
    pub fn placement(&self, transient: Transient) -> Option<&Placement> {
        self.placements.get(transient.0)?.as_ref()
    }

    /// Every transient that some pass uses, in the order of declaration.
    pub fn placements(&self) -> impl Iterator<Item = (Transient, &Placement)> {
        let numbered = self.placements.iter().enumerate();
        numbered.filter_map(|(index, placement)| Some((Transient(index), placement.as_ref()?)))
    }

    /// What is recorded before `pass`; `None` for a pass that the frame lacks.
    pub fn steps_before(&self, pass: Pass) -> Option<&[Step]> {
        self.schedule.before(pass)
    }

    /// What is recorded after `pass`; `None` for a pass that the frame lacks.
    pub fn steps_after(&self, pass: Pass) -> Option<&[Step]> {
        self.schedule.after(pass)
    }

    /// The bytes of all heaps together.
    pub fn heap_bytes(&self) -> u64 {
        self.heaps.iter().map(|heap| heap.desc.size_in_bytes).sum()
    }

    /// The bytes that the transients would take if none shared memory.
    pub fn unaliased_bytes(&self) -> u64 {
        self.placements().map(|(_, placement)| placement.info.size_in_bytes).sum()
    }
}
