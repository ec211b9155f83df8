// What the traversal needs of a kind of bounding volume. A node stores its children's volumes in lanes.
#pragma once

#include "bvh/lanes.h"
#include "bvh/piece.h"
#include "carom/tree.h"

// How to bound a k-DOP across one slab of another frame: as a sum of three of its own slabs.
typedef struct {
    int slabs[3];
    float weights[3], offset;
} SlabBlend;

// The transform from one tree's frame to the other's.
typedef struct {
    Mat3 rotation;
    Vec3 translation;
    SlabBlend blends[CAROM_KDOP_SLABS];
} TreeView;

typedef struct {
    size_t size; // of a node's volumes
    // Bounds the pieces in one lane.
    void (*fit)(void *volumes, int lane, const Piece *pieces, uint32_t count);
    // Completes a view for this kind. May be NULL.
    void (*prepare)(TreeView *view);
    // Tests a lane of the other tree against all of a node's. A positive gap is a lower bound on the distance; a
    // negative one is how deep they overlap along the axis that best parts them.
    void (*gaps)(const void *volumes, const void *others, int other, const TreeView *view, float *restrict gaps);
    // Measured from the middle of the mesh.
    carom_tree_volume (*describe)(const void *volumes, int lane);
} VolumeKind;

typedef struct {
    Vec3Lanes center;
    float radius[TREE_WIDTH];
} SphereLanes;

static inline void set_sphere(SphereLanes *spheres, int lane, Ball sphere)
{
    set_lane(&spheres->center, lane, sphere.center);
    spheres->radius[lane] = sphere.radius;
}

extern const VolumeKind sphere_volume, aabb_volume, kdop_volume, obb_volume;

// The 13 directions of a k-DOP's slabs, not at unit length.
extern const Vec3 kdop_directions[CAROM_KDOP_SLABS];

static inline Vec3 view_point(const TreeView *view, Vec3 point)
{
    return vec3_add(view->translation, mat3_apply(view->rotation, point));
}

static inline Mat3 mat3_absolute(Mat3 m)
{
    return (Mat3){vec3_abs(m.x), vec3_abs(m.y), vec3_abs(m.z)};
}

// A lower bound on the distance between two boxes, from their gaps along the three axes of each. One box's axes are
// orthogonal, so its positive gaps combine by Pythagoras.
static inline float box_gap(Vec3 a, Vec3 b)
{
    Vec3 zero = {0};
    float squared = maxf(vec3_length_squared(vec3_max(a, zero)), vec3_length_squared(vec3_max(b, zero)));
    return sqrtf(squared) + minf(vec3_largest(vec3_max(a, b)), 0);
}
