#include "profile/attribution.h"

#include <math.h>
#include <string.h>

#include "profile/power_fit.h"

enum { FIRST_ESTIMATE_STEPS = 8 };

/* Added to every account's watts, so that a step is shared by time where all are fitted as zero. */
static const double TRACE_WATTS = 1e-9;
/* The timeline is kept this long before a ledger's oldest step, for the delays that are tried. */
static const double LONGEST_DELAY_SECONDS = 2;

bool timeline_add(struct timeline *timeline, struct stretch stretch)
{
    struct stretch *last = timeline->count ? &timeline->items[timeline->count - 1] : NULL;
    if (last && last->account == stretch.account && last->share == 1 && stretch.share == 1 &&
        last->end_seconds == stretch.start_seconds) {
        last->end_seconds = stretch.end_seconds;
        return true;
    }
    return ARRAY_APPEND(timeline, stretch);
}

bool ledger_add_step(struct energy_ledger *ledger, struct sensor_step step)
{
    return ARRAY_APPEND(&ledger->steps, step);
}

static bool open_accounts(struct energy_ledger *ledger, const struct timeline *timeline)
{
    int last = OUTSIDE_ACCOUNT;
    ARRAY_EACH (stretch, timeline)
        last = stretch->account > last ? stretch->account : last;
    while (ledger->accounts.count <= (size_t)last)
        if (!ARRAY_APPEND(&ledger->accounts, (struct energy_account){0}))
            return false;
    return true;
}

/* `row_seconds` is scratch by account, and is left zeroed. */
static void charge_row(struct energy_ledger *ledger, const struct power_fit *fit,
                       struct row_cursor start, double joules, double *row_seconds)
{
    double length_seconds = start.unclaimed_seconds;
    double modelled_joules = 0;
    int index = 0;
    double seconds = 0;
    for (struct row_cursor cursor = start; row_cursor_next(&cursor, &index, &seconds);) {
        row_seconds[index] += seconds;
        modelled_joules += seconds * (fit->watts[index] + TRACE_WATTS);
    }
    if (!(modelled_joules > 0)) {
        ledger->accounts.items[OUTSIDE_ACCOUNT].joules += joules;
        return;
    }
    for (struct row_cursor cursor = start; row_cursor_next(&cursor, &index, &seconds);) {
        struct energy_account *account = &ledger->accounts.items[index];
        double own_seconds = row_seconds[index];
        double part = joules * own_seconds * (fit->watts[index] + TRACE_WATTS) / modelled_joules;
        row_seconds[index] = 0;
        account->seconds += own_seconds;
        account->joules += part;
        if (fit->pooled[index])
            account->guessed_joules += part * (1 - own_seconds / length_seconds);
    }
}

static bool charge_rows(struct energy_ledger *ledger, const struct step_window *window,
                        const struct power_fit *fit)
{
    double *row_seconds = calloc(window->account_count, sizeof *row_seconds);
    if (!row_seconds)
        return false;
    struct row_cursor cursor = {.timeline = window->timeline};
    for (size_t row = 0; row < window->rows; row++) {
        row_cursor_move(&cursor, fit->edges_seconds[row], fit->edges_seconds[row + 1]);
        if (!isnan(window->steps[row + 1].joules))
            charge_row(ledger, fit, cursor, window->steps[row + 1].joules, row_seconds);
    }
    free(row_seconds);
    ledger->delay_seconds = fit->delay_seconds;
    ledger->delay_found = fit->delay_found;
    ledger->steps.count -= window->rows;
    memmove(ledger->steps.items, ledger->steps.items + window->rows,
            ledger->steps.count * sizeof *ledger->steps.items);
    return true;
}

enum window_use { ESTIMATE_WATTS, SETTLE };

static bool use_window(struct energy_ledger *ledger, const struct timeline *timeline,
                       size_t step_count, enum window_use use)
{
    if (step_count < 2)
        return true;
    if (!open_accounts(ledger, timeline))
        return false;
    struct step_window window = {timeline,
                                 ledger->steps.items,
                                 step_count - 1,
                                 ledger->accounts.count,
                                 ledger->delay_seconds,
                                 ledger->delay_found};
    struct power_fit fit;
    bool ok = fit_power(&window, &fit) && (use != SETTLE || charge_rows(ledger, &window, &fit));
    for (size_t i = 0; ok && i < window.account_count; i++) {
        struct energy_account *account = &ledger->accounts.items[i];
        account->watts = fit.pooled[i] && account->joules > 10 * account->guessed_joules
                             ? account->joules / account->seconds
                             : fit.watts[i];
    }
    if (ok)
        ledger->period_seconds = fit.period_seconds;
    ledger->revisions++;
    power_fit_free(&fit);
    return ok;
}

/* A step can lie a little later than it was seen, so the newest waits for more of the timeline. */
static size_t steps_ready(const struct energy_ledger *ledger, double now_seconds)
{
    size_t count = ledger->steps.count;
    while (count && ledger->steps.items[count - 1].seconds + ledger->period_seconds > now_seconds)
        count--;
    return count;
}

static bool update_ledger(struct energy_ledger *ledger, const struct timeline *timeline,
                          double now_seconds)
{
    size_t ready = steps_ready(ledger, now_seconds);
    if (ready > ATTRIBUTION_WINDOW_STEPS || timeline->count >= TIMELINE_LIMIT) {
        ledger->estimated_steps = ATTRIBUTION_WINDOW_STEPS;
        return use_window(ledger, timeline, ready, SETTLE);
    }
    if (ready < FIRST_ESTIMATE_STEPS || ready < 2 * ledger->estimated_steps)
        return true;
    ledger->estimated_steps = ready;
    return use_window(ledger, timeline, ready, ESTIMATE_WATTS);
}

/* If a sensor lags so far that the timeline stays crowded, the outside gets what is dropped. */
static void drop_stretches(struct timeline *timeline, double needed_seconds)
{
    size_t dropped = timeline->count >= TIMELINE_LIMIT ? timeline->count - TIMELINE_LIMIT / 2 : 0;
    while (dropped < timeline->count && timeline->items[dropped].end_seconds < needed_seconds)
        dropped++;
    if (dropped <= timeline->count / 4)
        return;
    timeline->count -= dropped;
    memmove(timeline->items, timeline->items + dropped, timeline->count * sizeof *timeline->items);
}

bool attribution_update(struct timeline *timeline, double now_seconds,
                        struct energy_ledger *ledgers, size_t ledger_count)
{
    double oldest_seconds = now_seconds;
    for (size_t i = 0; i < ledger_count; i++) {
        if (!update_ledger(&ledgers[i], timeline, now_seconds))
            return false;
        if (ledgers[i].steps.count)
            oldest_seconds = fmin(oldest_seconds, ledgers[i].steps.items[0].seconds);
    }
    drop_stretches(timeline, oldest_seconds - LONGEST_DELAY_SECONDS);
    return true;
}

bool ledger_close(struct energy_ledger *ledger, const struct timeline *timeline)
{
    return use_window(ledger, timeline, ledger->steps.count, SETTLE);
}

void ledger_free(struct energy_ledger *ledger)
{
    ARRAY_FREE(&ledger->steps);
    ARRAY_FREE(&ledger->accounts);
}
