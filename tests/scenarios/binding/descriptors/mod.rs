//! Descriptors and root arguments, as compute shaders see them.

pub mod late;

use douze::{DescriptorRange as Range, RootParameter as Parameter, *};
use douze_tests::{Gpu, Result, assert_error, scenarios, set_compute, shader, word_bytes};

scenarios![
    every_kind_of_argument_reaches_the_shader,
    null_descriptors_of_every_kind_read_zero,
    sixty_two_root_constants_arrive_whatever_the_push_limit,
    a_dropped_resource_reads_as_null_in_the_next_frame,
    a_list_keeps_what_its_descriptors_named,
    copies_move_descriptors_between_and_within_heaps,
    a_table_that_runs_off_its_heap_reads_null_from_there_on,
    a_reused_allocator_never_reads_old_descriptors,
    samplers_filter_and_address_as_described,
    a_uav_counter_lives_in_its_own_buffer,
    raw_handles_take_arithmetic,
    tables_share_a_set_on_a_device_with_few,
    a_shader_of_a_later_spirv_version_runs_where_the_device_takes_it,
    threads_rewrite_and_drop_descriptors_while_a_list_reads_them,
];

/// For the `load` shader: its constants, its results and a table of its texture.
pub fn load_parameters(is_volatile: bool) -> [Parameter; 3] {
    [Parameter::constants(2, 0), Parameter::uav(0), table([Range::srv(1, 0)], is_volatile)]
}

fn table<const N: usize>(mut ranges: [Range; N], is_volatile: bool) -> Parameter {
    for range in &mut ranges {
        range.flags.set(DescriptorRangeFlags::DESCRIPTORS_VOLATILE, is_volatile);
    }
    Parameter::table(ranges)
}

pub fn start_loading(
    list: &mut CommandList,
    pipeline: &PipelineState,
    views: &DescriptorHeap,
    results: &Resource,
) {
    list.set_descriptor_heaps(&[views]);
    set_compute(list, pipeline);
    list.set_compute_root_unordered_access_view(1, results, 0);
}

/// Copies the first texel of a table's texture to a slot of the results.
#[track_caller]
pub fn load(list: &mut CommandList, slot: u32, table: GpuDescriptorHandle) {
    list.set_compute_root_32bit_constants(0, &[slot, 0], 0);
    list.set_compute_root_descriptor_table(2, table);
    list.dispatch(1, 1, 1);
    list.resource_barrier(&[ResourceBarrier::Uav(None)]);
}

/// A texture of one number, with its view at `place`.
pub fn number(gpu: &Gpu, value: u32, place: CpuDescriptorHandle<'_>) -> douze::Result<Resource> {
    let texture = gpu.texture_of(Format::R32Uint, 1, &[value])?;
    gpu.device.create_shader_resource_view(&texture, None, place).map(|()| texture)
}

/// The `load` shader with a heap and results of `count` each.
struct Loader<'a> {
    gpu: &'a Gpu,
    pipeline: PipelineState,
    views: DescriptorHeap,
    results: Resource,
}

impl<'a> Loader<'a> {
    fn new(gpu: &'a Gpu, count: u32, is_volatile: bool) -> Result<Self> {
        let pipeline = gpu.compute(shader!("load"), load_parameters(is_volatile))?;
        Ok(Self { gpu, pipeline, views: gpu.views(count)?, results: gpu.results(count.into())? })
    }

    fn load_all(&self, list: &mut CommandList) {
        start_loading(list, &self.pipeline, &self.views, &self.results);
        (0..self.views.get_desc().count).for_each(|slot| load(list, slot, self.views.gpu(slot)));
    }

    fn record(&self) -> douze::Result<CommandList> {
        self.gpu.record(CommandListType::Direct, |list| self.load_all(list))
    }

    fn run(&self, list: &CommandList) -> douze::Result<Vec<u32>> {
        self.gpu.queue.execute_command_lists(&[list])?;
        self.gpu.read_words(&self.results)
    }

    /// Resets both, and records and runs the list again.
    fn frame(&self, allocator: &CommandAllocator, list: &mut CommandList) -> Result<Vec<u32>> {
        allocator.reset()?;
        list.reset(allocator)?;
        self.load_all(list);
        list.close()?;
        Ok(self.run(list)?)
    }
}

