// A C interface to the decoder of Draco, which has only a C++ one.
#pragma once

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

typedef struct DracoMesh DracoMesh;

// Returns NULL if the data is damaged or memory runs out. Draco takes no limit on memory, so only the limits of the
// process bound this.
DracoMesh *draco_decode(const void *bytes, size_t size);

// `mesh` may be NULL.
void draco_free(DracoMesh *mesh);

uint32_t draco_point_count(const DracoMesh *mesh);
uint32_t draco_triangle_count(const DracoMesh *mesh);

// Writes three point indices for each triangle.
void draco_read_indices(const DracoMesh *mesh, double *indices);

// Writes `width` numbers for each point, with integers not normalized. Returns false if there is no such attribute.
bool draco_read_attribute(DracoMesh *mesh, uint32_t id, uint32_t width, double *numbers);

CAROM_END_DECLARATIONS
