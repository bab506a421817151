//! Presenting to a window on an X server, whose pixels are read back from the server.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use douze::{
    BudgetWatch, ColorSpace, CommandListType, Error, Features, Format, Presented,
    RenderTargetViewDesc, ResourceStates as States, SwapChain, SwapChainDesc, SwapChainError,
    UsageError, Vsync, VulkanError,
};
use douze_tests::{Gpu, Lacks, Result, TestWindow, assert_error, pattern, require, scenarios};
use x11rb::protocol::xproto::ConnectionExt;

scenarios![
    the_window_shows_each_back_buffer_in_turn_under_every_vsync_choice,
    a_resized_window_is_filled_before_and_after_the_buffers_follow,
    every_format_reaches_the_screen_in_srgb,
    presents_wait_their_turn_in_a_parked_queue,
    a_hidden_window_is_no_error_and_a_closed_one_stops_no_queue,
    bad_descriptions_queues_and_states_are_refused_and_lose_nothing,
    a_headless_swap_chain_keeps_each_frame_in_its_buffer,
    frames_may_start_only_as_earlier_ones_finish,
    only_the_source_size_fills_the_window,
    a_colour_space_is_taken_exactly_if_the_window_has_it,
    a_budget_watch_calls_at_once_and_never_after_its_end,
];

const RGBA: SwapChainDesc = SwapChainDesc::new(Format::R8G8B8A8Unorm, 0, 0);

pub fn open(gpu: &Gpu, desc: &SwapChainDesc) -> Result<(Arc<TestWindow>, SwapChain)> {
    require!(gpu.device.capabilities().features.contains(Features::SWAPCHAIN), "VK_KHR_swapchain");
    let window = TestWindow::open(48, 32)?;
    match gpu.device.create_swap_chain(window.clone(), desc) {
        Err(Error::Vulkan(VulkanError::CannotPresent { .. })) => {
            Err(Lacks("a driver that presents to Xvfb").into())
        }
        chain => Ok((window, chain?)),
    }
}

/// Clears the current back buffer through a view of `format`.
fn clear_as(gpu: &Gpu, chain: &SwapChain, format: Format, color: [f32; 4]) -> Result<()> {
    let buffer = chain.current_back_buffer();
    let desc = RenderTargetViewDesc::texture_2d(format, 0);
    let view = gpu.device.render_target_view(buffer, Some(&desc))?;
    Ok(gpu.submit(|list| {
        list.transition(buffer, States::PRESENT, States::RENDER_TARGET);
        list.clear_render_target_view(&view, color, &[]);
        list.transition(buffer, States::RENDER_TARGET, States::PRESENT);
    })?)
}

fn show_red(gpu: &Gpu, chain: &mut SwapChain, red: u8) -> Result<Presented> {
    clear_as(gpu, chain, chain.get_desc().format, [f32::from(red) / 255.0, 0.0, 0.0, 1.0])?;
    Ok(chain.present(&gpu.queue, Vsync::On)?)
}

fn expect_red(window: &TestWindow, red: u8) -> Result<()> {
    window.expect(|pixels| pixels.iter().all(|&pixel| pixel == [red, 0, 0]))
}

/// Presents noise, and finds each texel of it in the window.
fn show_noise(
    gpu: &Gpu,
    window: &TestWindow,
    chain: &mut SwapChain,
    seed: u64,
    vsync: Vsync,
) -> Result<()> {
    let desc = chain.get_desc();
    let mut texels = pattern(seed, (4 * desc.width * desc.height) as usize);
    texels.chunks_mut(4).for_each(|texel| texel[3] = 255);
    gpu.queue.upload_texture(chain.current_back_buffer(), States::PRESENT, &texels)?;
    assert_eq!(chain.present(&gpu.queue, vsync)?, Presented::Queued);
    window.expect(|pixels| pixels.iter().eq(texels.chunks(4).map(|texel| &texel[..3])))
}

fn the_window_shows_each_back_buffer_in_turn_under_every_vsync_choice(gpu: &Gpu) -> Result<()> {
    let (window, mut chain) = open(gpu, &RGBA.with_buffer_count(3))?;
    assert_eq!((chain.get_desc().width, chain.get_desc().height), (48, 32));
    for frame in 0..12 {
        assert_eq!(chain.get_current_back_buffer_index(), frame % 3);
        let vsync = [Vsync::On, Vsync::Off, Vsync::Tearing][frame as usize / 4];
        show_noise(gpu, &window, &mut chain, frame.into(), vsync)?;
    }
    Ok(())
}

