// The definition of a body: whether it is valid, and what follows from it.
#pragma once

#include "carom/body.h"
#include "dynamics/bodies/bodies.h"

// The ranges of the API. They keep every product that the solver forms within the range of a float.
#define MAX_POSITION 1e9 // m from the origin, along each axis
#define MAX_SPEED 1e6    // m/s or rad/s
#define MAX_FORCE 1e18   // N, N·s or N/m
#define MIN_MASS 1e-12   // kg

static inline Vec3 within_speed_limit(Vec3 velocity)
{
    return vec3_min(vec3_max(velocity, vec3_splat(-MAX_SPEED)), vec3_splat(MAX_SPEED));
}

// Returns whether a definition is valid in itself, and otherwise fills in the error.
bool check_body(const carom_body_def *def, carom_error *error);
// The same for what can be changed later: the members that `fields` names.
bool check_body_fields(const carom_body_def *values, uint32_t fields, carom_error *error);

// What follows from a valid definition: its mass, given or from its density, and its traits before it has moved.
double mass_of(const carom_body_def *def);
BodyTraits traits_of(const carom_body_def *def);
BodySettings settings_of(const carom_body_def *def);
KinematicPath *copy_path(const carom_body_def *def); // NULL if it has none

// The definition of the body in a slot, as it stands.
carom_body_def body_definition(const BodySet *bodies, uint32_t body);
