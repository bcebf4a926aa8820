#include "analysis/program_energy/known_work.h"

#include <math.h>

#include "analysis/kernels/kernel_kind.h"
#include "analysis/profiles/region_work.h"
#include "analysis/profiles/traced_joules.h"
#include "base/text.h"

struct kernel_source {
    int declarer;    /* the nearest region at or above it that declared work of its own */
    bool multiplies; /* it is a matrix product, or attention */
    /* Of a declarer's kernels, and of those among them that multiply. */
    double seconds, product_seconds;
};

/* Work that the host did must not be charged to the kernels that it launched meanwhile. */
static bool declares_work(const struct region *row, const struct verdict *verdict)
{
    if (region_is_traced(row) || !words_contain(row->work_source, WORK_DECLARED) ||
        !device_is_gpu(verdict->team.device) || text_equal(row->kind, REGION_COPY))
        return false;
    struct region own = region_own_work(row);
    return region_has_work(&own);
}

static bool is_traced_kernel(const struct region *row)
{
    return region_is_kernel(row) && region_is_traced_work(row);
}

bool kernel_sources_find(struct kernel_sources *sources, const struct profile *profile,
                         const struct verdict_list *verdicts)
{
    size_t count = profile->regions.count;
    *sources = (struct kernel_sources){calloc(count + 1, sizeof *sources->items), count, count + 1};
    const struct region *rows = profile->regions.items;
    for (size_t i = 0; sources->items && i < count; i++) {
        struct kernel_source *source = &sources->items[i];
        int above =
            rows[i].parent == NO_REGION ? NO_REGION : sources->items[rows[i].parent].declarer;
        source->declarer = declares_work(&rows[i], &verdicts->items[i]) ? (int)i : above;
        if (above == NO_REGION || !is_traced_kernel(&rows[i]))
            continue;
        enum kernel_kind kind = kernel_kind_of(&rows[i]);
        source->multiplies = kind == KERNEL_GEMM || kind == KERNEL_ATTENTION;
        sources->items[above].seconds += region_rank_seconds(&rows[i]);
        sources->items[above].product_seconds +=
            source->multiplies ? region_rank_seconds(&rows[i]) : 0;
    }
    return sources->items != NULL;
}

/* Bytes go by time. So do FLOPs, but only to the products if the region has any. */
static struct region share_of_declared(const struct kernel_source *declarer,
                                       const struct region *declared,
                                       const struct kernel_source *kernel, double seconds)
{
    double share = seconds / declarer->seconds;
    double flop_share = kernel->multiplies              ? seconds / declarer->product_seconds
                        : declarer->product_seconds > 0 ? 0
                                                        : share;
    struct region own = region_own_work(declared);
    struct region work = region_blank();
    add_scaled_work(&work, &own, flop_share);
    work.bytes = share * own.bytes;
    work.work_source = WORK_DECLARED;
    return work;
}

static bool is_transfer_over_a_link(const struct region *row)
{
    return text_equal(row->kind, REGION_COPY) && !text_equal(row->name, COPY_ON_DEVICE) &&
           !text_equal(row->name, COPY_MEMSET);
}

/* The card's memory is at one end of a transfer, and at both ends of a copy within it. */
static struct region work_of_copy(const struct region *row)
{
    struct region work = region_blank();
    work.flops = 0;
    work.bytes = text_equal(row->name, COPY_ON_DEVICE) ? 2 * row->bytes : row->bytes;
    work.level = is_transfer_over_a_link(row) ? level_name(LEVEL_DRAM) : NULL;
    return work;
}

bool kernel_work_of(const struct kernel_sources *sources, const struct profile *profile, int index,
                    struct region *work)
{
    const struct region *rows = profile->regions.items;
    const struct region *row = &rows[index];
    int declarer = sources->items[index].declarer;
    bool is_declared = declarer != NO_REGION && is_traced_kernel(row) && row->seconds > 0 &&
                       !words_contain(row->work_source, WORK_COUNTED);
    if (is_declared)
        *work = share_of_declared(&sources->items[declarer], &rows[declarer],
                                  &sources->items[index], region_rank_seconds(row));
    else
        *work = text_equal(row->kind, REGION_COPY) ? work_of_copy(row) : *row;
    return region_has_work(work);
}
