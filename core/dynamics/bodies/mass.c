#include "dynamics/bodies/mass.h"

#include "base/error.h"
#include "math/eigen.h"

// A tensor from a CAD program or a table is rounded. It may be lopsided or negative by this share of its largest
// moment.
#define INERTIA_ROUNDING 1e-4

// The range of a given inertia's largest moment over the mass, in m²: about that of the shapes' own.
#define LEAST_UNIT_INERTIA 1e-10
#define LARGEST_UNIT_INERTIA 1e13

double mass_of(const carom_body_def *def)
{
    return def->mass != 0 ? def->mass : shape_kilograms_at(def->shape, def->density);
}

bool has_given_inertia(const carom_body_def *def)
{
    for (int row = 0; row < 3; row++)
        if (dvec3_length_squared(def->inertia[row]) != 0)
            return true;
    return false;
}

static Dmat3 given_inertia(const carom_body_def *def)
{
    Dmat3 given = {def->inertia[0], def->inertia[1], def->inertia[2]};
    return dmat3_scale(dmat3_add(given, dmat3_transpose(given)), 0.5);
}

static bool check_inertia(const carom_body_def *def, carom_error *error)
{
    const Dvec3 *rows = def->inertia;
    for (int row = 0; row < 3; row++)
        if (!check_vector(rows[row], MAX_MASS * LARGEST_UNIT_INERTIA, "inertia", error))
            return false;
    if (!(def->mass > 0))
        return fail(error, CAROM_ERROR_INVALID, "inertia", "needs \"mass\"");
    Dquat axes;
    Dvec3 moments = principal_axes(given_inertia(def), &axes);
    double largest = dvec3_largest(dvec3_abs(moments));
    Dvec3 skew = {rows[0].y - rows[1].x, rows[1].z - rows[2].y, rows[2].x - rows[0].z};
    if (dvec3_largest(dvec3_abs(skew)) > INERTIA_ROUNDING * largest)
        return fail(error, CAROM_ERROR_INVALID, "inertia", "must be symmetric");
    if (dvec3_smallest(moments) < -INERTIA_ROUNDING * largest)
        return fail(error, CAROM_ERROR_INVALID, "inertia", "has the principal moment %g, but none can be negative",
                    dvec3_smallest(moments));
    return (largest >= LEAST_UNIT_INERTIA * def->mass && largest <= LARGEST_UNIT_INERTIA * def->mass) ||
           fail(error, CAROM_ERROR_INVALID, "inertia", "is %g kg·m², but for this mass must be from %g to %g", largest,
                LEAST_UNIT_INERTIA * def->mass, LARGEST_UNIT_INERTIA * def->mass);
}

bool check_mass(const carom_body_def *def, carom_error *error)
{
    if (!def->shape)
        return fail(error, CAROM_ERROR_INVALID, "shape", "is missing");
    bool has_volume = def->shape->mass.volume > 0;
    const char *massless = def->shape->def.type == CAROM_SHAPE_PLANE ? "plane" : "shape that has no mass";
    if (def->has_center_of_mass && !has_volume)
        return fail(error, CAROM_ERROR_INVALID, "center_of_mass", "is not for a %s", massless);
    if ((def->has_center_of_mass && !check_vector(def->center_of_mass, LARGEST_SIZE, "center_of_mass", error)) ||
        (has_given_inertia(def) && !check_inertia(def, error)))
        return false;
    if (!is_dynamic(def))
        return true;
    if (!has_volume)
        return fail(error, CAROM_ERROR_INVALID, "motion", "must be static or kinematic for a %s", massless);
    if (!(mass_of(def) >= MIN_MASS && mass_of(def) <= MAX_MASS))
        return fail(error, CAROM_ERROR_INVALID, def->mass != 0 ? "mass" : "density",
                    "gives a mass of %g kg, but that must be from %g to %g", mass_of(def), MIN_MASS, MAX_MASS);
    if (!(def->shape->parts_own & CAROM_PART_DENSITY))
        return true;
    return check_range(def->density, 0, MAX_MASS, "density", error) &&
           (shape_kilograms_at(def->shape, def->density) > 0 ||
            fail(error, CAROM_ERROR_INVALID, "shape", "has only parts of density 0; give one of them a density"));
}

// As a shape has it: spread over the shape's volume, at density 1. A static body has no use for it, and a kinematic one
// only turns about its centre.
static MassProperties distribution_of(const carom_body_def *def)
{
    MassProperties mass = def->shape->mass;
    if (is_dynamic(def) && def->shape->parts_own & CAROM_PART_DENSITY) {
        MassProperties weighed = shape_mass_at(def->shape, def->density);
        mass.center = weighed.center;
        mass.inertia = dmat3_scale(weighed.inertia, mass.volume / weighed.volume);
    }
    if (is_dynamic(def) && has_given_inertia(def))
        mass.inertia = dmat3_scale(given_inertia(def), mass.volume / def->mass);
    if (def->motion != CAROM_MOTION_STATIC && def->has_center_of_mass)
        mass.center = def->center_of_mass;
    return mass;
}

static bool is_same_mass(MassProperties a, MassProperties b)
{
    return memcmp((const char *)&a, (const char *)&b, sizeof a) == 0;
}

bool shape_is_balanced_for(const carom_shape *shape, const carom_body_def *def)
{
    return (shape == def->shape || shape->original == def->shape) && is_same_mass(shape->mass, distribution_of(def));
}

carom_shape *balanced_shape_of(const carom_body_def *def)
{
    return shape_is_balanced_for(def->shape, def) ? carom_shape_retain(def->shape)
                                                  : shape_rebalanced(def->shape, distribution_of(def));
}