/// A list that reads b2, t2, t3, t7 and t8 from descriptors 1 to 5, and its results.
fn record_gather(
    gpu: &Gpu,
    views: &DescriptorHeap,
    buffer: Option<&Resource>,
    is_volatile: bool,
) -> douze::Result<(CommandList, Resource)> {
    let pipeline = gpu.compute(
        shader!("gather"),
        [
            Parameter::constants(2, 0),
            Parameter::uav(0),
            Parameter::cbv(1),
            Parameter::srv(1),
            table([Range::cbv(1, 2), Range::srv(2, 2)], is_volatile),
            table([Range::srv(4, 6).with_offset(1)], is_volatile).with_space(3),
        ],
    )?;
    let results = gpu.results(8)?;
    let list = gpu.record(CommandListType::Direct, |list| {
        start_loading(list, &pipeline, views, &results);
        list.set_compute_root_32bit_constant(0, 100, 1);
        list.set_compute_root_constant_buffer_view(2, buffer, 256);
        list.set_compute_root_shader_resource_view(3, buffer, 64);
        list.set_compute_root_descriptor_table(4, views.gpu(1));
        list.set_compute_root_descriptor_table(5, views.gpu(2));
        list.dispatch(1, 1, 1);
    })?;
    Ok((list, results))
}

fn gather(gpu: &Gpu, views: &DescriptorHeap, buffer: Option<&Resource>) -> Result<Vec<u32>> {
    let (list, results) = record_gather(gpu, views, buffer, false)?;
    gpu.queue.execute_command_lists(&[&list])?;
    Ok(gpu.read_words(&results)?)
}

fn every_kind_of_argument_reaches_the_shader(gpu: &Gpu) -> Result<()> {
    let (device, views) = (&gpu.device, gpu.views(6)?);
    let counting = gpu.upload(&word_bytes(&Vec::from_iter(0..256)))?;
    device.create_constant_buffer_view(
        &counting,
        &ConstantBufferViewDesc::new(512, 256),
        views.cpu(1),
    )?;
    let raw = ShaderResourceViewDesc::raw_buffer(8, 4);
    device.create_shader_resource_view(&counting, Some(&raw), views.cpu(2))?;
    let typed = ShaderResourceViewDesc::typed_buffer(Format::R32Uint, 32, 4);
    device.create_shader_resource_view(&counting, Some(&typed), views.cpu(3))?;
    let _pair = [number(gpu, 600, views.cpu(4))?, number(gpu, 700, views.cpu(5))?];

    assert_eq!(gather(gpu, &views, Some(&counting))?, [100, 64, 16 + 4, 128, 9, 33, 600, 700]);
    Ok(())
}

fn null_descriptors_of_every_kind_read_zero(gpu: &Gpu) -> Result<()> {
    let (device, views) = (&gpu.device, gpu.views(6)?);
    device.create_constant_buffer_view(None, &ConstantBufferViewDesc::new(0, 0), views.cpu(1))?;
    for (desc, index) in [
        (ShaderResourceViewDesc::raw_buffer(0, 0), 2),
        (ShaderResourceViewDesc::typed_buffer(Format::R32Uint, 0, 0), 3),
        (ShaderResourceViewDesc::texture_2d(Format::R32Uint), 4),
    ] {
        device.create_shader_resource_view(None, Some(&desc), views.cpu(index))?;
    }
    // The last descriptor has never been written.
    assert_eq!(gather(gpu, &views, None)?, [100, 0, 0, 0, 0, 0, 0, 0]);
    Ok(())
}

fn sixty_two_root_constants_arrive_whatever_the_push_limit(gpu: &Gpu) -> Result<()> {
    let parameters = [Parameter::constants(24, 3), Parameter::uav(0), Parameter::constants(38, 4)];
    let (pipeline, results) =
        (gpu.compute(shader!("many_constants"), parameters)?, gpu.results(6)?);
    gpu.run(|list| {
        set_compute(list, &pipeline);
        list.set_compute_root_unordered_access_view(1, &results, 0);
        list.set_compute_root_32bit_constants(0, &Vec::from_iter(100..124), 0);
        list.set_compute_root_32bit_constants(2, &Vec::from_iter(200..236), 0);
        for round in 0..2 {
            list.set_compute_root_32bit_constants(2, &[round, 300 + round], 36);
            list.dispatch(1, 1, 1);
            list.resource_barrier(&[ResourceBarrier::Uav(None)]);
        }
    })?;
    assert_eq!(gpu.read_words(&results)?, [123, 235, 300, 123, 235, 301]);
    Ok(())
}

