//! Where views and root descriptors of buffers start and end.

use douze::{RootParameter as Parameter, *};
use douze_tests::probe::{Access, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, require, scenarios, set_compute, shader, word_bytes};

use super::null_descriptors::HUGE;

scenarios![
    a_view_starts_at_any_element_and_ends_where_it_says,
    a_constant_buffer_view_ends_where_it_says,
    a_view_of_wide_structures_or_narrow_texels_starts_at_any_of_them,
    a_root_descriptor_starts_at_any_word_and_ends_with_its_buffer,
    a_root_descriptor_never_reaches_the_next_placed_buffer,
    a_root_constant_buffer_ends_with_its_buffer,
    root_constants_past_their_parameter_are_zero,
    root_descriptors_and_views_reach_past_128_mib,
];

const ROOT_KINDS: [Kind; 4] = [Kind::Raw, Kind::Structured, Kind::RwRaw, Kind::RwStructured];

fn counting(count: u32) -> Vec<u32> {
    (100..100 + count).collect()
}

/// Every operation on elements that lie past the first `count`.
fn outside(count: u32) -> Vec<Access> {
    let elements = [0, 1, 3, 64, 100].map(|more| count + more).into_iter().chain(HUGE);
    elements.flat_map(|element| Access::at(0).element(element).every_operation()).collect()
}

/// Has `run` reach what should be words `first..first + count` of `subject`, which is [`counting`].
fn assert_span(
    gpu: &Gpu,
    (probe, subject): (&Probe, &Subject),
    Span { first, count }: Span,
    run: impl Fn(&[Access]) -> douze::Result<Vec<u32>>,
) -> Result<()> {
    let (mut words, [start, end]) =
        (subject.words(gpu)?, [0, count - 1].map(|element| Access::at(0).element(element)));
    let last = first + count - 1;
    assert_eq!(run(&[start, end])?, [100 + first, 100 + last], "{probe} from word {first}");
    let found = run(&outside(count))?;
    assert!(found.iter().all(|&value| value == 0), "{probe} from word {first} finds {found:?}");
    if probe.kind.is_writable() {
        assert_eq!(run(&[start.write(5), end.add_atomically(1000)])?, [0, 100 + last], "{probe}");
        (words[first as usize], words[last as usize]) = (5, 1100 + last);
        assert_eq!(subject.words(gpu)?, words, "{probe} from word {first}");
    }
    Ok(())
}

fn a_view_starts_at_any_element_and_ends_where_it_says(gpu: &Gpu) -> Result<()> {
    let views = gpu.views(2)?;
    for probe in Probe::all(gpu, &[&ROOT_KINDS[..], &[Kind::Typed, Kind::RwTyped]].concat())? {
        for span in [Span::new(1, 2), Span::new(3, 6), Span::new(66, 5)] {
            let subject = Subject::of(gpu, probe.kind, &counting(200))?;
            subject.describe_part(gpu, probe.kind, span, views.cpu(0))?;
            assert_eq!(probe.run(gpu, &views, &[Access::at(0)])?[0].size, span.count, "{probe}");
            assert_span(gpu, (&probe, &subject), span, |it| probe.values(gpu, &views, it))?;
        }
    }
    Ok(())
}

fn a_constant_buffer_view_ends_where_it_says(gpu: &Gpu) -> Result<()> {
    let (views, span) = (gpu.views(2)?, Span::new(64, 64));
    let subject = Subject::of(gpu, Kind::Constants, &counting(512))?;
    subject.describe_part(gpu, Kind::Constants, span, views.cpu(0))?;
    for probe in Probe::all(gpu, &[Kind::Constants])? {
        assert_span(gpu, (&probe, &subject), span, |it| probe.values(gpu, &views, it))?;
    }
    Ok(())
}

