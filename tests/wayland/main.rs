//! Presenting on Wayland, where a window has no size until a swap chain gives it one.

mod window;

use douze::{
    Error, Format, Presented, ResourceStates, SwapChainDesc, SwapChainError, Vsync, VulkanError,
};
use douze_tests::{Gpu, Lacks, Result, assert_error, pattern, scenarios};

use self::window::WaylandWindow;

scenarios![the_window_takes_the_size_of_each_frame_and_shows_it_opaque];

fn main() {
    // An instance gets Wayland's extension only where the environment could name a compositor.
    // SAFETY: no other thread has started yet.
    unsafe { std::env::set_var("XDG_RUNTIME_DIR", std::env::temp_dir()) };
    douze_tests::run(&[&[SCENARIOS]]);
}

fn the_window_takes_the_size_of_each_frame_and_shows_it_opaque(gpu: &Gpu) -> Result<()> {
    let window = WaylandWindow::open()?;
    let desc = |[width, height]: [u32; 2]| SwapChainDesc::new(Format::R8G8B8A8Unorm, width, height);
    let sizeless = gpu.device.create_swap_chain(window.clone(), &desc([0, 0]));
    if let Err(Error::Vulkan(VulkanError::CannotPresent { .. })) = sizeless {
        return Err(Lacks("a driver that presents to headless Weston").into());
    }
    assert_error!(sizeless, Error::SwapChain(SwapChainError::UnknownSize));

    let mut chain = gpu.device.create_swap_chain(window.clone(), &desc([1, 1]))?;
    let steps = [([64, 48], Vsync::On), ([21, 9], Vsync::Off), ([40, 30], Vsync::Tearing)];
    for (size, vsync) in steps {
        chain.resize_buffers(&desc(size))?;
        // More frames than the compositor has images, so that each must come back.
        for frame in 0..6 {
            let texels = pattern(frame, (4 * size[0] * size[1]) as usize);
            gpu.queue.upload_texture(
                chain.current_back_buffer(),
                ResourceStates::PRESENT,
                &texels,
            )?;
            assert_eq!(chain.present(&gpu.queue, vsync)?, Presented::Queued);
            if frame == 5 {
                window.expect(size, &texels)?;
            }
        }
    }
    Ok(())
}
