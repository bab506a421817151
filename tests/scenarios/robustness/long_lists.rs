//! Lists that repeat an emulated command more often than a driver may have descriptor sets.

use douze::*;
use douze_tests::{Gpu, Profile, Result, assert_error, paint, scenarios, set_graphics};

use crate::drawing::draws::{PAINT_RED, RGBA, canvas, flat_pipeline};

scenarios![
    seventy_thousand_occlusion_queries_end_in_falling_order,
    seventy_thousand_clears_need_the_fill_shader,
    seventy_thousand_resolves_need_a_shader,
    emulated_commands_share_descriptor_sets_and_running_out_is_an_error,
];

/// lavapipe 26.2 maps memory for each descriptor set, and fails near 65,000 of them.
const COUNT: u32 = 70_000;
/// Enough to fill several query pools, and few enough to be quick under validation.
const VALIDATED_COUNT: u32 = 600;

/// Runs `story` briefly under validation, and on the shipped profile at full length without it.
fn at_length(gpu: &Gpu, story: fn(&Gpu, u32) -> Result<()>) -> Result<()> {
    story(gpu, VALIDATED_COUNT)?;
    if gpu.profile == Profile::Shipped {
        story(&gpu.another(|options| options.instance.validation = None)?, COUNT)?;
    }
    Ok(())
}

fn seventy_thousand_occlusion_queries_end_in_falling_order(gpu: &Gpu) -> Result<()> {
    at_length(gpu, |gpu, count| {
        let query = QueryType::Occlusion;
        let pipeline = flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?;
        let heap =
            gpu.device.create_query_heap(&QueryHeapDesc::new(QueryHeapType::Occlusion, count))?;
        let (target, readback) = (canvas(gpu, 16, 1)?, gpu.readback(8 * u64::from(count))?);
        // Only one query in 97 draws: a software driver takes long over each that does.
        let pixels = |index: u32| if index.is_multiple_of(97) { 1 + index % 16 } else { 0 };
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            for index in (0..count).rev() {
                list.begin_query(&heap, query, index);
                if pixels(index) > 0 {
                    list.rs_set_scissor_rects(&[Rect::new(0, 0, pixels(index) as i32, 1)]);
                    paint(list, PAINT_RED, 0.0);
                }
                list.end_query(&heap, query, index);
            }
            list.resolve_query_data(&heap, query, 0, count, &readback, 0);
        })?;
        assert!(gpu.read_u64s(&readback)?.into_iter().eq((0..count).map(pixels).map(u64::from)));
        Ok(())
    })
}

fn seventy_thousand_clears_need_the_fill_shader(gpu: &Gpu) -> Result<()> {
    at_length(gpu, |gpu, count| {
        let desc = ResourceDesc::buffer(16 * u64::from(count));
        let desc = desc.with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        let buffer = gpu.committed(&desc, ResourceStates::COMMON)?;
        // Words that differ are more than `vkCmdFillBuffer` can repeat.
        let value = |index: u32| [index, 1, 2, !index];
        // Every device allows a typed view of this many elements.
        let views = (0..count).step_by(1 << 16).map(|first| {
            let desc = UnorderedAccessViewDesc::typed_buffer(
                Format::R32G32B32A32Uint,
                first.into(),
                (count - first).min(1 << 16),
            );
            gpu.device.unordered_access_view(&buffer, Some(&desc))
        });
        let views = views.collect::<douze::Result<Vec<_>>>()?;
        gpu.run(|list| {
            for index in 0..count {
                let (view, x) = (&views[index as usize >> 16], (index & 0xffff) as i32);
                list.clear_unordered_access_view_uint(
                    view,
                    value(index),
                    &[Rect::new(x, 0, x + 1, 1)],
                );
            }
        })?;
        let expected = (0..count).flat_map(value).flat_map(u32::to_le_bytes);
        assert!(gpu.read_buffer(&buffer)?.into_iter().eq(expected));
        Ok(())
    })
}

/// A row of pixels in RESOLVE_SOURCE, all of whose samples hold `values`.
fn samples(gpu: &Gpu, values: &[u8]) -> Result<Resource> {
    let desc = ResourceDesc::texture_2d(Format::R8Unorm, values.len() as u32, 1).with_samples(4);
    let texture = gpu.target(desc)?.texture;
    let view = gpu.device.render_target_view(&texture, None)?;
    gpu.run(|list| {
        for (x, &value) in (0..).zip(values) {
            let color = [f32::from(value) / 255.0; 4];
            list.clear_render_target_view(&view, color, &[Rect::new(x, 0, x + 1, 1)]);
        }
        list.transition(&texture, ResourceStates::RENDER_TARGET, ResourceStates::RESOLVE_SOURCE);
    })?;
    Ok(texture)
}

/// Resolves pixel `from` of a row to `to`, in a mode that Vulkan's command lacks.
fn one_pixel(to: [u32; 2], from: i32) -> ResolveRegion {
    ResolveRegion::new(Format::R8Unorm, ResolveMode::Max)
        .with_rect(to, Rect::new(from, 0, from + 1, 1))
}

fn seventy_thousand_resolves_need_a_shader(gpu: &Gpu) -> Result<()> {
    at_length(gpu, |gpu, count| {
        const WIDTH: u32 = 200;
        const VALUES: [u8; 3] = [10, 20, 30];
        let (source, state) = (samples(gpu, &VALUES)?, ResourceStates::RESOLVE_DEST);
        let desc = ResourceDesc::texture_2d(Format::R8Unorm, WIDTH, count / WIDTH);
        let destination = gpu.committed(&desc, state)?;
        gpu.run(|list| {
            for index in 0..count {
                let region = one_pixel([index % WIDTH, index / WIDTH], index as i32 % 3);
                list.resolve_subresource_region(&destination, &source, &region);
            }
        })?;
        let expected = VALUES.into_iter().cycle().take(count as usize);
        assert!(gpu.queue.read_texture(&destination, state)?.into_iter().eq(expected));
        Ok(())
    })
}

fn emulated_commands_share_descriptor_sets_and_running_out_is_an_error(gpu: &Gpu) -> Result<()> {
    // Without descriptor arrays, the device has no set of its own.
    let gpu = &gpu.narrowed(|device| {
        douze_tests::force_fallback(device);
        device.workarounds.max_descriptor_sets = Some(8);
    })?;
    let sources = (1..=9).map(|value| samples(gpu, &[value])).collect::<Result<Vec<_>>>()?;
    let (desc, state) =
        (ResourceDesc::texture_2d(Format::R8Unorm, 40, 1), ResourceStates::RESOLVE_DEST);
    let destination = gpu.committed(&desc, state)?;
    let resolve_from = |sources: &[Resource]| {
        gpu.run(|list| {
            for (x, source) in (0..40).zip(sources.iter().cycle()) {
                list.resolve_subresource_region(&destination, source, &one_pixel([x, 0], 0));
            }
        })
    };
    assert_error!(
        resolve_from(&sources),
        Error::Vulkan(VulkanError::TooManyDescriptorSets { limit: 8 })
    );
    resolve_from(&sources[..8])?;
    assert_eq!(gpu.queue.read_texture(&destination, state)?, [1, 2, 3, 4, 5, 6, 7, 8].repeat(5));
    Ok(())
}
