#include "base/array.h"
#include "base/text.h"
#include "tests/support/unit.h"

TEST(equal_texts_are_interned_once)
{
    const char *first = text_format("name %d", 0);
    for (int i = 0; i < 5000; i++)
        assert_int_equal(strtol(text_format("name %d", i) + 5, NULL, 10), i);
    assert_ptr_equal(first, text_intern("name 0"));
    assert_ptr_equal(first, text_intern_span("name 012", 6));
}

TEST(words_match_whole)
{
    const char *words = words_add(words_add(words_add(NULL, "fp16"), "noisy"), "fp16");
    assert_string_equal(words, "fp16 noisy");
    assert_true(words_contain(words, "noisy"));
    assert_false(words_contain(words, "fp1"));
    assert_false(words_contain(words, ""));
}

TEST(a_misspelling_finds_its_word)
{
    const char *const flags[] = {"--threads", "--streams", "--quick"};
    assert_string_equal(text_closest("--treads", flags, COUNT_OF(flags)), "--threads");
    assert_null(text_closest("--banana", flags, COUNT_OF(flags)));
}

TEST(stray_bytes_and_controls_are_replaced)
{
    char *valid = text_valid_copy("\xC3\xA9\n\xFF\xED\xA0");
    assert_string_equal(valid, "\xC3\xA9\n\xEF\xBF\xBD\xEF\xBF\xBD\xEF\xBF\xBD");
    char *printable = text_printable_copy("\x1B[m\xC2\x9B");
    assert_string_equal(printable, "\xEF\xBF\xBD[m\xEF\xBF\xBD");
    free(printable);
    printable = text_printable_copy((const char[]){'\xE2', '\x80', '\xAE', 0});
    assert_string_equal(printable, "\xEF\xBF\xBD");
    free(valid);
    free(printable);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_texts_are_interned_once),
        cmocka_unit_test(words_match_whole),
        cmocka_unit_test(a_misspelling_finds_its_word),
        cmocka_unit_test(stray_bytes_and_controls_are_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
