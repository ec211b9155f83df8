#include "protocol/base/table.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/base/heap.h"

struct table_slot {
    const void *key;
    size_t number;
    uint32_t size, hash;
};

// FNV-1a, started from an address that differs in each process so that a client cannot choose keys that collide.
static uint32_t hash_of(const uint8_t *bytes, size_t size)
{
    static const char anchor;
    uint64_t hash = 0xcbf29ce484222325 ^ (uintptr_t)&anchor;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return (uint32_t)((hash * 0x9e3779b97f4a7c15) >> 32);
}

// The slot that holds the key, or the empty one where it would go.
static struct table_slot *probe(const Table *table, const void *key, size_t size, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->key || (slot->hash == hash && slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

static void place(Table *table, struct table_slot slot)
{
    *probe(table, slot.key, slot.size, slot.hash) = slot;
}

bool table_find(const Table *table, const void *key, size_t size, size_t *number)
{
    const struct table_slot *slot = table->count ? probe(table, key, size, hash_of(key, size)) : NULL;
    if (!slot || !slot->key)
        return false;
    *number = slot->number;
    return true;
}

void table_insert(Table *table, const void *key, size_t size, size_t number)
{
    if (2 * ++table->count > table->capacity) {
        Table old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 16;
        table->slots = heap_new(struct table_slot, table->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key)
                place(table, old.slots[i]);
        free(old.slots);
    }
    place(table, (struct table_slot){key, number, (uint32_t)size, hash_of(key, size)});
}

void table_remove(Table *table, const void *key, size_t size)
{
    struct table_slot *slot = table->count ? probe(table, key, size, hash_of(key, size)) : NULL;
    if (!slot || !slot->key)
        return;
    slot->key = NULL;
    table->count--;
    // Those that probed past the hole must find their places again.
    for (size_t i = (size_t)(slot - table->slots) + 1; (slot = &table->slots[i & (table->capacity - 1)])->key; i++) {
        struct table_slot moved = *slot;
        slot->key = NULL;
        place(table, moved);
    }
}

void table_free(Table *table)
{
    free(table->slots);
    *table = (Table){0};
}
