//! What is done while calls fail. Each step is repeated until it has the memory, so the bytes at
//! the end show that a failed call lost nothing and did nothing twice.

use std::sync::Arc;

use anyhow::ensure;
use douze::{ResourceStates as States, *};
use douze_tests::faults::Sweep;
use douze_tests::tiles::{TILE, from_heap};
use douze_tests::{
    Gpu, Lacks, Result, TestWindow, paint, pattern, set_graphics, shader, word_bytes, words_of,
};

use crate::binding::descriptors::{load, load_parameters, number, start_loading};
use crate::drawing::draws::{PAINT_RED, RED, RGBA, canvas};

/// A name, and what is done.
pub type Story = (&'static str, fn(&Stage<'_>) -> Result<()>);

/// The stories that this device can tell, and the window that one of them needs.
pub fn stories(gpu: &Gpu) -> Result<(Vec<Story>, Option<Arc<TestWindow>>)> {
    let mut stories: Vec<Story> = vec![
        ("buffers", buffers),
        ("parked work", parked_work),
        ("textures", textures),
        ("uploads", uploads),
        ("depth copies", depth_copies),
        ("draws", draws),
        ("dispatches", dispatches),
        ("queries", queries),
        ("indirect", indirect),
    ];
    let (profile, features) = (gpu.device.profile(), gpu.device.capabilities().features);
    if profile.binding_tier >= ResourceBindingTier::Tier2 {
        stories.push(("bindless", bindless));
    }
    if profile.sampler_feedback_tier != SamplerFeedbackTier::NotSupported {
        stories.push(("feedback", feedback));
    }
    if features.contains(Features::CONDITIONAL_RENDERING) {
        stories.push(("predication", predication));
    }
    if profile.tiled_tier != TiledResourcesTier::NotSupported {
        stories.push(("tiles", tiles));
    }
    let window = match crate::frame::swap_chain::open(gpu, &SwapChainDesc::new(RGBA, 0, 0)) {
        Err(error) if error.is::<Lacks>() => None,
        opened => Some(opened?.0),
    };
    if window.is_some() {
        stories.push(("presents", presents));
    }
    Ok((stories, window))
}

pub struct Stage<'a> {
    pub gpu: Gpu,
    pub sweep: &'a Sweep,
    pub window: Option<Arc<TestWindow>>,
}

impl Stage<'_> {
    fn step<T>(&self, mut call: impl FnMut(&Gpu) -> douze::Result<T>) -> douze::Result<T> {
        self.sweep.retry(|| call(&self.gpu))
    }

    fn submit_on(&self, queue: &CommandQueue, commands: impl Fn(&mut CommandList)) -> Result<()> {
        let list = self.step(|gpu| gpu.record(queue.list_type(), &commands))?;
        Ok(self.step(|_| queue.execute_command_lists(&[&list]))?)
    }

    fn submit(&self, commands: impl Fn(&mut CommandList)) -> Result<()> {
        self.submit_on(&self.gpu.queue, commands)
    }

    fn expect_bytes(&self, buffer: &Resource, bytes: &[u8]) -> Result<()> {
        let found = self.step(|gpu| gpu.queue.read_buffer(buffer, 0, bytes.len() as u64))?;
        ensure!(found == bytes, "{buffer:?} holds other bytes");
        Ok(())
    }

    fn expect_texels(&self, texture: &Resource, state: States, bytes: &[u8]) -> Result<()> {
        let found = self.step(|gpu| gpu.queue.read_texture(texture, state))?;
        ensure!(found == bytes, "{texture:?} holds other texels");
        Ok(())
    }
}

/// Committed, dedicated and placed buffers, and a list and an allocator that are used again.
fn buffers(stage: &Stage<'_>) -> Result<()> {
    let (device, bytes) = (&stage.gpu.device, pattern(1, 256));
    let (upload, zeros) =
        (stage.step(|gpu| gpu.upload(&bytes))?, stage.step(|gpu| gpu.buffer(64))?);
    let heap = stage.step(|gpu| gpu.heap(32 << 20, HeapCategory::Buffers))?;
    heap.set_name("a block of its own");
    let desc = ResourceDesc::buffer(512);
    let placed = stage.step(|_| device.create_placed_resource(&heap, 0, &desc, States::COMMON))?;
    let allocator = device.create_command_allocator(CommandListType::Direct);
    let mut list = device.create_closed_command_list(CommandListType::Direct);
    for offset in [0, 256] {
        stage.step(|_| {
            allocator.reset()?;
            list.reset(&allocator)?;
            list.copy_buffer_region(&placed, offset, &upload, 0, 256);
            list.close()
        })?;
        stage.step(|gpu| gpu.queue.execute_command_lists(&[&list]))?;
        stage.step(|_| device.wait_idle())?;
    }
    stage.expect_bytes(&placed, &bytes.repeat(2))?;
    stage.expect_bytes(&zeros, &[0; 64])
}