fn a_view_of_wide_structures_or_narrow_texels_starts_at_any_of_them(gpu: &Gpu) -> Result<()> {
    let views = gpu.views(2)?;
    let (words, bytes) =
        (gpu.upload(&word_bytes(&counting(64)))?, gpu.upload(&Vec::from_iter(100..200))?);
    for (kind, buffer, desc, expected) in [
        (Kind::Raw, &words, ShaderResourceViewDesc::structured_buffer(1, 1, 12), [103, 105, 0]),
        (
            Kind::Typed,
            &bytes,
            ShaderResourceViewDesc::typed_buffer(Format::R8Uint, 1, 3),
            [101, 103, 0],
        ),
        (
            Kind::Typed,
            &words,
            ShaderResourceViewDesc::typed_buffer(Format::R32G32Uint, 1, 3),
            [102, 106, 0],
        ),
    ] {
        gpu.device.create_shader_resource_view(buffer, Some(&desc), views.cpu(0))?;
        let accesses = [0, 2, 3].map(|element| Access::at(0).element(element));
        for probe in Probe::all(gpu, &[kind])? {
            assert_eq!(probe.values(gpu, &views, &accesses)?, expected, "{probe}, {desc:?}");
        }
    }
    Ok(())
}

/// Runs a root probe, once `bind` has set its arguments.
fn run_bound(
    gpu: &Gpu,
    probe: &Probe,
    accesses: &[Access],
    bind: impl FnOnce(&mut CommandList),
) -> douze::Result<Vec<u32>> {
    let findings = gpu.findings(accesses.len())?;
    gpu.submit(|list| {
        probe.set(list, &findings);
        bind(list);
        (0..).zip(accesses).for_each(|(number, &access)| probe.dispatch(list, number, access));
    })?;
    gpu.read_values(&findings)
}

/// Runs a root probe on `buffer`, from word `first` on.
fn run_root(
    gpu: &Gpu,
    probe: &Probe,
    (buffer, first): (&Resource, u32),
    accesses: &[Access],
) -> douze::Result<Vec<u32>> {
    let (parameter, offset) = (Probe::PARAMETER, 4 * u64::from(first));
    run_bound(gpu, probe, accesses, |list| match probe.kind {
        Kind::Constants => list.set_compute_root_constant_buffer_view(parameter, buffer, offset),
        kind if kind.is_writable() => {
            list.set_compute_root_unordered_access_view(parameter, buffer, offset)
        }
        _ => list.set_compute_root_shader_resource_view(parameter, buffer, offset),
    })
}

/// Checks a root descriptor at word `first` of a buffer of `words`. Buffers this small share a
/// block of memory, so the ones made around it are its neighbours.
fn assert_root_span(gpu: &Gpu, probe: &Probe, first: u32, words: u32) -> Result<()> {
    let neighbour = || Subject::new(gpu, probe.kind, 7);
    let (before, subject) = (neighbour()?, Subject::of(gpu, probe.kind, &counting(words))?);
    let neighbours = [before, neighbour()?, neighbour()?];
    let run = |accesses: &[_]| run_root(gpu, probe, (&subject.resource, first), accesses);
    assert_span(gpu, (probe, &subject), Span::new(first, words - first), run)?;
    neighbours.iter().try_for_each(|neighbour| Ok(neighbour.assert_unwritten(gpu, 7)?))
}

fn a_root_descriptor_starts_at_any_word_and_ends_with_its_buffer(gpu: &Gpu) -> Result<()> {
    for kind in ROOT_KINDS {
        let probe = Probe::new(gpu, Route::Root, kind)?;
        for (first, words) in [(0, 64), (1, 64), (3, 9), (66, 69)] {
            assert_root_span(gpu, &probe, first, words)?;
        }
    }
    Ok(())
}

fn a_root_constant_buffer_ends_with_its_buffer(gpu: &Gpu) -> Result<()> {
    let probe = Probe::new(gpu, Route::Root, Kind::Constants)?;
    assert_root_span(gpu, &probe, 0, 64)?;
    assert_root_span(gpu, &probe, 64, 128)
}

