//! A descriptor write that is refused leaves null, and never the descriptor that was there.

use douze::*;
use douze_tests::probe::{Access, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, assert_error, paint, require, scenarios, set_graphics, shader};

use super::samplers::Sampling;
use crate::drawing::draws::{PAINT_RED, RED, RGBA, canvas, flat_pipeline};

scenarios![
    a_refused_view_leaves_null,
    a_refused_counter_takes_its_view_with_it,
    a_refused_sampler_leaves_a_blank_one,
    a_refused_render_target_view_leaves_null,
    a_refused_depth_stencil_view_leaves_null,
    running_out_of_view_slots_is_an_error_that_passes,
    views_that_come_and_go_never_use_up_the_slots,
];

fn a_refused_view_leaves_null(gpu: &Gpu) -> Result<()> {
    let (views, other) = (gpu.views(2)?, gpu.another(|_| ())?);
    for probe in Probe::all(gpu, Kind::MAIN)? {
        let (kind, place) = (probe.kind, views.cpu(0));
        let (subject, foreign) = (Subject::new(gpu, kind, 7)?, Subject::new(&other, kind, 8)?);
        let past_the_end = match kind {
            Kind::Texture2d => Kind::Texture2dArray,
            Kind::Rw2d => Kind::Rw2dArray,
            _ => kind,
        };
        let other_dimension = if kind.is_buffer() { Kind::Texture2d } else { Kind::Raw };
        let refusals: [&dyn Fn() -> douze::Result<()>; 4] = [
            &|| subject.describe_part(gpu, past_the_end, Span::new(64, 64), place),
            &|| subject.describe_part(gpu, other_dimension, Span::one(0), place),
            &|| foreign.describe(gpu, place),
            &|| gpu.device.create_shader_resource_view(None, None, place),
        ];
        for (number, refusal) in refusals.iter().enumerate() {
            subject.describe(gpu, place)?;
            assert_eq!(probe.values(gpu, &views, &[Access::at(0)])?, [7], "{probe}");
            assert!(refusal().is_err(), "write {number} over {kind:?} is accepted");
            probe.assert_null(gpu, &views, &[Access::at(0)])?;
        }
        subject.assert_unwritten(gpu, 7)?;
    }
    Ok(())
}

fn a_refused_counter_takes_its_view_with_it(gpu: &Gpu) -> Result<()> {
    let (probe, views) = (Probe::new(gpu, Route::Table, Kind::RwStructured)?, gpu.views(2)?);
    let (subject, counter) =
        (Subject::at(gpu, probe.kind, 7, views.cpu(0))?, gpu.another(|_| {})?.results(2)?);
    let desc = UnorderedAccessViewDesc::structured_buffer(0, 4, 4);
    let (buffer, place) = (&subject.resource, views.cpu(0));
    assert_error!(
        gpu.device.create_unordered_access_view(buffer, Some(&counter), Some(&desc), place),
        Error::Usage(UsageError::OtherDevice { .. })
    );
    probe.assert_null(gpu, &views, &[Access::at(0)])?;
    Ok(subject.assert_unwritten(gpu, 7)?)
}

fn a_refused_sampler_leaves_a_blank_one(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.narrowed(|device| {
        device.features -= Features::SAMPLER_MIN_MAX;
    })?;
    let (sampling, samplers) =
        (Sampling::new(gpu)?, gpu.descriptors(DescriptorHeapType::Sampler, 2)?);
    let border = SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Border);
    gpu.device.create_sampler(&border, samplers.cpu(0))?;
    let before = sampling.run(&samplers, &[0, 1])?;
    assert!(before[0] == Sampling::BORDER && before[1] != Sampling::BORDER, "{before:?}");

    let bad = SamplerDesc { filter: Filter::MinimumMinMagMipPoint, ..border };
    assert!(gpu.device.create_sampler(&bad, samplers.cpu(0)).is_err());
    assert_eq!(sampling.run(&samplers, &[0, 1])?, [before[1]; 2]);
    Ok(())
}

