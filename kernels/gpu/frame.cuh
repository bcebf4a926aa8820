/* What surrounds the loop of every kernel: its place in the grid, its clock and its result. */
#ifndef ERT_KERNELS_GPU_FRAME_CUH
#define ERT_KERNELS_GPU_FRAME_CUH

#include "kernels/gpu/arithmetic.cuh"
#include "kernels/gpu/kernel.h"

INLINE uint32_t block_number(const gpu_arguments &arguments)
{
    return arguments.first_block + blockIdx.x;
}

INLINE uint64_t thread_number(const gpu_arguments &arguments)
{
    return (uint64_t)block_number(arguments) * blockDim.x + threadIdx.x;
}

/* A timer whose rate does not follow the SM's clock. */
INLINE unsigned long long timer_ticks()
{
#if defined(__HIP__) && HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 507
    return wall_clock64();
#elif defined(__HIP__)
    return __builtin_amdgcn_s_memrealtime();
#else
    unsigned long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds)::"memory");
    return nanoseconds;
#endif
}

/* Called with -1 before the loop and +1 after it. That adds the differences to the sums, and
 * holds no register in between. */
INLINE void press_stopwatch(const gpu_arguments &arguments, long long sign)
{
    if (threadIdx.x == 0 && (blockIdx.x & arguments.timed_block_mask) == 0) {
        const unsigned long long ticks = timer_ticks();
        const unsigned long long cycles = clock64();
        atomicAdd(&arguments.stopwatch->cycles, sign * cycles);
        atomicAdd(&arguments.stopwatch->timer_ticks, sign * ticks);
    }
}

/* Few threads report, so that results add no traffic. The others compare theirs with a value that
 * they all but never have, which obliges the compiler to compute it. */
INLINE void report(const gpu_arguments &arguments, uint64_t result)
{
    const uint64_t slot = thread_number(arguments) - arguments.first_checked_thread;
    if (slot < GPU_CHECKED_THREADS)
        ((uint64_t *)arguments.results)[slot] = result;
    else if (result == 0x7ff5a5a5ffc5a5a5ULL)
        ((uint64_t *)arguments.results)[GPU_CHECKED_THREADS] = result;
}

INLINE bool group_is_checked(const gpu_arguments &arguments, uint32_t group_threads)
{
    return thread_number(arguments) / group_threads ==
           arguments.first_checked_thread / group_threads;
}

#endif
