/* The small parsers. Each refuses the others' texts at once, so they share the input. */
#include "tests/fuzz/fuzzing.h"

#include "base/text.h"
#include "fit/stated_caches.h"
#include "formats/lbnl_config.h"
#include "meters/counters/recipe.h"
#include "meters/variorum_json.h"
#include "record/path_pattern.h"

static struct error error;

static void parse_flag_values(const char *text)
{
    double bytes = 0;
    if (parse_size(text, &bytes, &error))
        format_size(bytes);
    struct int_list list = {0};
    parse_int_list(text, 1, 65536, &list, &error);
    ARRAY_FREE(&list);
    stated_caches_parse(text, &(struct level_map){0}, &error);
}

static void match_pattern(const char *text)
{
    const char *const names[] = {"solve", "", "a/b\xFF", "a/\xC3\xA9[0]", text};
    struct profile profile = {0};
    int parent = NO_REGION;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        parent = profile_child(&profile, parent, names[i], REGION_PLAIN, "cpu");
    bool matches[COUNT_OF(names)];
    if (profile_finish(&profile, &error))
        path_pattern_select(text, &profile, matches, &error);
    profile_free(&profile);
}

static void parse_configuration(const char *text)
{
    struct lbnl_config config = {0};
    struct result result = result_blank();
    lbnl_config_recognise(text);
    if (lbnl_config_parse(text, &config, &error))
        lbnl_config_set_data_sheet(&config, "host", "cpu", &result, &error);
    result_free(&result);
    lbnl_config_free(&config);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    parse_flag_values(text);
    match_pattern(text);
    parse_configuration(text);
    struct variorum_figures figures = {0};
    variorum_parse(text, &figures);
    ARRAY_FREE(&figures);
    struct recipe recipe;
    if (recipe_read(&recipe, saved_as("recipe.json", data, size), &error))
        for (int quantity = 0; quantity < QUANTITY_COUNT; quantity++)
            recipe_formula(&recipe, quantity);
    free(text);
    return 0;
}
