//! How every case is timed.
//!
//! A *batch* does some operations and times them itself, so it can leave resets and waits out. A
//! *repetition* runs batches until enough time has been measured. The implementations take turns,
//! one repetition each, so that a change in clock speed or load falls on all of them alike.
//!
//! Whole frames are timed one after another instead, and their figure is a mean, so that an
//! occasional slow frame counts.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

/// Time spent on a number of operations.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sample {
    pub time: Duration,
    pub operations: u64,
}

/// One implementation's side of a case. Its argument is the length of a repetition.
pub type Batch<'a> = Box<dyn FnMut(Duration) -> Result<Sample> + 'a>;

/// Makes a [`Batch`] from work of a fixed size.
pub fn batch<'a>(mut work: impl FnMut() -> Result<Sample> + 'a) -> Result<Batch<'a>> {
    Ok(Box::new(move |_| work()))
}

/// Makes a [`Batch`] that runs each worker again and again on a thread of its own. A worker returns
/// how many operations it did, and the time is the wall's.
pub fn on_threads<'a>(
    mut workers: Vec<impl FnMut() -> Result<u32> + Send + 'a>,
) -> Result<Batch<'a>> {
    Ok(Box::new(move |length| {
        let start = Instant::now();
        let operations = thread::scope(|scope| {
            let spawned = workers.iter_mut().map(|work| {
                scope.spawn(move || {
                    let mut done = 0;
                    while done == 0 || start.elapsed() < length {
                        done += u64::from(work()?);
                    }
                    Ok(done)
                })
            });
            let counts = spawned.collect::<Vec<_>>().into_iter().map(|thread| thread.join());
            counts.map(|count| count.map_err(|_| anyhow!("a thread panicked"))?).sum::<Result<_>>()
        })?;
        Ok(Sample { time: start.elapsed(), operations })
    }))
}

/// Times `work`, which stands for `operations` operations.
pub fn time(operations: u32, work: impl FnOnce() -> Result<()>) -> Result<Sample> {
    let start = Instant::now();
    work()?;
    Ok(Sample { time: start.elapsed(), operations: operations.into() })
}

/// Times `count` calls of `step`.
pub fn time_steps(count: u32, step: impl FnMut(u32) -> Result<()>) -> Result<Sample> {
    time(count, || (0..count).try_for_each(step))
}

/// Times the making of one value, but not its drop.
pub fn time_creation<T>(create: impl FnOnce() -> Result<T>) -> Result<Sample> {
    let start = Instant::now();
    let _alive = create()?;
    Ok(Sample { time: start.elapsed(), operations: 1 })
}

/// The difference between two timestamps, as a GPU writes them to a buffer.
pub fn ticks_between(bytes: &[u8]) -> u64 {
    let (stamps, _) = bytes.as_chunks();
    u64::from_le_bytes(stamps[1]).saturating_sub(u64::from_le_bytes(stamps[0]))
}

/// How long to measure.
#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    /// Repetitions that count, after one that is discarded.
    repetitions: usize,
    length: Duration,
    /// Whole frames go on until there are this many, and they have taken this long.
    frames: (usize, Duration),
}

impl Schedule {
    pub const FULL: Self = Self {
        repetitions: 9,
        length: Duration::from_millis(60),
        frames: (24, Duration::from_millis(800)),
    };
    pub const QUICK: Self = Self {
        repetitions: 5,
        length: Duration::from_millis(15),
        frames: (24, Duration::from_millis(200)),
    };
    /// Two batches of everything: enough to show that it runs.
    pub const SMOKE: Self =
        Self { repetitions: 1, length: Duration::from_nanos(1), frames: (2, Duration::ZERO) };

    /// No longer than a second in all, if a batch allows it.
    pub fn brief(self) -> Self {
        Self { length: self.length.min(Duration::from_millis(20)), ..self }
    }

