#include "analysis/compare/profiles/run_conditions.h"

#include <math.h>

#include "analysis/compare/judging.h"
#include "analysis/compare/run_spread.h"
#include "base/text.h"

#define NOT_SET "(none)"

enum { MAX_LISTED_VALUES = 4, MIN_TURNS = 3 };
/* A program that keeps so many more CPUs busy may itself be what slows them or waits for them. */
static const double MORE_CPUS = 1.25, MIN_NOTED_SHARE = 0.03;

/* Ranks may each have their own. */
static const char *values_of(const struct profile *profile, const char *key)
{
    const char *values = "";
    size_t count = 0;
    ARRAY_EACH (process, &profile->processes) {
        const char *value = process_setting(process, key);
        if (!*value || strstr(text_format(" | %s | ", values), text_format(" | %s | ", value)))
            continue;
        if (++count > MAX_LISTED_VALUES)
            return text_format("%s | ...", values);
        values = join_texts(values, " | ", value);
    }
    return text_or(values, NOT_SET);
}

/* Some settings are what a run has measured, and no part of its set-up. */
static bool is_outcome(const char *key)
{
    return words_contain(SETTING_PROBE_SPEED " " SETTING_LABEL " " SETTING_COUNTED_LAUNCHES, key) ||
           text_equal(key, SETTING_PLANNED_RUNS) ||
           words_contain("_seconds _joules", strrchr(key, '_'));
}

static bool has_setting(const struct profile *profile, const char *key)
{
    return *profile_setting(profile, key);
}

/* A profile that has no environment, or no exit status, differs in neither. */
static bool compare_settings(const struct profile *const profiles[SIDE_COUNT],
                             const struct process_info *process, struct comparison *comparison,
                             bool *environment_differs)
{
    const struct profile *baseline = profiles[SIDE_BASELINE], *profile = profiles[SIDE_NEW];
    bool ok = true;
    ARRAY_EACH (setting, &process->settings) {
        const char *key = setting->key;
        const char *sign = setting_is_of_environment(key)         ? SETTING_ALLOWED_CPUS
                           : text_equal(key, SETTING_EXIT_STATUS) ? key
                                                                  : NULL;
        if (is_outcome(key) ||
            (sign && !(has_setting(baseline, sign) && has_setting(profile, sign))))
            continue;
        const char *before = values_of(baseline, key), *after = values_of(profile, key);
        *environment_differs |= setting_is_of_environment(key) && !text_equal(before, after);
        ok = ok && setup_compare(comparison, "", key, before, after);
    }
    return ok;
}

static const char *sampler_setting(const struct profile *profile, const char *key)
{
    return profile->functions ? profile_setting(profile->functions, key) : "";
}

/* libert knows its own process's command, and the sampler the one that ert was given. */
static bool compare_sampling(const struct profile *baseline, const struct profile *profile,
                             struct comparison *comparison)
{
    const struct profile *before = baseline->functions, *after = profile->functions;
    return setup_compare(comparison, "", SETTING_SAMPLER,
                         text_or(sampler_setting(baseline, SETTING_SAMPLER), NOT_SET),
                         text_or(sampler_setting(profile, SETTING_SAMPLER), NOT_SET)) &&
           setup_compare(comparison, "", SETTING_CPU_COUNT,
                         sampler_setting(baseline, SETTING_CPU_COUNT),
                         sampler_setting(profile, SETTING_CPU_COUNT)) &&
           (!before || !after || !before->processes.count || !after->processes.count ||
            setup_compare(comparison, "", "command", before->processes.items->command,
                          after->processes.items->command));
}

static bool compare_setup(const struct profile *const profiles[SIDE_COUNT],
                          struct comparison *comparison, bool *environment_differs)
{
    const struct profile *baseline = profiles[SIDE_BASELINE], *profile = profiles[SIDE_NEW];
    if (!baseline->processes.count || !profile->processes.count)
        return true;
    const struct process_info *before = baseline->processes.items;
    const struct process_info *after = profile->processes.items;
    *environment_differs = baseline->processes.count != profile->processes.count;
    return setup_compare_fields(comparison, "", &PROCESS_INFO_LAYOUT,
                                "host command tool ert_version", before, after) &&
           setup_compare(comparison, "", "processes", text_format("%zu", baseline->processes.count),
                         text_format("%zu", profile->processes.count)) &&
           compare_sampling(baseline, profile, comparison) &&
           compare_settings(profiles, before, comparison, environment_differs) &&
           compare_settings(profiles, after, comparison, environment_differs);
}

