// A body's mass, centre of mass and inertia: given, or from its shape and the densities of its parts.
#pragma once

#include "carom/body.h"
#include "shapes/shape.h"

#define MIN_MASS 1e-12 // kg
#define MAX_MASS 1e15  // kg

static inline bool is_dynamic(const carom_body_def *def)
{
    return def->motion == CAROM_MOTION_DYNAMIC || def->motion == CAROM_MOTION_WALKER;
}

// Checks the shape, the mass, the centre of mass and the inertia.
bool check_mass(const carom_body_def *def, carom_error *error);

double mass_of(const carom_body_def *def);
bool has_given_inertia(const carom_body_def *def);

// Whether the shape is the definition's, with the definition's centre of mass and inertia.
bool shape_is_balanced_for(const carom_shape *shape, const carom_body_def *def);

// Returns a new reference to such a shape.
carom_shape *balanced_shape_of(const carom_body_def *def);
