#include "analysis/profiles/region_work.h"

#include <math.h>

/* What is left of a region's work after its children's is rounding, below this share. */
static const double LEFTOVER_SHARE = 1e-6;

double region_rank_seconds(const struct region *row)
{
    return row->ranks > 1 ? row->rank_mean_seconds * row->ranks : row->seconds;
}

bool region_has_work(const struct region *row)
{
    bool found = row->flops > 0 || row->bytes > 0;
    for (size_t i = 0; i < TRAFFIC_LEVEL_COUNT; i++)
        found = found || row->traffic_bytes[i] > 0;
    return found;
}

static void add_times(double *sum, double value, double factor)
{
    if (isnan(value) || (factor < 0 && isnan(*sum)))
        return;
    add_measured(sum, factor * value);
    *sum = *sum > LEFTOVER_SHARE * fabs(factor) * value ? *sum : 0;
}

void add_scaled_work(struct region *into, const struct region *from, double factor)
{
#define ADD(member) add_times(&into->member, from->member, factor)
    ADD(flops);
    ADD(flops_tensor);
    ADD(bytes);
    for (enum precision i = PRECISION_FP64; i < PRECISION_COUNT; i++) {
        ADD(vector_flops[i]);
        ADD(tensor_flops[i]);
    }
    for (size_t i = 0; i < TRAFFIC_LEVEL_COUNT; i++)
        ADD(traffic_bytes[i]);
    ADD(warp_instructions);
    ADD(thread_instructions);
    ADD(global_instructions);
    ADD(global_transactions);
    ADD(shared_instructions);
    ADD(shared_transactions);
    ADD(shared_wavefronts);
    ADD(shared_matrix_wavefronts);
    ADD(l1_wavefronts);
    ADD(l2_requests);
    ADD(special_instructions);
    ADD(integer_instructions);
    ADD(conversion_instructions);
    ADD(bytes_dram_written);
    ADD(bytes_l2_written);
    ADD(bytes_l2_to_l1);
    ADD(bytes_l1_to_l2);
    ADD(bytes_bulk);
#undef ADD
}

struct region region_own_work(const struct region *row)
{
    struct region own = region_blank();
    add_scaled_work(&own, row, 1);
    own.level = row->level;
    bool is_whole = true;
    for (int at = 1; at <= row->descendants; at += 1 + row[at].descendants) {
        if (!region_has_work(row + at) || region_is_traced(row + at))
            continue;
        add_scaled_work(&own, row + at, -1);
        is_whole = false;
    }
    return is_whole ? *row : own;
}
