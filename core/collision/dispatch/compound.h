// Opening a compound shape, and joining the manifolds of its parts.
#pragma once

#include "collision/dispatch/collide.h"

static inline bool has_parts(const ShapePair *pair)
{
    return pair->a->category == CATEGORY_COMPOUND || pair->b->category == CATEGORY_COMPOUND;
}

// Is given the pair with one compound replaced by a part of it. `shift` leads from the old b's centre to the new b's.
// Returns whether to go on to the next part.
typedef bool PartVisitor(void *context, const ShapePair *pair, Vec3 shift);

// Opens the compound, or the larger of two, and visits each part whose box is within `reach` of the other shape's box.
// Unless it is stopped, it returns a lower bound on the distance of the other parts.
float visit_parts(const ShapePair *pair, float reach, PartVisitor *visit, void *context);

// Makes the manifolds from `first` on, which parts found one by one, act as those of whole shapes. It compares every
// two, so call merge_manifolds first.
void merge_across_seams(const ShapePair *pair, LocalManifoldArray *manifolds, uint32_t first);

// As collide_shapes, for a pair that has parts.
float collide_parts(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch);
