/* A program numbers its GPUs as CUDA or HIP do, which reorder and hide cards; sensors go by PCI
 * address. This asks whichever of the two the program has loaded, and loads neither. */
#ifndef ERT_PROFILE_GPU_NUMBERS_H
#define ERT_PROFILE_GPU_NUMBERS_H

#include <stdbool.h>

enum { MOST_GPUS = 128 };

struct gpu_numbers {
    int count;
    const char *pci_addresses[MOST_GPUS];
};

/* False if no runtime is up. Any question starts HIP, so it is asked only if a GPU is `in_use`. */
bool ask_gpu_numbers(struct gpu_numbers *gpus, bool in_use);

#endif
