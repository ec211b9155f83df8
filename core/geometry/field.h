// Implicit surfaces: functions that are negative inside a solid, and near its surface about the distance to it.
#pragma once

#include "carom/shape.h"
#include "math/precise.h"

// Rotations must have unit length.
double field_value(const carom_field *field, Dvec3 point);

typedef struct {
    Dvec3 low, high; // the solid is within these, which cross if it is plainly empty
    double thinnest; // of its primitives
    double cost;     // of one value, in primitives
} FieldExtent;

FieldExtent field_measure(const carom_field *field);
