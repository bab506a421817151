//! Draws and dispatches whose arguments, and whose number, the GPU reads.

use douze::ash::vk;
use douze::{IndirectArgumentType as Argument, ResourceStates as States, *};
use douze_tests::{
    Gpu, Result, assert_error, scenarios, set_compute, set_graphics, set_viewport, shader,
    word_bytes,
};

scenarios![
    indirect_draws_stop_at_the_smaller_of_the_count_and_the_maximum,
    indirect_draws_work_without_count_buffers_or_multiple_draws_in_vulkan,
    indirect_dispatches_stop_at_the_count_on_a_compute_queue,
    bad_signatures_are_refused_by_rule,
    arguments_out_of_bounds_or_in_the_wrong_place_spoil_the_list,
];

/// A count, or none, and how many of at most three commands then run.
const COUNTS: [(Option<u32>, usize); 5] =
    [(None, 3), (Some(0), 0), (Some(2), 2), (Some(4), 3), (Some(60_000), 3)];

/// A buffer and a recording step that has the GPU write `words` there, ready to be executed.
fn produced(gpu: &Gpu, words: &[u32]) -> Result<(Resource, impl Fn(&mut CommandList) + use<>)> {
    let (source, buffer) = (gpu.upload(&word_bytes(words))?, gpu.buffer(4 * words.len() as u64)?);
    Ok((buffer.clone(), move |list: &mut CommandList| {
        list.copy_resource(&buffer, &source);
        list.transition(&buffer, States::COPY_DEST, States::INDIRECT_ARGUMENT);
    }))
}

fn indirect_draws_stop_at_the_smaller_of_the_count_and_the_maximum(gpu: &Gpu) -> Result<()> {
    // Older validation layers take an indirect draw to read all that follows its vertices and
    // indices in a Vulkan buffer, so these have a heap to themselves.
    let desc = HeapDesc::new(3 << 16, HeapType::Upload).with_flags(HeapFlags::ALLOW_ONLY_BUFFERS);
    let heap = gpu.device.create_heap(&desc)?;
    let input = |place: u64, words: &[u32]| -> Result<Resource> {
        let desc = ResourceDesc::buffer(4 * words.len() as u64);
        let buffer =
            gpu.device.create_placed_resource(&heap, place << 16, &desc, States::GENERIC_READ)?;
        buffer.write(0, &word_bytes(words))?;
        Ok(buffer)
    };
    let (slots, tags) = (input(0, &[9, 0, 1, 2, 3])?, input(1, &[10, 11, 12, 13])?);
    let indices = input(2, &[5, 6, 7, 8])?;
    let state = GraphicsState::default()
        .with_topology_type(PrimitiveTopologyType::Point)
        .with_input_layout([
            InputElementDesc::at_location(0, Format::R32Uint),
            InputElementDesc::at_location(1, Format::R32Uint)
                .with_slot(1, InputRate::PerInstance(1)),
        ]);
    let pipeline = gpu.graphics(shader!("record_vulkan_ids"), None, state)?;
    for command in [Argument::Draw, Argument::DrawIndexed] {
        let signature = gpu
            .device
            .create_command_signature(&CommandSignatureDesc::new(command).with_stride(24))?;
        // Command n draws one point, which files its ids and tag 10 + n under slot n.
        let arguments = |n| match command {
            Argument::Draw => [1, 1, n + 1, n, 77, 77],
            _ => [1, 1, n, -4_i32 as u32, n, 77],
        };
        let filed = |n| [if command == Argument::Draw { 0 } else { 5 + n }, 0, 10 + n, 1];
        for (count, expected) in COUNTS {
            let words: Vec<_> = [77, count.unwrap_or(0), 77]
                .into_iter()
                .chain((0..4).flat_map(arguments))
                .collect();
            let ((buffer, produce), results) = (produced(gpu, &words)?, gpu.results(16)?);
            gpu.run(|list| {
                set_graphics(list, &pipeline);
                set_viewport(list, 1, 1);
                list.ia_set_primitive_topology(PrimitiveTopology::PointList);
                list.ia_set_vertex_buffers(
                    0,
                    &[&slots, &tags].map(|it| VertexBufferView::new(it, 4)),
                );
                list.ia_set_index_buffer(IndexBufferView::new(&indices, Format::R32Uint));
                list.set_graphics_root_unordered_access_view(2, &results, 0);
                produce(list);
                // SAFETY: each index is within the view.
                unsafe {
                    list.execute_indirect(&signature, 3, &buffer, 12, count.map(|_| (&buffer, 4)))
                };
            })?;
            let mut wanted: Vec<_> = (0..expected as u32).flat_map(filed).collect();
            wanted.resize(16, 0);
            assert_eq!(gpu.read_words(&results)?, wanted, "{command} with the count {count:?}");
        }
    }
    Ok(())
}

fn indirect_draws_work_without_count_buffers_or_multiple_draws_in_vulkan(gpu: &Gpu) -> Result<()> {
    let narrowings: [fn(&mut Capabilities); 2] = [
        |device| device.features -= Features::DRAW_INDIRECT_COUNT,
        |device| device.core.multi_draw_indirect = vk::FALSE,
    ];
    narrowings.into_iter().try_for_each(|narrow| {
        let lesser = gpu.narrowed(narrow)?;
        indirect_draws_stop_at_the_smaller_of_the_count_and_the_maximum(&lesser)
    })
}

