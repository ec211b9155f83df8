// An implicit surface as a shape. It is meshed once, and then collides, weighs and is drawn as that mesh.
#include "geometry/contour.h"
#include "shapes/building.h"
#include "shapes/mesh_shape.h"

enum { MAX_FIELDS = 1024, MAX_FIELD_NESTING = 16, MAX_JULIA_ITERATIONS = 64 };

carom_field carom_field_defaults(carom_field_type type)
{
    return (carom_field){.type = type, .pose = pose_identity(), .iterations = type == CAROM_FIELD_JULIA ? 8 : 0};
}

static bool check_primitive(const carom_field *field, carom_error *error)
{
    switch (field->type) {
    case CAROM_FIELD_SPHERE:
        return check_size(field->radius, "radius", error);
    case CAROM_FIELD_BOX:
        return check_size(field->size.x, "size", error) && check_size(field->size.y, "size", error) &&
               check_size(field->size.z, "size", error);
    case CAROM_FIELD_CYLINDER:
        return check_size(field->radius, "radius", error) && check_size(field->height, "height", error);
    case CAROM_FIELD_TORUS:
        return check_size(field->radius, "radius", error) && check_size(field->tube, "tube", error);
    case CAROM_FIELD_JULIA:
        return check_vector((Dvec3){field->c[1], field->c[2], field->c[3]}, 2, "c", error) &&
               check_range(field->c[0], -2, 2, "c", error) &&
               check_range(field->iterations, 1, MAX_JULIA_ITERATIONS, "iterations", error);
    default:
        return !error_set(error, CAROM_ERROR_INVALID, "type", "is not a type of field");
    }
}

static bool is_combination(const carom_field *field)
{
    return field->type == CAROM_FIELD_UNION || field->type == CAROM_FIELD_SUBTRACT ||
           field->type == CAROM_FIELD_INTERSECT;
}

// Checks a field and those under it, and adds them to `count`.
static bool check_field(const carom_field *field, uint32_t depth, uint32_t *count, carom_error *error)
{
    if (++*count > MAX_FIELDS || depth > MAX_FIELD_NESTING)
        return !error_set(error, CAROM_ERROR_INVALID, "", "takes the shape past its limit of %d fields, %d deep",
                          MAX_FIELDS, MAX_FIELD_NESTING);
    if (!check_pose(field->pose, LARGEST_SIZE, error))
        return false;
    if (!is_combination(field))
        return check_primitive(field, error);
    if (field->of_count == 0)
        return !error_set(error, CAROM_ERROR_INVALID, "of", "must hold at least one field");
    if (!check_items(field->of, field->of_count, "of", error))
        return false;
    for (size_t i = 0; i < field->of_count; i++) {
        if (!check_field(&field->of[i], depth + 1, count, error)) {
            error_within(error, "of[%zu]", i);
            return false;
        }
    }
    return check_range(field->blend, 0, LARGEST_SIZE, "blend", error);
}

// Copies a tree of `count` fields into one block, with the root first.
static carom_field *copy_fields(const carom_field *root, uint32_t count)
{
    carom_field *copies = allocate(carom_field, count), *end = copies + 1;
    copies[0] = *root;
    for (carom_field *field = copies; field < end; field++) {
        field->of_count = is_combination(field) ? field->of_count : 0;
        field->of = field->of_count ? memcpy(end, field->of, field->of_count * sizeof *field) : NULL;
        end += field->of_count;
    }
    assert(end == copies + count);
    return copies;
}

// Normalises the rotations in a copy. The definition keeps them as given, so that it makes the same shape again.
static carom_mesh *contour_definition(const carom_field *root, uint32_t count)
{
    carom_field *fields = copy_fields(root, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i].pose.rotation = dquat_unit(fields[i].pose.rotation);
    carom_mesh *mesh = contour_field(fields);
    memory_free(fields);
    return mesh;
}

static carom_status build_implicit(carom_shape *shape, carom_error *error)
{
    carom_shape_def *def = &shape->def;
    uint32_t count = 0;
    if (!def->field)
        return error_set(error, CAROM_ERROR_INVALID, "field", "is missing");
    if (!check_field(def->field, 1, &count, error)) {
        error_within(error, "field");
        return CAROM_ERROR_INVALID;
    }
    carom_mesh *mesh = contour_definition(def->field, count);
    if (!mesh)
        return error_set(error, CAROM_ERROR_INVALID, "field",
                         "encloses nothing, or only what is too thin to find for its size");
    shape_adopt_mesh(shape, mesh);
    def->field = copy_fields(def->field, count);
    return CAROM_OK;
}

static void destroy_implicit(carom_shape *shape)
{
    memory_free(shape->def.field);
}

const ShapeClass implicit_class = {.build = build_implicit, .destroy = destroy_implicit};
