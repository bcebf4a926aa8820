/* The recent steps of a sampler's channels, for a thread that wants mean power between steps. */
#ifndef ERT_METERS_ENERGY_LOG_H
#define ERT_METERS_ENERGY_LOG_H

#include <pthread.h>

#include "meters/sampler.h"

struct energy_log {
    pthread_mutex_t lock;
    const struct channel_list *channels;
    ARRAY_OF(struct energy_step) steps; /* of all channels; each channel's delay is taken off */
    bool lost_steps;                    /* memory ran out */
};

struct time_window {
    double begin_seconds, end_seconds;
};

void energy_log_open(struct energy_log *log, const struct channel_list *channels);
void energy_log_close(struct energy_log *log);

/* A sampler's on_step, with the log as its context. */
void energy_log_add(const struct energy_step *step, void *log);

/* The window from the first step of the slowest channel at or after `earliest_seconds` to its step
 * nearest `length_seconds` later. False until every channel has stepped about that far. */
bool energy_log_window(struct energy_log *log, double earliest_seconds, double length_seconds,
                       struct time_window *window);

/* The channel's mean power over as much of the window as its steps span, less any gaps.
 * NaN if that is under half of the window. `*had_gap` is raised, never lowered. */
double energy_log_watts(struct energy_log *log, size_t channel, struct time_window window,
                        bool *had_gap);

/* Drops the steps that no window from `seconds` on needs. */
void energy_log_forget(struct energy_log *log, double seconds);

#endif
