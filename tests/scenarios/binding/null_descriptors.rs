//! Descriptors that are blank, stale, mismatched or out of range. All of them are null: they read
//! as zero, and what is written through them goes nowhere.

use douze::{DescriptorRange as Range, RootParameter as Parameter, *};
use douze_tests::probe::{Access, DECLARED, Found, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, paint, require, scenarios, set_graphics, shader};

use crate::drawing::draws::{RGBA, canvas};

scenarios![
    a_descriptor_is_null_unless_it_is_of_the_shaders_kind,
    a_slot_that_was_never_written_or_was_blanked_is_null,
    a_dropped_resources_descriptors_are_null_whatever_takes_its_place,
    a_mismatched_neighbour_that_nothing_reads_does_no_harm,
    a_format_without_atomics_is_null_to_a_shader_that_uses_them,
    an_index_past_the_declared_array_is_null,
    an_index_past_the_root_range_is_null,
    an_index_past_the_heap_is_null,
    a_pixel_shader_samples_zero_from_a_mismatched_or_stale_descriptor,
];

/// Indices that are negative as an `int`, or that wrap round to a small one when they are scaled
/// to bytes or added to the start of a table.
pub const HUGE: [u32; 8] =
    [1 << 20, 1 << 27, 1 << 28, 1 << 29, 1 << 30, 1 << 31, u32::MAX - 1, u32::MAX];

fn a_descriptor_is_null_unless_it_is_of_the_shaders_kind(gpu: &Gpu) -> Result<()> {
    let (mut subjects, views) = (Vec::new(), gpu.views(DECLARED * Kind::ALL.len() as u32)?);
    for (table, &kind) in (0..).step_by(DECLARED as usize).zip(Kind::ALL) {
        subjects.push((table, Subject::at(gpu, kind, 100 + table, views.cpu(table))?));
    }
    for probe in Probe::all(gpu, Kind::ALL)? {
        let tables = |is_accepted| {
            let chosen = subjects.iter().filter(|it| probe.accepts(it.1.kind) == is_accepted);
            chosen.map(|it| Access::at(it.0)).collect::<Vec<_>>()
        };
        probe.assert_null(gpu, &views, &tables(false))?;
        let found = |access: &Access| Found { value: 100 + access.table, size: probe.kind.size() };
        let expected: Vec<_> = tables(true).iter().map(found).collect();
        assert_eq!(probe.run(gpu, &views, &tables(true))?, expected, "{probe}");
    }
    subjects.iter().try_for_each(|(table, subject)| Ok(subject.assert_unwritten(gpu, 100 + table)?))
}

fn a_slot_that_was_never_written_or_was_blanked_is_null(gpu: &Gpu) -> Result<()> {
    let blank = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 1);
    let blank = gpu.device.create_descriptor_heap(&blank)?;
    for probe in Probe::all(gpu, Kind::MAIN)? {
        let views = gpu.views(4)?;
        let subject = Subject::at(gpu, probe.kind, 7, views.cpu(0))?;
        subject.describe(gpu, views.cpu(1))?;
        let both = [Access::at(0), Access::at(0).index(1)];
        assert_eq!(probe.values(gpu, &views, &both)?, [7, 7], "{probe}");

        gpu.device.copy_descriptors_simple(1, views.cpu(0), blank.cpu(0))?;
        gpu.device.copy_descriptors_simple(1, views.cpu(1), views.cpu(3))?;
        probe.assert_null(gpu, &views, &[both[0], both[1], Access::at(2)])?;
        subject.assert_unwritten(gpu, 7)?;
    }
    Ok(())
}

fn a_dropped_resources_descriptors_are_null_whatever_takes_its_place(gpu: &Gpu) -> Result<()> {
    let staging = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 1);
    let staging = gpu.device.create_descriptor_heap(&staging)?;
    for probe in Probe::all(gpu, Kind::MAIN)? {
        let views = gpu.views(6)?;
        let dropped = Subject::at(gpu, probe.kind, 7, views.cpu(0))?;
        dropped.describe(gpu, staging.cpu(0))?;
        gpu.device.copy_descriptors_simple(1, views.cpu(1), staging.cpu(0))?;
        let stale = [Access::at(0), Access::at(0).index(1), Access::at(2)];
        assert_eq!(probe.values(gpu, &views, &stale)?, [7, 7, 0], "{probe}");
        drop(dropped);

        // These take over its memory, and whatever else it had.
        let successors = [4, 5].map(|slot| Subject::at(gpu, probe.kind, 8, views.cpu(slot)));
        gpu.device.copy_descriptors_simple(1, views.cpu(2), staging.cpu(0))?;
        probe.assert_null(gpu, &views, &stale)?;
        assert_eq!(probe.values(gpu, &views, &[Access::at(4)])?, [8], "{probe}");
        for successor in successors {
            successor?.assert_unwritten(gpu, 8)?;
        }
    }
    Ok(())
}

fn a_mismatched_neighbour_that_nothing_reads_does_no_harm(gpu: &Gpu) -> Result<()> {
    let views = gpu.views(2)?;
    let neighbours = Kind::MAIN.iter().map(|&kind| Subject::new(gpu, kind, 8));
    let neighbours = neighbours.collect::<douze::Result<Vec<_>>>()?;
    for probe in Probe::all(gpu, Kind::MAIN)? {
        let _subject = Subject::at(gpu, probe.kind, 7, views.cpu(0))?;
        for neighbour in &neighbours {
            neighbour.describe(gpu, views.cpu(1))?;
            let found = probe.values(gpu, &views, &[Access::at(0)])?;
            assert_eq!(found, [7], "{probe} beside {:?}", neighbour.kind);
        }
    }
    Ok(())
}

