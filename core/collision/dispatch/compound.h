// Unfolding a pair in which a shape is made of parts.
#pragma once

#include "collision/dispatch/collide.h"

static inline bool has_parts(const shape_pair *pair)
{
    return pair->a->category == CATEGORY_COMPOUND || pair->b->category == CATEGORY_COMPOUND;
}

// `shift` leads from b's centre to the centre of what stands for b in `pair`.
typedef void part_visitor(void *context, const shape_pair *pair, vec3 shift);

// Opens one of the shapes, and visits each of its parts that may be within `reach` of the other.
void visit_parts(const shape_pair *pair, float reach, part_visitor *visit, void *context);

// Makes the few patches from `first` on, which the parts found one by one, act as those of whole shapes.
void mend_seams(const shape_pair *pair, local_manifold_array *local_manifolds, uint32_t first);
