//! A Vulkan loader that makes calls fail.
//!
//! A *path* is a call stack that ends in a Vulkan call, with the number of times that the same
//! attempt has already come that way. A [`Sweep`] fails each path once, so repeating a douze call
//! until it succeeds fails every Vulkan call beneath it in turn, whatever douze caches meanwhile.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};
use std::mem::transmute;
use std::sync::{LazyLock, Mutex, MutexGuard};

use douze::ash::{self, vk};

use crate::gpu::lock;
use crate::loader::{self, Void, Wrapper};

const HOST: vk::Result = vk::Result::ERROR_OUT_OF_HOST_MEMORY;
const DEVICE: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;
const MEMORY: &[vk::Result] = &[HOST, DEVICE];
const ANY: &[vk::Result] = &[HOST, DEVICE, LOST];

/// Later turns of a loop are like these. The bound also lets a loop that retries a wait end.
const MAX_TURNS: u32 = 3;

/// A Vulkan function that can fail.
struct Call {
    name: &'static str,
    /// What the specification lets it return.
    results: &'static [vk::Result],
    real: Mutex<vk::PFN_vkVoidFunction>,
}

/// Pairs each function with a stand-in. The letters are its parameters, whose types are inferred.
macro_rules! calls {
    ($($results:expr => { $($pfn:ident($($p:ident)+))+ })+) => {[$($({
        static CALL: Call =
            Call { name: stringify!($pfn).split_at(4).1, results: $results, real: Mutex::new(None) };

        #[expect(non_snake_case, reason = "each parameter is named for its type")]
        unsafe extern "system" fn replacement<$($p: Copy),+>($($p: $p),+) -> vk::Result {
            let real = lock(&CALL.real).expect("it was stored before the stand-in was handed out");
            // SAFETY: the loader gave it for this name, and `erase` has matched the signatures.
            let real = unsafe { transmute::<Void, unsafe extern "system" fn($($p),+) -> vk::Result>(real) };
            // SAFETY: these are the caller's arguments.
            CALL.intercept(|| unsafe { real($($p),+) })
        }

        fn erase<$($p: Copy),+>(_like: Option<unsafe extern "system" fn($($p),+) -> vk::Result>) -> Void {
            // SAFETY: whoever asks a loader for a function casts it back to its own type.
            unsafe { transmute::<unsafe extern "system" fn($($p),+) -> vk::Result, Void>(replacement) }
        }
        (&CALL, erase(None::<vk::$pfn>))
    },)+)+]};
}

static CALLS: LazyLock<Vec<(&Call, Void)>> = LazyLock::new(|| {
    Vec::from(calls! {
        &[HOST] => {
            PFN_vkCreateDebugUtilsMessengerEXT(A B C D)
        }
        &[DEVICE] => {
            PFN_vkResetCommandPool(A B C)
            PFN_vkResetFences(A B C)
        }
        MEMORY => {
            PFN_vkAllocateCommandBuffers(A B C)
            PFN_vkAllocateDescriptorSets(A B C)
            PFN_vkAllocateMemory(A B C D)
            PFN_vkBeginCommandBuffer(A B)
            PFN_vkBindBufferMemory(A B C D)
            PFN_vkBindImageMemory(A B C D)
            PFN_vkCreateBuffer(A B C D)
            PFN_vkCreateBufferView(A B C D)
            PFN_vkCreateCommandPool(A B C D)
            PFN_vkCreateComputePipelines(A B C D E F)
            PFN_vkCreateDescriptorPool(A B C D)
            PFN_vkCreateDescriptorSetLayout(A B C D)
            PFN_vkCreateFence(A B C D)
            PFN_vkCreateGraphicsPipelines(A B C D E F)
            PFN_vkCreateImage(A B C D)
            PFN_vkCreateImageView(A B C D)
            PFN_vkCreateInstance(A B C)
            PFN_vkCreatePipelineCache(A B C D)
            PFN_vkCreatePipelineLayout(A B C D)
            PFN_vkCreateQueryPool(A B C D)
            PFN_vkCreateSampler(A B C D)
            PFN_vkCreateSemaphore(A B C D)
            PFN_vkCreateShaderModule(A B C D)
            PFN_vkCreateXcbSurfaceKHR(A B C D)
            PFN_vkEndCommandBuffer(A)
            PFN_vkEnumerateDeviceExtensionProperties(A B C D)
            PFN_vkEnumerateInstanceExtensionProperties(A B C)
            PFN_vkEnumeratePhysicalDevices(A B C)
            PFN_vkGetPhysicalDeviceImageFormatProperties(A B C D E F G)
            PFN_vkGetPhysicalDeviceImageFormatProperties2(A B C)
            PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR(A B C)
            PFN_vkGetPhysicalDeviceSurfaceFormatsKHR(A B C D)
            PFN_vkGetPhysicalDeviceSurfacePresentModesKHR(A B C D)
            PFN_vkGetPhysicalDeviceSurfaceSupportKHR(A B C D)
            PFN_vkGetPipelineCacheData(A B C D)
            PFN_vkGetSwapchainImagesKHR(A B C D)
            PFN_vkMapMemory(A B C D E F)
            PFN_vkSetDebugUtilsObjectNameEXT(A B)
        }
        ANY => {
            PFN_vkAcquireNextImageKHR(A B C D E F)
            PFN_vkCreateDevice(A B C D)
            PFN_vkCreateSwapchainKHR(A B C D)
            PFN_vkGetSemaphoreCounterValue(A B C)
            PFN_vkQueueBindSparse(A B C D)
            PFN_vkQueuePresentKHR(A B)
            PFN_vkQueueSubmit2(A B C D)
            PFN_vkQueueWaitIdle(A)
            PFN_vkWaitForFences(A B C D E)
            PFN_vkWaitSemaphores(A B C)
        }
    })
});

