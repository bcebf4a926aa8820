/* Three kernels of about 1 ms and very different power: on a GPU, or simulated. */
#ifndef ERT_TESTS_GPU_LOAD_H
#define ERT_TESTS_GPU_LOAD_H

#ifdef __cplusplus
extern "C" {
#endif

enum gpu_load { LOAD_STREAM, LOAD_DENSE, LOAD_SPARSE, LOAD_COUNT };

/* The PCI address of GPU 0, or NULL if there is none. */
const char *gpu_load_open(void);

/* Launches the kernel and waits for it. */
void gpu_load_run(enum gpu_load load);

#ifdef __cplusplus
}
#endif

#endif
