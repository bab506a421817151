//! The stages and accesses of a barrier, for one queue family.

use std::ops::{BitOr, BitOrAssign};

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use douze_types::{BarrierAccess, BarrierSync, EnhancedState, ResourceStates};

use super::stages::{ACCESSES, BUILD, EXTRA_STAGES, WORK_STAGES, WRITES, supported_stages};
use crate::Capabilities;

/// One side of a Vulkan barrier.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    /// The stages that are waited for, or held back.
    pub stages: vk::PipelineStageFlags2,
    /// The writes that are made available, or the accesses that they are made visible to.
    pub access: vk::AccessFlags2,
}

impl Scope {
    /// No stage and no access.
    pub const NONE: Self = Self::new(Stage::NONE, Access::NONE);

    /// Every stage and every access of the device.
    pub const ALL: Self = Self::new(
        Stage::ALL_COMMANDS,
        Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw()),
    );

    /// These accesses in these stages.
    #[inline]
    pub const fn new(stages: vk::PipelineStageFlags2, access: vk::AccessFlags2) -> Self {
        Self { stages, access }
    }

    /// Whether there is no stage.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.stages.is_empty()
    }

    /// The same stages with only the accesses that write: reads have nothing to make available.
    #[inline]
    pub const fn writes(self) -> Self {
        const ALL_WRITES: u64 =
            WRITES.as_raw() | Access::SHADER_WRITE.as_raw() | Access::HOST_WRITE.as_raw();
        Self::new(self.stages, Access::from_raw(self.access.as_raw() & ALL_WRITES))
    }
}

impl BitOr for Scope {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self::new(self.stages | other.stages, self.access | other.access)
    }
}

impl BitOrAssign for Scope {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// Both sides of a Vulkan barrier.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Dependency {
    /// What must finish first.
    pub source: Scope,
    /// What must wait.
    pub destination: Scope,
}

impl Dependency {
    /// Everything waits for everything, and sees all that was written.
    pub const FULL: Self = Self::within(Scope::ALL);

    /// Orders accesses in `scope` against later ones in the same scope.
    #[inline]
    pub const fn within(scope: Scope) -> Self {
        Self { source: scope.writes(), destination: scope }
    }

    /// This dependency for `range` of `image`, whose layout goes from `old` to `new`.
    #[inline]
    pub fn image_barrier(
        self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
        old: vk::ImageLayout,
        new: vk::ImageLayout,
    ) -> vk::ImageMemoryBarrier2<'static> {
        vk::ImageMemoryBarrier2::default()
            .src_stage_mask(self.source.stages)
            .src_access_mask(self.source.access)
            .dst_stage_mask(self.destination.stages)
            .dst_access_mask(self.destination.access)
            .old_layout(old)
            .new_layout(new)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image)
            .subresource_range(range)
    }

    /// This dependency for all memory.
    #[inline]
    pub fn memory_barrier(self) -> vk::MemoryBarrier2<'static> {
        vk::MemoryBarrier2::default()
            .src_stage_mask(self.source.stages)
            .src_access_mask(self.source.access)
            .dst_stage_mask(self.destination.stages)
            .dst_access_mask(self.destination.access)
    }
}

/// Gives the stages and accesses of states on one queue family of one device.
///
/// Stages that the family or the enabled features lack are left out, along with the accesses that
/// only they make. No result is ever left without a stage, because one barrier reaches the next
/// only through a stage that they share: where none remains, it is `ALL_COMMANDS`.
#[derive(Debug, Clone)]
pub struct ScopeMapper {
    supported: Stage,
    by_state_bit: [Scope; u32::BITS as usize],
    uav: Scope,
}

impl ScopeMapper {
    /// The mapper for a family with the flags `queue`.
    pub fn new(capabilities: &Capabilities, queue: vk::QueueFlags) -> Self {
        Self::within(supported_stages(capabilities, queue))
    }

    /// The same for barriers that no work on acceleration structures or rays comes before or after.
    /// Showing a write to those costs an H100 3 microseconds.
    #[must_use]
    pub fn without_rays(&self) -> Self {
        Self::within(self.supported & !(BUILD | Stage::RAY_TRACING_SHADER_KHR))
    }