fn a_resized_window_is_filled_before_and_after_the_buffers_follow(gpu: &Gpu) -> Result<()> {
    let (window, mut chain) = open(gpu, &RGBA)?;
    for (width, height, red) in [(101, 67, 200), (9, 5, 100)] {
        show_red(gpu, &mut chain, 1)?;
        window.resize(width, height)?;
        show_red(gpu, &mut chain, red)?;
        let old = chain.get_buffer(1)?.clone();
        chain.resize_buffers(&RGBA)?;
        expect_red(&window, red)?;

        assert_ne!(chain.get_buffer(1)?, &old);
        assert_eq!((chain.get_desc().width, chain.get_desc().height), (width, height));
        show_noise(gpu, &window, &mut chain, red.into(), Vsync::On)?;
    }
    Ok(())
}

fn every_format_reaches_the_screen_in_srgb(gpu: &Gpu) -> Result<()> {
    let (window, mut chain) = open(gpu, &RGBA)?;
    for (format, view, expected) in [
        (Format::B8G8R8A8Unorm, Format::B8G8R8A8Unorm, 128),
        (Format::B8G8R8A8Unorm, Format::B8G8R8A8UnormSrgb, 188),
        (Format::R10G10B10A2Unorm, Format::R10G10B10A2Unorm, 128),
        (Format::R16G16B16A16Float, Format::R16G16B16A16Float, 188),
    ] {
        chain.resize_buffers(&SwapChainDesc { format, ..RGBA })?;
        clear_as(gpu, &chain, view, [0.5, 0.0, 1.0, 1.0])?;
        chain.present(&gpu.queue, Vsync::On)?;
        let is_right = |&[r, g, b]: &[u8; 3]| r.abs_diff(expected) <= 1 && [g, b] == [0, 255];
        window.expect(|pixels| pixels.iter().all(is_right))?;
    }
    Ok(())
}

fn presents_wait_their_turn_in_a_parked_queue(gpu: &Gpu) -> Result<()> {
    let (window, mut chain) = open(gpu, &RGBA)?;
    show_red(gpu, &mut chain, 10)?;
    expect_red(&window, 10)?;

    // More frames than Vulkan has images, and then one that is drawn well before its present.
    let gate = gpu.device.create_fence(0);
    for (value, reds) in [(1, 20..29), (2, 40..42)] {
        gpu.queue.wait(&gate, value)?;
        reds.into_iter().try_for_each(|red| show_red(gpu, &mut chain, red).map(drop))?;
    }
    clear_as(gpu, &chain, RGBA.format, [1.0; 4])?;
    gpu.queue.wait(&gate, 3)?;
    chain.present(&gpu.queue, Vsync::On)?;
    drop(chain);
    assert_eq!(window.pixels()?[0], [10, 0, 0]);

    gate.signal(1)?;
    expect_red(&window, 28)?;
    gate.signal(2)?;
    expect_red(&window, 41)?;
    gate.signal(3)?;
    assert_eq!(Arc::strong_count(&window), 1, "the last present lets go of the window");
    Ok(())
}

fn a_hidden_window_is_no_error_and_a_closed_one_stops_no_queue(gpu: &Gpu) -> Result<()> {
    let (window, mut chain) = open(gpu, &RGBA)?;
    window.connection.unmap_window(window.id)?.check()?;
    chain.resize_buffers(&RGBA)?;
    (0..5).try_for_each(|red| show_red(gpu, &mut chain, red).map(drop))?;
    window.connection.map_window(window.id)?.check()?;
    show_red(gpu, &mut chain, 77)?;
    expect_red(&window, 77)?;

    window.connection.destroy_window(window.id)?.check()?;
    assert_error!(chain.present(&gpu.queue, Vsync::On), Error::Vulkan(VulkanError::WindowLost));
    assert!(chain.is_occluded()?);
    chain.resize_buffers(&RGBA)?;
    assert_eq!(gpu.read_buffer(&gpu.buffer(4)?)?, [0; 4]);
    Ok(())
}

fn bad_descriptions_queues_and_states_are_refused_and_lose_nothing(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.has_debug_layer(), "the debug layer");
    use SwapChainError as E;
    let (window, mut chain) = open(gpu, &RGBA)?;
    let before = chain.get_desc();
    for count in [0, 1, 17, u32::MAX] {
        let resized = chain.resize_buffers(&RGBA.with_buffer_count(count));
        assert_error!(resized, Error::SwapChain(E::BufferCount { .. }));
    }
    let srgb = SwapChainDesc { format: Format::R8G8B8A8UnormSrgb, ..RGBA };
    let created = gpu.device.create_swap_chain(window.clone(), &srgb);
    assert_error!(created, Error::SwapChain(E::Format { .. }));
    assert_error!(chain.resize_buffers(&SwapChainDesc { width: u32::MAX, ..RGBA }), Error::Desc(_));
    assert_error!(chain.get_buffer(2), Error::SwapChain(E::NoSuchBuffer { index: 2, count: 2 }));

    let compute = gpu.device.create_command_queue(CommandListType::Compute);
    assert_error!(
        chain.present(&compute, Vsync::On),
        Error::Usage(UsageError::WrongListType { .. })
    );
    let other = gpu.another(|_| {})?;
    assert_error!(
        chain.present(&other.queue, Vsync::On),
        Error::Usage(UsageError::OtherDevice { .. })
    );

    let buffer = chain.current_back_buffer().clone();
    gpu.submit(|list| list.transition(&buffer, States::PRESENT, States::RENDER_TARGET))?;
    assert_error!(chain.present(&gpu.queue, Vsync::On), Error::Debug(_));
    gpu.submit(|list| list.transition(&buffer, States::RENDER_TARGET, States::PRESENT))?;

    assert_eq!((chain.get_desc(), chain.get_current_back_buffer_index()), (before, 0));
    show_red(gpu, &mut chain, 5)?;
    expect_red(&window, 5)
}

