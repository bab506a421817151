//! Indirect commands that set root arguments, vertex buffers and the index buffer.

use douze::{IndirectArgumentDesc as Set, IndirectArgumentType as Argument, *};
use douze_tests::{
    Gpu, Result, assert_error, paint, require, scenarios, set_compute, set_graphics, set_viewport,
    shader, word_bytes,
};

use super::draws::{RGBA, canvas, flat_pipeline};

scenarios![
    commands_set_root_arguments_which_are_zero_afterwards,
    commands_set_root_arguments_without_generated_commands,
    commands_choose_descriptors_under_gpu_based_validation,
    a_pixel_shader_sees_each_draws_constants_unless_a_predicate_skips_them,
    commands_set_vertex_buffers_and_the_index_buffer,
    a_thousand_dispatches_stop_at_the_count,
    what_the_device_or_the_root_signature_lacks_is_refused,
];

fn without_generated_commands(gpu: &Gpu) -> Result<Gpu> {
    Ok(gpu.narrowed(|device| device.features -= Features::GENERATED_COMMANDS)?)
}

fn address(buffer: &Resource, offset: u64) -> Result<[u32; 2]> {
    let address = buffer.get_gpu_virtual_address()? + offset;
    Ok([address as u32, (address >> 32) as u32])
}

fn signature(gpu: &Gpu, bindings: &[Set], command: Argument) -> douze::Result<CommandSignature> {
    gpu.device
        .create_command_signature(&CommandSignatureDesc::with_bindings(bindings.to_vec(), command))
}

/// A pipeline of `indirect.hlsl`, whose root constants are `padding` more than it reads.
fn filing(gpu: &Gpu, command: Argument, padding: u32) -> Result<PipelineState> {
    let parameters = [
        RootParameter::constants(3 + padding, 0),
        RootParameter::cbv(1),
        RootParameter::srv(0),
        RootParameter::uav(0),
    ];
    if command == Argument::Dispatch {
        return Ok(gpu.compute(shader!("file_in_dispatch"), parameters)?);
    }
    let root = gpu.device.create_root_signature(&RootSignatureDesc::new(parameters))?;
    let state = GraphicsState::default().with_topology_type(PrimitiveTopologyType::Point);
    let vertex = shader!("file_in_draw");
    Ok(gpu
        .device
        .create_graphics_pipeline_state(&GraphicsPipelineDesc::new(&root, vertex, None, state))?)
}

fn commands_set_root_arguments_which_are_zero_afterwards(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let values = gpu.upload(&word_bytes(&Vec::from_iter(1000..1256)))?;
    let indices = gpu.upload(&[0; 4])?;
    let commands: [(_, &[u32]); 3] = [
        (Argument::Dispatch, &[1, 1, 1]),
        (Argument::Draw, &[1, 1, 0, 0]),
        (Argument::DrawIndexed, &[1, 1, 0, 0, 0]),
    ];
    // With 50 words of padding, the root words fit in no device's push constants.
    for ((command, last), padding) in commands.into_iter().flat_map(|it| [(it, 0), (it, 50)]) {
        let pipeline = filing(gpu, command, padding)?;
        for (slot, count) in [(Set::constants(0, 0, 1), 9), (Set::incrementing_constant(0, 0), 2)] {
            let bindings = [Set::uav(3), Set::constants(0, 2, 1), Set::cbv(1), slot, Set::srv(2)];
            let (signature, results) = (signature(gpu, &bindings, command)?, gpu.results(20)?);
            let mut words = vec![count];
            for n in 0..4 {
                words.extend(address(&results, 16)?.into_iter().chain([50 + n]));
                words.extend(address(&values, 256 * u64::from(n))?);
                words.extend(std::iter::repeat_n(n, slot.words() as usize));
                words.extend(address(&values, 4 * u64::from(n))?.iter().chain(last));
            }
            let buffer = gpu.upload(&word_bytes(&words))?;
            gpu.run(|list| {
                if command == Argument::Dispatch {
                    set_compute(list, &pipeline);
                    list.set_compute_root_32bit_constants(0, &[4, 7, 8], 0);
                } else {
                    set_graphics(list, &pipeline);
                    set_viewport(list, 1, 1);
                    list.ia_set_primitive_topology(PrimitiveTopology::PointList);
                    list.ia_set_index_buffer(IndexBufferView::new(&indices, Format::R32Uint));
                    list.set_graphics_root_32bit_constants(0, &[4, 7, 8], 0);
                }
                // SAFETY: each address is in a live buffer, and the shader stays within it.
                unsafe {
                    list.execute_indirect(&signature, 0, &buffer, 4, None);
                    list.execute_indirect(&signature, 3, &buffer, 4, Some((&buffer, 0)));
                }
                if command == Argument::Dispatch {
                    list.set_compute_root_unordered_access_view(3, &results, 0);
                    list.dispatch(1, 1, 1);
                } else {
                    list.set_graphics_root_unordered_access_view(3, &results, 0);
                    list.draw_instanced(1, 1, 0, 0);
                }
            })?;
            let filed = (0..count.min(3)).flat_map(|n| [7, 50 + n, 1000 + 64 * n, 1000 + n]);
            let mut wanted: Vec<_> = [7, 0, 0, 0].into_iter().chain(filed).collect();
            wanted.resize(20, 0);
            assert_eq!(gpu.read_words(&results)?, wanted, "{command}, {padding}, {slot:?}");
        }
    }
    Ok(())
}

