//! Stream output and its filled sizes.

use douze::{ResourceStates as States, *};
use douze_tests::{
    Gpu, Result, assert_error, paint, require, scenarios, set_graphics, set_viewport, shader,
    shaders_have_semantics, word_bytes,
};

use super::draws::{PAINT_RED, RED, RGBA, canvas, flat_pipeline};

scenarios![
    draws_append_across_passes_pipelines_and_lists,
    a_full_view_drops_whole_primitives_and_nothing_leaves_it,
    a_second_pipeline_stays_within_its_own_view,
    a_vertex_past_the_devices_limits_is_refused,
    entries_fill_several_buffers_and_leave_gaps_alone,
    the_filled_size_of_a_geometry_shader_drives_an_indirect_draw,
    statistics_count_the_primitives_written_and_those_that_needed_room,
    bad_views_and_missing_slots_are_diagnosed,
];

const UNTOUCHED: u32 = 7777;

fn numbers(start_component: u8, count: u8, output_slot: u8) -> StreamOutputEntry {
    let name = if shaders_have_semantics() { "NUMBERS" } else { "LOCATION" };
    StreamOutputEntry { start_component, output_slot, ..StreamOutputEntry::new(name, 0, count) }
}

fn capturing(
    gpu: &Gpu,
    geometry_shader: Option<&Shader>,
    mut state: GraphicsState,
    desc: StreamOutputDesc,
) -> Result<PipelineState> {
    require!(
        gpu.device.capabilities().features.contains(Features::TRANSFORM_FEEDBACK),
        "stream output"
    );
    let root = RootSignatureDesc::new([RootParameter::constants(1, 0)])
        .with_flags(RootSignatureFlags::ALLOW_STREAM_OUTPUT);
    let (root, vertex) = (gpu.device.create_root_signature(&root)?, shader!("numbered"));
    state.stream_output = desc;
    let desc = GraphicsPipelineDesc {
        geometry_shader,
        ..GraphicsPipelineDesc::new(&root, vertex, None, state)
    };
    Ok(gpu.device.create_graphics_pipeline_state(&desc)?)
}

/// Captures `entries` of each triangle's vertices, and rasterises nothing.
fn triangles(gpu: &Gpu, entries: &[StreamOutputEntry], strides: &[u32]) -> Result<PipelineState> {
    let desc = StreamOutputDesc {
        entries: entries.into(),
        strides: strides.into(),
        rasterized_stream: None,
    };
    capturing(gpu, None, GraphicsState::default(), desc)
}

/// A filled size, and then `words` that nothing has written.
fn stream_buffer(gpu: &Gpu, filled: u32, words: usize) -> Result<Resource> {
    let buffer = gpu.buffer(4 + 4 * words as u64)?;
    gpu.queue.upload_buffer(
        &buffer,
        0,
        &word_bytes(&[vec![filled], vec![UNTOUCHED; words]].concat()),
    )?;
    Ok(buffer)
}

fn view(buffer: &Resource, words: u64) -> StreamOutputBufferView<'_> {
    StreamOutputBufferView {
        buffer,
        offset: 4,
        size_in_bytes: 4 * words,
        filled_size_buffer: buffer,
        filled_size_offset: 0,
    }
}

fn stream(list: &mut CommandList, pipeline: &PipelineState, first: u32, vertex_count: u32) {
    set_graphics(list, pipeline);
    list.set_graphics_root_32bit_constant(0, first, 0);
    list.draw_instanced(vertex_count, 1, 0, 0);
}

