/* A machine with no PMU still has events that the real PAPI counts exactly: page faults for each
 * thread, and software-defined events, whose values a test sets. */
#ifndef ERT_TESTS_COUNTER_BED_H
#define ERT_TESTS_COUNTER_BED_H

#include <stdbool.h>

#define PAGE_FAULTS "perf::PAGE-FAULTS"
#define DEFINED_EVENT "sde:::BED::VALUE"

extern long long defined_event_value;

/* Call it first. `module_folder` is under the build folder. */
void counter_bed_start(const char *module_folder);

/* For cmocka: each test has an empty cache folder and no recipe file. */
int counter_bed_set_up(void **state);
int counter_bed_tear_down(void **state);
#define BED_TEST(name) \
    cmocka_unit_test_setup_teardown(name, counter_bed_set_up, counter_bed_tear_down)

/* Writes the recipe file and selects it; returns its path. */
const char *use_recipe(const char *json);
void write_text(const char *path, const char *text);

/* Skips the test unless PAPI counts this event here. */
void need_event(const char *name);

/* Takes that many page faults on the calling thread. */
void touch_pages(long count);

#endif