/// Work that is submitted by the call which releases it, after all its objects were dropped.
fn parked_work(stage: &Stage<'_>) -> Result<()> {
    let (device, bytes) = (&stage.gpu.device, pattern(2, 256));
    let upload = stage.step(|gpu| gpu.upload(&bytes))?;
    let (middle, end) = (stage.step(|gpu| gpu.buffer(256))?, stage.step(|gpu| gpu.readback(256))?);
    let (copier, fence) =
        (device.create_command_queue(CommandListType::Copy), device.create_fence(0));
    stage.step(|gpu| gpu.queue.wait(&fence, 2))?;
    stage.submit(|list| list.copy_resource(&end, &middle))?;
    stage.step(|_| copier.wait(&fence, 1))?;
    stage.submit_on(&copier, |list| list.copy_resource(&middle, &upload))?;
    stage.step(|_| copier.signal(&fence, 2))?;
    drop((upload, middle, copier));
    // After a failure the signal has been given, and a second one could rewind the fence.
    match fence.signal(1) {
        Err(error) if error.is_out_of_memory() => {}
        signalled => signalled?,
    }
    stage.expect_bytes(&end, &bytes)
}

/// Zeroed blocks, a placed target's first use, and a multisampled clear and resolve.
fn textures(stage: &Stage<'_>) -> Result<()> {
    let (device, state) = (&stage.gpu.device, States::RENDER_TARGET);
    let blocks = ResourceDesc::texture_2d(Format::Bc1Unorm, 4, 4);
    let blocks = stage.step(|gpu| gpu.committed(&blocks, States::COMMON))?;
    let desc = ResourceDesc::texture_2d(RGBA, 2, 2).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    let heap =
        HeapDesc::new(4 << 20, HeapType::Default).with_flags(HeapCategory::Targets.only_flags());
    let heap = stage.step(|_| device.create_heap(&HeapDesc { alignment: 4 << 20, ..heap }))?;
    let samples =
        stage.step(|_| device.create_placed_resource(&heap, 0, &desc.with_samples(4), state))?;
    let resolved = stage.step(|gpu| gpu.committed(&desc, States::RESOLVE_DEST))?;
    let view = stage.step(|_| device.render_target_view(&samples, None))?;
    stage.submit(|list| {
        list.clear_render_target_view(&view, PAINT_RED, &[]);
        list.transition(&samples, state, States::RESOLVE_SOURCE);
        list.resolve_subresource(&resolved, 0, &samples, 0, RGBA);
    })?;
    stage.expect_texels(&resolved, States::RESOLVE_DEST, &word_bytes(&[RED; 4]))?;
    stage.expect_texels(&blocks, States::COMMON, &[0; 8])
}

/// An uploader's earlier calls outlast a later failure, and a texture that takes two batches is
/// never left in a copy state.
fn uploads(stage: &Stage<'_>) -> Result<()> {
    let (state, bytes) = (States::PIXEL_SHADER_RESOURCE, pattern(3, 1025 * 8).repeat(1024));
    let texture =
        stage.step(|gpu| gpu.committed(&ResourceDesc::texture_2d(RGBA, 2048, 1025), state))?;
    let (first, last) = (stage.step(|gpu| gpu.buffer(64))?, stage.step(|gpu| gpu.buffer(64))?);
    let mut uploader = Uploader::new(&stage.gpu.queue);
    stage.step(|_| uploader.upload_buffer(&first, 0, &bytes[..64]))?;
    stage.step(|_| uploader.upload_texture(&texture, state, &bytes))?;
    stage.step(|_| uploader.upload_buffer(&last, 0, &bytes[64..128]))?;
    stage.step(|_| uploader.finish())?;
    stage.expect_bytes(&first, &bytes[..64])?;
    stage.expect_bytes(&last, &bytes[64..128])?;
    stage.expect_texels(&texture, state, &bytes)
}

/// Copies that need scratch memory or a shader, and on some devices another queue family.
fn depth_copies(stage: &Stage<'_>) -> Result<()> {
    let desc = ResourceDesc::texture_2d(Format::D24UnormS8Uint, 2, 2);
    let depth = stage.step(|gpu| gpu.committed(&desc, States::COMMON))?;
    let bytes = [word_bytes(&[0, 1, 0x80_0000, 0xff_ffff]), vec![1, 2, 3, 4]].concat();
    let copier = stage.gpu.device.create_command_queue(CommandListType::Copy);
    let mut uploader = Uploader::new(copier);
    stage.step(|_| uploader.upload_subresource(&depth, 1, States::COMMON, &bytes[16..]))?;
    stage.step(|_| uploader.upload_subresource(&depth, 0, States::COMMON, &bytes[..16]))?;
    stage.step(|_| uploader.finish())?;
    stage.expect_texels(&depth, States::COMMON, &bytes)
}

