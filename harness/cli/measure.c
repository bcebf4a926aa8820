#include "cli/measure.h"

#include <math.h>

#include "base/clock.h"
#include "build_info.h"
#include "cli/checkpoint.h"
#include "cli/cluster/launcher.h"
#include "cli/interruption.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/resume.h"
#include "cli/summary.h"
#include "cli/workload.h"
#include "fit/fit.h"
#include "record/result_json.h"
#include "sweep/time_share.h"

/* Of a time limit, this is kept for closing the devices, fitting and drawing. */
static const double CLOSING_SECONDS = 0.7, MOST_CLOSING_SHARE = 0.3;

struct run {
    struct workload work;
    struct result *result; /* without the sweeps' points, until the end */
    double start_seconds;
    struct progress progress;
    struct checkpoint checkpoint;
};

static struct run_info describe_run(const struct run_request *request)
{
    static const char *const EFFORTS[] = {
        [EFFORT_DEFAULT] = "default", [EFFORT_QUICK] = "quick", [EFFORT_THOROUGH] = "thorough"};
    struct run_info run = result_blank().run;
    run.ert_version = ERT_VERSION;
    run.compiler = ERT_COMPILER;
    run.compiler_flags = ERT_COMPILER_FLAGS;
    run.command = request->command;
    run.date = request->earlier ? request->earlier->run.date : clock_date();
    run.effort = EFFORTS[request->options.effort];
    return run;
}

/* Rank 0 decides for all. Another rank's failure stops the run only if it leaves nothing to do. */
static bool is_worth_running(const struct workload *work, enum error_kind own_failure,
                             const struct readiness *all, struct error *error)
{
    if (own_failure == ERROR_INPUT || (!all->jobs && all->failure.kind != ERROR_NONE)) {
        *error = all->failure;
        return false;
    }
    if (work->request->options.energy == ENERGY_REQUIRED && !all->sensors)
        return error_set(error, ERROR_FAILED, "--energy: %s",
                         text_or(work->why_no_sensor.message, "no rank has an energy sensor"));
    return all->jobs ||
           error_set(error, ERROR_INPUT,
                     "nothing to measure: --isa, --precision and --sizes rule out all kernels");
}

/* What the user could still act on by stopping the run and starting it otherwise. */
static void warn_early(const struct result *result)
{
    ARRAY_EACH (note, &result->notes)
        if (words_contain("threads quota precision memory ranks", note->topic) ||
            (cluster_size() > 1 && text_equal(note->topic, "binding")))
            report_warning("%s", note->text);
}

static double run_seconds(const struct run *run)
{
    const struct result *earlier = run->work.request->earlier;
    return clock_seconds() - run->start_seconds + (earlier ? fmax(earlier->run.seconds, 0) : 0);
}

static void between_points(const char *stage, double done, void *argument)
{
    struct run *run = argument;
    progress_update(stage, done, &run->progress);
    if (!checkpoint_is_due(&run->checkpoint))
        return;
    const struct result *earlier = run->work.request->earlier;
    struct result so_far;
    struct error ignored;
    if (result_copy(&so_far, run->result) && workload_record(&run->work, true, &so_far) &&
        (!earlier || resume_keep_absent_hosts(earlier, &so_far, &ignored))) {
        so_far.run.seconds = run_seconds(run);
        checkpoint_store(&run->checkpoint, &so_far);
    }
    result_free(&so_far);
}

/* When the measuring has to end, or 0. */
static double deadline_seconds(const struct run *run)
{
    double limit = run->work.request->time_limit_seconds;
    double closing =
        fmin(CLOSING_SECONDS * (double)run->work.devices.count, MOST_CLOSING_SHARE * limit);
    return limit > 0 ? run->start_seconds + limit - closing : 0;
}

/* The node's CPU comes first, with all its ranks. Then each rank turns to its own GPUs. */
static void sweep_devices(struct run *run)
{
    struct workload *work = &run->work;
    struct error error;
    ARRAY_EACH (cpu, &work->served)
        if (!cpu_serve(*cpu, &error))
            cluster_note_failure(run->result, &error);
    double deadline = deadline_seconds(run);
    size_t count = work->devices.count;
    run->progress = progress_begin(work->request->quiet, deadline);
    for (size_t i = 0; i < count; i++)
        run->progress.planned_seconds += sweep_planned_seconds(&work->sweeps[i]);
    for (size_t i = 0; !interrupted && i < count; i++) {
        struct sweep *sweep = &work->sweeps[i];
        if (!text_equal(sweep->device->info.device, "cpu"))
            node_leave(cluster_node());
        progress_next(&run->progress, &sweep->device->info, sweep_planned_seconds(sweep));
        struct sweep_control control = {between_points, run, &interrupted, 0};
        double now = clock_seconds();
        if (deadline > 0)
            control.deadline_seconds = now + time_share_seconds(sweep, count - i, deadline - now);
        sweep_run(sweep, control, run->result);
    }
    progress_end(&run->progress);
}

