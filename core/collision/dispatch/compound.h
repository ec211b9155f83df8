// Unfolding a pair in which a shape is made of parts.
#pragma once

#include "collision/dispatch/collide.h"

static inline bool has_parts(const ShapePair *pair)
{
    return pair->a->category == CATEGORY_COMPOUND || pair->b->category == CATEGORY_COMPOUND;
}

// `shift` leads from b's centre to the centre of what stands for b in `pair`.
// Returns whether to go on to the next part.
typedef bool PartVisitor(void *context, const ShapePair *pair, Vec3 shift);

// Opens one of the shapes, and visits each of its parts that may be within `reach` of the other.
void visit_parts(const ShapePair *pair, float reach, PartVisitor *visit, void *context);

// Makes the few patches from `first` on, which the parts found one by one, act as those of whole shapes.
void mend_seams(const ShapePair *pair, LocalManifoldArray *local_manifolds, uint32_t first);
