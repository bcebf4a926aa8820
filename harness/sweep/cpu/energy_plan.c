/* The CPU's sustained points. On all cores, time is proportional to work, so constant power cannot
 * be told from energy per operation. The same kernels on half of the cores and on one separate
 * them. */
#include <math.h>

#include "sweep/cpu/planner.h"

static const double BUDGET_SECONDS = 52, OVERHEAD_SECONDS = 0.45;
static const double FULL_LOAD_SECONDS = 2, PARTIAL_LOAD_SECONDS = 1, RUN_SECONDS = 0.02;
static const char PRECISIONS[] = "fp64 fp32 fp16 bf16 int8";
static const int CURVE_FLOPS[] = {8, 32, 128, 512};

static void add_sustained(struct cpu_planner *planner, struct job_request request)
{
    bool full_load = request.team == planner->teams.items;
    if (!full_load)
        request.role = ROLE_ENERGY;
    struct job *job = planner_add(planner, request);
    if (!job)
        return;
    job->point.mode = MODE_SUSTAINED;
    job->sample_seconds = RUN_SECONDS;
    job->sustain_seconds = full_load ? FULL_LOAD_SECONDS : PARTIAL_LOAD_SECONDS;
}

static void plan_team(struct cpu_planner *planner, struct team *team)
{
    const struct kernel_choice *kernels = &planner->kernels;
    const char *rest = PRECISIONS;
    for (const char *precision = words_next(&rest); precision; precision = words_next(&rest))
        if (options_want_precision(planner->options, precision))
            add_sustained(planner, (struct job_request){team, peak_kernel(kernels, precision),
                                                        .role = ROLE_COMPUTE});
    const char *isa = kernels->widest_memory_isa;
    struct working_sets sets =
        working_sets_choose(team, planner->options, planner->limits.free_memory_bytes);
    const struct level_sizes *farthest = NULL;
    for (int i = 0; i < sets.level_count && !sets.levels[i].failure; i++) {
        farthest = &sets.levels[i];
        add_sustained(planner, (struct job_request){team, bandwidth_kernel(kernels, isa, "update"),
                                                    ROLE_BANDWIDTH, farthest,
                                                    .thread_bytes = farthest->sizes[0]});
    }
    rest = planner_mixed_precisions(planner);
    const char *precision = words_next(&rest);
    for (size_t i = 0; farthest && team == planner->teams.items && i < COUNT_OF(CURVE_FLOPS); i++)
        add_sustained(planner, (struct job_request){
                                   team, mixed_kernel(kernels, isa, precision, CURVE_FLOPS[i]),
                                   ROLE_MIXED, farthest, farthest->sizes[0], 1, CURVE_FLOPS[i]});
}

static void plan_idle(struct cpu_planner *planner)
{
    struct job idle = {.point = point_blank(), .sustain_seconds = PARTIAL_LOAD_SECONDS};
    idle.point.host = planner->options->host;
    idle.point.device = "cpu";
    idle.point.scope = SCOPE_DEVICE;
    idle.point.mode = MODE_SUSTAINED;
    idle.point.role = idle.point.kernel = ROLE_IDLE;
    planner->out_of_memory |= !ARRAY_APPEND(planner->plan, idle);
}

/* A CPU with many precisions gets shorter windows, not a longer run. */
static void fit_to_budget(struct job *jobs, size_t count)
{
    double windows = 0;
    for (size_t i = 0; i < count; i++)
        windows += jobs[i].sustain_seconds;
    double scale = fmin(1, (BUDGET_SECONDS - OVERHEAD_SECONDS * (double)count) / windows);
    for (size_t i = 0; i < count; i++)
        jobs[i].sustain_seconds *= scale;
}

void plan_energy_sweep(struct cpu_planner *planner)
{
    size_t first = planner->plan->count;
    int largest = planner->teams.items[0].threads;
    ARRAY_EACH (team, &planner->teams)
        if (text_equal(team->scope, SCOPE_DEVICE) &&
            (team->threads == largest || team->threads == (largest + 1) / 2 || team->threads == 1))
            plan_team(planner, team);
    plan_idle(planner);
    fit_to_budget(planner->plan->items + first, planner->plan->count - first);
}
