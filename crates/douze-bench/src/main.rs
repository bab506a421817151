//! Times douze, wgpu and hand-written ash on the same workloads, on the same GPU, in one run.
//!
//! [`frames`] describes the whole frames. [`workload`] says what the other jobs are, and [`cases`]
//! names them. [`timing`] is the method. Each `with_*` module does the jobs through one API.

mod cases;
mod churn;
mod frames;
mod report;
mod timing;
mod with_ash;
mod with_douze;
#[cfg(feature = "wgpu")]
mod with_wgpu;
mod workload;

use std::fmt;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};

use crate::cases::{Case, Group};
use crate::frames::{FRAME_CASES, FrameCase, Unsupported};
use crate::report::Report;
use crate::timing::{Batch, FrameTime, Measurement, Schedule, batch, time_creation};
use crate::workload::Workload;

const USAGE: &str = "\
usage: douze-bench [--quick | --smoke] [--frames] [--tsv] [--only API] [--list] [CASE...]

  CASE        run the case of this name, or else those that start with it (default: all)
  --quick     fewer and shorter repetitions
  --smoke     run everything twice, only to show that it works
  --frames    run only the whole frames
  --tsv       print `API<TAB>case<TAB>nanoseconds` instead of the tables; a frame has its CPU time,
              then its total
  --only API  run just douze, wgpu or ash; may be repeated
  --list      print the names of the cases

DOUZE_ADAPTER chooses the GPU, for all three.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Api {
    Douze,
    Wgpu,
    Ash,
}

impl Api {
    const ALL: [Self; 3] = [Self::Douze, Self::Wgpu, Self::Ash];

    fn is_built(self) -> bool {
        self != Self::Wgpu || cfg!(feature = "wgpu")
    }

    fn open(self, adapter: &str, debug_layer: bool) -> Result<Box<dyn Implementation>> {
        Ok(match self {
            Self::Douze => Box::new(with_douze::Gpu::new(debug_layer)?),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => Box::new(with_wgpu::Gpu::new(adapter, wgpu::Features::empty())?),
            #[cfg(not(feature = "wgpu"))]
            Self::Wgpu => bail!("this build lacks the `wgpu` feature"),
            Self::Ash => Box::new(with_ash::Gpu::on(with_ash::Device::new(adapter)?)?),
        })
    }

    fn time_frames(self, adapter: &str, case: FrameCase, schedule: Schedule) -> Result<FrameTime> {
        match self {
            Self::Douze => with_douze::time_frames(case, schedule),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => with_wgpu::time_frames(adapter, case, schedule),
            #[cfg(not(feature = "wgpu"))]
            Self::Wgpu => bail!("this build lacks the `wgpu` feature"),
            Self::Ash => with_ash::time_frames(adapter, case, schedule),
        }
    }

    fn device_create(self, adapter: &str) -> Result<Batch<'_>> {
        batch(move || match self {
            Self::Douze => time_creation(|| with_douze::create_device(false)),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => {
                time_creation(|| with_wgpu::create_device(adapter, wgpu::Features::empty()))
            }
            #[cfg(not(feature = "wgpu"))]
            Self::Wgpu => bail!("this build lacks the `wgpu` feature"),
            Self::Ash => time_creation(|| with_ash::Device::new(adapter)),
        })
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Douze => "douze",
            Self::Wgpu => "wgpu",
            Self::Ash => "ash",
        })
    }
}

/// One API with a device open.
trait Implementation {
    /// Sets a workload up, or returns `None` if the API or the GPU has nothing like it.
    fn prepare(&self, workload: &Workload) -> Result<Option<Batch<'_>>>;

    /// Submits one copy and waits for it, which also drains whatever was put off until then.
    fn round_trip(&self) -> Result<()>;

    /// Whether later cases need a new device after this workload, to be timed fairly.
    fn is_slowed_by(&self, _: &Workload) -> bool {
        false
    }

    /// Frees what a workload left, once its batch has been dropped.
    fn clean_up(&self) -> Result<()> {
        self.round_trip()
    }
}

