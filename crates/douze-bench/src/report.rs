//! The tables that set douze's times against the other two.

use std::collections::HashMap;
use std::io::{self, Write};

use crate::Api;
use crate::cases::Case;
use crate::timing::{FrameTime, Measurement};

#[derive(Default)]
pub struct Report {
    frames: HashMap<(Api, &'static str), FrameTime>,
    measurements: HashMap<(Api, String), Measurement>,
}

impl Report {
    pub fn add_frames(&mut self, api: Api, case: &'static str, time: FrameTime) {
        self.frames.insert((api, case), time);
    }

    pub fn add(&mut self, api: Api, case: &Case, measurement: Measurement) {
        self.measurements.insert((api, case.name.clone()), measurement);
    }

    /// Writes the frames as a Markdown table, in the form that `docs/performance.md` has.
    pub fn write_frames(&self, out: &mut impl Write, cases: &[&'static str]) -> io::Result<()> {
        let mut row = |name: &str, [ash, douze, wgpu, ratio]: [&str; 4]| {
            writeln!(out, "| {name:<19} | {ash:>17} | {douze:>17} | {wgpu:>17} | {ratio:>14} |")
        };
        row("Case", ["ash", "douze", "wgpu", "douze over ash"])?;
        row("---", ["--:"; 4])?;
        let mut means = [Vec::new(), Vec::new()];
        for &case in cases {
            let times = [Api::Ash, Api::Douze, Api::Wgpu].map(|api| self.frames.get(&(api, case)));
            let [ash, douze, wgpu] = times.map(|time| {
                time.map_or(String::new(), |time| format!("{:.0} / {:.0}", time.cpu, time.total))
            });
            let mut ratio = String::new();
            if let [Some(ash), Some(douze), _] = times {
                let (cpu, total) = (douze.cpu / ash.cpu, douze.total / ash.total);
                ratio = format!("{cpu:.2} / {total:.2}");
                // It is no frame, and has only one time.
                if case != "pipeline_states" {
                    means[0].push(cpu);
                    means[1].push(total);
                }
            }
            row(&format!("`{case}`"), [&ash, &douze, &wgpu, &ratio])?;
        }
        writeln!(
            out,
            "\nNanoseconds per operation, as CPU time / time until the GPU has finished."
        )?;
        if let [Some(cpu), Some(total)] = means.each_ref().map(|ratios| geometric_mean(ratios)) {
            let count = means[0].len();
            writeln!(
                out,
                "douze over ash: {cpu:.2} / {total:.2} on the geometric mean of {count} frames."
            )?;
        }
        writeln!(out)
    }

    fn get(&self, api: Api, case: &Case) -> Option<Measurement> {
        self.measurements.get(&(api, case.name.clone())).copied()
    }

    /// douze's time over that of `api`.
    fn ratio(&self, case: &Case, api: Api) -> Option<f64> {
        Some(self.get(Api::Douze, case)?.nanoseconds / self.get(api, case)?.nanoseconds)
    }

    pub fn write_table(&self, out: &mut impl Write, cases: &[Case]) -> io::Result<()> {
        writeln!(
            out,
            "{:<28}{:>16}{:>16}{:>16}{:>8}{:>8}",
            "time per operation", "douze", "ash", "wgpu", "/ ash", "/ wgpu"
        )?;
        let mut group = None;
        for case in cases {
            if group.replace(case.group) != Some(case.group) {
                writeln!(out, "\n{}", case.group.title())?;
            }
            write!(out, "  {:<26}", case.name)?;
            for api in [Api::Douze, Api::Ash, Api::Wgpu] {
                let cell = self.get(api, case).map(|measured| {
                    format!("{} ±{:>2.0}%", duration(measured.nanoseconds), 100.0 * measured.spread)
                });
                write!(out, "{:>16}", cell.unwrap_or_default())?;
            }
            for api in [Api::Ash, Api::Wgpu] {
                let cell = self.ratio(case, api).map(|ratio| format!("{ratio:.3}"));
                write!(out, "{:>8}", cell.unwrap_or_default())?;
            }
            writeln!(out)?;
        }
        writeln!(out)?;
        [Api::Ash, Api::Wgpu].into_iter().try_for_each(|api| self.write_mean(out, cases, api))
    }

    fn write_mean(&self, out: &mut impl Write, cases: &[Case], api: Api) -> io::Result<()> {
        let counted = cases.iter().filter(|case| case.is_in_means());
        let ratios: Vec<_> = counted.filter_map(|case| self.ratio(case, api)).collect();
        let Some(mean) = geometric_mean(&ratios) else { return Ok(()) };
        writeln!(
            out,
            "Against {api}: {:.2}x as fast on the geometric mean of {} cases, and slower on {}.",
            mean.recip(),
            ratios.len(),
            ratios.iter().filter(|&&ratio| ratio > 1.0).count(),
        )
    }
}

fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    let sum_of_logs: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    (!ratios.is_empty()).then(|| (sum_of_logs / ratios.len() as f64).exp())
}

fn duration(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e2 => format!("{nanoseconds:.1} ns"),
        ..1e4 => format!("{nanoseconds:.0} ns"),
        ..1e6 => format!("{:.1} µs", nanoseconds / 1e3),
        _ => format!("{:.2} ms", nanoseconds / 1e6),
    }
}
