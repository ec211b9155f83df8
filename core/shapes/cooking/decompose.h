// Approximate convex decomposition of a mesh.
#pragma once

#include "geometry/hull.h"
#include "shapes/cooking/model.h"

typedef ARRAY(Hull *) HullSet;

// Returns convex parts that do not overlap. They stand out of the surface by about 1% of its size, if MAX_PARTS are
// enough for that.
HullSet decompose(const MeshModel *model);

// Returns one hull around the whole mesh. A flat mesh is given a little depth.
HullSet enclose(const carom_mesh *mesh);

void hull_set_free(HullSet *set);
