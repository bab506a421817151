//! Sequences of safe calls, legal or not, under the validation layer.
//!
//! The safety promise leaves out wrong states and unsynchronised access. A wrong state draws a
//! message about image layouts, which is excused in a list that the debug layer refuses to run.
//! Without that layer nothing tells which lists those are, so it is excused in all. Any other
//! message is a fault.

use std::sync::LazyLock;
use std::time::Duration;

use douze::{ResourceStates as States, *};

use super::input::Input;
use crate::{Gpu, Profile as TestProfile};

/// Larger resources only make a run slow.
const MAX_BYTES: u64 = 4 << 20;
const MAX_RESOURCES: usize = 12;
const HEAP_BYTES: u64 = 1 << 20;
pub(super) const DESCRIPTORS: u32 = 4;

/// How far a sequence got.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    /// The calls that were accepted.
    pub accepted: u32,
    /// The calls that gave an error.
    pub refused: u32,
    /// The lists that ran.
    pub lists: u32,
    /// Those among them that carried on after a mistake.
    pub tolerant_lists: u32,
}

/// Runs a sequence on devices that last as long as the process.
pub fn calls(bytes: &[u8]) {
    static GPUS: LazyLock<[Gpu; TestProfile::ALL.len()]> =
        LazyLock::new(|| TestProfile::ALL.map(|it| Gpu::new(it, &Default::default()).unwrap()));
    if let [first, bytes @ ..] = bytes {
        calls_on(&GPUS[usize::from(*first) % GPUS.len()], bytes, &mut Tally::default());
    }
}

/// Runs a sequence on `gpu`, and adds it to `tally`.
pub fn calls_on(gpu: &Gpu, bytes: &[u8], tally: &mut Tally) {
    let (device, input) = (&gpu.device, &mut Input::new(bytes));
    let heap = |heap_type| gpu.descriptors(heap_type, DESCRIPTORS).unwrap();
    let mut world = World {
        gpu,
        queues: CommandListType::ALL.iter().map(|&it| device.create_command_queue(it)).collect(),
        gate: device.create_fence(0),
        views: heap(DescriptorHeapType::CbvSrvUav),
        targets: heap(DescriptorHeapType::Rtv),
        depths: heap(DescriptorHeapType::Dsv),
        heaps: Vec::new(),
        resources: Vec::new(),
        lists: Vec::new(),
        tally,
    };
    while !input.is_empty() {
        match world.step(input) {
            Ok(()) => world.tally.accepted += 1,
            Err(error) => {
                assert!(error.rule().is_some() || error.is_out_of_memory(), "{error}");
                world.tally.refused += 1;
            }
        }
        expect_no_message(gpu, false);
    }
    drop(world);
    // Parked work that the debug layer refuses is a late failure, one for each queue.
    while let Err(error) = device.wait_idle() {
        assert!(matches!(error, Error::Debug(_)), "{error}");
    }
    gpu.take_advice();
    expect_no_message(gpu, false);
}

fn expect_no_message(gpu: &Gpu, was_refused: bool) {
    let may_have_wrong_state = was_refused || gpu.options().debug_layer == Some(false);
    let is_excused = |message: &String| {
        let has_any = |parts: &[&str]| parts.iter().any(|part| message.contains(part));
        // Only the debug layer's reports, of parked work that it refused, name a source file.
        has_any(&["SYNC-HAZARD-", " hazard detected", ".rs:"])
            || may_have_wrong_state && has_any(&["VK_IMAGE_LAYOUT_", "Image layout specified"])
    };
    if let Some(message) = gpu.take_messages().iter().find(|message| !is_excused(message)) {
        panic!("{message}");
    }
}

