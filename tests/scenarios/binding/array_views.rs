//! A shader may take a view of an array for one of a single texture, and the reverse.

use douze::Span;
use douze_tests::probe::{Access, Kind, Probe, Subject};
use douze_tests::{Gpu, Result, scenarios};

scenarios![
    either_view_reads_the_same_in_either_shader,
    either_view_is_written_the_same_by_either_shader,
];

fn either_view_reads_the_same_in_either_shader(gpu: &Gpu) -> Result<()> {
    let views = gpu.views(4)?;
    for &[single, array] in Kind::ARRAYS {
        let subject = Subject::of(gpu, array, &[10, 11, 12, 13])?;
        subject.describe_part(gpu, single, Span::one(0), views.cpu(0))?;
        subject.describe_part(gpu, array, Span::one(1), views.cpu(1))?;
        subject.describe_part(gpu, array, Span::new(2, 2), views.cpu(2))?;
        // A resource that has only one slice, or one cube.
        let alone = Subject::new(gpu, single, 14)?;
        alone.describe_part(gpu, array, Span::one(0), views.cpu(3))?;

        let [first, second] = [0, 2].map(Access::at);
        let accesses = [first, first.index(1), second, second.index(1), second.element(1)];
        for probe in Probe::all(gpu, &[single, array])? {
            // A shader of single textures stays in the view's first slice.
            let last = if probe.kind == array { 13 } else { 12 };
            assert_eq!(probe.values(gpu, &views, &accesses)?, [10, 11, 12, 14, last], "{probe}");
        }
    }
    Ok(())
}

fn either_view_is_written_the_same_by_either_shader(gpu: &Gpu) -> Result<()> {
    let views = gpu.views(2)?;
    for &[single, array] in Kind::ARRAYS.iter().filter(|pair| pair[0].is_writable()) {
        for probe in Probe::all(gpu, &[single, array])? {
            let subject = Subject::of(gpu, array, &[10, 11, 12])?;
            subject.describe_part(gpu, single, Span::one(0), views.cpu(0))?;
            subject.describe_part(gpu, array, Span::one(2), views.cpu(1))?;
            let accesses = [Access::at(0).write(5), Access::at(0).index(1).add_atomically(100)];
            assert_eq!(probe.values(gpu, &views, &accesses)?, [0, 12], "{probe}");
            let slices = [[5, 10, 10, 10], [11; 4], [112, 12, 12, 12]];
            assert_eq!(subject.words(gpu)?, slices.concat(), "{probe}");
        }
    }
    Ok(())
}
