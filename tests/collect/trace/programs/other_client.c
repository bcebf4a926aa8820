/* A profiler that is linked with CUPTI, as PyTorch's is. */
#include <cupti.h>

#include "tests/collect/trace/programs/double.h"

#ifndef NEVER_SUBSCRIBES
static void ignore(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    (void)user, (void)domain, (void)id, (void)data;
}

int client_subscribe(void)
{
    CUpti_SubscriberHandle subscriber;
    return cuptiSubscribe(&subscriber, ignore, NULL);
}
#endif

static size_t received_bytes;

static void give_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    static uint64_t words[1024];
    *buffer = (uint8_t *)words;
    *size = sizeof words;
    *max_records = 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUPTI's signature */
static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used)
{
    (void)context, (void)stream, (void)buffer, (void)size;
    received_bytes += used;
}

/* Many benchmarks begin so, and never subscribe. */
int client_record(void)
{
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    return cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
}

int client_has_records(void)
{
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return received_bytes > 0;
}
