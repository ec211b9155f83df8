// A compound: several shapes as one.
#include "base/error.h"
#include "base/work_meter.h"
#include "shapes/shape.h"

// A part may be a compound, and may appear many times, so both limits count the fully expanded tree.
enum { MAX_LEAF_PARTS = 65536, MAX_NESTING = 16 };

static Pose unit_pose(Pose place)
{
    return (Pose){place.position, dquat_unit(place.rotation)};
}

static void add_part(carom_shape *shape, const carom_part *given)
{
    Pose place = unit_pose(given->pose);
    place.position = dvec3_sub(pose_apply(place, given->shape->mass.center), shape->mass.center);
    ShapePart part = {carom_shape_retain(given->shape), narrow_pose(place)};
    Aabb rotated = shape_bounds(part.shape, part.place.rotation);
    Aabb bounds = {vec3_add(rotated.low, part.place.position), vec3_add(rotated.high, part.place.position)};
    box_tree_insert(&shape->part_tree, shape->part_count, bounds);
    shape->parts[shape->part_count++] = part;
    shape->has_concave |= part.shape->has_concave;
    shape->parts_own |= given->own | part.shape->parts_own;
    shape->bounds = aabb_union(shape->bounds, bounds);
    shape->radius = maxf(shape->radius, vec3_length(part.place.position) + part.shape->radius);
    shape->part_radius = maxf(shape->part_radius, shape_leaf_radius(part.shape));
    shape->inner_radius = minf(shape->inner_radius, part.shape->inner_radius);
}

static void add_mass_by_density(carom_shape *shape, const carom_part *part)
{
    const carom_shape *inner = part->shape;
    MassProperties own = part->own & CAROM_PART_DENSITY ? shape_mass_at(inner, part->density) : inner->own_density;
    shape->own_density = mass_combined(shape->own_density, mass_placed(own, unit_pose(part->pose)));
    if (part->own & CAROM_PART_DENSITY)
        return;
    MassProperties rest = inner->parts_own & CAROM_PART_DENSITY ? inner->body_density : inner->mass;
    shape->body_density = mass_combined(shape->body_density, mass_placed(rest, unit_pose(part->pose)));
}

// Makes the shape a compound whose mass is the sum of its parts'.
static void set_parts(carom_shape *shape, const carom_part *parts, size_t count)
{
    shape->mass = (MassProperties){0};
    for (size_t i = 0; i < count; i++)
        shape->mass = mass_combined(shape->mass, mass_placed(parts[i].shape->mass, unit_pose(parts[i].pose)));
    shape_place_parts(shape, parts, count);
    for (size_t i = 0; i < count && shape->parts_own & CAROM_PART_DENSITY; i++)
        add_mass_by_density(shape, &parts[i]);
}

void shape_place_parts(carom_shape *shape, const carom_part *parts, size_t count)
{
    assert(count > 0 && shape->part_count == 0);
    shape->category = CATEGORY_COMPOUND;
    work_charge((uint64_t)WORK_TREE_ITEM * count);
    shape->parts = allocate(ShapePart, count);
    shape->bounds = aabb_empty();
    shape->radius = 0;
    shape->inner_radius = FLT_MAX;
    for (size_t i = 0; i < count; i++)
        add_part(shape, &parts[i]);
    box_tree_rebuild(&shape->part_tree);
    shape->radius = minf(shape->radius, vec3_length(vec3_max(vec3_negate(shape->bounds.low), shape->bounds.high)));
}

// Takes the shape's leaves from `capacity`. Returns false if there are too many, or if they are nested too deep.
static bool unfolds_within(const carom_shape *shape, uint32_t depth, uint32_t *capacity)
{
    work_charge(1);
    if (shape->category != CATEGORY_COMPOUND)
        return (*capacity)-- > 0;
    for (uint32_t i = 0; i < shape->part_count; i++)
        if (depth == MAX_NESTING || !unfolds_within(shape->parts[i].shape, depth + 1, capacity))
            return false;
    return true;
}

static bool check_part(const carom_part *part, uint32_t *capacity, carom_error *error)
{
    if (!part->shape || part->shape->def.type == CAROM_SHAPE_PLANE)
        return !error_set(error, CAROM_ERROR_INVALID, "shape", "must be a shape other than a plane");
    if (!unfolds_within(part->shape, 1, capacity))
        return !error_set(error, CAROM_ERROR_INVALID, "shape", "takes the compound past its limit of %d parts, %d deep",
                          MAX_LEAF_PARTS, MAX_NESTING);
    return check_pose(part->pose, LARGEST_SIZE, error) &&
           check_range(part->own, 0, 2 * CAROM_PART_SENSOR - 1, "own", error) &&
           (!(part->own & CAROM_PART_FRICTION) || check_range(part->friction, 0, 1e6, "friction", error)) &&
           (!(part->own & CAROM_PART_RESTITUTION) || check_range(part->restitution, 0, 1, "restitution", error)) &&
           (!(part->own & CAROM_PART_DENSITY) || check_range(part->density, 0, 1e12, "density", error));
}

static carom_status build_compound(carom_shape *shape, carom_error *error)
{
    carom_shape_def *def = &shape->def;
    if (def->part_count == 0)
        return error_set(error, CAROM_ERROR_INVALID, "parts", "must hold at least one part");
    if (!check_items(def->parts, def->part_count, "parts", error))
        return CAROM_ERROR_INVALID;
    uint32_t capacity = MAX_LEAF_PARTS;
    for (size_t i = 0; i < def->part_count; i++)
        if (!check_part(&def->parts[i], &capacity, error)) {
            error_within(error, "parts[%zu]", i);
            return CAROM_ERROR_INVALID;
        }
    if (!sections_fit(def->parts, def->part_count))
        return error_set(error, CAROM_ERROR_INVALID, "parts",
                         "have more than %d different sets of friction, restitution, group, mask and sensor",
                         MAX_SECTIONS);
    def->parts = duplicate(carom_part, def->parts, def->part_count);
    set_parts(shape, def->parts, def->part_count);
    split_into_sections(shape, def->parts, def->part_count);
    return CAROM_OK;
}

static void destroy_compound(carom_shape *shape)
{
    memory_free(shape->def.parts);
}

const ShapeClass compound_class = {.build = build_compound, .destroy = destroy_compound};
