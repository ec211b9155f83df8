#include "protocol/base/list.h"

#include <string.h>

void *list_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    if (items && wanted <= *capacity)
        return items;
    size_t grown = *capacity + *capacity / 2 + 8;
    *capacity = wanted > grown ? wanted : grown;
    return heap_resize(items, *capacity, size);
}

void list_shift(void *items, size_t count, size_t from, size_t to, size_t size)
{
    if (from < count)
        memmove((char *)items + to * size, (char *)items + from * size, (count - from) * size);
}

void buffer_append(buffer *bytes, const void *data, size_t size)
{
    if (!size)
        return;
    list_reserve(bytes, bytes->count + size);
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

static size_t index_of(const id_list *ids, carom_id id)
{
    size_t index = 0;
    while (index < ids->count && ids->items[index] != id)
        index++;
    return index;
}

bool id_list_has(const id_list *ids, carom_id id)
{
    return index_of(ids, id) < ids->count;
}

void id_list_include(id_list *ids, carom_id id)
{
    if (!id_list_has(ids, id))
        list_push(ids, id);
}

void id_list_exclude(id_list *ids, carom_id id)
{
    size_t index = index_of(ids, id);
    if (index < ids->count)
        list_erase(ids, index, 1);
}
