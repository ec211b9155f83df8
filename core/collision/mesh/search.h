// What the ways of finding concave contacts share. Each gathers touches, which are then grouped into patches.
#pragma once

#include "base/sort.h"
#include "collision/convex/convex_pair.h"
#include "collision/mesh/concave.h"
#include "shapes/concave.h"

typedef struct {
    vec3 position;    // midway between the surfaces
    float separation; // along the normal
    vec3 normal;
} contact_point;

// A triangle in a search's frame.
typedef struct {
    vec3 corners[3];
    vec3 normal;
    float side; // -1 if the normal has been turned over, as a shell's may be
    uint32_t index;
} placed_triangle;

// A triangle near a convex solid, and the axis that best separates them.
typedef struct {
    placed_triangle face;
    separating_axis axis;
    enum { ACROSS_FACE, ACROSS_BEND, ACROSS_SEAM } kind;
} near_triangle;

// The point of a triangle that is nearest to the centre of a ball.
typedef struct {
    vec3 normal; // towards the centre
    float distance;
    uint32_t end; // which ball of a capsule
    bool behind;  // the centre is behind the triangle
} near_point;

// A piece of the curve along which two surfaces cross.
typedef struct {
    vec3 start, end;
    vec3 normals[2]; // of each surface
} crossing;

// A sphere of a probe tree that reaches the other shape.
typedef struct {
    uint32_t node;
    float radius;
    surface_distance center;
} near_sphere;

typedef struct {
    const probe *point;
    surface_distance found;
} near_probe;

struct concave_scratch {
    ARRAY(contact_point) contact_points;
    ARRAY(manifold_point) points;
    index_array candidates;
    ARRAY(near_point) nearest;
    ARRAY(near_triangle) triangles;
    ARRAY(crossing) crossings;
    ARRAY(near_sphere) spheres, reached;
    ARRAY(near_probe) leaders;
    key_array order;
};

typedef struct {
    const shape_pair *pair;
    float margin;    // how far to look
    float tolerance; // overlap up to this is ordinary contact
    float least;     // no part of the surfaces seen so far is nearer
    bool measuring;  // only the distance is wanted, so the margin shrinks as it is found
    test_budget budget;
    concave_scratch *scratch;
    local_manifold_array *local_manifolds;
} contact_search;

// How a search's own frame lies.
typedef struct {
    mat3 axes;   // in the world
    vec3 origin; // b's centre in the frame
    float sense; // -1 if its normals point from b to a
} search_frame;

// A NULL budget has no limit.
contact_search search_begin(const shape_pair *pair, float margin, const test_budget *budget, collide_scratch *scratch);

static inline bool search_spend(contact_search *search, uint32_t tests)
{
    bool affordable = tests <= search->budget.allowed - search->budget.spent;
    search->budget.spent += affordable ? tests : 0;
    search->budget.ran_out |= !affordable;
    return affordable;
}

static inline void search_saw(contact_search *search, float separation)
{
    search->least = minf(search->least, separation);
}

// While measuring: the surfaces do come this near.
static inline void search_measured(contact_search *search, float separation)
{
    search_saw(search, separation);
    search->margin = minf(search->margin, separation);
}

static inline void search_add_point(contact_search *search, vec3 position, vec3 normal, float separation)
{
    array_push(&search->scratch->contact_points, (contact_point){position, separation, normal});
}

// Turns the touches into patches, and forgets them. Those whose normals are within `alignment`, a cosine, share one.
void cluster_contact_points(contact_search *search, const search_frame *frame, float alignment);

// Drops the touches that would resist parting along the normal, and keeps the others from adding to the push.
void drop_opposing_points(contact_search *search, vec3 normal);

// The ways themselves.
void search_convex(contact_search *search);    // a convex solid against triangles
void search_triangles(contact_search *search); // triangles against triangles
void search_grids(contact_search *search);     // each one's probes against the other's distance grid
void search_coarsely(contact_search *search);  // the smaller one's probes against the other, on any budget
