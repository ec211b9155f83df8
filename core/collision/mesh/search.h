// What the ways of finding concave contacts share. Each gathers touches, which are then grouped into patches.
#pragma once

#include "base/sort.h"
#include "base/work_meter.h"
#include "collision/convex/convex_pair.h"
#include "collision/mesh/concave.h"
#include "shapes/concave.h"

typedef struct {
    Vec3 position;    // midway between the surfaces
    float separation; // along the normal
    Vec3 normal;
} ContactPoint;

// A triangle in a search's frame.
typedef struct {
    Vec3 corners[3];
    Vec3 normal;
    float side; // -1 if the normal has been turned over, as a shell's may be
    uint32_t index;
} PlacedTriangle;

// A triangle near a convex solid, and the axis that best separates them.
typedef struct {
    PlacedTriangle face;
    SeparatingAxis axis;
    enum { ACROSS_FACE, ACROSS_BEND, ACROSS_SEAM } kind;
} NearTriangle;

// The point of a triangle that is nearest to the centre of a ball.
typedef struct {
    Vec3 normal; // towards the centre
    float distance;
    uint32_t end; // which ball of a capsule
    bool behind;  // the centre is behind the triangle
} NearPoint;

// A piece of the curve along which two surfaces cross.
typedef struct {
    Vec3 start, end;
    Vec3 normals[2]; // of each surface
} Crossing;

// A sphere of a probe tree that reaches the other shape.
typedef struct {
    uint32_t node;
    float radius;
    SurfaceDistance center;
} NearSphere;

typedef struct {
    const Probe *point;
    SurfaceDistance found;
} NearProbe;

struct ConcaveScratch {
    ARRAY(ContactPoint) contact_points;
    ARRAY(ManifoldPoint) points;
    IndexArray candidates;
    ARRAY(NearPoint) nearest;
    ARRAY(NearTriangle) triangles;
    ARRAY(Crossing) crossings;
    ARRAY(NearSphere) spheres, reached;
    ARRAY(NearProbe) leaders;
    KeyArray order;
};

typedef struct {
    const ShapePair *pair;
    float margin;    // how far to look
    float tolerance; // overlap up to this is ordinary contact
    float least;     // no part of the surfaces seen so far is nearer
    bool measuring;  // only the distance is wanted, so the margin shrinks as it is found
    TestBudget budget;
    CollideCounters *counters;
    ConcaveScratch *scratch;
    LocalManifoldArray *local_manifolds;
} ContactSearch;

// How a search's own frame lies.
typedef struct {
    Mat3 axes;   // in the world
    Vec3 origin; // b's centre in the frame
    float sense; // -1 if its normals point from b to a
} SearchFrame;

// A NULL budget has no limit.
ContactSearch search_begin(const ShapePair *pair, float margin, const TestBudget *budget, CollideScratch *scratch);

static inline bool search_spend(ContactSearch *search, uint32_t tests)
{
    work_charge(tests);
    bool affordable = tests <= search->budget.allowed - search->budget.spent;
    search->budget.spent += affordable ? tests : 0;
    search->budget.ran_out |= !affordable;
    return affordable;
}

static inline void search_saw(ContactSearch *search, float separation)
{
    search->least = minf(search->least, separation);
}

// While measuring: the surfaces do come this near.
static inline void search_measured(ContactSearch *search, float separation)
{
    search_saw(search, separation);
    search->margin = minf(search->margin, separation);
}

static inline void search_add_point(ContactSearch *search, Vec3 position, Vec3 normal, float separation)
{
    array_push(&search->scratch->contact_points, (ContactPoint){position, separation, normal});
}

// Turns the touches into patches, and forgets them. Those whose normals are within `alignment`, a cosine, share one.
void cluster_contact_points(ContactSearch *search, const SearchFrame *frame, float alignment);

// Drops the touches that would resist parting along the normal, and keeps the others from adding to the push.
void drop_opposing_points(ContactSearch *search, Vec3 normal);

// The ways themselves.
void search_convex(ContactSearch *search);    // a convex solid against triangles
void search_triangles(ContactSearch *search); // triangles against triangles
void search_grids(ContactSearch *search);     // each one's probes against the other's distance grid
void search_coarsely(ContactSearch *search);  // the smaller one's probes against the other, on any budget
