// A mesh as convex parts.
#pragma once

#include "geometry/hull.h"
#include "shapes/cooking/model.h"

typedef ARRAY(Hull *) HullSet;

// Parts that do not overlap, and stand out of the surface by about 1% of its size if a few dozen can.
HullSet decompose(const MeshModel *model);

// One part around it all. A flat mesh is given a little depth.
HullSet enclose(const carom_mesh *mesh);

void hull_set_free(HullSet *set);
