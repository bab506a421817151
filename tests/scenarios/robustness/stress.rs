//! Eight threads create, record, submit, wait and drop at random, and hand each other resources
//! whose work is still queued.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, pattern, scenarios, shader};
use fastrand::Rng;

use crate::binding::descriptors::{load, load_parameters, start_loading};

scenarios![
    random_work_on_eight_threads_is_valid,
    random_work_on_eight_threads_keeps_memory_flat_at_full_speed,
];

/// Makes each scenario go on for this many seconds, in place of one short round.
const SECONDS_VARIABLE: &str = "DOUZE_STRESS_SECONDS";
const THREADS: u64 = 8;
const MAX_SHELVED: usize = 32;
/// Many times what the shelf and the threads can hold at once.
const MAX_HELD_BYTES: u64 = 1 << 30;
/// What the process may gain from its allocator's and the driver's pools.
const MAX_GROWTH_KIB: u64 = 64 << 10;
/// The sides of the textures that shaders read. lavapipe 26.2 compiles code for each size that a
/// shader meets, and keeps its 160 KiB until the device is gone.
const SHADER_SIDES: [u32; 4] = [1, 7, 32, 63];
const TYPES: [CommandListType; 3] =
    [CommandListType::Direct, CommandListType::Compute, CommandListType::Copy];

fn random_work_on_eight_threads_is_valid(gpu: &Gpu) -> Result<()> {
    stress(gpu, 25).map(drop)
}

/// Both layers take locks that hide races, and Vulkan's keeps a growing history.
fn random_work_on_eight_threads_keeps_memory_flat_at_full_speed(gpu: &Gpu) -> Result<()> {
    let bare = gpu.bare()?;
    let resident = stress(&bare, 100)?;
    let (early, late) = resident.split_at(resident.len().div_ceil(2));
    if let (Some(early), Some(late)) = (early.iter().max(), late.iter().max()) {
        eprintln!("at most {early} KiB resident in the first half, and {late} in the second");
        ensure!(*late <= early + MAX_GROWTH_KIB, "the process grew from {early} to {late} KiB");
    }
    Ok(())
}

/// Runs rounds of `steps` on each thread. Returns the process's size after each, if that is known.
fn stress(gpu: &Gpu, steps: u32) -> Result<Vec<u64>> {
    let seconds = std::env::var(SECONDS_VARIABLE).map_or(Ok(0), |text| text.trim().parse());
    let seconds = seconds.with_context(|| format!("{SECONDS_VARIABLE} is not a whole number"))?;
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let workshop = Workshop {
        gpu,
        queues: TYPES.map(|list_type| gpu.device.create_command_queue(list_type)),
        pipeline: gpu.compute(shader!("load"), load_parameters(false))?,
        shelf: Mutex::default(),
        checked: AtomicU64::new(0),
    };
    let (mut resident, mut rounds) = (Vec::new(), 0);
    let before = gpu.device.memory_statistics().used;
    while rounds == 0 || Instant::now() < deadline {
        std::thread::scope(|scope| {
            let workshop = &workshop;
            let spawn = |seed| scope.spawn(move || Worker::new(workshop, seed)?.work(steps));
            let threads: Vec<_> = (rounds * THREADS..).take(THREADS as usize).map(spawn).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("no worker panics"))
        })
        .with_context(|| format!("round {rounds}"))?;
        rounds += 1;
        resident.extend(douze_tests::resident_kib());
    }
    workshop.shelf.into_inner()?.clear();
    workshop.queues.iter().try_for_each(CommandQueue::wait_idle)?;
    gpu.device.wait_idle()?;
    let after = gpu.device.memory_statistics().used;
    ensure!(after == before, "{before} bytes were in use before, and {after} after");
    let checked = workshop.checked.into_inner();
    ensure!(checked > 0, "no bytes were checked");
    if seconds > 0 {
        eprintln!("{} operations, {checked} read back", rounds * THREADS * u64::from(steps));
    }
    Ok(resident)
}

/// What the threads share.
struct Workshop<'a> {
    gpu: &'a Gpu,
    queues: [CommandQueue; 3],
    pipeline: PipelineState,
    shelf: Mutex<Vec<Item>>,
    checked: AtomicU64,
}

