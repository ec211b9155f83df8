#include "base/id_map.h"

#include "base/error.h"
#include "base/sort.h"

// Where the id is, or would go.
static uint32_t position_of(const IdMap *ids, carom_id id)
{
    return position_in_order(ids->entries.items, ids->entries.count, sizeof *ids->entries.items, id);
}

static bool is_at(const IdMap *ids, uint32_t position, carom_id id)
{
    return position < ids->entries.count && ids->entries.items[position].id == id;
}

const IdMapEntry *id_map_entry_of(const IdMap *ids, carom_id id)
{
    uint32_t position = position_of(ids, id);
    return is_at(ids, position, id) && ids->entries.items[position].kind != CAROM_KIND_NONE
               ? &ids->entries.items[position]
               : NULL;
}

uint32_t id_map_find(const IdMap *ids, carom_id id, carom_kind kind)
{
    const IdMapEntry *entry = id_map_entry_of(ids, id);
    return entry && entry->kind == kind ? entry->slot : NONE;
}

carom_status id_map_reserve(IdMap *ids, carom_id wanted, carom_error *error)
{
    if ((wanted ? wanted : ids->next_id) == UINT32_MAX)
        return error_set(error, CAROM_ERROR_LIMIT, "id", "is past the limit of %u ids in one history", UINT32_MAX - 1);
    if (id_map_entry_of(ids, wanted))
        return error_set(error, CAROM_ERROR_INVALID, "id", "%u is taken", wanted);
    array_reserve(&ids->entries, ids->entries.count + 1);
    return CAROM_OK;
}

carom_id id_map_add(IdMap *ids, carom_id wanted, carom_kind kind, uint32_t slot)
{
    carom_id id = wanted ? wanted : ids->next_id;
    uint32_t position = id >= ids->next_id ? ids->entries.count : position_of(ids, id);
    assert(kind != CAROM_KIND_NONE && !id_map_entry_of(ids, id) && ids->entries.count < ids->entries.capacity);
    IdMapEntry *entry = &ids->entries.items[position];
    if (is_at(ids, position, id))
        ids->removed--;
    else
        memmove(entry + 1, entry, (ids->entries.count++ - position) * sizeof *entry);
    *entry = (IdMapEntry){id, kind, slot};
    ids->next_id = id >= ids->next_id ? id + 1 : ids->next_id;
    return id;
}

// The entry stays as a tombstone. They are swept once they are the majority, so a removal costs constant time on
// average.
void id_map_remove(IdMap *ids, carom_id id)
{
    assert(id_map_entry_of(ids, id));
    ids->entries.items[position_of(ids, id)].kind = CAROM_KIND_NONE;
    if (++ids->removed <= ids->entries.count / 2)
        return;
    uint32_t kept = 0;
    array_each (const IdMapEntry, entry, &ids->entries)
        if (entry->kind != CAROM_KIND_NONE)
            ids->entries.items[kept++] = *entry;
    ids->entries.count = kept;
    ids->removed = 0;
}
