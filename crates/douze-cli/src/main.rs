//! The `douze` command.

#![deny(unsafe_code)]

mod demo;
mod explain;
mod info;
mod report;
mod typed;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use report::Report;

/// Direct3D 12's resource model on any Vulkan device.
#[derive(Parser)]
#[command(name = "douze", version)]
#[command(after_help = "DOUZE_ADAPTER chooses an adapter, by its number or part of its name.")]
enum Command {
    /// List the adapters, and the D3D12 capabilities and memory of the one in use
    Info,
    /// Show what a description or a barrier becomes in Vulkan, or what a rule's id stands for
    Explain(explain::Explain),
    /// Render a lit scene around a picture, and write it with its memory plan
    Demo(demo::Demo),
}

impl Command {
    fn run(&self) -> Result<()> {
        let mut report = Report::default();
        match self {
            Self::Info => info::run(&mut report)?,
            Self::Explain(explain) => explain.run(&mut report)?,
            Self::Demo(demo) => demo.run(&mut report)?,
        }
        report.print()
    }
}

fn main() -> ExitCode {
    let Err(error) = Command::parse().run() else { return ExitCode::SUCCESS };
    eprintln!("error: {}", format!("{error:#}").trim().replace('\n', " "));
    ExitCode::FAILURE
}
