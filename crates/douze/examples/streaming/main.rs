//! Streams a 16384x16384 texture under a moving camera, with only the tiles in view resident.
//!
//! Each frame writes sampler feedback, which is decoded and read back. The COPY queue then maps and
//! fills the tiles that were asked for and unmaps the idle ones, and the next frame samples no
//! finer than what is resident. At the end, the frame is compared with one that has every tile.
//!
//!     cargo run --release -p douze --example streaming

mod flight;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use douze::{Device, TILE_BYTES};
use image::{GenericImage, Rgba, RgbaImage};

use flight::{Flight, Outcome};

const FRAME: [u32; 2] = [1280, 720];
/// The colour of a place whose finest resident mip is 0, 1 and so on.
const MIP_COLOURS: [[u8; 4]; 6] = [
    [255, 240, 120, 255],
    [250, 160, 60, 255],
    [210, 80, 80, 255],
    [130, 50, 130, 255],
    [60, 40, 110, 255],
    [25, 25, 50, 255],
];

/// Streams a reserved 16384x16384 BC1 texture by sampler feedback.
#[derive(Parser)]
struct Arguments {
    /// Where to write the last frame, beside a map of the resident tiles.
    #[arg(default_value = "streaming.png")]
    output: PathBuf,
    /// How many frames the camera moves for.
    #[arg(long, default_value_t = 120)]
    frames: u32,
}

fn main() -> anyhow::Result<()> {
    let Arguments { output, frames } = Arguments::parse();
    let device = Device::new()?;
    let adapter = &device.adapter().info().name;
    if let Some(missing) = flight::missing_capability(&device) {
        anyhow::bail!("{adapter} cannot stream textures, because it lacks {missing}");
    }
    println!("Streaming on {adapter}");

    let flight = Flight { texture_size: 16384, frame_size: FRAME, moving_frames: frames };
    let outcome = flight.fly(&device, |frame, changes, mapped| {
        if frame.is_multiple_of(10) {
            let (loaded, evicted) = (changes.loads.len(), changes.evictions.len());
            println!(
                "frame {frame:4}: {loaded:2} tiles loaded, {evicted:2} evicted, {mapped:3} mapped"
            );
        }
    })?;
    let Outcome { mapped_tiles, pool_tiles, total_tiles, .. } = outcome;
    let mib = |tiles: u32| (u64::from(tiles) * TILE_BYTES) as f64 / f64::from(1 << 20);
    println!(
        "Settled with {:.1} of {:.1} MiB resident ({:.1}%), in a heap of {:.1} MiB",
        mib(mapped_tiles),
        mib(total_tiles),
        100.0 * mib(mapped_tiles) / mib(total_tiles),
        mib(pool_tiles),
    );
    picture(&outcome)?
        .save(&output)
        .with_context(|| format!("cannot write {}", output.display()))?;
    println!("Wrote {}; brighter tiles are finer mips", output.display());

    println!("Drawing the same frame from a fully resident texture");
    ensure!(flight.resident_frame(&device)? == outcome.frame, "the two frames differ");
    println!("The two frames are identical");
    Ok(())
}

/// The frame, and to its right the whole texture, coloured by its finest resident mip.
fn picture(Outcome { frame, finest_mips, grid, .. }: &Outcome) -> anyhow::Result<RgbaImage> {
    let [width, side] = FRAME;
    let frame =
        RgbaImage::from_raw(width, side, frame.clone()).context("the frame is cut short")?;
    let tiles = RgbaImage::from_fn(side, side, |x, y| {
        let tile = y * grid.height / side * grid.width + x * grid.width / side;
        let mip = usize::from(finest_mips[tile as usize]);
        Rgba(MIP_COLOURS[mip.min(MIP_COLOURS.len() - 1)])
    });
    let mut picture = RgbaImage::new(width + side, side);
    picture.copy_from(&frame, 0, 0)?;
    picture.copy_from(&tiles, width, 0)?;
    Ok(picture)
}
