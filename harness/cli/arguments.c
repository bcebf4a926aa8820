#include "cli/arguments.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/messages.h"

enum { MOST_FLAGS = 64, HELP_COLUMN = 26 };

static void print_flag(const struct flag *flag)
{
    const char *value = text_or(flag->value_name, "");
    const char *names =
        flag->short_name ? text_format("%s, %s", flag->short_name, flag->name) : flag->name;
    const char *form = text_format("%s%s%s", names, *value && *value != '[' ? " " : "", value);
    printf("  %-*s %s\n", HELP_COLUMN - 3, form, flag->help);
}

static void print_help(const struct syntax *syntax)
{
    const struct command *command = syntax->command;
    printf("usage: ert %s %s\n\n%s\n\n", command == &run_command ? "[run]" : command->name,
           command->usage, command->summary);
    for (size_t i = 0; i < syntax->flag_count; i++)
        if (syntax->flags[i].help)
            print_flag(&syntax->flags[i]);
    print_flag(&(struct flag){.name = "--help", .short_name = "-h", .help = "show this help"});
    if (syntax->details)
        printf("\n%s\n", syntax->details);
}

static const struct flag *find_flag(const struct syntax *syntax, const char *name,
                                    struct error *error)
{
    const char *names[MOST_FLAGS] = {"--help"};
    size_t count = 1;
    for (size_t i = 0; i < syntax->flag_count; i++) {
        const struct flag *flag = &syntax->flags[i];
        if (text_equal(flag->name, name) || text_equal(flag->short_name, name))
            return flag;
        if (count < MOST_FLAGS)
            names[count++] = flag->name;
    }
    const char *likely = text_closest(name, names, count);
    error_record(error, ERROR_INPUT, "unknown flag %s%s", name,
                 likely ? text_format(" (did you mean %s?)", likely) : " (--help lists them)");
    return NULL;
}

/* Moves `*next` past the flag's value, if that is a separate argument. */
static bool apply_flag(const struct syntax *syntax, const char *argument, char ***next,
                       struct error *error)
{
    const char *equals = strchr(argument, '=');
    const char *name = equals ? text_intern_span(argument, (size_t)(equals - argument)) : argument;
    const struct flag *flag = find_flag(syntax, name, error);
    if (!flag)
        return false;
    const char *value = equals ? equals + 1 : NULL;
    if (value && !flag->value_name)
        return error_set(error, ERROR_INPUT, "%s takes no value", name);
    if (!value && flag->value_name && flag->value_name[0] != '[') {
        if (!**next || text_starts_with(**next, "--"))
            return error_set(error, ERROR_INPUT, "%s needs a value (%s)", name, flag->value_name);
        value = *(*next)++;
    }
    return flag->parse(value, flag->target, error) || error_prefix(error, "%s", name);
}

struct operands parse_arguments(const struct syntax *syntax, int argument_count, char **arguments)
{
    struct operands operands = {.items = arguments};
    bool flags_allowed = true;
    for (char **next = arguments; next < arguments + argument_count;) {
        char *argument = *next++;
        struct error error;
        if (!flags_allowed || argument[0] != '-' || !argument[1]) {
            operands.items[operands.count++] = argument;
            flags_allowed = flags_allowed && !syntax->operand_stops_flags;
        } else if (text_equal(argument, "--")) {
            flags_allowed = false;
        } else if (text_equal(argument, "--help") || text_equal(argument, "-h")) {
            print_help(syntax);
            exit(STATUS_DONE);
        } else if (!apply_flag(syntax, argument, &next, &error)) {
            exit(report_error(&error));
        }
    }
    operands.items[operands.count] = NULL;
    return operands;
}

bool flag_switch(const char *value, void *target, struct error *error)
{
    (void)value, (void)error;
    *(bool *)target = true;
    return true;
}

bool flag_text(const char *value, void *target, struct error *error)
{
    *(const char **)target = value;
    return !text_empty(value) || error_set(error, ERROR_INPUT, "the value is empty");
}

bool flag_words(const char *value, void *target, struct error *error)
{
    const char **words = target;
    size_t count = 0;
    for (const char *at = value + strspn(value, ", "); *at; at += strspn(at, ", "), count++) {
        size_t length = strcspn(at, ", ");
        *words = words_add(*words, text_intern_span(at, length));
        at += length;
    }
    return count || error_set(error, ERROR_INPUT, "the list is empty");
}

bool flag_positive(const char *value, void *target, struct error *error)
{
    char *end = NULL;
    double number = strtod(value, &end);
    if (*end || !isfinite(number) || number <= 0)
        return error_set(error, ERROR_INPUT, "'%s' is not a positive number", value);
    *(double *)target = number;
    return true;
}

bool flag_duration(const char *value, void *target, struct error *error)
{
    char *unit = NULL;
    double seconds = strtod(value, &unit);
    seconds *= text_equal(unit, "h") ? 3600 : text_equal(unit, "m") ? 60 : 1;
    if ((*unit && !words_contain("s m h", unit)) || !isfinite(seconds) || seconds <= 0)
        return error_set(error, ERROR_INPUT, "'%s' is not a time such as 90, 90s, 5m or 1h", value);
    *(double *)target = seconds;
    return true;
}
