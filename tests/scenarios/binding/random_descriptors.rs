//! Random writes, copies, drops and reads of descriptors against a model, and threads that race.

use std::sync::atomic::{AtomicBool, Ordering};

use douze::*;
use douze_tests::probe::{Access, DECLARED, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, scenarios};
use fastrand::Rng;

scenarios![shaders_read_what_a_model_of_the_heaps_says, racing_writers_never_expose_another_buffer];

/// The first two heaps are shader-visible.
const HEAPS: usize = 3;
const SLOTS: u32 = 12;
const MOST_SUBJECTS: usize = 10;

fn shaders_read_what_a_model_of_the_heaps_says(gpu: &Gpu) -> Result<()> {
    let probes = Probe::all(gpu, Kind::MAIN)?;
    let mut tally = Tally::default();
    for seed in (0..3).map(|index| 100 * gpu.profile as u64 + index) {
        let mut model = Model::new(gpu, &probes, seed, &mut tally)?;
        (0..400).try_for_each(|_| model.step())?;
        model.drain()?;
    }
    assert!(tally.live > 50 && tally.stale > 10 && tally.null > 50, "{tally:?}");
    Ok(())
}

/// The reads of each sort, to show that a run is thorough.
#[derive(Debug, Default)]
struct Tally {
    live: u32,
    stale: u32,
    null: u32,
}

/// A view, as the model knows it. Word `n` of a subject holds `1000 * id + n`.
#[derive(Debug, Clone, Copy)]
struct View {
    id: u32,
    kind: Kind,
    span: Span,
}

/// A list that is queued, and the values that each of its reads may give.
struct Queued {
    name: String,
    findings: Resource,
    allowed: Vec<[u32; 2]>,
}

struct Model<'a> {
    gpu: &'a Gpu,
    probes: &'a [Probe],
    seed: u64,
    random: Rng,
    tally: &'a mut Tally,
    /// Not the device's first queue, which must stay free to fill new subjects.
    queues: [CommandQueue; 2],
    gate: Fence,
    heaps: Vec<DescriptorHeap>,
    slots: [[Option<View>; SLOTS as usize]; HEAPS],
    /// The slots that queued work reads, which nothing may write.
    is_busy: [[bool; SLOTS as usize]; HEAPS],
    subjects: Vec<(u32, Subject)>,
    last_id: u32,
    /// The subjects that were dropped while work was queued.
    lingering: Vec<u32>,
    queued: Vec<Queued>,
}

