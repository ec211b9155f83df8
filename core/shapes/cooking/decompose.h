// A mesh as convex parts.
#pragma once

#include "geometry/hull.h"
#include "shapes/cooking/model.h"

typedef ARRAY(hull *) hull_set;

// Parts that do not overlap, and stand out of the surface by about 1% of its size if a few dozen can.
hull_set decompose(const mesh_model *model);

// One part around it all. A flat mesh is given a little depth.
hull_set enclose(const carom_mesh *mesh);

void hull_set_free(hull_set *set);