fn indirect_dispatches_stop_at_the_count_on_a_compute_queue(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.compute(shader!("count_groups"), [RootParameter::uav(0)])?;
    let signature =
        gpu.device.create_command_signature(&CommandSignatureDesc::new(Argument::Dispatch))?;
    let queue = gpu.device.create_command_queue(CommandListType::Compute);
    for (count, expected) in COUNTS {
        let (buffer, produce) =
            produced(gpu, &[count.unwrap_or(0), 1, 1, 1, 2, 5, 1, 4, 5, 5, 9, 9, 9])?;
        let results = gpu.results(1)?;
        gpu.submit_on(&queue, |list| {
            set_compute(list, &pipeline);
            list.set_compute_root_unordered_access_view(0, &results, 0);
            produce(list);
            // SAFETY: every device allows so few groups.
            unsafe {
                list.execute_indirect(&signature, 0, &buffer, 4, Some((&buffer, 0)));
                list.execute_indirect(&signature, 3, &buffer, 4, count.map(|_| (&buffer, 0)));
            }
        })?;
        queue.wait_idle()?;
        assert_eq!(gpu.read_words(&results)?, [[0, 1, 11, 111][expected]], "the count {count:?}");
    }
    Ok(())
}

fn bad_signatures_are_refused_by_rule(gpu: &Gpu) -> Result<()> {
    use IndirectError as E;
    let create = |byte_stride, arguments: &[Argument]| {
        gpu.device.create_command_signature(&CommandSignatureDesc {
            byte_stride,
            arguments: arguments.iter().map(|&it| it.into()).collect(),
        })
    };
    assert_error!(
        create(64, &[Argument::DispatchRays]),
        Error::Indirect(E::Stride { size: 104, .. })
    );
    use IndirectArgumentDesc as Set;
    let setting = |bindings: &[Set], command| {
        gpu.device.create_command_signature(&CommandSignatureDesc::with_bindings(
            bindings.to_vec(),
            command,
        ))
    };
    for binding in [
        Set::vertex_buffer(32),
        Set::cbv(64),
        Set::constants(0, 0, 0),
        Set::constants(0, 1, u32::MAX),
    ] {
        assert_error!(
            setting(&[binding], Argument::Draw),
            Error::Indirect(E::NoSuchBinding { .. })
        );
    }
    for twice in
        [[Set::vertex_buffer(1); 2], [Set::constants(0, 0, 2), Set::incrementing_constant(0, 1)]]
    {
        assert_error!(setting(&twice, Argument::Draw), Error::Indirect(E::SetTwice { .. }));
    }
    for (view, command) in [
        (Argument::IndexBufferView, Argument::Draw),
        (Argument::VertexBufferView, Argument::Dispatch),
    ] {
        assert_error!(setting(&[view.into()], command), Error::Indirect(E::UnusedBinding { .. }));
    }
    assert_error!(create(64, &[]), Error::Indirect(E::NotOneCommand { count: 0 }));
    assert_error!(create(64, &[Argument::Draw; 2]), Error::Indirect(E::NotOneCommand { count: 2 }));
    let constant_last = create(64, &[Argument::Draw, Argument::Constant]);
    assert_error!(constant_last, Error::Indirect(E::NotOneCommand { count: 1 }));
    for stride in [0, 16, 22] {
        assert_error!(
            create(stride, &[Argument::DrawIndexed]),
            Error::Indirect(E::Stride { size: 20, .. })
        );
    }
    Ok(())
}

fn arguments_out_of_bounds_or_in_the_wrong_place_spoil_the_list(gpu: &Gpu) -> Result<()> {
    let signature = CommandSignatureDesc::new(Argument::Dispatch).with_stride(16).check()?;
    let (buffer, large) = (gpu.buffer(28)?, gpu.buffer(17 << 20)?);
    let (texture, foreign) =
        (gpu.texture_of(Format::R32Uint, 8, &[0; 8])?, gpu.another(|_| {})?.buffer(28)?);
    let on = |list_type, most, arguments, offset, count| {
        // SAFETY: none of these lists runs.
        gpu.record(list_type, |list| unsafe {
            list.execute_indirect(&signature, most, arguments, offset, count)
        })
    };
    let execute = |most, arguments, offset, count| {
        on(CommandListType::Direct, most, arguments, offset, count)
    };
    assert_error!(execute(2, &buffer, 0, None), Error::Draw(DrawError::NoPipeline { .. }));
    for (most, offset, count) in
        [(2, 4, None), (u32::MAX, 0, None), (1, u64::MAX - 3, None), (1, 0, Some((&buffer, 28)))]
    {
        assert_error!(
            execute(most, &buffer, offset, count),
            Error::Usage(UsageError::OutOfBounds { .. })
        );
    }
    assert_error!(
        execute(1, &buffer, 2, None),
        Error::Indirect(IndirectError::Misaligned { offset: 2 })
    );
    assert_error!(
        execute(1, &buffer, 0, Some((&buffer, 1))),
        Error::Indirect(IndirectError::Misaligned { offset: 1 })
    );
    assert_error!(
        execute((1 << 20) + 1, &large, 0, None),
        Error::Indirect(IndirectError::TooManyCommands { .. })
    );
    assert_error!(execute(1, &texture, 0, None), Error::Usage(UsageError::NotABuffer { .. }));
    assert_error!(execute(1, &foreign, 0, None), Error::Usage(UsageError::OtherDevice { .. }));
    assert_error!(on(CommandListType::Copy, 1, &buffer, 0, None), Error::State(_));
    Ok(())
}
