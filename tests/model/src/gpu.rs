//! A GPU that makes progress when shuttle says so, and minds what is done to its objects.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use shuttle::rand::{Rng, thread_rng};
use shuttle::thread::{self, Thread};

thread_local! {
    /// Each test is one real thread, on which shuttle runs all of its own.
    static GPU: RefCell<Gpu> = RefCell::default();
}

pub type Id = u64;

pub enum Object {
    Memory(Vec<u8>),
    /// Its memory and its offset there, once it is bound.
    Buffer(Option<(Id, u64)>),
    /// Its command buffers.
    Pool(BTreeMap<Id, Vec<Command>>),
    Timeline(u64),
}

/// A copy or a fill with zeros. Each place is a buffer and an offset.
#[derive(Clone, Copy)]
pub struct Command {
    pub from: Option<(Id, u64)>,
    pub to: (Id, u64),
    pub size: u64,
}

pub struct Batch {
    pub waits: Vec<(Id, u64)>,
    pub buffers: Vec<Id>,
    pub signals: Vec<(Id, u64)>,
}

#[derive(Default)]
pub struct Gpu {
    pub objects: BTreeMap<Id, Object>,
    pub queues: BTreeMap<Id, VecDeque<Batch>>,
    last_id: Id,
    /// A panic cannot leave a Vulkan function, so these wait for the end of the run.
    faults: Vec<String>,
    /// Waits for the last object to go.
    finisher: Option<Thread>,
}

pub fn with<T>(call: impl FnOnce(&mut Gpu) -> T) -> T {
    GPU.with_borrow_mut(call)
}

pub fn start() {
    GPU.take();
}

/// Waits until every object is destroyed, so a leak is a deadlock with a schedule to replay.
pub fn finish() {
    let finisher = thread::current();
    with(|gpu| gpu.finisher = Some(finisher));
    loop {
        assert_eq!(with(|gpu| gpu.faults.clone()), [""; 0]);
        if with(|gpu| gpu.objects.is_empty()) {
            return;
        }
        thread::park();
    }
}

pub fn destroy(id: Id) {
    let finisher = with(|gpu| {
        gpu.check_idle(id);
        gpu.objects.remove(&id);
        gpu.finisher.clone()
    });
    finisher.inspect(|finisher| finisher.unpark());
}

impl Gpu {
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn add(&mut self, object: Object) -> Id {
        let id = self.new_id();
        self.objects.insert(id, object);
        id
    }

    /// Notes a fault if `id` is a pool or a timeline of unfinished work. The others are missed
    /// when the work runs.
    pub fn check_idle(&mut self, id: Id) {
        let is_used = |batch: &Batch| match self.objects.get(&id) {
            Some(Object::Pool(pool)) => batch.buffers.iter().any(|it| pool.contains_key(it)),
            _ => batch.waits.iter().chain(&batch.signals).any(|point| point.0 == id),
        };
        if self.queues.values().flatten().any(is_used) {
            self.faults.push(format!("object {id} was destroyed or reset while in use"));
        }
    }

    pub fn commands(&mut self, buffer: Id) -> Option<&mut Vec<Command>> {
        self.objects.values_mut().find_map(|object| match object {
            Object::Pool(pool) => pool.get_mut(&buffer),
            _ => None,
        })
    }

    pub fn value(&self, timeline: Id) -> u64 {
        if let Some(&Object::Timeline(value)) = self.objects.get(&timeline) { value } else { 0 }
    }

    pub fn has_reached(&self, points: &[(Id, u64)]) -> bool {
        points.iter().all(|&(timeline, value)| self.value(timeline) >= value)
    }

    /// Runs some batches, and most often none: a slow GPU shows more faults.
    pub fn dawdle(&mut self) {
        while thread_rng().gen_ratio(1, 4) && self.step() {}
    }

    /// Runs the next batch of some queue, and says whether there was one that could run.
    pub fn step(&mut self) -> bool {
        let is_ready =
            |queue: &VecDeque<Batch>| queue.front().is_some_and(|it| self.has_reached(&it.waits));
        let ready: Vec<_> =
            self.queues.iter().filter(|it| is_ready(it.1)).map(|it| *it.0).collect();
        if ready.is_empty() {
            return false;
        }
        let queue = ready[thread_rng().gen_range(0..ready.len())];
        let batch = self.queues.get_mut(&queue).and_then(VecDeque::pop_front).expect("it is ready");
        for buffer in batch.buffers {
            let commands = self.commands(buffer).cloned();
            if commands.and_then(|all| all.iter().try_for_each(|it| self.run(it))).is_none() {
                self.faults.push(format!("command buffer {buffer} met a destroyed object"));
            }
        }
        self.objects.extend(batch.signals.iter().map(|&(id, value)| (id, Object::Timeline(value))));
        true
    }

    fn run(&mut self, &Command { from, to, size }: &Command) -> Option<()> {
        let bytes = match from {
            Some(from) => self.bytes(from, size)?.to_vec(),
            None => vec![0; size as usize],
        };
        self.bytes(to, size).map(|to| to.copy_from_slice(&bytes))
    }

    fn bytes(&mut self, (buffer, offset): (Id, u64), size: u64) -> Option<&mut [u8]> {
        let &Object::Buffer(Some((memory, start))) = self.objects.get(&buffer)? else {
            return None;
        };
        let Object::Memory(bytes) = self.objects.get_mut(&memory)? else { return None };
        bytes.get_mut((start + offset) as usize..)?.get_mut(..size as usize)
    }
}