fn draws(stage: &Stage<'_>) -> Result<()> {
    let (device, texels) = (&stage.gpu.device, [RED, 1, 2, 3]);
    let picture = stage.step(|gpu| gpu.texture_of(RGBA, 2, &texels))?;
    let (target, views) = (stage.step(|gpu| canvas(gpu, 2, 2))?, stage.step(|gpu| gpu.views(1))?);
    stage.step(|_| device.create_shader_resource_view(&picture, None, views.cpu(0)))?;
    let (root, cache) =
        (stage.step(Gpu::paint_signature)?, stage.step(|_| device.create_pipeline_cache())?);
    let (vertex, pixel) = (shader!("cover"), shader!("textured"));
    let mut desc = GraphicsPipelineDesc::new(&root, vertex, pixel, GraphicsState::new(&[RGBA]));
    desc.cache = Some(&cache);
    let pipeline = stage.step(|_| device.create_graphics_pipeline_state(&desc))?;
    stage.step(|_| cache.serialize())?;
    stage.submit(|list| {
        list.set_descriptor_heaps(&[&views]);
        set_graphics(list, &pipeline);
        list.set_graphics_root_descriptor_table(1, views.gpu(0));
        target.set(list, None);
        paint(list, [0.0; 4], 0.0);
    })?;
    stage.expect_texels(&target.texture, States::RENDER_TARGET, &word_bytes(&texels))
}

/// A typed buffer's clear, and a volatile table with one real descriptor and one null.
fn dispatches(stage: &Stage<'_>) -> Result<()> {
    let device = &stage.gpu.device;
    let pipeline = stage.step(|gpu| gpu.compute(shader!("load"), load_parameters(true)))?;
    let (views, results) = (stage.step(|gpu| gpu.views(2))?, stage.step(|gpu| gpu.results(3))?);
    let _number = stage.step(|gpu| number(gpu, 7, views.cpu(0)))?;
    let typed = UnorderedAccessViewDesc::typed_buffer(Format::R8G8B8A8Uint, 0, 3);
    let view = stage.step(|_| device.unordered_access_view(&results, Some(&typed)))?;
    let spare = stage.step(|gpu| gpu.views(1))?;
    stage.step(|_| {
        device.create_unordered_access_view(&results, None, Some(&typed), spare.cpu(0))
    })?;
    stage.submit(|list| {
        list.clear_unordered_access_view_uint(&view, [9, 0, 0, 0], &[]);
        list.resource_barrier(&[ResourceBarrier::Uav(None)]);
        start_loading(list, &pipeline, &views, &results);
        (0..2).for_each(|slot| load(list, slot, views.gpu(slot)));
    })?;
    stage.expect_bytes(&results, &word_bytes(&[7, 0, 9]))
}

fn queries(stage: &Stage<'_>) -> Result<()> {
    let desc = QueryHeapDesc::new(QueryHeapType::Timestamp, 2);
    let heap = stage.step(|gpu| gpu.device.create_query_heap(&desc))?;
    let results = stage.step(|gpu| gpu.readback(16))?;
    stage.submit(|list| {
        list.end_query(&heap, QueryType::Timestamp, 0);
        list.resolve_query_data(&heap, QueryType::Timestamp, 0, 2, &results, 0);
    })?;
    let words = words_of(&stage.step(|gpu| gpu.queue.read_buffer(&results, 0, 16))?);
    ensure!(words[..2] != [0; 2] && words[2..] == [0; 2], "the timestamps are {words:?}");
    Ok(())
}

fn indirect(stage: &Stage<'_>) -> Result<()> {
    let device = &stage.gpu.device;
    let pipeline = stage.step(|gpu| gpu.compute(shader!("load"), load_parameters(false)))?;
    let (views, results) = (stage.step(|gpu| gpu.views(1))?, stage.step(|gpu| gpu.results(1))?);
    let _number = stage.step(|gpu| number(gpu, 7, views.cpu(0)))?;
    let desc = CommandSignatureDesc::new(IndirectArgumentType::Dispatch);
    let signature = device.create_command_signature(&desc)?;
    let ones = stage.step(|gpu| gpu.upload(&word_bytes(&[1; 6])))?;
    stage.submit(|list| {
        start_loading(list, &pipeline, &views, &results);
        list.set_compute_root_32bit_constants(0, &[0, 0], 0);
        list.set_compute_root_descriptor_table(2, views.gpu(0));
        // SAFETY: each dispatch is of one group.
        unsafe { list.execute_indirect(&signature, 2, &ones, 0, Some((&ones, 0))) };
    })?;
    stage.expect_bytes(&results, &word_bytes(&[7]))
}

