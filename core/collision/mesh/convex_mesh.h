// A convex shape against a mesh's triangles. The frame is the convex shape's, and normals point out of the mesh.
#pragma once

#include "collision/mesh/placed_mesh.h"

typedef struct {
    PlacedMesh mesh;
    ContactSearch *search;
    const carom_shape *convex_shape;
    const Convex *convex;
    Vec3 mesh_center;
    bool convex_is_larger;
    bool center_is_outside; // the convex shape's centre is known to be outside the mesh
} ConvexMeshPair;

// Each adds the contact points of the triangles in scratch->candidates. The first three are fast paths, and return
// false if the case is not theirs.
bool collide_flat_face(ConvexMeshPair *pair);         // a plane, or one face of a large box
bool collide_sphere_or_capsule(ConvexMeshPair *pair); // a sphere or a capsule
bool collide_box_on_ground(ConvexMeshPair *pair);     // a box, on triangles that all face much the same way
void collide_general_convex(ConvexMeshPair *pair);

// Records the distance to one triangle.
void measure_general_convex(const ConvexMeshPair *pair, uint32_t index);