fn headless(gpu: &Gpu) -> Result<SwapChain> {
    Ok(gpu.device.create_headless_swap_chain(&SwapChainDesc::new(RGBA.format, 1, 1))?)
}

fn a_headless_swap_chain_keeps_each_frame_in_its_buffer(gpu: &Gpu) -> Result<()> {
    let sizeless = gpu.device.create_headless_swap_chain(&RGBA);
    assert_error!(sizeless, Error::SwapChain(SwapChainError::UnknownSize));
    let mut chain = headless(gpu)?;
    for red in [1, 2, 3] {
        assert_eq!(show_red(gpu, &mut chain, red)?, Presented::Queued);
    }
    assert_eq!((chain.get_last_present_count(), chain.is_occluded()?), (3, false));
    for (buffer, red) in chain.buffers().iter().zip([3, 2]) {
        assert_eq!(gpu.queue.read_texture(buffer, States::PRESENT)?, [red, 0, 0, 255]);
    }
    Ok(())
}

fn frames_may_start_only_as_earlier_ones_finish(gpu: &Gpu) -> Result<()> {
    let (mut chain, gate) = (headless(gpu)?, gpu.device.create_fence(0));
    let starts = Arc::new(AtomicU32::new(0));
    let counter = starts.clone();
    let allowed = || starts.load(Ordering::SeqCst);
    chain.set_frame_latency_event(move || _ = counter.fetch_add(1, Ordering::SeqCst))?;
    assert_eq!(allowed(), 1);
    chain.set_maximum_frame_latency(2)?;
    assert_eq!(allowed(), 2);

    gpu.queue.wait(&gate, 1)?;
    for may_go_on in [true, false] {
        chain.present(&gpu.queue, Vsync::On)?;
        assert_eq!((chain.wait_for_next_frame(Duration::ZERO)?, allowed()), (may_go_on, 2));
    }
    gate.signal(1)?;
    gpu.queue.wait_idle()?;
    assert_eq!((chain.wait_for_next_frame(Duration::ZERO)?, allowed()), (true, 4));

    // The fourth frame was promised under the longer latency, so the third frees none.
    chain.set_maximum_frame_latency(1)?;
    chain.present(&gpu.queue, Vsync::On)?;
    gpu.queue.wait_idle()?;
    assert_eq!(allowed(), 4);
    let none = chain.set_maximum_frame_latency(0);
    assert_error!(none, Error::SwapChain(SwapChainError::FrameLatency { frames: 0 }));
    Ok(())
}

fn only_the_source_size_fills_the_window(gpu: &Gpu) -> Result<()> {
    let (window, mut chain) = open(gpu, &SwapChainDesc::new(RGBA.format, 48, 64))?;
    let texels = [[90, 0, 0, 255].repeat(48 * 32), [255; 4].repeat(48 * 32)].concat();
    gpu.queue.upload_texture(chain.current_back_buffer(), States::PRESENT, &texels)?;
    assert_error!(
        chain.set_source_size(49, 1),
        Error::SwapChain(SwapChainError::SourceSize { .. })
    );
    chain.set_source_size(48, 32)?;
    chain.present(&gpu.queue, Vsync::On)?;
    expect_red(&window, 90)
}

fn a_colour_space_is_taken_exactly_if_the_window_has_it(gpu: &Gpu) -> Result<()> {
    let (window, mut chain) = open(gpu, &RGBA)?;
    for space in [ColorSpace::Hdr10, ColorSpace::ScRgb, ColorSpace::Srgb] {
        assert_eq!(chain.set_color_space(space).is_ok(), chain.check_color_space_support(space));
        show_red(gpu, &mut chain, 60 + space as u8)?;
    }
    expect_red(&window, 60)
}

fn a_budget_watch_calls_at_once_and_never_after_its_end(gpu: &Gpu) -> Result<()> {
    let (sender, calls) = mpsc::channel();
    let watch = BudgetWatch::new(gpu.device.adapter(), move || _ = sender.send(()))?;
    calls.recv()?;
    drop(watch);
    calls.try_iter().for_each(drop);
    assert_eq!(calls.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    Ok(())
}
