// What the traversal needs of a kind of bounding volume. A node keeps its children's volumes lane by lane.
#pragma once

#include "bvh/lanes.h"
#include "bvh/piece.h"
#include "carom/tree.h"

// How to bound a k-DOP across one slab of another frame: as a sum of three of its own slabs.
typedef struct {
    int slabs[3];
    float weights[3], offset;
} slab_blend;

// One tree's frame as the other sees it.
typedef struct {
    mat3 rotation;
    vec3 translation;
    slab_blend blends[CAROM_KDOP_SLABS];
} tree_view;

typedef struct {
    size_t size; // of a node's volumes
    // Bounds the pieces in one lane.
    void (*fit)(void *volumes, int lane, const piece *pieces, uint32_t count);
    // Completes a view for this kind. May be NULL.
    void (*prepare)(tree_view *view);
    // Tests a lane of the other tree against all of a node's. A positive gap is a lower bound on the distance; a
    // negative one is how deep they overlap along the axis that best parts them.
    void (*gaps)(const void *volumes, const void *others, int other, const tree_view *view, float *restrict gaps);
    // Measured from the middle of the mesh.
    carom_tree_volume (*describe)(const void *volumes, int lane);
} volume_kind;

typedef struct {
    vec3_lanes center;
    float radius[TREE_WIDTH];
} sphere_lanes;

static inline void set_sphere(sphere_lanes *spheres, int lane, ball sphere)
{
    set_lane(&spheres->center, lane, sphere.center);
    spheres->radius[lane] = sphere.radius;
}

extern const volume_kind sphere_volume, aabb_volume, kdop_volume, obb_volume;

// The 13 directions of a k-DOP's slabs, not at unit length.
extern const vec3 kdop_directions[CAROM_KDOP_SLABS];

static inline vec3 view_point(const tree_view *view, vec3 point)
{
    return vec3_add(view->translation, mat3_apply(view->rotation, point));
}

static inline mat3 mat3_absolute(mat3 m)
{
    return (mat3){vec3_abs(m.x), vec3_abs(m.y), vec3_abs(m.z)};
}

// The gap between two boxes, from their gaps along the three axes of each. Those of one box are at right angles, so
// they add up as a distance does.
static inline float box_gap(vec3 a, vec3 b)
{
    vec3 zero = {0};
    float squared = maxf(vec3_length_squared(vec3_max(a, zero)), vec3_length_squared(vec3_max(b, zero)));
    return sqrtf(squared) + minf(vec3_largest(vec3_max(a, b)), 0);
}
