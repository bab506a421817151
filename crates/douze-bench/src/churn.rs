//! The resource-creation cases: keep a population alive, and replace its members one at a time.

use anyhow::Result;
use douze::ResourceDesc;

use crate::timing::{Batch, batch, on_threads, time_steps};
use crate::workload::novel_texture;

#[derive(Debug, Clone)]
pub struct Churn {
    /// Each new resource is one of these, at random.
    pub descs: Vec<ResourceDesc>,
    /// Whether each is a [`novel_texture`] instead. `descs` then holds the largest.
    pub novel: bool,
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
    /// `convert` gives a description the API's own form, ahead of time unless it is novel.
    /// `creator` is called once a thread. It returns a function that creates a resource from such
    /// a description and a slot; dropping the resource releases it.
    pub fn batch<'a, D, R, C>(
        &self,
        convert: impl Fn(&ResourceDesc) -> D + Copy + Send + 'a,
        mut creator: impl FnMut() -> Result<C>,
    ) -> Result<Batch<'a>>
    where
        D: Send + 'a,
        R: Send + 'a,
        C: FnMut(&D, usize) -> Result<R> + Send + 'a,
    {
        let mut population = |seed| {
            let descs: Vec<_> = self.descs.iter().map(convert).collect();
            let (mut create, novel, mut serial) = (creator()?, self.novel, 0);
            Population::new(self, seed, move |kind: usize, slot| {
                if !novel {
                    return create(&descs[kind], slot);
                }
                serial += 1;
                create(&convert(&novel_texture(serial)), slot)
            })
        };
        let Some(threads) = self.threads else {
            let mut population = population(1)?;
            return batch(move || time_steps(64, |_| population.replace_one()));
        };
        let workers = (1..=threads as u64).map(|seed| {
            let mut population = population(seed)?;
            Ok(move || (0..16).try_for_each(|_| population.replace_one()).map(|()| 16))
        });
        on_threads(workers.collect::<Result<_>>()?)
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
}
