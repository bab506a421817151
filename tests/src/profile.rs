//! The devices that each scenario runs on: the real one, and lesser ones that it imitates.

use douze::ash::vk;
use douze::{Capabilities, DeviceOptions, Features, LayoutPolicy, Narrowing};

use crate::imitate;

/// One way to open the device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// All that the device has, with every image in `GENERAL`.
    Unified,
    /// All that the device has, with render targets in the attachment layout.
    Attachments,
    /// The least that douze runs on, and the quirks of GPUs that we do not have.
    Narrowed,
    /// The default options with no debug layer.
    Shipped,
    /// No descriptor indexing, so that shaders use classic descriptor sets. Synchronisation
    /// validation sees what a shader reaches through those alone.
    Fallback,
    /// The default device, with DXC's SPIR-V in place of Slang's.
    Dxc,
    /// The same with DXIL.
    Dxil,
    /// The same with DXBC.
    Dxbc,
    /// An Intel GPU before Arc.
    Intel,
    /// MoltenVK on Apple's GPUs.
    MoltenVk,
}

/// The scenarios that are about shaders, and so run with those of every compiler.
const SHADER_MODULES: [&str; 9] = [
    "barriers::shader_hazards::",
    "binding::",
    "conformance::",
    "copies::multisampled::",
    "debug_layer::certainty::",
    "debug_layer::gpu_validation::",
    "debug_layer::warnings::",
    "drawing::",
    "raytracing::",
];
/// Those among them that are about shaders without semantics.
const SLANG_MODULE: &str = "conformance::linkage::";

/// The imitated devices, each with the scenarios that meet what only it lacks.
const IMITATIONS: [(Profile, &[&str]); 2] = [
    (
        Profile::Intel,
        &["barriers::shader_hazards::", "bytecode::", "devices::lesser::", "feedback::"],
    ),
    (Profile::MoltenVk, &["conformance::", "devices::lesser::", "drawing::", "queries::"]),
];
/// These are about the driver itself, so one profile is enough.
const DRIVER_MODULES: [&str; 2] = ["devices::formats::", "devices::requirements::"];

impl Profile {
    /// The profiles that every scenario runs on.
    pub const ALL: [Self; 5] =
        [Self::Unified, Self::Attachments, Self::Narrowed, Self::Shipped, Self::Fallback];

    /// Those that the scenario at `path` runs on.
    pub(crate) fn all_for(path: &str) -> impl Iterator<Item = Self> {
        // These rely on the debug layer, or open devices of their own.
        let modules = ["debug_layer::", "robustness::faults::"];
        let is_shipped = !modules.iter().any(|module| path.starts_with(module));
        let has_shaders = SHADER_MODULES.iter().any(|module| path.starts_with(module))
            && !path.starts_with(SLANG_MODULE);
        let formats = [Self::Dxc, Self::Dxil, Self::Dxbc].into_iter().filter(move |_| has_shaders);
        let devices = Self::ALL.into_iter().filter(move |&it| is_shipped || it != Self::Shipped);
        // RADV is asked about its own layout policy.
        let is_radv = path.starts_with("drivers::radv::");
        let devices = devices.filter(move |&it| !is_radv || it == Self::Attachments);
        let is_in = |modules: &[&str]| modules.iter().any(|module| path.starts_with(module));
        let imitations = IMITATIONS.map(|(profile, modules)| is_in(modules).then_some(profile));
        let count = if is_in(&DRIVER_MODULES) { 1 } else { usize::MAX };
        devices.chain(formats).chain(imitations.into_iter().flatten()).take(count)
    }

    /// The ending of its shaders' files, unless they are Slang's.
    pub(crate) fn shader_ending(self) -> Option<&'static str> {
        match self {
            Self::Dxc => Some(".dxc.spv"),
            Self::Dxil => Some(".dxil"),
            Self::Dxbc => Some(".dxbc"),
            _ => None,
        }
    }

    pub(crate) fn options(self) -> DeviceOptions {
        let layout_policy = match self {
            Self::Unified => Some(LayoutPolicy::Unified),
            Self::Attachments | Self::Narrowed | Self::Fallback | Self::Intel | Self::MoltenVk => {
                Some(LayoutPolicy::Attachments)
            }
            Self::Shipped | Self::Dxc | Self::Dxil | Self::Dxbc => None,
        };
        let debug_layer = Some(self != Self::Shipped);
        let mut options = DeviceOptions { layout_policy, debug_layer, ..Default::default() };
        (options.instance.max_api_version, options.narrow) = match self {
            Self::Intel => (None, narrowing(imitate::intel)),
            Self::Narrowed => (Some(vk::API_VERSION_1_1), narrowing(narrow)),
            Self::Fallback => (None, narrowing(force_fallback)),
            Self::MoltenVk => (Some(vk::API_VERSION_1_2), narrowing(imitate::molten_vk)),
            _ => (None, None),
        };
        options
    }
}

/// Sets [`DeviceOptions::narrow`] for a scenario.
pub(crate) fn narrowing(narrow: fn(&mut Capabilities)) -> Option<Narrowing> {
    // SAFETY: scenarios run under the validation layer, which reports a claim that is false.
    Some(unsafe { Narrowing::new(narrow) })
}

/// Takes away what descriptors on the GPU need, so that shaders use classic descriptor sets.
pub fn force_fallback(capabilities: &mut Capabilities) {
    capabilities.features -= Features::DESCRIPTOR_INDEXING;
}

fn narrow(capabilities: &mut Capabilities) {
    capabilities.formats.set(vk::Format::D24_UNORM_S8_UINT, Default::default());
    capabilities.features -=
        Features::ROBUST_BUFFER_ACCESS_2 | Features::NULL_DESCRIPTOR | Features::STENCIL_EXPORT;
    // The starts then come from a vertex buffer. Older layers take an indexed draw to read all the
    // rest of that Vulkan buffer, and report hazards with whatever else is in it.
    if !crate::run::layer_is_older_than(vk::make_api_version(0, 1, 4, 0)) {
        capabilities.features -= Features::DRAW_PARAMETERS;
    }
    capabilities.limits.buffer_image_granularity = 64 << 10;
    capabilities.limits.max_memory_allocation_count = 4096;
    capabilities.limits.max_push_constants_size = 128;
    capabilities.memory.min_image_alignment = 256 << 10;
    capabilities.memory.force_heap_tier_1 = true;
    for heap in &mut capabilities.memory.heaps {
        heap.size = heap.size.min(2 << 30);
    }
}
