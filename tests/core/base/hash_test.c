#include <criterion/criterion.h>

#include "base/hash.h"
#include "base/hash_table.h"
#include "base/random.h"

// Stored journals hold such hashes, so the function may never change. The value is xxHash's for no input.
Test(hash, is_xxh3)
{
    cr_assert_eq(hash_of(0, NULL, 0), 0x2d06800538d394c2);
    cr_assert_neq(hash_of(1, NULL, 0), hash_of(0, NULL, 0));
}

// Each key has several values, so that runs of slots are long and wrap around the table's end.
Test(hash_table, agrees_with_an_array_through_random_additions_and_removals)
{
    enum { KEYS = 40, VALUES = 6 };
    uint32_t present[KEYS] = {0}; // a bit for each value
    HashTable table = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint64_t key = random_bits(&seed) % KEYS;
        uint32_t value = random_bits(&seed) % VALUES, found = 0;
        hash_table_each (each, &table, key)
            found += 1U << each;
        if (found != present[key])
            cr_assert_fail("key %u is wrong in round %d", (unsigned)key, round);
        (found >> value & 1 ? hash_table_remove : hash_table_add)(&table, key, value);
        present[key] ^= 1U << value;
    }
    hash_table_free(&table);
}

Test(hash_table, put_keeps_the_first_value_until_the_table_is_cleared)
{
    HashTable table = {0};
    cr_assert(hash_table_put(&table, 0, 5).added);
    HashEntry again = hash_table_put(&table, 0, 6);
    cr_assert(!again.added && again.value == 5);
    hash_table_clear(&table);
    cr_assert_eq(hash_table_put(&table, 0, 7).value, 7);
    hash_table_free(&table);
}
