//! Images and views, planned for an ideal device and for devices that each lack something.

mod plans;
mod profiles;
mod views;

use ash::vk::{self, Format as Vk};
use douze_map::*;
use douze_types::{DescError, Format, Profile, ResourceDesc, ResourceFlags, ResourceHeapTier};

const RT: ResourceFlags = ResourceFlags::ALLOW_RENDER_TARGET;
const DS: ResourceFlags = ResourceFlags::ALLOW_DEPTH_STENCIL;
const UAV: ResourceFlags = ResourceFlags::ALLOW_UNORDERED_ACCESS;

fn square(format: Format) -> ResourceDesc {
    ResourceDesc::texture_2d(format, 256, 256)
}

fn narrowed(narrow: impl FnOnce(&mut Capabilities)) -> Capabilities {
    let mut capabilities = Capabilities::reference();
    narrow(&mut capabilities);
    capabilities
}

fn without(format: vk::Format) -> Capabilities {
    narrowed(|device| device.formats.set(format, FormatCapabilities::default()))
}

fn profile_of(capabilities: &Capabilities) -> Profile {
    profile(capabilities, ResourceHeapTier::Tier2)
}

/// Plans for `device` a description that is valid on the ideal one.
fn plan_on(
    desc: ResourceDesc,
    options: ImageOptions<'_>,
    device: &Capabilities,
) -> Result<ImagePlan, DescError> {
    let ideal = profile_of(&Capabilities::reference());
    plan_image(&desc.check_castable(options.castable_formats, &ideal).unwrap(), &options, device)
}

fn plan(desc: ResourceDesc) -> ImagePlan {
    plan_on(desc, ImageOptions::default(), &Capabilities::reference()).unwrap()
}
