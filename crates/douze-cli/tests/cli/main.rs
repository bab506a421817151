//! Runs the `douze` binary as a user does.

#[path = "../common/mod.rs"]
mod common;
mod demo;
mod explain;
mod info;

use std::process::{Command, Output};

use common::douze;

fn without_driver(command: &mut Command) -> &mut Command {
    command.env("VK_ICD_FILENAMES", "none.json").env("VK_DRIVER_FILES", "none.json")
}

/// What a successful command prints, with each run of spaces made one.
#[track_caller]
fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    let text = String::from_utf8(stdout).unwrap();
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// The one line with which a command fails.
#[track_caller]
fn refusal(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!((status.code(), message.lines().count()), (Some(1), 1), "{message}");
    message
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
