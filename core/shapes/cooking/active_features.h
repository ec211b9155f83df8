// The active edges and vertices of a mesh: those that are convex, and so can touch another shape before the faces
// around them do. Only they may give a contact normal of their own. This is what removes ghost collisions at the
// internal edges of a floor.
//
// An edge's bend is the sine of the angle between its faces' normals. It is 1 past a right angle and at a border, and 0
// if the edge is flat, or is a concave edge of a solid. Each vertex and edge is owned by one of its triangles, so that
// it is tested once.
#pragma once

#include "bvh/mesh_index.h"
#include "shapes/cooking/tuning.h"

#define SHARP_BEND 0.3f // an edge that bends by more than this (17°) is sharp

// What is known of one triangle.
typedef struct {
    Vec3 normal;                  // zero if the triangle has no area
    uint32_t vertices : 3;        // a bit for each corner that this triangle owns
    uint32_t active_vertices : 3; // those of them that have a bend
    uint32_t active_edges : 3;    // a bit for each edge that it owns and that has a bend
    uint32_t concave_edges : 3;   // a bit for each edge, whichever triangle owns it, that is concave from the front
    uint32_t sharp_edges : 3;     // likewise, that is a border or folds sharply either way
} Facet;

typedef struct {
    Vec3 normal;
    float bend;               // the greatest of its edges'
    uint32_t first_neighbour; // in `neighbours`; the next vertex's ends the run
} FeatureVertex;

typedef struct {
    const carom_mesh *mesh;
    bool solid;
    Facet *facets;
    float *bends; // of each half-edge
    FeatureVertex *vertices;
    uint32_t *neighbours; // the adjacent vertices of each vertex
} ActiveFeatures;

ActiveFeatures active_features_build(const MeshIndex *index, bool solid);
void active_features_free(ActiveFeatures *features);

// The sine of the angle by which a direction may lean past the faces of a feature with this bend, for a `leeway` from 0
// to 1. A gentle bend gets little, or it would catch what slides over it.
static inline float allowed_sine(float bend, float leeway)
{
    return minf(bend / 2, ACTIVE_SINE) + leeway * minf(bend, LEEWAY_SINE);
}

// Whether the vertex is locally the farthest point along a unit direction: no neighbour is ahead of it. A `leeway` from
// 0 to 1 lets neighbours be slightly ahead.
bool vertex_is_active(const ActiveFeatures *features, uint32_t vertex, Vec3 direction, float leeway);

// The same for an edge, and a direction that is perpendicular to it.
bool edge_is_active(const ActiveFeatures *features, uint32_t half_edge, Vec3 direction, float leeway);
