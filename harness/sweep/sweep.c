#include "sweep/sweep.h"

#include "sweep/counting.h"
#include "sweep/sampling.h"
#include "sweep/sustain.h"

bool sweep_plan(struct sweep *sweep, struct device *device, const struct sweep_options *options,
                struct result *result, struct error *error)
{
    *sweep = (struct sweep){.device = device, .options = options};
    bool want_energy = options->energy != ENERGY_SKIPPED;
    sweep->sustainer = sustain_open(device, want_energy, result, error);
    if (!sweep->sustainer)
        return false;
    bool has_sensor = sweep_has_energy(sweep, error);
    /* A GPU throttles under load whether or not its energy can be read. */
    bool is_gpu = !device->functions->on_each_thread;
    if (!counting_open(&sweep->counting, device, options, result, error) ||
        !device->functions->plan(device, has_sensor || (want_energy && is_gpu), &sweep->plan,
                                 result, error))
        return false;
    ARRAY_EACH (job, &sweep->plan)
        sweep->planned_seconds += sampling_planned_seconds(job, options->effort);
    return true;
}

bool sweep_has_energy(const struct sweep *sweep, struct error *why_not)
{
    return sweep->options->energy != ENERGY_SKIPPED &&
           sustain_has_energy(sweep->sustainer, why_not);
}

static void note_failures(const struct sweep *sweep, struct result *result)
{
    const struct point *first = NULL;
    size_t count = 0;
    ARRAY_EACH (job, &sweep->plan)
        if (!text_empty(job->point.failure) && count++ == 0)
            first = &job->point;
    if (first)
        result_note(result, first->host, first->device, "failures",
                    text_format("%zu of %zu points were not measured. The first, %s: %s", count,
                                sweep->plan.count, first->kernel, first->failure));
}

static void note_noise(const struct sweep *sweep, struct result *result)
{
    size_t roofs = 0;
    size_t noisy = 0;
    ARRAY_EACH (job, &sweep->plan)
        if (text_equal(job->point.role, ROLE_COMPUTE) && point_is_measured(&job->point)) {
            roofs++;
            noisy += words_contain(job->point.flags, "noisy");
        }
    if (noisy)
        result_note(result, sweep->device->info.host, sweep->device->info.device, "noise",
                    text_format("The machine was not quiet: %zu of %zu compute roofs are flagged "
                                "noisy, and another run may differ by more than 3%%. Run on an "
                                "idle node, or with --thorough.",
                                noisy, roofs));
}

bool sweep_run(struct sweep *sweep, struct sweep_control control, struct result *result,
               struct error *error)
{
    sweep->control = control;
    if (!ARRAY_APPEND(&result->devices, sweep->device->info) || !sample_bursts(sweep))
        return error_out_of_memory(error);
    sample_sustained(sweep);
    note_failures(sweep, result);
    note_noise(sweep, result);
    ARRAY_EACH (job, &sweep->plan) {
        if (!point_is_measured(&job->point) && text_empty(job->point.failure))
            continue;
        if (!ARRAY_APPEND(&result->points, job->point))
            return error_out_of_memory(error);
        job->point = point_blank();
    }
    counting_finish(sweep->counting, result);
    sweep->counting = NULL;
    return true;
}

void sweep_free(struct sweep *sweep)
{
    struct result unused = result_blank();
    counting_finish(sweep->counting, &unused);
    result_free(&unused);
    sustain_close(sweep->sustainer);
    ARRAY_EACH (job, &sweep->plan)
        point_free(&job->point);
    ARRAY_FREE(&sweep->plan);
    *sweep = (struct sweep){0};
}
