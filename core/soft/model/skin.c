#include "soft/model/skin.h"

#include "base/hash_table.h"
#include "base/sort.h"
#include "carom/soft.h"
#include "soft/model/tuning.h"

// A primitive's skin is the surface of a box of cells, mapped onto its shape.
typedef struct {
    const carom_shape_def *def;
    Pose place;
    uint32_t counts[3];
    uint32_t cap_cells; // how many of a capsule's cells along y go to each end
    HashTable corners;
} CellBox;

// Maps a cube onto its inscribed sphere, or a square onto its circle, with nearly even spacing.
static Dvec3 round_off(Dvec3 on_cube)
{
    Dvec3 squares = dvec3_multiply(on_cube, on_cube);
    return dvec3_multiply(on_cube, (Dvec3){sqrt(1 - (squares.y + squares.z) / 2 + squares.y * squares.z / 3),
                                           sqrt(1 - (squares.x + squares.z) / 2 + squares.x * squares.z / 3),
                                           sqrt(1 - (squares.x + squares.y) / 2 + squares.x * squares.y / 3)});
}

static Dvec3 primitive_point(const CellBox *box, const uint32_t at[3])
{
    const carom_shape_def *def = box->def;
    Dvec3 on_cube = {2.0 * at[0] / box->counts[0] - 1, 2.0 * at[1] / box->counts[1] - 1,
                     2.0 * at[2] / box->counts[2] - 1};
    if (def->type == CAROM_SHAPE_BOX)
        return dvec3_scale(dvec3_multiply(on_cube, def->size), 0.5);
    if (def->type == CAROM_SHAPE_CYLINDER) {
        Dvec3 across = dvec3_scale(round_off((Dvec3){on_cube.x, 0, on_cube.z}), def->radius);
        return (Dvec3){across.x, on_cube.y * def->height / 2, across.z};
    }
    double row = at[1] - box->counts[1] / 2.0, straight = box->counts[1] / 2.0 - box->cap_cells;
    double on_axis = clampd(row, -straight, straight);
    on_cube.y = (row - on_axis) / box->cap_cells;
    Dvec3 point = dvec3_scale(round_off(on_cube), def->radius);
    point.y += straight > 0 ? on_axis / straight * def->length / 2 : 0;
    return point;
}

static void add_square(SoftSkin *skin, CellBox *box, int axis, uint32_t side, uint32_t i, uint32_t j)
{
    uint32_t ring[4], at[3];
    for (uint32_t k = 0; k < 4; k++) {
        uint32_t corner = side ? k : 3 - k;
        at[axis] = side * box->counts[axis];
        at[(axis + 1) % 3] = i + (corner == 1 || corner == 2);
        at[(axis + 2) % 3] = j + (corner >= 2);
        HashEntry entry = hash_table_put(&box->corners, make_key(at[0] << 16 | at[1], at[2]), skin->points.count);
        if (entry.added)
            array_push(&skin->points, pose_apply(box->place, primitive_point(box, at)));
        ring[k] = entry.value;
    }
    array_push(&skin->faces, (carom_triangle){{ring[0], ring[1], ring[2]}});
    array_push(&skin->faces, (carom_triangle){{ring[0], ring[2], ring[3]}});
}

static uint32_t cells_along(double length, double spacing, uint32_t fewest)
{
    assert(spacing > 0 && fewest >= 1);
    return (uint32_t)clampd(floor(length / spacing + 0.5), fewest, MAX_SKIN_CELLS);
}

