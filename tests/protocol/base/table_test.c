#include <criterion/criterion.h>

#include "base/random.h"
#include "protocol/base/table.h"

Test(table, agrees_with_an_array_through_random_insertions_and_removals)
{
    enum { KEYS = 300 };
    uint32_t keys[KEYS];
    bool present[KEYS] = {0};
    Table table = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t i = random_bits(&seed) % KEYS, number = 0;
        keys[i] = (uint32_t)i;
        if (table_find(&table, &keys[i], sizeof *keys, &number) != present[i] || (present[i] && number != i))
            cr_assert_fail("key %zu is wrong in round %d", i, round);
        if (present[i])
            table_remove(&table, &keys[i], sizeof *keys);
        else
            table_insert(&table, &keys[i], sizeof *keys, i);
        present[i] = !present[i];
    }
    table_free(&table);
}