impl Call {
    fn intercept(&self, real: impl Fn() -> vk::Result) -> vk::Result {
        let Some(fault) = lock(&STATE).as_mut().and_then(|state| state.fault_for(self)) else {
            return real();
        };
        // Even on a lost device, work holds its objects until a wait for it has returned.
        if fault == LOST && self.name.contains("Wait") {
            while real() == vk::Result::TIMEOUT {}
        }
        fault
    }
}

/// What goes wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// One call of an attempt is out of host memory.
    HostMemory,
    /// One call of an attempt is out of device memory.
    DeviceMemory,
    /// Every new call of an attempt is out of device memory, so fallbacks fail too.
    Shortage,
    /// One call loses the device, and then every call that can say so does.
    Loss,
}

impl Fault {
    fn result(self) -> vk::Result {
        match self {
            Self::HostMemory => HOST,
            Self::DeviceMemory | Self::Shortage => DEVICE,
            Self::Loss => LOST,
        }
    }
}

#[derive(Default)]
struct State {
    fault: Option<Fault>,
    failed_paths: HashSet<(u64, u32)>,
    failed_calls: BTreeSet<&'static str>,
    /// How often this attempt has taken each stack.
    turns: HashMap<u64, u32>,
    has_struck: bool,
    is_lost: bool,
}

impl State {
    fn fault_for(&mut self, call: &Call) -> Option<vk::Result> {
        if self.is_lost {
            return call.results.contains(&LOST).then_some(LOST);
        }
        let result = self.fault?.result();
        if !call.results.contains(&result) || self.has_struck {
            return None;
        }
        let mut stack = DefaultHasher::new();
        backtrace::trace(|frame| {
            stack.write_usize(frame.ip().addr());
            true
        });
        let turn = self.turns.entry(stack.finish()).or_default();
        *turn += 1;
        // A loss ends the run, so each turn would cost a whole device.
        let max_turns = if result == LOST { 1 } else { MAX_TURNS };
        if *turn > max_turns || !self.failed_paths.insert((stack.finish(), *turn)) {
            return None;
        }
        self.failed_calls.insert(call.name);
        self.has_struck = self.fault != Some(Fault::Shortage);
        self.is_lost = result == LOST;
        Some(result)
    }
}

/// Vulkan functions carry no context, so there is one sweep at a time.
static STATE: Mutex<Option<State>> = Mutex::new(None);

/// Fails the calls of the devices that are opened through its [`entry`](Self::entry).
pub struct Sweep {
    _turn: MutexGuard<'static, ()>,
}

impl Sweep {
    /// Waits for any other sweep to end. Nothing fails until [`start`](Self::start).
    pub fn take_turn() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let sweep = Self { _turn: lock(&TURN) };
        *lock(&STATE) = Some(State::default());
        sweep
    }

    /// The loader, for `InstanceOptions::entry`.
    pub fn entry(&self) -> ash::Entry {
        loader::entry::<Self>()
    }

    /// From now on, paths that have not failed yet meet `fault`.
    pub fn start(&self, fault: Fault) {
        self.with(|state| state.fault = Some(fault));
        self.next_attempt();
    }

    /// From now on, nothing fails. Drop a lost device first.
    pub fn stop(&self) {
        self.with(|state| (state.fault, state.is_lost) = (None, false));
    }

    /// Lets another fault strike.
    pub fn next_attempt(&self) {
        self.with(|state| (state.turns, state.has_struck) = Default::default());
    }

    /// Repeats `call` for as long as it reports memory that the sweep withheld.
    pub fn retry<T>(&self, mut call: impl FnMut() -> douze::Result<T>) -> douze::Result<T> {
        // A fault in work that was held back is reported by a later call.
        let mut excuses = 2;
        loop {
            let before = self.injected();
            self.next_attempt();
            match call() {
                Err(error) if error.is_out_of_memory() && excuses > 0 => {
                    excuses = if self.injected() > before { 2 } else { excuses - 1 };
                }
                result => {
                    self.next_attempt();
                    return result;
                }
            }
        }
    }

    /// The number of faults so far.
    pub fn injected(&self) -> usize {
        self.with(|state| state.failed_paths.len())
    }

    /// Whether the device has been lost.
    pub fn is_lost(&self) -> bool {
        self.with(|state| state.is_lost)
    }

    /// The functions that can fail so, and have not been made to.
    pub fn spared(&self, fault: Fault) -> Vec<&'static str> {
        let calls = CALLS.iter().filter(|(call, _)| call.results.contains(&fault.result()));
        let names = calls.map(|(call, _)| call.name);
        self.with(|state| names.filter(|name| !state.failed_calls.contains(name)).collect())
    }

    fn with<T>(&self, call: impl FnOnce(&mut State) -> T) -> T {
        call(lock(&STATE).get_or_insert_default())
    }
}

// SAFETY: `calls!` gives each stand-in the type of its function, and it passes the arguments on.
unsafe impl Wrapper for Sweep {
    fn wrap(name: &str, real: Void) -> Void {
        let is_it = |call: &Call| call.name.trim_end_matches("KHR") == name;
        let Some(&(call, replacement)) = CALLS.iter().find(|(call, _)| is_it(call)) else {
            return real;
        };
        *lock(&call.real) = Some(real);
        replacement
    }
}
