/* What ordinary programs reach on the first NVIDIA GPU, on random data: cuBLAS, cudaMemcpy, and
 * the array kernels of STREAM. Prints a name and the best GFLOP/s or GB/s on each line. */
#include <cublasLt.h>
#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK(call) \
    do { \
        if (const int status = (call)) { \
            fprintf(stderr, "%s gave %d\n", #call, status); \
            exit(1); \
        } \
    } while (0)

static const int SIDE = 8192;
static const size_t ELEMENTS = (size_t)SIDE * SIDE;
static const size_t ARRAY_BYTES = ELEMENTS * sizeof(double);
static const size_t WORKSPACE_BYTES = 64 << 20;

struct arrays {
    double *a, *b, *c;
    void *workspace;
};

/* Random bits outside `fixed`, where the bits come from `exponent` and keep numbers near 1. */
struct product {
    const char *name;
    cudaDataType operand, result, scale;
    cublasComputeType_t compute;
    uint64_t fixed, exponent;
};

static const product PRODUCTS[] = {
    {"fp64", CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, 0x7fe0000000000000,
     0x3fe0000000000000},
    {"tf32", CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, 0x7f0000007f000000,
     0x3f0000003f000000},
    {"fp16", CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 0x7800780078007800,
     0x3800380038003800},
    {"bf16", CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, 0x7f007f007f007f00,
     0x3f003f003f003f00},
    {"fp8", CUDA_R_8F_E4M3, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, 0x7070707070707070,
     0x3030303030303030},
    {"int8", CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 0, 0},
};

static __device__ size_t element()
{
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

static __global__ void randomize(double *array, uint64_t fixed, uint64_t exponent)
{
    uint64_t bits = (uint64_t)(array + element()) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    array[element()] = __longlong_as_double(((bits ^ bits >> 29) & ~fixed) | exponent);
}

static __global__ void copy(arrays v)
{
    v.c[element()] = v.a[element()];
}
static __global__ void triad(arrays v)
{
    v.c[element()] = v.a[element()] + 0.4 * v.b[element()];
}

static __global__ void dot(arrays v)
{
    double sum = 0;
    for (size_t i = element(); i < ELEMENTS; i += (size_t)gridDim.x * blockDim.x)
        sum += v.a[i] * v.b[i];
    v.c[element()] = sum;
}

/* With rests, so that the peers too are measured in bursts. */
template <typename Work> static void report(const char *name, double amount, Work work)
{
    cudaEvent_t start, end;
    float best_ms = 1e9;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    for (int repeat = 0; repeat < 20; repeat++) {
        float ms = 0;
        usleep(5000);
        work();
        CHECK(cudaEventRecord(start));
        work();
        CHECK(cudaGetLastError());
        CHECK(cudaEventRecord(end));
        CHECK(cudaEventSynchronize(end));
        CHECK(cudaEventElapsedTime(&ms, start, end));
        best_ms = ms < best_ms ? ms : best_ms;
    }
    printf("%s %.1f\n", name, amount / best_ms / 1e6);
}

static void fill(const arrays &v, const product &kind)
{
    randomize<<<ELEMENTS / 1024, 1024>>>(v.a, kind.fixed, kind.exponent);
    randomize<<<ELEMENTS / 1024, 1024>>>(v.b, kind.fixed, kind.exponent);
}

/* Prints nothing if the card lacks the precision. */
static void multiply(cublasLtHandle_t library, const arrays &v, const product &kind)
{
    const cublasOperation_t transposed = CUBLAS_OP_T;
    const int8_t fast_accumulation = kind.operand == CUDA_R_8F_E4M3;
    const double one_fp64 = 1, zero = 0;
    const float one_fp32 = 1;
    const int one_int32 = 1;
    const void *one = kind.scale == CUDA_R_64F   ? (const void *)&one_fp64
                      : kind.scale == CUDA_R_32F ? (const void *)&one_fp32
                                                 : &one_int32;
    cublasLtMatmulDesc_t plan;
    cublasLtMatrixLayout_t in, out;
    CHECK(cublasLtMatmulDescCreate(&plan, kind.compute, kind.scale));
    CHECK(cublasLtMatmulDescSetAttribute(plan, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                         sizeof transposed));
    CHECK(cublasLtMatmulDescSetAttribute(plan, CUBLASLT_MATMUL_DESC_FAST_ACCUM, &fast_accumulation,
                                         sizeof fast_accumulation));
    CHECK(cublasLtMatrixLayoutCreate(&in, kind.operand, SIDE, SIDE, SIDE));
    CHECK(cublasLtMatrixLayoutCreate(&out, kind.result, SIDE, SIDE, SIDE));
    const auto once = [&] {
        return cublasLtMatmul(library, plan, one, v.a, in, v.b, in, &zero, v.c, out, v.c, out, NULL,
                              v.workspace, WORKSPACE_BYTES, 0);
    };
    fill(v, kind);
    if (once() != CUBLAS_STATUS_NOT_SUPPORTED)
        report(kind.name, 2.0 * SIDE * ELEMENTS, [&] { CHECK(once()); });
}

static void move_data(const arrays &v)
{
    void *pinned = NULL;
    int multiprocessors = 0;
    CHECK(cudaMallocHost(&pinned, ARRAY_BYTES / 4));
    CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    fill(v, PRODUCTS[0]);
    report("stream_copy", 2 * ARRAY_BYTES, [&] { copy<<<ELEMENTS / 1024, 1024>>>(v); });
    report("stream_triad", 3 * ARRAY_BYTES, [&] { triad<<<ELEMENTS / 1024, 1024>>>(v); });
    report("stream_dot", 2 * ARRAY_BYTES, [&] { dot<<<4 * multiprocessors, 1024>>>(v); });
    const auto transfer = [](void *to, const void *from, size_t bytes) {
        return [=] { CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault)); };
    };
    report("memcpy", 2 * ARRAY_BYTES, transfer(v.c, v.a, ARRAY_BYTES));
    report("device_to_host", ARRAY_BYTES / 4, transfer(pinned, v.a, ARRAY_BYTES / 4));
    report("host_to_device", ARRAY_BYTES / 4, transfer(v.c, pinned, ARRAY_BYTES / 4));
}

int main()
{
    arrays v;
    cublasLtHandle_t library;
    CHECK(cudaMalloc(&v.a, ARRAY_BYTES));
    CHECK(cudaMalloc(&v.b, ARRAY_BYTES));
    CHECK(cudaMalloc(&v.c, ARRAY_BYTES));
    CHECK(cudaMalloc(&v.workspace, WORKSPACE_BYTES));
    CHECK(cublasLtCreate(&library));
    move_data(v);
    for (const product &kind : PRODUCTS)
        multiply(library, v, kind);
    return 0;
}