/// A buffer or a texture in COMMON, which holds `bytes` once `ready` has reached 1.
struct Item {
    resource: Resource,
    bytes: Vec<u8>,
    ready: Fence,
}

struct Worker<'a> {
    shop: &'a Workshop<'a>,
    rng: Rng,
    /// By list type. Each is reset while its last work may still run.
    lists: [(CommandAllocator, CommandList); 3],
    views: DescriptorHeap,
}

impl<'a> Worker<'a> {
    fn new(shop: &'a Workshop<'a>, seed: u64) -> Result<Self> {
        let device = &shop.gpu.device;
        let pair =
            |it| (device.create_command_allocator(it), device.create_closed_command_list(it));
        Ok(Self {
            shop,
            rng: Rng::with_seed(seed),
            lists: TYPES.map(pair),
            views: shop.gpu.views(1)?,
        })
    }

    fn work(mut self, steps: u32) -> Result<()> {
        let device = &self.shop.gpu.device;
        for _ in 0..steps {
            let choice = self.rng.u32(..100);
            match (choice, (choice >= 25).then(|| self.take()).flatten()) {
                (_, None) => self.create()?,
                (..50, Some(item)) => self.copy(item)?,
                (..65, Some(item)) => self.copy_behind_a_gate(item)?,
                (..80, Some(item)) => self.check(&item)?,
                (..88, Some(item)) => self.check_in_a_shader(item)?,
                (..96, Some(item)) => drop(item),
                (..98, _) => device.trim_memory(),
                _ => device.wait_idle()?,
            }
            let held = device.memory_statistics().held;
            ensure!(held < MAX_HELD_BYTES, "the device holds {held} bytes");
        }
        Ok(())
    }

    fn take(&mut self) -> Option<Item> {
        let mut shelf = self.shop.shelf.lock().ok()?;
        let index = self.rng.choice(0..shelf.len())?;
        Some(shelf.swap_remove(index))
    }

    /// Shelves `resource`, which the work so far of `queue` fills with `bytes`.
    fn shelve(&mut self, queue: &CommandQueue, resource: Resource, bytes: Vec<u8>) -> Result<()> {
        let ready = queue.device().create_fence(0);
        queue.signal(&ready, 1)?;
        let mut shelf = self.shop.shelf.lock().expect("no worker panics");
        shelf.push(Item { resource, bytes, ready });
        let evicted = (shelf.len() > MAX_SHELVED).then(|| shelf.remove(0));
        drop(shelf);
        drop(evicted);
        Ok(())
    }

