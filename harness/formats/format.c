#include "formats/format.h"

#include "base/text.h"

const struct format *const FORMATS[] = {
#define ENTRY(name) &name##_format,
#include "formats.inc"
#undef ENTRY
    NULL,
};

const struct format *format_recognising(const struct source *source)
{
    /* ert's own files may quote any other tool's text, so they are asked first. */
    if (json_format.recognise(source))
        return &json_format;
    for (const struct format *const *format = FORMATS; *format; format++)
        if ((*format)->recognise && (*format)->recognise(source))
            return *format;
    return NULL;
}

const struct format *format_writing(const char *name)
{
    for (const struct format *const *format = FORMATS; *format; format++)
        if ((*format)->write && text_equal((*format)->name, name))
            return *format;
    return NULL;
}
