#include "base/statistics.h"
#include "base/units.h"
#include "tests/support/unit.h"

TEST(sizes_are_powers_of_1024)
{
    struct error error;
    double bytes = 0;
    assert_ok(parse_size("1.5m", &bytes, &error), error);
    assert_close(bytes, 1.5 * MIB, 0);
    assert_ok(parse_size("2GiB", &bytes, &error), error);
    assert_close(bytes, 2 * GIB, 0);
    const char *const bad[] = {"", "K", "-1K", "0", "nan", "inf", "0x10", "1Q", "1KK", "1e30"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_size(bad[i], &bytes, &error));
}

TEST(lists_are_sorted_and_checked)
{
    struct error error;
    struct int_list list = {0};
    assert_ok(parse_int_list("8, 1,3-5,4", 1, 9, &list, &error), error);
    assert_int_equal(list.count, 5);
    assert_memory_equal(list.items, ((int[]){1, 3, 4, 5, 8}), 5 * sizeof(int));
    const char *const bad[] = {"", "1,", "0", "-1", "10", "5-3", "2-", "1.5", "1-2-3", "x"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_int_list(bad[i], 1, 9, &list, &error));
    ARRAY_FREE(&list);
}

TEST(figures_keep_three_digits)
{
    assert_string_equal(format_figure(99.97), "100");
    assert_string_equal(format_figure(0.06251), "0.0625");
    assert_string_equal(format_figure(33456.7), "33457");
    assert_string_equal(format_figure(NAN), "-");
    assert_string_equal(format_size(1000 * KIB), "1000 KiB");
    assert_string_equal(format_size(1.25 * MIB), "1.25 MiB");
}

TEST(spread_is_the_interquartile_range_over_the_median)
{
    double values[] = {100, 4, 2, 3, 1};
    assert_close(median_in_place(values, COUNT_OF(values)), 3, 0);
    assert_close(sorted_spread(values, COUNT_OF(values)), 2.0 / 3, 1e-12);
    assert_true(isnan(sorted_spread(values, 1)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_powers_of_1024),
        cmocka_unit_test(lists_are_sorted_and_checked),
        cmocka_unit_test(figures_keep_three_digits),
        cmocka_unit_test(spread_is_the_interquartile_range_over_the_median),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
