// Shapes: immutable, counted by reference, and safe to share between bodies, threads and worlds.
#ifndef CAROM_SHAPE_H
#define CAROM_SHAPE_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

typedef enum {
    CAROM_SHAPE_SPHERE,
    CAROM_SHAPE_CAPSULE,
    CAROM_SHAPE_BOX,
    CAROM_SHAPE_HULL,
    CAROM_SHAPE_CYLINDER,
    CAROM_SHAPE_PLANE,
    CAROM_SHAPE_COMPOUND,
    CAROM_SHAPE_MESH,
    CAROM_SHAPE_HEIGHTFIELD,
    CAROM_SHAPE_IMPLICIT,
    CAROM_SHAPE_VOXELS,
} carom_shape_type;

typedef enum {
    CAROM_COLLIDER_EXACT,
    CAROM_COLLIDER_PARTS,
    CAROM_COLLIDER_SPHERES,
    CAROM_COLLIDER_VOXELS,
    CAROM_COLLIDER_HULL,
} carom_collider;

enum {
    CAROM_PART_FRICTION = 1,
    CAROM_PART_RESTITUTION = 2,
    CAROM_PART_DENSITY = 4,
    CAROM_PART_GROUP = 8,
    CAROM_PART_MASK = 16,
    CAROM_PART_SENSOR = 32,
};

typedef struct {
    carom_shape *shape;
    carom_pose pose;
    // CAROM_PART bits: which of the members below it has of its own. It takes the others from the part that it is in,
    // and at last from the body.
    uint32_t own;
    double friction, restitution; // as a body's
    double density;               // kg/m³; 0 weighs nothing
    uint32_t group, mask;         // as a body's
    bool sensor;                  // its body reports what enters it, and it pushes nothing
} carom_part;

typedef struct {
    uint32_t seed, octaves, resolution;
    double amplitude, wavelength;
} carom_noise;

typedef enum {
    CAROM_FIELD_SPHERE,
    CAROM_FIELD_BOX,
    CAROM_FIELD_CYLINDER,
    CAROM_FIELD_TORUS,
    CAROM_FIELD_JULIA,
    CAROM_FIELD_UNION,
    CAROM_FIELD_SUBTRACT,
    CAROM_FIELD_INTERSECT,
} carom_field_type;

// One node of an implicit surface. Each type reads the members that its scene keys name.
typedef struct carom_field {
    carom_field_type type;
    carom_pose pose;
    double radius, height, tube;
    carom_vector size;
    double c[4];
    uint32_t iterations;
    const struct carom_field *of;
    size_t of_count;
    double blend;
} carom_field;

carom_field carom_field_defaults(carom_field_type type);

typedef struct {
    int32_t i, j, k;
} carom_cell;

typedef struct {
    carom_shape_type type;
    double radius;     // sphere, capsule, cylinder
    double length;     // capsule: between the cap centres, along y
    double height;     // cylinder: along y
    carom_vector size; // box: full extents; heightfield: x and z

    const carom_vector *points; // hull
    size_t point_count;

    const carom_part *parts; // compound
    size_t part_count;

    carom_mesh *mesh;
    carom_collider collider;
    double scale;
    double thickness; // what an open shell weighs as

    const double *heights; // heightfield: rows along z of values along x; NULL for noise
    size_t rows, columns;
    carom_noise noise;

    const carom_field *field; // implicit surface

    double cell; // voxels
    const carom_cell *filled;
    size_t filled_count;
} carom_shape_def;

carom_shape_def carom_shape_defaults(carom_shape_type type);

// Copies all that the definition points to. Meshes and fields can take a while to prepare. Returns NULL on failure.
carom_shape *carom_shape_create(const carom_shape_def *def, carom_error *error);
// The same, but it fails with CAROM_ERROR_LIMIT if it exhausts the budget. A NULL budget is no limit.
carom_shape *carom_shape_create_within(const carom_shape_def *def, carom_work_budget *budget, carom_error *error);
carom_shape *carom_shape_retain(carom_shape *shape);
void carom_shape_release(carom_shape *shape);

// The definition that made the shape; making it again gives the same shape to the bit.
const carom_shape_def *carom_shape_definition(const carom_shape *shape);

// How many different sets of friction, restitution, group, mask and sensor the parts of a compound have: at most 64,
// and 0 if no part has any of its own.
size_t carom_shape_material_count(const carom_shape *shape);

// Triangles to draw. Empty for a sphere, capsule, box, cylinder, plane or compound.
carom_surface carom_shape_surface(const carom_shape *shape);

CAROM_END_DECLARATIONS

#endif