fn a_format_without_atomics_is_null_to_a_shader_that_uses_them(gpu: &Gpu) -> Result<()> {
    let (views, state) = (gpu.views(2)?, ResourceStates::UNORDERED_ACCESS);
    let desc = ResourceDesc::texture_2d(Format::R8Uint, 4, 1);
    let texture = gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS), state)?;
    gpu.queue.upload_texture(&texture, state, &[7; 4])?;
    gpu.device.create_unordered_access_view(&texture, None, None, views.cpu(0))?;
    let buffer = Subject::new(gpu, Kind::RwTyped, 7)?;
    let bytes = UnorderedAccessViewDesc::typed_buffer(Format::R8Uint, 0, 256);
    gpu.device.create_unordered_access_view(&buffer.resource, None, Some(&bytes), views.cpu(1))?;

    for probe in Probe::all(gpu, &[Kind::Rw2d, Kind::RwTyped])? {
        probe.assert_null(gpu, &views, &[Access::at(0), Access::at(0).index(1)])?;
    }
    assert_eq!(gpu.queue.read_texture(&texture, state)?, [7; 4]);
    Ok(buffer.assert_unwritten(gpu, 7)?)
}

/// Fills a heap of eight with good views, and checks that a table at descriptor 2 reaches the
/// first `reach` from there on, and nothing else.
fn assert_reach(gpu: &Gpu, probe: &Probe, reach: u32) -> Result<()> {
    let (views, subject) = (gpu.views(8)?, Subject::new(gpu, probe.kind, 7)?);
    (0..8).try_for_each(|slot| subject.describe(gpu, views.cpu(slot)))?;
    let at = |index| Access::at(2).index(index);
    assert_eq!(probe.values(gpu, &views, &[at(0), at(reach - 1)])?, [7, 7], "{probe}");
    let outside: Vec<_> = [reach, reach + 1, 8, 14].into_iter().chain(HUGE).map(at).collect();
    probe.assert_null(gpu, &views, &outside)?;
    Ok(subject.assert_unwritten(gpu, 7)?)
}

fn an_index_past_the_declared_array_is_null(gpu: &Gpu) -> Result<()> {
    for &kind in Kind::MAIN {
        let longer = Parameter::table([kind.range(2 * DECLARED)]);
        assert_reach(gpu, &Probe::with_parameters(gpu, Route::Table, kind, [longer])?, DECLARED)?;
    }
    Ok(())
}

fn an_index_past_the_root_range_is_null(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    for &kind in Kind::MAIN {
        let bounded = Parameter::table([kind.range(3), Range::srv(2, 0).with_space(9)]);
        assert_reach(gpu, &Probe::with_parameters(gpu, Route::Range, kind, [bounded])?, 3)?;
    }
    Ok(())
}

fn an_index_past_the_heap_is_null(gpu: &Gpu) -> Result<()> {
    for probe in Probe::all(gpu, Kind::MAIN)? {
        if probe.route != Route::Table {
            assert_reach(gpu, &probe, 6)?;
        }
        // The heaps on either side may be neighbours in memory.
        let (heaps, subject) =
            ([gpu.views(4)?, gpu.views(4)?, gpu.views(4)?], Subject::new(gpu, probe.kind, 7)?);
        for heap in &heaps {
            (0..4).try_for_each(|slot| subject.describe(gpu, heap.cpu(slot)))?;
        }
        assert_eq!(probe.values(gpu, &heaps[1], &[Access::at(3)])?, [7], "{probe}");
        let mut outside = vec![Access::at(3).index(1), Access::at(4), Access::at(8)];
        outside.extend(HUGE.map(|table| Access::at(table).index(1)));
        probe.assert_null(gpu, &heaps[1], &outside)?;
        subject.assert_unwritten(gpu, 7)?;
    }
    Ok(())
}

fn a_pixel_shader_samples_zero_from_a_mismatched_or_stale_descriptor(gpu: &Gpu) -> Result<()> {
    let pipeline =
        gpu.graphics(shader!("cover"), shader!("textured"), GraphicsState::new(&[RGBA]))?;
    let (views, target) = (gpu.views(5)?, canvas(gpu, 1, 1)?);
    let picture = |slot| {
        let texture = gpu.texture_of(RGBA, 1, &[0x0403_0201])?;
        gpu.device.create_shader_resource_view(&texture, None, views.cpu(slot)).map(|()| texture)
    };
    let _good = picture(0)?;
    let _wrong = [
        Subject::at(gpu, Kind::Texture2d, 7, views.cpu(1))?,
        Subject::at(gpu, Kind::Raw, 7, views.cpu(2))?,
    ];
    let dropped = picture(3)?;
    gpu.queue.wait_idle()?;
    drop(dropped);

    // Descriptor 4 is blank, and there is no descriptor 5.
    for table in (1..=5).flat_map(|table| [0, table]) {
        gpu.submit(|list| {
            list.set_descriptor_heaps(&[&views]);
            set_graphics(list, &pipeline);
            list.set_graphics_root_descriptor_table(1, views.gpu(table));
            target.set(list, None);
            paint(list, [0.0; 4], 0.0);
        })?;
        let expected = if table == 0 { 0x0403_0201 } else { 0 };
        assert_eq!(target.texels(gpu)?, [expected], "descriptor {table}");
    }
    Ok(())
}
