// How much work lies under a pair of nodes (after Weller, Klein and Zachmann 2006). If halving a box leaves boxes
// (αx, αy, αz) times its size, a pair of children overlaps with chance α = αx·αy·αz when their parents do, so level l
// of a traversal of two binary trees holds (4α)^l overlapping pairs. A node of eight children is three such levels.
#pragma once

#include "math/vector.h"

// The mean α on each axis of a subtree, from the size of its box and the mean size of its leaves' boxes.
Vec3 subtree_alpha(Vec3 size, Vec3 mean_leaf_size, uint32_t leaf_count);

// The overlapping pairs to expect at all levels under two overlapping subtrees like this one.
float subtree_work(Vec3 alpha, uint32_t leaf_count);

// The same for two unlike subtrees, from the work of each. `overlap` is how deep their volumes meet, from 0 to 1.
static inline float pair_work(float a, float b, float overlap)
{
    return sqrtf(a * b) * overlap;
}
