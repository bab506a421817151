//! The streaming example, with a smaller texture and a smaller frame.

#[path = "../../../crates/douze/examples/streaming/flight/mod.rs"]
mod flight;

use douze::ash::vk;
use douze_tests::{Gpu, Result, require, scenarios};

use flight::{Flight, missing_capability};

scenarios![
    a_settled_stream_draws_the_resident_frame_from_a_tenth_of_the_memory,
    a_device_without_sparse_textures_is_told_what_it_lacks,
];

fn a_settled_stream_draws_the_resident_frame_from_a_tenth_of_the_memory(gpu: &Gpu) -> Result<()> {
    require!(missing_capability(&gpu.device).is_none(), "sparse BC1 images");
    let flight = Flight { texture_size: 8192, frame_size: [320, 180], moving_frames: 40 };
    let mut evicted = 0;
    let outcome = flight.fly(&gpu.device, |_, changes, _| evicted += changes.evictions.len())?;

    assert!(outcome.frame == flight.resident_frame(&gpu.device)?, "the two frames differ");
    assert!(outcome.frame.chunks(4).any(|pixel| pixel != &outcome.frame[..4]), "nothing was drawn");
    assert!(
        outcome.mapped_tiles <= outcome.pool_tiles && 10 * outcome.pool_tiles < outcome.total_tiles
    );
    assert!(evicted > 0, "the camera never left a tile behind");
    let finest = outcome.finest_mips.iter().filter(|&&mip| mip == 0).count() as u32;
    assert!((1..outcome.grid.width).contains(&finest), "{finest} tiles of mip 0 are resident");
    Ok(())
}

fn a_device_without_sparse_textures_is_told_what_it_lacks(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|device| device.core.sparse_residency_image2_d = vk::FALSE)?;
    assert!(missing_capability(&gpu.device).is_some_and(|missing| missing.contains("sparse")));
    Ok(())
}
