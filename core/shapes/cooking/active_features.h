// Which edges and vertices of a mesh stand out. Only these can touch anything before the faces around them do, so the
// seams of a flat floor and the creases of a hollow give no contacts of their own.
#pragma once

#include "bvh/mesh_index.h"

#define SHARP_BEND 0.3f

// A bend is the sine of the angle that the surface turns by, and 1 past a right angle or at a border. It is 0 where
// the surface is flat, and in a solid's hollows.
typedef struct {
    Vec3 normal;      // zero if the triangle has no area
    uint8_t vertices; // a bit for each corner that this triangle answers for, as one of those around it must
    uint8_t tips;     // those of them that bend
    uint8_t ridges;   // the same for its edges
    bool sharp;       // it has an edge that bends by more than SHARP_BEND, whoever answers for that
} Facet;

typedef struct {
    Vec3 normal;
    float bend;           // the most of its edges'
    uint32_t first_spoke; // the next vertex's ends the run
} FeatureVertex;

typedef struct {
    const carom_mesh *mesh;
    bool solid;
    Facet *facets;
    float *bends; // of each half-edge
    FeatureVertex *vertices;
    uint32_t *spokes; // the neighbours of each vertex
} ActiveFeatures;

ActiveFeatures active_features_build(const MeshIndex *index, bool solid);
void active_features_free(ActiveFeatures *features);

// Whether the vertex would be the first to meet a plane that came at it against a unit direction. With a `leeway` of
// 1 rather than 0, it is enough to be nearly first.
bool vertex_is_active(const ActiveFeatures *features, uint32_t vertex, Vec3 direction, float leeway);

// The same for an edge, and a direction across it.
bool edge_is_active(const ActiveFeatures *features, uint32_t half_edge, Vec3 direction, float leeway);
