// What the methods of mesh collision share. Each gathers contact points, which are then clustered into manifolds.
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
    float side; // -1 if the normal was flipped to face the other shape, as an open mesh's may be; else 1
    uint32_t index;
} PlacedTriangle;

// A triangle near a convex shape, and the axis that best separates them. The axis is the face's normal, or comes from
// an edge or vertex. Only an active one (shapes/cooking/active_features.h) may give a contact normal.
typedef struct {
    PlacedTriangle face;
    SeparatingAxis axis;
    enum { AXIS_FACE, AXIS_ACTIVE_FEATURE, AXIS_INACTIVE_FEATURE } kind;
} NearTriangle;

// The closest point of a triangle to the centre of a sphere.
typedef struct {
    Vec3 normal; // towards the centre
    float distance;
    uint32_t end; // which end of a capsule: 0 for the lower, 1 for the upper
    bool behind;  // the centre is behind the triangle
} NearPoint;

// A segment of the curve along which two surfaces intersect.
typedef struct {
    Vec3 start, end;
    Vec3 normals[2]; // of each surface
} Crossing;

// A bounding sphere of a probe tree that is within reach of the other shape.
typedef struct {
    uint32_t node;
    float radius;
    SurfaceDistance center;
} NearSphere;

// The probe of a bounding sphere that is farthest towards the other shape, and its distance.
typedef struct {
    const Probe *point;
    SurfaceDistance found;
} SupportProbe;

struct ConcaveScratch {
    ARRAY(ContactPoint) contact_points;
    ARRAY(ManifoldPoint) points;
    IndexArray candidates;
    ARRAY(NearPoint) nearest;
    ARRAY(NearTriangle) triangles;
    ARRAY(Crossing) crossings;
    ARRAY(NearSphere) spheres, reached;
    ARRAY(SupportProbe) support_probes;
    KeyArray order;
};

typedef struct {
    const ShapePair *pair;
    float margin;      // points farther apart than this are not wanted
    float bare_margin; // the same, less what the pair's motion adds
    float tolerance;   // overlap up to this is ordinary contact
    float least;       // a lower bound on the separation of all that has been searched so far
    bool measuring;    // only the distance is wanted, so the margin shrinks to the least one found
    TestBudget budget;
    CollideCounters *counters;
    ConcaveScratch *scratch;
    LocalManifoldArray *local_manifolds;
} ContactSearch;

// The frame that a search works in.
typedef struct {
    Mat3 axes;   // in the world
    Vec3 origin; // b's centre in the frame
    float sense; // -1 if its normals point from b to a
} SearchFrame;

// A NULL budget has no limit.
ContactSearch search_begin(const ShapePair *pair, float margin, const TestBudget *budget, CollideScratch *scratch);

// Takes bounding-volume tests from the pair's budget. Returns false, and takes none, if too few are left.
static inline bool search_spend(ContactSearch *search, uint32_t tests)
{
    assert(search->budget.spent <= search->budget.allowed);
    work_charge(tests);
    bool affordable = tests <= search->budget.allowed - search->budget.spent;
    search->budget.spent += affordable ? tests : 0;
    search->budget.ran_out |= !affordable;
    return affordable;
}

// Records a lower bound on the separation of some part of the shapes.
static inline void search_lower_bound(ContactSearch *search, float separation)
{
    search->least = minf(search->least, separation);
}

// Records a true distance between the surfaces while measuring. Nothing farther need be searched.
static inline void search_found_distance(ContactSearch *search, float separation)
{
    search_lower_bound(search, separation);
    search->margin = minf(search->margin, separation);
}

static inline void search_add_point(ContactSearch *search, Vec3 position, Vec3 normal, float separation)
{
    array_push(&search->scratch->contact_points, (ContactPoint){position, separation, normal});
}

// Turns the contact points into manifolds, and clears them. Points share a manifold if the cosine between their normals
// is at least `alignment`.
void cluster_contact_points(ContactSearch *search, const SearchFrame *frame, float alignment);

// Drops the points that would resist separation along the normal, and limits the depth of those that are not aligned
// with it.
void drop_opposing_points(ContactSearch *search, Vec3 normal);

// The methods. concave.c chooses among them.
void search_convex_mesh(ContactSearch *search); // a convex shape against triangles
void search_mesh_mesh(ContactSearch *search);   // triangles against triangles
void search_grids(ContactSearch *search);       // each one's probes against the other's distance grid
void search_coarsely(ContactSearch *search);    // the smaller one's probes against the other, on any budget
