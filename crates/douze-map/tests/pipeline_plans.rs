//! Where a pipeline layout puts each root argument, on devices of different means.

use std::error::Error;

use ash::vk;
use douze_map::{
    Capabilities, Features, LayoutPlan, PipelineError, PushPlan, SetPlan, plan_compute,
    plan_sampler,
};
use douze_shader::Module;
use douze_types::{DescriptorRange as Range, RootParameter as Parameter, *};

const EVERY_KIND: &[u8] = include_bytes!("../../douze-shader/tests/spirv/every_kind.spv");
const BINDLESS: &[u8] = include_bytes!("../../douze-shader/tests/spirv/bindless.spv");

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn device(change: impl FnOnce(&mut Capabilities)) -> Capabilities {
    let mut device = Capabilities::reference();
    change(&mut device);
    device
}

fn every_kind(device: &Capabilities) -> Result<LayoutPlan> {
    let volatile = DescriptorRangeFlags::DESCRIPTORS_VOLATILE;
    let root = RootSignatureDesc::new([
        Parameter::constants(5, 0),
        Parameter::constants(28, 1).with_space(2),
        Parameter::srv(1),
        Parameter::table([Range::srv(8, 2).with_flags(volatile)]),
        Parameter::table([Range::uav(8, 0)]),
        Parameter::table([Range::cbv(1, 7)]),
    ])
    .with_static_sampler(StaticSamplerDesc::new(1, SamplerDesc::default()));
    Ok(plan_compute(&root.check()?, &Module::parse(EVERY_KIND)?, device)?.layout)
}

/// Each set's registers, sorted.
fn registers(layout: &LayoutPlan) -> Vec<String> {
    let of_set = |set: &SetPlan| {
        let mut names: Vec<_> = set.bindings().iter().map(|it| it.register.to_string()).collect();
        names.sort();
        names.join(" ")
    };
    layout.sets.iter().map(of_set).collect()
}

#[test]
fn each_table_that_is_read_has_a_set_and_constants_are_pushed() -> Result {
    let layout = every_kind(&Capabilities::reference())?;
    assert_eq!(registers(&layout), ["t2", "s1 u1 u2 u3 u3", "t1"]);
    assert!(matches!(layout.sets[2], SetPlan::Root { pushed: true, .. }));
    let pushes = [
        PushPlan { parameter: 0, offset: 0, words: 5 },
        PushPlan { parameter: 1, offset: 32, words: 28 },
    ];
    assert_eq!(layout.pushes, pushes);
    Ok(())
}

#[test]
fn a_lesser_device_spills_constants_and_shares_sets() -> Result {
    let layout = every_kind(&device(|it| {
        (it.limits.max_push_constants_size, it.limits.max_bound_descriptor_sets) = (128, 2);
        it.features -= Features::PUSH_DESCRIPTORS;
    }))?;
    assert_eq!(registers(&layout), ["s1 t2 u1 u2 u3 u3", "b1 (space2) t1"]);
    assert!(matches!(layout.sets[1], SetPlan::Root { pushed: false, .. }));
    assert_eq!(layout.push_size(), 20);
    Ok(())
}

#[test]
fn only_volatile_ranges_are_updated_after_binding_and_only_with_the_feature() -> Result {
    let late = |device| -> Result<usize> {
        let layout = every_kind(&device)?;
        Ok(layout.sets.iter().flat_map(SetPlan::bindings).filter(|it| it.update_after_bind).count())
    };
    assert_eq!(late(Capabilities::reference())?, 1);
    assert_eq!(late(device(|it| it.features -= Features::DESCRIPTOR_INDEXING))?, 0);
    Ok(())
}

#[test]
fn more_descriptors_than_a_stage_can_have_are_refused() {
    let error =
        every_kind(&device(|it| it.limits.max_per_stage_descriptor_sampled_images = 2)).err();
    let expected = PipelineError::OverLimit { what: "typed SRVs", count: 3, limit: 2 };
    assert_eq!(error.as_ref().and_then(|error| error.downcast_ref()), Some(&expected));
}

#[test]
fn a_bindless_table_travels_as_one_push_constant_ahead_of_the_others() -> Result {
    let table = Parameter::table([Range::srv(Range::UNBOUNDED, 0)]).with_space(1);
    let root = RootSignatureDesc::new([Parameter::constants(4, 0), table])
        .with_flags(RootSignatureFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED)
        .with_flags(RootSignatureFlags::SAMPLER_HEAP_DIRECTLY_INDEXED);
    let (root, shader) = (root.check()?, Module::parse(BINDLESS)?);

    let layout = plan_compute(&root, &shader, &Capabilities::reference())?.layout;
    assert_eq!(
        layout.sets,
        [DescriptorHeapType::CbvSrvUav, DescriptorHeapType::Sampler].map(SetPlan::Heap)
    );
    let pushes = [
        PushPlan { parameter: 1, offset: 0, words: 1 },
        PushPlan { parameter: 0, offset: 16, words: 4 },
    ];
    assert_eq!(layout.pushes, pushes);

    let lesser = device(|it| it.features -= Features::MUTABLE_DESCRIPTORS);
    assert!(matches!(plan_compute(&root, &shader, &lesser), Err(PipelineError::NoBindless { .. })));
    Ok(())
}

#[test]
fn samplers_that_behave_alike_have_one_plan() -> Result {
    let (device, plain) = (
        Capabilities::reference(),
        SamplerDesc::new(Filter::MinMagMipLinear, TextureAddressMode::Wrap),
    );
    let unused_fields = SamplerDesc {
        max_anisotropy: 3,
        comparison_func: ComparisonFunc::Never,
        border_color: BorderColor::Float([0.5; 4]),
        ..plain
    };
    assert_eq!(plan_sampler(&unused_fields, &device)?, plan_sampler(&plain, &device)?);
    Ok(())
}

#[test]
fn every_comparison_keeps_its_meaning() -> Result {
    use {ComparisonFunc::*, vk::CompareOp as Vk};
    let comparing = SamplerDesc::new(Filter::ComparisonMinMagMipPoint, TextureAddressMode::Clamp);
    for (comparison_func, op) in [
        (Never, Vk::NEVER),
        (Less, Vk::LESS),
        (Equal, Vk::EQUAL),
        (LessEqual, Vk::LESS_OR_EQUAL),
        (Greater, Vk::GREATER),
        (NotEqual, Vk::NOT_EQUAL),
        (GreaterEqual, Vk::GREATER_OR_EQUAL),
        (Always, Vk::ALWAYS),
    ] {
        let plan = plan_sampler(
            &SamplerDesc { comparison_func, ..comparing },
            &Capabilities::reference(),
        )?;
        assert_eq!(plan.compare, Some(op));
    }
    Ok(())
}