struct Options {
    schedule: Schedule,
    tsv: bool,
    apis: Vec<Api>,
    frames: Vec<(&'static str, FrameCase)>,
    cases: Vec<Case>,
}

impl Options {
    fn names(&self) -> impl Iterator<Item = &str> {
        let frames = self.frames.iter().map(|&(name, _)| name);
        frames.chain(self.cases.iter().map(|case| case.name.as_str()))
    }

    /// Keeps, for each of `wanted`, the case of that name or else those that start with it.
    fn select(&mut self, wanted: &[String]) -> Result<()> {
        let mut chosen = Vec::new();
        for prefix in wanted {
            let matching: Vec<_> = self.names().filter(|name| name.starts_with(prefix)).collect();
            ensure!(!matching.is_empty(), "no case starts with `{prefix}`; see --list");
            if matching.contains(&prefix.as_str()) {
                chosen.push(prefix.clone());
            } else {
                chosen.extend(matching.into_iter().map(str::to_owned));
            }
        }
        self.frames.retain(|(name, _)| chosen.iter().any(|it| it == name));
        self.cases.retain(|case| chosen.contains(&case.name));
        Ok(())
    }
}

/// Returns `None` once it has answered `--help` or `--list`.
fn parse_options() -> Result<Option<Options>> {
    use lexopt::prelude::*;

    let mut options = Options {
        schedule: Schedule::FULL,
        tsv: false,
        apis: Vec::new(),
        frames: FRAME_CASES.to_vec(),
        cases: cases::all(),
    };
    let (mut parser, mut prefixes) = (lexopt::Parser::from_env(), Vec::new());
    while let Some(argument) = parser.next()? {
        match argument {
            Long("quick") => options.schedule = Schedule::QUICK,
            Long("smoke") => options.schedule = Schedule::SMOKE,
            Long("frames") => options.cases.clear(),
            Long("tsv") => options.tsv = true,
            Long("only") => {
                let name = parser.value()?.string()?;
                let api = Api::ALL.into_iter().find(|api| api.to_string() == name);
                options
                    .apis
                    .push(api.ok_or_else(|| anyhow!("`{name}` is not douze, wgpu or ash"))?);
            }
            Long("list") => {
                options.names().try_for_each(|name| writeln!(io::stdout(), "{name}"))?;
                return Ok(None);
            }
            Short('h') | Long("help") => {
                writeln!(io::stdout(), "{USAGE}")?;
                return Ok(None);
            }
            Value(prefix) => prefixes.push(prefix.string()?),
            _ => bail!("{}; see --help", argument.unexpected()),
        }
    }
    if !prefixes.is_empty() {
        options.select(&prefixes)?;
    }
    let chosen =
        |api: &Api| options.apis.is_empty() && api.is_built() || options.apis.contains(api);
    options.apis = Api::ALL.into_iter().filter(chosen).collect();
    Ok(Some(options))
}

/// wgpu reports errors by panicking, and that must not end the other cases.
fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("it panicked")))
}

type Outcomes = Vec<(Api, Result<Measurement>)>;

