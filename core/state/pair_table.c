#include "state/pair_table.h"

#include "base/random.h"
#include "math/scalar.h"

static uint32_t home_of(const pair_table *table, uint32_t low, uint32_t high)
{
    return (uint32_t)mix_bits((uint64_t)high << 32 | low) & (table->entries.count - 1);
}

// The pair's entry, or the empty one where it would go.
static pair_entry *entry_for(const pair_table *table, uint32_t one, uint32_t other)
{
    uint32_t low = minu(one, other), high = maxu(one, other), at = home_of(table, low, high);
    pair_entry *entries = table->entries.items;
    while (entries[at].high && (entries[at].low != low || entries[at].high != high))
        at = (at + 1) & (table->entries.count - 1);
    return &entries[at];
}

uint32_t pair_table_find(const pair_table *table, uint32_t one, uint32_t other)
{
    const pair_entry *entry = table->used ? entry_for(table, one, other) : NULL;
    return entry && entry->high ? entry->index : NONE;
}

static void grow(pair_table *table)
{
    uint32_t size = maxu(64, 2 * table->entries.count);
    pair_table grown = {{allocate(pair_entry, size), size, size}, table->used};
    array_each (const pair_entry, entry, &table->entries)
        if (entry->high)
            *entry_for(&grown, entry->low, entry->high) = *entry;
    array_free(&table->entries);
    *table = grown;
}

void pair_table_add(pair_table *table, uint32_t one, uint32_t other, uint32_t index)
{
    if (table->used >= table->entries.count / 2)
        grow(table);
    *entry_for(table, one, other) = (pair_entry){minu(one, other), maxu(one, other), index};
    table->used++;
}

// Later entries of the run move back into the gap, if their homes allow, so no marker is left behind.
void pair_table_remove(pair_table *table, uint32_t one, uint32_t other)
{
    pair_entry *entries = table->entries.items;
    uint32_t mask = table->entries.count - 1, gap = (uint32_t)(entry_for(table, one, other) - entries);
    for (uint32_t at = (gap + 1) & mask; entries[at].high; at = (at + 1) & mask)
        if (((at - home_of(table, entries[at].low, entries[at].high)) & mask) >= ((at - gap) & mask)) {
            entries[gap] = entries[at];
            gap = at;
        }
    entries[gap] = (pair_entry){0};
    table->used--;
}

void pair_table_clear(pair_table *table)
{
    array_zero(&table->entries);
    table->used = 0;
}
