// Removing ghost collisions with internal edges. The contact plane of an edge that is only grazed leans across the
// direction of sliding. Uncorrected, cloth would trip on the seam between two tiles, and a cup on the points of the
// cloth under it.
#pragma once

#include "soft/state/body.h"

// Gives each contact the normal of the ground beside it, if its obstacle does not rise above that ground.
void fix_ground_normals(SoftBody *body);

// The same for a load on a surface point that rests on something fixed. Returns whether the contact is supported.
bool fix_load_normal(ObstacleContact *contact);

// The same for two soft surface points. `between` leads from the second to the first, and `approach` is the second's
// velocity against the first. Returns the normal to use, towards the first.
Dvec3 grazing_normal(const SoftSurfacePoint surface_points[2], Dvec3 between, double gap, Dvec3 approach);
