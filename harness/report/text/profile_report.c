#include "report/text/profile_report.h"

#include <math.h>

#include "analysis/compare/run_spread.h"
#include "analysis/profiles/traced_rows.h"
#include "base/display.h"
#include "base/text.h"
#include "report/energy/program_energy.h"
#include "report/gpu/gpu_finding.h"
#include "report/gpu/trace_summary.h"
#include "report/profile_summary.h"
#include "report/text/advice.h"
#include "report/text/function_report.h"
#include "report/text/printing.h"
#include "report/text/region_tree.h"
#include "report/text/summary.h"
#include "report/wording.h"

enum { MAX_SAVINGS = 5, SAVING_NAME_WIDTH = 40 };
enum { COMMAND_WIDTH = 60, MAX_TRACED_ROWS = 24, USUAL_NAME_WIDTH = 36 };
enum { WIDTH_BESIDE_TRACED_NAMES = 48, WIDTH_OF_TIMES = 13 };

static size_t count_hosts(const struct profile *profile)
{
    /* A merged profile has its processes in order of host. */
    size_t hosts = 0;
    ARRAY_EACH (process, &profile->processes)
        hosts +=
            process == profile->processes.items || !text_equal(process->host, process[-1].host);
    return hosts;
}

static void print_heading(const struct profile *profile)
{
    double joules = NAN;
    const char *command = "";
    ARRAY_EACH (process, &profile->processes) {
        add_measured(&joules, process->joules);
        command = text_or(command, process->command);
    }
    size_t hosts = count_hosts(profile);
    const char *facts = hosts > 1 ? format_count(hosts, "host")
                        : hosts   ? profile->processes.items->host
                                  : "";
    if (profile->processes.count > 1)
        facts = join_texts(format_count(profile->processes.count, "process"), " on ", facts);
    facts = join_texts(facts, ", ", format_duration(profile_elapsed_seconds(profile)));
    facts = join_texts(facts, ", ", scaled_or_blank(joules, "J"));
    const char *title = join_texts("Profile", " of ", display_name(command, COMMAND_WIDTH));
    print_paragraph("%s", join_texts(title, ": ", facts));
    static const double NOTABLE_RATIO = 1.25, NOTABLE_SECONDS = 0.5, NOTABLE_WITH_TRACE = 1.02;
    double whole = run_command_seconds(profile);
    double elapsed = profile_elapsed_seconds(profile);
    /* A traced GPU's joules are those of the whole command, so even a little more would show. */
    if (whole > (profile_has_trace(profile) ? NOTABLE_WITH_TRACE * elapsed
                                            : NOTABLE_RATIO * elapsed + NOTABLE_SECONDS))
        print_paragraph("That is from its first region on. The whole command took %s.",
                        format_duration(whole));
    if (text_equal(profile_setting(profile, SETTING_TIMES), TIMES_FROM_REPLAY))
        print_paragraph("Times are those of kernels replayed by a GPU profiler.");
    if (text_equal(profile_setting(profile, SETTING_FENCING), "off"))
        print_paragraph("Fencing was off, so a GPU kernel's time is that of its launch.");
    putchar('\n');
}

static void print_regions(const struct judged_profile *judged)
{
    const char *finding = beside_gpu_finding(judged->view, profile_finding(judged));
    if (*finding) {
        print_paragraph("%s", finding);
        putchar('\n');
    }
    if (judged->result)
        print_advice(judged);
    else if (judged->view->regions.profile.regions.count)
        print_region_tree(&judged->view->regions);
    else
        fputs("  No regions were recorded.\n", stdout);
}

static void print_gpu_tables(const struct profile_view *view)
{
    size_t width = output_width();
    size_t name_width = width >= WIDTH_BESIDE_TRACED_NAMES + USUAL_NAME_WIDTH
                            ? width - WIDTH_BESIDE_TRACED_NAMES
                            : width - WIDTH_OF_TIMES;
    if (width < WIDTH_BESIDE_TRACED_NAMES + USUAL_NAME_WIDTH && name_width > USUAL_NAME_WIDTH)
        name_width = USUAL_NAME_WIDTH;
    struct summary_tables tables = {0};
    summarise_trace(&tables, view, MAX_TRACED_ROWS, name_width);
    print_summary_tables(&tables);
    summary_tables_free(&tables);
}

static void print_trace(const struct judged_profile *regions)
{
    print_paragraph("%s", text_or(trace_finding(regions->view), "GPU trace"));
    const char *finding = join_texts(gpu_finding(regions), " ", gpu_coverage_remark(regions));
    if (*finding)
        print_paragraph("%s", finding);
    print_gpu_fixes(regions);
    print_gpu_tables(regions->view);
}

static void print_energy(const struct profile_view *view)
{
    struct summary_tables tables = {0};
    summarise_program_energy(&tables, view, MAX_SAVINGS, SAVING_NAME_WIDTH);
    fputs(tables.count ? "\nEnergy\n" : "", stdout);
    print_summary_tables(&tables);
    summary_tables_free(&tables);
}

void print_profile(const struct profile_view *view, const struct result *result)
{
    struct judged_profile regions = judged_regions("", view, result);
    struct judged_profile functions = judged_functions(&regions);
    print_heading(regions.profile);
    if (view->traced.profile.regions.count)
        print_trace(&regions);
    /* The command's row has totals to show, but no verdict to add. */
    bool shows_regions = !view->only_functions || (!result && view->regions.profile.regions.count);
    if (view->has_trace)
        shows_regions &=
            result ? has_host_verdicts(&regions) : view->regions.profile.regions.count > 0;
    if (view->traced.profile.regions.count && (shows_regions || functions.profile->regions.count))
        putchar('\n');
    if (shows_regions)
        print_regions(&regions);
    if (!view->has_trace)
        print_gpu_tables(view);
    if (functions.profile->regions.count) {
        fputs(!shows_regions         ? ""
              : view->only_functions ? "\n"
                                     : "\nFunctions and loops\n\n",
              stdout);
        print_functions(&functions);
    }
    print_energy(view);
    print_notes(summarise_profile_notes(regions.profile), false);
}
