/* Launches that look alike and differ in work, in streams and in a graph. It prints the FP32
 * operations of each NVTX range, for bench_gpu_counters.py. */
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <nvtx3/nvToolsExt.h>

enum { BLOCKS = 1056, THREADS = 256, ROUNDS = 200, STREAMS = 3, LIST = 1024 };

static float *sink;
static int *lengths;
static double flops;

__device__ void multiply_add(float *out, int steps)
{
    float x = __int_as_float(0x3f000000 + threadIdx.x);
    for (int i = 0; i < steps; i++)
        x = fmaf(x, x, -0.75f);
    out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void by_argument(float *out, int steps)
{
    multiply_add(out, steps);
}

__global__ void by_data(float *out, const int *steps)
{
    multiply_add(out, *steps);
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

static void launch_by_argument(int steps, cudaStream_t stream = 0, int blocks = BLOCKS)
{
    by_argument<<<blocks, THREADS, 0, stream>>>(sink, steps);
    flops += 2.0 * steps * blocks * THREADS;
}

static int length_at(int place)
{
    return 1000 + 20 * place;
}

static void launch_by_data(int place)
{
    by_data<<<BLOCKS, THREADS>>>(sink, lengths + place);
    flops += 2.0 * length_at(place) * BLOCKS * THREADS;
}

template <typename Work> static void phase(const char *name, Work work)
{
    flops = 0;
    nvtxRangePushA(name);
    for (int round = 0; round < ROUNDS; round++)
        work(round);
    check(cudaDeviceSynchronize());
    nvtxRangePop();
    printf("flops %s %.0f\n", name, flops);
}

/* Of three kernels, of which the second has the given size. */
static cudaGraph_t capture(cudaStream_t stream, int steps, int blocks)
{
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_by_argument(9000, stream);
    launch_by_argument(steps, stream, blocks);
    launch_by_argument(9000, stream);
    check(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void update(cudaGraphExec_t runnable, cudaGraph_t graph)
{
#if CUDART_VERSION >= 12000
    cudaGraphExecUpdateResultInfo outcome;
    check(cudaGraphExecUpdate(runnable, graph, &outcome));
#else
    cudaGraphNode_t node;
    cudaGraphExecUpdateResult outcome;
    check(cudaGraphExecUpdate(runnable, graph, &node, &outcome));
#endif
    check(cudaGraphDestroy(graph));
}

static void run_graphs(cudaStream_t stream)
{
    cudaGraphExec_t runnable;
    flops = 0;
    check(cudaGraphInstantiateWithFlags(&runnable, capture(stream, 3000, BLOCKS), 0));
    double graph_flops = flops;
    phase("graph", [&](int) {
        check(cudaGraphLaunch(runnable, stream));
        flops += graph_flops;
    });
    phase("graph_of_other_shapes", [&](int round) {
        update(runnable, capture(stream, 20000, round % 4 ? BLOCKS / 4 : BLOCKS));
        check(cudaGraphLaunch(runnable, stream));
    });
    phase("graph_of_other_arguments", [&](int round) {
        update(runnable, capture(stream, round % 4 ? 6000 : 30000, BLOCKS));
        check(cudaGraphLaunch(runnable, stream));
    });
}

int main()
{
    check(cudaMalloc(&sink, sizeof(float) * BLOCKS * THREADS));
    check(cudaMalloc(&lengths, sizeof(int) * LIST));
    static int list[LIST];
    for (int place = 0; place < LIST; place++)
        list[place] = length_at(place);
    check(cudaMemcpy(lengths, list, sizeof list, cudaMemcpyHostToDevice));
    cudaStream_t streams[STREAMS];
    for (cudaStream_t &stream : streams)
        check(cudaStreamCreate(&stream));

    phase("arguments", [](int round) { launch_by_argument(round % 4 ? 10000 : 10500); });
    phase("data", [](int round) { launch_by_data(round % 5 ? 0 : 900); });
    phase("growing", [](int round) { launch_by_data(round * round / 40); });
    phase("shrinking", [](int round) { launch_by_argument(5000, 0, BLOCKS - 5 * round); });
    phase("streams", [&](int round) {
        launch_by_argument(round % 2 ? 20000 : 40000, streams[round % STREAMS], BLOCKS / 4);
    });
    run_graphs(streams[0]);
}
