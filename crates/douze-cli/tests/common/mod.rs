//! How the tests start the `douze` binary.

use std::path::PathBuf;
use std::process::Command;

/// Cargo's build of the binary; or, where the tests were copied elsewhere, the one beside them.
pub fn douze<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let built = PathBuf::from(env!("CARGO_BIN_EXE_douze"));
    let beside = || std::env::current_exe().unwrap().with_file_name(built.file_name().unwrap());
    let mut command = Command::new(if built.exists() { built.clone() } else { beside() });
    command.args(arguments);
    command
}

/// Turns on Vulkan's validation layer with its synchronisation checks, which print what they find.
pub fn validated(command: &mut Command) -> &mut Command {
    let layer =
        [("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"), ("VK_LOADER_DEBUG", "layer")];
    command
        .envs(layer)
        .envs(douze_tests::synchronization_settings().iter().copied())
        .env("DOUZE_DEBUG", "1")
}

/// Asserts that the layer was there in a [`validated`] run that printed this, and found nothing.
#[track_caller]
pub fn assert_valid(printed: &str) {
    let is_loaded =
        |line: &str| line.contains("Insert") && line.contains("VK_LAYER_KHRONOS_validation");
    assert!(printed.lines().any(is_loaded), "the validation layer did not load:\n{printed}");
    let found = printed.find("Validation Error").or_else(|| printed.find("Validation Warning"));
    assert!(found.is_none(), "{}", &printed[found.unwrap_or_default()..]);
}
