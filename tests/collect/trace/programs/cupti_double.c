/* CUPTI, as far as the tracer uses it, on the real headers of one release. */
#include <cupti.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "libert/trace/cupti_interface.h"
#include "tests/collect/trace/programs/double.h"
#include "tests/energy/doubles/scripted_load.h"

#if CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 real_kernel;
typedef CUpti_ActivityMemcpy6 real_copy;
#elif CUDA_VERSION >= 12000
typedef CUpti_ActivityKernel9 real_kernel;
typedef CUpti_ActivityMemcpy5 real_copy;
#else
typedef CUpti_ActivityKernel8 real_kernel;
typedef CUpti_ActivityMemcpy5 real_copy;
_Static_assert(CUPTI_API_VERSION == OLDEST_CUPTI_VERSION, "the version of CUDA 11.8");
#endif

#define SAME_DIRECTION(ours, theirs) \
    _Static_assert((int)(ours) == (int)CUPTI_ACTIVITY_MEMCPY_KIND_##theirs, #theirs)
SAME_DIRECTION(HOST_TO_DEVICE, HTOD);
SAME_DIRECTION(DEVICE_TO_HOST, DTOH);
SAME_DIRECTION(HOST_TO_ARRAY, HTOA);
SAME_DIRECTION(ARRAY_TO_HOST, ATOH);
SAME_DIRECTION(ARRAY_TO_ARRAY, ATOA);
SAME_DIRECTION(ARRAY_TO_DEVICE, ATOD);
SAME_DIRECTION(DEVICE_TO_ARRAY, DTOA);
SAME_DIRECTION(DEVICE_TO_DEVICE, DTOD);
SAME_DIRECTION(HOST_TO_HOST, HTOH);
SAME_DIRECTION(PEER_TO_PEER, PTOP);

#define CALL(name) [CUPTI_DRIVER_TRACE_CBID_##name] = #name
static const char *const CALL_NAMES[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
    CALL(cuLaunchKernel),       CALL(cuLaunchKernelEx),     CALL(cuGraphLaunch),
    CALL(cuMemcpyHtoD_v2),      CALL(cuMemcpyDtoH_v2),      CALL(cuMemcpyHtoDAsync_v2),
    CALL(cuMemcpyDtoHAsync_v2), CALL(cuMemcpyDtoDAsync_v2), CALL(cuMemcpyPeerAsync),
    CALL(cuMemcpyAsync),        CALL(cuMemsetD8Async),      CALL(cuMemsetD8_v2),
    CALL(cuCtxSynchronize),     CALL(cuStreamSynchronize),  CALL(cuEventSynchronize),
    CALL(cuMemAlloc_v2),        CALL(cuMemFree_v2),         CALL(cuModuleLoadData),
    CALL(cuEventQuery),
#if CUDA_VERSION >= 13000
    CALL(cuCtxSynchronize_v2),
#endif
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_CallbackFunc subscribed;
static bool enabled_calls[CUPTI_DRIVER_TRACE_CBID_SIZE], enabled_kinds[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static uint8_t *filling;
static size_t capacity, used;
static _Thread_local uint64_t now_ns;
static _Thread_local bool is_in_call;

static uint64_t elapsed_ns(void)
{
    static _Atomic int64_t epoch_ns;
    if (!epoch_ns)
        epoch_ns = start_script();
    return (uint64_t)(clock_nanoseconds() - epoch_ns);
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = getenv("DOUBLE_IS_OLD") ? 17 : CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result == CUPTI_ERROR_NOT_SUPPORTED ? "CUPTI_ERROR_NOT_SUPPORTED" : NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    *timestamp = is_in_call ? now_ns : elapsed_ns();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    (void)userdata;
    if (subscribed)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    elapsed_ns();
    subscribed = callback;
    *subscriber = (CUpti_SubscriberHandle)&subscribed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    (void)subscriber;
    subscribed = NULL;
    memset(enabled_calls, 0, sizeof enabled_calls);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || cbid >= CUPTI_DRIVER_TRACE_CBID_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = CALL_NAMES[cbid] ? CALL_NAMES[cbid] : "cuOther";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    if (!subscriber || domain != CUPTI_CB_DOMAIN_DRIVER_API)
        return CUPTI_ERROR_INVALID_PARAMETER;
    enabled_calls[cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    enabled_kinds[kind] = !getenv("DOUBLE_REFUSES");
    return enabled_kinds[kind] ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_SUPPORTED;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    enabled_kinds[kind] = false;
    return CUPTI_SUCCESS;
}

static void return_buffer(void)
{
    if (filling)
        complete(NULL, 0, filling, capacity, used);
    filling = NULL;
    used = 0;
}

/* With DOUBLE_HOLDS, the last buffer has work that is still running. */
CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    pthread_mutex_lock(&lock);
    if (flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED || !getenv("DOUBLE_HOLDS"))
        return_buffer();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

static size_t size_of(CUpti_ActivityKind kind)
{
    return kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? sizeof(real_kernel)
           : kind == CUPTI_ACTIVITY_KIND_MEMCPY          ? sizeof(real_copy)
           : kind == CUPTI_ACTIVITY_KIND_MEMSET          ? sizeof(CUpti_ActivityMemset4)
                                                         : sizeof(CUpti_ActivityMemcpyPtoP4);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + size_of((*record)->kind) : buffer;
    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    (void)context, (void)streamId;
    *dropped = 0;
    return CUPTI_SUCCESS;
}

/* On a card, CUPTI 11.8 gave all calls of a CUDA 13 program the same one. */
static uint32_t reported(uint64_t correlation)
{
    const char *fixed = getenv("DOUBLE_CORRELATION");
    return (uint32_t)(fixed ? strtoul(fixed, NULL, 10) : correlation);
}

const void *double_parameters; /* of the next call */

call_player double_call;
void double_call(const char *function, uint64_t correlation, uint64_t begin_ns, uint64_t end_ns,
                 unsigned sleep_us)
{
    static _Thread_local uint32_t id;
    if (!CALL_NAMES[id] || strcmp(CALL_NAMES[id], function) != 0)
        for (id = CUPTI_DRIVER_TRACE_CBID_SIZE - 1; id; id--)
            if (CALL_NAMES[id] && strcmp(CALL_NAMES[id], function) == 0)
                break;
    if (!enabled_calls[id])
        return;
    uint64_t kept = 0;
    CUpti_CallbackData data = {.callbackSite = CUPTI_API_ENTER,
                               .functionName = function,
                               .functionParams = double_parameters,
                               .correlationData = &kept,
                               .correlationId = reported(correlation)};
    now_ns = begin_ns;
    is_in_call = true;
    subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    if (sleep_us)
        usleep(sleep_us);
    data.callbackSite = CUPTI_API_EXIT;
    now_ns = end_ns;
    subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    is_in_call = false;
}

static void add_record(const void *record)
{
    CUpti_ActivityKind kind = ((const CUpti_Activity *)record)->kind;
    if (!enabled_kinds[kind])
        return;
    pthread_mutex_lock(&lock);
    if (used + size_of(kind) > capacity)
        return_buffer();
    size_t max_records;
    if (!filling)
        request(&filling, &capacity, &max_records);
    memcpy(filling + used, record, size_of(kind));
    used += size_of(kind);
    pthread_mutex_unlock(&lock);
}

void double_work(const struct scripted_work *work)
{
#define COMMON(record_kind) \
    .kind = CUPTI_ACTIVITY_KIND_##record_kind, .start = work->start_ns, .end = work->end_ns, \
    .deviceId = (uint32_t)work->device, .correlationId = reported(work->correlation)
    const uint64_t *detail = work->detail;
    if (strcmp(work->what, "kernel") == 0)
        add_record(&(real_kernel){
            COMMON(CONCURRENT_KERNEL), .name = work->name, .gridX = (int)detail[0], .gridY = 2,
            .gridZ = 3, .blockX = (int)detail[1], .blockY = 4, .blockZ = 1,
            .registersPerThread = 40, .staticSharedMemory = 1000, .dynamicSharedMemory = 24});
    else if (strcmp(work->what, "copy") == 0)
        add_record(&(real_copy){COMMON(MEMCPY), .bytes = detail[0], .copyKind = (uint8_t)detail[1],
                                .srcKind = (uint8_t)detail[2], .dstKind = (uint8_t)detail[2]});
    else if (strcmp(work->what, "peer") == 0)
        add_record(&(CUpti_ActivityMemcpyPtoP4){COMMON(MEMCPY2), .bytes = detail[0],
                                                .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP});
    else
        add_record(&(CUpti_ActivityMemset4){COMMON(MEMSET), .bytes = detail[0], .value = 0x101});
}
