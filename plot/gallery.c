#include "plot/gallery.h"

#include <ctype.h>

#include "base/text.h"
#include "plot/charts/makers.h"
#include "plot/charts/regions.h"
#include "plot/region_names.h"
#include "plot/wording.h"

/* Beyond these, more charts would only bury the main ones. */
enum { MOST_SUBJECTS = 17, MOST_OTHER_TEAMS = 8, MOST_JOINT_PROFILES = 6, LONGEST_WORD = 24 };

struct curator {
    struct gallery *gallery;
    bool out_of_memory;
};

/* A file's text as part of a file name. */
static const char *name_part(const char *text)
{
    char word[LONGEST_WORD + 1] = "";
    size_t length = 0;
    for (const char *at = text_or(text, ""); *at && length < LONGEST_WORD; at++)
        if (isascii(*at) && isalnum((unsigned char)*at))
            word[length++] = (char)tolower((unsigned char)*at);
        else if (length && word[length - 1] != '-')
            word[length++] = '-';
    return text_intern_span(word, length - (length && word[length - 1] == '-'));
}

static bool is_taken(const struct gallery *gallery, const char *name)
{
    ARRAY_EACH (figure, &gallery->figures)
        if (text_equal(figure->chart.name, name))
            return true;
    return false;
}

/* Takes the chart over, and leaves it zeroed for the next. */
static void hang(struct curator *curator, struct chart *chart, const char *name)
{
    struct gallery *gallery = curator->gallery;
    struct figure figure = {.chart = *chart};
    *chart = (struct chart){0};
    figure.chart.name = name;
    for (int copy = 2; is_taken(gallery, figure.chart.name); copy++)
        figure.chart.name = text_format("%s-%d", name, copy);
    bool is_empty = chart_is_empty(&figure.chart);
    if (!figure.chart.out_of_memory && !is_empty && page_lay_out(&figure.page, &figure.chart) &&
        ARRAY_APPEND(&gallery->figures, figure))
        return;
    curator->out_of_memory |= figure.chart.out_of_memory || !is_empty;
    chart_free(&figure.chart);
    page_free(&figure.page);
}

/* The first roofline takes the main chart's name. */
static const char *roofline_name(const struct curator *curator, const char *name)
{
    return is_taken(curator->gallery, MAIN_CHART) ? name : MAIN_CHART;
}

static void add_team_chart(struct curator *curator, const struct subject *subject,
                           const struct headline *team, team_chart_maker *make, const char *name)
{
    struct chart chart = {0};
    make(&chart, subject, team);
    const struct survey *survey = &curator->gallery->survey;
    const struct group *group =
        survey->machine_count > 1 ? &survey->groups.items[subject->group] : NULL;
    if (group && group->member_count > 1)
        chart.subtitle = text_format("%s · median of %zu", chart.subtitle, group->member_count);
    hang(curator, &chart, name);
}

static const char *team_suffix(const struct subject *subject, const struct team *team)
{
    const struct team *whole = &subject->headline->team;
    const char *scope = text_equal(team->scope, whole->scope) ? "" : team->scope;
    const char *threads = team->threads ? format_count((size_t)team->threads, "thread") : "";
    return join_texts(name_part(scope), "-", name_part(threads));
}

/* Those that had every level measured, and not only a point for the scaling curve. */
static void add_other_teams(struct curator *curator, const struct subject *subject,
                            const char *suffix)
{
    size_t count = 0;
    ARRAY_EACH (team, &subject->teams) {
        if (team == subject->headline || team->memory_count < 2 ||
            !text_equal(team->team.mode, subject->headline->team.mode) ||
            ++count > MOST_OTHER_TEAMS)
            continue;
        const char *ending = join_texts(suffix, "-", team_suffix(subject, &team->team));
        add_team_chart(curator, subject, team, make_roofline_chart,
                       join_texts(MAIN_CHART, "-", ending));
        add_team_chart(curator, subject, team, make_bandwidth_chart,
                       join_texts("bandwidth", "-", ending));
    }
}

static void add_subject(struct curator *curator, const struct subject *subject, const char *suffix)
{
    static const struct {
        team_chart_maker *make;
        const char *name;
    } DETAILS[] = {{make_bandwidth_chart, "bandwidth"},
                   {make_scaling_chart, "scaling"},
                   {make_efficiency_chart, "energy"},
                   {make_power_chart, "power"}};
    const char *ending = text_or(suffix, text_or(name_part(subject->device), "device"));
    add_team_chart(curator, subject, subject->headline, make_roofline_chart,
                   roofline_name(curator, join_texts(MAIN_CHART, "-", ending)));
    for (size_t i = 0; i < COUNT_OF(DETAILS); i++)
        add_team_chart(curator, subject, subject->headline, DETAILS[i].make,
                       join_texts(DETAILS[i].name, "-", suffix));
    if (curator->gallery->survey.machine_count == 1)
        add_other_teams(curator, subject, suffix);
}

/* A kind of device is named by "cpu" or "gpu" in a cluster, and by its machine in a comparison. */
static const char *group_suffix(const struct survey *survey, const struct group *group)
{
    if (survey->groups.count == 1)
        return "";
    if (group->member_count > 1)
        return device_is_gpu(group->typical->device) ? "gpu" : "cpu";
    return name_part(group->name);
}

