//! Programs that run safely and get other values than they meant to.

use douze::{DescriptorRange as Range, ResourceStates as S, RootParameter as Parameter, *};
use douze_frame::{Frame, Planner};
use douze_tests::{Gpu, Profile, Result, paint, require, scenarios, set_graphics, shader};

use super::{assert_finds, clear, either, read, write};
use crate::binding::descriptors::{load, load_parameters, number, start_loading};

scenarios![
    a_descriptor_that_is_blank_dropped_or_of_another_kind,
    a_target_that_is_blank_or_dropped,
    a_depth_test_with_no_depth_view,
    constants_that_are_shorter_than_the_shader_reads,
    constants_past_their_start_that_are_overwritten_in_flight,
    a_stride_that_differs_from_the_shaders,
    a_comparison_through_an_ordinary_sampler,
    a_transient_that_is_read_before_anything_wrote_it,
];

const PICTURE: ResourceDesc = ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 1, 1);

fn a_descriptor_that_is_blank_dropped_or_of_another_kind(gpu: &Gpu) -> Result<()> {
    let (pipeline, results) =
        (gpu.compute(shader!("load"), load_parameters(true))?, gpu.results(1)?);
    let null = ShaderResourceViewDesc::texture_2d(Format::R32Uint);
    let picture = gpu.committed(&PICTURE, S::COMMON)?;
    let story = |legal, spoil: &dyn Fn(&DescriptorHeap) -> douze::Result<()>| {
        let views = gpu.views(1)?;
        match legal {
            true => gpu.device.create_shader_resource_view(None, Some(&null), views.cpu(0))?,
            false => spoil(&views)?,
        }
        gpu.submit(|list| {
            start_loading(list, &pipeline, &views, &results);
            load(list, 0, views.gpu(0));
        })
    };
    let report =
        assert_finds!(gpu, Finding::BlankDescriptor { .. }, |legal| story(legal, &|_| Ok(())));
    assert!(report.to_string().contains("t0 reads null"), "{report}");
    assert_eq!((report.finding.severity(), report.location.file()), (Severity::Warning, file!()));
    let dropped =
        |views: &DescriptorHeap| number(gpu, 7, views.cpu(0)).map(drop).and(gpu.device.wait_idle());
    assert_finds!(gpu, Finding::DroppedDescriptor { .. }, |legal| story(legal, &dropped));
    let of_floats = |views: &DescriptorHeap| {
        gpu.device.create_shader_resource_view(&picture, None, views.cpu(0))
    };
    assert_finds!(gpu, Finding::MismatchedDescriptor { .. }, |legal| story(legal, &of_floats));
    Ok(())
}

fn a_target_that_is_blank_or_dropped(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::MissingTarget { index: 1 }, |legal| {
        let heap = gpu.descriptors(DescriptorHeapType::Rtv, 2)?;
        gpu.device.create_render_target_view(None, None, heap.cpu(0))?;
        gpu.submit(|list| list.om_set_render_targets(&[heap.cpu(either(legal, 0, 1))], None))
    });
    assert_finds!(gpu, Finding::MissingTarget { index: 0 }, |legal| {
        let douze_tests::Target { texture, heap } = gpu.target(PICTURE)?;
        let _kept = legal.then_some(texture);
        gpu.submit(|list| list.om_set_render_targets(&[heap.cpu(0)], None))
    });
    Ok(())
}

fn a_depth_test_with_no_depth_view(gpu: &Gpu) -> Result<()> {
    let state = GraphicsState {
        dsv_format: Format::D32Float,
        depth_stencil: DepthStencilDesc::read_write(ComparisonFunc::Less),
        ..GraphicsState::new(&[PICTURE.format])
    };
    let pipeline = gpu.graphics(shader!("cover"), shader!("flat"), state)?;
    pipeline.set_name("opaque");
    let (target, depth) =
        (gpu.target(PICTURE)?, gpu.target(ResourceDesc { format: Format::D32Float, ..PICTURE })?);
    let report = assert_finds!(gpu, Finding::DepthTestWithoutView, |legal: bool| {
        gpu.submit(|list| {
            set_graphics(list, &pipeline);
            target.set(list, legal.then_some(&depth));
            paint(list, [0.0; 4], 0.0);
        })
    });
    assert_eq!(report.resource, "\"opaque\"");
    Ok(())
}

/// Runs `pipeline` with as many zeros as it has root constants, and with its table at the start of
/// `views`. `set_more` sets any other argument.
fn dispatch(
    gpu: &Gpu,
    pipeline: &PipelineState,
    views: &DescriptorHeap,
    set_more: impl FnOnce(&mut CommandList),
) -> douze::Result<()> {
    let results = gpu.results(1)?;
    gpu.submit(|list| {
        start_loading(list, pipeline, views, &results);
        list.set_compute_root_32bit_constant(0, 0, 0);
        list.set_compute_root_descriptor_table(2, views.gpu(0));
        set_more(list);
        list.dispatch(1, 1, 1);
    })
}

fn with_table(constants: u32, range: Range) -> [Parameter; 3] {
    [Parameter::constants(constants, 0), Parameter::uav(0), Parameter::table([range])]
}

fn read_constants(
    gpu: &Gpu,
    root_constants: u32,
    buffer: &Resource,
    size: u32,
) -> douze::Result<()> {
    let pipeline =
        gpu.compute(shader!("debug_constants"), with_table(root_constants, Range::cbv(1, 1)))?;
    let views = gpu.views(1)?;
    gpu.device.create_constant_buffer_view(
        buffer,
        &ConstantBufferViewDesc::new(0, size),
        views.cpu(0),
    )?;
    dispatch(gpu, &pipeline, &views, |_| {})
}

