// A Vulkan loader that calls every present suboptimal, and logs each. LOADER is the real one's path.
#include <cstdio>
#include <cstring>
#include <dlfcn.h>

using Lookup = void* (*)(void*, const char*);
static Lookup of_device;
static int (*present)(void*, const void*);

static int suboptimal_present(void* queue, const void* info) {
    fputs("presented\n", stderr);
    int result = present(queue, info);
    return result == 0 ? 1000001003 : result;
}

static void* device_function(void* device, const char* name) {
    if (strcmp(name, "vkQueuePresentKHR")) return of_device(device, name);
    present = (decltype(present))of_device(device, name);
    return (void*)suboptimal_present;
}

extern "C" void* vkGetInstanceProcAddr(void* instance, const char* name) {
    static auto real = (Lookup)dlsym(dlopen(LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    if (strcmp(name, "vkGetDeviceProcAddr")) return real(instance, name);
    of_device = (Lookup)real(instance, name);
    return (void*)device_function;
}