    fn queue(&mut self) -> &'a CommandQueue {
        &self.shop.queues[self.rng.usize(..TYPES.len())]
    }

    /// A resource of zeros, committed or alone in a heap.
    fn resource(&mut self, desc: &ResourceDesc) -> Result<Resource> {
        let gpu = self.shop.gpu;
        if self.rng.bool() {
            return Ok(gpu.committed(desc, States::COMMON)?);
        }
        let category =
            if desc.is_buffer() { HeapCategory::Buffers } else { HeapCategory::OtherTextures };
        let heap = gpu.heap(gpu.device.allocation_info(desc)?.size_in_bytes, category)?;
        Ok(gpu.device.create_placed_resource(&heap, 0, desc, States::COMMON)?)
    }

    fn create(&mut self) -> Result<()> {
        let [width, height] = match self.rng.bool() {
            true => [self.rng.u32(1..128), self.rng.u32(1..64)],
            false => [(); 2].map(|()| SHADER_SIDES[self.rng.usize(..SHADER_SIDES.len())]),
        };
        let (queue, size) = (self.queue(), (4 * width * height) as usize);
        let desc = match self.rng.bool() {
            true => ResourceDesc::buffer(size as u64),
            false => ResourceDesc::texture_2d(Format::R32Uint, width, height),
        };
        let resource = self.resource(&desc)?;
        // Recycled memory must come back as zeros. Only a placed texture does not promise them.
        if self.rng.u32(..4) == 0 && (desc.is_buffer() || resource.placement().is_none()) {
            return self.shelve(queue, resource, vec![0; size]);
        }
        let bytes = pattern(self.rng.u64(..), size);
        if desc.is_buffer() {
            let upload = self.shop.gpu.upload(&bytes)?;
            self.submit(queue, |list| list.copy_resource(&resource, &upload))?;
        } else {
            queue.upload_texture(&resource, States::COMMON, &bytes)?;
        }
        self.shelve(queue, resource, bytes)
    }

    fn submit(
        &mut self,
        queue: &CommandQueue,
        commands: impl FnOnce(&mut CommandList),
    ) -> Result<()> {
        let of_queue = |pair: &&mut (_, CommandList)| pair.1.list_type() == queue.list_type();
        let (allocator, list) = self.lists.iter_mut().find(of_queue).context("no such list")?;
        if self.rng.u32(..4) != 0 {
            allocator.reset()?;
        }
        list.reset(allocator)?;
        commands(list);
        list.close()?;
        Ok(queue.execute_command_lists(&[list])?)
    }

    fn copy(&mut self, item: Item) -> Result<()> {
        let queue = self.queue();
        self.copy_on(queue, item)
    }

    /// Other threads may wait for the copy, and so park the shared queues, before the gate opens.
    fn copy_behind_a_gate(&mut self, item: Item) -> Result<()> {
        let device = &self.shop.gpu.device;
        let (queue, gate) =
            (device.create_command_queue(self.queue().list_type()), device.create_fence(0));
        queue.wait(&gate, 1)?;
        self.copy_on(&queue, item)?;
        drop(queue);
        std::thread::yield_now();
        Ok(gate.signal(1)?)
    }

    /// Replaces `item` with a copy, and drops it while that is still queued.
    fn copy_on(&mut self, queue: &CommandQueue, item: Item) -> Result<()> {
        let (from, to) = (&item.resource, self.resource(&item.resource.get_desc())?);
        queue.wait(&item.ready, 1)?;
        self.submit(queue, |list| {
            list.transition(&to, States::COMMON, States::COPY_DEST);
            list.copy_resource(&to, from);
            list.transition(&to, States::COPY_DEST, States::COMMON);
        })?;
        self.shelve(queue, to, item.bytes)
    }

    /// Waits for `item` in one of the four ways that there are.
    fn wait_for(&mut self, queue: &CommandQueue, item: &Item) -> Result<()> {
        match self.rng.u32(..4) {
            0 => queue.wait(&item.ready, 1)?,
            1 => item.ready.wait(1)?,
            2 => {
                let (sender, done) = mpsc::channel();
                item.ready.on_completion(1, move || _ = sender.send(()))?;
                done.recv()?;
            }
            _ => {
                while item.ready.get_completed_value() < 1 {
                    std::thread::sleep(Duration::from_micros(50));
                }
            }
        }
        Ok(())
    }

    fn check(&mut self, item: &Item) -> Result<()> {
        let (queue, resource) = (self.queue(), &item.resource);
        self.wait_for(queue, item)?;
        let found = match resource.desc().is_buffer() {
            true => queue.read_buffer(resource, 0, item.bytes.len() as u64)?,
            false => queue.read_texture(resource, States::COMMON)?,
        };
        self.expect(resource, &found, &item.bytes)
    }

    fn check_in_a_shader(&mut self, item: Item) -> Result<()> {
        let desc = item.resource.desc();
        let sides = [desc.width as u32, desc.height];
        if desc.is_buffer() || !sides.iter().all(|side| SHADER_SIDES.contains(side)) {
            return self.check(&item);
        }
        let (shop, queue) = (self.shop, &self.shop.queues[self.rng.usize(..2)]);
        let (views, results) = (self.views.clone(), shop.gpu.results(1)?);
        shop.gpu.device.create_shader_resource_view(&item.resource, None, views.cpu(0))?;
        self.wait_for(queue, &item)?;
        self.submit(queue, |list| {
            start_loading(list, &shop.pipeline, &views, &results);
            load(list, 0, views.gpu(0));
        })?;
        self.expect(&item.resource, &queue.read_buffer(&results, 0, 4)?, &item.bytes[..4])
    }

    fn expect(&self, resource: &Resource, found: &[u8], expected: &[u8]) -> Result<()> {
        self.shop.checked.fetch_add(1, Ordering::Relaxed);
        ensure!(found == expected, "{resource:?} holds other bytes");
        Ok(())
    }
}
