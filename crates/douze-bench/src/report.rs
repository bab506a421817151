//! The table that sets douze's times against the other two, and against its targets.

use std::collections::HashMap;
use std::io::{self, Write};

use crate::Api;
use crate::cases::{Case, Target};
use crate::timing::Measurement;

#[derive(Default)]
pub struct Report {
    measurements: HashMap<(Api, String), Measurement>,
}

impl Report {
    pub fn add(&mut self, api: Api, case: &Case, measurement: Measurement) {
        self.measurements.insert((api, case.name.clone()), measurement);
    }

    fn get(&self, api: Api, case: &str) -> Option<Measurement> {
        self.measurements.get(&(api, case.to_owned())).copied()
    }

    /// douze's time on `case` over the time of `api` on `other`.
    fn ratio(&self, case: &Case, api: Api, other: &str) -> Option<f64> {
        Some(self.get(Api::Douze, &case.name)?.nanoseconds / self.get(api, other)?.nanoseconds)
    }

    /// The target in words, and douze's time as a fraction of what it allows.
    fn judge(&self, case: &Case, target: Target) -> (String, Option<f64>) {
        match target {
            Target::Times(factor, api) => {
                let ratio = self.ratio(case, api, &case.name);
                (format!("{factor}x {api}"), ratio.map(|ratio| ratio / factor))
            }
            Target::TimesCase(factor, api, others) => {
                let to_slowest = others.iter().try_fold(f64::INFINITY, |least, other| {
                    Some(least.min(self.ratio(case, api, other)?))
                });
                let name = if let [only] = others { only } else { "its slower half" };
                (format!("{factor}x {name}"), to_slowest.map(|ratio| ratio / factor))
            }
            Target::Nanoseconds(limit) => {
                let own = self.get(Api::Douze, &case.name);
                (duration(limit), own.map(|own| own.nanoseconds / limit))
            }
            Target::SpeedUp(enough, one_thread) => {
                let speed_up = |api| {
                    Some(
                        self.get(api, one_thread)?.nanoseconds
                            / self.get(api, &case.name)?.nanoseconds,
                    )
                };
                let needed = speed_up(Api::Ash).map_or(enough, |ash| ash.min(enough));
                (
                    format!("{needed:.1}x the throughput of one"),
                    speed_up(Api::Douze).map(|own| needed / own),
                )
            }
            Target::Beside(other) => (other.to_owned(), self.ratio(case, Api::Douze, other)),
        }
    }

    pub fn write_table(&self, out: &mut impl Write, cases: &[Case]) -> io::Result<()> {
        writeln!(
            out,
            "{:<28}{:>16}{:>16}{:>16}{:>8}{:>8}  target",
            "time per operation", "douze", "ash", "wgpu", "/ ash", "/ wgpu"
        )?;
        let (mut met, mut judged) = (0, 0);
        let mut group = None;
        for case in cases {
            if group.replace(case.group) != Some(case.group) {
                writeln!(out, "\n{}", case.group.title())?;
            }
            write!(out, "  {:<26}", case.name)?;
            for api in [Api::Douze, Api::Ash, Api::Wgpu] {
                let cell = self.get(api, &case.name).map(|measured| {
                    format!("{} ±{:>2.0}%", duration(measured.nanoseconds), 100.0 * measured.spread)
                });
                write!(out, "{:>16}", cell.unwrap_or_default())?;
            }
            for api in [Api::Ash, Api::Wgpu] {
                let cell = self.ratio(case, api, &case.name).map(|ratio| format!("{ratio:.3}"));
                write!(out, "{:>8}", cell.unwrap_or_default())?;
            }
            for &target in &case.targets {
                let (words, fraction) = self.judge(case, target);
                if let Target::Beside(_) = target {
                    fraction.map_or(Ok(()), |ratio| write!(out, "  ({ratio:.2}x {words})"))?;
                    continue;
                }
                judged += usize::from(fraction.is_some());
                match fraction {
                    None => write!(out, "  {words}: not measured")?,
                    Some(fraction) if fraction > 1.0 => {
                        write!(out, "  {words}: MISSED by {:.0}%", 100.0 * (fraction - 1.0))?;
                    }
                    Some(_) => {
                        met += 1;
                        write!(out, "  {words}: met")?;
                    }
                }
            }
            writeln!(out)?;
        }
        writeln!(out, "\n{met} of {judged} targets met.")?;
        [Api::Ash, Api::Wgpu].into_iter().try_for_each(|api| self.write_mean(out, cases, api))
    }

    fn write_mean(&self, out: &mut impl Write, cases: &[Case], api: Api) -> io::Result<()> {
        let ratios: Vec<_> = cases
            .iter()
            .filter(|case| case.is_in_means())
            .filter_map(|case| self.ratio(case, api, &case.name))
            .collect();
        if ratios.is_empty() {
            return Ok(());
        }
        let mean_log = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
        writeln!(
            out,
            "Against {api}: {:.2}x as fast on the geometric mean of {} cases, and slower on {}.",
            (-mean_log).exp(),
            ratios.len(),
            ratios.iter().filter(|&&ratio| ratio > 1.0).count(),
        )
    }
}

fn duration(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e2 => format!("{nanoseconds:.1} ns"),
        ..1e4 => format!("{nanoseconds:.0} ns"),
        ..1e6 => format!("{:.1} µs", nanoseconds / 1e3),
        _ => format!("{:.2} ms", nanoseconds / 1e6),
    }
}
