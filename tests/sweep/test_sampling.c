/* The sampling engine, on a device whose times are scripted. */
#include "sweep/sweep.h"
#include "tests/support/unit.h"

enum { STEADY, DISTURBED, ONE_FLUKE, WRONG_OUTPUT, BREAKS_LATER, SLOWS_DOWN, JOB_COUNT };
static const double FLOPS_PER_SECOND = 1e10;

static int runs[JOB_COUNT], visits[JOB_COUNT], total_visits, stop_after_visits;
static volatile sig_atomic_t stop;

static bool plan_jobs(struct device *device, bool sustained, struct plan *plan,
                      struct result *result, struct error *error)
{
    (void)device, (void)sustained, (void)result;
    for (size_t recipe = 0; recipe < JOB_COUNT; recipe++) {
        /* Long enough that the engine's real time never uses up a job's budget. */
        struct job job = {.point = point_blank(), .recipe = recipe, .sample_seconds = 100};
        job.point.role = ROLE_COMPUTE;
        job.point.mode = MODE_BURST;
        if (!ARRAY_APPEND(plan, job))
            return error_out_of_memory(error);
    }
    return true;
}

static bool verify(struct device *device, const struct job *job, struct error *error)
{
    (void)device;
    return job->recipe != WRONG_OUTPUT || error_set(error, ERROR_FAILED, "wrong output");
}

static bool prepare(struct device *device, struct job *job, struct error *error)
{
    (void)device;
    stop = ++total_visits == stop_after_visits;
    return ++visits[job->recipe] < 3 || job->recipe != BREAKS_LATER ||
           error_set(error, ERROR_FAILED, "out of device memory");
}

static bool run(struct device *device, const struct job *job, uint64_t amount,
                struct sample *sample, struct error *error)
{
    (void)device, (void)error;
    int number = ++runs[job->recipe];
    double slowdown = 1;
    if (job->recipe == DISTURBED && total_visits / JOB_COUNT % 3 == 0)
        slowdown = 3;
    if (job->recipe == ONE_FLUKE && number == 61)
        slowdown = 0.8;
    if (job->recipe == SLOWS_DOWN && visits[SLOWS_DOWN] > 8)
        slowdown = 1.1;
    double flops = 1e6 * (double)amount;
    *sample = (struct sample){flops, 0, slowdown * flops / FLOPS_PER_SECOND, 2.5};
    return true;
}

static struct result sweep_scripted_device(int stop_after)
{
    static const struct device_functions FUNCTIONS = {plan_jobs, verify, prepare, run, NULL, NULL};
    struct device device = {&FUNCTIONS, device_info_blank()};
    struct sweep_options options = {.energy = ENERGY_SKIPPED};
    struct result result = result_blank();
    struct sweep sweep;
    struct error error;
    memset(runs, 0, sizeof runs);
    memset(visits, 0, sizeof visits);
    stop = total_visits = 0;
    stop_after_visits = stop_after;
    assert_ok(sweep_plan(&sweep, &device, &options, &result, &error), error);
    assert_ok(sweep_run(&sweep, (struct sweep_control){.stop = &stop}, &result, &error), error);
    sweep_free(&sweep);
    return result;
}

TEST(a_disturbance_spoils_samples_and_not_roofs)
{
    struct result result = sweep_scripted_device(0);
    const struct point *points = result.points.items;
    assert_int_equal(result.points.count, JOB_COUNT);
    for (int job = STEADY; job <= ONE_FLUKE; job++)
        assert_close(points[job].flops / points[job].seconds, FLOPS_PER_SECOND, 1e-9);
    assert_string_equal(points[ONE_FLUKE].stopped, "pass limit");
    assert_between(points[STEADY].seconds, 70, 140);
    assert_close(points[STEADY].clock_ghz, 2.5, 0);
    assert_string_equal(points[STEADY].stopped, "converged");
    assert_string_equal(points[STEADY].flags, "");
    assert_between(points[DISTURBED].spread, 1, 3);
    assert_string_equal(points[SLOWS_DOWN].flags, "noisy");
    result_free(&result);
}

TEST(a_failed_point_keeps_its_reason_and_has_no_time)
{
    struct result result = sweep_scripted_device(0);
    const struct point *points = result.points.items;
    assert_string_equal(points[WRONG_OUTPUT].failure, "wrong output");
    assert_int_equal(runs[WRONG_OUTPUT], 0);
    assert_string_equal(points[BREAKS_LATER].failure, "out of device memory");
    assert_false(point_is_measured(&points[BREAKS_LATER]));
    bool noted = false;
    ARRAY_EACH (note, &result.notes)
        noted = noted || strstr(note->text, "2 of 6 points were not measured");
    assert_true(noted);
    result_free(&result);
}

TEST(an_interrupted_sweep_keeps_what_it_has)
{
    struct result result = sweep_scripted_device(2);
    assert_int_equal(result.points.count, 2);
    assert_true(point_is_measured(&result.points.items[1]));
    assert_string_equal(result.points.items[1].stopped, "interrupted");
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_disturbance_spoils_samples_and_not_roofs),
        cmocka_unit_test(a_failed_point_keeps_its_reason_and_has_no_time),
        cmocka_unit_test(an_interrupted_sweep_keeps_what_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
