//! The device functions of Vulkan that buffers, copies and timelines need, on the [simulated
//! GPU](crate::gpu). Instance functions are the machine's own.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::LazyLock;

use douze::ash;
use douze::ash::vk::{self, Handle};

use crate::gpu::{self, Batch, Command, Id, Object, with};

type Void = unsafe extern "system" fn();
/// A parameter that plays no part. Every handle and pointer is this wide.
type Unused = usize;

const SUCCESS: vk::Result = vk::Result::SUCCESS;

pub fn entry() -> ash::Entry {
    // SAFETY: it hands out the system loader's functions, or ones of the same shape.
    unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the system's loader is trusted.
    static SYSTEM: LazyLock<ash::Entry> = LazyLock::new(|| unsafe { ash::Entry::load() }.unwrap());
    // SAFETY: these are the caller's arguments, and it casts the result back to its own type.
    unsafe {
        match CStr::from_ptr(name) == c"vkGetDeviceProcAddr" {
            true => Some(transmute::<*const (), Void>(get_device_proc_addr as _)),
            false => SYSTEM.get_instance_proc_addr(instance, name),
        }
    }
}

unsafe extern "system" fn get_device_proc_addr(_: Unused, name: *const c_char) -> *const () {
    // SAFETY: Vulkan's names end in a zero.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"vkGetDeviceQueue" => get_queue as _,
        b"vkGetDeviceBufferMemoryRequirements" => buffer_requirements as _,
        b"vkGetDeviceImageMemoryRequirements" => image_requirements as _,
        b"vkAllocateMemory" => allocate_memory as _,
        b"vkMapMemory" => map_memory as _,
        b"vkCreateBuffer" => create_buffer as _,
        b"vkBindBufferMemory" => bind_buffer as _,
        b"vkCreateSemaphore" => create_timeline as _,
        b"vkCreateCommandPool" => create_pool as _,
        b"vkResetCommandPool" => reset_pool as _,
        b"vkAllocateCommandBuffers" => allocate_command_buffer as _,
        b"vkFreeMemory" | b"vkDestroyBuffer" | b"vkDestroySemaphore" | b"vkDestroyCommandPool" => {
            destroy as _
        }
        b"vkCmdCopyBuffer" => copy as _,
        b"vkCmdFillBuffer" => fill as _,
        b"vkQueueSubmit2" => submit as _,
        b"vkGetSemaphoreCounterValue" => read_timeline as _,
        b"vkWaitSemaphores" => wait as _,
        b"vkEndCommandBuffer" => ignore_one as _,
        b"vkBeginCommandBuffer" | b"vkCmdPipelineBarrier2" | b"vkUnmapMemory" => ignore_two as _,
        b"vkCmdSetLineWidth" => set_line_width as _,
        _ => std::ptr::null(),
    }
}

/// # Safety
///
/// These are an array and its length from a valid Vulkan call.
unsafe fn slice<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's contract.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

fn create(object: Object, out: *mut Id) -> vk::Result {
    put(out, with(|gpu| gpu.add(object)))
}

/// Fills a parameter that Vulkan's caller has given for a result.
fn put<T>(out: *mut T, value: T) -> vk::Result {
    // SAFETY: only such parameters are passed.
    unsafe { out.write(value) };
    SUCCESS
}

extern "system" fn ignore_one(_: Unused) -> vk::Result {
    SUCCESS
}

extern "system" fn ignore_two(_: Unused, _: Unused) -> vk::Result {
    SUCCESS
}

extern "system" fn set_line_width(_: Unused, _: f32) {}

extern "system" fn get_queue(_: Unused, family: u32, _: u32, out: *mut Id) {
    let _ = put(out, Id::from(family) + 1);
}

extern "system" fn buffer_requirements(
    _: Unused,
    query: &vk::DeviceBufferMemoryRequirements<'_>,
    out: &mut vk::MemoryRequirements2<'_>,
) {
    image_requirements(0, 0, out);
    // SAFETY: a valid query points to a description.
    out.memory_requirements.size = unsafe { (*query.p_create_info).size };
}

extern "system" fn image_requirements(_: Unused, _: Unused, out: &mut vk::MemoryRequirements2<'_>) {
    out.memory_requirements =
        vk::MemoryRequirements { size: 1, alignment: 4, memory_type_bits: !0 };
}

extern "system" fn allocate_memory(
    _: Unused,
    info: &vk::MemoryAllocateInfo<'_>,
    _: Unused,
    out: *mut Id,
) -> vk::Result {
    create(Object::Memory(vec![0; info.allocation_size as usize]), out)
}

