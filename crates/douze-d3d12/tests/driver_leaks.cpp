#include <sanitizer/lsan_interface.h>

// douze keeps one Vulkan instance until the process ends, and the validation layer's static
// destructors drop their pointers into its state. So look for leaks just before those run, which is
// when the main thread's own variables are destroyed.
namespace {
struct LeakCheck {
    ~LeakCheck() { __lsan_do_leak_check(); }
};
[[maybe_unused]] const LeakCheck *const leak_check = [] {
    thread_local const LeakCheck check;
    return &check;
}();
}  // namespace

// Vulkan's loader unloads a driver with its last instance. LeakSanitizer would then take whatever
// the driver's globals pointed to for a leak.
extern "C" int dlclose(void *) noexcept { return 0; }

// Lavapipe 26.2 itself loses an LLVM listener with each shader that it compiles, and its record of
// a destroyed buffer that was bound for vertices. A Vulkan object that douze failed to destroy would
// still be reported, by the validation layer, and by this sanitiser on other drivers. Mesa
// also loses the X server's error when it asks about a closed window; douze never calls XCB itself.
extern "C" const char *__lsan_default_suppressions() {
    return "leak:createIntelJITEventListener\nleak:llvmpipe_resource_create_all\nleak:_xcb_in_read\n";
}

// One test runs out of address space on purpose, and some drivers take their memory from malloc.
extern "C" const char *__lsan_default_options() { return "allocator_may_return_null=1"; }
