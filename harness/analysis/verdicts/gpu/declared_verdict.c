#include "analysis/verdicts/gpu/declared_verdict.h"

#include <math.h>

#include "analysis/kernels/kernel_kind.h"
#include "analysis/kernels/kernel_label.h"
#include "analysis/profiles/region_work.h"
#include "analysis/verdicts/gpu/copy_verdict.h"
#include "analysis/verdicts/gpu/kernel_advice.h"
#include "analysis/verdicts/gpu/kernel_verdict.h"
#include "analysis/verdicts/gpu/range_verdict.h"
#include "base/text.h"
#include "base/units.h"

static const double MIN_ESTIMATED_SHARE = 0.7;

/* Shares of the time of a region's kernels. */
struct kernel_mix {
    double matrix;    /* GEMMs and attention */
    double tf32;      /* those whose names say so */
    double streaming; /* kinds that do few FLOPs a byte */
};

static struct kernel_mix mix_of(const struct region *region)
{
    struct kernel_mix mix = {0};
    double seconds = 0;
    for (const struct region *row = region + 1; row <= region + region->descendants; row++) {
        enum kernel_kind kind = row->gpu_seconds > 0 ? kernel_kind_of(row) : KERNEL_NONE;
        bool is_matrix = kind == KERNEL_GEMM || kind == KERNEL_ATTENTION;
        const char *label = is_matrix ? kernel_label(row->name) : "";
        seconds += kind ? row->seconds : 0;
        mix.matrix += is_matrix ? row->seconds : 0;
        mix.tf32 += words_contain(label, "tf32") ? row->seconds : 0;
        if (kind == KERNEL_ELEMENTWISE || kind == KERNEL_REDUCTION || kind == KERNEL_COPY)
            mix.streaming += row->seconds;
    }
    return (struct kernel_mix){mix.matrix / seconds, mix.tf32 / seconds, mix.streaming / seconds};
}

/* Declared FLOPs do not say which unit did them. Libraries multiply matrices on the matrix units
 * where those have the precision, and may round FP32 to TF32 for them. */
static void choose_units(struct region *work, const struct device_roofs *roofs,
                         struct kernel_mix mix)
{
    if (!isnan(work->flops_tensor))
        return;
    double fp32_limit = scaled_roof_of_fma(roofs, PRECISION_FP32, false, 0).limit;
    bool is_tf32 = mix.tf32 > 0.5 ||
                   work->vector_flops[PRECISION_FP32] / GIGA / work->seconds > 1.05 * fp32_limit;
    for (enum precision i = PRECISION_FP64; i < PRECISION_COUNT; i++) {
        bool is_rounded = i == PRECISION_FP32 && is_tf32;
        enum precision used = is_rounded ? PRECISION_TF32 : i;
        if (!(work->vector_flops[i] > 0) || !(is_rounded || mix.matrix > 0.5) ||
            !scaled_roof_of_fma(roofs, used, true, 0).roof)
            continue;
        add_measured(&work->tensor_flops[used], work->vector_flops[i]);
        add_measured(&work->flops_tensor, work->vector_flops[i]);
        work->vector_flops[i] = 0;
    }
}

/* Regions inside it with work of their own keep their kernels. */
static void replace_kernel_verdicts(const struct region *region, struct verdict *verdict)
{
    for (int at = 1; at <= region->descendants; at++) {
        const struct region *row = &region[at];
        if (!region_is_traced(row) && region_has_work(row)) {
            at += row->descendants;
            continue;
        }
        if (!(region_is_gpu_work(row) && (region_is_kernel(row) || is_copy_on_device(row))))
            continue;
        struct verdict *part = &verdict[at];
        name_gpu_cause(part, BOUND_NONE, NULL, NULL);
        part->reason = "its region declares its work, and has the verdict";
        part->saving_low_seconds = part->saving_high_seconds = part->judged_seconds = NAN;
        part->own_saving_low_seconds = part->own_saving_high_seconds = NAN;
        part->caveats = NULL;
    }
}

static double saving_of_kernels(const struct region *region, const struct verdict *verdict)
{
    double seconds = 0;
    for (int at = 1; at <= region->descendants; at++)
        if (region[at].gpu_seconds > 0 && verdict[at].bound == verdict->bound)
            seconds += fmax(verdict[at].own_saving_high_seconds, 0);
    return seconds;
}

/* What its kernels' launches show holds for the region too. Returns the most that this could save.
 */
static double explain_far_region(const struct placed_work *placed, struct verdict *verdict)
{
    static const enum bound CAUSES[] = {BOUND_COMMUNICATION, BOUND_LAUNCH, BOUND_LATENCY};
    for (size_t i = 0; i < COUNT_OF(CAUSES); i++) {
        const struct verdict *part = prevailing_kernel_verdict(placed->row, verdict, CAUSES[i]);
        if (part) {
            name_gpu_cause(verdict, part->bound, part->roof_name, part->advice);
            return saving_of_kernels(placed->row, verdict);
        }
    }
    verdict->advice = advice_far_from_ceilings(placed);
    verdict->bound = BOUND_UNEXPLAINED;
    return INFINITY;
}

void judge_declared(const struct result *result, struct placed_work *placed,
                    const struct region *own, struct verdict *verdict)
{
    struct kernel_mix mix = mix_of(placed->row);
    choose_units(&placed->work, &placed->roofs, mix);
    classify_work(result, placed, verdict);
    if (!verdict->bound)
        return;
    double most_seconds = INFINITY;
    if (verdict->share_high >= GPU_NEAR_SHARE)
        verdict->advice = advice_at_ceiling(placed, verdict);
    else
        most_seconds = explain_far_region(placed, verdict);
    struct region share = share_of(own, verdict->copies);
    choose_units(&share, &placed->roofs, mix);
    struct roofline_bound bound = roofline_bound_of(&share, &placed->roofs, 0);
    /* Without its FLOPs, the gap to the memory roof says something only of streaming kernels. */
    bool is_gap_known = !bound.missing_roof && (!isnan(share.flops) || mix.streaming > 0.5);
    set_gpu_saving(verdict, &placed->known->gpu, 0,
                   is_gap_known ? fmin(share.seconds - bound.best_seconds, most_seconds) : 0);
    verdict->judged_seconds = share.seconds;
    replace_kernel_verdicts(placed->row, verdict);
}

bool judge_estimated(const struct result *result, struct placed_work *placed,
                     struct verdict *verdict)
{
    classify_work(result, placed, verdict);
    if (!verdict->bound)
        return false;
    bool is_near = verdict->share_low >= MIN_ESTIMATED_SHARE;
    const char *evidence = text_format(
        "by the GPU's activity it uses %s %.0f%% of the %s roof",
        verdict->bound == BOUND_COMPUTE && !isa_is_matrix(verdict->roof->isa) ? "up to" : "about",
        100 * verdict->share_low, verdict->roof_name);
    const char *remedy = verdict->bound == BOUND_MEMORY
                             ? "only fewer bytes would gain much"
                             : "only less arithmetic or a narrower precision would gain much";
    verdict->advice = join_texts(
        evidence, "; ",
        is_near ? remedy : "`ert profile --gpu-counters` tells what holds each kernel back");
    verdict->bound = is_near ? verdict->bound : BOUND_UNEXPLAINED;
    placed->bound = (struct roofline_bound){0};
    return is_near;
}
