/* Real programs that must not beat a roof. Prints the best rate, in G per second, of
 *   cpu_peers dgemm|sgemm ORDER         with OpenBLAS's own choice of threads
 *   cpu_peers memcpy|memset BYTES       over OpenMP's threads; BYTES is the whole working set */
#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/random.h"

static const double SECONDS = 0.4;

static void *random_memory(size_t bytes, bool single)
{
    enum { HUGE_PAGE = 2 << 20 };
    size_t rounded = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, rounded);
    if (!memory)
        exit(1);
    madvise(memory, rounded, MADV_HUGEPAGE);
    uint64_t seed = 1;
    for (size_t i = 0; single && i < bytes / sizeof(float); i++)
        ((float *)memory)[i] = (float)random_between(&seed, -1, 1);
    for (size_t i = 0; !single && i < bytes / sizeof(double); i++)
        ((double *)memory)[i] = random_between(&seed, -1, 1);
    return memory;
}

static double best_product(int n, bool single)
{
    size_t bytes = (size_t)n * (size_t)n * sizeof(double);
    void *a = random_memory(bytes, single);
    void *b = random_memory(bytes, single);
    void *c = random_memory(bytes, single);
    double best = 0;
    for (double end = clock_seconds() + SECONDS; clock_seconds() < end;) {
        double start = clock_seconds();
        if (single)
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
        else
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
        best = fmax(best, 2.0 * n * n * n / (clock_seconds() - start));
    }
    free(a);
    free(b);
    free(c);
    return best;
}

static double best_transfer(size_t working_set_bytes, bool copies)
{
    size_t share = working_set_bytes / (size_t)omp_get_max_threads();
    size_t repeats = 1 + (64U << 20U) / share;
    double best = 0;
    double start = 0;
    double end = 0;
#pragma omp parallel
    {
        char *memory = random_memory(share, false);
#pragma omp barrier
#pragma omp single
        end = (start = clock_seconds()) + SECONDS;
        while (start < end) {
            for (size_t i = 0; i < repeats; i++) {
                if (copies)
                    memcpy(memory, memory + share / 2, share / 2);
                else
                    memset(memory, 0x5A, share);
                __asm__ volatile("" : : "r"(memory) : "memory");
            }
#pragma omp barrier
#pragma omp single
            {
                double now = clock_seconds();
                best = fmax(best, (double)(repeats * working_set_bytes) / (now - start));
                start = now;
            }
        }
        free(memory);
    }
    return best;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    size_t size = strtoul(argv[2], NULL, 10);
    double rate = strstr(argv[1], "gemm") ? best_product((int)size, argv[1][0] == 's')
                                          : best_transfer(size, strcmp(argv[1], "memcpy") == 0);
    printf("%.3f\n", rate / 1e9);
    return 0;
}
