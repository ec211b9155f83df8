// What every shape has, and the table of what each type does its own way.
#pragma once

#include <stdatomic.h>

#include "bvh/box_tree.h"
#include "carom/shape.h"
#include "geometry/mass.h"
#include "math/aabb.h"
#include "shapes/convex.h"

#define SMALLEST_SIZE 1e-4
#define LARGEST_SIZE 1e6
#define PLANE_REACH 1e10f // stands in for infinity in a plane's bounds

// How a shape collides, whatever its type.
typedef enum {
    CATEGORY_CONVEX,   // as `solid`
    CATEGORY_COMPOUND, // as `parts`
    CATEGORY_CONCAVE,  // as `concave`
} shape_category;

typedef enum { SYMMETRY_NONE, SYMMETRY_AXIAL, SYMMETRY_SPHERICAL } shape_symmetry; // axial is about y

typedef struct concave_shape concave_shape;

typedef struct {
    carom_shape *shape; // retained
    transform place;    // of its centred frame in its parent's
} shape_part;

// Collision works in the centred frame: the shape's own, moved to its centre of mass.
struct carom_shape {
    shape_category category;
    shape_symmetry symmetry;
    convex solid;
    aabb bounds;        // in the centred frame
    float radius;       // of a sphere about the centre that holds it all
    float inner_radius; // half its thickness where it is thin; 0 for a sheet
    float round_radius; // what it rolls on; 0 if it is not round
    float margin;       // how near another shape must be to count as a contact

    shape_part *parts;
    uint32_t part_count;
    box_tree part_tree;
    concave_shape *concave;
    bool has_concave; // itself, or among its parts

    mass_properties mass; // in its own frame; the volume is 0 if it cannot be dynamic
    quat principal_rotation;
    vec3 principal_inertia; // at mass 1
    carom_surface surface;  // in its own frame

    carom_shape_def def;
    atomic_uint references;
};

typedef struct {
    double distance;
    vec3 normal;
} ray_hit;

typedef struct {
    // Checks shape->def, replaces what it points to with copies, and fills in the form, the bounds, both radii, the
    // mass and the surface. Runs under a memory guard. If it fails, `destroy` is not called.
    carom_status (*build)(carom_shape *shape, carom_error *error);
    // Frees what `build` made, but for the parts, the hull and the concave form. May be NULL.
    void (*destroy)(carom_shape *shape);
} shape_class;

extern const shape_class sphere_class, capsule_class, box_class, hull_class, cylinder_class, plane_class,
    compound_class;

// Gives the shape the form, bounds, radii, mass and surface of the points' hull, unless they span no volume.
bool shape_set_hull(carom_shape *shape, const dvec3 *points, size_t count);

// The same but for the mass, which must be set already.
void shape_place_parts(carom_shape *shape, const carom_part *parts, size_t count);

// The nearest hit within `limit` of a ray in the centred frame, whose direction has unit length.
bool shape_raycast(const carom_shape *shape, dvec3 origin, dvec3 direction, double limit, ray_hit *hit);

// A box that holds the shape, turned about its centre. For a plane it reaches as far as any world.
aabb shape_bounds(const carom_shape *shape, quat rotation);

// How far the shape reaches from its centre along a unit direction: exactly if it is convex, and else at most.
float shape_reach(const carom_shape *shape, vec3 direction);

// How far a turn, given as a rotation vector, can move the shape's surface at most.
float shape_rotation_bound(const carom_shape *shape, quat rotation, vec3 rotation_vector);
