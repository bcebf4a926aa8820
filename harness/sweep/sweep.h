/* Measures one device: plans its points, samples them, and moves them into the result. */
#ifndef ERT_SWEEP_SWEEP_H
#define ERT_SWEEP_SWEEP_H

#include <signal.h>

#include "sweep/device.h"

struct sweep_control {
    /* Called between points with the share of the device's work that is done, or NULL. */
    void (*progress)(const char *stage, double done, void *argument);
    void *argument;
    /* Raising it ends the sweep after the current sample, and keeps what was measured. */
    const volatile sig_atomic_t *stop;
};

struct sweep {
    struct device *device;
    const struct sweep_options *options;
    struct plan plan;
    struct sustainer *sustainer;
    struct counting *counting;
    struct sweep_control control;
    double planned_seconds, done_seconds;
};

/* Does all that can refuse the options, and measures nothing. Call sweep_free() either way. */
bool sweep_plan(struct sweep *sweep, struct device *device, const struct sweep_options *options,
                struct result *result, struct error *error);

/* Whether the plan includes an energy sweep. If a sensor was looked for in vain, says why. */
bool sweep_has_energy(const struct sweep *sweep, struct error *why_not);

/* A point that fails keeps its reason, so this fails only when memory runs out. */
bool sweep_run(struct sweep *sweep, struct sweep_control control, struct result *result,
               struct error *error);

void sweep_free(struct sweep *sweep);

#endif
