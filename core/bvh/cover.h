// A set of spheres that covers samples of a surface, and the moves that make it fit better. A sphere whose centre lies
// at some depth in the solid stands out of it by its radius less that depth, which is what the moves reduce.
#pragma once

#include "bvh/mesh_index.h"
#include "bvh/piece.h"

typedef struct {
    vec3 center;
    float radius;
    float depth;           // zero outside a solid, and for a shell
    uint32_t first, count; // in `members`
} cover_sphere;

typedef ARRAY(cover_sphere) cover_sphere_array;

typedef struct {
    const mesh_index *index;
    ARRAY(vec3) samples; // from the middle of the mesh, as the spheres are
    uint32_t *owners;    // the sphere of each sample
    vec3 *members;       // the samples again, sphere by sphere
    cover_sphere_array spheres;
    uint64_t seed;
} cover;

// Spreads about `count` samples over the mesh, and gives each a sphere of no size.
cover cover_sample(const mesh_index *index, uint32_t count);
void cover_free(cover *all);

float cover_depth(const cover *all, vec3 point);

// The distance from a point to the farthest of a sphere's samples.
float cover_reach(const cover *all, const cover_sphere *sphere, vec3 point);

// After the owners have changed: drops the spheres that own nothing, and sets the others' members and radii.
void cover_regroup(cover *all);

// Moves each centre to where its sphere stands out less.
void cover_recenter(cover *all, int trials);

// Gives each sample to the sphere that would stand out least to reach it, or else to the one that holds it deepest.
typedef enum { BY_DEPTH, BY_RADIUS } cover_rule;
void cover_reassign(cover *all, cover_rule rule);

// A tree over the spheres, as the rule sizes them, and a search of it for the one that a piece stands out of least.
fixed_tree cover_tree(const cover *all, cover_rule rule);
uint32_t cover_best_sphere(const cover *all, const fixed_tree *tree, cover_rule rule, const piece *part);

// From the inner Voronoi vertices of the samples down to at most `count` spheres, by merging neighbours.
void cover_from_medial_axis(cover *all, uint32_t count);

// Replaces the spheres by as few parents as can have eight children each, and sets each one's parent.
void cover_merge_level(cover *all, uint32_t *parents);