impl<'a> Model<'a> {
    fn new(gpu: &'a Gpu, probes: &'a [Probe], seed: u64, tally: &'a mut Tally) -> Result<Self> {
        let hidden = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, SLOTS);
        let hidden = gpu.device.create_descriptor_heap(&hidden)?;
        let types = [CommandListType::Direct, CommandListType::Compute];
        Ok(Self {
            gpu,
            probes,
            seed,
            random: Rng::with_seed(seed),
            tally,
            queues: types.map(|list_type| gpu.device.create_command_queue(list_type)),
            gate: gpu.device.create_fence(0),
            heaps: vec![gpu.views(SLOTS)?, gpu.views(SLOTS)?, hidden],
            slots: Default::default(),
            is_busy: Default::default(),
            subjects: Vec::new(),
            last_id: 0,
            lingering: Vec::new(),
            queued: Vec::new(),
        })
    }

    fn step(&mut self) -> Result<()> {
        match self.random.u32(..32) {
            _ if self.subjects.is_empty() => self.create()?,
            0..3 if self.subjects.len() < MOST_SUBJECTS => self.create()?,
            0..15 => self.write()?,
            15..20 => self.copy()?,
            20..22 => {
                let (id, _) = self.subjects.swap_remove(self.random.usize(..self.subjects.len()));
                self.lingering.extend((!self.queued.is_empty()).then_some(id));
            }
            22..28 => self.read()?,
            28 | 29 => {
                let queue = &self.queues[self.random.usize(..2)];
                queue.wait(&self.gate, self.gate.get_completed_value() + 1)?;
            }
            _ => self.drain()?,
        }
        Ok(())
    }

    fn create(&mut self) -> Result<()> {
        self.last_id += 1;
        let kind = Kind::MAIN[self.random.usize(..Kind::MAIN.len())];
        let count = if kind.is_buffer() { 128 } else { 1 };
        let values: Vec<_> = (0..count).map(|word| 1000 * self.last_id + word).collect();
        self.subjects.push((self.last_id, Subject::of(self.gpu, kind, &values)?));
        Ok(())
    }

    /// A heap and the first of `count` slots in it.
    fn place(&mut self, count: u32) -> (usize, u32) {
        (self.random.usize(..HEAPS), self.random.u32(..=SLOTS - count))
    }

    fn write(&mut self) -> Result<()> {
        let (heap, slot) = self.place(1);
        if self.is_busy[heap][slot as usize] {
            return Ok(());
        }
        let (id, subject) = &self.subjects[self.random.usize(..self.subjects.len())];
        let kind = subject.kind;
        let is_refused = kind.is_buffer() && self.random.u32(..8) == 0;
        let span = match kind {
            _ if is_refused => Span::new(128, 64),
            Kind::Constants => Span::new(64 * self.random.u32(..2), 64),
            _ if kind.is_buffer() => Span::new(self.random.u32(..100), self.random.u32(1..8)),
            // A texture's columns are all alike.
            _ => Span::one(0),
        };
        let written = subject.describe_part(self.gpu, kind, span, self.heaps[heap].cpu(slot));
        assert_eq!(written.is_err(), is_refused, "seed {}: {written:?}", self.seed);
        self.slots[heap][slot as usize] = (!is_refused).then_some(View { id: *id, kind, span });
        Ok(())
    }

    fn copy(&mut self) -> Result<()> {
        let count = self.random.u32(1..6);
        let [(to, at), (from, start)] = [(); 2].map(|()| self.place(count));
        let span = |first: u32| first as usize..(first + count) as usize;
        if !self.is_busy[to][span(at)].contains(&true) {
            let (destination, source) = (self.heaps[to].cpu(at), self.heaps[from].cpu(start));
            self.gpu.device.copy_descriptors_simple(count, destination, source)?;
            let before = self.slots[from];
            self.slots[to][span(at)].copy_from_slice(&before[span(start)]);
        }
        Ok(())
    }

    /// Queues a few reads, the first of which most often suits its descriptor.
    fn read(&mut self) -> Result<()> {
        let (heap, first) = (self.random.usize(..2), self.random.u32(..SLOTS));
        let kind = self.slots[heap][first as usize].map(|view| view.kind);
        let suited = self.probes.iter().filter(|it| kind.is_none_or(|kind| kind == it.kind));
        let probe = self.random.choice(suited.collect::<Vec<_>>()).expect("each kind has a probe");
        let (mut accesses, mut allowed) = (Vec::new(), Vec::new());
        for slot in [first, first, self.random.u32(..SLOTS), self.random.u32(..SLOTS + 2)] {
            let is_table = probe.route == Route::Table;
            let index = self.random.u32(..=if is_table { slot.min(DECLARED - 1) } else { slot });
            let element = if probe.kind.is_buffer() { self.random.u32(..4) } else { 0 };
            let access = Access::at(slot - index).index(index).element(element);
            let reached =
                if is_table { access.table..access.table + DECLARED } else { slot..slot + 1 };
            reached.filter(|&it| it < SLOTS).for_each(|it| self.is_busy[heap][it as usize] = true);
            let view = self.slots[heap].get(slot as usize).copied().flatten();
            allowed.push(self.allowed(view.filter(|view| probe.accepts(view.kind)), element));
            accesses.push(access);
        }
        // Two queues may share only what they read.
        let queue = &self.queues[usize::from(!probe.kind.is_writable() && self.random.bool())];
        let findings = self.gpu.findings(accesses.len())?;
        self.gpu
            .submit_on(queue, |it| probe.record(it, &self.heaps[heap], &findings, &accesses))?;
        let name = format!("seed {}, {probe}, {accesses:?}", self.seed);
        self.queued.push(Queued { name, findings, allowed });
        Ok(())
    }

    fn allowed(&mut self, view: Option<View>, element: u32) -> [u32; 2] {
        let Some(View { id, span, .. }) = view.filter(|view| element < view.span.count) else {
            self.tally.null += 1;
            return [0; 2];
        };
        let value = 1000 * id + span.first + element;
        if self.subjects.iter().any(|subject| subject.0 == id) {
            self.tally.live += 1;
            return [value; 2];
        }
        self.tally.stale += 1;
        [0, if self.lingering.contains(&id) { value } else { 0 }]
    }

    /// Lets all queued work finish, and checks what it read.
    fn drain(&mut self) -> Result<()> {
        self.gate.signal(self.gate.get_completed_value() + 1)?;
        self.queues.iter().try_for_each(CommandQueue::wait_idle)?;
        for Queued { name, findings, allowed } in self.queued.drain(..) {
            let found = self.gpu.read_values(&findings)?;
            let is_allowed = found.iter().zip(&allowed).all(|(value, it)| it.contains(value));
            assert!(is_allowed, "{name}: found {found:?}, and the model allows {allowed:?}");
        }
        self.is_busy = Default::default();
        self.lingering.clear();
        Ok(())
    }
}

