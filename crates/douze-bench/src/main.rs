//! Times douze, wgpu and hand-written ash on the same workloads, on the same GPU, in one run.
//!
//! [`workload`] says what the jobs are, [`cases`] names them and sets their targets, and [`timing`]
//! is the method. Each `with_*` module does the jobs through one API.

mod cases;
mod churn;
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

use anyhow::{Result, anyhow, bail};

use crate::cases::{Case, Group};
use crate::report::Report;
use crate::timing::{Batch, Measurement, Schedule, batch, time_creation};
use crate::workload::Workload;

const USAGE: &str = "\
usage: douze-bench [--quick | --smoke] [--tsv] [--only API] [--list] [CASE...]

  CASE        run the case of this name, or else those that start with it (default: all)
  --quick     fewer and shorter repetitions
  --smoke     run everything twice, only to show that it works
  --tsv       print `API<TAB>case<TAB>nanoseconds` instead of the table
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
            Self::Wgpu => Box::new(with_wgpu::Gpu::new(adapter)?),
            #[cfg(not(feature = "wgpu"))]
            Self::Wgpu => bail!("this build lacks the `wgpu` feature"),
            Self::Ash => Box::new(with_ash::Gpu::new(adapter)?),
        })
    }

    fn device_create(self, adapter: &str) -> Result<Batch<'_>> {
        batch(move || match self {
            Self::Douze => time_creation(|| with_douze::create_device(false)),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => time_creation(|| with_wgpu::create_device(adapter)),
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
    cases: Vec<Case>,
}

/// Returns `None` once it has answered `--help` or `--list`.
fn parse_options() -> Result<Option<Options>> {
    use lexopt::prelude::*;

    let mut options =
        Options { schedule: Schedule::FULL, tsv: false, apis: Vec::new(), cases: cases::all() };
    let (mut parser, mut prefixes) = (lexopt::Parser::from_env(), Vec::new());
    while let Some(argument) = parser.next()? {
        match argument {
            Long("quick") => options.schedule = Schedule::QUICK,
            Long("smoke") => options.schedule = Schedule::SMOKE,
            Long("tsv") => options.tsv = true,
            Long("only") => {
                let name = parser.value()?.string()?;
                let api = Api::ALL.into_iter().find(|api| api.to_string() == name);
                options
                    .apis
                    .push(api.ok_or_else(|| anyhow!("`{name}` is not douze, wgpu or ash"))?);
            }
            Long("list") => {
                options
                    .cases
                    .iter()
                    .try_for_each(|case| writeln!(io::stdout(), "{}", case.name))?;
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
    for prefix in &prefixes {
        if !options.cases.iter().any(|case| case.name.starts_with(prefix)) {
            bail!("no case starts with `{prefix}`; see --list");
        }
    }
    if !prefixes.is_empty() {
        let (names, prefixes): (Vec<_>, Vec<_>) =
            prefixes.iter().partition(|&name| options.cases.iter().any(|case| case.name == *name));
        options.cases.retain(|case| {
            names.contains(&&case.name) || prefixes.iter().any(|it| case.name.starts_with(*it))
        });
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

/// Returns whether every case ran.
fn run(options: &Options) -> Result<bool> {
    let mut devices = Devices { adapter: with_douze::adapter_name()?, open: Vec::new() };
    eprintln!("On {}", devices.adapter);
    if cfg!(debug_assertions) {
        eprintln!("This is a debug build, so the times mean nothing; use --release.");
    }
    let (mut report, mut all_ran) = (Report::default(), true);
    for case in &options.cases {
        for (api, outcome) in devices.run(case, options) {
            match outcome {
                Ok(Measurement { nanoseconds, .. }) if options.tsv => {
                    writeln!(io::stdout(), "{api}\t{}\t{nanoseconds:.2}", case.name)?;
                }
                Ok(measurement) => report.add(api, case, measurement),
                Err(error) => {
                    eprintln!("{} failed on {api}: {error:#}", case.name);
                    all_ran = false;
                }
            }
        }
    }
    if !options.tsv {
        report.write_table(&mut io::stdout().lock(), &options.cases)?;
    }
    Ok(all_ran)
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
