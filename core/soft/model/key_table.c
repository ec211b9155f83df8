#include "soft/model/key_table.h"

#include "base/random.h"
#include "math/scalar.h"

static void grow(KeyTable *table)
{
    uint32_t size = maxu(64, 2 * table->slots.count);
    KeyTable larger = {{allocate(KeySlot, size), size, size}, 0};
    array_each (KeySlot, slot, &table->slots)
        if (slot->used)
            key_table_put(&larger, slot->key, slot->value);
    key_table_free(table);
    *table = larger;
}

KeyEntry key_table_put(KeyTable *table, uint64_t key, uint32_t value)
{
    if (2 * table->count >= table->slots.count)
        grow(table);
    for (uint64_t probe = mix_bits(key);; probe++) {
        KeySlot *slot = &table->slots.items[probe & (table->slots.count - 1)];
        if (!slot->used) {
            *slot = (KeySlot){key, value, true};
            table->count++;
            return (KeyEntry){value, true};
        }
        if (slot->key == key)
            return (KeyEntry){slot->value, false};
    }
}

void key_table_clear(KeyTable *table)
{
    array_zero(&table->slots);
    table->count = 0;
}

void key_table_free(KeyTable *table)
{
    array_free(&table->slots);
    table->count = 0;
}
