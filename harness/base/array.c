#include "base/array.h"

#include <stdint.h>

void *array_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    size_t wanted = count ? 2 * count : 8;
    void *grown = wanted <= SIZE_MAX / item_size ? realloc(items, wanted * item_size) : NULL;
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}
