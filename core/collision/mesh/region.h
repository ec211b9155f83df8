// The volume that a search of a mesh's tree looks in.
#pragma once

#include "bvh/static_tree.h"
#include "math/four_vectors.h"

// The points x with |axis·x - middle| <= half.
typedef struct {
    Vec3 axis;
    float middle, half;
} Slab;

// The intersection of a box and some slabs, in the coordinates of a MeshIndex.
typedef struct {
    Aabb box;
    Slab slabs[4];
    uint32_t slab_count;
} Region;

static inline Float4 load_four(const float *values)
{
    Float4 loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

// A lower bound on the distance from the region to each of four children's boxes: the widest gap along the box's axes
// and the slabs'.
static inline Float4 four_gaps(const StaticNode *node, const Region *region, int first)
{
    Float4 low_x = load_four(node->low.x + first), low_y = load_four(node->low.y + first),
           low_z = load_four(node->low.z + first);
    Float4 high_x = load_four(node->high.x + first), high_y = load_four(node->high.y + first),
           high_z = load_four(node->high.z + first);
    Aabb box = region->box;
    Float4 gaps = float4_max(float4_max(low_x - box.high.x, box.low.x - high_x),
                             float4_max(float4_max(low_y - box.high.y, box.low.y - high_y),
                                        float4_max(low_z - box.high.z, box.low.z - high_z)));
    for (const Slab *slab = region->slabs; slab < region->slabs + region->slab_count; slab++) {
        Vec3 axis = vec3_scale(slab->axis, 0.5f), size = vec3_abs(axis);
        Float4 middle = (low_x + high_x) * axis.x + (low_y + high_y) * axis.y + (low_z + high_z) * axis.z;
        Float4 half = (high_x - low_x) * size.x + (high_y - low_y) * size.y + (high_z - low_z) * size.z;
        gaps = float4_max(gaps, float4_abs(middle - slab->middle) - half - slab->half);
    }
    return gaps;
}

// Returns a bit for each child that is within `reach` of the region. Writes each child's gap, times `scale`, and lowers
// `left_out` to the gaps of the children that are out of reach.
static inline uint32_t children_near(const StaticNode *node, const Region *region, float scale, float reach,
                                     float *gaps, Float4 *left_out)
{
    assert(node->count >= 1 && node->count <= TREE_WIDTH);
    assert(region->slab_count <= count_of(region->slabs));
    uint32_t near = 0;
    for (int first = 0; first < TREE_WIDTH; first += 4) {
        Mask4 present = (Mask4){0, 1, 2, 3} + first < (int32_t)node->count;
        Float4 some = float4_select(present, four_gaps(node, region, first) * scale, float4_splat(INFINITY));
        near |= mask4_bits(present & (some <= reach)) << first;
        *left_out = float4_min(*left_out, float4_select(some <= reach, *left_out, some));
        memcpy(gaps + first, &some, sizeof some);
    }
    return near;
}
