// The members that all shapes have, and the table of what each type does its own way.
#pragma once

#include <stdatomic.h>

#include "bvh/box_tree.h"
#include "carom/shape.h"
#include "geometry/mass.h"
#include "math/aabb.h"
#include "shapes/convex.h"
#include "shapes/sections.h"

// The range of a shape's lengths, in metres.
#define SMALLEST_SIZE 1e-4
#define LARGEST_SIZE 1e6
#define PLANE_REACH 1e10f // stands in for infinity in a plane's bounds

// How a shape collides, whatever its type.
typedef enum {
    CATEGORY_CONVEX,   // as `solid`
    CATEGORY_COMPOUND, // as `parts`
    CATEGORY_CONCAVE,  // as `concave`
} ShapeCategory;

typedef enum { SYMMETRY_NONE, SYMMETRY_AXIAL, SYMMETRY_SPHERICAL } ShapeSymmetry; // axial is about y

typedef struct ConcaveShape ConcaveShape;

typedef struct {
    carom_shape *shape; // retained
    Transform place;    // of its centred frame in its parent's
} ShapePart;

// Collision works in the centred frame: the shape's own frame, moved to its centre of mass.
struct carom_shape {
    ShapeCategory category;
    ShapeSymmetry symmetry;
    Convex solid;
    Aabb bounds;        // in the centred frame
    float radius;       // of a sphere about the centre that holds it all
    float inner_radius; // half its thickness where it is thin; 0 for an open mesh
    float round_radius; // the radius that it rolls on; 0 if it is not round
    float margin;       // the contact margin: another shape this near gives a contact
    Quat principal_rotation;
    Vec3 principal_inertia; // at mass 1

    ShapePart *parts;
    uint32_t part_count;
    float part_radius; // of the largest shape in it that is no compound
    BoxTree part_tree;
    ConcaveShape *concave;
    bool has_concave; // itself, or among its parts

    MassProperties mass;   // in its own frame; the volume is 0 if it cannot be dynamic
    carom_surface surface; // in its own frame

    uint32_t parts_own;          // the CAROM_PART bits of all its parts, at any depth
    MassProperties own_density;  // of the parts that have a density of their own; the "volume" is their mass
    MassProperties body_density; // of the other parts, at density 1

    ShapeSection *sections;
    uint32_t section_count; // 0 if no part has a material of its own

    carom_shape_def def;
    carom_shape *original;  // retained; NULL unless it is another shape with a body's own distribution of mass
    atomic_uint references; // last, as a copy takes all before it
};

typedef struct {
    double distance;
    Vec3 normal;
    uint32_t triangle; // of a concave shape's model, or NONE
} RayHit;

typedef struct {
    // Checks shape->def, replaces what it points to with copies, and fills in the category with its data, the bounds,
    // the radii, the symmetry, the mass and the surface. It runs under a memory guard. If it fails, `destroy` is not
    // called.
    carom_status (*build)(carom_shape *shape, carom_error *error);
    // Frees what `build` made, except the parts, the hull and the ConcaveShape. May be NULL.
    void (*destroy)(carom_shape *shape);
} ShapeClass;

extern const ShapeClass sphere_class, capsule_class, box_class, hull_class, cylinder_class, plane_class, compound_class;

// Makes the shape the convex hull of the points, with its bounds, radii, mass and surface. Returns false if they span
// no volume.
bool shape_set_hull(carom_shape *shape, const Dvec3 *points, size_t count);

// Makes the shape a compound of the parts, which it retains, and sets its bounds and radii. Its mass must be set
// already.
void shape_place_parts(carom_shape *shape, const carom_part *parts, size_t count);

// Returns a compound of some of a shape's parts, with the mass, and so the centred frame, of the whole.
carom_shape *shape_within(const carom_shape *whole, const carom_part *parts, size_t count);

// The mass of a shape whose parts have this density unless they have their own. The "volume" is the mass.
MassProperties shape_mass_at(const carom_shape *shape, double density);
double shape_kilograms_at(const carom_shape *shape, double density);

// Returns a shape that collides as `original`, with another centre of mass and inertia. `mass.volume` must be the
// original's. With another centre it is a compound of one part, so that collision still works about the centre of mass.
carom_shape *shape_rebalanced(carom_shape *original, MassProperties mass);

// Finds the nearest hit within `limit` of a ray in the centred frame. The direction has unit length.
bool shape_raycast(const carom_shape *shape, Dvec3 origin, Dvec3 direction, double limit, RayHit *hit);
bool convex_raycast(const Convex *convex, Dvec3 origin, Dvec3 direction, double limit, RayHit *hit);

// An axis-aligned box about the shape when it is rotated about its centre. A plane's is PLANE_REACH wide.
Aabb shape_bounds(const carom_shape *shape, Quat rotation);

// The support distance from the centre along a unit direction: exact for a convex shape, and otherwise an upper bound.
float shape_reach(const carom_shape *shape, Vec3 direction);

// An upper bound on how far a rotation, given as a rotation vector, moves the shape's surface. Given an angular
// velocity, it returns a speed.
float shape_rotation_bound(const carom_shape *shape, Quat rotation, Vec3 rotation_vector);

// What a tick reads of every shape comes before `parts`. Unless this is inlined, GCC drops the call.
static inline __attribute__((always_inline)) void shape_prefetch(const carom_shape *shape)
{
    for (size_t at = 0; at < offsetof(carom_shape, parts); at += 64)
        __builtin_prefetch((const char *)shape + at);
}

static inline float shape_leaf_radius(const carom_shape *shape)
{
    return shape->category == CATEGORY_COMPOUND ? shape->part_radius : shape->radius;
}
