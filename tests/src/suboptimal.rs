//! A Vulkan loader whose swapchains call themselves suboptimal on request.

use std::mem::transmute;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

use douze::ash::{self, vk};

use crate::gpu::lock;
use crate::loader::{self, Void, Wrapper};

static IS_SUBOPTIMAL: AtomicBool = AtomicBool::new(false);
static DESTROYED: AtomicU32 = AtomicU32::new(0);
static PRESENT: OnceLock<vk::PFN_vkQueuePresentKHR> = OnceLock::new();
static DESTROY: OnceLock<vk::PFN_vkDestroySwapchainKHR> = OnceLock::new();

/// Controls the swapchains of the devices that are opened through its [`entry`](Self::entry).
pub struct Suboptimal {
    _turn: MutexGuard<'static, ()>,
}

impl Suboptimal {
    /// Waits until no other test has one, since Vulkan's functions carry no context.
    pub fn take_turn() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let this = Self { _turn: lock(&TURN) };
        this.set(false);
        DESTROYED.store(0, Ordering::Relaxed);
        this
    }

    /// The loader, for `InstanceOptions::entry`.
    pub fn entry(&self) -> ash::Entry {
        loader::entry::<Self>()
    }

    /// Decides what later presents say.
    pub fn set(&self, is_suboptimal: bool) {
        IS_SUBOPTIMAL.store(is_suboptimal, Ordering::Relaxed);
    }

    /// How many swapchains have been destroyed.
    pub fn destroyed(&self) -> u32 {
        DESTROYED.load(Ordering::Relaxed)
    }
}

// SAFETY: each stand-in is cast from the type of the function whose name it is matched with.
unsafe impl Wrapper for Suboptimal {
    fn wrap(name: &str, real: Void) -> Void {
        // SAFETY: the loader gave `real` for this name, and the caller casts the result back.
        unsafe {
            match name {
                "vkQueuePresent" => {
                    PRESENT.get_or_init(|| transmute::<Void, _>(real));
                    transmute::<vk::PFN_vkQueuePresentKHR, Void>(present)
                }
                "vkDestroySwapchain" => {
                    DESTROY.get_or_init(|| transmute::<Void, _>(real));
                    transmute::<vk::PFN_vkDestroySwapchainKHR, Void>(destroy)
                }
                _ => real,
            }
        }
    }
}

unsafe extern "system" fn present(
    queue: vk::Queue,
    info: *const vk::PresentInfoKHR<'_>,
) -> vk::Result {
    // SAFETY: these are the caller's arguments.
    match unsafe { PRESENT.wait()(queue, info) } {
        vk::Result::SUCCESS if IS_SUBOPTIMAL.load(Ordering::Relaxed) => vk::Result::SUBOPTIMAL_KHR,
        result => result,
    }
}

unsafe extern "system" fn destroy(
    device: vk::Device,
    swapchain: vk::SwapchainKHR,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    DESTROYED.fetch_add(1, Ordering::Relaxed);
    // SAFETY: these are the caller's arguments.
    unsafe { DESTROY.wait()(device, swapchain, allocator) }
}
