/* Lists the GPUs by opening each of them. */
#include "sweep/device.h"

bool gpu_addresses(const char **addresses, struct error *error)
{
    struct sweep_options options = {.host = ""};
    struct device_list gpus = {0};
    bool ok = gpu_open(&options, &gpus, error);
    *addresses = "";
    ARRAY_EACH (gpu, &gpus) {
        *addresses = text_format("%s %s", *addresses, (*gpu)->info.pci_address);
        (*gpu)->functions->close(*gpu);
    }
    ARRAY_FREE(&gpus);
    return ok;
}
