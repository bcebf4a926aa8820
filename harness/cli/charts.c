#include "cli/charts.h"

#include <strings.h>

#include "base/text.h"
#include "cli/messages.h"
#include "plot/image_format.h"
#include "plot/publish.h"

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

bool write_gallery(const struct gallery *gallery, const char *folder, struct chart_choice choice,
                   const char **main_picture, struct error *error)
{
    *main_picture = NULL;
    if (!publish_texts(gallery, folder, error))
        return false;
    struct error trouble;
    if (!choice.none && !publish_pictures(gallery, folder, IMAGE_SVG | choice.extra_formats,
                                          main_picture, &trouble))
        report_warning("%s", trouble.message);
    return true;
}

const char *write_charts(const struct result *result, const char *folder,
                         struct chart_choice choice)
{
    struct named_result source = {"", result};
    struct gallery gallery;
    struct error error;
    const char *main_picture = NULL;
    if (!gallery_make(&gallery, &(struct gallery_request){&source, .result_count = 1}, &error) ||
        !write_gallery(&gallery, folder, choice, &main_picture, &error))
        report_warning("no charts: %s", error.message);
    gallery_free(&gallery);
    return main_picture;
}
