//! Which enhanced barriers and initial layouts are well formed.

use crate::{
    ALL_SUBRESOURCES, BarrierAccess, BarrierLayout, BarrierSync, CheckedDesc, CommandListType,
    EnhancedState, HeapProperties, ResourceStates, StateError, StateRules, SubresourceRange,
    TextureBarrierFlags,
};

/// The subresources that an enhanced texture barrier applies to.
#[doc(alias = "D3D12_BARRIER_SUBRESOURCE_RANGE")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BarrierSubresources {
    /// One subresource, or [`ALL_SUBRESOURCES`].
    Index(u32),
    /// Runs of mips, array slices and planes. A count of no slices or no planes means one.
    Range(SubresourceRange),
}

impl BarrierSubresources {
    /// Every subresource.
    pub const ALL: Self = Self::Index(ALL_SUBRESOURCES);

    /// These subresources of `desc`, checked to exist.
    pub fn resolve(self, desc: &CheckedDesc) -> Result<SubresourceRange, StateError> {
        let range = match self {
            Self::Range(range) => SubresourceRange {
                slice_count: range.slice_count.max(1),
                plane_count: range.plane_count.max(1),
                ..range
            },
            Self::Index(index) => {
                let count = desc.subresource_count();
                let missing = |_| StateError::BadSubresourceIndex { index, count };
                return desc.subresource_range(index).map_err(missing);
            }
        };
        let all = desc.all_subresources();
        let outside = |_| StateError::BadSubresourceRange { range, all };
        desc.check_subresource_range(&range).map(|()| range).map_err(outside)
    }

    /// Those of these subresources that `desc` has, if there are any.
    pub fn clamp(self, desc: &CheckedDesc) -> Option<SubresourceRange> {
        let (Self::Range(mut range), all) = (self, desc.all_subresources()) else {
            return self.resolve(desc).ok();
        };
        range.mip_count = range.mip_count.min(all.mip_count.checked_sub(range.first_mip)?);
        range.slice_count = range.slice_count.min(all.slice_count.checked_sub(range.first_slice)?);
        range.plane_count = range.plane_count.min(all.plane_count.checked_sub(range.first_plane)?);
        Self::Range(range).resolve(desc).ok()
    }
}

impl From<u32> for BarrierSubresources {
    fn from(index: u32) -> Self {
        Self::Index(index)
    }
}

impl From<SubresourceRange> for BarrierSubresources {
    fn from(range: SubresourceRange) -> Self {
        Self::Range(range)
    }
}

impl EnhancedState {
    /// Checks that the work and the accesses suit each other and the list.
    fn check_work(self, list_type: CommandListType) -> Result<(), StateError> {
        let Self { sync, access, .. } = self;
        if let Some(sync) = nonempty(sync - list_type.allowed_sync()) {
            return Err(StateError::SyncNotOnList { sync, list_type });
        }
        if let Some(access) = nonempty(access - list_type.allowed_access()) {
            return Err(StateError::AccessNotOnList { access, list_type });
        }
        if access == BarrierAccess::NO_ACCESS {
            return Ok(());
        }
        if access.contains(BarrierAccess::NO_ACCESS) {
            return Err(StateError::NoAccessNotAlone { access });
        }
        if sync.is_empty() {
            return Err(StateError::AccessWithoutSync { access });
        }
        match nonempty(access - sync.possible_access()) {
            Some(access) if !sync.contains(BarrierSync::SPLIT) => {
                Err(StateError::AccessOutsideSync {
                    access,
                    sync,
                    suitable: access.possible_sync(),
                })
            }
            _ => Ok(()),
        }
    }
}

fn nonempty<F: bitflags::Flags>(flags: F) -> Option<F> {
    (!flags.is_empty()).then_some(flags)
}

/// Checks what all three kinds of barrier have in common.
fn check_sides(
    list_type: CommandListType,
    before: EnhancedState,
    after: EnhancedState,
) -> Result<(), StateError> {
    let split = (before.sync | after.sync).contains(BarrierSync::SPLIT);
    let halves = |open: BarrierSync, other: BarrierSync| {
        open == BarrierSync::SPLIT && !other.contains(BarrierSync::SPLIT)
    };
    if split && !halves(before.sync, after.sync) && !halves(after.sync, before.sync) {
        return Err(StateError::MalformedSplit { before: before.sync, after: after.sync });
    }
    before.check_work(list_type)?;
    after.check_work(list_type)
}

/// Checks an enhanced global barrier. The layouts of its sides are ignored.
#[doc(alias = "D3D12_GLOBAL_BARRIER")]
pub fn check_global_barrier(
    list_type: CommandListType,
    before: EnhancedState,
    after: EnhancedState,
) -> Result<(), StateError> {
    if (before.sync | after.sync).contains(BarrierSync::SPLIT) {
        return Err(StateError::SplitGlobalBarrier);
    }
    check_sides(list_type, before, after)
}