fn draws_append_across_passes_pipelines_and_lists(gpu: &Gpu) -> Result<()> {
    let (plain, hundreds) =
        (triangles(gpu, &[numbers(0, 1, 0)], &[])?, triangles(gpu, &[numbers(1, 1, 0)], &[])?);
    let flat = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let (buffer, target) = (stream_buffer(gpu, 4, 20)?, canvas(gpu, 1, 1)?);
    let first = gpu.record(CommandListType::Direct, |list| {
        target.set(list, None);
        list.so_set_targets(0, &[Some(view(&buffer, 20))]);
        stream(list, &plain, 10, 3);
        stream(list, &plain, 20, 3);
        stream(list, &hundreds, 30, 3);
        set_graphics(list, &flat);
        paint(list, PAINT_RED, 0.0);
        stream(list, &plain, 40, 3);
        list.resource_barrier(&[ResourceBarrier::Uav(None)]);
        stream(list, &plain, 50, 3);
        list.so_set_targets(0, &[None]);
        stream(list, &plain, 99, 3);
    })?;
    let second = gpu.record(CommandListType::Direct, |list| {
        list.so_set_targets(0, &[Some(view(&buffer, 20))]);
        stream(list, &plain, 60, 3);
    })?;
    gpu.queue.execute_command_lists(&[&first, &second])?;
    let appended = [10, 20, 130, 40, 50, 60].into_iter().flat_map(|first| first..first + 3);
    let expected: Vec<_> =
        [4 * 19, UNTOUCHED].into_iter().chain(appended).chain([UNTOUCHED]).collect();
    assert_eq!(gpu.read_words(&buffer)?, expected);
    assert_eq!(target.texels(gpu)?, [RED]);
    Ok(())
}

fn a_full_view_drops_whole_primitives_and_nothing_leaves_it(gpu: &Gpu) -> Result<()> {
    let pipeline = triangles(gpu, &[numbers(0, 1, 0)], &[])?;
    let unwritten = |filled| [filled, UNTOUCHED, UNTOUCHED, UNTOUCHED];
    let past_the_end = [24, 1 << 31, u32::MAX - 3].map(|filled| (filled, unwritten(20)));
    for (filled, expected) in
        [(0, [12, 1, 2, 3]), (12, unwritten(12))].into_iter().chain(past_the_end)
    {
        let buffer = stream_buffer(gpu, filled, 12)?;
        gpu.run(|list| {
            list.so_set_targets(0, &[Some(view(&buffer, 5))]);
            stream(list, &pipeline, 1, 9);
        })?;
        assert_eq!(gpu.read_words(&buffer)?, [&expected[..], &[UNTOUCHED; 9]].concat());
    }
    Ok(())
}

fn a_second_pipeline_stays_within_its_own_view(gpu: &Gpu) -> Result<()> {
    let [to_first, to_second] = [0, 1].map(|slot| triangles(gpu, &[numbers(0, 1, slot)], &[]));
    let (to_first, to_second) = (to_first?, to_second?);
    let (first, second) = (stream_buffer(gpu, 0, 3)?, stream_buffer(gpu, u32::MAX - 3, 3)?);
    gpu.run(|list| {
        list.so_set_targets(0, &[Some(view(&first, 3)), Some(view(&second, 3))]);
        stream(list, &to_first, 1, 3);
        stream(list, &to_second, 4, 3);
    })?;
    assert_eq!(gpu.read_words(&first)?, [12, 1, 2, 3]);
    assert_eq!(gpu.read_words(&second)?, [12, UNTOUCHED, UNTOUCHED, UNTOUCHED]);
    Ok(())
}

fn a_vertex_past_the_devices_limits_is_refused(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.narrowed(|device| {
        let limits = &mut device.later_limits;
        limits.max_transform_feedback_stride = 32;
        limits.max_transform_feedback_entry_end = 12;
        limits.max_transform_feedback_vertex_size = 20;
    })?;
    triangles(gpu, &[numbers(0, 3, 0), numbers(0, 2, 1)], &[32])?;
    for (entries, stride, limit) in [
        (vec![numbers(0, 1, 0)], 36, 32),
        (vec![numbers(0, 4, 0)], 32, 12),
        (vec![numbers(0, 3, 0), numbers(0, 3, 1)], 32, 20),
    ] {
        let error = triangles(gpu, &entries, &[stride]).unwrap_err().to_string();
        assert!(error.contains(&format!("this device allows {limit} [LINK-11]")), "{error}");
    }
    Ok(())
}