/* From its first call on, if libert has measured it. NaN for a report of kernels. */
static double own_seconds(const struct profile *run)
{
    bool is_timed = false;
    ARRAY_EACH (process, &run->processes)
        is_timed |= process->seconds > 0;
    return is_timed && !text_equal(profile_setting(run, SETTING_TIMES), TIMES_FROM_REPLAY)
               ? profile_run_seconds(run)
               : NAN;
}

/* libert's joules are from its first call on, and so may lack much of the command. */
static bool lacks_start(const struct profile *run)
{
    static const double MIN_COVERED_SHARE = 0.9;
    return own_seconds(run) < MIN_COVERED_SHARE * run_command_seconds(run);
}

/* Those of the whole command, but NaN if it had other sensors than the GPUs'. */
static double traced_joules_of(const struct profile *run)
{
    ARRAY_EACH (process, &run->processes)
        ARRAY_EACH (sensor, &process->sensors)
            if (!device_is_gpu(sensor->device))
                return NAN;
    double joules = NAN;
    ARRAY_EACH (row, &run->regions)
        if (row->parent == NO_REGION)
            add_measured(&joules, row->gpu_joules);
    return joules;
}

static double joules_of(const struct profile *run)
{
    if (lacks_start(run))
        return traced_joules_of(run);
    double in_command = NAN, in_processes = NAN;
    ARRAY_EACH (row, &run->regions)
        if (text_equal(row->kind, REGION_COMMAND))
            add_measured(&in_command, row->joules);
    ARRAY_EACH (process, &run->processes)
        add_measured(&in_processes, process->joules);
    return isnan(in_command) ? in_processes : in_command;
}

static double cpu_seconds_of(const struct profile *run)
{
    double seconds = NAN;
    ARRAY_EACH (process, &(run->functions ? run->functions : run)->processes)
        add_measured(&seconds, process->cpu_seconds);
    return seconds;
}

/* Of the average rank; NaN if it was not sampled. */
static double wait_share_of(const struct profile *run)
{
    if (!run->functions)
        return NAN;
    double seconds = 0, ranks = fmax((double)run->functions->processes.count, 1);
    ARRAY_EACH (row, &run->functions->regions)
        if (category_named(row->category) == CATEGORY_CPU_WAIT)
            seconds += row->ranks ? row->rank_mean_seconds * row->ranks / ranks : row->seconds;
    double share = seconds / profile_run_seconds(run->functions);
    return share >= 0 && share < 1 ? share : NAN;
}

static double slowness_of(const struct profile *run)
{
    double sum = 0, count = 0;
    ARRAY_EACH (process, &run->processes) {
        double speed = strtod(process_setting(process, SETTING_PROBE_SPEED), NULL);
        sum -= speed > 0 ? log(speed) : 0;
        count += speed > 0;
    }
    return count ? sum / count : NAN;
}

static double start_of(const struct profile *run)
{
    double seconds = NAN;
    ARRAY_EACH (process, &run->processes)
        seconds = fmin(seconds, process->start_epoch_seconds);
    return seconds;
}

static struct run_values over_runs(const struct profile *profile,
                                   double (*figure)(const struct profile *))
{
    struct run_values values = {.count = profile_run_count(profile)};
    for (size_t run = 0; run < values.count; run++)
        values.of[run] = figure(profile_run(profile, run));
    return values;
}

/* Each pair of runs, in either order, began before the next pair did. */
static bool took_turns(const struct profile *baseline, const struct profile *profile)
{
    struct run_values a = over_runs(baseline, start_of), b = over_runs(profile, start_of);
    bool holds = a.count == b.count && a.count >= MIN_TURNS && !isnan(a.of[0] + b.of[0]) &&
                 text_equal(baseline->processes.items->host, profile->processes.items->host);
    for (size_t run = 1; holds && run < a.count; run++)
        holds = a.of[run] != b.of[run] && a.of[run] > b.of[run - 1] && b.of[run] > a.of[run - 1];
    return holds;
}

