#include "base/hash_table.h"

#include <assert.h>

#include "base/random.h"

enum { FIRST_CAPACITY = 16 };

// The slot where the search for a key starts.
static uint32_t home_of(const HashTable *table, uint64_t key)
{
    return (uint32_t)mix_bits(key) & (table->capacity - 1);
}

static void place(HashTable *table, HashSlot entry)
{
    uint32_t at = home_of(table, entry.key);
    while (table->slots[at].used)
        at = (at + 1) & (table->capacity - 1);
    table->slots[at] = entry;
}

static void grow(HashTable *table)
{
    if (table->capacity > UINT32_MAX / 2)
        memory_exhausted();
    uint32_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    HashTable larger = {allocate(HashSlot, capacity), table->count, capacity};
    for (uint32_t at = 0; at < table->capacity; at++)
        if (table->slots[at].used)
            place(&larger, table->slots[at]);
    memory_free(table->slots);
    *table = larger;
}

void hash_table_add(HashTable *table, uint64_t key, uint32_t value)
{
    assert(value != NONE);
    if (table->count >= table->capacity / 2)
        grow(table);
    place(table, (HashSlot){key, value, true});
    table->count++;
}

uint32_t hash_table_next(const HashTable *table, uint64_t key, uint32_t *probes)
{
    if (table->count == 0)
        return NONE;
    for (uint32_t home = home_of(table, key);;) {
        const HashSlot *slot = &table->slots[(home + (*probes)++) & (table->capacity - 1)];
        if (!slot->used)
            return NONE;
        if (slot->key == key)
            return slot->value;
    }
}

HashEntry hash_table_put(HashTable *table, uint64_t key, uint32_t value)
{
    uint32_t present = hash_table_next(table, key, &(uint32_t){0});
    if (present != NONE)
        return (HashEntry){present, false};
    hash_table_add(table, key, value);
    return (HashEntry){value, true};
}

// A search stops at an empty slot, so each later entry whose search would cross the hole moves back into it. That
// leaves no tombstones (Knuth, The Art of Computer Programming, section 6.4, algorithm R).
void hash_table_remove(HashTable *table, uint64_t key, uint32_t value)
{
    assert(table->count > 0);
    HashSlot *slots = table->slots;
    uint32_t mask = table->capacity - 1, hole = home_of(table, key);
    while (slots[hole].used && (slots[hole].key != key || slots[hole].value != value))
        hole = (hole + 1) & mask;
    assert(slots[hole].used);
    for (uint32_t at = (hole + 1) & mask; slots[at].used; at = (at + 1) & mask)
        if (((at - home_of(table, slots[at].key)) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    slots[hole].used = false;
    table->count--;
}

void hash_table_clear(HashTable *table)
{
    if (table->count)
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
    table->count = 0;
}

void hash_table_free(HashTable *table)
{
    memory_free(table->slots);
    *table = (HashTable){0};
}
