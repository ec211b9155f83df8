#include "fracture/blocks.h"

#include "base/random.h"
#include "geometry/polygon.h"
#include "geometry/spiral.h"
#include "shapes/concave.h"
#include "shapes/cooking/approximations.h"

enum { ROUND_VERTICES = 96, RIM_VERTICES = 24 };

// Takes the hull of the points, and leaves them empty.
static void add_block(BlockArray *blocks, PointArray *points, Pose place, double scale)
{
    array_each (Dvec3, point, points)
        *point = pose_apply(place, dvec3_scale(*point, scale));
    Block added = {hull_create(points->items, points->count), 0, 0};
    points->count = 0;
    if (!added.polyhedron)
        return;
    for (uint32_t i = 0; i < added.polyhedron->vertex_count; i++)
        added.radius = maxd(added.radius, vec3_length(added.polyhedron->vertices[i]));
    added.volume = mass_of_surface(&added.polyhedron->surface).volume;
    array_push(blocks, added);
}

static void outline_solid(const Convex *solid, PointArray *points)
{
    Dvec3 half = widen(solid->half);
    for (uint32_t i = 0; solid->kind == CONVEX_HULL && i < solid->hull->vertex_count; i++)
        array_push(points, dvec3_sub(solid->hull->surface.vertices[i], solid->hull->center));
    for (int i = 0; solid->kind == CONVEX_BOX && i < 8; i++)
        array_push(points, dvec3_multiply(half, (Dvec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1}));
    for (int i = 0; solid->kind == CONVEX_CYLINDER && i < 2 * RIM_VERTICES; i++) {
        double angle = 2 * PI * (i % RIM_VERTICES) / RIM_VERTICES;
        array_push(points, (Dvec3){half.x * cosine(angle), i < RIM_VERTICES ? half.y : -half.y, half.x * sine(angle)});
    }
    for (int i = 0; solid->radius > 0 && i < ROUND_VERTICES; i++) {
        Dvec3 direction = spiral_direction(i, ROUND_VERTICES);
        array_push(points, dvec3_add_scaled((Dvec3){0, copysign(half.y, direction.y), 0}, direction, solid->radius));
    }
}

// A mesh breaks as itself, whatever it collides as. Also gives the mesh's scale.
static carom_mesh *mesh_to_break(const carom_shape *shape, double *scale)
{
    *scale = shape->def.type == CAROM_SHAPE_MESH ? shape->def.scale : 1;
    if (shape->category == CATEGORY_CONVEX || shape->def.type == CAROM_SHAPE_COMPOUND)
        return NULL;
    return shape->def.type == CAROM_SHAPE_MESH ? shape->def.mesh : shape->concave->mesh;
}

void blocks_prepare(const carom_shape *shape)
{
    double scale;
    carom_mesh *mesh = mesh_to_break(shape, &scale);
    if (mesh)
        mesh_parts(mesh);
    for (uint32_t i = 0; !mesh && i < shape->part_count; i++)
        blocks_prepare(shape->parts[i].shape);
}

static void gather_blocks(BlockArray *blocks, PointArray *points, const carom_shape *shape, Pose place)
{
    double scale;
    carom_mesh *mesh = mesh_to_break(shape, &scale);
    if (mesh) {
        const HullSet *parts = mesh_parts(mesh);
        place.position = pose_apply(place, dvec3_negate(shape->mass.center));
        for (uint32_t i = 0; i < parts->count; i++) {
            for (size_t k = 0; k < parts->items[i]->surface.vertex_count; k++)
                array_push(points, parts->items[i]->surface.vertices[k]);
            add_block(blocks, points, place, scale);
        }
    } else if (shape->category == CATEGORY_CONVEX) {
        outline_solid(&shape->solid, points);
        add_block(blocks, points, place, 1);
    } else {
        for (uint32_t i = 0; i < shape->part_count; i++)
            if (shape->def.type != CAROM_SHAPE_COMPOUND || !is_sensor_part(&shape->def.parts[i]))
                gather_blocks(blocks, points, shape->parts[i].shape,
                              pose_multiply(place, widen_transform(shape->parts[i].place)));
    }
}

BlockArray blocks_of(const carom_shape *shape)
{
    BlockArray blocks = {0};
    PointArray points = {0};
    gather_blocks(&blocks, &points, shape, pose_identity());
    array_free(&points);
    return blocks;
}

void blocks_free(BlockArray *blocks)
{
    array_each (Block, part, blocks)
        hull_destroy(part->polyhedron);
    array_free(blocks);
}

// A uniformly random point: it draws a block by volume, then a tetrahedron of that block by volume, then a point in it.
Dvec3 blocks_random_point(const BlockArray *blocks, double volume, uint64_t *seed)
{
    double left = random_between(seed, 0, volume);
    const Block *chosen = blocks->items;
    for (; chosen + 1 < blocks->items + blocks->count && left >= chosen->volume; chosen++)
        left -= chosen->volume;
    const Hull *polyhedron = chosen->polyhedron;
    Dmat3 base = {0};
    for (size_t i = 0; i < polyhedron->surface.triangle_count && left >= 0; i++) {
        const uint32_t *corners = polyhedron->surface.triangles[i].corners;
        base = (Dmat3){widen(polyhedron->vertices[corners[0]]), widen(polyhedron->vertices[corners[1]]),
                       widen(polyhedron->vertices[corners[2]])};
        left -= dmat3_determinant(base) / 6;
    }
    double out = cube_root(random_between(seed, 0, 1)), along = sqrt(random_between(seed, 0, 1));
    double across = random_between(seed, 0, 1);
    return dvec3_add_scaled(polyhedron->center,
                            dmat3_apply(base, (Dvec3){1 - along, along * across, along * (1 - across)}), out);
}
