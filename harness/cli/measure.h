/* A run from start to end: open the devices, sweep, fit, store, draw and print. */
#ifndef ERT_CLI_MEASURE_H
#define ERT_CLI_MEASURE_H

#include "cli/charts.h"
#include "cli/output_folder.h"
#include "sweep/options.h"

struct run_request {
    bool cpu, gpu; /* with neither, all that is found */
    struct sweep_options options;
    const char *folder; /* NULL for a new one under results/ */
    bool force;
    bool quiet; /* no progress */
    struct chart_choice charts;
    const char *command;          /* as typed, for the record */
    double time_limit_seconds;    /* 0 for none */
    const struct result *earlier; /* the unfinished result that this run continues, or NULL */
};

#define TIME_LIMIT_FLAG(request) \
    { \
        "--time-limit", "TIME", "fit the run into this, such as 45s or 5m", flag_duration, \
            &(request)->time_limit_seconds, NULL \
    }

/* Measures, fits and stores result.json. The caller frees the result, whatever the outcome.
 * A run that a signal cut short is stored too, and succeeds with run.complete set to no.
 * Under a launcher every rank calls it; only rank 0 gets a folder and the whole result. */
bool measure(struct run_request *request, struct result *result, struct output_folder *folder,
             struct error *error);

/* Whether a signal or a failed rank left it unfinished. --time-limit is no failure. */
bool was_cut_short(const struct result *result);

/* Draws the charts and prints the summary. Returns the run's exit status. Other ranks than 0 do
 * nothing. */
int present(const struct run_request *request, const struct result *result,
            const struct output_folder *folder);

void run_request_free(struct run_request *request);

#endif
