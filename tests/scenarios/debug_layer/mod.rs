//! The debug layer. Each story is told twice: with a mistake, which must be reported, and without.

pub mod advice;
pub mod aliasing;
pub mod certainty;
pub mod enhanced;
pub mod gpu_validation;
pub mod mutations;
pub mod queues;
pub mod reports;
pub mod shaders;
pub mod states;
pub mod warnings;

use douze::{
    CommandList, CopyLocation, Error, Format, Position, Report, Resource, ResourceDesc,
    ResourceFlags, ResourceOptions, ResourceStates,
};
use douze_tests::{Gpu, Result};

/// Tells `story` legally, which must give no report at all, and then not. Returns the one report
/// that the second telling gives, be it an error or advice.
#[track_caller]
fn twins(gpu: &Gpu, story: impl Fn(bool) -> douze::Result<()>) -> Result<Report> {
    story(true)?;
    gpu.device.wait_idle()?;
    assert_eq!((gpu.take_advice(), gpu.take_messages()), (vec![], vec![]));

    let outcome = story(false);
    gpu.device.wait_idle()?;
    match (outcome, &gpu.take_advice()[..]) {
        (Err(Error::Debug(report)), _) if !report.finding.is_advice() => {
            forget_faulty_recording(gpu);
            Ok(*report)
        }
        (Ok(()), [advice]) => Ok(advice.clone()),
        other => panic!("expected one report, got {other:?}"),
    }
}

/// Vulkan's validation may have noticed a refused list's mistake too, as it was recorded.
fn forget_faulty_recording(gpu: &Gpu) {
    gpu.take_messages();
}

/// Asserts that a story's only report has this [`douze::Finding`], and gives the report.
macro_rules! assert_finds {
    ($gpu:expr, $finding:pat, $story:expr) => {{
        let report = super::twins($gpu, $story)?;
        assert!(matches!(report.finding, $finding), "{report}");
        report
    }};
}
use assert_finds;

pub const AREA: douze_tests::Area = &[
    advice::SCENARIOS,
    aliasing::SCENARIOS,
    certainty::SCENARIOS,
    enhanced::SCENARIOS,
    gpu_validation::SCENARIOS,
    mutations::SCENARIOS,
    queues::SCENARIOS,
    reports::SCENARIOS,
    shaders::SCENARIOS,
    states::SCENARIOS,
    warnings::SCENARIOS,
];

/// A render target of two mips.
const TARGET: ResourceDesc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 8, 8)
    .with_mips(2)
    .with_flags(ResourceFlags::ALLOW_RENDER_TARGET);

#[track_caller]
fn target<'a>(gpu: &Gpu, options: impl Into<ResourceOptions<'a>>) -> douze::Result<Resource> {
    gpu.committed(&TARGET, options)
}

/// Copies all of `resource` to a new one that nothing else uses.
#[track_caller]
fn read(gpu: &Gpu, list: &mut CommandList, resource: &Resource) {
    list.copy_resource(&stranger(gpu, resource), resource);
}

/// Fills all of `resource` from a new one that nothing else uses.
#[track_caller]
fn write(gpu: &Gpu, list: &mut CommandList, resource: &Resource) {
    list.copy_resource(resource, &stranger(gpu, resource));
}

fn stranger(gpu: &Gpu, like: &Resource) -> Resource {
    gpu.committed(like.desc(), ResourceStates::COMMON).unwrap()
}

#[track_caller]
fn copy_mip(list: &mut CommandList, destination: &Resource, source: &Resource, mip: u32) {
    let [to, from] = [destination, source].map(|end| CopyLocation::subresource(end, mip));
    list.copy_texture_region(to, Position::default(), from, None);
}

/// Clears mip 0.
#[track_caller]
fn clear(gpu: &Gpu, list: &mut CommandList, target: &Resource) {
    let view = gpu.device.render_target_view(target, None).unwrap();
    list.clear_render_target_view(&view, [1.0; 4], &[]);
}

/// The value that makes a story legal, or the one that does not.
fn either<T>(legal: bool, right: T, wrong: T) -> T {
    if legal { right } else { wrong }
}
