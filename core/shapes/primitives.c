// The shapes that a few numbers describe: sphere, capsule, box, cylinder and plane.
#include "shapes/building.h"

static carom_status set_convex(carom_shape *shape, ConvexKind kind, Dvec3 half, double radius)
{
    Vec3 reach = narrow(dvec3_add(half, dvec3_splat(radius)));
    shape->category = CATEGORY_CONVEX;
    shape->inner_radius = vec3_smallest(reach);
    shape->solid = (Convex){.kind = kind, .radius = (float)radius, .half = narrow(half), .size = shape->inner_radius};
    shape->bounds = aabb_around((Vec3){0}, reach);
    shape->radius = (float)(dvec3_length(kind == CONVEX_CYLINDER ? (Dvec3){half.x, half.y, 0} : half) + radius);
    return CAROM_OK;
}

// `across` and `along` are the moments of inertia about an axis across y and about y, at density 1.
static void set_round_mass(carom_shape *shape, double volume, double across, double along)
{
    shape->mass = (MassProperties){.volume = volume, .inertia = dmat3_diagonal((Dvec3){across, along, across})};
    shape->round_radius = (float)shape->def.radius;
    shape->symmetry = shape->def.type == CAROM_SHAPE_SPHERE ? SYMMETRY_SPHERICAL : SYMMETRY_AXIAL;
}

static carom_status build_sphere(carom_shape *shape, carom_error *error)
{
    double radius = shape->def.radius;
    if (!check_size(radius, "radius", error))
        return CAROM_ERROR_INVALID;
    double volume = 4 * PI / 3 * radius * radius * radius, inertia = 0.4 * volume * radius * radius;
    set_round_mass(shape, volume, inertia, inertia);
    return set_convex(shape, CONVEX_POINT, (Dvec3){0}, radius);
}

static carom_status build_capsule(carom_shape *shape, carom_error *error)
{
    double radius = shape->def.radius, length = shape->def.length, squared = radius * radius;
    if (!check_size(radius, "radius", error) || !check_range(length, 0, LARGEST_SIZE, "length", error))
        return CAROM_ERROR_INVALID;
    double tube = PI * squared * length, caps = 4 * PI / 3 * squared * radius;
    // A cylinder and two hemispheres, which are moved out to its ends by the parallel axis theorem.
    double across = tube * (squared / 4 + length * length / 12) +
                    caps * (0.4 * squared + length * length / 4 + 0.375 * length * radius);
    set_round_mass(shape, tube + caps, across, (tube / 2 + 0.4 * caps) * squared);
    return set_convex(shape, CONVEX_SEGMENT, (Dvec3){0, length / 2, 0}, radius);
}

static carom_status build_cylinder(carom_shape *shape, carom_error *error)
{
    double radius = shape->def.radius, height = shape->def.height, squared = radius * radius;
    if (!check_size(radius, "radius", error) || !check_size(height, "height", error))
        return CAROM_ERROR_INVALID;
    double volume = PI * squared * height;
    set_round_mass(shape, volume, volume * (squared / 4 + height * height / 12), volume * squared / 2);
    return set_convex(shape, CONVEX_CYLINDER, (Dvec3){radius, height / 2, radius}, 0);
}

static carom_status build_box(carom_shape *shape, carom_error *error)
{
    Dvec3 size = shape->def.size, squared = dvec3_multiply(size, size);
    if (!check_size(size.x, "size", error) || !check_size(size.y, "size", error) || !check_size(size.z, "size", error))
        return CAROM_ERROR_INVALID;
    double volume = size.x * size.y * size.z;
    Dvec3 moments = {squared.y + squared.z, squared.z + squared.x, squared.x + squared.y};
    shape->mass = (MassProperties){.volume = volume, .inertia = dmat3_diagonal(dvec3_scale(moments, volume / 12))};
    return set_convex(shape, CONVEX_BOX, dvec3_scale(size, 0.5), 0);
}

static carom_status build_plane(carom_shape *shape, carom_error *error)
{
    (void)error;
    set_convex(shape, CONVEX_HALF_SPACE, dvec3_splat(PLANE_REACH), 0);
    shape->bounds.high.y = 0;
    return CAROM_OK;
}

const ShapeClass sphere_class = {.build = build_sphere};
const ShapeClass capsule_class = {.build = build_capsule};
const ShapeClass cylinder_class = {.build = build_cylinder};
const ShapeClass box_class = {.build = build_box};
const ShapeClass plane_class = {.build = build_plane};
