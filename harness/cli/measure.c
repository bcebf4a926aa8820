#include "cli/measure.h"

#include <math.h>

#include "base/clock.h"
#include "build_info.h"
#include "cli/checkpoint.h"
#include "cli/cluster/cluster.h"
#include "cli/cluster/launcher.h"
#include "cli/messages.h"
#include "cli/printing.h"
#include "cli/progress.h"
#include "cli/resume.h"
#include "cli/summary.h"
#include "fit/fit.h"
#include "record/result_json.h"
#include "sweep/resumption.h"
#include "sweep/time_share.h"

/* Of a time limit, this is kept for closing the devices, fitting and drawing. */
static const double CLOSING_SECONDS = 0.7, MOST_CLOSING_SHARE = 0.3;

/* This rank's part of the run. */
struct work {
    struct device_list devices;
    struct sweep *sweeps;      /* by device */
    struct device_list served; /* the CPU, where another rank samples it */
    struct sweep_options gpu_options;
    struct error failure, why_no_sensor;
    const struct run_request *request;
    struct result *result; /* without the sweeps' points, until the end */
    double start_seconds;
    struct progress progress;
    struct checkpoint checkpoint;
};

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
    interrupted = number;
}

/* The first signal keeps what has been measured; a second one ends the program as usual. */
static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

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

/* Of the ranks that share a node, the first measures its CPU and speaks of its missing GPUs. */
static bool open_devices(const struct run_request *request, struct work *work,
                         struct result *result, struct error *error)
{
    const struct sweep_options *options = &request->options;
    struct node *node = cluster_node();
    bool all = !request->cpu && !request->gpu;
    bool helps = node && node->seat != LEADING_SEAT;
    if (node && !node_meet(node, all || request->gpu, error))
        return false;
    if ((all || request->cpu) && !cpu_open(options, helps ? &work->served : &work->devices, error))
        return false;
    if (!(all || request->gpu) ||
        (node ? node_open_gpus(options, &work->gpu_options, &work->devices, error)
              : gpu_open(options, &work->devices, error)))
        return true;
    if (!all || error->kind == ERROR_INPUT)
        return false;
    if (helps)
        cluster_note_failure(result, error);
    else
        result_note(result, options->host, "", "gpu",
                    text_format("No GPU was measured: %s", error->message));
    return true;
}

/* Storing the new result must not lose a device that has gone from view. */
static bool has_earlier_devices(const struct work *work, struct error *error)
{
    ARRAY_EACH (then, &work->request->earlier->devices) {
        bool found = cluster_node() || !text_equal(then->host, cluster_host());
        ARRAY_EACH (device, &work->devices)
            found = found || text_equal((*device)->info.device, then->device);
        if (!found)
            return error_set(error, ERROR_INPUT, "its %s is not there now", then->device);
    }
    return true;
}

static bool adopt_earlier_points(struct work *work, struct error *error)
{
    const struct run_request *request = work->request;
    bool ok = has_earlier_devices(work, error);
    for (size_t i = 0; ok && i < work->devices.count; i++)
        ok = resumption_adopt(&work->sweeps[i], request->earlier, error);
    return ok || error_prefix(error, "cannot resume %s", request->folder);
}

static bool plan_work(struct work *work, const struct sweep_options *options,
                      struct readiness *readiness, struct result *result, struct error *error)
{
    work->sweeps = calloc(work->devices.count + 1, sizeof *work->sweeps);
    if (!work->sweeps)
        return error_out_of_memory(error);
    struct readiness sum = {0};
    for (size_t i = 0; i < work->devices.count; i++) {
        if (!sweep_plan(&work->sweeps[i], work->devices.items[i], options, result, error))
            return false;
        sum.jobs += work->sweeps[i].plan.count;
        sum.sensors += sweep_has_energy(&work->sweeps[i], &work->why_no_sensor);
        sum.planned_seconds += sweep_planned_seconds(&work->sweeps[i]);
    }
    if (work->request->earlier && !adopt_earlier_points(work, error))
        return false;
    *readiness = sum;
    return true;
}

/* Rank 0 decides for all. Another rank's failure stops the run only if it leaves nothing to do. */
static bool is_worth_running(const struct run_request *request, const struct work *work,
                             const struct readiness *all, struct error *error)
{
    if (work->failure.kind == ERROR_INPUT || (!all->jobs && all->failure.kind != ERROR_NONE)) {
        *error = all->failure;
        return false;
    }
    if (request->options.energy == ENERGY_REQUIRED && !all->sensors)
        return error_set(error, ERROR_FAILED, "--energy: %s",
                         text_or(work->why_no_sensor.message, "no rank has an energy sensor"));
    return all->jobs ||
           error_set(error, ERROR_INPUT,
                     "nothing to measure: --isa, --precision and --sizes rule out all kernels");
}

static void close_devices(struct device_list *devices)
{
    ARRAY_EACH (device, devices)
        (*device)->functions->close(*device);
    ARRAY_FREE(devices);
}

static void close_work(struct work *work)
{
    node_leave(cluster_node());
    for (size_t i = 0; work->sweeps && i < work->devices.count; i++)
        sweep_free(&work->sweeps[i]);
    free(work->sweeps);
    work->sweeps = NULL;
    close_devices(&work->devices);
    close_devices(&work->served);
    ARRAY_FREE(&work->gpu_options.gpus);
}

