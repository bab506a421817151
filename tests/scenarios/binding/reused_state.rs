//! What a list remembers from one draw to the next, and an allocator from one frame to the next.

use douze::*;
use douze_tests::{Gpu, Result, assert_error, paint, scenarios, set_graphics, shader};

use super::descriptors::{load, load_parameters, number, start_loading};
use crate::drawing::draws::{PAINT_RED, RGBA, canvas, flat_pipeline};

scenarios![
    tables_come_in_any_order_and_change_at_any_time,
    a_pipeline_is_checked_again_for_other_targets,
];

fn tables_come_in_any_order_and_change_at_any_time(gpu: &Gpu) -> Result<()> {
    const LOADS: u32 = 24;
    let pipeline = gpu.compute(shader!("load"), load_parameters(false))?;
    let (views, results) = (gpu.views(4)?, gpu.results(LOADS.into())?);
    let textures = (0..4).map(|value| number(gpu, value, views.cpu(value)));
    let textures = textures.collect::<douze::Result<Vec<_>>>()?;
    let allocator = gpu.device.create_command_allocator(CommandListType::Direct);
    let mut list = gpu.device.create_closed_command_list(CommandListType::Direct);
    let (mut random, mut held) = (fastrand::Rng::with_seed(8), [0, 1, 2, 3]);
    for frame in 0..6 {
        // Some lists share their allocator with the list before.
        if frame % 3 != 2 {
            allocator.reset()?;
        }
        list.reset(&allocator)?;
        start_loading(&mut list, &pipeline, &views, &results);
        let mut expected = Vec::new();
        for result in 0..LOADS {
            let slot = random.u32(..4);
            if random.u32(..5) == 0 {
                held[slot as usize] = random.u32(..4);
                let texture = &textures[held[slot as usize] as usize];
                gpu.device.create_shader_resource_view(texture, None, views.cpu(slot))?;
            }
            load(&mut list, result, views.gpu(slot));
            expected.push((slot, held[slot as usize]));
        }
        // The fallback reads a descriptor at the dispatch, and the GPU reads it when it runs.
        let seen =
            |(slot, then)| if gpu.has_gpu_descriptors() { held[slot as usize] } else { then };
        let expected: Vec<_> = expected.into_iter().map(seen).collect();
        list.close()?;
        gpu.queue.execute_command_lists(&[&list])?;
        assert_eq!(gpu.read_words(&results)?, expected, "frame {frame}");
    }
    Ok(())
}

fn a_pipeline_is_checked_again_for_other_targets(gpu: &Gpu) -> Result<()> {
    let format = Format::B8G8R8A8Unorm;
    let first = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
    let second = flat_pipeline(gpu, GraphicsState::new(&[format]))?;
    let (rgba, bgra) = (canvas(gpu, 1, 1)?, gpu.target(ResourceDesc::texture_2d(format, 1, 1))?);
    let recorded = gpu.record(CommandListType::Direct, |list| {
        for (pipeline, target) in [(&first, &rgba), (&second, &bgra), (&first, &bgra)] {
            set_graphics(list, pipeline);
            target.set(list, None);
            paint(list, PAINT_RED, 0.0);
        }
    });
    assert_error!(recorded, Error::Draw(DrawError::TargetFormat { slot: 0, .. }));
    Ok(())
}