/// A heap that is mirrored as the list is recorded, and brought up to date as it is submitted.
fn bindless(stage: &Stage<'_>) -> Result<()> {
    let pipeline = stage.step(crate::binding::bindless::range_pipeline)?;
    let (views, results) = (stage.step(|gpu| gpu.views(5))?, stage.step(|gpu| gpu.results(4))?);
    let make = |index| stage.step(|gpu| number(gpu, index, views.cpu(index)));
    let _numbers = (1..5).map(make).collect::<douze::Result<Vec<_>>>()?;
    stage.submit(|list| {
        start_loading(list, &pipeline, &views, &results);
        load(list, 0, views.gpu(0));
    })?;
    stage.expect_bytes(&results, &word_bytes(&[1, 2, 3, 4]))
}

/// A round trip through a feedback map.
fn feedback(stage: &Stage<'_>) -> Result<()> {
    let desc = ResourceDesc::texture_2d(RGBA, 16, 16).with_mips(2);
    let desc = desc.feedback_map(FeedbackKind::MinMip, 8, 8);
    let map = stage.step(|gpu| gpu.committed(&desc, States::RESOLVE_DEST))?;
    let (decoded, mips) = (map.desc().decoded_feedback_desc()?, [0; 4]);
    let (given, found) = (States::RESOLVE_SOURCE, States::RESOLVE_DEST);
    let before = stage.step(|gpu| gpu.committed(&decoded, given))?;
    let after = stage.step(|gpu| gpu.committed(&decoded, found))?;
    stage.step(|gpu| gpu.queue.upload_texture(&after, found, &[9; 4]))?;
    stage.submit(|list| {
        list.resolve_subresource_region(&map, &before, &ResolveRegion::ENCODE_FEEDBACK);
        list.transition(&map, found, given);
        list.resolve_subresource_region(&after, &map, &ResolveRegion::DECODE_FEEDBACK);
    })?;
    stage.expect_texels(&after, found, &mips)
}

/// One copy that is skipped, and one that is not.
fn predication(stage: &Stage<'_>) -> Result<()> {
    let (ones, buffer) = (stage.step(|gpu| gpu.upload(&[1; 8]))?, stage.step(|gpu| gpu.buffer(8))?);
    stage.submit(|list| {
        for (offset, skip_if) in [(0, PredicationOp::NotEqualZero), (4, PredicationOp::EqualZero)] {
            list.set_predication(Some(&ones), 0, skip_if);
            list.copy_buffer_region(&buffer, offset, &ones, 0, 4);
        }
    })?;
    stage.expect_bytes(&buffer, &[0, 0, 0, 0, 1, 1, 1, 1])
}

/// A texture and a buffer on tiles whose heaps only the mappings hold.
fn tiles(stage: &Stage<'_>) -> Result<()> {
    let (device, bytes, state) = (&stage.gpu.device, pattern(4, TILE), States::COMMON);
    let texture =
        ResourceDesc::texture_2d(RGBA, 128, 128).with_layout(TextureLayout::UndefinedSwizzle64Kb);
    for desc in [texture, ResourceDesc::buffer(TILE_BYTES)] {
        let reserved = stage.step(|_| device.create_reserved_resource(&desc, state))?;
        let heap = stage.step(|gpu| gpu.heap(TILE_BYTES, reserved.desc().category()))?;
        let (all, tiles) =
            ([device.get_resource_tiling(&reserved)?.whole_region()], [from_heap(0, 1)]);
        stage.step(|gpu| gpu.queue.update_tile_mappings(&reserved, &all, Some(&heap), &tiles))?;
        drop(heap);
        if desc.is_buffer() {
            stage.step(|gpu| gpu.queue.upload_buffer(&reserved, 0, &bytes))?;
            stage.expect_bytes(&reserved, &bytes)?;
        } else {
            stage.step(|gpu| gpu.queue.upload_texture(&reserved, state, &bytes))?;
            stage.expect_texels(&reserved, state, &bytes)?;
        }
    }
    Ok(())
}

fn presents(stage: &Stage<'_>) -> Result<()> {
    let Some(window) = &stage.window else { return Ok(()) };
    let desc = SwapChainDesc::new(RGBA, 0, 0);
    let mut chain = stage.step(|gpu| gpu.device.create_swap_chain(window.clone(), &desc))?;
    // The window outlives the device, so each telling needs a colour of its own.
    let color = [window.pixels()?[0][0].wrapping_add(1), 0, 0];
    let size = chain.get_desc().width * chain.get_desc().height;
    let bytes = [color[0], 0, 0, 255].repeat(size as usize);
    for buffer in chain.buffers() {
        stage.step(|gpu| gpu.queue.upload_texture(buffer, States::PRESENT, &bytes))?;
    }
    stage.step(|gpu| chain.present(&gpu.queue, Vsync::Off))?;
    window.expect(|pixels| pixels.iter().all(|&pixel| pixel == color))
}
