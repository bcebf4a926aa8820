#include "plot/charts/ceilings.h"

#include "base/text.h"
#include "plot/palette.h"
#include "report/wording.h"

static const double SAME_HEIGHT = 1.1, LINE_WIDTH = 1.3, BAR_WIDTH = 2, BAR_REACH = 1.22;

static bool is_sloping(const struct verdict_ceiling *ceiling)
{
    return !is_plottable(ceiling->gflops);
}

static double value_of(const struct verdict_ceiling *ceiling)
{
    return is_sloping(ceiling) ? ceiling->gbs : ceiling->gflops;
}

static const struct verdict_ceiling *ceiling_at(const struct device_regions *view, size_t index)
{
    const struct verdict_ceiling *ceiling = &view->regions.items[index].verdict->ceiling;
    return !text_empty(ceiling->name) && is_plottable(value_of(ceiling)) ? ceiling : NULL;
}

static bool are_namesakes(const struct verdict_ceiling *a, const struct verdict_ceiling *b)
{
    return a && b && text_equal(a->name, b->name) && is_sloping(a) == is_sloping(b);
}

static const char *rate_of(const struct verdict_ceiling *ceiling)
{
    double value = value_of(ceiling);
    return format_rate(value, is_sloping(ceiling) ? "GB/s" : "GFLOP/s", prefix_steps(value));
}

static struct extent roof_values(const struct roof_set *roofs, bool sloping)
{
    struct extent values = EMPTY_EXTENT;
    ARRAY_EACH (line, roofs)
        if (line->sloping == sloping)
            extent_add(&values, line->value);
    return values;
}

/* Between two intensities, as far as it lies within the axes. */
static void add_stretch(struct chart *chart, const struct verdict_ceiling *ceiling, double first,
                        double last)
{
    double value = value_of(ceiling);
    bool sloping = is_sloping(ceiling);
    first = fmax(fmax(first, chart->x.low), sloping ? chart->y.low / value : 0);
    last = fmin(fmin(last, chart->x.high), sloping ? chart->y.high / value : INFINITY);
    if (first >= last || (!sloping && (value < chart->y.low || value > chart->y.high)))
        return;
    chart_sample(chart, first, sloping ? first * value : value, NULL);
    chart_sample(chart, last, sloping ? last * value : value, NULL);
}

static void draw_line(struct chart *chart, const struct verdict_ceiling *ceiling, double lowest,
                      unsigned colour, const struct roof_set *roofs)
{
    bool sloping = is_sloping(ceiling);
    const char *text =
        text_format("%s %s%s", ceiling->name, value_of(ceiling) > 1.015 * lowest ? "up to " : "",
                    rate_of(ceiling));
    /* Each ends at the highest roof of the other kind. */
    struct extent others = roof_values(roofs, !sloping);
    double ridge = extent_is_empty(others) ? NAN
                   : sloping               ? others.high / ceiling->gbs
                                           : ceiling->gflops / others.high;
    struct pen pen = {colour, LINE_WIDTH, .dash = DASH_DOTS};
    chart_series(chart, (struct series){
                            ceiling->name, text, pen, .runs_to_edge = !sloping,
                            .slope_top = sloping ? fmin(ridge * ceiling->gbs, chart->y.high) : 0});
    add_stretch(chart, ceiling, sloping ? 0 : ridge, sloping ? ridge : INFINITY);
    chart_label(chart, (struct label){text, ceiling->name, SMALL_SIZE, colour_for_text(colour),
                                      .along = sloping ? 0.6 : 1, .below = sloping});
}

static void draw_bar(struct chart *chart, const struct listed_region *listed, unsigned colour)
{
    const struct verdict_ceiling *ceiling = &listed->verdict->ceiling;
    double intensity = listed->verdict->intensity;
    if (!is_plottable(intensity))
        return;
    struct pen pen = {colour, .width = BAR_WIDTH};
    const char *name = text_format("%s of %d", ceiling->name, listed->number);
    chart_series(chart,
                 (struct series){name, text_format("%s: %s", name, rate_of(ceiling)), .pen = pen});
    add_stretch(chart, ceiling, intensity / BAR_REACH, intensity * BAR_REACH);
    chart_key(chart, pen, ceiling->name);
    double top = is_sloping(ceiling) ? ceiling->gbs * intensity : ceiling->gflops;
    if (intensity < chart->x.low || intensity > chart->x.high || top < chart->y.low ||
        top > chart->y.high)
        return;
    chart_series(chart, (struct series){name, .pen = {colour_tint(colour, 0.5), .width = 0.8},
                                        .is_backdrop = true});
    chart_sample(chart, intensity, fmin(fmax(listed->verdict->gflops, chart->y.low), chart->y.high),
                 NULL);
    chart_sample(chart, intensity, top, NULL);
}

/* All that have the name of the one at `first`. */
static void draw_namesakes(struct chart *chart, const struct device_regions *view, size_t first,
                           unsigned colour, const struct roof_set *roofs)
{
    const struct verdict_ceiling *ceiling = ceiling_at(view, first);
    double lowest = value_of(ceiling);
    for (size_t i = first; i < view->numbered_count; i++) {
        const struct verdict_ceiling *other = ceiling_at(view, i);
        if (!are_namesakes(ceiling, other))
            continue;
        lowest = fmin(lowest, value_of(other));
        ceiling = value_of(other) > value_of(ceiling) ? other : ceiling;
    }
    /* A GPU's issue limit is of one kernel's mix of instructions, and no roof of the others. */
    bool is_of_kernel = device_is_gpu(view->regions.items[first].verdict->team.device);
    if (!is_of_kernel && value_of(ceiling) < SAME_HEIGHT * lowest) {
        draw_line(chart, ceiling, lowest, colour, roofs);
        return;
    }
    for (size_t i = first; i < view->numbered_count; i++)
        if (are_namesakes(ceiling, ceiling_at(view, i)))
            draw_bar(chart, &view->regions.items[i], colour);
}

void draw_named_ceilings(struct chart *chart, const struct device_regions *view,
                         const struct roof_set *roofs)
{
    /* None of these is a memory level's. */
    static const unsigned COLOURS[] = {COLOUR_INDIGO, COLOUR_WINE, COLOUR_QUIET, COLOUR_SKY};
    size_t drawn = 0;
    for (size_t i = 0; i < view->numbered_count; i++) {
        bool is_new = ceiling_at(view, i) != NULL;
        for (size_t earlier = 0; is_new && earlier < i; earlier++)
            is_new = !are_namesakes(ceiling_at(view, earlier), ceiling_at(view, i));
        if (is_new && chart_offers_roof(chart, ceiling_at(view, i)->name))
            draw_namesakes(chart, view, i, COLOURS[drawn++ % COUNT_OF(COLOURS)], roofs);
    }
}
