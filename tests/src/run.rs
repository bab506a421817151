//! Runs scenarios under the validation layer.

use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use douze::ash::{self, vk};
use libtest_mimic::{Arguments, Completion, Trial};

use crate::no_op_kernel::excuse_values;
use crate::shaders::with_shaders_of;
use crate::{Gpu, Lacks, Profile};

/// The first layer whose synchronisation checks are switched by their present names.
const NEW_SETTINGS: u32 = vk::make_api_version(0, 1, 3, 280);
/// Layer 1.3.239 finds each device's state in a map with no lock, so opening one device can crash a
/// call on another. No 1.4 layer has been seen to.
const LOCKED_DISPATCH: u32 = vk::make_api_version(0, 1, 4, 0);

/// A test on a real device.
#[derive(Clone, Copy)]
pub struct Scenario {
    /// The function's path.
    pub name: &'static str,
    /// The function.
    pub run: fn(&Gpu) -> Result<()>,
}

/// The scenarios of one folder, module by module.
pub type Area = &'static [&'static [Scenario]];

/// Runs the scenarios that the command line selects, and exits.
pub fn run(areas: &[Area]) -> ! {
    // NVIDIA's driver crashes if one thread's last instance unloads it while another loads it.
    let keep_drivers = ("VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING", "1");
    for (name, value) in synchronization_settings().iter().chain([&keep_drivers]) {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var(name, value) };
    }
    let trials = trials(areas, |path| Profile::all_for(path).filter(is_chosen).collect(), check);
    let mut arguments = Arguments::from_args();
    if layer_is_older_than(LOCKED_DISPATCH) {
        arguments.test_threads.get_or_insert(1);
    }
    let conclusion = libtest_mimic::run(&arguments, trials);
    crate::expected::print_tally();
    conclusion.exit()
}

/// Like [`run`], under neither layer and one at a time, once on each path to descriptors.
pub fn run_bare(areas: &[Area]) -> ! {
    let check = |scenario: Scenario, profile| (scenario.run)(&Gpu::new_bare(profile)?);
    let trials = trials(areas, |_| vec![Profile::Shipped, Profile::Fallback], check);
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, trials).exit()
}

/// `DOUZE_PROFILES` may list the profiles to run, with commas between them.
fn is_chosen(profile: &Profile) -> bool {
    let chosen = std::env::var("DOUZE_PROFILES").unwrap_or_default();
    let is_named = |name: &str| name.trim().eq_ignore_ascii_case(&format!("{profile:?}"));
    ["", "all"].contains(&chosen.as_str()) || chosen.split(',').any(is_named)
}

fn trials(
    areas: &[Area],
    profiles_for: fn(&str) -> Vec<Profile>,
    check: fn(Scenario, Profile) -> Result<()>,
) -> Vec<Trial> {
    let trials = areas.concat().concat().into_iter().flat_map(|scenario| {
        let path = scenario.name.split_once("::").map_or(scenario.name, |(_, path)| path);
        profiles_for(path).into_iter().map(move |profile| {
            let name = format!("{path}::{profile:?}").to_lowercase();
            Trial::ignorable_test(name, move || match check(scenario, profile) {
                Ok(()) => Ok(Completion::Completed),
                Err(error) if error.is::<Lacks>() => Ok(Completion::ignored_with(error)),
                Err(error) => Err(format!("{error:#}").into()),
            })
        })
    });
    trials.collect()
}

/// The size of the process in memory. Only Linux says so this simply.
pub fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

fn check(scenario: Scenario, profile: Profile) -> Result<()> {
    let messages = Arc::new(Mutex::new(Vec::new()));
    let run = || {
        let gpu = Gpu::new(profile, &messages)?;
        (scenario.run)(&gpu).map_err(|error| crate::lacks::excuse(error, gpu.device.capabilities()))
    };
    let outcome = with_shaders_of(profile, || excuse_values(run));
    let reported = crate::gpu::take(&messages);
    let shown = &reported[..reported.len().min(4)];
    ensure!(
        reported.is_empty(),
        "{} validation messages, and the result {outcome:?}:\n{}",
        reported.len(),
        shown.join("\n\n")
    );
    // The layer reports Vulkan objects that outlive their device. Any other leak keeps the
    // instance alive, and with it the callback that holds `messages`.
    ensure!(Arc::strong_count(&messages) == 1, "something still holds the device");
    outcome
}

/// Whether the validation layer is installed, in a release before this version of Vulkan.
pub fn layer_is_older_than(version: u32) -> bool {
    // SAFETY: the system's loader is trusted, and listing layers needs nothing else.
    let layers =
        unsafe { ash::Entry::load().map(|entry| entry.enumerate_instance_layer_properties()) };
    let layers = layers.ok().and_then(Result::ok).unwrap_or_default();
    let layer =
        layers.iter().find(|l| l.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation"));
    layer.is_some_and(|layer| layer.spec_version < version)
}

/// The environment that turns on the installed layer's synchronisation checks.
pub fn synchronization_settings() -> &'static [(&'static str, &'static str)] {
    if layer_is_older_than(NEW_SETTINGS) {
        &[(
            "VK_LAYER_ENABLES",
            "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:\
             VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
        )]
    } else {
        &[
            ("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true"),
            ("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true"),
        ]
    }
}