static bool get_ready(struct workload *work, struct result *result, struct output_folder *folder,
                      struct error *error)
{
    struct readiness readiness = {0};
    if (!workload_plan(work, &readiness, result, error)) {
        readiness.failure = *error;
        cluster_note_failure(result, error);
        workload_close(work);
    }
    enum error_kind own_failure = readiness.failure.kind;
    cluster_report_readiness(&readiness, result);
    struct output_request output = {
        .path = work->request->folder, .guarded = RESULT_FILE_NAME, .force = work->request->force};
    *folder = (struct output_folder){.path = ""};
    error_record(error, ERROR_FAILED, "rank 0 has called off the run");
    return cluster_go_ahead(cluster_leads() &&
                            is_worth_running(work, own_failure, &readiness, error) &&
                            output_folder_open(folder, &output, error));
}

static bool store(const struct run_request *request, struct result *result,
                  const struct output_folder *folder, struct error *error)
{
    if (request->earlier && !resume_keep_absent_hosts(request->earlier, result, error))
        return false;
    if (result->run.complete == TRISTATE_YES)
        ARRAY_EACH (point, &result->points)
            point->plan_entry = "";
    return fit_cluster_totals(result, error) &&
           result_save(result, output_folder_file(folder, RESULT_FILE_NAME), error);
}

bool measure(struct run_request *request, struct result *result, struct output_folder *folder,
             struct error *error)
{
    cluster_join();
    struct run run = {.work.request = request, .result = result, .start_seconds = clock_seconds()};
    request->options.host = cluster_host();
    request->options.node = cluster_node();
    request->options.whole_node_options = launcher_whole_node_options();
    *result = result_blank();
    result->run = describe_run(request);
    result->run.complete = TRISTATE_YES;
    if (!get_ready(&run.work, result, folder, error)) {
        workload_close(&run.work);
        return false;
    }
    warn_early(result);
    catch_interruptions();
    if (cluster_leads())
        run.checkpoint.path = output_folder_file(folder, RESULT_FILE_NAME);
    sweep_devices(&run);
    bool ok = workload_record(&run.work, interrupted, result) || error_out_of_memory(error);
    workload_close(&run.work);
    ok = ok && fit_result(result, error);
    if (!ok)
        cluster_note_failure(result, error);
    cluster_gather(result);
    result->run.seconds = run_seconds(&run);
    return !cluster_leads() ||
           ((ok || cluster_size() > 1) && store(request, result, folder, error));
}

bool was_cut_short(const struct result *result)
{
    return result->run.complete != TRISTATE_YES &&
           (result_has_note(result, "interrupted ranks") || !result_has_note(result, "time_limit"));
}

int present(const struct run_request *request, const struct result *result,
            const struct output_folder *folder)
{
    if (!cluster_leads())
        return STATUS_DONE;
    const char *chart = write_charts(result, folder->path, request->charts);
    print_summary(result);
    print_summary_hint(result, folder->path);
    report_status("Stored %s%s%s", output_folder_file(folder, RESULT_FILE_NAME),
                  chart ? " and " : "", text_or(chart, ""));
    bool measured = false;
    ARRAY_EACH (point, &result->points)
        measured = measured || point_is_measured(point);
    if (!measured)
        report_status("ert: no point could be measured");
    return measured && !was_cut_short(result) ? STATUS_DONE : STATUS_FAILED;
}

void run_request_free(struct run_request *request)
{
    struct sweep_options *options = &request->options;
    ARRAY_FREE(&options->flops);
    ARRAY_FREE(&options->streams);
    ARRAY_FREE(&options->threads);
    ARRAY_FREE(&options->gpus);
    ARRAY_FREE(&options->gpu_streams);
    ARRAY_FREE(&options->gpu_blocks);
    ARRAY_FREE(&options->gpu_threads);
}
