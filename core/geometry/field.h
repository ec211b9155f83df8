// Implicit surfaces. A field is negative inside its solid, and near the surface it is about the signed distance.
#pragma once

#include "carom/shape.h"
#include "math/precise.h"

// Rotations must have unit length.
double field_value(const carom_field *field, Dvec3 point);

typedef struct {
    Dvec3 low, high; // bounds on the solid; low > high on some axis if it is plainly empty
    double thinnest; // of its primitives
    double cost;     // of one value, in primitives
} FieldExtent;

FieldExtent field_measure(const carom_field *field);