impl StateRules {
    /// Checks that such a resource may be created in `layout`. Its legacy state is then COMMON,
    /// or the state that its heap or flags fix.
    pub fn with_initial_layout(
        desc: &CheckedDesc,
        heap: &HeapProperties,
        layout: BarrierLayout,
    ) -> Result<Self, StateError> {
        let rules = Self::new(desc, heap, ResourceStates::COMMON)?;
        rules.check_layout(layout)?;
        Ok(rules)
    }

    /// Every access that the resource's dimension, flags and heap allow.
    pub fn usable_access(&self) -> BarrierAccess {
        let access = self.usable_states().accesses();
        if self.is_buffer { access } else { access - BarrierAccess::BUFFER_ONLY }
    }

    /// The accesses that the resource allows while it is in `layout`.
    pub fn access_in_layout(&self, layout: BarrierLayout) -> BarrierAccess {
        let usable = self.usable_access();
        if self.is_simultaneous() { usable } else { usable & layout.allowed_access() }
    }

    /// Checks all of an enhanced buffer barrier. The layouts of its sides are ignored.
    #[doc(alias = "D3D12_BUFFER_BARRIER")]
    pub fn check_buffer_barrier(
        &self,
        list_type: CommandListType,
        before: EnhancedState,
        after: EnhancedState,
    ) -> Result<(), StateError> {
        if !self.is_buffer {
            return Err(StateError::BufferBarrierOnTexture);
        }
        check_sides(list_type, before, after)?;
        self.check_access(before.access | after.access)
    }

    /// Checks all of an enhanced texture barrier but its subresources and whether the layout
    /// before is the true one.
    #[doc(alias = "D3D12_TEXTURE_BARRIER")]
    pub fn check_texture_barrier(
        &self,
        list_type: CommandListType,
        before: EnhancedState,
        after: EnhancedState,
        flags: TextureBarrierFlags,
    ) -> Result<(), StateError> {
        if self.is_buffer {
            return Err(StateError::TextureBarrierOnBuffer);
        }
        if !TextureBarrierFlags::all().contains(flags) {
            return Err(StateError::BadTextureBarrierFlags { flags });
        }
        if !flags.is_empty() && before.layout != BarrierLayout::Undefined {
            return Err(StateError::DiscardOfDefinedLayout { layout: before.layout });
        }
        check_sides(list_type, before, after)?;
        self.check_access(before.access | after.access)?;
        // UNDEFINED on both sides orders memory and leaves the layout as it is.
        if (before.layout, after.layout) == (BarrierLayout::Undefined, BarrierLayout::Undefined) {
            return Ok(());
        }
        [before, after].into_iter().try_for_each(|side| self.check_side_layout(list_type, side))
    }

    fn check_side_layout(
        &self,
        list_type: CommandListType,
        EnhancedState { access, layout, .. }: EnhancedState,
    ) -> Result<(), StateError> {
        if !list_type.allows_layout(layout) {
            return Err(StateError::LayoutNotOnList { layout, list_type });
        }
        self.check_layout(layout)?;
        let (allowed, fits) = match layout {
            BarrierLayout::Undefined => {
                (BarrierAccess::NO_ACCESS, access == BarrierAccess::NO_ACCESS)
            }
            _ => {
                let allowed = self.access_in_layout(layout);
                (allowed, (allowed | BarrierAccess::NO_ACCESS).contains(access))
            }
        };
        if fits { Ok(()) } else { Err(StateError::AccessOutsideLayout { access, layout, allowed }) }
    }

    fn check_access(&self, access: BarrierAccess) -> Result<(), StateError> {
        let allowed = self.usable_access();
        match nonempty(access - allowed - BarrierAccess::NO_ACCESS) {
            Some(access) => Err(StateError::AccessNotOfResource { access, allowed }),
            None => Ok(()),
        }
    }

    /// Checks that the resource can ever be in `layout`.
    pub fn check_layout(&self, layout: BarrierLayout) -> Result<(), StateError> {
        match layout {
            BarrierLayout::Undefined => Ok(()),
            _ if self.is_buffer => Err(StateError::BufferLayout { layout }),
            BarrierLayout::Common => Ok(()),
            _ if self.is_simultaneous() => Err(StateError::SimultaneousAccessLayout { layout }),
            _ if self.access_in_layout(layout).is_empty() => {
                Err(StateError::LayoutNotOfResource { layout, flags: self.flags })
            }
            _ => Ok(()),
        }
    }
}