static void add_primitive(SoftSkin *skin, const carom_shape_def *def, Pose place, double spacing)
{
    CellBox box = {.def = def, .place = place};
    if (def->type == CAROM_SHAPE_BOX) {
        for (int axis = 0; axis < 3; axis++)
            box.counts[axis] = cells_along(dvec3_at(def->size, axis), spacing, 1);
    } else {
        box.cap_cells = cells_along(def->radius, spacing, MIN_ROUND_CELLS / 2);
        box.counts[0] = box.counts[1] = box.counts[2] = 2 * box.cap_cells;
        if (def->type == CAROM_SHAPE_CYLINDER)
            box.counts[1] = cells_along(def->height, spacing, 1);
        else if (def->type == CAROM_SHAPE_CAPSULE && def->length > 0)
            box.counts[1] += cells_along(def->length, spacing, 1);
    }
    for (int face = 0; face < 6; face++)
        for (uint32_t i = 0; i < box.counts[(face + 1) % 3]; i++)
            for (uint32_t j = 0; j < box.counts[(face + 2) % 3]; j++)
                add_square(skin, &box, face % 3, face / 3, i, j);
    hash_table_free(&box.corners);
}

static void add_surface(SoftSkin *skin, const carom_surface *surface, Pose place)
{
    uint32_t first = skin->points.count;
    for (size_t i = 0; i < surface->vertex_count; i++)
        array_push(&skin->points, pose_apply(place, surface->vertices[i]));
    for (size_t i = 0; i < surface->triangle_count; i++) {
        const uint32_t *corners = surface->triangles[i].corners;
        array_push(&skin->faces, (carom_triangle){{first + corners[0], first + corners[1], first + corners[2]}});
    }
}

static void add_shape(SoftSkin *skin, const carom_shape *shape, Pose place, double spacing)
{
    if (shape->def.type == CAROM_SHAPE_COMPOUND) {
        for (const carom_part *part = shape->def.parts; part < shape->def.parts + shape->def.part_count; part++)
            add_shape(skin, part->shape,
                      pose_multiply(place, (Pose){part->pose.position, dquat_unit(part->pose.rotation)}), spacing);
    } else if (shape->def.type == CAROM_SHAPE_HULL) {
        Hull *hull = hull_as_found(shape->def.points, shape->def.point_count);
        add_surface(skin, &hull->surface, place);
        hull_destroy(hull);
    } else if (shape->surface.triangle_count) {
        add_surface(skin, &shape->surface, place);
    } else {
        add_primitive(skin, &shape->def, place, spacing);
    }
}

// Whether an edge is halved depends on it alone, so both of its faces agree and no crack opens.
static void split_long_edges(SoftSkin *skin, double limit)
{
    HashTable middles = {0};
    for (uint32_t index = 0; index < skin->faces.count && skin->points.count <= CAROM_MAX_SOFT_POINTS;) {
        carom_triangle face = skin->faces.items[index];
        int longest = -1;
        double length = limit;
        for (int k = 0; k < 3; k++) {
            double edge =
                dvec3_distance(skin->points.items[face.corners[k]], skin->points.items[face.corners[(k + 1) % 3]]);
            if (edge > length) {
                length = edge;
                longest = k;
            }
        }
        if (longest < 0) {
            index++;
            continue;
        }
        uint32_t a = face.corners[longest], b = face.corners[(longest + 1) % 3], c = face.corners[(longest + 2) % 3];
        HashEntry middle = hash_table_put(&middles, make_key(minu(a, b), maxu(a, b)), skin->points.count);
        Dvec3 position = dvec3_lerp(skin->points.items[a], skin->points.items[b], 0.5);
        if (middle.added)
            array_push(&skin->points, position);
        skin->faces.items[index] = (carom_triangle){{a, middle.value, c}};
        array_push(&skin->faces, (carom_triangle){{middle.value, b, c}});
    }
    hash_table_free(&middles);
}

void skin_build(SoftSkin *skin, const carom_shape *shape, double spacing)
{
    assert(!skin->points.count && !skin->faces.count);
    assert(spacing > 0);
    add_shape(skin, shape, (Pose){dvec3_negate(shape->mass.center), dquat_identity()}, spacing);
    split_long_edges(skin, MAX_SKIN_EDGE * spacing);
}
