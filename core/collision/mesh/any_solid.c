// Any convex solid against the triangles near it.
//
// One triangle's best axis may be one that the surface as a whole does not have, as when a box slides towards a seam.
// So an axis stands only if it is across the face, or across a bend that leads along it. Any other triangle lends its
// points to the plane of a contact that hides it, or else is met across its face.
#include "collision/mesh/solid_and_mesh.h"
#include "collision/mesh/triangle_axis.h"

enum { MOST_PLANES = 12 };

// The mesh is behind it, and the solid in front.
typedef struct {
    Vec3 normal;
    float offset, separation;
} ContactPlane;

typedef struct {
    SolidAndMesh *pair;
    ContactPlane planes[MOST_PLANES];
    uint32_t plane_count;
    bool tangled; // the contacts alone would not part them
} GeneralSearch;

// Returns false if the triangle has no area, or is a solid's and has its back to the whole convex solid.
static bool find_axis(const SolidAndMesh *pair, uint32_t index, NearTriangle *near)
{
    PlacedTriangle *face = &near->face;
    place_triangle(&pair->mesh, index, face);
    float plane = vec3_dot(face->normal, face->corners[0]);
    if (plane > 0 && !pair->mesh.model->solid)
        flip_triangle(face);
    else if (plane > 0 &&
             vec3_dot(convex_support(pair->solid, face->normal), face->normal) + pair->solid->radius < plane)
        return false;
    if (vec3_length_squared(face->normal) == 0)
        return false;
    near->axis = triangle_axis(face, pair->solid, pair->search->margin, pair->search->tolerance);
    return true;
}

void measure_any_solid(const SolidAndMesh *pair, uint32_t index)
{
    NearTriangle near;
    if (!find_axis(pair, index, &near))
        return;
    // An axis with no point of its own may fall well short of the distance.
    if (!near.axis.has_point && near.axis.separation > 0 && near.axis.separation <= pair->search->margin) {
        TriangleAndSolid both;
        pair_with_triangle(&both, &near.face, pair->solid);
        near.axis = convex_axis(&both.pair, near.axis.normal, pair->search->margin);
    }
    search_measured(pair->search, near.axis.separation);
}

// Adds the points along a normal that are no deeper than `floor`. With the triangle's own axis there is always one.
static void clip_along(GeneralSearch *job, const NearTriangle *near, const SeparatingAxis *axis, float floor)
{
    ContactSearch *search = job->pair->search;
    TriangleAndSolid both;
    pair_with_triangle(&both, &near->face, job->pair->solid);
    LocalManifold clipped;
    convex_manifold(&both.pair, axis, search->margin, &clipped);
    for (const ManifoldPoint *point = clipped.points; point < clipped.points + clipped.count; point++)
        if (point->separation <= search->margin && point->separation >= floor)
            search_add_point(search, point->position, clipped.normal, point->separation);
}

static void clip_only(GeneralSearch *job, const NearTriangle *near, Vec3 normal, float floor)
{
    clip_along(job, near, &(SeparatingAxis){normal, FLT_MAX, .has_point = true}, floor);
}

static void accept(GeneralSearch *job, const NearTriangle *near)
{
    const SeparatingAxis *axis = &near->axis;
    float tolerance = job->pair->search->tolerance;
    if (near->kind == ACROSS_FACE && !axis->has_point)
        clip_only(job, near, axis->normal, -FLT_MAX);
    else
        clip_along(job, near, axis, -FLT_MAX);
    ContactPlane added = {axis->normal, vec3_largest(corner_heights(&near->face, axis->normal)), axis->separation};
    for (ContactPlane *plane = job->planes; plane < job->planes + job->plane_count; plane++) {
        float cosine = vec3_dot(plane->normal, added.normal);
        job->tangled |= cosine < -0.5f && plane->separation + added.separation < -4 * tolerance;
        if (cosine > 0.99999f) {
            *plane = added.separation < plane->separation ? added : *plane;
            return;
        }
    }
    if (job->plane_count < MOST_PLANES)
        job->planes[job->plane_count++] = added;
}

