#include "cli/charts.h"

#include <strings.h>

#include "base/text.h"
#include "cli/messages.h"
#include "plot/image_format.h"

bool flag_charts(const char *value, void *target, struct error *error)
{
    struct chart_choice *choice = target;
    *choice = (struct chart_choice){.none = strcasecmp(value, "none") == 0};
    for (const char *rest = value; !choice->none; rest++) {
        size_t length = strcspn(rest, ",");
        const char *name = text_intern_span(rest, length);
        if (strcasecmp(name, "png") == 0)
            choice->extra_formats |= IMAGE_PNG;
        else if (strcasecmp(name, "pdf") == 0)
            choice->extra_formats |= IMAGE_PDF;
        else if (strcasecmp(name, "svg") != 0)
            return error_set(error, ERROR_INPUT, "'%s' is not svg, png or pdf (or none, alone)",
                             name);
        rest += length;
        if (!*rest)
            break;
    }
    return true;
}

const char *write_charts(const struct result *result, const char *folder,
                         struct chart_choice choice)
{
    (void)result;
    if (!choice.none)
        report_warning("this build draws no charts in %s", folder);
    return NULL;
}
