// Typed arrays that grow. A zeroed one is empty, and none ever shrinks, so a warm step allocates nothing.
#pragma once

#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define NONE UINT32_MAX // the index of nothing

#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

typedef ARRAY(uint32_t) IndexArray;

// Returns the items in a block that holds at least `wanted`, and frees the old one.
void *array_grow(void *items, uint32_t count, uint32_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));

// `items` is NULL only while the capacity is 0. Clang's analyzer does not relate the two, so where an array is about to
// be filled or walked, it is told that there are items. Compilers see the real test.
#ifdef __clang_analyzer__
#define array_lacks(array, wanted) (!(array)->items || (size_t)(wanted) > (array)->capacity)
#define array_holds(array, item) ((item) < (array)->items + (array)->count && ((item) || (__builtin_unreachable(), 0)))
#else
#define array_lacks(array, wanted) ((size_t)(wanted) > (array)->capacity)
#define array_holds(array, item) ((item) && (item) < (array)->items + (array)->count)
#endif

#define array_reserve(array, wanted)                                                                                   \
    (array_lacks(array, wanted)                                                                                        \
         ? (void)((array)->items =                                                                                     \
                      array_grow((array)->items, (array)->count, &(array)->capacity, wanted, sizeof *(array)->items))  \
         : (void)0)

// New items are not initialised.
#define array_resize(array, wanted) (array_reserve(array, wanted), (void)((array)->count = (uint32_t)(wanted)))

// The address of a new last item.
#define array_add(array) (array_reserve(array, (size_t)(array)->count + 1), &(array)->items[(array)->count++])

// `value` must not read the array, which may move.
#define array_push(array, ...) ((void)(*array_add(array) = (__VA_ARGS__)))

#define array_add_zero(array) ((void)memset(array_add(array), 0, sizeof *(array)->items))

// Moves the items from index `from` on so that they start at `to`.
void array_shift(void *items, size_t count, size_t from, size_t to, size_t size);

// These two keep the order of the other items.
#define array_insert(array, index, ...)                                                                                \
    (assert((size_t)(index) <= (array)->count), array_reserve(array, (size_t)(array)->count + 1),                      \
     array_shift((array)->items, (array)->count++, index, (index) + 1, sizeof *(array)->items),                        \
     (void)((array)->items[index] = (__VA_ARGS__)))

#define array_erase(array, index, number)                                                                              \
    (assert((size_t)(index) + (number) <= (array)->count),                                                             \
     array_shift((array)->items, (array)->count, (index) + (number), index, sizeof *(array)->items),                   \
     (void)((array)->count -= (number)))

#define array_pop(array) ((array)->items[(assert((array)->count > 0), --(array)->count)])

#define array_zero(array)                                                                                              \
    ((array)->count ? (void)memset((array)->items, 0, (array)->count * sizeof *(array)->items) : (void)0)

#define array_free(array)                                                                                              \
    (memory_free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

#define array_each(type, item, array) for (type *item = (array)->items; array_holds(array, item); item++)

#define count_of(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))
