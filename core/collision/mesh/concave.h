// The entry points of mesh collision: the CATEGORY_CONCAVE branch of each function in collision/dispatch/collide.h.
#pragma once

#include "collision/shape_pair.h"

// At least one of the pair is concave, and neither is a compound.
float concave_collide(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch);
float concave_distance(const ShapePair *pair, float limit, CollideScratch *scratch);

// Reduces the manifolds from `first` on, which a compound's parts found, to a few that do not oppose each other.
void merge_manifolds(const ShapePair *pair, uint32_t first, CollideScratch *scratch);

bool concave_nearest(const ConcaveShape *concave, Dvec3 point, float limit, SurfaceDistance *nearest);

// The same for any shape but a compound.
bool leaf_shape_nearest(const carom_shape *shape, Dvec3 point, float limit, SurfaceDistance *nearest);

void concave_scratch_free(ConcaveScratch *scratch);
