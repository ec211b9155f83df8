// From ids to slots. Ids mostly come in rising order, so this is a sorted array and no hash table: it lists them in
// order, and it is part of the world's state, whose bytes must not depend on a table's history.
#pragma once

#include "base/array.h"
#include "carom/world.h"

typedef struct {
    carom_id id;
    uint32_t kind; // CAROM_KIND_NONE once it is removed
    uint32_t slot;
} IdMapEntry;

typedef struct {
    ARRAY(IdMapEntry) entries;
    uint32_t removed;
    carom_id next_id;
} IdMap;

// NULL if there is no such id.
const IdMapEntry *id_map_entry_of(const IdMap *ids, carom_id id);

// NONE unless the id names one of that kind.
uint32_t id_map_find(const IdMap *ids, carom_id id, carom_kind kind);

// Checks that an id may be given out, 0 meaning the next, and reserves memory so that id_map_add cannot fail.
carom_status id_map_reserve(IdMap *ids, carom_id wanted, carom_error *error);
carom_id id_map_add(IdMap *ids, carom_id wanted, carom_kind kind, uint32_t slot);
void id_map_remove(IdMap *ids, carom_id id);
