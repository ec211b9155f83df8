// The definitions of worlds, bodies and joints: whether they are sound, and what follows from them.
#pragma once

#include "world/world.h"

// Each returns whether a definition is sound in itself, and otherwise fills in the error.
bool check_world(const carom_world_def *def, carom_error *error);
bool check_body(const carom_body_def *def, carom_error *error);
bool check_joint(const carom_joint_def *def, carom_error *error);

// The same for what can be changed later: the members that `fields` names, and a motor or limits that are not NULL.
bool check_body_fields(const carom_body_def *values, uint32_t fields, carom_error *error);
bool check_steering(carom_joint_type type, const carom_motor *motor, const carom_limits *limits, carom_error *error);

// What follows from a sound definition: its mass, given or from its density, and its traits before it has moved.
double mass_of(const carom_body_def *def);
body_traits traits_of(const carom_body_def *def);

// What is in a slot, as it stands.
carom_body_def body_definition(const body_set *bodies, uint32_t body);
carom_joint_def joint_definition(const carom_world *world, uint32_t index);
