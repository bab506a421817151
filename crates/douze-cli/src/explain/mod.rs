//! `douze explain`: what a description or a barrier becomes in Vulkan, and what a rule says.

mod barrier;
mod resource;
mod rule;
mod side;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use douze::{Device, Profile, ResourceHeapTier};
use douze_map::{Capabilities, LayoutPolicy};

use crate::report::Report;

const POLICIES: [LayoutPolicy; 3] =
    [LayoutPolicy::Unified, LayoutPolicy::Attachments, LayoutPolicy::PerState];

#[derive(Args)]
#[command(arg_required_else_help = true)]
pub struct Explain {
    /// The id that ends an error, such as DESC-5, or a family of rules, such as DESC
    #[arg(value_name = "RULE-ID")]
    rule: Option<String>,
    #[command(subcommand)]
    subject: Option<Subject>,
    /// Answer for a GPU with every feature, not for this machine's
    #[arg(long, global = true)]
    reference: bool,
}

#[derive(Subcommand)]
enum Subject {
    /// A description's size, alignment, Vulkan parameters and footprints
    Resource(resource::Arguments),
    /// A legacy or enhanced barrier's Vulkan stages, accesses and layouts, and the effect of Xbox flags
    Barrier(barrier::Arguments),
}

/// The device that an explanation holds for.
struct Target {
    /// `None` for the reference GPU.
    device: Option<Device>,
    capabilities: Capabilities,
    profile: Profile,
}

impl Explain {
    pub fn run(&self, report: &mut Report) -> Result<()> {
        let subject = match (&self.rule, &self.subject) {
            (Some(id), None) => return rule::explain(id, report),
            (None, Some(subject)) => subject,
            _ => bail!("give one of `resource`, `barrier` and a rule's id, such as DESC-5"),
        };
        let target = Target::open(self.reference, report);
        match subject {
            Subject::Resource(arguments) => arguments.explain(&target, report),
            Subject::Barrier(arguments) => arguments.explain(&target, report),
        }
    }
}

impl Target {
    fn open(reference: bool, report: &mut Report) -> Self {
        if !reference {
            match Device::new() {
                Ok(device) => {
                    report.section(format!("Device: {}", device.adapter().info().name));
                    let (capabilities, profile) =
                        (device.capabilities().clone(), device.profile().clone());
                    return Self { device: Some(device), capabilities, profile };
                }
                Err(error) => eprintln!("note: answering for the reference GPU, because {error}"),
            }
        }
        report.section("Device: the reference GPU, which has every feature");
        let capabilities = Capabilities::reference();
        let profile = douze_map::profile(&capabilities, ResourceHeapTier::Tier2);
        Self { device: None, capabilities, profile }
    }

    /// The name of `policy`, marked if the device uses it.
    fn label(&self, policy: LayoutPolicy) -> String {
        let mark = if policy == self.capabilities.layout_policy { " (this device)" } else { "" };
        format!("{policy:?}{mark}")
    }
}