fn entries_fill_several_buffers_and_leave_gaps_alone(gpu: &Gpu) -> Result<()> {
    let position =
        StreamOutputEntry { output_slot: 2, ..StreamOutputEntry::new("SV_Position", 0, 2) };
    let entries = [numbers(3, 1, 0), StreamOutputEntry::gap(1), numbers(1, 2, 0), position];
    let pipeline = triangles(gpu, &entries, &[20, 0, 8])?;
    let (first, third, sizes) =
        (stream_buffer(gpu, 0, 15)?, stream_buffer(gpu, 0, 6)?, gpu.buffer(8)?);
    let apart = StreamOutputBufferView {
        filled_size_buffer: &sizes,
        filled_size_offset: 4,
        ..view(&third, 6)
    };
    gpu.run(|list| {
        list.so_set_targets(0, &[Some(view(&first, 15)), None, Some(apart)]);
        stream(list, &pipeline, 0, 3);
    })?;
    let vertices = (0..3).flat_map(|n| [300 + n, UNTOUCHED, 100 + n, 200 + n, UNTOUCHED]);
    assert_eq!(gpu.read_words(&first)?, Vec::from_iter([60].into_iter().chain(vertices)));
    assert_eq!(gpu.read_words(&third)?, [0.0, -1.0, 1.0, 3.0, 1.0, -1.0, -3.0].map(f32::to_bits));
    assert_eq!(gpu.read_words(&sizes)?, [0, 24]);
    Ok(())
}

fn the_filled_size_of_a_geometry_shader_drives_an_indirect_draw(gpu: &Gpu) -> Result<()> {
    let points = GraphicsState::default().with_topology_type(PrimitiveTopologyType::Point);
    let desc = StreamOutputDesc { entries: vec![numbers(0, 1, 0)], ..Default::default() };
    let doubling = capturing(gpu, Some(shader!("twice")), points, desc)?;
    let counting =
        gpu.graphics(shader!("cover"), shader!("count_pixels"), GraphicsState::default())?;
    let signature = CommandSignatureDesc::new(IndirectArgumentType::Draw).check()?;
    let (buffer, arguments, results) =
        (stream_buffer(gpu, 0, 5)?, gpu.buffer(16)?, gpu.results(4)?);
    gpu.queue.upload_buffer(&arguments, 0, &word_bytes(&[3, 0, 0, 0]))?;
    let as_instances = StreamOutputBufferView {
        filled_size_buffer: &arguments,
        filled_size_offset: 4,
        ..view(&buffer, 5)
    };
    gpu.run(|list| {
        set_viewport(list, 1, 1);
        set_graphics(list, &doubling);
        list.ia_set_primitive_topology(PrimitiveTopology::PointList);
        list.set_graphics_root_32bit_constant(0, 1, 0);
        list.so_set_targets(0, &[Some(as_instances)]);
        list.draw_instanced(2, 1, 0, 0);
        list.transition(&arguments, States::STREAM_OUT, States::INDIRECT_ARGUMENT);

        set_graphics(list, &counting);
        list.set_graphics_root_32bit_constants(0, &[0; 5], 0);
        list.set_graphics_root_unordered_access_view(2, &results, 0);
        // SAFETY: the draw has no indices.
        unsafe { list.execute_indirect(&signature, 1, &arguments, 0, None) };
    })?;
    assert_eq!(gpu.read_words(&buffer)?, [0, 1, 1001, 2, 1002, UNTOUCHED]);
    assert_eq!(gpu.read_words(&results)?[0], 16);
    Ok(())
}

