// Directions that are spread evenly over the sphere, along a golden spiral.
#pragma once

#include "math/precise.h"

static inline Dvec3 spiral_direction(int index, int count)
{
    double y = 1 - (2 * index + 1.0) / count, radius = sqrt(1 - y * y), angle = index * PI * (3 - sqrt(5));
    return (Dvec3){radius * cosine(angle), y, radius * sine(angle)};
}
