// Soft bodies: springs, rope, hair, cloth and solids.
#ifndef CAROM_SOFT_H
#define CAROM_SOFT_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

#define CAROM_MAX_SOFT_POINTS 262144
#define CAROM_MAX_SOFT_MODES 96

typedef enum {
    CAROM_SOFT_SPRINGS,
    CAROM_SOFT_ROPE,
    CAROM_SOFT_HAIR,
    CAROM_SOFT_CLOTH,
    CAROM_SOFT_SOLID,
} carom_soft_type;

typedef struct {
    uint32_t a, b;
    double stiffness, damping;
    double length; // at rest; negative for the distance of its points as given
} carom_spring;

typedef struct {
    uint32_t point;
    carom_id body;       // 0 holds the point in place
    bool anchored;       // whether `anchor` is given; if not, it is where the point starts
    carom_vector anchor; // in the body's own frame, or the world's
} carom_pin;

// Each type reads only the members that are named like its scene keys. docs/soft-bodies.md gives their units.
typedef struct {
    carom_id id; // 0 takes the next one
    carom_soft_type type;
    carom_integrator integrator;
    double mass, friction;
    double stiffness; // 0 gives fixed lengths
    double bend;
    carom_vector velocity;
    const carom_vector *points, *velocities; // the present state; either may be NULL
    size_t point_count;
    const carom_pin *pins;
    size_t pin_count;

    const carom_spring *springs;
    size_t spring_count;

    carom_vector from, to; // rope
    double radius;
    uint32_t segments; // rope, hair

    carom_id body; // hair
    uint32_t strands;
    double length;

    carom_vector origin, u, v; // cloth
    uint32_t resolution[2];
    double thickness;

    carom_shape *shape; // solid
    carom_pose pose;
    double density, young, poisson;
    uint32_t modes;
} carom_soft_def;

carom_soft_def carom_soft_defaults(carom_soft_type type);

// A soft body at rest, with its slow preparation done: immutable, and safe to share between threads and worlds.
typedef struct carom_soft_model carom_soft_model;

// Needs no world, so any thread can do it. Returns NULL on failure.
carom_soft_model *carom_soft_model_create(const carom_soft_def *def, carom_error *error);
void carom_soft_model_release(carom_soft_model *model);

// `model` is what carom_soft_model_create made of this definition, or NULL to prepare it now; the soft body retains it.
// Returns 0 on failure, with the world unchanged.
carom_id carom_soft_create(carom_world *world, const carom_soft_def *def, carom_soft_model *model, carom_error *error);

// The soft body as it stands now, with its points and velocities. The pointers last until the world next changes.
carom_status carom_soft_definition(carom_world *world, carom_id id, carom_soft_def *def);

typedef struct {
    carom_id id;
    bool asleep;
    carom_surface surface; // its points, and for cloth and solids the triangles over them
} carom_soft_state;

// The pointers last until the world next changes.
carom_status carom_soft_get(const carom_world *world, carom_id id, carom_soft_state *state);

// What the soft body counts as against a limit on a world's points, or 0 if there is none. It is the number of its
// points, or more if something else sets its cost: springs, pins, modes, a strand's segments, or being tiny.
size_t carom_soft_weight(const carom_world *world, carom_id id);

CAROM_END_DECLARATIONS

#endif