fn bad_views_and_missing_slots_are_diagnosed(gpu: &Gpu) -> Result<()> {
    use DrawError as E;
    type View<'a> = StreamOutputBufferView<'a>;
    let pipeline = triangles(gpu, &[numbers(0, 1, 0), numbers(0, 1, 1)], &[])?;
    let (buffer, foreign) = (gpu.buffer(36)?, gpu.another(|_| {})?.buffer(36)?);
    let good = view(&buffer, 8);
    let draw_with = |slot, views: &[Option<View>]| {
        gpu.record(CommandListType::Direct, |list| {
            list.so_set_targets(slot, views);
            stream(list, &pipeline, 0, 3);
        })
    };
    let set = |view| draw_with(0, &[Some(view)]);
    assert_error!(set(good), Error::Draw(E::StreamOutputNotSet { slot: 1 }));
    let never_set = gpu.record(CommandListType::Direct, |list| stream(list, &pipeline, 0, 3));
    assert_error!(never_set, Error::Draw(E::StreamOutputNotSet { slot: 0 }));
    for slot in [3, u32::MAX] {
        assert_error!(draw_with(slot, &[None; 2]), Error::Draw(E::StreamOutputSlots { .. }));
    }
    for bad in [View { offset: 2, ..good }, View { filled_size_offset: 1, ..good }] {
        assert_error!(set(bad), Error::Draw(E::StreamOutputAlignment { .. }));
    }
    for bad in [View { size_in_bytes: u64::MAX, ..good }, View { filled_size_offset: 36, ..good }] {
        assert_error!(set(bad), Error::Usage(UsageError::OutOfBounds { .. }));
    }
    assert_error!(
        set(View { filled_size_offset: 32, ..good }),
        Error::Draw(E::FilledSizeAmongVertices { offset: 32 })
    );
    assert_error!(
        set(View { filled_size_buffer: &foreign, ..good }),
        Error::Usage(UsageError::OtherDevice { .. })
    );
    let on_compute =
        gpu.record(CommandListType::Compute, |list| list.so_set_targets(0, &[Some(good)]));
    assert_error!(on_compute, Error::Usage(UsageError::WrongListType { .. }));

    let lesser = gpu.narrowed(|it| it.later_limits.max_transform_feedback_size = 16)?;
    let buffer = lesser.buffer(36)?;
    let too_large = lesser
        .record(CommandListType::Direct, |list| list.so_set_targets(0, &[Some(view(&buffer, 8))]));
    assert_error!(too_large, Error::Draw(E::StreamOutputTooLarge { size: 32, limit: 16 }));
    Ok(())
}

fn statistics_count_the_primitives_written_and_those_that_needed_room(gpu: &Gpu) -> Result<()> {
    use QueryType::{SoStatisticsStream0 as First, SoStatisticsStream1 as Second};
    require!(gpu.device.has_queries(QueryHeapType::SoStatistics), "stream-output statistics");
    let (plain, hundreds) =
        (triangles(gpu, &[numbers(0, 1, 0)], &[])?, triangles(gpu, &[numbers(1, 1, 0)], &[])?);
    let flat = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let heap = gpu.device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::SoStatistics, 3))?;
    let (buffer, target) = (stream_buffer(gpu, 0, 9)?, canvas(gpu, 1, 1)?);
    let readback = gpu.readback(First.result_size(3))?;
    gpu.run(|list| {
        target.set(list, None);
        list.so_set_targets(0, &[Some(view(&buffer, 9))]);
        list.begin_query(&heap, First, 0);
        list.begin_query(&heap, Second, 2);
        stream(list, &plain, 0, 6);
        list.begin_query(&heap, First, 1);
        set_graphics(list, &flat);
        paint(list, PAINT_RED, 0.0);
        stream(list, &hundreds, 0, 12);
        for (query, index) in [(First, 0), (First, 1), (Second, 2)] {
            list.end_query(&heap, query, index);
        }
        list.resolve_query_data(&heap, First, 0, 2, &readback, 0);
        list.resolve_query_data(&heap, Second, 2, 1, &readback, 32);
    })?;
    assert_eq!(gpu.read_u64s(&readback)?, [3, 6, 1, 4, 0, 0]);
    Ok(())
}
