//! `douze demo --window`, on an X server of the test's own.

mod common;

use std::fs::{self, File};
use std::process::Child;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use douze_tests::{Lacks, TestWindow};
use image::{Rgb, RgbImage};
use libtest_mimic::{Arguments, Completion, Trial};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask, MapState};

const GREEN: [u8; 3] = [30, 200, 30];

fn main() {
    let trial =
        Trial::ignorable_test("the_window_moves_follows_a_resize_and_closes", || match run() {
            Ok(()) => Ok(Completion::Completed),
            Err(error) if error.is::<Lacks>() => Ok(Completion::ignored_with(error)),
            Err(error) => Err(format!("{error:#}").into()),
        });
    libtest_mimic::run(&Arguments::from_args(), vec![trial]).exit()
}

/// The demo, which a failed test does not leave running.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn run() -> Result<()> {
    let mut window = Arc::into_inner(TestWindow::open(1, 1)?).context("the window is shared")?;
    let folder = tempfile::tempdir()?;
    RgbImage::from_pixel(4, 4, Rgb(GREEN)).save(folder.path().join("square.png"))?;
    let log = folder.path().join("log");
    let output = File::create(&log)?;
    let mut command = common::douze(["demo", "square.png", "--window", "--size", "240x120"]);
    command.current_dir(&folder).env("DISPLAY", &window.display);
    command.stdout(output.try_clone()?).stderr(output);
    let mut demo = Running(common::validated(&mut command).spawn()?);

    let outcome = use_window(&mut window, &mut demo.0);
    let printed = fs::read_to_string(log)?;
    outcome.with_context(|| printed.clone())?;
    common::assert_valid(&printed);
    Ok(())
}

fn use_window(window: &mut TestWindow, demo: &mut Child) -> Result<()> {
    let (own, root) = (window.id, window.connection.get_geometry(window.id)?.reply()?.root);
    window.id = wait_for("a window", || {
        ensure!(demo.try_wait()?.is_none(), "the demo ended");
        let windows = window.connection.query_tree(root)?.reply()?.children.into_iter();
        Ok(windows.filter(|&id| id != own).find(|&id| is_on_screen(window, id)))
    })?;

    let first = wait_for("the picture", || with_square(window, 240))?;
    wait_for("movement", || Ok((window.pixels()? != first).then_some(())))?;
    // A frame that was only stretched to this shape would show no square.
    window.resize(200, 250)?;
    wait_for("the resized picture", || with_square(window, 200))?;

    let atom = |name: &str| {
        anyhow::Ok(window.connection.intern_atom(false, name.as_bytes())?.reply()?.atom)
    };
    let close = [atom("WM_DELETE_WINDOW")?, 0, 0, 0, 0];
    let close = ClientMessageEvent::new(32, window.id, atom("WM_PROTOCOLS")?, close);
    window.connection.send_event(false, window.id, EventMask::NO_EVENT, close)?.check()?;
    let status = wait_for("the end", || Ok(demo.try_wait()?))?;
    ensure!(status.success(), "the demo ended with {status}");
    Ok(())
}

fn is_on_screen(window: &TestWindow, id: u32) -> bool {
    let attributes =
        window.connection.get_window_attributes(id).ok().and_then(|asked| asked.reply().ok());
    attributes.is_some_and(|attributes| attributes.map_state == MapState::VIEWABLE)
}

/// The window's pixels, if the picture is square and in the middle of them.
fn with_square(window: &TestWindow, width: usize) -> Result<Option<Vec<[u8; 3]>>> {
    let pixels = window.pixels()?;
    let is_green =
        |pixel: &&[u8; 3]| (0..3).all(|channel| pixel[channel].abs_diff(GREEN[channel]) < 16);
    let row = &pixels.chunks(width).nth(pixels.len() / width / 2).context("no rows")?
        [width / 4..width * 3 / 4];
    let across = row.iter().filter(is_green).count();
    let down = pixels.iter().skip(width / 2).step_by(width).filter(is_green).count();
    // The camera's swing foreshortens it a little.
    Ok((down > 40 && across.abs_diff(down) <= down / 8).then_some(pixels))
}

fn wait_for<T>(what: &str, mut look: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = look()? {
            return Ok(found);
        }
        ensure!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