/// A race in D3D12. A shader may meet parts of two descriptors, such as one's buffer with the
/// other's offset and size.
fn racing_writers_never_expose_another_buffer(gpu: &Gpu) -> Result<()> {
    const GUARD: u32 = 0xbad;
    // The locks of the two layers would hide races.
    let gpu = &gpu.bare()?;
    let (views, mut subjects, mut guards) = (gpu.views(4)?, Vec::new(), Vec::new());
    for (value, words) in (1..).zip([4, 1024, 16, 256, 64]) {
        guards.push(Subject::of(gpu, Kind::Raw, &[GUARD; 1024])?);
        subjects.push((words, Subject::of(gpu, Kind::Raw, &vec![value; words as usize])?));
    }
    guards.push(Subject::of(gpu, Kind::Raw, &[GUARD; 2048])?);
    let (probes, is_done) = (Probe::all(gpu, &[Kind::Raw, Kind::Typed])?, AtomicBool::new(false));

    let write = |seed| {
        let mut random = Rng::with_seed(seed);
        while !is_done.load(Ordering::Relaxed) {
            let (words, subject) = &subjects[random.usize(..subjects.len())];
            let (first, place) = (random.u32(..words), views.cpu(random.u32(..4)));
            let span = Span::new(first, random.u32(1..=words - first));
            match random.u32(..5) {
                0 => gpu.device.copy_descriptors_simple(1, place, views.cpu(random.u32(..4)))?,
                1 | 2 => subject.describe_part(gpu, Kind::Typed, span, place)?,
                _ => subject.describe_part(gpu, Kind::Raw, span, place)?,
            }
        }
        douze::Result::<()>::Ok(())
    };
    let read = || {
        let (mut random, mut found) = (Rng::with_seed(0), Vec::new());
        for probe in probes.iter().cycle().take(10) {
            let access = |_| {
                let (table, bound) = (random.u32(..3), 1 << random.u32(..11));
                Access::at(table).index(random.u32(..2)).element(random.u32(..bound))
            };
            found.extend(probe.values(gpu, &views, &Vec::from_iter((0..200).map(access)))?);
        }
        douze::Result::<_>::Ok(found)
    };
    let found = std::thread::scope(|scope| {
        let writers = [1, 2].map(|seed| scope.spawn(move || write(seed)));
        let found = scope.spawn(read).join();
        is_done.store(true, Ordering::Relaxed);
        writers.into_iter().try_for_each(|writer| writer.join().expect("no writer panics"))?;
        found.expect("the reader does not panic")
    })?;
    assert_eq!(found.iter().find(|&&value| value > subjects.len() as u32), None);
    assert!(found.iter().any(|&value| value != 0), "no read met a view");
    Ok(())
}