/* What the user could still act on by stopping the run and starting it otherwise. */
static void warn_early(const struct result *result)
{
    ARRAY_EACH (note, &result->notes)
        if (words_contain("threads quota precision memory ranks", note->topic) ||
            (cluster_size() > 1 && text_equal(note->topic, "binding")))
            report_warning("%s", note->text);
}

static double run_seconds(const struct work *work)
{
    const struct result *earlier = work->request->earlier;
    return clock_seconds() - work->start_seconds + (earlier ? fmax(earlier->run.seconds, 0) : 0);
}

static void leave_unfinished(const struct work *work, struct result *result, const char *topic,
                             const char *what)
{
    result->run.complete = TRISTATE_NO;
    result_note(result, work->request->options.host, "", topic,
                text_format("%s `ert --resume` with this folder finishes it.", what));
}

static bool record_sweeps(const struct work *work, bool cut_short, struct result *result)
{
    size_t untouched = 0;
    bool ok = true;
    for (size_t i = 0; i < work->devices.count; i++) {
        ok = ok && sweep_record(&work->sweeps[i], result);
        untouched += sweep_untouched_jobs(&work->sweeps[i]);
    }
    if (cut_short)
        leave_unfinished(
            work, result, "interrupted",
            "The run was interrupted, so some points are missing or have few samples.");
    else if (untouched)
        leave_unfinished(work, result, "time_limit",
                         text_format("--time-limit left %s out of the run.",
                                     counted((double)untouched, "point")));
    return ok;
}

static void between_points(const char *stage, double done, void *argument)
{
    struct work *work = argument;
    progress_update(stage, done, &work->progress);
    if (!checkpoint_is_due(&work->checkpoint))
        return;
    const struct result *earlier = work->request->earlier;
    struct result so_far;
    struct error ignored;
    if (result_copy(&so_far, work->result) && record_sweeps(work, true, &so_far) &&
        (!earlier || resume_keep_absent_hosts(earlier, &so_far, &ignored))) {
        so_far.run.seconds = run_seconds(work);
        checkpoint_store(&work->checkpoint, &so_far);
    }
    result_free(&so_far);
}

/* When the measuring has to end, or 0. */
static double deadline_seconds(const struct work *work)
{
    double limit = work->request->time_limit_seconds;
    double closing =
        fmin(CLOSING_SECONDS * (double)work->devices.count, MOST_CLOSING_SHARE * limit);
    return limit > 0 ? work->start_seconds + limit - closing : 0;
}

/* The node's CPU comes first, with all its ranks. Then each rank turns to its own GPUs. */
static void do_work(struct work *work)
{
    struct error error;
    ARRAY_EACH (cpu, &work->served)
        if (!cpu_serve(*cpu, &error))
            cluster_note_failure(work->result, &error);
    double deadline = deadline_seconds(work);
    size_t count = work->devices.count;
    work->progress = progress_begin(work->request->quiet, deadline);
    for (size_t i = 0; i < count; i++)
        work->progress.planned_seconds += sweep_planned_seconds(&work->sweeps[i]);
    for (size_t i = 0; !interrupted && i < count; i++) {
        struct sweep *sweep = &work->sweeps[i];
        if (!text_equal(sweep->device->info.device, "cpu"))
            node_leave(cluster_node());
        progress_next(&work->progress, &sweep->device->info, sweep_planned_seconds(sweep));
        struct sweep_control control = {between_points, work, &interrupted, 0};
        double now = clock_seconds();
        if (deadline > 0)
            control.deadline_seconds = now + time_share_seconds(sweep, count - i, deadline - now);
        sweep_run(sweep, control, work->result);
    }
    progress_end(&work->progress);
}

static bool get_ready(struct run_request *request, struct work *work, struct result *result,
                      struct output_folder *folder, struct error *error)
{
    struct readiness readiness = {0};
    if (!open_devices(request, work, result, error) ||
        !plan_work(work, &request->options, &readiness, result, error)) {
        readiness.failure = work->failure = *error;
        cluster_note_failure(result, error);
        close_work(work);
    }
    cluster_report_readiness(&readiness, result);
    struct output_request output = {
        .path = request->folder, .guarded = RESULT_FILE_NAME, .force = request->force};
    *folder = (struct output_folder){.path = ""};
    error_record(error, ERROR_FAILED, "rank 0 has called off the run");
    return cluster_go_ahead(cluster_leads() && is_worth_running(request, work, &readiness, error) &&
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
    struct work work = {.request = request, .result = result, .start_seconds = clock_seconds()};
    request->options.host = cluster_host();
    request->options.node = cluster_node();
    request->options.whole_node_options = launcher_whole_node_options();
    *result = result_blank();
    result->run = describe_run(request);
    result->run.complete = TRISTATE_YES;
    if (!get_ready(request, &work, result, folder, error)) {
        close_work(&work);
        return false;
    }
    warn_early(result);
    catch_signals();
    if (cluster_leads())
        work.checkpoint.path = output_folder_file(folder, RESULT_FILE_NAME);
    do_work(&work);
    bool ok = record_sweeps(&work, interrupted, result) || error_out_of_memory(error);
    close_work(&work);
    ok = ok && fit_result(result, error);
    if (!ok)
        cluster_note_failure(result, error);
    cluster_gather(result);
    result->run.seconds = run_seconds(&work);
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