fn measure<'a>(
    schedule: Schedule,
    prepared: impl Iterator<Item = (Api, Result<Option<Batch<'a>>>)>,
) -> Outcomes {
    let (mut outcomes, mut apis, mut batches) = (Vec::new(), Vec::new(), Vec::<Batch<'a>>::new());
    for (api, batch) in prepared {
        match batch {
            Ok(Some(mut batch)) => {
                apis.push(api);
                batches.push(Box::new(move |length| catching(|| batch(length))));
            }
            Ok(None) => {}
            Err(error) => outcomes.push((api, Err(error))),
        }
    }
    outcomes.extend(apis.into_iter().zip(schedule.measure(&mut batches)));
    outcomes
}

/// An API, and whether its debug layer is on.
type DeviceKind = (Api, bool);

/// The devices, each opened when a case first needs it.
struct Devices {
    adapter: String,
    open: Vec<(DeviceKind, Result<Box<dyn Implementation>>)>,
}

impl Devices {
    fn run(&mut self, case: &Case, options: &Options) -> Outcomes {
        let apis = options.apis.iter().filter(|api| case.apis.contains(api));
        let schedule =
            if case.group.is_headline() { options.schedule } else { options.schedule.brief() };
        if matches!(case.workload, Workload::DeviceCreate) {
            let prepared = apis.map(|&api| (api, api.device_create(&self.adapter).map(Some)));
            return measure(schedule, prepared);
        }
        let keys: Vec<_> = apis.map(|&api| (api, case.group == Group::DebugLayer)).collect();
        for &key @ (api, debug_layer) in &keys {
            if !self.open.iter().any(|(open, _)| *open == key) {
                self.open.push((key, catching(|| api.open(&self.adapter, debug_layer))));
            }
        }
        let devices = self.open.iter().filter(|(key, _)| keys.contains(key));
        let prepared = devices.clone().map(|((api, _), device)| {
            let prepare = || {
                let device = device.as_ref().map_err(|error| anyhow!("no device: {error:#}"))?;
                let batch = device.prepare(&case.workload)?;
                device.round_trip()?;
                Ok(batch)
            };
            (*api, catching(prepare))
        });
        let mut outcomes = measure(schedule, prepared);
        for ((api, _), device) in devices {
            if let Ok(Err(error)) = device.as_ref().map(|device| catching(|| device.clean_up())) {
                outcomes.push((*api, Err(error)));
            }
        }
        self.open.retain(|(key, device)| {
            !(keys.contains(key)
                && device.as_ref().is_ok_and(|gpu| gpu.is_slowed_by(&case.workload)))
        });
        outcomes
    }
}

/// Returns whether no case failed.
fn run_frames(adapter: &str, options: &Options, report: &mut Report) -> Result<bool> {
    let mut none_failed = true;
    for &(name, case) in &options.frames {
        for &api in &options.apis {
            match catching(|| api.time_frames(adapter, case, options.schedule)) {
                Ok(FrameTime { cpu, total }) if options.tsv => {
                    writeln!(io::stdout(), "{api}\t{name}\t{cpu:.2}\t{total:.2}")?;
                }
                Ok(time) => report.add_frames(api, name, time),
                Err(error) if error.is::<Unsupported>() => {
                    eprintln!("{name} skipped on {api}: {error}")
                }
                Err(error) => {
                    eprintln!("{name} failed on {api}: {error:#}");
                    none_failed = false;
                }
            }
        }
    }
    if !options.tsv && !options.frames.is_empty() {
        let names: Vec<_> = options.frames.iter().map(|&(name, _)| name).collect();
        report.write_frames(&mut io::stdout().lock(), &names)?;
    }
    Ok(none_failed)
}

/// Returns whether no case failed.
fn run(options: &Options) -> Result<bool> {
    let mut devices = Devices { adapter: with_douze::adapter_name()?, open: Vec::new() };
    eprintln!("On {}", devices.adapter);
    if cfg!(debug_assertions) {
        eprintln!("This is a debug build, so the times mean nothing; use --release.");
    }
    let mut report = Report::default();
    let mut none_failed = run_frames(&devices.adapter, options, &mut report)?;
    for case in &options.cases {
        for (api, outcome) in devices.run(case, options) {
            match outcome {
                Ok(Measurement { nanoseconds, .. }) if options.tsv => {
                    writeln!(io::stdout(), "{api}\t{}\t{nanoseconds:.2}", case.name)?;
                }
                Ok(measurement) => report.add(api, case, measurement),
                Err(error) => {
                    eprintln!("{} failed on {api}: {error:#}", case.name);
                    none_failed = false;
                }
            }
        }
    }
    if !options.tsv && !options.cases.is_empty() {
        report.write_table(&mut io::stdout().lock(), &options.cases)?;
    }
    Ok(none_failed)
}

fn main() -> ExitCode {
    match parse_options().and_then(|options| options.as_ref().map_or(Ok(true), run)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("douze-bench: {error:#}");
            ExitCode::from(2)
        }
    }
}