static void add_machines(struct curator *curator)
{
    const struct survey *survey = &curator->gallery->survey;
    struct chart chart = {0};
    if (survey->groups.count > 1) {
        make_overlay_chart(&chart, survey);
        hang(curator, &chart, roofline_name(curator, "roofline-all"));
    }
    size_t count = survey->machine_count > 1 ? survey->groups.count : survey->subjects.count;
    for (size_t i = 0; i < count && i < MOST_SUBJECTS; i++) {
        if (survey->machine_count > 1) {
            const struct group *group = &survey->groups.items[i];
            add_subject(curator, group->typical, group_suffix(survey, group));
        } else {
            const struct subject *subject = &survey->subjects.items[i];
            add_subject(curator, subject, count > 1 ? name_part(subject->device) : "");
        }
    }
    for (size_t i = 0; i < survey->groups.count && i < MOST_SUBJECTS; i++) {
        make_spread_chart(&chart, survey, i);
        hang(curator, &chart,
             join_texts("spread", "-", group_suffix(survey, &survey->groups.items[i])));
    }
    for (size_t i = 0; i < survey->totals.count && i < MOST_SUBJECTS; i++) {
        const struct subject *total = &survey->totals.items[i];
        const char *ending = survey->totals.count > 1 ? name_part(total->device) : "";
        make_roofline_chart(&chart, total, total->headline);
        chart.title = device_is_gpu(total->device) ? "All GPUs together" : "All CPUs together";
        hang(curator, &chart, roofline_name(curator, join_texts("roofline-cluster", "-", ending)));
    }
}

static void add_profile(struct curator *curator, const struct judged_profile *profile)
{
    struct gallery *gallery = curator->gallery;
    struct region_list regions;
    curator->out_of_memory |= !list_working_regions(&regions, profile);
    sort_regions_by_device(&regions);
    struct chart chart = {0};
    size_t devices = 0;
    for (size_t first = 0; first < regions.count && devices++ < MOST_SUBJECTS;) {
        struct device_regions view = regions_of_device(&regions, first, gallery, profile);
        if (!name_regions(&view.regions, MOST_DRAWN_REGIONS, profile->profile, CHART_NAME_WIDTH)) {
            curator->out_of_memory = true;
            break;
        }
        const char *device = name_part(view.regions.items->verdict->team.device);
        if (gallery->request.profile_count > 1) {
            device = join_texts(name_part(profile->name), "-", device);
            view.title = join_texts(profile->name, ": ", profile_title(profile));
        }
        gallery->charts_regions |= make_regions_chart(&chart, &view);
        hang(curator, &chart, roofline_name(curator, join_texts("regions", "-", device)));
        make_instruction_chart(&chart, &view);
        hang(curator, &chart, join_texts("instructions", "-", device));
        make_access_chart(&chart, &view);
        hang(curator, &chart, join_texts("access", "-", device));
        first += view.regions.count;
    }
    ARRAY_FREE(&regions);
}

/* Adds the profile's share of the numbered regions, of the device that is on the list already. */
static bool list_leading_regions(struct region_list *joint, const struct judged_profile *profile,
                                 size_t most)
{
    struct region_list own;
    bool ok = list_working_regions(&own, profile) &&
              name_regions(&own, most, profile->profile, CHART_NAME_WIDTH - LONGEST_WORD / 2);
    for (size_t i = 0; ok && i < own.count && i < most; i++) {
        struct listed_region listed = own.items[i];
        listed.number = (int)joint->count + 1;
        listed.name = join_texts(profile->name, ": ", listed.name);
        if (!joint->count ||
            text_equal(listed.verdict->team.device, joint->items->verdict->team.device))
            ok = ARRAY_APPEND(joint, listed);
    }
    ARRAY_FREE(&own);
    return ok;
}

/* Before and after a change, under one set of roofs. */
static void add_profiles_together(struct curator *curator)
{
    const struct gallery_request *request = &curator->gallery->request;
    size_t count = request->profile_count;
    const char *title = "";
    for (size_t i = 0; i < count; i++) {
        if (count < 2 || count > MOST_JOINT_PROFILES ||
            request->profiles[i].result != request->profiles->result)
            return;
        title = join_texts(title, ", ", request->profiles[i].name);
    }
    struct region_list joint = {0};
    for (size_t i = 0; i < count; i++)
        curator->out_of_memory |= !list_leading_regions(
            &joint, &request->profiles[i], ((size_t)request->numbered_regions + count - 1) / count);
    if (joint.count && joint.items[joint.count - 1].profile != joint.items->profile) {
        struct device_regions view =
            regions_of_device(&joint, 0, curator->gallery, request->profiles);
        view.numbered_count = joint.count;
        view.title = title;
        struct chart chart = {0};
        make_regions_chart(&chart, &view);
        hang(curator, &chart, MAIN_CHART);
    }
    ARRAY_FREE(&joint);
}

bool gallery_make(struct gallery *gallery, const struct gallery_request *request,
                  struct error *error)
{
    *gallery = (struct gallery){.request = *request};
    if (!survey_make(&gallery->survey, request->results, request->result_count, error))
        return false;
    struct curator curator = {.gallery = gallery};
    add_profiles_together(&curator);
    for (size_t i = 0; i < request->profile_count; i++)
        add_profile(&curator, &request->profiles[i]);
    add_machines(&curator);
    return !curator.out_of_memory || error_out_of_memory(error);
}

void gallery_free(struct gallery *gallery)
{
    ARRAY_EACH (figure, &gallery->figures) {
        chart_free(&figure->chart);
        page_free(&figure->page);
    }
    ARRAY_FREE(&gallery->figures);
    survey_free(&gallery->survey);
}
