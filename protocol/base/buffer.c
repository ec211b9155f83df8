#include "protocol/base/buffer.h"

#include <string.h>

void buffer_append(Buffer *bytes, const void *data, size_t size)
{
    if (!size)
        return;
    array_reserve(bytes, bytes->count + size);
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

static size_t index_of(const IdList *ids, carom_id id)
{
    size_t index = 0;
    while (index < ids->count && ids->items[index] != id)
        index++;
    return index;
}

bool id_list_has(const IdList *ids, carom_id id)
{
    return index_of(ids, id) < ids->count;
}

void id_list_include(IdList *ids, carom_id id)
{
    if (!id_list_has(ids, id))
        array_push(ids, id);
}

void id_list_exclude(IdList *ids, carom_id id)
{
    size_t index = index_of(ids, id);
    if (index < ids->count)
        array_erase(ids, index, 1);
}
