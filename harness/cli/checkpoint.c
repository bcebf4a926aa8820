#include "cli/checkpoint.h"

#include <math.h>

#include "base/clock.h"
#include "cli/messages.h"
#include "fit/fit.h"
#include "record/result_json.h"

static const double INTERVAL_SECONDS = 2;
/* A slow file system gets fewer checkpoints. */
static const double MOST_SHARE_OF_TIME = 0.02;

bool checkpoint_is_due(const struct checkpoint *checkpoint)
{
    return checkpoint->path && clock_seconds() >= checkpoint->due_seconds;
}

void checkpoint_store(struct checkpoint *checkpoint, struct result *result)
{
    double start = clock_seconds();
    struct error error;
    if (!(fit_result(result, &error) && result_save(result, checkpoint->path, &error)) &&
        !checkpoint->has_warned) {
        report_warning("%s; the run goes on, and will try again", error.message);
        checkpoint->has_warned = true;
    }
    result_free(result);
    double now = clock_seconds();
    checkpoint->due_seconds = now + fmax(INTERVAL_SECONDS, (now - start) / MOST_SHARE_OF_TIME);
}
