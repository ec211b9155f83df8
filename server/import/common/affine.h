// Affine transforms, which place the meshes of a glTF or 3MF scene.
#pragma once

#include "carom/types.h"

// The point p maps to M p + t. Columns 0 to 2 are M, and column 3 is t.
typedef struct {
    double rows[3][4];
} Affine;

#define AFFINE_IDENTITY ((Affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

// Reads four columns that start `stride` numbers apart.
Affine affine_from_columns(const double *columns, size_t stride);

// Scales, rotates by the quaternion (x, y, z, w), then translates. The quaternion need not have unit length.
Affine affine_from_trs(const double translation[3], const double rotation[4], const double scale[3]);

// The result applies `child` first.
Affine affine_compose(const Affine *parent, const Affine *child);

carom_vector affine_apply(const Affine *affine, carom_vector point);

// Whether the determinant is negative, so that the transform reverses a triangle's winding.
bool affine_mirrors(const Affine *affine);
