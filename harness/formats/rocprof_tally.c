#include "formats/rocprof_tally.h"

#include <math.h>

#include "base/text.h"

/* clang-format off */
#define VALU(op, type) "SQ_INSTS_VALU_" op "_" type
#define VECTOR(figure, type) \
    {figure, "64*" VALU("ADD", type) " 64*" VALU("MUL", type) " 128*" VALU("FMA", type) \
             " 64*" VALU("TRANS", type) "?", \
     "AMD's counters count wavefronts, so FLOPs assume that all 64 lanes were active"}
#define MATRIX(figure, type) {figure, "512*" VALU("MFMA_MOPS", type), NULL}
/* A request moves 64 bytes, but for those counted as smaller or larger; a write 32, likewise. */
#define READS(port) "64*TCC_" port "_RDREQ_sum -32*TCC_" port "_RDREQ_32B_sum "
#define WRITES(port) "32*TCC_" port "_WRREQ_sum 32*TCC_" port "_WRREQ_64B_sum"

static const struct counter_recipe RECIPES[] = {
    VECTOR("flops_fp64", "F64"), VECTOR("flops_fp32", "F32"), VECTOR("flops_fp16", "F16"),
    MATRIX("flops_tensor_fp64", "F64"), MATRIX("flops_tensor_fp32", "F32"),
    MATRIX("flops_tensor_fp16", "F16"), MATRIX("flops_tensor_bf16", "BF16"),
    MATRIX("flops_tensor_tf32", "XF32"), MATRIX("flops_tensor_fp8", "F8"),
    MATRIX("flops_tensor_int8", "I8"),
    {"bytes_l1", "64*TCP_TOTAL_CACHE_ACCESSES_sum", NULL},
    {"bytes_l2", "64*TCP_TCC_READ_REQ_sum 64*TCP_TCC_WRITE_REQ_sum "
                 "64*TCP_TCC_ATOMIC_WITH_RET_REQ_sum? 64*TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum?", NULL},
    {"bytes_dram", READS("EA0") "64*TCC_EA0_RDREQ_128B_sum " WRITES("EA0"), NULL},
    {"bytes_dram", READS("EA0") "64*TCC_BUBBLE_sum " WRITES("EA0"), NULL},
    {"bytes_dram", READS("EA") WRITES("EA"), NULL},
    {"bytes_dram", "1024*FETCH_SIZE 1024*WRITE_SIZE", NULL},
    {"bytes_dram", "1024*FetchSize 1024*WriteSize", NULL},
};

/* A total and its parts may come from different passes, and then the parts can exceed it. */
static const char *const TOTALS_AND_PARTS[][3] = {
    {"TCC_EA0_RDREQ_sum", "TCC_EA0_RDREQ_32B_sum", "TCC_EA0_RDREQ_128B_sum"},
    {"TCC_EA0_RDREQ_sum", "TCC_EA0_RDREQ_32B_sum", "TCC_BUBBLE_sum"},
    {"TCC_EA0_WRREQ_sum", "TCC_EA0_WRREQ_64B_sum"},
    {"TCC_EA_RDREQ_sum", "TCC_EA_RDREQ_32B_sum"},
    {"TCC_EA_WRREQ_sum", "TCC_EA_WRREQ_64B_sum"},
};
/* clang-format on */

bool rocprof_tally_open(struct rocprof_tally *tally, const char *asked_metrics, struct error *error)
{
    *tally = (struct rocprof_tally){.pass = 1};
    return recipe_book_open(&tally->book, RECIPES, COUNT_OF(RECIPES), error) &&
           asked_metrics_parse(asked_metrics, &tally->asked, error);
}

void rocprof_tally_close(struct rocprof_tally *tally)
{
    profile_free(&tally->profile);
    recipe_book_close(&tally->book);
    ARRAY_FREE(&tally->asked);
    ARRAY_FREE(&tally->totals);
}

struct rocprof_slots rocprof_slots_of(struct rocprof_tally *tally, const char *counter)
{
    struct rocprof_slots slots = {recipe_counter(&tally->book, counter), NO_COUNTER};
    if (slots.recipe != NO_COUNTER)
        recipe_book_expect(&tally->book, slots.recipe);
    ARRAY_EACH (asked, &tally->asked) {
        if (text_equal(asked->name, counter)) {
            asked->was_found = true;
            slots.asked = (int)(asked - tally->asked.items);
        }
    }
    return slots;
}

static size_t totals_before(const struct rocprof_tally *tally, int kernel)
{
    return (size_t)kernel * ((size_t)tally->book.counter_count + tally->asked.count);
}

int rocprof_tally_kernel(struct rocprof_tally *tally, const char *name, const char *device)
{
    int kernel = profile_child(&tally->profile, NO_REGION, name, REGION_KERNEL, device);
    while (tally->totals.count < totals_before(tally, kernel + 1))
        if (!ARRAY_APPEND(&tally->totals, (struct counter_total){NAN, 0, NAN, 0}))
            return NO_REGION;
    return kernel;
}

/* Hardware counters are in capitals. Names in mixed case are derived, and mostly shares or means.
 */
