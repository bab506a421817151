//! The resource-creation cases: keep a population alive, and replace its members one at a time.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use douze::ResourceDesc;

use crate::timing::{Batch, Sample, batch, time_steps};

#[derive(Debug, Clone)]
pub struct Churn {
    /// Each new resource is one of these, at random.
    pub descs: Vec<ResourceDesc>,
    /// Resources alive, per thread.
    pub live: usize,
    /// Whether resources go into equal slots of an existing heap, rather than being committed.
    pub placed: bool,
    /// Whether any resource may be released next, rather than the oldest.
    pub random_victim: bool,
    /// With threads, the figure is wall time over the operations of all of them.
    pub threads: Option<usize>,
}

impl Churn {
    /// `creator` is called once a thread. It returns a function that creates a resource from an
    /// index into `descs` and a slot; dropping the resource releases it.
    pub fn batch<'a, R, C>(&self, mut creator: impl FnMut() -> Result<C>) -> Result<Batch<'a>>
    where
        R: Send + 'a,
        C: FnMut(usize, usize) -> Result<R> + Send + 'a,
    {
        let Some(threads) = self.threads else {
            let mut population = Population::new(self, 1, creator()?)?;
            return batch(move || time_steps(64, |_| population.replace_one()));
        };
        let populations = (1..=threads as u64).map(|seed| Population::new(self, seed, creator()?));
        let mut populations = populations.collect::<Result<Vec<_>>>()?;
        Ok(Box::new(move |length| {
            let start = Instant::now();
            let operations = thread::scope(|scope| {
                let spawned = populations
                    .iter_mut()
                    .map(|population| scope.spawn(move || population.replace_until(start, length)));
                let workers: Vec<_> = spawned.collect();
                let counts = workers.into_iter().map(|worker| worker.join());
                counts
                    .map(|count| count.map_err(|_| anyhow!("a thread panicked"))?)
                    .sum::<Result<_>>()
            })?;
            Ok(Sample { time: start.elapsed(), operations })
        }))
    }
}

/// Aligned so that two threads' populations never share a cache line.
#[repr(align(128))]
struct Population<R, C> {
    slots: Vec<Option<R>>,
    create: C,
    kinds: usize,
    random: fastrand::Rng,
    random_victim: bool,
    victim: usize,
}

impl<R, C: FnMut(usize, usize) -> Result<R>> Population<R, C> {
    fn new(churn: &Churn, seed: u64, mut create: C) -> Result<Self> {
        let (mut random, kinds) = (fastrand::Rng::with_seed(seed), churn.descs.len());
        let slots = (0..churn.live).map(|slot| create(random.usize(..kinds), slot).map(Some));
        let slots = slots.collect::<Result<_>>()?;
        Ok(Self { slots, create, kinds, random, random_victim: churn.random_victim, victim: 0 })
    }

    fn replace_one(&mut self) -> Result<()> {
        let slot = self.victim;
        self.slots[slot] = None;
        self.slots[slot] = Some((self.create)(self.random.usize(..self.kinds), slot)?);
        self.victim = match slot + 1 {
            _ if self.random_victim => self.random.usize(..self.slots.len()),
            next if next < self.slots.len() => next,
            _ => 0,
        };
        Ok(())
    }

    /// Returns how many were replaced.
    fn replace_until(&mut self, start: Instant, length: Duration) -> Result<u64> {
        let mut replaced = 0;
        while replaced == 0 || start.elapsed() < length {
            (0..16).try_for_each(|_| self.replace_one())?;
            replaced += 16;
        }
        Ok(replaced)
    }
}