    fn within(supported: Stage) -> Self {
        let of = |side: EnhancedState| lower(supported, side.sync, side.access);
        let of_bit = |bit: usize| of(ResourceStates::from_bits_retain(1 << bit).to_enhanced());
        let (by_state_bit, uav) = (std::array::from_fn(of_bit), of(EnhancedState::UAV_BARRIER));
        Self { supported, by_state_bit, uav }
    }

    /// What a barrier waits for when it leaves any of `states`, which need not be a legal set.
    ///
    /// A read state gives stages and no access. Such a barrier is still needed: after a write and
    /// two read states in turn, only the last barrier shows the write to the second reader.
    #[inline]
    pub fn source(&self, states: ResourceStates) -> Scope {
        self.destination(states).writes()
    }

    /// What a barrier holds back when it enters any of `states`, which need not be a legal set.
    /// COMMON has no bit, so it must be asked for on its own.
    #[inline]
    pub fn destination(&self, states: ResourceStates) -> Scope {
        let mut bits = states.bits();
        let mut scope = if bits == 0 { Scope::ALL } else { Scope::NONE };
        while bits != 0 {
            scope |= self.by_state_bit[bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
        scope
    }

    /// What an enhanced barrier waits for. SPLIT, which hides the work, waits for all of it.
    pub fn enhanced_source(&self, sync: BarrierSync, access: BarrierAccess) -> Scope {
        self.enhanced_destination(sync, access).writes()
    }

    /// What an enhanced barrier holds back.
    pub fn enhanced_destination(&self, sync: BarrierSync, access: BarrierAccess) -> Scope {
        lower(self.supported, sync, access)
    }

    /// A UAV barrier, which also orders UAV clears and acceleration structure work (ENH-2).
    #[inline]
    pub fn uav(&self) -> Dependency {
        Dependency::within(self.uav)
    }

    /// An aliasing barrier. It names no states, so it orders everything, and it changes no layout.
    #[inline]
    pub fn aliasing(&self) -> Dependency {
        Dependency::FULL
    }

    /// Hands memory to a texture. It waits for everything, but shows it only to what can reach a
    /// texture: showing it to buffer reads as well costs an H100 5 microseconds.
    #[inline]
    pub fn texture_aliasing(&self) -> Dependency {
        use ResourceStates as States;
        let read = States::ALL_SHADER_RESOURCE | States::COPY_SOURCE | States::SHADING_RATE_SOURCE;
        let written =
            States::RENDER_TARGET | States::DEPTH | States::UNORDERED_ACCESS | States::COPY_DEST;
        let access = self.destination(read | written).access;
        Dependency { destination: Scope::new(Stage::ALL_COMMANDS, access), ..Dependency::FULL }
    }
}

fn lower(supported: Stage, sync: BarrierSync, access: BarrierAccess) -> Scope {
    let everything = sync.intersects(BarrierSync::ALL | BarrierSync::SPLIT);
    let stages = if everything { supported } else { stages_of(sync, access) & supported };
    let structures = BarrierAccess::RAYTRACING_ACCELERATION_STRUCTURE_READ;
    let possible = if supported.contains(BUILD) { access } else { access - structures };
    let named =
        ACCESSES.iter().filter(|row| possible.intersects(row.0) && stages.intersects(row.1));
    let access = match access {
        BarrierAccess::COMMON => Scope::ALL.access,
        _ => named.fold(Access::NONE, |mask, row| mask | row.2),
    };
    Scope::new(if everything || stages.is_empty() { Stage::ALL_COMMANDS } else { stages }, access)
}

fn stages_of(sync: BarrierSync, access: BarrierAccess) -> Stage {
    let sync = sync.expanded();
    // Neither says which accesses the work makes, so all of its stages count.
    let unnamed = matches!(access, BarrierAccess::COMMON | BarrierAccess::NO_ACCESS);
    let always = WORK_STAGES.iter().filter(|row| sync.intersects(row.0)).map(|row| row.1);
    let extra = EXTRA_STAGES
        .iter()
        .filter(|row| sync.intersects(row.0) && (unnamed || access.intersects(row.1)))
        .map(|row| row.2);
    always.chain(extra).fold(Stage::NONE, BitOr::bitor)
}
