#include "formats/folder.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const struct folder_entry *)a)->name,
                      ((const struct folder_entry *)b)->name);
}

bool folder_list(const char *path, struct folder_listing *listing, struct error *error)
{
    *listing = (struct folder_listing){0};
    DIR *folder = opendir(path);
    if (!folder)
        return error_set(error, ERROR_INPUT, "%s", strerror(errno));
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    bool ok = true;
    for (const struct dirent *found; ok && (found = readdir(folder));) {
        struct stat status;
        if (found->d_name[0] == '.' || fstatat(dirfd(folder), found->d_name, &status, 0) != 0 ||
            !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
            continue;
        struct folder_entry entry = {text_intern(found->d_name),
                                     text_format("%s%s%s", path, slash, found->d_name),
                                     S_ISDIR(status.st_mode)};
        ok = ARRAY_APPEND(listing, entry);
    }
    closedir(folder);
    if (!ok) {
        ARRAY_FREE(listing);
        return error_out_of_memory(error);
    }
    if (listing->count)
        qsort(listing->items, listing->count, sizeof *listing->items, by_name);
    return true;
}
