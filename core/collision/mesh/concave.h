// Concave shapes against everything else: the FORM_CONCAVE branch of each query in collision/dispatch/collide.h.
#pragma once

#include "collision/shape_pair.h"

// At least one of the pair is concave, and neither has parts.
float concave_collide(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch);
float concave_distance(const ShapePair *pair, float limit, CollideScratch *scratch);

// Makes the patches from `first` on into a few that do not fight each other, as a compound's parts may.
void merge_manifolds(const ShapePair *pair, uint32_t first, CollideScratch *scratch);

bool concave_nearest(const ConcaveShape *concave, Dvec3 point, float limit, SurfaceDistance *nearest);

// The same for any shape that has no parts, convex or concave.
bool leaf_shape_nearest(const carom_shape *shape, Dvec3 point, float limit, SurfaceDistance *nearest);

void concave_scratch_free(ConcaveScratch *scratch);
