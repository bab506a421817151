//! Planning, as far as it needs no device.

mod packing;
mod picture;
mod steps;

use douze::{FeatureLevel, Format, Profile, ResourceDesc, ResourceFlags};
use douze_frame::{Frame, Layout, PlanError};

const MIB: u64 = 1 << 20;

fn profile() -> Profile {
    Profile::reference(FeatureLevel::Level12_0)
}

/// Plans for a driver whose textures take as much as their footprints.
fn lay_out_on(frame: &Frame, profile: &Profile) -> Result<Layout, PlanError> {
    frame.lay_out(profile, |desc| {
        Ok(desc.buffer_allocation_info().unwrap_or_else(|| {
            let footprints = desc.copyable_footprints(0, desc.subresource_count(), 0).unwrap();
            let size = footprints.total_bytes * u64::from(desc.sample_desc.count);
            desc.texture_allocation_info(size, 1024)
        }))
    })
}

fn lay_out(frame: &Frame) -> Result<Layout, PlanError> {
    lay_out_on(frame, &profile())
}

fn buffer(size: u64) -> ResourceDesc {
    ResourceDesc::buffer(size).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS)
}

/// A 1 MiB texture.
fn texture(flags: ResourceFlags) -> ResourceDesc {
    ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 512, 512).with_flags(flags)
}

fn target() -> ResourceDesc {
    texture(ResourceFlags::ALLOW_RENDER_TARGET)
}
