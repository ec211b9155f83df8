// Edges that a soft body only grazes. A contact is a plane, and the plane of such an edge leans across the way, so a
// body would trip on the seam between two tiles, and a cup on the points of the cloth that it slides over.
#pragma once

#include "soft/state/body.h"

// Lays each contact level with the ground beside it, if its obstacle does not rise above that ground.
void seams_smooth(SoftBody *body);

// The same from above, for a site that lies on something fixed. Returns whether the contact now presses it onto that.
bool seams_lie_flat(ObstacleContact *contact);

// The same for two soft sites, of which the first is `between` from the second and the second nears it at `approach`.
// Returns the normal to use, towards the first.
Dvec3 seams_skim(const SoftSurfacePoint surface_points[2], Dvec3 between, double gap, Dvec3 approach);
