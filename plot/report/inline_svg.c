#include "plot/report/inline_svg.h"

#include "plot/palette.h"
#include "plot/report/html.h"

/* From the middle of a line of text down to its baseline, as gnuplot has it. */
static const double BASELINE_SHARE = 0.325;

/* Of size 1, around the origin. */
static const char *const MARKER_PATHS[] = {[MARKER_CIRCLE] = "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
                                           [MARKER_SQUARE] = "M-1-1h2v2h-2z",
                                           [MARKER_TRIANGLE] = "M0-1.33l1.33 2h-2.66z",
                                           [MARKER_DIAMOND] = "M0-1.41L1.41 0L0 1.41L-1.41 0z",
                                           [MARKER_WEDGE] = "M0 1.33l1.33-2h-2.66z"};

static void write_line_style(FILE *stream, struct pen pen)
{
    static const char *const DASHES[] = {"none", "6 4", "1.8 3"};
    fprintf(stream,
            " fill=\"none\" stroke=\"#%06X\" stroke-width=\"%g\" stroke-dasharray=\"%s\"/>\n",
            pen.colour, pen.width, DASHES[pen.dash]);
}

static void write_mark(FILE *stream, struct pen pen, struct vector at, const char *detail)
{
    fprintf(stream, "<g transform=\"translate(%.1f %.1f) scale(%.2f)\"", at.x, at.y,
            marker_size(pen));
    html_detail(stream, detail);
    fprintf(stream, "><path d=\"%s\" fill=\"#%06X\"/>", MARKER_PATHS[pen.marker], pen.colour);
    if (pen.hollow)
        fprintf(stream, "<path d=\"%s\" fill=\"#fff\" transform=\"scale(%g)\"/>",
                MARKER_PATHS[pen.marker], HOLLOW_SHARE);
    fputs("</g>\n", stream);
}

static void write_stroke(FILE *stream, struct stroke stroke)
{
    if (stroke.pen.width > 0) {
        fprintf(stream, "<path d=\"M%.1f %.1fL%.1f %.1f\"", stroke.from.x, stroke.from.y,
                stroke.to.x, stroke.to.y);
        write_line_style(stream, stroke.pen);
    }
    if (stroke.pen.marker)
        write_mark(stream, stroke.pen, box_of_line(stroke.from, stroke.to, 0).centre, NULL);
}

/* `foot` is where the tick meets the frame, and `inwards` leads across it. */
static void write_tick(FILE *stream, const struct tick *tick, struct vector foot,
                       struct vector inwards, double length)
{
    if (tick->text)
        write_stroke(
            stream,
            (struct stroke){foot, vector_step(foot, inwards, length), {COLOUR_GRID, .width = 0.8}});
    struct vector tip = vector_step(foot, inwards, tick->text ? -TICK_LENGTH : -TICK_LENGTH / 2.0);
    write_stroke(stream, (struct stroke){foot, tip, {COLOUR_QUIET, .width = 0.9}});
}

static void write_axes(FILE *stream, const struct chart *chart, const struct page *page)
{
    const struct frame *frame = &page->frame;
    ARRAY_EACH (tick, &page->x_ticks)
        write_tick(stream, tick, page_position(page, chart, tick->value, chart->y.low),
                   (struct vector){0, -1}, frame->bottom - frame->top);
    ARRAY_EACH (tick, &page->y_ticks)
        write_tick(stream, tick, page_position(page, chart, chart->x.low, tick->value),
                   (struct vector){1, 0}, frame->right - frame->left);
    fprintf(stream, "<path d=\"M%g %gH%gV%gH%gz\"", frame->left, frame->top, frame->right,
            frame->bottom, frame->left);
    write_line_style(stream, (struct pen){COLOUR_QUIET, .width = 0.9});
}

static void open_path(FILE *stream, const struct chart *chart, const struct page *page,
                      const struct series *series)
{
    fputs("<path d=\"", stream);
    ARRAY_EACH (sample, &series->samples) {
        struct vector at = page_position(page, chart, sample->x, sample->y);
        fprintf(stream, "%c%.1f %.1f", sample == series->samples.items ? 'M' : 'L', at.x, at.y);
    }
    fputc('"', stream);
}

static void write_line(FILE *stream, const struct chart *chart, const struct page *page,
                       const struct series *series)
{
    if (series->samples.count < 2 || !(series->pen.area || series->pen.width > 0))
        return;
    fputs("<g", stream);
    html_detail(stream, series->detail);
    fputc('>', stream);
    open_path(stream, chart, page, series);
    if (series->pen.area)
        fprintf(stream, " fill=\"#%06X\"/>", series->pen.colour);
    else
        write_line_style(stream, series->pen);
    if (series->detail) {
        open_path(stream, chart, page, series);
        fputs(" class=\"target\"/>", stream);
    }
    fputs("</g>\n", stream);
}

static void write_caption(FILE *stream, const struct caption *caption)
{
    static const char *const ANCHORS[] = {"start", "middle", "end"};
    fprintf(stream,
            "<text transform=\"translate(%.1f %.1f) rotate(%d)\" y=\"%.1f\" text-anchor=\"%s\" "
            "font-size=\"%g\" fill=\"#%06X\"%s>",
            caption->anchor.x, caption->anchor.y, -caption->degrees, BASELINE_SHARE * caption->size,
            ANCHORS[caption->anchoring], caption->size, caption->colour,
            caption->bold ? " font-weight=\"bold\"" : "");
    html_text(stream, caption->text);
    fputs("</text>\n", stream);
}

void write_inline_svg(FILE *stream, const struct chart *chart, const struct page *page)
{
    fprintf(stream, "<svg viewBox=\"0 0 %d %g\" role=\"img\" aria-label=\"", PAGE_WIDTH,
            page->height);
    html_text(stream, chart->subtitle);
    fputs("\">\n", stream);
    write_axes(stream, chart, page);
    ARRAY_EACH (stroke, &page->strokes)
        write_stroke(stream, *stroke);
    ARRAY_EACH (series, &chart->series)
        write_line(stream, chart, page, series);
    ARRAY_EACH (series, &chart->series)
        for (size_t i = 0; series->pen.marker && i < series->samples.count; i++) {
            const struct sample *sample = &series->samples.items[i];
            write_mark(stream, series->pen, page_position(page, chart, sample->x, sample->y),
                       sample->detail);
        }
    ARRAY_EACH (caption, &page->captions)
        write_caption(stream, caption);
    fputs("</svg>\n", stream);
}