static bool all_are_known(const struct run_values *values)
{
    for (size_t run = 0; run < values->count; run++)
        if (!isfinite(values->of[run]))
            return false;
    return true;
}

/* Returns how much more the new runs have of it, at the median. */
static double keep_if(bool is_wanted, struct run_values *baseline, struct run_values *values)
{
    if (!is_wanted || !all_are_known(baseline) || !all_are_known(values)) {
        *baseline = run_values_of(baseline->count, 0);
        *values = run_values_of(values->count, 0);
    }
    return run_values_median(values) - run_values_median(baseline);
}

static double busy_cpus(const struct run_conditions *conditions)
{
    return conditions->cpu_seconds / run_values_median(&conditions->seconds) /
           (1 - fmax(run_values_median(&conditions->wait_share), 0));
}

static const char *describe_allowance(const struct run_conditions conditions[SIDE_COUNT],
                                      double more_slowness)
{
    double before = run_values_median(&conditions[SIDE_BASELINE].wait_share);
    double after = run_values_median(&conditions[SIDE_NEW].wait_share);
    const char *text = "";
    if (fmax(before, after) > MIN_NOTED_SHARE)
        text = text_format("other programs kept the baseline off the CPUs for %.0f%% of its time, "
                           "and the new run for %.0f%%",
                           100 * before, 100 * after);
    if (fabs(more_slowness) > MIN_NOTED_SHARE)
        text = join_texts(text, "; ",
                          text_format("the CPUs themselves were %.0f%% %s under the new runs",
                                      100 * expm1(fabs(more_slowness)),
                                      more_slowness > 0 ? "slower" : "faster"));
    return *text ? text_format("The adjusted ratios allow for the machine: %s.", text) : "";
}

bool find_run_conditions(struct run_conditions conditions[SIDE_COUNT],
                         const struct profile *const profiles[SIDE_COUNT],
                         struct comparison *comparison)
{
    bool environment_differs = false;
    if (!compare_setup(profiles, comparison, &environment_differs))
        return false;
    bool in_turns = took_turns(profiles[SIDE_BASELINE], profiles[SIDE_NEW]);
    bool has_commands = !isnan(run_command_seconds(profiles[SIDE_BASELINE]) +
                               run_command_seconds(profiles[SIDE_NEW]));
    for (enum side side = SIDE_BASELINE; side < SIDE_COUNT; side++) {
        const struct profile *profile = profiles[side];
        struct run_values cpu_seconds = over_runs(profile, cpu_seconds_of);
        conditions[side] = (struct run_conditions){
            over_runs(profile, has_commands ? run_command_seconds : own_seconds),
            over_runs(profile, joules_of),
            run_values_median(&cpu_seconds),
            over_runs(profile, wait_share_of),
            over_runs(profile, slowness_of),
            in_turns,
            lacks_start(profile)};
    }
    struct run_conditions *before = &conditions[SIDE_BASELINE], *after = &conditions[SIDE_NEW];
    /* With other threads or another binding, what looks like the machine may be the change. */
    bool is_alike =
        !environment_differs && !(busy_cpus(after) > MORE_CPUS * fmax(busy_cpus(before), 1));
    keep_if(is_alike, &before->wait_share, &after->wait_share);
    is_alike = is_alike && text_equal(profile_setting(profiles[SIDE_BASELINE], SETTING_CPU_MODEL),
                                      profile_setting(profiles[SIDE_NEW], SETTING_CPU_MODEL));
    double more_slowness = keep_if(is_alike, &before->slowness, &after->slowness);
    comparison->remark =
        join_texts(in_turns ? "The runs took turns, and are compared in pairs." : "", " ",
                   describe_allowance(conditions, more_slowness));
    comparison->baseline_runs = before->seconds.count;
    comparison->runs = after->seconds.count;
    return true;
}

static const char *worst_status(const struct profile *profile)
{
    ARRAY_EACH (process, &profile->processes) {
        const char *status = process_setting(process, SETTING_EXIT_STATUS);
        if (*status && !text_equal(status, "0"))
            return status;
    }
    return NULL;
}

const char *run_failure(const struct profile *baseline, const struct profile *profile)
{
    const char *status = worst_status(profile);
    return status && !text_equal(status, worst_status(baseline))
               ? text_format("the command ended with status %s", status)
               : NULL;
}
