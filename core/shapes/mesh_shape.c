// A triangle mesh as a shape, with a choice of collider. Whatever the collider, the mass is the mesh's.
#include "shapes/mesh_shape.h"

#include "base/work_meter.h"
#include "shapes/building.h"
#include "shapes/cooking/approximations.h"
#include "shapes/tuning.h"

static MassProperties mass_of_mesh(const carom_mesh *mesh, double scale, double thickness)
{
    const MeshIntegrals *integrals = mesh->solid ? &mesh->volume : &mesh->surface;
    double factor = scale * scale * (mesh->solid ? scale : thickness);
    return (MassProperties){integrals->amount * factor, dvec3_scale(integrals->center, scale),
                            dmat3_scale(integrals->inertia, factor * scale * scale)};
}

void shape_adopt_mesh(carom_shape *shape, carom_mesh *mesh)
{
    shape->mass = mass_of_mesh(mesh, 1, SMALLEST_SIZE);
    shape->surface = carom_mesh_surface(mesh);
    shape_set_concave(shape, mesh, 1);
    carom_mesh_release(mesh);
}

// A small mesh that is its own hull, such as a box, takes the quicker convex path.
static bool become_hull(carom_shape *shape)
{
    const carom_mesh *mesh = shape->def.mesh;
    carom_shape convex_shape = *shape;
    if (!mesh->closed || mesh->vertex_count > MAX_CONVEX_MESH_VERTICES ||
        !shape_set_hull(&convex_shape, shape->surface.vertices, shape->surface.vertex_count))
        return false;
    // Parts that overlap count twice towards the volume, so the areas must agree too.
    carom_mesh *hull_mesh = mesh_create_as_wound(&convex_shape.surface);
    bool same = hull_mesh && fabs(convex_shape.mass.volume / shape->mass.volume - 1) < CONVEX_MESH_TOLERANCE &&
                fabs(hull_mesh->surface.amount / (mesh->surface.amount * shape->def.scale * shape->def.scale) - 1) <
                    CONVEX_MESH_TOLERANCE;
    carom_mesh_release(hull_mesh);
    if (!same) {
        hull_destroy((Hull *)convex_shape.solid.hull);
        return false;
    }
    convex_shape.surface = shape->surface;
    *shape = convex_shape;
    return true;
}

static void collide_exactly(carom_shape *shape)
{
    if (!become_hull(shape))
        shape_set_concave(shape, shape->def.mesh, shape->def.scale);
}

static void collide_as_voxels(carom_shape *shape)
{
    carom_mesh *cubes = mesh_voxels(shape->def.mesh);
    if (cubes)
        shape_set_concave(shape, cubes, shape->def.scale);
    carom_mesh_release(cubes);
}

typedef ARRAY(carom_part) PartArray;

// A piece that the scale has made too small to be a shape is left out.
static void add_part(PartArray *parts, const carom_shape_def *def, Dvec3 position)
{
    carom_shape *part = make_shape(def);
    if (part)
        array_push(parts, (carom_part){part, .pose = {position, dquat_identity()}});
}

static void collide_as(carom_shape *shape, PartArray *parts)
{
    if (parts->count > 0)
        shape_place_parts(shape, parts->items, parts->count);
    else
        collide_exactly(shape);
    array_each (carom_part, part, parts)
        carom_shape_release(part->shape);
    array_free(parts);
}

static void collide_as_hulls(carom_shape *shape)
{
    const carom_shape_def *def = &shape->def;
    const HullSet *set = def->collider == CAROM_COLLIDER_HULL ? mesh_convex_hull(def->mesh) : mesh_parts(def->mesh);
    if (!set)
        return;
    PartArray parts = {0};
    for (uint32_t i = 0; i < set->count; i++) {
        const carom_surface *corners = &set->items[i]->surface;
        Dvec3 *points = duplicate(Dvec3, corners->vertices, corners->vertex_count);
        for (size_t k = 0; k < corners->vertex_count; k++)
            points[k] = dvec3_scale(points[k], def->scale);
        add_part(&parts, &(carom_shape_def){CAROM_SHAPE_HULL, .points = points, .point_count = corners->vertex_count},
                 (Dvec3){0});
        memory_free(points);
    }
    collide_as(shape, &parts);
}

static void collide_as_spheres(carom_shape *shape)
{
    const carom_shape_def *def = &shape->def;
    const BallSet *balls = mesh_spheres(def->mesh);
    if (!balls)
        return;
    PartArray parts = {0};
    array_each (const Ball, sphere, balls)
        add_part(&parts, &(carom_shape_def){CAROM_SHAPE_SPHERE, .radius = sphere->radius * def->scale},
                 dvec3_scale(dvec3_add(mesh_middle(def->mesh), widen(sphere->center)), def->scale));
    collide_as(shape, &parts);
}

static void (*const colliders[])(carom_shape *shape) = {
    [CAROM_COLLIDER_EXACT] = collide_exactly,      [CAROM_COLLIDER_PARTS] = collide_as_hulls,
    [CAROM_COLLIDER_SPHERES] = collide_as_spheres, [CAROM_COLLIDER_VOXELS] = collide_as_voxels,
    [CAROM_COLLIDER_HULL] = collide_as_hulls,
};

static carom_status check_mesh(const carom_shape_def *def, carom_error *error)
{
    if (!def->mesh)
        return error_set(error, CAROM_ERROR_INVALID, "mesh", "is missing");
    if ((size_t)def->collider >= count_of(colliders))
        return error_set(error, CAROM_ERROR_INVALID, "collider", "must be exact, parts, spheres, voxels or hull");
    if (!check_size(def->thickness, "thickness", error))
        return CAROM_ERROR_INVALID;
    double size = mesh_size(def->mesh) * def->scale;
    double reach = dvec3_largest(dvec3_max(dvec3_abs(def->mesh->low), dvec3_abs(def->mesh->high))) * def->scale;
    if (!(size >= SMALLEST_SIZE))
        return error_set(error, CAROM_ERROR_INVALID, "scale",
                         "is %g, which makes the mesh %g m across; it must be at least %g m", def->scale, size,
                         SMALLEST_SIZE);
    if (reach > LARGEST_SIZE)
        return error_set(error, CAROM_ERROR_INVALID, "scale",
                         "is %g, which makes the mesh reach %g m from its origin; the limit is %g m", def->scale, reach,
                         LARGEST_SIZE);
    return CAROM_OK;
}

static carom_status build_mesh(carom_shape *shape, carom_error *error)
{
    const carom_shape_def *def = &shape->def;
    if (check_mesh(def, error) != CAROM_OK)
        return CAROM_ERROR_INVALID;
    work_charge((uint64_t)WORK_SCALED_VERTEX * def->mesh->vertex_count);
    shape->mass = mass_of_mesh(def->mesh, def->scale, def->thickness);
    shape->surface = carom_mesh_surface(def->mesh);
    if (def->scale != 1) {
        Dvec3 *scaled = allocate(Dvec3, def->mesh->vertex_count);
        for (uint32_t i = 0; i < def->mesh->vertex_count; i++)
            scaled[i] = dvec3_scale(def->mesh->vertices[i], def->scale);
        shape->surface.vertices = scaled;
    }
    colliders[def->collider](shape);
    carom_mesh_retain(def->mesh);
    return CAROM_OK;
}

static void destroy_mesh(carom_shape *shape)
{
    if (shape->def.scale != 1)
        memory_free(shape->surface.vertices);
    carom_mesh_release(shape->def.mesh);
}

const ShapeClass mesh_class = {.build = build_mesh, .destroy = destroy_mesh};
