#include "meters/energy_log.h"

#include <math.h>

#include "base/statistics.h"

/* One channel's steps, apart from the log, so that the sampler need not wait. */
struct series {
    struct energy_step *items;
    size_t count, capacity;
};

void energy_log_open(struct energy_log *log, const struct channel_list *channels)
{
    *log = (struct energy_log){.channels = channels};
    pthread_mutex_init(&log->lock, NULL);
}

void energy_log_close(struct energy_log *log)
{
    pthread_mutex_destroy(&log->lock);
    ARRAY_FREE(&log->steps);
}

void energy_log_add(const struct energy_step *step, void *log)
{
    struct energy_log *self = log;
    struct energy_step shifted = *step;
    shifted.seconds -= self->channels->items[step->channel]->delay_seconds;
    pthread_mutex_lock(&self->lock);
    self->lost_steps |= !ARRAY_APPEND(&self->steps, shifted);
    pthread_mutex_unlock(&self->lock);
}

/* The median of every `stride`-th difference in time, per step: a robust slope. */
static double typical_interval(const struct series *series, size_t stride, double *scratch)
{
    size_t count = series->count - stride;
    for (size_t i = 0; i < count; i++)
        scratch[i] =
            (series->items[i + stride].seconds - series->items[i].seconds) / (double)stride;
    return median_in_place(scratch, count);
}

/* A slow sensor updates on a regular grid, but each step is seen a few milliseconds off, or much
 * later when the sampler had to wait for a CPU. Steps that lie on no grid are left as seen. */
static void put_on_grid(struct series *series)
{
    enum { FEWEST_STEPS = 6 };
    double *scratch = series->count < FEWEST_STEPS ? NULL : calloc(series->count, sizeof(double));
    if (!scratch)
        return;
    double period = typical_interval(series, series->count / 2, scratch);
    for (size_t i = 0; i < series->count; i++)
        scratch[i] = series->items[i].seconds - period * (double)i;
    double origin = median_in_place(scratch, series->count);
    bool regular = true;
    for (size_t i = 0; i < series->count; i++) {
        scratch[i] = origin + period * (double)i;
        const struct energy_step *step = &series->items[i];
        double allowed = fmin(step->uncertainty_seconds + period / 20, period / 2);
        regular = regular && fabs(step->seconds - scratch[i]) <= allowed;
    }
    for (size_t i = 0; regular && i < series->count; i++)
        series->items[i].seconds = scratch[i];
    free(scratch);
}

/* Empty if memory has run out. */
static struct series series_of(struct energy_log *log, size_t channel)
{
    struct series series = {0};
    pthread_mutex_lock(&log->lock);
    bool whole = !log->lost_steps;
    ARRAY_EACH (step, &log->steps) {
        whole = whole && (step->channel != channel || ARRAY_APPEND(&series, *step));
    }
    pthread_mutex_unlock(&log->lock);
    if (!whole)
        series.count = 0;
    if (log->channels->items[channel]->unit == CHANNEL_JOULES)
        put_on_grid(&series);
    return series;
}

static double mean_interval(const struct series *series)
{
    return (series->items[series->count - 1].seconds - series->items[0].seconds) /
           (double)(series->count - 1);
}

static bool window_of(const struct series *series, double earliest_seconds, double length_seconds,
                      struct time_window *window)
{
    size_t first = 0;
    while (first < series->count && series->items[first].seconds < earliest_seconds)
        first++;
    for (size_t last = first + 1; last < series->count; last++) {
        *window = (struct time_window){series->items[first].seconds, series->items[last].seconds};
        if (window->end_seconds - window->begin_seconds >=
            length_seconds - mean_interval(series) / 2)
            return true;
    }
    return false;
}

bool energy_log_window(struct energy_log *log, double earliest_seconds, double length_seconds,
                       struct time_window *window)
{
    double slowest_interval = 0;
    double all_reach_seconds = INFINITY;
    bool found = false;
    for (size_t channel = 0; channel < log->channels->count; channel++) {
        struct series series = series_of(log, channel);
        double interval = series.count > 1 ? mean_interval(&series) : INFINITY;
        if (interval > slowest_interval) {
            slowest_interval = interval;
            found = window_of(&series, earliest_seconds, length_seconds, window);
        }
        if (series.count > 1)
            all_reach_seconds =
                fmin(all_reach_seconds, series.items[series.count - 1].seconds + interval);
        ARRAY_FREE(&series);
    }
    return found && all_reach_seconds >= window->end_seconds;
}

double energy_log_watts(struct energy_log *log, size_t channel, struct time_window window,
                        bool *had_gap)
{
    struct series series = series_of(log, channel);
    double joules = 0;
    double seconds = 0;
    for (size_t i = 1; i < series.count; i++) {
        const struct energy_step *from = &series.items[i - 1];
        const struct energy_step *to = &series.items[i];
        double shared =
            fmin(to->seconds, window.end_seconds) - fmax(from->seconds, window.begin_seconds);
        if (shared <= 0)
            continue;
        *had_gap = *had_gap || to->after_gap;
        if (to->after_gap)
            continue;
        joules += (to->joules - from->joules) * shared / (to->seconds - from->seconds);
        seconds += shared;
    }
    ARRAY_FREE(&series);
    return seconds >= (window.end_seconds - window.begin_seconds) / 2 ? joules / seconds : NAN;
}

void energy_log_forget(struct energy_log *log, double seconds)
{
    const double slowest_period_seconds = 2;
    size_t kept = 0;
    pthread_mutex_lock(&log->lock);
    for (size_t i = 0; i < log->steps.count; i++)
        if (log->steps.items[i].seconds >= seconds - slowest_period_seconds)
            log->steps.items[kept++] = log->steps.items[i];
    log->steps.count = kept;
    pthread_mutex_unlock(&log->lock);
}
