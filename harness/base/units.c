#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/text.h"

static const char SIZE_PREFIXES[] = "KMGT";
static const double LARGEST_SIZE = 0x1p60;
enum { LONGEST_LIST = 65536 };

bool parse_size(const char *text, double *bytes, struct error *error)
{
    char *end = NULL;
    double value = strtod(text, &end);
    bool decimal = end > text && end == text + strspn(text, "0123456789.eE+");
    const char *unit = end + strspn(end, " ");
    const char *prefix = *unit ? strchr(SIZE_PREFIXES, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        value *= pow(KIB, (double)(prefix - SIZE_PREFIXES + 1));
        unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    }
    if (!decimal || (*unit && strcasecmp(unit, "B") != 0) || value < 1 || value > LARGEST_SIZE)
        return error_set(error, ERROR_INPUT, "'%s' is not a size such as 4096, 32K or 1.5G", text);
    *bytes = floor(value);
    return true;
}

bool parse_int(const char *text, int minimum, int maximum, int *value, struct error *error)
{
    char *end = NULL;
    long long number = strtoll(text, &end, 10);
    if (end == text || end[strspn(end, " \t")])
        return error_set(error, ERROR_INPUT, "'%s' is not a whole number", text);
    if (number < minimum || number > maximum)
        return error_set(error, ERROR_INPUT, "%s is outside the range %d to %d", text, minimum,
                         maximum);
    *value = (int)number;
    return true;
}

bool int_list_contains(const struct int_list *list, int value)
{
    ARRAY_EACH (item, list)
        if (*item == value)
            return true;
    return false;
}

bool int_list_add(struct int_list *list, int value)
{
    size_t at = list->count;
    while (at && list->items[at - 1] > value)
        at--;
    if (at && list->items[at - 1] == value)
        return true;
    if (!ARRAY_APPEND(list, value))
        return false;
    memmove(&list->items[at + 1], &list->items[at], (list->count - 1 - at) * sizeof value);
    list->items[at] = value;
    return true;
}

static bool add_range(char *range, int minimum, int maximum, struct int_list *list,
                      struct error *error)
{
    range += strspn(range, " \t");
    if (!*range)
        return error_set(error, ERROR_INPUT, "an item is empty; a list looks like 1,2,4-8");
    char *dash = strchr(range + 1, '-');
    if (dash && !dash[1])
        return error_set(error, ERROR_INPUT, "the range '%s' has no end", range);
    if (dash)
        *dash = '\0';
    int first = 0;
    int last = 0;
    if (!parse_int(range, minimum, maximum, &first, error) ||
        !parse_int(dash ? dash + 1 : range, minimum, maximum, &last, error))
        return false;
    if (last < first)
        return error_set(error, ERROR_INPUT, "the range %d-%d runs backwards", first, last);
    for (long value = first; value <= last; value++) {
        if (!int_list_add(list, (int)value))
            return error_out_of_memory(error);
        if (list->count > LONGEST_LIST)
            return error_set(error, ERROR_INPUT, "a list holds at most %d numbers", LONGEST_LIST);
    }
    return true;
}

bool parse_int_list(const char *text, int minimum, int maximum, struct int_list *list,
                    struct error *error)
{
    char *copy = strdup(text);
    if (!copy)
        return error_out_of_memory(error);
    list->count = 0;
    bool ok = true;
    for (char *rest = copy; ok && rest;)
        ok = add_range(strsep(&rest, ","), minimum, maximum, list, error);
    free(copy);
    return ok;
}

const char *format_size(double bytes)
{
    if (!isfinite(bytes))
        return "-";
    size_t power = 0;
    for (; bytes >= KIB && power < strlen(SIZE_PREFIXES); power++)
        bytes /= KIB;
    const char *number = text_format("%.*g", bytes < 999.5 ? 3 : 4, bytes);
    return power ? text_format("%s %ciB", number, SIZE_PREFIXES[power - 1])
                 : text_format("%s B", number);
}

const char *format_figure(double value)
{
    if (!isfinite(value))
        return "-";
    if (value == 0)
        return "0";
    /* The factor makes 99.97 print as 100, not 100.0. */
    int decimals = 2 - (int)floor(log10(fabs(value) * 1.0005));
    return text_format("%.*f", decimals < 0 ? 0 : decimals > 12 ? 12 : decimals, value);
}