fn commands_set_root_arguments_without_generated_commands(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let without_draw_indices = gpu.narrowed(|device| {
        device.features -= Features::GENERATED_COMMANDS;
        device.core.multi_draw_indirect = 0;
    })?;
    for lesser in [without_generated_commands(gpu)?, without_draw_indices] {
        commands_set_root_arguments_which_are_zero_afterwards(&lesser)?;
        a_pixel_shader_sees_each_draws_constants_unless_a_predicate_skips_them(&lesser)?;
    }
    Ok(())
}

fn commands_choose_descriptors_under_gpu_based_validation(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let gpu =
        &gpu.another(|options| (options.debug_layer, options.gpu_validation) = (Some(true), true))?;
    let table = RootParameter::table([DescriptorRange::srv(2, 1)]);
    let parameters = [RootParameter::constants(3, 0), table, RootParameter::uav(0)];
    let (pipeline, heap) = (gpu.compute(shader!("file_chosen"), parameters)?, gpu.views(2)?);
    let textures =
        [gpu.texture_of(Format::R32Uint, 1, &[30])?, gpu.texture_of(Format::R32Uint, 1, &[40])?];
    for (index, texture) in (0..).zip(&textures) {
        gpu.device.create_shader_resource_view(texture, None, heap.cpu(index))?;
    }
    let signature = signature(gpu, &[Set::constants(0, 0, 1)], Argument::Dispatch)?;
    let (buffer, results) = (gpu.upload(&word_bytes(&[1, 1, 1, 1, 0, 1, 1, 1]))?, gpu.results(8)?);
    gpu.run(|list| {
        set_compute(list, &pipeline);
        list.set_descriptor_heaps(&[&heap]);
        list.set_compute_root_descriptor_table(1, heap.gpu(0));
        list.set_compute_root_unordered_access_view(2, &results, 0);
        // SAFETY: the commands set only constants, and every device allows so few groups.
        unsafe { list.execute_indirect(&signature, 2, &buffer, 0, None) };
    })?;
    assert_eq!(gpu.read_words(&results)?, [[30; 4], [40; 4]].concat());
    Ok(())
}

fn a_pixel_shader_sees_each_draws_constants_unless_a_predicate_skips_them(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let features = gpu.device.capabilities().features;
    require!(features.contains(Features::CONDITIONAL_RENDERING), "predication");
    let (pipeline, target) = (flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?, canvas(gpu, 4, 1)?);
    let signature = signature(gpu, &[Set::constants(0, 0, 2)], Argument::Draw)?;
    let one = 1_f32.to_bits();
    let buffer = gpu.upload(&word_bytes(&[one, 0, 3, 1, 0, 0, 0, one, 3, 1, 0, 0]))?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        paint(list, [0.0, 0.0, 1.0, 0.0], 0.0);
        for (left, count) in [(0, 1), (1, 2), (2, 2)] {
            list.rs_set_scissor_rects(&[Rect { left, top: 0, right: left + 1, bottom: 1 }]);
            list.set_predication((left == 2).then_some(&buffer), 0, PredicationOp::NotEqualZero);
            // SAFETY: the commands set only constants, and draw without indices.
            unsafe { list.execute_indirect(&signature, count, &buffer, 0, None) };
        }
    })?;
    assert_eq!(target.texels(gpu)?, [0xff_00ff, 0xff_ff00, 0xff_0000, 0xff_0000]);
    Ok(())
}