fn constants_that_are_shorter_than_the_shader_reads(gpu: &Gpu) -> Result<()> {
    let buffer = &gpu.upload(&[0; 512])?;
    let words = |legal| read_constants(gpu, either(legal, 2, 1), buffer, 512);
    assert_finds!(gpu, Finding::ShortRootConstants { given: 1, needed: 2, .. }, words);
    let bytes = |legal| read_constants(gpu, 2, buffer, either(legal, 512, 256));
    assert_finds!(gpu, Finding::ShortConstantBuffer { given: 256, needed: 276, .. }, bytes);

    let parameters = with_table(2, Range::srv(1, 9)).into_iter().chain([Parameter::cbv(1)]);
    let (pipeline, views) = (gpu.compute(shader!("debug_constants"), parameters)?, gpu.views(1)?);
    assert_finds!(gpu, Finding::ShortConstantBuffer { given: 256, .. }, |legal| {
        dispatch(gpu, &pipeline, &views, |list| {
            list.set_compute_root_constant_buffer_view(3, buffer, either(legal, 0, 256))
        })
    });
    Ok(())
}

fn constants_past_their_start_that_are_overwritten_in_flight(gpu: &Gpu) -> Result<()> {
    assert_finds!(gpu, Finding::CpuRace { .. }, |legal| {
        let buffer = gpu.upload(&[0; 512])?;
        read_constants(gpu, 2, &buffer, 512)?;
        buffer.write(either(legal, 276, 272), &[1; 4])
    });
    Ok(())
}

fn a_stride_that_differs_from_the_shaders(gpu: &Gpu) -> Result<()> {
    require!(
        !matches!(gpu.profile, Profile::Dxil | Profile::Dxbc),
        "a shader that gives its stride"
    );
    let pipeline = gpu.compute(shader!("debug_structures"), with_table(1, Range::srv(1, 2)))?;
    assert_finds!(gpu, Finding::WrongStride { given: 12, needed: 16, .. }, |legal| {
        let (views, particles) = (gpu.views(1)?, gpu.buffer(64)?);
        let view = ShaderResourceViewDesc::structured_buffer(0, 4, either(legal, 16, 12));
        gpu.device.create_shader_resource_view(&particles, Some(&view), views.cpu(0))?;
        dispatch(gpu, &pipeline, &views, |_| {})
    });
    Ok(())
}

fn a_comparison_through_an_ordinary_sampler(gpu: &Gpu) -> Result<()> {
    let (views, samplers) = (gpu.views(1)?, gpu.descriptors(DescriptorHeapType::Sampler, 1)?);
    let desc = ResourceDesc::texture_2d(Format::R32Typeless, 1, 1)
        .with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let shadow = gpu.committed(&desc, S::NON_PIXEL_SHADER_RESOURCE)?;
    let view = ShaderResourceViewDesc::texture_2d(Format::R32Float);
    gpu.device.create_shader_resource_view(&shadow, Some(&view), views.cpu(0))?;
    for is_static in [true, false] {
        assert_finds!(gpu, Finding::WrongSamplerMode { .. }, |legal| {
            let filter = either(legal, Filter::ComparisonMinMagMipPoint, Filter::MinMagMipPoint);
            let sampler = SamplerDesc {
                comparison_func: ComparisonFunc::Less,
                ..SamplerDesc::new(filter, TextureAddressMode::Clamp)
            };
            gpu.device.create_sampler(&sampler, samplers.cpu(0))?;
            let table = Parameter::table([Range::sampler(1, is_static.into())]);
            let root =
                RootSignatureDesc::new(with_table(1, Range::srv(1, 3)).into_iter().chain([table]));
            let root =
                root.with_static_sampler(StaticSamplerDesc::new((!is_static).into(), sampler));
            let root = gpu.device.create_root_signature(&root)?;
            let pipeline = gpu.device.create_compute_pipeline_state(&ComputePipelineDesc::new(
                &root,
                shader!("debug_compare"),
            ))?;
            dispatch(gpu, &pipeline, &views, |list| {
                list.set_descriptor_heaps(&[&views, &samplers]);
                list.set_compute_root_descriptor_table(3, samplers.gpu(0));
            })
        });
    }
    Ok(())
}

fn a_transient_that_is_read_before_anything_wrote_it(gpu: &Gpu) -> Result<()> {
    let target = PICTURE.with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    for (desc, state) in [
        (ResourceDesc::buffer(16), S::COPY_DEST),
        (PICTURE, S::COPY_DEST),
        (target, S::RENDER_TARGET),
    ] {
        let (gpu, mut frame) = (&gpu.another(|_| {})?, Frame::new());
        let transient = frame.transient("lit", desc);
        let writing = frame.pass("write").writes(transient, state).id();
        let reading = frame.pass("read").reads(transient, S::COPY_SOURCE).id();
        let plan = Planner::new(&gpu.device).plan(&frame)?;
        let resource = plan.resource(transient)?;
        let report = assert_finds!(gpu, Finding::ReadBeforeWrite, |legal| {
            gpu.submit(|list| {
                plan.begin_pass(writing, list).unwrap();
                match (legal, state) {
                    (true, S::COPY_DEST) => write(gpu, list, resource),
                    (true, _) => clear(gpu, list, resource),
                    (false, _) => {}
                }
                plan.begin_pass(reading, list).unwrap();
                read(gpu, list, resource);
                plan.end_pass(reading, list).unwrap();
            })
        });
        assert_eq!((&report.resource[..], report.cause.kind), ("\"lit\"", CauseKind::Discard));
    }
    Ok(())
}