    /// Runs the batches in turn. One that fails drops out, and the others go on.
    pub fn measure(&self, batches: &mut [Batch<'_>]) -> Vec<Result<Measurement>> {
        let mut series: Vec<Result<Vec<f64>>> = batches.iter().map(|_| Ok(Vec::new())).collect();
        for _ in 0..=self.repetitions {
            for (batch, outcome) in batches.iter_mut().zip(&mut series) {
                let Ok(times) = outcome else { continue };
                match self.repetition(batch) {
                    Ok(nanoseconds) => times.push(nanoseconds),
                    Err(error) => *outcome = Err(error),
                }
            }
        }
        series.into_iter().map(|times| Ok(Measurement::of(&mut times?[1..]))).collect()
    }

    /// Times frames, of which the first third are a warm-up. `submit` records and submits the frame
    /// with a given number and returns how many operations it holds, and `wait` waits for it.
    pub fn time_frames(
        &self,
        mut submit: impl FnMut(usize) -> Result<usize>,
        mut wait: impl FnMut() -> Result<()>,
    ) -> Result<FrameTime> {
        let (first, mut frames) = (Instant::now(), Vec::new());
        while frames.len() < self.frames.0 || first.elapsed() < self.frames.1 {
            let start = Instant::now();
            let operations = submit(frames.len())?;
            let cpu = start.elapsed();
            wait()?;
            frames.push(FrameTime::new(cpu, start.elapsed(), operations));
        }
        let counted = &frames[frames.len() / 3..];
        let mean = |part: fn(&FrameTime) -> f64| {
            counted.iter().map(part).sum::<f64>() / counted.len() as f64
        };
        Ok(FrameTime { cpu: mean(|time| time.cpu), total: mean(|time| time.total) })
    }

    /// Nanoseconds per operation. Gives up early on a batch that is mostly untimed.
    fn repetition(&self, batch: &mut Batch<'_>) -> Result<f64> {
        let (start, mut total) = (Instant::now(), Sample::default());
        loop {
            let sample = batch(self.length)?;
            total.time += sample.time;
            total.operations += sample.operations;
            if total.time >= self.length || start.elapsed() >= 3 * self.length {
                return Ok(total.time.as_nanos() as f64 / total.operations as f64);
            }
        }
    }
}

/// Nanoseconds per operation, from the start of a frame.
#[derive(Debug, Clone, Copy)]
pub struct FrameTime {
    /// Until its last submission returns.
    pub cpu: f64,
    /// Until the GPU has finished it.
    pub total: f64,
}

impl FrameTime {
    fn new(cpu: Duration, total: Duration, operations: usize) -> Self {
        let [cpu, total] = [cpu, total].map(|time| time.as_nanos() as f64 / operations as f64);
        Self { cpu, total }
    }
}

/// Times work that leaves the GPU nothing to do, and that caches would speed up if it ran again.
pub fn time_once(operations: usize, work: impl FnOnce() -> Result<()>) -> Result<FrameTime> {
    let elapsed = time(1, work)?.time;
    Ok(FrameTime::new(elapsed, elapsed, operations))
}

/// The summary of a case's repetitions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measurement {
    /// The median, per operation.
    pub nanoseconds: f64,
    /// Half the interquartile range, as a fraction of the median.
    pub spread: f64,
}

impl Measurement {
    fn of(times: &mut [f64]) -> Self {
        times.sort_by(f64::total_cmp);
        let quartile = |index: usize| times[(times.len() - 1) * index / 4];
        Self { nanoseconds: quartile(2), spread: (quartile(3) - quartile(1)) / 2.0 / quartile(2) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_warm_up_is_discarded_and_a_failure_stops_only_its_own_batch() -> Result<()> {
        let mut seconds = [900, 5, 1, 4, 2, 3].into_iter().map(Duration::from_secs);
        let mut batches = [
            batch(|| anyhow::bail!("device lost"))?,
            batch(|| Ok(Sample { time: seconds.next().unwrap(), operations: 1_000_000_000 }))?,
        ];
        let outcomes = Schedule::QUICK.measure(&mut batches);
        assert!(outcomes[0].is_err());
        let expected = Measurement { nanoseconds: 3.0, spread: 1.0 / 3.0 };
        assert_eq!(outcomes[1].as_ref().ok(), Some(&expected));
        Ok(())
    }
}