fn commands_set_vertex_buffers_and_the_index_buffer(gpu: &Gpu) -> Result<()> {
    let features = gpu.device.capabilities().features;
    require!(
        gpu.has_gpu_descriptors() && features.contains(Features::GENERATED_COMMANDS),
        "generated commands"
    );
    let state = GraphicsState::default()
        .with_topology_type(PrimitiveTopologyType::Point)
        .with_input_layout([
            InputElementDesc::at_location(0, Format::R32Uint),
            InputElementDesc::at_location(1, Format::R32Uint)
                .with_slot(1, InputRate::PerInstance(1)),
        ]);
    let pipeline = gpu.graphics(shader!("record_vulkan_ids"), None, state)?;
    let (slots, tags) =
        (gpu.upload(&word_bytes(&[9, 0, 9, 9, 1, 3]))?, gpu.upload(&word_bytes(&[10, 11]))?);
    let indices = gpu.upload(&word_bytes(&[0x7_0001, 2]))?;
    let views = [Set::vertex_buffer(0), Argument::IndexBufferView.into(), Set::vertex_buffer(5)];
    // An incrementing constant sends the commands through the meta pass.
    for extra in [None, Some(Set::incrementing_constant(0, 4))] {
        let bindings = Vec::from_iter(views.into_iter().chain(extra));
        let (signature, results) =
            (signature(gpu, &bindings, Argument::DrawIndexed)?, gpu.results(16)?);
        let mut words = Vec::new();
        for (n, stride, format) in [(0, 4, Format::R16Uint), (1, 8, Format::R32Uint)] {
            words.extend(address(&slots, 0)?.into_iter().chain([24, stride]));
            words
                .extend(address(&indices, 4 * u64::from(n))?.into_iter().chain([4, format as u32]));
            words.extend([0, 0, 0, 0, 1, 1, 0, 0, n]);
        }
        let buffer = gpu.upload(&word_bytes(&words))?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            set_viewport(list, 1, 1);
            list.ia_set_primitive_topology(PrimitiveTopology::PointList);
            let last_slot = VertexBufferView {
                offset: 20,
                size_in_bytes: 4,
                ..VertexBufferView::new(&slots, 4)
            };
            list.ia_set_vertex_buffers(1, &[VertexBufferView::new(&tags, 4)]);
            list.set_graphics_root_unordered_access_view(2, &results, 0);
            // SAFETY: each view is within a live buffer, and each index within its view.
            unsafe { list.execute_indirect(&signature, 2, &buffer, 0, None) };
            list.ia_set_vertex_buffers(0, &[last_slot]);
            list.draw_instanced(1, 1, 0, 0);
        })?;
        assert_eq!(gpu.read_words(&results)?, [1, 0, 10, 1, 2, 0, 11, 1, 0, 0, 0, 0, 0, 0, 10, 1]);
    }
    Ok(())
}

fn a_thousand_dispatches_stop_at_the_count(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.compute(shader!("count_groups"), [RootParameter::uav(0)])?;
    let (signature, results) = (signature(gpu, &[], Argument::Dispatch)?, gpu.results(1)?);
    let buffer = gpu.upload(&word_bytes(&[vec![70], [2, 1, 1].repeat(1000)].concat()))?;
    let queue = gpu.device.create_command_queue(CommandListType::Compute);
    gpu.submit_on(&queue, |list| {
        set_compute(list, &pipeline);
        list.set_compute_root_unordered_access_view(0, &results, 0);
        // SAFETY: every device allows so few groups.
        unsafe { list.execute_indirect(&signature, 1000, &buffer, 4, Some((&buffer, 0))) };
    })?;
    queue.wait_idle()?;
    assert_eq!(gpu.read_words(&results)?, [140]);
    Ok(())
}

fn what_the_device_or_the_root_signature_lacks_is_refused(gpu: &Gpu) -> Result<()> {
    let views =
        signature(&without_generated_commands(gpu)?, &[Set::vertex_buffer(0)], Argument::Draw);
    assert_error!(views, Error::Usage(UsageError::Unsupported { .. }));
    if !gpu.has_gpu_descriptors() {
        assert_error!(
            signature(gpu, &[Set::cbv(1)], Argument::Draw),
            Error::Usage(UsageError::Unsupported { .. })
        );
        return Ok(());
    }
    let (pipeline, buffer) = (filing(gpu, Argument::Dispatch, 0)?, gpu.buffer(64)?);
    for binding in
        [Set::cbv(0), Set::srv(3), Set::uav(4), Set::constants(0, 2, 2), Set::constants(1, 0, 1)]
    {
        let signature = signature(gpu, &[binding], Argument::Dispatch)?;
        let list = gpu.record(CommandListType::Direct, |list| {
            set_compute(list, &pipeline);
            // SAFETY: the list never runs.
            unsafe { list.execute_indirect(&signature, 1, &buffer, 0, None) };
        });
        assert_error!(list, Error::Indirect(IndirectError::NoSuchBinding { .. }));
    }
    Ok(())
}
