// The definition of a body: whether it is valid, and what follows from it.
#pragma once

#include "carom/body.h"
#include "dynamics/bodies/bodies.h"
#include "dynamics/bodies/mass.h"

// The ranges of the API. They keep every product that the solver forms within the range of a float.
#define MAX_POSITION 1e9 // m from the origin, along each axis
#define MAX_SPEED 1e6    // m/s or rad/s
#define MAX_FORCE 1e18   // N, N·s or N/m

#define WALKER_JUMP_SPEED 4.5 // m/s, when none is given

static inline Vec3 within_speed_limit(Vec3 velocity)
{
    return vec3_min(vec3_max(velocity, vec3_splat(-MAX_SPEED)), vec3_splat(MAX_SPEED));
}

// Returns whether a definition is valid in itself, and otherwise fills in the error.
bool check_body(const carom_body_def *def, carom_error *error);
// The same for what can be changed later: the members that `fields` names.
bool check_body_fields(const carom_body_def *values, uint32_t fields, carom_error *error);

// What follows from a valid definition. `shape` is that of its assets.
BodyTraits traits_of(const carom_body_def *def, const carom_shape *shape);

bool has_filter_of(const BodyAdjacency *adjacency, const carom_body_def *def);

// Whether it belongs in BodySet.steered, and in BodySet.forcing.
bool is_steered(const carom_body_def *def);
bool is_forcing(const carom_body_def *def);

// All of a body that takes memory. It keeps the `present` shape, which may be NULL, if that will do.
BodyAssets assets_of(const carom_body_def *def, carom_shape *present);

// Fills in all of a slot but its motion, its boxes and its edges, and takes the assets over. It cannot fail.
void define_body(BodySet *bodies, uint32_t body, const carom_body_def *def, BodyAssets assets);

// The definition of the body in a slot, as it stands.
carom_body_def body_definition(const BodySet *bodies, uint32_t body);
