// Vulkan's loader unloads a driver with its last instance. LeakSanitizer would then take whatever
// the driver's globals pointed to for a leak.
extern "C" int dlclose(void *) noexcept { return 0; }

// Lavapipe 26.2 itself loses an LLVM listener with each shader that it compiles, and its record of
// a destroyed buffer that was bound for vertices. A Vulkan object that douze failed to destroy would
// still be reported, by the validation layer, and by this sanitiser on other drivers.
extern "C" const char *__lsan_default_suppressions() {
    return "leak:createIntelJITEventListener\nleak:llvmpipe_resource_create_all\n";
}
