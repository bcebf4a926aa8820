#include "cli/measure.h"

#include <sys/utsname.h>

#include "base/clock.h"
#include "build_info.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "fit/fit.h"
#include "record/result_json.h"
#include "sweep/sweep.h"

struct node {
    struct device_list devices;
    struct sweep *sweeps; /* by device */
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

static bool open_devices(const struct run_request *request, struct device_list *devices,
                         struct result *result, struct error *error)
{
    bool all = !request->cpu && !request->gpu;
    if ((all || request->cpu) && !cpu_open(&request->options, devices, error))
        return false;
    if (!(all || request->gpu) || gpu_open(&request->options, devices, error))
        return true;
    if (!all || error->kind == ERROR_INPUT)
        return false;
    result_note(result, request->options.host, "", "gpu",
                text_format("No GPU was measured: %s", error->message));
    return true;
}

static bool plan_node(struct node *node, const struct sweep_options *options, struct result *result,
                      struct error *error)
{
    node->sweeps = calloc(node->devices.count, sizeof *node->sweeps);
    if (!node->sweeps)
        return error_out_of_memory(error);
    size_t jobs = 0;
    size_t sensors = 0;
    struct error no_sensor = {0};
    for (size_t i = 0; i < node->devices.count; i++) {
        if (!sweep_plan(&node->sweeps[i], node->devices.items[i], options, result, error))
            return false;
        jobs += node->sweeps[i].plan.count;
        sensors += sweep_has_energy(&node->sweeps[i], &no_sensor);
    }
    if (options->energy == ENERGY_REQUIRED && !sensors)
        return error_set(error, ERROR_FAILED, "--energy: %s", no_sensor.message);
    return jobs ||
           error_set(error, ERROR_INPUT,
                     "nothing to measure: --isa, --precision and --sizes rule out all kernels");
}

static void close_node(struct node *node)
{
    for (size_t i = 0; i < node->devices.count; i++) {
        if (node->sweeps)
            sweep_free(&node->sweeps[i]);
        node->devices.items[i]->functions->close(node->devices.items[i]);
    }
    free(node->sweeps);
    ARRAY_FREE(&node->devices);
}

/* What the user could still act on by stopping the run and starting it otherwise. */
static void warn_early(const struct result *result)
{
    ARRAY_EACH (note, &result->notes)
        if (words_contain("threads quota precision memory", note->topic))
            report_warning("%s", note->text);
}

static bool sweep_node(struct node *node, bool quiet, struct result *result, struct error *error)
{
    struct progress progress = progress_begin(quiet);
    for (size_t i = 0; i < node->devices.count; i++)
        progress.planned_seconds += node->sweeps[i].planned_seconds;
    bool ok = true;
    for (size_t i = 0; ok && !interrupted && i < node->devices.count; i++) {
        progress_next(&progress, &node->devices.items[i]->info, node->sweeps[i].planned_seconds);
        struct sweep_control control = {progress_update, &progress, &interrupted};
        ok = sweep_run(&node->sweeps[i], control, result, error);
    }
    progress_end(&progress);
    return ok;
}

static const char *host_name(void)
{
    struct utsname system;
    return uname(&system) == 0 ? text_intern(system.nodename) : "";
}

bool measure(struct run_request *request, struct result *result, struct output_folder *folder,
             struct error *error)
{
    double start = clock_seconds();
    request->options.host = host_name();
    *result = result_blank();
    result->run = describe_run(request);
    struct node node = {0};
    struct output_request output = {
        .path = request->folder, .guarded = RESULT_FILE_NAME, .force = request->force};
    bool ok = open_devices(request, &node.devices, result, error) &&
              plan_node(&node, &request->options, result, error) &&
              output_folder_open(folder, &output, error);
    if (ok) {
        warn_early(result);
        catch_signals();
        ok = sweep_node(&node, request->quiet, result, error);
    }
    close_node(&node);
    result->run.seconds = clock_seconds() - start;
    result->run.complete = interrupted ? TRISTATE_NO : TRISTATE_YES;
    if (interrupted)
        result_note(result, request->options.host, "", "interrupted",
                    "The run was interrupted, so some points are missing or have few samples.");
    return ok && fit_result(result, error) &&
           result_save(result, output_folder_file(folder, RESULT_FILE_NAME), error);
}

int present(const struct run_request *request, const struct result *result,
            const struct output_folder *folder)
{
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
