//! The part of a device that its objects hold.

use std::any::Any;
use std::sync::{Arc, Weak};

use douze_dxil::SharedTranslations;
use douze_map::{Binding, Features, ImageOptions, LayoutPolicy, plan_image};
use douze_types::{
    CommandListType, CpuPageProperty, Format, HeapCategory, HeapProperties, HeapType, MemoryPool,
    Profile, ResourceDesc, ResourceFlags, ResourceHeapTier,
};
use douze_vk::{
    DescriptorTable, EncoderShared, Memory, MemoryKind, OneShots, QueueKind, SamplerCache,
};
use parking_lot::Mutex;

use super::DeviceOptions;
use super::late_checks::LateChecks;
use super::requirements_cache::RequirementsCache;
use super::tolerance::LoggedKinds;
use crate::debug::DebugLayer;
use crate::{Result, UsageError};

const QUEUE_KINDS: [QueueKind; 3] = [QueueKind::Direct, QueueKind::Compute, QueueKind::Copy];

/// The queue that runs lists of this type.
#[inline]
pub(crate) const fn queue_kind(list_type: CommandListType) -> QueueKind {
    match list_type {
        CommandListType::Direct => QueueKind::Direct,
        CommandListType::Compute => QueueKind::Compute,
        CommandListType::Copy => QueueKind::Copy,
    }
}

pub(crate) struct DeviceShared {
    pub vk: Arc<douze_vk::Device>,
    pub memory: Arc<Memory>,
    pub profile: Profile,
    pub policy: LayoutPolicy,
    pub debug: Option<Arc<DebugLayer>>,
    /// Present if GPU-based validation was asked for.
    pub gpu_validation: Option<LateChecks>,
    pub descriptors: Arc<DescriptorTable>,
    pub samplers: SamplerCache,
    /// The placed textures that shaders may write before any command names them. Each is a
    /// `ResourceInner`, a type that this module may not import.
    pub undefined_uavs: Mutex<Vec<Weak<dyn Any + Send + Sync>>>,
    pub translations: Mutex<SharedTranslations>,
    pub encoders: Arc<EncoderShared>,
    pub(super) requirements: RequirementsCache,
    pub(super) logged_kinds: LoggedKinds,
    /// The memory types that suit each [`HeapCategory`].
    type_bits: [u32; 3],
    one_shots: [Mutex<OneShots>; QUEUE_KINDS.len()],
}

impl DeviceShared {
    pub fn new(vk: Arc<douze_vk::Device>, options: &DeviceOptions) -> Result<Self> {
        let (capabilities, memory) = (vk.capabilities(), Arc::new(Memory::new(&vk)?));
        let mut profile = douze_map::profile(capabilities, ResourceHeapTier::Tier2);
        let [first, second, third] = HeapCategory::ALL.map(|category| match category {
            HeapCategory::Buffers => Ok(memory.buffer_type_bits()),
            category => texture_type_bits(&vk, &profile, category),
        });
        let type_bits = [first?, second?, third?];
        let best = |bits| memory.best_type(MemoryKind::Video, bits);
        let heap_of = |bits| best(bits).map(|i| capabilities.memory.types[i as usize].heap_index);
        let for_all = type_bits.iter().fold(u32::MAX, |all, bits| all & bits);
        let mixes = type_bits.iter().all(|&bits| heap_of(bits) == heap_of(for_all));
        if !mixes || capabilities.memory.force_heap_tier_1 {
            profile.heap_tier = ResourceHeapTier::Tier1;
        }
        let descriptors = DescriptorTable::new(&vk)?;
        Ok(Self {
            encoders: EncoderShared::new(&vk, &memory)?,
            memory,
            profile,
            policy: options.layout_policy.unwrap_or(capabilities.layout_policy),

            debug: options
                .wants_debug_layer()?
                .then(|| DebugLayer::new(options.on_report.clone(), options.debug_style)),
            gpu_validation: options.wants_gpu_validation().then(LateChecks::default),
            samplers: SamplerCache::new(&descriptors),
            descriptors,
            translations: Mutex::default(),
            undefined_uavs: Mutex::default(),
            requirements: RequirementsCache::new(),
            logged_kinds: LoggedKinds::default(),
            type_bits,
            one_shots: QUEUE_KINDS.map(|kind| Mutex::new(OneShots::new(&vk, kind))),
            vk,
        })
    }

    /// Identifies the device among those that are alive.
    #[inline]
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.vk).addr()
    }

    /// Checks that the `object` whose device is `id` is of this device.
    #[inline]
    pub fn check_owns(&self, id: usize, object: &'static str) -> Result<(), UsageError> {
        if id == self.id() { Ok(()) } else { Err(UsageError::OtherDevice { object }) }
    }

    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.vk.capabilities().features.contains(features)
    }

    /// Pools for the library's own command buffers on the queue of `kind`.
    pub fn one_shots(&self, kind: QueueKind) -> &Mutex<OneShots> {
        &self.one_shots[kind as usize]
    }

    pub fn type_bits(&self, category: HeapCategory) -> u32 {
        self.type_bits[category as usize]
    }

    /// The memory behind a heap with these properties.
    #[inline]
    pub fn memory_kind(&self, heap: &HeapProperties) -> MemoryKind {
        let is_system = heap.memory_pool_preference == MemoryPool::L0;
        match (heap.heap_type, heap.cpu_page_property) {
            (HeapType::Default, _) => MemoryKind::Video,
            (HeapType::Upload, _) => MemoryKind::Upload,
            (HeapType::Readback, _) | (_, CpuPageProperty::WriteBack) => MemoryKind::Readback,
            (_, CpuPageProperty::WriteCombine) if is_system => MemoryKind::Upload,
            (HeapType::GpuUpload, _) | (_, CpuPageProperty::WriteCombine) => {
                MemoryKind::VideoUpload
            }
            _ if is_system && !self.profile.uma => MemoryKind::System,
            _ => MemoryKind::Video,
        }
    }
}

/// Vulkan promises that memory types vary only between colour and each depth format, so a few
/// small textures stand for all.
fn texture_type_bits(
    vk: &Arc<douze_vk::Device>,
    profile: &Profile,
    category: HeapCategory,
) -> Result<u32> {
    let depth = ResourceFlags::ALLOW_DEPTH_STENCIL;
    let samples: &[_] = match category {
        HeapCategory::Targets => &[
            (Format::R8G8B8A8Unorm, ResourceFlags::ALLOW_RENDER_TARGET),
            (Format::D32Float, depth),
            (Format::D24UnormS8Uint, depth),
        ],
        _ => &[(Format::R8G8B8A8Unorm, ResourceFlags::NONE)],
    };
    let options = ImageOptions { binding: Binding::Placed, ..Default::default() };
    let mut needs = samples.iter().filter_map(|&(format, flags)| {
        let desc =
            ResourceDesc::texture_2d(format, 64, 64).with_flags(flags).check(profile).ok()?;
        let plan = plan_image(&desc, &options, vk.capabilities()).ok()?;
        // SAFETY: the plan has just been made for this device.
        Some(unsafe { vk.planned_requirements(&plan) })
    });
    needs.try_fold(u32::MAX, |all, needs| Ok(all & needs?.type_bits))
}