pub(super) struct World<'a> {
    pub gpu: &'a Gpu,
    queues: Vec<CommandQueue>,
    /// What parked queues wait for.
    gate: Fence,
    pub views: DescriptorHeap,
    pub targets: DescriptorHeap,
    pub depths: DescriptorHeap,
    heaps: Vec<Heap>,
    /// Each is in its initial state between commands, unless a barrier says otherwise.
    pub resources: Vec<Resource>,
    lists: Vec<(CommandAllocator, CommandList)>,
    tally: &'a mut Tally,
}

impl World<'_> {
    fn step(&mut self, input: &mut Input<'_>) -> Result<()> {
        let Some(resource) = input.among(&self.resources).cloned() else {
            return self.create(input);
        };
        let (device, queue) = (&self.gpu.device, input.pick(&[0, 0, 0, 1, 2]));
        match input.below(32) {
            0..8 => self.create(input)?,
            8..22 => self.record(input, queue)?,
            22 | 23 => self.describe(input, &resource)?,
            24 | 25 => self.reach_from_the_cpu(input, &resource, queue)?,
            26 | 27 => self.map_tiles(input, queue)?,
            28 => self.resources.retain(|other| *other != resource),
            29 => self.queues[queue]
                .wait(&self.gate, self.gate.get_completed_value().saturating_add(1))?,
            30 => self.use_a_list_again(input, queue)?,
            _ => match input.below(5) {
                0 => self.heaps.clear(),
                1 => device.trim_memory(),
                2 => device.evict(&[(&resource).into()])?,
                3 => device.make_resident(&[(&resource).into()])?,
                _ => self.queues[queue] = device.create_command_queue(CommandListType::ALL[queue]),
            },
        }
        Ok(())
    }

    fn create(&mut self, input: &mut Input<'_>) -> Result<()> {
        let (device, way) = (&self.gpu.device, input.below(8));
        let like = input.among(&self.resources).filter(|_| input.one_in(3)).map(Resource::get_desc);
        let desc =
            like.unwrap_or_else(|| if way == 7 { input.tiled_desc(300) } else { input.desc(24) });
        if device.allocation_info(&desc).is_ok_and(|info| info.size_in_bytes > MAX_BYTES) {
            return Ok(());
        }
        let usual =
            if desc.is_buffer() && input.one_in(4) { HeapType::Upload } else { HeapType::Default };
        let heap_type = input.unless(10, usual, |input| input.pick(HeapType::ALL));
        let state = match heap_type {
            _ if input.one_in(10) => States::from_bits_retain(input.bits(14)),
            HeapType::Upload => States::GENERIC_READ,
            HeapType::Readback => States::COPY_DEST,
            _ => States::COMMON,
        };
        let castable = input.unless(8, vec![], |it| it.some(2, |it| it.format_like(desc.format)));
        let options = ResourceOptions::new(state).with_castable_formats(&castable);
        let resource = match way {
            0..5 => {
                let flags = HeapFlags::from_bits_retain(input.unless(8, 0, |input| input.bits(13)));
                device.create_committed_resource(heap_type, flags, &desc, options)?
            }
            5 | 6 => {
                let heap = self.heap(input, heap_type, desc.check(device.profile())?.category())?;
                device.create_placed_resource(
                    &heap,
                    input.aligned(1 << 17, 1 << 16),
                    &desc,
                    options,
                )?
            }
            _ => device.create_reserved_resource(&desc, options)?,
        };
        // A twin takes over: layer 1.3.239 does not see one inherit the other's layout within a
        // submission, and in D3D12 only one of them is active at a time.
        let is_twin = |other: &Resource| {
            other.placement() == resource.placement() && other.desc() == resource.desc()
        };
        if resource.placement().is_some() && !desc.is_buffer() {
            self.resources.retain(|other| !is_twin(other));
        }
        if self.resources.len() == MAX_RESOURCES {
            self.resources.remove(0);
        }
        // A reserved resource may be far larger than its description lets allocation info say.
        let tiles = device.get_resource_tiling(&resource).map_or(0, ResourceTiling::total_tiles);
        self.resources.extend((u64::from(tiles) * TILE_BYTES <= MAX_BYTES).then_some(resource));
        Ok(())
    }

    /// An earlier heap, or a new one for `category`.
    fn heap(
        &mut self,
        input: &mut Input<'_>,
        kind: HeapType,
        category: HeapCategory,
    ) -> Result<Heap> {
        if let Some(heap) = input.among(&self.heaps).filter(|_| input.one_in(2)) {
            return Ok(heap.clone());
        }
        let desc = HeapDesc::new(HEAP_BYTES, kind).with_flags(category.only_flags());
        let heap = self.gpu.device.create_heap(&desc.with_alignment(input.pick(&[0, 4 << 20])))?;
        self.heaps.truncate(MAX_RESOURCES);
        self.heaps.insert(0, heap.clone());
        Ok(heap)
    }

    fn record(&mut self, input: &mut Input<'_>, queue: usize) -> Result<()> {
        let queue = &self.queues[queue];
        let allocator = self.gpu.device.create_command_allocator(queue.list_type());
        let mut list = self.gpu.device.create_command_list(&allocator)?;
        for _ in 0..input.pick(&[1, 1, 2, 3, 6]) {
            // An object that cannot be made leaves the list as it was.
            _ = self.command(input, &mut list);
        }
        if let Some(error) = list.tolerated() {
            let class = crate::rules().find(|it| Some(it.id) == error.rule()).map(|it| it.class);
            assert_eq!(class, Some("tolerated"), "the list carried on after {error}");
        }
        let result = list.close().and_then(|()| queue.execute_command_lists(&[&list]));
        // The debug layer has yet to see a list that is parked.
        expect_no_message(self.gpu, result.is_err() || self.is_parked(queue));
        if result.is_ok() {
            self.tally.lists += 1;
            self.tally.tolerant_lists += u32::from(list.tolerated().is_some());
            self.lists.truncate(2);
            self.lists.insert(0, (allocator, list));
        }
        // Without a fence between them, the debug layer would refuse most work on another queue.
        if !input.one_in(4) {
            self.release()?;
        }
        result
    }

    fn is_parked(&self, queue: &CommandQueue) -> bool {
        queue.submit_raw(|_| ()).is_err()
    }

    /// Lets every queue run, and waits for them all.
    fn release(&self) -> Result<()> {
        self.gate.signal(self.gate.get_completed_value() + 1)?;
        for queue in &self.queues {
            let done = self.gpu.device.create_fence(0);
            queue.signal(&done, 1)?;
            assert!(done.wait_timeout(1, Duration::from_secs(60))?, "a queue hangs");
        }
        Ok(())
    }

    fn use_a_list_again(&mut self, input: &mut Input<'_>, queue: usize) -> Result<()> {
        let index = input.below(self.lists.len() as u32) as usize;
        let Some((allocator, list)) = self.lists.get_mut(index) else { return Ok(()) };
        match input.below(6) {
            0 => allocator.reset(),
            1 => list.reset(allocator),
            2 => list.close(),
            3 => self.queues[queue].execute_command_lists(&[list, list]),
            _ => self.queues[queue].execute_command_lists(&[list]),
        }
    }

    /// Writes a descriptor, perhaps one that a list uses.
    pub fn describe(&self, input: &mut Input<'_>, resource: &Resource) -> Result<()> {
        let (device, desc) = (&self.gpu.device, resource.desc());
        let heap = input.unless(8, &self.views, |input| input.pick(&[&self.targets, &self.depths]));
        let (place, other) = (heap.cpu(input.word(DESCRIPTORS)), input.among(&self.resources));
        let resource = (!input.one_in(8)).then_some(resource);
        match input.below(5) {
            0 => device.create_shader_resource_view(resource, Some(&input.srv(desc)), place),
            1 => {
                let view = input.uav(desc).with_counter_offset(input.aligned(8192, 4096));
                device.create_unordered_access_view(
                    resource,
                    other.filter(|_| input.one_in(3)),
                    Some(&view),
                    place,
                )
            }
            2 => {
                let view = ConstantBufferViewDesc::new(
                    input.aligned(desc.width, 256),
                    input.aligned(1024, 256) as u32,
                );
                device.create_constant_buffer_view(resource, &view, place)
            }
            3 => device.create_sampler_feedback_unordered_access_view(other, resource, place),
            _ => {
                let source = input.pick(&[heap, &self.targets]).cpu(input.word(DESCRIPTORS));
                device.copy_descriptors_simple(input.word(3), place, source)
            }
        }
    }

    fn reach_from_the_cpu(
        &self,
        input: &mut Input<'_>,
        resource: &Resource,
        queue: usize,
    ) -> Result<()> {
        self.release()?;
        let (queue, desc) = (&self.queues[queue], resource.desc());
        let (state, index) = (resource.state_rules().initial_state(), input.subresource(desc));
        let (offset, mut data) = (input.long(desc.width), vec![7; input.below(4096) as usize]);
        let pitches = Pitches { row: input.word(128), slice: input.word(1024) };
        let area = input.texel_box(desc);
        let result = match input.below(8) {
            0 => resource.write(offset, &data),
            1 => resource.read(offset, &mut data),
            2 => queue.upload_buffer(resource, offset, &data),
            3 => queue.read_buffer(resource, offset, input.long(64)).map(drop),
            4 => self.gpu.device.write_to_subresource(resource, index, Some(area), &data, pitches),
            5 => {
                let mut uploader = Uploader::new(queue);
                let staged = uploader.upload_region(resource, index, state, area, &data, pitches);
                staged.and_then(|()| uploader.finish())
            }
            _ => {
                let index = input.pick(&[index, ALL_SUBRESOURCES]);
                let texels = queue.read_subresource(resource, index, state);
                texels.and_then(|texels| queue.upload_subresource(resource, index, state, &texels))
            }
        };
        expect_no_message(self.gpu, result.is_err());
        result
    }

    fn map_tiles(&mut self, input: &mut Input<'_>, queue: usize) -> Result<()> {
        let device = &self.gpu.device;
        let Some([resource, source]) = self.pair(input, Resource::is_reserved) else {
            return Ok(());
        };
        let tiling = device.get_resource_tiling(&resource)?;
        let regions =
            [vec![input.tile_region(tiling)], input.some(1, |it| it.tile_region(tiling))].concat();
        if input.one_in(3) {
            let (TileRegion { start, size }, from) =
                (regions[0], input.tile(device.get_resource_tiling(&source)?));
            return self.queues[queue].copy_tile_mappings(&resource, start, &source, from, size);
        }
        let heap = self.heap(input, HeapType::Default, resource.desc().category())?;
        let ranges = input.tile_ranges(&regions, (HEAP_BYTES / TILE_BYTES / 2) as u32);
        let heap = (!input.one_in(10)).then_some(&heap);
        self.queues[queue].update_tile_mappings(&resource, &regions, heap, &ranges)
    }

    /// A resource that most often `suits`.
    pub fn find(
        &self,
        input: &mut Input<'_>,
        suits: impl Fn(&Resource) -> bool,
    ) -> Option<Resource> {
        let takes_any = input.one_in(16);
        let found: Vec<_> = self.resources.iter().filter(|it| takes_any || suits(it)).collect();
        input.among(&found).map(|&resource| resource.clone())
    }

    /// Two such resources, which most often differ and have the same format.
    pub fn pair(
        &self,
        input: &mut Input<'_>,
        suits: impl Fn(&Resource) -> bool,
    ) -> Option<[Resource; 2]> {
        let first = self.find(input, &suits)?;
        let size = |resource: &Resource| resource.desc().format.block_bytes();
        let second = self.find(input, |it| suits(it) && *it != first && size(it) == size(&first));
        Some([first.clone(), second.unwrap_or(first)])
    }
}
