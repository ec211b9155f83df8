// The definition of a body: whether it is sound, and what follows from it.
#pragma once

#include "carom/body.h"
#include "dynamics/bodies/bodies.h"

#define MAX_POSITION 1e9 // that a position may be from the origin
#define MAX_SPEED 1e6    // that a velocity or an angular velocity may be
#define MAX_FORCE 1e18   // that a force, an impulse or a stiffness may be
#define MIN_MASS 1e-12   // that a mass may be

// Returns whether a definition is sound in itself, and otherwise fills in the error.
bool check_body(const carom_body_def *def, carom_error *error);
// The same for what can be changed later: the members that `fields` names.
bool check_body_fields(const carom_body_def *values, uint32_t fields, carom_error *error);

// What follows from a sound definition: its mass, given or from its density, and its traits before it has moved.
double mass_of(const carom_body_def *def);
BodyTraits traits_of(const carom_body_def *def);
BodySettings settings_of(const carom_body_def *def);
KinematicPath *copy_path(const carom_body_def *def); // NULL if it has none

// The definition of the body in a slot, as it stands.
carom_body_def body_definition(const BodySet *bodies, uint32_t body);
