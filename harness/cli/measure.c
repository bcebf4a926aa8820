#include "cli/measure.h"

#include "base/clock.h"
#include "build_info.h"
#include "cli/cluster/cluster.h"
#include "cli/cluster/launcher.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "fit/fit.h"
#include "record/result_json.h"
#include "sweep/sweep.h"

/* This rank's part of the run. */
struct work {
    struct device_list devices;
    struct sweep *sweeps;      /* by device */
    struct device_list served; /* the CPU, where another rank samples it */
    struct sweep_options gpu_options;
    struct error failure, why_no_sensor;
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
    run.date = clock_date();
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
        sum.planned_seconds += work->sweeps[i].planned_seconds;
    }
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

/* The node's CPU comes first, with all its ranks. Then each rank turns to its own GPUs. */
static bool do_work(struct work *work, bool quiet, struct result *result, struct error *error)
{
    ARRAY_EACH (cpu, &work->served)
        if (!cpu_serve(*cpu, error))
            cluster_note_failure(result, error);
    struct progress progress = progress_begin(quiet);
    for (size_t i = 0; i < work->devices.count; i++)
        progress.planned_seconds += work->sweeps[i].planned_seconds;
    bool ok = true;
    for (size_t i = 0; ok && !interrupted && i < work->devices.count; i++) {
        if (!text_equal(work->devices.items[i]->info.device, "cpu"))
            node_leave(cluster_node());
        progress_next(&progress, &work->devices.items[i]->info, work->sweeps[i].planned_seconds);
        struct sweep_control control = {progress_update, &progress, &interrupted};
        ok = sweep_run(&work->sweeps[i], control, result, error);
    }
    progress_end(&progress);
    return ok;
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

bool measure(struct run_request *request, struct result *result, struct output_folder *folder,
             struct error *error)
{
    cluster_join();
    double start = clock_seconds();
    request->options.host = cluster_host();
    request->options.node = cluster_node();
    request->options.whole_node_options = launcher_whole_node_options();
    *result = result_blank();
    result->run = describe_run(request);
    result->run.complete = TRISTATE_YES;
    struct work work = {0};
    if (!get_ready(request, &work, result, folder, error)) {
        close_work(&work);
        return false;
    }
    warn_early(result);
    catch_signals();
    bool ok = do_work(&work, request->quiet, result, error);
    close_work(&work);
    if (interrupted) {
        result->run.complete = TRISTATE_NO;
        result_note(result, request->options.host, "", "interrupted",
                    "The run was interrupted, so some points are missing or have few samples.");
    }
    ok = ok && fit_result(result, error);
    if (!ok)
        cluster_note_failure(result, error);
    cluster_gather(result);
    result->run.seconds = clock_seconds() - start;
    return !cluster_leads() ||
           ((ok || cluster_size() > 1) && fit_cluster_totals(result, error) &&
            result_save(result, output_folder_file(folder, RESULT_FILE_NAME), error));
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
    return measured && result->run.complete == TRISTATE_YES ? STATUS_DONE : STATUS_FAILED;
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
