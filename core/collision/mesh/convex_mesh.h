// A convex shape against a mesh's triangles. The frame is the convex shape's, and normals point out of the mesh.
#pragma once

#include "collision/mesh/placed_mesh.h"

typedef struct {
    PlacedMesh mesh;
    ContactSearch *search;
    const carom_shape *convex_shape;
    const Convex *convex;
    Vec3 mesh_center;
    // The convex shape's foreseen motion, and the margin for what that does not bring nearer. Where its direction is of
    // no use, the motion is zero and the margin is the search's.
    Vec3 advance, rotation_vector;
    float margin, turning;
    bool convex_is_larger;
    bool center_is_outside; // the convex shape's centre is known to be outside the mesh
} ConvexMeshPair;

// The widest gap along a normal that any point of the convex shape may close to within the margin.
static inline float margin_along(const ConvexMeshPair *pair, Vec3 normal)
{
    return pair->margin + pair->turning + maxf(-vec3_dot(normal, pair->advance), 0);
}

// Adds a contact point, unless it stays farther apart than the margin.
static inline void add_point_if_near(const ConvexMeshPair *pair, Vec3 position, Vec3 normal, float separation)
{
    float opening = vec3_dot(normal, vec3_add(pair->advance, vec3_cross(pair->rotation_vector, position)));
    if (separation + minf(opening, 0) <= pair->margin)
        search_add_point(pair->search, position, normal, separation);
}

// Each adds the contact points of the triangles in scratch->candidates. The first three are fast paths, and return
// false if the case is not theirs.
bool collide_flat_face(ConvexMeshPair *pair);          // a plane, or one face of a large box
bool collide_sphere_or_capsule(ConvexMeshPair *pair);  // a sphere or a capsule
bool collide_polytope_on_ground(ConvexMeshPair *pair); // a box or a hull, on triangles with no sharp edge near it
void collide_general_convex(ConvexMeshPair *pair);

// Records the distance to one triangle.
void measure_general_convex(const ConvexMeshPair *pair, uint32_t index);
