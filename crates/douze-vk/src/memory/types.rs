//! Which Vulkan memory types serve each kind of memory, best first.

use ash::vk::MemoryPropertyFlags as Flags;
use douze_map::MemoryCapabilities;

/// Where memory should be, and who reaches it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    /// Video memory, or system memory when that is full.
    Video,
    /// System memory that only the GPU uses.
    System,
    /// System memory that the CPU writes.
    Upload,
    /// System memory that the CPU reads.
    Readback,
    /// Video memory that the CPU writes.
    VideoUpload,
}

impl MemoryKind {
    const ALL: [Self; 5] =
        [Self::Video, Self::System, Self::Upload, Self::Readback, Self::VideoUpload];

    /// Whether the CPU can map it.
    #[inline]
    pub const fn is_mappable(self) -> bool {
        !matches!(self, Self::Video | Self::System)
    }

    /// What counts against a memory type, worst first. `None` if it will not do.
    fn faults(self, flags: Flags) -> Option<[bool; 2]> {
        let (local, cached) =
            (flags.contains(Flags::DEVICE_LOCAL), flags.contains(Flags::HOST_CACHED));
        // Coherent memory needs no flush, so one resource's cache lines cannot reach a neighbour.
        let mappable = flags.contains(Flags::HOST_VISIBLE | Flags::HOST_COHERENT);
        let special = Flags::PROTECTED | Flags::LAZILY_ALLOCATED | Flags::DEVICE_COHERENT_AMD;
        let faults = match self {
            Self::Video => [!local, flags.contains(Flags::HOST_VISIBLE)],
            Self::System => [local, cached],
            Self::Upload => [local, cached],
            Self::Readback => [!cached, local],
            Self::VideoUpload => [!local, cached],
        };
        (!flags.intersects(special) && (mappable || !self.is_mappable())).then_some(faults)
    }
}

pub(super) struct Preferences([Vec<u32>; MemoryKind::ALL.len()]);

impl Preferences {
    pub fn new(memory: &MemoryCapabilities) -> Self {
        let flags = |index: u32| memory.types[index as usize].property_flags;
        Self(MemoryKind::ALL.map(|kind| {
            // Such a device reports every mappable heap as WRITE_BACK, so programs read from them.
            let is_cached = kind.is_mappable() && memory.is_cache_coherent_uma();
            let kind = if is_cached { MemoryKind::Readback } else { kind };
            let mut types: Vec<_> = (0..memory.types.len() as u32)
                .filter(|&i| kind.faults(flags(i)).is_some())
                .collect();
            types.sort_by_key(|&index| kind.faults(flags(index)));
            if kind == MemoryKind::Video
                && types.first().is_some_and(|&best| !is_window(flags(best)))
            {
                // What overflows video memory must not fill the small window that the CPU sees.
                types.sort_by_key(|&index| is_window(flags(index)));
            }
            types
        }))
    }

    #[inline]
    pub fn among(&self, kind: MemoryKind, type_bits: u32) -> impl Iterator<Item = u32> {
        self.0[kind as usize].iter().copied().filter(move |index| type_bits & (1 << index) != 0)
    }
}

fn is_window(flags: Flags) -> bool {
    flags.contains(Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAPPABLE: Flags =
        Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());

    fn order(types: &[Flags], kind: MemoryKind) -> Vec<u32> {
        let typed = |&property_flags| ash::vk::MemoryType { property_flags, heap_index: 0 };
        let types = types.iter().map(typed).collect();
        let memory = MemoryCapabilities { types, ..Default::default() };
        Preferences::new(&memory).among(kind, u32::MAX).collect()
    }

    #[test]
    fn uploads_and_overflow_stay_out_of_mappable_video_memory() {
        let discrete = [
            Flags::empty(),
            Flags::DEVICE_LOCAL,
            MAPPABLE,
            MAPPABLE | Flags::HOST_CACHED,
            MAPPABLE | Flags::DEVICE_LOCAL,
        ];
        assert_eq!(order(&discrete, MemoryKind::Video), [1, 0, 2, 3, 4]);
        assert_eq!(order(&discrete, MemoryKind::Upload), [2, 3, 4]);
        assert_eq!(order(&discrete, MemoryKind::Readback), [3, 2, 4]);
        assert_eq!(order(&discrete, MemoryKind::VideoUpload), [4, 2, 3]);
    }

    #[test]
    fn memory_that_needs_flushing_is_never_mapped() {
        let types = [Flags::HOST_VISIBLE | Flags::HOST_CACHED, MAPPABLE];
        assert_eq!(order(&types, MemoryKind::Readback), [1]);
        assert_eq!(order(&types, MemoryKind::Upload), [1]);
    }

    #[test]
    fn uploads_are_cached_where_they_are_reported_so() {
        let video = MAPPABLE | Flags::DEVICE_LOCAL;
        assert_eq!(order(&[video, video | Flags::HOST_CACHED], MemoryKind::Upload), [1, 0]);
    }

    #[test]
    fn unified_memory_is_video_memory() {
        let types = [MAPPABLE, MAPPABLE | Flags::DEVICE_LOCAL];
        assert_eq!(order(&types, MemoryKind::Video), [1, 0]);
    }
}
