#include "cli/profile_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "formats/folder.h"
#include "record/profile_json.h"

enum { HEAD_BYTES = 32768, MOST_NAMESAKES = 1000 };

/* The process and its settings are at the head of a profile. */
static bool is_of_same_sort(const struct profile_folder *folder, const char *path)
{
    static char head[HEAD_BYTES];
    return read_small_file(path, head, sizeof head) && strstr(head, PROFILE_FORMAT_NAME) &&
           folder->is_replay == !!strstr(head, "\"" SETTING_TIMES "\": \"" TIMES_FROM_REPLAY "\"");
}

/* Keeps the entries that look like profiles: of any rank, or only of this one. */
static bool list_profiles(const struct profile_folder *folder, bool own_rank,
                          struct folder_listing *listing, struct error *error)
{
    const char *rank =
        own_rank && folder->place.rank >= 0 ? text_format("-rank%d-*", folder->place.rank) : "";
    const char *pattern = text_format(PROFILE_FILE_PREFIX "*%s.json", rank);
    if (!folder_list(folder->output.path, listing, error))
        return error_prefix(error, "%s", folder->output.path);
    size_t kept = 0;
    ARRAY_EACH (entry, listing)
        if (fnmatch(pattern, entry->name, 0) == 0)
            listing->items[kept++] = *entry;
    listing->count = kept;
    return true;
}

/* No rank writes before the job's mark is there, so what was listed while it was not is old. */
static bool clear_earlier_run(const struct profile_folder *folder, bool force, struct error *error)
{
    struct folder_listing listing;
    if (!list_profiles(folder, !folder->job_mark && folder->place.size != 1, &listing, error))
        return false;
    bool ok = true;
    if (folder->job_mark && path_exists(folder->job_mark))
        listing.count = 0;
    ARRAY_EACH (entry, &listing) {
        if (!ok || !is_of_same_sort(folder, entry->path))
            continue;
        if (!force)
            ok = error_set(error, ERROR_INPUT,
                           "%s holds a profile already; choose another folder, or add --force",
                           folder->output.path);
        else if (unlink(entry->path) != 0 && errno != ENOENT)
            ok = error_set(error, ERROR_FAILED, "cannot remove %s: %s", entry->path,
                           strerror(errno));
    }
    ARRAY_FREE(&listing);
    return ok;
}

static bool use_folder(struct profile_folder *folder, const char *path, bool force,
                       struct error *error)
{
    struct output_request request = {.path = path, .label = "profile"};
    if (!output_folder_open(&folder->output, &request, error))
        return false;
    if (folder->place.size > 1)
        folder->job_mark = output_folder_file(&folder->output, text_format(".job-%s", job_key()));
    char absolute[PATH_MAX];
    folder->absolute_path = text_or(text_intern(realpath(folder->output.path, absolute)), path);
    return clear_earlier_run(folder, force, error) &&
           (!folder->job_mark || make_folders(folder->job_mark, error));
}

bool profile_folder_open(struct profile_folder *folder, const char *path, bool force,
                         bool is_replay, struct error *error)
{
    *folder = (struct profile_folder){.place = job_place(), .is_replay = is_replay};
    if (path || (folder->place.size <= 1 && folder->place.rank <= 0))
        return use_folder(folder, path, force, error);
    for (int namesake = 1; namesake <= MOST_NAMESAKES; namesake++) {
        path = namesake == 1 ? job_folder() : text_format("%s-%d", job_folder(), namesake);
        if (use_folder(folder, path, false, error))
            return true;
        if (error->kind != ERROR_INPUT)
            break;
    }
    return false;
}

bool profile_folder_has_own(const struct profile_folder *folder)
{
    struct folder_listing listing;
    struct error ignored;
    bool found = false;
    if (!list_profiles(folder, true, &listing, &ignored))
        return false;
    ARRAY_EACH (entry, &listing)
        found = found || is_of_same_sort(folder, entry->path);
    ARRAY_FREE(&listing);
    return found;
}

static int count_entries(const char *path)
{
    DIR *listing = opendir(path);
    if (!listing)
        return 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

bool profile_folder_leave(const struct profile_folder *folder)
{
    const char *mark = folder->job_mark;
    if (!mark)
        return folder->place.rank <= 0;
    mkdir(text_format("%s/%d", mark, folder->place.rank), 0777);
    /* Several may see that all are done, but only one can rename the mark. */
    const char *claimed = text_format("%s-done", mark);
    if (count_entries(mark) < folder->place.size || rename(mark, claimed) != 0)
        return false;
    for (int rank = 0; rank < folder->place.size; rank++)
        rmdir(text_format("%s/%d", claimed, rank));
    rmdir(claimed);
    return true;
}
