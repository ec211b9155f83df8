// A convex solid against a mesh's triangles, in the solid's frame, with normals that leave the mesh.
#pragma once

#include "collision/mesh/placed.h"

typedef struct {
    placed_mesh mesh;
    contact_search *search;
    const carom_shape *convex_shape;
    const convex *solid;
    vec3 mesh_center;
    bool solid_is_larger;
    bool in_the_open; // the solid's centre is known to be outside the mesh
} solid_and_mesh;

// Each adds the touches of the triangles in scratch->candidates. All but the last are short cuts for the commonest
// cases, and return false on meeting any other.
bool collide_flat_face(solid_and_mesh *pair);     // a plane, or one face of a large box
bool collide_round_solid(solid_and_mesh *pair);   // a sphere or a capsule
bool collide_box_on_ground(solid_and_mesh *pair); // a box, on triangles that all face much the same way
void collide_any_solid(solid_and_mesh *pair);

void measure_any_solid(const solid_and_mesh *pair, uint32_t index);
