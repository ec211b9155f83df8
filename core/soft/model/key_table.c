#include "soft/model/key_table.h"

#include "base/random.h"
#include "math/scalar.h"

static void grow(key_table *table)
{
    uint32_t size = maxu(64, 2 * table->slots.count);
    key_table larger = {{allocate(key_slot, size), size, size}, 0};
    array_each (key_slot, slot, &table->slots)
        if (slot->used)
            key_table_put(&larger, slot->key, slot->value);
    key_table_free(table);
    *table = larger;
}

key_entry key_table_put(key_table *table, uint64_t key, uint32_t value)
{
    if (2 * table->count >= table->slots.count)
        grow(table);
    for (uint64_t probe = mix_bits(key);; probe++) {
        key_slot *slot = &table->slots.items[probe & (table->slots.count - 1)];
        if (!slot->used) {
            *slot = (key_slot){key, value, true};
            table->count++;
            return (key_entry){value, true};
        }
        if (slot->key == key)
            return (key_entry){slot->value, false};
    }
}

void key_table_clear(key_table *table)
{
    array_zero(&table->slots);
    table->count = 0;
}

void key_table_free(key_table *table)
{
    array_free(&table->slots);
    table->count = 0;
}
