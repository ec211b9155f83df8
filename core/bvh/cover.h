// A cover: a set of spheres that holds samples of a surface, and the moves that improve its fit. A sphere whose centre
// is at some depth in the solid stands out of it by radius - depth. That is the error which the moves reduce.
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
    ARRAY(Vec3) samples; // relative to the middle of the mesh, as the spheres are
    uint32_t *owners;    // the sphere of each sample
    Vec3 *members;       // the samples again, grouped by sphere
    CoverSphereArray spheres;
    uint64_t seed;
} Cover;

// Spreads about `count` samples over the mesh, and gives each a sphere of radius 0.
Cover cover_sample(const MeshIndex *index, uint32_t count);
void cover_free(Cover *cover);

// The depth of a point in the solid; 0 outside it, and for an open mesh.
float cover_depth(const Cover *cover, Vec3 point);

// The distance from a point to the farthest of a sphere's samples.
float cover_reach(const Cover *cover, const CoverSphere *sphere, Vec3 point);

// After the owners have changed: drops the spheres that own nothing, and sets the others' members and radii.
void cover_regroup(Cover *cover);

// Moves each centre to where its sphere stands out less.
void cover_recenter(Cover *cover, int trials);

// BY_DEPTH gives a sample to the sphere that would stand out least if it grew to reach it. BY_RADIUS gives it to the
// sphere that holds it most deeply.
typedef enum { BY_DEPTH, BY_RADIUS } CoverRule;
void cover_reassign(Cover *cover, CoverRule rule);

// Builds a tree over the spheres, sized by the rule. cover_best_sphere searches it for the sphere that a piece stands
// out of least.
StaticTree cover_tree(const Cover *cover, CoverRule rule);
uint32_t cover_best_sphere(const Cover *cover, const StaticTree *tree, CoverRule rule, const Piece *piece);

// Starts from the inner Voronoi vertices of the samples, and merges neighbours until at most `count` spheres are left.
void cover_from_medial_axis(Cover *cover, uint32_t count);

// Replaces the spheres by as few parents as can have eight children each, and sets each one's parent.
void cover_merge_level(Cover *cover, uint32_t *parents);
