#include "shapes/shape.h"

#include "base/error.h"
#include "base/work_meter.h"
#include "math/eigen.h"
#include "shapes/mesh_shape.h"
#include "shapes/tuning.h"

static const ShapeClass *const classes[] = {
    [CAROM_SHAPE_SPHERE] = &sphere_class,
    [CAROM_SHAPE_CAPSULE] = &capsule_class,
    [CAROM_SHAPE_BOX] = &box_class,
    [CAROM_SHAPE_HULL] = &hull_class,
    [CAROM_SHAPE_CYLINDER] = &cylinder_class,
    [CAROM_SHAPE_PLANE] = &plane_class,
    [CAROM_SHAPE_COMPOUND] = &compound_class,
    [CAROM_SHAPE_MESH] = &mesh_class,
    [CAROM_SHAPE_HEIGHTFIELD] = &heightfield_class,
    [CAROM_SHAPE_IMPLICIT] = &implicit_class,
    [CAROM_SHAPE_VOXELS] = &voxels_class,
};

carom_shape_def carom_shape_defaults(carom_shape_type type)
{
    return (carom_shape_def){.type = type,
                             .scale = 1,
                             .thickness = 0.01,
                             .noise = {.octaves = 4, .resolution = 129, .amplitude = 1, .wavelength = 16}};
}

// Sets the members that follow from those that a class fills in.
static void complete(carom_shape *shape)
{
    shape->margin = minf(MAX_MARGIN_IN_RADII * shape->radius, maxf(USUAL_MARGIN, MIN_MARGIN_IN_RADII * shape->radius));
    shape->principal_rotation = quat_identity();
    if (shape->mass.volume > 0) {
        Dquat axes;
        Dvec3 moments = dvec3_scale(principal_axes(shape->mass.inertia, &axes), 1 / shape->mass.volume);
        shape->principal_inertia = narrow(dvec3_max(moments, dvec3_splat(MIN_INERTIA_RATIO * dvec3_largest(moments))));
        shape->principal_rotation = narrow_rotation(axes);
    }
}

typedef struct {
    const carom_shape_def *def;
    carom_error *error;
    carom_shape *shape;
} ShapeRequest;

static carom_status build_shape(void *context)
{
    ShapeRequest *request = context;
    request->shape = allocate(carom_shape, 1);
    request->shape->def = *request->def;
    request->shape->references = 1;
    return classes[request->def->type]->build(request->shape, request->error);
}

carom_shape *carom_shape_create(const carom_shape_def *def, carom_error *error)
{
    if ((size_t)def->type >= count_of(classes)) {
        error_set(error, CAROM_ERROR_INVALID, "type", "is not a type of shape");
        return NULL;
    }
    ShapeRequest request = {def, error, NULL};
    if (guarded(build_shape, &request, error) != CAROM_OK) {
        memory_free(request.shape);
        return NULL;
    }
    complete(request.shape);
    return request.shape;
}

static void create_shape(void *context)
{
    ShapeRequest *request = context;
    request->shape = carom_shape_create(request->def, request->error);
}

carom_shape *carom_shape_create_within(const carom_shape_def *def, carom_work_budget *budget, carom_error *error)
{
    ShapeRequest request = {def, error, NULL};
    if (work_run_within(budget, OVERDRAFT_CONTINUES, create_shape, &request))
        return request.shape;
    carom_shape_release(request.shape);
    error_set(error, CAROM_ERROR_LIMIT, "",
              "takes more work to prepare than is allowed at once; send fewer or simpler shapes, and no mesh whose "
              "triangles lie on top of each other");
    return NULL;
}

carom_shape *shape_within(const carom_shape *whole, const carom_part *parts, size_t count)
{
    carom_shape *shape = allocate(carom_shape, 1);
    shape->def.type = CAROM_SHAPE_COMPOUND;
    shape->mass = whole->mass;
    shape->references = 1;
    shape_place_parts(shape, parts, count);
    complete(shape);
    return shape;
}

// The part that takes its body's density.
static const MassProperties *plain_part(const carom_shape *shape)
{
    return shape->parts_own & CAROM_PART_DENSITY ? &shape->body_density : &shape->mass;
}

MassProperties shape_mass_at(const carom_shape *shape, double density)
{
    return mass_combined(shape->own_density, mass_scaled(*plain_part(shape), density));
}

double shape_kilograms_at(const carom_shape *shape, double density)
{
    return shape->own_density.volume + plain_part(shape)->volume * density;
}

carom_shape *shape_rebalanced(carom_shape *original, MassProperties mass)
{
    assert(!original->original && mass.volume > 0 && mass.volume == original->mass.volume);
    carom_shape *shape = allocate(carom_shape, 1);
    if (dvec3_distance(mass.center, original->mass.center) == 0) {
        memcpy(shape, original, offsetof(carom_shape, references));
        shape->mass = mass;
    } else {
        carom_part *part = duplicate(carom_part, &((carom_part){original, .pose = pose_identity()}), 1);
        shape->def = (carom_shape_def){CAROM_SHAPE_COMPOUND, .parts = part, .part_count = 1};
        shape->mass = mass;
        shape->round_radius = original->round_radius;
        shape_place_parts(shape, part, 1);
        split_into_sections(shape, part, 1);
    }
    complete(shape);
    shape->margin = original->margin;
    shape->original = carom_shape_retain(original);
    shape->references = 1;
    return shape;
}

carom_shape *carom_shape_retain(carom_shape *shape)
{
    if (shape)
        shape->references++;
    return shape;
}

static void free_members(carom_shape *shape)
{
    if (classes[shape->def.type]->destroy)
        classes[shape->def.type]->destroy(shape);
    for (uint32_t i = 0; i < shape->part_count; i++)
        carom_shape_release(shape->parts[i].shape);
    memory_free(shape->parts);
    box_tree_free(&shape->part_tree);
    for (uint32_t i = 0; i < shape->section_count; i++)
        carom_shape_release(shape->sections[i].shape);
    memory_free(shape->sections);
    hull_destroy((Hull *)shape->solid.hull);
    concave_shape_destroy(shape->concave);
}

void carom_shape_release(carom_shape *shape)
{
    if (!shape || --shape->references > 0)
        return;
    bool borrows_members = shape->original && shape->parts == shape->original->parts;
    if (!borrows_members)
        free_members(shape);
    carom_shape_release(shape->original);
    memory_free(shape);
}

const carom_shape_def *carom_shape_definition(const carom_shape *shape)
{
    return &shape->def;
}

carom_surface carom_shape_surface(const carom_shape *shape)
{
    return shape->surface;
}
