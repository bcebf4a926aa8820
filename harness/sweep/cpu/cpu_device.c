/* The CPU as a device: this machine's facts for the planner, and the runner for the jobs. */
#include <sys/utsname.h>

#include "kernels/cpu/reference.h"
#include "machine/isa.h"
#include "sweep/cpu/planner.h"
#include "sweep/cpu/runner.h"

/* Beyond this, threads spend a sample waiting for their turn, or cannot all be created. */
enum { MOST_THREADS_PER_CPU = 64 };

struct cpu_device {
    struct device device;
    struct topology topology;
    struct cpu_planner planner;
    struct runner runner;
};

static struct cpu_device *cpu_of(struct device *device)
{
    return (struct cpu_device *)device;
}

static const struct recipe *recipe_of(struct device *device, const struct job *job)
{
    return &cpu_of(device)->planner.recipes.items[job->recipe];
}

static bool plan_cpu(struct device *device, bool sustained, struct plan *plan,
                     struct result *result, struct error *error)
{
    struct cpu_device *cpu = cpu_of(device);
    return cpu_plan(&cpu->planner, sustained, plan, result, error) &&
           runner_open(&cpu->runner, &cpu->topology, &cpu->planner.teams, error);
}

static bool verify(struct device *device, const struct job *job, struct error *error)
{
    /* More streams or loops run the same instructions, and only slow the reference down. */
    enum { MOST_STREAMS = 8, MOST_LOOPS = 16 };
    const struct recipe *recipe = recipe_of(device, job);
    const char *fault = cpu_kernel_check(
        recipe->kernel, recipe->streams < MOST_STREAMS ? recipe->streams : MOST_STREAMS,
        recipe->loops < MOST_LOOPS ? recipe->loops : MOST_LOOPS);
    return !fault || error_set(error, ERROR_FAILED, "the kernel failed its check: %s", fault);
}

static bool prepare(struct device *device, struct job *job, struct error *error)
{
    return runner_prepare(&cpu_of(device)->runner, recipe_of(device, job), error);
}

static bool run(struct device *device, const struct job *job, uint64_t amount,
                struct sample *sample, struct error *error)
{
    (void)job, (void)error;
    runner_run(&cpu_of(device)->runner, amount, sample);
    return true;
}

static void on_each_thread(struct device *device, thread_task *task, void *argument)
{
    crew_each(&cpu_of(device)->runner.crew, task, argument);
}

static void close_cpu(struct device *device)
{
    struct cpu_device *cpu = cpu_of(device);
    runner_close(&cpu->runner);
    cpu_planner_free(&cpu->planner);
    topology_free(&cpu->topology);
    free(cpu);
}

static const struct device_functions CPU_FUNCTIONS = {plan_cpu, verify,         prepare,
                                                      run,      on_each_thread, close_cpu};

static struct device_info describe(const struct cpu_planner *planner)
{
    const struct topology *topology = planner->topology;
    struct device_info info = device_info_blank();
    info.host = planner->options->host;
    info.device = "cpu";
    info.model = planner->model.name;
    info.isas = planner->kernels.features;
    if (isa_sve_bits())
        info.isas = words_add(info.isas, text_format("sve%d", isa_sve_bits()));
    info.units = topology->cores;
    info.hardware_threads = (int)topology->cpus.count;
    info.sockets = topology->sockets;
    info.numa_domains = topology->numa_domains;
    info.memory_bytes = topology->memory_bytes;
    struct utsname system;
    if (uname(&system) == 0) {
        info.architecture = text_or(cpu_core_name(&planner->model), text_intern(system.machine));
        info.operating_system = text_format("%s %s", system.sysname, system.release);
    }
    return info;
}

static bool survey(struct cpu_device *cpu, const struct sweep_options *options, struct error *error)
{
    struct int_list allowed = {0};
    bool ok = (crew_openmp_cpus(&allowed) || error_out_of_memory(error)) &&
              topology_load(&cpu->topology, &allowed, error);
    ARRAY_FREE(&allowed);
    cpu->planner = (struct cpu_planner){.options = options,
                                        .topology = &cpu->topology,
                                        .model = cpu_model_read(),
                                        .limits = job_limits_read("")};
    if (!ok || !kernel_choice_make(&cpu->planner.kernels, isa_features(), options, error))
        return false;
    size_t most = MOST_THREADS_PER_CPU * cpu->topology.cpus.count;
    ARRAY_EACH (threads, &options->threads)
        if (options->oversubscribe && (size_t)*threads > most)
            return error_set(error, ERROR_INPUT,
                             "--oversubscribe allows %d threads per CPU, which is %zu here, not %d",
                             MOST_THREADS_PER_CPU, most, *threads);
    cpu->device.info = describe(&cpu->planner);
    return true;
}

bool cpu_open(const struct sweep_options *options, struct device_list *devices, struct error *error)
{
    struct cpu_device *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return error_out_of_memory(error);
    cpu->device.functions = &CPU_FUNCTIONS;
    if (survey(cpu, options, error) &&
        (ARRAY_APPEND(devices, &cpu->device) || error_out_of_memory(error)))
        return true;
    close_cpu(&cpu->device);
    return false;
}
