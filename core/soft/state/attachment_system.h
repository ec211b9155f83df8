// The direct solve of all the attachments between one rigid body and points of equal mass.
//
// Attachment i has the arm rᵢ and the error eᵢ. If the body moves by s and turns by θ, the point must move by dᵢ = eᵢ +
// s + θ × rᵢ, and the reactions give s = −k·M⁻¹·Σ dᵢ and θ = −k·I⁻¹·Σ rᵢ × dᵢ. These are six linear equations, however
// many points there are.
#pragma once

#include "math/precise.h"

// A zeroed one has no points.
typedef struct {
    uint32_t count;
    Dvec3 arms, errors, moments; // sums over the points
    Dmat3 spread;
    Dvec3 shift, rotation_vector; // s and θ, once it is solved
} AttachmentSystem;

// `error` leads from a point to its anchor, which is at `arm` from the body's centre.
void attachment_system_add(AttachmentSystem *system, Dvec3 arm, Dvec3 error);

// Solves for s and θ, and leaves the count at 0. `gain` is k: a point's mass, times the time for which an impulse moves
// the body over the time for which it moves a point.
void attachment_system_solve(AttachmentSystem *system, Dvec3 inverse_mass, Dmat3 inverse_inertia, double gain);
