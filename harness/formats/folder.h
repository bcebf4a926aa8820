/* A folder's entries in an order that does not depend on the file system. */
#ifndef ERT_FORMATS_FOLDER_H
#define ERT_FORMATS_FOLDER_H

#include "base/array.h"
#include "base/error.h"

struct folder_entry {
    const char *name, *path; /* interned */
    bool is_folder;
};

struct folder_listing {
    struct folder_entry *items;
    size_t count, capacity;
};

/* Lists files and folders by name, less hidden ones, pipes and devices. Free with ARRAY_FREE. */
bool folder_list(const char *path, struct folder_listing *listing, struct error *error);

#endif