fn reusable_list(gpu: &Gpu) -> (CommandAllocator, CommandList) {
    let direct = CommandListType::Direct;
    (gpu.device.create_command_allocator(direct), gpu.device.create_closed_command_list(direct))
}

fn a_dropped_resource_reads_as_null_in_the_next_frame(gpu: &Gpu) -> Result<()> {
    let (loader, (allocator, mut list)) = (Loader::new(gpu, 2, false)?, reusable_list(gpu));
    let (dropped, _kept) =
        (number(gpu, 5, loader.views.cpu(0))?, number(gpu, 6, loader.views.cpu(1))?);
    assert_eq!(loader.frame(&allocator, &mut list)?, [5, 6]);
    drop(dropped);
    list.reset(&allocator)?;
    list.close()?;
    // It takes the dropped one's place in every table of the device.
    let _successor = number(gpu, 7, gpu.views(1)?.cpu(0))?;
    assert_eq!(loader.frame(&allocator, &mut list)?, [0, 6]);
    Ok(())
}

fn a_list_keeps_what_its_descriptors_named(gpu: &Gpu) -> Result<()> {
    let loader = Loader::new(gpu, 1, true)?;
    let texture = number(gpu, 5, loader.views.cpu(0))?;
    let (list, results) = (loader.record()?, loader.results.clone());
    drop((texture, loader));
    gpu.queue.execute_command_lists(&[&list])?;
    drop(list);
    assert_eq!(gpu.read_words(&results)?, [5]);
    Ok(())
}

fn copies_move_descriptors_between_and_within_heaps(gpu: &Gpu) -> Result<()> {
    let (device, loader) = (&gpu.device, Loader::new(gpu, 5, false)?);
    let staging = device
        .create_descriptor_heap(&DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 3))?;
    let _textures: Vec<_> = (0..3).map(|at| number(gpu, at + 1, staging.cpu(at))).collect();
    let views = &loader.views;

    device.copy_descriptors(
        &[(views.cpu(0), 1), (views.cpu(3), 2)],
        &[(staging.cpu(1), 2), (staging.cpu(0), 1)],
    )?;
    assert_eq!(loader.run(&loader.record()?)?, [2, 0, 0, 3, 1]);
    device.copy_descriptors_simple(3, views.cpu(0), staging.cpu(0))?;
    device.copy_descriptors_simple(3, views.cpu(1), views.cpu(0))?;
    assert_eq!(loader.run(&loader.record()?)?, [1, 1, 2, 3, 1]);

    let half_outside =
        device.copy_descriptors(&[(views.cpu(0), 1), (views.cpu(5), 1)], &[(staging.cpu(1), 2)]);
    assert_error!(half_outside, Error::Binding(BindingError::OutsideHeap { first: 5, .. }));
    assert_eq!(loader.run(&loader.record()?)?, [1, 1, 2, 3, 1]);
    Ok(())
}

fn a_table_that_runs_off_its_heap_reads_null_from_there_on(gpu: &Gpu) -> Result<()> {
    let views = gpu.views(5)?;
    let _last = number(gpu, 600, views.cpu(4))?;
    assert_eq!(gather(gpu, &views, None)?, [100, 0, 0, 0, 0, 0, 600, 0]);
    assert_eq!(gather(gpu, &gpu.views(2)?, None)?, [100, 0, 0, 0, 0, 0, 0, 0]);
    Ok(())
}

fn a_reused_allocator_never_reads_old_descriptors(gpu: &Gpu) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(5);
    let sources = gpu.views(4)?;
    let _textures: Vec<_> = (0..4).map(|at| number(gpu, at + 1, sources.cpu(at))).collect();
    for is_volatile in [false, true] {
        let (loader, (allocator, mut list)) =
            (Loader::new(gpu, 12, is_volatile)?, reusable_list(gpu));
        let mut expected = [0; 12];
        for frame in 0..8 {
            for _ in 0..5 {
                let (to, from) = (random.u32(..12), random.u32(..4));
                gpu.device.copy_descriptors_simple(1, loader.views.cpu(to), sources.cpu(from))?;
                expected[to as usize] = from + 1;
            }
            // Every other list shares its allocator with the one before it.
            if frame % 2 == 0 {
                allocator.reset()?;
            }
            list.reset(&allocator)?;
            loader.load_all(&mut list);
            list.close()?;
            assert_eq!(loader.run(&list)?, expected);
        }
    }
    Ok(())
}

