#include "simulation/scene/footprint.h"

// Bytes of memory, measured on x86-64 and rounded up.
enum {
    PART_MEMORY = 512,
    COMPOUND_MEMORY = 4 << 10,

    HULL_MEMORY = 12 << 10,
    HULL_TRIANGLE_MEMORY = 212,
    HULL_MOST_TRIANGLES = 8192, // the core simplifies a larger hull

    CONCAVE_MEMORY = 192 << 10, // with its convex parts and spheres
    CONCAVE_TRIANGLE_MEMORY = 256,
    GRID_TRIANGLE_MEMORY = 6 << 10, // a smooth solid gets a distance grid, which grows with it up to a fixed size
    GRID_MOST_MEMORY = 2 << 20,

    PARTS_COLLIDER_MEMORY = 640 << 10,
    SPHERES_COLLIDER_MEMORY = 640 << 10,
    VOXELS_COLLIDER_MEMORY = 8 << 20,

    SOFT_MEMORY = 32 << 10,
    SOFT_POINT_MEMORY = 1280,
    SOFT_LINK_MEMORY = 192, // a spring or a pin
    SOLID_MEMORY = 384 << 10,
};

// Bytes of MessagePack.
enum { VECTOR_TEXT = 28, TRIANGLE_TEXT = 16, SOFT_LINK_TEXT = 64 };

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t surface_text(carom_surface surface)
{
    return VECTOR_TEXT * surface.vertex_count + TRIANGLE_TEXT * surface.triangle_count;
}

static uint64_t concave_footprint(carom_surface surface, bool may_be_smooth)
{
    uint64_t grid = may_be_smooth ? smaller(GRID_TRIANGLE_MEMORY * surface.triangle_count, GRID_MOST_MEMORY) : 0;
    return CONCAVE_MEMORY + CONCAVE_TRIANGLE_MEMORY * surface.triangle_count + grid +
           TEXT_WEIGHT * surface_text(surface);
}

uint64_t mesh_footprint(const carom_mesh *mesh)
{
    return concave_footprint(carom_mesh_surface(mesh), true);
}

static uint64_t hull_memory(uint64_t triangles)
{
    return HULL_MEMORY + HULL_TRIANGLE_MEMORY * smaller(triangles, HULL_MOST_TRIANGLES);
}

static uint64_t collider_memory(carom_collider collider, carom_surface surface)
{
    // A hull of V vertices has fewer than 2 V triangles. A convex mesh of few vertices collides exactly as its hull.
    enum { CONVEX_MESH_MOST_TRIANGLES = 512 };
    switch (collider) {
    case CAROM_COLLIDER_EXACT:
        return surface.triangle_count <= CONVEX_MESH_MOST_TRIANGLES ? hull_memory(surface.triangle_count) : 0;
    case CAROM_COLLIDER_PARTS:
        return PARTS_COLLIDER_MEMORY;
    case CAROM_COLLIDER_SPHERES:
        return SPHERES_COLLIDER_MEMORY;
    case CAROM_COLLIDER_VOXELS:
        return VOXELS_COLLIDER_MEMORY;
    default:
        return COMPOUND_MEMORY + hull_memory(2 * surface.vertex_count);
    }
}

// The core also keeps a compound as one smaller compound for each set of like parts.
static uint64_t sections_memory(const carom_shape *shape)
{
    const carom_shape_def *def = carom_shape_definition(shape);
    uint64_t sections = carom_shape_material_count(shape), entries = 0;
    for (size_t i = 0; sections && i < def->part_count; i++)
        entries += 1 + carom_shape_material_count(def->parts[i].shape);
    return COMPOUND_MEMORY * sections + PART_MEMORY * entries;
}

uint64_t shape_footprint(const carom_shape *shape)
{
    const carom_shape_def *def = carom_shape_definition(shape);
    carom_surface surface = carom_shape_surface(shape);
    switch (def->type) {
    case CAROM_SHAPE_COMPOUND:
        return COMPOUND_MEMORY + (PART_MEMORY + PRIMITIVE_MEMORY) * def->part_count + sections_memory(shape);
    case CAROM_SHAPE_HULL:
        return hull_memory(surface.triangle_count) + sizeof(carom_vector) * def->point_count +
               TEXT_WEIGHT * surface_text(surface);
    case CAROM_SHAPE_MESH:
        return 2 * PRIMITIVE_MEMORY + (def->scale != 1 ? sizeof(carom_vector) * surface.vertex_count : 0) +
               collider_memory(def->collider, surface);
    case CAROM_SHAPE_HEIGHTFIELD:
        return concave_footprint(surface, false);
    case CAROM_SHAPE_VOXELS:
        return concave_footprint(surface, false) + sizeof(carom_cell) * def->filled_count;
    case CAROM_SHAPE_IMPLICIT:
        return concave_footprint(surface, true);
    default:
        return PRIMITIVE_MEMORY;
    }
}

uint64_t soft_footprint(const carom_soft_def *def, uint64_t point_count)
{
    // A point has about two triangles, and a vector for each vibration mode.
    uint64_t point =
        SOFT_POINT_MEMORY + TEXT_WEIGHT * (VECTOR_TEXT + 2 * TRIANGLE_TEXT) + sizeof(carom_vector) * def->modes;
    uint64_t links = (def->type == CAROM_SOFT_SPRINGS ? def->spring_count : 0) + def->pin_count;
    return (def->type == CAROM_SOFT_SOLID ? SOLID_MEMORY : SOFT_MEMORY) + point * point_count +
           (SOFT_LINK_MEMORY + TEXT_WEIGHT * SOFT_LINK_TEXT) * links;
}

static bool is_set(carom_vector vector)
{
    return vector.x != 0 || vector.y != 0 || vector.z != 0;
}

// A nested compound is taken to have them, which spares a search.
static bool may_have_part_densities(const carom_shape *shape)
{
    const carom_shape_def *def = carom_shape_definition(shape);
    for (size_t i = 0; def->type == CAROM_SHAPE_COMPOUND && i < def->part_count; i++)
        if (def->parts[i].own & CAROM_PART_DENSITY ||
            carom_shape_definition(def->parts[i].shape)->type == CAROM_SHAPE_COMPOUND)
            return true;
    return false;
}

// A body with its own distribution of mass has a shape of its own around the shared one, and one whose parts
// differ has another for soft bodies to meet.
uint64_t body_footprint(const carom_body_def *def)
{
    bool has_inertia = is_set(def->inertia[0]) || is_set(def->inertia[1]) || is_set(def->inertia[2]);
    bool is_rebalanced = has_inertia || def->has_center_of_mass || may_have_part_densities(def->shape);
    uint64_t sections = carom_shape_material_count(def->shape);
    return BODY_BYTES + path_footprint(def->path_count) + vehicle_footprint(def->vehicle.wheel_count) +
           (is_rebalanced ? (COMPOUND_MEMORY + PART_MEMORY) * (1 + sections) : 0) +
           (sections ? COMPOUND_MEMORY + PART_MEMORY * sections : 0);
}

uint64_t path_footprint(size_t key_count)
{
    return (PATH_KEY_MEMORY + TEXT_WEIGHT * PATH_KEY_TEXT) * (uint64_t)key_count;
}

uint64_t vehicle_footprint(size_t wheel_count)
{
    return wheel_count ? wheel_count * WHEEL_MEMORY + TEXT_WEIGHT * (VEHICLE_TEXT + wheel_count * WHEEL_TEXT) : 0;
}
