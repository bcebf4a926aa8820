#include "profile/ldms/name_counts.h"

#include <errno.h>

/* Each path, and the top of the tree, may have overflow paths under it besides. */
enum { MOST_ACCOUNTS = 2 * PATH_LIMIT + 3 };

struct name_count {
    struct path_key key; /* only the name is set */
    _Atomic int64_t calls;
};

bool name_counts_open(struct name_counts *counts)
{
    counts->by_account = calloc(MOST_ACCOUNTS, sizeof *counts->by_account);
    return counts->by_account != NULL;
}

static struct name_count *find_or_add(struct key_index *by_name, const char *name)
{
    struct path_key key = {.name = name};
    key.hash = path_key_hash(&key);
    struct name_count *count = key_index_find(by_name, &key);
    if (count)
        return count;
    count = calloc(1, sizeof *count);
    if (!count)
        return NULL;
    count->key = key;
    if (key_index_add(by_name, &count->key))
        return count;
    free(count);
    return NULL;
}

int64_t name_counts_add(struct name_counts *counts, const struct path *path)
{
    if (path->account >= MOST_ACCOUNTS)
        return 0;
    struct name_count *count = counts->by_account[path->account];
    if (!count && latch_take(&counts->latch, LATCH_VISITOR)) {
        int saved_errno = errno;
        counts->by_account[path->account] = count = find_or_add(&counts->by_name, path->key.name);
        errno = saved_errno;
        latch_release(&counts->latch);
    }
    return count ? ++count->calls : 0;
}