fn samplers_filter_and_address_as_described(gpu: &Gpu) -> Result<()> {
    use {Filter::*, TextureAddressMode::*};
    // From Vulkan 1.2 on, layer 1.3.239 overlooks that the min-max extension enables its feature.
    let gpu = &gpu.another(|it| it.instance.max_api_version = Some(ash::vk::API_VERSION_1_1))?;
    let has = |feature| gpu.device.capabilities().features.contains(feature);
    let grey = BorderColor::Float([0.2; 4]);
    let rows = [
        (SamplerDesc::new(MinMagMipPoint, Wrap), 1.25_f32, 40, true),
        (SamplerDesc::new(MinMagMipPoint, Mirror), 1.25, 200, true),
        (SamplerDesc::new(MinMagMipPoint, Clamp), -3.0, 40, true),
        (SamplerDesc::new(MinMagMipPoint, Border), 2.0, 255, true),
        (SamplerDesc::new(MinMagMipLinear, Clamp), 0.5, 120, true),
        (SamplerDesc::new(MinMagMipPoint, MirrorOnce), -0.75, 200, has(Features::MIRROR_CLAMP)),
        (SamplerDesc::new(MinimumMinMagMipLinear, Clamp), 0.5, 40, has(Features::SAMPLER_MIN_MAX)),
        (
            SamplerDesc { border_color: grey, ..SamplerDesc::new(MinMagMipPoint, Border) },
            2.0,
            51,
            has(Features::CUSTOM_BORDER_COLOR),
        ),
    ];
    let [constants, results, _] = load_parameters(false);
    let tables = [
        Parameter::table([Range::srv(1, 0).with_space(1)]),
        Parameter::table([Range::sampler(1, 0)]),
    ];
    let pipeline =
        gpu.compute(shader!("sample_red"), [constants, results].into_iter().chain(tables))?;
    let (views, samplers) = (gpu.views(1)?, gpu.descriptors(DescriptorHeapType::Sampler, 1)?);
    // Vulkan promises minimum and maximum filters only for formats of one component.
    let (picture, results) = (
        gpu.committed(&ResourceDesc::texture_2d(Format::R8Unorm, 2, 1), ResourceStates::COMMON)?,
        gpu.results(1)?,
    );
    gpu.queue.upload_texture(&picture, ResourceStates::COMMON, &[40, 200])?;
    gpu.device.create_shader_resource_view(&picture, None, views.cpu(0))?;

    for (desc, coordinate, red, is_supported) in rows {
        let created = gpu.device.create_sampler(&desc, samplers.cpu(0));
        if !is_supported {
            assert_error!(created, Error::Sampler(_));
            continue;
        }
        created?;
        gpu.run(|list| {
            start_loading(list, &pipeline, &views, &results);
            list.set_descriptor_heaps(&[&samplers, &views]);
            list.set_compute_root_32bit_constants(0, &[0, coordinate.to_bits()], 0);
            list.set_compute_root_descriptor_table(2, views.gpu(0));
            list.set_compute_root_descriptor_table(3, samplers.gpu(0));
            list.dispatch(1, 1, 1);
        })?;
        assert_eq!(gpu.read_words(&results)?, [red], "{desc:?}");
    }
    Ok(())
}

fn a_uav_counter_lives_in_its_own_buffer(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.compute(
        shader!("append"),
        [Parameter::constants(2, 0), Parameter::table([Range::uav(1, 1)])],
    )?;
    let (elements, counter, views) = (gpu.results(8)?, gpu.results(1025)?, gpu.views(2)?);
    gpu.queue.upload_buffer(&counter, 4096, &word_bytes(&[1]))?;
    let plain = UnorderedAccessViewDesc::structured_buffer(4, 4, 4);
    let counted = plain.with_counter_offset(4096);
    gpu.device.create_unordered_access_view(
        &elements,
        Some(&counter),
        Some(&counted),
        views.cpu(0),
    )?;
    gpu.device.create_unordered_access_view(&elements, None, Some(&plain), views.cpu(1))?;
    let append_twice = |table| {
        gpu.run(|list| {
            list.set_descriptor_heaps(&[&views]);
            set_compute(list, &pipeline);
            list.set_compute_root_32bit_constants(0, &[0, 9], 0);
            list.set_compute_root_descriptor_table(1, views.gpu(table));
            list.dispatch(2, 1, 1);
        })
    };
    append_twice(0)?;
    assert_eq!(gpu.read_words(&elements)?, [0, 0, 0, 0, 0, 9, 9, 0]);
    assert_eq!(gpu.read_words(&counter)?[1024], 3);

    // A view with no counter has a null one, which stays at 0.
    append_twice(1)?;
    assert_eq!(gpu.read_words(&elements)?, [0, 0, 0, 0, 9, 9, 9, 0]);
    assert_eq!(gpu.read_words(&counter)?[1024], 3);

    // So has a view whose counter was dropped.
    gpu.queue.upload_buffer(&elements, 0, &[0; 32])?;
    gpu.queue.wait_idle()?;
    drop(counter);
    let successor = gpu.results(1025)?;
    append_twice(0)?;
    assert_eq!(gpu.read_words(&elements)?[5..], [0; 3]);
    assert_eq!(gpu.read_words(&successor)?, [0; 1025]);
    Ok(())
}

