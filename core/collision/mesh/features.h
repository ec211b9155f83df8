// Contacts between two triangles of different meshes, and the way out when those are not enough.
#pragma once

#include "collision/mesh/placed.h"

// In a frame at b's centre, with normals from a to b.
typedef struct {
    ContactSearch *search;
    PlacedMesh meshes[2];
    float reach;   // of contacts
    float depth;   // the deepest overlap that vertices and edges answer for
    float doubt;   // the same, for those at the very edge of what they overlap
    float skin;    // two shells have no inside to tell them when they have crossed, so they are kept this far apart
    float epsilon; // rounding, as a length
} MeshPair;

// Adds the touches of the vertices and edges that the triangles answer for, and the line where they cross.
void collide_features(const MeshPair *pair, const PlacedTriangle *a, const PlacedTriangle *b);

// Adds the crossing, given the heights of each triangle's corners over the other.
void note_crossing(const MeshPair *pair, const PlacedTriangle *a, const PlacedTriangle *b, Vec3 heights_a,
                   Vec3 heights_b);

// If the surfaces cross where no touch accounts for it, parts them along the area-weighted normal of the overlap.
void part_crossed_meshes(const MeshPair *pair, Vec3 center_a);
