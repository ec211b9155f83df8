// From ids to slots. Ids mostly come in rising order, so a sorted array serves, and lists them in order too.
#pragma once

#include "base/array.h"
#include "carom/world.h"

typedef struct {
    carom_id id;
    uint32_t kind; // CAROM_KIND_NONE once it is removed
    uint32_t slot;
} directory_entry;

typedef struct {
    ARRAY(directory_entry) entries;
    uint32_t removed;
    carom_id next_id;
} directory;

// NULL if there is no such id.
const directory_entry *directory_entry_of(const directory *ids, carom_id id);

// NONE unless the id names one of that kind.
uint32_t directory_find(const directory *ids, carom_id id, carom_kind kind);

// Checks that an id may be given out, 0 meaning the next, and makes room so that directory_add cannot fail.
carom_status directory_reserve(directory *ids, carom_id wanted, carom_error *error);
carom_id directory_add(directory *ids, carom_id wanted, carom_kind kind, uint32_t slot);
void directory_remove(directory *ids, carom_id id);
