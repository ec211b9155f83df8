// A set of spheres that covers samples of a surface, and the moves that make it fit better. A sphere whose centre lies
// at some depth in the solid stands out of it by its radius less that depth, which is what the moves reduce.
#pragma once

#include "bvh/mesh_index.h"
#include "bvh/piece.h"

typedef struct {
    Vec3 center;
    float radius;
    float depth;           // zero outside a solid, and for a shell
    uint32_t first, count; // in `members`
} CoverSphere;

typedef ARRAY(CoverSphere) CoverSphereArray;

typedef struct {
    const MeshIndex *index;
    ARRAY(Vec3) samples; // from the middle of the mesh, as the spheres are
    uint32_t *owners;    // the sphere of each sample
    Vec3 *members;       // the samples again, sphere by sphere
    CoverSphereArray spheres;
    uint64_t seed;
} Cover;

// Spreads about `count` samples over the mesh, and gives each a sphere of no size.
Cover cover_sample(const MeshIndex *index, uint32_t count);
void cover_free(Cover *all);

float cover_depth(const Cover *all, Vec3 point);

// The distance from a point to the farthest of a sphere's samples.
float cover_reach(const Cover *all, const CoverSphere *sphere, Vec3 point);

// After the owners have changed: drops the spheres that own nothing, and sets the others' members and radii.
void cover_regroup(Cover *all);

// Moves each centre to where its sphere stands out less.
void cover_recenter(Cover *all, int trials);

// Gives each sample to the sphere that would stand out least to reach it, or else to the one that holds it deepest.
typedef enum { BY_DEPTH, BY_RADIUS } CoverRule;
void cover_reassign(Cover *all, CoverRule rule);

// A tree over the spheres, as the rule sizes them, and a search of it for the one that a piece stands out of least.
FixedTree cover_tree(const Cover *all, CoverRule rule);
uint32_t cover_best_sphere(const Cover *all, const FixedTree *tree, CoverRule rule, const Piece *part);

// From the inner Voronoi vertices of the samples down to at most `count` spheres, by merging neighbours.
void cover_from_medial_axis(Cover *all, uint32_t count);

// Replaces the spheres by as few parents as can have eight children each, and sets each one's parent.
void cover_merge_level(Cover *all, uint32_t *parents);
