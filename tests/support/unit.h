/* cmocka, with the headers that it expects before it, and checks for doubles and errors. */
#ifndef ERT_TESTS_UNIT_H
#define ERT_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_between(value, low, high) \
    do { \
        double seen_ = (value); \
        if (!(seen_ >= (low) && seen_ <= (high))) \
            fail_msg("%s is %.9g, not in %.9g to %.9g", #value, seen_, (double)(low), \
                     (double)(high)); \
    } while (0)

#define assert_close(value, expected, relative) \
    assert_between(value, (expected)-fabs((double)(expected)) * (relative), \
                   (expected) + fabs((double)(expected)) * (relative))

#define assert_ok(call, error) \
    do { \
        if (!(call)) \
            fail_msg("%s: %s", #call, (error).message); \
    } while (0)

#define assert_contains(text, part) \
    do { \
        if (!strstr(text, part)) \
            fail_msg("\"%s\" lacks \"%s\"", text, part); \
    } while (0)

#endif
