#include <criterion/criterion.h>

#include "base/bitset.h"
#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"

Test(containers, an_array_keeps_its_items_as_it_grows)
{
    IndexArray numbers = {0};
    for (uint32_t i = 0; i < 5000; i++)
        array_push(&numbers, 3 * i);
    cr_assert_eq((uintptr_t)numbers.items % 64, 0);
    for (uint32_t i = 5000; i-- > 0;)
        cr_assert_eq(array_pop(&numbers), 3 * i);
    array_free(&numbers);
}

Test(containers, a_bitset_walks_its_members_in_order)
{
    const uint32_t members[] = {0, 1, 63, 64, 127, 640, 999};
    Bitset set = {0};
    bitset_cover(&set, 1000);
    for (size_t i = count_of(members); i-- > 0;)
        bitset_add(&set, members[i]);
    bitset_put(&set, 65, true);
    bitset_put(&set, 65, false);
    size_t seen = 0;
    bitset_each (member, &set)
        cr_assert_eq(member, members[seen++]);
    cr_assert_eq(seen, count_of(members));
    cr_assert_eq(bitset_count(&set), seen);
    array_free(&set);
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

Test(containers, keys_sort_as_qsort_sorts_them)
{
    static uint64_t keys[3000], wanted[3000];
    uint64_t seed = 1;
    for (size_t count = 0; count < count_of(keys); count += 1 + count / 2)
        for (int pattern = 0; pattern < 4; pattern++) {
            for (size_t i = 0; i < count; i++)
                keys[i] = wanted[i] = (uint64_t[]){random_bits(&seed), random_bits(&seed) % 3, i, count - i}[pattern];
            sort_keys(keys, count);
            qsort(wanted, count, sizeof *wanted, compare_keys);
            cr_assert_arr_eq(keys, wanted, count * sizeof *keys);
        }
}

Test(containers, float_keys_rise_with_their_numbers)
{
    const float rising[] = {-3e30f, -2, -1e-30f, 0, 1e-40f, 1, 1.0000001f, 3e30f};
    for (size_t i = 1; i < count_of(rising); i++)
        cr_assert_lt(float_key(rising[i - 1]), float_key(rising[i]));
}

static carom_status ask_for_too_much(void *context)
{
    *(void **)context = memory_allocate(SIZE_MAX / 2, 16);
    return CAROM_OK;
}

Test(containers, a_size_that_overflows_unwinds_to_the_guard)
{
    void *block = NULL;
    carom_error error = {0};
    cr_assert_eq(guarded(ask_for_too_much, &block, &error), CAROM_ERROR_MEMORY);
    cr_assert_eq(error.code, CAROM_ERROR_MEMORY);
    cr_assert_null(block);
}
