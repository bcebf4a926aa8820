#include "profile/gpu_numbers.h"

#include <dlfcn.h>

#include "meters/meter.h"

struct runtime {
    const char *library, *count_function, *address_function;
    bool starts_when_asked;
};

/* Both take the same arguments. In CUDA's driver, a device's handle is its number. */
static const struct runtime RUNTIMES[] = {
    {"libcuda.so.1", "cuDeviceGetCount", "cuDeviceGetPCIBusId", false},
    {"libamdhip64.so.7", "hipGetDeviceCount", "hipDeviceGetPCIBusId", true},
    {"libamdhip64.so.6", "hipGetDeviceCount", "hipDeviceGetPCIBusId", true},
    {"libamdhip64.so.5", "hipGetDeviceCount", "hipDeviceGetPCIBusId", true},
};

static bool ask(const struct runtime *runtime, void *library, struct gpu_numbers *gpus)
{
    int (*get_count)(int *) = dlsym(library, runtime->count_function);
    int (*get_address)(char *, int, int) = dlsym(library, runtime->address_function);
    gpus->count = 0;
    if (!get_count || !get_address || get_count(&gpus->count) != 0 || gpus->count > MOST_GPUS)
        return false;
    for (int gpu = 0; gpu < gpus->count; gpu++) {
        char address[32] = "";
        if (get_address(address, sizeof address - 1, gpu) != 0)
            return false;
        gpus->pci_addresses[gpu] = pci_address_normal(address);
    }
    return gpus->count > 0;
}

bool ask_gpu_numbers(struct gpu_numbers *gpus, bool in_use)
{
    bool answered = false;
    for (size_t i = 0; !answered && i < COUNT_OF(RUNTIMES); i++) {
        if (RUNTIMES[i].starts_when_asked && !in_use)
            continue;
        void *library = dlopen(RUNTIMES[i].library, RTLD_LAZY | RTLD_NOLOAD);
        answered = library && ask(&RUNTIMES[i], library, gpus);
        if (library)
            dlclose(library);
    }
    return answered;
}
