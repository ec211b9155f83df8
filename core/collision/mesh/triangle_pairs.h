// Contacts between the triangles of two meshes, and depenetration where those are not enough.
#pragma once

#include "collision/mesh/placed_mesh.h"

// The frame is at b's centre, in world axes. Normals point from a to b.
typedef struct {
    ContactSearch *search;
    PlacedMesh meshes[2];
    float reach;        // the greatest gap that gives a contact point
    float depth;        // the greatest overlap that a vertex or an edge can resolve
    float border_depth; // the same, for one at the very border of what it overlaps
    float skin;         // two open meshes have no inside to show that they crossed, so they stay this far apart
    float epsilon;      // lengths under this are rounding error
} MeshPair;

// Adds the contact points of the vertices and edges that the two triangles own, and the segment where they intersect.
void collide_triangle_pair(const MeshPair *pair, const PlacedTriangle *a, const PlacedTriangle *b);

// Adds the segment where the triangles intersect, if any, given the heights of each one's corners above the other's
// plane.
void add_crossing(const MeshPair *pair, const PlacedTriangle *a, const PlacedTriangle *b, Vec3 heights_a,
                  Vec3 heights_b);

// If the surfaces intersect where no contact point accounts for it, adds points that separate them along the
// area-weighted normal of the overlap.
void separate_crossed_meshes(const MeshPair *pair, Vec3 center_a);
