//! The rules of root signatures, samplers, descriptor heaps and graphics state, each by its id.

use douze_types::{DescriptorRange as Range, RootParameter as Parameter, *};

const COLOR: Format = Format::R8G8B8A8Unorm;

fn root_rule(parameters: impl IntoIterator<Item = Parameter>) -> Option<&'static str> {
    RootSignatureDesc::new(parameters).check().err().map(|error| error.rule())
}

fn state_rule(change: impl FnOnce(&mut GraphicsState)) -> Option<&'static str> {
    let mut state = GraphicsState::new(&[COLOR]);
    change(&mut state);
    let flags = RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT
        | RootSignatureFlags::ALLOW_STREAM_OUTPUT;
    state.check(flags).err().map(|error| error.rule())
}

#[test]
fn each_broken_root_signature_cites_its_rule() {
    let table = |ranges: &[Range]| vec![Parameter::table(ranges.to_vec())];
    let contrary = DescriptorRangeFlags::DESCRIPTORS_VOLATILE | DescriptorRangeFlags::DATA_STATIC;
    for (parameters, rule) in [
        (vec![Parameter::constants(63, 0), Parameter::cbv(1)], "ROOT-2"),
        (table(&[Range::srv(0, 0)]), "ROOT-3"),
        (table(&[Range::srv(1, 0), Range::sampler(1, 0)]), "ROOT-4"),
        (table(&[Range::srv(Range::UNBOUNDED, 0), Range::uav(1, 0)]), "ROOT-5"),
        (table(&[Range::srv(3, u32::MAX - 1)]), "ROOT-6"),
        (table(&[Range::srv(1, 0).with_flags(contrary)]), "ROOT-7"),
        (vec![Parameter::cbv(0).with_space(0xffff_fff0)], "ROOT-8"),
        (vec![Parameter::table([Range::srv(4, 0)]), Parameter::srv(3)], "ROOT-9"),
    ] {
        assert_eq!(root_rule(parameters), Some(rule));
    }
}

#[test]
fn two_stages_can_give_one_register_different_meanings() -> Result<(), RootSignatureError> {
    let root = RootSignatureDesc::new([
        Parameter::srv(5).with_visibility(ShaderVisibility::Vertex),
        Parameter::table([Range::cbv(2, 0), Range::srv(4, 3)])
            .with_visibility(ShaderVisibility::Pixel),
    ])
    .check()?;
    let t5 = Register { class: DescriptorRangeType::Srv, space: 0, index: 5 };
    let found = |stage| root.find(stage, t5).map(|binding| (binding.source, binding.count));

    assert_eq!(found(ShaderStage::Vertex), Some((RootSource::Descriptor { parameter: 0 }, 1)));
    let in_table = RootSource::Table { parameter: 1, offset: 4, volatile: false };
    assert_eq!(found(ShaderStage::Pixel), Some((in_table, 2)));
    assert_eq!(found(ShaderStage::Geometry), None);
    Ok(())
}

#[test]
fn each_broken_sampler_and_heap_cites_its_rule() {
    let plain = SamplerDesc::default();
    let comparing = SamplerDesc { filter: Filter::ComparisonAnisotropic, ..plain };
    for (sampler, rule) in [
        (SamplerDesc { max_anisotropy: 17, ..plain }, "SAMP-1"),
        (SamplerDesc { mip_lod_bias: 16.0, ..plain }, "SAMP-2"),
        (SamplerDesc { max_lod: f32::NAN, ..plain }, "SAMP-3"),
        (SamplerDesc { comparison_func: ComparisonFunc::None, ..comparing }, "SAMP-4"),
    ] {
        assert_eq!(sampler.check().map_err(|error| error.rule()), Err(rule));
    }
    for (heap, rule) in [
        (DescriptorHeapDesc::new(DescriptorHeapType::Dsv, 0), "DHEAP-1"),
        (DescriptorHeapDesc::new(DescriptorHeapType::Rtv, 1).shader_visible(), "DHEAP-3"),
        (DescriptorHeapDesc::new(DescriptorHeapType::Sampler, 2049).shader_visible(), "DHEAP-4"),
        (DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, (1 << 24) + 1), "DHEAP-5"),
    ] {
        assert_eq!(heap.check().map_err(|error| error.rule()), Err(rule));
    }
    assert_eq!(DescriptorHeapDesc::new(DescriptorHeapType::Sampler, 1 << 24).check(), Ok(()));
}

#[test]
fn each_broken_graphics_state_cites_its_rule() {
    fn element(format: Format) -> InputElementDesc {
        InputElementDesc::new("COLOR", 0, format)
    }
    type Change = fn(&mut GraphicsState);
    let cases: [(Change, &str); 14] = [
        (|it| it.topology_type = PrimitiveTopologyType::Undefined, "PSO-2"),
        (|it| it.rtv_formats = vec![COLOR; 9], "PSO-3"),
        (|it| it.rtv_formats = vec![Format::R8G8B8A8Typeless], "PSO-3"),
        (|it| it.dsv_format = Format::R32Float, "PSO-4"),
        (|it| it.sample_count = 3, "PSO-5"),
        (|it| it.rasterizer.depth_bias = f32::NAN, "PSO-6"),
        (|it| it.depth_stencil.depth_func = ComparisonFunc::None, "PSO-7"),
        (|it| *it = GraphicsState::new(&[Format::R8Uint]).with_blend(BlendMode::ALPHA), "PSO-8"),
        (|it| it.blend = BlendMode::Logic(LogicOp::Xor).into(), "PSO-9"),
        (
            |it| {
                let equation = BlendEquation::add(Blend::One, Blend::Src1Alpha);
                *it = GraphicsState::new(&[COLOR; 2]).with_blend(BlendMode::both(equation));
            },
            "PSO-10",
        ),
        (|it| it.input_layout = vec![element(Format::Bc1Unorm)], "PSO-11"),
        (|it| it.input_layout = vec![element(COLOR).with_offset(u32::MAX - 3)], "PSO-11"),
        (
            |it| it.input_layout = vec![element(COLOR), InputElementDesc::new("color", 0, COLOR)],
            "PSO-12",
        ),
        (|it| it.stream_output.entries = vec![StreamOutputEntry::new("A", 0, 5)], "PSO-13"),
    ];
    assert_eq!(state_rule(|_| ()), None);
    for (change, rule) in cases {
        assert_eq!(state_rule(change), Some(rule));
    }
}

#[test]
fn appended_input_elements_are_aligned_within_their_own_slot() -> Result<(), GraphicsStateError> {
    let state = GraphicsState::default().with_input_layout([
        InputElementDesc::new("A", 0, Format::R8Uint),
        InputElementDesc::new("B", 0, Format::R32Float).with_slot(1, InputRate::PerInstance(1)),
        InputElementDesc::new("C", 0, Format::R16Float),
        InputElementDesc::new("D", 0, Format::R32G32Float),
    ]);
    assert_eq!(state.check(RootSignatureFlags::NONE).map_err(|it| it.rule()), Err("PSO-1"));

    let checked = state.check(RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT)?;
    let offsets: Vec<_> = checked.input_layout.iter().map(|element| element.offset).collect();
    assert_eq!(offsets, [0, 0, 2, 4]);
    Ok(())
}