fn a_root_descriptor_never_reaches_the_next_placed_buffer(gpu: &Gpu) -> Result<()> {
    const WORDS: u32 = 16 << 10;
    let heap = gpu.heap(8 * u64::from(WORDS), HeapCategory::Buffers)?;
    let desc = ResourceDesc::buffer(4 * u64::from(WORDS))
        .with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    let sevens = vec![7; WORDS as usize];
    let place = |offset| {
        let buffer =
            gpu.device.create_placed_resource(&heap, offset, &desc, ResourceStates::COMMON)?;
        gpu.queue.upload_buffer(&buffer, 0, &word_bytes(&sevens)).map(|()| buffer)
    };
    let (first, second) = (place(0)?, place(desc.width)?);
    for kind in ROOT_KINDS {
        let (probe, last_word) = (Probe::new(gpu, Route::Root, kind)?, (&first, WORDS - 1));
        assert_eq!(run_root(gpu, &probe, last_word, &[Access::at(0)])?, [7], "{probe}");
        let found = run_root(gpu, &probe, last_word, &outside(1))?;
        assert!(found.iter().all(|&value| value == 0), "{probe} finds {found:?}");
    }
    assert!(gpu.read_words(&first)? == sevens && gpu.read_words(&second)? == sevens);
    Ok(())
}

fn root_constants_past_their_parameter_are_zero(gpu: &Gpu) -> Result<()> {
    // With an index that the shader computes.
    let parameters = [Parameter::constants(6, 1), Parameter::constants(8, 9)];
    let probe = Probe::with_parameters(gpu, Route::Root, Kind::Constants, parameters)?;
    let elements = [0, 5, 6, 7, 8, 13, 64, 511, 512].into_iter().chain(HUGE);
    let accesses: Vec<_> = elements.map(|element| Access::at(0).element(element)).collect();
    let found = run_bound(gpu, &probe, &accesses, |list| {
        list.set_compute_root_32bit_constants(Probe::PARAMETER, &counting(6), 0);
        list.set_compute_root_32bit_constants(Probe::PARAMETER + 1, &[7; 8], 0);
    })?;
    assert_eq!(found[..2], [100, 105]);
    assert!(found[2..].iter().all(|&value| value == 0), "{found:?}");

    // With fixed offsets: the shader reads constant 23 of the first, and 35 to 37 of the second.
    let parameters = [Parameter::constants(22, 3), Parameter::constants(36, 4), Parameter::uav(0)];
    let pipeline = gpu.compute(shader!("many_constants"), parameters)?;
    let results = Subject::of(gpu, Kind::RwRaw, &[9; 3])?;
    gpu.submit(|list| {
        set_compute(list, &pipeline);
        list.set_compute_root_32bit_constants(0, &counting(22), 0);
        list.set_compute_root_32bit_constants(1, &counting(36), 0);
        list.set_compute_root_unordered_access_view(2, &results.resource, 0);
        list.dispatch(1, 1, 1);
    })?;
    assert_eq!(results.words(gpu)?, [0, 135, 0]);
    Ok(())
}

/// 128 MiB is all that a storage buffer descriptor is sure to cover.
fn root_descriptors_and_views_reach_past_128_mib(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    const WORDS: u32 = 40 << 20;
    let (buffer, views) = (gpu.results(WORDS.into())?, gpu.views(2)?);
    let elements = [32 << 20, WORDS - 1];
    for (element, value) in elements.into_iter().zip([7, 8]) {
        gpu.queue.upload_buffer(&buffer, 4 * u64::from(element), &word_bytes(&[value]))?;
    }
    let [far, last, past] = [elements[0], elements[1], WORDS].map(|it| Access::at(0).element(it));
    for kind in ROOT_KINDS {
        let probe = Probe::new(gpu, Route::Root, kind)?;
        assert_eq!(run_root(gpu, &probe, (&buffer, 0), &[far, last, past])?, [7, 8, 0], "{probe}");
    }
    let all = UnorderedAccessViewDesc::raw_buffer(0, WORDS);
    gpu.device.create_unordered_access_view(&buffer, None, Some(&all), views.cpu(0))?;
    let probe = Probe::new(gpu, Route::Table, Kind::RwRaw)?;
    assert_eq!(probe.values(gpu, &views, &[far.add_atomically(2), last, past])?, [7, 8, 0]);
    assert_eq!(gpu.queue.read_buffer(&buffer, 128 << 20, 4)?, word_bytes(&[9]));
    Ok(())
}
