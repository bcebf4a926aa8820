/* Labels choose in turn. The one that fares worst goes first in the next round. */
#include "plot/layout/placement.h"

#include <string.h>

#include "plot/layout/spot.h"
#include "plot/palette.h"

/* With very many labels, one more round helps one of them and costs as much as the first. */
enum { ROUNDS = 4, MANY_LABELS = 40 };
static const double TOLERABLE_COST = 2;

static void add_obstacle(struct page *page, struct scene *scene, struct obstacle obstacle)
{
    page->out_of_memory |= !ARRAY_APPEND(&scene->obstacles, obstacle);
}

static void add_series(struct page *page, struct scene *scene, size_t index)
{
    const struct series *series = &scene->chart->series.items[index];
    struct vector previous = {0};
    ARRAY_EACH (sample, &series->samples) {
        struct vector at = page_position(page, scene->chart, sample->x, sample->y);
        if (series->pen.marker)
            add_obstacle(page, scene,
                         (struct obstacle){box_of_mark(at, marker_reach(series->pen)),
                                           series->is_backdrop ? OBSTACLE_BACKDROP : OBSTACLE_MARK,
                                           index});
        if ((series->pen.width > 0 || series->pen.area) && sample != series->samples.items)
            add_obstacle(page, scene,
                         (struct obstacle){box_of_line(previous, at, series->pen.width),
                                           series->is_backdrop ? OBSTACLE_BACKDROP : OBSTACLE_LINE,
                                           index});
        previous = at;
    }
}

static void occupy(struct page *page, struct scene *scene, const struct spot *spot)
{
    if (!spot->found)
        return;
    add_obstacle(page, scene,
                 (struct obstacle){caption_box(&spot->caption), .kind = OBSTACLE_TEXT});
    if (spot->has_leader)
        add_obstacle(page, scene,
                     (struct obstacle){box_of_line(spot->leader_from, spot->leader_to, 1),
                                       .kind = OBSTACLE_LEADER});
}

static double play_round(struct page *page, struct scene *scene, const size_t *order,
                         struct spot *spots)
{
    size_t fixed_count = scene->obstacles.count;
    double cost = 0;
    for (size_t turn = 0; turn < scene->chart->labels.count; turn++) {
        struct spot *spot = &spots[order[turn]];
        *spot = find_spot(scene, &scene->chart->labels.items[order[turn]]);
        occupy(page, scene, spot);
        cost += spot->cost;
    }
    scene->obstacles.count = fixed_count;
    return cost;
}

/* The first `promoted` labels have had this favour. False if none needs it. */
static bool promote_worst(size_t *order, size_t count, const struct spot *spots, size_t promoted)
{
    size_t worst = promoted;
    for (size_t turn = promoted; turn < count; turn++)
        if (spots[order[turn]].cost > spots[order[worst]].cost)
            worst = turn;
    if (worst >= count || spots[order[worst]].cost < TOLERABLE_COST)
        return false;
    size_t label = order[worst];
    memmove(order + 1, order, worst * sizeof *order);
    order[0] = label;
    return true;
}

static void commit(struct page *page, const struct chart *chart, const struct spot *spots)
{
    ARRAY_EACH (label, &chart->labels) {
        const struct spot *spot = &spots[label - chart->labels.items];
        struct key_entry entry = {chart->series.items[label->series].pen, label->text};
        if (spot->found)
            page_caption(page, spot->caption);
        else if (!label->optional)
            page->out_of_memory |= !ARRAY_APPEND(&page->displaced, entry);
        else if (!label->beside)
            page->out_of_memory |= !ARRAY_APPEND(&page->nameless, label->series);
        if (spot->has_leader)
            page_stroke(page, (struct stroke){spot->leader_from,
                                              spot->leader_to,
                                              {.colour = label->colour, .width = 0.7}});
    }
}

/* `spots` has room for two sets: the best so far, and that of the round. */
static double play_rounds(struct page *page, struct scene *scene, size_t *order, struct spot *spots)
{
    size_t count = scene->chart->labels.count;
    struct spot *trial = spots + count;
    double best_cost = INFINITY;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    for (size_t round = 0; round < ROUNDS; round++) {
        double cost = play_round(page, scene, order, trial);
        if (cost < best_cost) {
            best_cost = cost;
            memcpy(spots, trial, count * sizeof *spots);
        }
        if (count > MANY_LABELS || !promote_worst(order, count, trial, round))
            break;
    }
    return best_cost;
}

double place_labels(struct page *page, const struct chart *chart)
{
    if (!chart->labels.count)
        return 0;
    struct scene scene = {.page = page, .chart = chart};
    for (size_t i = 0; i < chart->series.count; i++)
        add_series(page, &scene, i);
    size_t *order = calloc(chart->labels.count, sizeof *order);
    struct spot *spots = calloc(2 * chart->labels.count, sizeof *spots);
    double cost = 0;
    if (order && spots) {
        cost = play_rounds(page, &scene, order, spots);
        commit(page, chart, spots);
    } else {
        page->out_of_memory = true;
    }
    free(order);
    free(spots);
    ARRAY_FREE(&scene.obstacles);
    return cost;
}
