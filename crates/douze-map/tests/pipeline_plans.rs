//! Where a pipeline layout puts each root argument, on devices of different means.

use std::error::Error;

use ash::vk;
use douze_map::{Capabilities, Features, LayoutPlan, PipelineError, plan_compute, plan_sampler};
use douze_shader::Module;
use douze_shader::abi::root_header;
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

fn without_arrays(device: &mut Capabilities) {
    device.features -= Features::DESCRIPTOR_INDEXING;
}

fn types(layout: &LayoutPlan) -> Vec<vk::DescriptorType> {
    layout.pipeline.bindings.iter().map(|binding| binding.descriptor_type).collect()
}

#[test]
fn with_descriptor_arrays_a_layout_has_only_static_samplers_and_root_words() -> Result {
    let layout = every_kind(&Capabilities::reference())?;
    assert_eq!(types(&layout), [vk::DescriptorType::SAMPLER]);
    let (constants, root_srv, tables) = (5 + 28, 3, 3);
    assert_eq!(layout.pipeline.push_words, root_header::WORDS + constants + root_srv + tables);
    let mut read: Vec<_> = layout.bindings.iter().map(|it| it.register.to_string()).collect();
    read.sort();
    assert_eq!(read.join(" "), "s1 t1 t2 u1 u2 u3 u3");
    // No shader reads the last table, which may stay unset.
    assert_eq!(layout.parameters, 0b01_1111);
    Ok(())
}

#[test]
fn root_words_that_cannot_be_pushed_are_found_by_their_address() -> Result {
    let layout = every_kind(&device(|it| it.limits.max_push_constants_size = 128))?;
    assert_eq!((layout.pipeline.push_words, layout.root_binding), (2, None));
    Ok(())
}

#[test]
fn a_classic_set_has_all_that_is_read_and_then_ranges_and_root_words() -> Result {
    let layout = every_kind(&device(|it| {
        without_arrays(it);
        it.limits.max_push_constants_size = 128;
    }))?;
    assert_eq!((layout.ranges_binding, layout.root_binding), (Some(7), Some(8)));
    assert_eq!(types(&layout)[7..], [vk::DescriptorType::UNIFORM_BUFFER; 2]);
    assert_eq!(layout.pipeline.push_words, 0);
    Ok(())
}

#[test]
fn more_descriptors_than_a_stage_can_have_are_refused_only_in_a_classic_set() {
    let few = |it: &mut Capabilities| it.limits.max_per_stage_descriptor_sampled_images = 2;
    assert!(every_kind(&device(few)).is_ok());
    let error = every_kind(&device(|it| (few(it), without_arrays(it)).0)).err();
    let expected = PipelineError::OverLimit { what: "typed SRVs", count: 4, limit: 2 };
    assert_eq!(error.as_ref().and_then(|error| error.downcast_ref()), Some(&expected));
}

#[test]
fn bindless_shaders_need_descriptor_arrays() -> Result {
    let table = Parameter::table([Range::srv(Range::UNBOUNDED, 0)]).with_space(1);
    let root = RootSignatureDesc::new([Parameter::constants(4, 0), table])
        .with_flags(RootSignatureFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED)
        .with_flags(RootSignatureFlags::SAMPLER_HEAP_DIRECTLY_INDEXED);
    let (root, shader) = (root.check()?, Module::parse(BINDLESS)?);

    let layout = plan_compute(&root, &shader, &Capabilities::reference())?.layout;
    assert_eq!((layout.indexed_heaps, layout.parameters), ([true; 2], 0b11));
    let refused = plan_compute(&root, &shader, &device(without_arrays));
    assert!(matches!(refused, Err(PipelineError::NoBindless { .. })));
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
