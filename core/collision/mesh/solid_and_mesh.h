// A convex solid against a mesh's triangles, in the solid's frame, with normals that leave the mesh.
#pragma once

#include "collision/mesh/placed.h"

typedef struct {
    PlacedMesh mesh;
    ContactSearch *search;
    const carom_shape *convex_shape;
    const Convex *solid;
    Vec3 mesh_center;
    bool solid_is_larger;
    bool in_the_open; // the solid's centre is known to be outside the mesh
} SolidAndMesh;

// Each adds the touches of the triangles in scratch->candidates. All but the last are short cuts for the commonest
// cases, and return false on meeting any other.
bool collide_flat_face(SolidAndMesh *pair);     // a plane, or one face of a large box
bool collide_round_solid(SolidAndMesh *pair);   // a sphere or a capsule
bool collide_box_on_ground(SolidAndMesh *pair); // a box, on triangles that all face much the same way
void collide_any_solid(SolidAndMesh *pair);

void measure_any_solid(const SolidAndMesh *pair, uint32_t index);
