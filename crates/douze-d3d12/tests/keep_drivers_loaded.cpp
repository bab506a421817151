// Vulkan's loader unloads a driver with its last instance. LeakSanitizer would then take whatever
// the driver's globals pointed to for a leak.
extern "C" int dlclose(void *) noexcept { return 0; }