fn a_refused_render_target_view_leaves_null(gpu: &Gpu) -> Result<()> {
    let (pipeline, targets) = (
        gpu.graphics(shader!("cover"), shader!("two_colors"), GraphicsState::new(&[RGBA; 2]))?,
        [canvas(gpu, 1, 1)?, canvas(gpu, 1, 1)?],
    );
    let [kept, refused] = &targets;
    let no_such_mip = RenderTargetViewDesc::texture_2d(RGBA, 5);
    assert_error!(
        gpu.device.create_render_target_view(
            &refused.texture,
            Some(&no_such_mip),
            refused.heap.cpu(0)
        ),
        Error::View(ViewError::MipsOutOfRange { .. })
    );
    gpu.submit(|list| {
        set_graphics(list, &pipeline);
        kept.set(list, None);
        list.om_set_render_targets(&[kept.heap.cpu(0), refused.heap.cpu(0)], None);
        paint(list, [0.5; 4], 0.0);
    })?;
    assert_ne!(kept.texels(gpu)?, [0]);
    assert_eq!(refused.texels(gpu)?, [0]);
    Ok(())
}

fn a_refused_depth_stencil_view_leaves_null(gpu: &Gpu) -> Result<()> {
    let format = Format::D32Float;
    let tests = DepthStencilDesc::read_write(ComparisonFunc::Always);
    let pipeline =
        flat_pipeline(gpu, GraphicsState::new(&[RGBA]).with_depth_stencil(format, tests))?;
    let (color, depth) = (canvas(gpu, 1, 1)?, gpu.target(ResourceDesc::texture_2d(format, 1, 1))?);
    let no_such_mip = DepthStencilViewDesc::texture_2d(format, 5);
    assert_error!(
        gpu.device.create_depth_stencil_view(&depth.texture, Some(&no_such_mip), depth.heap.cpu(0)),
        Error::View(ViewError::MipsOutOfRange { .. })
    );
    gpu.submit(|list| {
        set_graphics(list, &pipeline);
        color.set(list, Some(&depth));
        paint(list, PAINT_RED, 0.5);
    })?;
    assert_eq!((color.texels(gpu)?, depth.texels(gpu)?), (vec![RED], vec![0]));
    Ok(())
}

const SLOTS: u32 = 1024;

fn with_few_view_slots(gpu: &Gpu) -> Result<Gpu> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    Ok(gpu.narrowed(|it| it.later_limits.max_view_slots = SLOTS)?)
}

fn running_out_of_view_slots_is_an_error_that_passes(gpu: &Gpu) -> Result<()> {
    let gpu = &with_few_view_slots(gpu)?;
    let (probe, views) = (Probe::new(gpu, Route::Table, Kind::Texture2d)?, gpu.views(SLOTS + 2)?);
    let _first = Subject::at(gpu, probe.kind, 7, views.cpu(0))?;
    let (desc, mut textures) = (ResourceDesc::texture_2d(Format::R32Uint, 1, 1), Vec::new());
    let refused = loop {
        let slot = textures.len() as u32 + 1;
        assert!(slot <= SLOTS, "more views were made than there are slots");
        let texture = gpu.committed(&desc, ResourceStates::COMMON)?;
        gpu.device.copy_descriptors_simple(1, views.cpu(slot), views.cpu(0))?;
        match gpu.device.create_shader_resource_view(&texture, None, views.cpu(slot)) {
            Ok(()) => textures.push(texture),
            Err(_) => break slot,
        }
    };
    assert!(refused > SLOTS / 2, "view number {refused} was refused");
    probe.assert_null(gpu, &views, &[Access::at(refused)])?;
    assert_eq!(probe.values(gpu, &views, &[Access::at(0)])?, [7]);

    textures.drain(..16);
    let _later = Subject::at(gpu, probe.kind, 8, views.cpu(refused))?;
    assert_eq!(probe.values(gpu, &views, &[0, 1, refused].map(Access::at))?, [7, 0, 8]);
    Ok(())
}

fn views_that_come_and_go_never_use_up_the_slots(gpu: &Gpu) -> Result<()> {
    let (gpu, values) = (&with_few_view_slots(gpu)?, Vec::from_iter(1..=64));
    for kind in [Kind::Texture2dArray, Kind::Rw2dArray, Kind::Typed, Kind::RwTyped] {
        let (probe, views) = (Probe::new(gpu, Route::Table, kind)?, gpu.views(2)?);
        let subject = Subject::of(gpu, kind, &values)?;
        // That is 2,080 different views of a resource that lives on.
        for first in 0..64 {
            for count in 1..=64 - first {
                subject.describe_part(gpu, kind, Span::new(first, count), views.cpu(0))?;
            }
            if first % 16 == 15 {
                assert_eq!(probe.values(gpu, &views, &[Access::at(0)])?, [first + 1], "{probe}");
            }
        }
    }
    Ok(())
}
