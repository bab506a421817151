//! Render target views of buffers.

use douze::{ResourceStates as States, *};
use douze_tests::{
    Gpu, Result, assert_error, paint, scenarios, set_graphics, set_viewport, shader, word_bytes,
};

use super::draws::RGBA;

scenarios![
    draws_and_clears_reach_only_the_viewed_texels,
    two_ranges_of_a_buffer_are_two_targets,
    a_view_of_a_buffer_must_fit,
];

/// A buffer of these words, in COMMON, and a descriptor of each of `ranges` of them.
fn drawn_buffer(
    gpu: &Gpu,
    words: &[u32],
    ranges: &[(u64, u32)],
) -> Result<(Resource, DescriptorHeap)> {
    let desc = ResourceDesc::buffer(4 * words.len() as u64);
    let buffer =
        gpu.committed(&desc.with_flags(ResourceFlags::ALLOW_RENDER_TARGET), States::COMMON)?;
    let source = gpu.upload(&word_bytes(words))?;
    gpu.run(|list| list.copy_resource(&buffer, &source))?;
    let views = gpu.descriptors(DescriptorHeapType::Rtv, 2)?;
    for (index, &(first, count)) in (0..).zip(ranges) {
        let view = RenderTargetViewDesc::buffer(RGBA, first, count);
        gpu.device.create_render_target_view(&buffer, Some(&view), views.cpu(index))?;
    }
    Ok((buffer, views))
}

/// The draws add, so each shows what it found: the buffer's words, a clear, or an earlier draw.
fn draws_and_clears_reach_only_the_viewed_texels(gpu: &Gpu) -> Result<()> {
    let (buffer, views) = drawn_buffer(gpu, &[1, 2, 3, 4, 5, 6], &[(1, 4)])?;
    let view = views.cpu(0).render_target_view()?.expect("it has been written");
    let (mut state, sum) = (
        GraphicsState::new(&[RGBA]),
        BlendEquation { src: Blend::One, dest: Blend::One, op: BlendOp::Add },
    );
    state.blend.render_targets[0].mode = BlendMode::Blend { color: sum, alpha: sum };
    let pipeline = gpu.graphics(shader!("cover"), shader!("flat"), state)?;
    let copy = gpu.readback(24)?;
    gpu.run(|list| {
        list.transition(&buffer, States::COMMON, States::RENDER_TARGET);
        set_graphics(list, &pipeline);
        list.om_set_render_targets(&[views.cpu(0)], None);
        set_viewport(list, 3, 1);
        paint(list, [0.0, 1.0, 0.0, 0.0], 0.0);
        list.clear_render_target_view(&view, [0.0, 0.0, 0.0, 1.0], &[Rect::new(1, 0, 2, 1)]);
        set_viewport(list, 2, 1);
        paint(list, [0.0, 0.0, 1.0, 0.0], 0.0);
        list.transition(&buffer, States::RENDER_TARGET, States::COPY_SOURCE);
        list.copy_resource(&copy, &buffer);
    })?;
    assert_eq!(copy.read_to_vec()?, word_bytes(&[1, 0xff_ff02, 0xffff_0000, 0xff04, 5, 6]));
    Ok(())
}

fn two_ranges_of_a_buffer_are_two_targets(gpu: &Gpu) -> Result<()> {
    let (buffer, views) = drawn_buffer(gpu, &[9; 5], &[(0, 2), (3, 2)])?;
    let pipeline =
        gpu.graphics(shader!("cover"), shader!("two_colors"), GraphicsState::new(&[RGBA; 2]))?;
    gpu.run(|list| {
        list.transition(&buffer, States::COMMON, States::RENDER_TARGET);
        set_graphics(list, &pipeline);
        list.om_set_render_targets(&[views.cpu(0), views.cpu(1)], None);
        set_viewport(list, 2, 1);
        paint(list, [1.0, 0.0, 0.0, 0.0], 0.0);
    })?;
    assert_eq!(gpu.read_words(&buffer)?, [0xff, 0xff, 9, 0xff00_0000, 0xff00_0000]);
    Ok(())
}

fn a_view_of_a_buffer_must_fit(gpu: &Gpu) -> Result<()> {
    // D3D12's limit, unless the device's targets are narrower.
    let widest = gpu.device.capabilities().limits.max_framebuffer_width.min(16384);
    let (buffer, _) = drawn_buffer(gpu, &[0; 20_000], &[(3616, widest)])?;
    let view = |resource: &Resource, first, count| {
        gpu.device
            .render_target_view(resource, Some(&RenderTargetViewDesc::buffer(RGBA, first, count)))
    };
    assert_error!(view(&buffer, 0, 16385), Error::View(ViewError::TooManyTexels { .. }));
    assert_error!(view(&buffer, 19_999, 2), Error::View(ViewError::ElementsOutOfRange { .. }));
    assert_error!(view(&gpu.buffer(16)?, 0, 1), Error::View(ViewError::FlagMissing { .. }));
    let texture = gpu.target(ResourceDesc::texture_2d(RGBA, 4, 1))?.texture;
    assert_error!(view(&texture, 0, 1), Error::View(ViewError::NotABuffer { .. }));
    Ok(())
}