// Of the planes that have the whole triangle behind them, the one that is most like its own axis.
static const ContactPlane *hiding_plane(const GeneralSearch *job, const NearTriangle *near)
{
    const ContactPlane *best = NULL;
    float epsilon = 0.05f * job->pair->search->tolerance, most = -FLT_MAX;
    for (const ContactPlane *plane = job->planes; plane < job->planes + job->plane_count; plane++) {
        float likeness = vec3_dot(plane->normal, near->axis.normal);
        if (likeness > most && plane->separation <= near->axis.separation + epsilon &&
            vec3_largest(corner_heights(&near->face, plane->normal)) <= plane->offset + epsilon) {
            best = plane;
            most = likeness;
        }
    }
    return best;
}

static void touch_beside_seam(GeneralSearch *job, const NearTriangle *near)
{
    const ContactPlane *plane = hiding_plane(job, near);
    float separation = near->axis.separation, tolerance = job->pair->search->tolerance;
    if (plane) {
        clip_only(job, near, plane->normal, -FLT_MAX);
        return;
    }
    // The face's plane may cut through a long solid, as that of a ring's does through the rod that it slides on.
    if (job->pair->solid_is_larger && separation > -tolerance) {
        clip_along(job, near, &near->axis, -FLT_MAX);
        return;
    }
    job->tangled |= separation < -2 * tolerance;
    clip_only(job, near, near->face.normal, separation > 0 ? 0 : 2 * separation - tolerance);
}

static void touch_triangles(GeneralSearch *job)
{
    ConcaveScratch *scratch = job->pair->search->scratch;
    array_each (NearTriangle, near, &scratch->triangles) {
        near->kind = vec3_dot(near->axis.normal, near->face.normal) > 0.999999f ? ACROSS_FACE : ACROSS_SEAM;
        if (near->kind == ACROSS_FACE)
            accept(job, near);
    }
    array_each (NearTriangle, near, &scratch->triangles) {
        if (near->kind == ACROSS_SEAM && triangle_is_active(&job->pair->mesh, &near->face, near->axis.normal)) {
            near->kind = ACROSS_BEND;
            accept(job, near);
        }
    }
    array_each (NearTriangle, near, &scratch->triangles)
        if (near->kind == ACROSS_SEAM)
            touch_beside_seam(job, near);
}

// Parts them along the area-weighted normal of the triangles that the solid overlaps.
static void untangle(GeneralSearch *job)
{
    ContactSearch *search = job->pair->search;
    Vec3 sum = {0};
    float total = 0, most = job->pair->convex_shape->radius * job->pair->convex_shape->radius;
    array_each (NearTriangle, near, &search->scratch->triangles) {
        float area = minf(vec3_length(vec3_cross(triangle_edge(&near->face, 0), triangle_edge(&near->face, 1))), most);
        sum = vec3_add_scaled(sum, near->face.normal, near->axis.separation < 0 ? area : 0);
        total += near->axis.separation < 0 ? area : 0;
    }
    if (vec3_length(sum) < 0.05f * total && !job->pair->solid_is_larger)
        return; // it is wedged, and any way is as bad as another
    Vec3 normal = vec3_length(sum) < 0.05f * total
                      ? vec3_negate(normal_towards(job->pair->solid, job->pair->mesh_center))
                      : vec3_unit(sum);
    drop_opposing_points(search, normal);
    Aabb within = job->pair->convex_shape->bounds;
    array_each (NearTriangle, near, &search->scratch->triangles) {
        const Vec3 *corners = near->face.corners;
        Triangle face = {{widen(corners[0]), widen(corners[1]), widen(corners[2])}};
        Vec3 point = narrow(triangle_closest(&face, (Dvec3){0}).point);
        if (near->axis.separation < 0)
            search_add_point(search, vec3_min(vec3_max(point, within.low), within.high), normal, near->axis.separation);
    }
}

void collide_any_solid(SolidAndMesh *pair)
{
    ContactSearch *search = pair->search;
    ConcaveScratch *scratch = search->scratch;
    scratch->triangles.count = scratch->contact_points.count = 0;
    array_reserve(&scratch->triangles, scratch->candidates.count);
    array_each (uint32_t, index, &scratch->candidates) {
        NearTriangle *near = &scratch->triangles.items[scratch->triangles.count];
        if (find_axis(pair, *index, near)) {
            search_saw(search, near->axis.separation);
            scratch->triangles.count += near->axis.separation <= search->margin;
        }
    }
    GeneralSearch job;
    job.pair = pair;
    job.plane_count = 0;
    job.tangled = false;
    touch_triangles(&job);
    if (job.tangled)
        untangle(&job);
    pair->in_the_open = job.plane_count > 0 && search->least > -pair->convex_shape->inner_radius / 2;
}