extern "system" fn map_memory(
    _: Unused,
    memory: Id,
    _: u64,
    _: u64,
    _: u32,
    out: *mut *mut c_void,
) -> vk::Result {
    with(|gpu| match gpu.objects.get_mut(&memory) {
        Some(Object::Memory(bytes)) => put(out, bytes.as_mut_ptr().cast()),
        _ => vk::Result::ERROR_MEMORY_MAP_FAILED,
    })
}

extern "system" fn create_buffer(_: Unused, _: Unused, _: Unused, out: *mut Id) -> vk::Result {
    create(Object::Buffer(None), out)
}

extern "system" fn bind_buffer(_: Unused, buffer: Id, memory: Id, offset: u64) -> vk::Result {
    with(|gpu| gpu.objects.insert(buffer, Object::Buffer(Some((memory, offset)))));
    SUCCESS
}

extern "system" fn create_timeline(_: Unused, _: Unused, _: Unused, out: *mut Id) -> vk::Result {
    create(Object::Timeline(0), out)
}

extern "system" fn create_pool(_: Unused, _: Unused, _: Unused, out: *mut Id) -> vk::Result {
    create(Object::Pool(Default::default()), out)
}

extern "system" fn reset_pool(_: Unused, pool: Id, _: u32) -> vk::Result {
    with(|gpu| {
        gpu.check_idle(pool);
        let Some(Object::Pool(pool)) = gpu.objects.get_mut(&pool) else {
            return vk::Result::ERROR_UNKNOWN;
        };
        pool.values_mut().for_each(Vec::clear);
        SUCCESS
    })
}

extern "system" fn allocate_command_buffer(
    _: Unused,
    info: &vk::CommandBufferAllocateInfo<'_>,
    out: *mut Id,
) -> vk::Result {
    with(|gpu| match (gpu.new_id(), gpu.objects.get_mut(&info.command_pool.as_raw())) {
        (id, Some(Object::Pool(pool))) => {
            pool.insert(id, Vec::new());
            put(out, id)
        }
        _ => vk::Result::ERROR_UNKNOWN,
    })
}

extern "system" fn destroy(_: Unused, id: Id, _: Unused) {
    gpu::destroy(id);
}

extern "system" fn copy(buffer: Id, from: Id, to: Id, count: u32, first: *const vk::BufferCopy) {
    // SAFETY: these are the call's regions.
    let commands = unsafe { slice(first, count) }.iter().map(|region| Command {
        from: Some((from, region.src_offset)),
        to: (to, region.dst_offset),
        size: region.size,
    });
    with(|gpu| gpu.commands(buffer).map(|recorded| recorded.extend(commands)));
}

extern "system" fn fill(buffer: Id, to: Id, offset: u64, size: u64, _: u32) {
    let command = Command { from: None, to: (to, offset), size };
    with(|gpu| gpu.commands(buffer).map(|recorded| recorded.push(command)));
}

extern "system" fn submit(queue: Id, _: u32, info: &vk::SubmitInfo2<'_>, _: Id) -> vk::Result {
    let points = |infos: &[vk::SemaphoreSubmitInfo<'_>]| {
        infos.iter().map(|info| (info.semaphore.as_raw(), info.value)).collect()
    };
    // SAFETY: these are the call's arrays.
    let batch = unsafe {
        let buffers = slice(info.p_command_buffer_infos, info.command_buffer_info_count);
        Batch {
            waits: points(slice(info.p_wait_semaphore_infos, info.wait_semaphore_info_count)),
            buffers: buffers.iter().map(|info| info.command_buffer.as_raw()).collect(),
            signals: points(slice(info.p_signal_semaphore_infos, info.signal_semaphore_info_count)),
        }
    };
    with(|gpu| {
        gpu.queues.entry(queue).or_default().push_back(batch);
        gpu.dawdle();
    });
    SUCCESS
}

extern "system" fn read_timeline(_: Unused, timeline: Id, out: *mut u64) -> vk::Result {
    with(|gpu| {
        gpu.dawdle();
        put(out, gpu.value(timeline))
    })
}

/// A wait with a timeout sees one batch run. One that nothing can satisfy loses the device.
extern "system" fn wait(_: Unused, info: &vk::SemaphoreWaitInfo<'_>, timeout: u64) -> vk::Result {
    // SAFETY: these are the call's arrays.
    let (timelines, values) = unsafe {
        (slice(info.p_semaphores, info.semaphore_count), slice(info.p_values, info.semaphore_count))
    };
    let points: Vec<_> = timelines.iter().map(|it| it.as_raw()).zip(values.to_vec()).collect();
    with(|gpu| {
        while !gpu.has_reached(&points) {
            if !gpu.step() {
                return vk::Result::ERROR_DEVICE_LOST;
            }
            if timeout != u64::MAX && !gpu.has_reached(&points) {
                return vk::Result::TIMEOUT;
            }
        }
        SUCCESS
    })
}
