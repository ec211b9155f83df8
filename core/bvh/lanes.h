// Arrays with one value for each child of a node. The compiler turns a loop over these lanes into vector instructions.
#pragma once

#include "bvh/hierarchy.h"

#define TREE_LEAF 0x80000000u // marks a child that is an item, and not a node

// Compiles a function for AVX2 as well, and has the loader choose. Each lane does the same arithmetic either way.
// ThreadSanitizer cannot run code as early as that choice.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WIDE_CLONES __attribute__((flatten, target_clones("avx2", "default")))
#else
#define WIDE_CLONES __attribute__((flatten))
#endif

typedef struct {
    float x[TREE_WIDTH], y[TREE_WIDTH], z[TREE_WIDTH];
} Vec3Lanes;

static inline Vec3 lane_of(const Vec3Lanes *lanes, int lane)
{
    return (Vec3){lanes->x[lane], lanes->y[lane], lanes->z[lane]};
}

static inline void set_lane(Vec3Lanes *lanes, int lane, Vec3 value)
{
    lanes->x[lane] = value.x;
    lanes->y[lane] = value.y;
    lanes->z[lane] = value.z;
}

// A bit for each of the first `count` lanes whose value is at most the limit.
static inline uint32_t lanes_within(const float *values, uint32_t count, float limit)
{
    assert(count <= TREE_WIDTH);
    static const uint32_t bits[TREE_WIDTH] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint32_t mask = 0;
    for (int lane = 0; lane < TREE_WIDTH; lane++)
        mask |= bits[lane] & -(uint32_t)(values[lane] <= limit);
    return mask & ((1u << count) - 1);
}

// Removes the lowest set bit from a mask, and returns its index.
static inline int take_lane(uint32_t *mask)
{
    assert(*mask != 0);
    int lane = __builtin_ctz(*mask);
    *mask &= *mask - 1;
    return lane;
}