static enum roll_up roll_up_of(const char *name)
{
    const char *suffix = text_or(strrchr(name, '_'), "");
    if (text_equal(suffix, "_max") || text_equal(suffix, "_min"))
        return text_equal(suffix, "_max") ? ROLL_UP_MAX : ROLL_UP_MIN;
    bool is_count = text_equal(suffix, "_sum") || !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") ||
                    words_contain("Wavefronts FetchSize WriteSize", name);
    return is_count ? ROLL_UP_SUM : ROLL_UP_MEAN;
}

static void add_value(struct counter_total *total, enum roll_up roll_up, int pass, double dispatch,
                      double value)
{
    if (isnan(value) || (total->pass && total->pass != pass))
        return;
    total->pass = pass;
    total->dispatches += roll_up == ROLL_UP_MEAN || dispatch != total->last_dispatch;
    total->last_dispatch = dispatch;
    if (roll_up == ROLL_UP_MIN || roll_up == ROLL_UP_MAX)
        total->value = (roll_up == ROLL_UP_MIN ? fmin : fmax)(total->value, value);
    else
        add_measured(&total->value, value);
}

void rocprof_tally_add(struct rocprof_tally *tally, int kernel, struct rocprof_slots slots,
                       double dispatch, double value)
{
    struct counter_total *totals = &tally->totals.items[totals_before(tally, kernel)];
    if (slots.recipe != NO_COUNTER)
        add_value(&totals[slots.recipe], ROLL_UP_SUM, tally->pass, dispatch, value);
    if (slots.asked != NO_COUNTER)
        add_value(&totals[tally->book.counter_count + slots.asked],
                  roll_up_of(tally->asked.items[slots.asked].name), tally->pass, dispatch, value);
}

static void raise_totals_to_parts(const struct recipe_book *book, double *counts)
{
    for (size_t i = 0; i < COUNT_OF(TOTALS_AND_PARTS); i++) {
        const char *const *names = TOTALS_AND_PARTS[i];
        double *total = &counts[recipe_counter(book, names[0])];
        double parts = counts[recipe_counter(book, names[1])] +
                       (names[2] ? counts[recipe_counter(book, names[2])] : 0);
        *total = parts > *total ? parts : *total;
    }
}

static bool finish_kernel(struct rocprof_tally *tally, int index)
{
    struct region *kernel = &tally->profile.regions.items[index];
    const struct counter_total *total = &tally->totals.items[totals_before(tally, index)];
    double counts[MOST_RECIPE_COUNTERS];
    for (int i = 0; i < tally->book.counter_count; i++, total++) {
        counts[i] = total->value;
        if (total->pass && total->dispatches != kernel->count)
            kernel->flags = words_add(kernel->flags, FLAG_PARTIAL_WORK);
    }
    raise_totals_to_parts(&tally->book, counts);
    recipe_book_apply(&tally->book, counts, kernel);
    for (size_t i = 0; i < tally->asked.count; i++, total++) {
        const char *name = tally->asked.items[i].name;
        struct metric metric = {name, "", roll_up_of(name), total->value, total->dispatches};
        metric.value /= metric.roll_up == ROLL_UP_MEAN ? total->dispatches : 1;
        if (total->pass && !region_add_metric(kernel, metric))
            return false;
    }
    return true;
}

static void advise(struct rocprof_tally *tally)
{
    static const char *const NEEDS[][2] = {
        {"flops_fp64", "FP64 FLOPs"}, {"flops_fp32", "FP32 FLOPs"}, {"flops_fp16", "FP16 FLOPs"},
        {"bytes_l1", "L1 bytes"},     {"bytes_l2", "L2 bytes"},
    };
    const struct recipe_book *book = &tally->book;
    bool chosen[MOST_RECIPE_COUNTERS] = {false};
    const char *lacking = recipe_book_lacks(book, NEEDS, COUNT_OF(NEEDS), chosen), *counters = "";
    for (int i = 0; i < book->counter_count; i++)
        counters = chosen[i] ? list_with(counters, " ", book->counters[i]) : counters;
    if (!recipe_book_gave(book, "bytes_dram")) {
        lacking = list_with(lacking, ", ", "DRAM bytes");
        counters = list_with(counters, " ", "FETCH_SIZE WRITE_SIZE");
    }
    if (!recipe_book_gave(book, "flops_tensor")) {
        lacking = list_with(lacking, ", ", "matrix operations");
        counters = list_with(counters, " ", "SQ_INSTS_VALU_MFMA_MOPS_{F64,F32,F16,BF16}");
    }
    if (*lacking)
        profile_note(&tally->profile, "metrics",
                     text_format("not measured: %s. Use `rocprof-compute profile`, or give "
                                 "rocprofv3 these counters, over several passes: %s",
                                 lacking, counters));
    if (isnan(tally->profile.regions.items[0].seconds))
        profile_note(&tally->profile, "metrics",
                     "not measured: time. Use a rocprofv3 that writes timestamps beside its "
                     "counters, or rocprof --timestamp on");
}

bool rocprof_tally_finish(struct rocprof_tally *tally, struct error *error)
{
    for (int kernel = 0; (size_t)kernel < tally->profile.regions.count; kernel++)
        if (!finish_kernel(tally, kernel))
            return error_out_of_memory(error);
    advise(tally);
    recipe_book_remark(&tally->book, &tally->profile);
    return kernel_tree_finish(&tally->profile, error);
}
