/* Shares a sensor's joules among accounts (regions) that may be far shorter than its step.
 * The steps are taken a window at a time: their joules are regressed on the time that each account
 * had in each step, and then every step is divided by time times fitted watts. So the accounts
 * always add up to what was measured, and memory does not grow with running time. Pure. */
#ifndef ERT_PROFILE_ATTRIBUTION_H
#define ERT_PROFILE_ATTRIBUTION_H

#include <stdbool.h>

#include "base/array.h"

enum { OUTSIDE_ACCOUNT = 0 }; /* gets all time that no stretch claims */

/* An account had `share` of the machine from start to end. */
struct stretch {
    double start_seconds, end_seconds;
    int account;
    float share;
};

/* In order of time. Stretches are either disjoint or have the same start and end. */
struct timeline {
    struct stretch *items;
    size_t count, capacity;
};

struct sensor_step {
    double seconds, uncertainty_seconds; /* when it was seen */
    double joules;                       /* since the step before; NaN if that is unknown */
};

struct energy_account {
    double seconds, joules; /* of the steps that are settled */
    double guessed_joules;  /* how many of those could as well be another account's */
    double watts;           /* the latest estimate; 0 before there is one */
};

/* One sensor's books. Zero it, and set `delay_seconds` to the sensor's usual delay. */
struct energy_ledger {
    ARRAY_OF(struct sensor_step) steps; /* unsettled, after the last settled one */
    ARRAY_OF(struct energy_account) accounts;
    double period_seconds, delay_seconds;
    bool delay_found; /* in the data */
    size_t estimated_steps;
    size_t revisions; /* how often the watts have been fitted */
};

enum { ATTRIBUTION_WINDOW_STEPS = 512, TIMELINE_LIMIT = 1 << 18 };

/* All of these return false when memory runs out. */
bool timeline_add(struct timeline *timeline, struct stretch stretch);
bool ledger_add_step(struct energy_ledger *ledger, struct sensor_step step);

/* Call it now and then with the timeline complete up to `now_seconds`. It refreshes the estimates
 * of watts, settles windows that are full, and drops the stretches that no ledger needs. */
bool attribution_update(struct timeline *timeline, double now_seconds,
                        struct energy_ledger *ledgers, size_t ledger_count);

/* Settles every step that is left. */
bool ledger_close(struct energy_ledger *ledger, const struct timeline *timeline);
void ledger_free(struct energy_ledger *ledger);

#endif
