// Concave shapes against everything else: the FORM_CONCAVE branch of each query in collision/dispatch/collide.h.
#pragma once

#include "collision/shape_pair.h"

// At least one of the pair is concave, and neither has parts.
float concave_collide(const shape_pair *pair, float margin, test_budget *budget, collide_scratch *scratch);
float concave_distance(const shape_pair *pair, float limit, collide_scratch *scratch);

// Makes the patches from `first` on into a few that do not fight each other, as a compound's parts may.
void merge_manifolds(const shape_pair *pair, uint32_t first, collide_scratch *scratch);

bool concave_nearest(const concave_shape *concave, dvec3 point, float limit, surface_distance *nearest);

// The same for any shape that has no parts, convex or concave.
bool leaf_shape_nearest(const carom_shape *shape, dvec3 point, float limit, surface_distance *nearest);

void concave_scratch_free(concave_scratch *scratch);
