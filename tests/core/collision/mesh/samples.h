// Shapes, and poses for them, that the tests of concave bodies share.
#pragma once

#include <criterion/criterion.h>

#include "base/random.h"
#include "collision/dispatch/collide.h"
#include "core/geometry/sample_meshes.h"

#define assert_near(got, want, tolerance)                                                                              \
    do {                                                                                                               \
        double got_value = (got), wanted_value = (want);                                                               \
        cr_assert(fabs(got_value - wanted_value) <= (tolerance), "%s is %g, not %g", #got, got_value, wanted_value);   \
    } while (0)

static inline carom_shape *shape_from(carom_shape_def def)
{
    carom_error error = {0};
    carom_shape *shape = carom_shape_create(&def, &error);
    cr_assert_not_null(shape, "%s %s", error.path, error.message);
    return shape;
}

// Takes over the caller's hold on the mesh.
static inline carom_shape *shape_of_mesh(carom_mesh *mesh, double scale, carom_collider collider)
{
    carom_shape_def def = carom_shape_defaults(CAROM_SHAPE_MESH);
    def.mesh = mesh;
    def.scale = scale;
    def.collider = collider;
    carom_shape *shape = shape_from(def);
    carom_mesh_release(mesh);
    return shape;
}

static inline carom_shape *exact_shape(carom_mesh *mesh, double scale)
{
    return shape_of_mesh(mesh, scale, CAROM_COLLIDER_EXACT);
}

static inline carom_shape *ball_shape(double radius)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_SPHERE, .radius = radius});
}

static inline carom_shape *block_shape(double x, double y, double z)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_BOX, .size = {x, y, z}});
}

// Radius 0.5 and tube 0.125.
static inline carom_shape *ring_shape(void)
{
    return exact_shape(grid_mesh(48, 16, on_torus), 0.5);
}

// Three cubes in an L, which stands on two of them: few triangles, and sharp edges.
static inline carom_shape *elbow_shape(double cell)
{
    static const carom_cell cells[] = {{-1, 0, 0}, {0, 0, 0}, {0, 1, 0}};
    return shape_from(
        (carom_shape_def){CAROM_SHAPE_VOXELS, .cell = cell, .filled = cells, .filled_count = count_of(cells)});
}

// 20 m square.
static inline Dvec3 on_floor(double u, double v)
{
    return (Dvec3){20 * v - 10, 0, 20 * u - 10};
}

// 2 m wide, with a flat bottom.
static inline Dvec3 on_bowl(double u, double v)
{
    double x = 2 * v - 1, z = 2 * u - 1;
    return (Dvec3){x, fmax(0, 0.5 * (x * x + z * z) - 0.1), z};
}

enum { CONVEX_SAMPLES = 5 };

// About 0.5 m across.
static inline carom_shape *convex_sample(int kind)
{
    static const Dvec3 points[] = {{0.3, 0, 0}, {-0.2, 0.2, 0.1}, {-0.1, -0.25, 0.1}, {0, 0.05, -0.3}, {0, 0, 0.25}};
    const carom_shape_def defs[CONVEX_SAMPLES] = {
        {CAROM_SHAPE_SPHERE, .radius = 0.25},
        {CAROM_SHAPE_CAPSULE, .radius = 0.12, .length = 0.4},
        {CAROM_SHAPE_BOX, .size = {0.5, 0.3, 0.4}},
        {CAROM_SHAPE_CYLINDER, .radius = 0.2, .height = 0.3},
        {CAROM_SHAPE_HULL, .points = points, .point_count = count_of(points)}};
    return shape_from(defs[kind]);
}

// One of each convex sample, in a row along x that is about 2.5 m long.
static inline carom_shape *row_of_solids(void)
{
    carom_part parts[CONVEX_SAMPLES];
    for (int kind = 0; kind < CONVEX_SAMPLES; kind++)
        parts[kind] = (carom_part){convex_sample(kind), .pose = {{0.5 * kind, 0, 0}, {.w = 1}}};
    carom_shape *row =
        shape_from((carom_shape_def){CAROM_SHAPE_COMPOUND, .parts = parts, .part_count = CONVEX_SAMPLES});
    for (int kind = 0; kind < CONVEX_SAMPLES; kind++)
        carom_shape_release(parts[kind].shape);
    return row;
}

static inline Dvec3 any_direction(uint64_t *seed)
{
    double y = random_between(seed, -1, 1), angle = random_between(seed, 0, 2 * PI), radius = sqrt(1 - y * y);
    return (Dvec3){radius * cos(angle), y, radius * sin(angle)};
}

static inline Dquat turn_about(Dvec3 axis, double angle)
{
    Dvec3 part = dvec3_scale(dvec3_unit(axis), sin(angle / 2));
    return (Dquat){part.x, part.y, part.z, cos(angle / 2)};
}

static inline Dquat any_rotation(uint64_t *seed)
{
    Dvec3 axis = any_direction(seed);
    return turn_about(axis, random_between(seed, 0, 2 * PI));
}