fn raw_handles_take_arithmetic(gpu: &Gpu) -> Result<()> {
    let loader = Loader::new(gpu, 3, false)?;
    let step = u64::from(CpuDescriptorHandle::INCREMENT);
    let (cpu, gpu_start) = (loader.views.cpu(0).to_raw(), loader.views.gpu(0).to_raw());
    // SAFETY: the heap outlives the handles, and the other two integers are in no heap.
    let [third, between, zero] =
        [cpu + 2 * step, cpu + 1, 0].map(|raw| unsafe { CpuDescriptorHandle::from_raw(raw) });
    assert!(between.is_none() && zero.is_none());
    assert_eq!(GpuDescriptorHandle::from_raw(gpu_start + 2 * step), loader.views.gpu(1).offset(1));

    let _texture = number(gpu, 8, third.expect("within the heap"))?;
    assert_eq!(loader.run(&loader.record()?)?, [0, 0, 8]);
    Ok(())
}

fn tables_share_a_set_on_a_device_with_few(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|it| {
        douze_tests::force_fallback(it);
        it.limits.max_bound_descriptor_sets = 2;
    })?;
    every_kind_of_argument_reaches_the_shader(&gpu)
}

fn a_shader_of_a_later_spirv_version_runs_where_the_device_takes_it(gpu: &Gpu) -> Result<()> {
    let pipeline = gpu.compute(shader!("load_1_5"), load_parameters(false));
    if gpu.device.capabilities().api_version < ash::vk::API_VERSION_1_2 {
        // Mesh shaders and ray tracing bring `VK_KHR_spirv_1_4` to Vulkan 1.1.
        let features = gpu.device.capabilities().features;
        let has_1_4 = features.intersects(Features::MESH_SHADER | Features::RAY_TRACING_PIPELINE);
        let highest = if has_1_4 { 4 } else { 3 };
        assert_error!(
            pipeline,
            Error::Pipeline(PipelineError::ShaderVersion { minor: 5, limit }) if *limit == highest
        );
        return Ok(());
    }
    let loader = Loader { pipeline: pipeline?, ..Loader::new(gpu, 2, false)? };
    let _texture = number(gpu, 8, loader.views.cpu(1))?;
    assert_eq!(loader.run(&loader.record()?)?, [0, 8]);
    Ok(())
}

/// A race in D3D12. Here each read finds one of the textures or null, and nothing that is freed.
fn threads_rewrite_and_drop_descriptors_while_a_list_reads_them(gpu: &Gpu) -> Result<()> {
    let (loader, (allocator, mut list)) = (Loader::new(gpu, 4, false)?, reusable_list(gpu));
    let textures = (1..=16).map(|value| gpu.texture_of(Format::R32Uint, 1, &[value]));
    let mut textures = textures.collect::<douze::Result<Vec<_>>>()?;
    let (device, views) = (&gpu.device, &loader.views);
    let rewrite = |textures: Vec<Resource>| {
        for texture in textures {
            for index in 0..400 {
                device.create_shader_resource_view(&texture, None, views.cpu(index % 4))?;
                std::thread::yield_now();
            }
        }
        douze::Result::<()>::Ok(())
    };
    std::thread::scope(|scope| {
        let writers =
            [textures.split_off(8), textures].map(|half| scope.spawn(move || rewrite(half)));
        for _ in 0..6 {
            assert!(loader.frame(&allocator, &mut list)?.iter().all(|&value| value <= 16));
        }
        writers.into_iter().try_for_each(|writer| writer.join().expect("no panic"))?;
        Result::<()>::Ok(())
    })?;
    assert_eq!(loader.frame(&allocator, &mut list)?, [0; 4]);
    Ok(())
}
