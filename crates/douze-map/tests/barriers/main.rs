//! The exact Vulkan stages, accesses and layouts of every state.
//!
//! A global barrier can hide a missing one from the validation layer, and a software driver hides
//! it from the pixels, so the masks are pinned here, where no device is needed.

mod enhanced;
mod layouts;
mod manual;
mod preserve;
mod scopes;

use ash::vk::{self, QueueFlags};
use douze_map::{Capabilities, Features, LayoutPolicy, LayoutRule, ScopeMapper};
use douze_types::{
    CheckedDesc, FeatureLevel, Format, PreserveFlags, Profile, ResourceDesc, ResourceFlags,
};

const GRAPHICS: QueueFlags =
    QueueFlags::from_raw(QueueFlags::GRAPHICS.as_raw() | QueueFlags::COMPUTE.as_raw());
const FAMILIES: [QueueFlags; 3] = [GRAPHICS, QueueFlags::COMPUTE, QueueFlags::TRANSFER];
const POLICIES: [LayoutPolicy; 3] =
    [LayoutPolicy::Unified, LayoutPolicy::Attachments, LayoutPolicy::PerState];

/// A device with every optional stage.
fn full_device() -> Capabilities {
    let core =
        vk::PhysicalDeviceFeatures::default().tessellation_shader(true).geometry_shader(true);
    Capabilities { core, features: Features::all(), ..Capabilities::default() }
}

/// A device with no optional stage.
fn bare_device() -> Capabilities {
    Capabilities::default()
}

fn full_mapper() -> ScopeMapper {
    ScopeMapper::new(&full_device(), GRAPHICS)
}

fn checked(desc: ResourceDesc) -> CheckedDesc {
    desc.check(&Profile::reference(FeatureLevel::ALL[FeatureLevel::ALL.len() - 1])).unwrap()
}

fn texture(format: Format, flags: ResourceFlags) -> CheckedDesc {
    checked(ResourceDesc::texture_2d(format, 64, 64).with_flags(flags))
}

fn color_target() -> CheckedDesc {
    let flags = ResourceFlags::ALLOW_RENDER_TARGET | ResourceFlags::ALLOW_UNORDERED_ACCESS;
    texture(Format::R8G8B8A8Unorm, flags)
}

fn depth_target() -> CheckedDesc {
    texture(Format::D24UnormS8Uint, ResourceFlags::ALLOW_DEPTH_STENCIL)
}

fn committed(policy: LayoutPolicy, desc: &CheckedDesc) -> LayoutRule {
    LayoutRule::new(policy, desc, false, PreserveFlags::NONE)
}
