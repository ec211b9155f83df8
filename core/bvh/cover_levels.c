// The coarser levels of a medial sphere tree. Spheres are split into families of eight by where their samples lie. Then
// each parent is fitted, and children swap families while that reduces the parents' error.
#include "base/sort.h"
#include "bvh/cover.h"

// Rounds of swapping children and fitting their parents again.
enum { SWAP_ROUNDS = 4 };

// Trial centres for a parent in each fit.
enum { PARENT_TRIALS = 120 };

static Vec3 middle_of(const Cover *cover, const CoverSphere *sphere)
{
    assert(sphere->count > 0);
    Vec3 sum = {0};
    for (uint32_t i = 0; i < sphere->count; i++)
        sum = vec3_add(sum, cover->members[sphere->first + i]);
    return vec3_scale(sum, 1 / (float)sphere->count);
}

// Halves the spheres, which are the low words of `keys`, across their widest axis, until each part is one family.
static void split_into_families(const Cover *cover, uint64_t *keys, uint32_t count, uint32_t first_family,
                                uint32_t *parents)
{
    assert(count > 0);
    uint32_t families = (count + TREE_WIDTH - 1) / TREE_WIDTH, below = families / 2 * TREE_WIDTH;
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < count; i++) {
        parents[(uint32_t)keys[i]] = first_family;
        box = aabb_include(box, middle_of(cover, &cover->spheres.items[(uint32_t)keys[i]]));
    }
    if (families == 1)
        return;
    int axis = vec3_largest_axis(aabb_half(box));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t sphere = (uint32_t)keys[i];
        keys[i] = make_key(float_key(vec3_at(middle_of(cover, &cover->spheres.items[sphere]), axis)), sphere);
    }
    sort_keys(keys, count);
    split_into_families(cover, keys, below, first_family, parents);
    split_into_families(cover, keys + below, count - below, first_family + families / 2, parents);
}

static void try_center(const Cover *upper, CoverSphere *parent, Vec3 center, float depth)
{
    float radius = cover_reach(upper, parent, center);
    if (radius - depth < parent->radius - parent->depth)
        *parent = (CoverSphere){center, radius, depth, parent->first, parent->count};
}

// Each parent starts from the best of where it is, its children's centres and the middle of its samples.
static void fit_parents(const Cover *lower, Cover *upper, const uint32_t *parents)
{
    for (uint32_t i = 0; i < lower->samples.count; i++)
        upper->owners[i] = parents[lower->owners[i]];
    cover_regroup(upper);
    for (uint32_t i = 0; i < lower->spheres.count; i++)
        try_center(upper, &upper->spheres.items[parents[i]], lower->spheres.items[i].center,
                   lower->spheres.items[i].depth);
    array_each (CoverSphere, parent, &upper->spheres) {
        Vec3 middle = middle_of(upper, parent);
        try_center(upper, parent, middle, cover_depth(upper, middle));
    }
    cover_recenter(upper, PARENT_TRIALS);
}

static void swap_children(const Cover *lower, const Cover *upper, uint32_t *parents)
{
    uint32_t count = lower->spheres.count, families = upper->spheres.count;
    float *costs = allocate(float, (size_t)count *families);
    for (uint32_t i = 0; i < count * families; i++) {
        const CoverSphere *parent = &upper->spheres.items[i % families];
        float excess = cover_reach(lower, &lower->spheres.items[i / families], parent->center) - parent->depth;
        costs[i] = excess * excess;
    }
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = 0; b < count; b++) {
            const float *of_a = costs + a * families, *of_b = costs + b * families;
            uint32_t was = parents[a];
            if (of_a[parents[b]] + of_b[was] < of_a[was] + of_b[parents[b]]) {
                parents[a] = parents[b];
                parents[b] = was;
            }
        }
    }
    memory_free(costs);
}

void cover_merge_level(Cover *cover, uint32_t *parents)
{
    uint32_t count = cover->spheres.count;
    uint64_t *keys = allocate(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = i;
    split_into_families(cover, keys, count, 0, parents);
    memory_free(keys);
    Cover upper = {cover->index, .samples = cover->samples, .seed = cover->seed};
    upper.owners = allocate(uint32_t, cover->samples.count);
    upper.members = allocate(Vec3, cover->samples.count);
    array_resize(&upper.spheres, (count + TREE_WIDTH - 1) / TREE_WIDTH);
    array_zero(&upper.spheres);
    fit_parents(cover, &upper, parents);
    for (int round = 0; round < SWAP_ROUNDS && upper.spheres.count > 1; round++) {
        swap_children(cover, &upper, parents);
        fit_parents(cover, &upper, parents);
    }
    cover->samples.items = NULL; // which the upper level has taken over
    cover_free(cover);
    *cover = upper;
}
