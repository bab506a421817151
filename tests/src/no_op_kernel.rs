//! Runs scenarios on a real driver over Mesa's kernel shim, which executes nothing.
//!
//! The driver creates, compiles and records as ever, and the validation layer sees all of that. But
//! no texel or counter is ever written. So the scenarios' assertions are passed over, and what can
//! still fail one is a validation message, an error of douze's, or a panic inside douze.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::mem::transmute;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{LazyLock, Mutex, Once, OnceLock};

use anyhow::Result;
use douze::ash::{self, vk};

use crate::Lacks;
use crate::gpu::lock;
use crate::loader::{self, Void, Wrapper};

/// The GPU that the shim claims to have, by its name in `scripts/test-drivers`.
pub fn no_op_kernel() -> Option<&'static str> {
    static NAME: LazyLock<Option<String>> =
        LazyLock::new(|| std::env::var("DOUZE_NO_OP_KERNEL").ok());
    NAME.as_deref()
}

/// Runs `scenario`. Over the shim, one that cannot go on without a value ends as skipped.
pub(crate) fn excuse_values(scenario: impl FnOnce() -> Result<()>) -> Result<()> {
    thread_local!(static PANICKED_IN_TEST: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();

    if no_op_kernel().is_none() {
        return scenario();
    }
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            // The scenarios that are about RADV need no GPU to meet their checks.
            let file = info.location().map_or("", |at| at.file());
            let in_test = file.starts_with("tests/") && !file.ends_with("radv.rs");
            PANICKED_IN_TEST.set(in_test);
            if !in_test {
                print(info);
            }
        }));
    });
    match panic::catch_unwind(AssertUnwindSafe(scenario)) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(error)) if error.is::<douze::Error>() || error.is::<Lacks>() => Err(error),
        Err(payload) if !PANICKED_IN_TEST.get() => panic::resume_unwind(payload),
        _ => Err(Lacks("a GPU that executes, to run to its end").into()),
    }
}

/// Over the shim, a loader whose timelines have always reached their last submitted signal. The
/// shim itself ends every wait at once, but leaves their values unwritten.
pub(crate) fn entry(is_validated: bool) -> Option<ash::Entry> {
    no_op_kernel().map(|_| match is_validated {
        true => loader::entry::<Timelines<1>>(),
        false => loader::entry::<Timelines<0>>(),
    })
}

/// Runs `work` while no submission seems to end, unless something waits for it.
pub fn with_busy_gpu<T>(work: impl FnOnce() -> T) -> T {
    IS_BUSY.set(true);
    let result = work();
    IS_BUSY.set(false);
    result
}

/// Each number of layers leads to other functions.
struct Timelines<const LAYERS: usize>;

thread_local!(static IS_BUSY: Cell<bool> = const { Cell::new(false) });
static SIGNALLED: Mutex<BTreeMap<vk::Semaphore, u64>> = Mutex::new(BTreeMap::new());
static SUBMIT: [OnceLock<vk::PFN_vkQueueSubmit2>; 2] = [const { OnceLock::new() }; 2];
static DESTROY: [OnceLock<vk::PFN_vkDestroySemaphore>; 2] = [const { OnceLock::new() }; 2];
static WAIT: [OnceLock<vk::PFN_vkWaitSemaphores>; 2] = [const { OnceLock::new() }; 2];

// SAFETY: each stand-in is cast from the type of the function whose name it is matched with.
unsafe impl<const LAYERS: usize> Wrapper for Timelines<LAYERS> {
    fn wrap(name: &str, real: Void) -> Void {
        // SAFETY: the loader gave `real` for this name, and the caller casts the result back.
        unsafe {
            match name {
                "vkQueueSubmit2" => {
                    SUBMIT[LAYERS].get_or_init(|| transmute::<Void, _>(real));
                    transmute::<vk::PFN_vkQueueSubmit2, Void>(submit::<LAYERS>)
                }
                "vkDestroySemaphore" => {
                    DESTROY[LAYERS].get_or_init(|| transmute::<Void, _>(real));
                    transmute::<vk::PFN_vkDestroySemaphore, Void>(destroy::<LAYERS>)
                }
                "vkWaitSemaphores" => {
                    WAIT[LAYERS].get_or_init(|| transmute::<Void, _>(real));
                    real
                }
                "vkGetSemaphoreCounterValue" => {
                    transmute::<vk::PFN_vkGetSemaphoreCounterValue, Void>(counter_value::<LAYERS>)
                }
                _ => real,
            }
        }
    }
}

unsafe extern "system" fn submit<const LAYERS: usize>(
    queue: vk::Queue,
    count: u32,
    submits: *const vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: these are the caller's arguments.
    let result = unsafe { SUBMIT[LAYERS].wait()(queue, count, submits, fence) };
    for index in 0..count as usize {
        // SAFETY: the caller passes `count` submissions.
        let submit = unsafe { &*submits.add(index) };
        for index in 0..submit.signal_semaphore_info_count as usize {
            // SAFETY: a submission has as many signals as it says.
            let signal = unsafe { &*submit.p_signal_semaphore_infos.add(index) };
            lock(&SIGNALLED).insert(signal.semaphore, signal.value);
        }
    }
    result
}

unsafe extern "system" fn destroy<const LAYERS: usize>(
    device: vk::Device,
    semaphore: vk::Semaphore,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    lock(&SIGNALLED).remove(&semaphore);
    // SAFETY: these are the caller's arguments.
    unsafe { DESTROY[LAYERS].wait()(device, semaphore, allocator) }
}

/// Waits for the value that it gives, so that the validation layer knows the work to be over too.
unsafe extern "system" fn counter_value<const LAYERS: usize>(
    device: vk::Device,
    semaphore: vk::Semaphore,
    out: *mut u64,
) -> vk::Result {
    let reached = lock(&SIGNALLED).get(&semaphore).copied().filter(|_| !IS_BUSY.get());
    let (semaphores, values) = ([semaphore], [reached.unwrap_or(0)]);
    // SAFETY: the caller passes room for a value.
    unsafe { out.write(values[0]) };
    let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
    // SAFETY: the caller's semaphore is a timeline, and that signal has been submitted.
    unsafe { WAIT[LAYERS].wait()(device, &info, u64::MAX) }
}
