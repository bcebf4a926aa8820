#include "meters/tracker.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"

enum { INTERVALS_FOR_A_PERIOD = 3 };

static const double SHORTEST_GAP_SECONDS = 0.00025; /* RAPL updates every millisecond */
static const double LONGEST_GAP_SECONDS = 0.1;
static const double IMPOSSIBLE_WATTS = 1e5;   /* for any one sensor */
static const double UNSURPRISING_WATTS = 2e3; /* for one that wraps: a package, or its DRAM */

struct tracker tracker_start(const struct channel *channel, double interval_seconds)
{
    return (struct tracker){
        .channel = channel,
        .interval_seconds = interval_seconds,
        .period_seconds = channel->period_watched ? channel->period_seconds : NAN,
        .value = NAN,
        .read_seconds = NAN,
        .change_seconds = NAN,
    };
}

/* Such a sensor has a fresh value whenever it is read, so its steps need no catching. */
static bool is_fast(const struct tracker *tracker)
{
    return tracker->period_seconds <= tracker->interval_seconds / 2;
}

static void learn_interval(struct tracker *tracker, double seconds)
{
    tracker->intervals[tracker->interval_count++ % TRACKER_INTERVALS] = seconds;
    if (tracker->interval_count < INTERVALS_FOR_A_PERIOD)
        return;
    double sorted[TRACKER_INTERVALS];
    size_t count = tracker->interval_count;
    count = count < TRACKER_INTERVALS ? count : TRACKER_INTERVALS;
    memcpy(sorted, tracker->intervals, sizeof sorted);
    tracker->period_seconds = median_in_place(sorted, count);
}

/* Returns when the change happened. A slow read is one that waited for the update to finish
 * (15 ms in NVML), so readings are dated by their beginnings. */
static double note_change(struct tracker *tracker, double begin_seconds)
{
    double unseen_seconds = begin_seconds - tracker->read_seconds;
    double seconds = begin_seconds - fmin(unseen_seconds, tracker->period_seconds) / 2;
    /* After a rest, a fast sensor's interval is only the length of the rest. */
    if (tracker->moved && (tracker->seen_still || !is_fast(tracker)))
        learn_interval(tracker, seconds - tracker->change_seconds);
    tracker->change_was_caught = tracker->seen_still;
    tracker->seen_still = false;
    tracker->change_seconds = seconds;
    return seconds;
}

/* NaN where the counter was reset, jumped, or may have wrapped more than once. */
static double counted_joules(const struct tracker *tracker, double value, double elapsed_seconds)
{
    double wrap_joules = tracker->channel->wrap_joules;
    double joules = value - tracker->value;
    double most_watts = IMPOSSIBLE_WATTS;
    if (joules < 0) {
        joules += wrap_joules;
        most_watts = fmax(UNSURPRISING_WATTS, 4 * tracker->recent_watts);
    }
    if (joules < 0 || joules > most_watts * (elapsed_seconds + LONGEST_GAP_SECONDS))
        return NAN;
    return wrap_joules > 0 && tracker->recent_watts * elapsed_seconds > wrap_joules ? NAN : joules;
}

static bool step_counter(struct tracker *tracker, double value, double begin_seconds,
                         struct energy_step *step)
{
    if (value == tracker->value) {
        tracker->seen_still = true;
        return false;
    }
    double elapsed_seconds = begin_seconds - tracker->change_seconds;
    double joules = counted_joules(tracker, value, elapsed_seconds);
    step->after_gap = !tracker->moved || isnan(joules);
    step->seconds = note_change(tracker, begin_seconds);
    if (!step->after_gap) {
        tracker->joules += joules;
        /* A reading may come just after the last, so the time is taken as at least an interval. */
        tracker->recent_watts = joules / fmax(elapsed_seconds, tracker->interval_seconds);
    }
    tracker->moved = true;
    return true;
}

/* Sensors report the mean of the time just past, so each reading stands for the gap before it. */
static bool step_level(struct tracker *tracker, double watts, double begin_seconds,
                       struct energy_step *step)
{
    if (watts != tracker->value)
        note_change(tracker, begin_seconds);
    else
        tracker->seen_still = true;
    if (watts <= 0 && !tracker->moved)
        return false;
    step->after_gap = !tracker->moved;
    step->seconds = begin_seconds;
    if (!step->after_gap)
        tracker->joules += watts * (begin_seconds - tracker->read_seconds);
    tracker->moved = true;
    return true;
}

static double next_reading(const struct tracker *tracker, double now)
{
    const struct channel *channel = tracker->channel;
    double period = tracker->period_seconds;
    if (channel->unit == CHANNEL_WATTS)
        return now + fmax(tracker->interval_seconds,
                          fmin(channel->period_seconds / 2, LONGEST_GAP_SECONDS));
    if (isnan(tracker->value))
        return now + LONGEST_GAP_SECONDS / 10;
    if (is_fast(tracker))
        return now + tracker->interval_seconds;
    double waited = now - tracker->change_seconds;
    if (isnan(period)) {
        double gap = fmax(waited, channel->period_seconds) / 25;
        return now + fmin(fmax(gap, SHORTEST_GAP_SECONDS), LONGEST_GAP_SECONDS);
    }
    double gap = fmax(fmax(period, waited) / 25, tracker->interval_seconds / 10);
    double rest = tracker->change_was_caught ? 0.85 * period - waited : 0;
    return now + fmin(fmax(gap, rest), LONGEST_GAP_SECONDS);
}

bool tracker_feed(struct tracker *tracker, double value, double begin_seconds, double end_seconds,
                  struct energy_step *step)
{
    bool stepped = false;
    if (isfinite(value) && value >= 0) {
        if (isnan(tracker->value)) {
            tracker->change_seconds = tracker->read_seconds = begin_seconds;
            tracker->value = value;
        }
        stepped = tracker->channel->unit == CHANNEL_WATTS
                      ? step_level(tracker, value, begin_seconds, step)
                      : step_counter(tracker, value, begin_seconds, step);
        tracker->value = value;
        tracker->read_seconds = begin_seconds;
    }
    if (stepped) {
        step->uncertainty_seconds = end_seconds - step->seconds;
        step->joules = tracker->joules;
    }
    tracker->due_seconds = next_reading(tracker, begin_seconds);
    return stepped;
}

void tracker_store(const struct tracker *tracker, struct channel *channel)
{
    if (tracker->moved)
        channel->health = CHANNEL_MOVING;
    /* A level that holds still hides updates, so its changes tell only the longest period. */
    if (isnan(tracker->period_seconds) || channel->unit == CHANNEL_WATTS)
        return;
    channel->period_seconds = tracker->period_seconds;
    channel->period_watched = true;
}
